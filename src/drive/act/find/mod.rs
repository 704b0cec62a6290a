//! Finds what a create made. An answer only suggests where it is: it is the drive's own once a read shows that.

mod candidate;
mod guess;
mod job;
mod unlabelled;

use std::time::Duration;

use serde_json::Value;

use self::candidate::{Candidate, contradicts, labelled_at};
use super::listing::{self, Listing};
use super::{Answer, Executor, Order, Source, label};
use crate::formats::record::{ID_WORDS, Record};
use crate::formats::text::data::{plain_text, walk};
use crate::trace::{EntryId, Found, Purpose, Stop, Thing};
use crate::wire::Call;
use crate::wire::ledger::{Guess, StoredCall, Tracking};

/// The pauses before each further look. The last is only for a create that was merely accepted.
const PAUSES: [Duration; 3] = [Duration::from_millis(200), Duration::from_secs(1), Duration::from_secs(3)];
/// How many guessed addresses are read at a time.
const MOST_READS: usize = 6;

#[derive(Clone)]
pub(crate) struct Proof {
    /// What the first call of its route takes to name it.
    pub values: Vec<Value>,
    /// The object, as the read showed it.
    pub record: Value,
    /// `None` if it rests on the user's word.
    pub read: Option<Answer>,
}

pub(super) enum Finding {
    Proved(Box<Proof>),
    /// The answer is about an object that was there before.
    NothingNew,
    /// A whole listing lacks it.
    Absent,
    Unknown,
}

/// The create that is being settled.
pub(super) struct Create<'c> {
    pub order: &'c Order,
    pub sent: &'c Call,
    pub answer: &'c Answer,
    /// Its kind's list, from before it was sent.
    pub before: Option<Listing>,
}

struct Finder<'f> {
    executor: &'f Executor<'f>,
    entry: EntryId,
    tracking: Tracking,
    /// `None` when the drive is tidying up.
    create: Option<&'f Create<'f>>,
    /// What the guessed addresses held in place of the label.
    unlabelled: Vec<Candidate>,
    listing: Option<Listing>,
    /// An answer named an object that is somebody's, or in the ledger already.
    met_older: bool,
    /// A read found nothing where the product had said the object is.
    missed: bool,
}

/// Looks for the object of `entry`, and enters it as made if it is found.
pub(super) async fn find(
    executor: &Executor<'_>,
    entry: EntryId,
    create: Option<&Create<'_>>,
) -> Result<Finding, Stop> {
    let mut tracking = executor.entry(entry)?.tracking.unwrap_or_default();
    if let Some(create) = create {
        tracking.guesses = guess::from_create(&tracking, create);
        executor.ledger().track(entry, tracking.clone())?;
    }
    let (unlabelled, listing, met_older, missed) = Default::default();
    let mut finder = Finder { executor, entry, tracking, create, unlabelled, listing, met_older, missed };
    if let Some(candidate) = finder.search().await
        && let Some(proof) = candidate.adopt(executor, entry, &finder.tracking, create)?
    {
        return Ok(Finding::Proved(Box::new(proof)));
    }
    Ok(if finder.met_older {
        Finding::NothingNew
    } else if finder.is_absent() {
        Finding::Absent
    } else {
        Finding::Unknown
    })
}

impl Finder<'_> {
    async fn search(&mut self) -> Option<Candidate> {
        let is_accepted = self.status() == Some(202);
        let mut pauses = PAUSES[..if is_accepted { 3 } else { 2 }].iter();
        let mut job = self.create;
        loop {
            if let Some(candidate) = self.look(job.take()).await {
                return Some(candidate);
            }
            let may_yet_appear = self.missed || (is_accepted && !self.tracking.labels.is_empty());
            match pauses.next() {
                Some(pause) if may_yet_appear && !self.met_older => tokio::time::sleep(*pause).await,
                _ => break,
            }
        }
        let reads = std::mem::take(&mut self.unlabelled);
        let vouched = unlabelled::on_users_word(self.create?, &self.tracking, reads)?;
        self.met_older |= self.is_older(&vouched.record);
        (!self.met_older).then_some(vouched)
    }

    /// `job` is the create, the first time: a job that it answered with is followed to its end.
    async fn look(&mut self, job: Option<&Create<'_>>) -> Option<Candidate> {
        (self.unlabelled, self.missed) = (Vec::new(), false);
        // A tool that marks what it gets must do so later, while the account is being watched.
        let lists_first = self.tracking.mcp.is_some();
        if lists_first && let Some(found) = self.look_in_list().await {
            return Some(found);
        }
        if let Some(found) = self.read_at(self.tracking.guesses.clone()).await {
            return Some(found);
        }
        if let Some(create) = job
            && let Some(result) = job::result(self.executor, create.sent, create.answer).await
        {
            let guesses = guess::from_job(&self.tracking, &result);
            self.tracking.guesses.extend(guesses.clone());
            if let Some(found) = self.read_at(guesses).await {
                return Some(found);
            }
        }
        if !lists_first && let Some(found) = self.look_in_list().await {
            return Some(found);
        }
        self.without_label().await
    }

    async fn read_at(&mut self, guesses: Vec<Guess>) -> Option<Candidate> {
        let mut asked = Vec::new();
        for guess in guesses {
            let template = self.tracking.routes.get(guess.route).and_then(|route| route.read.as_ref());
            let Some(read) = template.and_then(|template| template.fill(&guess.values)) else { continue };
            let key = (read.url.clone(), read.body.clone());
            if asked.contains(&key) || asked.len() == MOST_READS {
                continue;
            }
            asked.push(key);
            if self.is_held_at(&read) {
                self.met_older = true;
                continue;
            }
            let Some(answer) = self.read(&read, guess.is_stated).await else { continue };
            if !answer.worked {
                self.missed |= guess.is_stated && !answer.refuses_credential && answer.status != Some(405);
                continue;
            }
            let labelled = labelled_at(&self.tracking, &answer.data, &guess.values);
            let whole = Record::in_answer(&answer.data, &self.tracking.noun).fields;
            let (is_labelled, record) = (labelled.is_some(), labelled.unwrap_or_else(|| whole.clone()));
            let candidate =
                Candidate { guess: Some(guess), record, read: Some((read, answer)), is_in_list: false };
            if self.is_older(&candidate.record) {
                self.met_older |= is_labelled || self.status() == Some(200);
            } else if is_labelled {
                return Some(candidate);
            } else {
                self.unlabelled.push(candidate);
            }
        }
        None
    }

    async fn look_in_list(&mut self) -> Option<Candidate> {
        // Part of the label only, so that an echo of the query is not taken for the object.
        let query = self.tracking.labels.first().and_then(|(_, label)| label.get(1..)).map(Value::from);
        let call = self.tracking.list.as_ref()?.fill(query.as_slice())?;
        let is_proof = self.tracking.mcp.is_some() || !self.has_read();
        let first =
            if is_proof { self.read(&call, true).await } else { self.executor.verify(&call).await.ok() };
        let listing = Listing::from_page(self.executor, &call, first?, &self.tracking.labels).await?;
        let page = self.listing.insert(listing).page.clone();
        if !is_proof {
            return self.read_at(guess::from_labelled(&self.tracking, &page.1.data)).await;
        }
        for sighting in label::sightings(&page.1.data, &self.tracking.labels) {
            let has_id =
                |it: &&&Value| Record::in_answer(it, &self.tracking.noun).first_of(&ID_WORDS).is_some();
            let Some(record) = sighting.records.iter().find(has_id).or(sighting.records.first()) else {
                continue;
            };
            if !self.is_older(record) {
                return Some(Candidate::listed(&self.tracking, record, &page));
            }
            self.met_older = true;
        }
        None
    }

    /// An object that shows no label is known by belonging to a proved one, or by being the one new item of its list
    /// and named in the create's answer.
    async fn without_label(&mut self) -> Option<Candidate> {
        let (create, own) = (self.create?, self.executor.ledger().existing(Thing::Object));
        let belongs = |it: &Candidate| {
            !contradicts(&self.tracking, &it.record)
                && unlabelled::belongs_to_own(create, &self.tracking, &own, &it.record)
        };
        if let Some(index) = self.unlabelled.iter().position(belongs) {
            return Some(self.unlabelled.swap_remove(index));
        }
        let (noun, listing) = (self.tracking.noun.clone(), self.listing.as_ref()?);
        let added = listing.only_addition(create.before.as_ref()?, &noun)?.clone();
        let id = listing::id_of(&added, &noun);
        let is_it = |it: &Candidate| listing::id_of(&it.record, &noun) == id;
        let is_named = self.unlabelled.iter().any(is_it)
            || walk(&create.answer.data).any(|(_, it)| plain_text(it) == id);
        if !is_named || contradicts(&self.tracking, &added) {
            return None;
        }
        if !self.has_read() {
            return Some(Candidate::listed(&self.tracking, &added, &listing.page));
        }
        if !self.unlabelled.iter().any(is_it) {
            self.read_at(guess::from_record(&self.tracking, &added)).await;
        }
        self.unlabelled.iter().position(is_it).map(|index| self.unlabelled.swap_remove(index))
    }

    /// Whether a whole listing is as long as before, or lacks a label that it would have shown.
    fn is_absent(&self) -> bool {
        let Some(listing) = self.listing.as_ref().filter(|listing| listing.is_whole) else { return false };
        let would_show = self.create.is_none() || self.executor.shows_labels(&self.tracking.noun);
        match self.before() {
            Some(before) => before.items.len() == listing.items.len(),
            None => {
                let labels = &self.tracking.labels;
                would_show && !labels.is_empty() && label::sightings(&listing.page.1.data, labels).is_empty()
            }
        }
    }

    /// The planner's reads are the read-back of its core work.
    async fn read(&self, read: &StoredCall, is_stated: bool) -> Option<Answer> {
        let Some(create) = self.create.filter(|it| it.order.source == Source::Planner && it.answer.worked)
        else {
            return self.executor.verify(read).await.ok();
        };
        let mut call = read.read(Purpose::ReadBack).ok()?.object(self.entry).control(create.answer.seq);
        call.why.capability.clone_from(&create.sent.why.capability);
        call.why.found = (!is_stated).then_some(Found::Guess);
        self.executor.send(call).await.ok()
    }

    fn has_read(&self) -> bool {
        self.tracking.routes.iter().any(|route| route.read.is_some())
    }

    fn before(&self) -> Option<&Listing> {
        self.create?.before.as_ref()
    }

    fn status(&self) -> Option<u16> {
        self.create?.answer.status
    }

    /// Whether it was listed before the create, or the ledger has it under another entry.
    fn is_older(&self, record: &Value) -> bool {
        let noun = &self.tracking.noun;
        let Some(id) = Record::in_answer(record, noun).id().map(plain_text) else { return false };
        let has_it = |other: &Tracking| {
            other.inside == self.tracking.inside
                && other.addresses.iter().any(|address| address.ids.contains(&id))
        };
        self.before().is_some_and(|before| before.item(noun, &id).is_some())
            || self.others().iter().any(has_it)
    }

    fn is_held_at(&self, read: &StoredCall) -> bool {
        let reads = self.others().into_iter().filter_map(|other| other.read);
        reads.into_iter().any(|other| other.url == read.url && other.body == read.body)
    }

    /// The ledger's other objects of this kind.
    fn others(&self) -> Vec<Tracking> {
        let ledger = self.executor.ledger();
        let things = [Thing::Object, Thing::Key].into_iter().flat_map(|thing| ledger.existing(thing));
        let others = things.filter(|entry| entry.note.entry != self.entry).filter_map(|entry| entry.tracking);
        others
            .filter(|it| it.noun == self.tracking.noun && it.mcp.is_some() == self.tracking.mcp.is_some())
            .collect()
    }
}
