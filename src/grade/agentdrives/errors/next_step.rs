//! ERR-03: an error says what to do next.

use crate::formats::answer::api_error::ApiError;
use crate::grade::{Class, Finding, Rule, Tally, Verdict, Views};
use crate::trace::{Exchange, Purpose};

pub(super) const RULE: Rule = Rule {
    id: "ERR-03",
    class: Class::Core,
    title: "Errors name the fix",
    method: "Every 4xx that the API answered must name the field, the allowed values or the next step, by a pointer, a hint, \
        a docs link or its message. All do: pass. None: fail. A single error, or refusals of a credential alone, are not \
        measured. Strict: one link that all linking errors share does not count.",
    advice: "Name the field and what it must be, or the call to make instead. \"Not found\" alone leaves an agent guessing.",
    grade,
};

fn grade(views: &Views<'_>) -> Finding {
    let errors: Vec<_> =
        views.api_errors().filter(|(answer, _)| matches!(answer.status(), Some(400..500))).collect();
    if errors.is_empty() {
        return views.without_evidence(RULE.id, "The drive met no 4xx answer.");
    }
    if let Err(stop) = views.require_varied(RULE.id, errors.iter().map(|(answer, _)| *answer)) {
        return Finding::not_measured(stop);
    }
    let links: std::collections::BTreeSet<_> =
        errors.iter().filter_map(|(_, error)| error.docs_link.as_ref()).collect();
    let tally = |link_counts: bool| -> Tally {
        let helps = |answer, error: &ApiError| {
            says_what_to_do(answer, error) || link_counts && error.docs_link.is_some()
        };
        errors
            .iter()
            .map(|(answer, error)| (answer.seq, (!helps(answer, error)).then(|| answer.outcome_label())))
            .collect()
    };
    (tally(true).finding(
        Verdict::of_share,
        "4xx answers name the field, the allowed values or the next step",
        "Each 4xx says what to do next",
    ))
    .strict(tally(links.len() > 1).clause("Each does so without one generic link"))
    .unless_tipped(|| views.api_outage())
}

fn says_what_to_do(answer: &Exchange, error: &ApiError) -> bool {
    let names_field = matches!(&answer.why.purpose, Purpose::Provoke { fields, .. } if fields.iter().any(|field| error.mentions(field)));
    let header = if answer.status() == Some(405) { answer.header("allow") } else { None };
    error.says_what_to_change() || names_field || header.is_some()
}
