//! Zod: its issues, also as JSON inside a message (tRPC, MCP), and its flattened, formatted and printed forms.

use serde_json::Value;

use super::{Body, Problem, describe, dotted, items, text};
use crate::formats::text::data::plain_text;
use crate::formats::text::pattern::pattern;

pub(super) fn read(body: &Body) -> Vec<Problem> {
    let embedded: Vec<Value> = body.messages.iter().filter_map(|message| list_in(message)).collect();
    let issues = body.objects_with(&["code", "path"]).into_iter().chain(embedded.iter().flat_map(items));
    let mut problems: Vec<Problem> = issues.filter(|issue| is_issue(issue)).flat_map(of_issue).collect();
    for flattened in body.objects_with(&["formErrors", "fieldErrors"]) {
        let fields = flattened["fieldErrors"].as_object().into_iter().flatten();
        problems.extend(fields.filter_map(|(field, messages)| Problem::new(field, messages[0].as_str()?)));
    }
    if let Some((top, _)) = body.values.iter().find(|(_, value)| value["_errors"].is_array()) {
        problems.extend(body.values.iter().filter_map(|(pointer, value)| {
            Problem::new(pointer.strip_prefix(top.as_str())?, value["_errors"][0].as_str()?)
        }));
    }
    let printed =
        body.messages.iter().flat_map(|message| pattern!(r"✖ (.+)\n +→ at (\S+)").captures_iter(message));
    problems.extend(printed.filter_map(|found| Problem::new(&found[2], &found[1])));
    problems
}

fn list_in(message: &str) -> Option<Value> {
    let start = pattern!(r"\[\s*\{").find(message)?.start();
    serde_json::Deserializer::from_str(&message[start..]).into_iter().next()?.ok()
}

fn is_issue(issue: &Value) -> bool {
    issue["path"].is_array()
        && pattern!("^(invalid_|too_|unrecognized_keys|not_multiple|custom)").is_match(text(issue, "code"))
}

fn of_issue(issue: &Value) -> Vec<Problem> {
    let path = dotted(&issue["path"]);
    if issue["code"] == "unrecognized_keys" {
        let unwanted = |key| Problem::new(&format!("{path}.{}", plain_text(key)), "is not allowed");
        return items(&issue["keys"]).filter_map(unwanted).collect();
    }
    // The message of a missing field does not say its type.
    let expected = issue["expected"].as_str().map(|kind| format!("; expected {kind}")).unwrap_or_default();
    Problem::new(&path, &format!("{}{expected}", describe(issue))).into_iter().collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::summary;

    #[test]
    fn reads_issues_in_a_body_and_in_a_message() {
        let issues = json!([
        {"code": "invalid_type", "expected": "number", "received": "undefined", "path": ["a", 0], "message": "Required"},
        {"code": "unrecognized_keys", "keys": ["b"], "path": [], "message": "Unrecognized key: \"b\""},
        {"code": "too_small", "path": ["c"], "message": "Too small: expected string to have >=3 characters"}]);
        let expected = ["a.0 Missing", "b Unwanted", "c TooSmall(Some(3))"];
        assert_eq!(summary(json!({"error": {"issues": issues}})), expected);
        assert_eq!(summary(json!(format!("Invalid arguments for tool add: {issues:#}"))), expected);
    }

    #[test]
    fn reads_the_forms_made_for_display() {
        for body in [
            json!({"error": {"formErrors": [], "fieldErrors": {"title": ["Required"]}}}),
            json!({"errors": {"_errors": [], "title": {"_errors": ["Required"]}}}),
            json!("✖ Invalid input: expected string, received undefined\n  → at title"),
        ] {
            assert_eq!(summary(body), ["title Missing"]);
        }
    }
}
