//! Challenges, payments and receipts on both rails.

use base64::engine::general_purpose::STANDARD;
use serde_json::json;

use super::*;

const USDC: &str = "0x036cbd53842c5426634e7929541ec2318f3dcf7e";

fn headers(name: &'static str, value: &str) -> HeaderMap {
    HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())])
}

fn transfer() -> SignedTransfer {
    let [from, to, value, valid_after, valid_before, nonce, signature] =
        ["0xa", "0xb", "1", "0", "9", "0xc", "0xd"].map(String::from);
    SignedTransfer { from, to, value, valid_after, valid_before, nonce, signature }
}

fn money(text: &str) -> Money {
    text.parse().unwrap()
}

#[test]
fn version_1_is_read_from_the_body_and_answered_in_its_own_terms() {
    let accepted = json!({ "scheme": "exact", "network": "base-sepolia", "maxAmountRequired": "2500", "asset": USDC, "payTo": "0xb" });
    let offer = &offers(&HeaderMap::new(), Some(&json!({ "x402Version": 1, "accepts": [accepted] })))[0];
    assert_eq!((offer.network.as_deref(), offer.price(&[])), (Some("eip155:84532"), Some(money("0.0025"))));
    assert_eq!(offer.header_name(), "x-payment");
    let payment = decode(&offer.header_value(&transfer(), "id").unwrap()).unwrap();
    assert_eq!(
        (&payment["network"], &payment["payload"]["signature"]),
        (&json!("base-sepolia"), &json!("0xd"))
    );
}

#[test]
fn version_2_echoes_the_offer_and_fills_in_the_payment_identifier() {
    let accepted =
        json!({ "scheme": "exact", "network": "eip155:5", "amount": "7", "asset": "0x1", "payTo": "0xb" });
    let extensions = json!({ "payment-identifier": { "info": { "required": false } } });
    let challenge = json!({ "x402Version": 2, "accepts": [accepted], "extensions": extensions });
    let offer = &offers(&headers("payment-required", &STANDARD.encode(challenge.to_string())), None)[0];
    assert!(offer.takes_signed_transfer() && offer.price(&[]).is_none());
    let payment = decode(&offer.header_value(&transfer(), "pay_1").unwrap()).unwrap();
    assert_eq!(payment["accepted"], accepted);
    assert_eq!(payment["extensions"]["payment-identifier"]["info"]["id"], "pay_1");
}

#[test]
fn an_mpp_challenge_is_found_among_other_schemes() {
    let request = json!({ "amount": "10000", "currency": USDC, "recipient": "0xb", "methodDetails": { "chainId": 84532 } });
    let challenge = format!(
        r#"Bearer realm="a", Payment id="i", realm="shop", method="evm", intent="charge", request="{}""#,
        URL_SAFE_NO_PAD.encode(request.to_string())
    );
    let offer = &offers(&headers("www-authenticate", &challenge), None)[0];
    assert_eq!((offer.rail, offer.price(&[])), (Rail::Mpp, Some(money("0.01"))));
    assert_eq!(offer.nonce_source().unwrap(), r#"["i","shop"]"#);
}

#[test]
fn a_broken_challenge_names_its_defect_and_cannot_be_paid() {
    let priced_as_number = json!({ "scheme": "exact", "network": "base", "amount": 0.01, "asset": USDC });
    let cases = [
        (headers("payment-required", "%%%"), None, "not JSON"),
        (headers("www-authenticate", "Payment id=1"), None, "`request`"),
        (HeaderMap::new(), Some(json!({ "x402Version": 1, "accepts": [] })), "no offer"),
        (
            HeaderMap::new(),
            Some(json!({ "x402Version": 2, "accepts": [priced_as_number] })),
            "`payTo` is missing",
        ),
    ];
    for (headers, body, defect) in cases {
        let offer = &offers(&headers, body.as_ref())[0];
        assert!(offer.defects[0].contains(defect) && !offer.takes_signed_transfer(), "{:?}", offer.defects);
    }
}

#[test]
fn a_receipt_says_whether_it_settled() {
    let read =
        |name, receipt: Value| Receipt::read(&headers(name, &STANDARD.encode(receipt.to_string()))).unwrap();
    let paid = read("payment-receipt", json!({ "status": "success", "reference": "0x9" }));
    assert_eq!(paid, Receipt { settled: true, reference: Some("0x9".into()) });
    let failed = read("payment-response", json!({ "success": false, "transaction": "" }));
    assert_eq!(failed, Receipt { settled: false, reference: None });
}

#[test]
fn money_is_exact_and_rounds_up() {
    assert_eq!(["$5", "0.1", ".0025"].map(|text| money(text).to_string()), ["$5.00", "$0.10", "$0.0025"]);
    assert_eq!(Money::from_units(1, 18), Some(money("0.000001")));
    assert_eq!(Money::from_json(&json!(0.000001)), Some(money("0.000001")));
    assert_eq!(Money::from_units(u128::MAX, 6), None);
    assert!(["", "-1", "+1", "1e3", "1.2.3", "all"].iter().all(|text| text.parse::<Money>().is_err()));
}

#[test]
fn networks_are_told_from_ordinary_words() {
    let names = |text| Network::named_in(text).iter().map(|network| network.name).collect::<Vec<_>>();
    assert_eq!(names("Pay in USDC on Base Sepolia."), ["base-sepolia"]);
    assert_eq!(names("We settle on Base and Polygon."), ["base", "polygon"]);
    assert!(names("The Base URL takes x402, at the base price.").is_empty());
}
