//! What is about the service or the caller's account with the vendor, and no work of the product's.

use super::billing;
use super::danger::input;
use crate::formats::openapi::Operation;
use crate::formats::schema::{Meaning, Shape};
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::Words;

const ACCOUNT: &[&str] = &[
    "account",
    "user",
    "session",
    "token",
    "key",
    "api key",
    "secret",
    "password",
    "credential",
    "oauth",
    "oauth2",
    "grant",
    "member",
    "hook",
    "webhook",
    "billing",
    "sign up",
    "register",
    "registration",
    "auth",
    "setting",
    "mfa",
    "passkey",
    "identity provider",
    "sso",
];

/// A listed one of these is somebody's, whether or not the API can change it.
const PEOPLE_AND_THEIR_PLACES: &[&str] = &[
    "customer",
    "contact",
    "person",
    "employee",
    "patient",
    "project",
    "channel",
    "group",
    "room",
    "folder",
    "board",
    "repository",
    "repo",
    "site",
    "store",
    "shop",
];

pub(crate) fn names_settings(name: &Words) -> bool {
    name.has_any(&["setting", "config", "configuration", "preference", "option"])
}

pub(crate) fn is_account_noun(noun: &str) -> bool {
    Words::of(noun).has_any(ACCOUNT)
}

pub(crate) fn is_user(noun: &str) -> bool {
    Words::of(noun).is_any(&["user", "account"])
}

pub(crate) fn is_key(noun: &str) -> bool {
    Words::of(noun).is_any(&["api key", "key", "token", "access token", "api token"])
}

pub(crate) fn is_webhook(noun: &str) -> bool {
    Words::of(noun).has_any(&["hook", "webhook"])
}

/// Whether things of this kind may be the same for every caller.
pub(crate) fn is_impersonal(noun: &str) -> bool {
    // A project type is no project.
    let kind = Words::of(noun.rsplit(' ').next().unwrap_or_default());
    !is_account_noun(noun) && !kind.has_any(PEOPLE_AND_THEIR_PLACES)
}

/// Whether a list of these changes with every call, by design.
pub(crate) fn is_ever_changing(noun: &str) -> bool {
    Words::of(noun)
        .has_any(&["log", "event", "activity", "audit", "history", "usage", "request", "metric", "session"])
}

pub(crate) fn is_about_docs(description: &str) -> bool {
    pattern!(r"\b(docs|documentation|knowledge base)\b").is_match(description)
}

/// For the address and the description of a spec's server.
pub(crate) fn names_sandbox(text: &str) -> bool {
    Words::of(text).has_any(&["sandbox", "test mode"])
}

/// Whether making a `noun` by this operation is about the caller's account with the vendor.
pub(crate) fn is_account_operation(noun: &str, operation: &Operation) -> bool {
    let path = path_words(operation);
    is_account_noun(noun)
        || billing::is_own_billing(operation)
        || path.has_any(&["billing", "oauth", "oauth2", "2fa", "mfa", "totp", "two factor"])
        || (path.has_any(&["user", "account", "me"]) && Words::of(noun).has("email"))
        || takes_only_a_login(&input(operation))
        || input(operation).properties().any(|(name, shape)| {
            Meaning::of(name, &shape) == Meaning::Password && input(operation).required().contains(&name)
        })
}

/// Whether the input is no more than a name and a password, however deep they are wrapped.
fn takes_only_a_login(input: &Shape<'_>) -> bool {
    const DEEPEST: usize = 3;
    const MOST_FIELDS: usize = 3;
    fn has_login(shape: &Shape<'_>, depth: usize) -> bool {
        shape.properties().count() <= MOST_FIELDS
            && shape.properties().any(|(name, field)| {
                Meaning::of(name, &field) == Meaning::Password || (depth > 1 && has_login(&field, depth - 1))
            })
    }
    let is_all_wrapped = input
        .properties()
        .all(|(name, field)| field.properties().next().is_some() || !input.required().contains(&name));
    is_all_wrapped && input.properties().any(|(_, field)| has_login(&field, DEEPEST))
}

/// Whether an operation is about the service or the caller's account, not the product's work.
pub(crate) fn is_housekeeping(operation: &Operation) -> bool {
    let own =
        ["health", "healthz", "heartbeat", "ping", "version", "openapi", "swagger", "metric", "me", "usage"];
    let path = path_words(operation);
    path.has_any(&own) || path.has_any(ACCOUNT) || operation.path == "/"
}

fn path_words(operation: &Operation) -> Words {
    let literals: Vec<&str> = operation.path.split('/').filter(|segment| !segment.starts_with('{')).collect();
    Words::of(&literals.join(" "))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::formats::schema::Schema;
    use crate::lexicon::labelled::{operation, sort};

    #[test]
    fn each_guess_sorts_its_examples() {
        sort("is_account_noun", is_account_noun, &["api key", "user"], &["recipe", "shelf"]);
        sort(
            "is_housekeeping",
            |it| is_housekeeping(&operation(it)),
            &["GET /health", "POST /auth/login"],
            &["GET /recipes"],
        );
    }

    #[test]
    fn a_wrapped_login_is_known_by_its_shape() {
        let login = json!({"properties": {"local": {"properties": {"username": {}, "password": {"type": "string"}}}}});
        let is_one = |schema| takes_only_a_login(&Schema::new(schema).shape());
        assert!(is_one(json!({"properties": {"input": login, "remember": {"type": "boolean"}}})));
        assert!(!is_one(
            json!({"required": ["title"], "properties": {"title": {"type": "string"}, "lock": login}})
        ));
    }

    #[test]
    fn settings_are_told_from_things() {
        sort(
            "names_settings",
            |it| names_settings(&Words::of(it)),
            &["configs", "user-preferences"],
            &["jars"],
        );
    }

    #[test]
    fn each_kind_of_thing_is_told_from_its_neighbours() {
        sort("is_user", is_user, &["account"], &["user group"]);
        sort("is_key", is_key, &["access token"], &["ssh key"]);
        sort("is_webhook", is_webhook, &["repo hook"], &["book"]);
        sort("is_impersonal", is_impersonal, &["currency", "project type"], &["project", "user"]);
        sort("is_ever_changing", is_ever_changing, &["audit log"], &["catalog"]);
        sort("is_about_docs", is_about_docs, &["Search the docs."], &["Search your documents."]);
        sort("names_sandbox", names_sandbox, &["https://sandbox.shop.example"], &["Production"]);
    }
}
