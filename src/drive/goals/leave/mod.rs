//! Leaving: export the data, revoke keys and grants, delete the account. A later call checks each.

mod by_pages;
mod delete;
mod export;
mod revoke;

use std::cell::RefCell;
use std::collections::HashMap;

pub(crate) use self::delete::delete_accounts;
pub(crate) use self::export::export_data;
pub(crate) use self::revoke::revoke_keys;
use crate::drive::Session;
use crate::drive::act::account::{Gone, is_unclear, remove, settle_removal};
use crate::drive::auth::Account;
use crate::trace::{EntryId, Purpose, Stop, Thing, Trial};
use crate::wire::Credential;

/// The credentials that still worked after their revocation. A second answer of "revoked" is not believed either.
#[derive(Clone, Default)]
struct Survivors(RefCell<HashMap<EntryId, Credential>>);

impl Survivors {
    fn add(session: &Session, entry: EntryId, credential: Credential) {
        session.known.part::<Self>().0.borrow_mut().insert(entry, credential);
    }

    fn get(session: &Session, entry: EntryId) -> Option<Credential> {
        session.known.part::<Self>().0.borrow().get(&entry).cloned()
    }
}

/// Removes what is left of one kind. What the drive can try afterwards, it does.
async fn sweep(session: &Session, thing: Thing, spared: &[EntryId]) -> Result<(), Stop> {
    let (gate, accounts) = (&session.gate, session.accounts());
    let held: Vec<_> = accounts.iter().flat_map(Account::credentials).collect();
    for left in gate.ledger().existing(thing).into_iter().filter(|left| !spared.contains(&left.note.entry)) {
        let entry = left.note.entry;
        let Ok(mut answer) = remove(gate, entry, &held).await else { continue };
        if is_unclear(&answer) {
            answer = remove(gate, entry, &held).await?;
        }
        let credential = match thing {
            Thing::Account => left.removal.and_then(|removal| removal.credential),
            _ => Survivors::get(session, entry)
                .or_else(|| accounts.iter().find_map(|account| account.key(entry))),
        };
        match try_again(session, credential.as_ref()).await {
            Some(trial) => settle_removal(gate, entry, Gone::Tried(&trial))?,
            None => settle_removal(gate, entry, Gone::Said(&answer))?,
        };
    }
    Ok(())
}

/// Tries a credential that ought to be dead on a guarded read.
async fn try_again(session: &Session, credential: Option<&Credential>) -> Option<Trial> {
    let (survey, credential) = (session.survey(), credential?);
    let read = survey.guarded.iter().find(|read| credential.is_for(&read.anonymous.url))?;
    read.try_with(session, credential, Purpose::AfterRemoval).await.ok()
}
