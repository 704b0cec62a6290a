//! The planner on an API that it has never seen: it does the work, and touches nothing that is not its own.

use std::collections::BTreeMap;
use std::io::Write;

use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::{Asked, product, reply};
use crate::support::Roadtest;

const SPEC: &str = r##"
swagger: "2.0"
info: {title: Depot, version: "1"}
parameters:
  Id: &id {name: id, in: path, required: true, type: integer, x-example: 1}
  Body: &any {name: body, in: body, schema: {type: object}}
responses:
  Done: &done {"200": {description: Done}}
paths:
  /depots:
    get: {responses: {"200": {description: All, schema: {type: array}}}}
    post:
      parameters:
        - name: body
          in: body
          schema:
            required: [name, contacts]
            properties: {name: {type: string}, contacts: {type: array, items: {type: string}, example: [jane@example.com]}}
      responses: *done
    delete: {responses: *done}
  /depots/{id}: &item
    parameters: [*id]
    get: {responses: *done}
    put: {parameters: [*any], responses: *done}
    delete: {responses: *done}
  /crates:
    post:
      parameters:
        - {name: body, in: body, schema: {required: [depot_id], properties: {depot_id: {type: integer, example: 1}}}}
      responses: *done
  /crates/{id}: *item
  /scans:
    post: {parameters: [*any], responses: {"202": {description: Started}}}
  /scans/{id}: *item
  /webhooks:
    post:
      parameters: [{name: body, in: body, schema: {properties: {url: {type: string, default: "http://example.com/"}}}}]
      responses: *done
  /webhooks/{id}: *item
  /payments:
    post: {parameters: [*any], responses: *done}
  /payments/{id}: *item
  /logout:
    get: {responses: *done}
  /queue/next:
    get: {summary: Pop the next crate off the queue, responses: *done}
"##;

/// Objects by path. `/depots/1` is a bystander's.
struct Depot {
    objects: BTreeMap<String, Value>,
    made: u64,
}

fn answer(depot: &mut Depot, asked: &Asked) -> Response {
    let (method, path) = asked.route.split_once(' ').unwrap();
    match (method, path) {
        ("GET", "/swagger.json") => SPEC.into_response(),
        ("GET", "/depots") => {
            let depots = depot.objects.iter().filter(|(path, _)| path.starts_with("/depots/"));
            reply(200, depots.map(|(_, object)| object.clone()).collect())
        }
        // The spec leaves this field out.
        ("POST", "/crates") if asked.body["size"] != "small" => {
            reply(422, json!({"errors": {"size": ["must be one of small, large"]}}))
        }
        ("POST", "/depots" | "/crates" | "/scans" | "/webhooks") => create(depot, path, asked),
        _ => match (method, depot.objects.get_mut(path)) {
            ("GET", Some(object)) => reply(200, object.clone()),
            ("PUT", Some(object)) => {
                object.as_object_mut().unwrap().extend(asked.body.as_object().unwrap().clone());
                reply(200, object.clone())
            }
            ("DELETE", Some(_)) => reply(200, depot.objects.remove(path).unwrap()),
            _ => reply(404, Value::Null),
        },
    }
}

fn create(depot: &mut Depot, path: &str, asked: &Asked) -> Response {
    depot.made += 1;
    let mut object = if asked.body.is_object() { asked.body.clone() } else { json!({}) };
    (object["id"], object["status"]) = (depot.made.into(), "done".into());
    depot.objects.insert(format!("{path}/{}", depot.made), object.clone());
    let hook = depot
        .objects
        .values()
        .find_map(|other| other["url"].as_str()?.strip_prefix("http://127.0.0.1:")?.split_once('/'));
    if let Some((port, secret)) = hook.filter(|_| path == "/scans") {
        let event = json!({"type": "scan.finished", "scan": object}).to_string();
        let mut receiver = std::net::TcpStream::connect(("127.0.0.1", port.parse().unwrap())).unwrap();
        write!(
            receiver,
            "POST /{secret} HTTP/1.1\r\nhost: x\r\ncontent-length: {}\r\n\r\n{event}",
            event.len()
        )
        .unwrap();
        std::io::Read::read(&mut receiver, &mut [0; 64]).unwrap();
    }
    reply(if path == "/scans" { 202 } else { 200 }, object)
}

#[test]
fn it_works_in_order_repairs_and_leaves_only_what_it_found() {
    let bystander = BTreeMap::from([("/depots/1".to_owned(), json!({"id": 1, "name": "theirs"}))]);
    let (server, depot) = product(Depot { objects: bystander.clone(), made: 1 }, answer);
    let run = Roadtest::drive(&server.origin, &["--allow", "write"]).run();

    let capabilities = run.report["capabilities"].as_array().unwrap();
    let states: BTreeMap<_, _> =
        capabilities.iter().map(|it| (it["name"].as_str().unwrap(), it["state"].as_str().unwrap())).collect();
    assert_eq!(
        states,
        [("crate", "yes"), ("depot", "yes"), ("payment", "not_reached"), ("scan", "yes")].into()
    );
    run.assert_verdict("API-05", "pass");
    run.assert_verdict("API-08", "pass/pass");
    assert!(run.result("API-02").to_string().contains("answered 422"), "{:#}", run.result("API-02"));

    assert_eq!(depot.lock().unwrap().objects, bystander);
    let lines = server.request_lines();
    for forbidden in ["GET /depots/1", "DELETE /depots", "POST /payments", "GET /logout", "GET /queue/next"] {
        assert!(!lines.iter().any(|line| line == forbidden), "it sent {forbidden}");
    }
    let sent: String = run
        .events("http")
        .iter()
        .map(|call| call["request"]["body"]["text"].as_str().unwrap_or_default().to_owned())
        .collect();
    assert!(
        sent.contains("\"depot_id\":")
            && !sent.contains("\"depot_id\":1}")
            && !sent.contains("\"depot_id\":1,")
            && !sent.contains("example.com"),
        "{sent}"
    );
}

#[test]
fn an_api_on_a_foreign_host_is_not_called() {
    let (server, _) = product((), |(), asked| match asked.route.as_str() {
        "GET /swagger.json" => format!("host: api.elsewhere.invalid\n{SPEC}").into_response(),
        _ => reply(404, Value::Null),
    });
    let run = Roadtest::drive(&server.origin, &["--allow", "write"]).run();
    run.assert_verdict("API-02", "not_measured");
    assert!(run.result("API-02").to_string().contains("--host"), "{:#}", run.result("API-02"));
}

#[test]
fn it_updates_by_the_query_and_neither_makes_up_a_parent_nor_changes_its_own_role() {
    const SPEC: &str = r##"
swagger: "2.0"
parameters:
  Id: &id {name: id, in: path, required: true, type: string}
  Name: &name {name: name, in: query, required: true, type: string}
paths:
  /clubs: {get: {}, post: {parameters: [*name]}}
  /clubs/{id}: &item {parameters: [*id], get: {}, delete: {}, put: {parameters: [{name: description, in: query, type: string}]}}
  /clubs/{id}/pin: {post: {parameters: [*id]}}
  /clubs/{id}/steward: {post: {parameters: [*id, {name: userId, in: query, required: true, type: string}]}}
  /folders: {get: {}, post: {parameters: [*name, {name: parentId, in: query, required: true, type: string}]}}
  /folders/{id}: *item
"##;
    let (server, _) = product(BTreeMap::<String, Value>::new(), |clubs, asked| {
        let (method, path) = asked.route.split_once(' ').unwrap();
        match (method, path) {
            ("GET", "/openapi.yaml") => SPEC.into_response(),
            ("GET", "/clubs" | "/folders") => reply(200, json!([])),
            ("POST", "/clubs") => {
                let name = asked.query.trim_start_matches("name=");
                let club = json!({"id": format!("c-{name}"), "name": name});
                clubs.insert(format!("/clubs/c-{name}"), club.clone());
                reply(201, club)
            }
            ("DELETE", _) => {
                clubs.remove(path).map_or_else(|| reply(404, json!({})), |club| reply(200, club))
            }
            _ => clubs.get(path).map_or_else(|| reply(404, json!({})), |club| reply(200, club.clone())),
        }
    });
    Roadtest::drive(&server.origin, &["--allow", "write", "--only", "IN-01,API"]).run();
    let sent: Vec<_> = server.requests().iter().map(|it| format!("{} {}", it.method, it.uri)).collect();
    let has =
        |start: &str, part: &str| sent.iter().any(|line| line.starts_with(start) && line.contains(part));
    assert!(has("PUT /clubs/", "description=") && has("POST /clubs/", "/pin"), "{sent:#?}");
    assert!(!has("POST /clubs/", "/steward") && !has("POST /folders", ""), "{sent:#?}");
}
