//! One bounded burst at a harmless read, which stops at the first limit and waits it out.

use std::time::{Duration, SystemTime};

use futures::future::join_all;
use tokio::time::Instant;

use super::planner::Planner;
use crate::drive::Session;
use crate::formats::rate_limit::{self, RateLimit};
use crate::trace::{Cause, Exchange, Purpose, Stop};
use crate::wire::{Call, Effect};

/// How many reads are tried in search of one that still works.
const MAX_TRIES: usize = 5;

pub(crate) async fn burst(session: &Session) -> Result<(), Stop> {
    let planner = Planner::new(session, None);
    let (call, control) = planner.burst_target().await?;
    let limits = session.gate.limits();
    if let Some(RateLimit { remaining: Some(remaining), reset: Some(reset), .. }) = stated_limit(&control)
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

    let shot = call.clone().purpose(Purpose::Burst).control(control.seq).burst();
    let mut left = limits.burst;
    while left > 0 {
        let volley = left.min(limits.in_flight.max(1));
        left -= volley;
        let answers = join_all((0..volley).map(|_| planner.send(shot.clone()))).await;
        if let Some(refused) =
            answers.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().find(|answer| !answer.worked())
        {
            return planner.wait_out(call, &refused).await;
        }
    }
    Ok(())
}

fn stated_limit(answer: &Exchange) -> Option<RateLimit> {
    RateLimit::read(&answer.response.as_ref()?.headers, SystemTime::now())
}

impl Planner<'_> {
    /// A small read of the core, with a fresh control call.
    async fn burst_target(&self) -> Result<(Call, Exchange), Stop> {
        for read in self.good_reads().iter().take(MAX_TRIES) {
            let call = self.call(&read.draft, Purpose::Read, Effect::Read)?;
            let control = self.send(call.clone()).await?;
            if control.worked() {
                return Ok((call, control));
            }
        }
        Err(Stop::new(Cause::NotMet, "No read worked, so there was nothing harmless to send a burst at."))
    }

    /// Waits as long as the refusal says, and then in growing steps until the read works again.
    async fn wait_out(&self, call: Call, refused: &Exchange) -> Result<(), Stop> {
        let stated = refused
            .response
            .as_ref()
            .and_then(|it| rate_limit::retry_time(&it.headers, &refused.text(), SystemTime::now()));
        let longest = self.session.gate.limits().longest_wait();
        let (start, mut wait) = (Instant::now(), stated.unwrap_or(Duration::from_secs(1)));
        let call = call.purpose(Purpose::AfterLimit).control(refused.seq).no_retry();
        while wait <= longest.saturating_sub(start.elapsed())
            || wait <= longest && start.elapsed() < Duration::from_secs(1)
        {
            tokio::time::sleep(wait).await;
            if self.send(call.clone()).await?.worked() {
                break;
            }
            wait = wait.max(Duration::from_secs(1)).saturating_mul(2);
        }
        Ok(())
    }
}
