//! DOCS-07: every operation, tool and command is documented.

use std::collections::BTreeMap;

use crate::grade::views::{Coverage, Docs};
use crate::grade::{Class, Clause, Finding, Rule, Verdict, Views, listed};
use crate::trace::{Cause, Role, Seq, Stop, events_of};

pub(super) const RULE: Rule = Rule {
    id: "DOCS-07",
    class: Class::Recommended,
    title: "Nothing is undocumented",
    method: "Each operation of the spec, each MCP tool and each CLI command that the drive met must be in the docs; \
        a reference viewer shows all operations. All: pass. Under half: fail. Otherwise partly. Strict: no API \
        call that worked in the drive is missing from both the docs and the spec.",
    advice: "Generate a reference from your spec, and list every MCP tool and CLI command by name.",
    grade: |views| views.with_docs(|docs| grade(views, docs)),
};

fn grade(views: &Views<'_>, docs: &Docs<'_>) -> Finding {
    let coverage = docs.coverage();
    let surface = surface(views, docs, &coverage);
    if surface.is_empty() {
        let stop =
            Stop::new(Cause::NoSpec, "The drive found no spec, tool list or CLI to compare the docs with.");
        return Finding::not_measured(stop);
    }
    let missing: Vec<&str> =
        surface.iter().filter(|(.., documented)| !documented).map(|(_, name, _)| name.as_str()).collect();
    // Names need no English, so only what was not fetched or rendered can hide one.
    if let Some(stop) = docs.unseen()
        && !missing.is_empty()
    {
        return Finding::not_measured(stop);
    }
    let documented = surface.len() - missing.len();
    let mut summary =
        format!("The docs cover {documented} of {} operations, tools and commands.", surface.len());
    if !missing.is_empty() {
        summary += &format!(" They lack {}.", listed(&missing));
    }
    let evidence = surface.iter().map(|(seq, ..)| *seq).chain(coverage.viewer).chain(docs.searched());
    let clause = Clause::new("Each is in the docs or the reference", missing.is_empty(), evidence)
        .detail(listed(&missing));
    Finding::new(Verdict::of_majority(documented, surface.len()), summary, [])
        .declared()
        .with([clause])
        .strict(no_secret_calls(views, docs, &coverage))
}

/// Each part of the product's surface: the event that shows it, its name, and whether the docs have it.
fn surface(views: &Views<'_>, docs: &Docs<'_>, coverage: &Coverage) -> Vec<(Seq, String, bool)> {
    let operations = docs.site.spec().into_iter().flat_map(|found| {
        found
            .spec
            .operations()
            .iter()
            .map(|operation| (found.seq, operation.label(), coverage.has_operation(operation)))
    });
    let tools = views
        .tool_names()
        .into_iter()
        .map(|(seq, name)| (seq, format!("the tool {name}"), coverage.has_name(&name)));
    let commands = events_of!(views.trace, Program).filter_map(|(seq, run)| match &run.role {
        Role::Help { command } if !command.is_empty() => Some((command.join(" "), seq)),
        _ => None,
    });
    let commands = commands.collect::<BTreeMap<_, _>>().into_iter().map(|(command, seq)| {
        let is_written = docs.texts.iter().any(|(_, page)| page.text.contains(&command));
        (seq, format!("the command {command}"), is_written)
    });
    operations.chain(tools).chain(commands).collect()
}

fn no_secret_calls(views: &Views<'_>, docs: &Docs<'_>, coverage: &Coverage) -> Clause {
    let spec = docs.site.spec().map(|found| &found.spec);
    let worked = views.api_calls().iter().filter(|call| call.worked());
    let secret = worked.filter(|call| {
        let (method, url) = (call.request.method.as_str(), call.asked_url());
        spec.and_then(|spec| spec.operation_for(method, url)).is_none()
            && !coverage.has_request(method, url.path())
            && views.mcp_calls().all(|mcp| mcp.endpoint != *url)
    });
    let secret: BTreeMap<String, Seq> = secret.map(|call| (call.label(), call.seq)).collect();
    let names: Vec<&String> = secret.keys().collect();
    Clause::new("No call that worked is undocumented", secret.is_empty(), secret.values().copied())
        .detail(listed(&names))
}
