//! The kinds of object that an API can make, and which of them may be its core.

use std::collections::{HashMap, HashSet};

use crate::formats::openapi::Operation;
use crate::formats::text::path::last_segment;
use crate::formats::text::words::{self, Words};
use crate::lexicon::danger::{self, Danger};
use crate::lexicon::effect::names_another_act;
use crate::lexicon::housekeeping;
use crate::lexicon::route::{Act, IdPlace, Route, VARIABLE, says_create, skeleton};
use crate::trace::Thing;

/// The most resources that count as a product's core.
pub(crate) const MAX_CORE: usize = 5;

#[derive(Debug, Clone)]
pub(crate) struct Resource {
    pub noun: String,
    pub create: Operation,
    pub list: Option<Operation>,
    pub read: Option<Operation>,
    pub update: Option<Operation>,
    pub delete: Option<Operation>,
    /// Where one object is, as a [`skeleton`].
    pub place: Vec<String>,
    pub danger: Option<Danger>,
    /// It is part of the caller's account with the vendor, and no work of the product's.
    pub is_account: bool,
    /// A weightier resource in another place has its noun, so its own is qualified by its parent's.
    pub is_namesake: bool,
    /// How much of the API is about it.
    weight: usize,
}

impl Resource {
    pub fn thing(&self) -> Thing {
        if housekeeping::is_key(&self.noun) { Thing::Key } else { Thing::Object }
    }

    pub fn is_webhook(&self) -> bool {
        housekeeping::is_webhook(&self.noun)
    }

    /// Whether an object is named by its path, and not by an argument.
    pub fn is_in_path(&self) -> bool {
        self.place.last().is_some_and(|last| last == VARIABLE)
    }

    /// Whether its create goes to the new object's own path.
    pub fn is_named_by_caller(&self) -> bool {
        skeleton(&self.create.path).last().is_some_and(|last| last == VARIABLE)
    }

    /// A value that the caller keeps under a name on its own account, as at `/me/preferences/{name}`.
    fn is_setting(&self) -> bool {
        let [above @ .., _kind, _name] = &self.place[..] else { return false };
        self.is_named_by_caller()
            && above.iter().all(|segment| segment != VARIABLE)
            && above.iter().any(|segment| segment == "me" || housekeeping::is_user(segment))
    }

    /// Whether `path` is that of one such object, or lies below it.
    pub fn holds(&self, path: &str) -> bool {
        self.is_in_path() && skeleton(path).starts_with(&self.place)
    }

    /// Whether `operation` makes, changes or deletes one.
    pub fn is_written_by(&self, operation: &Operation) -> bool {
        let own = [Some(&self.create), self.update.as_ref(), self.delete.as_ref()];
        own.into_iter().flatten().any(|own| own.label() == operation.label())
    }
}

/// Every resource that can be made and read back, the weightiest first, one for each noun.
pub(super) fn find(routes: &[Route]) -> Vec<Resource> {
    let mut kin: HashMap<&str, Vec<&Route>> = HashMap::new();
    for route in routes {
        kin.entry(&route.noun).or_default().push(route);
    }
    let mut creates: Vec<&Route> =
        routes.iter().filter(|route| creates(route, &kin[route.noun.as_str()])).collect();
    creates.sort_by_key(|route| (route.operation.deprecated, route.is_batch(), route.variables()));
    let mut resources: Vec<Resource> =
        creates.into_iter().filter_map(|create| around(create, &kin[create.noun.as_str()], routes)).collect();
    // Of two creates for one place, the one at its own collection makes one object. The other may import many.
    let is_elsewhere = |it: &Resource| !it.place.starts_with(&skeleton(&it.create.path));
    let at_home: HashSet<_> = resources
        .iter()
        .filter(|it| it.is_in_path() && !is_elsewhere(it))
        .map(|it| it.place.clone())
        .collect();
    resources.retain(|it| !is_elsewhere(it) || !at_home.contains(&it.place) || it.create.path.contains('{'));
    resources.sort_by_key(|resource| std::cmp::Reverse(resource.weight));
    let mut places = HashSet::new();
    resources.retain(|resource| places.insert((resource.noun.clone(), resource.place.clone())));
    let mut nouns = HashSet::new();
    for resource in &mut resources {
        if !nouns.insert(resource.noun.clone()) {
            let parent =
                resource.place.iter().rfind(|segment| *segment != VARIABLE && **segment != resource.noun);
            resource.noun = format!("{} {}", parent.map_or("other", String::as_str), resource.noun);
            resource.is_namesake = true;
        }
    }
    let mut nouns = HashSet::new();
    resources.retain(|resource| nouns.insert(resource.noun.clone()));
    if routes.iter().any(|route| danger::rents_a_machine(&danger::input(route.operation))) {
        for resource in
            resources.iter_mut().filter(|it| danger::stands_in_a_place(&danger::input(&it.create)))
        {
            resource.danger = Some(Danger::Money);
        }
    }
    resources
}

/// Those that may be core, best first. The account's own count only when they are all there is, and then only
/// keys and hooks.
pub(super) fn ranked(resources: &[Resource]) -> Vec<&Resource> {
    let mut ranked: Vec<_> = resources.iter().filter(|it| !it.is_account && !it.is_namesake).collect();
    if ranked.is_empty() {
        ranked.extend(
            resources.iter().filter(|resource| resource.thing() == Thing::Key || resource.is_webhook()),
        );
    }
    ranked.sort_by_key(|resource| (resource.danger.is_some(), resource.is_setting()));
    ranked
}

/// A POST to a collection, or else a write of a whole object to a name of the caller's choice.
fn creates(route: &Route, kin: &[&Route]) -> bool {
    let by_name = |route: &Route| {
        let Operation { method, body, .. } = route.operation;
        let answers_created = method == "PUT" && route.operation.answers_created();
        let is_whole = route.act == Act::Update && !route.has_verb && method != "PATCH" && body.is_some();
        is_whole && (says_create(route.operation) || answers_created)
    };
    let is_better = |other: &&Route| {
        other.act == Act::Create
            || (other.operation.method == "POST" && route.operation.method == "PUT" && by_name(other))
    };
    route.act == Act::Create || (by_name(route) && !kin.iter().any(is_better))
}

/// The operations on what `create` makes. `None` if nothing could read it back.
fn around(create: &Route, kin: &[&Route], routes: &[Route]) -> Option<Resource> {
    let on_items = kin.iter().filter(|route| matches!(route.act, Act::Read | Act::Update | Act::Delete));
    let nearest = on_items
        .filter_map(|route| Some((distance(create, route)?, &route.place)))
        .min_by_key(|(distance, place)| (*distance, place.len()));
    let is_linked = |route: &&Route| {
        route.act == Act::Read
            && create.operation.links.iter().any(|link| route.operation.is_named(&link.operation))
    };
    let linked = routes.iter().find(|route| nearest.is_none() && is_linked(route));
    let place = nearest.map(|(_, place)| place).or(linked.map(|route| &route.place)).unwrap_or(&create.place);
    let at = |act, place: &[String]| {
        let all = kin.iter().copied().chain(routes.iter().filter(|_| linked.is_some()));
        let is_the_create = |route: &Route| {
            route.operation.method == "POST" && std::ptr::eq(route.operation, create.operation)
        };
        let fitting = all.filter(|route| route.act == act && route.place == place && !is_the_create(route));
        let preference = |route: &&Route| {
            let Operation { deprecated, method, parameters, .. } = route.operation;
            let needs_input = act == Act::List
                && (parameters.iter().any(|it| it.required)
                    || !danger::input(route.operation).required().is_empty());
            // Without a place for an id, a call is about many objects or about none.
            let is_by_argument = route.has_verb && act != Act::List;
            let id_depth = is_by_argument
                .then(|| IdPlace::of(route.operation, &route.noun).map_or(usize::MAX, |it| it.path.len()));
            (
                *deprecated,
                id_depth,
                needs_input,
                route.has_verb,
                method != "PATCH",
                route.operation.path.len(),
            )
        };
        fitting.min_by_key(preference).map(|route| route.operation)
    };
    let list = at(Act::List, &create.place).or_else(|| at(Act::List, place.split_last()?.1));
    let (read, update, delete) = (at(Act::Read, place), at(Act::Update, place), at(Act::Delete, place));
    read.or(list.filter(|list| {
        create.act == Act::Create && (list.is_list() || list.method != "GET" || may_be_collection(list))
    }))?;
    // A search or a command may stand at a collection's address too.
    if delete.is_none() && !create.operation.answers_created() && names_another_act(&create.operation.summary)
    {
        return None;
    }
    let below = routes.iter().filter(|route| route.place.starts_with(place)).count();
    Some(Resource {
        noun: create.noun.clone(),
        danger: danger::of_operation(&create.noun, create.operation),
        is_account: housekeeping::is_account_operation(&create.noun, create.operation),
        is_namesake: false,
        weight: below + 3 * [read, delete].iter().flatten().count(),
        create: create.operation.clone(),
        list: list.cloned(),
        read: read.cloned(),
        update: update.cloned(),
        delete: delete.cloned(),
        place: place.clone(),
    })
}

/// Where a spec does not say what a read gives, its name must. A POST to anything else may overwrite the only one.
fn may_be_collection(read: &Operation) -> bool {
    let words = Words::of(last_segment(&read.path));
    let is_plural = words.as_slice().last().is_some_and(|last| words::singular(last) != *last);
    read.success_schema().is_none() && is_plural && !housekeeping::names_settings(&words)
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
    use crate::formats::openapi::Spec;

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
            let chosen = [Some(&it.create), it.read.as_ref(), it.update.as_ref(), it.delete.as_ref()]
                .into_iter()
                .flatten();
            format!("{}: {}", it.noun, chosen.map(Operation::label).collect::<Vec<_>>().join(", "))
        };
        ranked(&crate::drive::api::Inventory::of_spec(&spec).resources).into_iter().map(describe).collect()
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
    fn a_setting_of_the_account_comes_after_the_work() {
        let operations =
            "PUT /me/flags/{name}, GET /me/flags/{name}, DELETE /me/flags/{name}, POST /jars, GET /jars/{id}";
        assert_eq!(core_of(operations).len(), 2);
        assert!(core_of(operations)[0].contains("jar"));
    }

    #[test]
    fn the_accounts_own_things_are_core_only_when_they_are_all_there_is() {
        let account = "POST /keys, GET /keys/{id}, POST /users, GET /users/{id}, POST /admin/sites, GET /admin/sites/{id}";
        assert_eq!(core_of(account), ["key: POST /keys, GET /keys/{id}"]);
        assert_eq!(
            core_of(&format!("{account}, POST /maps, GET /maps/{{id}}")),
            ["map: POST /maps, GET /maps/{id}"]
        );
    }

    #[test]
    fn the_create_at_an_objects_own_collection_comes_before_one_elsewhere() {
        assert_eq!(
            core_of("POST /seed/jars, POST /shelf/jars, GET /shelf/jars/{id}"),
            ["jar: POST /shelf/jars, GET /shelf/jars/{id}"]
        );
    }

    #[test]
    fn an_undescribed_read_is_a_list_only_of_things_that_there_are_many_of() {
        assert_eq!(core_of("POST /jars, GET /jars"), ["jar: POST /jars"]);
        assert!(core_of("POST /theme, GET /theme, POST /configs, GET /configs").is_empty());
    }

    #[test]
    fn a_post_that_says_it_searches_makes_nothing() {
        let count = |summary: &str| {
            let paths = json!({"/jars": {"get": {}, "post": {"summary": summary, "responses": {"200": {}}}}});
            let spec =
                Spec::new("http://api.test/".parse().unwrap(), json!({"openapi": "3.1.0", "paths": paths}));
            crate::drive::api::Inventory::of_spec(&spec.unwrap()).resources.len()
        };
        assert_eq!([count("Find jars by a long filter"), count("Store a jar")], [0, 1]);
    }

    #[test]
    fn beside_machines_for_rent_whatever_stands_in_a_region_may_cost_money() {
        let collection = |fields: &[&str]| {
            let properties: Value = fields.iter().map(|name| (*name, json!({"type": "string"}))).collect();
            let schema = json!({"required": fields, "properties": properties});
            json!({"get": {}, "post": {"requestBody": {"content": {"application/json": {"schema": schema}}}}})
        };
        let dangers = |paths: &Value| {
            let document = json!({"openapi": "3.1.0", "paths": paths});
            let spec = Spec::new("http://api.test/".parse().unwrap(), document).unwrap();
            let inventory = crate::drive::api::Inventory::of_spec(&spec);
            ["anchor", "tag"].map(|noun| inventory.resource(noun).unwrap().danger)
        };
        let mut paths = json!({"/anchors": collection(&["home_location"]), "/tags": collection(&["name"])});
        assert_eq!(dangers(&paths), [None, None]);
        paths["/pebbles"] = collection(&["size", "region"]);
        assert_eq!(dangers(&paths), [Some(Danger::Money), None]);
    }
}
