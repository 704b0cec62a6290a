//! PAY-01: an agent can start without a card.

use crate::formats::text::pattern::pattern;
use crate::grade::{Class, End, Finding, Rule, Views};
use crate::lexicon::asks::Hurdle;
use crate::lexicon::claims::Claim;
use crate::lexicon::topic::Topic;
use crate::trace::{Exchange, Kind, Stop, Way, events_of};

pub(super) const RULE: Rule = Rule {
    id: "PAY-01",
    class: Class::Recommended,
    title: "No card is needed to start",
    method: "Pass: the drive got in without paying, and a core call worked. Fail: getting in takes a card, or every \
        core call asks for payment. Where the drive did not get that far, the site's own words count: a free plan or \
        a trial without a card is partly, and a trial that needs a card fails.",
    advice: "Let a new account do core work on a free plan or a trial, before it gives a card.",
    grade: |views| grade(views).unless_unseen(|| views.lost_way().or_else(|| views.api_outage())),
};

fn grade(views: &Views<'_>) -> Finding {
    observed(views).or_else(|| declared(views)).unwrap_or_else(|| {
        let untried =
            || views.why_not(RULE.id, "The drive made no core call with a credential that it got itself.");
        Finding::not_measured(views.doubt_about(Claim::FreeStart).unwrap_or_else(untried))
    })
}

fn observed(views: &Views<'_>) -> Option<Finding> {
    let Some((tried, proof)) = views.ways_taken().find(|(tried, _)| tried.way() != Way::PayPerCall) else {
        return kept_out(views);
    };
    let (way, proof) = (tried.way(), proof.seq);

    // A credential of the auditor's may have a card behind it, and what follows a purchase is paid for.
    let given = views.way(Way::Given).is_some_and(|tried| matches!(tried.end, End::In(_)));
    let first_payment = events_of!(views.trace, Payment).map(|(seq, _)| seq).next();
    let core =
        views.trace.events().iter().take_while(|event| Some(event.seq) != first_payment).filter(|_| !given);
    let core: Vec<_> = core
        .filter(|event| is_core_work(&event.kind))
        .filter(|event| !views.is_trivial(event.seq))
        .filter_map(|event| views.trace.trial(event.seq))
        .collect();
    if let Some(call) = core.iter().find(|call| call.worked) {
        return Some(Finding::pass(
            format!("After {way}, with no card, {} worked.", call.label),
            [proof, call.seq],
        ));
    }
    let refusal = core.iter().find(|call| call.exchange.as_ref().is_some_and(wants_payment))?;
    Some(Finding::fail(
        format!("No core call worked unpaid: {} asks for payment.", refusal.label),
        [proof, refusal.seq],
    ))
}

/// A fail if money is what stands in the way, and every way in was followed to its end.
fn kept_out(views: &Views<'_>) -> Option<Finding> {
    views.settled(|_| true).ok()?;
    let ways: Vec<_> = views.ways().iter().filter(|tried| tried.way() != Way::Given).collect();
    ways.iter().find_map(|tried| match tried.hurdle() {
        Some((Hurdle::Card, evidence)) => {
            Some(Finding::fail(format!("Getting in by {} takes a payment card.", tried.way()), [evidence]))
        }
        _ if tried.way() == Way::PayPerCall && ways.len() == 1 => {
            let absence = views.no_sign_up().ok()?;
            Some(absence.fail("The only way in is to pay for each call.").citing([tried.record.offered]))
        }
        _ => None,
    })
}

fn is_core_work(event: &Kind) -> bool {
    match event {
        Kind::Http(answer) => answer.why.capability.is_some(),
        Kind::Mcp(call) => call.why.capability.is_some(),
        _ => false,
    }
}

fn wants_payment(answer: &Exchange) -> bool {
    let says_so =
        || pattern!(r"payment (method|required)|credit card|add a card|paid plan").is_match(&answer.text());
    answer.status() == Some(402) || (answer.status() == Some(403) && says_so())
}

fn declared(views: &Views<'_>) -> Option<Finding> {
    let finding = match (views.evidence(Claim::FreeStart).shown(), views.evidence(Claim::CardToStart).shown())
    {
        (Some(free), None) => Finding::partly(
            format!("{} says \"{}\", but no core call showed it.", free.path, free.text),
            [free.seq],
        ),
        (None, Some(card)) => {
            let finding = Finding::fail(format!("{} says: \"{}\"", card.path, card.text), [card.seq]);
            let unread = views.site().unread_page_on(&[Topic::Pricing, Topic::Billing]);
            unread.or_else(|| views.doubt_about(Claim::FreeStart)).map_or(finding, Finding::not_measured)
        }
        (Some(free), Some(card)) => {
            let reason =
                format!("{} says \"{}\", but {} says \"{}\"", free.path, free.text, card.path, card.text);
            Finding::not_measured(
                Stop::stuck(reason).with_remedy("Pass --allow signup, so that the drive tries it."),
            )
        }
        (None, None) => return None,
    };
    Some(finding.declared())
}
