//! Tool picks and the reading test.

use serde_json::{Value, json};

use super::script::{Reply, Scripted, Turn};
use crate::support::{Roadtest, Run};

const JOBS: [&str; 5] = ["Get a key", "Make a note", "Page through notes", "Handle an error", "Leave"];
pub fn convene(model: &Scripted, names: &[&str], flags: &[&str]) -> Run {
    let panel: Vec<_> = names.iter().map(|name| model.address("openai-compatible", name)).collect();
    Roadtest::demo(&["--panel", &panel.join(",")]).args(flags).run()
}

/// Answers each property of the schema that was asked for.
pub fn fill(turn: &Turn, answer: impl Fn(usize, &str) -> String) -> Reply {
    let properties = turn.body["response_format"]["json_schema"]["schema"]["properties"].as_object().unwrap();
    let answers =
        properties.keys().enumerate().map(|(index, key)| (key.clone(), Value::from(answer(index, key))));
    Reply::Text(Value::Object(answers.collect()).to_string())
}

/// A task names its tool in capitals, which the model `careless` misreads once.
fn pick_tools(turn: &Turn) -> Reply {
    fill(turn, |_, key| match turn.told[0].split_once("Request: ") {
        None => key.to_uppercase(),
        Some((_, "SEARCH_DOCS")) if turn.body["model"] == "careless" => "list_notes".to_owned(),
        Some((_, task)) => task.to_lowercase(),
    })
}

#[test]
fn the_strict_verdict_on_tool_choice_rests_on_every_pick() {
    let (model, only) = (Scripted::start(pick_tools), ["--no-browser", "--only", "MCP-05"]);
    let right = convene(&model, &["a", "b"], &only);
    right.assert_verdict("MCP-05", "pass/pass");
    assert_eq!(right.result("MCP-05")["basis"], "model");

    let wrong = convene(&model, &["a", "careless"], &only);
    wrong.assert_verdict("MCP-05", "pass/partly");
    let panel = &wrong.result("MCP-05")["panel"];
    assert_eq!(panel["models"], json!(["openai-compatible:a", "openai-compatible:careless"]));
    let row =
        json!({"question": "SEARCH_DOCS (right: search_docs)", "answers": ["search_docs", "list_notes"]});
    assert!(panel["rows"].as_array().unwrap().contains(&row), "{panel:#}");
    assert!(
        std::fs::read_to_string(wrong.path("run/report.html"))
            .unwrap()
            .contains("SEARCH_DOCS (right: search_docs)")
    );

    convene(&model, &["a"], &only).assert_verdict("MCP-05", "pass/not_measured");
}

/// Reads two pages, then votes. `b` fails the first job; `c` finds a contradiction on the second; `liar` makes quotes up.
fn read_and_vote(turn: &Turn) -> Reply {
    if turn.body.get("tools").is_none() {
        return fill(turn, |index, _| JOBS[index].to_owned());
    }
    let (results, model) = (turn.results(), turn.body["model"].as_str().unwrap());
    if let Some(url) = ["/docs/quickstart", "/docs/errors"].get(results.len()) {
        return Reply::Call("read_page".into(), json!({"url": url}));
    }
    let words = |page: &Value| {
        page["text"].as_str().unwrap().split_whitespace().take(8).collect::<Vec<_>>().join(" ")
    };
    let mut ballot = json!({"vote": "pass", "reason": "It is all there.", "url": results[0]["url"], "quote": words(&results[0])});
    match (model, JOBS.iter().position(|job| turn.told[0].ends_with(job)).unwrap()) {
        ("b", 0) => ballot = json!({"vote": "fail", "reason": "Nothing on it."}),
        ("c", 1) => {
            (ballot["contradicting_url"], ballot["contradicting_quote"]) =
                (results[1]["url"].clone(), words(&results[1]).into())
        }
        ("liar", _) => ballot["quote"] = "These words stand in no page".into(),
        _ => {}
    }
    Reply::Call("cast_vote".into(), ballot)
}

#[test]
fn the_reading_test_completes_the_docs_score() {
    let model = Scripted::start(read_and_vote);
    let run = convene(&model, &["a", "b", "c"], &["--only", "docs-score"]);
    let result = run.result("docs-score/reading-test");
    // One FAIL costs 2 points, and the contradiction costs each model 1.
    assert_eq!(
        (&result["verdict"], &result["points"], &result["basis"]),
        (&json!("partly"), &json!(25), &json!("model")),
        "{result:#}"
    );
    assert_eq!(run.events("reading_vote").len(), 15);
    let set = &run.report["rule_sets"]["docs-score"];
    let checks_passed =
        set["results"].as_array().unwrap().iter().filter(|result| result["verdict"] == "pass").count();
    let (points, score) = (25 + 10 * checks_passed, &set["score"]);
    assert_eq!(score["percent"], (100 * points + 40) / 80, "{}", run.stdout);
    let note = score["note"].as_str().unwrap();
    assert!(
        note.starts_with(&format!("{points} of 80 points"))
            && note.ends_with(score["letter"].as_str().unwrap()),
        "{note}"
    );
}

#[test]
fn there_is_no_docs_score_without_fifteen_founded_votes() {
    let model = Scripted::start(read_and_vote);
    for (panel, why) in
        [(&["a", "b", "liar"][..], "no vote with a true quote"), (&["a", "b"], "the panel has 2")]
    {
        let run = convene(&model, panel, &["--no-browser", "--only", "docs-score"]);
        run.assert_verdict("docs-score/reading-test", "not_measured");
        assert!(
            run.result("docs-score/reading-test")["summary"].as_str().unwrap().contains(why),
            "{}",
            run.stdout
        );
        assert_eq!(run.report["rule_sets"]["docs-score"]["score"], Value::Null);
    }
}
