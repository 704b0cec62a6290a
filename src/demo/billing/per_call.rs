//! Pay per call: without a key, an operation that has a price in the spec runs for whoever pays it.

use axum::extract::{Request, State};
use axum::http::header::AUTHORIZATION;
use axum::middleware::Next;
use axum::response::Response;
use serde_json::json;

use super::rails::Bill;
use super::switches::{PAYMENTS_NEVER_SETTLE, WRONG_PRICE};
use crate::demo::accounts::switches::admits_agents_alone;
use crate::demo::accounts::{auth, issue_token};
use crate::demo::app::{App, now};
use crate::demo::call::{Answer, Call, Reply};
use crate::demo::problem::{Problem, add_header};

const PROMPTS: [&str; 3] = [
    "What surprised you today?",
    "What would you like to remember in a year?",
    "What did you change your mind on?",
];

pub(super) async fn writing_prompt(_: Call) -> Answer {
    let day = now().as_second().unsigned_abs() / (24 * 3600);
    Reply::ok(json!({ "prompt": PROMPTS[day as usize % PROMPTS.len()] }))
}

/// The payer's wallet is its account. The answer carries a token for it, so that it can read back what it made.
pub(in crate::demo) async fn charge(
    State(app): State<App>,
    mut request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let Some(units) = price_of(&app, &request) else { return Ok(next.run(request).await) };
    let path = request.uri().path().to_owned();
    let bill = Bill { app: &app, path: &path, units: if app.has(WRONG_PRICE) { units * 10 } else { units } };
    let payment = bill.collect(request.headers())?;
    if app.has(PAYMENTS_NEVER_SETTLE) {
        return Err(bill.refusal("our facilitator is not set up for this network"));
    }

    let account = format!("wallet_{}", payment.payer);
    let token = issue_token(&app, &account, "qb_paid_");
    add_header(request.headers_mut(), "authorization", &format!("Bearer {token}"));
    request.headers_mut().remove("idempotency-key");
    add_header(request.headers_mut(), "idempotency-key", &payment.identity);
    let mut response = next.run(request).await;
    if response.status().is_success() {
        bill.settle(payment, &account, response.headers_mut());
        add_header(response.headers_mut(), "x-access-token", &token);
    }
    Ok(response)
}

fn price_of(app: &App, request: &Request) -> Option<u64> {
    let (path, headers) = (request.uri().path(), request.headers());
    let for_anyone =
        path.starts_with("/v1/") && !path.starts_with("/v1/billing/") && admits_agents_alone(app);
    if !for_anyone || headers.contains_key(AUTHORIZATION) || auth::authenticate(app, headers).is_ok() {
        return None;
    }
    let operation = &app.spec()["paths"][path][request.method().as_str().to_lowercase()];
    operation["x-payment-info"]["amount"].as_str()?.parse().ok()
}
