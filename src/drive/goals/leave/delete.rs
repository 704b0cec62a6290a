//! Deletes the accounts that the drive made, and tries their login and keys afterwards.

use url::Url;

use super::{sweep, try_again};
use crate::drive::Session;
use crate::drive::act::account::{Gone, is_unclear, settle_removal};
use crate::drive::auth::halt::stuck;
use crate::drive::auth::{Account, calls, confirm, sign_in, tools};
use crate::drive::surface::Draft;
use crate::lexicon::account::speaks_of_mail;
use crate::trace::{
    Consent, Departure, EntryId, Exchange, Halt, Kind, Purpose, Recheck, Seq, Stop, Thing, Trial,
};
use crate::wire::ledger::StoredCall;
use crate::wire::{Call, Effect, Reach};

const MAX_REMAINS: usize = 3;

pub(crate) async fn delete_accounts(session: &Session) -> Result<(), Stop> {
    let mut handled = Vec::new();
    for mut account in session.accounts() {
        let Some((entry, draft)) = account.entry.zip(account.deletion.clone()) else { continue };
        handled.push(entry);
        if let Err(halt) = delete(session, &mut account, entry, draft).await {
            session.skip(&["LEAVE-02"], halt.into_stop());
        }
    }
    // A grant that no call revokes may have ended with the account that gave it.
    for proved in session.accounts().iter().flat_map(|account| &account.proved) {
        if let Some(entry) = proved.entry.filter(|entry| exists(session, Thing::Grant, *entry))
            && let Ok(trial) = proved.read.try_with(session, &proved.credential, Purpose::AfterRemoval).await
        {
            settle_removal(&session.gate, entry, Gone::Tried(&trial))?;
        }
    }
    // What an interrupted search or another driver made is known only to the ledger.
    sweep(session, Thing::Key, &[]).await?;
    sweep(session, Thing::Account, &handled).await?;
    sweep(session, Thing::Client, &[]).await?;
    for account in
        session.accounts().iter().filter(|account| account.has_login() && sign_in::has_password(account))
    {
        if let Err(halt) = super::by_pages::leave(session, account).await {
            tracing::debug!(why = session.gate.secrets().scrub(&halt.reason()), "not left by the pages");
        }
    }
    Ok(())
}

pub(super) fn exists(session: &Session, thing: Thing, entry: EntryId) -> bool {
    session.gate.ledger().existing(thing).iter().any(|left| left.note.entry == entry)
}

async fn delete(
    session: &Session,
    account: &mut Account,
    entry: EntryId,
    mut draft: Draft,
) -> Result<(), Halt> {
    // An account that got its token from sign-up has yet to show that its login works.
    if account.sign_in.is_none() && sign_in::has_password(account) && session.gate.allows(Consent::Signup) {
        sign_in::again(session, account).await;
    }
    let before = try_everything(session, account, Purpose::BeforeRemoval).await?;
    if !before.iter().any(|(_, trial)| trial.worked) && account.unproved.is_none() {
        return Err(stuck("No credential of the account worked any longer, so it was not deleted."));
    }
    let mut is_last = false;
    let (removal, after) = loop {
        let sent =
            calls::send_as_owner(session, account, &mut draft, Purpose::DeleteAccount, Effect::Remove(entry));
        let (removal, owner) = sent.await?;
        if removal.worked()
            && speaks_of_mail(&removal.message())
            && let Ok(mail) = confirm::mail(session, account, session.mail_patience()).await
            && let Some(link) = mail.links.into_iter().next()
        {
            let owner = Some(&owner).filter(|owner| owner.is_for(&link));
            let call = Call::get(link, Purpose::Confirm).effect(Effect::Remove(entry));
            session.gate.send(call.credential(owner).reach(Reach::Linked)).await?;
        }
        if !removal.worked() && !is_unclear(&removal) {
            break (removal, Vec::new());
        }
        let after = try_everything(session, account, Purpose::AfterRemoval).await?;
        // After an unclear answer it is sent once more, if the account turns out to be there still.
        if settle(session, account, entry, &before, &after, &removal).await? || removal.worked() || is_last {
            break (removal, after);
        }
        is_last = true;
    };
    let remains = if removal.worked() { read_remains(session, account, &draft).await } else { Vec::new() };
    let mut rechecks = Vec::new();
    for ((credential, before), (_, first)) in
        before.into_iter().zip(after).filter(|((_, before), _)| before.worked)
    {
        let mut after = vec![first.seq];
        // Some products break on the token of a deleted account. A second try tells that from a passing fault.
        let proved = account.proved.iter().find(|proved| proved.credential.name == credential);
        if let (Some(proved), Some(500)) = (proved, first.status()) {
            after.push(proved.read.try_with(session, &proved.credential, Purpose::AfterRemoval).await?.seq);
        }
        rechecks.push(Recheck { credential, before: before.seq, after });
    }
    session.gate.record(Kind::Departure(Departure {
        thing: Thing::Account,
        entry,
        removal: removal.seq,
        rechecks,
        remains,
    }));
    Ok(())
}

/// A credential's name, and its trial.
type Tried = (String, Trial);
const LOGIN: &str = "login";

/// Tries each credential, and then the login.
async fn try_everything(session: &Session, account: &Account, purpose: Purpose) -> Result<Vec<Tried>, Stop> {
    let mut tries = Vec::new();
    for proved in &account.proved {
        let trial = proved.read.try_with(session, &proved.credential, purpose.clone()).await?;
        tries.push((proved.credential.name.clone(), trial));
    }
    if let Some(login) = &account.sign_in {
        let call = login.call(account, purpose, Effect::Needs(Consent::Delete))?;
        let answer = tools::send(session, &login.draft, call).await?;
        tries.push((LOGIN.to_owned(), answer.into()));
    }
    Ok(tries)
}

/// Says whether the account is gone: its login is refused, or with none, a credential that had worked.
async fn settle(
    session: &Session,
    account: &Account,
    entry: EntryId,
    before: &[Tried],
    after: &[Tried],
    removal: &Exchange,
) -> Result<bool, Stop> {
    let gate = &session.gate;
    let had_worked =
        || after.iter().zip(before).filter(|(_, (_, before))| before.worked).map(|(after, _)| after);
    let telling = had_worked()
        .find(|(name, _)| name == LOGIN)
        .or_else(|| had_worked().min_by_key(|(_, it)| !it.refused));
    let is_gone =
        settle_removal(gate, entry, telling.map_or(Gone::Said(removal), |(_, trial)| Gone::Tried(trial)))?;
    if !is_gone {
        return Ok(false);
    }
    for (key, _) in account.keys.iter().filter(|(key, _)| exists(session, Thing::Key, *key)) {
        let tried = account.proved.iter().zip(after).find(|(proved, _)| proved.entry == Some(*key));
        let trial = match tried {
            Some((_, (_, trial))) => Some(trial.clone()),
            None => try_again(session, account.key(*key).as_ref()).await,
        };
        // Some products fail on a key whose owner is gone.
        let trial = trial.filter(|trial| trial.inconclusive().is_none());
        settle_removal(gate, *key, trial.as_ref().map_or(Gone::WithAccount, Gone::Tried))?;
    }
    Ok(true)
}

/// Reads the account's own address and those of its objects again, with its last credential and with none.
async fn read_remains(session: &Session, account: &Account, deletion: &Draft) -> Vec<Seq> {
    let (gate, credential) = (&session.gate, account.proved.last().map(|proved| proved.credential.clone()));
    let objects = gate.ledger().all(Thing::Object).into_iter().filter_map(|object| object.removal);
    let is_ours = |removal: &StoredCall| removal.method == "DELETE" && removal.credential == credential;
    let mut addresses: Vec<Url> =
        objects.filter(is_ours).map(|removal| removal.url).take(MAX_REMAINS).collect();
    if deletion.method == http::Method::DELETE {
        addresses.extend(deletion.url());
    }
    let mut reads = Vec::new();
    for (url, credential) in addresses.iter().flat_map(|url| [(url, credential.as_ref()), (url, None)]) {
        let call = Call::get(url.clone(), Purpose::AfterRemoval).credential(credential);
        reads.extend(gate.send(call).await.map(|answer| answer.seq));
    }
    reads
}
