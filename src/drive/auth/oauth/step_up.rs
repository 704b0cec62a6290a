//! Authorizing again with a wider scope, once a server has said that a token's is too narrow.

use std::collections::BTreeSet;

use super::code::authorize;
use crate::drive::Session;
use crate::drive::auth::Account;
use crate::drive::auth::pages::{Visitor, Walk};
use crate::drive::mcp::WidenScope;
use crate::trace::Way;
use crate::wire::Credential;

/// A server that is never content must not get a new client and token for every call.
const MOST_STEP_UPS: usize = 2;

/// The scope to ask for: the server's first, together with all that has been demanded since.
pub(super) fn scope(session: &Session, first: Option<&str>) -> Option<String> {
    let demanded = session.known.auth().demanded_scopes.borrow();
    if demanded.is_empty() {
        return first.map(str::to_owned);
    }
    let lists = first.into_iter().chain(demanded.iter().map(String::as_str));
    Some(Vec::from_iter(lists.flat_map(str::split_whitespace).collect::<BTreeSet<_>>()).join(" "))
}

/// Lets the MCP connection come back for a wider token.
pub(super) fn offer(session: &Session) {
    session.known.slot().set(WidenScope(|session, demanded| Box::pin(widen_scope(session, demanded))));
}

/// A token that has `demanded` too, if the drive got the narrower one by itself and has not asked for this before.
async fn widen_scope(session: &Session, demanded: &str) -> Option<Credential> {
    let earlier =
        session.accounts().into_iter().find(|it| it.record.way == Way::AuthorizationCode && it.is_in())?;
    {
        let mut asked = session.known.auth().demanded_scopes.borrow_mut();
        if asked.len() == MOST_STEP_UPS || !asked.insert(demanded.to_owned()) {
            return None;
        }
    }
    let (mut account, mut visitor) =
        (Account::new(session, Way::AuthorizationCode, super::server(session).ok()?.seq), Visitor::default());
    account.persona = earlier.persona;
    Box::pin(authorize(&mut Walk { session, account: &mut account, visitor: &mut visitor })).await.ok();
    visitor.close().await;
    let token = account.proved.last().map(|proved| proved.credential.clone());
    // It is no new way in, but its client and its tokens are revoked with the others.
    session.known.auth().accounts.borrow_mut().push(account);
    token
}
