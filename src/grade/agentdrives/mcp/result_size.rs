//! MCP-09: results fit a context window.

use super::{none_of, tokens};
use crate::formats::mcp::naming::Action;
use crate::formats::mcp::result::ToolResult;
use crate::formats::mcp::tool::Tool;
use crate::formats::text::data::{last_key, walk};
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::Words;
use crate::grade::views::Mcp;
use crate::grade::{Class, Finding, Rule, Verdict, Views};
use crate::trace::{FailureKind, Stop};

pub(super) const RULE: Rule = Rule {
    id: "MCP-09",
    class: Class::Recommended,
    title: "Tool results are small",
    method: "The largest result decides, by its text or its structured content, at four characters a token: \
        under 5,000 tokens is a pass, over 25,000 a fail. \
        Tools are called with their default limits. Strict: each list and search tool takes a limit and a cursor, \
        and a result that says it was cut also says how to go on.",
    advice: "Give list and search tools a small default limit and a cursor, and cut long results with a hint.",
    grade: |views| views.with_tools(RULE.id, |mcp| grade(views, mcp).into()),
};

fn grade(views: &Views<'_>, mcp: &Mcp<'_>) -> Result<Finding, Stop> {
    let sizes = mcp.results().filter_map(|(_, call)| Some((size_of(call.tool_result()?), call)));
    let too_large = mcp.calls.iter().filter(|call| {
        call.tool().is_some() && call.failure.as_ref().is_some_and(|it| it.kind == FailureKind::TooLarge)
    });
    let cut_off = too_large
        .map(|call| (views.trace.start().limits.body_bytes / 4, *call))
        .filter(|(size, _)| *size > 25_000);
    let largest = sizes.chain(cut_off).max_by_key(|(size, _)| *size);
    let (size, call) =
        largest.ok_or_else(|| views.why_not(RULE.id, "No tool could be called safely and gave a result."))?;
    let verdict = match size {
        ..5_000 => Verdict::Pass,
        5_000..=25_000 => Verdict::Partly,
        _ => Verdict::Fail,
    };
    let unexplained =
        mcp.results().filter(|(_, call)| call.tool_result().is_some_and(is_cut_without_a_way_on));
    let (mut unexplained, seqs): (Vec<_>, Vec<_>) =
        unexplained.map(|(tool, call)| (format!("`{}`", tool.name()), call.seq)).unzip();
    unexplained.sort();
    unexplained.dedup();
    Ok(Finding::new(
        verdict,
        format!("The largest result, from `{}`, is about {size} tokens.", call.label()),
        [call.seq],
    )
    .strict(none_of(
        "List and search tools take a limit and a cursor",
        &mcp.faults(missing_paging),
        mcp.list_evidence(),
    ))
    .strict(none_of("A result that was cut says how to go on", &unexplained, seqs)))
}

/// What a model is given to read: the text or the structured content, not both copies and not an image's bytes.
fn size_of(result: ToolResult<'_>) -> usize {
    let texts = result
        .blocks()
        .iter()
        .filter_map(|block| block["text"].as_str().or(block["resource"]["text"].as_str()));
    let structured = result.structured().map_or(0, |content| tokens(&content.to_string()));
    tokens(&texts.collect::<String>()).max(structured)
}

fn missing_paging(tool: &Tool) -> Option<String> {
    let takes =
        |names: &[&str]| tool.parameters().iter().any(|parameter| Words::of(parameter.name).has_any(names));
    let limit = takes(&[
        "limit",
        "page size",
        "per page",
        "max result",
        "max item",
        "count",
        "top k",
        "first",
        "size",
    ]);
    let cursor =
        takes(&["cursor", "after", "offset", "page token", "next token", "continuation", "skip", "start"])
            || tool
                .parameters()
                .iter()
                .any(|parameter| Words::of(parameter.name).is_any(&["page", "page number"]));
    let missing: Vec<_> = [(limit, "no limit"), (cursor, "no cursor")]
        .into_iter()
        .filter(|(has, _)| !has)
        .map(|(_, what)| what)
        .collect();
    (tool.naming().is(&[Action::List, Action::Search]) && !missing.is_empty()).then(|| missing.join(", "))
}

fn is_cut_without_a_way_on(result: ToolResult<'_>) -> bool {
    let data = result.data();
    let is_flagged = walk(&data).any(|(pointer, value)| {
        value == true && Words::of(&last_key(&pointer)).has_any(&["truncated", "has more"])
    });
    let is_cut = is_flagged
        || data.as_str().is_some_and(|text| {
            pattern!(r"[\[(][^\])]*truncated|(results?|output) (\w+ )?truncated").is_match(text)
        });
    is_cut
        && !pattern!(r"cursor|offset|next|\bpage\b|narrow|refine|filter|\blimit\b|more specific")
            .is_match(&data.to_string())
}
