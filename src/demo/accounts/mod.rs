//! Accounts: getting in, holding keys, and leaving.

mod account;
pub(super) mod auth;
pub(super) mod errors;
mod keys;
pub(super) mod signatures;
mod signup;
pub(super) mod switches;

use std::collections::BTreeMap;

use axum::Router;
use axum::routing::{get, post};

use super::Area;
use super::app::App;
use super::site::Page;

pub(super) const AREA: Area = Area {
    routes,
    pages: &[
        Page {
            path: "/docs/authentication",
            summary: "Sign up and get an API key without a browser; scopes, lifetime and revocation",
            text: |app| app.render(include_str!("authentication.md")),
        },
        Page {
            path: "/docs/signed-agents",
            summary: "Our policy for agents that sign their requests with Web Bot Auth",
            text: |app| app.render(include_str!("signed-agents.md")),
        },
        Page {
            path: "/docs/leaving",
            summary: "Export your data and delete your account by API",
            text: |app| app.render(include_str!("leaving.md")),
        },
    ],
    spec: Some(include_str!("openapi.yaml")),
    errors: errors::ALL,
    faults: switches::FAULTS,
    variants: switches::VARIANTS,
};

fn routes(_: &App) -> Router<App> {
    Router::new()
        .route("/v1/signup", post(signup::sign_up))
        .route("/v1/verify", post(signup::verify_code))
        .route("/verify", get(signup::verify_link))
        .route("/v1/login", post(signup::log_in))
        .route("/v1/keys", get(keys::list).post(keys::create))
        .route("/v1/keys/{key_id}", get(keys::get).delete(keys::revoke))
        .route("/v1/account", get(account::get).delete(account::delete))
        .route("/v1/account/export", get(account::export))
}

#[derive(Debug, Default)]
pub(super) struct Data {
    accounts: BTreeMap<String, account::Account>,
    /// API keys and login tokens, by id. Revoked ones stay, so that their refusal can say why.
    keys: BTreeMap<String, keys::Key>,
}
