//! What a product's terms of service say about software that opens or uses an account.
//!
//! Any clause that has software near the opening of an account is at least doubtful, unless it plainly allows that.

mod clause;
mod links;
mod net;

pub(crate) use self::links::{Naming, is_policy};
use crate::formats::page::Page;
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::{excerpt, sentences};

/// How far a sentence of the terms goes, mildest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    /// Scraping, spam or load: what no product wants, from a person or from software.
    Scraping,
    /// Any use of the service by software.
    AutomatedUse,
    /// It speaks of software and of opening accounts, and a person must say what it means.
    Doubtful,
    /// Accounts made by software.
    Accounts,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Ban {
    pub reach: Reach,
    /// The words that matter, after those that forbid them if these stand elsewhere.
    pub sentence: String,
}

/// The furthest-reaching ban on the page.
pub(crate) fn strictest_ban(page: &Page) -> Option<Ban> {
    let mut strictest: Option<Ban> = None;
    // "You may not:" forbids each item of the list below it.
    let (mut lead_in, mut lead_in_depth) = (None, 0);
    for (depth, line) in page.nested_lines() {
        let is_below = lead_in.is_some() && depth > lead_in_depth;
        if !is_below && (depth < lead_in_depth || !is_list_item(line)) {
            lead_in = None;
        }
        let mut forbidding = None;
        for sentence in sentences(line) {
            let inherited = if refers_back(sentence) { forbidding.or(lead_in) } else { lead_in };
            let inherited = if forbids(sentence)
                || pattern!(r#"^(we|our)\b|^["“][^"”]+["”] means\b"#).is_match(sentence)
            {
                None
            } else {
                inherited
            };
            if let Some(ban) = ban_or_doubt_in(sentence, inherited)
                && strictest.as_ref().is_none_or(|known| known.reach < ban.reach)
            {
                strictest = Some(ban);
            }
            if forbids(sentence) {
                forbidding = Some(sentence);
            }
        }
        if opens_list(line) && forbidding.is_some() && !is_below {
            (lead_in, lead_in_depth) = (forbidding, depth);
        }
    }
    strictest
}

fn ban_or_doubt_in(sentence: &str, inherited: Option<&str>) -> Option<Ban> {
    let ban = ban_in(sentence, inherited);
    if ban.as_ref().is_some_and(|ban| ban.reach >= Reach::Doubtful) {
        return ban;
    }
    let doubt = net::doubt_in(sentence, inherited.is_some() || forbids(sentence));
    doubt.map(|at| Ban { reach: Reach::Doubtful, sentence: excerpt(sentence, at) }).or(ban)
}

/// `inherited` is the earlier sentence that forbids what this one names.
fn ban_in(sentence: &str, inherited: Option<&str>) -> Option<Ban> {
    if !clause::is_of_interest(sentence) {
        // "You may not use a bot to:" and each of its items are one sentence.
        let lead_in = inherited?.strip_suffix(':').filter(|lead_in| clause::is_of_interest(lead_in))?;
        return ban_in(&format!("{lead_in} {sentence}"), None).filter(|ban| ban.reach >= Reach::Doubtful);
    }
    let is_forbidden = inherited.is_some() || forbids(sentence);
    let clauses = pattern!(r";|\s\(?([a-z]|[ivx]{1,4}|\d{1,2})\)\s").split(sentence);
    let reaches = clauses.filter_map(|text| Some((clause::reach_of(text, is_forbidden)?, text)));
    let ((reach, at), text) = reaches.max_by_key(|((reach, _), _)| *reach)?;
    let spares_the_api =
        pattern!(r"\b(except|other than|unless|outside|apart from)\b.*\b(apis?|interfaces?|mcp)\b");
    let reach = if reach == Reach::AutomatedUse && spares_the_api.is_match(sentence) {
        Reach::Scraping
    } else {
        reach
    };
    let at = sentence.find(text).unwrap_or_default() + at;
    let lead_in = inherited.map(|words| excerpt(words, words.len()) + " ").unwrap_or_default();
    Some(Ban { reach, sentence: lead_in + &excerpt(sentence, at) })
}

fn forbids(sentence: &str) -> bool {
    let forbidding = pattern!(
        r"(?x) \b(may|must|shall|should|will|would|can|do)\s?not\b | \b(won|can|don|mustn|shouldn).t\b | \bnot\sto\b
          | \b(may|must|shall|will|agrees?)\b[^.]{0,30}\b(not|never|neither)\b | ^\W*(never|no)\b | \bmust\b.*\b(yourself|not\sby)\b | \bno\s\w+(\s\w+)?\s(may|shall)\b
          | \b(not|\w+n['’]t)\s(be\s)?(permit|allow|authori[sz]|eligible|accept|tolerat|entitled) | \bno\sright\b
          | \b(prohibit|forbid|disallow|refrain|ineligible|invalid\b|void\b|bann?(ed|s)?\b|barred\b)
          | \b(is|are|constitutes?)\s(an?\s)?(\w+\s)?(unauthori[sz]ed|violation|breach|misuse) | \b(violates?|against)\s(these|this|our)\b
          | \b(will|may|shall)\sbe\s(\w+\s)?(terminated|deleted|closed|removed|suspended|cancel+ed|rejected)
          | \bwe\s(\w+\s){0,4}(terminate|delete|close|remove|suspend|reject)\b"
    );
    // These negations ban nothing, and leave any other in the sentence standing.
    let harmless = pattern!(
        r"(\bnot|n[o'’]t|\bnothing\b[^.]{0,40})\s(prohibit|forbid|ban|prevent|restrict)|\bnot (be )?(held )?(liable|responsible)"
    );
    if harmless.is_match(sentence) {
        return forbidding.is_match(&harmless.replace_all(sentence, ""));
    }
    forbidding.is_match(sentence)
}

/// Whether a sentence spells out the one before it.
fn refers_back(sentence: &str) -> bool {
    pattern!(r"^\W*((this|that|these|such|it)\b.{0,40}\b(includ|cover|mean|appl|extend)|for (example|instance)|examples?\b|in particular)")
        .is_match(sentence)
}

/// Whether a list may follow: after a colon, an unfinished sentence or a heading.
fn opens_list(line: &str) -> bool {
    let points_ahead = pattern!(r"\bfollowing\b|\b(listed|\w+s) below\b");
    !line.ends_with(['.', ';', ',']) || points_ahead.is_match(line)
}

/// Many lists are plain paragraphs. An item goes on from its lead-in. A line with a subject of its own ends the list.
fn is_list_item(line: &str) -> bool {
    let has_subject = pattern!(
        r"^[\d.\s]*(?-i:(You|Your|We|Our|The|This|These|It|If|When|Where|Each|All|Some|There|Nothing|For|In)\b|[A-Z]\w+( \w+)? (is|are|may|will|can|has|shall|reserves|uses|runs)\b)|^\W[\w ]+\W+means\b"
    );
    !has_subject.is_match(line)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lexicon::labelled::score;

    /// Each line is a paragraph, or an item if it starts with a dash.
    fn ban_of(text: &str) -> Option<Ban> {
        strictest_ban(&Page::from_markdown(
            &text.replace('\n', "\n\n"),
            &"https://a.example/".parse().unwrap(),
        ))
    }

    #[test]
    fn sorts_terms_by_their_reach() {
        score("terms", include_str!("examples.yaml"), |text| ban_of(text).map(|ban| ban.reach));
    }

    #[test]
    fn the_quote_holds_the_lead_in_and_the_words_that_matter() {
        let ban = ban_of("You may not:\nresell it\nregister an account with a bot\n").unwrap();
        assert_eq!(ban.sentence, "You may not: register an account with a bot");
        let long =
            format!("You agree not to {} sign up by automated means.", "resell the service; ".repeat(30));
        assert!(ban_of(&long).unwrap().sentence.ends_with("sign up by automated means."));
    }
}
