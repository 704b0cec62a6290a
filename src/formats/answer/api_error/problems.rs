//! The fields that an error names: in a framework's dialect, in a list or a map of its own, or else in its prose.

use serde_json::Value;

use super::dialects::{self, Body};
use super::{Complaint, MESSAGE_KEYS};
use crate::formats::openapi::Location;
use crate::formats::text::data::{last_key, plain_text};
use crate::formats::text::pattern::{Pattern, pattern};
use crate::formats::text::words::{self, Words};

const FIELD_KEYS: &[&str] = &[
    "field",
    "field name",
    "param",
    "parameter",
    "pointer",
    "loc",
    "property",
    "property path",
    "instance path",
    "data path",
    "attribute",
    "missing field",
    "argument",
];
/// At the top of an error these are its class and the request's path.
const INNER_FIELD_KEYS: &[&str] = &["name", "path", "key"];
/// Words in the key of a map from fields to their faults.
const MAP_KEYS: &[&str] =
    &["error", "field", "detail", "message", "validation", "violation", "invalid", "issue", "model state"];
/// What prose blames where a field's name could stand.
const NOT_FIELDS: &[&str] = &[
    "a",
    "an",
    "the",
    "it",
    "this",
    "that",
    "you",
    "and",
    "or",
    "is",
    "of",
    "for",
    "in",
    "to",
    "request",
    "body",
    "input",
    "json",
    "error",
    "value",
    "field",
    "parameter",
    "param",
    "property",
    "argument",
    "required",
    "type",
    "character",
    "authentication",
    "authorization",
    "credential",
    "payload",
    "syntax",
    "format",
    "object",
    "string",
    "number",
    "such",
    "non field error",
    "route",
    "method",
    "access",
    "permission",
    "longer",
    "query",
    "header",
    "path",
];

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Problem {
    /// The keys and indexes that lead to the field. Never empty.
    pub(crate) path: Vec<String>,
    /// Where the field goes, if the error says so and it is not the body.
    pub(crate) location: Option<Location>,
    pub(crate) text: String,
    /// What a dialect says beyond the text.
    pub(super) stated: Option<Complaint>,
    /// The field's name was picked out of free prose, and may be no field at all.
    pub(crate) is_from_prose: bool,
}

impl Problem {
    /// Reads `data.tags[0]`, `#/data/id` or `body.name`.
    pub(super) fn new(field: &str, text: &str) -> Option<Self> {
        let keys = field.split(['.', '/', '[', ']', '#', '$']).filter(|key| !key.is_empty());
        let mut path: Vec<String> = keys.map(str::to_owned).collect();
        let location = if path.len() > 1 { path.first().and_then(|first| location(first)) } else { None };
        if path.len() > 1 && (location.is_some() || path[0] == "body") {
            path.remove(0);
        }
        (!path.is_empty() && !field.contains(' ')).then(|| Self {
            path,
            location,
            text: text.trim().to_owned(),
            stated: None,
            is_from_prose: false,
        })
    }

    /// The field's own name, without what holds it.
    pub(crate) fn name(&self) -> &str {
        self.path.iter().rfind(|key| key.parse::<usize>().is_err()).map_or("", String::as_str)
    }

    pub(crate) fn complaint(&self) -> Complaint {
        self.stated.clone().unwrap_or_else(|| Complaint::read(&self.text))
    }

    /// The same problem as seen from inside the field `key`. `None` if it is about no part of that.
    pub(crate) fn inside(&self, key: &str) -> Option<Self> {
        let (first, rest) = self.path.split_first()?;
        (words::same(first, key) && !rest.is_empty()).then(|| Self { path: rest.to_vec(), ..self.clone() })
    }
}

fn location(word: &str) -> Option<Location> {
    match word {
        "querystring" => Some(Location::Query),
        "headers" => Some(Location::Header),
        "params" => Some(Location::Path),
        _ => word.parse().ok(),
    }
}

/// One problem for each field, with all that is said of it.
pub(super) fn find(body: &Body) -> Vec<Problem> {
    const MAX_PROBLEMS: usize = 100;
    let mut found = dialects::read(body);
    if found.is_empty() {
        for (pointer, value) in body.values {
            let listed = listed(pointer, value);
            found.extend(if listed.is_empty() { mapped(pointer, value) } else { listed });
        }
    }
    if found.is_empty() {
        let clauses = body.messages.iter().flat_map(|message| message.split([';', '\n']));
        found.extend(clauses.flat_map(in_prose).map(|problem| Problem { is_from_prose: true, ..problem }));
    }
    let mut problems: Vec<Problem> = Vec::new();
    for problem in found.into_iter().take(MAX_PROBLEMS) {
        match problems.iter_mut().find(|known| known.path == problem.path) {
            Some(known) => known.text = format!("{}; {}", known.text, problem.text),
            None => problems.push(problem),
        }
    }
    problems
}

pub(super) fn is_common_word(word: &str) -> bool {
    Words::of(word).is_any(NOT_FIELDS)
}

/// An object such as `{"field": "name", "message": "is required"}`.
fn listed(pointer: &str, entry: &Value) -> Vec<Problem> {
    let Some(members) = entry.as_object() else { return Vec::new() };
    // The `path` of a GraphQL error leads into the result, and not into what was sent.
    let inner = !pointer.is_empty()
        && pointer != "/error"
        && !pointer.contains("/input")
        && !members.contains_key("locations");
    let member = |keys| members.iter().find(|(key, value)| Words::of(key).is_any(keys) && !value.is_object());
    let by_inner_key = || if inner { member(INNER_FIELD_KEYS) } else { None };
    let Some((key, field)) = member(FIELD_KEYS).or_else(by_inner_key) else {
        return Vec::new();
    };
    let text = describe(entry);
    let fields: Vec<String> = match field {
        Value::String(field) => vec![field.clone()],
        Value::Array(keys) if Words::of(key).is_any(&["loc", "path"]) => {
            vec![keys.iter().map(plain_text).collect::<Vec<_>>().join(".")]
        }
        Value::Array(names) => names.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
        _ => Vec::new(),
    };
    let stated = ["location", "in"].iter().find_map(|key| location(entry[key].as_str()?));
    let problems = fields
        .into_iter()
        .filter(|field| field != "body" || key != "loc")
        .filter_map(|field| Problem::new(&field, &text));
    problems.map(|problem| Problem { location: problem.location.or(stated), ..problem }).collect()
}

/// An object such as `{"name": ["is required"]}`.
fn mapped(pointer: &str, map: &Value) -> Vec<Problem> {
    let by_field = Words::of(&last_key(pointer)).has_any(MAP_KEYS);
    let holds_a_message = |key: &String| {
        Words::of(key).is_any(MESSAGE_KEYS) && !Words::of(key).is_any(&["title", "description"])
    };
    let Some(members) = map.as_object().filter(|members| !members.keys().any(holds_a_message)) else {
        return Vec::new();
    };
    let problem = |(field, faults): (&String, &Value)| {
        let text = match faults {
            Value::Array(faults) if by_field || pointer.is_empty() => faults.first().map(describe)?,
            Value::Object(_) if by_field || pointer == "/data" => describe(faults),
            Value::String(text) if by_field && Complaint::read(text) != Complaint::Invalid => text.clone(),
            _ => return None,
        };
        let is_complaint = text.contains(' ') || Complaint::read(&text) != Complaint::Invalid;
        if is_complaint && !is_common_word(field) { Problem::new(field, &text) } else { None }
    };
    members.iter().filter_map(problem).collect()
}

/// An entry's words: its messages, its code, and the values that it allows.
pub(super) fn describe(entry: &Value) -> String {
    let part = |(key, value): (&String, &Value)| match (Words::of(key), value) {
        (key, Value::String(text))
            if key.is_any(MESSAGE_KEYS) || key.is_any(&["code", "type", "hint", "fix", "issue"]) =>
        {
            Some(text.clone())
        }
        (key, Value::Array(_)) if key.has_any(&["allowed", "option", "enum", "expected", "valid value"]) => {
            Some(format!("one of {value}"))
        }
        _ => None,
    };
    entry.as_object().map_or_else(
        || plain_text(entry),
        |members| members.iter().filter_map(part).collect::<Vec<_>>().join("; "),
    )
}

/// The fields named by the first form of words that fits the clause.
fn in_prose(clause: &str) -> Vec<Problem> {
    let forms = [
        pattern!(r"(?:^|, ?)\s*\[([\w.\[\]-]+)\]"),
        pattern!(r"([\w.]+) in (?:body|query|querystring|header)\b"),
        pattern!(r#"\b(?:field|parameter|param|property|argument|attribute)s?:? ["'`]([\w.\[\]-]+)["'`]"#),
        pattern!(r"\bstruct field \w*\.([\w.]+)"),
        pattern!(
            r"\b(?:missing|required|unknown|invalid) (?:field|parameter|param|property|argument)s?:? ([\w.-]+)"
        ),
        pattern!(
            r#"([\w.\[\]/-]+)["'`]?:? (?:field |parameter |value )?(?:is (?:required|missing|invalid|too|not (?:a|an|valid|set|allowed)\b)|is a required|must|should|cannot be|can't be|may not be|not set|too (?:short|long)|has already been)"#
        ),
        pattern!(
            r#"\b(?:missing|invalid|unknown|unsupported|no) (?:search |required |value for )?["'`]?([\w.-]+)["'`]?(?: mode| value| format| given| provided| specified)?\.?\s*(?:$|:)"#
        ),
    ];
    let named = |form: &Pattern| -> Vec<Problem> {
        let fields = form.captures_iter(clause).filter_map(|found| found.get(1)).map(|field| field.as_str());
        fields
            .filter(|field| is_field(field, clause))
            .filter_map(|field| Problem::new(without_model(field), clause))
            .collect()
    };
    forms.into_iter().map(named).find(|problems| !problems.is_empty()).unwrap_or_default()
}

/// A database layer writes `Order.total`, and callers know only `total`.
fn without_model(field: &str) -> &str {
    let is_model = |(model, name): &(&str, &str)| {
        model.starts_with(char::is_uppercase) && name.starts_with(char::is_lowercase)
    };
    field.split_once('.').filter(is_model).map_or(field, |(_, name)| name)
}

/// A common word counts as a field only in quotes or brackets.
fn is_field(word: &str, clause: &str) -> bool {
    !is_common_word(word)
        || ['"', '\'', '`', ']'].iter().any(|close| clause.contains(&format!("{word}{close}")))
}
