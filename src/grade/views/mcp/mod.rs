//! The product's MCP server as the drive met it: how it opened, what it lists, and what its tools did.

mod state;
mod work;

pub(crate) use self::state::{Effect, Watched};
pub(crate) use self::work::Outcome;
use super::{Absence, Passage, Views};
use crate::formats::mcp::tool::Tool;
use crate::formats::mcp::{DISCOVER, INITIALIZE, LIST_TOOLS};
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::shorten;
use crate::grade::{Finding, Verdict, listed};
use crate::trace::{Cause, McpCall, McpServer, Purpose, Seq, Stop, events_of};

pub(crate) struct Mcp<'t> {
    pub server: &'t McpServer,
    /// Every request to it, in order.
    pub calls: Vec<&'t McpCall>,
    /// The fullest list that it gave: lists may vary with the credential.
    pub tools: Vec<Tool>,
    /// The pages of that list. Empty if it gave none.
    pub pages: Vec<&'t McpCall>,
}

/// Why there is no server to grade.
pub(crate) enum NoServer {
    /// An honest search found none.
    Absent(Absence),
    /// The docs describe only a program to run locally, which the drive was not given.
    OnlyLocal(Passage),
    Unsure(Stop),
}

impl<'t> Views<'t> {
    pub fn mcp(&self) -> Result<&Mcp<'t>, NoServer> {
        let found = self.cache.mcp.get_or_init(|| {
            let (_, server) = events_of!(self.trace, McpServer).next()?;
            let calls: Vec<_> = self.mcp_calls().filter(|call| call.endpoint == server.endpoint).collect();
            let lists =
                lists(&calls).into_iter().map(|pages| (McpCall::tools_in(pages.iter().copied()), pages));
            let (tools, pages) = lists.max_by_key(|(tools, _)| tools.len()).unwrap_or_default();
            Some(Mcp { server, calls, tools, pages })
        });
        found.as_ref().ok_or_else(|| self.why_no_server())
    }

    /// Every MCP request of the drive, those to addresses that had no server included.
    pub fn mcp_calls(&self) -> impl Iterator<Item = &'t McpCall> + use<'t> {
        events_of!(self.trace, Mcp).map(|(_, call)| call.as_ref())
    }

    /// Grades the rule `id` from the tool list, if there is a server and it lists any.
    pub fn with_tools(&self, id: &str, grade: impl FnOnce(&Mcp<'t>) -> Finding) -> Finding {
        match self.mcp() {
            Err(NoServer::Absent(absence)) => absence.not_applicable("The product has no MCP server."),
            Err(NoServer::Unsure(stop)) => Finding::not_measured(stop),
            Err(NoServer::OnlyLocal(_)) => {
                let stop = Stop::new(
                    Cause::NotMet,
                    "The MCP server is a local program, which the drive did not run.",
                );
                Finding::not_measured(
                    stop.with_remedy("Name it under `mcp_stdio` in a drive file, and pass --allow exec."),
                )
            }
            Ok(mcp) => match mcp.no_tools() {
                Some(absence) => absence.not_applicable("The MCP server has no tools."),
                None if mcp.tools.is_empty() => {
                    Finding::not_measured(self.why_not(id, "The MCP server gave no tool list."))
                }
                None => grade(mcp),
            },
        }
    }

    fn why_no_server(&self) -> NoServer {
        let absence = match self.no_mcp_server_found() {
            Ok(absence) => absence,
            Err(stop) => return NoServer::Unsure(stop),
        };
        let as_a_program = pattern!(
            r#""mcpServers"[^}]{0,200}"command"[^\n]*|\bmcp add\b[^\n]*\b(npx|uvx|docker run)\b[^\n]*"#
        );
        let local = self.site().docs_text().find_map(|(document, page)| {
            Some(Passage::new(document, shorten(as_a_program.find(&page.text)?.as_str())))
        });
        match (local, self.site_doubt()) {
            (Some(passage), _) => NoServer::OnlyLocal(passage),
            (None, Some(stop)) => NoServer::Unsure(stop),
            (None, None) => NoServer::Absent(absence),
        }
    }
}

/// Each tool list that was answered, as its pages.
fn lists<'t>(calls: &[&'t McpCall]) -> Vec<Vec<&'t McpCall>> {
    let mut lists: Vec<Vec<&McpCall>> = Vec::new();
    for call in calls.iter().filter(|call| call.method == LIST_TOOLS && call.why.purpose != Purpose::McpAlive)
    {
        match lists.last_mut() {
            Some(pages) if call.params["cursor"].is_string() => pages.push(call),
            _ => lists.push(vec![call]),
        }
    }
    lists.retain(|pages| pages[0].result().is_some());
    lists
}

impl<'t> Mcp<'t> {
    pub fn list_evidence(&self) -> Vec<Seq> {
        self.pages.iter().map(|page| page.seq).collect()
    }

    pub fn tool(&self, name: &str) -> Option<&Tool> {
        self.tools.iter().find(|tool| tool.name() == name)
    }

    /// The answer that opened it in the current way, or else the last try.
    pub fn discovery(&self) -> Option<&'t McpCall> {
        self.best_opening(DISCOVER)
    }

    /// The same for the older way.
    pub fn initialization(&self) -> Option<&'t McpCall> {
        self.best_opening(INITIALIZE)
    }

    fn best_opening(&self, method: &str) -> Option<&'t McpCall> {
        let tries = self.calls.iter().copied().filter(|call| call.method == method);
        tries.rev().max_by_key(|call| (!call.revisions().is_empty(), !call.refuses_credential()))
    }

    /// The tool calls that were meant to work, and did.
    pub fn results(&self) -> impl Iterator<Item = (&Tool, &'t McpCall)> {
        let sound = self
            .calls
            .iter()
            .filter(|call| call.worked() && !matches!(call.why.purpose, Purpose::McpFault { .. }));
        sound.filter_map(|call| Some((self.tool(call.tool()?)?, *call)))
    }

    /// Why the list may have more tools than were read.
    pub fn unread_pages(&self) -> Option<Stop> {
        let last = self.pages.last()?;
        let is_whole = last.result().is_some() && (last.next_cursor().is_none() || self.repeats_cursor());
        (!is_whole).then(|| Stop::new(Cause::Unavailable, "The tool list broke off before its last page."))
    }

    pub fn repeats_cursor(&self) -> bool {
        let last = self.pages.last().and_then(|page| page.next_cursor());
        last.is_some_and(|cursor| self.pages.iter().any(|page| page.params["cursor"] == cursor))
    }

    /// Scores each tool by what it lacks. `verdict` turns the count of sound tools into one.
    pub fn score_tools(
        &self,
        sound: &str,
        verdict: fn(usize, usize) -> Verdict,
        lacks: impl Fn(&Tool) -> Option<String>,
    ) -> Finding {
        let faults = self.faults(lacks);
        let (total, met) = (self.tools.len(), self.tools.len() - faults.len());
        let at_fault =
            if faults.is_empty() { String::new() } else { format!(" Not so: {}.", listed(&faults)) };
        match (verdict(met, total), self.unread_pages()) {
            (Verdict::Pass, Some(stop)) => Finding::not_measured(stop),
            (verdict, _) => Finding::new(
                verdict,
                format!("{met} of {total} tools {sound}.{at_fault}"),
                self.list_evidence(),
            ),
        }
    }

    /// Each tool that lacks something, as `` `name` (what it lacks) ``.
    pub fn faults(&self, lacks: impl Fn(&Tool) -> Option<String>) -> Vec<String> {
        self.tools
            .iter()
            .filter_map(|tool| Some(format!("`{}` ({})", shorten(tool.name()), lacks(tool)?)))
            .collect()
    }
}
