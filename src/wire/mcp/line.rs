//! One connection to an MCP server over any transport. It records each request with its answer.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::event_source::EventSource;
use super::stdio::Stdio;
use super::streamable::Streamable;
use crate::formats::mcp::task::{self, Next, Task};
use crate::formats::mcp::{INITIALIZE, rpc};
use crate::trace::{Body, Exchange, Failure, FailureKind, Kind, McpCall, McpTransport, Purpose, Stop};
use crate::wire::{Call, Effect, Gate};

/// The bounds of the pause between two looks at a task. The shorter holds where the server states none.
const POLL_PAUSES: (Duration, Duration) = (Duration::from_millis(250), Duration::from_secs(10));

pub(super) enum Channel {
    Streamable(Box<Streamable>),
    EventSource(Box<EventSource>),
    Stdio(Box<Stdio>),
}

/// What the drive means by the next request, and where it is to be recorded.
pub(super) struct Request {
    pub gate: Gate,
    pub call: Call,
    /// The input schema of the tool that it calls, if any.
    pub schema: Value,
    /// That tool can only be called as a task.
    pub needs_task: bool,
}

pub(super) struct Line {
    pub channel: Channel,
    pub current: Request,
    /// What came of the last request, until the caller takes it.
    pub outcome: Option<Result<McpCall, Stop>>,
    /// The answer to `initialize` said that tools can be called as tasks.
    pub offers_tasks: bool,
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
        let mut message = message.clone();
        task::allow(&mut message, self.offers_tasks && self.current.needs_task);
        let delivery = self.answer(&message).await;
        self.outcome
            .insert(delivery.map(|delivery| self.current.record(&self.channel, &message, delivery)))
            .as_ref()
            .ok()
    }

    pub async fn notify(&mut self, message: &Value) {
        self.send(self.current.call.beside(Purpose::McpTransport), message).await.ok();
    }

    pub async fn close(&mut self) {
        let Request { gate, call, .. } = &self.current;
        match &mut self.channel {
            Channel::Streamable(channel) => {
                channel.close(gate, call.clone().purpose(Purpose::McpTransport)).await
            }
            Channel::EventSource(_) | Channel::Stdio(_) => {}
        }
    }

    /// The answer to a request. If that starts a task, it is what the task comes to.
    async fn answer(&mut self, request: &Value) -> Result<Delivery, Stop> {
        let delivery = self.send(self.current.call.clone(), request).await?;
        let Some(result) = delivery.answer.as_ref().map(|answer| &answer["result"]) else {
            return Ok(delivery);
        };
        if request["method"] == INITIALIZE {
            self.offers_tasks = task::is_offered(result);
        }
        let Some(task) = Task::started_by(request, result) else { return Ok(delivery) };
        let mut answer = self.outcome_of(task, request).await?;
        if let Some(answer) = &mut answer {
            answer["id"] = request["id"].clone();
        }
        let unfinished = || Failure { kind: FailureKind::Timeout, message: "its task did not finish".into() };
        Ok(Delivery { failure: answer.is_none().then(unfinished), answer, exchange: delivery.exchange })
    }

    async fn outcome_of(&mut self, mut task: Task, tool_call: &Value) -> Result<Option<Value>, Stop> {
        let upkeep = self.current.call.beside(Purpose::McpTransport);
        let give_up = Instant::now() + Duration::from_secs(self.current.gate.limits().job_seconds.into());
        for turn in 0_u32.. {
            let id = format!("task-{}-{turn}", tool_call["id"]);
            match task.next() {
                Next::Done(member, content) => return Ok(Some(json!({"jsonrpc": "2.0", member: content}))),
                Next::FetchResult => {
                    let fetched = self.send(upkeep, &task.request("tasks/result", &id, tool_call)).await?;
                    return Ok(fetched.answer);
                }
                Next::Poll(pause) if Instant::now() < give_up => {
                    sleep(pause.unwrap_or_default().clamp(POLL_PAUSES.0, POLL_PAUSES.1)).await;
                    let polled =
                        self.send(upkeep.clone(), &task.request("tasks/get", &id, tool_call)).await?;
                    match polled.answer.and_then(|mut answer| answer.get_mut("result").map(Value::take)) {
                        Some(state) => task.update(state),
                        None => break,
                    }
                }
                Next::Poll(_) | Next::GiveUp => break,
            }
        }
        Ok(None)
    }

    async fn send(&mut self, call: Call, message: &Value) -> Result<Delivery, Stop> {
        let Request { gate, schema, .. } = &self.current;
        match &mut self.channel {
            Channel::Streamable(channel) => channel.send(gate, carrier(&call), message, schema).await,
            Channel::EventSource(channel) => channel.send(gate, carrier(&call), message).await,
            Channel::Stdio(channel) => Ok(channel.send(gate, &call, message).await),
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

impl Request {
    pub fn reading(gate: &Gate, call: Call) -> Self {
        Self { gate: gate.clone(), call: call.effect(Effect::Read), schema: Value::Null, needs_task: false }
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
        if let Some(answer) = call.answer.json()
            && call.tool().is_some()
        {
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
        if let Some(reply) = reply_to(&message) {
            return Self::Question(reply);
        }
        // An answer with another id belongs to an earlier request that timed out.
        let is_due = message["id"].is_null() || message["id"] == request["id"];
        if is_due && rpc::Response::of(&message).is_some() { Self::Answer(message) } else { Self::Other }
    }
}

/// The reply that is due if `message` is a request from the server. The drive offers nothing but `ping`.
pub(super) fn reply_to(message: &Value) -> Option<Value> {
    let id = message.get("id").filter(|id| !id.is_null())?;
    Some(match message["method"].as_str()? {
        "ping" => json!({"jsonrpc": "2.0", "id": id, "result": {}}),
        _ => {
            json!({"jsonrpc": "2.0", "id": id, "error": {"code": rpc::METHOD_NOT_FOUND, "message": "Method not found"}})
        }
    })
}

impl Delivery {
    /// What one HTTP exchange brought. Its answer need not repeat the request's id: a server that could not read the
    /// request sends `null`, and some invent one.
    pub fn of(exchange: Exchange) -> Self {
        let messages =
            exchange.response.as_ref().map(|it| rpc::messages(it.body.bytes())).unwrap_or_default();
        let answer = messages.into_iter().find(|message| rpc::Response::of(message).is_some());
        Self { answer, failure: exchange.failure.clone(), exchange: Some(exchange) }
    }

    /// What came of waiting on a two-way transport. `answer` gives `None` when the transport closes.
    pub async fn awaited(time: Duration, answer: impl Future<Output = Option<Value>>) -> Self {
        let failed = |kind, message: &str| (None, Some(Failure { kind, message: message.to_owned() }));
        let (answer, failure) = match tokio::time::timeout(time, answer).await {
            Ok(Some(answer)) => (Some(answer), None),
            Ok(None) => failed(FailureKind::Dropped, "the server closed the connection"),
            Err(_) => failed(FailureKind::Timeout, "no answer in time"),
        };
        Self { answer, failure, exchange: None }
    }
}
