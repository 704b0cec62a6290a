//! An A2A 1.0 agent that answers a question with the doc pages about it. It keeps no tasks.

use axum::body::Bytes;
use axum::extract::State;
use axum::routing::post;
use axum::{Json, Router};
use serde_json::{Value, json};

use super::switches::{A2A_DEAD_INTERFACE, NO_AGENT_CARD};
use crate::demo::app::{App, new_id};
use crate::demo::site::document;

pub(super) const CARD_PATH: &str = "/.well-known/agent-card.json";

pub(super) fn routes(app: &App) -> Router<App> {
    if app.has(NO_AGENT_CARD) {
        return Router::new();
    }
    Router::new().route(CARD_PATH, document("application/json", card)).route("/a2a", post(answer))
}

fn card(app: &App) -> Value {
    let path = if app.has(A2A_DEAD_INTERFACE) { "/agent" } else { "/a2a" };
    json!({
        "name": "Quillbox guide",
        "description": "Answers questions about Quillbox with the pages of its docs",
        "version": "1.2.0",
        "supportedInterfaces": [{ "url": app.url(path), "protocolBinding": "JSONRPC", "protocolVersion": "1.0" }],
        "capabilities": {},
        "defaultInputModes": ["text/plain"],
        "defaultOutputModes": ["application/json"],
        "securitySchemes": { "apiKey": { "httpAuthSecurityScheme": { "scheme": "Bearer" } } },
        // The empty requirement says that the key is optional.
        "securityRequirements": [{ "schemes": { "apiKey": { "list": [] } } }, { "schemes": {} }],
        "skills": [{
            "id": "find-docs",
            "name": "Find docs",
            "description": "Finds the pages that answer a question",
            "tags": ["docs", "search"],
            "examples": ["How do I revoke a key?"],
        }],
    })
}

async fn answer(State(app): State<App>, body: Bytes) -> Json<Value> {
    let request: Value = serde_json::from_slice(&body).unwrap_or_default();
    let error = |code: i32, message: &str| ("error", json!({ "code": code, "message": message }));
    let (member, outcome) = match request["method"].as_str() {
        Some("SendMessage") => ("result", reply(&app, &request["params"]["message"])),
        Some("GetTask" | "CancelTask") => error(-32001, "Task not found"),
        Some(_) => error(-32601, "Method not found"),
        None => error(-32600, "Send a JSON-RPC request"),
    };
    Json(json!({ "jsonrpc": "2.0", "id": request["id"], member: outcome }))
}

fn reply(app: &App, message: &Value) -> Value {
    let question = message["parts"][0]["text"].as_str().unwrap_or_default();
    let pages: Vec<_> = super::search_docs(app, question).take(super::SEARCH_RESULTS).collect();
    json!({ "message": { "messageId": new_id("msg"), "role": "ROLE_AGENT", "parts": [{ "data": { "pages": pages } }] } })
}
