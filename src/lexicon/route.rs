//! What an operation does to which kind of object, read from its method and path in REST or RPC style.

use std::collections::{HashMap, HashSet};

use crate::formats::mcp::naming::{Action, Naming};
use crate::formats::openapi::{Location, Operation, Parameter, Source};
use crate::formats::record::{self, ID_WORDS};
use crate::formats::schema::{Kind, Shape};
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::{self, Words};
use crate::lexicon::address::HANDLES;
use crate::lexicon::danger;

/// Stands for any path variable in a [`Route`]'s `place`.
pub(crate) const VARIABLE: &str = "{}";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Act {
    Create,
    List,
    Read,
    Update,
    Delete,
}

const VERBS: [(Act, &[&str]); 5] = [
    (Act::Create, &["create", "add", "new", "send", "save"]),
    (Act::List, &["list"]),
    (Act::Read, &["get", "retrieve", "show", "info", "detail"]),
    (Act::Update, &["update", "edit", "modify"]),
    (Act::Delete, &["delete", "remove", "destroy"]),
];

#[derive(Debug)]
pub(crate) struct Route<'s> {
    pub operation: &'s Operation,
    pub act: Act,
    /// In the singular, as in `api key`.
    pub noun: String,
    /// The path without its verb, so that `/notes/create` and `/getNote` are both at `note`.
    pub place: Vec<String>,
    /// The path has a verb in it or names no object, so ids are in the query or the body.
    pub has_verb: bool,
}

impl<'s> Route<'s> {
    pub fn of(operation: &'s Operation) -> Option<Self> {
        if operation.source == Source::Graphql {
            return Self::named(operation);
        }
        let mut place = skeleton(&operation.path);
        let last_literal = place.iter().rposition(|segment| segment != VARIABLE)?;
        let verb = split_verb(&operation.path, last_literal)
            .filter(|(act, _)| method_allows(&operation.method, *act));
        if let Some((_, rest)) = &verb {
            place.splice(last_literal..=last_literal, Some(rest.clone()).filter(|rest| !rest.is_empty()));
        }
        let is_item = place.last().is_some_and(|last| last == VARIABLE);
        let is_id = |it: &Parameter| {
            it.location == Location::Query && it.required && Words::of(&it.name).is_any(&ID_WORDS)
        };
        let is_by_query = verb.is_none()
            && !is_item
            && operation.method != "POST"
            && operation.parameters.iter().any(is_id);
        let act = match (&verb, operation.method.as_str(), is_item || is_by_query) {
            (Some((act, _)), ..) => *act,
            (None, "GET", true) => Act::Read,
            (None, "GET", false) => Act::List,
            (None, "POST", false) => Act::Create,
            (None, "PUT", false) if only_adds(operation) => Act::Create,
            (None, "PUT" | "PATCH" | "POST", true) => Act::Update,
            (None, "DELETE", true) => Act::Delete,
            _ => return None,
        };
        let named =
            place.iter().rfind(|segment| *segment != VARIABLE).filter(|noun| !is_prefix(noun)).cloned();
        // A bare verb, as in `/v1/send`, leaves the noun to the summary: "Send a message".
        let noun =
            named.or_else(|| if verb.is_some() { words::stems(&operation.summary).pop() } else { None })?;
        Some(Self { operation, act, noun, place, has_verb: verb.is_some() || is_by_query })
    }

    /// A GraphQL field or a tool, which has nothing but its name to go by.
    pub fn named(operation: &'s Operation) -> Option<Self> {
        let name = operation.id.as_deref()?;
        let naming = Naming::of(name);
        let is_read = naming.is(&[Action::Get, Action::List, Action::Search])
            && !(operation.method == "GET" && naming.subject.is_empty());
        let noun = match naming.subject.trim_end_matches(" connection") {
            // The query `book` is no order to book anything.
            _ if operation.method == "GET" && !is_read && naming.action.is_some() => {
                words::stems(name).join(" ")
            }
            "" => "item".to_owned(),
            subject => subject.to_owned(),
        };
        let act = match naming.action {
            _ if is_read || operation.method == "GET" => {
                let takes_id = !operation.is_list() && !naming.is(&[Action::List, Action::Search]);
                if takes_id && IdPlace::of(operation, &noun).is_some() { Act::Read } else { Act::List }
            }
            Some(Action::Create) => Act::Create,
            Some(Action::Update) => Act::Update,
            Some(Action::Delete) => Act::Delete,
            _ => return None,
        };
        Some(Self { operation, act, place: vec![noun.clone()], noun, has_verb: true })
    }

    /// Whether it is a mutation that takes a list of objects, beside which there is mostly one for a single object.
    pub fn is_batch(&self) -> bool {
        let is_of_objects =
            |shape: &Shape| shape.items().is_some_and(|item| item.kind() == Some(Kind::Object));
        let input = danger::input(self.operation);
        let gives_many = self.operation.success_schema().is_some_and(|schema| is_of_objects(&schema.shape()));
        self.operation.source == Source::Graphql
            && input.properties().any(|(name, shape)| {
                is_of_objects(&shape) && (gives_many || input.required().contains(&name))
            })
    }

    pub fn variables(&self) -> usize {
        self.place.iter().filter(|segment| *segment == VARIABLE).count()
    }
}

/// Where a GraphQL mutation makes the type that a query reads under another noun, both get the query's noun.
pub(crate) fn join_by_type(routes: &mut [Route]) {
    let of_act = |act| routes.iter().filter(move |route| route.act == act);
    let gives = |route: &Route| Some(route.operation.graphql()?.gives);
    let read: HashMap<String, &String> =
        of_act(Act::Read).rev().filter_map(|it| Some((gives(it)?, &it.noun))).collect();
    let read_nouns: HashSet<&String> = of_act(Act::Read).map(|route| &route.noun).collect();
    let unread = of_act(Act::Create).filter(|create| !read_nouns.contains(&create.noun));
    let renamed: HashMap<String, String> = unread
        .filter_map(|create| Some((create.noun.clone(), (*read.get(&gives(create)?)?).clone())))
        .collect();
    for route in routes.iter_mut().filter(|route| route.operation.source == Source::Graphql) {
        if let Some(noun) = renamed.get(&route.noun) {
            (route.noun, route.place) = (noun.clone(), vec![noun.clone()]);
        }
    }
}

/// A path's segments with nouns in the singular and every variable alike.
pub(crate) fn skeleton(path: &str) -> Vec<String> {
    let suffix = pattern!(r"([^.])(\.json|\.?\{format\})$");
    let segment = |text: &str| match &*suffix.replace(text, "$1") {
        text if text.starts_with('{') && text.ends_with('}') && text.matches('{').count() == 1 => {
            VARIABLE.to_owned()
        }
        text => words::stems(text).join(" "),
    };
    segments(path).map(segment).collect()
}

/// OData puts an id in brackets, as in `/Notes('{name}')`.
fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split(['/', '(', ')'])
        .map(|segment| segment.trim_matches('\''))
        .filter(|segment| !segment.is_empty())
}

/// Whether a segment only says what is done to one object, as in `/notes/delete/7`.
pub(crate) fn acts_on_one(segment: &str) -> bool {
    verb_in(segment).is_some_and(|(act, rest)| rest.is_empty() && !matches!(act, Act::Create | Act::List))
}

/// The verb that opens or closes a segment, and the rest of it. A plural, such as `lists`, is a noun.
fn split_verb(path: &str, index: usize) -> Option<(Act, String)> {
    let segment = segments(path).nth(index)?;
    // In `notes.getNote`, the verb stands behind a namespace.
    verb_in(segment).or_else(|| verb_in(segment.rsplit_once('.')?.1))
}

fn verb_in(name: &str) -> Option<(Act, String)> {
    let words = Words::of(name);
    let act =
        |word: &String| VERBS.iter().find(|(_, verbs)| verbs.contains(&word.as_str())).map(|(act, _)| *act);
    let mut ends = [words.as_slice().split_first()?, words.as_slice().split_last()?].into_iter();
    ends.find_map(|(verb, rest)| Some((act(verb)?, words::stems(&rest.join(" ")).join(" "))))
}

/// A PUT to a collection mostly replaces all of it, so it must say that it makes one object, and nothing else.
pub(super) fn only_adds(operation: &Operation) -> bool {
    let is_plural = segments(&operation.path).last().is_some_and(|last| words::singular(last) != last);
    let prose = format!("{} {}", operation.summary, operation.description);
    is_plural
        && pattern!(r"^(create|add)s? (an?|one|new) ").is_match(&operation.summary)
        && !pattern!(r"replac|overwrit|updat|\bset\b|\bor\b").is_match(&prose)
        && danger::input(operation).kind() == Some(Kind::Object)
}

fn method_allows(method: &str, act: Act) -> bool {
    match act {
        Act::List | Act::Read => matches!(method, "GET" | "POST"),
        Act::Create => method == "POST",
        Act::Update => matches!(method, "POST" | "PUT" | "PATCH"),
        Act::Delete => matches!(method, "POST" | "DELETE"),
    }
}

/// `api` or a version, which say nothing about the object.
pub(super) fn is_prefix(segment: &str) -> bool {
    segment == "api" || segment.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit())
}

/// Where an operation whose path names no object takes the id of one.
pub(crate) struct IdPlace<'s> {
    /// The query parameter, or else the field is in the body.
    pub parameter: Option<&'s Parameter>,
    /// The keys that lead to it.
    pub path: Vec<String>,
    pub is_number: Option<bool>,
}

impl<'s> IdPlace<'s> {
    pub fn of(operation: &'s Operation, noun: &str) -> Option<Self> {
        let queries = operation.parameters.iter().filter(|parameter| parameter.location == Location::Query);
        let mut fields: Vec<_> =
            queries.map(|it| (Some(it), vec![it.name.clone()], it.required, it.schema.shape())).collect();
        let body = danger::input(operation);
        let members = |holder: &Shape<'s>, above: &[String]| -> Vec<_> {
            let path = |name: &str| [above, &[name.to_owned()]].concat();
            holder
                .properties()
                .map(|(name, it)| (None, path(name), holder.required().contains(&name), it))
                .collect()
        };
        for member in members(&body, &[]) {
            fields.extend(members(&member.3, &member.1));
            fields.push(member);
        }
        fields.retain(|(.., shape)| {
            matches!(shape.kind(), Some(Kind::String | Kind::Integer | Kind::Number) | None)
                && shape.choices().is_empty()
        });
        let rank = |name: &str, is_required: bool| {
            let is_handle = words::stems(name).last().is_some_and(|last| HANDLES.contains(&last.as_str()));
            if Words::of(name).is_any(&ID_WORDS) || name == "pk" || record::refers_to(name, noun) {
                Some(0)
            } else {
                (is_handle && is_required).then_some(1)
            }
        };
        let ranked = fields.into_iter().filter_map(|(parameter, path, is_required, shape)| {
            let rank = (rank(path.last()?, is_required)?, path.len(), !is_required);
            Some((rank, Self { parameter, path, is_number: is_number(&shape) }))
        });
        ranked.min_by_key(|(rank, _)| *rank).map(|(_, place)| place)
    }

    pub fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }
}

/// `None` where the schema has no type.
pub(crate) fn is_number(shape: &Shape) -> Option<bool> {
    shape.kind().map(|kind| matches!(kind, Kind::Integer | Kind::Number))
}

/// Whether a write to an object's own address says that it makes the object.
pub(crate) fn says_create(Operation { method, summary, id, .. }: &Operation) -> bool {
    let words = Words::of(&format!("{summary} {}", id.as_deref().unwrap_or_default()));
    words.has_any(&["create", "upsert"]) || (method == "PUT" && words.has("put"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::openapi::Spec;
    use crate::lexicon::labelled::{operation, sort};

    #[test]
    fn each_guess_sorts_its_examples() {
        sort(
            "of",
            |it| {
                Route::of(&operation(it)).is_some_and(|route| route.act == Act::Create && route.noun == "jar")
            },
            &["POST /jars", "POST /createJar", "POST /jars.add", "POST /v1/send Send a jar"],
            &["POST /jars/{id}", "GET /jars", "POST /deleteJar"],
        );
    }

    #[test]
    fn a_put_to_a_collection_is_a_create_only_if_it_says_no_more() {
        let creates = |line: &str| {
            let (path, summary) = line.split_once(' ').unwrap();
            let body = serde_json::json!({"content": {"application/json": {"schema": {"type": "object"}}}});
            let paths = serde_json::json!({path: {"put": {"summary": summary, "requestBody": body}}});
            let spec = Spec::new(
                "http://a.test/".parse().unwrap(),
                serde_json::json!({"openapi": "3.1.0", "paths": paths}),
            )
            .unwrap();
            Route::of(&spec.operations()[0]).is_some()
        };
        sort(
            "only_adds",
            creates,
            &["/jars Create a jar"],
            &["/jars Set the jars", "/jars Create a list or replace it", "/theme Create a theme"],
        );
    }

    #[test]
    fn neither_a_suffix_for_the_format_nor_brackets_are_part_of_a_place() {
        for path in [
            "/jars/{id}.json",
            "/jars/{id}{format}",
            "/jars/{id}.{format}",
            "/jars/{format}",
            "/Jars('{name}')",
        ] {
            assert_eq!(skeleton(path), ["jar", VARIABLE], "{path}");
        }
    }

    #[test]
    fn a_put_may_say_that_it_creates() {
        sort(
            "says_create",
            |it| says_create(&operation(it)),
            &["PUT /jars/{name} Create or replace a jar"],
            &["PUT /jars/{id} Update a jar"],
        );
    }
}
