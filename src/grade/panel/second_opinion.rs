//! Second opinions on the prose criteria. Most of the panel may supply what the rules missed, or strike what they
//! found, each time with a quote from the page.

use std::mem::discriminant;

use super::hearing::{Hearing, Yes};
use crate::grade::views::Passage;
use crate::grade::{Basis, Clause, Finding, Verdict, Views, listed};
use crate::lexicon::claims::Claim;
use crate::trace::{Question, Stop};

const ON_TERMS: [(Question, &str, Verdict); 2] = [
    (Question::BansAgentAccounts, "accounts that software makes", Verdict::Fail),
    (Question::BansAutomatedUse, "automated use", Verdict::Partly),
];

/// What is asked about the pages that a rule grades. A rule that grades one best page hears the panel itself.
fn questions_of(id: &str) -> &'static [Question] {
    use Question::*;
    match id {
        "IN-10" => &[BansAgentAccounts, BansAutomatedUse],
        "DOCS-09" => &[DatesItsChanges, ShowsApiVersion, DatesItsDeprecations],
        "FIND-05" => &[DescribesMcpServer],
        _ => &[],
    }
}

pub(in crate::grade) fn second_opinion(id: &str, finding: Finding, views: &Views<'_>) -> Finding {
    let questions = questions_of(id);
    if questions.is_empty() {
        return with_rulings(claims_of(id), finding, views);
    }
    let hearing = Hearing::on(questions, views);
    if hearing.is_empty() {
        return finding;
    }
    let revised = match id {
        "IN-10" => of_terms(&hearing, &finding),
        // That there are no docs or no MCP server was seen, and not read.
        _ if finding.clauses.is_empty() => None,
        _ => Some(of_clauses(&hearing, &finding)),
    };
    match revised {
        Some(revised) if revised.verdict != finding.verdict => revised
            .with(finding.clauses.into_iter().filter(|clause| clause.strict))
            .heard(hearing.panel, true),
        _ => finding.heard(hearing.panel, false),
    }
}

/// Terms fail closed, so a ban that is struck leaves them to a person.
fn of_terms(hearing: &Hearing<'_>, finding: &Finding) -> Option<Finding> {
    let models = listed(&hearing.panel.models);
    for (question, what, verdict) in ON_TERMS {
        if let Some(Yes { quote, evidence, .. }) = hearing.yes(question, |_| true) {
            return Some(Finding::new(
                verdict,
                format!("The terms ban {what}, as read by {models}: \"{quote}\""),
                evidence,
            ));
        }
        if finding.verdict == verdict {
            hearing.strike(question, &finding.summary)?;
            let stop = Stop::stuck(format!("{} But {models} read that as no ban.", finding.summary));
            return Some(Finding::not_measured(
                stop.with_remedy("Read the sentence, and judge it yourself."),
            ));
        }
    }
    None
}

fn of_clauses(hearing: &Hearing<'_>, finding: &Finding) -> Finding {
    let revise = |clause: &Clause| {
        let question = clause.question?;
        if clause.is_met() {
            let evidence = hearing.strike(question, clause.detail.as_deref()?)?;
            return Some(
                Clause::new(&clause.text, false, evidence).detail("The rules' quote does not show it."),
            );
        }
        // Another page cannot make up for what this one lacks.
        let yes = hearing.yes(question, |page| !clause.is_unmet() || clause.evidence.contains(&page))?;
        Some(Clause::new(&clause.text, true, yes.evidence).detail(yes.quote))
    };
    let clauses = finding.clauses.iter().filter(|clause| !clause.strict);
    let summary =
        format!("{} read the page otherwise than the rules, with quotes.", listed(&hearing.panel.models));
    Finding::of_clauses(summary, clauses.map(|clause| revise(clause).unwrap_or_else(|| clause.clone())))
}

/// What most of the panel made of the passages for a claim.
pub(in crate::grade) enum Ruling {
    Shown(Passage),
    Struck,
}

pub(in crate::grade) fn ruling_on(claim: Claim, views: &Views<'_>) -> Option<Ruling> {
    let hearing = Hearing::on(&[Question::Claim(claim)], views);
    if let Some(Yes { page, quote, .. }) = hearing.yes(Question::Claim(claim), |_| true) {
        let document = views.site().all().iter().find(|document| document.seq() == page)?;
        return Some(Ruling::Shown(Passage::new(document, quote)));
    }
    hearing.is_struck().then_some(Ruling::Struck)
}

/// The claims that a rule rests on where the drive saw nothing for itself.
fn claims_of(id: &str) -> &'static [Claim] {
    use Claim::*;
    match id {
        "DOCS-02" => &[CredentialWithoutBrowser, CredentialScopes, CredentialLifetime, CredentialRevocation],
        "LEAVE-03" => &[DataExport, SelfServeExit, ExitThroughSupport],
        "PAY-01" => &[FreeStart, CardToStart],
        "PAY-05" => &[SpendCap],
        "FIND-06" => &[PaidPlans],
        "API-09" => &[TestMode],
        _ => &[],
    }
}

/// Adds the panel's answers to a finding whose rule has taken its rulings into account.
fn with_rulings(claims: &[Claim], finding: Finding, views: &Views<'_>) -> Finding {
    let questions: Vec<_> = claims.iter().copied().map(Question::Claim).collect();
    let hearing = Hearing::on(&questions, views);
    if hearing.is_empty() {
        return finding;
    }
    let overrules = |claim: &Claim| {
        discriminant(&views.evidence(*claim)) != discriminant(&views.evidence_by_rules(*claim))
    };
    let decides = finding.basis == Basis::Declared && claims.iter().any(overrules);
    finding.heard(hearing.panel, decides)
}
