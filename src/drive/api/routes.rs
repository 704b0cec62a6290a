//! What an operation does to which kind of object, read from its method and path in REST or RPC style.

use crate::formats::openapi::Operation;
use crate::formats::words::{self, Words};

/// Stands for any path variable in a [`Route`]'s `place`.
pub(super) const VARIABLE: &str = "{}";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Act {
    Create,
    List,
    Read,
    Update,
    Delete,
}

const VERBS: [(Act, &[&str]); 5] = [
    (Act::Create, &["create", "add", "new", "send"]),
    (Act::List, &["list"]),
    (Act::Read, &["get", "retrieve", "show", "info"]),
    (Act::Update, &["update", "edit", "modify"]),
    (Act::Delete, &["delete", "remove", "destroy"]),
];

#[derive(Debug)]
pub(super) struct Route<'s> {
    pub operation: &'s Operation,
    pub act: Act,
    /// In the singular, as in `api key`.
    pub noun: String,
    /// The path without its verb, so that `/notes/create` and `/getNote` are both at `note`.
    pub place: Vec<String>,
    /// The path has a verb in it, so ids are in the query or the body.
    pub has_verb: bool,
}

impl<'s> Route<'s> {
    pub fn of(operation: &'s Operation) -> Option<Self> {
        let mut place = skeleton(&operation.path);
        let last_literal = place.iter().rposition(|segment| segment != VARIABLE)?;
        let verb = split_verb(&operation.path, last_literal)
            .filter(|(act, _)| method_allows(&operation.method, *act));
        if let Some((_, rest)) = &verb {
            place.splice(last_literal..=last_literal, Some(rest.clone()).filter(|rest| !rest.is_empty()));
        }
        let is_item = place.last().is_some_and(|last| last == VARIABLE);
        let act = match (&verb, operation.method.as_str(), is_item) {
            (Some((act, _)), ..) => *act,
            (None, "GET", true) => Act::Read,
            (None, "GET", false) => Act::List,
            (None, "POST", false) => Act::Create,
            (None, "PUT" | "PATCH" | "POST", true) => Act::Update,
            (None, "DELETE", true) => Act::Delete,
            _ => return None,
        };
        let named =
            place.iter().rfind(|segment| *segment != VARIABLE).filter(|noun| !is_prefix(noun)).cloned();
        // A bare verb, as in `/v1/send`, leaves the noun to the summary: "Send a message".
        let noun = named.or_else(|| words::stems(&operation.summary).pop().filter(|_| verb.is_some()))?;
        Some(Self { operation, act, noun, place, has_verb: verb.is_some() })
    }

    pub fn variables(&self) -> usize {
        self.place.iter().filter(|segment| *segment == VARIABLE).count()
    }
}

/// A path's segments with nouns in the singular and every variable alike.
pub(super) fn skeleton(path: &str) -> Vec<String> {
    let segment = |text: &str| match text.trim_end_matches(".json") {
        text if text.starts_with('{') && text.ends_with('}') && text.matches('{').count() == 1 => {
            VARIABLE.to_owned()
        }
        text => words::stems(text).join(" "),
    };
    segments(path).map(segment).collect()
}

fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|segment| !segment.is_empty())
}

/// The verb that opens or closes a segment, and the rest of it. A plural, such as `lists`, is a noun.
fn split_verb(path: &str, index: usize) -> Option<(Act, String)> {
    let words = Words::of(segments(path).nth(index)?);
    let act =
        |word: &String| VERBS.iter().find(|(_, verbs)| verbs.contains(&word.as_str())).map(|(act, _)| *act);
    let mut ends = [words.as_slice().split_first()?, words.as_slice().split_last()?].into_iter();
    ends.find_map(|(verb, rest)| Some((act(verb)?, words::stems(&rest.join(" ")).join(" "))))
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
fn is_prefix(segment: &str) -> bool {
    segment == "api" || segment.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit())
}
