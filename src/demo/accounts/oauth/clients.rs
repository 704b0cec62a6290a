//! OAuth clients: registered by a call (RFC 7591, RFC 7592), or known by the address of their metadata.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::header::AUTHORIZATION;
use axum::http::{HeaderMap, Method, StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Fields, Refusal};
use crate::demo::accounts::switches::CLIENT_DOCUMENTS;
use crate::demo::app::{App, new_id, new_secret};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(in crate::demo::accounts) struct Client {
    pub(super) client_id: String,
    pub(super) redirect_uris: Vec<String>,
    #[serde(skip)]
    pub(super) secret: Option<String>,
    #[serde(skip)]
    management_token: String,
}

pub(super) async fn register(
    State(app): State<App>,
    Json(mut metadata): Json<Value>,
) -> Result<(StatusCode, Json<Value>), Refusal> {
    let asked = if metadata.is_object() && !app.has(CLIENT_DOCUMENTS) {
        Client::deserialize(&metadata).ok()
    } else {
        None
    };
    let client = Client {
        client_id: new_id("client"),
        secret: (metadata["token_endpoint_auth_method"] != "none").then(|| new_secret("qb_client_")),
        management_token: new_secret("qb_manage_"),
        ..asked.ok_or(Refusal("invalid_client_metadata"))?
    };
    metadata["client_id"] = json!(client.client_id);
    metadata["registration_client_uri"] = app.url(&format!("/oauth/register/{}", client.client_id)).into();
    metadata["registration_access_token"] = json!(client.management_token);
    if let Some(secret) = &client.secret {
        metadata["client_secret"] = json!(secret);
    }
    app.store().accounts.clients.insert(client.client_id.clone(), client);
    Ok((StatusCode::CREATED, Json(metadata)))
}

pub(super) async fn delete(State(app): State<App>, Path(id): Path<String>, headers: HeaderMap) -> StatusCode {
    let mut store = app.store();
    let expected =
        store.accounts.clients.get(&id).map(|client| format!("Bearer {}", client.management_token));
    if expected.zip(headers.get(AUTHORIZATION)).is_none_or(|(expected, sent)| *sent != expected) {
        return StatusCode::UNAUTHORIZED;
    }
    store.accounts.clients.remove(&id);
    store.accounts.keys.retain(|_, key| key.account != id);
    store.api.forget(&id);
    StatusCode::NO_CONTENT
}

pub(super) async fn find(app: &App, id: &str) -> Option<Client> {
    if !app.has(CLIENT_DOCUMENTS) {
        return app.store().accounts.clients.get(id).cloned();
    }
    let document = app.outbound.request(Method::GET, id)?.send().await.ok()?.bytes().await.ok()?;
    serde_json::from_slice(&document).ok().filter(|client: &Client| client.client_id == id)
}

pub(super) async fn authenticate(app: &App, fields: &Fields) -> Result<Client, Refusal> {
    let genuine =
        |client: &Client| client.secret.as_ref().is_none_or(|secret| secret == fields.get("client_secret"));
    find(app, fields.get("client_id")).await.filter(genuine).ok_or(Refusal("invalid_client"))
}
