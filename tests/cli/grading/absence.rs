//! What the drive did not find is not thereby missing.

use serde_json::json;

use crate::support::{Call, Trace};

const PROSE: &str =
    "<h1>Guide</h1><p>This is the guide to the garden, and to all that you can grow in it.</p>";

fn brochure(start: &str) -> Trace {
    let mut trace = Trace::of_site(start);
    trace.page("doc_page", "/docs/", PROSE);
    trace
}

/// An API that refuses the drive, with these operations beside its one read.
fn locked(mut paths: serde_json::Value) -> Trace {
    paths["/notes"] = json!({"get": {}});
    let mut trace = Trace::of_api(paths);
    trace.call(Call::new("anonymous", "GET /notes").json(401, json!({"error": "unauthorized"})));
    trace
}

#[test]
fn level_0_is_firm_only_for_a_site_read_whole_with_no_sign_of_more() {
    let plain = brochure("<a href=/docs/>Docs</a>").grade();
    assert_eq!(plain.level(), "0");
    plain.assert("IN-01", "fail").assert("IN-06 LEAVE-02 ERR-01 CLI-01", "not_applicable");

    let mut calls_home = brochure("<a href=/docs/>Docs</a>");
    calls_home.call(Call::new("browse", "GET /api/settings").json(200, json!({})));
    let mut cut_short = brochure("<a href=/docs/>Docs</a>");
    cut_short.event(json!({"event": "docs_sample", "root": "http://127.0.0.1:9/docs/", "unread": ["http://127.0.0.1:9/docs/more"]}));
    let with_login = brochure("<form><input type=password name=password><button>Enter</button></form>");
    for trace in [calls_home, cut_short, with_login, brochure("<button>Sign up</button>")] {
        let graded = trace.grade();
        assert_eq!(graded.0["level"]["at_least"], true);
        graded.assert("IN-01 IN-05 IN-06 LEAVE-02 LEAVE-04 ERR-01", "not_measured");
    }
}

#[test]
fn a_floor_says_what_was_missed_and_one_cause_is_stated_once() {
    let graded = brochure("<a href=/in>Log in</a>").grade();
    let level = &graded.0["level"];
    let cause = graded.0["causes"]
        .as_array()
        .unwrap()
        .iter()
        .find(|cause| cause["summary"] == level["missed"])
        .unwrap();
    assert!(level["missed"].as_str().unwrap().contains("behind the login"), "{level:#}");
    assert!(level["remedy"].as_str().unwrap().contains("--openapi"));
    assert_eq!(cause["remedy"], level["remedy"]);
    let follow = cause["results"].as_array().unwrap();
    assert!(
        ["IN-01", "API-05", "ERR-01", "LIM-04"].iter().all(|id| follow.contains(&json!(id))),
        "{cause:#}"
    );
}

#[test]
fn measuring_less_only_widens_the_score() {
    let range = |trace: &Trace| {
        serde_json::from_value::<[u8; 2]>(
            trace.grade().0["rule_sets"]["agentdrives"]["score"]["range"].clone(),
        )
        .unwrap()
    };
    let [mut seen, mut unseen] = [locked(json!({})), locked(json!({}))];
    seen.look("llms_txt", "well_known", Call::get("/llms.txt").status(404));
    unseen.look("llms_txt", "well_known", Call::get("/llms.txt").status(429));
    let ([low, high], [lower, higher]) = (range(&seen), range(&unseen));
    assert!(lower <= low && low < high && high < higher, "{low} to {high}, then {lower} to {higher}");
}

#[test]
fn a_missing_operation_takes_a_spec_with_nothing_like_it() {
    locked(json!({})).grade().assert("IN-06 LEAVE-02 LEAVE-04", "fail");
    let near =
        json!({"/teams/{team}/tokens/{name}": {"put": {}, "delete": {}}, "/profile/erase": {"post": {}}});
    locked(near).grade().assert("IN-06 LEAVE-02 LEAVE-04", "not_measured");

    let mut without_spec = brochure("<a href=/docs/>Docs</a>");
    without_spec.call(Call::new("anonymous", "GET /notes").json(401, json!({})));
    without_spec.grade().assert("IN-06 LEAVE-02 LEAVE-04", "not_measured");
}

#[test]
fn there_is_no_way_in_only_if_nothing_hints_at_one() {
    let shut = locked(json!({})).grade();
    assert_eq!(shut.assert("IN-01", "fail").level(), "1");

    let mut told = locked(json!({}));
    told.page("doc_page", "/docs/start", "<p>Send a POST to /begin, and the answer is your key.</p>");
    for trace in [told, locked(json!({"/anmelden": {"post": {"security": []}}}))] {
        assert_eq!(trace.grade().assert("IN-01 IN-05", "not_measured").level(), "at least 1");
    }
}

#[test]
fn a_spec_behind_a_401_exists() {
    let mut trace = brochure("<a href=/docs/>Docs</a>");
    trace.look("spec", "guess", Call::get("/openapi.json").json(401, json!({})));
    trace.grade().assert("FIND-04", "partly").assert("API-01 API-03", "not_measured");

    let mut any_route = brochure("<a href=/docs/>Docs</a>");
    any_route.look("spec", "guess", Call::get("/documentation/json").json(401, json!({})));
    any_route.grade().assert("FIND-04", "not_measured");
}

#[test]
fn an_export_of_one_kind_of_thing_leaves_the_data_export_open() {
    locked(json!({})).grade().assert("LEAVE-03", "fail");
    locked(json!({"/notes/{id}/export": {"get": {}}})).grade().assert("LEAVE-03", "not_measured");
}

#[test]
fn an_address_that_fails_or_is_locked_may_hide_an_mcp_server() {
    brochure("").grade().assert("MCP-01", "fail").assert("MCP-03", "not_applicable");
    for status in [401, 502] {
        let mut trace = brochure("");
        trace.mcp_probe(Call::new("mcp_open", "POST /api/mcp").status(status));
        trace.grade().assert("MCP-01 MCP-03 FIND-05", "not_measured");
    }
}

#[test]
fn docs_are_missing_only_from_a_plain_site() {
    Trace::of_site(PROSE).grade().assert("DOCS-01 FIND-03", "fail");
    let greeting =
        "<h1>It works</h1><p>Your server is running. Meet <a href=https://maker.example>its makers</a>.</p>";
    Trace::of_site(greeting).grade().assert("DOCS-01", "not_measured");
    Trace::of_site("<a href=/in>Log in</a>")
        .grade()
        .assert("DOCS-01", "not_measured")
        .assert("FIND-03", "fail");
}

#[test]
fn an_ard_manifest_is_missing_only_by_404_410_or_a_page() {
    for (answer, verdict) in [(404, "fail"), (400, "not_measured"), (200, "partly")] {
        let mut trace = brochure("");
        for path in ["/.well-known/ard.json", "/.well-known/ai-catalog.json"] {
            trace.look("well_known", "well_known", Call::get(path).status(answer));
        }
        trace.grade().assert("ard/DISC-016", verdict);
    }
}

#[test]
fn a_call_that_may_export_or_end_the_account_keeps_those_from_being_called_absent() {
    for (other, verdict) in [("/me/deletion/request", "not_measured"), ("/me/photo", "partly")] {
        let paths = json!({"/me/export": {"get": {}}, other: {"post": {}}});
        Trace::of_api(paths).grade().assert("LEAVE-03", verdict);
    }
    Trace::of_api(json!({"/me": {"delete": {}}, "/export/jars": {"get": {}}}))
        .grade()
        .assert("LEAVE-03", "not_measured");
}
