//! Calls that a task, an example or a driver wrote: how the executor finds what they make, and what the planner
//! learns from them.

use http::Method;
use serde_json::Value;

use super::{Planner, Resource};
use crate::drive::Session;
use crate::drive::act::{Creation, Judge, Order, Source};
use crate::drive::surface::{Draft, spec_of};
use crate::formats::graphql;
use crate::formats::mcp::naming::Naming;
use crate::formats::openapi::Operation;
use crate::formats::text::path::last_segment;
use crate::lexicon::address::noun_of_path;
use crate::trace::{Exchange, Purpose};
use crate::wire::Call;
use crate::wire::ledger::{Route, Slot, StoredCall, Template};

/// The first mutation that a call names.
fn mutation_of(call: &Call) -> Option<String> {
    let body: Value = serde_json::from_slice(&call.body).ok()?;
    graphql::mutations(graphql::query_in(&body)?).into_iter().next()
}

impl Planner<'_> {
    /// The operation that a written call is of.
    pub fn operation_of(&self, call: &Call) -> Option<Operation> {
        let name = if self.is_of_tools() { call.why.operation.clone() } else { mutation_of(call) };
        match name {
            Some(name) => self
                .operations()
                .iter()
                .find(|it| it.id.as_ref() == Some(&name) && it.method == "POST")
                .cloned(),
            None => spec_of(self.session)?.operation_for(call.method.as_str(), &call.url).cloned(),
        }
    }

    fn resource_made_by(&self, create: &Call) -> Option<(&Resource, Draft)> {
        let operation = self.operation_of(create)?;
        let resource = self.inventory.resources.iter().find(|it| it.create.label() == operation.label())?;
        Some((resource, Draft::from_call(create, Some(&operation))))
    }

    /// For what a written create makes. Where no resource says how it is addressed, REST's custom stands in.
    pub fn written_order(&self, create: &Call, source: Source) -> Order {
        if let Some((resource, draft)) = self.resource_made_by(create) {
            let order = self.order(resource, &draft, source);
            // The ledger's objects are those that `write` covers, whatever they are called.
            return Order { thing: crate::trace::Thing::Object, ..order };
        }
        let name = if self.is_of_tools() { create.why.operation.clone() } else { mutation_of(create) };
        if let Some(name) = name {
            let subject = Naming::of(&name).subject;
            return Order::new(if subject.is_empty() { "item" } else { &subject }, source);
        }
        let order = Order::new(&noun_of_path(create.url.path()), source);
        let mut list =
            StoredCall { method: "GET".into(), body: None, operation: None, ..StoredCall::of(create) };
        list.url.set_query(None);
        list.headers.retain(|(name, _)| !name.contains("idempoten"));
        let mut item = list.clone();
        if let Ok(mut segments) = item.url.path_segments_mut() {
            segments.pop_if_empty();
            if create.method == Method::PUT {
                segments.pop();
            }
            segments.push(&Slot::mark(0));
            if list.url.path().ends_with('/') {
                segments.push("");
            }
        }
        let spec = spec_of(self.session);
        let is_read = |call: &StoredCall| {
            let operation = spec.as_ref().and_then(|spec| spec.operation_for("GET", &call.url));
            Judge::of(self.session).could_read_at(&call.url, operation)
        };
        let template = |call| Template { call, slots: vec![Slot { name: "id".into(), ..Slot::default() }] };
        // A user's task says itself how to remove what it makes, and a spec would have listed the call.
        let may_delete = spec.is_none() && order.source == Source::Written;
        let removal = may_delete.then(|| template(StoredCall { method: "DELETE".into(), ..item.clone() }));
        let is_verb = Naming::of(last_segment(list.url.path())).verb_first.is_some();
        let has_list = create.method == Method::POST && is_read(&list);
        let routes = Vec::from_iter(
            (has_list || create.method == Method::PUT || (!is_verb && is_read(&item)))
                .then(|| Route { read: Some(template(item)), removal }),
        );
        Order { list: has_list.then(|| Template { call: list, slots: Vec::new() }), routes, ..order }
    }

    /// Lets later calls and the probes use what a written create made.
    pub fn learn_from_create(&self, create: &Call, creation: Creation) -> Creation {
        let Some((resource, draft)) = self.resource_made_by(create) else { return creation };
        let made = self.keep(resource, &draft, creation);
        let mut objects = self.known().objects.borrow_mut();
        if let Some(object) = objects.last_mut().filter(|it| it.entry == made.creation.entry) {
            object.is_core = create.why.capability.is_some() && create.why.purpose == Purpose::Create;
        }
        made.creation
    }

    /// Keeps a written read for the probes, if it went with the credential that they use.
    pub fn learn_from_read(&self, call: &Call, answer: &Exchange) {
        if answer.why.credential.is_some() == self.credential.is_some() {
            let draft = Draft::from_call(call, self.operation_of(call).as_ref());
            self.keep_read(&draft, answer, call.why.capability.is_some());
        }
    }
}

/// Whether a sandboxed program's `call` can be taken to change nothing.
pub(crate) fn only_reads(session: &Session, call: &Call) -> bool {
    let body = serde_json::from_slice(&call.body).unwrap_or_default();
    let is_query = graphql::query_in(&body).is_some_and(|query| graphql::mutations(query).is_empty());
    if !call.method.is_safe() {
        return call.method == Method::POST && is_query;
    }
    let spec = spec_of(session);
    let operation = spec.as_ref().and_then(|spec| spec.operation_for("GET", &call.url));
    Judge::of(session).read_at(&call.url, operation).is_ok()
}

/// The id of an object of the drive's that a placeholder such as `your_note_id` asks for.
pub(crate) fn own_id(session: &Session, placeholder: &str) -> Option<String> {
    let name = placeholder.trim_start_matches("your").trim_start_matches(['_', '-', ' ']);
    let objects = super::own_objects(session, false);
    let object = objects.iter().find(|object| crate::formats::record::refers_to(name, &object.noun))?;
    Some(crate::formats::text::data::plain_text(&object.key()))
}
