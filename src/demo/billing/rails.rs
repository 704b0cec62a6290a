//! x402 and MPP from the seller's side: ask for a price, check the payment, settle it, give a receipt.

use axum::http::HeaderMap;
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use serde_json::{Value, json};

use super::errors::{PAYMENT_REFUSED, PAYMENT_REQUIRED};
use super::switches::{CHARGES_TWICE, MPP_ONLY, NO_RECEIPTS, X402_V1_ONLY};
use super::transfer::{self, CHAIN_ID, TOKEN, TOKEN_NAME, TOKEN_VERSION, keccak_hex};
use super::{Receipt, dollars};
use crate::demo::app::{App, new_id, now, random, time_in};
use crate::demo::problem::{Problem, add_header};

/// An address that nobody holds the key of.
const RECIPIENT: &str = "0x000000000000000000000000000000000000dEaD";
const REALM: &str = "quillbox";
const SECONDS_TO_PAY: i64 = 300;

/// What one call costs.
pub(super) struct Bill<'a> {
    pub(super) app: &'a App,
    pub(super) path: &'a str,
    pub(super) units: u64,
}

/// A payment whose signature, amount and recipient hold.
#[derive(Clone, Debug)]
pub(super) struct Payment {
    pub(super) payer: String,
    /// What a retry repeats: the payment identifier, or else the transfer's nonce.
    pub(super) identity: String,
    nonce: String,
    path: String,
    receipt_header: &'static str,
}

impl Bill<'_> {
    /// The payment that a request carries, or the challenge that asks for one.
    pub(super) fn collect(&self, headers: &HeaderMap) -> Result<Payment, Problem> {
        let Some((receipt_header, sent)) = read_payment(headers) else {
            let detail = format!(
                "This call costs ${}. Send a payment, or a key where one covers it.",
                dollars(self.units)
            );
            return Err(self.challenge(PAYMENT_REQUIRED.because(detail)));
        };
        self.check(receipt_header, &sent).map_err(|reason| self.refusal(reason))
    }

    pub(super) fn refusal(&self, reason: &str) -> Problem {
        self.challenge(PAYMENT_REFUSED.because(format!("The payment was refused: {reason}.")))
    }

    fn check(&self, receipt_header: &'static str, sent: &Value) -> Result<Payment, &'static str> {
        let payload = &sent["payload"];
        let transfer = payload.get("authorization").unwrap_or(payload);
        let field = |name: &str| transfer[name].as_str().unwrap_or_default().to_lowercase();
        let payer = transfer::signer(transfer, payload["signature"].as_str().unwrap_or_default());
        let payer =
            payer.filter(|signer| *signer == field("from")).ok_or("its signature is not the payer's")?;
        if field("value") != self.units.to_string() || field("to") != RECIPIENT.to_lowercase() {
            return Err("its amount or recipient is not the one asked for");
        }
        if field("validBefore").parse().is_ok_and(|end: i64| end <= now().as_second()) {
            return Err("it has expired");
        }
        let nonce = field("nonce");
        if let Some(challenge) = sent.get("challenge")
            && nonce != format!("0x{}", keccak_hex(json!([challenge["id"], REALM]).to_string()))
        {
            return Err("its nonce is not the hash of the challenge");
        }
        let id = sent["extensions"]["payment-identifier"]["info"]["id"].as_str();
        let identity = if self.app.has(CHARGES_TWICE) { &nonce } else { id.unwrap_or(&nonce) }.into();
        let payment = Payment { payer, identity, nonce, path: self.path.into(), receipt_header };
        let spent_elsewhere =
            |old: &Receipt| old.payment.is_repeated_by(&payment) && old.payment.path != self.path;
        if self.app.store().billing.receipts.iter().any(spent_elsewhere) {
            return Err("it has paid for another call");
        }
        Ok(payment)
    }

    /// Books the payment, unless it repeats one that is booked, and adds its receipt to `headers`.
    pub(super) fn settle(&self, payment: Payment, account: &str, headers: &mut HeaderMap) -> Option<Receipt> {
        let receipts = &mut self.app.store().billing.receipts;
        let earlier = receipts.iter().find(|old| old.payment.is_repeated_by(&payment)).cloned();
        let receipt = earlier.unwrap_or_else(|| {
            let receipt = Receipt {
                id: new_id("rcpt"),
                amount_usd: dollars(self.units),
                transaction: format!("0x{}", hex::encode(random::<32>())),
                created_at: now(),
                account: account.into(),
                payment: payment.clone(),
            };
            receipts.push(receipt.clone());
            receipt
        });
        if self.app.has(NO_RECEIPTS) {
            return None;
        }
        let Receipt { transaction, created_at, .. } = &receipt;
        let value = if payment.receipt_header == "payment-receipt" {
            let told = json!({ "status": "success", "method": "evm", "timestamp": created_at, "reference": transaction });
            URL_SAFE_NO_PAD.encode(told.to_string())
        } else {
            let network = format!("eip155:{CHAIN_ID}");
            let told = json!({ "success": true, "transaction": transaction, "network": network, "payer": payment.payer });
            STANDARD.encode(told.to_string())
        };
        add_header(headers, payment.receipt_header, &value);
        Some(receipt)
    }

    fn challenge(&self, problem: Problem) -> Problem {
        let problem = problem.header("cache-control", "no-store");
        let (url, amount) = (self.app.url(self.path), self.units.to_string());
        let mut offer = json!({
            "scheme": "exact", "network": format!("eip155:{CHAIN_ID}"), "asset": TOKEN, "payTo": RECIPIENT,
            "maxTimeoutSeconds": SECONDS_TO_PAY, "extra": { "name": TOKEN_NAME, "version": TOKEN_VERSION },
        });
        if self.app.has(X402_V1_ONLY) {
            (offer["network"], offer["maxAmountRequired"]) = ("base-sepolia".into(), amount.into());
            offer["resource"] = url.into();
            return problem.with("x402Version", 1).with("accepts", [offer]);
        }
        let problem = problem.header("www-authenticate", mpp_challenge(&amount));
        if self.app.has(MPP_ONLY) {
            return problem;
        }
        offer["amount"] = amount.into();
        let extensions = json!({ "payment-identifier": { "info": { "required": false }, "schema": { "type": "object" } } });
        let required = json!({ "x402Version": 2, "resource": { "url": url }, "accepts": [offer], "extensions": extensions });
        problem.header("payment-required", STANDARD.encode(required.to_string()))
    }
}

impl Payment {
    fn is_repeated_by(&self, other: &Self) -> bool {
        self.payer == other.payer && (self.identity == other.identity || self.nonce == other.nonce)
    }
}

fn mpp_challenge(amount: &str) -> String {
    let details = json!({ "chainId": CHAIN_ID, "credentialTypes": ["authorization"], "decimals": 6 });
    let request =
        json!({ "amount": amount, "currency": TOKEN, "methodDetails": details, "recipient": RECIPIENT });
    format!(
        "Payment id=\"{}\", realm=\"{REALM}\", method=\"evm\", intent=\"charge\", request=\"{}\", expires=\"{}\", \
         header=\"Payment-Authorization\"",
        new_id("chal"),
        URL_SAFE_NO_PAD.encode(request.to_string()),
        time_in(SECONDS_TO_PAY),
    )
}

/// The name of the header that answers the payment, and the payment itself.
fn read_payment(headers: &HeaderMap) -> Option<(&'static str, Value)> {
    let carriers = [
        ("payment-signature", "payment-response"),
        ("x-payment", "x-payment-response"),
        ("payment-authorization", "payment-receipt"),
    ];
    carriers.into_iter().find_map(|(carrier, receipt_header)| {
        let text = headers.get(carrier)?.to_str().ok()?;
        let bytes = text
            .strip_prefix("Payment ")
            .map_or_else(|| STANDARD.decode(text), |it| URL_SAFE_NO_PAD.decode(it));
        Some((receipt_header, serde_json::from_slice(&bytes.unwrap_or_default()).unwrap_or_default()))
    })
}
