//! Spots secrets that nobody announced, by the name that they stand under.

use std::sync::LazyLock;

use http::HeaderMap;
use regex::Regex;

use super::SecretKind;
use crate::formats::pattern::pattern;
use crate::formats::words::Words;

/// `"name": "value"`, also escaped inside another JSON string, and `name=value`.
static NAMED_VALUE: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"[A-Za-z0-9_.-]{0,40}(?i-u:secret|passw(?:or)?d|token|key|credential|assertion|code|otp|jwt|verifier)[A-Za-z0-9_]{0,12}";
    let value = r#"(?:[!#-%(-+\--:=?-\[\]-~]|\\/){8,}"#;
    Regex::new(&format!(r#"({name})(?:\\*"[ \t]*:[ \t]*\\*"|=)({value})"#)).expect("a valid pattern")
});

/// Names that have one of the words above and yet hold nothing secret.
const HARMLESS: [&str; 14] = [
    "page",
    "cursor",
    "next",
    "continu",
    "idempot",
    "public",
    "type",
    "url",
    "uri",
    "endpoint",
    "prefix",
    "error",
    "status",
    "challenge",
];

pub(super) fn named_secrets(text: &str) -> impl Iterator<Item = (String, SecretKind)> {
    NAMED_VALUE.captures_iter(text).filter_map(|found| {
        let value = found[2].replace(r"\/", "/");
        kind_under(&found[1], &value).map(|kind| (value, kind))
    })
}

/// What a tool may print from a server's own settings: `name: value` lines, addresses with a password, private keys.
pub(super) fn printed_secrets(text: &str) -> Vec<(String, SecretKind)> {
    let as_assignments = pattern!(r"\b(:| +=) +['`]?").replace_all(text, "=");
    let in_addresses =
        pattern!(r"://[^/\s:@]*:([^/\s@]{4,})@").captures_iter(text).map(|found| found[1].to_owned());
    let keys = pattern!(r"PRIVATE KEY-----([^-]+)-----END").captures_iter(text);
    let key_lines = keys.flat_map(|found| {
        let lines = found[1].replace(r"\n", "\n");
        lines.split_whitespace().filter(|line| line.len() >= 16).map(str::to_owned).collect::<Vec<_>>()
    });
    let unnamed = in_addresses.chain(key_lines).map(|value| (value, SecretKind::Password));
    named_secrets(&as_assignments).chain(unnamed).collect()
}

pub(super) fn header_secrets(headers: &HeaderMap) -> Vec<(String, SecretKind)> {
    let mut secrets = Vec::new();
    let mut token = |value: &str| secrets.push((value.trim().to_owned(), SecretKind::Token));
    let mut addresses = Vec::new();
    for (name, value) in headers {
        let Ok(value) = value.to_str() else { continue };
        match name.as_str() {
            "authorization" | "proxy-authorization" => {
                value.rsplit(' ').next().filter(|value| is_random(value, 8)).into_iter().for_each(&mut token);
            }
            "cookie" | "set-cookie" => {
                let cookies = value.split(';').take(if name == "cookie" { usize::MAX } else { 1 });
                let values = cookies.filter_map(|cookie| Some(cookie.split_once('=')?.1));
                values.filter(|value| is_random(value, 16)).for_each(&mut token);
            }
            "location" | "referer" => addresses.push(value),
            name if name.starts_with("sec-")
                || !["token", "key", "secret"].iter().any(|word| name.ends_with(word)) => {}
            name if kind_under(name, value).is_some() => token(value),
            _ => {}
        }
    }
    secrets.extend(addresses.into_iter().flat_map(named_secrets));
    secrets
}

fn kind_under(name: &str, value: &str) -> Option<SecretKind> {
    let lowercase = name.to_ascii_lowercase();
    let is_about_one = name.ends_with("Id")
        || name.ends_with("At")
        || ["_id", "_at"].iter().any(|end| lowercase.ends_with(end));
    if is_about_one || HARMLESS.iter().any(|word| lowercase.contains(word)) || value.contains("://") {
        return None;
    }
    if lowercase.contains("passw") || lowercase.contains("secret") {
        return is_random(value, 8).then_some(SecretKind::Password);
    }
    // `key` and `code` also name project keys and error codes, so only long values count there.
    let is_vague = lowercase.ends_with("code") || lowercase == "key";
    let is_secret = if is_vague { is_random(value, 20) && !is_phrase(value) } else { is_random(value, 12) };
    is_secret.then_some(SecretKind::Token)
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

/// Tells a made-up value from words such as `string`, `YOUR_API_KEY` or `invalidRequestBody`.
fn is_random(value: &str, shortest: usize) -> bool {
    let class = |byte: &u8| [byte.is_ascii_digit(), byte.is_ascii_lowercase(), byte.is_ascii_uppercase()];
    let classes: Vec<_> =
        value.as_bytes().iter().filter(|byte| byte.is_ascii_alphanumeric()).map(class).collect();
    let changes = classes.windows(2).filter(|pair| pair[0] != pair[1]).count();
    let has_digit = value.bytes().any(|byte| byte.is_ascii_digit());
    let is_mixed = if has_digit { changes >= 1 } else { changes * 3 >= classes.len().max(1) };
    value.len() >= shortest && !value.contains(' ') && is_mixed
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sniffed(text: &str) -> Vec<String> {
        named_secrets(text).map(|(value, _)| value).collect()
    }

    #[test]
    fn secrets_are_found_in_json_nested_json_and_addresses() {
        assert_eq!(sniffed(r#"{"access_token": "aB3dE5fG7hI9jK"}"#), ["aB3dE5fG7hI9jK"]);
        assert_eq!(sniffed(r#"{"text":"{\"DB_PASSWORD\": \"hunter2222\"}"}"#), ["hunter2222"]);
        assert_eq!(sniffed("/confirm?token=aB3dE5fG7hI9jK&next=/"), ["aB3dE5fG7hI9jK"]);
        assert_eq!(sniffed(r#"{"key":"xx_qWeRtYuIoPaSdFgHjKlZ"}"#), ["xx_qWeRtYuIoPaSdFgHjKlZ"]);
    }

    #[test]
    fn codes_cursors_and_samples_are_left_alone() {
        let text = r#"{"code":"INVALID_EMAIL_OR_PASSWORD_GIVEN","next_page_token":"aB3dE5fG7hI9jK",
            "password":"required","api_key":"YOUR_API_KEY_HERE","key":"PROJECT-1234","keyId":"aB3dE5fG7hI9jK",
            "token_endpoint":"https://a.example/v1/token","code":"requestBodyIsNotValidJson",
            "code":"ERR_4001_INVALID_REQUEST_BODY","code":"invalid_oauth2_client_credentials"}"#;
        assert_eq!(sniffed(text), [""; 0]);
    }

    #[test]
    fn random_codes_do_not_read_as_phrases() {
        let mut random = fastrand::Rng::with_seed(1);
        let codes = (0..2000).map(|_| (0..32).map(|_| random.alphanumeric()).collect::<String>());
        assert_eq!(codes.filter(|code| is_phrase(code)).collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn only_the_value_of_a_set_cookie_is_a_secret() {
        let cookie = "sid=aB3dE5fG7hI9jK1mN3; Expires=Wed-21-Oct-2026-07:28:00";
        let headers = HeaderMap::from_iter([(http::header::SET_COOKIE, cookie.parse().unwrap())]);
        assert_eq!(header_secrets(&headers), [("aB3dE5fG7hI9jK1mN3".to_owned(), SecretKind::Token)]);
    }
}
