//! Revokes the keys and grants that the drive made, and watches each stop working.

use std::time::Duration;

use futures::future::join_all;
use tokio::time::{Instant, sleep_until};

use super::sweep;
use crate::drive::Session;
use crate::drive::act::account::{Gone, enter_token, is_unclear, remove, settle_removal};
use crate::drive::auth::halt::stuck;
use crate::drive::auth::pages::{Visitor, Walk};
use crate::drive::auth::{Account, Proved, keys, sign_in};
use crate::lexicon::account::{Role, signs_out};
use crate::trace::{Consent, Departure, Halt, KeyKind, Kind, Purpose, Recheck, Stop, Thing, Trial};
use crate::wire::Effect;
use crate::wire::ledger::StoredCall;

/// A key is spared while its account is still to be deleted, to show that the deletion ends it.
pub(crate) async fn revoke_keys(session: &Session) -> Result<(), Stop> {
    let (mut watched, mut spared) = (Vec::new(), Vec::new());
    for account in session.accounts() {
        let made = account.proved.into_iter().filter(|proved| proved.entry.is_some());
        if account.deletion.is_some() {
            spared.extend(made.filter_map(|it| it.entry))
        } else {
            watched.extend(made)
        }
    }
    let ledger = session.gate.ledger();
    let is_key = |proved: &Proved| {
        proved.entry.and_then(|it| ledger.get(it)).is_some_and(|it| it.note.thing == Thing::Key)
    };
    if !watched.iter().any(is_key) && session.survey().call(Role::RevokeKey).is_some() {
        match key_to_revoke(session).await {
            Ok(key) => watched.push(key),
            Err(halt) => session.skip(&["LEAVE-04"], halt.into_stop()),
        }
    }

    // Unwatched keys go first, while whatever made them still works; unwatched grants last, as they may end others.
    spared.extend(watched.iter().filter_map(|proved| proved.entry));
    sweep(session, Thing::Key, &spared).await?;
    for outcome in join_all(watched.iter().map(|proved| revoke(session, proved))).await {
        outcome.unwrap_or_else(|stop| session.skip(&["LEAVE-04"], stop));
    }
    sweep(session, Thing::Grant, &spared).await?;
    if watched.is_empty()
        && let Err(halt) = sign_out(session).await
    {
        session.skip(&["LEAVE-04"], halt.into_stop());
    }
    Ok(())
}

/// Where a login's token is the only key, signing out is its revocation. The account then needs a new one to be deleted.
async fn sign_out(session: &Session) -> Result<(), Halt> {
    let (survey, Some(mut account)) = (session.survey(), Account::member(session)) else { return Ok(()) };
    // Elsewhere, a DELETE of "sessions" may be about the product's own things.
    let at_sign_in = || {
        let path = &account.sign_in.as_ref()?.draft.operation.as_ref()?.path;
        survey.operations.iter().find(|it| it.path == *path && signs_out(it))
    };
    let Some(sign_out) = survey.call(Role::SignOut).or_else(at_sign_in) else { return Ok(()) };
    if survey.call(Role::SignIn).is_none() {
        return Ok(());
    }
    let Some(token) = account.proved.pop_if(|proved| proved.entry.is_none()) else { return Ok(()) };
    let call = sign_in::sign_out_draft(session, &account, sign_out)
        .call(Purpose::Revoke, Effect::Needs(Consent::Delete))?;
    let removal = StoredCall::of(&call.credential(&token.credential));
    let entry = enter_token(&session.gate, Thing::Key, "login token", Some(removal))?;
    account.keys.push((entry, None));
    revoke(session, &Proved { entry: Some(entry), ..token }).await?;

    if account.deletion.is_some()
        && sign_in::has_password(&account)
        && let Some(answer) = sign_in::again(session, &mut account).await
    {
        sign_in::take(session, &mut account, &answer?).await?;
        account.plan_deletion(session).await?;
        account.save(session);
    }
    Ok(())
}

async fn key_to_revoke(session: &Session) -> Result<Proved, Halt> {
    let mut account = Account::working(session)?;
    if account.is_given() {
        account = Account::member(session).unwrap_or(account);
    }
    if keys::maker(&session.survey(), &account).is_some() {
        return keys::issue_another(session, &mut account, KeyKind::Full).await?.prove(session).await;
    }
    let (held, mut visitor) = (account.proved.len(), Visitor::default());
    let mut walk = Walk { session, account: &mut account, visitor: &mut visitor };
    let found = async {
        Ok::<_, Halt>(
            walk.account.has_login() && walk.sign_in().await? && walk.find_key().await.map(|()| true)?,
        )
    }
    .await;
    visitor.close().await;
    found?;
    let new = account.proved.split_off(held).pop().filter(|proved| proved.entry.is_some());
    new.ok_or_else(|| stuck("The drive could make no second key, and needs its first to delete the account."))
}

async fn revoke(session: &Session, proved: &Proved) -> Result<(), Stop> {
    let gate = &session.gate;
    let known =
        proved.entry.and_then(|entry| gate.ledger().get(entry)).filter(|entry| entry.removal.is_some());
    let Some((entry, thing)) = known.map(|known| (known.note.entry, known.note.thing)) else { return Ok(()) };
    let before = proved.read.try_with(session, &proved.credential, Purpose::BeforeRemoval).await?;
    let renewed = std::slice::from_ref(&proved.credential);
    let mut removal = remove(gate, entry, renewed).await?;
    if is_unclear(&removal) {
        removal = remove(gate, entry, renewed).await?;
    }
    let limit = Duration::from_secs(if removal.worked() { gate.limits().revocation_seconds } else { 0 });
    let tries = watch(session, proved, limit).await?;
    let after = tries.iter().map(|trial| trial.seq).collect();
    let rechecks = vec![Recheck { credential: proved.credential.name.clone(), before: before.seq, after }];
    gate.record(Kind::Departure(Departure {
        thing,
        entry,
        removal: removal.seq,
        rechecks,
        remains: Vec::new(),
    }));
    if let Some(last) = tries.last()
        && !settle_removal(gate, entry, Gone::Tried(last))?
    {
        super::Survivors::add(session, entry, proved.credential.clone());
    }
    Ok(())
}

/// Tries the credential at once, then at growing intervals until it is refused or `limit` is up.
async fn watch(session: &Session, proved: &Proved, limit: Duration) -> Result<Vec<Trial>, Stop> {
    let (start, mut tries, mut wait) = (Instant::now(), Vec::new(), Duration::ZERO);
    loop {
        sleep_until(start + wait).await;
        let trial = proved.read.try_with(session, &proved.credential, Purpose::AfterRemoval).await?;
        let is_over = trial.refused || wait >= limit;
        tries.push(trial);
        if is_over {
            return Ok(tries);
        }
        wait = (wait * 2).max(Duration::from_secs(1)).min(limit);
    }
}
