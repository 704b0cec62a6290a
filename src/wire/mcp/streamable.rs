//! The Streamable HTTP transport: one POST for each message.

use std::time::Duration;

use http::Method;
use serde_json::Value;

use super::line::Delivery;
use crate::formats::mcp::{CURRENT_REVISION, DISCOVER, INITIALIZE, headers, rpc};
use crate::trace::Stop;
use crate::wire::{Call, Effect, Gate};

/// How long a stream gets to close after its answer, before it counts as left open.
const CLOSING_TIME: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Streamable {
    revision: Option<String>,
    session: Option<String>,
    leaves_streams_open: bool,
}

impl Streamable {
    pub async fn send(
        &mut self,
        gate: &Gate,
        call: Call,
        message: &Value,
        schema: &Value,
    ) -> Result<Delivery, Stop> {
        if message["method"] == DISCOVER {
            self.revision = Some(CURRENT_REVISION.to_owned());
        }
        let mut call = self.addressed(call).accept("application/json, text/event-stream").json(message);
        if self.revision.as_deref().is_some_and(|revision| revision >= CURRENT_REVISION) {
            call = headers::mirrored(message, schema)
                .iter()
                .fold(call, |call, (name, value)| call.header(name, value));
        }
        let is_request = message.get("id").is_some();
        let call = call
            .until(move |body| !is_request || (may_be_whole(body) && rpc::response(body).is_some()))
            .lingering(if self.leaves_streams_open { Duration::ZERO } else { CLOSING_TIME });

        let exchange = gate.send(call).await?;
        let response = exchange.response.as_ref();
        self.leaves_streams_open |= response.is_some_and(|response| response.left_open);
        let messages = response.map(|response| rpc::messages(response.body.bytes())).unwrap_or_default();
        let answer = messages.into_iter().find(|message| rpc::Response::of(message).is_some());
        if let (true, Some(answer)) = (message["method"] == INITIALIZE, &answer) {
            self.revision = answer["result"]["protocolVersion"].as_str().map(str::to_owned);
            self.session = exchange.header("mcp-session-id").map(str::to_owned);
        }
        Ok(Delivery { answer, failure: exchange.failure.clone(), exchange: Some(exchange) })
    }

    pub async fn close(&mut self, gate: &Gate, mut call: Call) {
        if self.session.is_some() {
            (call.method, call.effect) = (Method::DELETE, Effect::EndSession);
            gate.send(self.addressed(call).no_redirects().no_retry()).await.ok();
        }
    }

    fn addressed(&self, call: Call) -> Call {
        let known = [("mcp-protocol-version", &self.revision), ("mcp-session-id", &self.session)];
        let known = known.into_iter().filter_map(|(name, value)| Some((name, value.as_ref()?)));
        known.fold(call, |call, (name, value)| call.header(name, value))
    }
}

/// Spares parsing a large body again for each piece of it.
fn may_be_whole(body: &[u8]) -> bool {
    matches!(body.trim_ascii_end().last(), Some(b'}' | b']'))
        || body.ends_with(b"\n")
        || body.ends_with(b"\r")
}
