//! `roadtest keys`, and PROTO-03.

use serde_json::Value;

use crate::support::{Roadtest, Run, Served, assert_fault_with, assert_passes};

fn keys(state: &std::path::Path, args: &[&str]) -> Run {
    Roadtest::new(&["keys"]).args(args).env("XDG_STATE_HOME", state).run()
}

#[test]
fn the_key_stays_until_it_is_rotated() {
    let state = tempfile::tempdir().unwrap();
    let first = keys(state.path(), &["show"]).stdout;
    assert_eq!(keys(state.path(), &["show"]).stdout, first);
    let rotated = keys(state.path(), &["rotate"]).stdout;
    assert_ne!(rotated, first);
    assert_eq!(keys(state.path(), &["show"]).stdout, rotated);
    assert_eq!(std::fs::read_dir(state.path().join("roadtest")).unwrap().count(), 2, "the old key is kept");
}

#[test]
fn a_key_from_the_environment_is_used_and_never_stored() {
    let secret = Roadtest::new(&["keys", "new"]).run().stdout;
    let with_it =
        |command| Roadtest::new(&["keys", command]).env("ROADTEST_SIGNING_KEY", secret.trim()).run();
    let shown = with_it("show");
    assert_eq!(shown.stdout, with_it("show").stdout);
    assert!(!shown.stdout.contains(secret.trim()) && !shown.path("state").exists());
    with_it("rotate").assert_exit(2);
}

#[test]
fn publish_writes_the_directory_and_the_client_document() {
    let state = tempfile::tempdir().unwrap();
    let run = keys(state.path(), &["publish", "https://agent.example.com", "--out", "site"]);
    let read = |name| serde_json::from_slice::<Value>(&std::fs::read(run.path(name)).unwrap()).unwrap();
    let listed = read("site/.well-known/http-message-signatures-directory")["keys"][0].clone();
    assert!(
        keys(state.path(), &["show"]).stdout.contains(listed["x"].as_str().unwrap()) && listed["d"].is_null()
    );
    assert_eq!(read("site/oauth-client.json")["client_id"], "https://agent.example.com/oauth-client.json");
    keys(state.path(), &["publish", "https://agent.example.com/bot", "--out", "site"]).assert_exit(2);
}

#[test]
fn a_served_directory_verifies_each_form_of_signature() {
    let secret = Roadtest::new(&["keys", "new"]).run().stdout;
    let directory = Served::of(
        Roadtest::new(&["keys", "serve", "--listen", "127.0.0.1:0"])
            .env("ROADTEST_SIGNING_KEY", secret.trim()),
    );
    let product = Served::start(&[]);
    for form in ["string", "dictionary", "key-set"] {
        let flags = ["--only", "PROTO-03", "--signature-agent", &directory.url, "--signature-form", form];
        let run = Roadtest::drive(&product.url, &flags).env("ROADTEST_SIGNING_KEY", secret.trim()).run();
        run.assert_verdict("PROTO-03", "pass");
        assert!(
            run.events("http")[0]["response"].to_string().contains(r#"["signed-agent","verified"]"#),
            "{form}"
        );
    }
}

#[test]
fn treating_all_signatures_alike_fails() {
    assert_passes(&["PROTO-03"]);
    assert_fault_with(
        &["--no-browser", "--only", "PROTO-03,IN-04"],
        "ignore-signatures",
        &[("PROTO-03", "fail")],
    );
}

#[test]
fn an_unpublished_directory_leaves_challenges_and_verification_unmeasured() {
    let run =
        Roadtest::demo(&["--no-browser", "--only", "IN-04,PROTO-03", "--fault", "challenge-signed-agents"])
            .run();
    // Only a target off loopback is driven without a directory, so the trace is made to say that it was.
    let trace = std::fs::read_to_string(run.path("run/trace.jsonl")).unwrap();
    let agent = run.events("start")[0]["signature_agent"].to_string();
    std::fs::write(
        run.path("run/trace.jsonl"),
        trace.replacen(&format!(r#""signature_agent":{agent}"#), r#""signature_agent":null"#, 1),
    )
    .unwrap();
    let graded = Roadtest::new(&["grade", &run.arg(), "--out", "run"]).run();
    for id in ["IN-04", "PROTO-03"] {
        graded.assert_verdict(id, "not_measured");
        assert!(graded.result(id).to_string().contains("keys publish"), "{:#}", graded.result(id));
    }
}
