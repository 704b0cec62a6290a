//! Joi: its details, and its messages, which open with the quoted field (hapi, celebrate).

use super::{Body, Problem, dotted, text};
use crate::formats::text::pattern::pattern;

pub(super) fn read(body: &Body) -> Vec<Problem> {
    let details = body.objects_with(&["path", "type", "context"]);
    if !details.is_empty() {
        return details
            .iter()
            .filter_map(|it| Problem::new(&dotted(&it["path"]), text(it, "message")))
            .collect();
    }
    let opening =
        pattern!(r#"(?:^|[.,] )"([\w.\[\]-]+)" (is required|is not allowed|must|length must|with value)"#);
    let mut problems = Vec::new();
    for message in body.messages {
        for (found, rest) in opening.captures_iter(message).zip(opening.split(message).skip(1)) {
            problems.extend(Problem::new(&found[1], &format!("{}{rest}", &found[2])));
        }
    }
    problems
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::summary;

    #[test]
    fn reads_details_and_messages() {
        let detail = json!({"message": "\"a\" is not allowed to be empty", "path": ["a"], "type": "string.empty", "context": {}});
        assert_eq!(summary(json!({"details": [detail]})), ["a Missing"]);
        let message =
            r#""a.b" must be one of [x, y]. "c" with value "q" fails to match the required pattern: /^z$/"#;
        assert_eq!(summary(json!({"message": message})), ["a.b OneOf([x, y])", "c Pattern(^z$)"]);
    }
}
