//! The panel's word on a rule that grades the best page on a subject. It may overrule a clause, or know a better page.

use super::hearing::Hearing;
use crate::formats::page::Page;
use crate::grade::views::{Docs, Passage};
use crate::grade::{Clause, ClauseState, Finding, Verdict, Views, listed};
use crate::trace::{Document, Question, Stop};

/// Revises what the rules found. `asked` has each question with its clause, and `rest` gives a page's other clauses.
pub(in crate::grade) fn best_page(
    by_rules: Finding,
    asked: &[(Question, &str)],
    rest: impl Fn(&Document, &Page) -> Vec<Clause>,
    docs: &Docs<'_>,
    views: &Views<'_>,
) -> Finding {
    let hearing = Hearing::on(&asked.iter().map(|(question, _)| *question).collect::<Vec<_>>(), views);
    if hearing.is_empty() {
        return by_rules;
    }
    let heard = hearing.pages();
    let is_the_rules = |document: &Document| by_rules.page == Some(document.seq());
    let read = docs.pages.iter().filter(|(document, _)| heard.contains(&document.seq()));
    let readings = read.map(|&(document, page)| {
        let own = is_the_rules(document).then_some(&by_rules);
        let clauses: Vec<_> = asked.iter().map(|asked| clause_on(document, *asked, &hearing, own)).collect();
        (document, page, clauses)
    });
    let best = readings
        .filter(|(document, _, clauses)| is_the_rules(document) || clauses.iter().any(Clause::is_met))
        .max_by_key(|(document, _, clauses)| (merit(clauses), is_the_rules(document)));
    // A page that the panel did not read keeps its place, unless a page that it did read is as good.
    let own: Vec<_> = by_rules.clauses.iter().filter(|clause| clause.question.is_some()).cloned().collect();
    let is_unheard = by_rules.page.is_some_and(|page| !heard.contains(&page));
    let best = best.filter(|(.., clauses)| !is_unheard || merit(clauses).0 >= merit(&own).0);
    let Some((document, page, clauses)) = best else { return by_rules.heard(hearing.panel, false) };

    let agrees =
        is_the_rules(document) && clauses.iter().map(|it| it.state).eq(own.iter().map(|it| it.state));
    let summary = if agrees {
        by_rules.summary.clone()
    } else {
        let (models, path, (met, _)) = (listed(&hearing.panel.models), page.url.path(), merit(&clauses));
        format!(
            "As read by {models}, the best page is {path}, and it meets {met} of {} clauses.",
            asked.len()
        )
    };
    let finding = if clauses.iter().all(Clause::is_unmet) && !agrees {
        docs.missing(summary).with(clauses)
    } else {
        // The rules may have graded one section of the page, and their other clauses hold for that.
        let others = if is_the_rules(document) && !own.is_empty() {
            by_rules.clauses.iter().filter(|clause| clause.question.is_none()).cloned().collect()
        } else {
            rest(document, page)
        };
        let (strict, plain): (Vec<_>, Vec<_>) = others.into_iter().partition(|it| it.strict);
        Finding::of_clauses(summary, clauses.into_iter().chain(plain)).with(strict)
    };
    let decides = !agrees && finding.verdict != Verdict::NotMeasured;
    finding.declared().heard(hearing.panel, decides)
}

/// How many clauses are met, and how many more may be.
fn merit(clauses: &[Clause]) -> (usize, usize) {
    let count = |state| clauses.iter().filter(|clause| clause.state == state).count();
    (count(ClauseState::Met), count(ClauseState::Unchecked))
}

/// Where most of the panel gives neither a yes nor a no, the rules' `own` finding on the page stands.
fn clause_on(
    document: &Document,
    (question, text): (Question, &str),
    hearing: &Hearing<'_>,
    own: Option<&Finding>,
) -> Clause {
    if let Some(yes) = hearing.yes(question, |page| page == document.seq()) {
        let mut clause = Passage::new(document, yes.quote).clause(text);
        clause.evidence = yes.evidence;
        return clause;
    }
    if let Some(evidence) = hearing.no(question, document.seq()) {
        return Clause::new(text, false, evidence);
    }
    let by_rules = own.and_then(|own| own.clauses.iter().find(|clause| clause.question == Some(question)));
    by_rules.cloned().unwrap_or_else(|| {
        let undecided =
            || Stop::unclear_page(format!("The panel left a question on {} open.", document.path()));
        Clause::unchecked(text, own.and_then(|own| own.stop.clone()).unwrap_or_else(undecided))
    })
}
