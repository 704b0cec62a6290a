//! What the drive makes in the product, written down before it is made. Only these things are changed or removed.

use std::io::Write;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::{Call, Credential, Effect, state};
use crate::formats::data::{plain_text, walk};
use crate::trace::{EntryId, EntryState, Kind, LedgerNote, Purpose, Recorder, SHARED, Stop, Thing};

/// A ledger entry. The private file has one line for each change of one.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Entry {
    #[serde(flatten)]
    pub note: LedgerNote,
    pub removal: Option<Removal>,
    #[serde(skip)]
    attempt: u32,
}

/// The call that removes a thing, kept so that it can be sent even after a crash.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Removal {
    pub method: String,
    pub url: Url,
    /// The media type and the text.
    pub body: Option<(String, String)>,
    pub credential: Option<Credential>,
    /// What to try instead, should that one have lapsed by the time of a cleanup.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spare_credentials: Vec<Credential>,
    pub operation: Option<String>,
    /// Set if it is a call of this server's tool `operation`, with the body as its arguments.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mcp: Option<super::mcp::Endpoint>,
}

impl Removal {
    /// Keeps a call that is built but not yet sent.
    pub fn of(call: &Call) -> Self {
        let media_type = call.headers.get(http::header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
        Self {
            method: call.method.to_string(),
            url: call.url.clone(),
            body: media_type
                .map(|media_type| (media_type.into(), String::from_utf8_lossy(&call.body).into())),
            credential: call.credential.clone(),
            operation: call.why.operation.clone(),
            spare_credentials: Vec::new(),
            mcp: None,
        }
    }

    /// Sends it, and says whether the product took it.
    pub async fn send(&self, gate: &super::Gate, entry: EntryId, purpose: Purpose) -> Result<bool, Stop> {
        let call = self.call(entry, purpose)?;
        match &self.mcp {
            Some(server) => server.call_once(gate, call).await,
            None => Ok(gate.send(call).await?.worked()),
        }
    }

    pub fn call(&self, entry: EntryId, purpose: Purpose) -> Result<Call, Stop> {
        let method = self.method.parse().map_err(Stop::internal)?;
        let mut call = Call::new(method, self.url.clone(), purpose, Effect::Remove(entry))
            .credential(self.credential.as_ref());
        // An authorization server may be on a host of its own.
        if call.why.purpose == Purpose::Revoke {
            call = call.reach(super::Reach::Linked);
        }
        call.why.operation.clone_from(&self.operation);
        Ok(match &self.body {
            Some((media_type, text)) => call.body(media_type, text.clone()),
            None => call,
        })
    }
}

pub(super) struct Book {
    file: PathBuf,
    entries: Mutex<Vec<Entry>>,
}

impl Book {
    /// Goes on from what `file` holds, if it exists.
    pub fn new(file: PathBuf) -> Self {
        Self { entries: Mutex::new(read(&file)), file }
    }
}

/// Each entry of a ledger file as it last stood, oldest first. A line that a crash cut off is passed over.
pub(crate) fn read(file: &std::path::Path) -> Vec<Entry> {
    let text = std::fs::read_to_string(file).unwrap_or_default();
    let changes = text.lines().filter_map(|line| serde_json::from_str::<Entry>(line).ok());
    let latest: std::collections::BTreeMap<_, _> = changes.map(|entry| (entry.note.entry, entry)).collect();
    latest.into_values().collect()
}

/// The ledger as one step sees it, from [`super::Gate::ledger`].
pub(crate) struct Ledger<'g> {
    pub(super) book: &'g Book,
    pub(super) recorder: &'g Recorder,
}

impl Ledger<'_> {
    pub(super) fn intend(&self, thing: Thing, label: &str) -> Result<EntryId, Stop> {
        let mut entries = self.lock();
        let id = EntryId(entries.len() as u32 + 1);
        let note = LedgerNote {
            entry: id,
            thing,
            label: label.into(),
            state: EntryState::Intended,
            ids: Vec::new(),
        };
        let entry = Entry { note, removal: None, attempt: self.recorder.attempt() };
        self.write(&entry)?;
        entries.push(entry);
        Ok(id)
    }

    /// The thing exists. `ids` must be its own: never those of a parent or a collection.
    pub fn made(&self, id: EntryId, ids: Vec<String>, removal: Option<Removal>) -> Result<(), Stop> {
        self.change(id, |entry| {
            entry.note.state = EntryState::Made;
            entry.note.ids = ids;
            entry.removal = removal;
        })
    }

    pub fn not_made(&self, id: EntryId) -> Result<(), Stop> {
        self.change(id, |entry| entry.note.state = EntryState::NotMade)
    }

    pub fn removed(&self, id: EntryId) -> Result<(), Stop> {
        self.change(id, |entry| entry.note.state = EntryState::Removed)
    }

    pub fn get(&self, id: EntryId) -> Option<Entry> {
        self.lock().iter().find(|entry| entry.note.entry == id).cloned()
    }

    /// This attempt's things of one kind that still exist, newest first: children before their parents.
    pub fn existing(&self, thing: Thing) -> Vec<Entry> {
        let exists = |entry: &&Entry| entry.note.thing == thing && entry.note.state == EntryState::Made;
        let is_own = |entry: &&Entry| [SHARED, self.recorder.attempt()].contains(&entry.attempt);
        self.lock().iter().rev().filter(is_own).filter(exists).cloned().collect()
    }

    /// Every thing of one kind, whatever became of it.
    pub fn all(&self, thing: Thing) -> Vec<Entry> {
        self.lock().iter().filter(|entry| entry.note.thing == thing).cloned().collect()
    }

    fn change(&self, id: EntryId, change: impl FnOnce(&mut Entry)) -> Result<(), Stop> {
        let mut entries = self.lock();
        let entry = entries.iter_mut().find(|entry| entry.note.entry == id);
        let entry = entry.ok_or_else(|| Stop::internal("the ledger has no such entry"))?;
        change(entry);
        self.write(entry)
    }

    fn write(&self, entry: &Entry) -> Result<(), Stop> {
        self.recorder.record(Kind::Ledger(entry.note.clone()));
        let line = serde_json::to_string(entry).map_err(Stop::internal)? + "\n";
        let written =
            state::append_private(&self.book.file).and_then(|mut file| file.write_all(line.as_bytes()));
        written.map_err(|error| Stop::internal(format!("cannot write the ledger: {error}")))
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Entry>> {
        self.book.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Entry {
    /// Whether one of its ids is a whole path segment, query value or body value of the request.
    pub fn is_named_in(&self, url: &Url, body: &[u8]) -> bool {
        let segments = url.path_segments().into_iter().flatten();
        let mut values: Vec<String> = segments
            .map(|segment| percent_encoding::percent_decode_str(segment).decode_utf8_lossy().into())
            .collect();
        values.extend(url.query_pairs().map(|(_, value)| value.into_owned()));
        let is_id = |value: &&Value| value.is_string() || value.is_number();
        match serde_json::from_slice(body) {
            Ok(json) => values.extend(walk(&json).map(|(_, value)| value).filter(is_id).map(plain_text)),
            Err(_) => values.extend(url::form_urlencoded::parse(body).map(|(_, value)| value.into_owned())),
        }
        self.note.ids.iter().any(|id| !id.is_empty() && values.contains(id))
    }
}
