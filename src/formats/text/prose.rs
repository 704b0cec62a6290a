//! Searching what a product writes for people: sentences, quotations and the language.

use std::collections::HashSet;

use crate::formats::text::pattern::{Pattern, pattern};

const LONGEST_QUOTE: usize = 200;
/// A passage that a verdict rests on must be judged away from its page, so it gets more room.
pub(crate) const LONGEST_EXCERPT: usize = 400;

/// The sentences of `text`. A line break ends one too, as each block of a page is one line.
pub(crate) fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(split_at_stops).map(str::trim).filter(|sentence| !sentence.is_empty())
}

fn split_at_stops(line: &str) -> impl Iterator<Item = &str> {
    let stops = line.match_indices(". ").map(|(at, stop)| at + stop.len());
    let ends = stops.filter(|end| !["e.g. ", "i.e. "].iter().any(|short| line[..*end].ends_with(short)));
    ends.chain([line.len()]).scan(0, |start, end| Some(&line[std::mem::replace(start, end)..end]))
}

/// The first sentence of `text` that matches, cut to a length fit for a report.
pub(crate) fn quote(text: &str, pattern: &Pattern) -> Option<String> {
    if !pattern.is_match(text) {
        return None;
    }
    sentences(text).find(|sentence| pattern.is_match(sentence)).map(shorten)
}

/// The first date in `text`, written as `2026-03-01`, `March 1, 2026` or `1 Mar 2026`.
pub(crate) fn first_date(text: &str) -> Option<jiff::civil::Date> {
    let mut dates =
        pattern!(r"\d{4}-\d\d-\d\d|\b[a-z]{3,9} \d\d?, \d{4}|\b\d\d? [a-z]{3,9} \d{4}").find_iter(text);
    let forms = ["%Y-%m-%d", "%B %d, %Y", "%b %d, %Y", "%d %B %Y", "%d %b %Y"];
    dates.find_map(|date| forms.iter().find_map(|form| jiff::civil::Date::strptime(form, date.as_str()).ok()))
}

/// `text` on one line, cut to a length fit for a report.
pub(crate) fn shorten(text: &str) -> String {
    let line = one_line(text);
    let mut chars = line.chars();
    let kept: String = chars.by_ref().take(LONGEST_QUOTE).collect();
    if chars.next().is_some() { kept + "…" } else { kept }
}

/// The whole words of `text` around the byte `at`, at a length fit for a report.
pub(crate) fn excerpt(text: &str, at: usize) -> String {
    let latest = text.len().saturating_sub(LONGEST_EXCERPT);
    let start = text.floor_char_boundary(at.saturating_sub(LONGEST_EXCERPT / 2).min(latest));
    let (before, rest) = match text[start..].split_once(' ') {
        Some((_, rest)) if start > 0 => ("…", one_line(rest)),
        _ => ("", one_line(&text[start..])),
    };
    let Some((end, _)) = rest.char_indices().nth(LONGEST_EXCERPT) else { return format!("{before}{rest}") };
    // Text without spaces is cut where the room ends.
    let end = rest[..end].rfind(' ').filter(|space| *space > end / 2).unwrap_or(end);
    format!("{before}{}…", &rest[..end])
}

/// Whether `text` is English sentences with their spaces in place. What is taken from a PDF may not be.
pub(crate) fn is_running_text(text: &str) -> bool {
    let common = pattern!(r"^(the|and|of|to|or|an?|in|is|you|your|we|for|that|any|not|may|by|with)$");
    runs(text).filter(|word| common.is_match(word)).count() * 6 > runs(text).count()
}

/// `text` with each run of white space made one space.
pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The runs of letters and digits in `text`, in lower case.
pub(crate) fn tokens(text: &str) -> impl Iterator<Item = String> {
    runs(text).map(str::to_lowercase)
}

/// The runs of letters and digits in `text`, as they are written.
pub(crate) fn runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// How many words `text` has. In scripts written without spaces, two characters count as a word.
pub(crate) fn word_count(text: &str) -> usize {
    let unspaced = |c: &char| matches!(c, '\u{0e00}'..='\u{0e7f}' | '\u{3040}'..='\u{9fff}');
    let spaced = text.split_whitespace().filter(|word| word.chars().any(char::is_alphanumeric)).count();
    spaced + text.chars().filter(unspaced).count() / 2
}

/// Whether rules written for English can read `text`.
///
/// The words decide, because generators declare `lang="en"` by default. The declaration only settles text too
/// short to tell.
pub(crate) fn is_english(text: &str, declared: Option<&str>) -> bool {
    const ENGLISH: &str = "the and of to is are you your with for this that it be can from by or when each";
    const OTHER: &str = "der die das und ist sie mit für nicht ein eine den wird le la les des est vous une pour \
        avec dans el los las que para con una por del il di che della não uma são het een van voor och att för \
        jest się nie bir için ve yang dan untuk và của pro je se";
    const SAMPLE: usize = 400;
    let words: Vec<String> = tokens(text).take(SAMPLE).collect();
    let count = |list: &str| {
        let list: HashSet<&str> = list.split(' ').collect();
        words.iter().filter(|word| list.contains(word.as_str())).count()
    };
    let letters = || words.iter().flat_map(|word| word.chars()).filter(|c| c.is_alphabetic());
    let other_script = letters().filter(|c| *c > '\u{024f}').count();
    let (english, other) = (count(ENGLISH), count(OTHER));
    if other_script * 4 > letters().count() || other > english.max(2) {
        return false;
    }
    english > 2 || declared.is_none_or(|tag| tag.is_empty() || tag.to_ascii_lowercase().starts_with("en"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_the_sentence_that_matches() {
        assert!(sentences("Wait, e.g. a day. Go on").eq(["Wait, e.g. a day.", "Go on"]));
        let text = "Keys are free. They EXPIRE after 30 days. Ask us.\nMore";
        assert_eq!(quote(text, pattern!(r"\bexpire")).unwrap(), "They EXPIRE after 30 days.");
        assert_eq!(quote(text, pattern!(r"\bpire")), None);
        assert_eq!(shorten(&"é".repeat(300)).chars().count(), LONGEST_QUOTE + 1);
    }

    #[test]
    fn an_excerpt_cuts_no_word() {
        let text = "shelves ".repeat(200);
        for at in [0, 700, text.len()] {
            let words = excerpt(&text, at);
            assert!(words.contains('…') && tokens(&words).all(|word| word == "shelves"), "{words}");
        }
        assert_eq!(excerpt(&"é".repeat(900), 0).chars().count(), LONGEST_EXCERPT + 1);
    }

    #[test]
    fn the_words_outweigh_the_declared_language() {
        assert!(is_english("Send the key with each call to the API.", Some("de")));
        assert!(!is_english("Senden Sie den Schlüssel mit jeder Anfrage, die nicht offen ist.", Some("en")));
        assert!(!is_english("すべてのリクエストで API キーを送信します。", None));
        assert!(!is_english("Preise", Some("de-DE")));
        assert!(is_english("Pricing", None));
    }

    #[test]
    fn counts_words_in_unspaced_scripts() {
        assert_eq!(word_count("one | two"), 2);
        assert!(word_count("すべてのリクエストでキーを送信します") > 5);
    }
}
