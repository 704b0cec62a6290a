//! Finds the words that stay readable: what the drive sent, its own objects, and states, ids and errors.

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

use super::privacy;
use super::words::WordMasks;
use super::{DEEPEST_EMBEDDING, text};
use crate::formats::record::ends_in_id;
use crate::formats::text::data::plain_text;
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::Words;
use crate::trace::{Body, Request};

/// How much of a part of an answer stays readable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    /// States and ids only.
    Shape,
    /// Also the fields of each object that carries one of the drive's labels.
    OwnObjects,
    /// Also every field outside a list of objects: the answer is about the drive's account.
    Account,
    Whole,
}

pub(super) fn learn_request(request: &Request, words: &mut WordMasks) {
    let mut learn_encoded = |text: &str| {
        words.learn(text);
        words.learn(&percent_decode_str(text).decode_utf8_lossy());
    };
    learn_encoded(request.url.as_str());
    match request.body.json() {
        Some(json) => learn_sent(json, words),
        None => learn_encoded(&request.body.text()),
    }
}

pub(super) fn learn_sent(value: &Value, words: &mut WordMasks) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| learn_sent(item, words)),
        Value::Object(members) => members.values().for_each(|member| learn_sent(member, words)),
        scalar => words.learn(&plain_text(scalar)),
    }
}

pub(super) fn learn_answer(body: &Body, reading: Reading, words: &mut WordMasks) {
    let mut learner = Learner { words, depth: 0 };
    match body.json() {
        Some(json) => learner.document(json, reading),
        None => learner.text(str::from_utf8(body.bytes()).unwrap_or_default(), reading),
    }
}

/// An error's random ids are what its vendor looks it up by.
pub(super) fn learn_error_ids(error: &Value, words: &mut WordMasks) {
    for (key, value) in error.as_object().into_iter().flatten() {
        match value.as_str() {
            Some(id) if ends_in_id(key) || key == "instance" => words.learn(id),
            _ => learn_error_ids(value, words),
        }
    }
}

struct Learner<'w> {
    words: &'w mut WordMasks,
    /// How many strings the JSON at hand is inside.
    depth: usize,
}

impl Learner<'_> {
    fn text(&mut self, text: &str, reading: Reading) {
        let documents = text::documents(text);
        if documents.is_empty() && matches!(reading, Reading::Account | Reading::Whole) {
            self.words.learn_all_but_keys(text);
        }
        documents.iter().for_each(|document| self.document(document, reading));
    }

    /// Errors may come inside a success: in JSON-RPC, in a tool's result, or beside GraphQL's data.
    fn document(&mut self, document: &Value, reading: Reading) {
        let is_tool_error = document["isError"] == true || document["result"]["isError"] == true;
        for key in ["error", "errors"] {
            self.value(key, &document[key], Reading::Whole);
        }
        self.value("", document, if is_tool_error { Reading::Whole } else { reading });
    }

    fn value(&mut self, name: &str, value: &Value, reading: Reading) {
        match value {
            Value::Object(members) => self.object(members, reading),
            Value::Array(items) => {
                for item in items {
                    let is_record = reading == Reading::Account && item.is_object();
                    self.value(name, item, if is_record { Reading::OwnObjects } else { reading });
                }
            }
            Value::String(text) if text.contains(['{', '[']) && self.depth < DEEPEST_EMBEDDING => {
                self.depth += 1;
                self.text(text, reading);
                self.depth -= 1;
            }
            Value::String(text) => self.scalar(name, text, reading),
            Value::Number(number) => self.scalar(name, &number.to_string(), reading),
            Value::Null | Value::Bool(_) => {}
        }
    }

    /// What is nested in an object of ours may well be somebody else's.
    fn object(&mut self, members: &Map<String, Value>, reading: Reading) {
        let is_label = |text: &str| pattern!(r"roadtest[-_ ]?\w{6}").is_match(text) && self.words.knows(text);
        let is_own =
            reading == Reading::OwnObjects && members.values().filter_map(Value::as_str).any(is_label);
        for (name, member) in members {
            let is_own_field = is_own && !member.is_object() && !member.is_array();
            self.value(name, member, if is_own_field { Reading::Account } else { reading });
        }
    }

    fn scalar(&mut self, name: &str, value: &str, reading: Reading) {
        let key = Words::of(name);
        if privacy::is_state(&key, value) || privacy::is_opaque_reference(name, &key, value) {
            self.words.learn(value);
        } else if reading == Reading::Whole
            || (reading == Reading::Account && !privacy::is_sensitive(name, &key, value))
        {
            self.words.learn_all_but_keys(value);
        }
    }
}
