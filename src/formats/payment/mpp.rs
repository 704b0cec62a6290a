//! MPP: the `Payment` scheme of `WWW-Authenticate`.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use http::HeaderMap;
use http::header::WWW_AUTHENTICATE;
use serde_json::{Value, json};

use super::{Offer, Rail, SignedTransfer, amount, decode, text};
use crate::formats::auth::www_authenticate::{self, AuthChallenge};

#[derive(Clone, Debug)]
pub(super) struct Terms {
    challenge: AuthChallenge,
    details: Value,
}

pub(super) fn offers(headers: &HeaderMap) -> Vec<Offer> {
    let values = headers.get_all(WWW_AUTHENTICATE).iter().filter_map(|value| value.to_str().ok());
    www_authenticate::parse(values)
        .into_iter()
        .filter(|challenge| challenge.is("payment"))
        .map(offer)
        .collect()
}

fn offer(challenge: AuthChallenge) -> Offer {
    let Some(request) = challenge.param("request").and_then(decode) else {
        return Offer::unreadable(Rail::Mpp, "`request` is not JSON in base64url");
    };
    let param = |name| challenge.param(name).unwrap_or_default();
    let lacking = ["id", "realm", "method", "intent"].into_iter().filter(|name| param(name).is_empty());
    let mut defects: Vec<_> = lacking.map(|name| format!("`{name}` is missing")).collect();
    let amount = amount(&request["amount"]);
    if amount.is_none() && param("intent") == "charge" {
        defects.push("`amount` is not a string of digits".into());
    }
    let details = request["methodDetails"].clone();
    Offer {
        rail: Rail::Mpp,
        scheme: format!("{}/{}", param("method"), param("intent")),
        network: details["chainId"].as_u64().map(|chain| format!("eip155:{chain}")),
        asset: text(&request["currency"]),
        amount,
        pay_to: text(&request["recipient"]),
        defects,
        terms: super::Terms::Mpp(Terms { challenge, details }),
    }
}

impl Terms {
    pub fn takes_signed_transfer(&self) -> bool {
        let types = self.details["credentialTypes"].as_array();
        self.challenge.param("method") == Some("evm")
            && self.challenge.param("intent") == Some("charge")
            && self.details["splits"].as_array().is_none_or(Vec::is_empty)
            && types.is_none_or(|types| types.iter().any(|kind| kind == "authorization"))
    }

    /// The drafts join the two values; the deployed servers take only this JSON array of them.
    pub fn nonce_source(&self) -> String {
        json!([self.challenge.param("id"), self.challenge.param("realm")]).to_string()
    }

    pub fn header_name(&self) -> &'static str {
        match self.challenge.param("header") {
            Some(name) if name.eq_ignore_ascii_case("payment-authorization") => "payment-authorization",
            _ => "authorization",
        }
    }

    pub fn credential(&self, transfer: &SignedTransfer, network: &str) -> String {
        let mut payload = json!(transfer);
        payload["type"] = "authorization".into();
        payload["signature"] = transfer.signature.as_str().into();
        let source = format!("did:pkh:{network}:{}", transfer.from);
        let credential = json!({ "challenge": self.challenge.params, "payload": payload, "source": source });
        format!("Payment {}", URL_SAFE_NO_PAD.encode(credential.to_string()))
    }
}
