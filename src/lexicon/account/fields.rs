//! The inputs of an operation, out of their envelopes, and those among them that matter for an account or a key.

use super::{asks, is_own_password};
use crate::formats::openapi::{Location, Operation};
use crate::formats::record::ends_in_id;
use crate::formats::schema::{Kind, Shape};
use crate::formats::text::data::plain_text;
use crate::formats::text::words::Words;
use crate::lexicon::asks::Asks;

pub(crate) const EXPIRY: &[&str] =
    &["expire", "expiry", "expiration", "ttl", "lifetime", "duration", "valid until"];

/// The fields of the request's body, and of the envelope that it may be in.
pub(crate) fn body_fields<'o>(operation: &'o Operation) -> Vec<(&'o str, Shape<'o>)> {
    let Some(schema) = operation.request_content().and_then(|content| content.schema.as_ref()) else {
        return Vec::new();
    };
    let outer: Vec<_> = schema.shape().properties().collect();
    let is_password = |name: &str| Asks::of(name) == Asks::Password;
    let has_only_objects = outer.iter().all(|(_, shape)| shape.kind() == Some(Kind::Object));
    let wraps = |name: &str, shape: &Shape| {
        Words::of(name).is_any(&["data", "user", "account", "attribute"])
            || schema.shape().only_property() == Some(name)
            || (has_only_objects && shape.property_names().into_iter().any(is_password))
    };
    let inside = |fields: &[(&'o str, Shape<'o>)]| -> Vec<_> {
        fields
            .iter()
            .filter(|(name, shape)| wraps(name, shape))
            .flat_map(|(_, shape)| shape.properties())
            .collect()
    };
    let inner = inside(&outer);
    // JSON:API has two envelopes.
    let innermost = inside(&inner);
    [outer, inner, innermost].concat()
}

/// The path variables that name a setting and not an object, each with its first choice.
pub(crate) fn settled_variables(operation: &Operation) -> Vec<(&str, String)> {
    let in_path = operation.parameters.iter().filter(|parameter| parameter.location == Location::Path);
    in_path
        .filter_map(|parameter| {
            Some((parameter.name.as_str(), plain_text(parameter.schema.shape().choices().first()?)))
        })
        .collect()
}

/// The field by which a new key is given its scopes.
pub(crate) fn scope_field(operation: &Operation) -> Option<(&str, Shape<'_>)> {
    field_about(operation, &["scope", "permission", "abilities", "access level"])
}

/// The field by which a new key is given its lifetime.
pub(crate) fn expiry_field(operation: &Operation) -> Option<(&str, Shape<'_>)> {
    field_about(operation, EXPIRY)
}

fn field_about<'o>(operation: &'o Operation, names: &[&str]) -> Option<(&'o str, Shape<'o>)> {
    inputs(operation).into_iter().find(|(name, _)| Words::of(name).has_any(names))
}

/// The body's fields, and then the parameters of the query.
pub(crate) fn inputs(operation: &Operation) -> Vec<(&str, Shape<'_>)> {
    let in_query = operation.parameters.iter().filter(|parameter| parameter.location == Location::Query);
    let in_query = in_query.map(|parameter| (parameter.name.as_str(), parameter.schema.shape()));
    body_fields(operation).into_iter().chain(in_query).collect()
}

/// Whether a field takes the secret of a mailed link, or a mailed code.
pub(crate) fn takes_mailed_secret(name: &str) -> bool {
    let words = Words::of(name);
    Asks::of(name) == Asks::Code
        || words.is_any(&["key"])
        || words.has("token") && !words.has_any(&["captcha", "csrf"])
}

/// Whether a path variable for the account takes its name, and not its id.
pub(crate) fn takes_own_name(name: &str) -> bool {
    Words::of(name).has_any(&["name", "username", "login", "handle"])
}

pub(crate) fn takes_own_id(name: &str) -> bool {
    Words::of(name).is_any(&["id", "pk", "user id", "account id"])
}

/// Whether a value in this field of a deletion could pick whose account goes.
pub(crate) fn may_name_an_account(name: &str) -> bool {
    ends_in_id(name) || Words::of(name).is_any(&["pk", "user", "account"])
}

/// Whether a path variable of a key's address names whose key it is.
pub(crate) fn names_holder(name: &str) -> bool {
    Words::of(name).has_any(&["user", "username", "account"])
}

pub(crate) fn takes_key_name(name: &str) -> bool {
    Words::of(name).has_any(&["name"])
}

pub(crate) fn is_call_for_key(name: &str) -> bool {
    Words::of(name).has_any(&["key"])
}

/// Whether a field is part of a login, which is sent even where the schema calls it optional.
pub(crate) fn is_login_field(name: &str, shape: &Shape) -> bool {
    let (asks, words) = (asks(name, shape), Words::of(name));
    words.is_any(&["email", "email address", "user name"])
        || (asks == Asks::Email && shape.text("format") == Some("email") && !words.has("email"))
        || (asks == Asks::Password && is_own_password(name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lexicon::labelled::sort;

    #[test]
    fn a_mailed_secret_is_told_from_other_tokens() {
        let (yes, no) = (["code", "confirmation_token", "key"], ["csrfToken", "captcha_token", "api_key"]);
        sort("takes_mailed_secret", takes_mailed_secret, &yes, &no);
    }

    #[test]
    fn each_guess_sorts_its_examples() {
        sort("takes_own_name", takes_own_name, &["userName"], &["user_id"]);
        sort("takes_own_id", takes_own_id, &["accountId"], &["team_id"]);
        sort("may_name_an_account", may_name_an_account, &["member_id", "user"], &["reason"]);
        sort("names_holder", names_holder, &["userId"], &["key_id"]);
        sort("takes_key_name", takes_key_name, &["token_name"], &["token"]);
        sort("is_call_for_key", is_call_for_key, &["POST /v1/api-keys"], &["POST /v1/agents"]);
        sort(
            "is_login_field",
            |it| is_login_field(it, &Shape::default()),
            &["email", "password"],
            &["billing_email", "nickname"],
        );
    }
}
