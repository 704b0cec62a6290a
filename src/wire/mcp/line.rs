//! One connection to an MCP server over any transport. It records each request with its answer.

use serde_json::{Value, json};

use super::event_source::EventSource;
use super::stdio::Stdio;
use super::streamable::Streamable;
use crate::formats::mcp::rpc;
use crate::trace::{Body, Exchange, Failure, FailureKind, Kind, McpCall, McpTransport, Purpose, Stop};
use crate::wire::{Call, Effect, Gate};

pub(super) enum Channel {
    Streamable(Streamable),
    EventSource(Box<EventSource>),
    Stdio(Box<Stdio>),
}

/// What the drive means by the next request, and where it is to be recorded.
pub(super) struct Errand {
    pub gate: Gate,
    pub call: Call,
    /// The input schema of the tool that it calls, if any.
    pub schema: Value,
}

pub(super) struct Line {
    pub channel: Channel,
    pub errand: Errand,
    /// What came of the last request, until the caller takes it.
    pub outcome: Option<Result<McpCall, Stop>>,
}

/// What a transport got for one message.
pub(super) struct Delivery {
    pub answer: Option<Value>,
    pub failure: Option<Failure>,
    pub exchange: Option<Exchange>,
}

impl Line {
    /// Sends a request and records it. `None` if the gate held it back.
    pub async fn request(&mut self, message: &Value) -> Option<&McpCall> {
        let delivery = self.send(message).await;
        self.outcome
            .insert(delivery.map(|delivery| self.errand.record(&self.channel, message, delivery)))
            .as_ref()
            .ok()
    }

    pub async fn notify(&mut self, message: &Value) {
        self.errand.call.why.purpose = Purpose::McpTransport;
        self.send(message).await.ok();
    }

    pub async fn close(&mut self) {
        let Errand { gate, call, .. } = &self.errand;
        match &mut self.channel {
            Channel::Streamable(channel) => {
                channel.close(gate, call.clone().purpose(Purpose::McpTransport)).await
            }
            Channel::EventSource(_) | Channel::Stdio(_) => {}
        }
    }

    async fn send(&mut self, message: &Value) -> Result<Delivery, Stop> {
        let Errand { gate, call, schema } = &self.errand;
        match &mut self.channel {
            Channel::Streamable(channel) => channel.send(gate, carrier(call), message, schema).await,
            Channel::EventSource(channel) => channel.send(gate, carrier(call), message).await,
            Channel::Stdio(channel) => Ok(channel.send(gate, call, message).await),
        }
    }
}

/// The HTTP call that carries a request. Work is judged by the request's own event, never by the HTTP status.
pub(super) fn carrier(call: &Call) -> Call {
    let mut carrier = call.clone();
    if let Purpose::Read | Purpose::Create | Purpose::ReadBack | Purpose::Update | Purpose::Delete =
        call.why.purpose
    {
        carrier.why.purpose = Purpose::McpTransport;
    }
    (carrier.why.capability, carrier.why.operation) = (None, None);
    carrier
}

impl Errand {
    pub fn reading(gate: &Gate, call: Call) -> Self {
        Self { gate: gate.clone(), call: call.effect(Effect::Read), schema: Value::Null }
    }

    fn record(
        &self,
        channel: &Channel,
        request: &Value,
        Delivery { answer, failure, exchange }: Delivery,
    ) -> McpCall {
        let mut params = request["params"].clone();
        params.as_object_mut().map(|params| params.shift_remove("_meta"));
        let mut call = McpCall {
            seq: 0,
            why: self.call.why.clone(),
            endpoint: self.call.url.clone(),
            transport: match channel {
                Channel::Streamable(_) => McpTransport::StreamableHttp,
                Channel::EventSource(_) => McpTransport::HttpSse,
                Channel::Stdio(_) => McpTransport::Stdio,
            },
            method: request["method"].as_str().unwrap_or_default().to_owned(),
            params,
            answer: answer.map(|answer| Body::new(answer.to_string())).unwrap_or_default(),
            http: exchange.as_ref().map(|exchange| exchange.seq),
            failure,
            exchange: None,
        };
        call.why.credential = self.call.credential.as_ref().map(|credential| credential.name.clone());
        if let Some(answer) = call.answer.json().filter(|_| call.tool().is_some()) {
            self.gate.secrets().sniff_output(answer);
        }
        let seq = self.gate.record(Kind::Mcp(Box::new(call.clone())));
        McpCall { seq, exchange, ..call }
    }
}

/// A message on a transport where both sides may speak at any time.
pub(super) enum Incoming {
    Answer(Value),
    /// A request from the server, with the reply that it is due.
    Question(Value),
    Other,
}

impl Incoming {
    pub fn of(bytes: &[u8], request: &Value) -> Self {
        let Ok(message) = serde_json::from_slice::<Value>(bytes) else { return Self::Other };
        let id = &message["id"];
        match message["method"].as_str() {
            Some(_) if id.is_null() => Self::Other,
            Some("ping") => Self::Question(json!({"jsonrpc": "2.0", "id": id, "result": {}})),
            Some(_) => Self::Question(json!({
                "jsonrpc": "2.0", "id": id, "error": {"code": rpc::METHOD_NOT_FOUND, "message": "Method not found"},
            })),
            // An answer with another id belongs to an earlier request that timed out.
            None if (id.is_null() || *id == request["id"]) && rpc::Response::of(&message).is_some() => {
                Self::Answer(message)
            }
            None => Self::Other,
        }
    }
}

impl Delivery {
    /// What came of waiting on a two-way transport. `answer` gives `None` when the transport closes.
    pub async fn awaited(time: std::time::Duration, answer: impl Future<Output = Option<Value>>) -> Self {
        let failed = |kind, message: &str| (None, Some(Failure { kind, message: message.to_owned() }));
        let (answer, failure) = match tokio::time::timeout(time, answer).await {
            Ok(Some(answer)) => (Some(answer), None),
            Ok(None) => failed(FailureKind::Dropped, "the server closed the connection"),
            Err(_) => failed(FailureKind::Timeout, "no answer in time"),
        };
        Self { answer, failure, exchange: None }
    }
}
