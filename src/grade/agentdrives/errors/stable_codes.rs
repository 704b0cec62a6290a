//! ERR-02: every error has a code that a program can branch on.

use std::collections::BTreeMap;

use crate::grade::{Class, Clause, Finding, Rule, Tally, Verdict, Views};
use crate::lexicon::topic::Topic;
use crate::trace::{Exchange, McpCall, Purpose, Seq, ToolFault};

pub(super) const RULE: Rule = Rule {
    id: "ERR-02",
    class: Class::Core,
    title: "Errors carry a stable code",
    method: "Every error that the API answered must carry a problem type or a code field, and every JSON-RPC error of an MCP \
        tool a code with data. `about:blank`, and a code that repeats the HTTP status, are none. All do: pass. None: fail. \
        Strict: the API's errors share one shape, which the spec or the docs describe.",
    advice: "Answer every error, the router's too, as an RFC 9457 problem with its own `type`.",
    grade,
};

fn grade(views: &Views<'_>) -> Finding {
    let errors: Vec<_> = views.api_errors().collect();
    let tally: Tally = errors
        .iter()
        .map(|(answer, error)| (answer.seq, error.code.is_none().then(|| answer.outcome_label())))
        .chain(protocol_errors(views))
        .collect();
    if tally.is_empty() {
        return views.without_evidence(RULE.id, "The drive met no error.");
    }
    let answers: Vec<&Exchange> = errors.iter().map(|(answer, _)| *answer).collect();
    if tally.total() == answers.len()
        && let Err(stop) = views.require_varied(RULE.id, answers.iter().copied())
    {
        return Finding::not_measured(stop);
    }
    let finding = (tally.finding(Verdict::of_share, "errors carry a stable code", "Each error has a code"))
        .unless_tipped(|| views.api_outage().or_else(|| views.tool_outage()));
    if answers.is_empty() {
        finding
    } else {
        finding.strict(one_shape(&answers)).strict(documented(views, &answers))
    }
}

/// The JSON-RPC errors of calls to tools that exist. For an unknown tool, MCP itself fixes the error.
fn protocol_errors(views: &Views<'_>) -> Vec<(Seq, Option<String>)> {
    let is_for_a_tool = |call: &&&McpCall| {
        call.tool().is_some()
            && !matches!(call.why.purpose, Purpose::McpFault { fault: ToolFault::UnknownTool, .. })
    };
    let calls = views.mcp().into_iter().flat_map(|mcp| &mcp.calls).filter(is_for_a_tool);
    let item = |call: &&McpCall| {
        let error = call.error()?;
        Some((
            call.seq,
            error
                .data
                .is_null()
                .then(|| format!("the tool call {} ({} without data)", call.label(), error.code)),
        ))
    };
    calls.filter_map(item).collect()
}

/// Errors may add members of their own, so one shape means two or more keys that all of them have.
fn one_shape(errors: &[&Exchange]) -> Clause {
    let keys = |answer: &Exchange| -> Vec<String> {
        let values = answer.json().into_iter().flat_map(crate::formats::text::data::walk).skip(1);
        values.map(|(pointer, _)| pointer).take_while(|pointer| pointer.matches('/').count() <= 3).collect()
    };
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    errors.iter().flat_map(|answer| keys(answer)).for_each(|key| *counts.entry(key).or_default() += 1);
    let usual: Vec<&String> =
        counts.iter().filter(|(_, count)| **count * 2 > errors.len()).map(|(key, _)| key).collect();
    let fits = |answer: &Exchange| keys(answer).iter().filter(|key| usual.contains(key)).count() >= 2;
    let tally: Tally =
        errors.iter().map(|answer| (answer.seq, (!fits(answer)).then(|| answer.outcome_label()))).collect();
    tally.clause("The errors share one shape")
}

fn documented(views: &Views<'_>, errors: &[&Exchange]) -> Clause {
    const TEXT: &str = "The shape is documented";
    let in_spec = views.site().spec().filter(|found| {
        let responses = found.spec.operations().iter().flat_map(|operation| &operation.responses);
        let contents = responses
            .filter(|response| response.status.starts_with(['4', '5', 'd']))
            .flat_map(|response| &response.content);
        contents
            .filter_map(|content| content.schema.as_ref())
            .any(|schema| !schema.shape().property_names().is_empty())
    });
    let mut pages = views.site().doc_pages();
    let in_docs = pages
        .find(|(_, page)| Topic::Errors.fits(page.heading(), &page.url))
        .map(|(document, _)| document.seq());
    let is_standard =
        errors.iter().all(|answer| answer.media_type().as_deref() == Some("application/problem+json"));
    let place = in_spec.map(|found| found.seq).or(in_docs);
    if place.is_none() && !is_standard {
        return Clause::missing(TEXT, views.absent_from_docs());
    }
    Clause::new(TEXT, true, place.or(errors.first().map(|answer| answer.seq)))
}
