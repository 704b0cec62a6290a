//! Proof that a site has no prices, no plans or no terms.

use super::Absence;
use crate::grade::views::Views;
use crate::grade::views::prose::Evidence;
use crate::lexicon::billing::Billing;
use crate::lexicon::claims::Claim;
use crate::lexicon::signs::calls_it_free;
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
        let plans = || {
            let call = self.billing_routes(Billing::ListPlans).first()?.0.label();
            Some(Stop::stuck(format!("{call} is about billing, but the rules found no price.")))
        };
        let unpriced = || {
            let is_called_free = site.pricing_page().is_some_and(|(_, page)| calls_it_free(&page.text));
            let words = match self.evidence(Claim::Charges) {
                Evidence::Shown(words) => words,
                // A pricing page that says "free" and names no price outweighs a stray word.
                Evidence::Doubtful(words) if !is_called_free => words,
                _ => return None,
            };
            Some(Stop::stuck(format!(
                "{} says \"{}\", but the rules found no price.",
                words.path, words.text
            )))
        };
        let doubt = (site.documents(Sought::Pricing).find_map(unread))
            .or_else(|| self.site_doubt())
            .or_else(in_docs)
            .or_else(plans)
            .or_else(unpriced)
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
