//! The schema that a sample value, or a framework's metadata, suggests.

use serde_json::{Map, Value, json};

use crate::formats::schema::Kind;
use crate::formats::text::pattern::pattern;

/// A shown body's media type and value. JSON that placeholders have broken still shows its fields' names.
pub(super) fn of_body(text: &str) -> (&'static str, Value) {
    if let Ok(value) = serde_json::from_str(text) {
        ("application/json", value)
    } else if text.trim_start().starts_with('{') {
        let names = pattern!(r#""([\w-]+)"\s*:"#).captures_iter(text);
        ("application/json", names.map(|name| (name[1].to_owned(), Value::Null)).collect())
    } else {
        let fields = url::form_urlencoded::parse(text.as_bytes());
        ("application/x-www-form-urlencoded", fields.map(|(name, value)| (name, json!(value))).collect())
    }
}

/// Every field that the sample has is required. The recursion is bounded by the JSON parser's limit on nesting.
pub(super) fn schema_of(sample: &Value, keeps_values: bool) -> Value {
    let is_placeholder = sample.as_str().is_some_and(|text| pattern!(r"^[$<{]|\.\.\.|^your").is_match(text));
    match sample {
        Value::Object(members) => {
            let property =
                |(name, member): (&String, &Value)| (name.clone(), schema_of(member, keeps_values));
            let properties: Map<_, _> = members.iter().map(property).collect();
            json!({"type": "object", "required": members.keys().collect::<Vec<_>>(), "properties": properties})
        }
        Value::Array(items) => match items.first() {
            Some(first) => json!({"type": "array", "items": schema_of(first, keeps_values)}),
            None => json!({"type": "array", "maxItems": 0}),
        },
        Value::Null => json!({}),
        _ if keeps_values && !is_placeholder => {
            json!({"type": Kind::of(sample).to_string(), "example": sample})
        }
        _ => json!({"type": Kind::of(sample).to_string()}),
    }
}

/// From the `actions` with which Django REST framework answers `OPTIONS`.
pub(super) fn schema_of_metadata(fields: &Value) -> Value {
    let fields = || fields.as_object().into_iter().flatten().filter(|(_, field)| field["read_only"] != true);
    let required: Vec<_> =
        fields().filter(|(_, field)| field["required"] == true).map(|(name, _)| name).collect();
    let properties: Map<_, _> =
        fields().map(|(name, field)| (name.clone(), schema_of_field(field))).collect();
    json!({"type": "object", "required": required, "properties": properties})
}

fn schema_of_field(field: &Value) -> Value {
    let mut schema = match field["type"].as_str().unwrap_or_default() {
        "nested object" => schema_of_metadata(&field["children"]),
        "choice" => {
            let choices = field["choices"].as_array().into_iter().flatten();
            json!({"enum": choices.map(|choice| &choice["value"]).collect::<Vec<_>>()})
        }
        kind @ ("string" | "integer" | "boolean") => json!({"type": kind}),
        "float" | "decimal" => json!({"type": "number"}),
        "list" => json!({"type": "array"}),
        "datetime" => json!({"type": "string", "format": "date-time"}),
        format @ ("date" | "time" | "email" | "url") => json!({"type": "string", "format": format}),
        _ => json!({}),
    };
    let bounds = [
        ("min_length", "minLength"),
        ("max_length", "maxLength"),
        ("min_value", "minimum"),
        ("max_value", "maximum"),
    ];
    for (stated, keyword) in bounds.into_iter().filter(|(stated, _)| field[stated].is_number()) {
        schema[keyword] = field[stated].clone();
    }
    schema
}
