//! Proof that a site has no prices, no plans or no terms.

use super::Absence;
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::Words;
use crate::grade::views::prose::Evidence;
use crate::grade::views::{Passage, Views};
use crate::lexicon::billing::Billing;
use crate::lexicon::claims::Claim;
use crate::trace::{Document, Sought, Stop};

impl Views<'_> {
    /// The pricing page, or else the docs, and the spec were read, so a price would have been seen.
    pub fn no_prices(&self) -> Result<Absence, Stop> {
        let site = self.site();
        let unread = |page: &Document| {
            let is_legible = !page.is_shell() && page.page().is_none_or(|page| page.is_english());
            let illegible =
                || (!is_legible).then(|| Stop::stuck(format!("The rules cannot read {}.", page.path())));
            page.doubt().or_else(illegible)
        };
        // Without a pricing page, any doc page may be the one that tells of paid plans.
        let in_docs = || if site.pricing_page().is_some() { None } else { site.unread_docs() };
        let on_billing = || {
            let page = site.docs_text().find(|(_, page)| {
                Words::of(page.heading()).is_any(&["billing"]) || page.url.path().contains("/billing/")
            });
            let call = || Some(self.billing_routes(Billing::ListPlans).first()?.0.label());
            let place = page.map(|(page, _)| page.path().to_owned()).or_else(call)?;
            Some(Stop::stuck(format!("{place} is about billing, but the rules found no price.")))
        };
        let unpriced = |Passage { path, text, .. }| {
            Stop::stuck(format!("{path} says \"{text}\", but the rules found no price."))
        };
        let on_spending = || {
            self.on_pages(pattern!(r"\bspend(ing)? (limit|cap)|\byou (are|will be|.ll be) (charged|billed)|\btop up your\b|\b(buy|insufficient|out of) credits"))
                .map(unpriced)
        };
        // What is called free stands beside something that is not.
        let beside_free = || {
            if site.pricing_page().is_some() {
                return None;
            }
            let (Evidence::Shown(words) | Evidence::Doubtful(words)) = self.evidence(Claim::FreeStart) else {
                return None;
            };
            let is_one_of_several = pattern!(r"\bfree (plan|tier|trial|credit)").is_match(&words.text);
            is_one_of_several.then(|| unpriced(words))
        };
        let doubt = (site.documents(Sought::Pricing).find_map(unread))
            .or_else(|| self.site_doubt())
            .or_else(in_docs)
            .or_else(on_billing)
            .or_else(on_spending)
            .or_else(beside_free)
            .or_else(|| self.lost_look(&[Sought::Home, Sought::Spec, Sought::Paywall]));
        doubt.map_or_else(|| Ok(self.pages_searched(Sought::Pricing)), Err)
    }

    /// For a product that charges, but shows no plans on its pricing page or in its API.
    pub fn no_plans(&self) -> Result<Absence, Stop> {
        self.lost_look(&[Sought::Pricing]).map_or_else(|| self.absent_from_api(), Err)
    }

    /// The pages that would link to terms, and the addresses where terms usually are, were seen.
    pub fn no_terms(&self) -> Result<Absence, Stop> {
        let kinds = [Sought::Home, Sought::SignUp, Sought::Terms];
        let looks = kinds.into_iter().flat_map(|sought| self.site().documents(sought));
        let doubt = || looks.filter(|look| !look.is_out_of_scope()).find_map(Document::doubt);
        self.site_doubt().or_else(doubt).map_or_else(|| Ok(self.pages_searched(Sought::Terms)), Err)
    }

    fn pages_searched(&self, sought: Sought) -> Absence {
        let looks = [Sought::Start, sought].into_iter().flat_map(|sought| self.site().documents(sought));
        Absence::new(looks.map(Document::seq))
    }
}
