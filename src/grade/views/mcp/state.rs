//! What the account looked like before and after each read-only tool.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::Mcp;
use crate::formats::text::data::last_key;
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::Words;
use crate::trace::{McpCall, Purpose, Seq};

/// A call of a tool that claims to be read-only, and what was seen of its effect.
pub(crate) struct Watched<'t> {
    pub call: &'t McpCall,
    pub effect: Effect,
    pub evidence: Vec<Seq>,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Effect {
    None,
    /// What changed, as a phrase.
    Changed(String),
    /// Nothing could be read on both sides of it.
    Unseen,
}

/// Two readings through one tool in a row, with the read that came between them.
struct Interval<'t> {
    before: &'t McpCall,
    after: &'t McpCall,
    between: Option<&'t McpCall>,
    changed: BTreeSet<String>,
}

impl<'t> Mcp<'t> {
    pub fn watched_reads(&self) -> Vec<Watched<'t>> {
        let intervals = self.intervals();
        let reads = self
            .results()
            .filter(|(tool, call)| tool.claims_read_only() && call.why.purpose == Purpose::Read);
        reads
            .filter(|(_, call)| call.why.capability.is_none())
            .map(|(_, call)| watch(call, &intervals))
            .collect()
    }

    fn intervals(&self) -> Vec<Interval<'t>> {
        let mut open: BTreeMap<&str, (&McpCall, Vec<&McpCall>)> = BTreeMap::new();
        let mut intervals = Vec::new();
        for &call in &self.calls {
            if call.why.purpose != Purpose::McpState {
                open.values_mut().for_each(|(_, since)| since.push(call));
                continue;
            }
            let earlier = open.remove(call.label());
            if call.worked() {
                open.insert(call.label(), (call, Vec::new()));
            }
            let Some((before, since)) = earlier.filter(|(_, since)| call.worked() && since.len() <= 1) else {
                continue;
            };
            let [was, is] = [before, call]
                .map(|reading| reading.tool_result().map(|result| result.data()).unwrap_or_default());
            intervals.push(Interval {
                before,
                after: call,
                between: since.first().copied(),
                changed: changes(&was, &is),
            });
        }
        intervals
    }
}

fn watch<'t>(call: &'t McpCall, intervals: &[Interval<'t>]) -> Watched<'t> {
    let mut watched = Watched { call, effect: Effect::Unseen, evidence: vec![call.seq] };
    for interval in
        intervals.iter().filter(|interval| interval.between.is_some_and(|read| read.seq == call.seq))
    {
        let witness = interval.before.label();
        let idle =
            intervals.iter().filter(|other| other.between.is_none() && other.before.label() == witness);
        let noise: BTreeSet<_> = idle.flat_map(|other| &other.changed).collect();
        // A witness whose every reading adds an item is itself the writer. Any other noise only blinds it there.
        let writes_itself = |place: &String| witness == call.label() && place.ends_with(LENGTH);
        let evidence = vec![interval.before.seq, call.seq, interval.after.seq];
        match interval.changed.iter().find(|place| !noise.contains(place) || writes_itself(place)) {
            Some(place) => {
                return Watched { call, effect: Effect::Changed(describe(witness, place)), evidence };
            }
            None if noise.iter().any(|place| place.is_empty()) => {}
            None => (watched.effect, watched.evidence) = (Effect::None, evidence),
        }
    }
    watched
}

/// Ends the place of a list whose length differs.
const LENGTH: &str = "/#";

fn describe(witness: &str, place: &str) -> String {
    match place.strip_suffix(LENGTH) {
        Some(_) => format!("`{witness}` then listed another number of items"),
        None if place.is_empty() => format!("`{witness}` then gave another answer"),
        None => format!("`{witness}` then gave another `{}`", last_key(place)),
    }
}

/// Where two readings differ, as pointers with `*` for list positions. Clocks and running jobs are left out.
fn changes(before: &Value, after: &Value) -> BTreeSet<String> {
    let is_running = |value: &Value| {
        value
            .as_str()
            .is_some_and(|text| pattern!(r"^(queued|pending|running|processing|in.progress)$").is_match(text))
    };
    let mut places = BTreeSet::new();
    let mut pending = vec![(String::new(), before, after)];
    while let Some((place, was, is)) = pending.pop() {
        match (was, is) {
            _ if was == is => {}
            (Value::Object(members), _) if members.values().any(is_running) => {}
            (Value::Object(old), Value::Object(new)) => {
                let keys = old.keys().chain(new.keys().filter(|key| !old.contains_key(*key)));
                let lasting = keys.filter(|key| !Words::of(key).has_any(&PASSING));
                pending.extend(lasting.map(|key| (format!("{place}/{key}"), &was[key], &is[key])));
            }
            (Value::Array(old), Value::Array(new)) if old.len() != new.len() => {
                places.insert(place + LENGTH);
            }
            // The same items in another order are the same state.
            (Value::Array(old), Value::Array(new)) if old.iter().all(|item| new.contains(item)) => {}
            (Value::Array(old), Value::Array(new)) => {
                pending.extend(old.iter().zip(new).map(|(was, is)| (format!("{place}/*"), was, is)))
            }
            _ if without_times(was) == without_times(is) => {}
            _ => {
                places.insert(place);
            }
        }
    }
    places
}

/// Fields that describe the answer or the caller's allowance, and not what is stored.
const PASSING: [&str; 12] = [
    "request id",
    "trace id",
    "cursor",
    "took",
    "elapsed",
    "latency",
    "remaining",
    "usage",
    "now",
    "timestamp",
    "age",
    "uptime",
];

fn without_times(value: &Value) -> String {
    let time = pattern!(
        r"\d{4}-\d\d-\d\d[t ][\d:.]+|\d\d?:\d\d:\d\d[\d.]*|\d+ ?(ms|seconds?|minutes?) ago|\d+ ?ms\b"
    );
    time.replace_all(&value.to_string(), "").into_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn changed(before: Value, after: Value) -> Vec<String> {
        changes(&before, &after).into_iter().collect()
    }

    #[test]
    fn new_items_and_new_values_are_changes() {
        assert_eq!(changed(json!({"data": [1]}), json!({"data": [1, 2]})), ["/data/#"]);
        assert_eq!(changed(json!([{"seen": false}]), json!([{"seen": true}])), ["/*/seen"]);
        assert_eq!(changed(json!("1 note"), json!("2 notes")), [""]);
    }

    #[test]
    fn clocks_order_and_running_jobs_are_not() {
        let before = json!({"requestId": "a", "at": "2026-01-01T10:00:00Z", "all": [1, 2], "job": {"status": "queued"}});
        let after = json!({"requestId": "b", "at": "2026-01-01T10:00:01Z", "all": [2, 1], "job": {"status": "done", "sum": 3}});
        assert_eq!(changed(before, after), [""; 0]);
    }
}
