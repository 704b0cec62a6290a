//! Where an object may be, going by what the product has said of it.

use serde_json::Value;
use serde_json_path::JsonPath;
use url::Url;

use super::Create;
use crate::drive::act::executor::values_of;
use crate::drive::act::label;
use crate::formats::record::{Record, ends_in_id};
use crate::formats::text::data::plain_text;
use crate::lexicon::address;
use crate::wire::ledger::{Guess, Slot, Template, Tracking};

/// How many of the records that show the label are tried.
const MOST_RECORDS: usize = 6;

/// The likeliest first.
pub(super) fn from_create(tracking: &Tracking, Create { sent, answer, .. }: &Create) -> Vec<Guess> {
    let mut guesses = Vec::new();
    if answer.worked {
        guesses.extend(from_sources(tracking, &answer.data));
        let located = answer.header("location").and_then(|location| sent.url.join(location).ok());
        let redirected_to = answer.exchange.as_ref().map(|exchange| &exchange.request.url);
        guesses.extend(located.iter().chain(redirected_to).flat_map(|url| from_url(tracking, url)));
        guesses.extend(from_labelled(tracking, &answer.data));
        // The id in a 202 may be a job's, and that of a list's first item is anybody's.
        if guesses.is_empty() && answer.status != Some(202) && !answer.data.is_array() {
            guesses.extend(from_record(tracking, &answer.data).into_iter().take(2));
            let in_prose = answer.data.as_str().and_then(address::id_in_prose);
            guesses.extend(in_prose.iter().flat_map(|id| from_id(tracking, id)));
        }
    }
    guesses.extend(from_url(tracking, &sent.url));
    let is_labelled = |guess: &Guess| {
        guess.values.last().is_some_and(|value| label::is_in(&plain_text(value), &tracking.labels))
    };
    let by_given_name = from_record(tracking, &values_of(sent)).into_iter().filter(is_labelled);
    guesses.extend(by_given_name.take(2).map(|guess| Guess { is_stated: false, ..guess }));
    guesses
}

pub(super) fn from_job(tracking: &Tracking, result: &Value) -> Vec<Guess> {
    let named =
        address::named_by_job(result, &tracking.noun).into_iter().flat_map(|id| from_id(tracking, id));
    from_labelled(tracking, result).into_iter().chain(named).collect()
}

/// From the records in `data` that show the label.
pub(super) fn from_labelled(tracking: &Tracking, data: &Value) -> Vec<Guess> {
    let sightings = label::sightings(data, &tracking.labels);
    let records = sightings.iter().flat_map(|sighting| &sighting.records).take(MOST_RECORDS);
    let guess = |record: &&Value| {
        // Its id may stand under a name that is not its noun's. A read will show whether one is it.
        let has_id = Record::in_answer(record, &tracking.noun).id().is_some();
        let members = record.as_object().into_iter().flatten();
        let ids = members
            .filter(|(key, value)| !has_id && ends_in_id(key) && (value.is_string() || value.is_number()));
        [from_record(tracking, record), ids.flat_map(|(_, id)| from_id(tracking, id)).collect()].concat()
    };
    let mut guesses: Vec<_> = records.flat_map(guess).collect();
    guesses.sort_by_key(|guess| !guess.is_stated);
    guesses
}

/// What a link of the spec or a capture of the user's points at in the create's answer.
fn from_sources(tracking: &Tracking, answer: &Value) -> Vec<Guess> {
    by_route(tracking, |template| {
        let values: Option<_> =
            template.slots.iter().map(|slot| at(answer, slot.source.as_deref()?)).collect();
        values.filter(|values: &Vec<_>| !values.is_empty()).map(|values| (values, true)).into_iter().collect()
    })
}

/// The plain value at a JSON pointer or a JSONPath.
pub(super) fn at(answer: &Value, source: &str) -> Option<Value> {
    let value = match JsonPath::parse(source) {
        Ok(path) => path.query(answer).first(),
        Err(_) => answer.pointer(source),
    };
    value.filter(|value| value.is_string() || value.is_number()).cloned()
}

fn from_url(tracking: &Tracking, url: &Url) -> Vec<Guess> {
    by_route(tracking, |template| template.values_in(url).map(|values| (values, true)).into_iter().collect())
}

/// Each likely value of the record for the last slot, with the likeliest for those before it.
pub(super) fn from_record(tracking: &Tracking, record: &Value) -> Vec<Guess> {
    let record = Record::in_answer(record, &tracking.noun);
    by_route(tracking, |template| {
        let choices = |slot: &Slot| address::choices(&slot.name, slot.is_number, &record);
        let Some((last, outer)) = template.slots.split_last() else { return vec![(Vec::new(), true)] };
        let outer: Option<Vec<_>> = outer.iter().map(|slot| choices(slot).into_iter().next()).collect();
        let Some(outer) = outer else { return Vec::new() };
        let guess = |(value, is_stated): address::Choice| {
            let values = outer.iter().map(|(value, _)| value.clone()).chain([value]).collect();
            (values, is_stated && outer.iter().all(|(_, is_stated)| *is_stated))
        };
        choices(last).into_iter().map(guess).collect()
    })
}

/// An id by itself, or a name or an address that ends in one.
fn from_id(tracking: &Tracking, id: &Value) -> Vec<Guess> {
    let last = id.as_str().and_then(|text| text.rsplit('/').next()).map_or_else(|| id.clone(), Value::from);
    by_route(tracking, |template| {
        Vec::from_iter((template.slots.len() == 1).then(|| (vec![last.clone()], false)))
    })
}

fn by_route(tracking: &Tracking, guess: impl Fn(&Template) -> Vec<(Vec<Value>, bool)>) -> Vec<Guess> {
    let templates =
        tracking.routes.iter().enumerate().filter_map(|(index, route)| Some((index, route.first_call()?)));
    let guesses = |(route, template)| {
        guess(template).into_iter().map(move |(values, is_stated)| Guess { route, values, is_stated })
    };
    templates.flat_map(guesses).collect()
}

/// The values for `to`, of the object that `values` name in `from`. One tool may take a slug and the next an id.
pub(super) fn carried(
    from: &Template,
    values: &[Value],
    to: &Template,
    record: &Record,
) -> Option<Vec<Value>> {
    let is_in_path = |template: &Template| template.call.url.path().contains(&Slot::mark(0));
    if to.slots.len() == values.len() && is_in_path(from) && is_in_path(to) {
        return Some(values.to_vec());
    }
    let value = |slot: &Slot| {
        let is_alike =
            |other: &Slot| other.name == slot.name || (ends_in_id(&other.name) && ends_in_id(&slot.name));
        let same = from.slots.iter().rposition(is_alike).and_then(|index| values.get(index)).cloned();
        let stated = || {
            address::choices(&slot.name, slot.is_number, record).into_iter().find(|(_, is_stated)| *is_stated)
        };
        same.or_else(|| stated().map(|(value, _)| value))
    };
    to.slots.iter().map(value).collect()
}
