//! Requests that somebody else wrote, such as an example or a sandboxed program, held to the planner's own caution.

use http::Method;

use super::planner::{Planner, spec_of};
use super::{Draft, risk};
use crate::drive::Session;
use crate::formats::openapi::Operation;
use crate::formats::{graphql, record};
use crate::trace::{Cause, Exchange, Stop, Thing};
use crate::wire::{Call, Effect};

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

/// Sends `call` if it reads, makes a harmless object, or changes or removes one that the drive made.
/// Its purpose is kept; its effect is worked out here, and what it makes goes into the ledger.
pub(crate) async fn send_unplanned(session: &Session, mut call: Call) -> Result<Exchange, Stop> {
    let (gate, spec) = (&session.gate, spec_of(session));
    let planner = Planner::new(session, spec.as_deref());
    let operation = spec.as_ref().and_then(|spec| spec.operation_for(call.method.as_str(), &call.url));
    call.why.operation = operation.map(Operation::label);
    if only_reads(session, &call) {
        return gate.send(call.effect(Effect::Read)).await;
    }

    let is_its_create = |create: &Operation| {
        operation.is_some_and(|it| std::ptr::eq(it, create)) && call.method == Method::POST
    };
    let resource = planner.resources.iter().find(|resource| is_its_create(resource.create));
    if let Some(resource) =
        resource.filter(|it| !it.is_plumbing() && risk::danger_of_making(&it.noun, it.create).is_none())
    {
        let (draft, entry) =
            (Draft::from_call(&call, operation), gate.intend(Thing::Object, &resource.noun)?);
        let sent = gate.send(call.effect(Effect::Make(entry))).await;
        let answer = sent.or_else(|stop| gate.ledger().not_made(entry).and(Err(stop)))?;
        return Ok(planner.settle(resource, &draft, answer)?.answer);
    }

    // The id has to end the path: in the middle, it would only name the parent of what is changed.
    let last = call.url.path().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    let is_its_item =
        |place: &[String]| operation.is_some_and(|it| super::routes::skeleton(&it.path) == place);
    let own =
        planner.objects().into_iter().find(|it| it.is_sure && it.key() == last && is_its_item(&it.place));
    match (own.map(|object| object.entry), call.method.clone()) {
        (Some(entry), Method::PUT | Method::PATCH) => gate.send(call.effect(Effect::Change(entry))).await,
        (Some(entry), Method::DELETE) => {
            let answer = gate.send(call.effect(Effect::Remove(entry))).await?;
            if answer.worked() {
                gate.ledger().removed(entry)?;
            }
            Ok(answer)
        }
        _ => {
            let reason =
                format!("{} {} might touch what the drive did not make.", call.method, call.url.path());
            Err(gate.refuse(&call, Stop::new(Cause::Unsafe, reason)))
        }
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
