//! What a field, a parameter or a header of a call is for, going by its name.

use crate::formats::text::pattern::pattern;
use crate::formats::text::words::{self, Words};

/// It names an existing thing, of a kind that it does not say.
pub(crate) fn is_parent_id(name: &str) -> bool {
    Words::of(name).is_any(&["parent id"])
}

pub(crate) fn names_owner(name: &str) -> bool {
    Words::of(name).is_any(&[
        "user",
        "user name",
        "user id",
        "account",
        "account id",
        "owner",
        "owner id",
        "login",
    ])
}

pub(crate) fn names_user(name: &str) -> bool {
    Words::of(name).is_any(&["user", "user name", "login"])
}

/// Whether a variable for a user takes the name, and not the id.
pub(crate) fn takes_user_name(name: &str) -> bool {
    Words::of(name).has_any(&["user name", "login", "owner", "namespace"])
}

/// A create may use such a value to find what to replace.
pub(crate) fn is_natural_key(name: &str) -> bool {
    let keys = ["key", "sku", "identifier", "path", "filename", "reference"];
    words::stems(name).last().is_some_and(|last| keys.contains(&last.as_str()))
        || Words::of(name).is_any(&["code"])
}

pub(crate) fn makes_private(name: &str) -> bool {
    Words::of(name).is_any(&["private", "is private"])
}

pub(crate) fn is_title(name: &str) -> bool {
    Words::of(name).is_any(&["name", "title", "subject"])
}

/// Whether a label in it is that of its own object, and no reference to another.
pub(crate) fn holds_own_text(name: &str) -> bool {
    pattern!(r"name|title|subject|label|text|body|content|description").is_match(name)
}

/// Whether its value is whatever the caller chose to write.
pub(crate) fn is_free_text(name: &str) -> bool {
    Words::of(name).has_any(&[
        "name",
        "title",
        "description",
        "text",
        "body",
        "content",
        "comment",
        "summary",
        "label",
    ])
}

/// A choice of it changes how an object looks, never who sees it or what it costs.
pub(crate) fn is_cosmetic(name: &str) -> bool {
    Words::of(name).has_any(&[
        "format", "color", "colour", "style", "theme", "language", "locale", "encoding", "layout", "icon",
    ])
}

pub(crate) fn switches_to_test(name: &str) -> bool {
    Words::of(name).is_any(&[
        "test",
        "test mode",
        "x test mode",
        "sandbox",
        "x sandbox",
        "dry run",
        "x dry run",
    ])
}

pub(crate) fn is_search_text(name: &str) -> bool {
    Words::of(name).is_any(&["query", "q", "search", "term", "keyword", "text"])
}

pub(crate) fn is_time_span(name: &str) -> bool {
    Words::of(name).is_any(&["duration", "delay", "sleep", "wait", "second"])
}

pub(crate) fn names_recipient(name: &str) -> bool {
    Words::of(name).has_any(&["phone", "recipient"])
}

pub(crate) fn names_events(name: &str) -> bool {
    Words::of(name).has_any(&["event"])
}

pub(crate) fn names_plan(name: &str) -> bool {
    Words::of(name).has_any(&["plan", "tier", "price id"])
}

pub(crate) fn is_idempotency_key(name: &str) -> bool {
    Words::of(name).has_any(&["idempotency", "idempotence"])
}

/// Whether a header is set with the credential or the body, and never made up.
pub(crate) fn is_reserved_header(name: &str) -> bool {
    Words::of(name).has_any(&["authorization", "api key", "token", "content type"])
}

pub(crate) fn is_credential_cookie(name: &str) -> bool {
    Words::of(name).has_any(&["session", "session id", "sid", "token", "auth", "jwt", "key", "csrf token"])
}

/// For a header or a parameter of an example in the docs.
pub(crate) fn holds_credential(name: &str) -> bool {
    let words = Words::of(name);
    // A product names its own header, as in `X-Acme-Key`.
    let is_own_header = pattern!(r"^x-[\w-]+-(key|token|auth)$").is_match(name)
        && !words.has_any(&["idempotency", "csrf", "xsrf", "page", "continuation", "cache", "partition"]);
    is_own_header
        || words.is_any(&["key", "token", "cookie"])
        || words.has_any(&[
            "authorization",
            "api key",
            "api token",
            "access token",
            "auth token",
            "private token",
            "secret",
        ])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lexicon::labelled::sort;

    #[test]
    fn each_guess_sorts_its_examples() {
        sort("is_parent_id", is_parent_id, &["parentId"], &["parent_folder_id"]);
        sort("names_owner", names_owner, &["ownerId", "username"], &["user_agent"]);
        sort("names_user", names_user, &["username"], &["user_id"]);
        sort("takes_user_name", takes_user_name, &["repo_owner"], &["user"]);
        sort("is_natural_key", is_natural_key, &["externalReference", "code"], &["country_code"]);
        sort("makes_private", makes_private, &["isPrivate"], &["private_key"]);
        sort("is_title", is_title, &["title"], &["file_name"]);
        sort("holds_own_text", holds_own_text, &["displayName"], &["project"]);
        sort("is_free_text", is_free_text, &["short_summary"], &["status"]);
        sort("is_cosmetic", is_cosmetic, &["text_colour"], &["visibility", "plan"]);
        sort("switches_to_test", switches_to_test, &["dryRun"], &["test_results"]);
        sort("is_search_text", is_search_text, &["q"], &["sort"]);
        sort("is_time_span", is_time_span, &["seconds"], &["timeout_policy"]);
        sort("names_recipient", names_recipient, &["recipients"], &["receipt"]);
        sort("names_events", names_events, &["enabled_events"], &["tags"]);
        sort("names_plan", names_plan, &["priceId"], &["planet"]);
        sort("is_idempotency_key", is_idempotency_key, &["X-Idempotence-Token"], &["X-Request-Id"]);
        sort("is_reserved_header", is_reserved_header, &["X-Auth-Token"], &["X-Api-Version"]);
        sort("is_credential_cookie", is_credential_cookie, &["connect.sid"], &["theme"]);
        sort(
            "holds_credential",
            holds_credential,
            &["X-Acme-Key", "access_token"],
            &["X-Idempotency-Key", "page_token"],
        );
    }
}
