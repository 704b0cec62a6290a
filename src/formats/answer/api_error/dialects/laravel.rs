//! Laravel's validation errors: a message, and lists of sentences under dotted field names.

use super::{Body, Problem, by_field};
use crate::formats::text::pattern::pattern;

pub(super) fn read(body: &Body) -> Vec<Problem> {
    if !body.root["message"].is_string() {
        return Vec::new();
    }
    by_field(&body.root["errors"], &[]).into_iter().map(at_confirmation).collect()
}

/// The `confirmed` rule blames the field, where what is wanted is a second one beside it.
fn at_confirmation(mut problem: Problem) -> Problem {
    if let Some(name) = problem.path.last_mut()
        && pattern!(r"confirmation does not match\.$").is_match(&problem.text)
    {
        name.push_str("_confirmation");
    }
    problem
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::summary;

    #[test]
    fn reads_sentences_by_field() {
        let errors = json!({"tags.0": ["The tags.0 field must not be greater than 9 characters."],
        "terms": ["The terms field must be accepted."], "pin": ["The pin field confirmation does not match."]});
        assert_eq!(
            summary(json!({"message": "The given data was invalid.", "errors": errors})),
            ["tags.0 TooLarge(Some(9))", "terms OneOf([true])", "pin_confirmation Unconfirmed"]
        );
    }
}
