//! The panel's opinions on some questions. One counts only if its quote is in the page.

use std::collections::BTreeSet;

use super::Panel;
use crate::formats::text::prose::{excerpt, shorten, tokens};
use crate::grade::Views;
use crate::trace::{Opinion, Question, Quote, Seq, events_of};

/// So many words in a row show that two quotes are of one passage.
const SHARED_WORDS: usize = 4;

pub(super) struct Hearing<'t> {
    opinions: Vec<(Seq, &'t Opinion, Said<'t>)>,
    pub panel: Panel,
}

#[derive(Clone, Copy)]
enum Said<'t> {
    Yes(&'t str),
    No,
    /// No, although these words might be taken for a yes.
    Struck(&'t str),
    Unfounded,
}

/// A yes that most of the panel gave.
pub(super) struct Yes {
    pub page: Seq,
    pub quote: String,
    pub evidence: Vec<Seq>,
}

impl<'t> Hearing<'t> {
    pub fn on(questions: &[Question], views: &Views<'t>) -> Self {
        let said = |opinion: &'t Opinion| {
            let is_true =
                |text: &String| views.site().bears_out(&Quote { page: opinion.page, text: text.clone() });
            match (&opinion.quote, &opinion.struck) {
                (Some(quote), _) if is_true(quote) => Said::Yes(quote),
                (Some(_), _) => Said::Unfounded,
                (None, Some(struck)) if is_true(struck) => Said::Struck(struck),
                (None, _) => Said::No,
            }
        };
        let asked =
            events_of!(views.trace, Opinion).filter(|(_, opinion)| questions.contains(&opinion.question));
        let opinions: Vec<_> = asked.map(|(seq, opinion)| (seq, opinion, said(opinion))).collect();
        let panel = Panel::of(opinions.iter().map(|(_, opinion, said)| {
            let page = views.trace.exchange(opinion.page).map_or("The page", |page| page.request.url.path());
            let answer = match said {
                Said::Yes(quote) => format!("Yes: \"{}\"", shorten(quote)),
                Said::No => "No".to_owned(),
                Said::Struck(words) => format!("No, this does not show it: \"{}\"", shorten(words)),
                Said::Unfounded => "Not counted: its quote is not in the page".to_owned(),
            };
            let question = match opinion.question {
                Question::Claim(claim) => claim.question().to_owned(),
                question => format!("{page} {}", question.to_string().replace('_', " ")),
            };
            (opinion.model.as_str(), question, answer)
        }));
        Self { opinions, panel }
    }

    pub fn is_empty(&self) -> bool {
        self.opinions.is_empty()
    }

    /// The first yes on a page that `counts`.
    pub fn yes(&self, question: Question, counts: impl Fn(Seq) -> bool) -> Option<Yes> {
        self.opinions.iter().find_map(|(_, first, said)| match said {
            Said::Yes(quote) if first.question == question && counts(first.page) => {
                let evidence = self.most(first, |said| matches!(said, Said::Yes(_)))?;
                Some(Yes { page: first.page, quote: excerpt(quote, 0), evidence })
            }
            _ => None,
        })
    }

    /// The pages that were read, in the order of the trace.
    pub fn pages(&self) -> BTreeSet<Seq> {
        self.opinions.iter().map(|(_, opinion, _)| opinion.page).collect()
    }

    /// The evidence that most of the panel said no on `page`, each with words of it.
    pub fn no(&self, question: Question, page: Seq) -> Option<Vec<Seq>> {
        let (_, first, _) =
            self.opinions.iter().find(|(_, it, _)| it.question == question && it.page == page)?;
        self.most(first, |said| matches!(said, Said::Struck(_)))
    }

    /// Whether most of the panel struck the passage that it was shown first.
    pub fn is_struck(&self) -> bool {
        let first = self.opinions.first();
        first.and_then(|(_, first, _)| self.most(first, |said| matches!(said, Said::Struck(_)))).is_some()
    }

    /// The evidence that most of the panel struck words that stand in quotation marks in `finding`.
    pub fn strike(&self, question: Question, finding: &str) -> Option<Vec<Seq>> {
        let strikes = |said: Said| match said {
            Said::Struck(words) => finding.split('"').skip(1).step_by(2).any(|quote| overlaps(quote, words)),
            _ => false,
        };
        let mut asked = self.opinions.iter().filter(|(_, opinion, _)| opinion.question == question);
        asked.find_map(|(_, first, _)| self.most(first, strikes))
    }

    /// The opinions that `agree` on the question and the page of `first`, and that page, if they are most of the panel.
    fn most(&self, first: &Opinion, agrees: impl Fn(Said) -> bool) -> Option<Vec<Seq>> {
        // A claim may be shown on any page.
        let is_alike = |other: &Opinion| {
            other.question == first.question
                && (other.page == first.page || matches!(other.question, Question::Claim(_)))
        };
        let agreeing = self.opinions.iter().filter(|(_, other, said)| is_alike(other) && agrees(*said));
        let evidence: Vec<_> = agreeing.map(|(seq, ..)| *seq).chain([first.page]).collect();
        ((evidence.len() - 1) * 2 > self.panel.models.len()).then_some(evidence)
    }
}

fn overlaps(quote: &str, other: &str) -> bool {
    let [quote, other] = [quote, other].map(|text| tokens(text).collect::<Vec<_>>());
    let length = quote.len().clamp(1, SHARED_WORDS);
    quote.windows(length).any(|words| other.windows(length).any(|others| others == words))
}
