//! Billing: the Pro plan, paying per call, and what a customer has spent.

pub(super) mod errors;
pub(super) mod per_call;
mod plans;
mod rails;
mod spending;
mod switches;
mod transfer;

use std::collections::BTreeMap;

use axum::Router;
use axum::routing::{delete, get};
use jiff::Timestamp;
use serde::Serialize;

use super::Area;
use super::app::App;
use super::site::Page;

pub(super) const AREA: Area = Area {
    routes,
    pages: &[Page {
        path: "/docs/billing",
        summary: "Pay per call, buy or cancel the Pro plan, and cap your spending, all by API",
        text: |app| app.render(include_str!("billing.md")),
    }],
    spec: Some(include_str!("openapi.yaml")),
    errors: errors::ALL,
    faults: switches::FAULTS,
    variants: switches::VARIANTS,
};

fn routes(app: &App) -> Router<App> {
    let mut router = Router::new()
        .route("/v1/writing-prompt", get(per_call::writing_prompt))
        .route("/v1/insights", get(plans::insights))
        .route("/v1/billing/plans", get(plans::list))
        .route("/v1/billing/subscription", get(plans::subscription).post(plans::subscribe))
        .route("/v1/billing/usage", get(spending::usage))
        .route("/v1/billing/receipts", get(spending::receipts));
    if !app.has(switches::NO_CANCEL) {
        router = router.route("/v1/billing/subscription", delete(plans::cancel));
    }
    if !app.has(switches::NO_SPEND_CAP) {
        router = router.route("/v1/billing/spend-cap", get(spending::cap).put(spending::set_cap));
    }
    router
}

#[derive(Debug, Default)]
pub(super) struct Data {
    subscriptions: BTreeMap<String, plans::Subscription>,
    /// In dollars, by account.
    caps: BTreeMap<String, f64>,
    /// The product's own test ledger, which stands in for a chain.
    receipts: Vec<Receipt>,
}

#[derive(Clone, Debug, Serialize)]
struct Receipt {
    id: String,
    amount_usd: f64,
    transaction: String,
    created_at: Timestamp,
    #[serde(skip)]
    account: String,
    #[serde(skip)]
    payment: rails::Payment,
}

/// The test dollar has six decimals.
fn dollars(units: u64) -> f64 {
    units as f64 / 1e6
}
