//! `{{variables}}` in steps: captured values, and a closed set of generators.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use crate::formats::text::data::{self, plain_text};
use crate::wire::random;

static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{\{\s*([^{}]*?)\s*\}\}").expect("a valid pattern"));

pub(super) const BUILT_IN: [&str; 6] = ["target", "$name", "$uuid", "$int", "$email", "$now"];

/// The variables of one run of a scenario or task. A generator gives the same value throughout the run.
#[derive(Clone)]
pub(crate) struct Variables(BTreeMap<String, Value>);

impl Variables {
    pub fn new(target: &url::Url) -> Self {
        let name = format!("roadtest-{}", random::hex::<4>());
        let values = [
            target.as_str().trim_end_matches('/').into(),
            name.clone().into(),
            random::uuid().into(),
            u16::from_be_bytes(random::bytes()).into(),
            format!("{name}@example.com").into(),
            jiff::Timestamp::now().to_string().into(),
        ];
        Self(BUILT_IN.into_iter().map(String::from).zip(values).collect())
    }

    pub fn set(&mut self, name: &str, value: Value) {
        self.0.insert(name.to_owned(), value);
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn fill_text(&self, text: &str) -> String {
        self.fill_with(text, |_, value| value)
    }

    /// A captured value stays one path segment or query value, unless the address starts with it.
    pub fn fill_url(&self, text: &str) -> String {
        use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
        const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
        self.fill_with(text, |start, value| {
            if start == 0 { value } else { utf8_percent_encode(&value, RESERVED).to_string() }
        })
    }

    /// A string that is one variable and nothing else takes the variable's type.
    pub fn fill(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => {
                let whole = VARIABLE.captures(text).filter(|found| found[0].len() == text.len());
                whole
                    .and_then(|found| self.0.get(&found[1]).cloned())
                    .unwrap_or_else(|| self.fill_text(text).into())
            }
            Value::Array(items) => items.iter().map(|item| self.fill(item)).collect(),
            Value::Object(members) => {
                members.iter().map(|(key, member)| (key.clone(), self.fill(member))).collect()
            }
            other => other.clone(),
        }
    }

    fn fill_with(&self, text: &str, encode: impl Fn(usize, String) -> String) -> String {
        let replace = |found: &Captures<'_>| {
            encode(found.get_match().start(), self.0.get(&found[1]).map(plain_text).unwrap_or_default())
        };
        VARIABLE.replace_all(text, replace).into_owned()
    }
}

/// The variables that `value` refers to.
pub(super) fn names(value: &Value) -> Vec<String> {
    let texts = data::walk(value).filter_map(|(_, inner)| inner.as_str());
    texts.flat_map(|text| VARIABLE.captures_iter(text)).map(|found| found[1].to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_lone_variable_keeps_its_type_and_an_id_cannot_leave_its_segment() {
        let mut variables = Variables::new(&"https://shop.example/".parse().unwrap());
        variables.set("id", json!(7));
        variables.set("slug", json!("../admin?x"));
        assert_eq!(
            variables.fill(&json!({"a": "{{ id }}", "b": "no. {{id}}"})),
            json!({"a": 7, "b": "no. 7"})
        );
        assert_eq!(
            variables.fill_url("{{target}}/notes/{{slug}}"),
            "https://shop.example/notes/..%2Fadmin%3Fx"
        );
    }
}
