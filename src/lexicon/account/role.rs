//! What an operation does for the caller's own account.

use super::by_name::role_of;
use crate::formats::openapi::{Operation, Spec};
use crate::formats::text::words::Words;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    SignUp,
    /// Gives a key to a caller who has nothing.
    InstantKey,
    SignIn,
    SignOut,
    /// Trades a refresh token for an access token.
    Refresh,
    /// Mails a link or a code that signs in.
    MagicLink,
    /// Takes a mailed code or token.
    Confirm,
    /// Asks for the confirmation mail.
    RequestConfirmation,
    MakeKey,
    /// Looks like a call for a key, and may as well make something else.
    MayGiveKey,
    ListKeys,
    RevokeKey,
    RotateKey,
    /// Deletes whoever calls.
    DeleteSelf,
    /// Deletes the user whom its path names.
    DeleteUser,
    Export,
    StartDevice,
    PollDevice,
    ApproveDevice,
}

impl Role {
    /// Spares most operations of a large spec the reading of their words.
    fn may_be_sent_by(self, method: &str) -> bool {
        method != "GET" || matches!(self, Self::ListKeys | Self::Export | Self::Confirm)
    }

    pub fn of(operation: &Operation) -> Option<Self> {
        role_of(operation)
    }
}

/// The operations that are named for this role, the likeliest first.
pub(crate) fn named_for(spec: &Spec, role: Role) -> Vec<&Operation> {
    let mut found: Vec<_> = spec
        .operations()
        .iter()
        .filter(|it| role.may_be_sent_by(&it.method) && Role::of(it) == Some(role))
        .collect();
    found.sort_by_key(|operation| {
        (
            operation.deprecated,
            !Words::of(&operation.path).has("api key"),
            operation.path.matches('/').count(),
        )
    });
    found
}
