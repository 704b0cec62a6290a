//! What an answer says about rate limits, in each generation of the `RateLimit` draft and the informal headers.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use http::HeaderMap;
use serde_json::Value;
use sfv::{Item, ListEntry, Parser};

use crate::formats::text::data;
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::Words;

/// A reset above this is a moment in Unix time, not a number of seconds.
const EPOCH_FROM: f64 = 1e9;

/// The state of the limit that is nearest to running out.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct RateLimit {
    pub(crate) quota: Option<u64>,
    pub(crate) remaining: Option<u64>,
    pub(crate) reset: Option<Duration>,
}

impl RateLimit {
    /// `None` without a well-formed rate-limit header. `now` is when the answer came.
    pub(crate) fn read(headers: &HeaderMap, now: SystemTime) -> Option<Self> {
        let mut policies: BTreeMap<String, Self> = BTreeMap::new();
        for (name, value) in
            headers.iter().filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)))
        {
            if matches!(name, "ratelimit" | "ratelimit-policy") {
                for (policy, key, number) in structured(value) {
                    // In a policy `w` is the window's length. In the state it is what is left of it.
                    if name == "ratelimit" || key == "q" {
                        policies.entry(policy).or_default().note(&key, &number.to_string(), now);
                    }
                }
            } else if let Some(found) =
                pattern!(r"^(?:[a-z]+-)?rate-?limit-([a-z]+-)?(limit|remaining|reset)\b(.*)").captures(name)
            {
                let policy = found.get(1).map_or(&found[3], |infix| infix.as_str()).trim_matches('-');
                policies.entry(policy.to_owned()).or_default().note(&found[2], value, now);
            }
        }
        let all = || policies.values();
        // Of two that are used up, the later reset is the one to wait for.
        let nearest = all().min_by_key(|it| (it.remaining.unwrap_or(u64::MAX), Reverse(it.reset)))?;
        let limit = Self {
            quota: nearest.quota.or_else(|| all().filter_map(|it| it.quota).min()),
            remaining: nearest.remaining,
            reset: nearest.reset.or_else(|| all().filter_map(|it| it.reset).min()),
        };
        (limit != Self::default()).then_some(limit)
    }

    fn note(&mut self, key: &str, value: &str, now: SystemTime) {
        let count = || value.split([',', ';']).next()?.trim().parse::<u64>().ok();
        let least = |known: Option<u64>| known.into_iter().chain(count()).min();
        match key {
            "limit" | "q" => self.quota = least(self.quota),
            "remaining" | "r" | "a" => self.remaining = least(self.remaining),
            "reset" | "t" | "w" => self.reset = self.reset.into_iter().chain(loose_wait(value, now)).min(),
            _ => {}
        }
    }
}

/// The numbers of a structured field, each with its policy and its key. Later drafts have a list of named policies,
/// and earlier ones a dictionary or a list of quotas.
fn structured(field: &str) -> Vec<(String, String, sfv::Integer)> {
    let item = |entry| if let ListEntry::Item(item) = entry { Some(item) } else { None };
    let mut numbers = Vec::new();
    if let Ok(list) = Parser::new(field).parse::<sfv::List>() {
        for Item { bare_item, params } in list.into_iter().filter_map(item) {
            let name = bare_item
                .as_string()
                .map(|name| name.as_str())
                .or(bare_item.as_token().map(|name| name.as_str()));
            let policy = name.unwrap_or_default();
            let members = params.iter().map(|(key, value)| (key.as_str(), value)).chain([("q", &bare_item)]);
            numbers.extend(
                members.filter_map(|(key, value)| Some((policy.into(), key.into(), value.as_integer()?))),
            );
        }
    } else if let Ok(dictionary) = Parser::new(field).parse::<sfv::Dictionary>() {
        for (key, entry) in dictionary {
            let number = item(entry).and_then(|item| item.bare_item.as_integer());
            numbers.extend(number.map(|number| (String::new(), key.as_str().into(), number)));
        }
    }
    numbers
}

/// The wait that a valid `Retry-After` asks for: whole seconds or an HTTP date.
pub(crate) fn retry_after(headers: &HeaderMap, now: SystemTime) -> Option<Duration> {
    let value = headers.get(http::header::RETRY_AFTER)?.to_str().ok()?.trim();
    let until = || Some(httpdate::parse_http_date(value).ok()?.duration_since(now).unwrap_or_default());
    value.parse().ok().map(Duration::from_secs).or_else(until)
}

/// When to try again, however the answer says it: `Retry-After`, a look-alike, its body, or a limit's reset.
pub(crate) fn retry_time(headers: &HeaderMap, body: &str, now: SystemTime) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    retry_after(headers, now)
        .or_else(|| loose_wait(&format!("{}ms", header("retry-after-ms")?), now))
        .or_else(|| {
            ["retry-after", "x-retry-after"].into_iter().find_map(|name| loose_wait(header(name)?, now))
        })
        .or_else(|| wait_in_body(&serde_json::from_str(body).ok()?))
        .or_else(|| RateLimit::read(headers, now)?.reset)
}

/// Whether an answer is a rate limit, whatever status it came with.
pub(crate) fn is_limited(status: u16, headers: &HeaderMap, body: &str, now: SystemTime) -> bool {
    let says_so = || {
        pattern!(
            r"rate.?limit(ed\b|.(is.|was.)?(exceeded|reached|hit))|too.many.requests|throttled|slow.down"
        )
        .is_match(body)
    };
    match status {
        429 => true,
        200..=299 => {
            serde_json::from_str(body)
                .is_ok_and(|body| crate::formats::answer::api_error::hides_in_success(&body))
                && says_so()
        }
        403 | 503 if RateLimit::read(headers, now).is_some_and(|limit| limit.remaining == Some(0)) => true,
        400.. => says_so(),
        _ => false,
    }
}

fn wait_in_body(body: &Value) -> Option<Duration> {
    data::walk(body).find_map(|(pointer, value)| {
        let key = Words::of(&data::last_key(&pointer));
        if !key.has_any(&["retry after", "retry in", "retry delay", "try again in"]) {
            return None;
        }
        // Google's `RetryInfo` has a span such as "20s".
        let Some(amount) = value.as_f64() else {
            return value.as_str()?.parse::<jiff::SignedDuration>().ok()?.try_into().ok();
        };
        // Without a unit, a number too large for seconds is milliseconds.
        let millis = key.has_any(&["ms", "milli", "millisecond"]) || amount > 600.0 && !key.has("second");
        Duration::try_from_secs_f64(if millis { amount / 1e3 } else { amount }).ok()
    })
}

/// Seconds, Unix time in seconds or milliseconds, a date, or a span such as `6m0s`.
fn loose_wait(value: &str, now: SystemTime) -> Option<Duration> {
    let until = |moment: SystemTime| moment.duration_since(now).unwrap_or_default();
    let at_unix = |seconds| {
        Some(until(SystemTime::UNIX_EPOCH.checked_add(Duration::try_from_secs_f64(seconds).ok()?)?))
    };
    match value.trim().parse::<f64>() {
        Ok(number) if number > EPOCH_FROM * 1e3 => at_unix(number / 1e3),
        Ok(number) if number > EPOCH_FROM => at_unix(number),
        Ok(number) => Duration::try_from_secs_f64(number).ok(),
        Err(_) => (httpdate::parse_http_date(value).ok().map(until))
            .or_else(|| at_unix(value.parse::<jiff::Timestamp>().ok()?.as_second() as f64))
            .or_else(|| value.parse::<jiff::SignedDuration>().ok()?.try_into().ok()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn now() -> SystemTime {
        httpdate::parse_http_date("Fri, 25 Dec 2026 00:00:00 GMT").unwrap()
    }

    fn headers(lines: &str) -> HeaderMap {
        let pairs = lines.lines().filter_map(|line| line.split_once(": "));
        pairs.map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect()
    }

    #[test]
    fn every_generation_reads_alike() {
        let expected =
            RateLimit { quota: Some(60), remaining: Some(7), reset: Some(Duration::from_secs(20)) };
        for lines in [
            "RateLimit: api;a=7;w=20, day;a=900;w=5000\nRateLimit-Policy: api;q=60;w=10",
            "RateLimit: \"api\";r=7;t=20\nRateLimit-Policy: \"api\";q=60;w=60",
            "RateLimit: \"api;r=1, t=2\"; r=7; t=20\nRateLimit-Policy: \"api;r=1, t=2\"; q=60",
            "RateLimit: limit=60, remaining=7, reset=20\nRateLimit-Policy: 60;w=60",
            "RateLimit-Limit: 60, 60;w=60\nRateLimit-Remaining: 7\nRateLimit-Reset: 20",
            "X-Rate-Limit-Limit: 60\nX-Rate-Limit-Remaining: 7\nX-Rate-Limit-Reset: 1798156820",
            "X-RateLimit-Limit-Minute: 60\nX-RateLimit-Remaining-Minute: 7\nX-RateLimit-Reset-Requests: 0m20s",
        ] {
            assert_eq!(RateLimit::read(&headers(lines), now()), Some(expected), "{lines}");
        }
        assert_eq!(RateLimit::read(&headers("RateLimit: soon"), now()), None);
    }

    #[test]
    fn of_several_policies_the_one_that_is_used_up_is_waited_for() {
        for lines in [
            "RateLimit: \"second\";r=9;t=1, \"minute\";r=0;t=12, \"day\";r=500;t=9000",
            "RateLimit: burst;r=0;t=1\nRateLimit: minute;r=0;t=12",
            "X-RateLimit-Remaining-Requests: 9\nX-RateLimit-Reset-Requests: 1s\n\
             X-RateLimit-Remaining-Tokens: 0\nX-RateLimit-Reset-Tokens: 12s",
        ] {
            assert_eq!(retry_time(&headers(lines), "", now()), Some(Duration::from_secs(12)), "{lines}");
        }
    }

    #[test]
    fn only_seconds_and_dates_are_a_valid_retry_after() {
        let wait = |lines| retry_after(&headers(lines), now()).map(|wait| wait.as_secs());
        assert_eq!(wait("Retry-After: Fri, 25 Dec 2026 00:00:09 GMT"), Some(9));
        assert_eq!(
            (wait("Retry-After: 3"), wait("Retry-After: 1.5"), wait("X-Retry-After: 3")),
            (Some(3), None, None)
        );
    }

    #[test]
    fn a_retry_time_is_found_wherever_it_is() {
        let wait = |lines, body| retry_time(&headers(lines), body, now()).map(|wait| wait.as_millis());
        assert_eq!(wait("X-Retry-After: 3", ""), Some(3000));
        assert_eq!(wait("", r#"{"details": {"tryAgainIn": 9500}}"#), Some(9500));
        assert_eq!(wait("", r#"{"error": {"details": [{"retryDelay": "20.5s"}]}}"#), Some(20_500));
        assert_eq!(wait("Retry-After: -1e400", "{}"), None);
    }

    #[test]
    fn a_limit_is_known_under_another_status() {
        assert!(is_limited(200, &headers(""), r#"{"error": "Rate limit exceeded"}"#, now()));
        assert!(is_limited(403, &headers("X-RateLimit-Remaining: 0"), "", now()));
        assert!(!is_limited(200, &headers(""), r#"{"title": "Too many requests"}"#, now()));
    }
}
