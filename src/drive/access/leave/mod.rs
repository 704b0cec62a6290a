//! Leaving: export the data, revoke keys and grants, delete the account. A later call checks each.

mod delete;
mod export;
mod revoke;

pub(crate) use self::delete::delete_accounts;
pub(crate) use self::export::export_data;
pub(crate) use self::revoke::revoke_keys;
use crate::drive::Session;
use crate::trace::{Cause, EntryId, Exchange, Purpose, Stop};

/// Sends the call that the ledger has for removing `entry`.
pub(super) async fn remove(session: &Session, entry: EntryId, purpose: Purpose) -> Result<Exchange, Stop> {
    let removal = session.gate.ledger().get(entry).and_then(|entry| entry.removal);
    let removal =
        removal.ok_or_else(|| Stop::new(Cause::NotMet, "The drive knows no call that removes it."))?;
    session.gate.send(removal.call(entry, purpose)?).await
}
