//! The fixed patterns by which text is searched. There are hundreds, so what counts is the cost of compiling them.

use std::ops::Deref;
use std::sync::OnceLock;

use regex::{Captures, Match, Regex, RegexBuilder};
use regex_automata::meta;
use regex_automata::util::syntax;

/// A `&'static Pattern`.
macro_rules! pattern {
    ($source:expr) => {{
        static PATTERN: $crate::formats::pattern::Pattern = $crate::formats::pattern::Pattern::new($source);
        &PATTERN
    }};
}
pub(crate) use pattern;

/// A case-insensitive regex in which `\w`, `\d` and `\b` know only ASCII. It is compiled on first use.
///
/// Most are only asked whether they match, and a lean engine that is built in a fraction of the time answers that.
pub(crate) struct Pattern {
    source: &'static str,
    lean: OnceLock<meta::Regex>,
    full: OnceLock<Regex>,
}

impl Pattern {
    pub const fn new(source: &'static str) -> Self {
        Self { source, lean: OnceLock::new(), full: OnceLock::new() }
    }

    pub fn is_match(&self, text: &str) -> bool {
        let compile = || {
            meta::Builder::new()
                .configure(meta::Config::new().auto_prefilter(false).dfa(false).onepass(false))
                .syntax(syntax::Config::new().case_insensitive(true))
                .build(&self.narrowed())
                .expect("patterns are valid literals")
        };
        self.lean.get_or_init(compile).is_match(text)
    }

    pub fn find<'t>(&self, text: &'t str) -> Option<Match<'t>> {
        self.if_matching(text)?.find(text)
    }

    pub fn captures<'t>(&self, text: &'t str) -> Option<Captures<'t>> {
        self.if_matching(text)?.captures(text)
    }

    pub fn find_iter<'t>(&self, text: &'t str) -> impl Iterator<Item = Match<'t>> {
        self.if_matching(text).into_iter().flat_map(|regex| regex.find_iter(text))
    }

    pub fn captures_iter<'t>(&self, text: &'t str) -> impl Iterator<Item = Captures<'t>> {
        self.if_matching(text).into_iter().flat_map(|regex| regex.captures_iter(text))
    }

    fn if_matching(&self, text: &str) -> Option<&Regex> {
        self.is_match(text).then(|| &**self)
    }

    /// Unicode's classes take most of the time and memory, and its word boundary forces the slow engine.
    fn narrowed(&self) -> String {
        let narrow = [(r"\b", r"(?-u:\b)"), (r"\w", "[[:word:]]"), (r"\W", "[[:^word:]]"), (r"\d", "[0-9]")];
        narrow.iter().fold(self.source.to_owned(), |source, (wide, ascii)| source.replace(wide, ascii))
    }
}

impl Deref for Pattern {
    type Target = Regex;

    fn deref(&self) -> &Regex {
        self.full.get_or_init(|| {
            RegexBuilder::new(&self.narrowed())
                .case_insensitive(true)
                .build()
                .expect("patterns are valid literals")
        })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn both_engines_read_a_pattern_alike() {
        let price = pattern!(r"\b([\w.-]+)\W+(\d+)\s€");
        assert_eq!(&price.captures("Größe – PRO: 12\u{a0}€").unwrap()[1], "PRO");
        assert_eq!(price.replace_all("pro 12 €, max 30 €", "$2"), "12, 30");
        assert_eq!(price.find_iter("pro 12 €, max 30 €").count(), 2);
        assert!(!price.is_match("pro ١٢ €") && price.find("free").is_none());
    }
}
