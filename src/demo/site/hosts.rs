//! The `several-hosts` variant: the site, the docs, the app, the API and the issuer each on a host of its own.

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::HOST;
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};

use super::switches::SEVERAL_HOSTS;
use crate::demo::Switch;
use crate::demo::app::App;

/// Browsers take every name under `localhost` for a secure context on this machine.
const DOMAIN: &str = "quillbox.localhost";
const MAIN: &str = "www";
/// No variant, since the product cannot be driven without such a proxy.
pub(in crate::demo) const BEHIND_TLS: Switch =
    Switch { name: "behind-tls", about: "A proxy in front adds TLS" };

/// Each host with the paths that only it serves. The main host has the remaining pages, and every host the rest.
const HOSTS: [(&str, &[&str]); 4] = [
    ("docs", &["/docs"]),
    ("app", &["/login", "/signup", "/settings", "/verify", "/magic", "/claim"]),
    ("api", &["/v1", "/mcp", "/a2a", "/openapi", "/.well-known/oauth-protected-resource"]),
    ("auth", &["/oauth", "/device", "/approve", "/agent/", "/.well-known/oauth-authorization-server"]),
];

pub(in crate::demo) fn names() -> impl Iterator<Item = String> {
    HOSTS.iter().map(|(name, _)| *name).chain([MAIN]).map(|name| format!("{name}.{DOMAIN}"))
}

/// The host that serves `path`. The empty path stands for the API's origin.
pub(in crate::demo) fn name_for(path: &str) -> String {
    format!("{}.{DOMAIN}", owner(if path.is_empty() { "/v1" } else { path }).unwrap_or(MAIN))
}

fn owner(path: &str) -> Option<&'static str> {
    HOSTS.iter().find(|(_, paths)| paths.iter().any(|prefix| path.starts_with(prefix))).map(|(name, _)| *name)
}

/// Sends a person who asks the wrong host for a page to the right one. A program gets 404.
pub(in crate::demo) async fn keep_apart(State(app): State<App>, request: Request, next: Next) -> Response {
    let path = request.uri().path();
    let asked = request.headers().get(HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    let is_page = app.pages().iter().any(|page| page.path == path);
    let elsewhere =
        owner(path).or(is_page.then_some(MAIN)).filter(|name| !asked.starts_with(&format!("{name}.")));
    if !app.has(SEVERAL_HOSTS) {
        return next.run(request).await;
    }
    match elsewhere {
        None => next.run(request).await,
        Some("api" | "auth") => StatusCode::NOT_FOUND.into_response(),
        Some(_) => Redirect::permanent(&app.url(&request.uri().to_string())).into_response(),
    }
}
