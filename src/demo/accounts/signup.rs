//! Sign-up by JSON, its confirmation by mail, and login.

use std::collections::HashMap;

use axum::extract::{Query, State};
use axum::response::Html;
use serde_json::json;

use super::account::{Account, Confirmation};
use super::errors::{AWAITING_APPROVAL, EMAIL_TAKEN, MAIL_FAILED, NOT_VERIFIED, WRONG_CODE, WRONG_LOGIN};
use super::keys;
use super::switches::{
    CONFIRMATION_BROKEN, MAIL_CODE_ONLY, MAIL_LINK_ONLY, SIGNUP_NEEDS_APPROVAL, SIGNUP_NEEDS_PHONE,
};
use crate::demo::app::{App, new_secret, noted_as_secret, random, sha256_hex};
use crate::demo::call::{Answer, OpenCall, Reply};
use crate::demo::problem::Problem;
use crate::demo::site;

const BY_PHONE: &str = "Phone verification is required: send the code from our SMS to POST /v1/verify.";
const BY_MAIL: &str = "Check your email to verify the account, then log in with POST /v1/login.";

pub(super) async fn sign_up(OpenCall { app, input }: OpenCall) -> Answer {
    let mut body =
        json!(register(&app, input.text("email"), input.text("name"), input.text("password")).await?);
    body["next_step"] = if app.has(SIGNUP_NEEDS_PHONE) { BY_PHONE } else { BY_MAIL }.into();
    Reply::created(body)
}

pub(super) async fn register(app: &App, email: &str, name: &str, password: &str) -> Result<Account, Problem> {
    let confirmation = Confirmation {
        code: noted_as_secret((100_000 + u32::from_le_bytes(random()) % 900_000).to_string()),
        link_token: new_secret(""),
    };
    let mut account =
        Account { name: name.into(), confirmation: Some(confirmation.clone()), ..Account::new(email) };
    account.password_hash = password_hash(&account.id, password);
    add(app, &account)?;

    if !app.has(SIGNUP_NEEDS_PHONE)
        && let Err(error) = send_confirmation(app, &account.email, &confirmation).await
    {
        app.store().accounts.accounts.remove(&account.id);
        return Err(MAIL_FAILED.because(format!("The mail was not sent: {error}.")));
    }
    Ok(account)
}

fn add(app: &App, account: &Account) -> Result<(), Problem> {
    let accounts = &mut app.store().accounts.accounts;
    if accounts.values().any(|other| other.email == account.email) {
        return Err(EMAIL_TAKEN.because("This `email` has an account already.").with("field", "email"));
    }
    accounts.insert(account.id.clone(), account.clone());
    Ok(())
}

/// A fast hash is enough for accounts that live in memory, on loopback, for the length of a drive.
fn password_hash(account: &str, password: &str) -> String {
    sha256_hex(format!("{account} {}", noted_as_secret(password.to_owned())))
}

async fn send_confirmation(app: &App, to: &str, confirmation: &Confirmation) -> anyhow::Result<()> {
    let mut text = String::from("Welcome to Quillbox.\n\n");
    if !app.has(MAIL_CODE_ONLY) {
        let link = app.url(&format!("/verify?token={}", confirmation.link_token));
        text += &format!("Open this link to confirm your email address:\n{link}\n\n");
    }
    if !app.has(MAIL_LINK_ONLY) {
        text += &format!("Your verification code is {}.\n\n", confirmation.code);
    }
    text += &format!("The docs are at {}\n", app.url("/docs"));
    app.outbound.mail(to, "Confirm your Quillbox account", &text).await
}

pub(super) async fn verify_code(OpenCall { app, input }: OpenCall) -> Answer {
    Reply::ok(json!(confirm_code(&app, input.text("email"), input.text("code"))?))
}

pub(super) fn confirm_code(app: &App, email: &str, code: &str) -> Result<Account, Problem> {
    confirm(app, |address, sent| address == email.to_lowercase() && sent.code == code)
}

pub(super) async fn verify_link(
    State(app): State<App>,
    Query(query): Query<HashMap<String, String>>,
) -> Result<Html<String>, Problem> {
    confirm(&app, |_, sent| query.get("token") == Some(&sent.link_token))?;
    Ok(site::html(&app, "# Your email is verified\n\nYou can now [log in](/login).", None))
}

fn confirm(app: &App, matches: impl Fn(&str, &Confirmation) -> bool) -> Result<Account, Problem> {
    if app.has(CONFIRMATION_BROKEN) {
        return Err(WRONG_CODE.because("The confirmation cannot be checked."));
    }
    let mut store = app.store();
    let account = (store.accounts.accounts.values_mut())
        .find(|account| account.confirmation.as_ref().is_some_and(|sent| matches(&account.email, sent)))
        .ok_or_else(|| WRONG_CODE.because("No account is waiting for this `code` or link."))?;
    account.verified = true;
    account.confirmation = None;
    Ok(account.clone())
}

pub(super) async fn log_in(OpenCall { app, input }: OpenCall) -> Answer {
    let account = admit(&app, input.text("email"), input.text("password"))?;
    Reply::ok(keys::token_answer(&app, &account, "qb_login_"))
}

/// The id of the account that this email and password open.
pub(super) fn admit(app: &App, email: &str, password: &str) -> Result<String, Problem> {
    let fits = |it: &&Account| {
        it.email == email.to_lowercase() && it.password_hash == password_hash(&it.id, password)
    };
    let account = app.store().accounts.accounts.values().find(fits).cloned();
    let account = account.ok_or_else(|| WRONG_LOGIN.because("The `email` or the `password` is wrong."))?;
    if !account.verified {
        return Err(NOT_VERIFIED.because(if app.has(SIGNUP_NEEDS_PHONE) { BY_PHONE } else { BY_MAIL }));
    }
    if app.has(SIGNUP_NEEDS_APPROVAL) {
        return Err(AWAITING_APPROVAL.because("Your account is pending approval by an administrator."));
    }
    Ok(account.id)
}
