//! Revokes the keys and grants that the drive made, and watches each stop working.

use std::time::Duration;

use futures::future::join_all;
use tokio::time::{Instant, sleep_until};

use super::remove;
use crate::drive::Session;
use crate::drive::access::attempt::Attempt;
use crate::drive::access::entrance::{Entrance, Pass};
use crate::formats::plumbing::Role;
use crate::trace::{Departure, EntryId, Halt, KeyKind, Kind, Purpose, Recheck, Seq, Stop, Thing};
use crate::wire::Effect;
use crate::wire::ledger::Removal;

/// A key is spared while its account is still to be deleted, to show that the deletion ends it.
pub(crate) async fn revoke_keys(session: &Session) -> Result<(), Stop> {
    let Some(entrance) = session.known.entrance.get() else { return Ok(()) };
    let (mut watched, mut spared) = (Vec::new(), Vec::new());
    for holding in entrance.holdings.borrow().iter() {
        for (pass, entry) in holding.passes.iter().filter_map(|pass| Some((pass, pass.entry?))) {
            if holding.deletion.is_some() { spared.push(entry) } else { watched.push((pass.clone(), entry)) }
        }
    }
    let ledger = session.gate.ledger();
    let is_key = |entry: EntryId| ledger.get(entry).is_some_and(|entry| entry.note.thing == Thing::Key);
    if !watched.iter().any(|(_, entry)| is_key(*entry)) {
        watched.extend(key_to_revoke(session, &entrance).await);
    }

    // Unwatched keys go first, while whatever made them still works; unwatched grants last, as they may end others.
    spared.extend(watched.iter().map(|(_, entry)| *entry));
    sweep(session, Thing::Key, &spared).await?;
    for outcome in join_all(watched.iter().map(|(pass, entry)| revoke(session, pass, *entry))).await {
        outcome.unwrap_or_else(|stop| session.skip(&["LEAVE-04"], stop));
    }
    sweep(session, Thing::Grant, &spared).await?;
    if watched.is_empty()
        && let Err(halt) = sign_out(session, &entrance).await
    {
        session.skip(&["LEAVE-04"], halt.into_stop());
    }
    Ok(())
}

/// Where a login's token is the only key, signing out is its revocation. The account then needs a new one to be deleted.
async fn sign_out(session: &Session, entrance: &Entrance) -> Result<(), Halt> {
    let owner = Attempt::as_owner(session, entrance)
        .ok()
        .filter(|owner| owner.holding.persona.is_some() && entrance.operation(Role::SignIn).is_some());
    let Some((mut owner, operation)) = owner.zip(entrance.operation(Role::SignOut)) else { return Ok(()) };
    let Some(pass) = owner.holding.passes.pop().filter(|pass| pass.entry.is_none()) else { return Ok(()) };
    let entry = session.gate.intend(Thing::Key, "login token")?;
    let call = owner.draft(operation, None).call(Purpose::Revoke, Effect::Remove(entry))?;
    session.gate.ledger().made(entry, Vec::new(), Some(Removal::of(&call.credential(&pass.credential))))?;
    revoke(session, &pass, entry).await?;

    if owner.holding.deletion.is_some()
        && let Some(answer) = owner.sign_in_again().await?
    {
        owner.take_session(&answer).await?;
        owner.plan_deletion().await?;
        entrance.holdings.borrow_mut()[0] = owner.holding;
    }
    Ok(())
}

async fn key_to_revoke(session: &Session, entrance: &Entrance) -> Option<(Pass, EntryId)> {
    entrance.operation(Role::RevokeKey)?;
    let mut owner = Attempt::as_owner(session, entrance).ok()?;
    let made = match entrance.operation(Role::MakeKey) {
        Some(_) => owner.make_key(KeyKind::Full).await,
        None => owner.another_key_by_pages().await,
    };
    owner.visitor.close().await;
    let pass = made.map_err(|halt| session.skip(&["LEAVE-04"], halt.into_stop())).ok()?;
    let entry = pass.entry?;
    Some((pass, entry))
}

/// Removes what is left of one kind, on the product's word alone.
pub(super) async fn sweep(session: &Session, thing: Thing, spared: &[EntryId]) -> Result<(), Stop> {
    let ledger = session.gate.ledger();
    for entry in
        ledger.existing(thing).iter().map(|entry| entry.note.entry).filter(|entry| !spared.contains(entry))
    {
        let purpose = if thing == Thing::Account { Purpose::DeleteAccount } else { Purpose::Revoke };
        if remove(session, entry, purpose).await.is_ok_and(|answer| answer.worked()) {
            ledger.removed(entry)?;
        }
    }
    Ok(())
}

async fn revoke(session: &Session, pass: &Pass, entry: EntryId) -> Result<(), Stop> {
    let ledger = session.gate.ledger();
    let Some(thing) = ledger.get(entry).filter(|entry| entry.removal.is_some()).map(|entry| entry.note.thing)
    else {
        return Ok(());
    };
    let before = pass.door.knock(session, &pass.credential, Purpose::BeforeRemoval).await?;
    let removal = remove(session, entry, Purpose::Revoke).await?;
    let (after, has_stopped) = match removal.worked() {
        true => watch(session, pass).await?,
        false => (Vec::new(), false),
    };
    let rechecks = vec![Recheck { credential: pass.credential.name.clone(), before: before.seq, after }];
    session.gate.record(Kind::Departure(Departure {
        thing,
        entry,
        removal: removal.seq,
        rechecks,
        remains: Vec::new(),
    }));
    if has_stopped { ledger.removed(entry) } else { Ok(()) }
}

/// Tries the credential at once, then at growing intervals until it is refused or its time is up.
async fn watch(session: &Session, pass: &Pass) -> Result<(Vec<Seq>, bool), Stop> {
    let (start, limit) = (Instant::now(), Duration::from_secs(session.gate.limits().revocation_seconds));
    let (mut tries, mut wait) = (Vec::new(), Duration::ZERO);
    loop {
        sleep_until(start + wait).await;
        let trial = pass.door.knock(session, &pass.credential, Purpose::AfterRemoval).await?;
        tries.push(trial.seq);
        if trial.refused || wait >= limit {
            return Ok((tries, trial.refused));
        }
        wait = (wait * 2).max(Duration::from_secs(1)).min(limit);
    }
}
