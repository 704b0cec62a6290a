//! MCP-01: a remote server that speaks the current revision.

use super::none_of;
use crate::formats::mcp::{CURRENT_REVISION, DISCOVER};
use crate::grade::views::{Mcp, NoServer};
use crate::grade::{Class, Clause, Finding, Rule, Views, listed};
use crate::trace::{Cause, McpCall, McpTransport, Stop};

pub(super) const RULE: Rule = Rule {
    id: "MCP-01",
    class: Class::Core,
    title: "MCP speaks the current revision",
    method: "The drive opens the server twice, with `server/discover` and with `initialize`. Revision 2026-07-28 over \
        Streamable HTTP: pass. Only an older revision, HTTP+SSE or stdio: partly. No server: fail. Faults in its \
        messages are named, and do not change the verdict. Strict: `initialize` works too.",
    advice: "Serve MCP over Streamable HTTP with an SDK that speaks 2026-07-28, and keep answering `initialize`.",
    grade,
};

fn grade(views: &Views<'_>) -> Finding {
    match views.mcp() {
        Ok(mcp) => Finding::from(opening(views, mcp)),
        Err(NoServer::Absent(absence)) => {
            let mut paths: Vec<_> = views.mcp_calls().map(|call| call.endpoint.path()).collect();
            paths.dedup();
            absence.fail(format!("No MCP server answered at {}.", listed(&paths)))
        }
        Err(NoServer::OnlyLocal(passage)) => {
            let summary =
                format!("No remote server answered, and {} describes one that runs locally.", passage.path);
            Finding::partly(summary, [passage.seq]).declared()
        }
        Err(NoServer::Unsure(stop)) => Finding::not_measured(stop),
    }
}

fn opening(views: &Views<'_>, mcp: &Mcp<'_>) -> Result<Finding, Stop> {
    let (modern, older) = (mcp.discovery(), mcp.initialization());
    let newest =
        |call: Option<&McpCall>| call.and_then(|call| call.revisions().into_iter().max().map(str::to_owned));
    let revision = newest(modern).or(newest(older)).ok_or_else(|| {
        views
            .skipped(RULE.id)
            .unwrap_or_else(|| Stop::new(Cause::NoCredential, "The MCP server wants a credential."))
    })?;
    let transport = mcp.server.transport;
    let transport =
        if newest(modern).is_some() { transport } else { older.map_or(transport, |call| call.transport) };
    let is_current = newest(modern).is_some_and(|revision| revision.as_str() >= CURRENT_REVISION);
    let is_remote = transport == McpTransport::StreamableHttp;
    let silence = mcp.calls.iter().filter(|call| call.method == DISCOVER).find_map(|call| silence(call));
    if let (false, true, Some(stop)) = (is_current, is_remote, silence) {
        return Err(stop);
    }

    let defects = defects(mcp);
    let mut summary = format!("{} speaks revision {revision} over {transport}.", mcp.server.endpoint);
    if !is_current {
        summary += &format!(" It does not open with {CURRENT_REVISION}.");
    }
    if !defects.is_empty() {
        summary += &format!(" Defects: {}.", listed(&defects));
    }
    let evidence = [modern, older].into_iter().flatten().map(|call| call.seq);
    let finding = if is_current && is_remote {
        Finding::pass(summary, evidence)
    } else {
        Finding::partly(summary, evidence)
    };
    Ok(finding
        .with([none_of("Its messages are well formed", &defects, mcp.list_evidence())])
        .strict(serves_older_clients(older)))
}

/// A 500 from a server that opens in one way is how it does not know the other. A gateway's error is not.
fn silence(call: &McpCall) -> Option<Stop> {
    if call.status().is_some_and(|status| status >= 500) { call.outage() } else { call.inconclusive() }
}

fn serves_older_clients(initialize: Option<&McpCall>) -> Clause {
    let text = "`initialize` works too, for older clients";
    let Some(call) = initialize else {
        return Clause::unchecked(text, Stop::new(Cause::NotMet, "It was not sent."));
    };
    match silence(call) {
        Some(stop) => Clause::unchecked(text, stop),
        None => Clause::new(text, !call.revisions().is_empty(), [call.seq]),
    }
}

/// What would trip up a stricter client than this one.
fn defects(mcp: &Mcp<'_>) -> Vec<String> {
    let answered = mcp
        .calls
        .iter()
        .filter(|call| call.transport == McpTransport::StreamableHttp && call.result().is_some());
    let exchanges = || answered.clone().filter_map(|call| call.exchange.as_ref());
    let mut types = exchanges().map(|exchange| exchange.media_type().unwrap_or_else(|| "nothing".to_owned()));
    let odd_type = types.find(|kind| !matches!(kind.as_str(), "application/json" | "text/event-stream"));
    let is_left_open =
        exchanges().any(|exchange| exchange.response.as_ref().is_some_and(|response| response.left_open));
    let mut blocks =
        mcp.results().filter_map(|(_, call)| call.tool_result()).flat_map(|result| result.blocks());
    let odd_block = blocks.find(|block| {
        !matches!(block["type"].as_str(), Some("text" | "image" | "audio" | "resource" | "resource_link"))
    });

    let of_the_server = [
        odd_type.map(|kind| format!("answers labelled as {kind}")),
        is_left_open.then(|| "a stream left open after its answer".to_owned()),
        mcp.repeats_cursor().then(|| "a tool list that repeats its cursor".to_owned()),
        odd_block.map(|block| format!("content of the unknown type {}", block["type"])),
    ];
    let of_tools = mcp.faults(|tool| Some(tool.defects().join(", ")).filter(|defects| !defects.is_empty()));
    of_the_server.into_iter().flatten().chain(of_tools).collect()
}
