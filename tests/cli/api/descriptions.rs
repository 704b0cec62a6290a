//! Where a drive's operations come from when no link leads to an OpenAPI document.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::State;
use axum::response::IntoResponse;
use axum::routing::{get, post};
use serde_json::{Value, json};

use crate::support::{Roadtest, Server, Site};

fn spec() -> Value {
    let read = json!({"get": {"responses": {"200": {"description": "Kites"}}}});
    json!({"openapi": "3.1.0", "info": {"title": "Kites", "version": "1"}, "paths": {"/kites": read}})
}

fn was_asked(server: &Server, request: &str) -> bool {
    server.request_lines().iter().any(|line| line.starts_with(request))
}

#[test]
fn a_spec_at_a_frameworks_stock_address_is_found() {
    for path in ["/q/openapi", "/api/v1/_openapi"] {
        Site::with_home("Kites")
            .json(path, spec())
            .drive(&["--only", "FIND-04"])
            .assert_verdict("FIND-04", "partly");
    }
}

#[test]
fn a_viewer_that_names_no_spec_is_a_lead_and_no_proof_that_there_is_none() {
    let site = || {
        let viewer = "<script src=swagger-ui.js></script><script src=lib/boot.js></script>";
        Site::with_home("<a href=/workbench/>API workbench</a>").page("/workbench/", viewer)
    };
    let flags = ["--only", "FIND-04,IN-01"];
    site().json("/workbench/swagger.json", spec()).drive(&flags).assert_verdict("FIND-04", "partly");
    let run = site().drive(&flags);
    ["FIND-04", "IN-01"].into_iter().for_each(|id| run.assert_verdict(id, "not_measured"));
}

#[test]
fn a_graphql_schema_at_an_unnamed_address_is_read_and_its_queries_are_sent() {
    let answer = async |request: String| {
        let kite =
            json!({"kind": "OBJECT", "name": "Kite", "fields": [{"name": "id", "type": {"name": "ID"}}]});
        let list = json!({"name": "kites", "type": {"kind": "LIST", "ofType": {"name": "Kite"}}});
        let schema = json!({"queryType": {"name": "Q"}, "types": [kite, {"kind": "OBJECT", "name": "Q", "fields": [list]}]});
        axum::Json(match request {
            _ if request.contains("__schema") => json!({"data": {"__schema": schema}}),
            _ if request.contains("{ kites { id } }") => json!({"data": {"kites": []}}),
            _ => json!({"data": {"__typename": "Q"}}),
        })
    };
    let server = Server::start(Site::with_home("Kites").router().route("/query", get(answer).post(answer)));
    let run = Roadtest::drive(&server.origin, &["--only", "IN-01,API"]).run();
    let calls = run.events("http");
    let read = calls.iter().find(|call| call["operation"] == "GET /query/kites").expect("the query is sent");
    assert_eq!(read["response"]["body"]["text"], r#"{"data":{"kites":[]}}"#);
    assert!(
        !server.request_lines().contains(&"POST /".to_owned()),
        "an address that may make something gets no POST"
    );
}

#[test]
fn operations_are_inferred_from_a_root_and_its_options() {
    type Kites = State<Arc<Mutex<Vec<Value>>>>;
    let create = async |kites: Kites, axum::Json(mut kite): axum::Json<Value>| {
        let mut kites = kites.lock().unwrap();
        kite["id"] = (7001 + kites.len()).into();
        kites.push(kite.clone());
        axum::Json(kite)
    };
    let read = async |kites: Kites, axum::extract::Path(id): axum::extract::Path<u64>| {
        let found = kites.lock().unwrap().iter().find(|kite| kite["id"] == id).cloned();
        found.map_or(http::StatusCode::NOT_FOUND.into_response(), |kite| axum::Json(kite).into_response())
    };
    let fields = json!({"actions": {"POST": {"name": {"type": "string", "required": true}}}});
    let collection = post(create)
        .get(async |kites: Kites| axum::Json(kites.lock().unwrap().clone()))
        .options(async move || ([("allow", "GET, POST")], axum::Json(fields.clone())));
    let kites = Arc::<Mutex<Vec<Value>>>::default();
    let api = Router::new()
        .route("/api/", get(async || axum::Json(json!({"kites": "/api/kites/"}))))
        .route("/api/kites/", collection)
        .route("/api/kites/{id}/", get(read).options(async || [("allow", "GET")]));
    let server = Server::start(Site::with_home("Kites").router().merge(api.with_state(kites.clone())));
    let run = Roadtest::drive(&server.origin, &["--allow", "write", "--only", "IN-01,API"]).run();
    assert!(kites.lock().unwrap()[0]["name"].is_string() && was_asked(&server, "GET /api/kites/7001/"));
    run.assert_verdict("API-01", "not_applicable");
}
