//! Go: go-playground's validator, as Gin and Echo pass it on, and the errors of `encoding/json`.

use super::{Body, Problem};
use crate::formats::text::pattern::pattern;

pub(super) fn read(body: &Body) -> Vec<Problem> {
    // Both name the field from the request's Go type down.
    let failed =
        pattern!(r"Key: '(?:\w*\.)?([^']+)' Error:Field validation for '[^']*' failed on the '(\w+)' tag");
    let mistyped = pattern!(r"into Go struct field \w*\.([\w.]+) of type \*?(\S+)");
    let mut problems = Vec::new();
    for message in body.messages {
        problems.extend(failed.captures_iter(message).filter_map(|it| Problem::new(&it[1], &of_tag(&it[2]))));
        problems
            .extend(mistyped.captures_iter(message).filter_map(|it| Problem::new(&it[1], &of_type(&it[2]))));
    }
    problems
}

/// The message leaves out the tag's bound or choices.
fn of_tag(tag: &str) -> String {
    match tag {
        "min" | "gt" | "gte" => "is too small".to_owned(),
        "max" | "lt" | "lte" => "is too large".to_owned(),
        _ if tag.starts_with("required") => "is required".to_owned(),
        _ => format!("must be a valid {tag}"),
    }
}

fn of_type(name: &str) -> String {
    let kind = match name {
        _ if name.starts_with("[]") => "array",
        _ if name.starts_with("map[") => "object",
        "time.Time" => "date-time",
        _ => name.trim_start_matches('u'),
    };
    format!("must be a valid {kind}")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::summary;

    #[test]
    fn reads_tags_and_types() {
        let message = "Key: 'NewBook.ShelfCode' Error:Field validation for 'ShelfCode' failed on the 'required' tag\n\
                   Key: 'NewBook.By.Mail' Error:Field validation for 'Mail' failed on the 'email' tag";
        assert_eq!(summary(json!({"error": message})), ["ShelfCode Missing", "By.Mail Format(email)"]);
        let message = "json: cannot unmarshal string into Go struct field NewBook.pages of type uint16";
        assert_eq!(summary(json!({"error": message})), ["pages Expected(Integer)"]);
    }
}
