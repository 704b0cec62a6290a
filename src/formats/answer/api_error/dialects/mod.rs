//! The forms in which common frameworks name the fields that they refuse. Each reader knows one, and gives nothing
//! for any other.

mod ajv;
mod aspnet;
mod class_validator;
mod drf;
mod go_validator;
mod google_rpc;
mod graphql;
mod joi;
mod json_api;
mod laravel;
mod marshmallow;
mod pydantic;
mod rails;
mod spring;
mod zod;

use serde_json::Value;

use super::Problem;
use super::problems::{describe, is_common_word};
use crate::formats::text::data::{self, last_key, plain_text};

/// An error's body, as the readers search it.
pub(super) struct Body<'a> {
    pub root: &'a Value,
    /// Every value in it, with its JSON pointer.
    pub values: &'a [(String, &'a Value)],
    pub messages: &'a [String],
}

/// Those with the most telling marks come first.
const READERS: [fn(&Body) -> Vec<Problem>; 15] = [
    pydantic::read,
    zod::read,
    ajv::read,
    joi::read,
    google_rpc::read,
    json_api::read,
    go_validator::read,
    spring::read,
    graphql::read,
    class_validator::read,
    aspnet::read,
    marshmallow::read,
    laravel::read,
    rails::read,
    drf::read,
];

pub(super) fn read(body: &Body) -> Vec<Problem> {
    READERS.iter().map(|read| read(body)).find(|problems| !problems.is_empty()).unwrap_or_default()
}

impl<'a> Body<'a> {
    /// The objects, at any depth, that have all of `keys`.
    fn objects_with(&self, keys: &[&str]) -> Vec<&'a Value> {
        let values = self.values.iter().map(|(_, value)| *value);
        values.filter(|value| keys.iter().all(|key| value.get(key).is_some())).collect()
    }
}

fn text<'a>(owner: &'a Value, key: &str) -> &'a str {
    owner[key].as_str().unwrap_or_default()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// `["a", 0]` as `a.0`.
fn dotted(keys: &Value) -> String {
    items(keys).map(plain_text).collect::<Vec<_>>().join(".")
}

/// The problems in a map from fields to lists of messages, which nests as the request does.
/// `general` are the keys of messages about no one field.
fn by_field(map: &Value, general: &[&str]) -> Vec<Problem> {
    const MAX_VALUES: usize = 500;
    let problem = |(pointer, value): (String, &Value)| {
        let keys: Vec<String> = pointer.split('/').skip(1).map(last_key).collect();
        let is_general = general.contains(&keys.last()?.as_str());
        let is_message = |item: &&Value| item.is_string() || item["message"].is_string();
        let messages: Vec<String> = items(value).filter(is_message).map(describe).collect();
        if is_general || messages.is_empty() {
            return None;
        }
        Problem::new(&keys.join("."), &messages.join("; "))
    };
    if map.is_object() { data::walk(map).take(MAX_VALUES).filter_map(problem).collect() } else { Vec::new() }
}

/// Each problem that `body` is read to have, as `path Complaint`.
#[cfg(test)]
fn summary(body: Value) -> Vec<String> {
    let problems = super::ApiError::from_json(400, &body).problems;
    let line = |it: &Problem| {
        let location = it.location.map(|location| format!("{location}:")).unwrap_or_default();
        format!("{location}{} {:?}", it.path.join("."), it.complaint()).replace('"', "")
    };
    problems.iter().map(line).collect()
}
