//! IN-05: sign-up takes an inbox, or nothing.

use crate::formats::asks::PersonGate;
use crate::grade::{Class, Finding, Rule, Tried, Verdict, Views, listed};
use crate::trace::{Halt, Seq, Stop, Way};

pub(super) const RULE: Rule = Rule {
    id: "IN-05",
    class: Class::Recommended,
    title: "Sign-up asks only what an agent has",
    method: "Pass: the drive made an account with an inbox and values that it made up. Partly: sign-up takes an \
        invitation or an account elsewhere. Fail: it takes a phone number, a payment card or an identity \
        document. Not applicable without a sign-up.",
    advice: "Ask for an address and a password at most. Ask for a phone or a card when the account first needs \
        one.",
    grade: |views| grade(views).into(),
};

fn grade(views: &Views<'_>) -> Result<Finding, Stop> {
    let mut ways: Vec<&Tried> = views.ways().iter().filter(|tried| tried.way().makes_account()).collect();
    // The fullest sign-up says the most.
    ways.sort_by_key(|tried| tried.record.asked.is_empty());
    let takes_papers = |tried: &Tried| {
        gate(tried)
            .filter(|(gate, _)| matches!(gate, PersonGate::Phone | PersonGate::Card | PersonGate::IdDocument))
    };
    if let Some((tried, made)) = ways
        .iter()
        .find_map(|tried| Some((tried, tried.record.signed_up.filter(|_| takes_papers(tried).is_none())?)))
    {
        let asked =
            if tried.record.asked.is_empty() { "nothing".to_owned() } else { listed(&tried.record.asked) };
        return Ok(Finding::pass(format!("To make an account, {} took {asked}.", tried.way()), [made]));
    }
    views.settled(Way::makes_account)?;
    let by_papers = ways.iter().find_map(|tried| takes_papers(tried)).map(|gate| (Verdict::Fail, gate));
    let by_others = views.ways().iter().filter_map(gate).find(|(gate, _)| *gate != PersonGate::Captcha);
    if let Some((verdict, (gate, evidence))) = by_papers.or(by_others.map(|gate| (Verdict::Partly, gate))) {
        return Ok(Finding::new(verdict, format!("Sign-up takes {gate}."), [evidence]));
    }
    match ways
        .iter()
        .filter_map(|tried| tried.record.halt.as_ref())
        .find(|halt| !matches!(halt, Halt::NeedsAccount))
    {
        Some(halt) => Err(Stop::new(
            crate::trace::Cause::Blocked,
            format!("The drive did not see all of sign-up: {}.", halt.reason()),
        )),
        None => views.searched().map(|_| Finding::not_applicable("The drive found no sign-up.")),
    }
}

fn gate(tried: &Tried) -> Option<(PersonGate, Seq)> {
    match tried.record.halt {
        Some(Halt::Person { gate, evidence, .. }) => Some((gate, evidence)),
        _ => None,
    }
}
