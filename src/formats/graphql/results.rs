//! Refusals that a GraphQL API gives as results. The standard knows only `errors`; the rest is custom.

use serde_json::Value;

use crate::formats::graphql;
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::{self, Words};

/// Queries for the caller's own account.
const VIEWERS: &[&str] =
    &["me", "viewer", "whoami", "current user", "current account", "authenticated item", "active customer"];

/// Whether `answer` turns `query` down: in `errors`, in a payload's own terms, or by knowing no caller.
pub(crate) fn is_refusal(query: &str, answer: &Value) -> bool {
    let mutates = || !graphql::mutations(query).is_empty();
    graphql::has_failed(answer)
        || has_no_viewer(answer)
        || results(answer).any(|(_, result)| is_error_type(result) || (reports_failure(result) && mutates()))
}

/// Whether a refusal is for want of a signed-in caller.
pub(crate) fn wants_sign_in(answer: &Value) -> bool {
    let says_so = pattern!(
        r"unauthenticated|unauthori[sz]ed|not.(authenticated|authori[sz]ed)|\bforbidden|(access|permission).denied|(not|must be|need to be|to) (logged|signed|log|sign).?in|(login|authentication).required|(not|n't) have (permission|access)"
    );
    let in_payload = results(answer).any(|(_, result)| says_so.is_match(&result.to_string()));
    has_no_viewer(answer) || in_payload || says_so.is_match(&answer["errors"].to_string())
}

/// Whether the server knows no such query, as one says that shows each caller only what it may ask.
pub(crate) fn hides_query(answer: &Value) -> bool {
    let says_so = pattern!(r"\bfield\W+\w+\W.{0,30}\btype\W+\w*query");
    answer["data"].is_null() && says_so.is_match(&answer["errors"].to_string())
}

fn results(answer: &Value) -> impl Iterator<Item = (&String, &Value)> {
    answer["data"].as_object().into_iter().flatten()
}

fn has_no_viewer(answer: &Value) -> bool {
    results(answer).any(|(field, result)| result.is_null() && Words::of(field).is_any(VIEWERS))
}

/// The member of a union that stands for failure. A stored object has an id, whatever its type is called.
fn is_error_type(result: &Value) -> bool {
    let name = result["__typename"].as_str().unwrap_or_default();
    result["id"].is_null() && pattern!(r"(errors?|exception|problem|failure|^operationinfo)$").is_match(name)
}

fn reports_failure(payload: &Value) -> bool {
    let says_so = |(key, value): (&String, &Value)| match value {
        Value::Bool(flag) => !flag && Words::of(key).is_any(&["success", "successful", "ok"]),
        Value::Array(items) => !items.is_empty() && ends_in_error(key),
        Value::Object(members) => !members.is_empty() && ends_in_error(key),
        Value::String(text) => !text.is_empty() && ends_in_error(key),
        Value::Null | Value::Number(_) => false,
    };
    payload["id"].is_null() && payload.as_object().into_iter().flatten().any(says_so)
}

fn ends_in_error(key: &str) -> bool {
    words::stems(key).last().is_some_and(|last| last == "error")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn refusals_are_told_from_results() {
        for (result, is_refused) in [
            (json!({"success": false}), true),
            (json!({"note": null, "userErrors": [{"field": ["title"], "message": "is blank"}]}), true),
            (json!({"__typename": "NameTakenError", "message": "Taken."}), true),
            (json!({"success": true, "errors": null, "userErrors": []}), false),
            (json!({"id": 4, "success": false, "error": "The build failed."}), false),
            (json!({"__typename": "LoggedError", "id": 4}), false),
            (Value::Null, false),
        ] {
            assert_eq!(
                is_refusal("mutation { add }", &json!({"data": {"add": result}})),
                is_refused,
                "{result}"
            );
        }
        assert!(!is_refusal("{ lastBuild }", &json!({"data": {"lastBuild": {"success": false}}})));
    }

    #[test]
    fn a_null_viewer_or_a_closed_field_wants_a_credential() {
        let error = |message: &str| json!({"data": null, "errors": [{"message": message}]});
        for (answer, is_wanted) in [
            (json!({"data": {"viewer": null}}), true),
            (error("You must be logged in."), true),
            (error("You do not have permission to perform this action"), true),
            (error("Note matching query does not exist."), false),
            (json!({"data": {"note": null}}), false),
        ] {
            assert_eq!(is_refusal("{ a }", &answer) && wants_sign_in(&answer), is_wanted, "{answer}");
        }
    }

    #[test]
    fn a_query_that_the_server_does_not_know_is_told_from_a_wrong_selection() {
        for (message, is_hidden) in [
            ("Cannot query field \"jars\" on type \"Query\".", true),
            ("field 'jars' not found in type: 'query_root'", true),
            ("Field 'jars' doesn't exist on type 'Query'", true),
            ("Cannot query field \"lid\" on type \"Jar\".", false),
        ] {
            assert_eq!(hides_query(&json!({"errors": [{"message": message}]})), is_hidden, "{message}");
        }
    }
}
