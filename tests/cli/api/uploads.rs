//! A store of files, which takes each as a multipart upload and gives it back as it came.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use axum::extract::{Path, State};
use axum::routing::get;
use axum::{Json, Router};
use http::StatusCode;
use serde_json::{Value, json};

use crate::support::{Roadtest, Server};

type Files = State<Arc<Mutex<BTreeMap<u64, String>>>>;

const BYSTANDERS: &str = "The boundary of each part of the garden";

async fn upload(files: Files, body: String) -> Json<Value> {
    let mut files = files.lock().unwrap();
    let id = files.keys().max().unwrap() + 1;
    files.insert(id, body.split("\r\n").nth(4).unwrap_or_default().to_owned());
    Json(json!({"id": id}))
}

async fn list(files: Files) -> Json<Value> {
    Json(files.lock().unwrap().iter().map(|(id, text)| json!({"id": id, "name": text})).collect())
}

/// Drives a store that answers a read of a missing file with `missing`. Gives the state of each ledger entry.
fn drive(missing: StatusCode) -> Vec<Value> {
    let schema =
        json!({"required": ["file"], "properties": {"file": {"type": "string", "format": "binary"}}});
    let create = json!({"requestBody": {"content": {"multipart/form-data": {"schema": schema}}}});
    let paths = json!({"/papers": {"get": {}, "post": create}, "/papers/{id}": {"get": {}, "delete": {}}});
    let read =
        async move |files: Files, Path(id): Path<u64>| files.lock().unwrap().get(&id).cloned().ok_or(missing);
    let remove = async |files: Files, Path(id): Path<u64>| {
        files.lock().unwrap().remove(&id).ok_or(StatusCode::NOT_FOUND)
    };
    let before = BTreeMap::from([(1, BYSTANDERS.to_owned())]);
    let files = Arc::new(Mutex::new(before.clone()));
    let routes = Router::new()
        .route("/openapi.json", get(Json(json!({"openapi": "3.1.0", "paths": paths}))))
        .route("/papers", get(list).post(upload))
        .route("/papers/{id}", get(read).delete(remove));
    let server = Server::start(routes.with_state(files.clone()));
    let run = Roadtest::drive(&server.origin, &["--allow", "write,delete", "--only", "API-05"]).run();
    assert!(server.request_lines().contains(&"DELETE /papers/2".to_owned()));
    assert_eq!(*files.lock().unwrap(), before);
    run.report["ledger"].as_array().unwrap().iter().map(|entry| entry["state"].clone()).collect()
}

#[test]
fn an_upload_is_known_by_its_content_and_never_by_its_framing() {
    assert!(drive(StatusCode::NOT_FOUND).iter().all(|state| state == "removed"));
}

#[test]
fn the_list_shows_it_gone_where_its_own_address_cannot() {
    assert!(drive(StatusCode::UNAUTHORIZED).iter().all(|state| state == "removed"));
}
