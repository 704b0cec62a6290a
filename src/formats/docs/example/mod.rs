//! The curl and raw HTTP examples of a docs page, read into plain requests. Nothing here runs a shell.

mod answer;
mod curl;
pub(crate) mod placeholder;
mod raw;
mod shell;

use std::collections::HashMap;

pub(crate) use answer::Answer;

use crate::formats::page::Page;

/// One request that a page shows, with its placeholders still in it.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Example {
    pub method: String,
    /// As written: it may be relative, or start with a placeholder.
    pub url: String,
    pub headers: Vec<(String, String)>,
    /// `name:password`, for Basic authentication.
    pub user: Option<String>,
    pub body: Option<String>,
    /// Why it cannot be sent as it stands.
    pub obstacle: Option<Obstacle>,
    /// The answer that the page shows for it.
    pub answer: Option<Answer>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Obstacle {
    /// It needs a file or the output of another program. That is no fault of the docs.
    LocalInput,
    /// A shell would reject it.
    BrokenQuoting,
}

impl Example {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(sent, _)| sent.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }
}

/// The examples of `page`, in order.
pub(crate) fn examples(page: &Page) -> Vec<Example> {
    let mut variables = HashMap::new();
    let mut found: Vec<Example> = Vec::new();
    // The examples from this index on stand in the current section and have no answer yet.
    let mut waiting = 0;
    let mut read_to = 0;
    for block in &page.code {
        let later = &page.headings[page.headings.partition_point(|heading| heading.offset < read_to)..];
        let mut passed = later.iter().take_while(|heading| heading.offset < block.offset);
        if passed.any(|heading| !answer::is_announced_by(&heading.text)) {
            waiting = found.len();
        }
        let lead_in = page.text.get(read_to..block.offset).unwrap_or_default();
        read_to = block.offset + block.text.len();
        let (requests, output) = match raw::parse(&block.text) {
            Some((request, output)) => (vec![request], output.to_owned()),
            None => shell::requests(&block.text, &mut variables),
        };
        let answer = if requests.is_empty() {
            Answer::parse(&block.text, lead_in)
        } else {
            Answer::parse(&output, "")
        };
        found.extend(requests);
        if let (Some(answer), Some(last)) = (answer, found.get_mut(waiting..).and_then(<[_]>::last_mut)) {
            last.answer = Some(answer);
            waiting = found.len();
        }
    }
    found
}

#[cfg(test)]
mod tests;
