//! Requests that wait for a person's yes: from a device, over the back channel, or to claim an account.

use axum::extract::State;
use axum::response::Response;
use axum::{Form, Json};
use serde_json::{Value, json};

use super::{Fields, Refusal, Reply, clients};
use crate::demo::accounts::web::{Visit, input};
use crate::demo::app::{App, new_secret, random};

const LIFETIME_SECONDS: u32 = 600;

#[derive(Clone, Debug)]
pub(in crate::demo::accounts) struct Approval {
    /// The client, or the agent's account, that asked.
    pub(super) asker: String,
    pub(in crate::demo::accounts) user_code: String,
    /// The account that said yes.
    pub(super) approver: Option<String>,
    /// For an authorization code: the PKCE challenge.
    pub(super) challenge: Option<String>,
    /// For the back channel: the secret in the mailed link, and the account that it went to.
    mailed: Option<(String, String)>,
}

impl Approval {
    /// Returns the secret that the asker keeps, and the code that the person sees.
    pub(in crate::demo::accounts) fn open(app: &App, asker: &str) -> (String, String) {
        Self::open_with(app, asker, |_| {})
    }

    pub(super) fn open_with(app: &App, asker: &str, amend: impl FnOnce(&mut Self)) -> (String, String) {
        let (secret, user_code) =
            (new_secret(""), (10_000_000 + u32::from_le_bytes(random()) % 90_000_000).to_string());
        let mut approval = Self {
            asker: asker.into(),
            user_code: user_code.clone(),
            approver: None,
            challenge: None,
            mailed: None,
        };
        amend(&mut approval);
        app.store().accounts.approvals.insert(secret.clone(), approval);
        (secret, user_code)
    }
}

pub(in crate::demo::accounts) fn instructions(app: &App, user_code: &str) -> Value {
    json!({ "user_code": user_code, "verification_uri": app.url("/device"), "interval": 1, "expires_in": LIFETIME_SECONDS })
}

pub(in crate::demo::accounts) fn approve(app: &App, user_code: &str, account: &str) -> bool {
    let mut store = app.store();
    let waiting = store.accounts.approvals.values_mut().find(|approval| approval.user_code == user_code);
    waiting.map(|approval| approval.approver = Some(account.into())).is_some()
}

pub(super) async fn start_device(State(app): State<App>, Form(fields): Form<Fields>) -> Reply {
    let client = clients::authenticate(&app, &fields).await?;
    let (device_code, user_code) = Approval::open(&app, &client.client_id);
    let mut answer = instructions(&app, &user_code);
    answer["device_code"] = device_code.into();
    Ok(Json(answer))
}

pub(super) async fn device_page(visit: Visit) -> Response {
    let Some(account) = &visit.account else { return visit.to_login() };
    if !visit.posted {
        let form = visit.form(&(input("Code", "user_code", "text") + "<button>Approve</button>"));
        visit.show(&format!("# Approve an agent\n\nEnter the code that it gave you.\n\n{form}"))
    } else if approve(&visit.app, visit.field("user_code"), account) {
        visit.show("# Approved\n\nYou can close this page.")
    } else {
        visit.refuse("Nothing is waiting for this code.")
    }
}

pub(super) async fn start_backchannel(State(app): State<App>, Form(fields): Form<Fields>) -> Reply {
    let client = clients::authenticate(&app, &fields).await?;
    let email = fields.get("login_hint");
    let account = app.store().accounts.accounts.values().find(|it| it.email == email).map(|it| it.id.clone());
    let (account, token) = (account.ok_or(Refusal("unknown_user_id"))?, new_secret(""));
    let text = format!(
        "An agent asks to act for you. To approve it, open:\n{}\n",
        app.url(&format!("/approve?token={token}"))
    );
    let (id, _) =
        Approval::open_with(&app, &client.client_id, |approval| approval.mailed = Some((token, account)));
    app.outbound.mail(email, "Approve an agent", &text).await.map_err(|_| Refusal("mail_failed"))?;
    Ok(Json(json!({ "auth_req_id": id, "interval": 1, "expires_in": LIFETIME_SECONDS })))
}

pub(super) async fn mailed_link(visit: Visit) -> Response {
    let approved = visit.app.store().accounts.approvals.values_mut().any(|approval| {
        let mailed = approval.mailed.take_if(|(token, _)| token == visit.field("token"));
        mailed.map(|(_, account)| approval.approver = Some(account)).is_some()
    });
    if approved { visit.show("# Approved") } else { visit.refuse("This link is unknown or used.") }
}
