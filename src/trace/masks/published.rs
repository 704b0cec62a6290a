//! What a product shows to everybody: its passages, and the constraints in its schemas.

use std::collections::{BTreeSet, HashSet};
use std::hash::BuildHasher;

use bytes::Bytes;
use regex::bytes::{RegexSet, RegexSetBuilder};
use serde_json::Value;

use super::words::WordMasks;
use crate::formats::text::data;
use crate::formats::text::pattern::pattern;

const MOST_PATTERNS: usize = 500;

#[derive(Default)]
pub(super) struct Published {
    /// Most drives never ask about a passage, so texts are cut up only then.
    unread: Vec<Bytes>,
    fragments: HashSet<u64>,
    hasher: foldhash::quality::RandomState,
    patterns: BTreeSet<String>,
    compiled: Option<RegexSet>,
}

impl Published {
    pub fn add(&mut self, bytes: &Bytes, words: &mut WordMasks) {
        if let Ok(text) = str::from_utf8(bytes) {
            self.unread.push(bytes.clone());
            self.read_constraints(text, words);
        }
    }

    /// Goes by the text, since a schema may stand in JSON, YAML, a script or a page.
    fn read_constraints(&mut self, text: &str, words: &mut WordMasks) {
        let choices = pattern!(
            r#"(?-i)\b(?:enum|const)(?:\\*"|'|&quot;)?\s*:\s*(?:&\w+\s+)?(\[[^\]]*\]?|(?:[-#] [^\n]*\s*)+|"(?:[^"\\]|\\.)*"?|[^\n,}]*)"#
        );
        for found in choices.captures_iter(text) {
            words.learn(&found[1]);
            if let Ok(unescaped) = serde_json::from_str::<Value>(&found[1]) {
                data::walk(&unescaped).filter_map(|(_, it)| it.as_str()).for_each(|it| words.learn(it));
            }
        }
        let bounds = pattern!(r#"m(?:in|ax)imum(?:\\*"|'|&quot;)?\s*:\s*(-?\d[\d.e+]*)"#);
        for bound in bounds.captures_iter(text).filter_map(|found| found[1].parse().ok()) {
            words.learn_bound(bound);
        }
        let patterns = pattern!(r#"(?-i)\bpattern"?\s*:[ \t]*("(?:[^"\\]|\\.)*"?|[^\n]*)"#);
        for found in patterns.captures_iter(text).filter(|found| found[1].len() <= 1000) {
            if let Ok(Value::String(source)) = data::parse(&found[1]) {
                self.add_pattern(source, words);
            }
        }
    }

    fn add_pattern(&mut self, source: String, words: &mut WordMasks) {
        let mut parser = regex_syntax::ParserBuilder::new().unicode(false).utf8(false).build();
        if self.patterns.len() < MOST_PATTERNS
            && !self.patterns.contains(&source)
            && parser.parse(&source).is_ok()
        {
            words.learn(&source);
            self.patterns.insert(source);
            self.compiled = None;
        }
    }

    /// Whether each part of the passage stands, whole, in a published text.
    pub fn has(&mut self, passage: &str) -> bool {
        for bytes in self.unread.drain(..) {
            let text = String::from_utf8_lossy(&bytes);
            self.fragments.extend(fragments(&text).map(|fragment| self.hasher.hash_one(fragment)));
        }
        fragments(passage).all(|fragment| self.fragments.contains(&self.hasher.hash_one(fragment)))
    }

    /// The pointers of the values that fitted a schema's pattern until they were masked.
    pub fn spoilt(&mut self, before: &Value, after: &Value) -> Vec<String> {
        let build = || RegexSetBuilder::new(&self.patterns).unicode(false).build().unwrap_or_default();
        let patterns = self.compiled.get_or_insert_with(build);
        let is_spoilt = |was: &str, is: &str| {
            let fits = patterns.matches(is.as_bytes());
            patterns.matches(was.as_bytes()).iter().any(|pattern| !fits.matched(pattern))
        };
        let pairs = data::walk(before).zip(data::walk(after)).filter_map(|((_, was), (pointer, is))| {
            let (was, is) = was.as_str().zip(is.as_str())?;
            (was != is && is_spoilt(was, is)).then_some(pointer)
        });
        pairs.collect()
    }

    pub fn has_patterns(&self) -> bool {
        !self.patterns.is_empty()
    }
}

/// What stands between the marks of markup, scripts and data.
fn fragments(text: &str) -> impl Iterator<Item = &str> {
    let pieces = pattern!(r#"[^<>"'`:\n]+"#).find_iter(text);
    pieces.map(|piece| piece.as_str().trim()).filter(|piece| !piece.is_empty())
}
