//! The values in an answer that may be a credential. This only ranks them: a call has to prove one.

use serde_json::Value;

use crate::formats::text::data::{last_key, walk};
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::Words;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Candidate {
    /// A JSON pointer to the value; empty when it was found in text.
    pub pointer: String,
    pub value: String,
}

const BEST_NAMES: &[&str] =
    &["api key", "access token", "secret key", "api token", "auth token", "bearer", "credential"];
const NAMES: &[&str] = &["key", "token", "secret", "jwt", "session", "pat", "access", "plaintext", "raw"];
/// What stands beside a key and looks like one.
const DECOYS: &[&str] = &[
    "id",
    "uuid",
    "guid",
    "prefix",
    "start",
    "hint",
    "preview",
    "masked",
    "last",
    "public",
    "publishable",
    "refresh",
    "csrf",
    "xsrf",
    "claim",
    "webhook",
    "signing",
    "verification",
    "password",
    "idempotency",
    "fingerprint",
    "cursor",
    "request",
    "example",
    "recovery",
    "etag",
    "name",
    "username",
    "login",
    "slug",
    "type",
    "client",
    "device",
    "code",
];

/// Candidates in a JSON answer, the likeliest first.
pub(crate) fn in_json(answer: &Value) -> Vec<Candidate> {
    let mut scored = Vec::new();
    let mut pending = vec![(String::new(), "", answer)];
    while let Some((pointer, name, value)) = pending.pop() {
        match value {
            Value::Object(members) => pending.extend(members.iter().rev().map(|(key, member)| {
                (format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1")), key.as_str(), member)
            })),
            Value::Array(items) => {
                pending.extend(
                    items.iter().enumerate().rev().map(|(at, item)| (format!("{pointer}/{at}"), name, item)),
                );
            }
            Value::String(text) => {
                let text = text.strip_prefix("Bearer ").unwrap_or(text);
                let score = score(&Words::of(name), &Words::of(&pointer), text);
                scored.extend(score.map(|score| (score, Candidate { pointer, value: text.to_owned() })));
            }
            _ => {}
        }
    }
    ranked(scored)
}

/// Candidates in the text of a page or a mail, the likeliest first.
pub(crate) fn in_text(text: &str) -> Vec<Candidate> {
    let words = text
        .split(|c: char| c.is_whitespace() || "\"'`<>(),;=".contains(c))
        .map(|word| word.trim_end_matches('.'));
    let is_address = |word: &str| pattern!(r"^[\w.+-]+@[\w-]+(\.[\w-]+)+$").is_match(word);
    let keys =
        words.filter(|word| word.len() >= 20 && is_opaque(word) && is_random(word) && !is_address(word));
    ranked(
        keys.map(|key| {
            (u8::from(prefix_of(key).is_some()), Candidate { pointer: String::new(), value: key.to_owned() })
        })
        .collect(),
    )
}

/// A sign-in may answer with the record of its session, whose id is too long for anything but a secret.
pub(crate) fn id_of_session(answer: &Value) -> Option<&str> {
    answer["id"].as_str().filter(|id| id.len() >= 40 && is_opaque(id) && is_random(id))
}

/// Whether a field of this name holds what opens the API.
pub(crate) fn names_credential(name: &str) -> bool {
    let name = Words::of(name);
    (name.has_any(BEST_NAMES) || name.is_any(&["token", "jwt", "session token"])) && !name.has_any(DECOYS)
}

/// Whether a field of this name takes a lasting secret that the product gave out.
pub(crate) fn names_issued_secret(field: &str) -> bool {
    let name = Words::of(field);
    name.has_any(&["key", "secret"]) && !name.has_any(&["id", "public", "idempotency"])
}

/// Whether a header of this name takes a key or a token.
pub(crate) fn names_secret(header: &str) -> bool {
    let name = Words::of(header);
    name.has_any(&["key", "token"])
        && !name.has_any(&["idempotency", "page", "continuation"])
        && !names_csrf(header)
}

/// Whether a header that is declared as a security scheme only says whom a call is for, or adds a second factor.
pub(crate) fn names_no_secret(header: &str) -> bool {
    Words::of(header).has_any(&["sudo", "otp", "tenant", "impersonate"]) || names_csrf(header)
}

/// Whether a header of this name says who calls, beside the one that proves it.
pub(crate) fn names_caller(header: &str) -> bool {
    Words::of(header).has_any(&["uid", "user", "email"]) && !names_secret(header)
}

pub(crate) fn names_csrf(name: &str) -> bool {
    pattern!("[cx]srf").is_match(name)
}

/// The header in which the framework that sets this cookie wants it repeated.
pub(crate) fn csrf_header_for(cookie: &str) -> &'static str {
    match cookie {
        "csrftoken" => "x-csrftoken",
        "XSRF-TOKEN" => "x-xsrf-token",
        _ => "x-csrf-token",
    }
}

pub(crate) fn names_refresh_token(name: &str) -> bool {
    Words::of(name).is_any(&["refresh", "refresh token"])
}

/// It may be an object of its own, with its expiry.
pub(crate) fn refresh_token_in(answer: &Value) -> Option<&str> {
    let mut named = walk(answer).filter(|(pointer, _)| names_refresh_token(&last_key(pointer)));
    named.find_map(|(_, value)| value.as_str().or(value["token"].as_str()).filter(|token| is_opaque(token)))
}

/// Of these named values, the one whose name shares the most words with `name`.
pub(crate) fn best_named<'v>(name: &str, values: &[(String, &'v str)]) -> Option<&'v str> {
    let wanted = Words::of(name);
    let shared = |other: &str| Words::of(other).as_slice().iter().filter(|word| wanted.has(word)).count();
    let usable = values.iter().rev().filter(|(other, value)| {
        shared(other) > 0 && !value.contains(' ') && (!value.contains('@') || names_caller(name))
    });
    usable.max_by_key(|(other, _)| shared(other)).map(|(_, value)| *value)
}

/// The start of a key that says what it is, such as `sk_live_`.
pub(crate) fn prefix_of(key: &str) -> Option<&str> {
    let mut end = 0;
    for part in key.split_inclusive(['_', '-']).take(3) {
        let Some(word) = part.strip_suffix(['_', '-']) else { break };
        let lower = word.starts_with(|c: char| c.is_ascii_lowercase())
            && !word.contains(|c: char| c.is_ascii_uppercase());
        let upper = word.bytes().all(|b| b.is_ascii_uppercase());
        let first_group_of_uuid = word.len() == 8 && word.bytes().all(|b| b.is_ascii_hexdigit());
        if !(2..=12).contains(&word.len()) || !(lower || upper) || first_group_of_uuid {
            break;
        }
        end += part.len();
    }
    key.get(..end).filter(|prefix| !prefix.is_empty())
}

fn score(name: &Words, place: &Words, value: &str) -> Option<u8> {
    // A token's id is no token, but an ID token is one. Beside an access token it comes second.
    if name.is_any(&["id token"]) && is_opaque(value) {
        return Some(2);
    }
    if !is_opaque(value) || name.has_any(DECOYS) || place.has("refresh token token") {
        return None;
    }
    if name.has_any(BEST_NAMES) {
        Some(4)
    } else if name.has_any(NAMES) {
        Some(3)
    } else if value.len() >= 20 && is_random(value) {
        Some(u8::from(place.has_any(NAMES)) + u8::from(prefix_of(value).is_some()))
    } else {
        None
    }
}

/// Whether it could travel in a header, and is no address, masked key or password hash.
fn is_opaque(value: &str) -> bool {
    let alphabet = value.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_.~+/=:|".contains(&b));
    (8..=8192).contains(&value.len())
        && alphabet
        && !value.contains("://")
        && !value.contains("...")
        && !value.starts_with('/')
}

fn is_random(value: &str) -> bool {
    let longest =
        value.split(|c: char| !c.is_ascii_alphanumeric()).max_by_key(|run| run.len()).unwrap_or_default();
    let count = |test: fn(&u8) -> bool| longest.bytes().filter(test).count();
    longest.len() >= 12
        && (count(u8::is_ascii_digit) > 1 || count(u8::is_ascii_uppercase) * 3 > longest.len())
}

fn ranked(mut scored: Vec<(u8, Candidate)>) -> Vec<Candidate> {
    scored.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
    let mut seen = std::collections::HashSet::new();
    scored
        .into_iter()
        .map(|(_, candidate)| candidate)
        .filter(|candidate| seen.insert(candidate.value.clone()))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lexicon::labelled::sort;
    use serde_json::json;

    #[test]
    fn ranks_the_key_above_its_decoys() {
        let answer = json!({
            "id": "key_8f3a9c2b7d1e4f60a5b4", "publishable_key": "pk_8f3a9c2b7d1e4f60a5b5", "token_last_eight": "4f60a5b6",
            "created": "2026-01-02T03:04:05.678Z", "masked": "sk_...a5b6", "digest": "8f3a9c2b7d1e4f60a5b48f3a9c2b",
            "data": {"apiKey": "sk_8f3a9c2b7d1e4f60a5b6", "refresh_token": "rt_8f3a9c2b7d1e4f60a5b7", "password": "$2b$12$abc"},
        });
        let pointers: Vec<_> = in_json(&answer).into_iter().map(|candidate| candidate.pointer).collect();
        assert_eq!(pointers, ["/data/apiKey", "/digest"]);
    }

    #[test]
    fn finds_a_key_in_prose() {
        let found = in_text("See internationalization-guidelines. Your key is `ak_Zk3Jd82hGq0PzXw71LmN`.");
        assert_eq!(
            found.iter().map(|key| key.value.as_str()).collect::<Vec<_>>(),
            ["ak_Zk3Jd82hGq0PzXw71LmN"]
        );
    }

    #[test]
    fn a_prefix_is_a_word_and_not_chance() {
        assert_eq!(prefix_of("sk_live_Zk3Jd82h"), Some("sk_live_"));
        for bare in ["8f3a9c2b7d1e4f60", "af3a9c2b-7d1e-4f60-a5b4-8f3a9c2b7d1e", "Zk3-Jd82hGq0"] {
            assert_eq!(prefix_of(bare), None, "{bare}");
        }
    }

    #[test]
    fn each_guess_sorts_its_examples() {
        let is_taken = |name: &str| !in_json(&serde_json::json!({name: "Hc5Jp2Wq8Ys6Ke1Bv"})).is_empty();
        sort("in_json", is_taken, &["idToken", "session_token"], &["token_id", "client_token"]);
        sort(
            "id_of_session",
            |id| id_of_session(&json!({"id": id})).is_some(),
            &["Hc5Jp2Wq8Ys6Ke1BvHc5Jp2Wq8Ys6Ke1BvHc5Jp2Wq8Ys6"],
            &["af3a9c2b-7d1e-4f60-a5b4-8f3a9c2b7d1e", "17"],
        );
        sort("names_credential", names_credential, &["api_key", "accessToken"], &["name", "id"]);
        sort("names_secret", names_secret, &["x-api-key", "x-auth-token"], &["x-request-id", "accept"]);
        sort("names_no_secret", names_no_secret, &["x-tenant-id"], &["x-api-key"]);
        sort("names_caller", names_caller, &["uid", "X-User-Id"], &["X-User-Token", "client"]);
        sort(
            "names_issued_secret",
            names_issued_secret,
            &["apiKey", "client_secret"],
            &["key_id", "client_id"],
        );
        sort("names_csrf", names_csrf, &["csrftoken", "XSRF-TOKEN"], &["sessionid"]);
        sort(
            "names_refresh_token",
            names_refresh_token,
            &["refresh_token", "refreshToken"],
            &["access_token"],
        );
    }

    #[test]
    fn a_mail_address_on_a_page_is_no_key() {
        let found = in_text("Signed in as roadtest-a7f3c95e@example.com with Zr9LxV8bN3sWdQm4Tt7kHc5J");
        assert_eq!(found.iter().map(|it| &*it.value).collect::<Vec<_>>(), ["Zr9LxV8bN3sWdQm4Tt7kHc5J"]);
    }
}
