//! The drive's working connection to the MCP server, with whichever credential opens it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use serde_json::Value;

use super::arguments::Arguments;
use super::find::{Server, probe};
use super::step_up::StepUp;
use crate::drive::Session;
use crate::drive::act::Judge;
use crate::drive::scenario::Need;
use crate::formats::mcp::naming::Action;
use crate::formats::mcp::tool::Tool;
use crate::lexicon::effect::{self, Signs};
use crate::trace::{Cause, McpCall, McpTransport, Purpose, Seq, Stop};
use crate::wire::mcp::{Endpoint, Era, McpClient, Opening};
use crate::wire::{Call, Credential, Effect, Gate, Placement};

/// Scenarios share one, because a server may keep what the drive made in its session.
pub(crate) struct Connection {
    pub endpoint: Endpoint,
    pub client: McpClient,
    pub tools: Rc<[Tool]>,

    /// A read that was refused for want of a credential, with its arguments.
    pub(crate) guarded: RefCell<Option<(Tool, Value)>>,
    /// The latest call of each tool that worked.
    worked: RefCell<HashMap<String, Seq>>,
    step_up: StepUp,
}

pub(crate) async fn connect(session: &Session) -> Result<(), Stop> {
    Connection::of(session).await.map(drop)
}

impl Connection {
    /// The open connection, or else a new one.
    pub async fn of(session: &Session) -> Result<Rc<Self>, Stop> {
        if let Some(connection) = session.known.slot::<Rc<Connection>>().get() {
            return Ok(connection);
        }
        Self::open_any(session).await
    }

    /// Replaces a connection that the server has dropped.
    pub(crate) async fn reopen(&self, session: &Session) -> Result<(), Stop> {
        let fresh = Self::open_any(session).await?;
        fresh.worked.replace(self.worked.take());
        Ok(())
    }

    async fn open_any(session: &Session) -> Result<Rc<Self>, Stop> {
        let server = server(session)?;
        let mut stop = Stop::new(
            Cause::NoCredential,
            "The MCP server wants a credential, and took none that the drive holds.",
        );
        let anonymous = server.challenge.is_none().then_some(None);
        for credential in credentials(session, &server).into_iter().map(Some).chain(anonymous) {
            match Self::open(session, &server, credential.as_ref()).await? {
                Ok(connection) => {
                    let connection = Rc::new(connection);
                    session.known.slot::<Rc<Connection>>().set(connection.clone());
                    return Ok(connection);
                }
                Err(doubt) => stop = doubt.unwrap_or(stop),
            }
        }
        Err(stop)
    }

    /// The inner error is a refusal by the server, with its reason unless that was the credential.
    async fn open(
        session: &Session,
        server: &Server,
        credential: Option<&Credential>,
    ) -> Result<Result<Self, Option<Stop>>, Stop> {
        let (endpoint, client) = if server.challenge.is_some() {
            // Behind a credential, neither era has been seen yet.
            let probe = probe(session, &server.endpoint, None, credential).await?;
            let Some((endpoint, client, _)) = probe.open else { return Ok(Err(probe.doubt)) };
            (endpoint, client)
        } else {
            match server.endpoint.connect(&session.gate, server.endpoint.opening(credential)).await? {
                Opening::Open(client, _) => (server.endpoint.clone(), *client),
                Opening::Refused(call) => return Ok(Err(refusal(&call))),
                Opening::NoStream(answer) => return Ok(Err(answer.inconclusive())),
            }
        };
        let pages = client.list_tools(&session.gate).await?;
        if let Some(refused) = pages.first().filter(|page| page.result().is_none()) {
            client.close(&session.gate).await;
            return Ok(Err(refusal(refused)));
        }
        let (guarded, worked) = Default::default();
        let (tools, step_up) = (McpCall::tools_in(&pages).into(), StepUp::new(session));
        Ok(Ok(Self { endpoint, client, tools, guarded, worked, step_up }))
    }

    pub async fn call(
        &self,
        session: &Session,
        call: Call,
        tool: &Tool,
        arguments: &Value,
    ) -> Result<McpCall, Stop> {
        self.call_through(&session.gate, call, tool, arguments).await
    }

    pub(super) async fn call_through(
        &self,
        gate: &Gate,
        call: Call,
        tool: &Tool,
        arguments: &Value,
    ) -> Result<McpCall, Stop> {
        let mut answer = self.client.call_tool(gate, call.clone(), tool, arguments).await?;
        if let Some(wider) = self.step_up.after(gate, &self.client, &answer).await {
            let mut again = call.credential(&wider);
            again.why.repairs = Some(answer.seq);
            answer = self.client.call_tool(gate, again, tool, arguments).await?;
        }
        if answer.worked() {
            self.worked.borrow_mut().insert(tool.name().to_owned(), answer.seq);
        } else if answer.refuses_credential() && effect::of_tool(tool) == Signs::Reading {
            self.guarded.borrow_mut().get_or_insert_with(|| (tool.clone(), arguments.clone()));
        }
        Ok(answer)
    }

    /// The call with which `tool` may be used as a read. One that only its name makes a read counts as writing.
    pub fn reading(&self, session: &Session, tool: &Tool, purpose: Purpose) -> Option<Call> {
        let consent = Judge::of(session).tool_read(tool).ok()?;
        Some(self.client.call(purpose).effect(consent.map_or(Effect::Read, Effect::Needs)))
    }

    pub(crate) fn control_for(&self, tool: &Tool) -> Option<Seq> {
        self.worked.borrow().get(tool.name()).copied()
    }
}

fn server(session: &Session) -> Result<Server, Stop> {
    session.known.slot::<Server>().get().ok_or_else(|| Need::Mcp.unmet())
}

fn refusal(call: &McpCall) -> Option<Stop> {
    let refused = || Stop::new(Cause::Unavailable, format!("The MCP server refused {}.", call.method));
    (!call.refuses_credential()).then(|| call.inconclusive().unwrap_or_else(refused))
}

/// The server's own token, or else the drive's key as it is used for the API and as a bearer token.
fn credentials(session: &Session, server: &Server) -> Vec<Credential> {
    let key = session.known.credential.get().map(|key| key.also_for([&server.endpoint.url]));
    let is_token = |key: &&Credential| match &key.placement {
        Placement::Header { name, .. } => name != "cookie" && key.placement != Placement::bearer(),
        Placement::Query { .. } | Placement::BasicUser => true,
        Placement::Basic { .. } => false,
    };
    let as_bearer = key.as_ref().filter(is_token).cloned().map(|mut key| {
        key.placement = Placement::bearer();
        key
    });
    [session.known.mcp_credential.get(), key, as_bearer].into_iter().flatten().collect()
}

/// The cheapest harmless request that shows whether `credential`, or none, opens the server.
/// Judge it by [`McpCall::worked`] and [`McpCall::refuses_credential`]: a refusal may come with status 200.
pub(crate) async fn try_credential(
    session: &Session,
    credential: Option<&Credential>,
    purpose: Purpose,
    control: Option<Seq>,
) -> Result<McpCall, Stop> {
    let (server, gate) = (server(session)?, &session.gate);
    let marked = |mut call: Call| {
        call.why.control = control;
        call.purpose(purpose.clone())
    };
    let opening = |endpoint: &Endpoint| match server.challenge {
        Some(_) if credential.is_none() => marked(endpoint.opening(None)),
        _ => endpoint.opening(credential),
    };
    let mut opened = server.endpoint.connect(gate, opening(&server.endpoint)).await?;
    // Behind a credential, the era and the transport are not known yet.
    for transport in [McpTransport::StreamableHttp, McpTransport::HttpSse] {
        if server.challenge.is_some()
            && matches!(&opened, Opening::Refused(call) if !call.refuses_credential())
        {
            let older = Endpoint { transport, era: Era::Legacy, ..server.endpoint.clone() };
            opened = older.connect(gate, opening(&older)).await?;
        }
    }
    let client = match opened {
        Opening::Open(client, _) => client,
        // Sent again under the caller's purpose, now that it is known to be the deciding request.
        Opening::Refused(call) if call.why.purpose != purpose && call.refuses_credential() => {
            return match server.endpoint.connect(gate, marked(server.endpoint.opening(credential))).await? {
                Opening::Refused(call) | Opening::Open(_, call) => Ok(call),
                Opening::NoStream(_) => Ok(call),
            };
        }
        Opening::Refused(call) => return Ok(call),
        Opening::NoStream(answer) => {
            return Err(Stop::new(Cause::NoCredential, format!("{} opened no stream.", answer.label())));
        }
    };
    let tools = if server.tools.is_empty() {
        McpCall::tools_in(&client.list_tools(gate).await?).into()
    } else {
        server.tools.clone()
    };
    let call = marked(client.call(Purpose::Read));
    let answer = match telling_read(session, &tools) {
        Some((tool, arguments)) => client.call_tool(gate, call, tool, &arguments).await,
        None => client.list_page(gate, call, None).await,
    };
    client.close(gate).await;
    answer
}

/// A read-only tool that is likely to work, and to need an account if any does.
pub(crate) fn telling_read<'t>(session: &Session, tools: &'t [Tool]) -> Option<(&'t Tool, Value)> {
    let arguments = Arguments::new(session);
    let callable = tools
        .iter()
        .filter(|tool| effect::of_tool(tool) == Signs::Reading)
        .filter_map(|tool| Some((tool, arguments.for_read(tool)?)));
    callable.min_by_key(|(tool, _)| {
        let takes_input = tool.parameters().iter().any(|parameter| parameter.required);
        (takes_input, !tool.naming().is(&[Action::List]))
    })
}
