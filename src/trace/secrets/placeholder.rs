//! What stands in a secret's place: enough to tell secrets apart and to see their prefix and length.

use std::fmt;

use super::SecretKind;

const MARK: &str = "REDACTED";
const LONGEST_PREFIX: usize = 12;
/// What must stay hidden after the prefix for the prefix to give nothing away.
const SHORTEST_REST: usize = 16;

/// Written as `sk_live_REDACTED3x40`: the third secret, 40 characters long. Safe in JSON, HTML and addresses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Placeholder {
    pub prefix: String,
    pub number: usize,
    pub length: usize,
}

impl Placeholder {
    pub(super) fn new(number: usize, secret: &str, kind: SecretKind) -> Self {
        let prefix = if kind == SecretKind::Token { prefix_of(secret) } else { "" };
        Self { prefix: prefix.to_owned(), number, length: secret.chars().count() }
    }

    /// Reads a value that was replaced whole.
    pub fn parse(text: &str) -> Option<Self> {
        let (prefix, rest) = text.split_once(MARK)?;
        let (number, length) = rest.split_once('x')?;
        Some(Self { prefix: prefix.to_owned(), number: number.parse().ok()?, length: length.parse().ok()? })
    }

    /// Parts a header's value before its last word, which is where a placeholder stands.
    pub fn split_off(value: &str) -> (&str, &str) {
        value.split_at(value.rfind([' ', '=', ':']).map_or(0, |separator| separator + 1))
    }

    /// Whether anything in `text` was replaced.
    pub fn is_in(text: &str) -> bool {
        text.contains(MARK)
    }
}

impl fmt::Display for Placeholder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{MARK}{}x{}", self.prefix, self.number, self.length)
    }
}

/// The leading words of one case that each end in `_` or `-`.
fn prefix_of(secret: &str) -> &str {
    let is_word = |part: &&str| {
        part.strip_suffix(['_', '-']).is_some_and(|word| {
            word.len() >= 2
                && (word.bytes().all(|byte| byte.is_ascii_lowercase())
                    || word.bytes().all(|byte| byte.is_ascii_uppercase()))
        })
    };
    let ends = secret.split_inclusive(['_', '-']).take_while(is_word).scan(0, |end, word| {
        *end += word.len();
        Some(*end)
    });
    let end = ends.take_while(|end| *end <= LONGEST_PREFIX && secret.len() - end >= SHORTEST_REST).last();
    &secret[..end.unwrap_or(0)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_keeps_its_prefix_and_a_password_does_not() {
        let secret = "sk_live_0123456789abcdefghij";
        let token = Placeholder::new(3, secret, SecretKind::Token);
        assert_eq!(token.to_string(), "sk_live_REDACTED3x28");
        assert_eq!(Placeholder::parse("sk_live_REDACTED3x28"), Some(token));
        assert_eq!(Placeholder::new(3, secret, SecretKind::Password).prefix, "");
        assert_eq!(prefix_of("aB3_0123456789abcdefghij"), "");
    }
}
