//! Spots secrets that nobody announced, by their shape or by the name that they stand under.

use std::sync::LazyLock;

use http::HeaderMap;
use regex::Regex;
use url::Url;

use super::SecretKind;
use super::guesses::{SecretName, TELLING_PARTS, is_random, is_uuid, random_parts};
use crate::formats::text::pattern::pattern;

/// A name and its value as JSON, YAML, XML, forms, addresses and scripts write them, also inside a JSON string.
static NAMED_VALUE: LazyLock<Regex> = LazyLock::new(|| {
    let name = format!(r"[A-Za-z0-9_.-]{{0,40}}(?i-u:{TELLING_PARTS})[A-Za-z0-9_]{{0,12}}");
    let separator = r#"\\*["']?[ \t]*[:=][ \t]*\[?\\*["'`]?|>"#;
    let value = r#"(?:[!#-%(-+\--:=?-\[\]-~]|\\/){8,}"#;
    Regex::new(&format!("({name})(?:{separator})(?:Bearer |Basic |Token )?({value})"))
        .expect("a valid pattern")
});

pub(super) fn text_secrets(text: &str) -> impl Iterator<Item = (String, SecretKind)> {
    named_secrets(text).chain(shaped_secrets(text))
}

fn named_secrets(text: &str) -> impl Iterator<Item = (String, SecretKind)> {
    NAMED_VALUE.captures_iter(text).filter_map(|found| {
        let value = found[2].replace(r"\/", "/");
        kind_under(&found[1], &value).map(|kind| (value, kind))
    })
}

/// Passwords in addresses, the lines of private keys, and JWTs.
fn shaped_secrets(text: &str) -> impl Iterator<Item = (String, SecretKind)> {
    let in_addresses = pattern!(r#"://[^/\s:@"]*:([^/\s@"]{4,})@"#).captures_iter(text);
    // A sample such as `user:password@` must not take that word out of the whole trace.
    let in_addresses = in_addresses.map(|found| found[1].to_owned()).filter(|it| is_random(it, 6));
    let keys = pattern!(r"PRIVATE KEY-----([^-]+)-----END").captures_iter(text);
    let key_lines = keys.flat_map(|found| {
        let lines = found[1].replace(r"\n", "\n").replace(r"\r", "\n").replace('\\', "");
        lines.split_whitespace().filter(|line| line.len() >= 16).map(str::to_owned).collect::<Vec<_>>()
    });
    let tokens = pattern!(r"(?-i)\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}").find_iter(text);
    let tokens = tokens.map(|token| (token.as_str().to_owned(), SecretKind::Token));
    in_addresses.chain(key_lines).map(|value| (value, SecretKind::Password)).chain(tokens)
}

/// In an address that the user gave, a telling name or randomness is enough.
pub(super) fn address_secrets(url: &Url, uuids_too: bool) -> Vec<(String, SecretKind)> {
    let is_key = |value: &str| random_parts(value).next().is_some() || (uuids_too && is_uuid(value));
    let in_query = url.query_pairs().filter(|(name, value)| {
        (SecretName::of(name).is_some() && value.len() >= 8) || is_key(value) || is_uuid(value)
    });
    // The ending of a file's name says what it is, and stays.
    let in_path = url.path_segments().into_iter().flatten().flat_map(|segment| segment.split('.'));
    let elsewhere = in_path.chain([url.username()]).chain(url.fragment()).filter(|part| is_key(part));
    let tokens = in_query.map(|(_, value)| value.into_owned()).chain(elsewhere.map(String::from));
    let password = url.password().map(|password| (password.to_owned(), SecretKind::Password));
    tokens.map(|token| (token, SecretKind::Token)).chain(password).collect()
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
    let name = SecretName::of(name).filter(|name| name.fits(value) && !value.contains("://"))?;
    Some(if name == SecretName::Password { SecretKind::Password } else { SecretKind::Token })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sniffed(text: &str) -> Vec<String> {
        text_secrets(text).map(|(value, _)| value).collect()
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
    fn secrets_are_found_in_any_syntax_and_by_their_shape() {
        for form in [
            "<db><password>{}</password></db>",
            "db:\n  client_secret: {}\n",
            "config = {apiKey: '{}'}",
            r#"{"api_keys": ["{}"]}"#,
            r#"{"authorization": "Bearer {}"}"#,
            "postgres://app:{}@db.internal/app",
            r"-----BEGIN PRIVATE KEY-----\n{}\n-----END PRIVATE KEY-----",
        ] {
            assert_eq!(sniffed(&form.replace("{}", "aB3dE5fG7hI9jK1mN3")), ["aB3dE5fG7hI9jK1mN3"], "{form}");
        }
        let jwt = "eyJhbGciOiJub25lIn0.eyJzdWIiOiI3In0.aB3dE5fG7hI9";
        assert_eq!(sniffed(&format!("hello {jwt}")), [jwt]);
    }

    #[test]
    fn a_given_address_may_hold_a_key_anywhere() {
        let found = |url: &str| {
            let secrets = address_secrets(&url.parse().unwrap(), false);
            secrets.into_iter().map(|(value, _)| value).collect::<Vec<_>>()
        };
        assert_eq!(found("https://a.example/s/aB3dE5fG7hI9jK1mN3oP5/mcp?v=2"), ["aB3dE5fG7hI9jK1mN3oP5"]);
        assert_eq!(found("https://me:sesame@a.example/?token=opensesame"), ["opensesame", "sesame"]);
        assert_eq!(found("https://a.example/docs/getting-started-with-the-api-v2?lang=english"), [""; 0]);
    }

    #[test]
    fn only_the_value_of_a_set_cookie_is_a_secret() {
        let cookie = "sid=aB3dE5fG7hI9jK1mN3; Expires=Wed-21-Oct-2026-07:28:00";
        let headers = HeaderMap::from_iter([(http::header::SET_COOKIE, cookie.parse().unwrap())]);
        assert_eq!(header_secrets(&headers), [("aB3dE5fG7hI9jK1mN3".to_owned(), SecretKind::Token)]);
    }
}
