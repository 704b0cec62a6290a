//! The `WWW-Authenticate` header (RFC 9110, section 11.6.1).

use std::collections::BTreeMap;

/// One way of authenticating that a server asks for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct AuthChallenge {
    /// As sent. Compare with [`AuthChallenge::is`], since schemes are case-insensitive.
    pub scheme: String,
    /// Names in lower case, values unquoted.
    pub params: BTreeMap<String, String>,
}

impl AuthChallenge {
    pub fn is(&self, scheme: &str) -> bool {
        self.scheme.eq_ignore_ascii_case(scheme)
    }

    pub fn param(&self, name: &str) -> Option<&str> {
        self.params.get(name).map(String::as_str)
    }
}

/// Reads every challenge in a header's values. Commas between parameters may be missing.
pub(crate) fn parse<'a>(values: impl IntoIterator<Item = &'a str>) -> Vec<AuthChallenge> {
    let mut challenges: Vec<AuthChallenge> = Vec::new();
    for mut rest in values {
        let mut after_comma = true;
        loop {
            rest = rest.trim_start();
            if let Some(tail) = rest.strip_prefix(',') {
                (rest, after_comma) = (tail, true);
                continue;
            }
            if rest.is_empty() {
                break;
            }
            let (word, tail) = take_until(rest, |c| c == '=' || ends_token(c));
            rest = tail;
            if let Some(tail) = tail.trim_start().strip_prefix('=') {
                let (value, tail) = take_value(tail.trim_start());
                rest = tail;
                // Nothing but padding after the `=` is a token68, not a parameter.
                if let (Some(challenge), Some(value)) = (challenges.last_mut(), value) {
                    challenge.params.entry(word.to_ascii_lowercase()).or_insert(value);
                }
            } else if after_comma {
                challenges.push(AuthChallenge { scheme: word.to_owned(), params: BTreeMap::new() });
            }
            after_comma = false;
        }
    }
    challenges
}

fn ends_token(c: char) -> bool {
    c == ',' || c.is_whitespace()
}

fn take_until(text: &str, stop: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(stop).unwrap_or(text.len()))
}

fn take_value(text: &str) -> (Option<String>, &str) {
    let Some(quoted) = text.strip_prefix('"') else {
        let (value, rest) = take_until(text, ends_token);
        return (value.contains(|c| c != '=').then(|| value.to_owned()), rest);
    };
    let mut value = String::new();
    let mut chars = quoted.chars();
    while let Some(c) = chars.next() {
        match c {
            '"' => break,
            '\\' => value.extend(chars.next()),
            _ => value.push(c),
        }
    }
    (Some(value), chars.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_challenges_but_not_quoted_commas() {
        let found = parse([r#"Basic realm="a, \"b\"", bearer Scope="x y", error=invalid_token"#, "DPoP"]);
        assert_eq!(found.len(), 3);
        assert_eq!(found[0].param("realm"), Some(r#"a, "b""#));
        assert!(found[1].is("Bearer"));
        assert_eq!(found[1].param("scope"), Some("x y"));
        assert_eq!(found[1].param("error"), Some("invalid_token"));
        assert!(found[2].is("dpop"));
    }

    #[test]
    fn reads_unquoted_urls_and_missing_commas() {
        let found = parse([r#"Bearer realm = "r" resource_metadata=https://a.test/m?x=1"#]);
        assert_eq!(found[0].param("realm"), Some("r"));
        assert_eq!(found[0].param("resource_metadata"), Some("https://a.test/m?x=1"));
    }

    #[test]
    fn a_token68_is_neither_scheme_nor_parameter() {
        let found = parse(["Negotiate YWJj, NTLM YQ==, Basic"]);
        let schemes: Vec<_> = found.iter().map(|c| c.scheme.as_str()).collect();
        assert_eq!(schemes, ["Negotiate", "NTLM", "Basic"]);
        assert!(found.iter().all(|c| c.params.is_empty()));
    }

    proptest::proptest! {
        #[test]
        fn ends_on_any_text(text in r#"[a-zé=, "\\]{0,40}"#) {
            proptest::prop_assert!(parse([text.as_str()]).len() <= text.len());
        }
    }
}
