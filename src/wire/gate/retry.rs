//! Whether a call is sent again, and after what pause. A write that may have taken effect never is.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use tokio::time::Instant;

use crate::formats::answer::rate_limit::{is_limited, retry_after, retry_time};
use crate::trace::{Exchange, FailureKind, Limits, Purpose};
use crate::wire::{Call, Effect};

/// The pause before the first retry of a failure. Each later one is four times as long.
const BRIEF_PAUSE: Duration = Duration::from_millis(200);
/// How often an ordinary call is sent again after a rate limit.
const LIMITED_RETRIES: u32 = 3;
/// Where a rate limit states no wait, the pauses double from a second up to this.
const LONGEST_GUESSED_PAUSE: Duration = Duration::from_secs(8);
/// Added to `retry_after_seconds` while tidying up, so that a limit of just that length is outlasted.
const TIDYING_MARGIN: Duration = Duration::from_secs(15);
/// A host that has let this many calls time out twice gets no more second tries after a time-out.
const MOST_REPEATED_TIME_OUTS: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pause {
    /// The host asked for it, so its other requests wait as well.
    Host(Duration),
    Call(Duration),
}

/// How often one call has been sent again.
#[derive(Default)]
pub(super) struct Tries {
    limited: u32,
    failed: u32,
}

pub(super) struct Retries {
    longest_wait: Duration,
    hosts: Mutex<HashMap<String, History>>,
}

#[derive(Default)]
struct History {
    had_burst: bool,
    /// When the present run of rate-limited answers began.
    limited_since: Option<Instant>,
    repeated_time_outs: u32,
}

impl Retries {
    pub fn new(limits: &Limits) -> Self {
        Self { longest_wait: limits.longest_wait(), hosts: Mutex::default() }
    }

    /// Takes note of `answer`, which came at `now`. `None` if it stands.
    pub fn pause_after(
        &self,
        call: &Call,
        answer: &Exchange,
        tries: &mut Tries,
        now: Instant,
    ) -> Option<Pause> {
        let mut hosts = self.hosts.lock().unwrap_or_else(PoisonError::into_inner);
        let host = hosts.entry(answer.request.url.host_str().unwrap_or_default().to_owned()).or_default();
        host.had_burst |= call.why.purpose == Purpose::Burst;
        // The burst is the last thing before tidying up, so every call after it serves that.
        let is_tidying = host.had_burst || tidies_up(&call.why.purpose);
        let is_limited = answer.status() == Some(429) || (is_tidying && is_limit_as_403(answer));
        host.limited_since = is_limited.then(|| host.limited_since.unwrap_or(now));
        if !call.retries {
            return None;
        }
        let Some(since) = host.limited_since else {
            let pause = self.after_failure(call, answer, tries.failed, host);
            tries.failed += 1;
            return pause;
        };
        // A limited call was not acted on, so even a write may go again.
        let has_time = is_tidying && now - since < self.longest_wait.saturating_add(TIDYING_MARGIN);
        let wait = wait_for_limit(answer, tries.limited)?;
        tries.limited += 1;
        (wait <= self.longest_wait && (tries.limited <= LIMITED_RETRIES || has_time))
            .then_some(Pause::Host(wait))
    }

    fn after_failure(
        &self,
        call: &Call,
        answer: &Exchange,
        failed: u32,
        host: &mut History,
    ) -> Option<Pause> {
        let failure = answer.failure.as_ref().map(|failure| failure.kind);
        // A stream, or a call with a time of its own, may be meant to end that way.
        let is_open_ended = call.timeout.is_some() || (call.enough.is_some() && answer.succeeded());
        let most = match (failure, answer.status()) {
            // Without a connection, nothing was sent.
            (Some(FailureKind::Connect), _) => 1,
            _ if call.effect != Effect::Read || answer.bot_challenge().is_some() => 0,
            // From 520 on, a CDN says that it did not get through to the product.
            (_, Some(502..=504 | 520..=524)) => 2,
            (_, Some(500)) => 1,
            _ if is_open_ended => 0,
            (Some(FailureKind::Dropped), _) => 2,
            (Some(FailureKind::Timeout), _) => {
                host.repeated_time_outs += u32::from(failed > 0);
                u32::from(host.repeated_time_outs < MOST_REPEATED_TIME_OUTS)
            }
            _ => 0,
        };
        if failed >= most {
            return None;
        }
        let brief = BRIEF_PAUSE * 4_u32.pow(failed);
        match answer.response.as_ref().and_then(|it| retry_after(&it.headers, SystemTime::now())) {
            Some(stated) => (stated <= self.longest_wait).then_some(Pause::Host(stated.max(brief))),
            None => Some(Pause::Call(brief)),
        }
    }
}

/// The stated wait, but never none at all. Where no wait is stated, a growing one.
fn wait_for_limit(answer: &Exchange, earlier: u32) -> Option<Duration> {
    let growing =
        |first: Duration| first.saturating_mul(2_u32.saturating_pow(earlier)).min(LONGEST_GUESSED_PAUSE);
    Some(match retry_time(&answer.response.as_ref()?.headers, &answer.text(), SystemTime::now()) {
        Some(stated) => stated.max(growing(BRIEF_PAUSE)),
        None => growing(Duration::from_secs(1)),
    })
}

fn is_limit_as_403(answer: &Exchange) -> bool {
    let refusal = answer.response.as_ref().filter(|response| response.status == 403);
    refusal.is_some_and(|it| is_limited(it.status, &it.headers, &answer.text(), SystemTime::now()))
}

pub(super) fn tidies_up(purpose: &Purpose) -> bool {
    use Purpose::{AfterRemoval, BeforeRemoval, CancelPlan, Delete, DeleteAccount, Revoke};
    matches!(purpose, Delete | Revoke | DeleteAccount | CancelPlan | BeforeRemoval | AfterRemoval)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::trace::Consent;

    const URL: &str = "https://shop.example/things";

    fn read(purpose: Purpose) -> Call {
        Call::get(URL.parse().unwrap(), purpose)
    }

    fn write() -> Call {
        Call::new(http::Method::POST, URL.parse().unwrap(), Purpose::Create, Effect::Needs(Consent::Write))
    }

    fn exchange(key: &str, outcome: &Value) -> Exchange {
        let request = json!({"method": "GET", "url": URL, "headers": []});
        let event = json!({"purpose": {"kind": "read"}, "sent_ms": 0, "elapsed_ms": 0, "request": request, key: outcome});
        serde_json::from_value(event).unwrap()
    }

    fn answered(status: u16, headers: &[(&str, &str)]) -> Exchange {
        exchange("response", &json!({"status": status, "headers": headers}))
    }

    fn failed(kind: &str) -> Exchange {
        exchange("failure", &json!({"kind": kind, "message": ""}))
    }

    /// The pauses, in milliseconds, of a call that gets the same answer each time.
    fn pauses(retries: &Retries, call: &Call, answer: &Exchange, now: &mut Instant) -> Vec<u128> {
        let mut tries = Tries::default();
        let next = || {
            let (Pause::Host(wait) | Pause::Call(wait)) =
                retries.pause_after(call, answer, &mut tries, *now)?;
            *now += wait;
            Some(wait.as_millis())
        };
        std::iter::from_fn(next).take(100).collect()
    }

    fn first_pauses(call: &Call, answer: &Exchange) -> Vec<u128> {
        pauses(&Retries::new(&Limits::default()), call, answer, &mut Instant::now())
    }

    #[test]
    fn a_failed_read_goes_again_and_a_write_only_if_it_never_left() {
        for (answer, of_read, of_write) in [
            (answered(502, &[]), &[200, 800][..], &[][..]),
            (answered(500, &[]), &[200], &[]),
            (answered(503, &[("retry-after", "2")]), &[2000, 2000], &[]),
            (answered(503, &[("retry-after", "3600")]), &[], &[]),
            (answered(503, &[("cf-mitigated", "challenge")]), &[], &[]),
            (answered(501, &[]), &[], &[]),
            (failed("dropped"), &[200, 800], &[]),
            (failed("timeout"), &[200], &[]),
            (failed("connect"), &[200], &[200]),
            (failed("tls"), &[], &[]),
        ] {
            assert_eq!(first_pauses(&read(Purpose::Read), &answer), of_read, "{answer:?}");
            assert_eq!(first_pauses(&write(), &answer), of_write, "{answer:?}");
        }
    }

    #[test]
    fn a_silent_host_does_not_double_every_time_out() {
        let (retries, now) = (Retries::new(&Limits::default()), &mut Instant::now());
        let counts = [(); 4].map(|()| pauses(&retries, &read(Purpose::Read), &failed("timeout"), now).len());
        assert_eq!(counts, [1, 1, 0, 0]);
    }

    #[test]
    fn a_limit_is_always_given_time() {
        assert_eq!(first_pauses(&write(), &answered(429, &[])), [1000, 2000, 4000]);
        assert_eq!(first_pauses(&write(), &answered(429, &[("retry-after", "0")])), [200, 400, 800]);
        assert_eq!(first_pauses(&write(), &answered(429, &[("retry-after", "61")])), [0; 0]);
    }

    #[test]
    fn calls_after_the_burst_outlast_a_limit_of_a_minute_once() {
        let (retries, now) = (Retries::new(&Limits::default()), &mut Instant::now());
        let mut waited = |call: Call| pauses(&retries, &call, &answered(429, &[]), now).iter().sum::<u128>();
        assert_eq!(waited(read(Purpose::Burst).burst()), 0);
        assert!((61_000..90_000).contains(&waited(read(Purpose::ReadBack))));
        assert_eq!(waited(read(Purpose::ReadBack)), 7000);
    }

    #[test]
    fn a_delete_outlasts_a_limit_that_an_earlier_run_tripped() {
        let waited: u128 = first_pauses(&write().purpose(Purpose::Delete), &answered(429, &[])).iter().sum();
        assert!((61_000..90_000).contains(&waited));
    }
}
