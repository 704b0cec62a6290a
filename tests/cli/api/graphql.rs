//! A GraphQL API with no spec, driven by a credential and a task.

use std::collections::BTreeMap;

use axum::response::Response;
use serde_json::{Value, json};

use super::{Asked, product, reply};
use crate::support::{Roadtest, Run, Server};

const KEY: &str = "gq_4c1d9e7b2a6f48d0b3e5";
const TASK: &str = r#"
credentials: [{env: KEY, scheme: Bearer}]
tasks:
  - name: keep a card
    steps:
      - name: add
        request:
          method: POST
          url: /graphql
          json: {query: "mutation($title: String!) { addCard(title: $title) { id title } }", variables: {title: "{{$name}}"}}
        capture: {id: $.data.addCard.id}
      - name: read
        request: {method: POST, url: /graphql, json: {query: "query($id: ID!) { card(id: $id) { id title } }", variables: {id: "{{id}}"}}}
        expect: {json: [{path: $.data.card.title, equals: "{{$name}}"}]}
      - name: remove
        request: {method: POST, url: /graphql, json: {query: "mutation($id: ID!) { deleteCard(id: $id) }", variables: {id: "{{id}}"}}}
"#;

type Cards = (u32, BTreeMap<String, Value>);

fn answer((made, cards): &mut Cards, asked: &Asked) -> Response {
    let error = |message: &str, code: &str| json!({"message": message, "extensions": {"code": code}});
    let (query, variables) = (asked.body["query"].as_str().unwrap_or_default(), &asked.body["variables"]);
    let id = variables["id"].as_str().unwrap_or_default();
    let data = match asked.headers.get("authorization") {
        _ if asked.route != "POST /graphql" => return reply(404, Value::Null),
        None => return reply(401, json!({"errors": [error("Send a key.", "NO_KEY")]})),
        Some(sent) if *sent != format!("Bearer {KEY}") => {
            return reply(401, json!({"errors": [error("Check the key.", "BAD_KEY")]}));
        }
        _ if query.contains("__typename") => json!({"__typename": "Query"}),
        _ if query.contains("addCard") => {
            *made += 1;
            let card = json!({"id": format!("card-{made}"), "title": variables["title"]});
            cards.insert(format!("card-{made}"), card.clone());
            json!({"addCard": card})
        }
        _ if query.contains("deleteCard") => json!({"deleteCard": cards.remove(id).is_some()}),
        _ if query.contains("card(") => json!({"card": cards.get(id)}),
        _ => {
            let fields = query.split_whitespace().filter(|word| word.len() > 1);
            let errors: Vec<_> = fields
                .map(|field| error(&format!("Cannot query field \"{field}\"."), "UNKNOWN_FIELD"))
                .collect();
            return reply(
                if errors.is_empty() { 400 } else { 200 },
                json!({"errors": errors, "extensions": {"code": "INVALID"}}),
            );
        }
    };
    reply(200, json!({"data": data}))
}

fn drive(server: &Server, flags: &[&str]) -> Run {
    Roadtest::drive_file(&format!("target: {}{TASK}", server.origin), flags).env("KEY", KEY).run()
}

#[test]
fn its_task_is_done_and_its_errors_are_graded() {
    let (server, cards) = product(Cards::default(), answer);
    let run = drive(&server, &["--allow", "write"]);
    assert_eq!(run.report["checkpoints"]["first_action"], "yes");
    for (id, verdict) in [
        ("API-05", "pass"),
        ("API-06", "fail"),
        ("ERR-01", "partly"),
        ("ERR-02", "pass"),
        ("ERR-04", "pass"),
        ("ERR-06", "partly"),
        ("LIM-04", "pass"),
    ] {
        run.assert_verdict(id, verdict);
    }
    // Three runs, and a fourth whose retry made a twin.
    assert_eq!(*cards.lock().unwrap(), (5, BTreeMap::new()));
}

#[test]
fn a_mutation_needs_consent_and_a_query_does_not() {
    let (server, cards) = product(Cards::default(), answer);
    let run = drive(&server, &[]);
    run.assert_verdict("LIM-04", "not_measured");
    run.assert_verdict("ERR-04", "pass");
    assert_eq!(cards.lock().unwrap().0, 0);
}

#[test]
fn a_mutation_cannot_be_passed_off_as_a_read() {
    let file =
        format!("target: 127.0.0.1:1{}", TASK.replace("- name: add\n", "- name: add\n        does: read\n"));
    let run = Roadtest::drive_file(&file, &["--dry-run"]).env("KEY", KEY).run();
    run.assert_exit(2);
    assert!(run.stderr.contains("a GraphQL mutation is a write"), "{}", run.stderr);
}
