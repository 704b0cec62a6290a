//! Whose account it is decides what is sent, and `cleanup` deletes only what a read still shows to be the drive's.

use std::collections::BTreeMap;
use std::fs;
use std::sync::{Arc, Mutex};

use axum::response::Response;
use serde_json::{Value, json};

use super::{Asked, product, reply};
use crate::support::{Roadtest, Run, Server};

const KEY: &str = "gk_7c1e9a4f2b8d6035e1f7";

/// Pots by id. Pot 1 is the user's own.
struct Garden {
    pots: BTreeMap<u64, Value>,
    made: u64,
    takes_deletes: bool,
}

fn spec() -> Value {
    let named = json!({"required": ["name"], "properties": {"name": {"type": "string"}}});
    let create =
        json!({"operationId": "addPot", "requestBody": {"content": {"application/json": {"schema": named}}}});
    json!({"openapi": "3.1.0", "info": {"title": "Garden", "version": "1"}, "paths": {
        "/pots": {"get": {}, "post": create},
        "/pots/{id}": {"get": {}, "delete": {}},
        "/seeds": {"get": {"operationId": "listSeeds"}},
        "/forecast": {"get": {}},
        "/sprinkler/start": {"get": {}},
    }})
}

fn answer(garden: &mut Garden, asked: &Asked) -> Response {
    let (method, path) = asked.route.split_once(' ').unwrap();
    let id =
        path.strip_prefix("/pots/").and_then(|id| id.parse().ok()).filter(|id| garden.pots.contains_key(id));
    match (method, path, id) {
        ("GET", "/openapi.json", _) => reply(200, spec()),
        _ if spec()["paths"].get(path).is_none() && !path.starts_with("/pots/") => reply(404, json!({})),
        _ if asked.header("authorization") != format!("Bearer {KEY}") => reply(401, json!({})),
        ("POST", "/pots", _) if asked.body["name"].is_string() => {
            garden.made += 1;
            garden.pots.insert(garden.made, json!({"id": garden.made, "name": asked.body["name"]}));
            reply(201, garden.pots[&garden.made].clone())
        }
        ("GET", "/pots", _) => reply(200, garden.pots.values().cloned().collect()),
        ("GET", "/seeds" | "/forecast" | "/sprinkler/start", _) => reply(200, json!([])),
        ("GET", _, Some(id)) => reply(200, garden.pots[&id].clone()),
        ("DELETE", _, Some(id)) if garden.takes_deletes => reply(200, garden.pots.remove(&id).unwrap()),
        (_, _, Some(_)) => reply(409, json!({})),
        _ => reply(404, json!({})),
    }
}

fn drive(settings: &str, takes_deletes: bool) -> (Run, Server, Arc<Mutex<Garden>>) {
    let pots = BTreeMap::from([(1, json!({"id": 1, "name": "Basil"}))]);
    let (server, garden) = product(Garden { pots, made: 1, takes_deletes }, answer);
    let file = format!("target: {}\nallow: [write]\ncredentials: [{{env: KEY}}]\n{settings}", server.origin);
    (Roadtest::drive_file(&file, &["--only", "API"]).env("KEY", KEY).run(), server, garden)
}

/// Which of the garden's operations were called with the key.
fn called(settings: &str) -> Vec<&'static str> {
    let (_, server, garden) = drive(settings, true);
    assert_eq!(garden.lock().unwrap().pots.keys().collect::<Vec<_>>(), [&1]);
    let with_key =
        server.requests().into_iter().filter(|request| request.headers.contains_key("authorization"));
    let lines: Vec<_> =
        with_key.map(|request| format!("{} {}", request.method, request.uri.path())).collect();
    let all = ["GET /seeds", "GET /forecast", "GET /sprinkler/start", "POST /pots"];
    all.into_iter().filter(|line| lines.iter().any(|sent| sent == line)).collect()
}

#[test]
fn a_persons_account_is_only_read_and_a_test_account_is_worked_on() {
    assert_eq!(called(""), ["GET /seeds"]);
    assert_eq!(called("test_account: true"), ["GET /seeds", "GET /forecast", "POST /pots"]);
}

#[test]
fn the_user_allows_and_forbids_single_operations() {
    let settings = "operations: {allow: [addPot, GET /sprinkler/start, GET /seeds], forbid: [listSeeds]}";
    assert_eq!(called(settings), ["GET /sprinkler/start", "POST /pots"]);
    assert_eq!(
        called("test_account: true\noperations: {forbid: [post /pots]}"),
        ["GET /seeds", "GET /forecast"]
    );
}

fn ledger_file(run: &Run) -> std::path::PathBuf {
    let id = run.events("start")[0]["run_id"].as_str().unwrap().to_owned();
    let files = fs::read_dir(run.path("state/roadtest/ledgers")).unwrap().map(|entry| entry.unwrap().path());
    files.into_iter().find(|file| file.to_string_lossy().contains(&id)).unwrap()
}

fn cleanup(run: &Run) -> Roadtest {
    Roadtest::new(&["cleanup", &run.arg()]).env("XDG_STATE_HOME", run.path("state"))
}

#[test]
fn a_kind_that_cannot_be_removed_is_made_no_more_and_cleanup_asks_for_the_given_key() {
    let (run, _server, garden) = drive("test_account: true", false);
    assert_eq!(garden.lock().unwrap().pots.len(), 3, "the first, and the retry's twin that would not go");
    assert!(!fs::read_to_string(ledger_file(&run)).unwrap().contains(KEY));

    garden.lock().unwrap().takes_deletes = true;
    let without_key = cleanup(&run).run();
    without_key.assert_exit(1);
    assert!(without_key.stdout.contains("need KEY"), "{}", without_key.stdout);

    // The id of one has passed to a pot of somebody else's.
    garden.lock().unwrap().pots.insert(3, json!({"id": 3, "name": "Mint"}));
    cleanup(&run).env("KEY", KEY).run().assert_exit(1);
    assert_eq!(garden.lock().unwrap().pots.keys().collect::<Vec<_>>(), [&1, &3]);
}

#[test]
fn a_ledger_without_proofs_is_proved_before_anything_is_deleted() {
    let (run, server, garden) = drive("test_account: true", false);
    let credential = json!({"name": "given", "secret": KEY, "audience": [server.origin],
        "placement": {"in": "header", "name": "authorization", "prefix": "Bearer "}});
    // As format 1 was first written: the second entry has taken the user's own pot for the drive's.
    let line = |entry: u64, id: &str| {
        let url = format!("{}/pots/{id}", server.origin);
        let removal = json!({"method": "DELETE", "url": url, "body": null, "credential": credential, "operation": null});
        json!({"entry": entry, "thing": "object", "label": "pot", "state": "made", "ids": [id], "removal": removal})
    };
    fs::write(ledger_file(&run), format!("{}\n{}\n", line(1, "2"), line(2, "1"))).unwrap();
    garden.lock().unwrap().takes_deletes = true;
    let done = cleanup(&run).run();
    assert!(done.stdout.contains("Removed: pot 2") && done.stdout.contains("Left: pot 1"), "{}", done.stdout);
    assert_eq!(garden.lock().unwrap().pots.keys().collect::<Vec<_>>(), [&1, &3]);
}

#[test]
fn no_made_up_secret_for_another_service_is_sent_even_when_a_refusal_asks_for_one() {
    let (server, bodies) = product(Vec::new(), |bodies, asked| match asked.route.as_str() {
        "GET /openapi.json" => reply(200, spec()),
        "GET /pots" => reply(200, json!([])),
        "POST /pots" => {
            bodies.push(asked.body.clone());
            reply(400, json!({"account_key": ["This field is required."]}))
        }
        _ => reply(404, json!({})),
    });
    Roadtest::drive(&server.origin, &["--allow", "write", "--only", "IN-01,API"]).run();
    let bodies = bodies.lock().unwrap();
    assert!(!bodies.is_empty() && bodies.iter().all(|body| body.get("account_key").is_none()), "{bodies:?}");
}
