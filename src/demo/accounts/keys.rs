//! API keys and login tokens. Only a hash of each secret is kept.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

use super::switches::{KEYS_NEVER_EXPIRE, QUIRKY_SIGNUP};
use crate::demo::api::errors::NOT_FOUND;
use crate::demo::api::paging;
use crate::demo::app::{App, new_id, new_secret, now, sha256_hex, time_in};
use crate::demo::call::{Answer, Call, Reply};
use crate::demo::problem::Problem;

pub(super) const SCOPES: [&str; 3] = ["read", "write", "account"];
const KEY_SECONDS: i64 = 90 * 24 * 3600;
const LOGIN_SECONDS: i64 = 3600;

#[derive(Clone, Debug, Serialize)]
pub(super) struct Key {
    pub(super) id: String,
    name: String,
    prefix: String,
    pub(super) mode: String,
    pub(super) scopes: Vec<String>,
    pub(super) revoked: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) expires_at: Option<Timestamp>,
    created_at: Timestamp,
    #[serde(skip)]
    pub(super) account: String,
    #[serde(skip)]
    pub(super) hash: String,
    /// Login tokens are not listed among the keys.
    #[serde(skip)]
    pub(super) listed: bool,
}

impl Key {
    /// A live key with every scope, and its secret.
    fn new(account: &str, prefix: &str, seconds: i64) -> (Self, String) {
        let secret = new_secret(prefix);
        let key = Self {
            id: new_id("key"),
            name: "API key".into(),
            prefix: prefix.into(),
            mode: "live".into(),
            scopes: SCOPES.map(String::from).into(),
            revoked: false,
            expires_at: Some(time_in(seconds)),
            created_at: now(),
            account: account.into(),
            hash: sha256_hex(&secret),
            listed: true,
        };
        (key, secret)
    }

    fn is_listed_for(&self, call: &Call) -> bool {
        self.listed && self.account == call.caller.workspace.account
    }
}

pub(super) fn issue_key(app: &App, account: &str, name: &str) -> (Key, String) {
    let (key, secret) = Key::new(account, "qb_live_", KEY_SECONDS);
    app.store().accounts.keys.insert(key.id.clone(), Key { name: name.into(), ..key.clone() });
    (key, secret)
}

pub(super) fn token_answer(app: &App, account: &str, prefix: &str) -> Value {
    json!({ "access_token": issue_token(app, account, prefix), "token_type": "Bearer", "expires_in": LOGIN_SECONDS })
}

pub(in crate::demo) fn issue_token(app: &App, account: &str, prefix: &str) -> String {
    let (key, secret) = Key::new(account, prefix, LOGIN_SECONDS);
    app.store().accounts.keys.insert(key.id.clone(), Key { listed: false, ..key });
    secret
}

pub(super) async fn create(call: Call) -> Answer {
    let Call { app, caller, input } = &call;
    let scopes = input.texts("scopes").unwrap_or_else(|| caller.scopes.clone());
    scopes.iter().try_for_each(|scope| caller.require(scope))?;
    let mode = if caller.workspace.live { input.optional("mode").unwrap_or("live") } else { "test" };
    let seconds = input.number("expires_in").unwrap_or(KEY_SECONDS);

    let (key, secret) = Key::new(&caller.workspace.account, &format!("qb_{mode}_"), seconds);
    let expires_at = if app.has(KEYS_NEVER_EXPIRE) { None } else { key.expires_at };
    let key = Key { name: input.text("name").into(), mode: mode.into(), scopes, expires_at, ..key };
    let mut body = json!(key);
    if app.has(QUIRKY_SIGNUP) {
        body["publishable_key"] = new_secret("qb_public_").into();
        body["token"] = new_secret("").into();
    }
    body["key"] = secret.into();
    app.store().accounts.keys.insert(key.id.clone(), key);
    Reply::created(body)
}

pub(super) async fn list(call: Call) -> Answer {
    let store = call.app.store();
    paging::page(&call, store.accounts.keys.values().filter(|key| key.is_listed_for(&call) && !key.revoked))
}

pub(super) async fn get(call: Call) -> Answer {
    with_named_key(&call, |key| Reply::ok(json!(key)))
}

pub(super) async fn revoke(call: Call) -> Answer {
    with_named_key(&call, |key| {
        key.revoked = true;
        Reply::ok(json!(key))
    })
}

fn with_named_key(call: &Call, answer: impl FnOnce(&mut Key) -> Answer) -> Answer {
    let mut store = call.app.store();
    let key = store.accounts.keys.get_mut(call.input.text("key_id")).filter(|key| key.is_listed_for(call));
    answer(key.ok_or_else(no_such_key)?)
}

fn no_such_key() -> Problem {
    NOT_FOUND.because("No key has this `key_id`. Use an id from GET /v1/keys.").with("field", "key_id")
}
