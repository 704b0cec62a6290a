//! PROTO-01, PROTO-02 and PROTO-04 on the sample product, sound and with each fault.

use crate::support::{Roadtest, assert_fault, assert_fault_with, sound};

/// Keeps the drives that need a browser short.
const IN_A_BROWSER: [&str; 2] = ["--only", "PROTO,webmcp"];

#[test]
fn the_sound_product_passes_strictly() {
    for id in ["PROTO-01", "PROTO-02", "PROTO-04"] {
        sound().assert_verdict(id, "pass/pass");
    }
    sound().assert_verdict("readiness-scan/webmcp", "pass");
}

#[test]
fn a_missing_card_and_a_missing_index_fail() {
    let changes = ["PROTO-01", "PROTO-04", "readiness-scan/a2a-agent-card", "readiness-scan/agent-skills"];
    assert_fault("no-agent-card,no-skills", &changes.map(|id| (id, "fail")));
}

#[test]
fn a_dead_interface_and_untrue_skills_fail_strictly() {
    let faults = "a2a-dead-interface,wrong-skill-digest,stale-skill";
    let run = assert_fault(faults, &[("PROTO-01", "pass/partly"), ("PROTO-04", "pass/partly")]);
    let clauses = run.result("PROTO-04")["clauses"].to_string();
    assert!(clauses.contains("has another digest") && clauses.contains("POST /v1/entries"), "{clauses}");
}

#[test]
fn pages_without_tools_fail() {
    assert_fault_with(&IN_A_BROWSER, "no-webmcp", &[("PROTO-02", "fail"), ("readiness-scan/webmcp", "fail")]);
}

#[test]
fn a_page_tool_that_lies_about_being_read_only_is_caught_before_it_writes() {
    let run = assert_fault_with(&IN_A_BROWSER, "webmcp-lying-hint", &[("PROTO-02", "partly")]);
    assert!(
        run.result("PROTO-02")["summary"]
            .as_str()
            .unwrap()
            .contains("`search_docs` tried POST /app/createNotebook")
    );
    assert!(
        run.events("http")
            .iter()
            .all(|event| !event["request"]["url"].as_str().unwrap().contains("createNotebook"))
    );
}

#[test]
fn tools_on_the_older_api_are_found_and_run() {
    let run = assert_fault_with(&IN_A_BROWSER, "webmcp-older-api", &[("PROTO-02", "partly")]);
    assert!(
        run.result("readiness-scan/webmcp")["summary"].as_str().unwrap().contains("navigator.modelContext")
    );
    assert!(run.events("page_call").iter().any(|call| call["outcome"] == "completed"));
}

#[test]
fn an_app_without_tools_for_the_core_fails_strictly() {
    assert_fault_with(&IN_A_BROWSER, "webmcp-public-only", &[("PROTO-02", "pass/partly")]);
}

#[test]
fn without_a_browser_webmcp_is_not_measured() {
    let run = Roadtest::demo(&IN_A_BROWSER).env("ROADTEST_CHROMIUM", "no-such-browser").run();
    run.assert_verdict("PROTO-02", "not_measured");
    run.assert_verdict("PROTO-01", "pass");
}
