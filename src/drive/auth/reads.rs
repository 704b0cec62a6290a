//! Harmless reads that tell a caller with a credential from one without.

use url::Url;

use super::{Account, calls};
use crate::drive::surface::{self, Draft};
use crate::drive::{Session, mcp};
use crate::formats::auth::www_authenticate::{self, AuthChallenge};
use crate::formats::openapi::{Operation, path_variables};
use crate::formats::schema::Generator;
use crate::lexicon::account::{
    Role, is_about_caller, is_always_open, is_guarded, reads_one_user, settled_variables,
};
use crate::lexicon::effect::{self, Signs};
use crate::trace::{Purpose, Seq, Stop, Trial};
use crate::wire::{Credential, Effect};

const MAX_READS: usize = 8;
const MAX_GUARDED: usize = 3;

#[derive(Clone)]
pub(crate) enum Target {
    Api(Box<Draft>),
    Mcp,
}

/// A read, and what it answered without a credential.
#[derive(Clone)]
pub(crate) struct TestRead {
    pub target: Target,
    pub anonymous: Trial,
}

impl Target {
    async fn send(
        &self,
        session: &Session,
        credential: Option<&Credential>,
        purpose: Purpose,
        control: Option<Seq>,
    ) -> Result<Trial, Stop> {
        match self {
            Self::Mcp => Ok(mcp::try_credential(session, credential, purpose, control).await?.into()),
            Self::Api(draft) => {
                let mut call = draft.call(purpose, Effect::Read)?.credential(credential);
                call.why.control = control;
                Ok(session.gate.send(call).await?.into())
            }
        }
    }
}

impl TestRead {
    /// Sends it without a credential.
    pub async fn of(session: &Session, target: Target) -> Result<Self, Stop> {
        let anonymous = target.send(session, None, Purpose::Anonymous, None).await?;
        Ok(Self { target, anonymous })
    }

    pub async fn try_with(
        &self,
        session: &Session,
        credential: &Credential,
        purpose: Purpose,
    ) -> Result<Trial, Stop> {
        self.target.send(session, Some(credential), purpose, Some(self.anonymous.seq)).await
    }

    pub fn is_mcp(&self) -> bool {
        matches!(self.target, Target::Mcp)
    }

    pub fn draft(&self) -> Option<&Draft> {
        match &self.target {
            Target::Api(draft) => Some(draft),
            Target::Mcp => None,
        }
    }

    pub fn operation(&self) -> Option<&Operation> {
        self.draft()?.operation.as_ref()
    }

    pub fn challenges(&self) -> Vec<AuthChallenge> {
        www_authenticate::parse(
            self.anonymous.exchange.iter().flat_map(|answer| answer.headers("www-authenticate")),
        )
    }
}

/// Sends the likeliest of these reads without a credential, until enough of them were refused.
pub(super) async fn try_anonymously(
    session: &Session,
    operations: &[Operation],
) -> Vec<Result<TestRead, Stop>> {
    let mut reads: Vec<Result<TestRead, Stop>> = Vec::new();
    for operation in likeliest(session, operations) {
        if reads.iter().flatten().filter(|read| read.anonymous.refused).count() == MAX_GUARDED {
            break;
        }
        let draft = draft_of(session, operation, &mut Generator::new(0));
        reads.push(TestRead::of(session, Target::Api(Box::new(draft))).await);
    }
    reads
}

/// The read of the account's own record by its id, if that is guarded. The other reads may all be an administrator's.
pub(super) async fn of_own_record(session: &Session, account: &Account) -> Option<TestRead> {
    account.id.as_ref()?;
    let survey = session.survey();
    let is_it = |it: &&Operation| reads_one_user(it) && effect::of_operation(it) != Signs::Acting;
    let draft = calls::draft(session, account, survey.operations.iter().find(is_it)?);
    TestRead::of(session, Target::Api(Box::new(draft))).await.ok().filter(|read| read.anonymous.refused)
}

/// The call, with the path variables that have fixed choices filled in.
pub(super) fn draft_of(session: &Session, operation: &Operation, values: &mut Generator) -> Draft {
    let mut draft = Draft::of(operation, server_for(session, operation), values);
    draft.path.extend(settled_variables(operation).into_iter().map(|(name, value)| (name.to_owned(), value)));
    draft
}

/// A server outside the scope is left for the gate to refuse, which records why.
pub(super) fn server_for(session: &Session, operation: &Operation) -> Url {
    let first = || operation.servers.first().unwrap_or(session.target()).clone();
    surface::server_for(session, operation).unwrap_or_else(|_| first())
}

/// One read about the caller comes first, since any credential may make it; then those of the core work.
pub(super) fn likeliest<'o>(session: &Session, operations: &'o [Operation]) -> Vec<&'o Operation> {
    let is_persons = session.drive.has_persons_account();
    let ranked = |operation: &'o Operation| {
        if operation.method != "GET"
            || operation.is_stream()
            || path_variables(&operation.path).len() != settled_variables(operation).len()
        {
            return None;
        }
        let (role, signs) = (Role::of(operation), effect::of_operation(operation));
        let is_safe = match (role, signs) {
            (None, Signs::Reading) => true,
            (None, Signs::None) | (Some(Role::ListKeys), _) => !is_persons,
            _ => false,
        };
        let rank = (
            is_always_open(operation),
            operation.parameters.iter().any(|parameter| parameter.required),
            !is_guarded(operation),
            operation.deprecated || signs != Signs::Reading || role.is_some(),
            operation.path.matches('/').count(),
        );
        is_safe.then_some((rank, operation))
    };
    let mut reads: Vec<_> = operations.iter().filter_map(ranked).collect();
    reads.sort_by_key(|(rank, _)| *rank);
    if let Some(at) = reads.iter().position(|(_, operation)| is_about_caller(operation)) {
        reads[..=at].rotate_right(1);
    }
    reads.into_iter().map(|(_, operation)| operation).take(MAX_READS).collect()
}
