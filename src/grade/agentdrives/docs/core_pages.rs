//! DOCS-04: each core capability has a page or a reference entry.

use crate::formats::openapi::Operation;
use crate::formats::text::words;
use crate::grade::views::{Coverage, Docs};
use crate::grade::{Class, Clause, Finding, Rule, Views, listed};
use crate::lexicon::route::Route;
use crate::trace::{Seq, events_of};

pub(super) const RULE: Rule = Rule {
    id: "DOCS-04",
    class: Class::Core,
    title: "Core work is documented",
    method: "A core capability is documented if a heading or a page's address names it, or if the docs or a \
        reference viewer describe the operations or tools that do it. All: pass. Some: partly. None: fail.",
    advice: "Give each main resource or task a page, or an entry in the API reference.",
    grade: |views| views.with_docs(|docs| grade(views, docs)),
};

fn grade(views: &Views<'_>, docs: &Docs<'_>) -> Finding {
    let worked_on =
        events_of!(views.trace, Capability).map(|(seq, capability)| (seq, capability.name.as_str()));
    let mut capabilities: Vec<(Seq, &str)> = worked_on.collect();
    if capabilities.is_empty() {
        let main = events_of!(views.trace, MainResources);
        capabilities
            .extend(main.flat_map(|(seq, main)| main.names.iter().map(move |name| (seq, name.as_str()))));
    }
    if capabilities.is_empty() {
        return Finding::not_measured(
            views.why_not(RULE.id, "The drive could not tell what the product's core work is."),
        );
    }
    let coverage = docs.coverage();
    let clauses: Vec<Clause> = capabilities
        .iter()
        .map(|(seq, name)| {
            let text = format!("`{name}` has a page or a reference entry");
            if is_documented(views, docs, &coverage, name) {
                Clause::new(
                    text,
                    true,
                    coverage.viewer.into_iter().chain(docs.searched()).take(1).chain([*seq]),
                )
            } else {
                docs.clause(&text, None)
            }
        })
        .collect();
    let lacking: Vec<&str> = capabilities
        .iter()
        .zip(&clauses)
        .filter(|(_, clause)| !clause.is_met())
        .map(|((_, name), _)| *name)
        .collect();
    let all: Vec<&str> = capabilities.iter().map(|(_, name)| *name).collect();
    let summary = if lacking.is_empty() {
        format!("The docs cover each core capability: {}.", listed(&all))
    } else {
        format!("The docs have no page or entry for {}.", listed(&lacking))
    };
    Finding::of_clauses(summary, clauses).declared()
}

fn is_documented(views: &Views<'_>, docs: &Docs<'_>, coverage: &Coverage, name: &str) -> bool {
    let stems = words::stems(name);
    let is_about_it = |text: &str| {
        let held = words::stems(text);
        stems.iter().all(|stem| held.contains(stem))
    };
    let unread = docs.site.sample.iter().flat_map(|sample| &sample.unread);
    let mut addresses = docs.pages.iter().map(|(_, page)| &page.url).chain(unread);
    let operations = views.api_outline().map_or(&[][..], |found| found.spec.operations());
    let used: Vec<_> =
        views.trace.answers().filter(|answer| answer.why.capability.as_deref() == Some(name)).collect();
    let is_described = |label: &str| match label.split_once(' ') {
        Some((method, path)) => coverage.viewer.is_some() || coverage.has_request(method, path),
        None => coverage.has_name(label),
    };
    // Work that is one call goes by that call's name. Docs name it by the thing that it is on.
    let has_page = |operation| Route::of(operation).is_some_and(|route| coverage.has_heading_on(&route.noun));
    let is_it = |operation| {
        Operation::label(operation) == name && (coverage.has_operation(operation) || has_page(operation))
    };
    coverage.has_heading_on(name)
        || operations.iter().any(is_it)
        || addresses.any(|url| is_about_it(url.path()))
        || operations
            .iter()
            .any(|operation| is_about_it(&operation.path) && coverage.has_operation(operation))
        || views.tool_names().iter().any(|(_, tool)| is_about_it(tool) && coverage.has_name(tool))
        || used
            .iter()
            .any(|answer| is_described(&answer.why.operation.clone().unwrap_or_else(|| answer.label())))
}
