//! The user's own tasks: as `operation` steps, and imported from Arazzo.

use crate::support::{Roadtest, Run, Served};

const WORKFLOW: &str = r#"
arazzo: 1.0.1
info: {title: Notes, version: "1"}
sourceDescriptions: [{name: api, url: /openapi.json, type: openapi}]
workflows:
  - workflowId: report-on-a-notebook
    inputs: {properties: {color: {default: red}}}
    steps:
      - stepId: notebook
        operationId: $sourceDescriptions.api.createNotebook
        requestBody: {payload: {name: "Trip to {$inputs.place}", color: $inputs.color}}
        successCriteria:
          - condition: $statusCode == 201 && $response.body#/name == 'Trip to Skye'
        outputs: {id: "$response.body#/id", unused: $response.header.Location}
      - stepId: report
        operationPath: "{$sourceDescriptions.api.url}#/paths/~1v1~1reports/post"
        requestBody: {payload: {notebook_id: $steps.notebook.outputs.id}}
        outputs: {id: "$response.body#/id"}
      - stepId: wait
        operationId: getReport
        parameters: [{name: report_id, in: path, value: $steps.report.outputs.id}]
        successCriteria: [{context: "$response.body#/status", condition: ^completed$, type: regex}]
        onFailure: [{name: again, type: retry, retryAfter: 0.2, retryLimit: 50}]
"#;

fn drive(target: &str, rest: &str, workflow: &str) -> Run {
    let flags = ["--allow", "write", "--only", "API-05,API-06,LIM-04"];
    Roadtest::drive_file(&format!("target: {target}\n{rest}"), &flags).file("flows.yaml", workflow).run()
}

fn is_all_removed(run: &Run) -> bool {
    let notes = run.events("ledger");
    let states: std::collections::BTreeMap<_, _> =
        notes.iter().map(|note| (note["entry"].as_u64(), &note["state"])).collect();
    !states.is_empty() && states.values().all(|state| *state == "removed" || *state == "not_made")
}

#[test]
fn an_arazzo_workflow_is_run_three_times_and_tidied_up() {
    let product = Served::start(&["--variant", "keyless"]);
    let run = drive(&product.url, "arazzo: [{file: flows.yaml, inputs: {place: Skye}}]", WORKFLOW);
    run.assert_verdict("LIM-04", "pass");
    assert_eq!(run.events("capability")[0]["name"], "report-on-a-notebook");
    assert_eq!(run.events("task_run").len(), 3);
    assert!(is_all_removed(&run));
}

#[test]
fn what_steps_cannot_express_is_refused_by_name() {
    for (from, to, phrase) in [
        ("type: retry", "type: goto, stepId: report", "cannot express `goto`"),
        ("operationId: getReport", "workflowId: other", "cannot express `workflowId`"),
        ("== 201", "< 300", "cannot express `$statusCode < 300"),
        ("$inputs.color", "$inputs.shade", "`$inputs.shade` has no value"),
        (
            "$steps.notebook.outputs.id",
            "$steps.notebook.outputs.unused",
            "no earlier step captures `notebook.unused`",
        ),
    ] {
        let run = drive(
            "127.0.0.1:1",
            "arazzo: [{file: flows.yaml, inputs: {place: Skye}}]",
            &WORKFLOW.replace(from, to),
        );
        run.assert_exit(2);
        assert!(run.stderr.contains(phrase) && run.stderr.contains("flows.yaml:"), "{}", run.stderr);
    }
}

#[test]
fn an_operation_step_makes_up_its_body_and_an_unmet_expectation_fails_the_task() {
    let tasks = "tasks:
      - name: a red notebook
        steps:
          - {name: make, operation: {name: createNotebook}, capture: {id: $.id}}
          - name: read
            operation: {name: 'GET /v1/notebooks/{notebook_id}', parameters: {notebook_id: '{{id}}'}}
            expect: {json: [{path: $.color, equals: red}]}
      - {name: misspelt, steps: [{name: list, operation: {name: listNotebook}}]}";
    let product = Served::start(&["--variant", "keyless"]);
    let run = drive(&product.url, tasks, "");
    run.assert_verdict("API-05", "pass");
    run.assert_verdict("LIM-04", "fail");
    assert!(
        run.events("skipped")
            .iter()
            .any(|skip| skip["remedy"].as_str().unwrap().contains("did you mean `listNotebooks`?"))
    );
    assert!(is_all_removed(&run));
}
