//! MCP-11: the tool list costs few tokens.

use super::tokens;
use crate::formats::text::words::Words;
use crate::grade::views::Mcp;
use crate::grade::{Class, Clause, Finding, Rule, Verdict, Views, counted};

pub(super) const RULE: Rule = Rule {
    id: "MCP-11",
    class: Class::Advanced,
    title: "The tool list is small",
    method: "All pages of the tool list, at four characters a token: under 10,000 tokens is a pass, over 30,000 a \
        fail. Strict: a list over 10,000 tokens offers toolsets, by a tool or in the docs.",
    advice: "Shorten descriptions and schemas, and let clients load groups of tools on demand.",
    grade: |views| views.with_tools(RULE.id, |mcp| grade(views, mcp)),
};

const TOOLSETS: [&str; 6] =
    ["toolset", "tool group", "search tool", "load tool", "enable tool", "discover tool"];

fn grade(views: &Views<'_>, mcp: &Mcp<'_>) -> Finding {
    let size = tokens(&serde_json::json!(mcp.tools).to_string());
    let verdict = match (size, mcp.unread_pages()) {
        (30_001.., _) => Verdict::Fail,
        (_, Some(stop)) => return Finding::not_measured(stop),
        (10_000.., None) => Verdict::Partly,
        _ => Verdict::Pass,
    };
    let summary = format!("The list of {} is about {size} tokens.", counted(mcp.tools.len(), "tool"));
    let finding = Finding::new(verdict, summary, mcp.list_evidence());
    if verdict == Verdict::Pass {
        return finding;
    }
    let by_tool = mcp.tools.iter().any(|tool| Words::of(tool.name()).has_any(&TOOLSETS));
    let by_docs = views.site().docs_text().find(|(_, page)| Words::of(&page.text).has_any(&TOOLSETS[..2]));
    let evidence = mcp.list_evidence().into_iter().chain(by_docs.map(|(document, _)| document.seq()));
    finding.strict(Clause::new("A large list offers toolsets", by_tool || by_docs.is_some(), evidence))
}
