//! IN-09: a person can take over the account that an agent made.

use crate::formats::text::data::walk;
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::quote;
use crate::formats::text::words::Words;
use crate::grade::{Class, Clause, Finding, Rule, Views};
use crate::trace::{Claim, Exchange, Purpose, Stop, Way, events_of};

pub(super) const RULE: Rule = Rule {
    id: "IN-09",
    class: Class::Recommended,
    title: "An agent's account can be claimed",
    method: "Two clauses: an account that the drive made comes with a claim link or a claim ceremony that \
        answers; that answer or the docs state the account's limits until then. Fail if no account came with \
        a claim. Not applicable where there is no account to make.",
    advice: "Return a `claim_url` with each account that an agent makes, and say what the account may do until a \
        person has opened it.",
    grade: |views| grade(views).into(),
};

fn grade(views: &Views<'_>) -> Result<Finding, Stop> {
    let claims: Vec<&Claim> = events_of!(views.trace, Claim).map(|(_, claim)| claim).collect();
    let answers = |claim: &&&Claim| views.trace.exchange(claim.answer).is_some_and(Exchange::worked);
    let Some(claim) = claims.iter().find(answers).or(claims.first()) else { return unclaimable(views) };
    let answer =
        views.trace.exchange(claim.answer).ok_or_else(|| Stop::internal("the claim's answer is missing"))?;
    answer.inconclusive().map_or(Ok(()), Err)?;

    let evidence = [claim.offered, claim.answer].into_iter().chain(claim.finished);
    let works = Clause::new("The claim link or ceremony answers", answer.worked(), evidence);
    let limits = limits(views, claim);
    let summary = format!(
        "The claim at {} answers {}, and the limits until then are {}.",
        answer.asked_url().path(),
        answer.status().unwrap_or_default(),
        if limits.is_met() { "stated" } else { "not stated" }
    );
    Ok(Finding::of_clauses(summary, [works, limits]).unless_unseen(|| views.outage_of(&[Purpose::Claim])))
}

fn unclaimable(views: &Views<'_>) -> Result<Finding, Stop> {
    views.settled(Way::makes_account)?;
    let made: Vec<_> = views.ways().iter().filter_map(|tried| views.account_made(tried)).collect();
    views.outage_of(&[Purpose::SignUp, Purpose::Claim]).map_or(Ok(()), Err)?;
    if made.is_empty() {
        return Ok(views
            .no_account_for_agents()?
            .not_applicable("There is no account that an agent can make."));
    }
    views.skipped("IN-09").map_or(Ok(()), Err)?;
    Ok(Finding::fail("No account that the drive made came with a claim link or ceremony.", made))
}

fn limits(views: &Views<'_>, claim: &Claim) -> Clause {
    let text = "The limits until the claim are stated";
    let offer = views.trace.exchange(claim.offered).and_then(Exchange::json);
    let names_limit = |(pointer, _): (String, _)| {
        Words::of(&pointer).has_any(&["limit", "pre claim", "scope", "quota", "restriction"])
    };
    if offer.is_some_and(|offer| walk(offer).any(names_limit)) {
        return Clause::new(text, true, [claim.offered]);
    }
    let statement = pattern!(r"\b(until|before|unless)\b.{0,60}\bclaim|unclaimed");
    let mut said =
        views.site().docs_text().filter_map(|(page, text)| Some((page.seq(), quote(&text.text, statement)?)));
    match said.next() {
        Some((seq, words)) => Clause::new(text, true, [seq]).detail(words),
        None => match views.trace.exchange(claim.offered).and_then(Exchange::inconclusive) {
            Some(stop) => Clause::unchecked(text, stop),
            None => Clause::missing(text, views.absent_from_docs()),
        },
    }
}
