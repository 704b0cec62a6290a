//! The OpenAPI document, and the catalogs under `/.well-known` that point to the product's surfaces.

use axum::Router;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::routing::{MethodRouter, get};
use serde_json::{Value, json};

use super::switches::{UNLINKED_SPEC, YAML_SPEC};
use crate::demo::agents;
use crate::demo::app::App;

const LINKSET: &str = "application/linkset+json; profile=\"https://www.rfc-editor.org/info/rfc9727\"";

pub(super) fn routes(app: &App) -> Router<App> {
    Router::new()
        .route(spec_path(app), get(spec))
        .route("/.well-known/api-catalog", document(LINKSET, api_catalog))
        .route("/.well-known/ard.json", document("application/json", resource_catalog))
        .route("/.well-known/ai-catalog.json", document("application/ai-catalog+json", resource_catalog))
        .route("/.well-known/poppy.json", document("application/json", poppy))
}

/// Serves the JSON that `content` makes.
pub(in crate::demo) fn document(media_type: &'static str, content: fn(&App) -> Value) -> MethodRouter<App> {
    get(move |State(app): State<App>| async move {
        ([(CONTENT_TYPE, media_type)], format!("{:#}", content(&app)))
    })
}

pub(super) fn spec_path(app: &App) -> &'static str {
    if app.has(YAML_SPEC) { "/openapi.yaml" } else { "/openapi.json" }
}

/// The address of the OpenAPI document, where the site gives it away.
pub(super) fn spec_link(app: &App) -> Option<String> {
    (!app.has(UNLINKED_SPEC)).then(|| app.url(spec_path(app)))
}

async fn spec(State(app): State<App>) -> impl IntoResponse {
    if app.has(YAML_SPEC) {
        ([(CONTENT_TYPE, "application/yaml")], yaml_serde::to_string(app.spec()).unwrap_or_default())
    } else {
        ([(CONTENT_TYPE, "application/json")], app.spec().to_string())
    }
}

fn api_catalog(app: &App) -> Value {
    let mut api =
        json!({ "anchor": app.url("/v1"), "service-doc": [{ "href": app.url("/docs/reference") }] });
    if let Some(spec) = spec_link(app) {
        api["service-desc"] = json!([{ "href": spec }]);
    }
    json!({ "linkset": [api] })
}

fn resource_catalog(app: &App) -> Value {
    let entries = agents::resources(app).into_iter().map(|(name, media_type, path)| {
        json!({
            "identifier": format!("urn:air:quillbox.example:{name}"),
            "displayName": format!("Quillbox {name}"),
            "type": media_type,
            "url": app.url(path),
            "representativeQueries": ["save a note", "list my notebooks"],
        })
    });
    json!({ "specVersion": "1.0", "entries": entries.collect::<Vec<_>>() })
}

fn poppy(app: &App) -> Value {
    let home = url::Url::parse(&app.url("/")).ok();
    let apis = spec_link(app)
        .map(|url| json!({ "type": "openapi", "url": url, "description": "Notebooks and notes" }));
    json!({
        "protocol_version": "1.0",
        "organization": { "name": "Quillbox", "domain": home.as_ref().and_then(|url| url.host_str()) },
        "apis": Vec::from_iter(apis),
    })
}
