//! What the product sells, what it asked for, and what the drive paid.

use super::{Passage, Views};
use crate::formats::openapi::Operation;
use crate::formats::text::pattern::{Pattern, pattern};
use crate::formats::text::prose::quote;
use crate::grade::Finding;
use crate::lexicon::billing::{Billing, Purchase, is_about_customers, published_offers, sends_to_sales};
use crate::lexicon::claims::Claim;
use crate::lexicon::topic::Topic;
use crate::trace::{Exchange, Payment, Purpose, Seq, Sought, Stop, events_of};

/// A call that carried a payment, or that ordered a plan.
pub(crate) struct Paid<'t> {
    pub answer: &'t Exchange,
    pub payment: &'t Payment,
    pub is_for_plan: bool,
}

impl Paid<'_> {
    pub fn went_through(&self) -> bool {
        self.answer.worked() && (!self.is_for_plan || self.answer.purchase() == Some(Purchase::Done))
    }
}

impl<'t> Views<'t> {
    /// Grades with `grade` unless the product charges nothing, or the drive cannot tell whether it does.
    pub fn if_it_charges(&self, grade: impl FnOnce() -> Finding) -> Finding {
        if self.charges() {
            return grade();
        }
        self.no_prices()
            .map(|absence| absence.not_applicable("The product shows no price, paid plan or payment call."))
            .into()
    }

    /// Whether anything shows that it does. That it does not takes [`Self::no_prices`].
    pub fn charges(&self) -> bool {
        self.sells_plans() || self.sells_calls() || self.priced_passage().is_some()
    }

    /// Whether it has plans or credits to buy, as opposed to only calls to pay for.
    pub fn sells_plans(&self) -> bool {
        *self.cache.sells_plans.get_or_init(|| self.shows_plans())
    }

    fn shows_plans(&self) -> bool {
        let recurring = pattern!(r"\b(month|mo|year|yr|seat|user)\b|\b(monthly|yearly|annual)");
        !self.billing_routes(Billing::Buy).is_empty()
            || self.evidence(Claim::PaidPlans).shown().is_some()
            || self.sales_passage().is_some()
            || (self.priced_passage().is_some() && self.on_pricing(|text| quote(text, recurring)).is_some())
    }

    pub fn sells_calls(&self) -> bool {
        self.challenges().next().is_some()
            || self.operations().any(|operation| !published_offers(operation).is_empty())
    }

    /// Whether it does, or its site names a way to pay for a call.
    pub fn may_sell_calls(&self) -> bool {
        self.sells_calls()
            || self
                .on_pages(pattern!(r"\bx402\b|\bmachine payments? protocol\b|\b(?-i:MPP)\b.*\bpay"))
                .is_some()
    }

    /// A line of the pricing page with a price above nothing.
    pub fn priced_passage(&self) -> Option<Passage> {
        let above_nothing = pattern!(
            r"([$€£¥₹]|\b(USDC?|EUR|GBP|CHF))\s?[0.,]*[1-9]|[1-9][\d.,]*\s?([$€£¥₹¢円]|(USDC?|EUR|GBP|CHF|cents?)\b)"
        );
        self.on_pricing(|text| quote(text, above_nothing))
    }

    pub fn sales_passage(&self) -> Option<Passage> {
        self.on_pricing(sends_to_sales)
    }

    fn on_pricing(&self, find: impl Fn(&str) -> Option<String>) -> Option<Passage> {
        let has_prices = |page: &crate::formats::page::Page| {
            page.headings.iter().any(|it| pattern!(r"^(pricing|plans)\b").is_match(&it.text))
        };
        let mut pages = self.site().pages().filter(|(document, page)| match document.sought() {
            Sought::Pricing => true,
            Sought::Home => has_prices(page),
            Sought::DocPage => Topic::Pricing.certainty(page.heading(), &page.url) > 2,
            _ => false,
        });
        pages.find_map(|(document, page)| Some(Passage::new(document, find(&page.text)?)))
    }

    /// The first sentence that matches on any page but the terms, whose wording covers plans that may not exist.
    pub fn on_pages(&self, wanted: &Pattern) -> Option<Passage> {
        let site = self.site();
        let mut pages = site.pages_then_docs().filter(|(document, _)| document.sought() != Sought::Terms);
        pages.find_map(|(document, page)| Some(Passage::new(document, quote(&page.text, wanted)?)))
    }

    /// A fail for a billing route that neither the spec nor the docs have, unless it may be in what was not read.
    pub fn lacks_billing_route(&self, summary: &str) -> Finding {
        self.absent_from_api().map(|absence| absence.fail(summary)).into()
    }

    /// Why a person must judge a call that `may_do` what `does` says. Beside a spec's customers, it is about those.
    pub fn unclear_billing_call(&self, does: &str, may_do: fn(&Operation) -> bool) -> Option<Stop> {
        if self.site().spec().is_some() && self.operations().any(is_about_customers) {
            return None;
        }
        let call = self.operations().find(|call| may_do(call) && !self.saw_missing(call))?;
        let reason = format!("The rules cannot tell whether {} {does}.", call.label());
        Some(Stop::stuck(reason).with_remedy("Read its page, and judge it yourself."))
    }

    /// The calls that play `role`, in the spec or else in the docs, each with the event that declares it.
    pub fn billing_routes(&self, role: Billing) -> Vec<(&Operation, Seq)> {
        let routes = self.operations().filter(|operation| match Billing::of(operation) {
            Some(Billing::BuyForObject) => role == Billing::Buy,
            played => played == Some(role),
        });
        routes.filter_map(|operation| Some((operation, self.api_outline()?.seq))).collect()
    }

    fn operations(&self) -> impl Iterator<Item = &Operation> {
        self.api_outline().into_iter().flat_map(|found| found.spec.operations())
    }

    /// The answers that made x402 or MPP offers to a call that carried no payment.
    pub fn challenges(&self) -> impl Iterator<Item = &'t Exchange> + use<'t> {
        let is_unpaid =
            |answer: &&Exchange| !matches!(answer.why.purpose, Purpose::Pay | Purpose::RetryPayment);
        self.trace.answers().filter(is_unpaid).filter(|answer| !answer.offers().is_empty())
    }

    pub fn answers_for(&self, purpose: Purpose) -> impl Iterator<Item = &'t Exchange> + use<'t> {
        self.trace.answers().filter(move |answer| answer.why.purpose == purpose)
    }

    /// The answer to the call that went on from `control`, whether or not a spec knows it.
    pub fn answer_after(&self, control: &Exchange, purpose: Purpose) -> Option<&'t Exchange> {
        self.answers_for(purpose).find(|answer| answer.why.control == Some(control.seq))
    }

    /// Each payment with the answer to it. Retries are left out.
    pub fn payments(&self) -> Vec<Paid<'t>> {
        let committed: Vec<_> = events_of!(self.trace, Payment).collect();
        let signed = self.answers_for(Purpose::Pay).filter_map(|answer| {
            let (_, payment) = committed
                .iter()
                .rfind(|(seq, it)| *seq < answer.seq && Some(it.asked_in) == answer.why.control)?;
            let is_for_plan = self.trace.exchange(payment.asked_in)?.why.purpose == Purpose::BuyPlan;
            Some(Paid { answer, payment, is_for_plan })
        });
        let billed =
            self.answers_for(Purpose::BuyPlan).filter(|answer| answer.worked()).filter_map(|answer| {
                let (_, payment) =
                    committed.iter().find(|(seq, it)| *seq > answer.seq && it.transfer.is_none())?;
                Some(Paid { answer, payment, is_for_plan: true })
            });
        signed.chain(billed).collect()
    }

    /// The last answer of the attempt to buy a plan.
    pub fn plan_order(&self) -> Option<&'t Exchange> {
        let order = self.answers_for(Purpose::BuyPlan).last()?;
        self.answer_after(order, Purpose::Pay).or(Some(order))
    }
}
