//! A real CLI against its real product: tea and Gitea.

use serde_json::json;

use super::installed;
use super::launched::Launched;
use crate::support::Roadtest;

#[test]
#[ignore = "needs Gitea and tea: run make interop"]
fn tea_is_graded_against_gitea() {
    let gitea = Launched::start("tea/gitea", &["serve"], &[]);
    let program = installed("tea").join("env/bin/tea");
    let file = json!({
        "target": gitea.origin,
        "allow": ["signup", "write", "delete", "exec"],
        "cli": { "program": program, "setup": ["login", "add", "--url", "{{target}}", "--token", "{{token}}"] },
    });
    let run = Roadtest::drive_file(&file.to_string(), &["--only", "CLI-01,CLI-02"]).run();
    run.assert_verdict("CLI-02", "pass");
    // Its lists give JSON and it never waits, but `whoami` prints only prose.
    run.assert_verdict("CLI-01", "partly");
    let unmet: Vec<_> = run.result("CLI-01")["clauses"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["state"] == "unmet" && it["strict"] == false)
        .collect();
    assert!(
        unmet.len() == 1 && unmet[0]["detail"].as_str().unwrap().contains("`whoami` has no flag for JSON"),
        "{unmet:#?}"
    );
}
