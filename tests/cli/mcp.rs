//! MCP-01 to MCP-11 on the sample product, sound and with each fault.

use crate::support::{Roadtest, Run, assert_fault, sound};

fn summary<'r>(run: &'r Run, id: &str) -> &'r str {
    run.result(id)["summary"].as_str().unwrap()
}

#[test]
fn the_sound_server_passes_every_criterion_strictly() {
    for number in (1..=11).filter(|number| *number != 5) {
        sound().assert_verdict(&format!("MCP-{number:02}"), "pass/pass");
    }
    sound().assert_verdict("MCP-05", "pass");
}

#[test]
fn answers_as_event_streams_grade_the_same() {
    let run = Roadtest::demo(&["--no-browser", "--only", "MCP", "--variant", "mcp-sse-answers"]).run();
    for id in ["MCP-01", "MCP-02", "MCP-07", "MCP-08", "MCP-10"] {
        run.assert_verdict(id, "pass/pass");
    }
}

#[test]
fn no_server_fails_the_first_and_spares_the_rest() {
    let rest: Vec<_> = (2..=11).map(|number| format!("MCP-{number:02}")).collect();
    let mut changes: Vec<_> = rest.iter().map(|id| (id.as_str(), "not_applicable")).collect();
    changes.extend([
        ("MCP-01", "fail"),
        ("FIND-05", "fail"),
        ("docs-score/mcp-server", "fail"),
        ("readiness-scan/mcp-server-card", "fail"),
        ("mcp-discovery/mcp-discovery", "not_applicable"),
        ("mcp-discovery/mcp-hints", "not_applicable"),
    ]);
    assert_fault("no-mcp", &changes);
}

#[test]
fn an_older_revision_alone_is_partly() {
    let run = assert_fault("mcp-legacy-only", &[("MCP-01", "partly")]);
    assert!(summary(&run, "MCP-01").contains("2025-11-25"));
}

#[test]
fn core_work_without_tools_is_named() {
    let run = assert_fault("mcp-few-tools", &[("MCP-02", "fail")]);
    assert!(summary(&run, "MCP-02").contains("none for note and report"), "{}", summary(&run, "MCP-02"));
}

#[test]
fn invalid_names_are_named() {
    let run = assert_fault("mcp-bad-names", &[("MCP-03", "fail")]);
    assert!(summary(&run, "MCP-03").contains("`list notebooks` (not a valid name)"));
}

#[test]
fn a_vague_loose_and_bloated_list_fails_on_each_count() {
    let faults = "mcp-vague-descriptions,mcp-loose-schemas,mcp-bloated-list";
    assert_fault(faults, &["MCP-04", "MCP-05", "MCP-06", "MCP-11"].map(|id| (id, "fail")));
}

#[test]
fn missing_hints_fail() {
    assert_fault("mcp-no-hints", &[("MCP-07", "fail")]);
}

#[test]
fn a_tool_that_lies_about_being_read_only_is_caught() {
    let run = Roadtest::demo(&["--no-browser", "--only", "MCP-07", "--fault", "mcp-lying-hint"]).run();
    run.assert_verdict("MCP-07", "pass/partly");
    let clauses = run.result("MCP-07")["clauses"].to_string();
    assert!(clauses.contains("Not so: `get_note` (`list_notes` then gave another `pinned`)."), "{clauses}");
}

#[test]
fn prose_results_fail() {
    assert_fault("mcp-prose-results", &[("MCP-08", "fail")]);
}

#[test]
fn a_huge_result_fails() {
    assert_fault("mcp-huge-results", &[("MCP-09", "fail")]);
}

#[test]
fn errors_in_the_wrong_channel_are_partly() {
    assert_fault("mcp-errors-as-protocol", &[("MCP-10", "partly")]);
    assert_fault("mcp-unknown-tool-result", &[("MCP-10", "partly")]);
}
