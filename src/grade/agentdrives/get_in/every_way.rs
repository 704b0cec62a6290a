//! IN-11: every way in that the product offers works without a person.

use super::alone::kept_out;
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::quote;
use crate::grade::{Class, Clause, End, Finding, Rule, Verdict, Views, counted};
use crate::trace::Stop;

pub(super) const RULE: Rule = Rule {
    id: "IN-11",
    class: Class::Recommended,
    title: "Each way in admits an agent",
    method: "Each way that the drive found is one item, met if it let the drive in. The auditor's credential and \
        ways that need an account or a client first are left out. Strict: docs that say which way is for \
        agents make a partly a pass.",
    advice: "Make each way in work for software, or say in the docs which one agents should take.",
    grade: |views| grade(views).into(),
};

fn grade(views: &Views<'_>) -> Result<Finding, Stop> {
    let clauses = views.ways().iter().filter(|tried| tried.stands_alone()).filter_map(|tried| {
        let text = format!("An agent gets in by {}", tried.way());
        match &tried.end {
            End::In(_) => Some(Clause::new(text, true, tried.evidence())),
            End::Stopped(wall) => Some(Clause::new(text, false, tried.evidence()).detail(wall.reason())),
            End::Unknown(stop) => Some(Clause::unchecked(text, stop.clone())),
            End::NeedsAccount => None,
        }
    });
    let clauses: Vec<_> = clauses.collect();
    let met = clauses.iter().filter(|clause| clause.is_met()).count();
    if met == 0 {
        return Ok(kept_out(views)?.with(clauses));
    }
    let finding =
        Finding::of_clauses(format!("{met} of {} let the drive in.", counted(clauses.len(), "way")), clauses);
    let names_the_way = pattern!(
        r"(way in|sign.?up|api keys?|authenticat\w+|flow|method|registration)\b.{0,40}\bfor (an )?(ai )?agents?\b|\bagents? (should|must) (use|sign|register|authenticate)"
    );
    let mut said = views
        .site()
        .docs_text()
        .filter_map(|(page, text)| Some((page.seq(), quote(&text.text, names_the_way)?)));
    Ok(match said.next() {
        Some((seq, words)) if finding.verdict == Verdict::Partly => {
            finding.lift(Clause::new("The docs say which way is for agents", true, [seq]).detail(words))
        }
        _ => finding,
    })
}
