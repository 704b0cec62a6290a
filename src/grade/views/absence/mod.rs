//! Proof that the product lacks something. That the drive did not find it is no proof.
//!
//! An [`Absence`] can be made only in this module, and only from a place that was seen whole: a complete listing,
//! the addresses that a standard fixes, or all of the docs. Where a place was not, the rule gets a [`Stop`].

mod accounts;
mod pages;
mod surfaces;

use super::{Docs, Views};
use crate::grade::{Clause, Finding, Verdict};
use crate::trace::{Cause, Document, Seq, Sought, Stop};

/// The events that show a place whole. The rule that holds it has searched that place in vain.
#[derive(Clone, Debug)]
pub(crate) struct Absence {
    evidence: Vec<Seq>,
}

impl Absence {
    fn new(evidence: impl IntoIterator<Item = Seq>) -> Self {
        Self { evidence: evidence.into_iter().collect() }
    }

    /// The thing is in neither place.
    pub fn and(mut self, other: Self) -> Self {
        self.evidence.extend(other.evidence);
        self
    }

    pub fn fail(self, summary: impl Into<String>) -> Finding {
        Finding::fail(summary, self.evidence)
    }

    pub fn not_applicable(self, summary: impl Into<String>) -> Finding {
        Finding::new(Verdict::NotApplicable, summary, self.evidence)
    }
}

impl Clause {
    /// The clause for something that was not found: unmet with proof of its absence, and else unchecked.
    pub(in crate::grade) fn missing(text: impl Into<String>, absence: Result<Absence, Stop>) -> Self {
        match absence {
            Ok(absence) => Self::new(text, false, absence.evidence),
            Err(stop) => Self::unchecked(text, stop),
        }
    }
}

impl Docs<'_> {
    /// For words that these docs do not have.
    pub fn absence(&self) -> Result<Absence, Stop> {
        self.gap().map_or_else(|| Ok(Absence::new(self.searched())), Err)
    }
}

impl Views<'_> {
    /// For what the published OpenAPI document does not have. An API that was inferred lists nothing in full.
    pub fn absent_from_spec(&self) -> Result<Absence, Stop> {
        let unlisted =
            || Stop::new(Cause::NoSpec, "The drive has no OpenAPI document that lists all of the API.");
        let found = self.site().spec().ok_or_else(|| self.no_spec_found().err().unwrap_or_else(unlisted))?;
        self.spec_gap().map_or_else(|| Ok(Absence::new([found.seq])), Err)
    }

    /// For words that the docs do not have, or that have no docs to be in.
    pub fn absent_from_docs(&self) -> Result<Absence, Stop> {
        self.docs().map_or_else(|| self.no_docs(), |docs| docs.absence())
    }

    /// The same for what agents are meant to find. To them, docs that a fair search does not reach are none.
    pub fn not_found_in_docs(&self) -> Result<Absence, Stop> {
        self.docs().map_or_else(|| self.no_docs_found(), |docs| docs.absence())
    }

    /// For what none of `looks` found. Each must have got an answer that settles it.
    pub fn absent_at<'s>(&self, looks: impl IntoIterator<Item = &'s Document>) -> Result<Absence, Stop> {
        let looks: Vec<&Document> = looks.into_iter().collect();
        if looks.is_empty() {
            return Err(self.why_not("FIND-01", "The drive did not look for it."));
        }
        // A further place that lies out of scope is not this deployment's.
        let mut due = looks.iter().take(1).chain(looks.iter().filter(|look| !look.is_out_of_scope()));
        match due.find_map(|look| look.doubt()) {
            Some(stop) => Err(stop),
            None => Ok(Absence::new(looks.iter().map(|look| look.seq()))),
        }
    }

    /// For a call that the product does not have, by its spec or, where it publishes none, by its docs.
    pub fn absent_from_api(&self) -> Result<Absence, Stop> {
        if self.site().spec().is_some() {
            return self.absent_from_spec();
        }
        Ok(self.absent_from_docs()?.and(self.no_spec_found()?))
    }

    /// The start page's links and the usual addresses lead to no docs.
    pub fn no_docs_found(&self) -> Result<Absence, Stop> {
        if let Some(stop) = self.docs_doubt().or_else(|| self.site_doubt()).or_else(|| self.lost_docs()) {
            return Err(stop);
        }
        let looks =
            [Sought::Start, Sought::DocsEntry].into_iter().flat_map(|kind| self.site().documents(kind));
        Ok(Absence::new(looks.map(Document::seq)))
    }

    /// The site has no docs. Only a plain site shows that: an app or a bare API may keep them anywhere.
    pub fn no_docs(&self) -> Result<Absence, Stop> {
        let absence = self.no_docs_found()?;
        // A server's greeting links only to its maker's site, where the docs are.
        let only_leads_away = |start: &Document| {
            let links = self.site().links(start);
            let mut links = links.iter().filter(|link| link.is_for_reader()).peekable();
            links.peek().is_some() && links.all(|link| !self.is_own_origin(&link.url))
        };
        let is_plain = (self.site().first(Sought::Start))
            .is_some_and(|start| start.page().is_some() && !start.is_shell() && !only_leads_away(start));
        if is_plain && self.sign_of_accounts().is_none() {
            return Ok(absence);
        }
        Err(Stop::new(Cause::NotMet, "The drive found no docs.").with_remedy("Name them with --docs."))
    }
}
