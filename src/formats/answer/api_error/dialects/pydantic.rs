//! Pydantic: the list that FastAPI and Django Ninja answer with, and the text that Python MCP servers give.

use super::{Body, Problem, dotted, text};
use crate::formats::text::pattern::pattern;

pub(super) fn read(body: &Body) -> Vec<Problem> {
    let listed = body
        .objects_with(&["loc", "msg"])
        .into_iter()
        .map(|entry| (dotted(&entry["loc"]), text(entry, "msg")));
    let line = pattern!(r"(?m)^([\w.]+)\n +(.+?) \[type=");
    let written = body.messages.iter().flat_map(|message| line.captures_iter(message));
    let written = written.filter_map(|found| Some((found[1].to_owned(), found.get(2)?.as_str())));
    let named = listed.chain(written).filter(|(field, _)| field != "body");
    named.filter_map(|(field, message)| Problem::new(&field, message)).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::summary;

    #[test]
    fn reads_the_list_and_the_text() {
        let list = json!({"detail": [
        {"type": "greater_than", "loc": ["query", "n"], "msg": "Input should be greater than 5"},
        {"type": "string_pattern_mismatch", "loc": ["body", "a", 0], "msg": "String should match pattern '^x$'"},
        {"type": "missing", "loc": ["body"], "msg": "Field required"}]});
        assert_eq!(summary(list), ["query:n TooSmall(Some(6))", "a.0 Pattern(^x$)"]);
        let written =
            "1 validation error for add\nshelf.row\n  Field required [type=missing, input_value={}]";
        assert_eq!(summary(json!(written)), ["shelf.row Missing"]);
    }
}
