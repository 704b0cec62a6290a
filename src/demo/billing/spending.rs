//! What an account has spent, its receipts, and the cap on its spending.

use serde_json::json;

use super::errors::SPEND_CAP_REACHED;
use super::switches::CAP_IS_LOST;
use crate::demo::api::paging;
use crate::demo::call::{Answer, Call, Reply};
use crate::demo::problem::Problem;

pub(super) async fn usage(call: Call) -> Answer {
    Reply::ok(json!({ "spent_usd": spent(&call), "balance_due_usd": 0 }))
}

pub(super) async fn receipts(call: Call) -> Answer {
    let account = &call.caller.workspace.account;
    paging::page(
        &call,
        call.app.store().billing.receipts.iter().filter(|receipt| receipt.account == *account),
    )
}

pub(super) async fn cap(call: Call) -> Answer {
    Reply::ok(json!({ "amount_usd": cap_of(&call) }))
}

pub(super) async fn set_cap(call: Call) -> Answer {
    let amount = call.input.0["amount_usd"].as_f64().unwrap_or_default();
    if !call.app.has(CAP_IS_LOST) {
        call.app.store().billing.caps.insert(call.caller.workspace.account.clone(), amount);
    }
    Reply::ok(json!({ "amount_usd": amount }))
}

pub(super) fn check_cap(call: &Call, price: f64) -> Result<(), Problem> {
    match cap_of(call).filter(|cap| spent(call) + price > *cap) {
        Some(cap) => {
            Err(SPEND_CAP_REACHED.because(format!("Your cap is ${cap}. Raise `amount_usd` to buy this.")))
        }
        None => Ok(()),
    }
}

fn cap_of(call: &Call) -> Option<f64> {
    call.app.store().billing.caps.get(&call.caller.workspace.account).copied()
}

fn spent(call: &Call) -> f64 {
    let store = call.app.store();
    let own =
        store.billing.receipts.iter().filter(|receipt| receipt.account == call.caller.workspace.account);
    own.fold(0.0, |sum, receipt| sum + receipt.amount_usd)
}
