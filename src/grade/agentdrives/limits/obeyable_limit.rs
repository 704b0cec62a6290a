//! LIM-01: a rate limit shows as a 429 that says how long to wait.

use crate::formats::answer::rate_limit;
use crate::grade::{Class, Clause, Finding, Rule, Verdict, Views, counted};
use crate::trace::{Cause, Exchange, FailureKind, Purpose, Stop, Then};

pub(super) const RULE: Rule = Rule {
    id: "LIM-01",
    class: Class::Core,
    title: "A rate limit says how long to wait",
    method: "The drive sends one bounded burst at a harmless read. A 429 with a valid Retry-After passes, and one without is \
        partly. A limit that shows as a 200, a 403, a 5xx or a dropped connection fails, if that comes more than once. If no limit is met it is not \
        measured. Strict: a call after that wait works, and RateLimit and RateLimit-Policy are sent.",
    advice: "Answer 429 with Retry-After in whole seconds, and send RateLimit and RateLimit-Policy.",
    grade,
};

fn grade(views: &Views<'_>) -> Finding {
    let burst: Vec<&Exchange> =
        views.api_calls().iter().copied().filter(|call| call.why.purpose == Purpose::Burst).collect();
    let accepted = burst.iter().filter(|call| call.worked()).count();
    let refused = || burst.iter().copied().filter(|call| !call.worked());
    let is_429 = |call: &&Exchange| call.status() == Some(429);
    // A refusal that is no 429 may be a slip of the network, and so may two that the burst went on past.
    let was_stopped = views.api_calls().iter().any(|call| call.why.purpose == Purpose::AfterLimit);
    let most_slips = if was_stopped { 1 } else { 2 };
    let is_limit = |call: &&Exchange| {
        let later = views
            .api_calls()
            .iter()
            .filter(|it| matches!(it.why.purpose, Purpose::Burst | Purpose::AfterLimit));
        let alike = later.filter(|other| !other.worked() && other.status() == call.status()).count();
        views.is_rate_limit(call) || alike > most_slips
    };
    // A limit that the drive met in its ordinary work is evidence too.
    let met = (refused().find(is_429))
        .or_else(|| views.api_calls().iter().copied().find(is_429))
        .or_else(|| refused().find(is_limit));
    let Some(limit) = met else {
        if burst.is_empty() {
            return views.without_evidence(RULE.id, "The drive sent no burst.");
        }
        if let Some(slip) = refused().next() {
            let reason = format!("The burst met one {} and no limit.", slip.outcome_label());
            return Finding::not_measured(Stop::new(Cause::Unavailable, reason));
        }
        let reason = format!("A burst of {} met no limit.", counted(accepted, "call"));
        return Finding::not_measured(
            Stop::new(Cause::OverLimit, reason).with_remedy("Raise limits.burst in a drive file."),
        );
    };
    let after = if limit.why.purpose == Purpose::Burst {
        format!("After {}, ", counted(accepted, "call"))
    } else {
        String::new()
    };
    let evidence = limit.why.control.into_iter().chain([limit.seq]);
    let label = limit.operation_label();
    let is_dropped = limit
        .failure
        .as_ref()
        .is_some_and(|failure| matches!(failure.kind, FailureKind::Dropped | FailureKind::Connect));
    match limit.status() {
        Some(429) => {
            let wait = limit
                .response
                .as_ref()
                .and_then(|it| rate_limit::retry_after(&it.headers, views.time_of(limit)));
            let said = wait.map_or("without a valid Retry-After".to_owned(), |wait| {
                format!("with a Retry-After of {} s", wait.as_secs())
            });
            let verdict = if wait.is_some() { Verdict::Pass } else { Verdict::Partly };
            let has_both = ["ratelimit", "ratelimit-policy"].iter().all(|name| limit.header(name).is_some());
            Finding::new(verdict, format!("{after}{label} answered 429 {said}."), evidence)
                .strict(works_after_wait(views, limit))
                .strict(Clause::new("RateLimit and RateLimit-Policy are sent", has_both, [limit.seq]))
        }
        Some(status @ (403 | 500..)) => {
            Finding::fail(format!("{after}{label} answered {status} instead of 429."), evidence)
        }
        Some(status) if views.is_rate_limit(limit) => {
            Finding::fail(format!("{after}{label} showed its limit as a {status}."), evidence)
        }
        _ if is_dropped => Finding::fail(format!("{after}{label} dropped the connection."), evidence),
        _ => Finding::not_measured(
            limit
                .inconclusive()
                .unwrap_or_else(|| Stop::stuck(format!("{after}{label} was refused, but not for its rate."))),
        ),
    }
}

fn works_after_wait(views: &Views<'_>, limit: &Exchange) -> Clause {
    const TEXT: &str = "A call after the wait works";
    let is_next = |call: &&&Exchange| match limit.then {
        Some(Then::Retried) => {
            call.seq > limit.seq
                && call.request.url == limit.request.url
                && call.sent_ms > limit.sent_ms + limit.elapsed_ms
        }
        _ => call.why.purpose == Purpose::AfterLimit,
    };
    match views.api_calls().iter().find(is_next) {
        Some(next) => Clause::new(TEXT, !views.is_rate_limit(next), [limit.seq, next.seq]),
        None => {
            let stop = Stop::new(Cause::OverLimit, "The wait is longer than the drive's limit.");
            Clause::unchecked(TEXT, stop.with_remedy("Raise limits.retry_after_seconds in a drive file."))
        }
    }
}
