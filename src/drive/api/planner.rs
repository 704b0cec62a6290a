//! What the planner knows of a surface, and how it fills in a call from that.

use std::cell::RefCell;
use std::rc::Rc;

use http::Method;
use serde_json::Value;

use super::object::Object;
use super::values::{Values, reference_to};
use super::{Inventory, Resource};
use crate::drive::Session;
use crate::drive::act::{Channel, Executor, Http, Judge};
use crate::drive::facts::Owner;
use crate::drive::persona::Persona;
use crate::drive::session::{Knowledge, Slot};
use crate::drive::surface::{Draft, fresh_values, server_for};
use crate::formats::openapi::{Location, Operation, path_variables};
use crate::formats::record::{self, Record};
use crate::formats::schema::{Field, Generator};
use crate::formats::text::data::plain_text;
use crate::lexicon::fields;
use crate::lexicon::housekeeping;
use crate::lexicon::prerequisites::noun_of_variable;
use crate::lexicon::route::skeleton;
use crate::trace::{Capability, CapabilitySource, EntryId, EntryState, Exchange, Kind, Purpose, Seq, Stop};
use crate::wire::{Call, Credential, Effect};

/// What the scenarios of core work and its probes hand on to each other.
#[derive(Clone, Default)]
pub(crate) struct ApiKnowledge {
    pub(super) inventory: Slot<Rc<Inventory>>,
    pub(super) objects: RefCell<Vec<Object>>,
    /// Reads that worked, which the probes break and repeat.
    pub(super) reads: RefCell<Vec<GoodRead>>,
    /// Reads that the drive's credential may not make, each with its answer.
    pub(super) denied_reads: RefCell<Vec<(Draft, Seq)>>,
    /// A harmless query of the product's GraphQL API.
    pub(super) graphql: RefCell<Option<Draft>>,
    capabilities: RefCell<Vec<Capability>>,
    /// The resources that the core work tried in vain.
    pub(super) tried: RefCell<Vec<String>>,
    /// The drive's own account, as the API describes it.
    pub(super) identity: RefCell<Value>,
}

impl Knowledge {
    pub(in crate::drive) fn api(&self) -> &ApiKnowledge {
        self.part()
    }
}

impl ApiKnowledge {
    /// The core capabilities listed so far.
    pub fn capabilities(&self) -> Vec<Capability> {
        self.capabilities.borrow().clone()
    }
}

/// Records that the drive takes this for a part of the product's core work.
pub(crate) fn list_capability(session: &Session, name: &str, source: CapabilitySource, writes: bool) {
    let capability = Capability { name: name.to_owned(), source, writes };
    session.known.api().capabilities.borrow_mut().push(capability.clone());
    session.gate.record(Kind::Capability(capability));
}

/// The objects that the drive made with tools, or else with the API, and has not removed. Oldest first.
pub(crate) fn own_objects(session: &Session, is_of_tools: bool) -> Vec<Object> {
    let mut objects = session.known.api().objects.borrow_mut();
    objects.retain(|object| exists(session, object.entry));
    session.known.facts.forget(|fact| matches!(fact.owner, Owner::Drive(entry) if !exists(session, entry)));
    objects.iter().filter(|object| object.is_of_tools == is_of_tools).cloned().collect()
}

fn exists(session: &Session, entry: EntryId) -> bool {
    session.gate.ledger().state_of(entry) == Some(EntryState::Made)
}

#[derive(Clone)]
pub(super) struct GoodRead {
    pub draft: Draft,
    pub seq: Seq,
    pub size: usize,
    pub object: Option<EntryId>,
    /// It works on a core capability.
    pub is_core: bool,
}

pub(crate) struct Planner<'s> {
    pub session: &'s Session,
    pub inventory: Rc<Inventory>,
    pub credential: Option<Credential>,
    channel: &'s dyn Channel,
}

/// A call of `operation`, filled in as the planner would.
pub(crate) fn planned_draft(session: &Session, operation: &Operation) -> Result<Draft, Stop> {
    Planner::new(session).draft(operation)
}

impl<'s> Planner<'s> {
    pub fn new(session: &'s Session) -> Self {
        Self::over(session, Inventory::of(session), &Http, session.known.credential.get())
    }

    pub fn over(
        session: &'s Session,
        inventory: Rc<Inventory>,
        channel: &'s dyn Channel,
        credential: Option<Credential>,
    ) -> Self {
        Self { session, inventory, credential, channel }
    }

    pub fn executor(&self) -> Executor<'s> {
        Executor::new(self.session, self.channel)
    }

    pub fn judge(&self) -> Judge<'s> {
        Judge::of(self.session)
    }

    pub fn known(&self) -> &ApiKnowledge {
        self.session.known.api()
    }

    pub fn operations(&self) -> &[Operation] {
        &self.inventory.operations
    }

    pub fn is_of_tools(&self) -> bool {
        self.channel.endpoint().is_some()
    }

    /// What the user would call it under `operations`.
    pub fn name_of(&self, operation: &Operation) -> String {
        match &operation.id {
            Some(id) if self.is_of_tools() => id.clone(),
            _ => operation.label(),
        }
    }

    pub(super) fn values<'v>(&'v self, making: Option<&'v str>) -> Values<'v> {
        Values { session: self.session, inventory: &self.inventory, is_of_tools: self.is_of_tools(), making }
    }

    /// Lends `with` a generator that knows the drive's own values.
    pub(super) fn generating<T>(&self, making: Option<&str>, with: impl FnOnce(&mut Generator) -> T) -> T {
        let values = self.values(making);
        let seed = self.session.drive.seed.unwrap_or_default();
        with(&mut fresh_values().picking_by(seed).choosing(&|field: &Field| values.choose(field)))
    }

    pub fn objects(&self) -> Vec<Object> {
        own_objects(self.session, self.is_of_tools())
    }

    /// The first object of each core resource.
    pub(super) fn core_objects(&self) -> Vec<(&Resource, Object)> {
        let mut core: Vec<(&Resource, Object)> = Vec::new();
        for object in self.objects().into_iter().filter(|object| object.is_core) {
            let is_new = core.iter().all(|(_, other)| other.noun != object.noun);
            if is_new && let Some(resource) = self.inventory.resource(&object.noun) {
                core.push((resource, object));
            }
        }
        core
    }

    /// The core objects of which a probe may make another.
    pub(super) fn disposable_objects(&self) -> Vec<(&Resource, Object)> {
        let mut core = self.core_objects();
        core.retain(|(resource, _)| self.may_make(resource).is_ok());
        core
    }

    /// A call of `operation` whose path names only what the facts allow.
    /// A variable with no such value stays empty, so that the draft has no address.
    pub fn draft(&self, operation: &Operation) -> Result<Draft, Stop> {
        self.draft_making(operation, None)
    }

    pub(super) fn draft_making(&self, operation: &Operation, making: Option<&str>) -> Result<Draft, Stop> {
        let server = match self.channel.endpoint() {
            Some(endpoint) => endpoint.url.clone(),
            None => server_for(self.session, operation)?,
        };
        let mut draft = self.generating(making, |values| Draft::of(operation, server, values));
        let variables = path_variables(&operation.path);
        if variables.is_empty() {
            return Ok(draft);
        }
        let (objects, place) = (self.objects(), skeleton(&operation.path));
        let holders =
            objects.iter().filter(|object| !object.place.is_empty() && place.starts_with(&object.place));
        let address = holders.rev().max_by_key(|object| object.place.len()).map_or(&[][..], |it| &it.address);
        for (index, name) in variables.into_iter().enumerate() {
            let value =
                address.get(index).map(plain_text).or_else(|| self.path_value(operation, name, index));
            draft.path.extend(value.map(|value| (name.to_owned(), value)));
        }
        Ok(draft)
    }

    /// For a path variable: one of a fixed set of values, a fact about the noun before it, or the drive's account.
    pub(super) fn path_value(&self, operation: &Operation, name: &str, index: usize) -> Option<String> {
        let parameter =
            operation.parameters.iter().find(|it| it.name == name && it.location == Location::Path);
        let shape = parameter.map(|parameter| parameter.schema.shape()).unwrap_or_default();
        if let Some(choice) = shape.choices().first() {
            return Some(plain_text(choice));
        }
        let noun = noun_of_variable(&operation.path, name, index)?;
        let is_nested = self.inventory.resource(&noun).is_some_and(|it| it.holds(&operation.path));
        let fact = self.session.known.facts.best(&self.values(None).fact_kind(&noun));
        // A nested object's number means nothing below another parent.
        if let Some(fact) =
            fact.filter(|fact| index == 0 || !is_nested || !matches!(fact.owner, Owner::Drive(_)))
        {
            return reference_to(&fact.value, &Field::new(name, &shape)).map(|id| plain_text(&id));
        }
        if index > 0 || !housekeeping::is_user(&noun) {
            return None;
        }
        let identity = self.known().identity.borrow();
        let identity = Record::in_answer(&identity, "user");
        if record::ends_in_id(name) {
            return identity.first_of(&[name, "id"]).map(plain_text);
        }
        let takes_name = fields::takes_user_name(name);
        let signed_up_as = self.session.known.slot::<Persona>().get().filter(|_| takes_name);
        (identity.first_of(&[name, "username", "login"]).map(plain_text))
            .or(signed_up_as.map(|persona| persona.username))
            .or(identity.first_of(&["id"]).map(plain_text))
    }

    pub(super) fn aimed(&self, operation: &Operation, object: &Object) -> Result<Draft, Stop> {
        let mut draft = self.draft(operation)?;
        object.aim(&mut draft)?;
        Ok(draft)
    }

    /// The draft as a call with the drive's credential.
    pub fn call(&self, draft: &Draft, purpose: Purpose, effect: Effect) -> Result<Call, Stop> {
        let call = match (self.channel.endpoint(), &draft.operation) {
            (Some(endpoint), Some(tool)) => Call::new(Method::POST, endpoint.url.clone(), purpose, effect)
                .operation(self.name_of(tool))
                .json(&draft.body.clone().unwrap_or_default()),
            _ => draft.call(purpose, effect)?,
        };
        Ok(call.credential(self.credential.as_ref()))
    }

    pub async fn send(&self, call: Call) -> Result<Exchange, Stop> {
        self.session.gate.send(call).await
    }

    /// Keeps a read for the probes, if it worked.
    pub fn keep_read(&self, draft: &Draft, answer: &Exchange, is_core: bool) {
        if answer.worked()
            && answer.asked.as_ref().is_none_or(|asked| asked.path() == answer.request.url.path())
        {
            let read = GoodRead {
                draft: draft.clone(),
                seq: answer.seq,
                size: answer.text().len(),
                object: answer.why.object,
                is_core,
            };
            self.known().reads.borrow_mut().push(read);
        }
    }

    /// The reads that worked, of objects that still exist: the core's first, and small before large.
    pub(super) fn good_reads(&self) -> Vec<GoodRead> {
        let mut reads = self.known().reads.borrow().clone();
        reads.retain(|read| read.object.is_none_or(|entry| exists(self.session, entry)));
        reads.sort_by_key(|read| (!read.is_core, read.size));
        reads
    }

    /// Records why a probe was left out, and goes on.
    pub fn skip_unless(&self, measures: &[&str], outcome: Result<(), Stop>) {
        if let Err(stop) = outcome {
            self.session.skip(measures, stop);
        }
    }
}
