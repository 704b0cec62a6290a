//! The ways of authenticating that a spec declares.

use serde_json::Value;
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
    let text = |key: &str| scheme[key].as_str();
    Some(match text("type")?.to_ascii_lowercase().as_str() {
        "apikey" => {
            SchemeKind::ApiKey { location: text("in")?.parse().ok()?, name: text("name")?.to_owned() }
        }
        "basic" => SchemeKind::Http { scheme: "basic".into() },
        "http" => SchemeKind::Http { scheme: text("scheme")?.to_ascii_lowercase() },
        "openidconnect" => {
            SchemeKind::OpenIdConnect { discovery: base.join(text("openIdConnectUrl")?).ok()? }
        }
        "oauth2" => {
            let swagger_flow = text("flow").map(|flow| match flow {
                "application" => "clientCredentials",
                "accessCode" => "authorizationCode",
                other => other,
            });
            let flows = swagger_flow
                .map_or_else(|| scheme["flows"].clone(), |flow| serde_json::json!({flow: scheme}));
            SchemeKind::OAuth2 { flows }
        }
        _ => return None,
    })
}
