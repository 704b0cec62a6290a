//! The pace at which a running job is asked for its state.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use crate::trace::Limits;

const SHORTEST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

pub(crate) struct Polling {
    started: Instant,
    limit: Duration,
}

impl Polling {
    pub fn start(limits: &Limits) -> Self {
        Self { started: Instant::now(), limit: Duration::from_secs(limits.job_seconds.into()) }
    }

    /// Waits until the next poll is due. `false`, at once, if that would be past the limit.
    pub async fn wait(&self) -> bool {
        let Some(pause) = pause_after(self.started.elapsed(), self.limit) else { return false };
        sleep(pause).await;
        true
    }
}

/// Half of the time so far: a short job's end is seen soon, and a long job is seldom asked.
fn pause_after(elapsed: Duration, limit: Duration) -> Option<Duration> {
    let pause = (elapsed / 2).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
    (elapsed + pause <= limit).then_some(pause)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_job_is_seen_soon_and_a_long_one_is_seldom_asked() {
        let limit = Duration::from_secs(60);
        let next = |time: &Duration| Some(*time + pause_after(*time, limit)?);
        let polls: Vec<_> = std::iter::successors(Some(Duration::ZERO), next).collect();
        let first_after = |millis| polls.iter().find(|time| time.as_millis() >= millis).unwrap().as_millis();
        assert!(first_after(300) <= 450 && first_after(4000) <= 6000, "{polls:?}");
        assert!(polls.len() <= 26 && polls.last() <= Some(&limit), "{polls:?}");
    }
}
