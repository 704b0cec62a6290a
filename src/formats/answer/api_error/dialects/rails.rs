//! Rails: a model's errors by attribute, its full messages, and a missing root key. Phoenix writes the first too.

use super::{Body, Problem, by_field, is_common_word, items};
use crate::formats::answer::api_error::Complaint;
use crate::formats::text::pattern::pattern;

pub(super) fn read(body: &Body) -> Vec<Problem> {
    let mut problems = by_field(&body.root["errors"], &["base", "full_messages"]);
    let listed = [&body.root["errors"], &body.root["error"], body.root].into_iter().flat_map(items);
    let raised = body.messages.iter().filter_map(|message| message.strip_prefix("Validation failed: "));
    let sentences =
        listed.filter_map(|message| message.as_str()).chain(raised.flat_map(|all| all.split(", ")));
    problems.extend(sentences.filter_map(of_full_message));
    let no_root = pattern!(r"param is missing or the value is empty(?: or invalid)?: (\w+)");
    let roots =
        body.messages.iter().filter_map(|message| Problem::new(&no_root.captures(message)?[1], message));
    problems.extend(roots.map(|problem| Problem { stated: Some(Complaint::NoEnvelope), ..problem }));
    problems
}

/// A full message opens with the attribute in words: `shelf_code` is "Shelf code".
fn of_full_message(message: &str) -> Option<Problem> {
    let found = pattern!(
        r"^((?-i:[A-Z][a-z0-9]*(?: [a-z0-9]+){0,3}?)) ((?:can.t be|must (?:be|exist)|is (?:too|not (?:a|included)|invalid|reserved|the wrong)|has already|doesn.t match).*)"
    )
    .captures(message)?;
    if found[1].split(' ').next().is_some_and(is_common_word) {
        return None;
    }
    Problem::new(&found[1].to_lowercase().replace(' ', "_"), &found[2])
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::summary;

    #[test]
    fn reads_attributes_full_messages_and_the_root_key() {
        let by_attribute = json!({"errors": {"base": ["is locked"], "pages": ["must be greater than 0"]}});
        assert_eq!(summary(by_attribute), ["pages TooSmall(Some(1))"]);
        let full = ["Shelf code can’t be blank", "Author must exist", "You must be signed in"];
        assert_eq!(summary(json!({"errors": full})), ["shelf_code Missing", "author Missing"]);
        assert_eq!(
            summary(json!({"error": "param is missing or the value is empty: book"})),
            ["book NoEnvelope"]
        );
    }
}
