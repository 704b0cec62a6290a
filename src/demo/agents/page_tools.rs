//! What the WebMCP tools call. A visitor who is logged in gets some of the MCP tools, under the session's cookie.

use axum::extract::{Path, Query, State};
use axum::http::HeaderMap;
use axum::http::header::{AUTHORIZATION, CONTENT_TYPE, COOKIE};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use super::switches::{NO_WEBMCP, WEBMCP_PUBLIC_ONLY};
use super::tools::{self, Tool};
use crate::demo::accounts::{SESSION_COOKIE, auth};
use crate::demo::api::errors::NOT_FOUND;
use crate::demo::app::App;

const OFFERED: [&str; 5] = ["listNotebooks", "createNotebook", "listNotes", "createNote", "createReport"];

pub(super) fn routes() -> Router<App> {
    Router::new().route("/webmcp.js", get(script)).route("/app/{operation}", get(read).post(write))
}

fn session(headers: &HeaderMap) -> Option<&str> {
    let mut cookies = headers.get(COOKIE)?.to_str().ok()?.split("; ");
    cookies.find_map(|pair| pair.strip_prefix(SESSION_COOKIE)?.strip_prefix('='))
}

fn offered(app: &App) -> impl Iterator<Item = Tool> {
    tools::sound(app)
        .into_iter()
        .filter(|tool| tool.wraps().is_some_and(|operation| OFFERED.contains(&operation)))
}

async fn script(State(app): State<App>, headers: HeaderMap) -> impl IntoResponse {
    let is_logged_in = session(&headers).is_some_and(|token| auth::account_of(&app, token).is_some());
    let own: Vec<_> = (is_logged_in && !app.has(WEBMCP_PUBLIC_ONLY))
        .then(|| offered(&app).map(|tool| json!({ "path": format!("/app/{}", tool.wraps().unwrap_or_default()), "tool": tool.definition })))
        .into_iter()
        .flatten()
        .collect();
    let script = app.render(include_str!("webmcp.js")).replace("ACCOUNT_TOOLS", &json!(own).to_string());
    ([(CONTENT_TYPE, "text/javascript")], if app.has(NO_WEBMCP) { String::new() } else { script })
}

#[derive(Deserialize)]
struct Encoded {
    input: String,
}

async fn read(
    State(app): State<App>,
    Path(operation): Path<String>,
    headers: HeaderMap,
    Query(query): Query<Encoded>,
) -> Response {
    call(&app, &operation, true, &headers, serde_json::from_str(&query.input).unwrap_or_default()).await
}

async fn write(
    State(app): State<App>,
    Path(operation): Path<String>,
    headers: HeaderMap,
    Json(input): Json<Value>,
) -> Response {
    call(&app, &operation, false, &headers, input).await
}

async fn call(app: &App, operation: &str, reads: bool, headers: &HeaderMap, input: Value) -> Response {
    let is_it = |tool: &Tool| {
        tool.wraps() == Some(operation) && tool.definition["annotations"]["readOnlyHint"] == reads
    };
    let Some(tool) = offered(app).find(is_it) else {
        return NOT_FOUND.because("The app has no such call.").into_response();
    };
    let bearer = session(headers).and_then(|token| format!("Bearer {token}").parse().ok());
    let headers = bearer.map(|bearer| (AUTHORIZATION, bearer)).into_iter().collect();
    tool.call(app, &headers, input).await.map(Json).into_response()
}
