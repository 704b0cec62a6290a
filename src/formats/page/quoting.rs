//! The words to quote for a statement, so that a reader can judge it away from its page.

use std::ops::Range;

use super::{Form, Page, Statement};
use crate::formats::text::prose::{LONGEST_EXCERPT, excerpt, shorten, word_count};

impl Page {
    /// The statement itself. A title or a lead-in comes with what it introduces.
    pub fn quotation(&self, statement: &Statement<'_>) -> String {
        const ENOUGH_WORDS: usize = 25;
        const MOST_LINES: usize = 5;
        let mut lines = self.text_from(statement.offset).split_inclusive('\n');
        let own = lines.next().unwrap_or_default();
        let mut quotation = statement.text.to_owned();
        // What follows a paragraph's last sentence, or the end of a list item, is something new.
        let ends_item =
            self.item_at(statement.offset).is_some_and(|item| item.end <= statement.offset + own.len());
        let is_closed = (ends_item || statement.text.len() + 1 < own.len()) && !statement.text.ends_with(':');
        if statement.is_whole() || statement.text.ends_with(['.', '!']) || is_closed || own.contains(" | ") {
            return quotation;
        }
        let is_listed =
            |line: &str, at| line.contains(" | ") || self.item_at(at).is_some_and(|item| item.start <= at);
        let mut offset = statement.offset + own.len();
        for (index, line) in lines.take(MOST_LINES).enumerate() {
            let goes_on =
                statement.form == Form::Heading || (statement.text.ends_with(':') && is_listed(line, offset));
            if index > 0 && !goes_on {
                break;
            }
            if self.headings.binary_search_by_key(&offset, |heading| heading.offset).is_ok() {
                break;
            }
            // In llms-full.txt, a page's address follows its title.
            if !line.starts_with("Source: ") {
                quotation.extend([" … ", line.trim()]);
            }
            offset += line.len();
            if word_count(&quotation) >= ENOUGH_WORDS {
                break;
            }
        }
        quotation
    }

    /// The quotation in its paragraph: one run of the page's words. The statement's byte `at` is kept.
    pub fn paragraph(&self, statement: &Statement<'_>, at: usize) -> String {
        let (quotation, line) = (self.quotation(statement), self.line_of(statement));
        let stands_alone = statement.form == Form::Prose && quotation == statement.text;
        match line.find(statement.text).filter(|_| stands_alone) {
            Some(_) if line.len() <= LONGEST_EXCERPT => excerpt(line, 0),
            Some(start) => excerpt(&line[start..], at),
            None => excerpt(&quotation, at),
        }
    }

    /// The paragraph after its heading and its table's head.
    pub fn passage(&self, statement: &Statement<'_>, at: usize) -> String {
        const LONGEST_HEADING: usize = 8;
        let is_headed =
            statement.form != Form::Heading && (1..=LONGEST_HEADING).contains(&word_count(statement.heading));
        let above = is_headed.then_some(statement.heading).into_iter().chain(self.table_head(statement));
        above.map(shorten).chain([self.paragraph(statement, at)]).collect::<Vec<_>>().join(" … ")
    }

    /// The list item that holds the byte `at`, or else the next one.
    fn item_at(&self, at: usize) -> Option<&Range<usize>> {
        self.items.get(self.items.partition_point(|item| item.end <= at))
    }

    /// The first row of the table in which the statement is a later one.
    pub fn table_head(&self, statement: &Statement<'_>) -> Option<&str> {
        const MOST_BYTES_ABOVE: usize = 8_000;
        if statement.form != Form::Prose || !self.line_of(statement).contains(" | ") {
            return None;
        }
        let start = self.text.floor_char_boundary(statement.offset.saturating_sub(MOST_BYTES_ABOVE));
        let above = self.text.get(start..statement.offset)?;
        let rows: Vec<&str> = above.lines().rev().take_while(|line| line.contains(" | ")).collect();
        // In a longer table, the head is out of sight.
        rows.last().copied().filter(|_| start == 0 || rows.len() < above.lines().count())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(markdown: &str) -> Page {
        Page::from_markdown(markdown, &"https://acme.example/docs".parse().unwrap())
    }

    #[test]
    fn a_lead_in_is_quoted_with_what_follows_and_a_list_item_alone() {
        let page = page("You need:\n\n- A key\n- A shelf\n\nAsk us. Be brief\n\nThe end");
        let quotes: Vec<_> = page.statements().iter().map(|it| page.quotation(it)).collect();
        assert_eq!(
            quotes,
            ["You need: … A key … A shelf", "A key", "A shelf", "Ask us.", "Be brief", "The end"]
        );
    }

    #[test]
    fn a_passage_has_its_heading_its_paragraph_and_its_tables_head() {
        let long = "Shelves are sturdy. ".repeat(24);
        let page = page(&format!(
            "## Keys\nMake one. It lasts a day.\n\n{long}Keep it safe.\n## Plans\n| Plan | Loans |\n|-|-|\n| Pro | 9 |\n| Free | 3 |"
        ));
        let passage = |text| page.passage(page.statements().iter().find(|it| it.text == text).unwrap(), 0);
        assert_eq!(passage("It lasts a day."), "Keys … Make one. It lasts a day.");
        assert_eq!(passage("Keep it safe."), "Keys … Keep it safe.");
        assert_eq!(passage("Free | 3"), "Plans … Plan | Loans … Free | 3");
    }
}
