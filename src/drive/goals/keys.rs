//! Makes keys with a scope and with an expiry, and lists them.

use crate::drive::Session;
use crate::drive::auth::{Account, calls, keys};
use crate::drive::facts::FactKind;
use crate::lexicon::account::{self, Role};
use crate::trace::{Halt, KeyKind, Purpose, Stop};
use crate::wire::Effect;

pub(crate) async fn manage_keys(session: &Session) -> Result<(), Stop> {
    let (survey, mut account) = (session.survey(), Account::working(session)?);
    if account.is_given() {
        account = Account::member(session).unwrap_or(account);
    }
    let Some(operation) = keys::maker(&survey, &account) else { return Ok(()) };
    let kinds = [
        (KeyKind::Full, !account.facts.has(&FactKind::Done(operation.label()))),
        (KeyKind::Narrow, account::scope_field(operation).is_some()),
        (KeyKind::Expiring, account::expiry_field(operation).is_some()),
    ];
    for (kind, _) in kinds.into_iter().filter(|(_, is_due)| *is_due) {
        if let Err(halt) =
            keys::issue_another(session, &mut account, kind).await.and_then(|issue| issue.entry())
        {
            session.skip(&["IN-06"], halt.into_stop());
        }
    }
    let lists = survey.calls(Role::ListKeys);
    let list = lists.iter().find(|list| list.path == operation.path).or(lists.first());
    if let Some(list) = list
        && !(account.is_given() && session.drive.has_persons_account())
    {
        let mut draft = calls::draft(session, &account, list);
        let listed = calls::send_as_owner(session, &mut account, &mut draft, Purpose::ListKeys, Effect::Read);
        listed.await.map_err(Halt::into_stop)?;
    }
    Ok(())
}
