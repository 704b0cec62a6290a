//! GraphQL over HTTP: whether a request reads or writes, and the errors in an answer.

use serde_json::Value;

use super::pattern::pattern;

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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn mutations_are_told_from_queries_that_mention_them() {
        assert_eq!(
            mutations("# a\nmutation Add($in: In = {a: 1}) { made: addNote(input: $in) { id } }"),
            ["addNote"]
        );
        assert_eq!(mutations("query A { a } mutation{ drop }"), ["drop"]);
        assert!(
            mutations("{ mutation search(text: \"} mutation { x\") { id } } # mutation { y }").is_empty()
        );
    }

    #[test]
    fn a_search_body_is_not_graphql() {
        assert!(query_in(&json!({"query": "{ notes { id } }"})).is_some());
        assert!(
            query_in(&json!({"query": "query planning"})).is_none()
                && query_in(&json!({"query": "{\"a\": 1}"})).is_none()
        );
    }
}
