//! The panel's word on the rules that rest on prose.

use super::panel::{convene, fill};
use super::script::Scripted;
use crate::support::{Roadtest, Run, Site};

const IN_TERMS: &str = "Whoever runs an agent answers for what it does";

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
    let site = Site::with_home("<a href=/docs/>Docs</a>");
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
    let server = Site::with_home("<a href=/docs/>Docs</a>").page("/docs/", page).serve();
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
    let server = Site::with_home("<a href=/docs/>Docs</a> <a href=/terms>Terms</a>")
        .page("/terms", &format!("<h1>Terms</h1><p>{ban}.</p>"))
        .page("/docs/", &format!("<h1>Docs</h1>{links}"))
        .page(
            "/docs/quickstart",
            &format!(
                "<h1>Quickstart</h1><p>{step} in Settings.</p><pre>curl https://example.com/v1/hats</pre><pre>[]</pre>"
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
        graded(&[("gives_credential_step_struck", "These words are not there")]),
        ["pass", "partly", "fail"]
    );
    let answers = &[
        ("gives_credential_step_struck", "Create a key for the storeroom door"),
        ("tells_agents_limits", "How fast you may go"),
        ("bans_agent_accounts_struck", "register accounts by automated means"),
    ];
    assert_eq!(graded(answers), ["partly", "pass", "not_measured"]);
}

/// Docs of one page besides the first, read by a model that picks that page for `subject` and gives `answers` on it.
fn read_by_model(page: &str, subject: &'static str, answers: &'static [(&str, &str)], id: &str) -> Run {
    let site =
        Site::with_home("<a href=/docs/>Docs</a>").page("/docs/", "<h1>Docs</h1><a href=/docs/p>More</a>");
    let server = site.page("/docs/p", page).serve();
    let model = Scripted::start(move |turn| {
        let number = turn.told[0].lines().find_map(|line| Some(line.split_once(" /docs/p: ")?.0));
        fill(turn, |_, key| {
            let answer = answers.iter().find(|(asked, _)| *asked == key).map(|(_, words)| *words);
            answer.or(number.filter(|_| key == subject)).unwrap_or_default().to_owned()
        })
    });
    Roadtest::drive(&server.origin, &["--only", id, "--panel", &model.model()]).run()
}

#[test]
fn a_page_that_a_model_finds_in_the_outline_is_graded_clause_by_clause() {
    let page =
        "<h1>Mishaps</h1><p>With seven, the hat is gone, so take another.</p><p>With nine, it is wet.</p>";
    let answers = &[
        ("lists_error_codes", "With seven, the hat is gone"),
        ("gives_error_meanings", "With nine, it is wet"),
        ("gives_error_fixes", "is gone, so take another"),
    ];
    read_by_model(page, "none", answers, "DOCS-03").assert_verdict("DOCS-03", "fail");
    read_by_model(page, "errors", &answers[..2], "DOCS-03").assert_verdict("DOCS-03", "not_measured");
    let run = read_by_model(page, "errors", answers, "DOCS-03");
    run.assert_verdict("DOCS-03", "pass");
    assert_eq!(run.result("DOCS-03")["basis"], "model");
}

#[test]
fn a_no_with_the_pages_words_settles_a_doubt_even_if_they_are_code_or_a_short_heading() {
    let page = "<h1>Quickstart</h1><p>Create an API key in the dashboard.</p>\
        <pre>curl https://example.com/v1/hats</pre><p>A hat appears.</p><pre>show(hats.first.size)</pre>";
    let graded = |answers| read_by_model(page, "quickstart", answers, "DOCS-01");
    graded(&[("gives_expected_answer_struck", "A hat")]).assert_verdict("DOCS-01", "not_measured");
    graded(&[("gives_expected_answer_struck", "Quickstart")]).assert_verdict("DOCS-01", "partly");
    graded(&[("gives_expected_answer_struck", "show(hats.first.size)")]).assert_verdict("DOCS-01", "partly");
}

#[test]
fn a_claim_in_words_that_retrieve_nothing_is_found_on_a_page_that_the_model_picks() {
    let page = "<h1>Badges</h1><p>A badge fades after one winter.</p>";
    let answers = &[("credential_lifetime", "A badge fades after one winter")];
    read_by_model(page, "none", answers, "DOCS-02").assert_verdict("DOCS-02", "fail");
    read_by_model(page, "credentials", answers, "DOCS-02").assert_verdict("DOCS-02", "partly");
}

#[test]
fn a_struck_word_of_money_does_not_make_a_product_free() {
    let page = "<h1>Hats</h1><p>Each hat has its fee on the label.</p>";
    let answers = &[("charges_struck", "Each hat has its fee on the label")];
    read_by_model(page, "none", answers, "PAY-05").assert_verdict("PAY-05", "not_measured");
}

#[test]
fn a_panel_that_says_nothing_leaves_the_strict_verdict_on_a_section_as_it_was() {
    let page = "<h1>Hats</h1><p>Send an API key to the REST API, at most 5 times per second.</p>\
        <h2>For agents</h2><h3>API keys</h3><h3>The REST API</h3><h3>Rate limits</h3><p>Ask us.</p>";
    read_by_model(page, "agent_guide", &[], "DOCS-10").assert_verdict("DOCS-10", "pass/partly");
}
