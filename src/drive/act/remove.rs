//! Removing objects. One is removed only once a read shows it gone.

use std::time::Duration;

use serde_json::Value;

use super::find::{Finding, find};
use super::listing::Listing;
use super::{Answer, Executor, label};
use crate::formats::record::Record;
use crate::formats::text::data::{plain_text, walk};
use crate::formats::text::prose::tokens;
use crate::lexicon::signs::says_missing;
use crate::trace::{EntryId, EntryState, Purpose, Stop, Thing};
use crate::wire::ledger::{Entry, Tracking};
use crate::wire::{Call, Effect};

/// The pauses before a delete is sent again after an unclear answer, and before a read after one that was taken.
const PAUSES: [Duration; 3] = [Duration::from_millis(200), Duration::from_secs(1), Duration::from_secs(3)];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Presence {
    There,
    /// Something is at its address that does not show its label.
    Unlabelled,
    Gone,
    Unknown,
}

impl Executor<'_> {
    /// Whether the object can be removed, by itself or with what holds it.
    pub(super) fn can_remove(&self, entry: &Entry) -> bool {
        let holder = entry.tracking.as_ref().and_then(|tracking| self.ledger().get(tracking.inside?));
        (entry.removal.is_some() && self.session.gate.allows(entry.note.thing.consent_to_remove()))
            || holder.is_some_and(|holder| self.can_remove(&holder))
    }

    pub fn is_removable(&self, entry: EntryId) -> bool {
        self.ledger().get(entry).is_some_and(|entry| self.can_remove(&entry))
    }

    /// Sends the ledger's own removal. The error says why the object is still there.
    pub async fn remove(&self, id: EntryId) -> Result<(), Stop> {
        let entry = self.entry(id)?;
        let removal =
            entry.removal.as_ref().ok_or_else(|| Stop::stuck("The drive knows no call that removes it."))?;
        self.session.gate.require(entry.note.thing.consent_to_remove())?;
        let mut call = removal.call(id, Purpose::Delete)?;
        if removal.mcp.is_some() {
            call = call.capability(&entry.note.label);
        }
        let mut pauses = PAUSES.into_iter();
        loop {
            let answer = self
                .send_as_owner(removal, call.clone(), async |call| self.remove_by(id, call).await)
                .await?;
            if self.ledger().state_of(id) == Some(EntryState::Removed) {
                return Ok(());
            }
            match pauses.next() {
                Some(pause) if answer.doubt.is_some() => tokio::time::sleep(pause).await,
                _ => {
                    self.stop_making(&noun_of(&entry), "it could not remove the last one");
                    return Err(still_there(&answer));
                }
            }
        }
    }

    /// Sends a delete, and reads what came of it.
    pub(super) async fn remove_by(&self, id: EntryId, call: Call) -> Result<Answer, Stop> {
        let answer = self.send_if_matching(id, call.effect(Effect::Remove(id))).await?;
        let entry = self.entry(id)?;
        let mut presence = self.presence(&entry, answer.worked).await;
        let waits = match answer.status {
            Some(202) => PAUSES.len(),
            _ => usize::from(answer.worked),
        };
        for pause in &PAUSES[..waits] {
            if presence != Presence::Gone && entry.tracking.as_ref().is_some_and(|it| it.read.is_some()) {
                tokio::time::sleep(*pause).await;
                presence = self.presence(&entry, true).await;
            }
        }
        match presence {
            Presence::Gone => self.note_gone(id).await?,
            Presence::Unknown if answer.worked => self.ledger().unknown(id)?,
            _ if answer.doubt.is_none() && !answer.refuses_credential => {
                self.stop_making(&noun_of(&entry), "it could not remove the last one");
            }
            _ => {}
        }
        Ok(answer)
    }

    /// What was made inside an object goes with it, unless a read still finds it.
    async fn note_gone(&self, id: EntryId) -> Result<(), Stop> {
        let mut gone = vec![id];
        while let Some(id) = gone.pop() {
            self.ledger().removed(id)?;
            for child in self.ledger().open(Thing::Object) {
                let is_inside = child.tracking.as_ref().is_some_and(|tracking| tracking.inside == Some(id));
                if is_inside
                    && !matches!(self.presence(&child, true).await, Presence::There | Presence::Unlabelled)
                {
                    gone.push(child.note.entry);
                }
            }
        }
        Ok(())
    }

    /// Once a delete was taken, any refusal of the read that worked before means that it is gone.
    async fn presence(&self, entry: &Entry, was_deleted: bool) -> Presence {
        let Some((tracking, read)) = entry.tracking.as_ref().and_then(|it| Some((it, it.read.as_ref()?)))
        else {
            return Presence::Unknown;
        };
        let Ok(answer) = self.verify(read).await else { return Presence::Unknown };
        if answer.doubt.is_some() || answer.refuses_credential || answer.is_unclear {
            let is_gone = was_deleted && self.is_unlisted(tracking, &entry.note.ids).await;
            return if is_gone { Presence::Gone } else { Presence::Unknown };
        }
        if !answer.worked {
            let says_so = says_missing(&answer.data.to_string());
            let is_gone = was_deleted || says_so || matches!(answer.status, Some(404 | 410));
            return if is_gone { Presence::Gone } else { Presence::Unknown };
        }
        if !tracking.is_read_in_list {
            return presence_in(&answer.data, tracking, &entry.note.ids);
        }
        let listing = Listing::of(read, answer);
        match entry.note.ids.iter().find_map(|id| listing.item(&tracking.noun, id)) {
            Some(item) => presence_in(item, tracking, &entry.note.ids),
            None if was_deleted || listing.is_whole => Presence::Gone,
            None => Presence::Unknown,
        }
    }

    /// Some products answer a read of what is gone with a 500 or a 401. Its whole list can still tell.
    async fn is_unlisted(&self, tracking: &Tracking, ids: &[String]) -> bool {
        let Some(call) = tracking.list.as_ref().and_then(|list| list.fill(&[])) else { return false };
        Listing::read(self, &call).await.is_some_and(|listing| {
            let mut values = listing.items.iter().flat_map(walk);
            listing.is_whole && values.all(|(_, value)| !ids.contains(&plain_text(value)))
        })
    }

    /// Removes an object that is or may be left, looking for it first if it was never found.
    pub async fn tidy(&self, id: EntryId) -> Result<(), Stop> {
        let entry = self.entry(id)?;
        if matches!(entry.note.state, EntryState::Removed | EntryState::NotMade) {
            return Ok(());
        }
        if entry.addresses().is_empty() {
            match find(self, id, None).await? {
                Finding::Proved(_) => {}
                // `NothingNew` here is its label on an object that the ledger has under another entry.
                Finding::Absent | Finding::NothingNew if entry.note.state == EntryState::Intended => {
                    return self.ledger().not_made(id);
                }
                _ => return Err(Stop::stuck("No read shows it with the drive's label.")),
            }
        } else if entry.note.state == EntryState::Intended || entry.removal.is_none() {
            match self.presence(&entry, false).await {
                Presence::Gone => return self.note_gone(id).await,
                Presence::Unknown if entry.note.state == EntryState::Intended => {
                    return Err(Stop::stuck("Its delete was taken, but no read can show that it is gone."));
                }
                _ => self.ledger().made(id, entry.note.ids, entry.removal)?,
            }
        }
        self.remove(id).await
    }

    /// The same long after the drive, when its id may have passed to another object.
    pub async fn tidy_later(&self, id: EntryId) -> Result<(), Stop> {
        let entry = self.entry(id)?;
        if entry.note.state != EntryState::Made || entry.addresses().is_empty() {
            return self.tidy(id).await;
        }
        match self.presence(&entry, false).await {
            Presence::Gone => self.note_gone(id).await,
            Presence::There => self.remove(id).await,
            Presence::Unlabelled => {
                Err(Stop::stuck("What is at its address does not show the drive's label."))
            }
            Presence::Unknown => {
                Err(Stop::stuck("No read shows that it is still the drive's, so it was not deleted."))
            }
        }
    }

    /// Tidies this channel's objects, newest first. One that a parent kept from going gets a second try.
    pub async fn tidy_all(&self) {
        let is_ours = |entry: &Entry| {
            entry.tracking.as_ref().is_some_and(|it| it.mcp.is_some() == self.endpoint().is_some())
        };
        let mut left: Vec<_> = self.ledger().open(Thing::Object).into_iter().filter(is_ours).collect();
        for _ in 0..2 {
            let count = left.len();
            let mut failed = Vec::new();
            for entry in left {
                // The failure is in the trace and the ledger, and must not keep the others from going.
                if self.tidy(entry.note.entry).await.is_err() {
                    failed.push(entry);
                }
            }
            if failed.len() == count {
                break;
            }
            left = failed;
        }
    }
}

/// What a read that worked shows. Some products answer for a deleted object with null, or with a stub.
fn presence_in(data: &Value, tracking: &Tracking, ids: &[String]) -> Presence {
    let record = Record::in_answer(data, &tracking.noun);
    let is_in_prose = |text: &str| {
        !says_missing(text) && tokens(text).any(|word| ids.iter().any(|id| id.eq_ignore_ascii_case(&word)))
    };
    let has_id = data.as_str().is_some_and(is_in_prose)
        || walk(record.fields).any(|(_, value)| ids.contains(&plain_text(value)));
    let has_fields =
        record.id().is_none() && record.fields.as_object().is_some_and(|fields| fields.len() > 2);
    if !label::sightings(data, &tracking.labels).is_empty() {
        Presence::There
    } else if record.field("deleted") == Some(&Value::Bool(true)) || !(has_id || has_fields) {
        Presence::Gone
    } else if tracking.labels.is_empty() {
        Presence::There
    } else {
        Presence::Unlabelled
    }
}

fn noun_of(entry: &Entry) -> String {
    entry.tracking.as_ref().map_or(&entry.note.label, |tracking| &tracking.noun).clone()
}

pub(super) fn still_there(answer: &Answer) -> Stop {
    answer.doubt.clone().unwrap_or_else(|| {
        Stop::stuck(match answer.status {
            _ if answer.worked => format!("{} was taken, but no read shows it gone.", answer.label),
            Some(status) => format!("{} answered {status}.", answer.label),
            None => format!("{} refused.", answer.label),
        })
    })
}
