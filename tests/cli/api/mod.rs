//! The planner, the probes, the user's tasks, and the API, Errors and Limits criteria.

mod careless;
mod criteria;
mod graphql;
mod misplaced;
mod planner;
mod tasks;
mod understated;

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use http::StatusCode;
use serde_json::Value;

use crate::support::Server;

/// A request as a test's product sees it.
struct Asked {
    /// `GET /path`.
    route: String,
    headers: http::HeaderMap,
    /// Null unless it is JSON.
    body: Value,
}

/// A product that is one function of its state and a request.
fn product<S: Send + 'static>(state: S, answer: fn(&mut S, &Asked) -> Response) -> (Server, Arc<Mutex<S>>) {
    let state = Arc::new(Mutex::new(state));
    let shared = state.clone();
    let handle = async move |request: Request| {
        let (parts, body) = request.into_parts();
        let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
        let asked = Asked {
            route: format!("{} {}", parts.method, parts.uri.path()),
            headers: parts.headers,
            body: serde_json::from_slice(&body).unwrap_or_default(),
        };
        answer(&mut shared.lock().unwrap(), &asked)
    };
    (Server::start(Router::new().fallback(handle)), state)
}

fn reply(status: u16, body: Value) -> Response {
    (StatusCode::from_u16(status).unwrap(), axum::Json(body)).into_response()
}
