//! Accounts that an agent makes in one call, or by auth.md, and that a person claims later.

use axum::Json;
use axum::extract::State;
use axum::response::Response;
use serde_json::{Value, json};

use super::account::Account;
use super::keys;
use super::oauth::approval::{self, Approval};
use super::oauth::{Refusal, Reply as OAuthReply};
use super::switches::{AGENT_KEYS_DEAD, AUTH_MD_DIRECT, AUTH_MD_NESTED, CLAIM_BROKEN};
use super::web::Visit;
use crate::demo::app::{App, new_secret};
use crate::demo::call::{Answer, OpenCall, Reply};

const LIMITS: &str = "Until a person claims the account, its tokens last an hour.";

/// The `agent_auth` block of the authorization server's metadata.
pub(super) fn metadata(app: &App) -> Value {
    let (register, claim) = if app.has(AUTH_MD_DIRECT) {
        ("register_uri", "claim_uri")
    } else {
        ("identity_endpoint", "claim_endpoint")
    };
    json!({
        "skill": app.url("/auth.md"),
        register: app.url("/agent/identity"),
        claim: app.url("/agent/identity/claim"),
        "identity_types_supported": ["anonymous"],
    })
}

/// The account that an agent's tokens are for. With dead keys it is one that the API does not know.
pub(super) fn token_for(app: &App, account: &str) -> Value {
    let mut answer = keys::token_answer(app, account, "qb_agent_");
    if app.has(AGENT_KEYS_DEAD) {
        answer["access_token"] = new_secret("qb_agent_").into();
    }
    answer
}

/// A new account without a person, and the token by which one can claim it.
fn open_account(app: &App) -> (String, String) {
    let account = Account::open(app, "");
    let claim_token = Approval::open(app, &account).0;
    (account, claim_token)
}

pub(super) async fn create_key(OpenCall { app, .. }: OpenCall) -> Answer {
    let (account, claim_token) = open_account(&app);
    Reply::created(json!({
        "account_id": account,
        "key": token_for(&app, &account)["access_token"],
        "claim_url": claim_url(&app, &claim_token),
        "limits": LIMITS,
    }))
}

fn claim_url(app: &App, claim_token: &str) -> String {
    app.url(&format!("/claim?token={claim_token}"))
}

pub(super) async fn register(State(app): State<App>, Json(request): Json<Value>) -> OAuthReply {
    if request["type"] != "anonymous" {
        return Err(Refusal("unsupported_identity_type"));
    }
    let (account, claim_token) = open_account(&app);
    let assertion = new_secret("qb_identity_");
    app.store().accounts.assertions.insert(assertion.clone(), account.clone());
    let scopes = keys::SCOPES;
    Ok(Json(if app.has(AUTH_MD_DIRECT) {
        json!({ "credential": token_for(&app, &account)["access_token"], "scopes": scopes, "claim_token": claim_token })
    } else if app.has(AUTH_MD_NESTED) {
        json!({ "identity": { "assertion": assertion }, "claim": { "token": claim_token }, "scopes": { "pre_claim": scopes } })
    } else {
        json!({ "identity_assertion": assertion, "pre_claim_scopes": scopes, "claim_token": claim_token })
    }))
}

pub(super) async fn start_claim(State(app): State<App>, Json(request): Json<Value>) -> OAuthReply {
    let token = request["claim_token"].as_str().unwrap_or_default();
    let code = claim_code(&app, token).ok_or(Refusal("invalid_claim_token"))?;
    if app.has(AUTH_MD_DIRECT) {
        let to = request["email"].as_str().ok_or(Refusal("invalid_request"))?;
        let text = format!("An agent asks you to take over its account. Give it this code: {code}\n");
        app.outbound
            .mail(to, "Claim your agent's account", &text)
            .await
            .map_err(|_| Refusal("mail_failed"))?;
        Ok(Json(json!({ "status": "initiated" })))
    } else if app.has(AUTH_MD_NESTED) {
        Ok(Json(json!({ "attempt": { "verification_uri": claim_url(&app, token) } })))
    } else {
        Ok(Json(json!({ "claim_attempt": approval::instructions(&app, &code) })))
    }
}

fn claim_code(app: &App, claim_token: &str) -> Option<String> {
    let code = app.store().accounts.approvals.get(claim_token)?.user_code.clone();
    if app.has(CLAIM_BROKEN) { None } else { Some(code) }
}

pub(super) async fn complete_claim(State(app): State<App>, Json(request): Json<Value>) -> OAuthReply {
    let token = request["claim_token"].as_str().unwrap_or_default();
    let given = &request[if app.has(AUTH_MD_DIRECT) { "otp" } else { "user_code" }];
    claim_code(&app, token).filter(|code| given == code).ok_or(Refusal("invalid_code"))?;
    app.store().accounts.approvals.remove(token);
    Ok(Json(json!({ "status": "claimed" })))
}

pub(super) async fn claim_page(visit: Visit) -> Response {
    let Some(code) = claim_code(&visit.app, visit.field("token")) else {
        return visit.refuse("This claim link is not valid.");
    };
    let Some(account) = &visit.account else { return visit.to_login() };
    if !visit.posted {
        return visit.show(&format!(
            "# Claim this account\n\n{LIMITS}\n\n{}",
            visit.form("<button>Confirm</button>")
        ));
    }
    approval::approve(&visit.app, &code, account);
    visit.show(&format!("# The account is yours\n\nIf your agent asks for it, your code is: {code}"))
}
