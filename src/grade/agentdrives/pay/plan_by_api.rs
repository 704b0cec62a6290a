//! PAY-03: a plan can be bought without a card form.

use crate::formats::openapi::Operation;
use crate::formats::text::pattern::pattern;
use crate::grade::{Class, Clause, Finding, Rule, Views};
use crate::lexicon::billing::{Billing, Purchase, names_checkout_page};
use crate::trace::{Exchange, Purpose, Stop};

pub(super) const RULE: Rule = Rule {
    id: "PAY-03",
    class: Class::Recommended,
    title: "A plan can be bought by API",
    method: "The drive orders the cheapest paid plan for its own account, and pays a 402 if it gets one. Pass: the plan \
        was bought, and a call that it gated now works. Partly: the call stays gated, or buying is only declared, in \
        the spec or as Stripe Projects. Fail: buying takes a browser or a person. A product that charges nothing, or \
        only per call, is not graded.",
    advice: "Add a call that starts a plan and takes its payment by x402 or MPP, or list the plan in Stripe Projects.",
    grade: |views| views.if_it_charges(|| grade(views).unless_unseen(|| super::outage(views))),
};

fn grade(views: &Views<'_>) -> Finding {
    if let Some(finding) = views.plan_order().and_then(|order| observed(views, order)) {
        return finding;
    }
    let mut routes = views.billing_routes(Billing::Buy);
    routes.retain(|(route, _)| !views.saw_missing(route));
    if let Some((route, seq)) = routes.iter().find(|(route, _)| !opens_checkout(route)) {
        if route.success_schema().is_none() && is_called_checkout(&route.path) {
            return may_open_checkout(&route.label());
        }
        let why =
            views.plan_order().map(|order| format!("It answered {}.", order.status().unwrap_or_default()));
        let why = views.skipped(RULE.id).map(|stop| stop.reason).or(why).unwrap_or_default();
        let source = if views.site().spec().is_some() { "spec has" } else { "docs show" };
        let summary = format!("The {source} {}, but nothing was bought. {why}", route.label());
        return Finding::partly(summary.trim_end(), [*seq]).declared();
    }
    if let Some(words) = views
        .on_pages(pattern!(r"\bstripe projects (add|upgrade)\b|\b(with|through|via|in|on) stripe projects\b"))
    {
        return Finding::partly(format!("{} says: \"{}\"", words.path, words.text), [words.seq]).declared();
    }
    if let Some((route, seq)) = routes.first() {
        return Finding::fail(format!("{} only opens a checkout page for a browser.", route.label()), [*seq])
            .declared();
    }
    if views.sells_calls() && !views.sells_plans() {
        let summary = "The product charges per call, and sells no plan.";
        return views.no_plans().map(|absence| absence.not_applicable(summary)).into();
    }
    let in_docs = if views.site().spec().is_none() {
        views.on_pages(pattern!(
            r"\bPOST (\S*/billing/\S*(subscri|plan|checkout)|[^\s{:<]*(://[^\s{:<]*)?/upgrade\b)"
        ))
    } else {
        None
    };
    match in_docs {
        None => views.lacks_billing_route("The product charges, but no API call buys a plan."),
        Some(words) if is_called_checkout(&words.text) => may_open_checkout(&format!("\"{}\"", words.text)),
        Some(words) => {
            Finding::partly(format!("{} says: \"{}\"", words.path, words.text), [words.seq]).declared()
        }
    }
}

/// Only its answer tells whether such a call buys the plan, or leads to a page for a browser.
fn may_open_checkout(call: &str) -> Finding {
    let reason = format!("Nothing shows whether {call} buys a plan or only opens a checkout page.");
    Finding::not_measured(
        Stop::stuck(reason).with_remedy("Describe its answer in the spec, or pass --allow pay."),
    )
}

fn is_called_checkout(call: &str) -> bool {
    pattern!(r"[/_-]checkout").is_match(call)
}

fn observed(views: &Views<'_>, order: &Exchange) -> Option<Finding> {
    let label = order.label();
    Some(match order.purchase()? {
        Purchase::Done => {
            let gates =
                views.answers_for(Purpose::PassPlanGate).filter(|answer| answer.inconclusive().is_none());
            let opened = gates.map(|answer| {
                let is_open = !matches!(answer.status(), Some(402 | 403));
                Clause::new(
                    format!("{} is no longer gated", answer.label()),
                    is_open,
                    answer.why.control.into_iter().chain([answer.seq]),
                )
            });
            let clauses: Vec<_> =
                std::iter::once(Clause::new("A plan was bought", true, [order.seq])).chain(opened).collect();
            let still = if clauses.iter().any(Clause::is_unmet) {
                ", but a call that needs one is still refused"
            } else {
                ""
            };
            Finding::of_clauses(format!("{label} bought a plan{still}."), clauses)
        }
        Purchase::Checkout => {
            Finding::fail(format!("{label} leads to a checkout page for a browser."), [order.seq])
        }
        Purchase::Person(words) => {
            Finding::fail(format!("{label} leads to a person: \"{words}\""), [order.seq])
        }
        Purchase::Pending => return None,
    })
}

fn opens_checkout(route: &Operation) -> bool {
    let answer = route.success_schema();
    route.responses.iter().all(|response| response.status != "402")
        && answer.is_some_and(|schema| schema.shape().property_names().into_iter().any(names_checkout_page))
}
