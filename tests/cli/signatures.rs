//! Our request signatures, judged by Cloudflare's web-bot-auth crate.

use std::sync::{Arc, OnceLock};

use axum::Router;
use http::HeaderMap;
use web_bot_auth::WebBotAuthVerifier;
use web_bot_auth::components::{CoveredComponent, DerivedComponent};
use web_bot_auth::keyring::KeyRing;
use web_bot_auth::message_signatures::SignedMessage;

use crate::support::{Roadtest, Server, get};

struct Message(HeaderMap);

impl SignedMessage for Message {
    fn lookup_component(&self, component: &CoveredComponent) -> Vec<String> {
        let name = match component {
            CoveredComponent::HTTP(field) => field.name.as_str(),
            CoveredComponent::Derived(DerivedComponent::Authority { .. }) => "host",
            CoveredComponent::Derived(_) => return Vec::new(),
        };
        self.0.get_all(name).iter().map(|value| value.to_str().unwrap().to_owned()).collect()
    }
}

fn is_accepted(headers: &HeaderMap, keys: &KeyRing) -> bool {
    WebBotAuthVerifier::parse(&Message(headers.clone()))
        .is_ok_and(|verifier| verifier.verify(keys, None).is_ok())
}

#[test]
fn an_independent_verifier_accepts_every_request_and_rejects_a_tampered_one() {
    // As a real verifier does, the product fetches the key from where the request says.
    let directory = Arc::new(OnceLock::new());
    let fetched = directory.clone();
    let product = Server::start(Router::new().fallback(move |headers: HeaderMap| {
        let agent = headers["signature-agent"].to_str().unwrap().trim_matches('"').to_owned();
        fetched.get_or_init(|| get(&format!("{agent}/.well-known/http-message-signatures-directory")));
        async { http::StatusCode::NOT_FOUND }
    }));
    Roadtest::drive(&product.origin, &["--only", "FIND,MCP-01"]).run();

    let mut keys = KeyRing::default();
    assert!(
        keys.import_jwks(serde_json::from_str(directory.get().unwrap()).unwrap()).iter().all(Option::is_none)
    );
    let requests = product.requests();
    assert!(requests.len() > 10 && requests.iter().any(|request| request.method == "POST"));
    for request in &requests {
        assert!(is_accepted(&request.headers, &keys), "{request:?}");
    }
    for (name, value) in [("host", "other.example"), ("signature-agent", "\"https://other.example\"")] {
        let mut tampered = requests[0].headers.clone();
        tampered.insert(name, value.parse().unwrap());
        assert!(!is_accepted(&tampered, &keys), "a changed {name} was accepted");
    }
}
