//! An API in the JSON:API style, where fields, ids and references each stand in an envelope.

use std::collections::BTreeMap;

use axum::response::Response;
use serde_json::{Value, json};

use super::{Asked, product, reply};
use crate::support::Roadtest;

#[derive(Default)]
struct Store {
    made: usize,
    /// By their paths.
    objects: BTreeMap<String, Value>,
    plants: usize,
    changed: usize,
}

fn spec() -> Value {
    let id = json!({"type": "string"});
    let taking = |kind: &str, required: &[&str], links: Value| {
        let attributes = json!({"type": "object", "required": ["name"], "properties": {"name": id}});
        let members =
            json!({"type": {"enum": [kind]}, "id": id, "attributes": attributes, "relationships": links});
        let data = json!({"type": "object", "required": required, "properties": members});
        let schema = json!({"required": ["data"], "properties": {"data": data}});
        json!({"requestBody": {"content": {"application/vnd.api+json": {"schema": schema}}}})
    };
    let only =
        |name: &str, inner: Value| json!({"type": "object", "required": [name], "properties": {name: inner}});
    let to_bed = only("bed", only("data", only("id", id.clone())));
    // Rows are made with their bed, so nothing can give their ids first.
    let with_rows = only("rows", json!({"type": "object", "properties": {"id": id}}));
    let paths = json!({
        "/beds": {"post": taking("bed", &["type", "relationships"], with_rows)},
        "/beds/{id}/rows/{row}": {"get": {}},
        "/beds/{id}": {"get": {}, "delete": {}, "patch": taking("bed", &["type"], json!({}))},
        "/plants": {"post": taking("plant", &["type", "relationships"], to_bed)},
        "/plants/{id}": {"get": {}, "delete": {}},
    });
    json!({"openapi": "3.1.0", "paths": paths})
}

fn answer(store: &mut Store, asked: &Asked) -> Response {
    let (method, path) = asked.route.split_once(' ').unwrap();
    let mut data = asked.body["data"].clone();
    let refuse = |pointer: &str| {
        reply(400, json!({"errors": [{"detail": "This field is required.", "source": {"pointer": pointer}}]}))
    };
    let bed = format!("/beds/{}", data["relationships"]["bed"]["data"]["id"].as_str().unwrap_or_default());
    match (method, store.objects.get(path)) {
        ("GET", _) if path == "/openapi.json" => reply(200, spec()),
        ("POST", _) if path == "/plants" && !store.objects.contains_key(&bed) => reply(404, json!({})),
        ("POST", _) if data.is_object() => {
            store.made += 1;
            store.plants += usize::from(path == "/plants");
            data["id"] = store.made.to_string().into();
            store.objects.insert(format!("{path}/{}", store.made), data.clone());
            reply(201, json!({"data": data}))
        }
        ("PATCH", Some(old)) if old["id"] != data["id"] => refuse("/data/id"),
        ("PATCH", Some(_)) => {
            store.changed += 1;
            store.objects.insert(path.to_owned(), data.clone());
            reply(200, json!({"data": data}))
        }
        ("GET", Some(object)) => reply(200, json!({"data": object})),
        ("DELETE", Some(_)) => reply(200, json!({"data": store.objects.remove(path)})),
        _ => reply(404, json!({})),
    }
}

#[test]
fn a_reference_is_known_by_its_holder_and_a_change_repeats_its_own_id() {
    let (server, store) = product(Store::default(), answer);
    let run = Roadtest::drive(&server.origin, &["--allow", "write,delete", "--only", "API-05,LIM-04"]).run();
    run.assert_verdict("API-05", "pass");
    let store = store.lock().unwrap();
    assert!(store.plants > 0 && store.changed > 0 && store.objects.is_empty());
}
