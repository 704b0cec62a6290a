//! What carries the executor's calls, and one form for the answers of all of them.

use futures::future::LocalBoxFuture;
use serde_json::{Value, json};

use crate::formats::answer::api_error::ApiError;
use crate::formats::mcp::tool::Tool;
use crate::trace::{Cause, Exchange, FailureKind, McpCall, Seq, Stop};
use crate::wire::mcp::{Endpoint, Opening};
use crate::wire::{Call, Gate};

const INTERNAL_ERROR: i64 = -32603;

/// A tool's call names the tool as its operation, and has the arguments as its body.
pub(crate) trait Channel {
    fn carry<'c>(&'c self, gate: &'c Gate, call: Call) -> LocalBoxFuture<'c, Result<Answer, Stop>>;

    fn endpoint(&self) -> Option<&Endpoint> {
        None
    }
}

pub(crate) struct Http;

impl Channel for Http {
    fn carry<'c>(&'c self, gate: &'c Gate, call: Call) -> LocalBoxFuture<'c, Result<Answer, Stop>> {
        Box::pin(async move { gate.send(call).await.map(Answer::from) })
    }
}

/// Connects for each call, as a cleanup must.
impl Channel for Endpoint {
    fn carry<'c>(&'c self, gate: &'c Gate, call: Call) -> LocalBoxFuture<'c, Result<Answer, Stop>> {
        Box::pin(async move {
            let Opening::Open(client, _) = self.connect(gate, self.opening(call.credential.as_ref())).await?
            else {
                return Err(Stop::new(Cause::Unavailable, "The MCP server refused to connect."));
            };
            let tool = Tool(json!({"name": call.why.operation}));
            let arguments = serde_json::from_slice(&call.body).unwrap_or_default();
            let answer = client.call_tool(gate, call, &tool, &arguments).await;
            client.close(gate).await;
            answer.map(Answer::from)
        })
    }

    fn endpoint(&self) -> Option<&Endpoint> {
        Some(self)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Answer {
    pub seq: Seq,
    /// The call, for messages.
    pub label: String,
    pub status: Option<u16>,
    pub worked: bool,
    /// Why it says nothing about what was asked.
    pub doubt: Option<Stop>,
    /// It did not work, and may have taken effect all the same.
    pub is_unclear: bool,
    /// Set if it was turned down for what it held.
    pub refusal: Option<ApiError>,
    pub refuses_credential: bool,
    /// The result, or the error.
    pub data: Value,
    /// Set for HTTP.
    pub exchange: Option<Exchange>,
}

impl Answer {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.exchange.as_ref()?.header(name)
    }

    pub fn into_exchange(self) -> Result<Exchange, Stop> {
        self.exchange.ok_or_else(|| Stop::internal("a request got no HTTP answer"))
    }
}

impl From<Exchange> for Answer {
    fn from(exchange: Exchange) -> Self {
        let never_left = exchange.failure.as_ref().is_some_and(|failure| {
            matches!(failure.kind, FailureKind::Dns | FailureKind::Connect | FailureKind::Tls)
        });
        let was_turned_down = matches!(exchange.status(), Some(400..500))
            || (exchange.succeeded() && exchange.failure.is_none());
        Self {
            seq: exchange.seq,
            label: exchange.label(),
            status: exchange.status(),
            worked: exchange.worked(),
            doubt: exchange.inconclusive(),
            is_unclear: exchange.has_lost_result() || (!exchange.worked() && !never_left && !was_turned_down),
            refusal: super::refusal(&exchange),
            refuses_credential: exchange.status() == Some(401),
            data: exchange.json().cloned().unwrap_or_else(|| exchange.text().into()),
            exchange: Some(exchange),
        }
    }
}

impl From<McpCall> for Answer {
    fn from(call: McpCall) -> Self {
        let broke = call.error().is_some_and(|error| error.code == INTERNAL_ERROR);
        let is_unanswered = call.complaint().is_none() || call.status().is_some_and(|status| status >= 500);
        let is_unclear = !call.worked() && (broke || is_unanswered);
        let is_refused =
            !call.worked() && !is_unclear && !call.refuses_credential() && call.inconclusive().is_none();
        let complaint = call.complaint().unwrap_or_default();
        Self {
            seq: call.seq,
            label: call.label().to_owned(),
            status: None,
            worked: call.worked(),
            doubt: call.inconclusive(),
            is_unclear,
            refusal: is_refused.then(|| ApiError::read(422, &complaint)),
            refuses_credential: !call.worked() && call.refuses_credential(),
            data: match call.tool_result() {
                Some(result) if call.worked() => result.data(),
                _ => complaint.into(),
            },
            exchange: None,
        }
    }
}
