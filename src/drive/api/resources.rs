//! The kinds of object that an API can make, which of them are its core, and what each needs made first.

use super::risk;
use super::routes::{Act, Route, VARIABLE, skeleton};
use crate::formats::openapi::{Operation, Spec};
use crate::formats::record;
use crate::formats::words::{self, Words};
use crate::trace::Thing;

/// The most resources that count as a product's core.
pub(super) const MAX_CORE: usize = 5;

#[derive(Debug, Clone)]
pub(super) struct Resource<'s> {
    pub noun: String,
    pub create: &'s Operation,
    pub list: Option<&'s Operation>,
    pub read: Option<&'s Operation>,
    pub update: Option<&'s Operation>,
    pub delete: Option<&'s Operation>,
    /// Where one object is, as a [`skeleton`].
    pub place: Vec<String>,
    /// How much of the API is about it.
    weight: usize,
}

impl<'s> Resource<'s> {
    pub fn thing(&self) -> Thing {
        if Words::of(&self.noun).is_any(&["api key", "key", "token", "access token", "api token"]) {
            Thing::Key
        } else {
            Thing::Object
        }
    }

    pub fn is_plumbing(&self) -> bool {
        risk::is_plumbing(&self.noun, self.create)
    }

    /// Whether `path` is that of one such object, or lies below it.
    pub fn holds(&self, path: &str) -> bool {
        self.place.last().is_some_and(|last| last == VARIABLE) && skeleton(path).starts_with(&self.place)
    }

    /// Whether making one takes an `other`: in its path, or in a required field.
    pub fn needs(&self, other: &Resource) -> bool {
        let body = self.create.request_content().and_then(|content| content.schema.as_ref());
        let fields = body.map(|schema| schema.shape().required()).unwrap_or_default();
        let queries = self
            .create
            .parameters
            .iter()
            .filter(|parameter| parameter.required && !self.create.path.contains(&parameter.name));
        let mut required = fields.into_iter().chain(queries.map(|parameter| parameter.name.as_str()));
        self.noun != other.noun
            && (other.holds(&self.create.path) || required.any(|name| record::refers_to(name, &other.noun)))
    }
}

/// Every resource that can be made and read back, the weightiest first, one for each noun.
pub(super) fn find(spec: &Spec) -> Vec<Resource<'_>> {
    let open = spec.operations().iter().filter(|operation| !risk::is_privileged(operation));
    let routes: Vec<Route> = open.filter_map(Route::of).collect();
    let mut creates: Vec<&Route> = routes.iter().filter(|route| creates(route, &routes)).collect();
    creates.sort_by_key(|route| (route.operation.deprecated, route.variables()));
    let mut resources: Vec<Resource> =
        creates.into_iter().filter_map(|create| around(create, &routes)).collect();
    resources.sort_by_key(|resource| std::cmp::Reverse(resource.weight));
    let mut nouns = std::collections::HashSet::new();
    resources.retain(|resource| nouns.insert(resource.noun.clone()));
    resources
}

/// Each kind of thing that a path names by an id, whether or not the drive can make one.
pub(super) fn nouns_with_ids(spec: &Spec) -> Vec<String> {
    let before_ids = spec.operations().iter().flat_map(|operation| {
        let segments = || operation.path.split('/');
        segments().zip(segments().skip(1)).filter(|(_, next)| next.starts_with('{')).map(|(noun, _)| noun)
    });
    let distinct: std::collections::BTreeSet<&str> = before_ids.collect();
    distinct.into_iter().map(|noun| words::stems(noun).join(" ")).collect()
}

/// The core among `resources`. Account plumbing counts only when it is all there is, and then only keys and hooks.
pub(super) fn core<'r, 's>(resources: &'r [Resource<'s>]) -> Vec<&'r Resource<'s>> {
    let work: Vec<_> = resources.iter().filter(|resource| !resource.is_plumbing()).take(MAX_CORE).collect();
    let harmless = resources.iter().filter(|resource| resource.thing() == Thing::Key || is_webhook(resource));
    if work.is_empty() { harmless.take(MAX_CORE).collect() } else { work }
}

pub(super) fn is_webhook(resource: &Resource) -> bool {
    Words::of(&resource.noun).has_any(&["hook", "webhook"])
}

/// A POST to a collection, or a PUT of a whole object to a name of the caller's choice where there is no such POST.
fn creates(route: &Route, routes: &[Route]) -> bool {
    let operation = route.operation;
    let says_create =
        Words::of(&format!("{} {}", operation.summary, operation.id.as_deref().unwrap_or_default()))
            .has_any(&["create", "upsert", "put"]);
    let by_put =
        operation.method == "PUT" && route.act == Act::Update && !route.has_verb && operation.body.is_some();
    route.act == Act::Create
        || by_put
            && (says_create || operation.responses.iter().any(|response| response.status == "201"))
            && !routes.iter().any(|other| other.act == Act::Create && other.noun == route.noun)
}

/// The operations on what `create` makes. `None` if nothing could read it back.
fn around<'s>(create: &Route<'s>, routes: &[Route<'s>]) -> Option<Resource<'s>> {
    let kin: Vec<&Route> = routes.iter().filter(|route| route.noun == create.noun).collect();
    let on_items = kin.iter().filter(|route| matches!(route.act, Act::Read | Act::Update | Act::Delete));
    let nearest = on_items
        .filter_map(|route| Some((distance(create, route)?, &route.place)))
        .min_by_key(|(distance, place)| (*distance, place.len()));
    let place = nearest.map_or(&create.place, |(_, place)| place);
    let at = |act, place: &[String]| {
        let fitting = kin.iter().filter(|route| route.act == act && route.place == place);
        let preference =
            |route: &&&Route| (route.operation.deprecated, route.has_verb, route.operation.method != "PATCH");
        fitting.min_by_key(preference).map(|route| route.operation)
    };
    let list = at(Act::List, &create.place)
        .or_else(|| at(Act::List, place.split_last()?.1))
        .filter(|list| list.is_list());
    let (read, update, delete) = (at(Act::Read, place), at(Act::Update, place), at(Act::Delete, place));
    read.or(list.filter(|_| create.act == Act::Create))?;
    let below = routes.iter().filter(|route| route.place.starts_with(place)).count();
    let weight = below + 3 * [read, delete].iter().flatten().count();
    Some(Resource {
        noun: create.noun.clone(),
        create: create.operation,
        list,
        read,
        update,
        delete,
        place: place.clone(),
        weight,
    })
}

/// How far an operation on one object is from a create. `None` if it is about another kind of object of that name.
fn distance(create: &Route, item: &Route) -> Option<u8> {
    let collection =
        item.place.iter().rposition(|segment| *segment == item.noun).map(|noun| &item.place[..=noun])?;
    if collection == create.place || item.place == create.place {
        Some(u8::from(item.has_verb))
    } else {
        // Made inside something else, but then addressed from the top: POST /orgs/{org}/teams, GET /teams/{id}.
        (!collection.iter().any(|segment| segment == VARIABLE)
            && collection.len() <= create.place.len() + usize::from(create.has_verb)
            && !item.has_verb)
            .then_some(2)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// Each core resource of an API with these operations, as its noun and the operations chosen for it.
    fn core_of(operations: &str) -> Vec<String> {
        let mut paths = json!({});
        for (method, path) in operations.split(", ").filter_map(|operation| operation.split_once(' ')) {
            paths[path][method.to_lowercase()] =
                json!({"requestBody": {"content": {}}, "responses": {"201": {}}});
        }
        let document: Value = json!({"openapi": "3.1.0", "paths": paths});
        let spec = Spec::new("http://api.test/".parse().unwrap(), document).unwrap();
        let describe = |it: &Resource| {
            let chosen = [Some(it.create), it.read, it.update, it.delete].into_iter().flatten();
            format!("{}: {}", it.noun, chosen.map(Operation::label).collect::<Vec<_>>().join(", "))
        };
        core(&find(&spec)).into_iter().map(describe).collect()
    }

    #[test]
    fn a_collection_is_never_taken_for_an_object() {
        let found = core_of(
            "POST /boxes, DELETE /boxes, PUT /boxes, GET /boxes/{id}, PUT /boxes/{id}, PATCH /boxes/{id}",
        );
        assert_eq!(found, ["box: POST /boxes, GET /boxes/{id}, PATCH /boxes/{id}"]);
    }

    #[test]
    fn verbs_in_paths_and_creates_made_elsewhere_are_understood() {
        for operations in [
            "POST /createBoard, GET /getBoard, POST /updateBoard, POST /deleteBoard",
            "POST /boards.create, GET /boards.info, POST /boards.delete",
            "POST /me/boards, GET /boards/{owner}/{board}, DELETE /boards/{owner}/{board}",
        ] {
            assert_eq!(core_of(operations), [format!("board: {operations}")]);
        }
        assert_eq!(core_of("PUT /files/{name}, GET /files/{name}").len(), 1);
    }

    #[test]
    fn plumbing_is_core_only_when_it_is_all_there_is() {
        let plumbing = "POST /keys, GET /keys/{id}, POST /users, GET /users/{id}, POST /admin/sites, GET /admin/sites/{id}";
        assert_eq!(core_of(plumbing), ["key: POST /keys, GET /keys/{id}"]);
        assert_eq!(
            core_of(&format!("{plumbing}, POST /maps, GET /maps/{{id}}")),
            ["map: POST /maps, GET /maps/{id}"]
        );
    }
}
