//! Proof from the reads of a task or a driver, which may know an address that the executor could not guess.

use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::Url;

use super::executor::values_of;
use super::{Answer, Executor, label};
use crate::formats::record::Record;
use crate::formats::text::data::{plain_text, walk};
use crate::formats::text::path::last_segment;
use crate::lexicon::address::{HANDLES, noun_of_path};
use crate::trace::{EntryId, Purpose, Stop, Thing};
use crate::wire::Call;
use crate::wire::ledger::{Address, Entry, StoredCall};

impl Executor<'_> {
    /// Takes a read that shows an object's label, and names the object by one of its own values, for its address.
    pub fn observe(&self, read: &Call, answer: &Answer) -> Result<Option<EntryId>, Stop> {
        if !answer.worked || self.target_of(read).is_some() {
            return Ok(self.target_of(read));
        }
        for entry in self.ledger().open(Thing::Object) {
            let Some((address, mut tracking)) = address_shown(&entry, read, &answer.data).zip(entry.tracking)
            else {
                continue;
            };
            let ids = address.ids.clone();
            if tracking.addresses.is_empty() {
                self.resume_making(&tracking.noun);
            }
            tracking.addresses.push(address);
            tracking.read.get_or_insert_with(|| StoredCall::of(read));
            self.ledger().track(entry.note.entry, tracking)?;
            self.ledger().made(entry.note.entry, ids, entry.removal)?;
            return Ok(Some(entry.note.entry));
        }
        Ok(None)
    }

    /// The object that `call` is aimed at. If its path ends in another of an object's ids, a read there decides.
    pub(super) async fn prove_target(&self, call: &Call) -> Option<EntryId> {
        let (last, noun) = (id_in_path(&call.url), noun_of_path(call.url.path()));
        let is_named = |object: &Entry| {
            object.note.ids.iter().skip(1).any(|id| *id == last)
                && object.addresses().iter().any(|it| it.noun == noun)
        };
        if self.target_of(call).is_some() || !self.ledger().existing(Thing::Object).iter().any(is_named) {
            return self.target_of(call);
        }
        let mut read =
            StoredCall { method: "GET".into(), body: None, operation: None, ..StoredCall::of(call) };
        read.url.set_query(None);
        let answer = self.verify(&read).await.ok()?;
        self.observe(&read.read(Purpose::Verify).ok()?, &answer).ok()?
    }
}

fn address_shown(entry: &Entry, read: &Call, data: &Value) -> Option<Address> {
    let tracking = entry.tracking.as_ref()?;
    let record = Record::in_answer(data, &tracking.noun);
    let sightings = label::sightings(data, &tracking.labels);
    let mut around = sightings.iter().filter(|it| !it.is_among_others).filter_map(|it| it.records.first());
    // A driver has one label for all that it makes.
    let is_another = !entry.note.ids.is_empty() && !entry.note.ids.contains(&plain_text(record.id()?));
    if is_another || !around.any(|shown| std::ptr::eq(*shown, record.fields)) {
        return None;
    }
    let (last, arguments) = (id_in_path(&read.url), values_of(read));
    let mut own = record.id().into_iter().chain(record.first_of(&HANDLES)).map(plain_text);
    let id = own.find(|id| *id == last || walk(&arguments).any(|(_, value)| plain_text(value) == *id))?;
    let (url, is_in_path, noun) = (read.url.clone(), id == last, tracking.noun.clone());
    Some(Address { url, is_in_path, noun, ids: [id].into_iter().chain(entry.note.ids.clone()).collect() })
}

fn id_in_path(url: &Url) -> String {
    let last = last_segment(url.path());
    percent_decode_str(last).decode_utf8_lossy().into_owned()
}
