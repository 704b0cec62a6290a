//! The OAuth authorization server, and the metadata that leads to it.

pub(super) mod approval;
mod authorize;
pub(super) mod clients;
mod token;

use std::collections::HashMap;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{delete, get, post};
use axum::{Json, Router};
use serde_json::{Value, json};

use super::switches::{BACKCHANNEL, CLIENT_DOCUMENTS, NO_DEVICE_FLOW, NO_PKCE, admits_agents_alone};
use super::web::page;
use super::{agents, keys};
use crate::demo::app::App;
use crate::demo::site::document;

pub(super) const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";
const DEVICE_GRANT: &str = "urn:ietf:params:oauth:grant-type:device_code";
const BACKCHANNEL_GRANT: &str = "urn:openid:params:grant-type:ciba";
const ASSERTION_GRANT: &str = "urn:ietf:params:oauth:grant-type:jwt-bearer";
const CLAIM_GRANT: &str = "urn:workos:agent-auth:grant-type:claim";

/// An error in OAuth's own shape.
pub(super) struct Refusal(pub(super) &'static str);

pub(super) type Reply = Result<Json<Value>, Refusal>;

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (StatusCode::BAD_REQUEST, Json(json!({ "error": self.0 }))).into_response()
    }
}

#[derive(serde::Deserialize)]
#[serde(transparent)]
struct Fields(HashMap<String, String>);

impl Fields {
    fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }
}

pub(super) fn routes() -> Router<App> {
    Router::new()
        .route(RESOURCE_METADATA, document("application/json", resource_metadata))
        .route("/.well-known/oauth-authorization-server", document("application/json", server_metadata))
        .route("/oauth/register", post(clients::register))
        .route("/oauth/register/{client_id}", delete(clients::delete))
        .route("/oauth/authorize", page(authorize::consent))
        .route("/oauth/token", post(token::issue))
        .route("/oauth/revoke", post(token::revoke))
        .route("/oauth/device", post(approval::start_device))
        .route("/oauth/backchannel", post(approval::start_backchannel))
        .route("/device", page(approval::device_page))
        .route("/approve", get(approval::mailed_link))
}

fn resource_metadata(app: &App) -> Value {
    json!({ "resource": app.url(""), "authorization_servers": [app.issuer()], "scopes_supported": keys::SCOPES })
}

fn grants(app: &App) -> Vec<&'static str> {
    let alone = admits_agents_alone(app);
    let grants = [
        ("authorization_code", true),
        ("client_credentials", alone),
        (ASSERTION_GRANT, alone),
        (CLAIM_GRANT, alone),
        (DEVICE_GRANT, !app.has(NO_DEVICE_FLOW)),
        (BACKCHANNEL_GRANT, app.has(BACKCHANNEL)),
    ];
    grants.into_iter().filter_map(|(grant, offered)| offered.then_some(grant)).collect()
}

fn server_metadata(app: &App) -> Value {
    let mut metadata = json!({
        "issuer": app.issuer(),
        "authorization_endpoint": app.url("/oauth/authorize"),
        "token_endpoint": app.url("/oauth/token"),
        "revocation_endpoint": app.url("/oauth/revoke"),
        "scopes_supported": keys::SCOPES,
        "response_types_supported": ["code"],
        "grant_types_supported": grants(app),
        "token_endpoint_auth_methods_supported": ["none", "client_secret_post"],
        "authorization_response_iss_parameter_supported": true,
    });
    let optional = [
        ("code_challenge_methods_supported", json!(["S256"]), !app.has(NO_PKCE)),
        ("registration_endpoint", app.url("/oauth/register").into(), !app.has(CLIENT_DOCUMENTS)),
        ("client_id_metadata_document_supported", true.into(), app.has(CLIENT_DOCUMENTS)),
        ("device_authorization_endpoint", app.url("/oauth/device").into(), !app.has(NO_DEVICE_FLOW)),
        ("backchannel_authentication_endpoint", app.url("/oauth/backchannel").into(), app.has(BACKCHANNEL)),
        ("agent_auth", agents::metadata(app), admits_agents_alone(app)),
    ];
    for (name, value, _) in optional.into_iter().filter(|(.., offered)| *offered) {
        metadata[name] = value;
    }
    metadata
}
