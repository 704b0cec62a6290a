//! auth.md: a product's way to register an agent and let a person claim it later, in its three dialects.

use serde_json::{Value, json};
use url::Url;

use crate::formats::auth::oauth::{ServerMetadata, web_url};

pub(crate) const CLAIM_GRANT: &str = "urn:workos:agent-auth:grant-type:claim";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// Version 0.1: registration answers with the credential itself.
    Direct,
    /// Versions 0.6 and 0.7: it answers with an assertion to exchange, and the agent hands a code to its person.
    Assertion,
    /// The hosted form: an assertion in a nested answer, and the person hands a code to the agent.
    Nested,
}

/// The `agent_auth` block of an authorization server's metadata.
#[derive(Debug, Clone)]
pub(crate) struct AgentAuth {
    pub register: Url,
    pub claim: Option<Url>,
    direct: bool,
}

impl AgentAuth {
    pub fn read(server: &ServerMetadata) -> Option<Self> {
        let block = server.get("agent_auth");
        let either = |keys: [&str; 2]| keys.iter().find_map(|key| web_url(&block[key]));
        Some(Self {
            register: either(["identity_endpoint", "register_uri"])?,
            claim: either(["claim_endpoint", "claim_uri"]),
            direct: block["identity_endpoint"].is_null(),
        })
    }

    pub fn anonymous_request(&self) -> Value {
        if self.direct {
            json!({"type": "anonymous", "requested_credential_type": "api_key"})
        } else {
            json!({"type": "anonymous"})
        }
    }

    pub fn email_request(&self, address: &str) -> Value {
        if self.direct {
            json!({"type": "identity_assertion", "assertion_type": "verified_email", "assertion": address,
                "requested_credential_type": "api_key"})
        } else {
            json!({"type": "service_auth", "login_hint": address})
        }
    }

    pub fn registration(&self, answer: &Value) -> Registration {
        let dialect = if self.direct {
            Dialect::Direct
        } else if answer["identity"].is_object() || answer["claim"]["token"].is_string() {
            Dialect::Nested
        } else {
            Dialect::Assertion
        };
        let text = |pointers: &[&str]| {
            pointers.iter().find_map(|at| answer.pointer(at)?.as_str()).map(str::to_owned)
        };
        Registration {
            dialect,
            credential: text(&["/credential", "/access_token"]),
            assertion: text(&["/identity_assertion", "/identity/assertion"]),
            claim_token: text(&["/claim_token", "/claim/token"]),
        }
    }
}

/// The answer to a registration, or to a finished claim.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Registration {
    pub dialect: Dialect,
    pub credential: Option<String>,
    pub assertion: Option<String>,
    pub claim_token: Option<String>,
}

impl Dialect {
    pub fn claim_request(self, claim_token: &str, address: &str) -> Value {
        match self {
            Self::Direct => json!({"claim_token": claim_token, "email": address}),
            // Version 0.6 reads `email`, and 0.7 the other two.
            Self::Assertion => {
                json!({"type": "login_hint", "claim_token": claim_token, "login_hint": address, "email": address})
            }
            Self::Nested => {
                json!({"type": "service_auth", "claim_token": claim_token, "login_hint": address})
            }
        }
    }

    /// The body that ends a claim with the person's code, where the agent does not poll instead.
    pub fn completion(self, claim_token: &str, code: &str) -> Value {
        let field = if self == Self::Direct { "otp" } else { "user_code" };
        json!({"claim_token": claim_token, field: code})
    }
}

/// The part of an answer that says where a person continues a claim.
pub(crate) fn ceremony(answer: &Value) -> Option<&Value> {
    let places = ["/claim_attempt", "/attempt", "/claim/attempt", "/claim", ""];
    places.iter().filter_map(|at| answer.pointer(at)).find(|block| block["verification_uri"].is_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offered(key: &str) -> AgentAuth {
        let document = json!({"issuer": "https://a.test", "agent_auth": {key: "https://a.test/agent"}});
        AgentAuth::read(&ServerMetadata::read(document).unwrap()).unwrap()
    }

    #[test]
    fn reads_each_dialect() {
        let direct = offered("register_uri")
            .registration(&json!({"credential": "k", "scopes": ["read"], "claim_token": "c"}));
        assert_eq!((direct.dialect, direct.credential.as_deref()), (Dialect::Direct, Some("k")));

        let flat = json!({"identity_assertion": "a", "pre_claim_scopes": ["read"], "claim_token": "c"});
        let flat = offered("identity_endpoint").registration(&flat);
        let nested = json!({"identity": {"assertion": "a"}, "claim": {"token": "c"}, "scopes": {"pre_claim": ["read"]}});
        let nested = offered("identity_endpoint").registration(&nested);
        assert_eq!(flat.dialect, Dialect::Assertion);
        assert_eq!(nested, Registration { dialect: Dialect::Nested, ..flat });
    }
}
