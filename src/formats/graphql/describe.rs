//! A schema as an OpenAPI document: `GET /note` for the query `note`, and `POST /addNote` for the mutation `addNote`.

use serde_json::{Map, Value, json};
use url::Url;

use super::field::{EXTENSION, Field};
use super::selection;
use super::types::{TypeRef, Types, is_required, leaf_schema, members, name};

/// How many items are asked of a connection. Many refuse a call that does not say.
const PAGE_SIZE: u32 = 20;
const MAX_OPERATIONS: usize = 2_000;

/// `None` if `answer` is not the result of introspection.
pub(crate) fn describe(address: &Url, answer: &Value) -> Option<Value> {
    let types = Types::of(&answer["data"]["__schema"]);
    let mut paths = json!({});
    for (keyword, method) in [("query", "get"), ("mutation", "post")] {
        let fields = members(types.root(keyword), "fields").filter(|field| !name(field).starts_with('_'));
        for field in fields.take(MAX_OPERATIONS) {
            paths[format!("/{}", name(field))][method] = operation(&types, keyword, field);
        }
    }
    paths.as_object().filter(|paths| !paths.is_empty())?;
    let input =
        |definition| (name(definition).to_owned(), object(&types, members(definition, "inputFields")));
    let schemas: Map<_, _> = types.inputs().map(input).collect();
    Some(
        json!({"openapi": "3.1.0", "servers": [{"url": address}], "paths": paths, "components": {"schemas": schemas}}),
    )
}

fn operation(types: &Types, keyword: &str, field: &Value) -> Value {
    let arguments: Vec<&Value> = members(field, "args").collect();
    let wrapper = match arguments[..] {
        [only] if is_input_object(types, only) && (keyword == "mutation" || is_required(only)) => Some(only),
        _ => None,
    };
    let inputs: Vec<&Value> = wrapper
        .map_or_else(|| arguments.clone(), |only| members(types.behind(only), "inputFields").collect());
    let selected = selection::of(types, field);
    let written = Field {
        keyword: keyword.to_owned(),
        name: name(field).to_owned(),
        arguments: arguments.iter().map(|it| (name(it).to_owned(), TypeRef::of(it).written())).collect(),
        wrapper: wrapper.map(|only| name(only).to_owned()),
        selection: selected.text,
        gives: TypeRef::of(field).name().to_owned(),
    };
    let mut operation = json!({
        "operationId": name(field),
        "description": field["description"],
        "deprecated": field["isDeprecated"],
        "responses": {"200": {"content": {"application/json": {"schema": selected.schema}}}},
        EXTENSION: written,
    });
    if keyword == "query" {
        let is_connection = members(types.behind(field), "fields").any(|it| name(it) == "pageInfo");
        operation["parameters"] = inputs.iter().map(|input| parameter(types, input, is_connection)).collect();
    } else if !inputs.is_empty() {
        let schema = object(types, inputs.into_iter());
        operation["requestBody"] = json!({"content": {"application/json": {"schema": schema}}});
    }
    operation
}

fn is_input_object(types: &Types, input: &Value) -> bool {
    types.behind(input)["kind"] == "INPUT_OBJECT" && !TypeRef::of(input).is_list()
}

fn parameter(types: &Types, input: &Value, is_connection: bool) -> Value {
    let schema = input_schema(types, input);
    let mut parameter = json!({"name": name(input), "in": "query", "required": is_required(input)});
    if is_connection && name(input) == "first" {
        parameter["required"] = true.into();
        parameter["example"] = PAGE_SIZE.into();
    }
    if TypeRef::of(input).is_list() || is_input_object(types, input) {
        parameter["content"] = json!({"application/json": {"schema": schema}});
    } else {
        parameter["schema"] = schema;
    }
    parameter
}

fn object<'a>(types: &Types, inputs: impl Iterator<Item = &'a Value>) -> Value {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for input in inputs {
        properties.insert(name(input).to_owned(), input_schema(types, input));
        required.extend(is_required(input).then(|| name(input)));
    }
    json!({"type": "object", "properties": properties, "required": required})
}

fn input_schema(types: &Types, input: &Value) -> Value {
    let (used, definition) = (TypeRef::of(input), types.behind(input));
    let mut schema = used.schema(if definition["kind"] == "INPUT_OBJECT" {
        json!({"$ref": format!("#/components/schemas/{}", used.name())})
    } else {
        leaf_schema(used.name(), definition)
    });
    if input["description"].is_string() {
        schema["description"] = input["description"].clone();
    }
    schema
}
