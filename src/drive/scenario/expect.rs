//! What a step expects of its answer: a closed set of matchers.

use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use serde_json_path::JsonPath;

use super::template::Variables;
use crate::drive::input::Parsed;
use crate::formats::text::data::plain_text;

const LONGEST_SHOWN: usize = 200;

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Expect {
    /// Without it, any success will do.
    pub status: Option<u16>,
    #[serde(default)]
    json: Vec<Matcher>,
}

/// Met if a value at `path` meets all that is stated. With nothing stated, the value must exist.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Matcher {
    path: Parsed<JsonPath>,
    equals: Option<Value>,
    /// A part of a string, or an item of a list.
    contains: Option<Value>,
    /// A regular expression.
    matches: Option<Parsed<Regex>>,
    /// `false` turns the matcher round: no such value may be there.
    exists: Option<bool>,
}

impl Expect {
    /// Everything in it that may hold variables.
    pub(super) fn values(&self) -> Value {
        self.json.iter().flat_map(|matcher| [&matcher.equals, &matcher.contains]).flatten().cloned().collect()
    }

    /// One sentence for each matcher that `answer` does not meet.
    pub fn mismatches(&self, answer: &Value, variables: &Variables) -> Vec<String> {
        self.json.iter().filter_map(|matcher| matcher.mismatch(answer, variables)).collect()
    }
}

impl Matcher {
    fn mismatch(&self, answer: &Value, variables: &Variables) -> Option<String> {
        let path = &self.path.0;
        let found = path.query(answer).all();
        let [equals, contains] =
            [&self.equals, &self.contains].map(|wanted| wanted.as_ref().map(|value| variables.fill(value)));
        let fits = |value: &&&Value| {
            equals.as_ref().is_none_or(|wanted| is_same(value, wanted))
                && contains.as_ref().is_none_or(|part| holds(value, part))
                && self.matches.as_ref().is_none_or(|pattern| pattern.is_match(&plain_text(value)))
        };
        // Never cut: half a secret would slip past the scrubber.
        let shown = |value: &Value| {
            Some(value.to_string())
                .filter(|text| text.len() <= LONGEST_SHOWN)
                .unwrap_or("a long value".into())
        };
        match (found.iter().find(fits), self.exists.unwrap_or(true), found.first()) {
            (Some(_), true, _) | (None, false, _) => None,
            (Some(value), false, _) => {
                Some(format!("{path} is {}, which should not be there.", shown(value)))
            }
            (None, true, Some(value)) => {
                Some(format!("{path} is {}, which is not what was expected.", shown(value)))
            }
            (None, true, None) => Some(format!("{path} is not in the answer.")),
        }
    }
}

/// `2` and `2.0` are one number.
fn is_same(a: &Value, b: &Value) -> bool {
    a == b || ((a.is_f64() || b.is_f64()) && a.as_f64() == b.as_f64())
}

fn holds(value: &Value, part: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| is_same(item, part)),
        other => plain_text(other).contains(&plain_text(part)),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_unmet_matcher_is_named() {
        let expect: Expect = serde_json::from_value(json!({"json": [
            {"path": "$.items[*].n", "equals": 2.0},
            {"path": "$.tags", "contains": "b"},
            {"path": "$.state", "matches": "^done$"},
            {"path": "$.gone"},
            {"path": "$.tags[0]", "exists": false},
        ]}))
        .unwrap();
        let answer = json!({"items": [{"n": 1}, {"n": 2}], "tags": ["a", "b"], "state": "open"});
        let mismatches =
            expect.mismatches(&answer, &Variables::new(&"https://shop.example".parse().unwrap()));
        assert_eq!(
            mismatches,
            [
                r#"$.state is "open", which is not what was expected."#,
                "$.gone is not in the answer.",
                r#"$.tags[0] is "a", which should not be there."#
            ]
        );
    }
}
