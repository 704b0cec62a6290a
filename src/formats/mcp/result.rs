//! What a tool call returned.

use serde_json::Value;

use crate::formats::record::ends_in_id;
use crate::formats::text::data::{last_key, walk};

/// The result of `tools/call`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ToolResult<'a>(pub &'a Value);

impl<'a> ToolResult<'a> {
    pub fn is_error(self) -> bool {
        self.0["isError"] == true
    }

    /// False when the server asks for more input, or has only started a task.
    pub fn is_complete(self) -> bool {
        self.0["resultType"].as_str().is_none_or(|kind| kind == "complete")
    }

    pub fn structured(self) -> Option<&'a Value> {
        self.0.get("structuredContent").filter(|content| !content.is_null())
    }

    pub fn blocks(self) -> &'a [Value] {
        self.0["content"].as_array().map_or(&[], Vec::as_slice)
    }

    fn texts(self) -> impl Iterator<Item = &'a str> {
        self.blocks().iter().filter_map(|block| block["text"].as_str())
    }

    /// The text blocks, one after the other.
    pub fn text(self) -> String {
        self.texts().collect::<Vec<_>>().join("\n")
    }

    /// The objects and arrays that text blocks hold as JSON. Some servers send a list as one block per item.
    pub fn json_text(self) -> Option<Value> {
        let parsed = self.texts().filter_map(|text| serde_json::from_str::<Value>(text).ok());
        let mut values: Vec<_> = parsed.filter(|value| value.is_object() || value.is_array()).collect();
        if values.len() > 1 { Some(Value::Array(values)) } else { values.pop() }
    }

    /// The data in its most exact form: structured, JSON text, or else the text as a string.
    pub fn data(self) -> Value {
        self.structured().cloned().or_else(|| self.json_text()).unwrap_or_else(|| self.text().into())
    }
}

/// The texts among a call's arguments that are long enough to know again, without the ids of other things.
pub(crate) fn written_texts(arguments: &Value) -> impl Iterator<Item = &str> {
    const SHORTEST: usize = 12;
    let texts = walk(arguments)
        .filter(|(pointer, _)| !ends_in_id(&last_key(pointer)))
        .filter_map(|(_, value)| value.as_str());
    texts.filter(|text| text.len() >= SHORTEST && text.chars().all(|c| c.is_alphanumeric() || c == ' '))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn data(result: Value) -> Value {
        ToolResult(&result).data()
    }

    #[test]
    fn data_takes_the_most_exact_form() {
        assert_eq!(data(json!({"structuredContent": [1], "content": [{"text": "{}"}]})), json!([1]));
        assert_eq!(data(json!({"content": [{"text": "Found:"}, {"text": "{\"id\":1}"}]})), json!({"id": 1}));
        assert_eq!(data(json!({"content": [{"text": "{}"}, {"text": "{}"}]})), json!([{}, {}]));
        assert_eq!(data(json!({"content": [{"text": "7"}, {"type": "image"}]})), json!("7"));
        assert_eq!(data(json!({"content": "odd"})), json!(""));
    }
}
