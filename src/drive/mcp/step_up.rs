//! Gets a connection a wider token when its server answers `insufficient_scope`.

use std::rc::{Rc, Weak};

use futures::future::LocalBoxFuture;

use crate::drive::session::Knowledge;
use crate::drive::{DriveFile, Session};
use crate::formats::auth::www_authenticate;
use crate::trace::McpCall;
use crate::wire::mcp::McpClient;
use crate::wire::{Credential, Gate};

/// Gets a token that has the given scope too. Whoever gets a token by OAuth leaves this in the session.
#[derive(Clone, Copy)]
pub(crate) struct WidenScope(pub for<'s> fn(&'s Session, &'s str) -> LocalBoxFuture<'s, Option<Credential>>);

/// What it takes to authorize again. The knowledge holds the connection, which must not keep it alive in turn.
pub(super) struct StepUp {
    drive: Rc<DriveFile>,
    known: Weak<Knowledge>,
}

impl StepUp {
    pub fn new(session: &Session) -> Self {
        Self { drive: session.drive.clone(), known: Rc::downgrade(&session.known) }
    }

    /// The token with which the call that got `refusal` may go again. The client keeps it.
    pub async fn after(&self, gate: &Gate, client: &McpClient, refusal: &McpCall) -> Option<Credential> {
        let answer = refusal.exchange.as_ref().filter(|answer| answer.status() == Some(403))?;
        let challenges = www_authenticate::parse(answer.headers("www-authenticate"));
        let challenge = challenges.iter().find(|it| it.param("error") == Some("insufficient_scope"))?;
        let current = client.credential()?;
        // The call was built before an earlier step-up.
        if refusal.why.credential.as_ref().is_some_and(|used| *used != current.name) {
            return Some(current);
        }
        let session = Session { gate: gate.clone(), drive: self.drive.clone(), known: self.known.upgrade()? };
        let WidenScope(widen) = session.known.slot().get()?;
        let wider = widen(&session, challenge.param("scope")?).await?;
        session.known.mcp_credential.set(wider.clone());
        client.use_credential(wider.clone());
        Some(wider)
    }
}
