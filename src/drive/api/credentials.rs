//! Calls the product with a credential that is missing, invalid, expired and short of a scope.

use super::planner::{GoodRead, Planner};
use super::provoke::{provoking, unknown_like};
use crate::drive::Session;
use crate::drive::auth::{Limit, spare_key};
use crate::drive::mcp::{Connection, try_credential};
use crate::drive::scenario::Need;
use crate::formats::auth::www_authenticate;
use crate::trace::{Exchange, Fault, Purpose, Stop};
use crate::wire::{Call, Credential, Effect, Placement, random};

/// How many reads are tried in search of one that asks for a credential.
const MAX_TRIES: usize = 10;

pub(crate) async fn misuse_credentials(session: &Session) -> Result<(), Stop> {
    let planner = Planner::new(session);
    let reads = planner.good_reads();
    match &planner.credential {
        Some(good) if !reads.is_empty() => {
            planner.read_with_wrong_credentials(&reads, good).await?;
            planner.create_under_scoped().await
        }
        _ if reads.is_empty() && session.has(Need::Mcp) => open_mcp_with_wrong_credentials(session).await,
        _ => Ok(()),
    }
}

fn invalid(good: &Credential) -> Credential {
    let mut invalid = good.clone();
    (invalid.name, invalid.secret) = ("invalid".into(), unknown_like(&good.secret));
    invalid
}

/// An unknown session cookie is rightly taken for none, so a drive that holds one sends what the `refusal` asks for.
fn invalid_token(good: &Credential, refusal: &Exchange) -> Option<Credential> {
    let mut challenges = www_authenticate::parse(refusal.headers("www-authenticate")).into_iter();
    let scheme =
        challenges.find(|it| good.placement == Placement::header("cookie") && !it.is("basic"))?.scheme;
    let mut token = invalid(good);
    token.secret = random::hex::<16>();
    token.placement = Placement::Header { name: "authorization".into(), prefix: format!("{scheme} ") };
    Some(token)
}

async fn open_mcp_with_wrong_credentials(session: &Session) -> Result<(), Stop> {
    let Some(good) = Connection::of(session).await?.client.credential() else { return Ok(()) };
    let control = try_credential(session, Some(&good), Purpose::Read, None).await?;
    if !control.worked() {
        return Ok(());
    }
    let Some(control) = control.exchange.as_ref() else { return Ok(()) };
    for (fault, credential) in [(Fault::NoCredential, None), (Fault::InvalidCredential, Some(invalid(&good)))]
    {
        try_credential(session, credential.as_ref(), provoking(fault, &[]), Some(control.seq)).await?;
    }
    Ok(())
}

impl Planner<'_> {
    async fn read_with_wrong_credentials(&self, reads: &[GoodRead], good: &Credential) -> Result<(), Stop> {
        // A public read needs no credential, and a private object may be hidden behind a 404.
        let mut protected = None;
        for read in reads.iter().take(MAX_TRIES) {
            let anonymous = self.read_with(read, Fault::NoCredential, None).await?;
            let is_refused = matches!(anonymous.status(), Some(401 | 403));
            if !anonymous.worked() {
                protected = Some((read, anonymous));
            }
            if is_refused {
                break;
            }
        }
        let Some((read, refusal)) = protected else { return Ok(()) };
        let invalid = invalid_token(good, &refusal).unwrap_or_else(|| invalid(good));
        self.read_with(read, Fault::InvalidCredential, Some(&invalid)).await?;
        let lapsed = match spare_key(self.session, Limit::Expired).await {
            Err(_) => spare_key(self.session, Limit::Revoked).await,
            expired => expired,
        };
        if let Ok(lapsed) = &lapsed {
            self.read_with(read, Fault::ExpiredCredential, Some(lapsed)).await?;
        }
        Ok(())
    }

    async fn read_with(
        &self,
        read: &GoodRead,
        fault: Fault,
        credential: Option<&Credential>,
    ) -> Result<Exchange, Stop> {
        let call = read.draft.call(provoking(fault, &[]), Effect::Read)?;
        self.send(call.credential(credential).control(read.seq).no_redirects()).await
    }

    /// Sends a core create with a key that may only read.
    async fn create_under_scoped(&self) -> Result<(), Stop> {
        let Some((resource, object)) = self.disposable_objects().pop() else { return Ok(()) };
        let Ok(narrow) = spare_key(self.session, Limit::Narrow).await else { return Ok(()) };
        let draft = self.draft_another(resource, &object)?;
        let complete = |call: Call| {
            call.credential(&narrow).purpose(provoking(Fault::UnderScoped, &[])).control(object.created)
        };
        self.create_and_discard(resource, &draft, complete).await.map(drop)
    }
}
