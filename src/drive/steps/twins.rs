//! Idempotency of a task's creates. A twin that a retry makes is removed by the task's own delete step.

use serde_json::Value;

use super::{Walk, objects};
use crate::drive::Session;
use crate::drive::scenario::Step;
use crate::formats::data::{self, last_key, plain_text};
use crate::formats::schema::{Meaning, Shape};
use crate::trace::{EntryId, Exchange, Purpose, Stop, Thing};
use crate::wire::{Call, Effect};

/// A second object that a retry made.
pub(super) struct Twin {
    of: EntryId,
    entry: EntryId,
}

/// Sends the create of `first` again as it was and, if that was replayed, with a changed body.
pub(super) async fn retry(
    session: &Session,
    walk: &Walk<'_>,
    step: &Step,
    call: &Call,
    first: &Exchange,
) -> Result<(), Stop> {
    let (gate, Some(original)) = (&session.gate, call.why.object) else { return Ok(()) };
    let ids_of = |answer: &Exchange| objects::ids(step, call, answer.json().unwrap_or(&Value::Null));
    let changed = first
        .request
        .body
        .json()
        .and_then(with_changed_text)
        .map(|body| call.clone().json(&body).purpose(Purpose::ChangedRetry));
    for again in [call.clone().purpose(Purpose::Retry)].into_iter().chain(changed) {
        let entry = gate.intend(Thing::Object, walk.capability.unwrap_or(&step.name))?;
        let answer = gate.send(again.effect(Effect::Make(entry)).control(first.seq)).await?;
        if answer.worked() && ids_of(&answer) != ids_of(first) {
            walk.twins.borrow_mut().push(Twin { of: original, entry });
            return gate.ledger().made(entry, ids_of(&answer), None);
        }
        if answer.status().is_some_and(|status| status < 500) {
            gate.ledger().not_made(entry)?;
        }
        if !answer.worked() {
            break;
        }
    }
    Ok(())
}

/// Repeats the delete `call` for each twin of its object, with the twin's ids in place of the object's.
pub(super) async fn remove(session: &Session, walk: &Walk<'_>, call: &Call) -> Result<(), Stop> {
    let ledger = session.gate.ledger();
    let twins: Vec<Twin> =
        walk.twins.borrow_mut().extract_if(.., |twin| Some(twin.of) == call.why.object).collect();
    for twin in twins {
        let (Some(original), Some(copy)) = (ledger.get(twin.of), ledger.get(twin.entry)) else { continue };
        let pairs: Vec<_> =
            original.note.ids.iter().zip(&copy.note.ids).filter(|(old, new)| old != new).collect();
        let Some(again) = pairs.into_iter().find_map(|(old, new)| about_another(call, old, new)) else {
            continue;
        };
        if session.gate.send(again.effect(Effect::Remove(twin.entry))).await?.worked() {
            ledger.removed(twin.entry)?;
        }
    }
    Ok(())
}

/// `call` with the id at the end of its path, or else the one in its JSON body, replaced.
fn about_another(call: &Call, old: &str, new: &str) -> Option<Call> {
    let mut other = call.clone();
    if call.url.path_segments()?.next_back() == Some(old) {
        other.url.path_segments_mut().ok()?.pop().push(new);
        return Some(other);
    }
    let mut body: Value = serde_json::from_slice(&call.body).ok()?;
    let (pointer, value) = data::walk(&body).find(|(_, value)| plain_text(value) == old)?;
    let replacement = if value.is_number() { new.parse().ok()? } else { Value::from(new) };
    *body.pointer_mut(&pointer)? = replacement;
    Some(other.json(&body))
}

/// The body with one name or piece of prose changed.
fn with_changed_text(body: &Value) -> Option<Value> {
    let is_text = |pointer: &str| {
        matches!(Meaning::of(&last_key(pointer), &Shape::default()), Meaning::Name | Meaning::Prose)
    };
    let (pointer, text) = data::walk(body).find_map(|(pointer, value)| {
        value.as_str().filter(|_| is_text(&pointer)).map(|text| (pointer, text))
    })?;
    let mut changed = body.clone();
    *changed.pointer_mut(&pointer)? = format!("{text}2").into();
    Some(changed)
}
