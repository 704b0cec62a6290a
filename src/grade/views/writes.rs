//! Each create and update that the API accepted, and what a read then showed.

use serde_json::Value;

use super::Views;
use crate::formats::record::Record;
use crate::formats::text::data::{self, plain_text};
use crate::formats::{graphql, paging};
use crate::trace::{Exchange, Found, Placeholder, Purpose, Stop};

pub(crate) struct Write<'t> {
    pub answer: &'t Exchange,
    /// What the ledger calls the object.
    pub noun: &'t str,
    /// The values by which the drive found it to be addressed.
    ids: &'t [String],
    pub read_back: ReadBack<'t>,
}

pub(crate) enum ReadBack<'t> {
    Agrees(&'t Exchange),
    /// With what is wrong.
    Differs(&'t Exchange, String),
    /// The read got no answer of the product's.
    Lost(Stop),
    /// No read was sent, or none that could tell.
    Unknown,
}

impl<'t> Views<'t> {
    pub fn writes(&self) -> Vec<Write<'t>> {
        let ledger = self.trace.ledger();
        let accepted = self
            .api_calls()
            .iter()
            .filter(|call| matches!(call.why.purpose, Purpose::Create | Purpose::Update) && call.worked());
        let write = |answer: &&'t Exchange| {
            let (_, note) = ledger.iter().find(|(_, note)| Some(note.entry) == answer.why.object)?;
            Some(Write {
                answer,
                noun: &note.label,
                ids: &note.ids,
                read_back: self.read_after(answer, &note.label, &note.ids),
            })
        };
        accepted.filter_map(write).collect()
    }

    /// Whether the read found nothing at an address that the drive only inferred.
    fn is_guessed_miss(&self, write: &Exchange, read: &Exchange) -> bool {
        let is_inferred = self.site().spec().is_none() && read.why.operation.is_some();
        is_inferred && read.finds_no_route() && write.header("location").is_none()
    }

    /// The first read of the object that can tell, before the object is written to again.
    fn read_after(&self, write: &'t Exchange, noun: &str, ids: &[String]) -> ReadBack<'t> {
        let later = self.api_calls().iter().filter(|call| {
            call.seq > write.seq && call.why.object == write.why.object && call.then.is_none()
        });
        let reads = later.take_while(|call| call.why.purpose == Purpose::ReadBack);
        let outcomes = reads.map(|read| match read.inconclusive() {
            Some(stop) if self.is_stray(read) => ReadBack::Lost(stop),
            _ if self.is_guessed_miss(write, read) => ReadBack::Unknown,
            _ => compare(write, read, noun, ids),
        });
        let settle = |first: ReadBack<'t>, next: ReadBack<'t>| match (&first, &next) {
            (ReadBack::Unknown, _) | (ReadBack::Lost(_), ReadBack::Agrees(_)) => next,
            (ReadBack::Differs(miss, _), ReadBack::Lost(_)) if !miss.worked() => next,
            // Not found is not the last word on an object that is at another address, or was only accepted.
            (ReadBack::Differs(miss, _), ReadBack::Agrees(hit))
                if !miss.worked() && (write.status() == Some(202) || miss.request.url != hit.request.url) =>
            {
                next
            }
            _ => first,
        };
        outcomes.fold(ReadBack::Unknown, settle)
    }
}

impl Write<'_> {
    /// What the answer lacks of being the stored object with its id.
    pub fn lack(&self) -> Option<&'static str> {
        let Some(body) = self.answer.json() else { return Some("returns no object") };
        let outer = Record::in_answer(body, self.noun);
        // The object may come with others, such as a file with its commit.
        let mut inner = data::walk(body).map(|(_, value)| Record::in_answer(value, self.noun));
        let record = if outer.id().is_some() {
            outer
        } else {
            inner.find(|it| is_addressed_by(it, self.ids)).unwrap_or(outer)
        };
        let sent = sent_values(self.answer);
        let is_beside_its_id = || {
            let mut nested =
                data::walk(record.fields).filter(|(pointer, _)| pointer.matches('/').count() > 1);
            nested.any(|(_, value)| Some(value) != record.id() && sent.iter().any(|(_, sent)| *sent == value))
        };
        // In GraphQL the caller chooses what comes back.
        let holds_fields = self.answer.request.body.json().and_then(graphql::query_in).is_some()
            || sent.iter().any(|(pointer, _)| {
                record.counterpart(pointer).is_some() && record.counterpart(pointer) != record.id()
            })
            || is_beside_its_id()
            || record
                .fields
                .as_object()
                .is_some_and(|fields| fields.len() > if sent.is_empty() { 1 } else { 3 });
        match record.id() {
            None if record.fields.as_object().is_some_and(|fields| fields.is_empty()) => {
                Some("returns no object")
            }
            None if !is_addressed_by(&record, self.ids) => Some("returns no id"),
            Some(id) if !holds_fields && !self.ids.is_empty() && !self.ids.contains(&plain_text(id)) => {
                Some("returns no id")
            }
            _ => (!holds_fields).then_some("returns an id but not the object"),
        }
    }
}

fn is_addressed_by(record: &Record, ids: &[String]) -> bool {
    let own_link = ["/_links/self/href", "/links/self", "/@id"]
        .into_iter()
        .find_map(|it| record.fields.pointer(it)?.as_str());
    let mut values = record.fields.as_object().into_iter().flat_map(|fields| fields.values());
    values.any(|value| ids.contains(&plain_text(value)))
        || own_link.is_some_and(|link| ids.iter().any(|id| link.ends_with(&format!("/{id}"))))
}

/// The text fields of a write's body that hold no secret, by pointer.
fn sent_values(write: &Exchange) -> Vec<(String, &Value)> {
    let fields = write
        .request
        .body
        .json()
        .into_iter()
        .flat_map(|body| data::walk(body.get("variables").unwrap_or(body)));
    let is_plain_text = |value: &Value| value.as_str().is_some_and(|text| !Placeholder::is_in(text));
    fields.filter(|(_, value)| is_plain_text(value)).collect()
}

/// A number or a moment may be written in another way once it is stored.
fn is_same_value(one: &str, other: &str) -> bool {
    let number = |text: &str| text.parse::<f64>().ok();
    let moment = |text: &str| text.parse::<jiff::Timestamp>().ok();
    one == other
        || number(one).is_some_and(|one| Some(one) == number(other))
        || moment(one).is_some_and(|one| Some(one) == moment(other))
}

fn compare<'t>(write: &Exchange, read: &'t Exchange, noun: &str, ids: &[String]) -> ReadBack<'t> {
    let is_guess = read.why.found == Some(Found::Guess);
    let Some(body) = read.result() else {
        // A user's step may only mention the object, as the parent of what it reads.
        let is_direct = read.why.control == Some(write.seq)
            || ids.iter().any(|id| read.request.url.path().ends_with(&format!("/{id}")));
        return match read.status() {
            Some(status @ (404 | 410 | 500)) if is_direct && !is_guess => {
                ReadBack::Differs(read, format!("is then read as {status}"))
            }
            _ => ReadBack::Unknown,
        };
    };
    // A 202 answers with a job, whose id and fields are not the object's.
    let answer = if write.status() != Some(202) { write.json() } else { None };
    let written = answer.map(|answer| Record::in_answer(answer, noun));
    let is_it = |record: &Record| match written.filter(|written| written.id().is_some()) {
        Some(written) => record.has_id_of(&written),
        None => is_addressed_by(record, ids),
    };
    let listed = paging::items(body).into_iter().flatten();
    let Some(stored) =
        [body].into_iter().chain(listed).map(|value| Record::in_answer(value, noun)).find(is_it)
    else {
        return ReadBack::Unknown;
    };
    // A product may tidy a value, so its own answer counts before what was sent.
    let differs = |(pointer, sent): &(String, &Value)| {
        let expected = written.and_then(|written| written.counterpart(pointer)).unwrap_or(sent);
        let text = |value: &Value| {
            value.as_str().filter(|text| !Placeholder::is_in(text)).map(|text| text.trim().to_lowercase())
        };
        stored
            .counterpart(pointer)
            .and_then(text)
            .zip(text(expected))
            .is_some_and(|(found, expected)| !is_same_value(&found, &expected))
    };
    match sent_values(write).into_iter().find(differs) {
        Some((pointer, _)) => {
            ReadBack::Differs(read, format!("is then read with another value at #{pointer}"))
        }
        None => ReadBack::Agrees(read),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_number_or_moment_may_be_written_anew() {
        assert!(
            is_same_value("1", "1.00")
                && is_same_value("2036-01-15t12:00:00z", "2036-01-15t13:00:00.000+01:00")
        );
        assert!(!is_same_value("1", "1.5") && !is_same_value("fern", "ferns"));
    }
}
