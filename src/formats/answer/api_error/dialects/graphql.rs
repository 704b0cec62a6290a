//! GraphQL: the reference implementation's messages about variables and arguments, and a payload's `userErrors`.

use super::{Body, Problem, describe, dotted, items, text};
use crate::formats::text::pattern::pattern;

pub(super) fn read(body: &Body) -> Vec<Problem> {
    let in_payload =
        body.values.iter().filter(|(pointer, it)| pointer.starts_with("/data/") && it["field"].is_array());
    let mut problems: Vec<Problem> = in_payload
        .filter_map(|(_, error)| Problem::new(&dotted(&error["field"]), &describe(error)))
        .collect();
    problems.extend(items(&body.root["errors"]).filter_map(|error| of_message(text(error, "message"))));
    problems
}

/// JavaScript servers write double quotes, and Python ones single.
fn of_message(message: &str) -> Option<Problem> {
    let absent =
        pattern!(r#"(?:^Variable ["']\$|argument ["'])(\w+)["'] of (?:required )?type .* not provided"#);
    if let Some(found) = absent.captures(message) {
        return Problem::new(&found[1], "is required");
    }
    let invalid =
        pattern!(r#"^Variable ["']\$(\w+)["'] got invalid value .*?(?: at ["']([\w.\[\]]+)["'])?; (.*)"#);
    let found = invalid.captures(message)?;
    let (path, reason) = (found.get(2).map_or(&found[1], |path| path.as_str()), &found[3]);
    if let Some(inner) =
        pattern!(r#"^Field ["'](\w+)["'] (of required type|is not defined)"#).captures(reason)
    {
        let complaint = if inner[2].starts_with("of") { "is required" } else { "is not allowed" };
        return Problem::new(&format!("{path}.{}", &inner[1]), complaint);
    }
    let scalar = pattern!(r"^(\w+) cannot represent").captures(reason);
    Problem::new(
        path,
        &scalar.map_or_else(|| "is invalid".to_owned(), |it| format!("must be a valid {}", &it[1])),
    )
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::summary;

    #[test]
    fn reads_refused_variables() {
        for (message, expected) in [
            (
                r#"Field "add" argument "title" of type "String!" is required, but it was not provided."#,
                "title Missing",
            ),
            (
                "Variable '$data' got invalid value {}; Field 'name' of required type 'String!' was not provided.",
                "data.name Missing",
            ),
            (
                r#"Variable "$in" got invalid value "x" at "in.size"; Int cannot represent non-integer value: "x""#,
                "in.size Expected(Integer)",
            ),
        ] {
            assert_eq!(summary(json!({"errors": [{"message": message}]})), [expected]);
        }
    }

    #[test]
    fn reads_the_errors_of_a_payload() {
        let listed = json!({"userErrors": [{"field": ["input", "title"], "message": "can't be blank"}]});
        assert_eq!(summary(json!({"data": {"add": listed}})), ["input.title Missing"]);
        let mapped =
            json!({"success": false, "errors": {"pin": [{"message": "It is too short.", "code": "short"}]}});
        assert_eq!(summary(json!({"data": {"join": mapped}})), ["pin TooSmall(None)"]);
    }
}
