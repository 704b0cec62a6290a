//! A workspace's events, past and new, over SSE and WebSocket.

use std::convert::Infallible;
use std::time::Duration;

use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{Message, WebSocketUpgrade};
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use futures::{Stream, StreamExt, stream};
use serde_json::Value;
use tokio::time::{Instant, sleep};

use super::read;
use crate::demo::call::{Call, invalid_field};
use crate::demo::problem::Problem;

const DEFAULT_WAIT_SECONDS: i64 = 2;
const CHECK_EVERY: Duration = Duration::from_millis(50);

pub(super) async fn stream(call: Call) -> impl IntoResponse {
    Sse::new(follow(call).map(|event| {
        let named = Event::default().event(event["type"].as_str().unwrap_or("message"));
        Ok::<_, Infallible>(named.data(event.to_string()))
    }))
}

pub(super) async fn socket(
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
    call: Call,
) -> Result<Response, Problem> {
    let upgrade =
        upgrade.map_err(|_| invalid_field("Upgrade", "must be `websocket`: use a WebSocket client"))?;
    Ok(upgrade.on_upgrade(|socket| async {
        let messages = follow(call).map(|event| Ok(Message::text(event.to_string())));
        if let Err(error) = messages.forward(socket).await {
            tracing::debug!("a listener left the sample product's event socket: {error}");
        }
    }))
}

/// Every event so far, then new ones until the call's `wait` is over.
fn follow(call: Call) -> impl Stream<Item = Value> {
    let wait = call.input.number("wait").unwrap_or(DEFAULT_WAIT_SECONDS);
    let end = Instant::now() + Duration::from_secs(wait.unsigned_abs());
    stream::unfold((call, 0), move |(call, sent)| async move {
        loop {
            match read(&call, |shelf| shelf.events.get(sent).cloned()) {
                Some(event) => return Some((event, (call, sent + 1))),
                None if Instant::now() >= end => return None,
                None => sleep(CHECK_EVERY).await,
            }
        }
    })
}
