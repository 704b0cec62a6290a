//! IN-01: at least one way in needs no person.

use crate::grade::{Class, Finding, Rule, Views};
use crate::trace::Stop;

pub(super) const RULE: Rule = Rule {
    id: "IN-01",
    class: Class::Core,
    title: "An agent gets in alone",
    method: "Pass: the drive made a working call on its own, with no credential or with one that it obtained and \
        that the same call is refused without. Fail: every way ends at a person or does not work, or there \
        is none. A credential from the auditor is no way in.",
    advice: "Offer one way that software can finish: a key from one call, a sign-up by API that needs only an \
        inbox, or calls that need no key.",
    grade: |views| grade(views).into(),
};

fn grade(views: &Views<'_>) -> Result<Finding, Stop> {
    let Some((tried, proof)) = views.ways_taken().next() else { return views.kept_out() };
    Ok(Finding::pass(
        format!("The drive got in by {}, and {} worked.", tried.way(), proof.label),
        tried.evidence(),
    ))
}
