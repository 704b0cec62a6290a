//! A page as the things that it says, each with its place.

use std::collections::HashSet;

use super::Page;
use crate::formats::text::prose::{sentences, word_count};

/// A passage with fewer words seldom makes sense away from its page.
const WHOLE_SENTENCE: usize = 7;

/// A sentence, a heading or a whole code block.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Statement<'p> {
    pub text: &'p str,
    pub form: Form,
    /// The nearest heading above it.
    pub heading: &'p str,
    /// Where its line starts in [`Page::text`].
    pub offset: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Prose,
    Heading,
    Code,
}

impl Statement<'_> {
    /// Whether it can be quoted without what follows it.
    pub fn is_whole(&self) -> bool {
        match self.form {
            Form::Prose => word_count(self.text) >= WHOLE_SENTENCE && !self.text.ends_with(':'),
            Form::Heading => false,
            Form::Code => true,
        }
    }
}

impl Page {
    /// The words to quote for `statement`. A title or a lead-in comes with the line that it introduces.
    pub fn quotation(&self, statement: &Statement<'_>) -> String {
        let introduces = !statement.is_whole() && !statement.text.ends_with(['.', '!']);
        let mut lines = self.text.get(statement.offset..).unwrap_or_default().split_inclusive('\n');
        let (own, next) = (lines.next().unwrap_or_default(), lines.next());
        let is_heading = self.headings.iter().any(|heading| heading.offset == statement.offset + own.len());
        match next {
            Some(next) if introduces && !is_heading && !own.contains(" | ") => {
                format!("{} … {}", statement.text, next.trim())
            }
            _ => statement.text.to_owned(),
        }
    }

    /// Whether the statement is in the line under the title, which mostly sums the page up.
    pub fn is_summed_up_by(&self, statement: &Statement<'_>) -> bool {
        self.headings.first().is_some_and(|title| statement.offset == title.offset + title.text.len() + 1)
    }

    /// Its statements in order. A link within the site, with its blurb, only tells of another page and is left out.
    pub fn statements(&self) -> Vec<Statement<'_>> {
        let to_other_pages = self.links.iter().filter(|link| link.url.host() == self.url.host());
        let labels: HashSet<&str> = to_other_pages.map(|link| link.text.as_str()).collect();
        let (mut code, mut headings) = (self.code.iter().peekable(), self.headings.iter().peekable());
        let (mut statements, mut heading, mut next, mut code_end) = (Vec::new(), "", 0, 0);
        for line in self.text.split_inclusive('\n') {
            let offset = next;
            next += line.len();
            let line = line.trim();
            if let Some(block) = code.next_if(|block| block.offset < next) {
                code_end = block.offset + block.text.len();
                statements.push(Statement { text: &block.text, form: Form::Code, heading, offset });
            } else if let Some(found) = headings.next_if(|found| found.offset < next) {
                statements.push(Statement { text: &found.text, form: Form::Heading, heading, offset });
                heading = &found.text;
            } else if offset >= code_end && !labels.contains(line.split(": ").next().unwrap_or(line)) {
                statements.extend(sentences(line).map(|text| Statement {
                    text,
                    form: Form::Prose,
                    heading,
                    offset,
                }));
            }
        }
        statements
    }
}
