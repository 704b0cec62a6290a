//! MCP-07: tools carry hints, and the read-only ones are true.

use super::none_of;
use crate::formats::mcp::tool::Tool;
use crate::grade::views::{Effect, Mcp, Watched};
use crate::grade::{Class, Clause, Finding, Rule, Verdict, Views, counted};
use crate::trace::Stop;

pub(super) const RULE: Rule = Rule {
    id: "MCP-07",
    class: Class::Recommended,
    title: "Tool hints are set and true",
    method: "A tool is sound if it sets `readOnlyHint`, and, unless that is true, `destructiveHint` and \
        `idempotentHint` too. All sound: pass. None: fail. Strict: the list and get tools read the same before and \
        after each read-only tool, apart from what changes by itself.",
    advice: "Set all three hints on every tool, and mark a tool read-only only if it stores nothing.",
    grade: |views| views.with_tools(RULE.id, |mcp| grade(views, mcp)),
};

const UNCHANGED: &str = "The account reads the same before and after each read-only tool";

fn grade(views: &Views<'_>, mcp: &Mcp<'_>) -> Finding {
    let mut finding = mcp.score_tools("set their hints", Verdict::of_share, missing_hints);
    if !mcp.tools.iter().any(Tool::claims_read_only) {
        return finding;
    }
    let honesty = honesty(views, mcp);
    if honesty.is_unmet() {
        finding.summary += " A tool that is marked read-only changed the account.";
    }
    finding.strict(honesty)
}

fn missing_hints(tool: &Tool) -> Option<String> {
    let due: &[&str] = match tool.hint("readOnlyHint") {
        Some(true) => &[],
        Some(false) => &["destructiveHint", "idempotentHint"],
        None => &["readOnlyHint"],
    };
    let missing: Vec<_> = due.iter().copied().filter(|hint| tool.hint(hint).is_none()).collect();
    (!missing.is_empty()).then(|| format!("no {}", missing.join(", no ")))
}

fn honesty(views: &Views<'_>, mcp: &Mcp<'_>) -> Clause {
    let watched = mcp.watched_reads();
    let evidence =
        |reads: &[&Watched]| reads.iter().flat_map(|read| read.evidence.clone()).collect::<Vec<_>>();
    let lies = watched.iter().filter_map(|read| match &read.effect {
        Effect::Changed(how) => Some((read, format!("`{}` ({how})", read.call.label()))),
        Effect::None | Effect::Unseen => None,
    });
    let (liars, named): (Vec<_>, Vec<_>) = lies.unzip();
    if let Some(liar) = liars.first() {
        let is_shared = liar.call.why.credential.is_none() && !views.trace.start().local;
        if is_shared {
            let stop =
                Stop::stuck(format!("The state changed around {}, but other callers share it.", named[0]));
            return Clause::unchecked(
                UNCHANGED,
                stop.with_remedy("Drive a copy of the server that nobody else uses."),
            );
        }
        return none_of(UNCHANGED, &named, evidence(&liars));
    }
    if let Some(tool) = mcp.tools.iter().find(|tool| tool.claims_read_only() && tool.is_named_a_write()) {
        return Clause::unchecked(
            UNCHANGED,
            Stop::stuck(format!(
                "`{}` is marked read-only against its name, and was not called.",
                tool.name()
            )),
        );
    }
    let honest: Vec<_> = watched.iter().filter(|read| read.effect == Effect::None).collect();
    if honest.is_empty() {
        return Clause::unchecked(
            UNCHANGED,
            views.why_not(RULE.id, "No list or get tool showed what the account holds."),
        );
    }
    let claimed = mcp.tools.iter().filter(|tool| tool.claims_read_only()).count();
    Clause::new(UNCHANGED, true, evidence(&honest)).detail(format!(
        "Watched {} of {}.",
        honest.len(),
        counted(claimed, "read-only tool")
    ))
}
