//! LEAVE-04: a key or a grant ends when it is revoked.

use crate::grade::{Class, Clause, Finding, Rule, Verdict, Views};
use crate::lexicon::account::Role;
use crate::trace::{Cause, Departure, Purpose, Stop, Thing, Trial};

pub(super) const RULE: Rule = Rule {
    id: "LEAVE-04",
    class: Class::Recommended,
    title: "Revoked keys stop working",
    method: "Pass: a key or an OAuth token that had just worked was revoked by API, and the very next call with \
        it was refused. Partly: it was refused within a minute. Fail: it still works, or nothing revokes it. \
        Keys decide where there are both, and signing out counts where the token of a login is the only key. Strict: both stop at once.",
    advice: "Add an operation that revokes a key, and an RFC 7009 endpoint for tokens. Check for revocation on \
        every call, or clear the cache.",
    grade: |views| grade(views).into(),
};

fn grade(views: &Views<'_>) -> Result<Finding, Stop> {
    let (key, grant) = (best(views, Thing::Key), best(views, Thing::Grant));
    let finding = key.clone().or(grant.clone()).unwrap_or_else(|| untried(views))?;
    let finding = finding.unless_unseen(|| {
        let checks = views.outage_of(&[Purpose::Revoke, Purpose::BeforeRemoval, Purpose::AfterRemoval]);
        checks.or_else(|| views.oauth_trail(RULE.id).err().filter(|stop| stop.cause != Cause::NotMet))
    });
    let (trail, ledger) = (views.oauth_trail("LEAVE-04").ok(), views.trace.ledger());
    let has_grants = trail
        .and_then(|(_, trail)| views.oauth_server(trail))
        .map(|server| server.endpoint("revocation").is_some());
    let has_keys =
        views.route(Role::MakeKey).is_some() || ledger.iter().any(|(_, note)| note.thing == Thing::Key);
    let both = "Both keys and grants stop at once";
    let other = match (key.is_some(), has_grants) {
        (true, Some(true)) => {
            grant.unwrap_or_else(|| Err(views.why_not("LEAVE-04", "The drive obtained no OAuth token.")))
        }
        (true, Some(false)) => Ok(Finding::fail(
            "The authorization server has no revocation endpoint.",
            trail.and_then(|(_, trail)| trail.server),
        )),
        (false, Some(_)) if has_keys => key_untried(views),
        _ => return Ok(finding),
    };
    Ok(finding.strict(match other {
        Ok(other) => {
            Clause::new(both, other.verdict == Verdict::Pass, other.all_evidence()).detail(other.summary)
        }
        Err(stop) => Clause::unchecked(both, stop),
    }))
}

fn best(views: &Views<'_>, thing: Thing) -> Option<Result<Finding, Stop>> {
    let findings = views.departures(thing).map(|departure| judge(views, departure));
    findings.min_by_key(|finding| finding.as_ref().map_or(Verdict::NotMeasured, |finding| finding.verdict))
}

fn judge(views: &Views<'_>, departure: &Departure) -> Result<Finding, Stop> {
    let (removal, thing) = (views.removal(departure)?, departure.thing);
    let recheck = departure.rechecks.first().ok_or_else(|| Stop::internal("a revocation was not checked"))?;
    if !views.trace.trial(recheck.before).is_some_and(|before| before.worked) {
        return Err(Stop::stuck(format!("The {thing} did not work just before it was revoked.")));
    }
    let label = removal.why.operation.clone().unwrap_or_else(|| removal.label());
    let after: Vec<Trial> = recheck.after.iter().filter_map(|seq| views.trace.trial(*seq)).collect();
    let Some(last) = after.last() else {
        return Ok(Finding::fail(
            format!("{label} answers {} to the {thing}'s owner.", removal.status().unwrap_or_default()),
            [removal.seq],
        ));
    };
    let evidence = [recheck.before, removal.seq, last.seq];
    let seconds =
        last.exchange.as_ref().map_or(0, |last| last.sent_ms.saturating_sub(removal.sent_ms) / 1000);
    match (last.refused, after.iter().any(|trial| trial.worked)) {
        (true, false) => {
            Ok(Finding::pass(format!("After {label}, the next call with the {thing} was refused."), evidence))
        }
        (true, true) => Ok(Finding::partly(
            format!("After {label}, the {thing} was refused only {seconds} s later."),
            evidence,
        )),
        (false, _) if last.worked => {
            Ok(Finding::fail(format!("{seconds} s after {label}, the {thing} still worked."), evidence))
        }
        (false, _) => Err(views.no_refusal(last)),
    }
}

fn untried(views: &Views<'_>) -> Result<Finding, Stop> {
    let server = views.oauth_trail("LEAVE-04").ok().and_then(|(_, trail)| views.oauth_server(trail));
    if server.is_some_and(|server| server.endpoint("revocation").is_some()) {
        Err(views.why_not("LEAVE-04", "The drive held no key or token of its own to revoke."))
    } else {
        key_untried(views)
    }
}

fn key_untried(views: &Views<'_>) -> Result<Finding, Stop> {
    match views.route(Role::RevokeKey).or(views.route(Role::SignIn).and(views.route(Role::SignOut))) {
        Some(_) => Err(views.why_not("LEAVE-04", "The drive held no key of its own to revoke.")),
        None => match views.no_accounts() {
            Some(absence) => Ok(absence.not_applicable("The product needs no account and no key.")),
            None => {
                let absence = views.no_revocation("revokes a key or a grant")?;
                Ok(absence.fail("The API has no operation that revokes a key or a grant."))
            }
        },
    }
}
