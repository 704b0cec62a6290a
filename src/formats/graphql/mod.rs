//! GraphQL over HTTP: a schema's fields, whether a request reads or writes, and the errors in an answer.

mod describe;
mod field;
pub(crate) mod results;
mod selection;
#[cfg(test)]
mod tests;
mod types;

use serde_json::Value;

pub(crate) use self::describe::describe;
pub(crate) use self::field::{EXTENSION, Field};
pub(crate) use self::types::INTROSPECTION;
use crate::formats::text::pattern::pattern;

/// The query of a request body, if it is a GraphQL request.
pub(crate) fn query_in(body: &Value) -> Option<&str> {
    let opening = pattern!(r"^\s*(#.*\s*)*(\{\s*[a-z_.#]|(query|mutation|subscription|fragment)\b[^{]*\{)");
    body["query"].as_str().filter(|query| opening.is_match(query))
}

/// The first field of each mutation in a document. Empty if it only reads.
pub(crate) fn mutations(document: &str) -> Vec<String> {
    let tokens = pattern!(r#"(?s)""".*?"""|"(?:\\.|[^"\\])*"|#[^\n]*|[a-z_][a-z0-9_]*\s*:?|[{}()]"#);
    let (mut fields, mut depth, mut in_arguments, mut awaits_field) = (Vec::new(), 0_usize, false, false);
    for token in tokens.find_iter(document).map(|token| token.as_str().trim_end()) {
        match token {
            "(" | ")" => in_arguments = token == "(",
            _ if in_arguments || token.starts_with(['"', '#']) || token.ends_with(':') => {}
            "{" => depth += 1,
            "}" => depth = depth.saturating_sub(1),
            "mutation" if depth == 0 => awaits_field = true,
            field if depth == 1 && std::mem::take(&mut awaits_field) => fields.push(field.to_owned()),
            _ => {}
        }
    }
    fields
}

/// Whether an answer has the form of a GraphQL result, successful or not.
pub(crate) fn is_result(answer: &Value) -> bool {
    let known = |key: &String| matches!(key.as_str(), "data" | "errors" | "extensions");
    answer.as_object().is_some_and(|members| members.keys().all(known))
        && (answer["data"].is_object() || has_errors(answer))
}

pub(crate) fn has_errors(answer: &Value) -> bool {
    answer["errors"][0]["message"].is_string()
}

/// Whether the field that was called ran, and its result was lost to errors in subfields that may not be null.
pub(crate) fn has_lost_result(answer: &Value) -> bool {
    has_failed(answer)
        && answer["errors"].as_array().into_iter().flatten().all(|error| error["path"].get(1).is_some())
}

/// Whether an error kept a field that was called from giving its result. One about a subfield leaves the rest good.
pub(crate) fn has_failed(answer: &Value) -> bool {
    let is_about_subfield = |error: &Value| {
        error["path"].get(1).is_some()
            && error["path"][0].as_str().is_some_and(|field| !answer["data"][field].is_null())
    };
    has_errors(answer) && !answer["errors"].as_array().into_iter().flatten().all(is_about_subfield)
}
