//! ASP.NET Core's validation problem details, and the `ModelState` of its predecessor.

use super::{Body, Problem, by_field};
use crate::formats::text::pattern::pattern;

pub(super) fn read(body: &Body) -> Vec<Problem> {
    let root = body.root;
    let map = if root["title"].is_string() && root["status"].is_u64() {
        &root["errors"]
    } else {
        &root["ModelState"]
    };
    let problems = by_field(map, &[]);
    // Where the body could not be read, the action's parameter is also called missing, and that is no field.
    let unread: Vec<Problem> = problems.iter().filter_map(of_conversion).collect();
    if unread.is_empty() { problems } else { unread }
}

fn of_conversion(problem: &Problem) -> Option<Problem> {
    let converted =
        pattern!(r"could not be converted to (?:System\.Nullable`1\[)?(?:\w+\.)*?(\w+)(?:\]|`|\. |\.$)");
    let kind = match converted.captures(&problem.text)?.get(1)?.as_str() {
        "Guid" => "uuid",
        "Decimal" | "Double" | "Single" => "number",
        "DateOnly" => "date",
        "DateTimeOffset" => "date-time",
        other => other,
    };
    Some(Problem { text: format!("must be a valid {kind}"), ..problem.clone() })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::summary;

    #[test]
    fn reads_annotations_and_failed_conversions() {
        let details = |errors| json!({"title": "One or more validation errors occurred.", "status": 400, "errors": errors});
        let too_long = "The field Code must be a string or array type with a maximum length of '4'.";
        let annotated = json!({"Title": ["The Title field is required."], "Shelf.Code": [too_long]});
        assert_eq!(summary(details(annotated)), ["Title Missing", "Shelf.Code TooLarge(Some(4))"]);
        let unread = json!({"book": ["The book field is required."],
        "$.pages": ["The JSON value could not be converted to System.Int32. Path: $.pages | LineNumber: 0."]});
        assert_eq!(summary(details(unread)), ["pages Expected(Integer)"]);
    }
}
