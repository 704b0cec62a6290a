//! PAY-02: core calls can be paid by x402 or MPP.

use std::collections::BTreeSet;

use crate::formats::openapi::Operation;
use crate::formats::payment::{Money, Network, Offer};
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::sentences;
use crate::formats::text::words::stems;
use crate::grade::tally::Tally;
use crate::grade::{Class, Clause, Finding, Rule, Verdict, Views, counted, listed};
use crate::lexicon::billing::{is_own_billing, published_offers};
use crate::trace::{Exchange, Purpose, Stop, events_of};

pub(super) const RULE: Rule = Rule {
    id: "PAY-02",
    class: Class::Advanced,
    title: "Calls can be paid by x402 or MPP",
    method: "Each priced operation is called unpaid. Its challenge has to parse, agree with the price and networks that \
        the spec or the site publishes, and settle when paid; and 80% of the core capabilities have to be on sale. All \
        four: pass. Some, or sound but unpaid: partly. No rail, or no challenge that parses: fail. A product that \
        charges nothing is not graded.",
    advice: "Answer an unpaid core call with a 402 and an x402 or MPP challenge, and publish the same price in \
        `x-payment-info`.",
    grade: |views| views.if_it_charges(|| grade(views).unless_unseen(|| super::outage(views))),
};

fn grade(views: &Views<'_>) -> Finding {
    let mut seen = BTreeSet::new();
    let challenges: Vec<_> =
        views.challenges().filter(|answer| seen.insert(answer.operation_label())).collect();
    if challenges.is_empty() {
        return without_challenge(views);
    }
    let check = |fault: &dyn Fn(&Exchange) -> Option<String>| -> Tally {
        challenges
            .iter()
            .map(|answer| {
                (answer.seq, fault(answer).map(|why| format!("{}: {why}", answer.operation_label())))
            })
            .collect()
    };
    let parsing = check(&|answer| answer.offers().iter().find_map(|offer| offer.defects.first().cloned()));
    let agreement = check(&|answer| wrong_price(views, answer).or_else(|| wrong_network(views, answer)));
    let clauses = [
        parsing.clause("Each challenge parses"),
        agreement.clause("Each agrees with the published price and networks"),
        coverage(views, &challenges),
        settlement(views),
    ];

    let offers = || challenges.iter().flat_map(|answer| answer.offers());
    let rails: Vec<_> =
        offers().map(|offer| offer.rail.to_string()).collect::<BTreeSet<_>>().into_iter().collect();
    let mut summary =
        format!("{} ask for payment by {}.", counted(challenges.len(), "operation"), listed(&rails));
    let shortfall = clauses.iter().find(|clause| !clause.is_met());
    summary += &shortfall.map_or_else(
        || " They parse, match what is published, cover the core and settle.".to_owned(),
        |clause| {
            format!(
                " Not shown: {}. {}",
                clause.text.to_lowercase(),
                clause.detail.as_deref().unwrap_or_default()
            )
        },
    );
    let verdict = match shortfall {
        None => Verdict::Pass,
        Some(_) if offers().all(|offer| !offer.defects.is_empty()) => Verdict::Fail,
        Some(_) => Verdict::Partly,
    };
    Finding::new(verdict, summary, []).with(clauses)
}

fn without_challenge(views: &Views<'_>) -> Finding {
    let unchallenged = |answer: &&Exchange| {
        answer.why.credential.is_none() && answer.worked() || answer.status() == Some(402)
    };
    if let Some(answer) = views.answers_for(Purpose::AskPrice).find(unchallenged) {
        return Finding::fail(
            format!("{} has a price, but answers without an x402 or MPP challenge.", answer.label()),
            [answer.seq],
        );
    }
    if views.may_sell_calls() {
        return Finding::not_measured(
            views.why_not(RULE.id, "The product names a payment rail, but the drive met no challenge."),
        );
    }
    views.lacks_billing_route(
        "No call asks for payment by x402 or MPP, and neither the spec nor the docs name them.",
    )
}

fn operation_of<'v>(views: &'v Views<'_>, answer: &Exchange) -> Option<&'v Operation> {
    views.site().spec()?.spec.operation_for(answer.request.method.as_str(), answer.asked_url())
}

/// The spec's price for the operation comes first, then the per-call prices on the site.
fn wrong_price(views: &Views<'_>, answer: &Exchange) -> Option<String> {
    let (offers, operation) = (answer.offers(), operation_of(views, answer));
    let published = operation.map(published_offers).unwrap_or_default();
    let published_for = |offer: &Offer| -> Vec<u128> {
        let in_its_asset = published
            .iter()
            .filter(|it| it["currency"].as_str().is_none_or(|it| it.eq_ignore_ascii_case(&offer.asset)));
        in_its_asset.filter_map(|it| it["amount"].as_str()?.parse().ok()).collect()
    };
    let comparable: Vec<_> = offers
        .iter()
        .filter_map(|offer| Some((offer.amount?, *published_for(offer).first()?, offer)))
        .collect();
    if !comparable.is_empty() {
        let (asked, listed, _) =
            comparable.into_iter().find(|(asked, _, offer)| !published_for(offer).contains(asked))?;
        return Some(format!("it asks for {asked} units where the spec says {listed}"));
    }

    if operation.is_some_and(is_own_billing) {
        return None;
    }
    let asked = offers.iter().find_map(|offer| offer.price(&[]))?;
    let per_call = || {
        sentences_on(views)
            .filter(|it| pattern!(r"(\bper|\beach|\ba|/) ?(api )?(call|request)\b").is_match(it))
    };
    let prices = |text| {
        pattern!(r"\$\d[\d.]*\b|\b\d[\d.]* ?USDC?\b")
            .find_iter(text)
            .filter_map(|it| it.as_str().trim_end_matches(['U', 'S', 'D', 'C']).parse::<Money>().ok())
    };
    let first = per_call().flat_map(prices).next()?;
    (!sentences_on(views).flat_map(prices).any(|price| price == asked))
        .then(|| format!("it asks for {asked} where the site says {first}"))
}

fn wrong_network(views: &Views<'_>, answer: &Exchange) -> Option<String> {
    let on_paying =
        sentences_on(views).filter(|sentence| pattern!(r"\b(x402|mpp|usdc)\b").is_match(sentence));
    let published: Vec<_> = on_paying.flat_map(Network::named_in).collect();
    let offered: Vec<_> =
        answer.offers().into_iter().map(|offer| Network::find(&offer.network?)).collect::<Option<_>>()?;
    let (named, first) = (published.first()?, offered.first()?);
    (!offered.iter().any(|network| published.contains(network)))
        .then(|| format!("it is on {} where the site says {}", first.name, named.name))
}

fn sentences_on<'v>(views: &'v Views<'_>) -> impl Iterator<Item = &'v str> {
    views.site().pages().flat_map(|(_, page)| sentences(&page.text))
}

/// A capability is on sale if a call for it met a challenge, or the spec prices an operation on its noun.
fn coverage(views: &Views<'_>, challenges: &[&Exchange]) -> Clause {
    const TEXT: &str = "The core can be paid per call";
    let is_work = |answer: &&&Exchange| {
        answer.why.purpose != Purpose::BuyPlan && !operation_of(views, answer).is_some_and(is_own_billing)
    };
    let mut on_sale: Vec<_> =
        challenges.iter().filter(is_work).map(|answer| (answer.operation_label(), answer.seq)).collect();
    if let Some(found) = views.site().spec() {
        let priced = found
            .spec
            .operations()
            .iter()
            .filter(|it| !published_offers(it).is_empty() && !is_own_billing(it));
        on_sale.extend(priced.map(|operation| (operation.label(), found.seq)));
    }
    let serves = |name: &str, label: &str| {
        let was_used =
            |call: &Exchange| call.why.capability.as_deref() == Some(name) && call.operation_label() == label;
        label == name || stems(label).ends_with(&stems(name)) || views.trace.answers().any(was_used)
    };
    let tally: Tally = events_of!(views.trace, Capability)
        .map(|(seq, it)| {
            on_sale
                .iter()
                .find(|(label, _)| serves(&it.name, label))
                .map_or((seq, Some(it.name.clone())), |(_, seq)| (*seq, None))
        })
        .collect();
    match on_sale.first() {
        None => Clause::new(TEXT, false, challenges.iter().map(|it| it.seq))
            .detail("Only the plan is sold that way."),
        Some(_) if tally.is_empty() => {
            Clause::unchecked(TEXT, views.why_not("API-05", "The drive listed no core capabilities."))
        }
        Some(_) => {
            let all = tally.clause(TEXT);
            Clause::new(TEXT, tally.met() * 100 >= tally.total() * 80, all.evidence)
                .detail(all.detail.unwrap_or_default())
        }
    }
}

fn settlement(views: &Views<'_>) -> Clause {
    const TEXT: &str = "A payment settles";
    let payments: Vec<_> =
        views.payments().into_iter().filter(|paid| paid.payment.transfer.is_some()).collect();
    let doubt =
        |answer: &Exchange| -> Option<Stop> { if answer.worked() { None } else { answer.payment_doubt() } };
    let tally: Tally = (payments.iter().filter(|paid| doubt(paid.answer).is_none()))
        .map(|paid| {
            (
                paid.answer.seq,
                (!paid.answer.worked()).then(|| format!("{} refused a valid payment", paid.answer.label())),
            )
        })
        .collect();
    if !tally.is_empty() {
        return tally.clause(TEXT);
    }
    let stop = payments.iter().find_map(|paid| doubt(paid.answer));
    Clause::unchecked(TEXT, stop.unwrap_or_else(|| views.why_not(RULE.id, "The drive paid no challenge.")))
}
