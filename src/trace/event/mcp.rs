//! MCP servers, and the requests sent to them over any transport.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::{Cause, Exchange, Failure, FailureKind, Stop, Why};
use crate::formats::mcp::result::{ToolResult, written_texts};
use crate::formats::mcp::rpc::{self, Response};
use crate::formats::mcp::tool::Tool;
use crate::formats::mcp::{CALL_TOOL, DISCOVER, INITIALIZE};
use crate::formats::text::data::{plain_text, walk};
use crate::formats::text::pattern::pattern;
use crate::trace::{Body, Seq};

/// The server that the drive takes to be the product's own.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct McpServer {
    pub endpoint: Url,
    pub transport: McpTransport,
    /// The event that shows a server there: its opening answer, or its demand for a credential.
    pub shown_by: Seq,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub(crate) enum McpTransport {
    #[strum(to_string = "Streamable HTTP")]
    StreamableHttp,
    #[strum(to_string = "HTTP+SSE")]
    HttpSse,
    #[strum(to_string = "stdio")]
    Stdio,
}

/// What a tool call got wrong on purpose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ToolFault {
    WrongType,
    MissingField,
    ExtraField,
    UnknownId,
    UnknownTool,
    NoCredential,
}

/// One JSON-RPC request and its answer, as the server sent it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct McpCall {
    /// The number of the event that holds it.
    #[serde(skip)]
    pub seq: Seq,
    #[serde(flatten)]
    pub why: Why,
    pub endpoint: Url,
    pub transport: McpTransport,
    pub method: String,
    pub params: Value,
    /// The JSON-RPC response. Empty if none came.
    #[serde(default, skip_serializing_if = "Body::is_empty")]
    pub answer: Body,
    /// The HTTP exchange that carried the request.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub http: Option<Seq>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    /// The exchange that `http` names.
    #[serde(skip)]
    pub exchange: Option<Exchange>,
}

impl McpCall {
    pub fn status(&self) -> Option<u16> {
        self.exchange.as_ref()?.status()
    }

    pub fn result(&self) -> Option<&Value> {
        if self.error().is_some() { None } else { self.answer.json()?.get("result") }
    }

    /// The protocol error that it got.
    pub fn error(&self) -> Option<rpc::Error> {
        match Response::of(self.answer.json().filter(|answer| answer.get("error").is_some())?)? {
            Response::Error(error) => Some(error),
            Response::Result(_) => None,
        }
    }

    /// The tool's name, for a tool call.
    pub fn tool(&self) -> Option<&str> {
        if self.method == CALL_TOOL { self.params["name"].as_str() } else { None }
    }

    pub fn arguments(&self) -> &Value {
        &self.params["arguments"]
    }

    pub fn tool_result(&self) -> Option<ToolResult<'_>> {
        self.tool().and(self.result()).map(ToolResult)
    }

    /// It got a whole result that is no error.
    pub fn worked(&self) -> bool {
        self.result().map(ToolResult).is_some_and(|result| result.is_complete() && !result.is_error())
    }

    /// What its error says, whether that came as a result, as a protocol error or as an HTTP body.
    pub fn complaint(&self) -> Option<String> {
        match (self.tool_result(), self.error()) {
            (Some(result), _) if !result.is_error() => None,
            (Some(result), _) if result.text().is_empty() => Some(result.data().to_string()),
            (Some(result), _) => Some(result.text()),
            (None, Some(error)) if error.data.is_null() => Some(error.message),
            (None, Some(error)) => Some(format!("{} {}", error.message, error.data)),
            (None, None) => {
                self.exchange.as_ref().filter(|it| !it.succeeded()).map(|it| it.text().into_owned())
            }
        }
    }

    /// The revisions that the answer to an opening request offers. Empty if it opened nothing.
    pub fn revisions(&self) -> Vec<&str> {
        let Some(result) = self.result() else { return Vec::new() };
        match self.method.as_str() {
            DISCOVER => result["supportedVersions"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str)
                .collect(),
            INITIALIZE => result["protocolVersion"].as_str().into_iter().collect(),
            _ => Vec::new(),
        }
    }

    pub fn next_cursor(&self) -> Option<&str> {
        self.result()?["nextCursor"].as_str()
    }

    /// Whether this read brought back what a write had sent: a text that the read itself did not give away.
    /// Where nothing written can be known again, the thing's id has to do.
    pub fn shows(&self, sent: &Value, id: &Value) -> bool {
        if !self.worked() {
            return false;
        }
        let Some(result) = self.tool_result() else { return false };
        let asked = self.arguments().to_string();
        let texts: Vec<_> = written_texts(sent).filter(|text| !asked.contains(text)).collect();
        if texts.is_empty() {
            let data = result.data();
            let mut ids =
                walk(&data).filter(|(pointer, _)| !pointer.is_empty()).map(|(_, value)| plain_text(value));
            return !id.is_null() && ids.any(|value| value == plain_text(id));
        }
        let shown = result.0.to_string();
        texts.iter().any(|text| shown.contains(text))
    }

    /// The tools on the pages of one list. A server that repeats its cursor may repeat a page too.
    pub fn tools_in<'c>(pages: impl IntoIterator<Item = &'c Self>) -> Vec<Tool> {
        let mut lists: Vec<Vec<Tool>> = Vec::new();
        for list in pages.into_iter().filter_map(Self::result).map(Tool::listed_in) {
            if !lists.contains(&list) {
                lists.push(list);
            }
        }
        lists.concat()
    }

    /// Whether it was turned down for want of a credential, by HTTP status or in the words of its error.
    pub fn refuses_credential(&self) -> bool {
        let words = pattern!(
            r"unauthori[sz]ed|unauthenticated|not (authenticated|authori[sz]ed|(signed|logged) in)|\b401\b|authori[sz]ation\b|(log|sign)[ -]?in\b.{0,12}(first|required|to )|authentication|(missing|invalid|expired|revoked|no|requires?|needs?)[ _](an? |valid )*(api[ _-]?key|credential|(access |bearer )?token)"
        );
        matches!(self.status(), Some(401 | 403)) || self.complaint().is_some_and(|text| words.is_match(&text))
    }

    /// Why it says nothing about the server: no answer came, and the way there was at fault.
    pub fn inconclusive(&self) -> Option<Stop> {
        let is_limited = self.status() == Some(429);
        if !self.answer.is_empty() && !is_limited {
            return None;
        }
        self.exchange.as_ref().and_then(Exchange::inconclusive).or_else(|| {
            let Failure { kind, message } = self.failure.as_ref()?;
            let cause = if *kind == FailureKind::Timeout { Cause::TimedOut } else { Cause::Unavailable };
            Some(Stop::new(cause, format!("{} got no answer: {message}.", self.label())))
        })
    }

    /// The tool's name or else the method, for summaries.
    pub fn label(&self) -> &str {
        self.tool().unwrap_or(&self.method)
    }
}
