//! JSON or YAML text as a `serde_json::Value`, with bounded nesting and alias expansion.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde_json::{Map, Value};

/// How many times its own size a YAML text may grow through aliases.
const MAX_GROWTH: usize = 20;
/// What a small text may grow to regardless, in bytes.
const MIN_BUDGET: usize = 1 << 20;
/// Far more than the parsers allow, since a bracket in prose need not be closed.
const MAX_OPEN_BRACKETS: usize = 2000;
const TOO_DEEP: &str = "recursion limit exceeded";
const ALIASES_EXPAND: &str = "its aliases expand too far";

#[derive(Debug, thiserror::Error)]
pub(crate) enum DataError {
    #[error("not valid JSON: {0}")]
    Json(#[from] serde_json::Error),
    #[error("not valid YAML: {0}")]
    Yaml(#[from] yaml_serde::Error),
    #[error("nested too deeply")]
    TooDeep,
}

impl DataError {
    /// The limit of our own that the text ran into, as a clause. Such a text may well be valid.
    pub(crate) fn limit(&self) -> Option<&'static str> {
        // The parsers tell their limits from syntax errors only in words.
        let message = self.to_string();
        if matches!(self, Self::TooDeep) || message.contains(TOO_DEEP) {
            return Some("it is nested more than 128 levels deep");
        }
        (message.contains(ALIASES_EXPAND) || message.contains("repetition limit exceeded"))
            .then_some(ALIASES_EXPAND)
    }
}

/// Reads JSON, or else YAML 1.2. Both parsers stop at 128 levels of nesting.
///
/// Almost any prose is a YAML string, so check the shape of the result.
pub(crate) fn parse(text: &str) -> Result<Value, DataError> {
    let text = text.trim_start_matches('\u{feff}');
    match serde_json::from_str(text) {
        Ok(value) => Ok(value),
        // YAML would accept trailing commas and the like, which no JSON client does.
        Err(error) if text.trim_start().starts_with(['{', '[']) => Err(error.into()),
        Err(_) if opens_too_many_brackets(text) || hides_deep_nesting(text) => Err(DataError::TooDeep),
        Err(_) => {
            let budget = Cell::new(text.len().saturating_mul(MAX_GROWTH).max(MIN_BUDGET));
            Ok(Yaml { budget: &budget }.deserialize(yaml_serde::Deserializer::from_str(text))?)
        }
    }
}

/// The YAML scanner takes time quadratic in the depth of brackets, and scans all the text before depth is checked.
fn opens_too_many_brackets(text: &str) -> bool {
    let mut open = 0_usize;
    text.bytes().any(|byte| {
        match byte {
            b'[' | b'{' => open += 1,
            b']' | b'}' => open = open.saturating_sub(1),
            _ => {}
        }
        open > MAX_OPEN_BRACKETS
    })
}

/// A closing bracket in a string or a comment misleads the count, but not a parser that stops at its depth limit.
/// That one is stricter than ours about syntax, so its other errors say nothing.
fn hides_deep_nesting(text: &str) -> bool {
    let first_error = || saphyr_parser::Parser::new_from_str(text).find_map(Result::err);
    text.matches(['[', '{']).nth(MAX_OPEN_BRACKETS).is_some()
        && first_error().is_some_and(|error| error.info() == TOO_DEEP)
}

/// Escapes one key for use in a JSON pointer.
pub(crate) fn pointer_token(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

/// A string as it is, anything else as JSON text.
pub(crate) fn plain_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Every value inside `root`, itself included, with its JSON pointer, shallowest first.
pub(crate) fn walk(root: &Value) -> impl Iterator<Item = (String, &Value)> {
    let mut queue = std::collections::VecDeque::from([(String::new(), root)]);
    std::iter::from_fn(move || {
        let (pointer, value) = queue.pop_front()?;
        match value {
            Value::Object(map) => {
                queue.extend(
                    map.iter().map(|(key, child)| (format!("{pointer}/{}", pointer_token(key)), child)),
                );
            }
            Value::Array(items) => {
                queue.extend(
                    items.iter().enumerate().map(|(index, child)| (format!("{pointer}/{index}"), child)),
                );
            }
            _ => {}
        }
        Some((pointer, value))
    })
}

/// The last key of a JSON pointer, unescaped.
pub(crate) fn last_key(pointer: &str) -> String {
    pointer.rsplit('/').next().unwrap_or_default().replace("~1", "/").replace("~0", "~")
}

/// Builds JSON from YAML: any key becomes a string, tags are dropped and `<<` is merged.
#[derive(Clone, Copy)]
struct Yaml<'a> {
    budget: &'a Cell<usize>,
}

impl Yaml<'_> {
    fn spend<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        let left = self.budget.get().checked_sub(bytes).ok_or_else(|| E::custom(ALIASES_EXPAND))?;
        self.budget.set(left);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Yaml<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        self.spend(size_of::<u64>())?;
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Yaml<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any YAML value")
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i128<E>(self, value: i128) -> Result<Value, E> {
        Ok((value as f64).into())
    }

    fn visit_u128<E>(self, value: u128) -> Result<Value, E> {
        Ok((value as f64).into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<Value, E> {
        self.spend(value.len())?;
        Ok(value.into())
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = sequence.next_element_seed(self)? {
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut map = Map::new();
        while let Some((key, value)) = entries.next_entry_seed(self, self)? {
            match (plain_text(&key), value) {
                (key, Value::Object(base)) if key == "<<" => merge(&mut map, base),
                (key, Value::Array(bases)) if key == "<<" => {
                    for base in bases {
                        if let Value::Object(base) = base {
                            merge(&mut map, base);
                        }
                    }
                }
                (key, value) => {
                    map.insert(key, value);
                }
            }
        }
        Ok(map.into())
    }

    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<Value, A::Error> {
        let (de::IgnoredAny, content) = tagged.variant()?;
        content.newtype_variant_seed(self)
    }
}

fn merge(map: &mut Map<String, Value>, base: Map<String, Value>) {
    for (key, value) in base {
        map.entry(key).or_insert(value);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn yaml_is_read_as_version_1_2_with_string_keys() {
        let value = parse("200: NO\non: 2026-01-01\nbig: 99999999999999999999\ntagged: !x 1").unwrap();
        assert_eq!(value, json!({"200": "NO", "on": "2026-01-01", "big": 1e20, "tagged": 1}));
    }

    #[test]
    fn merge_keys_yield_to_own_keys() {
        let value = parse("a: &a {x: 1, y: 1}\nb: {y: 2, <<: *a}\nc: {<<: [*a], x: 3}").unwrap();
        assert_eq!((&value["b"], &value["c"]), (&json!({"x": 1, "y": 2}), &json!({"x": 3, "y": 1})));
    }

    #[test]
    fn broken_json_is_not_rescued_as_yaml() {
        assert!(matches!(parse("{\"a\": 1,}"), Err(DataError::Json(_))));
        assert_eq!(parse("\u{feff}{\"a\": 1}").unwrap(), json!({"a": 1}));
    }

    #[test]
    fn bombs_are_refused() {
        let wide = format!("a: &a {}\nb: [{}]", "x".repeat(50_000), "*a,".repeat(100));
        assert!(parse(&wide).unwrap_err().to_string().contains("expand too far"));
        assert!(parse(&format!("a: {}{}", "[".repeat(500), "]".repeat(500))).is_err());
        assert!(parse(&"[".repeat(500)).is_err());
    }

    #[test]
    fn depth_is_seen_behind_quoted_and_commented_brackets() {
        for level in ["[\"]\", ", "[']', ", "[ # ]\n  ", "{\"}\": "] {
            let text = format!("a: {}", level.repeat(5000));
            assert!(matches!(parse(&text), Err(DataError::TooDeep)), "{level}");
        }
        let flat = parse(&"- [\"]\", {a: '['}]\n".repeat(5000)).unwrap();
        assert_eq!(flat[4999], json!(["]", {"a": "["}]));
    }

    #[test]
    fn a_walk_gives_pointers_that_resolve() {
        let value = json!({"a/b": [1, {"~": 2}], "c": 3});
        assert_eq!(walk(&value).filter(|(pointer, found)| value.pointer(pointer) == Some(found)).count(), 6);
        assert_eq!(last_key("/x/a~1b"), "a/b");
    }
}
