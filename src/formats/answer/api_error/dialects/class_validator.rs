//! class-validator: the list of sentences that NestJS answers with, and the library's own error objects.

use serde_json::Value;

use super::{Body, Problem, items, text};
use crate::formats::text::pattern::pattern;

pub(super) fn read(body: &Body) -> Vec<Problem> {
    let sentence = pattern!(r"^([\w.]+\.)?(?:property |each value in )?(\w+) ((?:must|should) .*)");
    let sentences = items(&body.root["message"]).filter_map(|message| sentence.captures(message.as_str()?));
    let mut problems: Vec<Problem> = sentences
        .filter_map(|it| {
            Problem::new(&format!("{}{}", it.get(1).map_or("", |path| path.as_str()), &it[2]), &it[3])
        })
        .collect();
    if let Some((_, list)) = body.values.iter().find(|(_, list)| list[0]["children"].is_array()) {
        add_objects(list, "", &mut problems);
    }
    problems
}

/// The recursion is bounded by the JSON parser's own limit on nesting.
fn add_objects(list: &Value, above: &str, problems: &mut Vec<Problem>) {
    for error in items(list) {
        let path = format!("{above}.{}", text(error, "property"));
        let messages = error["constraints"].as_object().into_iter().flatten();
        problems.extend(messages.filter_map(|(_, message)| Problem::new(&path, message.as_str()?)));
        add_objects(&error["children"], &path, problems);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::summary;

    #[test]
    fn reads_sentences_and_objects() {
        let sentences = [
            "title must be a string",
            "title should not be empty",
            "by.property age should not exist",
            "isbn must be a UUID",
        ];
        assert_eq!(
            summary(json!({"message": sentences})),
            ["title Missing", "by.age Unwanted", "isbn Format(uuid)"]
        );
        let inner = json!({"property": "age", "constraints": {"min": "age must not be less than 18"}});
        assert_eq!(
            summary(json!({"message": [{"property": "by", "children": [inner]}]})),
            ["by.age TooSmall(Some(18))"]
        );
    }
}
