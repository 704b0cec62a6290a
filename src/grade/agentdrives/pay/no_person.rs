//! PAY-06: nobody stands between a buyer and paying.

use crate::formats::text::pattern::pattern;
use crate::grade::views::Paid;
use crate::grade::{Class, End, Finding, Rule, Views};
use crate::lexicon::asks::Hurdle;
use crate::lexicon::billing::{Billing, Purchase};
use crate::trace::{Sought, Way};

pub(super) const RULE: Rule = Rule {
    id: "PAY-06",
    class: Class::Core,
    title: "Buying needs no person",
    method: "The path to the cheapest paid plan is followed as far as the drive gets. Pass: it paid, or reached a checkout, \
        or the site gives a price and a way to buy without sales. Fail: the order leads to sales, a quote, a captcha or \
        a phone check; sign-up takes one of those; or the pricing page has only \"contact sales\". A dearer plan that \
        takes sales costs nothing here.",
    advice: "Publish the price of the cheapest paid plan, and let a new account buy it at once.",
    grade: |views| views.if_it_charges(|| grade(views).unless_unseen(|| super::outage(views))),
};

fn grade(views: &Views<'_>) -> Finding {
    let order = views.plan_order().and_then(|order| Some((order, order.purchase()?)));
    match order {
        Some((order, Purchase::Person(words))) => {
            Finding::fail(format!("{} answers: \"{words}\"", order.label()), [order.seq])
        }
        Some((order, Purchase::Done)) => {
            Finding::pass(format!("{} bought a plan with nobody's help.", order.label()), [order.seq])
        }
        Some((order, Purchase::Checkout)) => Finding::pass(
            format!("{} led to a checkout with no sales call, captcha or phone check.", order.label()),
            [order.seq],
        ),
        _ => match views.payments().into_iter().find(Paid::went_through) {
            Some(paid) if !views.sells_plans() => Finding::pass(
                format!("{} was paid with nobody's help.", paid.answer.label()),
                [paid.answer.seq],
            ),
            _ => checked_at_sign_up(views).unwrap_or_else(|| declared(views)),
        },
    }
}

/// A plan needs an account, so a check that stops every way to one stands in the path too.
fn checked_at_sign_up(views: &Views<'_>) -> Option<Finding> {
    let ways = || views.ways().iter().filter(|tried| !matches!(tried.way(), Way::Given | Way::PayPerCall));
    if !views.sells_plans() || ways().any(|tried| matches!(tried.end, End::In(_) | End::Unknown(_))) {
        return None;
    }
    ways().find_map(|tried| match tried.hurdle()? {
        (hurdle @ (Hurdle::Captcha | Hurdle::Phone), evidence) => Some(Finding::fail(
            format!("Buying needs an account, and {} takes {hurdle}.", tried.way()),
            [evidence],
        )),
        _ => None,
    })
}

fn declared(views: &Views<'_>) -> Finding {
    let in_api = views.billing_routes(Billing::Buy).first().map(|(route, seq)| (route.label(), *seq));
    let by_rail =
        || views.challenges().next().map(|answer| (format!("the 402 of {}", answer.label()), answer.seq));
    let on_page = || {
        let buys =
            pattern!(r"\b(get started|sign ?up|subscribe|upgrade|buy|checkout|choose|select|start|try)\b");
        let mut pages = views
            .site()
            .pages()
            .filter(|(document, _)| matches!(document.sought(), Sought::Pricing | Sought::Home));
        pages.find_map(|(document, page)| {
            Some((format!("\"{}\"", buys.find(&page.full_text)?.as_str()), document.seq()))
        })
    };
    let finding = match (views.priced_passage(), views.sales_passage()) {
        (None, Some(sales)) => {
            Finding::fail(format!("{} has no price, and says: \"{}\"", sales.path, sales.text), [sales.seq])
        }
        (price, _) => match in_api.or_else(by_rail).or_else(|| on_page().filter(|_| price.is_some())) {
            Some((way, seq)) => Finding::pass(
                format!("It is sold by {way}, with no sales call in sight."),
                price.map(|it| it.seq).into_iter().chain([seq]),
            ),
            None => {
                return Finding::not_measured(
                    views.why_not(RULE.id, "The drive found no path to a paid plan."),
                );
            }
        },
    };
    finding.declared()
}
