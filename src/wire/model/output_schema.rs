//! Tools for a model that cannot call any: their manual as text, and the schema of an answer that names one.

use serde_json::{Map, Value, json};

use crate::formats::mcp::tool::{Parameter, Tool};

pub(super) fn manual(tools: &[Tool]) -> String {
    let mut text = String::from(
        "\n\nAnswer with one JSON object and nothing else: {\"call\": {\"tool\": NAME, \"arguments\": {...}}}. \
         Give null for an argument that you do not need. The tools:\n",
    );
    for tool in tools {
        text += &format!("\n{}: {}\n", tool.name(), tool.description());
        for Parameter { name, schema, .. } in tool.parameters() {
            text += &format!("  {name}: {}\n", schema["description"].as_str().unwrap_or_default());
        }
    }
    text
}

pub(super) fn one_call_of(tools: &[Tool]) -> Value {
    let calls = tools.iter().map(|tool| {
        let arguments = tool.parameters().into_iter().map(|parameter| (parameter.name, argument(&parameter)));
        closed([("tool", json!({"type": "string", "enum": [tool.name()]})), ("arguments", closed(arguments))])
    });
    closed([("call", json!({"anyOf": calls.collect::<Vec<_>>()}))])
}

/// Strict output knows no free-form object and no optional field: those become JSON text and null.
fn argument(parameter: &Parameter<'_>) -> Value {
    let mut schema = match parameter.schema["type"].as_str() {
        Some(kind @ ("string" | "integer" | "boolean")) => json!({"type": kind}),
        _ => json!({"type": "string", "description": "JSON text"}),
    };
    if let Some(choices) = parameter.schema.get("enum") {
        schema["enum"] = choices.clone();
    }
    if parameter.required { schema } else { json!({"anyOf": [schema, {"type": "null"}]}) }
}

/// An object with these properties, all required, and no others.
pub(crate) fn closed(properties: impl IntoIterator<Item = (impl ToString, Value)>) -> Value {
    let properties: Map<_, _> =
        properties.into_iter().map(|(name, schema)| (name.to_string(), schema)).collect();
    let required: Vec<_> = properties.keys().collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}
