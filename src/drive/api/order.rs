//! Tells the executor how a resource's objects are listed, read and removed.

use serde_json::Value;

use super::object::put;
use super::{Planner, Resource};
use crate::drive::act::{Order, Source};
use crate::drive::surface::Draft;
use crate::formats::openapi::{Operation, path_variables};
use crate::formats::paging::Role;
use crate::lexicon::danger;
use crate::lexicon::fields;
use crate::lexicon::route::{IdPlace, VARIABLE, is_number, skeleton};
use crate::trace::Purpose;
use crate::wire::Effect;
use crate::wire::ledger::{Route, Slot, StoredCall, Template};

/// How many items are asked of a list that does not state its largest page.
const PAGE_SIZE: u64 = 50;
const LARGEST_PAGE: u64 = 100;

impl Planner<'_> {
    /// For an object that `create` makes.
    pub fn order(&self, resource: &Resource, create: &Draft, source: Source) -> Order {
        let template = |operation: &Option<Operation>| self.template(resource, create, operation.as_ref()?);
        let route = Route { read: template(&resource.read), removal: template(&resource.delete) };
        let required = danger::input(&resource.create).required().into_iter().map(String::from).collect();
        Order {
            thing: resource.thing(),
            list: resource.list.as_ref().and_then(|list| self.list_template(resource, create, list)),
            routes: Vec::from_iter(route.first_call().is_some().then_some(route)),
            required,
            ..Order::new(&resource.noun, source)
        }
    }

    /// A call of `operation` below the parents that `create` names, and how many variables those fill.
    fn beside(&self, resource: &Resource, create: &Draft, operation: &Operation) -> Option<(Draft, usize)> {
        let mut draft = self.draft(operation).ok()?;
        let (made_at, own) = (skeleton(&resource.create.path), skeleton(&operation.path));
        let shared = made_at.iter().zip(&own).take_while(|(one, other)| one == other);
        let mut shared = shared.filter(|(segment, _)| *segment == VARIABLE).count();
        if resource.is_named_by_caller() && made_at == own {
            shared = shared.saturating_sub(1);
        }
        let pairs = path_variables(&resource.create.path).into_iter().zip(path_variables(&operation.path));
        for (from, to) in pairs.take(shared) {
            draft.path.insert(to.to_owned(), create.path.get(from)?.clone());
        }
        Some((draft, shared))
    }

    fn template(&self, resource: &Resource, create: &Draft, operation: &Operation) -> Option<Template> {
        let (mut draft, shared) = self.beside(resource, create, operation)?;
        let slot = |name: &str, is_number| {
            let links = resource.create.links.iter().filter(|link| operation.is_named(&link.operation));
            let mut given = links.flat_map(|link| &link.values);
            let source = given.find(|(given, _)| given == name).map(|(_, pointer)| pointer.clone());
            Slot { name: name.to_owned(), is_number, source }
        };
        let mut slots = Vec::new();
        if resource.is_in_path() {
            for name in path_variables(&operation.path).into_iter().skip(shared) {
                let parameter = operation.parameters.iter().find(|parameter| parameter.name == name);
                draft.path.insert(name.to_owned(), Slot::mark(slots.len()));
                // A path takes any value as text, so only a number narrows the choice.
                slots.push(slot(
                    name,
                    parameter.and_then(|it| is_number(&it.schema.shape())).filter(|is| *is),
                ));
            }
        } else {
            let place = IdPlace::of(operation, &resource.noun)?;
            put(&mut draft, &place, &Slot::mark(0).into());
            slots.push(slot(place.name(), place.is_number));
        }
        Some(Template { call: self.stored(&draft)?, slots })
    }

    fn list_template(&self, resource: &Resource, create: &Draft, list: &Operation) -> Option<Template> {
        let (mut draft, _) = self.beside(resource, create, list)?;
        if let Some(limit) = list.paging(Role::Limit) {
            let largest = limit.schema.shape().keyword("maximum").and_then(Value::as_u64);
            draft.set(limit, &largest.map_or(PAGE_SIZE, |largest| largest.min(LARGEST_PAGE)).into());
        }
        let query = danger::input(list).required().into_iter().find(|name| fields::is_search_text(name));
        if let Some(name) = query {
            draft.set_field(&[name], Slot::mark(0).into());
        }
        Some(Template { call: self.stored(&draft)?, slots: query.iter().map(|_| Slot::default()).collect() })
    }

    fn stored(&self, draft: &Draft) -> Option<StoredCall> {
        self.call(draft, Purpose::Verify, Effect::Read).ok().map(|call| StoredCall::of(&call))
    }
}
