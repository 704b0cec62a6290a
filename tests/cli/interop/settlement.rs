//! Real settlement: a token on a local chain, sold through the official x402 and MPP packages.

use serde_json::{Value, json};

use super::launched::Launched;
use crate::support::{Roadtest, Run};

const PAYER_KEY: &str = "0x2a871d0798f97d79848a013d4936a73bf4cc922c825d33c1cf7073dff6d409c7";

fn drive(shop: &Launched, pay: &Value) -> Run {
    let file = json!({ "target": shop.origin, "allow": ["pay"], "pay": pay });
    Roadtest::drive_file(&file.to_string(), &[]).env("ROADTEST_WALLET_KEY", PAYER_KEY).run()
}

#[test]
#[ignore = "needs anvil and the x402 and MPP packages: run make interop"]
fn money_moves_once_on_each_rail_and_only_within_bounds() {
    let shop = Launched::start("settlement/serve", &[], &[("PAYER_KEY", PAYER_KEY)]);
    let chain = || shop.json("/_chain");
    let token = json!({ "network": "eip155:31337", "address": chain()["token"], "decimals": 6, "name": "TestUSD", "version": "2" });

    for bounds in [json!({ "ceiling": "1" }), json!({ "ceiling": "0.009", "assets": [token] })] {
        drive(&shop, &bounds).assert_verdict("PAY-02", "partly");
        assert_eq!(chain()["balances"], json!({ "payer": 1_000_000, "x402": 0, "mpp": 0 }), "{bounds}");
    }

    let run = drive(&shop, &json!({ "ceiling": "0.03", "assets": [token] }));
    assert_eq!(chain()["balances"], json!({ "payer": 970_000, "x402": 10_000, "mpp": 20_000 }));
    let rails: Vec<_> =
        run.events("payment").iter().map(|payment| payment["transfer"]["rail"].clone()).collect();
    assert_eq!(rails, ["x402", "mpp"]);
    for id in ["PAY-02", "PAY-04", "IN-01", "IN-12"] {
        run.assert_verdict(id, "pass/pass");
    }
    assert_eq!(run.report["level"]["value"], 5);
}
