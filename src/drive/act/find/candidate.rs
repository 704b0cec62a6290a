//! An object that an answer shows, what its fields say of whose it is, and its entry in the ledger once it is proved.

use http::Method;
use serde_json::Value;
use url::Url;

use super::{Create, Proof, guess};
use crate::drive::act::label::{self, Label};
use crate::drive::act::{Answer, Executor, Source};
use crate::formats::record::{ID_WORDS, Record};
use crate::formats::text::data::{plain_text, walk};
use crate::lexicon::address::HANDLES;
use crate::trace::{EntryId, Purpose, Stop};
use crate::wire::ledger::{Address, Guess, Slot, StoredCall, Template, Tracking};

pub(super) struct Candidate {
    pub guess: Option<Guess>,
    pub record: Value,
    /// The read that showed it. `None` if it rests on the user's word.
    pub read: Option<(StoredCall, Answer)>,
    pub is_in_list: bool,
}

/// The object that a read at its own address gave, if that shows the label. A label in another object that it
/// lists or embeds says nothing of it.
pub(super) fn labelled_at(tracking: &Tracking, data: &Value, values: &[Value]) -> Option<Value> {
    let id = values.last().map(plain_text);
    let whole = Record::in_answer(data, &tracking.noun).fields;
    let holds_id = |record: &&Value| {
        let mut values = record.as_object().into_iter().flat_map(|fields| fields.values());
        values.any(|value| Some(plain_text(value)) == id)
    };
    let has_an_id = |record: &&Value| ID_WORDS.iter().any(|word| record.get(word).is_some());
    label::sightings(data, &tracking.labels).into_iter().find_map(|sighting| {
        let owner = sighting.records.iter().copied().find(|record| holds_id(record) || has_an_id(record));
        match owner {
            Some(owner) if holds_id(&owner) => Some(owner.clone()),
            Some(owner) if !std::ptr::eq(owner, whole) && has_an_id(&whole) => None,
            _ => (!sighting.is_among_others).then(|| whole.clone()),
        }
    })
}

/// Whether the record has other text in every field that was sent with a label.
pub(super) fn contradicts(tracking: &Tracking, record: &Value) -> bool {
    let record = Record::in_answer(record, &tracking.noun);
    let shown: Vec<_> =
        tracking.labels.iter().filter_map(|(field, _)| record.field(field)?.as_str()).collect();
    !shown.is_empty() && shown.iter().all(|text| !label::is_in(text, &tracking.labels))
}

impl Candidate {
    /// An item of a list. With no read to try it by, only a value that is plainly its address will do.
    pub fn listed(tracking: &Tracking, record: &Value, page: &(StoredCall, Answer)) -> Self {
        let guess = guess::from_record(tracking, record).into_iter().find(|guess| guess.is_stated);
        Self { guess, record: record.clone(), read: Some(page.clone()), is_in_list: true }
    }

    /// Enters it as made. `None` if nothing names it.
    pub fn adopt(
        self,
        executor: &Executor,
        entry: EntryId,
        tracking: &Tracking,
        create: Option<&Create>,
    ) -> Result<Option<Proof>, Stop> {
        let values = self.guess.as_ref().map(|guess| guess.values.clone()).unwrap_or_default();
        let template = self.guess.as_ref().and_then(|guess| tracking.routes[guess.route].first_call());
        let ids = self.ids(&values, &tracking.noun, &tracking.labels, create);
        let Some(id) = ids.first() else { return Ok(None) };
        let filled = template.and_then(|template| template.fill(&values)).map(|call| call.url);
        let read_at = self.read.as_ref().map(|(read, _)| read.url.clone());
        let Some(url) = filled.or_else(|| below(create?, id, tracking)).or(read_at) else { return Ok(None) };
        let is_in_path =
            tracking.mcp.is_none() && template.is_none_or(|it| it.call.url.path().contains(&Slot::mark(0)));
        let address = Address { url, is_in_path, noun: tracking.noun.clone(), ids: ids.clone() };
        let removal = template.and_then(|template| self.removal(entry, tracking, template, &address));

        let is_labelled = !label::sightings(&self.record, &tracking.labels).is_empty();
        if is_labelled {
            executor.note_labelled(&tracking.noun);
        }
        let (read, answer) = self.read.unzip();
        let proved = Tracking {
            labels: if is_labelled { tracking.labels.clone() } else { Vec::new() },
            addresses: vec![address],
            read,
            is_read_in_list: self.is_in_list,
            routes: Vec::new(),
            guesses: Vec::new(),
            ..tracking.clone()
        };
        executor.ledger().track(entry, proved)?;
        executor.ledger().made(entry, ids, removal)?;
        Ok(Some(Proof { values, record: self.record, read: answer }))
    }

    /// What its address names it by, its own id, its labelled names, and what the user captures of it.
    fn ids(&self, values: &[Value], noun: &str, labels: &[Label], create: Option<&Create>) -> Vec<String> {
        let record = Record::in_answer(&self.record, noun);
        let mut ids: Vec<String> = values.last().into_iter().chain(record.id()).map(plain_text).collect();
        let names = HANDLES.iter().filter_map(|name| record.field(name)?.as_str());
        ids.extend(names.filter(|name| label::is_in(name, labels)).map(String::from));
        if let Some(create) = create
            && let Source::User(captures) = &create.order.source
        {
            // What a capture takes from outside the object, such as a job's number, does not name it.
            let is_its_own =
                |value: &Value| !self.record.is_object() || walk(&self.record).any(|(_, own)| own == value);
            let captured = captures.iter().filter_map(|path| guess::at(&create.answer.data, path));
            ids.extend(captured.filter(is_its_own).map(|value| plain_text(&value)));
        }
        let mut seen = std::collections::HashSet::new();
        ids.retain(|id| seen.insert(id.clone()));
        ids
    }

    /// The first of the routes' removals that is aimed at the proved address.
    fn removal(
        &self,
        entry: EntryId,
        tracking: &Tracking,
        from: &Template,
        address: &Address,
    ) -> Option<StoredCall> {
        let (values, record) =
            (&self.guess.as_ref()?.values, Record::in_answer(&self.record, &tracking.noun));
        let templates = tracking.routes.iter().filter_map(|route| route.removal.as_ref());
        let mut removals = templates.filter_map(|to| to.fill(&guess::carried(from, values, to, &record)?));
        let removal =
            removals.find(|it| it.call(entry, Purpose::Delete).is_ok_and(|call| address.is_aim_of(&call)))?;
        Some(StoredCall { mcp: tracking.mcp.clone(), ..removal })
    }
}

/// Where no route tells, an object is below the collection that it was posted to.
fn below(create: &Create, id: &str, tracking: &Tracking) -> Option<Url> {
    let mut url = create.sent.url.clone();
    if create.sent.method == Method::POST && tracking.mcp.is_none() {
        url.path_segments_mut().ok()?.pop_if_empty().push(id);
    }
    Some(url)
}
