//! Whether a read shows what a task asked for, and not just words that the driver put there.

use serde_json::Value;

use crate::formats::text::data::{last_key, plain_text, walk};
use crate::formats::text::pattern::pattern;
use crate::lexicon::fields;

/// Whether `wanted` is in the answer as whole words. "abandoned" does not show "done", and nor does `"done": false`.
pub(super) fn shows(answer: &Value, wanted: &str) -> bool {
    let is_denial =
        |key: &str, value: &Value| *value == false && key.eq_ignore_ascii_case(wanted) || value.is_null();
    has_whole(&plain_text(&without(answer, &is_denial)), wanted)
}

/// Whether it shows only in text of the driver's own choice, where the task is not about that text.
pub(super) fn is_planted(answer: &Value, wanted: &str, task: &str, sent: &[&Value]) -> bool {
    let values = sent.iter().flat_map(|arguments| walk(arguments));
    let free: Vec<&str> = values
        .filter_map(|(pointer, value)| Some((last_key(&pointer), value.as_str()?)))
        .filter(|(key, text)| fields::is_free_text(key) || !text.eq_ignore_ascii_case(wanted))
        .map(|(_, text)| text)
        .collect();
    let is_drivers = |_: &str, value: &Value| {
        value.as_str().is_some_and(|text| free.iter().any(|own| has_whole(own, wanted) && text.contains(own)))
    };
    !asks_for_text(task, wanted) && (is_drivers("", answer) || !shows(&without(answer, &is_drivers), wanted))
}

/// As in "a note about tide pools", or a name in quotes.
fn asks_for_text(task: &str, wanted: &str) -> bool {
    let texts = pattern!(
        r#"\b(?:about|named|called|titled|saying|says|reads|containing|text|name|title)\b[^.;]*|["“`][^"”`]+"#
    );
    texts.find_iter(task).any(|text| has_whole(text.as_str(), wanted))
}

fn without(value: &Value, is_left_out: &impl Fn(&str, &Value) -> bool) -> Value {
    match value {
        Value::Object(members) => {
            let kept = members.iter().filter(|(key, value)| !is_left_out(key, value));
            kept.map(|(key, value)| (key.clone(), without(value, is_left_out))).collect()
        }
        Value::Array(items) => {
            items.iter().filter(|it| !is_left_out("", it)).map(|it| without(it, is_left_out)).collect()
        }
        other => other.clone(),
    }
}

fn has_whole(text: &str, wanted: &str) -> bool {
    let (text, wanted) = (text.to_lowercase(), wanted.to_lowercase());
    let joins = |edge: Option<char>, beside: Option<char>| {
        [edge, beside].iter().all(|it| it.is_some_and(char::is_alphanumeric))
    };
    text.match_indices(&wanted).any(|(at, _)| {
        !joins(wanted.chars().next(), text[..at].chars().next_back())
            && !joins(wanted.chars().next_back(), text[at + wanted.len()..].chars().next())
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_whole_word_that_holds_is_shown() {
        assert!(shows(&json!({"state": "Done"}), "done") && shows(&json!({"done": true}), "done"));
        assert!(!shows(&json!({"name": "abandoned"}), "done") && !shows(&json!({"done": false}), "done"));
    }

    #[test]
    fn a_name_of_the_drivers_choice_proves_only_a_task_about_that_name() {
        let (named, set) = (json!({"name": "all done"}), json!({"state": "done"}));
        assert!(is_planted(&named, "done", "Mark a chore done", &[&named]));
        assert!(!is_planted(&set, "done", "Mark a chore done", &[&named, &set]));
        assert!(!is_planted(&named, "all done", "Make a list called All done", &[&named]));
    }
}
