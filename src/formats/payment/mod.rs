//! x402 and MPP: the offers in a 402 answer, the headers that pay one, and the receipts that come back.

mod assets;
mod money;
mod mpp;
#[cfg(test)]
mod tests;
mod x402;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use http::HeaderMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) use assets::{Asset, Network};
pub(crate) use money::Money;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Rail {
    #[strum(to_string = "x402")]
    X402,
    #[strum(to_string = "MPP")]
    Mpp,
}

/// One way to pay that a challenge accepts.
#[derive(Clone, Debug)]
pub(crate) struct Offer {
    pub rail: Rail,
    /// x402's scheme, or MPP's method and intent: `exact`, `evm/charge`.
    pub scheme: String,
    /// In CAIP-2 form where that is known: `eip155:84532`.
    pub network: Option<String>,
    /// A token's address, or a currency code.
    pub asset: String,
    /// In the asset's smallest unit.
    pub amount: Option<u128>,
    pub pay_to: String,
    /// What the protocol requires and the offer lacks.
    pub defects: Vec<String>,
    terms: Terms,
}

/// What a payment has to echo.
#[derive(Clone, Debug)]
enum Terms {
    X402(x402::Terms),
    Mpp(mpp::Terms),
    Unreadable,
}

/// An EIP-3009 transfer with its signature, in the text forms that both rails use.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SignedTransfer {
    pub from: String,
    pub to: String,
    pub value: String,
    pub valid_after: String,
    pub valid_before: String,
    pub nonce: String,
    #[serde(skip)]
    pub signature: String,
}

/// What a paid answer's headers say of the payment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Receipt {
    pub settled: bool,
    /// The transaction, or the provider's own reference.
    pub reference: Option<String>,
}

/// Every offer in an answer, on either rail. A challenge that does not parse is one offer with a defect.
pub(crate) fn offers(headers: &HeaderMap, body: Option<&Value>) -> Vec<Offer> {
    let mut offers = x402::offers(headers, body);
    offers.extend(mpp::offers(headers));
    offers
}

impl Offer {
    fn unreadable(rail: Rail, defect: &str) -> Self {
        Self {
            rail,
            scheme: String::new(),
            network: None,
            asset: String::new(),
            amount: None,
            pay_to: String::new(),
            defects: vec![defect.to_owned()],
            terms: Terms::Unreadable,
        }
    }

    /// Whether one signed EIP-3009 transfer pays it.
    pub fn takes_signed_transfer(&self) -> bool {
        self.defects.is_empty()
            && match &self.terms {
                Terms::X402(terms) => terms.takes_signed_transfer(),
                Terms::Mpp(terms) => terms.takes_signed_transfer(),
                Terms::Unreadable => false,
            }
    }

    /// The price in dollars, if the asset is a known one, one of `named`, or the dollar itself.
    pub fn price(&self, named: &[Asset]) -> Option<Money> {
        let known = Asset::known();
        let decimals = match named.iter().chain(&known).find(|asset| asset.is_asked_by(self)) {
            Some(asset) => asset.decimals,
            None => self.asset.eq_ignore_ascii_case("usd").then_some(2)?,
        };
        Money::from_units(self.amount?, decimals)
    }

    /// For how many seconds the server wants the transfer to stay valid.
    pub fn seconds_valid(&self) -> Option<u64> {
        let Terms::X402(terms) = &self.terms else { return None };
        terms.seconds_valid()
    }

    /// The text whose Keccak-256 hash has to be the transfer's nonce. Without one, the nonce is random.
    pub fn nonce_source(&self) -> Option<String> {
        let Terms::Mpp(terms) = &self.terms else { return None };
        Some(terms.nonce_source())
    }

    /// Whether the server promises to charge once for all payments that carry one identifier.
    pub fn takes_payment_id(&self) -> bool {
        matches!(&self.terms, Terms::X402(terms) if terms.takes_payment_id())
    }

    /// The lower-case name of the request header that carries the payment.
    pub fn header_name(&self) -> &'static str {
        match &self.terms {
            Terms::X402(terms) => terms.header_name(),
            Terms::Mpp(terms) => terms.header_name(),
            Terms::Unreadable => "authorization",
        }
    }

    pub fn header_value(&self, transfer: &SignedTransfer, payment_id: &str) -> Option<String> {
        match &self.terms {
            Terms::X402(terms) => Some(terms.payment(transfer, payment_id)),
            Terms::Mpp(terms) => Some(terms.credential(transfer, self.network.as_deref()?)),
            Terms::Unreadable => None,
        }
    }
}

impl Receipt {
    pub fn read(headers: &HeaderMap) -> Option<Self> {
        let names = ["payment-response", "x-payment-response", "payment-receipt"];
        let receipt = names.iter().find_map(|name| decode(headers.get(*name)?.to_str().ok()?))?;
        let reference = ["transaction", "txHash", "reference"].iter().find_map(|name| receipt[name].as_str());
        Some(Self {
            settled: receipt["success"] == true || receipt["status"] == "success",
            reference: reference.filter(|text| !text.is_empty()).map(String::from),
        })
    }
}

/// What x402's headers give as the reason for refusing a payment.
pub(crate) fn refusal_reason(headers: &HeaderMap) -> String {
    let names = ["payment-required", "payment-response", "x-payment-response"];
    let told = names.iter().filter_map(|name| decode(headers.get(*name)?.to_str().ok()?));
    told.map(|it| format!("{} {}", text(&it["error"]), text(&it["errorReason"]))).collect()
}

/// A JSON object in either base64 alphabet, padded or not.
fn decode(text: &str) -> Option<Value> {
    let text = text.trim().trim_end_matches('=');
    let bytes = STANDARD_NO_PAD.decode(text).or_else(|_| URL_SAFE_NO_PAD.decode(text)).ok()?;
    serde_json::from_slice(&bytes).ok().filter(Value::is_object)
}

/// Both rails write amounts as strings of digits.
fn amount(value: &Value) -> Option<u128> {
    value.as_str().filter(|text| text.bytes().all(|byte| byte.is_ascii_digit()))?.parse().ok()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}
