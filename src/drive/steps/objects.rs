//! Keeps the ledger for written steps, and removes the objects that are left at the end.

use serde_json::Value;

use super::{Answer, Walk};
use crate::drive::Session;
use crate::drive::scenario::{Does, Step};
use crate::formats::data::plain_text;
use crate::trace::{Cause, Purpose, Stop, Thing};
use crate::wire::{Call, Effect};

/// Gives `call` its purpose and effect. An update or a delete must name an object that the drive made.
pub(super) fn accounted_for(
    session: &Session,
    walk: &Walk<'_>,
    step: &Step,
    does: Does,
    mut call: Call,
) -> Result<Call, Stop> {
    let gate = &session.gate;
    call.why.capability = walk.capability.map(String::from);
    let made = gate.ledger().existing(Thing::Object);
    let named =
        made.iter().find(|entry| entry.is_named_in(&call.url, &call.body)).map(|entry| entry.note.entry);
    Ok(match (does, named) {
        (Does::Read, None) => call,
        (Does::Read, Some(entry)) => call.purpose(Purpose::ReadBack).object(entry),
        (Does::Create, _) => {
            let entry = gate.intend(Thing::Object, walk.capability.unwrap_or(&step.name))?;
            call.purpose(Purpose::Create).effect(Effect::Make(entry))
        }
        (Does::Update, Some(entry)) => call.purpose(Purpose::Update).effect(Effect::Change(entry)),
        (Does::Delete, Some(entry)) => call.purpose(Purpose::Delete).effect(Effect::Remove(entry)),
        (Does::Update | Does::Delete, None) => {
            let stop = Stop::new(
                Cause::Unsafe,
                format!("The step `{}` names no object that the drive made.", step.name),
            )
            .with_remedy("Use an id captured from a create, or mark a PUT that creates with `does: create`.");
            return Err(gate.refuse(&call, stop));
        }
    })
}

/// Tells the ledger how a create or a delete went.
pub(super) fn settle(
    session: &Session,
    step: &Step,
    does: Does,
    call: &Call,
    answer: &Answer,
) -> Result<(), Stop> {
    let (ledger, Some(entry)) = (session.gate.ledger(), call.why.object) else { return Ok(()) };
    match (does, answer.worked) {
        (Does::Create, true) => ledger.made(entry, ids(step, call, &answer.value), None),
        // After a 5xx or silence, nobody knows whether it was made.
        (Does::Create, false) if answer.status.is_some_and(|status| status < 500) => ledger.not_made(entry),
        (Does::Delete, true) => ledger.removed(entry),
        _ => Ok(()),
    }
}

/// A new object is known by what its step captures, and after a PUT by the end of its address.
pub(super) fn ids(step: &Step, call: &Call, answer: &Value) -> Vec<String> {
    let captured = step.capture.values().filter_map(|path| path.query(answer).first());
    let put_at = call
        .url
        .path_segments()
        .filter(|_| call.method == http::Method::PUT)
        .and_then(|mut all| all.next_back());
    captured
        .filter(|value| value.is_string() || value.is_number())
        .map(plain_text)
        .chain(put_at.map(String::from))
        .collect()
}

/// Removes each object whose removal the ledger knows, newest first.
pub(crate) async fn remove_objects(session: &Session) -> Result<(), Stop> {
    let ledger = session.gate.ledger();
    for object in ledger.existing(Thing::Object) {
        let (entry, Some(removal)) = (object.note.entry, object.removal) else { continue };
        // A refusal is in the trace, and must not keep the other objects from going.
        if removal.send(&session.gate, entry, Purpose::Delete).await == Ok(true) {
            ledger.removed(entry)?;
        }
    }
    Ok(())
}
