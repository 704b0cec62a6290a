//! ERR-05: a refused call can be mended from its error.

use crate::formats::answer::api_error::ApiError;
use crate::grade::views::Provoked;
use crate::grade::{Class, Clause, ClauseState, Finding, Rule, Views};
use crate::trace::{Exchange, Fault, Stop};

pub(super) const RULE: Rule = Rule {
    id: "ERR-05",
    class: Class::Core,
    title: "A refused call can be repaired",
    method: "The drive breaks a call by a wrong type or a missing field, then mends it from the error alone. Each is met when \
        the call works within 3 tries, and unmet when the error names nothing to change. One that the drive misread is left \
        out. All met: pass. None: fail.",
    advice: "Name the field at fault and what it must be, in a form that a program can read.",
    grade,
};

const TRIES: usize = 3;

fn grade(views: &Views<'_>) -> Finding {
    let is_refused = |it: &Provoked| {
        matches!(it.fault, Fault::WrongType | Fault::MissingField) && it.answer.refuses_input()
    };
    let clauses: Vec<Clause> =
        views.provoked().filter(is_refused).map(|provoked| recovery(views, &provoked)).collect();
    let (unchecked, checked): (Vec<_>, Vec<_>) =
        clauses.into_iter().partition(|clause| clause.state == ClauseState::Unchecked);
    match (checked.is_empty(), unchecked.is_empty()) {
        (true, true) => {
            views.without_evidence(RULE.id, "The API refused none of the calls that the drive broke.")
        }
        (true, false) => Finding::of_clauses("", unchecked),
        (false, _) => {
            let met = checked.iter().filter(|clause| clause.is_met()).count();
            let summary = format!(
                "{met} of {} refused calls were mended from their errors within {TRIES} tries.",
                checked.len()
            );
            Finding::of_clauses(summary, checked).with(unchecked).unless_tipped(|| views.api_outage())
        }
    }
}

fn recovery(views: &Views<'_>, provoked: &Provoked) -> Clause {
    let (text, refused) = (format!("{} is mended from its error", provoked.label()), provoked.answer);
    let next = |last: &&Exchange| {
        views
            .api_calls()
            .iter()
            .copied()
            .find(|call| call.why.repairs == Some(last.seq) && call.then.is_none())
    };
    if let Some(mended) = std::iter::successors(next(&refused), next).take(TRIES).find(|call| call.worked()) {
        return Clause::new(text, true, [refused.seq, mended.seq]);
    }
    if let Some(stop) =
        std::iter::successors(next(&refused), next).take(TRIES).find_map(Exchange::inconclusive)
    {
        return Clause::unchecked(text, stop);
    }
    let error = ApiError::read(refused.status().unwrap_or_default(), &refused.text());
    if !error.problems.is_empty() || provoked.fields.iter().any(|field| error.mentions(field)) {
        return Clause::unchecked(
            text,
            Stop::stuck("The error names a field, but the planner could not mend the call from it."),
        );
    }
    Clause::new(text, false, [provoked.control, refused.seq]).detail("The error names nothing to change.")
}
