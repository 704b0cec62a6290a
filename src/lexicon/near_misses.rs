//! Operations that may be for accounts or keys. These guesses err toward yes: each only keeps a grader from saying
//! that the API has no such operation.

use super::account::{self, is_guarded};
use crate::formats::openapi::Operation;
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::Words;
use crate::lexicon::asks::Asks;

const KEYS: &[&str] = &["key", "api key", "token", "credential", "secret", "pat"];
const OTHER_KEYS: &[&str] = &["ssh", "gpg", "deploy", "signing", "csrf", "push", "webhook", "license"];
const SIGNS_IN: &[&str] =
    &["log in", "sign in", "refresh", "verify", "reset", "forgot", "oauth", "oauth2", "device"];
const ENDS: &[&str] = &["delete", "revoke", "remove", "close", "destroy", "terminate", "erase", "invalidate"];
const OWNERS: &[&str] = &["user", "account", "me", "self", "profile", "member", "identity"];

/// Whether it may give an account or a key to a caller who has none.
pub(crate) fn may_let_in(operation: &Operation) -> bool {
    let name = name_of(operation);
    let is_declared_open = operation.security.is_some() && !is_guarded(operation);
    let asks_who = account::body_fields(operation)
        .iter()
        .any(|(field, _)| matches!(Asks::of(field), Asks::Email | Asks::Password | Asks::Login));
    let is_so_named = name.has_any(KEYS) || name.has_any(&["sign up", "register", "join", "trial"]);
    stores(operation)
        && !is_guarded(operation)
        && !name.has_any(SIGNS_IN)
        && (is_declared_open || asks_who || is_so_named)
}

pub(crate) fn may_make_key(operation: &Operation) -> bool {
    let name = name_of(operation);
    stores(operation)
        && name.has_any(KEYS)
        && ![OTHER_KEYS, SIGNS_IN, ENDS].iter().any(|words| name.has_any(words))
}

pub(crate) fn may_list_keys(operation: &Operation) -> bool {
    let name = name_of(operation);
    (operation.method == "GET" || name.has("list")) && name.has_any(KEYS) && !name.has_any(OTHER_KEYS)
}

pub(crate) fn may_revoke(operation: &Operation) -> bool {
    let name = name_of(operation);
    let is_about_one = name.has_any(KEYS)
        || name.has_any(&["session", "grant", "authorization", "auth", "log in", "sign in"]);
    name.has_any(&["log out", "sign out"])
        || (removes(operation) && is_about_one && !name.has_any(OTHER_KEYS))
}

pub(crate) fn may_delete_account(operation: &Operation) -> bool {
    let ending =
        pattern!(r"^(delet|remov|clos|destroy|terminat|eras|deactivat|cancel|(un|de)regist|forget|anonymi)");
    let is_owner = |word: &String| Words::of(word).is_any(OWNERS);
    let fixed = operation.path.split('/').filter(|segment| !segment.contains('{'));
    let path = Words::of(&fixed.collect::<Vec<_>>().join(" "));
    // The act stands right beside whose it is, as in `/user/deletion/request` or `/close-account`.
    let is_named = path.as_slice().windows(2).any(|pair| is_owner(&pair[0]) && ending.is_match(&pair[1]))
        || matches!(path.as_slice(), [.., act, owner] if ending.is_match(act) && is_owner(owner));
    let is_subject =
        |segment: &&str| !segment.is_empty() && !segment.contains('{') && !Words::of(segment).is_any(ENDS);
    let subject = Words::of(operation.path.rsplit('/').find(is_subject).unwrap_or_default());
    let says_so =
        Words::of(&operation.summary).has_any(&["my account", "your account", "own account", "the account"]);
    let removes_owner = removes(operation) && (subject.has_any(OWNERS) || says_so);
    (removes_owner || (is_named && operation.method != "GET")) && !is_below_another(operation)
}

/// An administrator's call, or one about a member of some object.
fn is_below_another(operation: &Operation) -> bool {
    let segments = operation.path.trim_end_matches('/').rsplit('/');
    Words::of(&operation.path).has("admin") || segments.skip(2).any(|segment| segment.contains('{'))
}

fn name_of(operation: &Operation) -> Words {
    Words::of(&format!(
        "{} {} {}",
        operation.path,
        operation.id.as_deref().unwrap_or_default(),
        operation.summary
    ))
}

fn stores(operation: &Operation) -> bool {
    matches!(operation.method.as_str(), "POST" | "PUT")
}

fn removes(operation: &Operation) -> bool {
    operation.method == "DELETE" || (operation.method != "GET" && name_of(operation).has_any(ENDS))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lexicon::labelled::{operation, sort};

    #[test]
    fn unusual_shapes_count_and_other_subjects_do_not() {
        sort(
            "may_make_key",
            |it| may_make_key(&operation(it)),
            &["PUT /teams/{team}/tokens/{name}"],
            &["POST /user/ssh-keys", "POST /token/refresh"],
        );
        sort(
            "may_list_keys",
            |it| may_list_keys(&operation(it)),
            &["GET /me/credentials"],
            &["GET /user/gpg-keys"],
        );
        sort(
            "may_revoke",
            |it| may_revoke(&operation(it)),
            &["DELETE /sessions/current", "DELETE /auth"],
            &["DELETE /notes/{id}"],
        );
        sort(
            "may_delete_account",
            |it| may_delete_account(&operation(it)),
            &[
                "POST /profile/erase",
                "DELETE /members/{id}",
                "POST /me/deletion/request",
                "PUT /deactivate-account",
            ],
            &["DELETE /admin/users/{id}", "DELETE /teams/{team}/members/{id}", "POST /user/jobs/cancel"],
        );
        sort("may_let_in", |it| may_let_in(&operation(it)), &["POST /trial"], &["POST /notes"]);
    }
}
