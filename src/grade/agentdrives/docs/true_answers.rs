//! DOCS-06: a documented call gives the documented answer.

use crate::grade::views::{TriedExample, grade_examples};
use crate::grade::{Class, Finding, Rule, Views, listed};
use crate::trace::{Cause, Stop};

pub(super) const RULE: Rule = Rule {
    id: "DOCS-06",
    class: Class::Core,
    title: "Documented answers are true",
    method: "Each example that ran must give the status that its page shows (any success if it shows none), and the \
        top-level fields of the answer shown. All do: pass. Under half: fail. Otherwise partly.",
    advice: "Generate the answers in your docs from real calls, or test them against the product.",
    grade: |views| views.with_docs(|_| grade(views)),
};

fn grade(views: &Views<'_>) -> Finding {
    let mut examples = views.examples();
    examples.retain(|tried| !matches!(tried.answer, Ok(None)));
    if examples.is_empty() {
        let none = Stop::new(Cause::NotMet, "The docs have no curl or raw HTTP example to run.");
        return Finding::not_measured(
            views.skipped(RULE.id).unwrap_or(none.with_remedy("Add a curl example to each core page.")),
        );
    }
    grade_examples(&examples, "answered as documented", difference)
}

fn difference(tried: &TriedExample<'_>) -> Option<String> {
    let answer = tried.answer.clone().ok()??;
    if let Some(failure) = tried.failure() {
        return Some(failure);
    }
    let status = answer.status()?;
    if let Some(promised) = tried.example.status.filter(|promised| *promised != status) {
        return Some(format!("{} answered {status}, not {promised}", answer.label()));
    }
    let is_missing = |pointer: &&String| answer.json().and_then(|body| body.pointer(pointer)).is_none();
    let missing: Vec<&String> = tried.example.fields.iter().filter(is_missing).collect();
    (!missing.is_empty()).then(|| format!("{} answered without {}", answer.label(), listed(&missing)))
}
