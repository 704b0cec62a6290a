//! Whether words that a model quotes stand in a recorded page.

use super::Site;
use crate::formats::page::Heading;
use crate::formats::text::prose::{tokens, word_count};
use crate::trace::Quote;

/// Fewer words than this stand in almost any page, so they count only as a whole heading.
const FEWEST_WORDS: usize = 4;

impl Site {
    /// Case, punctuation and markup may differ. The words and their order may not.
    pub fn bears_out(&self, quote: &Quote) -> bool {
        let spaced = |text: &str| tokens(text).fold(" ".to_owned(), |all, word| all + &word + " ");
        let Some(document) =
            self.all().iter().find(|document| document.seq() == quote.page && document.is_present())
        else {
            return false;
        };
        let (page, words) = (self.text_of(document), spaced(&quote.text));
        // Code has few spaces between its words.
        if word_count(&quote.text).max(tokens(&quote.text).count()) < FEWEST_WORDS {
            let is_it = |heading: &Heading| word_count(&heading.text) > 0 && spaced(&heading.text) == words;
            return page.is_some_and(|page| page.headings.iter().any(is_it));
        }
        let texts = page.map_or(vec![document.text()], |page| vec![&page.text, &page.full_text]);
        texts.into_iter().any(|text| spaced(text).contains(&words))
    }
}
