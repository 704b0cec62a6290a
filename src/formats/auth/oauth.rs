//! OAuth metadata: where it is published, and what it says (RFC 9728, RFC 8414, OpenID Connect Discovery).

use serde_json::Value;
use url::Url;

pub(crate) const DEVICE_GRANT: &str = "urn:ietf:params:oauth:grant-type:device_code";
pub(crate) const BACKCHANNEL_GRANT: &str = "urn:openid:params:grant-type:ciba";
pub(crate) const ASSERTION_GRANT: &str = "urn:ietf:params:oauth:grant-type:jwt-bearer";

/// Where the metadata of a protected resource may be, in the order to try.
pub(crate) fn resource_metadata_urls(resource: &Url) -> Vec<Url> {
    let path = resource.path().trim_end_matches('/');
    let root = "/.well-known/oauth-protected-resource";
    at_paths(resource, [format!("{root}{path}"), root.to_owned()])
}

/// Where the metadata of an authorization server may be, in the order to try.
pub(crate) fn server_metadata_urls(issuer: &Url) -> Vec<Url> {
    let path = issuer.path().trim_end_matches('/');
    let paths = [
        format!("/.well-known/oauth-authorization-server{path}"),
        format!("/.well-known/openid-configuration{path}"),
        format!("{path}/.well-known/openid-configuration"),
    ];
    at_paths(issuer, paths)
}

fn at_paths(base: &Url, paths: impl IntoIterator<Item = String>) -> Vec<Url> {
    let place = |path: String| {
        let mut url = base.clone();
        url.set_path(&path);
        url.set_query(None);
        url.set_fragment(None);
        url
    };
    let mut urls: Vec<Url> = paths.into_iter().map(place).collect();
    urls.dedup();
    urls
}

/// The strings of a JSON array; none for anything else.
pub(crate) fn strings(list: &Value) -> Vec<&str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

/// An absolute HTTP address in a JSON string.
pub(crate) fn web_url(value: &Value) -> Option<Url> {
    Url::parse(value.as_str()?).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// A protected resource's metadata.
#[derive(Debug, Clone)]
pub(crate) struct ResourceMetadata(Value);

impl ResourceMetadata {
    /// `None` when the document is some other thing.
    pub fn read(document: Value) -> Option<Self> {
        (document["resource"].is_string() || document["authorization_servers"].is_array())
            .then_some(Self(document))
    }

    pub fn resource(&self) -> Option<&str> {
        self.0["resource"].as_str()
    }

    /// The issuers exactly as written, since a server's own `issuer` is compared as text.
    pub fn issuers(&self) -> Vec<&str> {
        strings(&self.0["authorization_servers"])
    }

    pub fn scopes(&self) -> Vec<&str> {
        strings(&self.0["scopes_supported"])
    }

    /// What would stop a strict client that reached this document from `called`.
    pub fn defects(&self, called: &Url) -> Vec<String> {
        let mut defects = Vec::new();
        match web_url(&self.0["resource"]) {
            None => defects.push("`resource` is not a URL".to_owned()),
            Some(resource) if !covers(&resource, called) => {
                defects.push(format!("`resource` is {resource}, which does not cover {called}"));
            }
            Some(_) => {}
        }
        if !self.issuers().iter().any(|issuer| Url::parse(issuer).is_ok()) {
            defects.push("`authorization_servers` names no server".to_owned());
        }
        defects
    }
}

fn covers(resource: &Url, called: &Url) -> bool {
    let below = called.path().strip_prefix(resource.path().trim_end_matches('/'));
    resource.origin() == called.origin() && below.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// An authorization server's metadata.
#[derive(Debug, Clone)]
pub(crate) struct ServerMetadata(Value);

impl ServerMetadata {
    /// `None` when the document is some other thing.
    pub fn read(document: Value) -> Option<Self> {
        let telling = ["issuer", "token_endpoint", "authorization_endpoint"];
        telling.iter().any(|key| document[key].is_string()).then_some(Self(document))
    }

    pub fn get(&self, key: &str) -> &Value {
        &self.0[key]
    }

    pub fn issuer(&self) -> Option<&str> {
        self.0["issuer"].as_str()
    }

    /// `endpoint("token")` is the `token_endpoint`.
    pub fn endpoint(&self, name: &str) -> Option<Url> {
        web_url(&self.0[format!("{name}_endpoint")])
    }

    /// `supported("scopes")` is the list `scopes_supported`.
    pub fn supported(&self, name: &str) -> Vec<&str> {
        strings(&self.0[format!("{name}_supported")])
    }

    pub fn offers_grant(&self, grant: &str) -> bool {
        match self.supported("grant_types").as_slice() {
            [] => grant == "authorization_code" && self.endpoint("authorization").is_some(),
            grants => grants.contains(&grant),
        }
    }

    pub fn offers_s256(&self) -> bool {
        self.supported("code_challenge_methods").contains(&"S256")
    }

    pub fn offers_client_documents(&self) -> bool {
        self.0["client_id_metadata_document_supported"] == true
    }

    /// Whether an identity provider's signed word about a person is taken in place of a sign-in.
    pub fn offers_identity_assertion(&self) -> bool {
        self.supported("authorization_grant_profiles").iter().any(|profile| profile.ends_with("id-jag"))
            || strings(&self.0["agent_auth"]["identity_types_supported"]).contains(&"identity_assertion")
    }

    /// What would stop a strict client that was sent here for `issuer`.
    pub fn defects(&self, issuer: &str) -> Vec<String> {
        let mut defects = Vec::new();
        match self.issuer() {
            None => defects.push("`issuer` is missing".to_owned()),
            // A bare origin with and without its slash is one URL, and clients parse both alike.
            Some(own)
                if own != issuer
                    && (Url::parse(own).ok()).is_none_or(|own| Url::parse(issuer) != Ok(own)) =>
            {
                defects.push(format!("`issuer` is {own}, not {issuer}"));
            }
            Some(_) => {}
        }
        if self.endpoint("token").is_none() {
            defects.push("`token_endpoint` is not a URL".to_owned());
        }
        if self.offers_grant("authorization_code") && self.endpoint("authorization").is_none() {
            defects.push("`authorization_endpoint` is not a URL".to_owned());
        }
        if self.endpoint("authorization").is_some() && self.supported("response_types").is_empty() {
            defects.push("`response_types_supported` is missing".to_owned());
        }
        defects
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn url(text: &str) -> Url {
        Url::parse(text).unwrap()
    }

    fn paths(urls: Vec<Url>) -> Vec<String> {
        urls.iter().map(|url| url.path().to_owned()).collect()
    }

    #[test]
    fn well_known_goes_before_the_path() {
        assert_eq!(
            paths(resource_metadata_urls(&url("https://a.test/x/mcp?k=1"))),
            ["/.well-known/oauth-protected-resource/x/mcp", "/.well-known/oauth-protected-resource"]
        );
        assert_eq!(server_metadata_urls(&url("https://a.test/")).len(), 2);
        assert_eq!(
            paths(server_metadata_urls(&url("https://a.test/t")))[2],
            "/t/.well-known/openid-configuration"
        );
    }

    #[test]
    fn a_resource_must_cover_what_was_called() {
        let document = json!({"resource": "https://a.test/v1", "authorization_servers": ["https://as.test"]});
        let metadata = ResourceMetadata::read(document).unwrap();
        assert!(metadata.defects(&url("https://a.test/v1/notes")).is_empty());
        assert_eq!(metadata.defects(&url("https://a.test/v10")).len(), 1);
        assert!(ResourceMetadata::read(json!({"error": "not found"})).is_none());
    }

    #[test]
    fn a_server_must_be_the_issuer_that_was_named() {
        let server = ServerMetadata::read(json!({
            "issuer": "https://as.test", "token_endpoint": "https://as.test/t",
            "authorization_endpoint": "https://as.test/a", "response_types_supported": ["code"],
        }))
        .unwrap();
        assert!(server.defects("https://as.test/").is_empty());
        assert_eq!(server.defects("https://as.test/tenant").len(), 1);
        assert!(server.offers_grant("authorization_code") && !server.offers_grant(DEVICE_GRANT));
    }
}
