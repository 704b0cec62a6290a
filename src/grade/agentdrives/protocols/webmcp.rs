//! PROTO-02: pages offer sound WebMCP tools.

use crate::formats::mcp::resources::{is_about, subject_of};
use crate::formats::mcp::tool::Tool;
use crate::formats::text::prose::shorten;
use crate::formats::text::words::{Words, stems};
use crate::grade::agentdrives::mcp::none_of;
use crate::grade::{Class, Clause, Finding, Rule, Views, counted, listed};
use crate::trace::{Cause, PageCall, PageOutcome, PageTool, Registration, Seq, Stop, events_of};

pub(super) const RULE: Rule = Rule {
    id: "PROTO-02",
    class: Class::Advanced,
    title: "Pages offer WebMCP tools",
    method: "In Chromium, the pages register tools on `document.modelContext` or as forms; each has a description \
        and a valid schema; scripted ones that only read say so; and the read-only ones run without sending a writing \
        request. All of that: pass. No tools: fail. A browser without WebMCP is not measured. Strict: the signed-in \
        app has a tool for each core capability.",
    advice: "Register the app's main actions with `document.modelContext.registerTool`, each with a description, an \
        `inputSchema` and a true `readOnlyHint`.",
    grade: |views| grade(views).into(),
};

fn grade(views: &Views<'_>) -> Result<Finding, Stop> {
    let pages: Vec<_> = events_of!(views.trace, PageTools).collect();
    let mut tools: Vec<PageTool> = Vec::new();
    for tool in pages.iter().flat_map(|(_, page)| page.listed()) {
        if !tools.contains(&tool) {
            tools.push(tool);
        }
    }
    if tools.is_empty() {
        return views.without_page_tools(RULE.id, &pages);
    }
    let listings = || pages.iter().flat_map(|(seq, page)| [Some(*seq), page.screenshot]).flatten();
    let each = |text: &str, lacks: fn(&PageTool) -> bool| {
        let names: Vec<_> =
            tools.iter().filter(|tool| lacks(tool)).map(|tool| quoted(tool.definition.name())).collect();
        none_of(text, &names, listings())
    };
    let mut clauses = vec![
        each("The tools are registered on `document.modelContext`", |tool| {
            tool.registration == Registration::Navigator
        }),
        each("Each tool has a description", |tool| tool.definition.description().is_empty()),
        each("Each tool has a valid schema", |tool| !has_valid_schema(&tool.definition)),
        // A form has no way to state a hint, and one that is left out says that the tool may write.
        each("Each scripted tool that only reads sets `readOnlyHint`", |tool| {
            let definition = &tool.definition;
            tool.registration != Registration::Form
                && definition.is_named_a_read()
                && !definition.claims_read_only()
        }),
    ];
    if tools.iter().any(|tool| tool.definition.claims_read_only()) {
        let runs: Vec<_> = events_of!(views.trace, PageCall)
            .filter(|(_, run)| run.read_only)
            .map(|(seq, run)| (seq, &**run))
            .collect();
        clauses.extend([one_runs(&runs), none_writes(&runs)]);
    }
    let names: Vec<_> = tools.iter().map(|tool| quoted(tool.definition.name())).collect();
    let mut summary = format!("The pages register {}: {}.", counted(tools.len(), "tool"), listed(&names));
    for clause in clauses.iter().filter(|clause| clause.is_unmet()) {
        summary += &format!(" {}? {}", clause.text, clause.detail.as_deref().unwrap_or("No."));
    }
    Ok(Finding::of_clauses(summary, clauses).strict(covers_the_core(views)))
}

fn quoted(name: &str) -> String {
    format!("`{}`", shorten(name))
}

/// A tool without a schema takes no input.
fn has_valid_schema(tool: &Tool) -> bool {
    let schema = tool.input_schema();
    let is_for_an_object = schema.is_object() && (schema["type"].is_null() || schema["type"] == "object");
    schema.is_null()
        || (is_for_an_object
            && (jsonschema::draft202012::meta::is_valid(schema)
                || jsonschema::draft7::meta::is_valid(schema)))
}

fn one_runs(runs: &[(Seq, &PageCall)]) -> Clause {
    let text = "A read-only tool runs";
    if let Some((seq, _)) =
        runs.iter().find(|(_, run)| run.outcome == PageOutcome::Completed && !run.is_error())
    {
        return Clause::new(text, true, [*seq]);
    }
    // With made-up input, or with one of its requests held back, the fault may be ours.
    let is_fair =
        |run: &PageCall| run.held.is_empty() && run.input.as_object().is_some_and(|input| input.is_empty());
    match runs.iter().find(|(_, run)| run.outcome == PageOutcome::Threw && is_fair(run)) {
        Some((seq, run)) => Clause::new(text, false, [*seq]).detail(format!(
            "`{}` threw {}.",
            run.tool,
            shorten(&run.output.text())
        )),
        None => Clause::unchecked(
            text,
            Stop::stuck("No read-only tool worked with the input that the drive could make up."),
        ),
    }
}

fn none_writes(runs: &[(Seq, &PageCall)]) -> Clause {
    let text = "No read-only tool sends a writing request";
    let held = || runs.iter().flat_map(|(seq, run)| run.held.iter().map(move |held| (*seq, &run.tool, held)));
    let writes = || held().filter(|(.., held)| held.writes);
    let named: Vec<_> = writes().map(|(_, tool, held)| format!("`{tool}` tried {}", held.request)).collect();
    match held().next() {
        _ if !named.is_empty() => {
            none_of(text, &named, writes().flat_map(|(seq, _, held)| [seq, held.refusal]))
        }
        Some((_, tool, held)) => {
            let stop = Stop::new(
                Cause::Unsafe,
                format!("`{tool}` sends {}, which may or may not write.", held.request),
            );
            Clause::unchecked(
                text,
                stop.with_remedy("Have read-only tools use GET, or name the call for what it does."),
            )
        }
        None if runs.is_empty() => Clause::unchecked(text, Stop::stuck("No read-only tool could be run.")),
        None => Clause::new(text, true, runs.iter().map(|(seq, _)| *seq)),
    }
}

fn covers_the_core(views: &Views<'_>) -> Clause {
    let text = "The signed-in app has tools for the core capabilities";
    let app: Vec<_> = events_of!(views.trace, PageTools).filter(|(_, page)| page.signed_in).collect();
    let core: Vec<_> = events_of!(views.trace, Capability).map(|(_, capability)| &capability.name).collect();
    if app.is_empty() || core.is_empty() {
        return Clause::unchecked(
            text,
            views.why_not(RULE.id, "The drive saw no signed-in app, or no core capability."),
        );
    }
    let tools: Vec<_> = app.iter().flat_map(|(_, page)| page.listed()).map(|tool| tool.definition).collect();
    let has_tool = |name: &str| {
        let said = Words::of(&stems(name).join(" "));
        tools.iter().map(subject_of).any(|subject| is_about(&subject, name) || said.has(&subject))
    };
    let lacking: Vec<_> = core.into_iter().filter(|name| !has_tool(name)).cloned().collect();
    none_of(text, &lacking, app.iter().map(|(seq, _)| *seq))
}
