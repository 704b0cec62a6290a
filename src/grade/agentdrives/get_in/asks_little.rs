//! IN-05: sign-up takes an inbox, or nothing.

use crate::grade::{Class, End, Finding, Rule, Tried, Verdict, Views, listed};
use crate::lexicon::asks::Hurdle;
use crate::trace::{Cause, Purpose, Stop, Way};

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
        tried
            .hurdle()
            .filter(|(hurdle, _)| matches!(hurdle, Hurdle::Phone | Hurdle::Card | Hurdle::IdDocument))
    };
    let mut unhindered = ways.iter().filter(|tried| takes_papers(tried).is_none());
    if let Some((tried, made)) = unhindered.find_map(|tried| Some((tried, views.account_made(tried)?))) {
        let asked =
            if tried.record.asked.is_empty() { "nothing".to_owned() } else { listed(&tried.record.asked) };
        return Ok(Finding::pass(format!("To make an account, {} took {asked}.", tried.way()), [made]));
    }
    views.settled(Way::makes_account)?;
    if let Some(tried) = ways.iter().find(|tried| matches!(tried.end, End::In(_))) {
        let reason = format!("No answer shows what {} took.", tried.way());
        return Err(views
            .outage_of(&[Purpose::SignUp])
            .unwrap_or_else(|| Stop::stuck(reason).with_remedy(Stop::GETTING_IN)));
    }
    let by_papers = ways.iter().find_map(|tried| takes_papers(tried)).map(|hurdle| (Verdict::Fail, hurdle));
    // Single sign-on is all of sign-up only where the site has no form of its own.
    let counts = |tried: &&Tried| tried.way() != Way::SingleSignOn || !views.has_login_form();
    let mut hurdles = views.ways().iter().filter(counts).filter_map(Tried::hurdle);
    let by_others = hurdles.find(|(hurdle, _)| *hurdle != Hurdle::Captcha);
    if let Some((verdict, (hurdle, evidence))) =
        by_papers.or(by_others.map(|hurdle| (Verdict::Partly, hurdle)))
    {
        return Ok(Finding::new(verdict, format!("Sign-up takes {hurdle}."), [evidence]));
    }
    match ways.iter().find_map(|tried| tried.wall()) {
        Some(wall) => {
            let stop = Stop::new(
                Cause::Blocked,
                format!("The drive did not see all of sign-up: {}.", wall.reason()),
            );
            Err(stop.with_remedy("Drive a copy of the product where that does not stop it."))
        }
        None => Ok(views.no_sign_up()?.not_applicable("The product has no sign-up.")),
    }
}
