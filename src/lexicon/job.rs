//! What an answer or an event says about a long job.

use serde_json::Value;

use crate::formats::openapi::Operation;
use crate::formats::schema::Meaning;
use crate::formats::text::data::{self, last_key};
use crate::formats::text::path::last_segment;
use crate::formats::text::words::Words;

const RUNNING: &[&str] = &[
    "pending",
    "queued",
    "running",
    "processing",
    "in progress",
    "accepted",
    "started",
    "starting",
    "scheduled",
    "waiting",
    "submitted",
    "enqueued",
    "working",
];
const ENDED: &[&str] = &[
    "completed",
    "complete",
    "done",
    "finished",
    "succeeded",
    "success",
    "successful",
    "ready",
    "failed",
    "failure",
    "error",
    "errored",
    "canceled",
    "cancelled",
    "expired",
    "aborted",
    "processed",
];
const JOB_NOUNS: &[&str] =
    &["job", "export", "report", "batch", "render", "build", "conversion", "scan", "operation"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum JobState {
    Running,
    Ended,
}

impl JobState {
    /// From the outermost `status`, `state` or `done`, or from an event's type such as `export.completed`.
    pub fn of(answer: &Value) -> Option<Self> {
        data::walk(answer).take_while(|(pointer, _)| pointer.matches('/').count() <= 3).find_map(
            |(pointer, value)| {
                let key = Words::of(&last_key(&pointer));
                match value {
                    Value::Bool(done) if key.is_any(&["done", "finished", "completed"]) => {
                        Some(if *done { Self::Ended } else { Self::Running })
                    }
                    Value::String(text) if key.is_any(&["status", "state", "phase", "type", "event"]) => {
                        Self::named(text)
                    }
                    _ => None,
                }
            },
        )
    }

    pub fn named(text: &str) -> Option<Self> {
        let words = Words::of(text);
        [(RUNNING, Self::Running), (ENDED, Self::Ended)]
            .into_iter()
            .find_map(|(names, state)| words.has_any(names).then_some(state))
    }
}

/// Whether the spec says that this operation starts work which outlasts the call.
pub(crate) fn starts_job(operation: &Operation) -> bool {
    let can_be_running = || {
        let shape = operation.success_schema()?.shape();
        let states = shape.property("status").or_else(|| shape.property("state"))?.choices();
        states
            .iter()
            .find(|state| state.as_str().and_then(JobState::named) == Some(JobState::Running))
            .copied()
    };
    operation.method == "POST"
        && (operation.responses.iter().any(|response| response.status == "202")
            || names_job(operation) && can_be_running().is_some())
}

/// Whether its path ends in a word for a job.
pub(crate) fn names_job(operation: &Operation) -> bool {
    Words::of(last_segment(&operation.path)).has_any(JOB_NOUNS)
}

/// Whether its path names a job that changes nothing.
pub(crate) fn only_computes(operation: &Operation) -> bool {
    Words::of(last_segment(&operation.path)).is_any(&["export", "report", "render", "conversion"])
}

/// Only something that runs has such an action.
pub(crate) fn starts_or_stops(operation: &Operation) -> bool {
    Words::of(last_segment(&operation.path)).is_any(&["start", "stop", "restart"])
}

/// The field of a job's request that takes an address to call at its end.
pub(crate) fn webhook_field(operation: &Operation) -> Option<&str> {
    let shape = operation.request_content()?.schema.as_ref()?.shape();
    let mut fields = shape.properties().filter(|(name, field)| Meaning::of(name, field) == Meaning::Url);
    fields
        .find(|(name, _)| Words::of(name).has_any(&["webhook", "callback", "notify", "notification"]))
        .map(|(name, _)| name)
}

/// The address at which an answer's body says that the job can be followed.
pub(crate) fn status_address(answer: &Value) -> Option<&str> {
    let keys = [
        "status url",
        "status uri",
        "status link",
        "poll url",
        "polling url",
        "job url",
        "monitor",
        "location",
    ];
    data::walk(answer)
        .filter(|(pointer, _)| Words::of(&last_key(pointer)).is_any(&keys))
        .find_map(|(_, value)| value.as_str())
}

/// Whether an object's own state shows that nothing is starting it. An unknown state shows nothing.
pub(crate) fn is_at_rest(object: &Value) -> bool {
    let mut states = ["state", "status"].into_iter().filter_map(|key| object[key].as_str());
    states.any(|state| Words::of(state).is_any(&["open", "closed", "draft", "stopped"]))
}

/// The address of an export's file.
pub(crate) fn file_address(answer: &Value) -> Option<&str> {
    near_the_top(answer, &["download url", "export url", "file url"])
}

pub(crate) fn export_status_address(answer: &Value) -> Option<&str> {
    near_the_top(answer, &["status url"])
}

pub(crate) fn is_unfinished_export(answer: &Value) -> bool {
    let state = near_the_top(answer, &["status", "state"]);
    state.is_some_and(|state| Words::of(state).has_any(&["pending", "running", "queued", "processing"]))
}

/// An export may hold the data itself, whose records have states and addresses of their own.
fn near_the_top<'v>(answer: &'v Value, names: &[&str]) -> Option<&'v str> {
    let mut members = data::walk(answer).filter(|(pointer, _)| pointer.matches('/').count() <= 2);
    members.find(|(pointer, _)| Words::of(&last_key(pointer)).is_any(names))?.1.as_str()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::lexicon::labelled::{operation, sort};

    #[test]
    fn states_are_read_from_answers_and_events() {
        let states = [
            json!({"job": {"state": "IN_PROGRESS"}}),
            json!({"type": "export.failed"}),
            json!({"done": false}),
            json!({"status": "open"}),
        ];
        assert_eq!(
            states.each_ref().map(JobState::of),
            [Some(JobState::Running), Some(JobState::Ended), Some(JobState::Running), None]
        );
    }

    #[test]
    fn each_guess_sorts_its_examples() {
        sort(
            "named",
            |it| JobState::named(it) == Some(JobState::Ended),
            &["succeeded", "export.failed"],
            &["IN_PROGRESS", "open"],
        );
        sort(
            "names_job",
            |it| names_job(&operation(it)),
            &["POST /exports", "POST /video/renders"],
            &["POST /notes", "POST /jobs/{id}/tags"],
        );
    }

    #[test]
    fn only_a_known_state_shows_an_object_at_rest() {
        let rests = |state: &str| is_at_rest(&serde_json::json!({"state": state}));
        crate::lexicon::labelled::sort(
            "is_at_rest",
            rests,
            &["open", "DRAFT"],
            &["provisioning", "new", "running"],
        );
    }

    #[test]
    fn an_action_is_known_with_or_without_a_final_slash() {
        sort(
            "only_computes",
            |it| only_computes(&operation(it)),
            &["POST /exports", "POST /reports/"],
            &["POST /builds"],
        );
        sort(
            "starts_or_stops",
            |it| starts_or_stops(&operation(it)),
            &["POST /vms/{id}/stop", "POST /vms/{id}/start/"],
            &["POST /vms/{id}/star"],
        );
    }

    #[test]
    fn an_exports_own_state_is_told_from_its_records() {
        let answer = |text: &str| data::parse(&format!("---\n{text}")).unwrap();
        sort(
            "is_unfinished_export",
            |it| is_unfinished_export(&answer(it)),
            &["{export: {status: queued}}"],
            &["{orders: [{status: pending}]}"],
        );
        sort(
            "file_address",
            |it| file_address(&answer(it)).is_some(),
            &["{downloadUrl: /f}"],
            &["{files: [{file_url: /f}]}"],
        );
        sort(
            "export_status_address",
            |it| export_status_address(&answer(it)).is_some(),
            &["{status_url: /s}"],
            &["{location: Oslo}"],
        );
    }
}
