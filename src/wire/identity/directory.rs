//! The key directory from which a verifier learns our public key.

use axum::Router;
use axum::response::{AppendHeaders, IntoResponse};
use axum::routing::get;
use http::HeaderMap;
use serde_json::json;

use super::{Key, client, signer};

pub(crate) const PATH: &str = "/.well-known/http-message-signatures-directory";
pub(crate) const MEDIA_TYPE: &str = "application/http-message-signatures-directory+json";

pub(crate) fn document(key: &Key) -> String {
    json!({"keys": [key.jwk()]}).to_string()
}

pub(crate) fn router(key: Key) -> Router {
    Router::new()
        .route(client::PATH, get(client_document))
        .route(PATH, get(async move |request: HeaderMap| answer(&key, &request)))
}

/// Anything but loopback is taken to be reached through a proxy that adds TLS.
async fn client_document(request: HeaderMap) -> impl IntoResponse {
    let host = request.get(http::header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    let scheme =
        if host.starts_with("127.0.0.1:") || host.starts_with("localhost:") { "http" } else { "https" };
    let origin = format!("{scheme}://{host}").parse().map_err(|_| http::StatusCode::BAD_REQUEST);
    origin.map(|origin| axum::Json(client::document(&origin)))
}

/// The answer is signed for the host that was asked, so that nobody else can pass the directory off as theirs.
fn answer(key: &Key, request: &HeaderMap) -> impl IntoResponse + use<> {
    let authority = request.get(http::header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    let covered = [(r#""@authority";req"#.to_owned(), authority.to_ascii_lowercase())];
    let (parameters, signature) = signer::sign(key, &covered, "http-message-signatures-directory", 0);
    ([("content-type", MEDIA_TYPE)], AppendHeaders(signer::fields(&parameters, &signature)), document(key))
}
