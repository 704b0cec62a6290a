//! MCP tools that sign up, confirm, sign in or make a key, presented as the API's operations are.

use crate::drive::Session;
use crate::drive::act::Channel;
use crate::drive::mcp::Server;
use crate::drive::surface::{Draft, tool_operation};
use crate::formats::openapi::{Operation, Source};
use crate::trace::{Body, Exchange, Request, Response, Stop};
use crate::wire::Call;

pub(super) fn operations(session: &Session) -> Vec<Operation> {
    let Some(server) = session.known.slot::<Server>().get() else { return Vec::new() };
    let writing = server.tools.iter().filter(|tool| !tool.claims_read_only());
    writing.filter_map(|tool| tool_operation(&server.endpoint.url, tool)).collect()
}

pub(super) fn is_tool(session: &Session, operation: &Operation) -> bool {
    let has_it =
        |server: Server| server.tools.iter().any(|tool| Some(tool.name()) == operation.id.as_deref());
    operation.source == Source::Inferred && session.known.slot::<Server>().get().is_some_and(has_it)
}

/// Sends the call of `draft`. A tool's result comes back as the answer that an API would have given.
pub(crate) async fn send(session: &Session, draft: &Draft, mut call: Call) -> Result<Exchange, Stop> {
    let tool = draft.operation.as_ref().filter(|operation| is_tool(session, operation));
    let Some((tool, server)) = tool.zip(session.known.slot::<Server>().get()) else {
        return session.gate.send(call).await;
    };
    (call.url, call.why.operation) = (server.endpoint.url.clone(), tool.id.clone());
    let answer = server.endpoint.carry(&session.gate, call.clone()).await?;
    let status = match (answer.worked, answer.is_unclear, answer.refuses_credential) {
        (true, ..) => 200,
        (_, true, _) => 502,
        (.., true) => 401,
        _ => 422,
    };
    // A key in a sentence is found as in any plain text.
    let (media_type, body) = match answer.data.as_str() {
        Some(text) => ("text/plain", text.to_owned()),
        None => ("application/json", answer.data.to_string()),
    };
    let headers =
        [(http::header::CONTENT_TYPE, http::HeaderValue::from_static(media_type))].into_iter().collect();
    let response = Some(Response { status, headers, body: Body::new(body), left_open: false });
    let request =
        Request { method: call.method, url: call.url, headers: call.headers, body: Body::new(call.body) };
    let (asked, then, sent_ms, elapsed_ms, failure) = Default::default();
    Ok(Exchange {
        seq: answer.seq,
        why: call.why,
        asked,
        then,
        sent_ms,
        elapsed_ms,
        request,
        response,
        failure,
    })
}
