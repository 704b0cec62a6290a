//! What the planner can say of a sandboxed program's requests, and of the blanks in its source.

use http::Method;

use super::planner::{Planner, spec_of};
use super::risk;
use crate::drive::Session;
use crate::formats::{graphql, record};
use crate::wire::Call;

/// Whether `call` can be taken to change nothing: by its operation, or else by its method and path.
pub(crate) fn only_reads(session: &Session, call: &Call) -> bool {
    let spec = spec_of(session);
    let body = serde_json::from_slice(&call.body).unwrap_or_default();
    match (&call.method, spec.as_ref().and_then(|spec| spec.operation_for("GET", &call.url))) {
        (&Method::POST, _) => {
            graphql::query_in(&body).is_some_and(|query| graphql::mutations(query).is_empty())
        }
        (method, _) if !method.is_safe() => false,
        (_, Some(operation)) => risk::is_harmless_read(operation),
        (_, None) => !risk::path_acts(call.url.path()),
    }
}

/// The id of an object of the drive's that a placeholder such as `your_note_id` asks for.
pub(crate) fn own_id(session: &Session, placeholder: &str) -> Option<String> {
    let name = placeholder.trim_start_matches("your").trim_start_matches(['_', '-', ' ']);
    let objects = Planner::new(session, None).objects();
    objects
        .iter()
        .find(|object| object.is_sure && record::refers_to(name, &object.noun))
        .map(|object| object.key())
}
