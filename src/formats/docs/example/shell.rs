//! Splits a block of shell into commands, as far as is needed to find its curl calls.

use std::collections::HashMap;

use super::{Example, Obstacle, curl};
use crate::formats::text::pattern::pattern;

/// The curl calls in `block`, and what follows the last of them, which may be its output.
///
/// `variables` carries the addresses that the page has assigned so far, as in `export API=https://…`.
pub(super) fn requests(block: &str, variables: &mut HashMap<String, String>) -> (Vec<Example>, String) {
    let mut found = Vec::new();
    let mut output = "";
    let mut rest = block;
    while !rest.is_empty() {
        let start =
            pattern!(r"^[ \t]*(?:[$>%][ \t]+)?(?:(?:export\s+)?\w+=\x22?\$\(\s*)?(?-i:curl)(?:\.exe)?\s")
                .find(rest);
        if let Some(start) = start {
            let (command, after) = take_command(rest.get(start.end()..).unwrap_or_default());
            let (input, after) = take_here_document(&command, after);
            found.extend(request(&expand(&command, variables), input));
            (rest, output) = (after, after);
        } else {
            let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
            let assignment =
                pattern!(r#"^\s*(?:\$\s+)?(?:export\s+)?(\w+)=["']?(https?://[^\s"']+)"#).captures(line);
            variables.extend(assignment.map(|found| (found[1].to_owned(), found[2].to_owned())));
            rest = after;
        }
    }
    (found, output.to_owned())
}

fn request(arguments: &str, input: Option<&str>) -> Option<Example> {
    let arguments = pattern!(r#"<<-?\s*["']?\w+["']?"#).replace(arguments, "");
    // A placeholder such as `<your key>` is one word to the reader, though not to a shell.
    let arguments = pattern!(r"<[a-z][\w -]*>")
        .replace_all(&arguments, |found: &regex::Captures<'_>| found[0].replace(' ', "_"));
    let Some(words) = shlex::split(&arguments) else {
        let loose: Vec<String> =
            arguments.split_whitespace().map(|word| word.replace(['"', '\''], "")).collect();
        return Some(Example { obstacle: Some(Obstacle::BrokenQuoting), ..curl::parse(&loose, None)? });
    };
    let mut example = curl::parse(&words, input)?;
    if arguments.contains("$(") {
        example.obstacle = Some(Obstacle::LocalInput);
    }
    Some(example)
}

/// The text up to the end of the command, with continued lines joined, and the lines after it.
fn take_command(text: &str) -> (String, &str) {
    let mut command = String::new();
    let mut quote = None;
    let mut rest = text;
    while let Some(c) = rest.chars().next() {
        let continuation = (quote != Some('\'') && matches!(c, '\\' | '^' | '`'))
            .then(|| pattern!(r"^[\\^`][ \t]*\n(> )?").find(rest))
            .flatten();
        if let Some(continuation) = continuation {
            rest = rest.get(continuation.end()..).unwrap_or_default();
            continue;
        }
        let after_space = command.ends_with([' ', '\t']);
        let in_substitution = || command.contains("$(");
        let ends = matches!(c, '\n' | '|' | ';') || (after_space && matches!(c, '&' | '>' | '#'));
        if quote.is_none() && (ends || (c == ')' && !in_substitution())) {
            return (command, rest.split_once('\n').map_or("", |(_, after)| after));
        }
        match (quote, c) {
            (None, '"' | '\'') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            _ => {}
        }
        let mut chars = rest.chars();
        command.extend(chars.by_ref().take(if c == '\\' && quote != Some('\'') { 2 } else { 1 }));
        rest = chars.as_str();
    }
    (command, "")
}

fn take_here_document<'a>(command: &str, after: &'a str) -> (Option<&'a str>, &'a str) {
    let marker = pattern!(r#"<<-?\s*["']?(\w+)"#).captures(command);
    match marker.and_then(|marker| after.split_once(&format!("\n{}", &marker[1]))) {
        Some((document, rest)) => (Some(document), rest),
        None => (None, after),
    }
}

fn expand(command: &str, variables: &HashMap<String, String>) -> String {
    let expanded = pattern!(r"\$(?:\{(\w+)\}|(\w+))").replace_all(command, |found: &regex::Captures<'_>| {
        let value = found.get(1).or(found.get(2)).and_then(|name| variables.get(name.as_str()));
        value.map_or(&found[0], String::as_str).to_owned()
    });
    expanded.into_owned()
}
