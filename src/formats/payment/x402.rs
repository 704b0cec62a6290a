//! x402. Version 1 puts its challenge in the body, version 2 in a header.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::HeaderMap;
use serde_json::{Value, json};

use super::{Network, Offer, Rail, SignedTransfer, amount, decode, text};

const PAYMENT_ID: &str = "payment-identifier";
const MOST_OFFERS: usize = 32;

#[derive(Clone, Debug)]
pub(super) struct Terms {
    is_v1: bool,
    accepted: Value,
    resource: Value,
    extensions: Value,
}

pub(super) fn offers(headers: &HeaderMap, body: Option<&Value>) -> Vec<Offer> {
    let decoded = headers.get("payment-required").map(|header| header.to_str().ok().and_then(decode));
    let challenge = match (&decoded, body.filter(|body| body.get("x402Version").is_some())) {
        (Some(Some(challenge)), _) | (None, Some(challenge)) => challenge,
        (Some(None), _) => {
            return vec![Offer::unreadable(Rail::X402, "PAYMENT-REQUIRED is not JSON in base64")];
        }
        (None, None) => return Vec::new(),
    };
    match challenge["accepts"].as_array().filter(|accepts| !accepts.is_empty()) {
        Some(accepts) => {
            accepts.iter().take(MOST_OFFERS).map(|accepted| offer(challenge, accepted)).collect()
        }
        None => vec![Offer::unreadable(Rail::X402, "`accepts` lists no offer")],
    }
}

fn offer(challenge: &Value, accepted: &Value) -> Offer {
    let is_v1 = challenge["x402Version"] == 1;
    let price_field = if is_v1 { "maxAmountRequired" } else { "amount" };
    let amount = amount(&accepted[price_field]);

    let lacking =
        ["scheme", "network", "asset", "payTo"].into_iter().filter(|name| text(&accepted[name]).is_empty());
    let mut defects: Vec<_> = lacking.map(|name| format!("`{name}` is missing")).collect();
    if amount.is_none() {
        defects.push(format!("`{price_field}` is not a string of digits"));
    }
    if !challenge["x402Version"].is_u64() {
        defects.push("`x402Version` is missing".into());
    }
    let network = accepted["network"].as_str();
    Offer {
        rail: Rail::X402,
        scheme: text(&accepted["scheme"]),
        network: network.map(|name| Network::find(name).map_or(name, |network| network.id).to_owned()),
        asset: text(&accepted["asset"]),
        amount,
        pay_to: text(&accepted["payTo"]),
        defects,
        terms: super::Terms::X402(Terms {
            is_v1,
            accepted: accepted.clone(),
            resource: challenge["resource"].clone(),
            extensions: challenge["extensions"].clone(),
        }),
    }
}

impl Terms {
    pub fn takes_signed_transfer(&self) -> bool {
        let method = self.accepted["extra"]["assetTransferMethod"].as_str();
        self.accepted["scheme"] == "exact" && method.is_none_or(|method| method == "eip3009")
    }

    pub fn seconds_valid(&self) -> Option<u64> {
        self.accepted["maxTimeoutSeconds"].as_u64()
    }

    pub fn takes_payment_id(&self) -> bool {
        !self.is_v1 && self.extensions[PAYMENT_ID]["info"].is_object()
    }

    pub fn header_name(&self) -> &'static str {
        if self.is_v1 { "x-payment" } else { "payment-signature" }
    }

    pub fn payment(&self, transfer: &SignedTransfer, payment_id: &str) -> String {
        let Self { accepted, resource, extensions, .. } = self;
        let mut payment = if self.is_v1 {
            json!({ "x402Version": 1, "scheme": accepted["scheme"], "network": accepted["network"] })
        } else {
            json!({ "x402Version": 2, "accepted": accepted })
        };
        payment["payload"] = json!({ "signature": transfer.signature, "authorization": transfer });
        for (name, echoed) in [("resource", resource), ("extensions", extensions)] {
            if !self.is_v1 && echoed.is_object() {
                payment[name] = echoed.clone();
            }
        }
        if self.takes_payment_id() {
            payment["extensions"][PAYMENT_ID]["info"]["id"] = payment_id.into();
        }
        STANDARD.encode(payment.to_string())
    }
}
