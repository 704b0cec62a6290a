//! One tool as a server or a page lists it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::naming::{Action, Naming, action_of};
use crate::formats::text::words::Words;

/// A tool definition, kept as it was sent. A field of the wrong type reads as absent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Tool(pub Value);

/// A top-level property of a tool's input schema.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Parameter<'a> {
    pub name: &'a str,
    pub schema: &'a Value,
    pub required: bool,
}

impl Tool {
    /// The tools in the result of `tools/list`.
    pub fn listed_in(result: &Value) -> Vec<Self> {
        result["tools"].as_array().into_iter().flatten().cloned().map(Self).collect()
    }

    pub fn name(&self) -> &str {
        self.0["name"].as_str().unwrap_or_default()
    }

    pub fn description(&self) -> &str {
        self.0["description"].as_str().unwrap_or_default().trim()
    }

    pub fn input_schema(&self) -> &Value {
        &self.0["inputSchema"]
    }

    pub fn output_schema(&self) -> Option<&Value> {
        self.0.get("outputSchema").filter(|schema| schema.is_object())
    }

    pub fn parameters(&self) -> Vec<Parameter<'_>> {
        let input = self.input_schema();
        let required =
            |name: &str| input["required"].as_array().is_some_and(|all| all.iter().any(|n| n == name));
        let properties = input["properties"].as_object().into_iter().flatten();
        properties.map(|(name, schema)| Parameter { name, schema, required: required(name) }).collect()
    }

    /// An annotation such as `readOnlyHint`.
    pub fn hint(&self, name: &str) -> Option<bool> {
        self.0["annotations"][name].as_bool()
    }

    /// Whether the tool says that it changes nothing. One that does not say so may write.
    pub fn claims_read_only(&self) -> bool {
        self.hint("readOnlyHint") == Some(true)
    }

    pub fn naming(&self) -> Naming {
        Naming::of(self.name())
    }

    /// Whether its name alone says that it reads.
    pub fn is_named_a_read(&self) -> bool {
        let mut verbs =
            Words::of(self.name()).as_slice().iter().filter_map(|word| action_of(word)).collect::<Vec<_>>();
        verbs.retain(|verb| matches!(verb, Action::Create | Action::Update | Action::Delete));
        self.naming().is(&[Action::Get, Action::List, Action::Search, Action::Compute]) && verbs.is_empty()
    }

    /// Whether its name says that it changes something, whatever its hint says.
    pub fn is_named_a_write(&self) -> bool {
        const HARM: [&str; 12] = [
            "send", "pay", "purge", "wipe", "drop", "reset", "revoke", "cancel", "clear", "transfer",
            "deploy", "publish",
        ];
        let naming = self.naming();
        naming.is(&[Action::Create, Action::Update, Action::Delete])
            || (naming.is(&[Action::Other]) && Words::of(self.name()).has_any(&HARM))
    }

    /// What makes strict clients refuse this definition, and often the whole list with it.
    pub fn defects(&self) -> Vec<String> {
        let mistyped = |pointer: &str, fits: fn(&Value) -> bool| {
            self.0.pointer(pointer).is_some_and(|value| !value.is_null() && !fits(value))
        };
        let mut defects = Vec::new();
        if !self.0["name"].is_string() {
            defects.push("name is not a string".to_owned());
        }
        if mistyped("/description", Value::is_string) {
            defects.push("description is not a string".to_owned());
        }
        if self.input_schema()["type"] != "object" {
            defects.push("inputSchema is not a schema of type object".to_owned());
        }
        if mistyped("/outputSchema", Value::is_object) {
            defects.push("outputSchema is not a schema".to_owned());
        }
        for hint in ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"] {
            if mistyped(&format!("/annotations/{hint}"), Value::is_boolean) {
                defects.push(format!("{hint} is not a boolean"));
            }
        }
        defects
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_malformed_tool_is_kept_with_its_defects_named() {
        let tools = Tool::listed_in(&json!({"tools": [
            {"name": "a", "description": 7, "inputSchema": null, "annotations": {"readOnlyHint": "true"}},
            {"name": "b", "inputSchema": {"type": "object"}},
            null,
        ]}));
        assert_eq!(
            tools[0].defects(),
            [
                "description is not a string",
                "inputSchema is not a schema of type object",
                "readOnlyHint is not a boolean"
            ]
        );
        assert!(!tools[0].claims_read_only());
        assert!(tools[1].defects().is_empty());
        assert_eq!(tools[2].name(), "");
    }

    #[test]
    fn parameters_know_whether_they_are_required() {
        let tool = Tool(json!({"inputSchema": {"properties": {"id": {}, "limit": {}}, "required": ["id"]}}));
        let parameters: Vec<_> = tool.parameters().iter().map(|p| (p.name, p.required)).collect();
        assert_eq!(parameters, [("id", true), ("limit", false)]);
    }
}
