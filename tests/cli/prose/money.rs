//! What the docs say of prices, plans and spending.

use super::docs;

#[test]
fn a_reference_page_on_plans_is_not_the_pricing_page() {
    let site = docs(&[("plans", "<h1>Plans</h1><pre>GET /v1/plans</pre>")]);
    let site = site.page("/pricing", "<h1>Pricing</h1><p>The Team plan is $9 per month.</p>");
    site.drive(&["--only", "FIND-06"]).assert_verdict("FIND-06", "pass");
}

#[test]
fn prices_in_the_docs_show_that_the_product_charges() {
    let applies = |path, page| {
        docs(&[(path, page)]).drive(&["--only", "PAY-05"]).result("PAY-05")["verdict"] != "not_applicable"
    };
    assert!(applies("shelves/pricing", "<h1>Pricing</h1><p>A shelf is $2 an hour.</p>"));
    assert!(applies("wallet", "<h1>Billing</h1><p>Your wallet shows what is left.</p>"));
    assert!(applies("keys", "<h1>Keys</h1><p>A key may have a spending limit.</p>"));
    assert!(!applies("shelves", "<h1>Shelves</h1><p>A shelf holds books.</p>"));
}

#[test]
fn without_a_spec_the_billing_calls_that_the_docs_show_count() {
    let calls = "<h1>Billing</h1><p>The Pro plan has more shelves.</p><pre>GET /v1/usage</pre>\
        <pre>POST /v1/billing/subscription</pre><pre>DELETE /v1/billing/subscription</pre>";
    let run = docs(&[("billing", calls)])
        .json("/v1/usage", serde_json::json!({"loans": 3}))
        .drive(&["--only", "PAY-03,PAY-04,PAY-05,LEAVE-01"]);
    ["PAY-03", "PAY-05", "LEAVE-01"].iter().for_each(|id| run.assert_verdict(id, "partly"));
    run.assert_verdict("PAY-04", "not_measured");
    let unclear = "<h1>Billing</h1><p>The Pro plan has more shelves.</p><pre>GET /v1/purse/balance</pre>";
    docs(&[("billing", unclear)])
        .json("/v1/purse/balance", serde_json::json!({"left": 3}))
        .drive(&["--only", "PAY-05"])
        .assert_verdict("PAY-05", "not_measured");
}

#[test]
fn a_free_tier_keeps_a_product_from_being_called_free_of_charge() {
    let with = |page| docs(&[("limits", page)]).drive(&["--only", "PAY-05"]);
    with("<h1>Limits</h1><p>A shelf holds 50 books.</p>").assert_verdict("PAY-05", "not_applicable");
    with("<h1>Limits</h1><p>The free tier holds 50 books.</p>").assert_verdict("PAY-05", "not_measured");
}

#[test]
fn a_route_that_may_be_about_the_callers_own_plan_keeps_it_from_being_called_absent() {
    let with = |more: &str| {
        let paths = format!(
            r#""/v1/site/usage": {{"get": {{}}}}, "/v1/subscriptions/{{id}}": {{"delete": {{"summary": "End a paid plan"}}}}{more}"#
        );
        docs(&[("pricing", "<h1>Pricing</h1><p>The Pro plan is $9 a month.</p>")])
            .text("/openapi.json", &format!(r#"{{"openapi": "3.1.0", "paths": {{{paths}}}}}"#))
            .text("/v1/site/usage", "{}")
            .drive(&["--only", "PAY-05,LEAVE-01"])
    };
    for (more, verdict) in [("", "not_measured"), (r#", "/v1/customers": {"get": {}}"#, "fail")] {
        let run = with(more);
        run.assert_verdict("PAY-05", verdict);
        run.assert_verdict("LEAVE-01", verdict);
    }
}

#[test]
fn a_doc_page_on_the_products_own_plans_is_no_pricing_page() {
    let graded = |title: &str| {
        let page = format!("<h1>{title}</h1><p>It says which shelf is read in which week.</p>");
        docs(&[("plans", &page)]).drive(&["--only", "FIND-06"]).result("FIND-06")["verdict"] == "fail"
    };
    assert_eq!(["Plans", "Pricing"].map(graded), [false, true]);
}

#[test]
fn a_usage_call_that_only_the_docs_show_counts_for_a_product_that_sells_credits() {
    let graded = |call: &str| {
        let page = format!("<h1>Credits</h1><p>You can buy credits at any time.</p><pre>{call}</pre>");
        docs(&[("credits", &page)]).drive(&["--only", "PAY-05"])
    };
    graded("curl https://api.acme.example/v1/usage").assert_verdict("PAY-05", "partly");
    graded("acme.get_balance()").assert_verdict("PAY-05", "not_measured");
    graded("acme.shelves()").assert_verdict("PAY-05", "fail");
}

#[test]
fn a_checkout_call_whose_answer_is_not_shown_is_not_known_to_buy_a_plan() {
    let page = "<h1>Billing</h1><p>The Pro plan has more shelves.</p><pre>GET /v1/usage</pre><pre>POST /v1/billing/checkout</pre>";
    let site = || docs(&[("billing", page)]);
    for site in [site(), site().json("/v1/usage", serde_json::json!({"loans": 3}))] {
        site.drive(&["--only", "PAY-03"]).assert_verdict("PAY-03", "not_measured");
    }
}

#[test]
fn orders_need_a_test_mode_only_if_an_answer_shows_that_they_are_the_products() {
    let page = "<h1>Logs</h1><pre>GET /v1/shelves</pre><pre>GET /v1/orders</pre><pre>POST /v1/orders</pre>";
    let graded = |status, body: &str| {
        let site = docs(&[("logs", page)]).json("/v1/shelves", serde_json::json!([{"id": 1}]));
        site.answer("/v1/orders", status, &[("content-type", "application/json")], body)
            .drive(&["--only", "API-09"])
    };
    graded(200, r#"[{"id": 1}]"#).assert_verdict("API-09", "fail");
    let unseen = graded(404, r#"{"error": "No such route."}"#);
    assert!(unseen.result("API-09")["summary"].as_str().unwrap().contains("no spec or answer shows"));
}

#[test]
fn without_a_spec_a_field_that_may_cap_the_spending_is_left_to_a_person() {
    let graded = |field: &str| {
        let page = format!(
            "<h1>Billing</h1><p>The Pro plan has more shelves.</p><pre>GET /v1/usage</pre>\
            <pre>curl https://acme.example/v1/desks -d '{{\"{field}\": 20}}'</pre>"
        );
        docs(&[("billing", &page)])
            .json("/v1/usage", serde_json::json!({"loans": 3}))
            .drive(&["--only", "PAY-05"])
    };
    graded("loan_limit").assert_verdict("PAY-05", "partly");
    graded("limit_usd").assert_verdict("PAY-05", "not_measured");
}
