//! One bounded burst at a harmless read, which stops at the first limit and waits it out.

use std::rc::Rc;
use std::time::{Duration, SystemTime};

use futures::future::join_all;

use super::planner::Planner;
use crate::drive::Session;
use crate::drive::mcp::Connection;
use crate::drive::scenario::Need;
use crate::formats::answer::rate_limit::{self, RateLimit};
use crate::trace::{Cause, Exchange, Purpose, Stop};
use crate::wire::{Call, Effect};

/// How many reads are tried in search of one that still works.
const MAX_TRIES: usize = 5;
/// A stray 5xx or dropped connection is no limit, so the burst goes on past this many.
const MOST_SLIPS: usize = 2;

/// A small read of the API, or else the MCP server's tool list.
struct Target<'s> {
    session: &'s Session,
    call: Call,
    mcp: Option<Rc<Connection>>,
}

/// An answer, and whether it is a success in its own protocol's terms.
type Outcome = (Exchange, bool);

pub(crate) async fn burst(session: &Session) -> Result<(), Stop> {
    let (target, control) = Target::find(session).await?;
    let limits = session.gate.limits();
    let stated = control.response.as_ref().and_then(|it| RateLimit::read(&it.headers, SystemTime::now()));
    if let Some(RateLimit { remaining: Some(remaining), reset: Some(reset), .. }) = stated
        && remaining <= limits.burst as u64
        && reset > limits.longest_wait().saturating_mul(2)
    {
        let reason = format!(
            "A burst would use up the quota for {} seconds, and keep the drive from tidying up.",
            reset.as_secs()
        );
        return Err(Stop::new(Cause::OverLimit, reason)
            .with_remedy("Raise limits.retry_after_seconds in a drive file."));
    }

    let shot = target.call.clone().purpose(Purpose::Burst).control(control.seq).burst();
    let (mut left, mut slips) = (limits.burst, 0);
    while left > 0 {
        let volley = left.min(limits.in_flight.max(1));
        left -= volley;
        for outcome in join_all((0..volley).map(|_| target.send(shot.clone()))).await {
            let (refused, false) = outcome? else { continue };
            let may_be_slip = refused.status().is_none_or(|status| status >= 500);
            if !may_be_slip || slips == MOST_SLIPS {
                return target.wait_out(&refused).await;
            }
            slips += 1;
        }
    }
    Ok(())
}

impl<'s> Target<'s> {
    /// Gives the target with a fresh control call.
    async fn find(session: &'s Session) -> Result<(Self, Exchange), Stop> {
        let planner = Planner::new(session);
        let mut targets = Vec::new();
        for read in planner.good_reads().iter().take(MAX_TRIES) {
            targets.push(Self {
                session,
                call: planner.call(&read.draft, Purpose::Read, Effect::Read)?,
                mcp: None,
            });
        }
        if targets.is_empty() && session.has(Need::Mcp) {
            let connection = Connection::of(session).await?;
            targets.push(Self {
                session,
                call: connection.client.call(Purpose::Read),
                mcp: Some(connection),
            });
        }
        for target in targets {
            if let (control, true) = target.send(target.call.clone()).await? {
                return Ok((target, control));
            }
        }
        Err(Stop::new(Cause::NotMet, "No read worked, so there was nothing harmless to send a burst at."))
    }

    async fn send(&self, call: Call) -> Result<Outcome, Stop> {
        let gate = &self.session.gate;
        let Some(connection) = &self.mcp else {
            return gate.send(call).await.map(|answer| (answer.clone(), answer.worked()));
        };
        let page = connection.client.list_page(gate, call, None).await?;
        let worked = page.worked();
        Ok((
            page.exchange
                .ok_or_else(|| Stop::new(Cause::NotMet, "The MCP server is not reached over HTTP."))?,
            worked,
        ))
    }

    /// Waits as long as the refusal says, and then in growing steps until the read works again.
    async fn wait_out(&self, refused: &Exchange) -> Result<(), Stop> {
        let stated = refused
            .response
            .as_ref()
            .and_then(|it| rate_limit::retry_time(&it.headers, &refused.text(), SystemTime::now()));
        let (mut wait, mut patience) =
            (stated.unwrap_or(Duration::from_secs(1)), self.session.gate.limits().longest_wait());
        let call = self.call.clone().purpose(Purpose::AfterLimit).control(refused.seq).no_retry();
        while let Some(left) = patience.checked_sub(wait) {
            tokio::time::sleep(wait).await;
            if let (_, true) = self.send(call.clone()).await? {
                break;
            }
            (wait, patience) = (wait.max(Duration::from_secs(1)).saturating_mul(2), left);
        }
        Ok(())
    }
}
