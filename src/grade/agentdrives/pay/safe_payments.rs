//! PAY-04: a payment is safe to retry, and has a receipt.

use crate::formats::openapi::Operation;
use crate::grade::tally::Tally;
use crate::grade::views::Paid;
use crate::grade::{Class, Clause, Finding, Rule, Verdict, Views};
use crate::lexicon::billing::{Billing, names_receipt};
use crate::trace::{Purpose, Stop};

pub(super) const RULE: Rule = Rule {
    id: "PAY-04",
    class: Class::Recommended,
    title: "Payments are idempotent and receipted",
    method: "Graded from the drive's own payments, else from the spec's payment calls, else from an unpaid 402, which is \
        partly. A payment call needs an idempotency key, which a signed transfer is by its nonce, and a receipt, invoice \
        or transaction id in its answer. All have both: pass. None: fail. Strict: a payment that was sent again, under \
        the same key or payment identifier, came back with no second receipt.",
    advice: "Remember each payment by its idempotency key or payment identifier, and return its receipt every time.",
    grade: |views| views.if_it_charges(|| grade(views).unless_unseen(|| super::outage(views))),
};

const CLAUSE: &str = "Each payment call is idempotent and returns a receipt";

fn grade(views: &Views<'_>) -> Finding {
    let payments: Vec<_> = views.payments().into_iter().filter(Paid::went_through).collect();
    let made: Tally = payments.iter().map(|paid| (paid.answer.seq, lack_of_payment(views, paid))).collect();
    let routes = views.billing_routes(Billing::Buy);
    let declared: Tally = routes.iter().map(|(route, seq)| (*seq, lack_of_route(views, route))).collect();
    let finding = if !made.is_empty() {
        made.finding(Verdict::of_share, "payments were safe to retry and had a receipt", CLAUSE)
    } else if let Some((route, _)) = routes.first()
        && views.site().spec().is_none()
    {
        let reason =
            format!("The docs show {}, but no spec says whether it is safe to retry.", route.label());
        return Finding::not_measured(views.why_not(RULE.id, &reason));
    } else if !declared.is_empty() {
        declared
            .finding(
                Verdict::of_share,
                "payment calls in the spec are idempotent and return a receipt",
                CLAUSE,
            )
            .declared()
    } else if let Some(challenge) = views.challenges().next() {
        Finding::partly(
            format!(
                "The 402 of {} is safe to retry, but was not paid, so no receipt was seen.",
                challenge.label()
            ),
            [challenge.seq],
        )
    } else if views.may_sell_calls() {
        return Finding::not_measured(views.why_not(RULE.id, "The drive met no 402 and made no payment."));
    } else {
        return views
            .absent_from_api()
            .map(|absence| absence.not_applicable("The API has no payment call."))
            .into();
    };
    finding.strict(charged_once(views, &payments))
}

fn lack_of_payment(views: &Views<'_>, paid: &Paid<'_>) -> Option<String> {
    let answer = paid.answer;
    let route = views
        .site()
        .spec()
        .and_then(|found| found.spec.operation_for(answer.request.method.as_str(), answer.asked_url()));
    let is_idempotent = paid.payment.transfer.is_some()
        || route.is_some_and(|route| views.site().promises_idempotency(route));
    lack(&answer.label(), is_idempotent, answer.receipt().is_some())
}

fn lack_of_route(views: &Views<'_>, route: &Operation) -> Option<String> {
    let in_body = route
        .success_schema()
        .is_some_and(|schema| schema.shape().property_names().into_iter().any(names_receipt));
    let mut headers = route.responses.iter().flat_map(|response| &response.headers);
    let has_receipt =
        in_body || headers.any(|name| names_receipt(name) || name.ends_with("payment-response"));
    lack(&route.label(), views.site().promises_idempotency(route), has_receipt)
}

fn lack(label: &str, is_idempotent: bool, has_receipt: bool) -> Option<String> {
    let lacking = match (is_idempotent, has_receipt) {
        (true, true) => return None,
        (true, false) => "receipt",
        (false, true) => "idempotency key",
        (false, false) => "idempotency key and no receipt",
    };
    Some(format!("{label} has no {lacking}"))
}

/// A second charge shows as a second receipt. A retry that is refused took nothing.
fn charged_once(views: &Views<'_>, payments: &[Paid<'_>]) -> Clause {
    const TEXT: &str = "A retried payment is charged once";
    let retries = payments
        .iter()
        .filter_map(|paid| Some((paid.answer, views.answer_after(paid.answer, Purpose::RetryPayment)?)));
    let told = retries.filter(|(first, again)| {
        again.inconclusive().is_none() && (first.receipt().is_some() || !again.worked())
    });
    let tally: Tally = told
        .map(|(first, again)| {
            let second =
                again.receipt().filter(|second| again.worked() && Some(second) != first.receipt().as_ref());
            (again.seq, second.map(|_| format!("{} gave a second receipt", again.label())))
        })
        .collect();
    if !tally.is_empty() {
        return tally.clause(TEXT);
    }
    let no_retry = || {
        Stop::stuck("No retried payment showed by its receipt how often it was charged.")
            .with_remedy("Return a receipt for each payment.")
    };
    Clause::unchecked(TEXT, views.skipped(RULE.id).unwrap_or_else(no_retry))
}
