//! CLI-01 to CLI-03, and the Python and JavaScript part of DOCS-05.

use axum::Router;
use axum::response::Html;
use axum::routing::get;

use crate::support::{Roadtest, Served, Server, assert_fault, assert_fault_with, sound};

#[test]
fn the_sound_products_code_works() {
    ["CLI-01", "CLI-02", "CLI-03", "DOCS-05"].iter().for_each(|id| sound().assert_verdict(id, "pass/pass"));
    let examples = sound().events("program").into_iter().filter(|run| run["role"] == "example");
    assert_eq!(examples.map(|run| run["language"].clone()).collect::<Vec<_>>(), ["python", "javascript"]);
}

#[test]
fn a_cli_that_prompts_is_caught() {
    let run = assert_fault_with(
        &["--no-browser", "--sandbox-seconds", "6"],
        "cli-prompts",
        &[("CLI-01", "partly")],
    );
    assert!(run.result("CLI-01")["summary"].as_str().unwrap().contains("`notes list` waits for input"));
}

#[test]
fn a_cli_must_give_json_and_report_failure() {
    assert_fault("cli-no-json", &[("CLI-01", "partly")]);
    assert_fault("cli-exits-zero", &[("CLI-01", "partly")]);
}

#[test]
fn a_cli_that_demands_a_browser_fails() {
    assert_fault("cli-browser-login", &[("CLI-02", "fail"), ("CLI-01", "not_measured")]);
}

#[test]
fn sdks_must_be_current_typed_and_whole() {
    assert_fault("stale-sdks", &[("CLI-03", "partly")]);
    assert_fault("untyped-sdks", &[("CLI-03", "partly")]);
    assert_fault("sdks-lack-operations", &[("CLI-03", "pass/partly")]);
}

#[test]
fn a_broken_python_example_costs_the_strict_verdict() {
    assert_fault("broken-python-example", &[("DOCS-05", "pass/partly")]);
}

#[test]
fn a_documented_cli_is_never_run_unasked_and_no_public_registry_is_asked() {
    let product = Served::start(&[]);
    let run = Roadtest::drive(&product.url, &["--only", "CLI", "--allow", "exec"]).run();
    ["CLI-01", "CLI-02", "CLI-03"].iter().for_each(|id| run.assert_verdict(id, "not_measured"));
    assert!(run.events("program").is_empty());
    assert!(
        run.events("http")
            .iter()
            .all(|http| http["request"]["url"].as_str().unwrap().starts_with(&product.url))
    );
}

#[test]
fn a_crate_counts_but_cannot_stand_in_for_the_main_languages() {
    let docs = "<h1>SDKs</h1><p>This is how you install the client for the API.</p><pre><code>cargo add shop-client\npip install shop</code></pre>";
    let site = Server::start(
        Router::new().route("/", get(Html("<a href='/docs'>Docs</a>"))).route("/docs", get(Html(docs))),
    );
    let entry =
        format!(r#"{{"crate": {{"newest_version": "2.0.0", "updated_at": "{}"}}}}"#, jiff::Timestamp::now());
    let registry = Server::start(Router::new().route("/api/v1/crates/shop-client", get(entry)));
    let file =
        format!("target: {}\nservices: {{crates_io: '{1}', pypi: '{1}'}}", site.origin, registry.origin);
    let run = Roadtest::drive_file(&file, &["--only", "CLI"]).run();
    run.assert_verdict("CLI-03", "partly");
    assert!(run.result("CLI-03")["summary"].as_str().unwrap().contains("shop-client 2.0.0 on crates.io"));
    assert!(registry.request_lines().contains(&"GET /pypi/shop/json".to_owned()));
    run.assert_verdict("CLI-01", "not_applicable");
}

#[test]
fn init_suggests_the_cli_that_the_docs_show() {
    let product = Served::start(&[]);
    let run = Roadtest::new(&["init", &product.url, "--out", "-"]).run();
    assert!(run.stdout.contains("# cli:\n#   program: \"quillbox\""), "{}", run.stdout);
}
