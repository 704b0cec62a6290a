//! The wide net under the rules for clauses. It catches what they cannot parse, and only ever finds a doubt.

use super::clause::{between, mentions, middle, opening};
use crate::formats::text::pattern::{Pattern, pattern};

/// Words at most this many bytes apart may be about each other.
const NEAR: usize = 50;

/// The place of words that may ban accounts that software makes.
pub(super) fn doubt_in(sentence: &str, is_forbidden: bool) -> Option<usize> {
    let for_humans = asks_for_a_human(sentence, is_forbidden);
    if for_humans.is_some() || !is_forbidden {
        return for_humans;
    }
    bars_software_from_starting(sentence).or_else(|| bars_an_unknown_means(sentence))
}

fn asks_for_a_human(sentence: &str, is_forbidden: bool) -> Option<usize> {
    let demands =
        pattern!(r"\b(only|solely|exclusively|must|requires?|confirm|represent)\b").is_match(sentence);
    let is_of_other_things =
        pattern!(r"\bhuman\W(rights|traffick|resources|review|readable|life|error|subject)")
            .is_match(sentence);
    let admits_software = pattern!(
        r"\b(agents?|bots?|software) (may|can|are (welcome|allowed|permitted)) (\w+ )?(to|create|open|register|sign)\b"
    );
    if !(is_forbidden || demands)
        || is_of_other_things
        || (!is_forbidden && admits_software.is_match(sentence))
    {
        return None;
    }
    let human = pattern!(r"\bhumans?\b|\ba person\W+(and )?not\b");
    let alone = pattern!(r"\b(solely|only|exclusively) (for|to) human|\bnatural persons only\b");
    (alone.find(sentence).map(|found| found.start()))
        .or_else(|| near(sentence, human, opening()))
        .or_else(|| near(sentence, human, pattern!(r"\baccounts?\b")))
}

/// Looser words for software than the rules take, or looser words for opening an account.
fn bars_software_from_starting(sentence: &str) -> Option<usize> {
    let loose = pattern!(
        r"\b(an|by|from|with|using|any) (?-i:AI)\b|\bartificial intelligence|\bautonomous|\bmachine account|\bcomputer.generated"
    );
    let plain = pattern!(r"\b(ro)?bots?\b|\ba script\b|\bautomat(e|ed (process|means))\b");
    let starting = pattern!(
        r"\bonboard|\b(start|creat|apply|set up)\w* (\w+ ){0,3}(trial|login|workspace|api key)|\bworkspaces?\b.{0,20}\b(created|set up)"
    );
    near(sentence, loose, opening()).or_else(|| near(sentence, plain, starting))
}

/// Who may not open an account, or with what, is not known to be a person or a false identity. Software has more
/// names than those do.
fn bars_an_unknown_means(sentence: &str) -> Option<usize> {
    let forms = [
        pattern!(
            r"\b(?:use|for an?) (?<it>(?:[\w-]+ ){1,5})to (?:create|open|register|sign up)(?: for)?(?: (?:an? )?accounts?\b|\.)"
        ),
        pattern!(
            r"\baccounts? (?:created|registered|opened) (?:by|using|through|via) (?<it>(?:[\w-]+ ){1,4})"
        ),
        pattern!(
            r"\b(?:create|open|make|register) (?:accounts with|(?:an )?accounts? (?:with an?|using|via|through)) (?<it>[\w -]{1,40})"
        ),
        pattern!(r"\baccount must be (?:created|registered|opened|set up) by .*\bnot by (?<it>[\w -]{1,40})"),
        pattern!(
            r"^(?<it>(?:[\w-]+ ){1,4})(?:may not|must not|cannot) (?:register|sign up|(?:create|open) (?:an )?account)"
        ),
    ];
    let ordinary = pattern!(
        r"(?x) \b(you|your|we|they|users?|persons?|people|individuals?|minors?|child(ren)?|anyone|someone|customers?|members?|residents?|employees?
          |false|fake|name|identity|information|e-?mail|address|number|another|other|third|this|these|the\s(services?|site))\b"
    );
    let mut means = forms.iter().filter_map(|form| form.captures(sentence)?.name("it"));
    means.find(|means| !ordinary.is_match(means.as_str())).map(|means| means.start())
}

/// The middle of the first pair of mentions that are near each other.
fn near(sentence: &str, one: &Pattern, other: &Pattern) -> Option<usize> {
    let others = mentions(other, sentence);
    mentions(one, sentence).iter().find_map(|first| {
        let second = others.iter().find(|second| between(sentence, first, second).len() <= NEAR)?;
        Some(middle(first, second))
    })
}
