//! How roadtest describes itself as an OAuth client, at registration or in a published document (CIMD).

use serde_json::{Value, json};
use url::Url;

use crate::formats::auth::oauth::DEVICE_GRANT;

pub(crate) const PATH: &str = "/oauth-client.json";
/// Nothing listens here: the drive reads the code from the redirect, and never follows it.
pub(crate) const REDIRECT_URI: &str = "http://127.0.0.1:8976/callback";

/// The client id under which the document at `origin` is known.
pub(crate) fn id(origin: &Url) -> String {
    format!("{}{PATH}", origin.origin().ascii_serialization())
}

pub(crate) fn metadata(grants: &[&str]) -> Value {
    let redirects = grants.contains(&"authorization_code");
    json!({
        "client_name": "roadtest",
        "application_type": "native",
        "grant_types": grants,
        "response_types": if redirects { json!(["code"]) } else { json!([]) },
        "redirect_uris": [REDIRECT_URI],
        "token_endpoint_auth_method": "none",
    })
}

pub(crate) fn document(origin: &Url) -> Value {
    let mut document = metadata(&["authorization_code", "refresh_token", DEVICE_GRANT]);
    document["client_id"] = id(origin).into();
    document
}
