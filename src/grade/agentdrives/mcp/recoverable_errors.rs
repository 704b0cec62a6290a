//! MCP-10: a mistake in a tool call comes back in a form that an agent can act on.

use super::none_of;
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::shorten;
use crate::formats::text::words::Words;
use crate::grade::views::Mcp;
use crate::grade::{Class, Clause, Finding, Rule, Views};
use crate::trace::{FailureKind, McpCall, Purpose, Stop, ToolFault};

pub(super) const RULE: Rule = Rule {
    id: "MCP-10",
    class: Class::Core,
    title: "Tool errors are recoverable",
    method: "The drive sends a wrong type, a missing field, an unknown id, an unknown tool and a call without its \
        credential. Bad input must give an `isError` result that names the field or the type, an unknown id one that \
        says so, and an unknown tool a protocol error; after each, the connection must still work. All of that: \
        pass. None: fail.",
    advice: "Return bad input and failed lookups as `isError` results that name the field, and answer an unknown \
        tool with error -32602.",
    grade: |views| views.with_tools(RULE.id, |mcp| grade(views, mcp)),
};

fn grade(views: &Views<'_>, mcp: &Mcp<'_>) -> Finding {
    let judge = |text: &str, faults: &[ToolFault], flaw: fn(&McpCall) -> Option<String>| {
        let tries: Vec<_> = provoked(mcp, faults)
            .filter(|call| !call.refuses_credential() && silence(call).is_none())
            .collect();
        let flaws: Vec<_> = tries.iter().filter_map(|call| flaw(call)).collect();
        if !tries.is_empty() {
            return none_of(text, &flaws, tries.iter().map(|call| call.seq));
        }
        let stop = provoked(mcp, faults).find_map(silence);
        Clause::unchecked(
            text,
            stop.unwrap_or_else(|| views.why_not(RULE.id, "No tool could be misused safely.")),
        )
    };
    let bad_input = [ToolFault::WrongType, ToolFault::MissingField];
    let takes_input = mcp.tools.iter().any(|tool| !tool.parameters().is_empty());
    let clauses = [
        takes_input.then(|| {
            judge("Bad input gives an `isError` result that says what to fix", &bad_input, bad_input_flaw)
        }),
        // Not every server has a tool that takes an id.
        Some(judge(
            "An unknown id gives an `isError` result that says so",
            &[ToolFault::UnknownId],
            unknown_id_flaw,
        ))
        .filter(|clause| !clause.evidence.is_empty()),
        Some(judge("An unknown tool is a protocol error", &[ToolFault::UnknownTool], unknown_tool_flaw)),
        Some(lives_on(views, mcp)),
    ];
    let clauses: Vec<_> = clauses.into_iter().flatten().collect();
    let unmet: Vec<_> = clauses
        .iter()
        .filter(|clause| clause.is_unmet())
        .filter_map(|clause| clause.detail.as_deref())
        .collect();
    let summary = if unmet.is_empty() {
        "Bad input came back as results that say what to fix, an unknown tool as a protocol error, and the connection lived on.".to_owned()
    } else {
        unmet.join(" ").replace("Not so: ", "")
    };
    Finding::of_clauses(summary, clauses)
}

fn provoked<'t>(mcp: &Mcp<'t>, faults: &[ToolFault]) -> impl Iterator<Item = &'t McpCall> {
    mcp.calls
        .iter()
        .copied()
        .filter(|call| matches!(&call.why.purpose, Purpose::McpFault { fault, .. } if faults.contains(fault)))
}

/// A crash or a 500 in answer to a mistake is the server's doing. A rate limit or a slow answer is not.
fn silence(call: &McpCall) -> Option<Stop> {
    let crashed = call.status() == Some(500)
        || call.failure.as_ref().is_some_and(|failure| failure.kind == FailureKind::Dropped);
    if crashed { None } else { call.inconclusive() }
}

/// The error's text if it came as a result, or else what came instead.
fn error_result(call: &McpCall) -> Result<String, String> {
    let name = call.label();
    match (call.tool_result(), call.error(), call.status()) {
        (Some(_), ..) => call.complaint().ok_or(format!("`{name}` gave no error")),
        (None, Some(error), _) => Err(format!("`{name}` gave the protocol error {}", error.code)),
        (None, None, Some(status)) => Err(format!("`{name}` gave only HTTP {status}")),
        (None, None, None) => Err(format!("`{name}` broke the connection")),
    }
}

fn bad_input_flaw(call: &McpCall) -> Option<String> {
    let said = match error_result(call) {
        Ok(said) => said,
        Err(instead) => return Some(format!("{instead} for bad input")),
    };
    let Purpose::McpFault { field: Some(field), .. } = &call.why.purpose else { return None };
    let names_it = Words::of(&said).has(&Words::of(field).as_slice().join(" "));
    let names_a_type = pattern!(
        r"\b(expected|must be|should be|not of type)\b.{0,20}\b(string|number|integer|boolean|array)"
    )
    .is_match(&said);
    (!names_it && !names_a_type)
        .then(|| format!("`{}` did not name `{field}` in \"{}\"", call.label(), shorten(&said)))
}

fn unknown_id_flaw(call: &McpCall) -> Option<String> {
    let says_so = pattern!(
        r"not.?found|no such|unknown|exist|\bno \w+ (has|with|found)|\bfind\b|invalid|\b404\b|\bid\b|_id\b"
    );
    match error_result(call) {
        Ok(said) => (!says_so.is_match(&said))
            .then(|| format!("`{}` said only \"{}\" of an unknown id", call.label(), shorten(&said))),
        // An empty answer is a fair one. An error dressed as a success is not.
        Err(_)
            if call.worked()
                && !call
                    .tool_result()
                    .is_some_and(|it| pattern!(r"not.?found|no such|\berror\b").is_match(&it.text())) =>
        {
            None
        }
        Err(instead) => Some(format!("{instead} for an unknown id")),
    }
}

fn unknown_tool_flaw(call: &McpCall) -> Option<String> {
    let got = match (call.error(), call.result()) {
        (Some(_), _) => return None,
        (None, Some(_)) => "a result",
        (None, None) => "no JSON-RPC answer",
    };
    Some(format!("An unknown tool got {got}, not a protocol error"))
}

fn lives_on(views: &Views<'_>, mcp: &Mcp<'_>) -> Clause {
    let text = "The connection works after each error, and after a call that needs a credential";
    let checks = || mcp.calls.iter().filter(|call| call.why.purpose == Purpose::McpAlive);
    let telling: Vec<_> = checks().filter(|call| silence(call).is_none()).collect();
    if telling.is_empty() {
        let stop = checks().find_map(|call| silence(call));
        return Clause::unchecked(
            text,
            stop.unwrap_or_else(|| views.why_not(RULE.id, "No error was provoked.")),
        );
    }
    let cause = |check: &McpCall| {
        mcp.calls.iter().find(|call| Some(call.seq) == check.why.control).map(|call| call.label())
    };
    let broken = telling.iter().filter(|check| !check.worked());
    let broken: Vec<_> = broken
        .map(|check| format!("The connection was dead after `{}`", cause(check).unwrap_or_default()))
        .collect();
    none_of(text, &broken, telling.iter().map(|check| check.seq))
}
