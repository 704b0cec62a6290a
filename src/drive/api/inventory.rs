//! What a surface offers the planner: its operations, its resources, and the lists that give ids.

use std::collections::BTreeSet;
use std::rc::Rc;

use url::Url;

use super::resources::{self, Resource};
use crate::drive::Session;
use crate::drive::surface::{spec_of, tool_operation};
use crate::formats::mcp::tool::Tool;
use crate::formats::openapi::{Operation, Spec};
use crate::formats::record;
use crate::formats::text::words;
use crate::lexicon::address::HANDLES;
use crate::lexicon::danger::Danger;
use crate::lexicon::effect::{self, Signs};
use crate::lexicon::housekeeping;
use crate::lexicon::job;
use crate::lexicon::route::{Act, Route, VARIABLE, join_by_type, skeleton};

#[derive(Default)]
pub(crate) struct Inventory {
    pub operations: Vec<Operation>,
    pub resources: Vec<Resource>,
    pub(super) lists: Vec<List>,
    /// Each kind of thing that has ids, whether or not the drive can make one.
    nouns: BTreeSet<String>,
}

/// A list that takes no id.
pub(super) struct List {
    pub noun: String,
    pub operation: Operation,
    /// No operation makes, changes or deletes its items.
    pub is_read_only: bool,
}

impl List {
    /// Whether its items are the same for every caller.
    pub fn is_catalogue(&self) -> bool {
        self.is_read_only && self.is_impersonal()
    }

    pub fn is_impersonal(&self) -> bool {
        housekeeping::is_impersonal(&self.noun)
    }
}

impl Inventory {
    /// That of the session's API. It is taken anew when the API's description has grown or moved.
    pub fn of(session: &Session) -> Rc<Self> {
        let Some(spec) = spec_of(session) else { return Rc::default() };
        let servers = |operations: &[Operation]| operations.first().map(|it| it.servers.clone());
        let is_current = |known: &Rc<Self>| {
            known.operations.len() == spec.operations().len()
                && servers(&known.operations) == servers(spec.operations())
        };
        let slot = &session.known.api().inventory;
        let inventory = slot.get().filter(is_current).unwrap_or_else(|| Rc::new(Self::of_spec(&spec)));
        slot.set(inventory.clone());
        inventory
    }

    pub fn of_spec(spec: &Spec) -> Self {
        let open = spec.operations().iter().filter(|operation| !effect::is_privileged(&operation.path));
        let is_sound = |route: &Route| {
            !matches!(route.act, Act::Read | Act::List)
                || effect::of_operation(route.operation) != Signs::Acting
        };
        let mut routes: Vec<Route> = open.filter_map(Route::of).filter(is_sound).collect();
        join_by_type(&mut routes);
        Self::new(spec.operations().to_vec(), &routes)
    }

    /// `is_read` says which tools may be called as reads.
    pub fn of_tools(server: &Url, tools: &[Tool], is_read: impl Fn(&Tool) -> bool) -> Self {
        let (tools, operations): (Vec<_>, Vec<_>) =
            tools.iter().filter_map(|tool| Some((tool, tool_operation(server, tool)?))).unzip();
        let routes = tools.iter().zip(&operations).filter_map(|(tool, operation)| {
            let route = Route::named(operation)?;
            let is_sound = if matches!(route.act, Act::Read | Act::List) {
                is_read(tool)
            } else {
                !tool.claims_read_only()
            };
            is_sound.then_some(route)
        });
        let routes: Vec<_> = routes.collect();
        let mut inventory = Self::new(Vec::new(), &routes);
        let destroying = tools.iter().filter(|tool| tool.hint("destructiveHint") == Some(true));
        let destroying: BTreeSet<_> = destroying.map(|tool| tool.name()).collect();
        for resource in &mut inventory.resources {
            if resource.create.id.as_deref().is_some_and(|name| destroying.contains(name)) {
                resource.danger = Some(Danger::Overwrite);
            }
        }
        Self { operations, ..inventory }
    }

    fn new(operations: Vec<Operation>, routes: &[Route]) -> Self {
        let is_write = |route: &&Route| !matches!(route.act, Act::Read | Act::List);
        let written: BTreeSet<&str> =
            routes.iter().filter(is_write).map(|route| route.noun.as_str()).collect();
        let lists =
            routes.iter().filter(|route| route.act == Act::List && route.variables() == 0).map(|route| {
                List {
                    noun: route.noun.clone(),
                    operation: route.operation.clone(),
                    is_read_only: !written.contains(route.noun.as_str()),
                }
            });
        let resources = resources::find(routes);
        let mut nouns: BTreeSet<String> = resources.iter().map(|resource| resource.noun.clone()).collect();
        nouns.extend(routes.iter().filter(|route| route.act == Act::List).map(|route| route.noun.clone()));
        for place in operations.iter().map(|operation| skeleton(&operation.path)) {
            let before_ids = place.windows(2).filter(|pair| pair[1] == VARIABLE && pair[0] != VARIABLE);
            nouns.extend(before_ids.map(|pair| pair[0].clone()));
        }
        Self { operations, resources, lists: lists.collect(), nouns }
    }

    pub fn resource(&self, noun: &str) -> Option<&Resource> {
        self.resources.iter().find(|resource| resource.noun == noun)
    }

    pub fn resource_written_by(&self, operation: &Operation) -> Option<&Resource> {
        self.resources.iter().find(|resource| resource.is_written_by(operation))
    }

    /// Whether one of these is something that runs, as its own actions show.
    pub fn runs(&self, resource: &Resource) -> bool {
        let ids = resource.read.as_ref().map_or(usize::MAX, |read| read.path.matches('{').count());
        let mut own = self
            .operations
            .iter()
            .filter(|it| resource.holds(&it.path) && it.path.matches('{').count() <= ids);
        own.any(job::starts_or_stops)
    }

    /// The resources that may be core, best first.
    pub fn ranked(&self) -> Vec<&Resource> {
        resources::ranked(&self.resources)
    }

    /// The kind of thing that a field such as `project`, `projectId` or `project_key` names.
    pub fn noun_named_by(&self, field: &str) -> Option<&str> {
        let mut stems = words::stems(field);
        if stems.len() > 1 {
            stems
                .pop_if(|last| HANDLES.contains(&last.as_str()) || record::ID_WORDS.contains(&last.as_str()));
        }
        let (named, joined) = (stems.join(" "), stems.concat());
        let ends_so = || self.nouns.iter().find(|noun| noun.ends_with(&format!(" {named}")));
        // As `parent_folder_id` does.
        let is_qualified = || if record::ends_in_id(field) { self.nouns.get(stems.last()?) } else { None };
        self.nouns
            .get(&named)
            .or(self.nouns.get(&joined))
            .or_else(ends_so)
            .or_else(is_qualified)
            .map(String::as_str)
    }

    /// The same in the create of a thing, whose `type` is its own kind of type and no other's.
    pub fn noun_named_in(&self, field: &str, making: Option<&str>) -> Option<&str> {
        let (named, plain) = (self.noun_named_by(field), words::stems(field).into_iter().next()?);
        let own = making.and_then(|noun| self.nouns.get(&format!("{noun} {plain}")));
        let is_exact = named.is_some_and(|noun| words::stems(field).join(" ").starts_with(noun));
        if is_exact { named } else { own.map(String::as_str).or(named) }
    }
}
