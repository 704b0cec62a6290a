//! The ways of authenticating that a spec declares.

use oas3::spec::SecurityScheme as Typed;
use serde_json::{Value, json};
use url::Url;

use super::{Location, Spec, Version};

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct SecurityScheme {
    /// The key that security requirements use.
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) kind: SchemeKind,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum SchemeKind {
    /// A key in the header, query parameter or cookie called `name`.
    ApiKey {
        location: Location,
        name: String,
    },
    /// An `Authorization` scheme in lowercase, such as `basic` or `bearer`.
    Http {
        scheme: String,
    },
    /// The flows object of OpenAPI 3, as written. Swagger's single flow is put in that form.
    OAuth2 {
        flows: Value,
    },
    OpenIdConnect {
        discovery: Url,
    },
}

pub(super) fn read_all(spec: &Spec) -> Vec<SecurityScheme> {
    let schemes = match spec.version {
        Version::V2 => spec.root.child("securityDefinitions"),
        _ => spec.root.child("components").child("securitySchemes"),
    };
    let read = |name: String, scheme: &Value| {
        let description = scheme["description"].as_str().unwrap_or_default().to_owned();
        Some(SecurityScheme { name, description, kind: kind(scheme, &spec.url)? })
    };
    schemes.children().into_iter().filter_map(|(name, place)| read(name, place.resolved().value())).collect()
}

fn kind(scheme: &Value, base: &Url) -> Option<SchemeKind> {
    // Swagger's `basic` is no type of OpenAPI 3, and oas3 refuses the relative addresses that flows may have.
    let written = scheme["type"].as_str()?;
    if written == "basic" {
        return Some(SchemeKind::Http { scheme: written.into() });
    } else if written.eq_ignore_ascii_case("oauth2") {
        return Some(SchemeKind::OAuth2 { flows: flows(scheme) });
    }
    let mut scheme = scheme.clone();
    scheme["type"] =
        ["apiKey", "http", "openIdConnect"].into_iter().find(|it| it.eq_ignore_ascii_case(written))?.into();
    match serde_json::from_value(scheme).ok()? {
        Typed::ApiKey { name, location, .. } => {
            Some(SchemeKind::ApiKey { location: location.parse().ok()?, name })
        }
        Typed::Http { scheme, .. } => Some(SchemeKind::Http { scheme: scheme.to_ascii_lowercase() }),
        Typed::OpenIdConnect { open_id_connect_url, .. } => {
            Some(SchemeKind::OpenIdConnect { discovery: base.join(&open_id_connect_url).ok()? })
        }
        Typed::OAuth2 { .. } | Typed::MutualTls { .. } => None,
    }
}

fn flows(scheme: &Value) -> Value {
    match scheme["flow"].as_str() {
        Some("application") => json!({"clientCredentials": scheme}),
        Some("accessCode") => json!({"authorizationCode": scheme}),
        Some(flow) => json!({flow: scheme}),
        None => scheme["flows"].clone(),
    }
}
