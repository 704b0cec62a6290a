//! Retrieves the passages of the site that bear on a claim.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::{Document, Site};
use crate::formats::page::{Form, Page};
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::tokens;
use crate::lexicon::claims::{Claim, Setting, Support, sells_keys};
use crate::lexicon::framing::{announces, closes_page, is_hedged};
use crate::lexicon::topic::{Topic, is_superseded};
use crate::trace::Sought;

/// How many passages are kept for one claim.
const MOST_KEPT: usize = 8;

pub(crate) struct Retrieved<'s> {
    pub document: &'s Document,
    pub page: &'s Page,
    /// The heading that it stands under.
    pub heading: &'s str,
    /// Cut to a length fit for a report.
    pub text: String,
    /// The part of `text` that stands in the page as one run, so that a model can quote it whole.
    pub paragraph: String,
    pub support: Support,
}

impl Site {
    /// The passages that bear on `claim`, the best first.
    pub fn passages(&self, claim: Claim) -> Vec<Retrieved<'_>> {
        // Prices are on the site's own pages too. The terms also cover plans that may not exist.
        let pages: Vec<_> = if claim.topic() == Topic::Billing {
            self.pages_then_docs().filter(|(document, _)| document.sought() != Sought::Terms).collect()
        } else {
            self.docs_text().collect()
        };
        self.passages_in(claim, pages)
    }

    pub fn passages_in<'s>(
        &self,
        claim: Claim,
        pages: impl IntoIterator<Item = (&'s Document, &'s Page)>,
    ) -> Vec<Retrieved<'s>> {
        let (names, topic) = (self.names(), claim.topic());
        let sells_keys = matches!(topic, Topic::Auth | Topic::TestMode)
            && sells_keys(self.docs_text().map(|(_, page)| page));
        let mut found = Vec::new();
        for (document, page) in pages.into_iter().filter(|(_, page)| claim.cue().is_match(&page.text)) {
            let setting = Setting::new(page, &names).selling_keys(sells_keys);
            let is_on_prices = document.sought() == Sought::Pricing || setting.is_on(Topic::Pricing);
            let is_on_topic =
                topic.fits(page.heading(), &page.url) || (topic == Topic::Billing && is_on_prices);
            for statement in page.statements() {
                let Some(support) = claim.support(&statement, &setting) else { continue };
                let is_under_heading = claim.cue().is_match(statement.heading);
                let names_api_key =
                    topic == Topic::Auth && pattern!(r"\bapi (key|token)").is_match(statement.text);
                let is_detailed = claim.is_detailed_in(&page.quotation(&statement));
                // The section that is titled with the question answers it, whichever words its sentences use.
                let is_plain = statement.form == Form::Heading
                    || [statement.text, statement.heading].iter().any(|it| claim.plainest().is_match(it));
                let signs = [is_on_topic, names_api_key, is_plain, is_detailed];
                let rank = (
                    (support, !is_superseded(&page.url)),
                    !(announces(statement.text)
                        || page.is_summed_up_by(&statement)
                        || closes_page(&statement)),
                    !setting.is_guide(),
                    is_plain && is_detailed && !is_hedged(statement.text),
                    is_on_topic && names_api_key,
                    signs.into_iter().filter(|sign| *sign).count(),
                    is_detailed,
                    (names_api_key, is_on_topic),
                    !pattern!(r"^(if|when|once|after|because)\b").is_match(statement.text),
                    is_under_heading,
                    statement.is_whole(),
                    statement.form == Form::Prose,
                );
                found.push((rank, document, page, statement));
            }
        }
        found.sort_by_key(|(rank, ..)| Reverse(*rank));
        let mut seen = HashSet::new();
        let distinct = found.into_iter().filter(|(.., statement)| seen.insert(statement.text));
        let retrieved = distinct.take(MOST_KEPT).map(|(((support, _), ..), document, page, statement)| {
            let words = claim.plainest().find(statement.text).or_else(|| claim.cue().find(statement.text));
            let at = words.map_or(0, |words| words.start());
            Retrieved {
                document,
                page,
                heading: statement.heading,
                text: page.passage(&statement, at),
                paragraph: page.paragraph(&statement, at),
                support,
            }
        });
        retrieved.collect()
    }

    /// What the product calls itself, in lower case: in its domain, its spec and the titles of its front pages.
    pub fn names(&self) -> Vec<String> {
        let fronts =
            [Sought::Start, Sought::LlmsTxt].into_iter().filter_map(|sought| self.first(sought)?.page());
        let titled =
            fronts.flat_map(|page| [page.title.split(['|', '–', '—', ':']).next_back(), Some(&page.title)]);
        let first_words = titled.flatten().filter_map(|title| tokens(title).next());
        let mut names = self.product_names();
        names.extend(
            first_words.filter(|word| word.len() > 2 && !["the", "api", "your"].contains(&word.as_str())),
        );
        names
    }
}
