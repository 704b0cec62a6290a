//! The drive's working connection to the MCP server, with whichever credential opens it.

use std::rc::Rc;

use serde_json::Value;

use super::arguments::Arguments;
use super::find::{Server, probe};
use crate::drive::Session;
use crate::drive::scenario::Need;
use crate::formats::mcp::naming::Action;
use crate::formats::mcp::tool::Tool;
use crate::trace::{Cause, McpCall, Purpose, Seq, Stop};
use crate::wire::mcp::{Endpoint, Era, McpClient, Opening};
use crate::wire::{Call, Credential, Placement};

/// Scenarios share one, because a server may keep what the drive made in its session.
pub(crate) struct Connection {
    pub endpoint: Endpoint,
    pub client: McpClient,
    pub tools: Rc<[Tool]>,
}

impl Connection {
    /// The open connection, or else a new one.
    pub async fn of(session: &Session) -> Result<Rc<Self>, Stop> {
        if let Some(connection) = session.known.mcp_connection.get() {
            return Ok(connection);
        }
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
                    session.known.mcp_connection.set(connection.clone());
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
            let probe = probe(session, &server.endpoint.url, None, credential).await?;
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
        Ok(Ok(Self { endpoint, client, tools: tools_of(&pages) }))
    }

    pub async fn call(
        &self,
        session: &Session,
        call: Call,
        tool: &Tool,
        arguments: &Value,
    ) -> Result<McpCall, Stop> {
        self.client.call_tool(&session.gate, call, tool, arguments).await
    }
}

fn server(session: &Session) -> Result<Server, Stop> {
    session.known.mcp.get().ok_or_else(|| Need::Mcp.unmet())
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
        Placement::Query { .. } => true,
        Placement::Basic { .. } => false,
    };
    let as_bearer = key.as_ref().filter(is_token).cloned().map(|mut key| {
        key.placement = Placement::bearer();
        key
    });
    [session.known.mcp_credential.get(), key, as_bearer].into_iter().flatten().collect()
}

pub(super) fn tools_of(pages: &[McpCall]) -> Rc<[Tool]> {
    pages.iter().filter_map(McpCall::result).flat_map(Tool::listed_in).collect()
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
    if matches!(&opened, Opening::Refused(call) if !call.refuses_credential())
        && server.endpoint.era == Era::Modern
    {
        let older = Endpoint { era: Era::Legacy, ..server.endpoint.clone() };
        opened = older.connect(gate, opening(&older)).await?;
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
        tools_of(&client.list_tools(gate).await?)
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
pub(super) fn telling_read<'t>(session: &Session, tools: &'t [Tool]) -> Option<(&'t Tool, Value)> {
    let arguments = Arguments::new(session);
    let callable = tools
        .iter()
        .filter(|tool| tool.is_safe_read())
        .filter_map(|tool| Some((tool, arguments.for_read(tool)?)));
    callable.min_by_key(|(tool, _)| {
        let takes_input = tool.parameters().iter().any(|parameter| parameter.required);
        (takes_input, !tool.naming().is(&[Action::List]))
    })
}
