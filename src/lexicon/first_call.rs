//! The request that a page of the docs shows, and what it says of the answer.

use crate::formats::docs::example::{Obstacle, examples};
use crate::formats::page::{CodeBlock, Form, Page, Statement};
use crate::formats::text::pattern::{Pattern, pattern};
use crate::formats::text::prose::{excerpt, shorten};

/// The part of a program that makes the call, which may stand far below its imports.
pub(crate) fn call_in(block: &CodeBlock) -> String {
    let on_client = || pattern!(r"(=|await) \w+(\.\w+)+\(").find_iter(&block.text).last();
    let call = by_hand().find(&block.text).or_else(|| by_program().find(&block.text)).or_else(on_client);
    excerpt(&block.text, call.map_or(0, |call| call.end()))
}

fn by_hand() -> &'static Pattern {
    pattern!(r#"\bcurl(\.exe)? +([-\\'"$<{]|\S*[/:])|(?m)^(?-i:GET|POST|PUT|PATCH|DELETE) \S"#)
}

fn by_program() -> &'static Pattern {
    pattern!(
        r"(?x) \b(fetch|axios|requests|httpx|urlopen|http|client|api|sdk)(\.\w+)*\(  | \w\.\w+\.(create|list|get|retrieve|send|search|query)\w*\(
          | \bmcp\sadd\b | mcpServers | tools/call | \bInvoke-RestMethod\b | (?m)^(\$\s)?https?\s+(GET|POST|\S*[:/.])"
    )
}

/// The code blocks that make a call: by curl, as HTTP, in a program, or by connecting an MCP client.
pub(crate) fn requests(page: &Page) -> Vec<&CodeBlock> {
    const MOST_CLIENTS: usize = 8;
    let has_whole_example =
        examples(page).iter().any(|example| example.obstacle != Some(Obstacle::BrokenQuoting));
    let installs = pattern!(r"\|\s*(sudo\s+)?(ba|z)?sh\b|\w/[\w./-]*\.(sh|zip|t?gz)\b");
    // An SDK's client has any name, and is known by the key that it is made with.
    let is_made = pattern!(
        r"(\w+) = (?:await |new )?[\w.]+\([\s{]*\w*(?:key|token|secret)\s*[=:]|\bwith [\w.]+\(\s*\w*(?:key|token|secret)=[^:]*\) as (\w+):"
    );
    let clients: Vec<&str> = (page.code.iter().filter_map(|block| is_made.captures(&block.text)))
        .filter_map(|made| Some(made.get(1).or(made.get(2))?.as_str()))
        .take(MOST_CLIENTS)
        .collect();
    let makes_call = |block: &&CodeBlock| {
        (has_whole_example && by_hand().is_match(&block.text) && !installs.is_match(&block.text))
            || pattern!(r"(?m)^(?-i:GET) https?://").is_match(&block.text)
            || by_program().is_match(&block.text)
            || clients.iter().any(|client| block.text.contains(&format!(" {client}.")))
    };
    // A step of OAuth is how one gets a credential, and no first call.
    let is_other = |block: &CodeBlock| pattern!(r"/oauth2?/").is_match(&block.text) || is_prompt(block);
    page.code.iter().filter(makes_call).filter(|block| !is_other(block)).collect()
}

/// Code that names the product and calls something, or runs its command: an SDK or a CLI that no rule knows.
pub(crate) fn use_of_product<'p>(page: &'p Page, names: &[String]) -> Option<&'p CodeBlock> {
    let uses_it = |line: &str| {
        let lower = line.to_lowercase();
        let command = lower.trim_start_matches(['$', ' ']).trim_start_matches("sudo ");
        let is_call = pattern!(r"\w\.\w+\(").is_match(line);
        names
            .iter()
            .any(|name| command.starts_with(name.as_str()) || (is_call && lower.contains(name.as_str())))
    };
    let imports_it = |block: &CodeBlock| {
        let mut imports =
            block.text.lines().filter(|line| pattern!(r"^\s*(import|from|use)\b|require\(").is_match(line));
        imports.any(|line| names.iter().any(|name| line.to_lowercase().contains(name.as_str())))
    };
    page.code
        .iter()
        .find(|block| block.text.lines().any(uses_it) || (imports_it(block) && block.text.contains('(')))
}

/// Text to paste into an assistant. Its calls stand in backticks, within sentences.
fn is_prompt(block: &CodeBlock) -> bool {
    let outside = pattern!(r"\w `[^`\n]+`").replace_all(&block.text, "");
    by_program().is_match(&block.text) && !by_program().is_match(&outside) && !by_hand().is_match(&outside)
}

/// What the page shows or tells of the answer, soon after the request. Data further down is about something else.
pub(crate) fn answer(page: &Page, request: &CodeBlock) -> Option<String> {
    const MOST_STATEMENTS_BETWEEN: usize = 8;
    let told = pattern!(
        r"\b(you( should| will|.ll) (see|get|receive)|expected (output|response|result)|(response|answer|output) (is|has|holds|looks|contains|should|will)|(return(s|ing)|(call|request|endpoint)s return) (an?|the|\d{3})|responds with|prints|20\d (response|status))\b|^returns \w|^(the|a successful) (response|answer|output|result) \w+s\b"
    );
    // "It returns the answer" tells nothing of it.
    let is_empty = pattern!(r"\b(the|an?) (answer|response|result)\W*$");
    let announces = pattern!(r"respon|answer|output|result|return|\bback\b|\b(see|get|gives?)\b");
    let is_data = |text: &str| {
        pattern!(r#"^\s*(\{|\[\s*[{\["\d\]]|HTTP/\d)"#).is_match(text) && !text.contains("mcpServers")
    };
    let after = page.statements().into_iter().filter(|statement| statement.offset > request.offset);
    // The same request in other languages comes first.
    let is_twin = |it: &Statement<'_>| it.form == Form::Code && !is_data(it.text);
    let after: Vec<_> = after.skip_while(is_twin).take(MOST_STATEMENTS_BETWEEN).collect();
    let shown = after.iter().enumerate().find(|(at, statement)| {
        let mut between = after[..*at].iter().filter(|it| it.form != Form::Code).peekable();
        statement.form == Form::Code
            && is_data(statement.text)
            && !pattern!(r#"^\W*error"\s*:\s*[{"]"#).is_match(statement.text)
            && (between.peek().is_none() || between.any(|it| announces.is_match(it.text)))
    });
    let said =
        || {
            let tells = |it: &Statement<'_>| {
                it.form == Form::Prose
                    && told.is_match(it.text)
                    && !it.text.contains(" | ")
                    && !is_of_failure(it.text)
                    && (it.text.ends_with(':') || !is_empty.is_match(it.text))
            };
            let at = after.iter().position(tells)?;
            // A colon only announces the answer.
            let next = after.get(at + 1).filter(|_| after[at].text.ends_with(':'));
            Some(next.map_or_else(
                || after[at].text.to_owned(),
                |next| format!("{} {}", after[at].text, next.text),
            ))
        };
    let in_same_block = || {
        pattern!(r"(?m)^((#|//)\s*((=>|returns?|response):?\s*)?[{\[]|HTTP/\d|(print|console\.log)\(.*\);? +(#|//) *(=> *)?[\x22\d{\[])(?s:.*)")
            .find(&request.text)
            .map(|it| it.as_str())
    };
    shown.map(|(_, it)| it.text).or_else(in_same_block).map(shorten).or_else(|| Some(shorten(&said()?)))
}

/// A sentence anywhere after the request that may tell of its answer in other words.
pub(crate) fn mention_of_answer<'p>(page: &'p Page, request: &CodeBlock) -> Option<Statement<'p>> {
    let may_tell = pattern!(
        r"\b(responses? (\w+ ){0,2}(includes?|contains?|with|ha(s|ve))|(example|sample) (response|output)|20\d (response|status))\b"
    );
    page.statements().into_iter().find(|it| {
        it.offset > request.offset
            && it.form != Form::Code
            && may_tell.is_match(it.text)
            && !is_of_failure(it.text)
    })
}

fn is_of_failure(text: &str) -> bool {
    pattern!(r"\b[45]\d\d\b|\berrors?\b").is_match(text)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lexicon::labelled::sort;

    const CALL: &str = "```\ncurl https://api.acme.example/v1/shelves\n```\n";

    fn page(markdown: &str) -> Page {
        Page::from_markdown(markdown, &"https://acme.example/docs".parse().unwrap())
    }

    #[test]
    fn a_call_is_told_from_other_code() {
        sort(
            "requests",
            |it| !requests(&page(&format!("```\n{it}\n```"))).is_empty(),
            &[
                "curl https://api.acme.example/v1/shelves",
                "shelves = client.shelves.list()",
                "GET https://api.acme.example/v1/a?key=<your key>",
            ],
            &["curl https://acme.example/install.sh | sh", "pip install acme"],
        );
        sort(
            "use_of_product",
            |it| use_of_product(&page(&format!("```\n{it}\n```")), &["acme".to_owned()]).is_some(),
            &["$ acme shelves add", "Acme.init(key)", "from acme import Desk\nDesk().open()"],
            &["pip install acme", "import acme", "os.getenv(name)"],
        );
    }

    #[test]
    fn an_answer_is_told_from_other_data_after_the_call() {
        let after_call = |text: &str| page(&format!("{CALL}{text}"));
        let in_other_languages =
            format!("{}```\n{{\"shelves\": []}}\n```", "```\nlist(shelves)\n```\n".repeat(9));
        sort(
            "answer",
            |it| answer(&after_call(it), &after_call(it).code[0]).is_some(),
            &["```\n[{\"id\": 1}]\n```", "Both calls return a shelf.", &in_other_languages],
            &[
                "```\n[servers.acme]\nport = 1\n```",
                "```\n{\"error\": \"no key\"}\n```",
                "It returns the answer.",
            ],
        );
        sort(
            "mention_of_answer",
            |it| mention_of_answer(&after_call(it), &after_call(it).code[0]).is_some(),
            &["Responses also include each shelf's size."],
            &["A 401 response has a reason.", "Read on for more."],
        );
    }
}
