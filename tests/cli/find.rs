//! FIND-01 to FIND-06.

use serde_json::json;

use crate::support::{Roadtest, Site, assert_fault, sound};

#[test]
fn the_sound_product_can_be_found() {
    (1..=6).for_each(|number| sound().assert_verdict(&format!("FIND-0{number}"), "pass/pass"));
}

#[test]
fn robots_txt_that_shuts_out_user_agents_fails() {
    assert_fault("robots-block-agents", &[("FIND-01", "fail")]);
}

#[test]
fn a_missing_llms_txt_fails() {
    assert_fault("no-llms-txt", &[("FIND-02", "fail"), ("docs-score/llms-txt", "fail")]);
}

#[test]
fn an_llms_txt_without_a_summary_is_partly() {
    assert_fault("llms-txt-no-summary", &[("FIND-02", "partly")]);
}

#[test]
fn docs_without_markdown_fail() {
    let companions = ["docs-score/markdown-mirror", "readiness-scan/markdown-negotiation"];
    assert_fault("no-markdown", &[("FIND-03", "fail"), (companions[0], "fail"), (companions[1], "fail")]);
}

#[test]
fn a_spec_that_had_to_be_guessed_is_partly() {
    assert_fault("unlinked-spec", &[("FIND-04", "partly")]);
}

#[test]
fn a_pricing_page_without_prices_fails() {
    assert_fault("no-prices", &[("FIND-06", "fail")]);
}

#[test]
fn blocking_training_crawlers_costs_nothing_but_one_challenged_page_does() {
    let site = Site::with_home("<a href=/docs>Docs</a><a href=/join>Sign up</a>")
        .page("/docs", "<h1>Docs</h1>")
        .page("/join", "<h1>Join</h1>")
        .text("/robots.txt", "User-agent: GPTBot\nDisallow: /");
    site.clone().drive(&["--only", "FIND-01"]).assert_verdict("FIND-01", "pass");
    let challenged = site.answer("/join", 403, &[("cf-mitigated", "challenge")], "");
    challenged.drive(&["--only", "FIND-01"]).assert_verdict("FIND-01", "partly");
}

#[test]
fn a_late_dead_link_counts_only_strictly() {
    let links: String = (1..=6).map(|number| format!("- [Page](/p{number}.md)\n")).collect();
    let site = Site::with_home("Acme").text("/llms.txt", &format!("# Acme\n> Notes\n## Docs\n{links}"));
    let site = (1..=5).fold(site, |site, number| {
        site.text(&format!("/p{number}.md"), "# Page\nSee [the index](/llms.txt).")
    });
    site.drive(&["--only", "FIND-02"]).assert_verdict("FIND-02", "pass/partly");
}

#[test]
fn a_link_to_an_endpoint_or_to_a_page_about_404_is_not_dead() {
    let site = Site::with_home("Acme")
        .text("/llms.txt", "# Acme\n> Notes\n## Docs\n- [MCP](/mcp)\n- [404](/e404)\n- [Source](/README.md)");
    let site = site
        .answer("/mcp", 405, &[], "")
        .page("/e404", "<h1>404 Not Found</h1>Check the id.")
        .page("/README.md", "<h1>Acme</h1>");
    site.drive(&["--only", "FIND-02"]).assert_verdict("FIND-02", "pass");
}

#[test]
fn a_spec_behind_a_credential_is_partly_and_a_dead_link_to_one_fails() {
    let site = Site::with_home("<a href=/private/openapi.json>OpenAPI</a>");
    site.clone().drive(&["--only", "FIND-04"]).assert_verdict("FIND-04", "fail");
    site.answer("/private/openapi.json", 401, &[], "")
        .drive(&["--only", "FIND-04"])
        .assert_verdict("FIND-04", "partly");
}

#[test]
fn the_registry_counts_only_for_an_entry_of_the_products_own() {
    let docs = "<h1>MCP</h1><p>Connect to {origin}/mcp over Streamable HTTP and sign in with OAuth.</p>";
    let challenge =
        [("www-authenticate", r#"Bearer resource_metadata="{origin}/.well-known/oauth-protected-resource""#)];
    let site = Site::with_home("<a href=/docs>Docs</a>")
        .page("/docs", docs)
        .answer("/mcp", 401, &challenge, "")
        .serve();
    let verdict_with = |name: &str, wanted: &str| {
        let entry = json!({"server": {"name": name, "remotes": [{"url": "https://host.example/mcp"}]}});
        let registry = Site::default().json("/v0.1/servers", json!({"servers": [entry]})).serve();
        let flags =
            ["--only", "FIND-05", "--resolve", "acme.test:127.0.0.1", "--mcp-registry", &registry.origin];
        Roadtest::drive(&site.origin.replace("127.0.0.1", "acme.test"), &flags)
            .run()
            .assert_verdict("FIND-05", wanted);
        assert!(registry.request_lines()[0].contains("search="));
    };
    verdict_with("test.acme/notes", "pass");
    verdict_with("test.acmetools/notes", "partly");
    Site::with_home("Acme").drive(&["--only", "FIND-05"]).assert_verdict("FIND-05", "fail");
}

#[test]
fn prices_do_not_apply_until_a_paid_plan_is_mentioned() {
    Site::with_home("Notes for everyone.")
        .drive(&["--only", "FIND-06"])
        .assert_verdict("FIND-06", "not_applicable");
    Site::with_home("Exports need the Pro plan.")
        .drive(&["--only", "FIND-06"])
        .assert_verdict("FIND-06", "fail");
}
