//! Accounts: getting in, holding keys, and leaving.

mod account;
mod agents;
pub(super) mod auth;
pub(super) mod errors;
mod keys;
mod magic;
mod oauth;
mod quirks;
pub(super) mod signatures;
mod signup;
pub(super) mod switches;
mod web;

pub(super) use self::web::SESSION_COOKIE;
use std::collections::BTreeMap;

use axum::Router;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::routing::{get, post};

use super::Area;
use super::app::App;
use super::site::{MARKDOWN, Page};
pub(super) use keys::issue_token;
use switches::{KEYLESS, QUIRKY_SIGNUP, admits_agents_alone};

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
            summary: "What happens to your data and your account when you leave",
            text: |app| app.render(include_str!("leaving.md")),
        },
    ],
    spec: Some(include_str!("openapi.yaml")),
    errors: errors::ALL,
    faults: switches::FAULTS,
    variants: switches::VARIANTS,
};

/// A `/v1` route that a switch takes out of the OpenAPI document answers 404.
fn routes(app: &App) -> Router<App> {
    if app.has(KEYLESS) {
        return Router::new();
    }
    Router::new()
        .merge(oauth::routes())
        .merge(web::routes(app))
        .merge(if admits_agents_alone(app) { agent_routes() } else { Router::new() })
        .route(
            "/v1/signup",
            if app.has(QUIRKY_SIGNUP) { post(quirks::sign_up) } else { post(signup::sign_up) },
        )
        .route("/v1/magic-link", post(magic::request))
        .route("/magic", get(magic::open))
        .route("/v1/verify", post(signup::verify_code))
        .route("/verify", get(signup::verify_link))
        .route("/v1/login", post(signup::log_in))
        .route("/v1/keys", get(keys::list).post(keys::create))
        .route("/v1/keys/{key_id}", get(keys::get).delete(keys::revoke))
        .route("/v1/account", get(account::get).delete(account::delete))
        .route("/v1/account/export", get(account::export))
}

fn agent_routes() -> Router<App> {
    let guide = |State(app): State<App>| async move {
        ([(CONTENT_TYPE, MARKDOWN)], app.render(include_str!("auth.md")))
    };
    Router::new()
        .route("/v1/agent-keys", post(agents::create_key))
        .route("/auth.md", get(guide))
        .route("/agent/identity", post(agents::register))
        .route("/agent/identity/claim", post(agents::start_claim))
        .route("/agent/identity/claim/complete", post(agents::complete_claim))
        .route("/claim", web::page(agents::claim_page))
}

#[derive(Debug, Default)]
pub(super) struct Data {
    accounts: BTreeMap<String, account::Account>,
    /// API keys and login tokens, by id. Revoked ones stay, so that their refusal can say why.
    keys: BTreeMap<String, keys::Key>,
    clients: BTreeMap<String, oauth::clients::Client>,
    /// These three go by the secret that their holder has. An assertion stands for an account id.
    approvals: BTreeMap<String, oauth::approval::Approval>,
    links: BTreeMap<String, magic::Link>,
    assertions: BTreeMap<String, String>,
}
