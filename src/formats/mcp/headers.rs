//! The headers in which the current revision repeats parts of a request, for proxies to route by.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use crate::formats::text::data::plain_text;

/// The headers for `message`. `input_schema` is that of the tool it calls, if any.
pub(crate) fn mirrored(message: &Value, input_schema: &Value) -> Vec<(String, String)> {
    let subject = message["params"].get("taskId").unwrap_or(&message["params"]["name"]);
    let named = [("mcp-method", &message["method"]), ("mcp-name", subject)];
    let mut values: Vec<_> = named.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
    let mut pending = vec![(input_schema, &message["params"]["arguments"])];
    while let Some((schema, value)) = pending.pop() {
        values.extend(schema["x-mcp-header"].as_str().map(|name| (format!("mcp-param-{name}"), value)));
        let properties = schema["properties"].as_object().into_iter().flatten();
        pending.extend(properties.map(|(name, schema)| (schema, &value[name])));
    }
    let scalars =
        values.into_iter().filter(|(_, value)| value.is_string() || value.is_number() || value.is_boolean());
    scalars.map(|(name, value)| (name, encode(plain_text(value)))).collect()
}

fn encode(value: String) -> String {
    let is_plain = value.bytes().all(|byte| (b' '..=b'~').contains(&byte))
        && value.trim() == value
        && !value.starts_with("=?base64?");
    if is_plain { value } else { format!("=?base64?{}?=", STANDARD.encode(value)) }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn marked_arguments_travel_as_headers_when_present() {
        let schema = json!({"properties": {
            "absent": {"x-mcp-header": "Absent"},
            "where": {"properties": {"city": {"x-mcp-header": "City"}}},
        }});
        let call = json!({"method": "tools/call", "params": {"name": "go", "arguments": {"where": {"city": "Zürich"}}}});
        let headers: Vec<_> =
            mirrored(&call, &schema).into_iter().map(|(name, value)| format!("{name}: {value}")).collect();
        assert_eq!(
            headers,
            ["mcp-method: tools/call", "mcp-name: go", "mcp-param-City: =?base64?WsO8cmljaA==?="]
        );
    }
}
