//! One notes server as each official MCP SDK builds it, and an agent made with the A2A SDK.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::json;

use super::installed;
use crate::support::{Roadtest, Run, Server};

/// Serves until dropped.
struct Program(Child);

impl Drop for Program {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn drive(command: &mut Command) -> Run {
    let mut program =
        Program(command.current_dir(installed("agent-sdks")).stdout(Stdio::piped()).spawn().unwrap());
    let mut origin = String::new();
    BufReader::new(program.0.stdout.as_mut().unwrap()).read_line(&mut origin).unwrap();
    Roadtest::drive(origin.trim(), &["--allow", "write"]).run()
}

fn drive_node(kind: &str) -> Run {
    drive(Command::new("node").args(["notes.mjs", kind]))
}

/// What holds for the notes server whichever SDK serves it.
#[track_caller]
fn assert_notes(run: &Run, revision: &str, errors: &str) {
    run.assert_verdict("MCP-01", revision);
    run.assert_verdict("MCP-10", errors);
    for id in ["MCP-02", "MCP-03", "MCP-07", "MCP-08", "MCP-09", "MCP-11"] {
        run.assert_verdict(id, "pass/pass");
    }
    for id in ["MCP-04", "MCP-05", "MCP-06"] {
        run.assert_verdict(id, "pass");
    }
    assert!(run.report["level"]["value"].as_u64() >= Some(3), "{}", run.report["level"]);
    let entries = |state: &str| run.events("ledger").iter().filter(|note| note["state"] == state).count();
    assert_eq!((entries("made"), entries("removed")), (3, 3));
}

#[test]
#[ignore = "needs the MCP SDKs: run make interop"]
fn typescript_1_is_older_and_answers_an_unknown_tool_with_a_result() {
    assert_notes(&drive_node("sdk1"), "partly", "partly");
}

#[test]
#[ignore = "needs the MCP SDKs: run make interop"]
fn typescript_1_works_over_stdio() {
    let (site, folder) = (Server::start(axum::Router::new()), installed("agent-sdks"));
    let file = json!({
        "target": site.origin,
        "mcp_stdio": {"program": "node", "arguments": [folder.join("notes.mjs"), "sdk1-stdio"]},
        "sandbox": {"files": [folder]},
    });
    assert_notes(
        &Roadtest::drive_file(&file.to_string(), &["--allow", "write,exec"]).run(),
        "partly",
        "partly",
    );
}

#[test]
#[ignore = "needs the MCP SDKs: run make interop"]
fn typescript_2_speaks_both_eras_unless_told_not_to() {
    assert_notes(&drive_node("sdk2"), "pass/pass", "pass");
    assert_notes(&drive_node("sdk2-modern-only"), "pass/partly", "pass");
}

#[test]
#[ignore = "needs the MCP SDKs: run make interop"]
fn python_speaks_both_eras_and_answers_an_unknown_tool_with_a_result() {
    assert_notes(
        &drive(Command::new(installed("agent-sdks").join("venv/bin/python")).arg("notes.py")),
        "pass/pass",
        "partly",
    );
}

#[test]
#[ignore = "needs the A2A SDK: run make interop"]
fn both_http_interfaces_of_an_a2a_agent_are_proved() {
    let run = drive_node("a2a");
    run.assert_verdict("PROTO-01", "pass/pass");
    let clauses = run.result("PROTO-01")["clauses"].to_string();
    assert!(clauses.contains("JSONRPC 1.0") && clauses.contains("HTTP+JSON 1.0"), "{clauses}");
}
