//! The fixed patterns by which text is searched. There are hundreds, so what counts is the cost of compiling them.

use std::ops::Deref;
use std::sync::OnceLock;

use regex::{Captures, Match, Regex, RegexBuilder};
use regex_automata::Input;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::util::pool::Pool;
use regex_automata::util::syntax;

/// A `&'static Pattern`.
macro_rules! pattern {
    ($source:expr) => {{
        static PATTERN: $crate::formats::text::pattern::Pattern =
            $crate::formats::text::pattern::Pattern::new($source);
        &PATTERN
    }};
}
pub(crate) use pattern;

/// A case-insensitive regex in which `\w`, `\d` and `\b` know only ASCII. It is compiled on first use.
///
/// Most are only asked whether they match, and a lean engine that is built in a fraction of the time answers that.
pub(crate) struct Pattern {
    source: &'static str,
    lean: OnceLock<Box<Lean>>,
    full: OnceLock<Regex>,
}

impl Pattern {
    pub const fn new(source: &'static str) -> Self {
        Self { source, lean: OnceLock::new(), full: OnceLock::new() }
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.lean.get_or_init(|| Box::new(Lean::new(&self.narrowed()))).is_match(text)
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

/// A forward DFA that is built as it runs. It cannot say where a match starts.
struct Lean {
    dfa: DFA,
    caches: Pool<Option<Cache>>,
}

impl Lean {
    fn new(source: &str) -> Self {
        let dfa = DFA::builder()
            .configure(DFA::config().skip_cache_capacity_check(true))
            .syntax(syntax::Config::new().case_insensitive(true))
            .build(source);
        Self { dfa: dfa.expect("patterns are valid literals"), caches: Pool::new(|| None) }
    }

    fn is_match(&self, text: &str) -> bool {
        let mut cache = self.caches.get();
        let cache = cache.get_or_insert_with(|| self.dfa.create_cache());
        let end = self.dfa.try_search_fwd(cache, &Input::new(text).earliest(true));
        end.expect("the DFA has no byte to quit at and no limit to give up at").is_some()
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
mod tests;
