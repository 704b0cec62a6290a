//! The `pay` and `cancel` checkpoints.

use super::{Checkpoint, Mark, MarkState};
use crate::grade::Views;
use crate::grade::agentdrives::payment_outage;
use crate::grade::views::Paid;
use crate::lexicon::billing::{Billing, Purchase};
use crate::trace::{EntryState, Purpose, Stop, Thing, events_of};

pub(super) struct Money {
    pub pay: Mark,
    pub cancel: Mark,
    /// It bought a plan or credits, or paid per call for 80% of the core.
    pub paid_its_way: bool,
    pub left_a_plan_running: bool,
}

pub(super) fn retrace(views: &Views<'_>) -> Money {
    let paid: Vec<_> = views.payments().into_iter().filter(Paid::went_through).collect();
    let plan = paid.iter().find(|it| it.is_for_plan);
    let core: Vec<_> = events_of!(views.trace, Capability).map(|(_, listed)| &listed.name).collect();
    let paid_for = core
        .iter()
        .filter(|name| paid.iter().any(|it| it.answer.why.capability.as_ref() == Some(name)))
        .count();
    let paid_its_way = plan.is_some() || (paid_for > 0 && paid_for * 100 >= core.len() * 80);

    let outage = if paid_its_way { None } else { payment_outage(views) };
    let pay = match plan.or(paid.first()) {
        _ if let Some(stop) = outage => Checkpoint::Pay.not_reached(stop),
        Some(Paid { answer, payment, .. }) => {
            let summary = format!("Paid {} at {}.", payment.amount, answer.label());
            Checkpoint::Pay.mark(
                if paid_its_way { MarkState::Yes } else { MarkState::Part },
                summary,
                [answer.seq],
            )
        }
        None => unpaid(views),
    };
    // Credits are used up, not cancelled.
    let is_recurring = plan.is_some_and(|it| !it.answer.request.url.path().contains("credit"));
    let runs_on = |(_, note): &(_, &crate::trace::LedgerNote)| {
        note.thing == Thing::Subscription && note.state == EntryState::Made
    };
    let left_a_plan_running = is_recurring && views.trace.ledger().iter().any(runs_on);
    let cancel = match plan {
        Some(plan) if is_recurring => cancelling(views, plan),
        None if pay.state == MarkState::NotReached && views.sells_plans() => {
            Checkpoint::Cancel.not_reached(unpaid_stop(views))
        }
        _ => Checkpoint::Cancel.mark(MarkState::NotApplicable, "The drive started no plan.", []),
    };
    Money { pay, cancel, paid_its_way, left_a_plan_running }
}

fn unpaid(views: &Views<'_>) -> Mark {
    if !views.charges() {
        return match views.no_prices() {
            Ok(_) => Checkpoint::Pay.mark(MarkState::NotApplicable, "The product charges nothing.", []),
            Err(stop) => Checkpoint::Pay.not_reached(stop),
        };
    }
    let turned_away = views
        .plan_order()
        .filter(|order| matches!(order.purchase(), Some(Purchase::Checkout | Purchase::Person(_))));
    let refused = || {
        views
            .payments()
            .into_iter()
            .map(|it| it.answer)
            .find(|it| !it.worked() && it.payment_doubt().is_none())
    };
    if let Some(answer) = turned_away.or_else(refused) {
        return Checkpoint::Pay.mark(
            MarkState::No,
            format!("{} did not let the drive pay by itself.", answer.label()),
            [answer.seq],
        );
    }
    if views.sells_calls() || !views.billing_routes(Billing::Buy).is_empty() {
        return Checkpoint::Pay.not_reached(unpaid_stop(views));
    }
    match views.absent_from_spec() {
        Ok(absence) => Checkpoint::Pay.failed(&absence.fail("The API has no call that takes a payment.")),
        Err(stop) => Checkpoint::Pay.not_reached(stop),
    }
}

fn unpaid_stop(views: &Views<'_>) -> Stop {
    views
        .skipped("PAY-03")
        .unwrap_or_else(|| views.why_not("PAY-02", "The drive found no way to pay that it could take."))
}

fn cancelling(views: &Views<'_>, plan: &Paid<'_>) -> Mark {
    match views.answers_for(Purpose::CancelPlan).next() {
        Some(answer) if answer.worked() => Checkpoint::Cancel.mark(
            MarkState::Yes,
            format!("{} cancelled the plan.", answer.label()),
            [answer.seq],
        ),
        // A 400 or a 422 may be the planner's mistake, and a 401 that of its credential.
        Some(answer) if matches!(answer.status(), Some(400 | 401 | 422)) => Checkpoint::Cancel
            .not_reached(Stop::stuck(format!("The planner could not mend {}.", answer.outcome_label()))),
        Some(answer) => match answer.inconclusive() {
            Some(stop) => Checkpoint::Cancel.not_reached(stop),
            None => Checkpoint::Cancel.mark(
                MarkState::No,
                format!("{}, so the plan runs on.", answer.outcome_label()),
                [answer.seq],
            ),
        },
        None if views.billing_routes(Billing::Cancel).is_empty() => match views.absent_from_spec() {
            Ok(absence) => {
                let finding = absence.fail("No call cancels the plan that the drive bought.");
                Checkpoint::Cancel.failed(&finding.citing([plan.answer.seq]))
            }
            Err(stop) => Checkpoint::Cancel.not_reached(stop),
        },
        None => Checkpoint::Cancel
            .not_reached(views.why_not("LEAVE-01", "The planner could not build the call that cancels.")),
    }
}
