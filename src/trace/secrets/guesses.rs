//! What makes a value look like a secret: the name that it stands under, or its randomness.

use crate::formats::paging;
use crate::formats::text::pattern::{Pattern, pattern};
use crate::formats::text::words::Words;

/// The parts of a name that tell of a secret, as a regular expression.
pub(crate) const TELLING_PARTS: &str = "secret|passw(?:or)?d|passphrase|token|key|credential|assertion|code|otp|jwt|\
    verifier|signature|authorization";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SecretName {
    Password,
    Token,
    /// Such as `key` and `code`, which also name project keys and error codes.
    Vague,
}

impl SecretName {
    pub fn of(name: &str) -> Option<Self> {
        const ABOUT_ONE: [&str; 9] =
            ["id", "at", "type", "url", "uri", "endpoint", "prefix", "method", "algorithm"];
        const HARMLESS: [&str; 9] = [
            "page",
            "cursor",
            "next",
            "continuation",
            "idempotency",
            "public",
            "error",
            "status",
            "challenge",
        ];
        static TELLING: Pattern = Pattern::new(TELLING_PARTS);
        let words = Words::of(name);
        let last = words.as_slice().last()?;
        if ABOUT_ONE.contains(&last.as_str()) || !TELLING.is_match(name) {
            None
        } else if pattern!("passw|passphrase|secret").is_match(name) {
            Some(Self::Password)
        } else if words.has_any(&HARMLESS) || words.has("idempotency key") || paging::Role::of(name).is_some()
        {
            None
        } else if pattern!("(code|signature)s?$|^key$").is_match(name) {
            Some(Self::Vague)
        } else {
            Some(Self::Token)
        }
    }

    /// Whether `value` is more than a sample or a complaint under such a name.
    pub fn fits(self, value: &str) -> bool {
        match self {
            Self::Password => is_random(value, 8),
            Self::Token => is_random(value, 12),
            Self::Vague => is_random(value, 20) && !is_phrase(value),
        }
    }
}

/// The parts of `text` that are random enough to be keys, whatever they are called. A UUID is taken for an id.
pub(crate) fn random_parts(text: &str) -> impl Iterator<Item = regex::Match<'_>> {
    pattern!(r"[\w-]{20,}").find_iter(text).filter(|part| {
        let part = part.as_str();
        let (changes, letters) = class_changes(part);
        changes >= 3 && changes * 7 >= letters && !is_phrase(part) && !is_uuid(part)
    })
}

pub(crate) fn is_uuid(text: &str) -> bool {
    pattern!("^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$").is_match(text)
}

/// Tells a made-up value from words such as `string`, `YOUR_API_KEY` or `invalidRequestBody`.
pub(crate) fn is_random(value: &str, shortest: usize) -> bool {
    let (changes, letters) = class_changes(value);
    let has_digit = value.bytes().any(|byte| byte.is_ascii_digit());
    let is_mixed = if has_digit { changes >= 1 } else { changes * 3 >= letters.max(1) };
    value.len() >= shortest && !value.contains(' ') && is_mixed
}

/// How often digits, small letters and capitals take turns, and how many of them there are.
fn class_changes(value: &str) -> (usize, usize) {
    let class = |byte: u8| (byte.is_ascii_digit(), byte.is_ascii_lowercase());
    let classes: Vec<_> = value.bytes().filter(u8::is_ascii_alphanumeric).map(class).collect();
    (classes.windows(2).filter(|pair| pair[0] != pair[1]).count(), classes.len())
}

/// Whether a value is words run together, such as `invalid_oauth2_client` or `bodyIsNotJson`.
fn is_phrase(value: &str) -> bool {
    let vowels = |text: &str| text.chars().filter(|letter| "aeiouy".contains(*letter)).count();
    let words = Words::of(value);
    let (plain, odd): (Vec<_>, Vec<_>) = words.as_slice().iter().map(String::as_str).partition(|word| {
        word.len() >= 2 && word.bytes().all(|byte| byte.is_ascii_lowercase()) && vowels(word) > 0
    });
    let letters = plain.concat();
    plain.len() >= 3
        && odd.len() <= 1
        && letters.len() * 3 >= value.len() * 2
        && vowels(&letters) * 10 >= letters.len() * 3
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_harmless_word_counts_only_as_a_whole_word() {
        for name in
            ["security_token", "pagerduty_api_key", "typeform_token", "NEXT_AUTH_SECRET", "X-Amz-Signature"]
        {
            assert!(SecretName::of(name).is_some(), "{name}");
        }
        for name in
            ["next_page_token", "pageToken", "Idempotency-Key", "token_type", "keyId", "public_key", "title"]
        {
            assert_eq!(SecretName::of(name), None, "{name}");
        }
    }

    #[test]
    fn nearly_every_key_is_random_and_no_error_code_is() {
        let mut random = fastrand::Rng::with_seed(1);
        for alphabet in ["0123456789abcdef", "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"]
        {
            let keys = (0..2000).map(|_| {
                (0..32).filter_map(|_| random.choice(alphabet.bytes())).map(char::from).collect::<String>()
            });
            let missed = keys.filter(|key| random_parts(key).next().is_none()).count();
            assert!(missed <= 2, "{missed} of {alphabet}");
        }
        let plain = "requestBodyIsNotValidJson ERR_4001_INVALID_REQUEST_BODY invalid_oauth2_client_credentials \
            draft-ietf-httpapi-ratelimit-headers-08 123e4567-e89b-12d3-a456-426614174000";
        assert_eq!(random_parts(plain).map(|part| part.as_str()).collect::<Vec<_>>(), [""; 0]);
    }
}
