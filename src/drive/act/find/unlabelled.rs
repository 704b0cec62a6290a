//! What stands in for the label of an object that can show none.

use serde_json::Value;

use super::Create;
use super::candidate::{Candidate, contradicts};
use crate::drive::act::executor::values_of;
use crate::drive::act::{Source, label};
use crate::formats::graphql;
use crate::formats::record::{Record, refers_to};
use crate::formats::text::data::plain_text;
use crate::lexicon::address;
use crate::wire::ledger::{Entry, Guess, StoredCall, Tracking};

/// Whether the object lies below a proved one, or shows the reference to one that the create sent. Nobody else
/// knows of that parent.
pub(super) fn belongs_to_own(create: &Create, tracking: &Tracking, own: &[Entry], record: &Value) -> bool {
    let sent = values_of(create.sent);
    let (sent, record) =
        (Record::in_answer(&sent, &tracking.noun), Record::in_answer(record, &tracking.noun));
    let names_own = |(name, value): (&String, &Value)| {
        let id = plain_text(value);
        let mut parents = own.iter().flat_map(Entry::addresses);
        record.field(name).is_some_and(|shown| plain_text(shown) == id)
            && parents.any(|parent| refers_to(name, &parent.noun) && parent.ids.contains(&id))
    };
    (tracking.inside.is_some() && create.answer.status == Some(201))
        || sent.fields.as_object().into_iter().flatten().any(names_own)
}

/// The user's captures name the new object, unless something that the drive saw says otherwise. `reads` are what
/// the guessed addresses held.
pub(super) fn on_users_word(
    create: &Create,
    tracking: &Tracking,
    reads: Vec<Candidate>,
) -> Option<Candidate> {
    let answer = create.answer;
    let record = Record::in_answer(&answer.data, &tracking.noun).fields.clone();
    let is_plain = answer.worked && answer.status != Some(202) && !contradicts(tracking, &record);
    if !is_plain || !matches!(create.order.source, Source::User(_)) {
        return None;
    }
    let is_of_its_kind = |guess: &&Guess| {
        let template = tracking.routes[guess.route].first_call();
        guess.is_stated && template.is_some_and(|it| address::is_about(&name_of(&it.call), &tracking.noun))
    };
    let guess = tracking.guesses.iter().find(is_of_its_kind).cloned();
    let Some(read) = reads.into_iter().find(|read| guess.is_some() && read.guess == guess) else {
        return Some(Candidate { guess, record, read: None, is_in_list: false });
    };
    let would_show_label =
        read.record.is_object() && !label::sightings(&answer.data, &tracking.labels).is_empty();
    (!would_show_label && !contradicts(tracking, &read.record)).then_some(read)
}

/// What a call names itself: its GraphQL document, its tool, or its path.
fn name_of(call: &StoredCall) -> String {
    let body = call.body.as_ref().and_then(|(_, text)| serde_json::from_str(text).ok()).unwrap_or_default();
    let tool = call.operation.as_deref().filter(|operation| !operation.contains('/'));
    graphql::query_in(&body).or(tool).map_or_else(|| address::noun_of_path(call.url.path()), String::from)
}
