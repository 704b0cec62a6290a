//! `Idempotency-Key`: a POST that succeeded is replayed instead of being run again.

use std::collections::HashMap;
use std::sync::Mutex;

use axum::body::{Body, Bytes, to_bytes};
use axum::extract::{Request, State};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::errors::{INVALID_JSON, KEY_REUSED, STILL_RUNNING};
use super::switches::{IGNORE_IDEMPOTENCY, REPLAY_CHANGED_BODY};
use crate::demo::accounts::auth::{self, Workspace};
use crate::demo::app::{App, lock};
use crate::demo::problem::Problem;

const LARGEST_BODY: usize = 2 << 20;

#[derive(Default)]
pub(in crate::demo) struct Replays(Mutex<HashMap<Slot, FirstCall>>);

/// Whose key it is, and the key.
type Slot = (Workspace, Vec<u8>);

struct FirstCall {
    /// The path and the body.
    request: (String, Bytes),
    answer: Option<(StatusCode, HeaderMap, Bytes)>,
}

pub(in crate::demo) async fn replay(
    State(app): State<App>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let Some(slot) = slot_of(&app, &request) else { return Ok(next.run(request).await) };
    let (parts, body) = request.into_parts();
    let body =
        to_bytes(body, LARGEST_BODY).await.map_err(|_| INVALID_JSON.because("The body is over 2 MiB."))?;
    if let Some(replayed) = claim(&app, &slot, (parts.uri.path().into(), body.clone()))? {
        return Ok(replayed);
    }

    let response = next.run(Request::from_parts(parts, Body::from(body))).await;
    if !response.status().is_success() {
        lock(&app.replays.0).remove(&slot);
        return Ok(response);
    }
    let (parts, body) = response.into_parts();
    let body = to_bytes(body, usize::MAX).await.unwrap_or_default();
    if let Some(first) = lock(&app.replays.0).get_mut(&slot) {
        first.answer = Some((parts.status, parts.headers.clone(), body.clone()));
    }
    Ok(Response::from_parts(parts, Body::from(body)))
}

fn slot_of(app: &App, request: &Request) -> Option<Slot> {
    let applies = request.method() == Method::POST && request.uri().path().starts_with("/v1/");
    if !applies || app.has(IGNORE_IDEMPOTENCY) {
        return None;
    }
    let key = request.headers().get("idempotency-key")?;
    Some((auth::authenticate(app, request.headers()).ok()?.workspace, key.as_bytes().into()))
}

/// Takes the slot for this request, or returns the answer that it already holds.
fn claim(app: &App, slot: &Slot, request: (String, Bytes)) -> Result<Option<Response>, Problem> {
    let mut replays = lock(&app.replays.0);
    let Some(first) = replays.get(slot) else {
        replays.insert(slot.clone(), FirstCall { request, answer: None });
        return Ok(None);
    };
    if first.request != request && !app.has(REPLAY_CHANGED_BODY) {
        return Err(
            KEY_REUSED.because("The `Idempotency-Key` header repeats that of a call with another body.")
        );
    }
    let (status, headers, body) =
        first.answer.clone().ok_or_else(|| STILL_RUNNING.because("The first call has not ended yet."))?;
    Ok(Some((status, headers, [("idempotent-replayed", "true")], body).into_response()))
}
