//! APIs whose specs say nothing of their answers, so that a create looks like a call that only computes.

use std::collections::BTreeMap;

use axum::response::Response;
use serde_json::{Value, json};

use super::{Asked, product, reply};
use crate::support::{Roadtest, Run};

struct Store {
    paths: Value,
    made: usize,
    notes: BTreeMap<String, Value>,
}

fn answer(store: &mut Store, asked: &Asked) -> Response {
    let id = asked.query.trim_start_matches("id=");
    match asked.route.as_str() {
        "GET /openapi.json" => reply(200, json!({"openapi": "3.1.0", "paths": store.paths})),
        "POST /note" => {
            store.made += 1;
            let note = json!({"id": store.made, "title": asked.body["title"]});
            store.notes.insert(store.made.to_string(), note.clone());
            reply(201, note)
        }
        "GET /note" if store.notes.contains_key(id) => reply(200, store.notes[id].clone()),
        "DELETE /note" if store.notes.remove(id).is_some() => reply(200, json!({})),
        _ => reply(404, json!({})),
    }
}

/// Gives how many notes were made, and how many are left.
fn drive(mut calls: Value) -> (Run, usize, usize) {
    let schema = json!({"required": ["title"], "properties": {"title": {"type": "string"}}});
    calls["post"] = json!({"requestBody": {"content": {"application/json": {"schema": schema}}}, "responses": {"200": {}}});
    let (server, store) =
        product(Store { paths: json!({"/note": calls}), made: 0, notes: BTreeMap::new() }, answer);
    let run = Roadtest::drive(&server.origin, &["--allow", "write,delete", "--only", "API-05,LIM-04"]).run();
    let store = store.lock().unwrap();
    (run, store.made, store.notes.len())
}

#[test]
fn an_object_may_be_read_and_removed_by_an_id_in_the_query() {
    let by_id = json!({"parameters": [{"name": "id", "in": "query", "required": true, "schema": {"type": "integer"}}]});
    let (run, made, left) = drive(json!({"get": by_id, "delete": by_id}));
    run.assert_verdict("API-05", "pass");
    assert!(made > 0 && left == 0);
}

#[test]
fn a_call_that_turns_out_to_store_is_not_repeated_and_what_it_made_is_listed() {
    let (run, made, _) = drive(json!({}));
    assert_eq!((made, &run.report["ledger"][0]["state"]), (1, &json!("made")));
}

#[test]
fn an_object_is_removed_by_an_id_in_brackets_or_behind_a_verb() {
    fn answer(store: &mut Store, asked: &Asked) -> Response {
        let id: String = asked.route.chars().filter(char::is_ascii_digit).collect();
        let method =
            if asked.route.contains("/remove/") { "DELETE" } else { asked.route.split(' ').next().unwrap() };
        let plain = Asked {
            route: format!("{method} /note"),
            query: id,
            headers: Default::default(),
            body: asked.body.clone(),
        };
        self::answer(store, if asked.route.contains("/note") { &plain } else { asked })
    }
    let schema = json!({"required": ["title"], "properties": {"title": {"type": "string"}}});
    let create = json!({"post": {"requestBody": {"content": {"application/json": {"schema": schema}}}}});
    for paths in [
        json!({"/notes": create, "/notes({id})": {"get": {}, "delete": {}}}),
        json!({"/note/add": create, "/note/show/{id}": {"get": {}}, "/note/remove/{id}": {"post": {}}}),
    ] {
        let (server, store) = product(Store { paths, made: 0, notes: BTreeMap::new() }, answer);
        let run = Roadtest::drive(&server.origin, &["--allow", "write,delete", "--only", "API-05"]).run();
        run.assert_verdict("API-05", "pass");
        assert!(store.lock().unwrap().notes.is_empty(), "{:?}", server.request_lines());
    }
}
