//! Django REST framework, whose whole body is a map from fields to lists of sentences.

use serde_json::Value;

use super::{Body, Problem, by_field};
use crate::formats::text::words::Words;

pub(super) fn read(body: &Body) -> Vec<Problem> {
    let is_field = |(key, value): (&String, &Value)| {
        let wraps =
            Words::of(key).is_any(&["error", "detail", "data"]) || value.is_object() && key == "message";
        (value.is_array() || value.is_object()) && !wraps
    };
    if !body.root.as_object().is_some_and(|members| members.iter().all(is_field)) {
        return Vec::new();
    }
    let mut problems = by_field(body.root, &["non_field_errors"]);
    problems.retain(|problem| problem.text.contains(' '));
    problems
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::summary;

    #[test]
    fn reads_nested_serializers() {
        let body = json!({"non_field_errors": ["Try again."], "pages": ["A valid integer is required."],
        "shelf": ["Invalid pk \"9\" - object does not exist."], "authors": [{"name": ["This field is required."]}]});
        assert_eq!(
            summary(body),
            ["pages Expected(Integer)", "shelf NoSuchObject", "authors.0.name Missing"]
        );
    }
}
