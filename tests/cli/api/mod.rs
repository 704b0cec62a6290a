//! The planner, the probes, the user's tasks, and the API, Errors and Limits criteria.

mod careless;
mod criteria;
mod descriptions;
mod graphql;
mod json_api;
mod misplaced;
mod planner;
mod policy;
mod sparse;
mod tasks;
mod understated;
mod uploads;

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use http::StatusCode;
use serde_json::Value;

use crate::support::Server;

/// A request as a test's product sees it.
pub struct Asked {
    /// `GET /path`.
    pub route: String,
    pub query: String,
    headers: http::HeaderMap,
    /// Null unless it is JSON.
    pub body: Value,
}

impl Asked {
    /// Empty if it was not sent.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}

/// A product that is one function of its state and a request.
pub fn product<S: Send + 'static>(
    state: S,
    answer: fn(&mut S, &Asked) -> Response,
) -> (Server, Arc<Mutex<S>>) {
    let state = Arc::new(Mutex::new(state));
    let shared = state.clone();
    let handle = async move |request: Request| {
        let (parts, body) = request.into_parts();
        let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
        let asked = Asked {
            route: format!("{} {}", parts.method, parts.uri.path()),
            query: parts.uri.query().unwrap_or_default().to_owned(),
            headers: parts.headers,
            body: serde_json::from_slice(&body).unwrap_or_default(),
        };
        answer(&mut shared.lock().unwrap(), &asked)
    };
    (Server::start(Router::new().fallback(handle)), state)
}

pub fn reply(status: u16, body: Value) -> Response {
    (StatusCode::from_u16(status).unwrap(), axum::Json(body)).into_response()
}
