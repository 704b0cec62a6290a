//! Second opinions on the prose criteria. A yes counts when most of the panel shows it with a quote from the page.
//!
//! The panel may find a ban or a part of a page that the rules missed, and never talks one away. For a claim of the
//! docs it may also strike the rules' passage, by quoting it.

use std::mem::discriminant;

use super::Panel;
use crate::formats::text::prose::shorten;
use crate::grade::views::Passage;
use crate::grade::{Basis, Clause, Finding, Verdict, Views, listed};
use crate::lexicon::claims::Claim;
use crate::trace::{Opinion, Question, Quote, Seq, events_of};

/// Each question, with a word of the clause that it is about.
const ON_QUICKSTART: &[(Question, &str)] = &[
    (Question::GivesCredentialStep, "credential"),
    (Question::GivesWholeRequest, "request"),
    (Question::GivesExpectedAnswer, "answer"),
];
const ON_ERRORS: &[(Question, &str)] =
    &[(Question::GivesErrorMeanings, "meaning"), (Question::GivesErrorFixes, "fix")];
const ON_TERMS: &[(Question, &str)] = &[
    (Question::BansAgentAccounts, "accounts that software makes"),
    (Question::BansAutomatedUse, "automated use"),
];

struct Hearing<'t> {
    /// Each opinion, and whether its quote is in the page.
    opinions: Vec<(Seq, &'t Opinion, bool)>,
    panel: Panel,
}

/// A yes that most of the panel gave.
struct Yes {
    page: Seq,
    quote: String,
    evidence: Vec<Seq>,
}

pub(in crate::grade) fn second_opinion(id: &str, finding: Finding, views: &Views<'_>) -> Finding {
    let questions = match id {
        "IN-10" => ON_TERMS,
        "DOCS-01" => ON_QUICKSTART,
        "DOCS-03" => ON_ERRORS,
        _ => return with_rulings(claims_of(id), finding, views),
    };
    let hearing = Hearing::on(&questions.iter().map(|(question, _)| *question).collect::<Vec<_>>(), views);
    if hearing.opinions.is_empty() {
        return finding;
    }
    let revised = if id == "IN-10" { hearing.ban(&finding) } else { hearing.parts(questions, &finding) };
    match revised.filter(|revised| revised.verdict != finding.verdict && revised.verdict.is_graded()) {
        Some(revised) => revised
            .with(finding.clauses.into_iter().filter(|clause| clause.strict))
            .heard(hearing.panel, true),
        None => finding.heard(hearing.panel, false),
    }
}

/// What most of the panel made of the passages for a claim.
pub(in crate::grade) enum Ruling {
    Shown(Passage),
    Struck,
}

pub(in crate::grade) fn ruling_on(claim: Claim, views: &Views<'_>) -> Option<Ruling> {
    let hearing = Hearing::on(&[Question::Claim(claim)], views);
    if let Some(Yes { page, quote, .. }) = hearing.yes(Question::Claim(claim)) {
        let document = views.site().all().iter().find(|document| document.seq() == page)?;
        return Some(Ruling::Shown(Passage::new(document, quote)));
    }
    let struck = hearing.opinions.iter().filter(|(_, opinion, _)| strikes(opinion, views)).count();
    (struck * 2 > hearing.panel.models.len()).then_some(Ruling::Struck)
}

fn strikes(opinion: &Opinion, views: &Views<'_>) -> bool {
    let is_in_page =
        |text: &String| views.site().bears_out(&Quote { page: opinion.page, text: text.clone() });
    opinion.quote.is_none() && opinion.struck.as_ref().is_some_and(is_in_page)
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
    if hearing.opinions.is_empty() {
        return finding;
    }
    let overrules = |claim: &Claim| {
        discriminant(&views.evidence(*claim)) != discriminant(&views.evidence_by_rules(*claim))
    };
    let decides = finding.basis == Basis::Declared && claims.iter().any(overrules);
    finding.heard(hearing.panel, decides)
}

impl<'t> Hearing<'t> {
    fn on(questions: &[Question], views: &Views<'t>) -> Self {
        let asked =
            events_of!(views.trace, Opinion).filter(|(_, opinion)| questions.contains(&opinion.question));
        let is_true = |opinion: &Opinion| {
            opinion
                .quote
                .clone()
                .is_some_and(|text| views.site().bears_out(&Quote { page: opinion.page, text }))
        };
        let opinions: Vec<_> = asked.map(|(seq, opinion)| (seq, opinion, is_true(opinion))).collect();
        let panel = Panel::of(opinions.iter().map(|(_, opinion, is_true)| {
            let page = views.trace.exchange(opinion.page).map_or("The page", |page| page.request.url.path());
            let answer = match (&opinion.quote, is_true) {
                (None, _) if strikes(opinion, views) => {
                    format!(
                        "No, this does not show it: \"{}\"",
                        shorten(opinion.struck.as_deref().unwrap_or_default())
                    )
                }
                (None, _) => "No".to_owned(),
                (Some(quote), true) => format!("Yes: \"{}\"", shorten(quote)),
                (Some(_), false) => "Not counted: its quote is not in the page".to_owned(),
            };
            let question = match opinion.question {
                Question::Claim(claim) => claim.question().to_owned(),
                question => format!("{page} {}", question.to_string().replace('_', " ")),
            };
            (opinion.model.as_str(), question, answer)
        }));
        Self { opinions, panel }
    }

    fn yes(&self, question: Question) -> Option<Yes> {
        let founded = || {
            self.opinions.iter().filter(move |(_, opinion, is_true)| opinion.question == question && *is_true)
        };
        founded().find_map(|(_, first, _)| {
            // A claim may be shown on any page. The other questions are about one.
            let agrees = |other: &Opinion| other.page == first.page || matches!(question, Question::Claim(_));
            let mut evidence: Vec<_> =
                founded().filter(|(_, other, _)| agrees(other)).map(|(seq, ..)| *seq).collect();
            let is_most = evidence.len() * 2 > self.panel.models.len();
            evidence.push(first.page);
            Some(Yes { page: first.page, quote: shorten(first.quote.as_ref()?), evidence })
                .filter(|_| is_most)
        })
    }

    fn ban(&self, finding: &Finding) -> Option<Finding> {
        let mut bans = ON_TERMS.iter().zip([Verdict::Fail, Verdict::Partly]);
        let (what, verdict, yes) =
            bans.find_map(|((question, what), verdict)| Some((what, verdict, self.yes(*question)?)))?;
        let summary =
            format!("The terms ban {what}, as read by {}: \"{}\"", listed(&self.panel.models), yes.quote);
        (finding.verdict != Verdict::Fail).then(|| Finding::new(verdict, summary, yes.evidence))
    }

    /// The rule's clauses, with those met that the panel has shown on the same page.
    fn parts(&self, questions: &[(Question, &str)], finding: &Finding) -> Option<Finding> {
        let shown = |clause: &Clause| {
            if clause.is_met() {
                return None;
            }
            let (question, _) = questions.iter().find(|(_, word)| clause.text.contains(word))?;
            let yes = self
                .yes(*question)
                .filter(|yes| !clause.is_unmet() || clause.evidence.contains(&yes.page))?;
            Some(Clause::new(&clause.text, true, yes.evidence).detail(yes.quote))
        };
        let models = listed(&self.panel.models);
        if finding.clauses.is_empty() {
            // The rules found nothing to grade, so what only they can check stays open.
            if finding.verdict != Verdict::Fail {
                return None;
            }
            let yes = self.yes(questions[0].0)?;
            return Some(Finding::partly(
                format!("{models} found what the rules missed: \"{}\"", yes.quote),
                yes.evidence,
            ));
        }
        let clauses = finding
            .clauses
            .iter()
            .filter(|clause| !clause.strict)
            .map(|clause| shown(clause).unwrap_or_else(|| clause.clone()));
        Some(Finding::of_clauses(
            format!("{models} found, with quotes, parts that the rules could not."),
            clauses,
        ))
    }
}
