//! JSON or YAML text as a `serde_json::Value`, with bounded nesting and alias expansion.

use serde_json::Value;

use super::yaml::{self, YamlError};

#[derive(Debug, thiserror::Error)]
pub(crate) enum DataError {
    #[error("not valid JSON: {0}")]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Yaml(#[from] YamlError),
}

impl DataError {
    /// The limit of our own that the text ran into, as a clause. Such a text may well be valid.
    pub(crate) fn limit(&self) -> Option<String> {
        match self {
            // serde_json tells its limit from a syntax error only in words.
            Self::Json(error) if error.to_string().contains("recursion limit") => {
                Some(YamlError::TooDeep.to_string())
            }
            Self::Yaml(limit @ (YamlError::TooDeep | YamlError::AliasesExpand)) => Some(limit.to_string()),
            Self::Json(_) | Self::Yaml(YamlError::Invalid(_)) => None,
        }
    }
}

/// Reads JSON, or else YAML.
///
/// Almost any prose is a YAML string, so check the shape of the result.
pub(crate) fn parse(text: &str) -> Result<Value, DataError> {
    let text = text.trim_start_matches('\u{feff}');
    match serde_json::from_str(text) {
        Ok(value) => Ok(value),
        // YAML would accept trailing commas and the like, which no JSON client does.
        Err(error) if text.trim_start().starts_with(['{', '[']) => Err(error.into()),
        Err(_) => Ok(yaml::parse(text)?),
    }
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
    fn yaml_is_read_as_people_indent_it() {
        let value =
            parse("a:\n  text: \"one\n  two\"\n  list: [1,\n  0x10, 1e3, .5, 007, '7', !!str 7, ~, +3]")
                .unwrap();
        assert_eq!(
            value,
            json!({"a": {"text": "one two", "list": [1, 16, 1000.0, 0.5, "007", "7", "7", null, 3]}})
        );
        assert!(parse("a: 1\n---\nb: 2").is_err() && parse("a: *nowhere").is_err());
    }

    #[test]
    fn yaml_may_end_anywhere_and_a_comma_may_touch_a_tag() {
        assert_eq!(parse("a: |-\n  last line").unwrap(), json!({"a": "last line"}));
        assert!(parse("a: \"cut off\\").is_err());
        assert_eq!(parse("a: [!x, !<y,z>, 1]").unwrap(), json!({"a": [null, null, 1]}));
        assert_eq!(parse("a: =,!=,<\nb: 'Hi!, you'").unwrap(), json!({"a": "=,!=,<", "b": "Hi!, you"}));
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
            assert!(matches!(parse(&text), Err(DataError::Yaml(YamlError::TooDeep))), "{level}");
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
