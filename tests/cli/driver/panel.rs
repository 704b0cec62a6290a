//! Tool picks, the reading test and second opinions.

use serde_json::{Value, json};

use super::script::{Reply, Scripted, Turn};
use crate::support::{Roadtest, Run};

const JOBS: [&str; 5] = ["Get a key", "Make a note", "Page through notes", "Handle an error", "Leave"];
const IN_TERMS: &str = "Whoever runs an agent answers for what it does";

fn convene(model: &Scripted, names: &[&str], flags: &[&str]) -> Run {
    let panel: Vec<_> = names.iter().map(|name| model.address("openai-compatible", name)).collect();
    Roadtest::demo(&["--panel", &panel.join(",")]).args(flags).run()
}

/// Answers each property of the schema that was asked for.
fn fill(turn: &Turn, answer: impl Fn(usize, &str) -> String) -> Reply {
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

#[test]
fn a_second_opinion_counts_only_with_true_quotes_from_most_of_the_panel() {
    let model = Scripted::start(|turn| {
        fill(turn, |_, key| match turn.body["model"].as_str().unwrap() {
            _ if key != "bans_agent_accounts" => String::new(),
            "liar" => "No robot may ever open an account".to_owned(),
            "lenient" => String::new(),
            _ => IN_TERMS.to_owned(),
        })
    });
    let only = ["--no-browser", "--only", "IN-10"];
    let upheld = convene(&model, &["a", "b", "lenient"], &only);
    upheld.assert_verdict("IN-10", "fail");
    let result = upheld.result("IN-10");
    assert!(
        result["basis"] == "model" && result["summary"].as_str().unwrap().contains("openai-compatible:a"),
        "{result:#}"
    );

    let unfounded = convene(&model, &["a", "liar", "lenient"], &only);
    unfounded.assert_verdict("IN-10", "pass");
    assert_eq!(unfounded.result("IN-10")["basis"], "declared");
    assert!(unfounded.result("IN-10")["panel"].to_string().contains("its quote is not in the page"));
}

#[test]
fn the_panel_reads_docs_that_the_rules_cannot() {
    use axum::response::Html;
    use axum::routing::get;
    let page = |html: &'static str| get(async move || Html(html));
    let site = crate::support::Server::start(
        axum::Router::new()
            .route("/", page("<a href='/docs/'>Docs</a>"))
            .route("/docs/", page("<h1>Docs</h1><a href='/docs/quickstart'>Quickstart</a> <a href='/docs/errors'>Errors</a>"))
            .route("/docs/quickstart", page("<h1>Quickstart</h1><p>Our porter hands you a badge at the door.</p><pre>curl https://example.com/v1/hats</pre><p>Back comes a list of hats.</p>"))
            .route("/docs/errors", page("<h1>Errors</h1><p>404 means the hat is gone, and another hat will do.</p><p>429 means too many hats, and patience helps.</p>")),
    );
    let model = Scripted::start(|turn| {
        fill(turn, |_, key| match key {
            "gives_credential_step" => "Our porter hands you a badge".to_owned(),
            "gives_expected_answer" => "Back comes a list of hats".to_owned(),
            "gives_error_fixes" => "and another hat will do".to_owned(),
            _ => String::new(),
        })
    });
    let alone = Roadtest::drive(&site.origin, &["--only", "DOCS-01,DOCS-03"]).run();
    let helped =
        Roadtest::drive(&site.origin, &["--only", "DOCS-01,DOCS-03", "--panel", &model.model()]).run();
    for id in ["DOCS-01", "DOCS-03"] {
        alone.assert_verdict(id, "partly");
        helped.assert_verdict(id, "pass");
        assert_eq!(helped.result(id)["basis"], "model");
    }
}

#[test]
fn the_panel_supplies_and_strikes_evidence_but_only_with_the_pages_own_words() {
    let (export, exit) = ("One download has the whole library", "You can close your account in the settings");
    let site = crate::support::Site::with_home("<a href=/docs/>Docs</a>");
    let server = site.page("/docs/", &format!("<h1>Docs</h1><p>{export}.</p><p>{exit}.</p>")).serve();
    let graded = |key: &'static str, words: &'static str| {
        let model = Scripted::start(move |turn| {
            fill(turn, |_, asked| if asked == key { words.to_owned() } else { String::new() })
        });
        let run = Roadtest::drive(&server.origin, &["--only", "LEAVE-03", "--panel", &model.model()]).run();
        ["verdict", "basis"].map(|field| run.result("LEAVE-03")[field].as_str().unwrap().to_owned())
    };
    assert_eq!(graded("data_export", export), ["pass", "model"]);
    assert_eq!(graded("self_serve_exit_struck", exit), ["fail", "model"]);
    assert_eq!(graded("data_export", "All of it can be exported"), ["partly", "declared"]);
    assert_eq!(graded("self_serve_exit_struck", "These words are not there"), ["partly", "declared"]);
}

#[test]
fn a_model_that_copies_a_whole_passage_has_quoted_the_page() {
    let page =
        "<h1>Docs</h1><h2>Moving out</h2><p>Take your time.</p><p>One download has the whole library.</p>";
    let server = crate::support::Site::with_home("<a href=/docs/>Docs</a>").page("/docs/", page).serve();
    let model = Scripted::start(|turn| {
        let passage = turn.told[0].lines().find_map(|line| line.split_once("under \"Moving out\": "));
        fill(turn, |_, asked| passage.filter(|_| asked == "data_export").map_or("", |it| it.1).to_owned())
    });
    let run = Roadtest::drive(&server.origin, &["--only", "LEAVE-03", "--panel", &model.model()]).run();
    run.assert_verdict("LEAVE-03", "partly");
    assert_eq!(run.result("LEAVE-03")["basis"], "model");
}

#[test]
fn a_model_alone_judges_the_clauses_of_pages_and_a_struck_ban_is_left_to_a_person() {
    let (step, ban) =
        ("Create a key for the storeroom door", "You may not register accounts by automated means");
    let links = "<a href=/docs/quickstart>Quickstart</a> <a href=/docs/agents>For agents</a>";
    let server = crate::support::Site::with_home("<a href=/docs/>Docs</a> <a href=/terms>Terms</a>")
        .page("/terms", &format!("<h1>Terms</h1><p>{ban}.</p>"))
        .page("/docs/", &format!("<h1>Docs</h1>{links}"))
        .page(
            "/docs/quickstart",
            &format!(
                "<h1>Quickstart</h1><p>{step}.</p><pre>curl https://example.com/v1/hats</pre><pre>[]</pre>"
            ),
        )
        .page(
            "/docs/agents",
            "<h1>For agents</h1><h2>API keys</h2><h2>The REST API</h2><h2>How fast you may go</h2>",
        )
        .serve();
    let graded = |answers: &'static [(&str, &str)]| {
        let model = Scripted::start(move |turn| {
            fill(turn, |_, asked| {
                answers.iter().find(|(key, _)| *key == asked).map_or("", |it| it.1).to_owned()
            })
        });
        let ids = ["DOCS-01", "DOCS-10", "IN-10"];
        let run =
            Roadtest::drive(&server.origin, &["--only", &ids.join(","), "--model", &model.model()]).run();
        ids.map(|id| run.result(id)["verdict"].as_str().unwrap().to_owned())
    };
    assert_eq!(
        graded(&[("gives_credential_step_struck", "curl https://example.com/v1/hats")]),
        ["pass", "partly", "fail"]
    );
    let answers = &[
        ("gives_credential_step_struck", "Create a key for the storeroom door"),
        ("tells_agents_limits", "How fast you may go"),
        ("bans_agent_accounts_struck", "register accounts by automated means"),
    ];
    assert_eq!(graded(answers), ["partly", "pass", "not_measured"]);
}
