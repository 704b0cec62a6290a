//! The caller's own account: read it, export it, delete it.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

use super::switches::{DELETE_KEEPS_KEYS, EXPORT_OMITS_NOTES};
use crate::demo::app::{App, new_id, now};
use crate::demo::call::{Answer, Call, Reply};

#[derive(Clone, Debug, Serialize)]
pub(super) struct Account {
    pub(super) id: String,
    pub(super) email: String,
    pub(super) name: String,
    pub(super) verified: bool,
    pub(super) created_at: Timestamp,
    #[serde(skip)]
    pub(super) password_hash: String,
    #[serde(skip)]
    pub(super) confirmation: Option<Confirmation>,
}

impl Account {
    pub(super) fn new(email: &str) -> Self {
        Self {
            id: new_id("acct"),
            email: email.to_lowercase(),
            name: String::new(),
            verified: false,
            created_at: now(),
            password_hash: String::new(),
            confirmation: None,
        }
    }

    /// Stores an account that has no password and nothing to confirm. Returns its id.
    pub(super) fn open(app: &App, email: &str) -> String {
        let account = Self { verified: !email.is_empty(), ..Self::new(email) };
        let id = account.id.clone();
        app.store().accounts.accounts.insert(id.clone(), account);
        id
    }
}

/// The two secrets in a confirmation mail. Either one confirms the account, once.
#[derive(Clone, Debug)]
pub(super) struct Confirmation {
    pub(super) code: String,
    pub(super) link_token: String,
}

pub(super) async fn get(call: Call) -> Answer {
    Reply::ok(describe(&call))
}

pub(super) async fn export(call: Call) -> Answer {
    let mut export = call.app.store().api.export(&call.caller.workspace.account);
    export["account"] = describe(&call);
    if call.app.has(EXPORT_OMITS_NOTES) {
        export["notes"] = json!([]);
    }
    Reply::ok(export)
}

pub(super) async fn delete(call: Call) -> Answer {
    let id = &call.caller.workspace.account;
    let mut store = call.app.store();
    store.accounts.accounts.remove(id);
    store.accounts.assertions.retain(|_, account| account != id);
    store.api.forget(id);
    if !call.app.has(DELETE_KEEPS_KEYS) {
        store.accounts.keys.retain(|_, key| key.account != *id);
    }
    Reply::deleted(id)
}

fn describe(call: &Call) -> Value {
    let id = &call.caller.workspace.account;
    call.app.store().accounts.accounts.get(id).map_or_else(|| json!({ "id": id }), |account| json!(account))
}
