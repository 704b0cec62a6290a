//! Mistakes in drive and scenario files are reported before anything is sent.

use axum::Router;

use crate::support::{Roadtest, Server};

#[track_caller]
fn assert_rejected(rest: &str, line: usize, phrases: &[&str]) {
    let product = Server::start(Router::new());
    let run = Roadtest::drive_file(&format!("target: {}\n{rest}", product.origin), &[]).run();
    run.assert_exit(2);
    for phrase in [&format!("drive.yaml:{line}:").as_str()].into_iter().chain(phrases) {
        assert!(run.stderr.contains(phrase), "no {phrase:?} in:\n{}", run.stderr);
    }
    assert_eq!(product.request_lines(), [""; 0]);
    assert!(!run.folder().exists());
}

#[test]
fn a_misspelt_key_gets_a_suggestion() {
    assert_rejected(
        "hints:\n  opnapi: example.com/spec\n",
        3,
        &["unknown field `opnapi`", "did you mean `openapi`?"],
    );
}

#[test]
fn an_unknown_consent_gets_a_suggestion() {
    assert_rejected("allow:\n  - write\n  - sign-up\n", 4, &["did you mean `signup`?"]);
}

#[test]
fn an_unset_variable_is_named() {
    assert_rejected(
        "credentials:\n  - env: NO_SUCH_KEY_HERE\n",
        3,
        &["NO_SUCH_KEY_HERE", "not set", "export it"],
    );
}

#[test]
fn a_variable_that_nothing_captures_is_found() {
    let task = "tasks:\n  - name: notes\n    steps:\n      - name: make\n        request: {method: POST, url: /notes}\n        capture: {note_id: $.id}\n      - name: read\n        request: {url: '/notes/{{noteid}}'}\n";
    assert_rejected(task, 9, &["no earlier step captures `noteid`", "did you mean `note_id`?"]);
}

#[test]
fn a_broken_json_path_has_its_line() {
    let task = "tasks:\n  - name: notes\n    steps:\n      - name: make\n        request: {url: /notes}\n        capture:\n          id: $[\n";
    assert_rejected(task, 8, &["capture.id", "help: "]);
}

#[test]
fn a_mistake_in_a_scenario_file_has_its_line() {
    let scenario = "name: mine\nabout: Mine\nmeasures: [API-02]\nafter: [discover]\nsteps:\n  - name: go\n    action: run_tasks\n";
    for (right, wrong, line) in
        [("run_tasks", "run_task", 7), ("discover", "discovr", 4), ("API-02", "API02", 3)]
    {
        let drive = Roadtest::drive("127.0.0.1:1", &["--scenario", "mine.yaml", "--dry-run"]);
        let run = drive.file("mine.yaml", scenario.replace(right, wrong)).run();
        run.assert_exit(2);
        let wanted = [format!("mine.yaml:{line}:"), format!("did you mean `{right}`?")];
        assert!(wanted.iter().all(|part| run.stderr.contains(part)), "{}", run.stderr);
    }
}

#[test]
fn a_dry_run_prints_the_plan_and_sends_nothing() {
    let product = Server::start(Router::new());
    let run = Roadtest::drive(&product.origin, &["--dry-run"]).run();
    run.assert_exit(0);
    assert!(
        run.stdout.contains("remove-objects") && run.stdout.contains("Pass --allow write."),
        "{}",
        run.stdout
    );
    assert_eq!(product.request_lines(), [""; 0]);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = "name: Café\ntarget: http://localhost:3000\nallow: [signup, write]\nrepeat:\n  attempts: 2\n";
    let plan = |content: Vec<u8>| {
        Roadtest::drive("drive.yaml", &["--dry-run"]).file("drive.yaml", content).run().stdout
    };
    let utf16 =
        |to_bytes: fn(u16) -> [u8; 2]| format!("\u{FEFF}{clean}").encode_utf16().flat_map(to_bytes).collect();
    let json = r#"{"name": "Café", "target": "http://localhost:3000", "allow": ["signup", "write"],\t"repeat": {"attempts": 2}}"#;
    let saved: [Vec<u8>; 7] = [
        format!("\u{FEFF}{clean}").into(),
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "  \n\n").into(),
        clean.replace("http://", "").into(),
        json.replace(r"\t", "\t").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    let wanted = plan(clean.into());
    assert!(
        wanted.starts_with("Plan for Café (http://localhost:3000/)\nConsent: signup, write\nAttempts: 2"),
        "{wanted}"
    );
    for (index, content) in saved.into_iter().enumerate() {
        assert_eq!(plan(content), wanted, "variant {index}");
    }
}

#[test]
fn litter_from_pasting_is_named() {
    assert_rejected("name:\u{A0}Shop\n", 2, &["no-break space"]);
    assert_rejected("```\n", 2, &["code fence"]);
}

#[test]
fn json_may_escape_any_character() {
    let run =
        Roadtest::drive_file(r#"{"name": "Shop \ud83d\ude97", "target": "localhost:1"}"#, &["--dry-run"])
            .run();
    assert!(run.stdout.starts_with("Plan for Shop 🚗"), "{}", run.stderr);
}
