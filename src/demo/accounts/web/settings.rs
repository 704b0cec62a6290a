//! The settings page, which shows a new key once.

use axum::response::Response;

use super::{Visit, input};
use crate::demo::accounts::keys;

pub(super) async fn keys(visit: Visit) -> Response {
    let Some(account) = &visit.account else { return visit.to_login() };
    if !visit.posted {
        let form = visit.form(&(input("Key name", "name", "text") + "<button>Create API key</button>"));
        return visit.show(&format!("# API keys\n\n{form}"));
    }
    let (key, secret) = keys::issue_key(&visit.app, account, visit.field("name"));
    visit.show(&format!("# Your new key\n\nThe key `{}` is shown only once:\n\n```\n{secret}\n```", key.id))
}
