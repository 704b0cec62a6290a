//! How a parameter or a form's field is written: `style` and `explode`, or Swagger's `collectionFormat`.

use oas3::spec::ParameterStyle;
use serde::Deserialize;
use serde_json::Value;

use super::Location;
use crate::formats::text::data::{self, last_key, plain_text};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    /// A pair for each item or member: `tag=a&tag=b`.
    Exploded,
    /// One value, with this between its items, or between its keys and values.
    Joined(char),
    /// One value, with members as `key=value`.
    Assigned,
    /// `filter[state]=open`.
    DeepObject,
    /// In a path, after a dot.
    Label,
    /// In a path, after `;name=`.
    Matrix,
    /// The parameter has `content` in place of a schema.
    Json,
    /// JSON that is the whole query string.
    JsonQuery,
}

impl Style {
    /// The style that a parameter or an encoding object states or implies.
    pub(super) fn of(owner: &Value, location: Location) -> Self {
        let is_form = matches!(location, Location::Query | Location::Cookie);
        let content = owner["content"].as_object().and_then(|content| content.keys().next());
        let is_json = content.is_some_and(|media_type| media_type.contains("json"));
        let is_exploded = owner["explode"].as_bool();
        match (ParameterStyle::deserialize(&owner["style"]).ok(), owner["collectionFormat"].as_str()) {
            _ if is_json && owner["in"] == "querystring" => Self::JsonQuery,
            _ if is_json => Self::Json,
            (_, Some("multi")) => Self::Exploded,
            (Some(ParameterStyle::DeepObject), _) => Self::DeepObject,
            (Some(ParameterStyle::Label), _) => Self::Label,
            (Some(ParameterStyle::Matrix), _) => Self::Matrix,
            _ if is_exploded == Some(true) && is_form => Self::Exploded,
            _ if is_exploded == Some(true) => Self::Assigned,
            (Some(ParameterStyle::SpaceDelimited), _) | (_, Some("ssv")) => Self::Joined(' '),
            (Some(ParameterStyle::PipeDelimited), _) | (_, Some("pipes")) => Self::Joined('|'),
            (_, Some("tsv")) => Self::Joined('\t'),
            // Only Swagger writes `type` on the parameter, and its default is `csv`.
            _ if is_form && is_exploded.is_none() && owner["type"] != "array" => Self::Exploded,
            _ => Self::Joined(','),
        }
    }

    /// The names and texts that stand for `value`, before any percent-encoding. An empty name is no name.
    pub(crate) fn pairs(self, name: &str, value: &Value) -> Vec<(String, String)> {
        let one = |text: String| vec![(name.to_owned(), text)];
        let joined = |texts: Vec<String>, separator: char| one(texts.join(&separator.to_string()));
        let separator = if let Self::Joined(separator) = self { separator } else { ',' };
        match (self, value) {
            (Self::Json, _) => one(value.to_string()),
            (Self::JsonQuery, _) => vec![(String::new(), value.to_string())],
            (Self::DeepObject, _) => bracketed(name, value),
            (Self::Exploded, Value::Array(items)) => {
                items.iter().flat_map(|item| one(plain_text(item))).collect()
            }
            (Self::Exploded, Value::Object(members)) => {
                members.iter().flat_map(|(key, member)| self.pairs(key, member)).collect()
            }
            (Self::Assigned, Value::Object(members)) => joined(
                members.iter().map(|(key, member)| format!("{key}={}", plain_text(member))).collect(),
                ',',
            ),
            (_, Value::Object(members)) => joined(
                members.iter().flat_map(|(key, member)| [key.clone(), plain_text(member)]).collect(),
                separator,
            ),
            (_, Value::Array(items)) => joined(items.iter().map(plain_text).collect(), separator),
            _ => one(plain_text(value)),
        }
    }

    /// What a path has before the value of its variable `name`.
    pub(super) fn prefix(self, name: &str) -> String {
        match self {
            Self::Label => ".".to_owned(),
            Self::Matrix => format!(";{name}="),
            _ => String::new(),
        }
    }
}

fn bracketed(name: &str, value: &Value) -> Vec<(String, String)> {
    let leaves = data::walk(value).filter(|(_, leaf)| !leaf.is_object() && !leaf.is_array());
    let key = |pointer: String| {
        pointer.split('/').skip(1).fold(name.to_owned(), |key, step| format!("{key}[{}]", last_key(step)))
    };
    leaves.map(|(pointer, leaf)| (key(pointer), plain_text(leaf))).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn lists_and_objects_are_written_as_each_style_says() {
        let values = [json!(["a", "b"]), json!({"x": 1, "y": 2})];
        for (location, parameter, expected) in [
            (Location::Query, json!({}), ["p=a&p=b", "x=1&y=2"]),
            (Location::Query, json!({"explode": false}), ["p=a,b", "p=x,1,y,2"]),
            (Location::Query, json!({"style": "pipeDelimited"}), ["p=a|b", "p=x|1|y|2"]),
            (
                Location::Query,
                json!({"style": "deepObject", "explode": true}),
                ["p[0]=a&p[1]=b", "p[x]=1&p[y]=2"],
            ),
            (Location::Query, json!({"type": "array"}), ["p=a,b", "p=x,1,y,2"]),
            (
                Location::Query,
                json!({"content": {"application/json": {}}}),
                [r#"p=["a","b"]"#, r#"p={"x":1,"y":2}"#],
            ),
            (Location::Header, json!({}), ["p=a,b", "p=x,1,y,2"]),
            (Location::Header, json!({"explode": true}), ["p=a,b", "p=x=1,y=2"]),
        ] {
            let written = values.each_ref().map(|value| {
                let pairs = Style::of(&parameter, location).pairs("p", value);
                pairs.iter().map(|(name, text)| format!("{name}={text}")).collect::<Vec<_>>().join("&")
            });
            assert_eq!(written, expected, "{parameter}");
        }
    }
}
