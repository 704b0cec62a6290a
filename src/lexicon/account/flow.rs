//! Sign-ups and logins that take the id of a flow, which another call must start first.

use serde_json::Value;

use super::{OTHER_USES, inputs, is_guarded};
use crate::formats::openapi::Operation;
use crate::formats::record::Record;
use crate::formats::text::words::Words;
use crate::lexicon::asks::Asks;
use crate::lexicon::danger;
use crate::lexicon::mailed::{self, Slot};

/// Where a call that takes a password needs the id of its flow.
pub(crate) fn slot(operation: &Operation) -> Option<Slot> {
    let takes_password = inputs(operation).iter().any(|(name, _)| Asks::of(name) == Asks::Password);
    if !takes_password {
        return None;
    }
    mailed::slots(operation).into_iter().find(|slot| slot.is_required && slot.names_flow())
}

/// The open calls that take nothing and stand at, below or beside `operation`, the likeliest first.
pub(crate) fn starters<'o>(operation: &Operation, all: &'o [Operation]) -> Vec<&'o Operation> {
    let own = operation.path.trim_end_matches('/');
    let folder = own.rsplit_once('/').map_or("", |(folder, _)| folder);
    let is_near = |other: &Operation| {
        let says_start = || Words::of(&other.path).has_any(&["start", "begin", "init", "initiate"]);
        let below = |path: &str| {
            other.path.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        below(own) || (!folder.is_empty() && below(folder) && says_start())
    };
    let takes_nothing = |other: &Operation| {
        other.parameters.iter().all(|it| !it.required) && danger::input(other).property_names().is_empty()
    };
    let may_start = |other: &&Operation| {
        matches!(other.method.as_str(), "GET" | "POST")
            && is_near(other)
            && takes_nothing(other)
            && !is_guarded(other)
            && !Words::of(&other.path).has_any(OTHER_USES)
    };
    let mut found: Vec<_> = all.iter().filter(may_start).collect();
    found.sort_by_key(|other| Words::of(&other.path).has("browser"));
    found
}

/// The id in a starter's answer: under the slot's own name, or else the answer's id.
pub(crate) fn id_in<'v>(answer: &'v Value, slot: &Slot) -> Option<&'v Value> {
    let record = Record::in_answer(answer, "flow");
    record.first_of(&[slot.name()]).or(record.id())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lexicon::labelled::{operation, sort};

    #[test]
    fn a_flow_starts_near_the_call_that_needs_it() {
        let finish = operation("POST /join/finish");
        sort(
            "starters",
            |it| !starters(&finish, &[operation(it)]).is_empty(),
            &["GET /join/finish", "GET /join/finish/native", "POST /join/begin"],
            &["POST /join/cancel", "POST /jobs/start", "GET /join/finished", "DELETE /join/finish"],
        );
    }
}
