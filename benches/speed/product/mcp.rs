//! The product's MCP server, with any number of read-only tools.

use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use http::StatusCode;
use serde_json::{Value, json};

use super::noun;

pub fn routes(tools: usize) -> Router {
    Router::new().route("/mcp", post(async move |Json(message): Json<Value>| answer(&message, tools)))
}

fn answer(message: &Value, tools: usize) -> Response {
    let Some(id) = message.get("id") else { return StatusCode::ACCEPTED.into_response() };
    let (key, content) = match message["method"].as_str().unwrap_or_default() {
        "initialize" => (
            "result",
            json!({
                "protocolVersion": "2025-11-25",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "cardfile", "version": "1"},
            }),
        ),
        "tools/list" => ("result", json!({"tools": (0..tools).map(tool).collect::<Vec<_>>()})),
        "tools/call" if (0..tools).any(|number| message["params"]["name"] == name(number)) => {
            ("result", search(&message["params"]["arguments"]))
        }
        "tools/call" => ("error", json!({"code": -32602, "message": "Unknown tool"})),
        _ => ("error", json!({"code": -32601, "message": "Method not found"})),
    };
    Json(json!({"jsonrpc": "2.0", "id": id, key: content})).into_response()
}

fn name(number: usize) -> String {
    format!("search_{}", noun(number))
}

fn tool(number: usize) -> Value {
    let query = json!({"type": "string", "description": "The words to look for in the title"});
    json!({
        "name": name(number),
        "description": format!("Finds public {} by title. Use it to get an id. Returns the best matches.", noun(number)),
        "inputSchema": {"type": "object", "required": ["query"], "properties": {"query": query}},
        "annotations": {"readOnlyHint": true},
    })
}

fn search(arguments: &Value) -> Value {
    let is_valid = arguments["query"].is_string();
    let text = if is_valid { "No card matches." } else { "query must be a string." };
    json!({"content": [{"type": "text", "text": text}], "isError": !is_valid})
}
