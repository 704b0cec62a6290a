//! What no API removes is removed on the product's pages, so that nothing is left. That earns the product no verdict.

use super::delete::exists;
use super::try_again;
use crate::drive::Session;
use crate::drive::act::account::{Gone, settle_removal};
use crate::drive::auth::pages::{Visitor, Walk};
use crate::drive::auth::{Account, sign_in};
use crate::trace::{EntryId, Halt, Thing};

pub(super) async fn leave(session: &Session, account: &Account) -> Result<(), Halt> {
    let Some(entry) = account.entry.filter(|entry| exists(session, Thing::Account, *entry)) else {
        return Ok(());
    };
    let keys = || account.keys.iter().map(|(key, _)| *key).filter(|key| exists(session, Thing::Key, *key));
    let deleting = on_pages(session, account, async |walk| walk.delete_account(entry).await);
    if account.deletion.is_none() && deleting.await? && is_gone(session, account, entry).await? {
        for key in keys() {
            let trial =
                try_again(session, account.key(key).as_ref()).await.filter(|it| it.inconclusive().is_none());
            settle_removal(&session.gate, key, trial.as_ref().map_or(Gone::WithAccount, Gone::Tried))?;
        }
        return Ok(());
    }
    for key in keys() {
        let ids = session.gate.ledger().get(key).map(|known| known.note.ids).unwrap_or_default();
        if let Some(label) = ids.iter().find(|id| id.starts_with("roadtest"))
            && on_pages(session, account, async |walk| walk.revoke_key(key, label).await).await?
            && let Some(trial) = try_again(session, account.key(key).as_ref()).await
        {
            settle_removal(&session.gate, key, Gone::Tried(&trial))?;
        }
    }
    Ok(())
}

async fn on_pages(
    session: &Session,
    account: &Account,
    steps: impl AsyncFnOnce(&mut Walk<'_>) -> Result<bool, Halt>,
) -> Result<bool, Halt> {
    let (mut account, mut visitor) = (account.clone(), Visitor::default());
    let outcome = Box::pin(steps(&mut Walk { session, account: &mut account, visitor: &mut visitor })).await;
    visitor.close().await;
    outcome
}

/// A session also ends with a mere sign-out, so the login has to be refused.
async fn is_gone(session: &Session, account: &Account, entry: EntryId) -> Result<bool, Halt> {
    let gate = &session.gate;
    if account.sign_in.is_some()
        && let Some(answer) = sign_in::again(session, &mut account.clone()).await
    {
        return Ok(settle_removal(gate, entry, Gone::Tried(&answer?.into()))?);
    }
    let mut refusal = None;
    let logging_in = async |walk: &mut Walk<'_>| {
        if walk.log_in().await.is_err() {
            refusal = walk.visitor.refused_login();
        }
        Ok(refusal.is_some())
    };
    on_pages(session, account, logging_in).await?;
    match refusal {
        Some(answer) => Ok(settle_removal(gate, entry, Gone::Tried(&answer.into()))?),
        None => Ok(false),
    }
}
