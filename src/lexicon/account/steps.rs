//! Which calls and fields may serve one step between a sign-up and a sign-out.

use serde_json::Value;

use super::{
    ENDS_SESSION, OTHER_USES, SIGN_IN, asks, body_fields, gives_credential, inputs, is_guarded, last_words,
    replaces_key, takes_mailed_secret,
};
use crate::formats::openapi::{Operation, path_variables};
use crate::formats::schema::Shape;
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::Words;
use crate::lexicon::asks::Asks;

/// Whether a call that takes nothing but its caller's credential may answer with a session's token.
pub(crate) fn may_open_session(operation: &Operation) -> bool {
    let last = last_words(operation);
    let is_named = last.has_any(SIGN_IN) || gives_credential(operation);
    matches!(operation.method.as_str(), "POST" | "GET")
        && is_named
        && !operation.is_list()
        && !operation.path.contains('{')
        && body_fields(operation).is_empty()
        && !last.has_any(ENDS_SESSION)
        && !last.has_any(OTHER_USES)
}

/// What a login's field for its method takes to mean a password: one of its choices, or else Passport's or OAuth's word.
pub(crate) fn password_method(field: &str, shape: &Shape) -> Option<Value> {
    let means_password = |choice: &&Value| {
        Words::of(choice.as_str().unwrap_or_default()).is_any(&[
            "password",
            "local",
            "db",
            "database",
            "credential",
        ])
    };
    let name = Words::of(field);
    let usual =
        name.is_any(&["strategy"]).then_some("local").or(name.is_any(&["grant type"]).then_some("password"));
    shape
        .choices()
        .into_iter()
        .find(means_password)
        .cloned()
        .or(usual.map(Value::from).filter(|it| shape.accepts(it)))
}

/// Whether an optional field that speaks of a password takes the account's, and is not merely about it.
pub(crate) fn is_own_password(field: &str) -> bool {
    let name = Words::of(field.trim_end_matches(|c: char| c.is_ascii_digit()));
    let ends_so = name.as_slice().last().is_some_and(|last| Asks::of(last) == Asks::Password);
    let repeats_it = pattern!("confirm|repeat|again|verif|retype|check").is_match(field);
    (ends_so || repeats_it) && !name.has_any(&["old", "new", "client"])
}

/// Whether a call may take what a mailed link holds, though no word of it says that it confirms.
pub(crate) fn may_take_link(operation: &Operation) -> bool {
    let path = Words::of(&operation.path);
    matches!(operation.method.as_str(), "POST" | "PUT" | "PATCH")
        && !is_guarded(operation)
        && !path.has_any(OTHER_USES)
        && !path.has_any(&["revoke", "cancel", "close", "unsubscribe", "deactivate"])
        && body_fields(operation).iter().all(|(name, shape)| asks(name, shape) != Asks::Password)
}

/// Whether a call may give a token for another secret.
pub(crate) fn may_trade(operation: &Operation) -> bool {
    let path = Words::of(&operation.path);
    may_take_link(operation)
        && !path.has_any(ENDS_SESSION)
        && !replaces_key(operation)
        && (path.has_any(SIGN_IN) || gives_credential(operation))
}

/// Whether a call may take a mailed secret together with an account's first password.
pub(crate) fn may_set_first_password(operation: &Operation) -> bool {
    operation.method != "GET"
        && !is_guarded(operation)
        && !Words::of(&operation.path).has_any(&[
            "reset",
            "forgot",
            "change",
            "invite",
            "invitation",
            "admin",
        ])
        && body_fields(operation).iter().any(|(name, shape)| asks(name, shape) == Asks::Password)
        && inputs(operation).iter().any(|(name, _)| takes_mailed_secret(name))
}

pub(crate) fn reads_one_user(operation: &Operation) -> bool {
    operation.method == "GET"
        && path_variables(&operation.path).len() == 1
        && pattern!(r"/(user|account|member)s?/\{[^/]+\}/?$").is_match(&operation.path)
}

/// Whether a DELETE at the address of a sign-in says that it ends the caller's own session.
pub(crate) fn signs_out(operation: &Operation) -> bool {
    let prose = Words::of(&format!("{} {}", operation.summary, operation.description));
    operation.method == "DELETE"
        && last_words(operation).is_any(SIGN_IN)
        && inputs(operation).is_empty()
        && (pattern!(r"/((log|sign).?in|session)/?$").is_match(&operation.path)
            || prose.has_any(&["log out", "sign out", "revoke", "invalidate", "current"]))
        && !prose.has_any(&["all", "every", "other"])
}

/// Whether a sign-out ends the token only if this flag is set.
pub(crate) fn asks_to_revoke(field: &str) -> bool {
    Words::of(field).has_any(&["revoke", "invalidate", "blacklist"])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lexicon::labelled::{operation, sort};

    #[test]
    fn each_guess_sorts_its_examples() {
        sort(
            "may_open_session",
            |it| may_open_session(&operation(it)),
            &["POST /tokens", "GET /v1/authenticate"],
            &["DELETE /tokens", "POST /tokens/revoke", "POST /reports"],
        );
        sort(
            "password_method",
            |it| password_method(it, &Shape::default()).is_some(),
            &["grant_type", "strategy"],
            &["password"],
        );
        sort(
            "is_own_password",
            is_own_password,
            &["password2", "user_pwd", "passwordRepeat"],
            &["password_hint", "resetPasswordToken", "old_password"],
        );
        sort(
            "may_take_link",
            |it| may_take_link(&operation(it)),
            &["POST /finish", "PUT /people/prove"],
            &["POST /account/delete", "POST /unsubscribe", "DELETE /people"],
        );
        sort(
            "may_trade",
            |it| may_trade(&operation(it)),
            &["POST /auth/grant"],
            &["POST /auth/rotate", "POST /jars"],
        );
        sort(
            "reads_one_user",
            |it| reads_one_user(&operation(it)),
            &["GET /v2/users/{id}"],
            &["GET /users", "GET /teams/{team}/members/{id}", "GET /users/{id}/posts"],
        );
        sort(
            "signs_out",
            |it| signs_out(&operation(it)),
            &[
                "DELETE /tokens Revoke the token",
                "DELETE /session Log out",
                "DELETE /login",
                "DELETE /session",
            ],
            &["DELETE /tokens", "DELETE /sessions Revoke all sessions", "DELETE /users Log out"],
        );
        sort("asks_to_revoke", asks_to_revoke, &["revokeToken"], &["remember_me"]);
    }
}
