//! Making an object: announce it, send its create, look for it, and tell the ledger what the product now holds.

use std::cell::RefCell;

use serde_json::Value;

use super::executor::values_of;
use super::find::{Create, Finding, Proof, find};
use super::listing::Listing;
use super::{Answer, Executor, label};
use crate::drive::Session;
use crate::drive::persona::Persona;
use crate::formats::record::Record;
use crate::formats::text::data::{plain_text, walk};
use crate::formats::text::path::last_segment;
use crate::trace::{Cause, EntryId, Exchange, Purpose, Stop, Thing};
use crate::wire::ledger::{LedgerWriter, Route, Template, Tracking};
use crate::wire::{Call, Effect};

/// What is to be made, and how such things are read and removed.
#[derive(Clone)]
pub(crate) struct Order {
    pub thing: Thing,
    pub noun: String,
    /// What the ledger calls it.
    pub title: String,
    pub list: Option<Template>,
    /// The likeliest first.
    pub routes: Vec<Route>,
    pub source: Source,
    /// Random text in the create that has not the form of a label.
    pub label: Option<String>,
    /// The fields that a create must hold. With none of them labelled, it may name what somebody else made.
    pub required: Vec<String>,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Source {
    /// The drive's own choice. The read that proves it is evidence of core work.
    Planner,
    /// A docs example or a driver.
    Written,
    /// The user, who says at these JSONPaths where the answer has the new object's ids.
    User(Vec<String>),
}

impl Order {
    pub fn new(noun: &str, source: Source) -> Self {
        let (list, routes, label, required) = Default::default();
        Self {
            thing: Thing::Object,
            noun: noun.into(),
            title: noun.into(),
            list,
            routes,
            source,
            label,
            required,
        }
    }
}

pub(crate) struct Creation {
    pub entry: EntryId,
    pub answer: Answer,
    /// `None` after a refusal or a replay, and for an object that could not be proved.
    pub proof: Option<Proof>,
    /// The answer was unclear, and a listing shows that nothing was made. The create may be sent again.
    pub is_absent: bool,
    /// The answer is about an object that was there before.
    pub is_replay: bool,
}

/// A create that is in the ledger, and may now be sent.
pub(crate) struct Pending<'p> {
    executor: Executor<'p>,
    order: &'p Order,
    pub entry: EntryId,
    before: RefCell<Option<Listing>>,
    sent: RefCell<Option<Call>>,
}

/// Enters what a call made that was not taken for a create, so that the report lists it as left behind.
pub(crate) fn note_stored(session: &Session, noun: &str, answer: &Exchange) -> Result<(), Stop> {
    let ledger = LedgerWriter::of(&session.gate);
    let id = answer.json().and_then(|json| Record::in_answer(json, noun).id()).map(plain_text);
    ledger.made(ledger.intend(Thing::Object, noun)?, Vec::from_iter(id), None)
}

impl Executor<'_> {
    pub async fn create(&self, order: &Order, call: Call) -> Result<Creation, Stop> {
        self.create_with(order, async |pending| pending.send(call).await).await
    }

    /// `send` may send again after a refusal, and gives the last answer.
    pub async fn create_with(
        &self,
        order: &Order,
        send: impl AsyncFnOnce(&Pending<'_>) -> Result<Answer, Stop>,
    ) -> Result<Creation, Stop> {
        self.may_make(&order.noun)?;
        if order.thing != Thing::Object && self.session.drive.has_persons_account() {
            return Err(Stop::new(Cause::Unsafe, "The drive makes no key on a person's account.")
                .with_remedy("Pass --test-account if the account is disposable."));
        }
        let entry = self.ledger().intend(order.thing, &order.title)?;
        let pending =
            Pending { executor: *self, order, entry, before: RefCell::default(), sent: RefCell::default() };
        let answer = match Box::pin(send(&pending)).await {
            Ok(answer) => answer,
            Err(stop) => return self.ledger().not_made(entry).and(Err(stop)),
        };
        let mut creation = Creation { entry, answer, proof: None, is_absent: false, is_replay: false };
        match pending.sent.take() {
            Some(sent) if creation.answer.worked || creation.answer.is_unclear => {
                Box::pin(self.settle(order, &sent, pending.before.take(), &mut creation)).await?;
            }
            _ => self.ledger().not_made(entry)?,
        }
        Ok(creation)
    }

    async fn settle(
        &self,
        order: &Order,
        sent: &Call,
        before: Option<Listing>,
        creation: &mut Creation,
    ) -> Result<(), Stop> {
        let (ledger, entry, answer) = (self.ledger(), creation.entry, &creation.answer);
        let is_users = matches!(order.source, Source::User(_));
        match find(self, entry, Some(&Create { order, sent, answer, before })).await? {
            Finding::Proved(proof) => {
                if !is_users && !self.can_remove(&self.entry(entry)?) {
                    self.stop_making(&order.noun, "it has no way to remove one");
                }
                creation.proof = Some(*proof);
            }
            Finding::NothingNew => {
                creation.is_replay = true;
                ledger.not_made(entry)?;
            }
            // A body that was broken on purpose makes nothing late, and has no label to look for then.
            Finding::Absent
                if answer.is_unclear
                    && matches!(sent.why.purpose, Purpose::Provoke { .. })
                    && !label::has_label(&values_of(sent)) =>
            {
                creation.is_absent = true;
                ledger.not_made(entry)?;
            }
            // It may yet appear, so it is looked for again when the drive tidies up.
            Finding::Absent if answer.is_unclear => {
                creation.is_absent = true;
                ledger.unknown(entry)?;
            }
            Finding::Absent | Finding::Unknown => {
                let has_id = Record::in_answer(&answer.data, &order.noun).id().is_some();
                if answer.status == Some(201) || (answer.worked && has_id && answer.status != Some(202)) {
                    ledger.made(entry, Vec::new(), None)?;
                } else {
                    ledger.unknown(entry)?;
                }
                if answer.is_unclear || !(is_users || self.can_remove(&self.entry(entry)?)) {
                    self.stop_making(&order.noun, "it could not find the last one to remove it");
                }
            }
        }
        Ok(())
    }
}

impl Pending<'_> {
    /// Sends the create, once the ledger holds what it takes to find the object.
    pub async fn send(&self, call: Call) -> Result<Answer, Stop> {
        let (executor, order) = (&self.executor, self.order);
        let call = call.effect(Effect::Make(self.entry));
        executor.session.gate.permit(&call)?;
        let values = values_of(&call);
        let tracking = self.tracking(&call, &values);
        let is_first = self.sent.replace(Some(call.clone())).is_none();
        let shows_label = executor.shows_labels(&order.noun);
        let list = order.list.as_ref().filter(|list| list.slots.is_empty());
        if let Some(list) = list
            && is_first
            && (tracking.labels.is_empty() || !shows_label)
        {
            let before = Listing::read(executor, &list.call).await;
            if before.as_ref().is_some_and(|before| self.would_collide(before, &values, &tracking)) {
                let reason = format!(
                    "A {} with the same required values exists, and a create could change it.",
                    order.noun
                );
                return Err(Stop::new(Cause::Unsafe, reason));
            }
            self.before.replace(before);
        }
        executor.ledger().track(self.entry, tracking)?;
        executor.send(call).await
    }

    fn tracking(&self, call: &Call, values: &Value) -> Tracking {
        let objects = self.executor.ledger().existing(Thing::Object);
        let mut labels = label::sent(values);
        labels.extend(label::sent(&serde_json::json!({"path": last_segment(call.url.path())})));
        let taken: Vec<_> =
            objects.iter().flat_map(|it| &it.tracking).flat_map(|it| it.labels.clone()).collect();
        let username = self
            .executor
            .session
            .known
            .slot::<Persona>()
            .get()
            .map(|persona| persona.username)
            .unwrap_or_default();
        labels.retain(|it| !label::is_in(&username, std::slice::from_ref(it)));
        // A create that is sent again has its label in the same field, and there it refers to nothing.
        let of_its_kind =
            || objects.iter().flat_map(|it| &it.tracking).filter(|it| it.noun == self.order.noun);
        let is_repeated = |label: &label::Label| of_its_kind().any(|other| other.labels.contains(label));
        labels.retain(|it| is_repeated(it) || !(label::may_refer(it) && label::is_in(&it.1, &taken)));
        labels.extend(self.order.label.iter().map(|label| (String::new(), label.to_lowercase())));
        Tracking {
            noun: self.order.noun.clone(),
            mcp: self.executor.endpoint(),
            labels,
            inside: self.executor.holder_of(&call.url),
            list: self.order.list.clone(),
            routes: self.order.routes.clone(),
            ..Tracking::default()
        }
    }

    /// Many a create is an update of whatever has the same natural key.
    fn would_collide(&self, before: &Listing, values: &Value, tracking: &Tracking) -> bool {
        let sent = Record::in_answer(values, &self.order.noun);
        let keys: Vec<_> =
            self.order.required.iter().filter_map(|name| Some((name, sent.field(name)?))).collect();
        let is_labelled = keys
            .iter()
            .any(|(_, value)| walk(value).any(|(_, it)| label::is_in(&plain_text(it), &tracking.labels)));
        let own: Vec<_> =
            self.executor.ledger().existing(Thing::Object).into_iter().flat_map(|it| it.note.ids).collect();
        let is_alike = |item: &Value| {
            let item = Record::in_answer(item, &self.order.noun);
            !item.id().is_some_and(|id| own.contains(&plain_text(id)))
                && keys.iter().all(|(name, value)| item.field(name) == Some(value))
        };
        tracking.inside.is_none() && !keys.is_empty() && !is_labelled && before.items.iter().any(is_alike)
    }
}
