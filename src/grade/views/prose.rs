//! What the docs say in words, and when the rules cannot tell.

use super::{Absence, Docs, Passage, Views};
use crate::formats::page::Page;
use crate::grade::panel::{Ruling, ruling_on};
use crate::grade::{Clause, Finding, Verdict};
use crate::lexicon::claims::{Claim, Support};
use crate::lexicon::topic::Topic;
use crate::trace::{Document, Retrieved, Sought, Stop};

/// What the site offers for a claim.
pub(crate) enum Evidence {
    Shown(Passage),
    /// The best passage, which a person must judge.
    Doubtful(Passage),
    None,
}

impl Views<'_> {
    /// The best passage for `claim`. A panel of models may supply one, or strike what the rules found.
    pub fn evidence(&self, claim: Claim) -> Evidence {
        match ruling_on(claim, self) {
            Some(Ruling::Shown(passage)) => Evidence::Shown(passage),
            // Docs seldom say that a product is free, so the few passages that a panel struck do not show that it is.
            Some(Ruling::Struck) if claim == Claim::Charges => match self.evidence_by_rules(claim) {
                Evidence::Shown(passage) | Evidence::Doubtful(passage) => Evidence::Doubtful(passage),
                Evidence::None => Evidence::None,
            },
            Some(Ruling::Struck) => Evidence::None,
            None => self.evidence_by_rules(claim),
        }
    }

    pub fn evidence_by_rules(&self, claim: Claim) -> Evidence {
        match self.site().passages(claim).into_iter().next() {
            Some(best) if best.support == Support::Shown => Evidence::Shown(best.into()),
            Some(best) if best.support == Support::Doubtful => Evidence::Doubtful(best.into()),
            _ => Evidence::None,
        }
    }

    /// For what either the docs or the spec might have described. A product need not have both.
    pub fn absent_from_docs_and_spec(&self) -> Result<Absence, Stop> {
        self.lost_look(&[Sought::Spec]).map_or(Ok(()), Err)?;
        if self.site().spec().is_none() {
            return self.absent_from_docs();
        }
        Ok(self.not_found_in_docs()?.and(self.absent_from_spec()?))
    }

    /// The clause that the docs state `claim`. Without a passage, it is unmet only with proof of `absence`.
    pub fn claim_clause(&self, text: &str, claim: Claim, absence: Result<Absence, Stop>) -> Clause {
        match self.evidence(claim) {
            Evidence::Shown(passage) => passage.clause(text),
            Evidence::Doubtful(passage) => {
                let mut clause = Clause::unchecked(text, for_a_person(claim, &passage));
                clause.evidence.push(passage.seq);
                clause
            }
            Evidence::None => Clause::missing(text, absence),
        }
    }

    /// Why a person must judge `claim`, if its best passage is doubtful.
    pub fn doubt_about(&self, claim: Claim) -> Option<Stop> {
        let Evidence::Doubtful(passage) = self.evidence(claim) else { return None };
        Some(for_a_person(claim, &passage))
    }
}

fn for_a_person(claim: Claim, Passage { path, text, .. }: &Passage) -> Stop {
    Stop::undecided(format!(
        "{} The rules cannot tell whether {path} answers that: \"{text}\"",
        claim.question()
    ))
}

impl Evidence {
    pub fn shown(self) -> Option<Passage> {
        match self {
            Self::Shown(passage) => Some(passage),
            Self::Doubtful(_) | Self::None => None,
        }
    }
}

impl From<Retrieved<'_>> for Passage {
    fn from(Retrieved { document, page, text, .. }: Retrieved<'_>) -> Self {
        Self::on_page(document, page, text)
    }
}

impl Passage {
    /// A page of llms-full.txt is named by its title, so that a person can find it there.
    pub fn on_page(document: &Document, page: &Page, text: String) -> Self {
        let passage = Self::new(document, text);
        if document.sought() == Sought::LlmsFull {
            return Self { path: format!("{} ({})", passage.path, page.heading()), ..passage };
        }
        passage
    }
}

impl Docs<'_> {
    /// A shortfall stands only if no page on `topics` went unread, since that page may be the better one.
    pub fn unless_unread(&self, topics: &[Topic], finding: Finding) -> Finding {
        if !matches!(finding.verdict, Verdict::Partly | Verdict::Fail) {
            return finding;
        }
        let mut shells = topics.iter().flat_map(|topic| self.on(*topic)).map(|(document, _)| document);
        let is_hidden =
            shells.any(|document| self.site.is_unrendered_shell(document) && !document.is_viewer());
        let unread = self.site.unread_page_on(topics).or_else(|| is_hidden.then(|| self.unrendered.clone()));
        unread.map_or(finding, Finding::not_measured)
    }
}
