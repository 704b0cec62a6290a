//! The Pro plan: what it costs, buying it, what it unlocks, and cancelling it.

use axum::http::HeaderMap;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

use super::errors::{ALREADY_SUBSCRIBED, NOT_SUBSCRIBED, PLAN_REQUIRED};
use super::rails::Bill;
use super::switches::{
    CANCEL_SAYS_NOTHING, CHECKOUT_IN_BROWSER, NO_PAYMENT_RAIL, SALES_CALL, VAGUE_PLAN_GATE,
};
use super::{dollars, spending};
use crate::demo::api::paging;
use crate::demo::app::{new_id, time_in};
use crate::demo::call::{Answer, Call, Reply};
use crate::demo::problem::Problem;

const PATH: &str = "/v1/billing/subscription";
const PRO_UNITS: u64 = 5_000_000;
const MONTH_SECONDS: i64 = 30 * 24 * 3600;

#[derive(Clone, Debug, Serialize)]
pub(super) struct Subscription {
    id: String,
    plan: &'static str,
    status: &'static str,
    current_period_end: Timestamp,
}

pub(super) async fn list(call: Call) -> Answer {
    let plan =
        |id, name, units| json!({ "id": id, "name": name, "price_usd": dollars(units), "interval": "month" });
    paging::page(&call, [plan("free", "Free", 0), plan("pro", "Pro", PRO_UNITS)].into_iter())
}

pub(super) async fn subscription(call: Call) -> Answer {
    Reply::ok(current(&call).map_or_else(|| json!({ "plan": "free", "status": "none" }), |it| json!(it)))
}

pub(super) async fn subscribe(request_headers: HeaderMap, call: Call) -> Result<(HeaderMap, Reply), Problem> {
    let (app, account) = (&call.app, &call.caller.workspace.account);
    let mut headers = HeaderMap::new();
    if let Some(detour) = detour(&call) {
        return Ok((headers, Reply::ok(detour)?));
    }
    if current(&call).is_some_and(|it| it.status == "active") {
        return Err(ALREADY_SUBSCRIBED.because("The `plan` is `pro` already."));
    }
    spending::check_cap(&call, dollars(PRO_UNITS))?;

    let subscription = Subscription {
        id: new_id("sub"),
        plan: "pro",
        status: "active",
        current_period_end: time_in(MONTH_SECONDS),
    };
    let mut body = json!(subscription);
    if app.has(NO_PAYMENT_RAIL) {
        body["invoice_id"] = new_id("inv").into();
    } else if call.caller.workspace.live {
        let bill = Bill { app, path: PATH, units: PRO_UNITS };
        if let Some(receipt) = bill.settle(bill.collect(&request_headers)?, account, &mut headers) {
            body["receipt_id"] = receipt.id.into();
        }
    }
    app.store().billing.subscriptions.insert(holder(&call), subscription);
    Ok((headers, Reply::created(body)?))
}

/// The answers that send a buyer away to a person.
fn detour(call: &Call) -> Option<Value> {
    if call.app.has(SALES_CALL) {
        return Some(
            json!({ "status": "pending", "message": "Contact sales: we will schedule a call and send a quote." }),
        );
    }
    let checkout = json!({ "status": "pending", "checkout_url": call.app.url("/pricing#checkout") });
    call.app.has(CHECKOUT_IN_BROWSER).then_some(checkout)
}

pub(super) async fn cancel(call: Call) -> Answer {
    let mut store = call.app.store();
    let subscription = store.billing.subscriptions.get_mut(&holder(&call));
    let subscription =
        subscription.ok_or_else(|| NOT_SUBSCRIBED.because("The account is on the Free plan."))?;
    subscription.status = "canceled";
    if call.app.has(CANCEL_SAYS_NOTHING) {
        return Reply::ok(json!({ "status": "canceled" }));
    }
    let mut body = json!(subscription);
    body["access_ends_at"] = json!(subscription.current_period_end);
    body["amount_due_usd"] = 0.into();
    Reply::ok(body)
}

pub(super) async fn insights(call: Call) -> Answer {
    if current(&call).is_none() {
        if call.app.has(VAGUE_PLAN_GATE) {
            return Err(PLAN_REQUIRED.because("Upgrade to use this."));
        }
        let detail = format!(
            "Insights need the Pro plan. Buy it with POST {PATH} and the body {{\"plan\": \"pro\"}}."
        );
        return Err(PLAN_REQUIRED.because(detail).with("required_plan", "pro"));
    }
    let data = call.app.store().api.export(&call.caller.workspace.account);
    let count = |kind: &str| data[kind].as_array().map_or(0, Vec::len);
    Reply::ok(json!({ "notebook_count": count("notebooks"), "note_count": count("notes") }))
}

fn current(call: &Call) -> Option<Subscription> {
    call.app.store().billing.subscriptions.get(&holder(call)).cloned()
}

/// A plan that a test key took, without paying, holds for test keys only.
fn holder(call: &Call) -> String {
    format!("{} live={}", call.caller.workspace.account, call.caller.workspace.live)
}
