//! DOCS-05: the examples run as they are written.

use crate::grade::views::{Docs, grade_examples};
use crate::grade::{Class, Finding, Rule, Views};
use crate::trace::{Cause, Stop};

pub(super) const RULE: Rule = Rule {
    id: "DOCS-05",
    class: Class::Recommended,
    title: "Examples run",
    method: "Each curl and raw HTTP example of the sampled pages is parsed and sent, with only its credential, ids \
        and mail addresses replaced by the drive's own. Examples that could spend money, reach people or touch \
        the account are left out. All succeed: pass. Under half, or docs without any code: fail. Otherwise partly. \
        Strict: with `exec` consent, the Python and JavaScript examples succeed in the sandbox.",
    advice: "Give each example its credential header and real field names, and run the examples in your CI.",
    grade: |views| views.with_docs(|docs| grade(views, docs)),
};

fn grade(views: &Views<'_>, docs: &Docs<'_>) -> Finding {
    let examples = views.examples();
    if !examples.is_empty() {
        let finding = grade_examples(&examples, "succeeded", |tried| tried.failure());
        return super::running_programs::clause(views).into_iter().fold(finding, Finding::strict);
    }
    if let Some(stop) = views.skipped(RULE.id) {
        return Finding::not_measured(stop);
    }
    if docs.coverage().viewer.is_none() && docs.pages.iter().all(|(_, page)| page.code.is_empty()) {
        return docs.missing("The docs have no code example.");
    }
    let stop = Stop::new(Cause::NotMet, "The docs have no curl or raw HTTP example to run.");
    Finding::not_measured(stop.with_remedy("Add a curl example to each core page."))
}
