//! The definitions of the tools, and the check of arguments against them.

use std::sync::LazyLock;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::formats::mcp::tool::Tool;
use crate::formats::schema::{Direction, Schema};
use crate::trace::Stop;

pub(crate) const BRIEF: &str = include_str!("brief.md");
pub(crate) const FINISH: &str = "finish_drive";

pub(crate) static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| load(include_str!("tools.yaml")));

pub(in crate::drive) fn load(yaml: &str) -> Vec<Tool> {
    yaml_serde::from_str(yaml).expect("the embedded tool definitions are a YAML list")
}

pub(crate) fn find<'t>(tools: &'t [Tool], name: &str) -> Result<&'t Tool, Stop> {
    tools.iter().find(|tool| tool.name() == name).ok_or_else(|| {
        let help = crate::drive::input::nearest(name, tools.iter().map(Tool::name));
        Stop::stuck(format!("There is no tool named {name}; {help}"))
    })
}

/// The arguments as the schema wants them. Models give null for what they leave out, and objects as JSON text.
pub(crate) fn checked(tool: &Tool, arguments: &Value) -> Result<Value, Stop> {
    let mut members = arguments.as_object().cloned().unwrap_or_default();
    members.retain(|_, value| !value.is_null());
    for parameter in tool.parameters().iter().filter(|parameter| parameter.schema["type"] != "string") {
        let parsed = members.get(parameter.name).and_then(|value| serde_json::from_str(value.as_str()?).ok());
        members.extend(parsed.map(|value| (parameter.name.to_owned(), value)));
    }
    let arguments = Value::Object(members);
    let schema = Schema::new(tool.input_schema().clone());
    let mismatches = schema.mismatches(&arguments, Direction::Request).map_err(Stop::internal)?;
    let faults: Vec<_> = mismatches
        .iter()
        .map(|mismatch| match mismatch.pointer.strip_prefix('/') {
            Some(name) => match tool.input_schema()["properties"][name].get("enum") {
                Some(choices) => format!("`{name}` must be one of {choices}"),
                None => format!("`{name}`: {}", mismatch.message),
            },

            None => mismatch.message.clone(),
        })
        .collect();
    if faults.is_empty() {
        return Ok(arguments);
    }
    Err(Stop::stuck(format!(
        "Mend the arguments of {} and call it again: {}.",
        tool.name(),
        faults.join("; ")
    )))
}

pub(in crate::drive) fn typed<T: DeserializeOwned>(arguments: &Value) -> Result<T, Stop> {
    T::deserialize(arguments).map_err(|error| Stop::stuck(format!("Mend the arguments: {error}.")))
}

/// The part of `items` that `limit` and `cursor` ask for, under `key`, with the cursor of the rest.
pub(in crate::drive) fn paged(
    key: &str,
    items: &[Value],
    usual_limit: usize,
    arguments: &Value,
) -> Result<Value, Stop> {
    let start = cursor(arguments)?;
    let limit = arguments["limit"].as_u64().map_or(usual_limit, |limit| limit as usize);
    let mut page = serde_json::json!({key: items.iter().skip(start).take(limit).collect::<Vec<_>>()});
    if start.saturating_add(limit) < items.len() {
        page["next_cursor"] = (start + limit).to_string().into();
    }
    Ok(page)
}

pub(in crate::drive) fn cursor(arguments: &Value) -> Result<usize, Stop> {
    let written = arguments["cursor"].as_str().filter(|cursor| !cursor.is_empty()).unwrap_or("0");
    written
        .parse()
        .map_err(|_| Stop::stuck("`cursor` must be the `next_cursor` of an earlier result, or be left out."))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn nulls_and_json_text_are_taken_and_faults_are_named() {
        let tool = find(&TOOLS, "send_request").unwrap();
        let loose = json!({"url": "7", "json": "{\"a\": 1}", "form": null});
        assert_eq!(checked(tool, &loose).unwrap(), json!({"url": "7", "json": {"a": 1}}));
        let fault = checked(tool, &json!({"method": "BREW"})).unwrap_err().reason;
        assert!(
            fault.contains("`method` must be one of [\"GET\"") && fault.contains("\"url\" is a required"),
            "{fault}"
        );
    }
}
