//! MCP-02: each core capability has a tool.

use crate::formats::mcp::naming::action_of;
use crate::formats::mcp::tool::Tool;
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::sentences;
use crate::formats::text::words::{Words, stems};
use crate::grade::views::{Mcp, Outcome};
use crate::grade::{Class, Clause, Finding, Rule, Verdict, Views, listed};
use crate::trace::{Capability, CapabilitySource, Seq, Stop, events_of};

pub(super) const RULE: Rule = Rule {
    id: "MCP-02",
    class: Class::Core,
    title: "Tools cover the core",
    method: "A core capability is covered by a tool that names it, and that writes if the capability does, or by the \
        tools that its task calls. All covered: pass. Under half: fail. A server with a catch-all tool is not \
        measured for what no other tool names. Strict: each was done and read back over MCP.",
    advice: "Offer a tool for each main thing that the product does, with the thing in its name.",
    grade: |views| match views.mcp().ok().and_then(Mcp::no_tools) {
        Some(absence) => absence.fail("The MCP server has no tools."),
        None => views.with_tools(RULE.id, |mcp| grade(views, mcp).into()),
    },
};

fn grade(views: &Views<'_>, mcp: &Mcp<'_>) -> Result<Finding, Stop> {
    let core: Vec<_> = events_of!(views.trace, Capability).collect();
    if core.is_empty() {
        return Err(views.why_not(RULE.id, "The drive found no core capabilities."));
    }
    let lacking: Vec<_> =
        core.iter().map(|(_, it)| *it).filter(|capability| !is_covered(mcp, capability)).collect();
    if let Some(stop) = lacking.first().and_then(|capability| doubt(mcp, capability)) {
        return Err(stop);
    }
    let names: Vec<_> = lacking.iter().map(|capability| &capability.name).collect();
    let (total, covered) = (core.len(), core.len() - lacking.len());
    let mut summary = format!("{covered} of {total} core capabilities have a tool.");
    if !names.is_empty() {
        summary += &format!(" There is none for {}.", listed(&names));
    }
    let evidence = core.iter().map(|(seq, _)| *seq).chain(mcp.list_evidence());
    let finding = Finding::new(Verdict::of_majority(covered, total), summary, evidence).declared();
    Ok(core.iter().fold(finding, |finding, (_, capability)| finding.strict(succeeds(views, mcp, capability))))
}

fn is_covered(mcp: &Mcp<'_>, capability: &Capability) -> bool {
    let was_used = mcp.calls.iter().any(|call| call.why.capability.as_ref() == Some(&capability.name));
    let mut able = mcp
        .tools
        .iter()
        .filter(|tool| !(capability.writes && (tool.claims_read_only() || tool.is_named_a_read())));
    capability.source == CapabilitySource::Mcp
        || was_used
        || able.any(|tool| names(tool, &noun_of(capability)))
}

/// A task's name is a sentence, such as "Create a note and read it back". Its first noun is what it works on.
fn noun_of(capability: &Capability) -> String {
    if capability.source != CapabilitySource::Task {
        return capability.name.clone();
    }
    let mut words =
        stems(&capability.name).into_iter().filter(|word| word.len() > 2 && action_of(word).is_none());
    words
        .find(|word| !["the", "and", "new", "one", "all", "our"].contains(&word.as_str()))
        .unwrap_or_default()
}

fn names(tool: &Tool, noun: &str) -> bool {
    // A tool named for one thing often mentions others, so its description counts only up to the first preposition.
    let opening = sentences(tool.description()).next().unwrap_or_default();
    let opening =
        pattern!(r"\b(in|into|on|to|for|from|of|with|by)\b").split(opening).next().unwrap_or_default();
    !noun.is_empty()
        && [tool.name(), opening].into_iter().any(|text| Words::of(&stems(text).join(" ")).has(noun))
}

fn doubt(mcp: &Mcp<'_>, uncovered: &Capability) -> Option<Stop> {
    let catch_alls =
        ["execute", "call api", "api call", "api request", "invoke", "call endpoint", "run code", "toolset"];
    let catch_all = mcp.tools.iter().find(|tool| Words::of(tool.name()).has_any(&catch_alls));
    let name = &uncovered.name;
    let reason = match catch_all {
        Some(tool) => format!("No tool names {name}, but `{}` may reach it.", tool.name()),
        None if uncovered.source == CapabilitySource::Task => {
            format!("No tool's name matches the task \"{name}\".")
        }
        None => return mcp.unread_pages(),
    };
    Some(Stop::stuck(reason).with_remedy("Write it as a task with `tool` steps in a drive file."))
}

fn succeeds(views: &Views<'_>, mcp: &Mcp<'_>, capability: &Capability) -> Clause {
    let text = format!("The work on {} succeeds over MCP", capability.name);
    if let Some((seq, completed)) = task_over_mcp(views, mcp, capability) {
        return Clause::new(text, completed, [seq]);
    }
    let tries = mcp.work(&noun_of(capability));
    match tries.into_iter().min_by_key(|outcome| !matches!(outcome, Outcome::Done(_))) {
        Some(Outcome::Done(evidence)) => Clause::new(text, true, evidence),
        Some(Outcome::Failed(seq, why)) => Clause::new(text, false, [seq]).detail(why),
        Some(Outcome::Stopped(_, stop)) => Clause::unchecked(text, stop),
        None => Clause::unchecked(text, views.why_not(RULE.id, "The drive found no safe tool call for it.")),
    }
}

fn task_over_mcp(views: &Views<'_>, mcp: &Mcp<'_>, task: &Capability) -> Option<(Seq, bool)> {
    let used_tools = mcp.calls.iter().any(|call| call.why.capability.as_ref() == Some(&task.name));
    let run = events_of!(views.trace, TaskRun).find(|(_, run)| used_tools && run.task == task.name);
    run.map(|(seq, run)| (seq, run.completed))
}
