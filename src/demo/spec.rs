//! The OpenAPI document, assembled from one fragment per area.

use serde_json::{Value, json};

use super::AREAS;
use super::app::App;

pub(super) fn assemble(app: &App) -> Value {
    let mut spec = app.render_yaml(include_str!("openapi.yaml"));
    for fragment in AREAS.iter().filter_map(|area| area.spec) {
        merge(&mut spec, app.render_yaml(fragment));
    }
    for (_, path_item) in spec["paths"].as_object_mut().into_iter().flatten() {
        for (method, operation) in path_item.as_object_mut().into_iter().flatten() {
            add_conventions(method, operation);
        }
    }
    spec
}

/// Every operation, with its path and lower-case method.
pub(super) fn operations(spec: &Value) -> impl Iterator<Item = (&str, &str, &Value)> {
    spec["paths"].as_object().into_iter().flatten().flat_map(|(path, item)| {
        let methods = item.as_object().into_iter().flatten();
        methods.map(|(method, operation)| (path.as_str(), method.as_str(), operation))
    })
}

/// `part` with each `$ref` replaced by its target. The document has no cycles.
pub(super) fn inlined(spec: &Value, part: &Value) -> Value {
    if let Some(target) = part["$ref"].as_str().and_then(|to| spec.pointer(to.trim_start_matches('#'))) {
        return inlined(spec, target);
    }
    match part {
        Value::Object(members) => {
            members.iter().map(|(name, it)| (name.clone(), inlined(spec, it))).collect()
        }
        Value::Array(items) => items.iter().map(|it| inlined(spec, it)).collect(),
        plain => plain.clone(),
    }
}

fn merge(into: &mut Value, from: Value) {
    match (into, from) {
        (Value::Object(into), Value::Object(from)) => {
            for (name, value) in from {
                merge(into.entry(name).or_insert(Value::Null), value);
            }
        }
        (Value::Array(into), Value::Array(from)) => into.extend(from),
        (into, from) => *into = from,
    }
}

/// Declares what the middleware does for all operations, so that no fragment repeats it.
fn add_conventions(method: &str, operation: &mut Value) {
    let needs_key = operation["security"].as_array().is_some_and(|ways| !ways.is_empty());
    if needs_key && method == "post" {
        merge(operation, json!({ "parameters": [{ "$ref": "#/components/parameters/IdempotencyKey" }] }));
    }
    let has_body = operation.get("requestBody").is_some();
    let has_input = has_body || operation.get("parameters").is_some();
    let statuses = [
        ("400", has_body),
        ("401", needs_key),
        ("403", true),
        ("404", has_input),
        ("409", method == "post"),
        ("422", has_input),
        ("429", true),
        ("default", true),
    ];
    for (status, applies) in statuses {
        if applies && operation["responses"].get(status).is_none() {
            operation["responses"][status] = json!({ "$ref": "#/components/responses/Problem" });
        }
    }
}
