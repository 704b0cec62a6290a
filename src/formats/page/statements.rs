//! A page as the things that it says, each with its place.

use std::collections::HashSet;

use super::Page;
use crate::formats::text::prose::{sentences, word_count};

/// A passage with fewer words seldom makes sense away from its page.
const WHOLE_SENTENCE: usize = 7;
/// How far around a statement is read. One line may hold a whole page, and thousands of statements.
const MOST_BYTES_AROUND: usize = 2_000;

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
    /// The whole line, such as a paragraph or a list item, that the statement stands in.
    pub fn line_of(&self, statement: &Statement<'_>) -> &str {
        self.text_from(statement.offset).lines().next().unwrap_or_default()
    }

    /// What stands under a heading, up to the next one.
    pub fn text_under(&self, heading: &Statement<'_>) -> &str {
        let next = self.headings.partition_point(|it| it.offset <= heading.offset);
        let end = self.headings.get(next).map_or(self.text.len(), |it| it.offset);
        self.text
            .get(heading.offset..end)
            .and_then(|text| text.split_once('\n'))
            .map_or("", |(_, under)| under)
    }

    pub(super) fn text_from(&self, offset: usize) -> &str {
        self.text.get(offset..self.text.floor_char_boundary(offset + MOST_BYTES_AROUND)).unwrap_or_default()
    }

    /// Whether the statement is in the line under the title, which mostly sums the page up.
    pub fn is_summed_up_by(&self, statement: &Statement<'_>) -> bool {
        let title_end = self.headings.first().map(|title| title.offset + title.text.len());
        let between = title_end.and_then(|end| self.text_from(end).get(..statement.offset.checked_sub(end)?));
        // In llms-full.txt, the page's address comes first.
        between.is_some_and(|text| text.lines().all(|line| line.is_empty() || line.starts_with("Source: ")))
    }

    /// Its statements in order. A link within the site, with its blurb, only tells of another page and is left out.
    pub fn statements(&self) -> Vec<Statement<'_>> {
        let to_other_pages = self.links.iter().filter(|link| link.url.host() == self.url.host());
        let labels: HashSet<&str> = to_other_pages.map(|link| link.text.as_str()).collect();
        // A label may have a colon of its own.
        let is_link = |line: &str| {
            labels.contains(line)
                || line.match_indices(':').take(2).any(|(at, _)| labels.contains(&line[..at]))
        };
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
            } else if offset >= code_end && !is_link(line) {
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

#[cfg(test)]
mod tests {
    use super::*;

    fn page(markdown: &str) -> Page {
        Page::from_markdown(markdown, &"https://acme.example/docs".parse().unwrap())
    }

    #[test]
    fn a_link_to_another_page_is_no_statement_whatever_its_label_holds() {
        let page = page("- [Keys: revoking one](/keys): Revoke a key.\n- [Usage](/usage):\n\nThe end.");
        assert_eq!(page.statements().iter().map(|it| it.text).collect::<Vec<_>>(), ["The end."]);
    }
}
