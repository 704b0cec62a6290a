//! Signs that a statement is not the plain telling of how things are.

use crate::formats::page::Statement;
use crate::formats::text::pattern::pattern;

/// Whether the sentence only says what a page is about.
pub(crate) fn announces(text: &str) -> bool {
    pattern!(r"^(learn|find out|understand|see how|(in )?this (guide|page|section|article|document|walks)\b|you.ll (find|[^,]+,[^,]+, and)|(\w+, ){2,}(and|or) \w)")
        .is_match(text)
}

/// Whether the sentence is about an exception or another time, and so a poor one to quote for the rule.
pub(crate) fn is_hedged(text: &str) -> bool {
    pattern!(r"\b(still|even|cannot|regardless|unless|instead of|previous|older|legacy|existing|because|[45]\d\d)\b").is_match(text)
}

/// Whether the sentence says what to check after a failure.
pub(crate) fn is_check(text: &str) -> bool {
    pattern!(r"(^|[:,] )(verify|check|ensure|make sure|confirm) (that|if|whether|your|the)\b").is_match(text)
        && !text.contains("GET ")
}

/// Whether the statement is, or stands under, the title of the pointers to other pages that end a guide.
pub(crate) fn closes_page(statement: &Statement<'_>) -> bool {
    let title =
        pattern!(r"^\W*(next( steps?)?|what(.s| to do) next|related( \w+)?|see also|further reading)\W*$");
    title.is_match(statement.heading) || title.is_match(statement.text)
}

/// Whether the words say where or by what means something is done: a screen, a control, an address, a call or a person.
pub(crate) fn names_means(text: &str) -> bool {
    pattern!(
        r"(?x) \b(dashboard|settings|console|portal|page|screen|tab|menu|button|icon|click\w*|press|select|navigate|go\sto|visit|contact\w*|cli|command|run|curl|endpoint|(?-i:DELETE|POST))\b
          | [→>›] | :// | \w@\w | \w\.(com|io|ai|dev|co|app)\b | \b(from|in|on|at|under|via|through|by|using)\s((the|your|our)\s\w|(?-i:[A-Z])|\w+ing\b)"
    )
    .is_match(text)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::page::Form;
    use crate::lexicon::labelled::sort;

    #[test]
    fn a_plain_sentence_is_told_from_one_that_frames_it() {
        let plain = ["A key opens every shelf."];
        sort("announces", announces, &["Learn how keys work."], &plain);
        sort("is_hedged", is_hedged, &["Older keys still open every shelf."], &plain);
        sort(
            "is_check",
            is_check,
            &["If it fails, check that the key is live."],
            &["Check your usage with GET /desk."],
        );
        sort(
            "names_means",
            names_means,
            &["Get a key from the front desk.", "Shelves → Keys", "Ask keys@acme.example for one."],
            &["Get your API key and start in minutes.", "Keys can be revoked at any time."],
        );
        let stands_under =
            |heading: &str| closes_page(&Statement { text: plain[0], form: Form::Prose, heading, offset: 0 });
        sort("closes_page", stands_under, &["Next steps", "See also"], &["The next page of results"]);
    }
}
