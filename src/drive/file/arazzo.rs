//! Imports the workflows of an Arazzo file as tasks. What our steps cannot express is refused by name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use regex::Captures;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{InputError, Mistake, Source, Task};
use crate::drive::scenario::check_steps;
use crate::formats::text::data::{last_key, plain_text};
use crate::formats::text::pattern::pattern;

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ArazzoImport {
    pub file: PathBuf,
    /// Values for the workflows' `$inputs`. They may hold generators such as `{{$name}}`.
    #[serde(default)]
    pub inputs: BTreeMap<String, Value>,
}

impl ArazzoImport {
    pub(super) fn tasks(&self, folder: &Path) -> Result<Vec<Task>, InputError> {
        let source = Source::read(&folder.join(&self.file))?;
        self.convert(&source.parse()?).map_err(|mistake| source.locate(mistake))
    }

    fn convert(&self, document: &Value) -> Result<Vec<Task>, Mistake> {
        if !document.get("arazzo").is_some_and(|version| plain_text(version).starts_with("1.")) {
            return Err(Mistake::new(
                "this is not an Arazzo 1 document",
                "it must start with `arazzo: 1.0.1` or the like",
            )
            .at("arazzo"));
        }
        let task = |workflow: &Value| {
            let name = workflow["workflowId"].as_str().unwrap_or_default();
            Workflow { document, workflow, inputs: &self.inputs }
                .task(name)
                .map_err(|mistake| mistake.at(name).at("workflows"))
        };
        list(&document["workflows"]).map(task).collect()
    }
}

struct Workflow<'a> {
    document: &'a Value,
    workflow: &'a Value,
    inputs: &'a BTreeMap<String, Value>,
}

fn unsupported(what: &str) -> Mistake {
    Mistake::new(
        format!("roadtest's steps cannot express `{what}`"),
        "leave it out, or write this workflow as a task in the drive file",
    )
    .at(what)
}

fn list(value: &Value) -> impl Iterator<Item = &Value> + Clone {
    value.as_array().into_iter().flatten()
}

impl Workflow<'_> {
    fn task(&self, name: &str) -> Result<Task, Mistake> {
        if self.workflow.get("dependsOn").is_some() {
            return Err(unsupported("dependsOn"));
        }
        let convert = |step: &Value| {
            self.step(step).map_err(|mistake| mistake.at(step["stepId"].as_str().unwrap_or_default()))
        };
        let steps: Vec<Value> = list(&self.workflow["steps"]).map(convert).collect::<Result<_, _>>()?;
        let task: Task = serde_json::from_value(json!({"name": name, "steps": steps})).map_err(|error| {
            Mistake::new(
                format!("this workflow cannot be imported: {error}"),
                "check its criteria and outputs",
            )
        })?;
        check_steps(&task.steps).map(|()| task)
    }

    fn step(&self, step: &Value) -> Result<Value, Mistake> {
        let beyond_us =
            ["workflowId", "channelPath", "dependsOn"].into_iter().find(|key| step.get(key).is_some());
        if let Some(key) = beyond_us.or(step["requestBody"].get("replacements").map(|_| "replacements")) {
            return Err(unsupported(key));
        }
        let id = step["stepId"].as_str().unwrap_or_default();
        let (mut parameters, mut headers) = (Map::new(), Map::new());
        for written in list(&self.workflow["parameters"]).chain(list(&step["parameters"])) {
            let parameter = self.reusable(written);
            let value = self.value(written.get("value").unwrap_or(&parameter["value"]))?;
            let name = plain_text(&parameter["name"]);
            if parameter["in"] == "header" {
                headers.insert(name, plain_text(&value).into())
            } else {
                parameters.insert(name, value)
            };
        }
        let payload = step["requestBody"].get("payload").map(|payload| self.payload(payload)).transpose()?;
        // An output that we cannot capture matters only if a later step uses it, which `check_steps` reports.
        let outputs = step["outputs"].as_object().into_iter().flatten();
        let capture: Value = outputs
            .filter_map(|(name, from)| Some((format!("{id}.{name}"), body_path(from.as_str()?)?)))
            .collect();
        Ok(json!({
            "name": id,
            "operation": {"name": operation_name(step)?, "parameters": parameters, "headers": headers, "json": payload},
            "capture": capture,
            "expect": self.expectations(step)?,
            "poll": self.poll(step)?,
        }))
    }

    /// What a `reference: $components.kind.name` names, or else the object itself.
    fn reusable<'v>(&'v self, written: &'v Value) -> &'v Value {
        let named = written["reference"]
            .as_str()
            .and_then(|reference| reference.strip_prefix("$components.")?.split_once('.'));
        named.map_or(written, |(kind, name)| &self.document["components"][kind][name])
    }

    /// A `retry` becomes a poll, and an `end` on failure is what a task does anyway.
    fn poll(&self, step: &Value) -> Result<Value, Mistake> {
        let actions = |own: &str, shared: &str| {
            list(&step[own])
                .chain(list(&self.workflow[shared]))
                .map(|action| self.reusable(action))
                .collect::<Vec<_>>()
        };
        let is_last = list(&self.workflow["steps"]).last().is_some_and(|last| std::ptr::eq(last, step));
        if let Some(action) = actions("onSuccess", "successActions")
            .into_iter()
            .find(|action| !(is_last && action["type"] == "end"))
        {
            return Err(unsupported(&plain_text(&action["type"])));
        }
        let mut poll = Value::Null;
        for action in actions("onFailure", "failureActions") {
            match action["type"].as_str() {
                Some("end") => {}
                Some("retry") if action.get("stepId").or(action.get("workflowId")).is_none() => {
                    let pause = action["retryAfter"].as_f64().unwrap_or(1.0).max(0.1);
                    let patience = (pause * (action["retryLimit"].as_f64().unwrap_or(1.0) + 1.0)).ceil();
                    poll = json!({"every_ms": (pause * 1e3) as u64, "up_to_seconds": patience as u16});
                }
                _ => return Err(unsupported(&plain_text(&action["type"]))),
            }
        }
        Ok(poll)
    }

    fn expectations(&self, step: &Value) -> Result<Value, Mistake> {
        let (mut status, mut matchers) = (Value::Null, Vec::new());
        for criterion in list(&step["successCriteria"]) {
            let condition = criterion["condition"].as_str().unwrap_or_default();
            let context = criterion["context"].as_str().and_then(body_path);
            match (
                criterion["type"].as_str().or(criterion["type"]["type"].as_str()).unwrap_or("simple"),
                context,
            ) {
                ("regex", None) if criterion["context"] == "$statusCode" => status = only_status(condition)?,
                ("regex", Some(path)) => matchers.push(json!({"path": path, "matches": condition})),
                ("jsonpath", Some(path)) => matchers.push(json!({"path": condition.replacen('$', &path, 1)})),
                ("simple", _) => {
                    if condition.contains("||") {
                        return Err(unsupported(condition));
                    }
                    for comparison in condition.split("&&") {
                        let (left, right) =
                            comparison.split_once("==").ok_or_else(|| unsupported(condition))?;
                        let wanted = self.literal(right.trim())?;
                        match (left.trim(), body_path(left.trim())) {
                            ("$statusCode", _) => status = wanted,
                            (_, Some(path)) => matchers.push(json!({"path": path, "equals": wanted})),
                            _ => return Err(unsupported(condition)),
                        }
                    }
                }
                _ => return Err(unsupported(condition)),
            }
        }
        Ok(json!({"status": status, "json": matchers}))
    }

    fn literal(&self, text: &str) -> Result<Value, Mistake> {
        match text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
            Some(quoted) => Ok(quoted.replace("''", "'").into()),
            None if text.starts_with('$') => self.expression(text),
            None => serde_json::from_str(text).map_err(|_| unsupported(text)),
        }
    }

    fn payload(&self, payload: &Value) -> Result<Value, Mistake> {
        let as_json = payload.as_str().and_then(|text| serde_json::from_str(text).ok());
        self.value(as_json.as_ref().unwrap_or(payload))
    }

    /// The value with each runtime expression in it replaced by an input or a `{{variable}}`.
    fn value(&self, value: &Value) -> Result<Value, Mistake> {
        match value {
            Value::String(text) if pattern!(r"^\$[a-z]+\b\S*$").is_match(text) => self.expression(text),
            Value::String(text) => {
                let fill = |filled: String, found: Captures| {
                    Ok(filled.replace(&found[0], &plain_text(&self.expression(&found[1])?)))
                };
                pattern!(r"\{(\$[^{}]+)\}").captures_iter(text).try_fold(text.clone(), fill).map(Value::from)
            }
            Value::Array(items) => items.iter().map(|item| self.value(item)).collect(),
            Value::Object(members) => {
                members.iter().map(|(key, member)| Ok((key.clone(), self.value(member)?))).collect()
            }
            other => Ok(other.clone()),
        }
    }

    fn expression(&self, expression: &str) -> Result<Value, Mistake> {
        if let Some(name) = expression.strip_prefix("$inputs.") {
            let default = self.reusable(&self.workflow["inputs"])["properties"][name].get("default");
            let help = format!("give `{name}` under `inputs` of this import in the drive file");
            return self
                .inputs
                .get(name)
                .or(default)
                .cloned()
                .ok_or_else(|| Mistake::new(format!("`{expression}` has no value"), help).at(expression));
        }
        let output = pattern!(r"^\$steps\.([\w-]+)\.outputs\.([\w.-]+)$")
            .captures(expression)
            .ok_or_else(|| unsupported(expression))?;
        Ok(format!("{{{{{}.{}}}}}", &output[1], &output[2]).into())
    }
}

fn operation_name(step: &Value) -> Result<String, Mistake> {
    if let Some(id) = step["operationId"].as_str() {
        return Ok(id
            .strip_prefix("$sourceDescriptions.")
            .and_then(|rest| rest.split_once('.'))
            .map_or(id, |(_, id)| id)
            .to_owned());
    }
    let pointer =
        step["operationPath"].as_str().and_then(|path| path.split_once("#/paths/")?.1.rsplit_once('/'));
    let (path, method) = pointer.ok_or_else(|| {
        Mistake::new("this step names no operation", "give it an `operationId` or an `operationPath`")
    })?;
    Ok(format!(
        "{} {}",
        method.to_ascii_uppercase(),
        percent_encoding::percent_decode_str(&last_key(path)).decode_utf8_lossy()
    ))
}

/// `$response.body#/items/0/id` as a JSONPath.
fn body_path(expression: &str) -> Option<String> {
    let rest = expression.strip_prefix("$response.body")?;
    let pointer = if rest.is_empty() { rest } else { rest.strip_prefix('#')? };
    let selector = |token: &str| {
        token
            .parse::<usize>()
            .map_or_else(|_| format!("[{}]", Value::from(last_key(token))), |index| format!("[{index}]"))
    };
    Some(std::iter::once("$".to_owned()).chain(pointer.split('/').skip(1).map(selector)).collect())
}

/// The one status that a pattern takes, or null for one that takes every success and nothing else.
fn only_status(pattern: &str) -> Result<Value, Mistake> {
    let regex = regex::Regex::new(pattern).map_err(|_| unsupported(pattern))?;
    let taken: Vec<u16> = (100..600).filter(|status: &u16| regex.is_match(&status.to_string())).collect();
    match taken[..] {
        [status] => Ok(status.into()),
        _ if taken.iter().copied().eq(200..300) => Ok(Value::Null),
        _ => Err(unsupported(pattern)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_for_the_status_is_taken_where_a_step_can_say_the_same() {
        let read = ["^201$", r"^2\d\d$", "^(200|404)$"].map(|pattern| only_status(pattern).ok());
        assert_eq!(read, [Some(201.into()), Some(Value::Null), None]);
    }
}
