//! IN-08: an agent can get a person's yes without driving a browser.

use crate::formats::auth::oauth::DEVICE_GRANT;
use crate::grade::{Class, Clause, End, Finding, Rule, Tried, Views};
use crate::trace::{Purpose, Stop, Way};

pub(super) const RULE: Rule = Rule {
    id: "IN-08",
    class: Class::Advanced,
    title: "Delegated sign-in needs no browser",
    method: "Pass: the product offers the device flow or takes an identity assertion. Fail: it has an OAuth sign- \
        in and neither. Not applicable without any of them. Strict: the device flow starts, and answers an \
        early poll as RFC 8628 says; a back-channel approval that works makes a fail a pass.",
    advice: "Add the device authorization grant (RFC 8628) to your OAuth server, and list its endpoint in the \
        metadata.",
    grade: |views| grade(views).into(),
};

fn grade(views: &Views<'_>) -> Result<Finding, Stop> {
    let (_, trail) = views.whole_oauth_trail(RULE.id)?;
    if let Some(device) = views.way(Way::DeviceFlow) {
        return Ok(Finding::pass("The product offers the device flow.", [device.record.offered])
            .strict(follows_the_spec(views, device)));
    }
    if views.oauth_server(trail).is_some_and(|server| server.offers_identity_assertion()) {
        return Ok(
            Finding::pass("The authorization server takes an identity assertion.", trail.server).declared()
        );
    }
    let Some(sign_in) = views.way(Way::AuthorizationCode) else {
        if views.oauth_server(trail).is_some_and(|server| server.offers_grant("authorization_code")) {
            return Err(views.why_not(RULE.id, "The drive did not try the product's OAuth sign-in."));
        }
        let absence = views.no_oauth_found(RULE.id)?;
        return Ok(absence.not_applicable("The product has no sign-in for apps that act for a person."));
    };
    let finding = Finding::fail(
        "OAuth sign-in takes a browser: there is no device flow and no identity assertion.",
        [sign_in.record.offered],
    );
    Ok(match views.way(Way::Backchannel).filter(|tried| matches!(tried.end, End::In(_))) {
        Some(approval) => {
            finding.lift(Clause::new("A back-channel approval works", true, approval.evidence()))
        }
        None => finding,
    })
}

fn follows_the_spec(views: &Views<'_>, device: &Tried) -> Clause {
    let text = "The device flow starts and polls as RFC 8628 says";
    let steps: Vec<_> = device.record.steps.iter().filter_map(|seq| views.trace.exchange(*seq)).collect();
    let started = steps.iter().find(|answer| answer.why.purpose == Purpose::StartApproval);
    let poll = steps
        .iter()
        .find(|answer| matches!(&answer.why.purpose, Purpose::Token { grant } if grant == DEVICE_GRANT));
    let Some((started, poll)) =
        started.zip(poll).filter(|(started, poll)| started.inconclusive().or(poll.inconclusive()).is_none())
    else {
        return match device.fault() {
            Some(fault) => Clause::new(text, false, [fault.evidence]).detail(fault.reason()),
            None => Clause::unchecked(text, device.stop()),
        };
    };
    let lacks = |name: &&&str| started.json().is_none_or(|json| json[**name].is_null());
    let mut defects: Vec<_> = ["user_code", "verification_uri", "expires_in"]
        .iter()
        .filter(lacks)
        .map(|name| format!("no `{name}`"))
        .collect();
    let error = poll.json().and_then(|json| json["error"].as_str()).unwrap_or_default();
    let waits = matches!(error, "authorization_pending" | "slow_down") && poll.status() == Some(400);
    if !waits && !poll.worked() {
        defects.push(format!("an early poll answers {} {error}", poll.status().unwrap_or_default()));
    }
    Clause::new(text, defects.is_empty(), [started.seq, poll.seq]).detail(defects.join("; "))
}
