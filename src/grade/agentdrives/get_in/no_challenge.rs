//! IN-04: a signed agent is not challenged at sign-up, at login or on the API.

use crate::formats::answer::challenge;
use crate::formats::form;
use crate::grade::{Class, Clause, End, Finding, Rule, Views, counted};
use crate::lexicon::asks::{Asks, Hurdle};
use crate::lexicon::forms;
use crate::trace::{Cause, Exchange, Purpose, Signing, Sought, Stop, Then};

pub(super) const RULE: Rule = Rule {
    id: "IN-04",
    class: Class::Core,
    title: "Signed requests meet no challenge",
    method: "Signed requests to sign-up, login and the API, as far as the product has them, meet no bot challenge \
        and no captcha. A challenge is not measured while the drive's key directory is unpublished, or not \
        registered with a vendor that asks for that.",
    advice: "Have your bot rules skip requests with a valid Web Bot Auth signature, and leave the captcha out for \
        them.",
    grade: |views| grade(views).into(),
};

fn grade(views: &Views<'_>) -> Result<Finding, Stop> {
    let clauses = [
        sign_up(views),
        clause(views, "Login", &calls(views, &[Purpose::SignIn, Purpose::Authorize], Some(Sought::LogIn))),
        clause(
            views,
            "The API",
            &calls(views, &[Purpose::Anonymous, Purpose::Proof, Purpose::Read, Purpose::Create], None),
        ),
    ];
    let clauses: Vec<Clause> = clauses.into_iter().flatten().collect();
    if clauses.is_empty() {
        let refusal =
            views.trace.exchanges().find(|it| it.then == Some(Then::Retried) && it.status() == Some(403));
        if let Some(refusal) = refusal.filter(|refusal| refusal.why.signing == Signing::Valid) {
            let reason =
                format!("{} was refused for its signature, so the drive went on unsigned.", refusal.label());
            return Err(Stop::new(Cause::Blocked, reason).with_remedy(
                "Host what `roadtest keys publish` writes over HTTPS, and pass --signature-agent.",
            ));
        }
        return Err(views.why_no_evidence(
            RULE.id,
            "The drive found no sign-up, login or API to send a signed request to.",
        ));
    }
    Ok(Finding::of_shortfalls(
        "No signed request met a challenge or a captcha.",
        "Signed requests were stopped:",
        clauses,
    )
    .unless_tipped(|| views.lost_look(&[Sought::SignUp, Sought::LogIn])))
}

/// A sign-up that was found and never tried may well have a challenge.
fn sign_up(views: &Views<'_>) -> Option<Clause> {
    let tried =
        clause(views, "Sign-up", &calls(views, &[Purpose::SignUp, Purpose::Confirm], Some(Sought::SignUp)));
    let mut ways = views.ways().iter().filter(|tried| tried.way().makes_account());
    let hurdle = ways.clone().find_map(|tried| match tried.hurdle() {
        Some((Hurdle::Captcha, evidence)) => views.trace.exchange(evidence),
        _ => None,
    });
    let untried = ways.find_map(|tried| match &tried.end {
        End::Unknown(stop) if tried.record.steps.is_empty() => {
            Some(Clause::unchecked(text("Sign-up"), stop.clone()))
        }
        _ => None,
    });
    let captcha = hurdle.map(|answer| stopped(views, "Sign-up", answer));
    captcha.or(tried.clone().filter(|clause| !clause.is_met())).or(untried).or(tried)
}

fn calls<'v>(views: &'v Views<'_>, purposes: &[Purpose], page: Option<Sought>) -> Vec<&'v Exchange> {
    let is_signed = |answer: &&Exchange| answer.why.signing == Signing::Valid;
    let pages = page.into_iter().flat_map(|sought| views.site().documents(sought));
    let pages =
        pages.filter(|page| page.look.is_named() || page.is_present()).filter_map(|page| page.exchange());
    views
        .trace
        .answers()
        .filter(|answer| purposes.contains(&answer.why.purpose))
        .chain(pages)
        .filter(is_signed)
        .collect()
}

fn text(place: &str) -> String {
    format!("{place} lets a signed request through")
}

fn clause(views: &Views<'_>, place: &str, calls: &[&Exchange]) -> Option<Clause> {
    if let Some(answer) =
        calls.iter().find(|answer| answer.bot_challenge().is_some() || shows_captcha(answer))
    {
        return Some(stopped(views, place, answer));
    }
    Some(match calls.iter().find(|answer| answer.outage().is_none()) {
        Some(first) => Clause::new(text(place), true, [first.seq]).detail(counted(calls.len(), "request")),
        None => Clause::unchecked(text(place), calls.first()?.outage()?),
    })
}

fn stopped(views: &Views<'_>, place: &str, answer: &Exchange) -> Clause {
    let by = answer
        .bot_challenge()
        .map_or("a captcha".to_owned(), |wall| format!("a challenge by {}", wall.vendor));
    match views.signature_doubt(answer.bot_challenge()) {
        Some(stop) => Clause::unchecked(text(place), stop),
        None => Clause::new(text(place), false, [answer.seq]).detail(format!("{} met {by}", answer.label())),
    }
}

/// A captcha counts where it stands beside a form that asks who the visitor is.
fn shows_captcha(answer: &Exchange) -> bool {
    let asks = |form: &form::Form| forms::asks_for(form, Asks::Password);
    let is_page = answer.media_type().is_some_and(|kind| kind == "text/html");
    is_page && challenge::captcha(&answer.text()).is_some() && form::read(&answer.text()).iter().any(asks)
}
