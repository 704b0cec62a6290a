//! The secrets that a drive was given or has met, and their replacement by stable placeholders.

pub(super) mod guesses;
mod placeholder;
mod sniff;
mod spellings;

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use serde_json::Value;

pub(crate) use self::placeholder::Placeholder;
use super::Start;

/// Anything shorter is replaced only as a whole token, or it would eat into ordinary text.
const SHORTEST_UNMISTAKABLE: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SecretKind {
    /// A key, token, cookie or one-time code. Its placeholder keeps a prefix such as `sk_live_`.
    Token,
    /// Nothing of it is kept.
    Password,
}

/// Clones share one set.
#[derive(Clone, Default)]
pub(crate) struct Secrets(Arc<Mutex<Known>>);

#[derive(Default)]
struct Known {
    values: HashSet<String>,
    /// Each way to write a secret, with its placeholder.
    spellings: Vec<(String, String)>,
    /// Each covers the next stretch of `spellings`. The latest are added when first needed.
    finders: Vec<(usize, AhoCorasick)>,
}

impl Known {
    /// Only finders of a like size are merged, so that a long run does not rebuild them all for each new secret.
    fn catch_up(&mut self) {
        let mut start = self.finders.last().map_or(0, |(start, finder)| start + finder.patterns_len());
        let end = self.spellings.len();
        if start == end {
            return;
        }
        while let Some((earlier, _)) =
            self.finders.pop_if(|(_, last)| last.patterns_len() <= 2 * (end - start))
        {
            start = earlier;
        }
        let spellings = self.spellings[start..].iter().map(|(spelling, _)| spelling);
        let mut builder = AhoCorasick::builder();
        let finder = builder.kind(Some(AhoCorasickKind::ContiguousNFA)).build(spellings);
        self.finders.push((start, finder.expect("secrets are few and short")));
    }
}

impl Secrets {
    /// From now on `value` never reaches the run folder, nor does it in events that are still held.
    pub fn learn(&self, value: &str, kind: SecretKind) {
        let mut known = self.known();
        if value.trim().is_empty() || !known.values.insert(value.to_owned()) {
            return;
        }
        let placeholder = Placeholder::new(known.values.len(), value, kind).to_string();
        known
            .spellings
            .extend(spellings::of(value).into_iter().map(|spelling| (spelling, placeholder.clone())));
    }

    /// Learns what looks like a secret, ours or not, by its shape or by the name beside it.
    pub fn sniff(&self, text: &str) {
        for (value, kind) in sniff::text_secrets(text) {
            self.learn(&value, kind);
        }
    }

    /// The same for what a tool returns, whose strings may hold text of any format.
    pub fn sniff_output(&self, output: &Value) {
        self.sniff(&output.to_string());
        crate::formats::text::data::walk(output)
            .filter_map(|(_, value)| value.as_str())
            .for_each(|text| self.sniff(text));
    }

    /// Learns the secrets in the addresses that the user gave. Hosted MCP servers use a UUID as a key too.
    pub(super) fn sniff_given(&self, start: &Start) {
        let given =
            start.hints.iter().map(|(name, url)| (url, name == "mcp")).chain([(&start.target, false)]);
        for (value, kind) in given.flat_map(|(url, uuids_too)| sniff::address_secrets(url, uuids_too)) {
            self.learn(&value, kind);
        }
    }

    /// Learns the secrets in the headers of a request or a response.
    pub fn sniff_headers(&self, headers: &http::HeaderMap) {
        for (value, kind) in sniff::header_secrets(headers) {
            self.learn(&value, kind);
        }
    }

    /// Every secret known so far, for masking a page before a screenshot.
    pub fn values(&self) -> Vec<String> {
        self.known().values.iter().cloned().collect()
    }

    pub fn scrub(&self, text: &str) -> String {
        let scrubbed = self.scrub_bytes(text.as_bytes());
        scrubbed.map_or_else(|| text.to_owned(), |bytes| String::from_utf8_lossy(&bytes).into_owned())
    }

    pub fn scrubbed(&self, mut value: Value) -> Value {
        self.scrub_json(&mut value);
        value
    }

    /// `None` if there is nothing to replace.
    pub(super) fn scrub_bytes(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        let mut known = self.known();
        known.catch_up();
        let hits = known.finders.iter().flat_map(|(start, finder)| {
            finder.find_overlapping_iter(bytes).map(move |hit| (hit, start + hit.pattern().as_usize()))
        });
        let mut found: Vec<_> = hits
            .filter(|(hit, _)| hit.len() >= SHORTEST_UNMISTAKABLE || is_whole_token(bytes, hit.range()))
            .collect();
        found.first()?;
        found.sort_by_key(|(hit, _)| (hit.start(), std::cmp::Reverse(hit.end())));

        let (mut scrubbed, mut copied) = (Vec::with_capacity(bytes.len()), 0);
        for (hit, spelling) in found {
            if hit.start() >= copied {
                scrubbed.extend_from_slice(&bytes[copied..hit.start()]);
                scrubbed.extend_from_slice(known.spellings[spelling].1.as_bytes());
            }
            copied = copied.max(hit.end());
        }
        scrubbed.extend_from_slice(&bytes[copied..]);
        Some(scrubbed)
    }

    /// Scrubs keys, strings and numbers in place. Returns the pointers of the values that changed.
    pub(super) fn scrub_json(&self, value: &mut Value) -> Vec<String> {
        let mut changed = Vec::new();
        self.scrub_at(value, "", &mut changed);
        changed
    }

    fn scrub_at(&self, value: &mut Value, pointer: &str, changed: &mut Vec<String>) {
        let text = match value {
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.scrub_at(item, &format!("{pointer}/{index}"), changed);
                }
                return;
            }
            Value::Object(members) => {
                for (key, mut member) in std::mem::take(members) {
                    // A short secret that spells a key is a coincidence, and the key is structure.
                    let key = if key.len() < SHORTEST_UNMISTAKABLE { key } else { self.scrub(&key) };
                    let token = key.replace('~', "~0").replace('/', "~1");
                    self.scrub_at(&mut member, &format!("{pointer}/{token}"), changed);
                    members.insert(key, member);
                }
                return;
            }
            Value::String(text) => text.clone(),
            Value::Number(number) => number.to_string(),
            Value::Null | Value::Bool(_) => return,
        };
        let scrubbed = self.scrub(&text);
        if scrubbed != text {
            *value = scrubbed.into();
            changed.push(pointer.to_owned());
        }
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn is_whole_token(bytes: &[u8], range: std::ops::Range<usize>) -> bool {
    let before = &bytes[..range.start];
    // `\n123456` in JSON and `%3D123456` in an address end in a letter, yet the token starts after them.
    let follows_escape = matches!(before, [.., b'\\', _] | [.., b'%', _, _]);
    let is_word = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_alphanumeric);
    (follows_escape || !is_word(before.last())) && !is_word(bytes.get(range.end))
}

#[cfg(test)]
mod tests {
    use base64::Engine;
    use base64::engine::general_purpose::STANDARD;
    use serde_json::json;

    use super::*;

    fn knowing(value: &str, kind: SecretKind) -> Secrets {
        let secrets = Secrets::default();
        secrets.learn(value, kind);
        secrets
    }

    #[test]
    fn encoded_forms_are_scrubbed() {
        let secrets = knowing("p@ss/word+With1Sign", SecretKind::Password);
        assert_eq!(secrets.scrub("pw=p%40ss%2Fword%2BWith1Sign&x=1"), "pw=REDACTED1x19&x=1");
        assert_eq!(secrets.scrub(r#""p@ss\/word+With1Sign""#), r#""REDACTED1x19""#);
        for user in ["a", "ab", "abc"] {
            let basic = STANDARD.encode(format!("{user}:p@ss/word+With1Sign"));
            assert!(secrets.scrub(&basic).contains("REDACTED1x19"), "{user}");
        }
    }

    #[test]
    fn a_short_code_goes_only_as_a_whole_token() {
        let secrets = knowing("482913", SecretKind::Token);
        assert_eq!(secrets.scrub(r"id 14829137, code:\n482913."), r"id 14829137, code:\nREDACTED1x6.");
    }

    #[test]
    fn json_stays_json_and_names_what_changed() {
        let secrets = knowing("482913", SecretKind::Token);
        let mut value = json!({"a/b": [{"code": 482913}], "n": 7});
        assert_eq!(secrets.scrub_json(&mut value), ["/a~1b/0/code"]);
        assert_eq!(value, json!({"a/b": [{"code": "REDACTED1x6"}], "n": 7}));
    }

    #[test]
    fn secrets_that_are_learned_between_scrubs_each_keep_their_placeholder() {
        let secrets = Secrets::default();
        let secret = |number: usize| format!("Zq{number:04}x7Kp2Lm9Vw");
        for newest in 1..=40 {
            secrets.learn(&secret(newest), SecretKind::Password);
            for number in 1..=newest {
                assert_eq!(secrets.scrub(&secret(number)), format!("REDACTED{number}x16"));
            }
        }
    }

    #[test]
    fn overlapping_secrets_leave_no_tail() {
        let secrets = knowing("aaaa1111bbbb2222", SecretKind::Password);
        secrets.learn("bbbb2222cccc3333", SecretKind::Password);
        assert_eq!(secrets.scrub("<aaaa1111bbbb2222cccc3333>"), "<REDACTED1x16>");
    }
}
