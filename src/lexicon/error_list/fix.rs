//! The words and the grammar by which docs say what to do about an error.

use crate::formats::page::Page;
use crate::formats::text::pattern::{Pattern, pattern};
use crate::formats::text::prose::word_count;

/// Whether a heading, a column or a line announces a fix.
pub(crate) fn names_fix(text: &str) -> bool {
    pattern!(
        r"^(how to (handle|recover)|(how to |common )?(fix|solution|resolution|resolve|remedy|action|what (\w+ ){1,3}do\b|next step|best practice$|recommend|troubleshoot))"
    )
    .is_match(text)
}

/// A column is named by its last word, as in "Usual client action".
pub(super) fn heads_fixes(cell: &str) -> bool {
    names_fix(cell) || pattern!(r"\b(fix|solution|resolution|remedy|action|recovery)$").is_match(cell)
}

/// The title of a section that tells what to do about several errors, apart from the list of them.
pub(crate) fn advice_apart(page: &Page) -> Option<&str> {
    const FEWEST_LINES: usize = 3;
    let is_on_status = |line: &&str| {
        pattern!(r"\w.*\b[45]\d\d\b").is_match(line)
            && word_count(line) >= 4
            && !line.contains(['|', '{', '='])
    };
    // Whether to try again is a fix for some errors, and none for others.
    let advises_on_many = |line: &str| {
        let codes = pattern!(r"\b([45]\d\d|[a-z]+_[a-z_]+)\b").find_iter(line).count();
        pattern!(r"\| retry\?").is_match(line)
            || (codes >= FEWEST_LINES
                && !line.contains(['|', '{', '='])
                && pattern!(r"\b(fix|resend)\b").is_match(line))
    };
    let mut sections = page.sections().filter(|section| section.heading.level > 1);
    let found = sections.find(|section| {
        let labels_fix = |line: &&str| line.split_once(':').is_some_and(|(label, _)| is_label_of_fix(label));
        let is_on_handling = pattern!(r"\b(handling|retry|retries|recover)").is_match(&section.heading.text);
        (is_on_handling && section.text.lines().filter(is_on_status).count() >= FEWEST_LINES)
            || section.text.lines().filter(labels_fix).count() >= FEWEST_LINES
            || section.text.lines().any(advises_on_many)
    });
    found.map(|section| section.heading.text.as_str())
}

pub(super) fn is_label_of_fix(text: &str) -> bool {
    const LONGEST_LABEL: usize = 5;
    names_fix(text) && word_count(text) <= LONGEST_LABEL && !text.ends_with('.')
}

/// Whether a sentence opens with a bare verb and its object, whatever the verb.
pub(super) fn is_imperative(sentence: &str) -> bool {
    let opening = pattern!(r"^((?-i:[A-Z][a-z]+))( or \w+)? (the|an?|your|it|one)\b").captures(sentence);
    let is_no_verb = pattern!(
        r"(?x) ^(after|a[st]|before|because|but|by|either|for|from|i[fn]|not|often|on|once|only|or|maybe|since|so|then|until|when|while|with(in|out)?
          |\w*[^s]s|\w{2,}(ed|ing|[^p]ly))$"
    );
    opening.is_some_and(|found| !is_no_verb.is_match(&found[1]))
}

pub(super) fn advice() -> &'static Pattern {
    pattern!(
        r"(?x) [.|:;,—–-]\s+(please\s|then\s)?(check|retry|try|use|send|wait|verify|ensure|make\ssure|provide|pass|add|remove|reduce|upgrade
                  |contact|correct|fix|set|include|create|request\san?|refresh|choose|pick|supply|back\soff|slow\sdown|sign|log|move)\s
          | \b(you\s(should|must|can|need)|to\s(fix|resolve)|solution|resolution|try\sagain)\b"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_order_is_a_fix_by_its_grammar() {
        crate::lexicon::labelled::sort(
            "is_imperative",
            is_imperative,
            &["Shorten the title.", "Return or renew one first."],
            &[
                "Either the shelf is full or gone.",
                "Means the book is lent.",
                "Usually a typo.",
                "When it is late.",
            ],
        );
    }

    #[test]
    fn a_column_of_fixes_is_known_by_its_noun() {
        let (yes, no) = (["Usual client action", "Recovery", "What to do"], ["Transaction", "Cause"]);
        crate::lexicon::labelled::sort("heads_fixes", heads_fixes, &yes, &no);
    }

    #[test]
    fn advice_may_stand_apart_from_the_codes() {
        let has_advice = |under: &str| {
            let text = format!("# Errors\n## Retry rules\n{}", format!("{under}\n\n").repeat(3));
            advice_apart(&Page::from_markdown(&text, &"https://acme.example/".parse().unwrap())).is_some()
        };
        let (yes, no) = (
            [
                "Wait a while after a 429.",
                "Solution: wait.",
                "Fix and resend after too_big, no_title or no_shelf.",
            ],
            ["if status == 429: wait and go on", "Wait a while."],
        );
        crate::lexicon::labelled::sort("advice_apart", has_advice, &yes, &no);
    }
}
