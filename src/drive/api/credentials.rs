//! Calls the API with a credential that is missing, invalid, expired and short of a scope.

use super::planner::{GoodRead, Planner, spec_of};
use super::provoke::{provoking, unknown_like};
use crate::drive::Session;
use crate::drive::access::{Limit, spare_key};
use crate::trace::{Cause, Fault, Stop};
use crate::wire::{Call, Credential, Effect};

/// How many reads are tried in search of one that asks for a credential.
const MAX_TRIES: usize = 10;

pub(crate) async fn misuse_credentials(session: &Session) -> Result<(), Stop> {
    let spec = spec_of(session);
    let planner = Planner::new(session, spec.as_deref());
    let Some(good) = &planner.credential else { return Ok(()) };
    let mut invalid = good.clone();
    (invalid.name, invalid.secret) = ("invalid".into(), unknown_like(&good.secret));

    let reads = planner.good_reads();
    if reads.is_empty() {
        return Err(Stop::new(
            Cause::NotMet,
            "No read worked, so there was none to send with a wrong credential.",
        ));
    }
    let send = async |read: &GoodRead, fault, credential: Option<&Credential>| {
        let call = read.draft.call(provoking(fault, &[]), Effect::Read)?;
        planner.send(call.credential(credential).control(read.seq).no_redirects()).await
    };
    // A public read needs no credential, and a private object may be hidden behind a 404.
    let mut protected = None;
    for read in reads.iter().take(MAX_TRIES) {
        let anonymous = send(read, Fault::NoCredential, None).await?;
        if !anonymous.worked() {
            protected = Some(read);
        }
        if matches!(anonymous.status(), Some(401 | 403)) {
            break;
        }
    }
    if let Some(read) = protected {
        send(read, Fault::InvalidCredential, Some(&invalid)).await?;
        let lapsed = match spare_key(session, Limit::Expired).await {
            Err(_) => spare_key(session, Limit::Revoked).await,
            expired => expired,
        };
        if let Ok(expired) = &lapsed {
            send(read, Fault::ExpiredCredential, Some(expired)).await?;
        }
    }
    planner.create_under_scoped().await
}

impl Planner<'_> {
    /// Sends a core create with a key that may only read.
    async fn create_under_scoped(&self) -> Result<(), Stop> {
        let Some((resource, object)) = self.core_objects().pop() else { return Ok(()) };
        let Ok(narrow) = spare_key(self.session, Limit::Narrow).await else { return Ok(()) };
        let mut draft = object.sent.clone();
        self.renew(&mut draft);
        let dress = |call: Call| {
            call.credential(&narrow).purpose(provoking(Fault::UnderScoped, &[])).control(object.created)
        };
        match self.create_once(resource, &draft, dress).await?.object {
            Some(accident) => self.delete(&accident).await,
            None => Ok(()),
        }
    }
}
