//! An MCP client for both eras of the protocol: rmcp on top, the gate below.

mod bridge;
mod event_source;
mod line;
mod stdio;
mod streamable;

use std::cell::RefCell;
use std::collections::HashSet;
use std::sync::Arc;

use http::Method;
use rmcp::RoleClient;
use rmcp::model::{
    CallToolRequest, CallToolRequestParams, ClientCapabilities, ClientConfig, ClientRequest, Implementation,
    ListToolsRequest, PaginatedRequestParams, ProtocolVersion,
};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RunningService};
use serde_json::Value;
use tokio::sync::Mutex;
use url::Url;

use self::bridge::Bridge;
use self::event_source::EventSource;
use self::line::{Channel, Line, Request, carrier};
use self::stdio::Stdio;
use super::sandbox::Job;
use super::{Call, Credential, Effect, Gate};
use crate::formats::discovery::robots::AGENT_TOKEN;
use crate::formats::mcp::tool::Tool;
use crate::trace::{Exchange, McpCall, McpTransport, Purpose, Stop};

/// The most pages of a tool list that are read.
const MOST_PAGES: usize = 200;

/// Where and how an MCP server is reached.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct Endpoint {
    pub url: Url,
    pub transport: McpTransport,
    pub era: Era,
    /// The program, for stdio. The address then only names it.
    #[serde(skip)]
    pub job: Option<Arc<Job>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Era {
    /// Opens with `server/discover`.
    Modern,
    /// Opens with `initialize`.
    Legacy,
}

/// What came of trying to connect.
pub(crate) enum Opening {
    Open(Box<McpClient>, McpCall),
    /// The opening request got no usable answer.
    Refused(McpCall),
    /// The address offers no HTTP+SSE stream.
    NoStream(Exchange),
}

/// An open connection. It takes one request at a time, each recorded through the gate handle that comes with it.
pub(crate) struct McpClient {
    url: Url,
    credential: RefCell<Option<Credential>>,
    line: Arc<Mutex<Line>>,
    service: Mutex<RunningService<RoleClient, ClientConfig>>,
}

impl Endpoint {
    /// The call with which to [`Self::connect`]. Its credential then goes with every request.
    pub fn opening(&self, credential: Option<&Credential>) -> Call {
        Call::new(Method::POST, self.url.clone(), Purpose::McpOpen, Effect::Read).credential(credential)
    }

    pub async fn connect(&self, gate: &Gate, call: Call) -> Result<Opening, Stop> {
        let channel = match self.transport {
            McpTransport::Stdio => {
                let job = self
                    .job
                    .as_ref()
                    .ok_or_else(|| Stop::stuck("The stdio server's program is not known."))?;
                Channel::Stdio(Box::new(Stdio::start(gate, job, &call).await?))
            }
            McpTransport::StreamableHttp => Channel::Streamable(Default::default()),
            McpTransport::HttpSse => match EventSource::open(gate, carrier(&call)).await? {
                Ok(source) => Channel::EventSource(Box::new(source)),
                Err(answer) => return Ok(Opening::NoStream(answer)),
            },
        };
        let line = Arc::new(Mutex::new(Line {
            channel,
            current: Request::reading(gate, call.clone()),
            outcome: None,
            offers_tasks: false,
        }));
        let lifecycle = match self.era {
            Era::Modern => {
                ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] }
            }
            Era::Legacy => ClientLifecycleMode::Initialize,
        };
        let identity = Implementation::new(AGENT_TOKEN, env!("CARGO_PKG_VERSION"));
        let config = ClientConfig::new(ClientCapabilities::default(), identity)
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
        let service = Box::pin(config.serve_with_lifecycle(Bridge::new(line.clone()), lifecycle)).await;
        let opened = take_outcome(&line).await?;
        Ok(match service {
            Ok(service) => Opening::Open(
                Box::new(McpClient {
                    url: call.url,
                    credential: call.credential.into(),
                    line,
                    service: Mutex::new(service),
                }),
                opened,
            ),
            Err(_) => Opening::Refused(opened),
        })
    }
}

impl McpClient {
    /// A call to this server with the connection's credential, for the methods below.
    pub fn call(&self, purpose: Purpose) -> Call {
        Call::new(Method::POST, self.url.clone(), purpose, Effect::Read).credential(&self.credential())
    }

    pub fn credential(&self) -> Option<Credential> {
        self.credential.borrow().clone()
    }

    /// For the calls that are made from now on.
    pub fn use_credential(&self, credential: Credential) {
        self.credential.replace(Some(credential));
    }

    /// Every page of the tool list. A cursor that comes twice ends it.
    pub async fn list_tools(&self, gate: &Gate) -> Result<Vec<McpCall>, Stop> {
        let (mut pages, mut cursors, mut cursor) = (Vec::new(), HashSet::new(), None);
        while pages.len() < MOST_PAGES {
            let page = self.list_page(gate, self.call(Purpose::McpList), cursor).await?;
            cursor = page.next_cursor().map(str::to_owned);
            pages.push(page);
            if cursor.as_ref().is_none_or(|cursor| !cursors.insert(cursor.clone())) {
                break;
            }
        }
        Ok(pages)
    }

    pub async fn list_page(&self, gate: &Gate, call: Call, cursor: Option<String>) -> Result<McpCall, Stop> {
        let request = ListToolsRequest::with_param(PaginatedRequestParams::default().with_cursor(cursor));
        self.request(Request::reading(gate, call), request.into()).await
    }

    /// Calls a tool. `call` says why, and what the tool does to the product.
    pub async fn call_tool(
        &self,
        gate: &Gate,
        call: Call,
        tool: &Tool,
        arguments: &Value,
    ) -> Result<McpCall, Stop> {
        let params = CallToolRequestParams::new(tool.name().to_owned())
            .with_arguments(arguments.as_object().cloned().unwrap_or_default());
        // Checked on the arguments alone: in the whole message, the request's id could pass for an object's.
        gate.permit(&call.clone().operation(tool.name()).json(arguments))?;
        let effect = call.effect.carried();
        let about = Request {
            gate: gate.clone(),
            call: call.effect(effect).operation(tool.name()),
            schema: tool.input_schema().clone(),
            needs_task: tool.0["execution"]["taskSupport"] == "required",
        };
        self.request(about, CallToolRequest::new(params).into()).await
    }

    /// Ends the server's session, if it keeps one.
    pub async fn close(&self, gate: &Gate) {
        self.service.lock().await.close().await.ok();
        let mut line = self.line.lock().await;
        line.current = Request::reading(gate, self.call(Purpose::McpTransport));
        line.close().await;
    }

    async fn request(&self, about: Request, request: ClientRequest) -> Result<McpCall, Stop> {
        let service = self.service.lock().await;
        self.line.lock().await.current = about;
        // rmcp's own reading of the answer is of no use: it was given a stand-in.
        service.send_request(request).await.ok();
        take_outcome(&self.line).await
    }
}

async fn take_outcome(line: &Mutex<Line>) -> Result<McpCall, Stop> {
    line.lock().await.outcome.take().unwrap_or_else(|| Err(Stop::internal("the MCP client sent nothing")))
}
