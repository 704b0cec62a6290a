//! Signing in by a mailed link, which also makes the account.

use axum::Json;
use axum::response::{IntoResponse, Response};
use serde_json::json;

use super::account::Account;
use super::errors::{MAIL_FAILED, WRONG_CODE};
use super::keys;
use super::switches::CONFIRMATION_BROKEN;
use super::web::{self, Visit};
use crate::demo::app::{App, new_secret};
use crate::demo::call::{Answer, OpenCall, Reply};
use crate::demo::problem::Problem;

/// A link that has been mailed and not yet opened.
#[derive(Debug)]
pub(super) struct Link {
    email: String,
    /// Where a browser goes on to. A link that was asked for by API has none, and answers with a token.
    next: Option<String>,
}

pub(super) async fn request(OpenCall { app, input }: OpenCall) -> Answer {
    send_link(&app, input.text("email"), None).await?;
    Reply::ok(json!({ "next_step": "Open the link that we sent to your email." }))
}

pub(super) async fn send_link(app: &App, email: &str, next: Option<&str>) -> Result<(), Problem> {
    let token = new_secret("");
    let text = format!("Open this link to sign in:\n{}\n", app.url(&format!("/magic?token={token}")));
    app.store()
        .accounts
        .links
        .insert(token, Link { email: email.to_lowercase(), next: next.map(String::from) });
    let sent = app.outbound.mail(email, "Sign in to Quillbox", &text).await;
    sent.map_err(|error| MAIL_FAILED.because(format!("The mail was not sent: {error}.")))
}

pub(super) async fn open(visit: Visit) -> Result<Response, Problem> {
    let app = &visit.app;
    if app.has(CONFIRMATION_BROKEN) {
        return Err(WRONG_CODE.because("The link cannot be checked."));
    }
    let link = app.store().accounts.links.remove(visit.field("token"));
    let Link { email, next } = link.ok_or_else(|| WRONG_CODE.because("This link is unknown or used."))?;
    let known = app.store().accounts.accounts.values().find(|it| it.email == email).map(|it| it.id.clone());
    let account = known.unwrap_or_else(|| Account::open(app, &email));
    Ok(match next {
        Some(next) => web::start_session(app, &account, &next),
        None => Json(keys::token_answer(app, &account, "qb_login_")).into_response(),
    })
}
