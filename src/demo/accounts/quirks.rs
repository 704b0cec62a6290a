//! A sign-up that works, but not as its spec and its statuses say.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde_json::{Value, json};

use super::signup;
use crate::demo::app::App;

/// Where API keys go instead of `Authorization`.
pub(super) const KEY_HEADER: &str = "x-api-key";

pub(super) async fn sign_up(State(app): State<App>, Json(body): Json<Value>) -> (StatusCode, Json<Value>) {
    let text = |name: &str| body[name].as_str().unwrap_or_default();
    let refuse = |why: &str| (StatusCode::OK, Json(json!({ "ok": false, "error": why })));
    if let Some(missing) = ["email", "password", "username"].into_iter().find(|name| text(name).is_empty()) {
        return refuse(&format!("`{missing}` is required"));
    }
    match signup::register(&app, text("email"), text("username"), text("password")).await {
        Ok(_) => (StatusCode::UNAUTHORIZED, Json(json!({ "pending": "verify_email" }))),
        Err(problem) => refuse(problem.detail()),
    }
}
