//! What a page shows or tells of the answer to its request.

use crate::formats::page::{CodeBlock, Form, Page, Statement};
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::{shorten, word_count};
use crate::lexicon::framing::closes_page;

const MOST_REQUESTS: usize = 50;

/// The answer itself or else a sentence on it, soon after a request. Data further down is about something else.
pub(crate) fn answer(page: &Page, requests: &[&CodeBlock]) -> Option<String> {
    let (statements, requests) = (page.statements(), &requests[..requests.len().min(MOST_REQUESTS)]);
    let as_data = |request: &&CodeBlock| {
        shown(&soon_after(&statements, request)).or_else(|| in_comment(request)).map(shorten)
    };
    // The paragraph that leads up to a request may tell what it gives, too.
    let in_words = |request: &&CodeBlock| {
        let before = &statements[..statements.partition_point(|it| it.offset < request.offset)];
        let lead_in = before.chunk_by(|a, b| a.offset == b.offset).next_back();
        told(&soon_after(&statements, request)).or_else(|| told(lead_in?))
    };
    requests.iter().find_map(as_data).or_else(|| requests.iter().find_map(in_words))
}

/// The same request in other languages, and the labels of their tabs, add no distance.
fn soon_after<'p>(statements: &[Statement<'p>], request: &CodeBlock) -> Vec<Statement<'p>> {
    const MOST_SENTENCES: usize = 8;
    const MOST_STATEMENTS: usize = 60;
    const LONGEST_LABEL: usize = 2;
    let mut sentences = 0;
    let is_near = |statement: &Statement<'_>| {
        sentences += usize::from(statement.form != Form::Code && word_count(statement.text) > LONGEST_LABEL);
        sentences <= MOST_SENTENCES
    };
    steps_after(statements, request).take(MOST_STATEMENTS).take_while(is_near).collect()
}

/// What follows the request, without the pointers to other pages.
fn steps_after<'p>(statements: &[Statement<'p>], request: &CodeBlock) -> impl Iterator<Item = Statement<'p>> {
    let after = &statements[statements.partition_point(|statement| statement.offset <= request.offset)..];
    after.iter().copied().filter(|statement| !closes_page(statement))
}

fn is_data(statement: &Statement<'_>) -> bool {
    statement.form == Form::Code
        && pattern!(r#"^\s*(\{|\[\s*[{\["\d\]]|HTTP/\d)"#).is_match(statement.text)
        && !pattern!(r#"servers"|^\W*error"\s*:\s*[{"]"#).is_match(statement.text)
}

fn shown<'p>(after: &[Statement<'p>]) -> Option<&'p str> {
    let announces = pattern!(r"respon|answer|output|result|return|\bback\b|\b(see|get|gives?)\b");
    let names_output = pattern!(r"^\W*((example|sample|expected) )?(response|output|result)\W*$");
    let is_answer = |(at, statement): &(usize, &Statement<'_>)| {
        let mut between = after[..*at].iter().filter(|it| it.form != Form::Code).peekable();
        let is_labelled = after[..*at].last().is_some_and(|label| names_output.is_match(label.text));
        (is_labelled && statement.form == Form::Code)
            || (is_data(statement)
                && (between.peek().is_none() || between.any(|it| announces.is_match(it.text))))
    };
    after.iter().enumerate().find(is_answer).map(|(_, statement)| statement.text)
}

fn in_comment(request: &CodeBlock) -> Option<&str> {
    let comment = pattern!(
        r"(?mx) ^( (\#|//)\s*( ((=>|returns?|response):?\s*)?[{\[] | (=>|→|(output|response):)\s*\S ) | HTTP/\d
          | (print|console\.log)\(.*\);?\ +(\#|//)\ *(=>\ *)?[\x22\d{\[] ) (?s:.*)"
    );
    comment.find(&request.text).map(|it| it.as_str())
}

fn told(after: &[Statement<'_>]) -> Option<String> {
    let telling = pattern!(
        r"\b(you(( should| will|.ll) (see|get|receive)| get back)|expected (output|response|result)|(response|answer|output) (is|has|holds|looks|contains|should|will)|^responses (include|contain)|(return(s|ing)( \w+ly)?( with)?|(call|request|endpoint)s return) (an?|the|\d{3})|(responds|comes back( \w+)?) with|(it|this|which) prints|20\d (response|status))\b|^returns \w|^(the|a successful) (response|answer|output|result) \w+s\b"
    );
    // "It returns the answer" tells nothing of it.
    let is_empty = pattern!(r"\b(the|an?) (answer|response|result)\W*$");
    let tells = |it: &Statement<'_>| {
        it.form == Form::Prose
            && telling.is_match(it.text)
            && !it.text.contains(" | ")
            && !is_of_failure(it.text)
            && (it.text.ends_with(':') || !is_empty.is_match(it.text))
    };
    let at = after.iter().position(tells)?;
    let (sentence, rest) = (after[at].text, &after[at + 1..]);
    // A colon only announces the answer.
    let next = if sentence.ends_with(':') { Some(rest.first()?) } else { rest.iter().find(|it| is_data(it)) };
    Some(shorten(&next.map_or_else(|| sentence.to_owned(), |next| format!("{sentence} … {}", next.text))))
}

/// Anything after the request that may show or tell its outcome in a way that no rule knows.
pub(crate) fn mention_of_answer<'p>(page: &'p Page, request: &CodeBlock) -> Option<Statement<'p>> {
    let may_tell = pattern!(
        r"\b(responses?|responds|result(s|ing)?|output\W*$|returns|prints|appears?|comes? back|you( should| will| can|.ll) (\w+ )?(see|get|receive))\b"
    );
    steps_after(&page.statements(), request).find(|it| {
        is_data(it) || (it.form == Form::Prose && may_tell.is_match(it.text) && !is_of_failure(it.text))
    })
}

fn is_of_failure(text: &str) -> bool {
    pattern!(r"\b[45]\d\d\b|\berrors?\b|\bnot (get|receive)\b").is_match(text)
}

#[cfg(test)]
mod tests {
    use super::super::page;
    use super::*;
    use crate::lexicon::labelled::sort;

    fn after_call(text: &str) -> Page {
        page(&format!("```\ncurl https://api.acme.example/v1/shelves\n```\n{text}"))
    }

    fn answer_in(text: &str) -> Option<String> {
        answer(&after_call(text), &[&after_call(text).code[0]])
    }

    #[test]
    fn an_answer_is_told_from_other_data_after_the_call() {
        let in_tabs = format!("{}Result\n```\n3 shelves\n```", "Ruby\n```\nlist(shelves)\n```\n".repeat(9));
        sort(
            "answer",
            |it| answer_in(it).is_some(),
            &["```\n[{\"id\": 1}]\n```", "Both calls return a shelf.", &in_tabs],
            &[
                "```\n[servers.acme]\nport = 1\n```",
                "```\n{\"error\": \"no key\"}\n```",
                "It returns the answer.",
                "You should see this:",
                "## Next steps\nThe other call returns a loan.",
            ],
        );
        sort(
            "mention_of_answer",
            |it| mention_of_answer(&after_call(it), &after_call(it).code[0]).is_some(),
            &[
                "Responses also include each shelf's size.",
                "The new shelf appears on your desk.",
                "Then:\n```\n{}\n```",
            ],
            &[
                "A 401 response has a reason.",
                "Read on for more.",
                "## Next steps\nPage through the results.",
            ],
        );
    }

    #[test]
    fn an_answer_may_be_a_comment_on_the_call() {
        let page = page("```\ncurl https://api.acme.example/v1/ping\n# → pong\n```");
        assert_eq!(answer(&page, &[&page.code[0]]).unwrap(), "# → pong");
    }
}
