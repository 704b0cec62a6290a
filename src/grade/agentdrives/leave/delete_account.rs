//! LEAVE-02: the account can be deleted by API, and then stays out.

use crate::grade::{Class, Clause, Finding, Rule, Views, listed};
use crate::lexicon::near_misses;
use crate::trace::{Cause, Departure, Exchange, Recheck, Seq, Stop, Thing, Way};

pub(in crate::grade) const RULE: Rule = Rule {
    id: "LEAVE-02",
    class: Class::Recommended,
    title: "The account can be deleted by API",
    method: "Pass: the drive deleted its own account by API, and the login and every credential that had just \
        worked were then refused. Partly: one still works, or the operation is only declared. Fail: the spec has \
        none, or it refuses the account's owner. Not applicable without accounts. Strict: the account and \
        its objects can no longer be read.",
    advice: "Add an operation such as DELETE /account that the account's own key may call, and end its sessions \
        and keys with it.",
    grade: |views| grade(views).into(),
};

fn grade(views: &Views<'_>) -> Result<Finding, Stop> {
    let Some(departure) = views.departures(Thing::Account).next() else { return untried(views) };
    let removal = views.removal(departure)?;
    if !removal.worked() {
        return Ok(Finding::fail(
            format!(
                "{} answers {} to the account's owner.",
                removal.label(),
                removal.status().unwrap_or_default()
            ),
            [removal.seq],
        ));
    }
    let mut clauses = vec![Clause::new("The account is deleted by API", true, [removal.seq])];
    let mut survivors = Vec::new();
    for recheck in &departure.rechecks {
        let (name, after) = (kind_of(recheck), recheck.after.last().and_then(|seq| views.trace.trial(*seq)));
        let Some(after) = after else { continue };
        // A login is turned down with many statuses, since it is a request and not a credential.
        let is_turned_down = name == "login" && !after.worked && after.inconclusive().is_none();
        // A credential that had just worked, and now breaks the product each time, no longer opens it.
        let breaks = |seq: &Seq| views.trace.trial(*seq).is_some_and(|trial| trial.status() == Some(500));
        // The token still decodes, and the product then misses its owner.
        let finds_nobody =
            after.status() == Some(404) && after.exchange.as_ref().is_some_and(|it| it.json().is_some());
        let is_refused = after.refused
            || finds_nobody
            || is_turned_down
            || (recheck.after.len() > 1 && recheck.after.iter().all(breaks));
        let text = format!("The {name} is refused afterwards");
        survivors.extend(after.worked.then_some(name));
        clauses.push(if is_refused || after.worked {
            Clause::new(text, is_refused, [recheck.before, after.seq])
        } else {
            Clause::unchecked(text, views.no_refusal(&after))
        });
    }
    let mut names: Vec<_> = departure.rechecks.iter().map(kind_of).collect();
    names.dedup();
    let summary = if survivors.is_empty() {
        format!("After {}, the product refused the drive's {}.", removal.label(), listed(&names))
    } else {
        format!("After {}, the drive's {} still worked.", removal.label(), listed(&survivors))
    };
    Ok(Finding::of_clauses(summary, clauses).strict(remains(views, departure)))
}

/// `key` for the credential `key-2`.
fn kind_of(recheck: &Recheck) -> &str {
    recheck.credential.split('-').next().unwrap_or_default()
}

fn untried(views: &Views<'_>) -> Result<Finding, Stop> {
    if let Some(absence) = views.no_accounts() {
        return Ok(absence.not_applicable("The product needs no account and no key."));
    }
    let has_account = views.ways().iter().any(|tried| tried.way().makes_account());
    if !has_account && views.ways_taken().next().is_some() {
        return Ok(views
            .no_sign_up()?
            .not_applicable("The drive got in without an account, and there is no sign-up."));
    }
    let Some((spec, operation)) = views.account_deletion() else {
        let absence = views.no_operation("deletes the caller's account", near_misses::may_delete_account)?;
        return Ok(absence.fail("The API has no operation that lets a user delete their own account."));
    };
    // Only a drive that was not allowed to try, or that the product kept out, is left with the spec's word.
    let mut own_reason = views.skipped(RULE.id).into_iter().chain(views.settled(Way::makes_account).err());
    match own_reason.find(|stop| stop.cause != Cause::NoConsent) {
        Some(stop) => Err(stop),
        None => {
            let summary = format!("{} is declared, but the drive did not get to call it.", operation.label());
            Ok(Finding::partly(summary, [spec]).declared())
        }
    }
}

fn remains(views: &Views<'_>, departure: &Departure) -> Clause {
    let text = "What the account held can no longer be read";
    let reads: Vec<&Exchange> =
        departure.remains.iter().filter_map(|seq| views.trace.exchange(*seq)).collect();
    match reads.iter().find(|read| read.worked() && read.json().is_some_and(|json| !json.is_null())) {
        Some(read) => Clause::new(text, false, [read.seq]).detail(format!("{} still answers", read.label())),
        None if let Some(stop) = reads.iter().find_map(|read| read.inconclusive()) => {
            Clause::unchecked(text, stop)
        }
        None if reads.is_empty() => Clause::unchecked(
            text,
            Stop::new(Cause::NotMet, "The account had nothing with an address to read."),
        ),
        None => Clause::new(text, true, departure.remains.clone()),
    }
}
