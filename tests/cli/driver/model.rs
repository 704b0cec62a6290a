//! Whole drives with a scripted model.

use std::fs;

use serde_json::{Value, json};

use super::script::{INPUT_TOKENS, Reply, Scripted, on_the_sample_product};
use super::{assert_left_nothing, assert_reached, goal, odd_product};
use crate::support::{Roadtest, Run, Server};

const ALLOW: [&str; 2] = ["--allow", "signup,write"];

fn drive_odd(product: &Server, model: &Scripted, settings: &str) -> Run {
    let file = format!("target: {}\nagent:\n  model: {}\n{settings}", product.origin, model.model());
    Roadtest::drive_file(&file, &ALLOW).run()
}

#[test]
fn a_model_drives_the_sample_product_from_the_start() {
    let model = Scripted::following(on_the_sample_product);
    let run = Roadtest::demo(&["--no-browser", "--model", &model.model(), "--from-start"]).run();
    assert_reached(&run, &["get-in", "core-work"]);
    assert_eq!(super::tool_errors(&run), [""; 0]);
    assert_eq!(run.report["level"]["value"], 5, "{}", run.stdout);
    ["IN-01", "API-05", "LEAVE-02", "LEAVE-04"].iter().for_each(|id| run.assert_verdict(id, "pass"));
    assert_left_nothing(&run);
    assert_eq!(run.events("way_in").iter().filter(|it| it["way"] == "api_sign_up").count(), 1);

    let turns = model.bodies().len() as u64;
    assert_eq!(
        (&run.report["models"][0]["turns"], &run.report["models"][0]["input_tokens"]),
        (&json!(turns), &json!(turns * INPUT_TOKENS))
    );
    assert!(run.stdout.contains("openai-compatible:scripted"), "{}", run.stdout);

    drop(model);
    let again = Roadtest::new(&["grade", &run.arg(), "--out", "run"]).run();
    assert_eq!(again.report, run.report);
}

#[test]
fn a_model_is_not_asked_where_the_planner_gets_through() {
    let model = Scripted::following(on_the_sample_product);
    let run = Roadtest::demo(&["--no-browser", "--model", &model.model(), "--only", "IN-01,API-05"]).run();
    run.assert_verdict("API-05", "pass");
    assert_eq!(model.bodies(), [Value::Null; 0]);
}

#[test]
fn a_model_takes_over_where_the_planner_is_stuck_and_its_scenario_replays() {
    let product = odd_product::start(u32::MAX);
    let alone = Roadtest::drive(&product.origin, &ALLOW).run();
    assert_eq!(alone.report["checkpoints"]["first_action"], "not_reached");

    let model = Scripted::following(odd_product::moves);
    let run = drive_odd(&product, &model, "  save_scenario: saved.yaml");
    assert_reached(&run, &["get-in", "core-work"]);
    assert_eq!(run.report["checkpoints"]["first_action"], "yes", "{}", run.stdout);
    run.assert_verdict("IN-01", "pass");
    let saved = fs::read_to_string(run.path("saved.yaml")).unwrap();
    for text in [json!(model.bodies()).to_string(), run.everything_written(), saved.clone()] {
        assert!(!text.contains(odd_product::TICKET));
    }

    let fresh = odd_product::start(u32::MAX);
    let replay = Roadtest::drive(&fresh.origin, &ALLOW)
        .args(["--scenario", "saved.yaml"])
        .file("saved.yaml", &saved)
        .run();
    assert_reached(&replay, &["get-in", "core-work"]);
    assert_eq!(
        (&replay.report["checkpoints"], &replay.report["models"]),
        (&run.report["checkpoints"], &json!([]))
    );
    assert_eq!(fresh.request_lines().iter().filter(|line| line.starts_with("DELETE /jars/")).count(), 4);
}

#[test]
fn a_task_in_plain_words_is_done_and_held_to_what_it_should_show() {
    let (product, model) = (odd_product::start(u32::MAX), Scripted::following(odd_product::moves));
    let tasks = |shows| {
        format!("tasks:\n  - {{name: Stock up, goal: Put a jar named plums in the larder, shows: {shows}}}")
    };
    let run = drive_odd(&product, &model, &tasks("Plums"));
    assert_reached(&run, &["Stock up"]);
    assert_eq!(run.report["capabilities"][0]["state"], "yes");
    run.assert_verdict("LIM-04", "pass");
    assert!(json!(model.bodies()).to_string().contains("Put a jar named plums in the larder"));

    let planted = drive_odd(&product, &model, &tasks("plums").replace("named plums", "of fruit"));
    let outcome = goal(&planted, "Stock up");
    assert_eq!((&outcome["claimed"], &outcome["reached"]), (&json!(true), &json!(false)));

    let missed = drive_odd(&product, &model, &tasks("pears"));
    assert_eq!(
        (&goal(&missed, "Stock up")["reached"], &missed.report["capabilities"][0]["state"]),
        (&json!(false), &json!("not_reached"))
    );

    let unmanned =
        Roadtest::drive_file(&format!("target: {}\n{}", product.origin, tasks("plums")), &ALLOW).run();
    assert_eq!(unmanned.report["capabilities"][0]["state"], "not_reached");
}

#[test]
fn a_model_gets_in_through_the_browser() {
    let model = Scripted::start(|turn| {
        let results = turn.results();
        let mut controls = results.last().unwrap()["controls"].as_array().into_iter().flatten();
        match turn.follow(by_forms) {
            Reply::Call(tool, mut arguments) if arguments["control"].is_string() => {
                let named = controls
                    .find(|control| control["label"] == arguments["control"] && control["kind"] != "link");
                arguments["control"] = named.map_or(Value::Null, |control| control["control"].clone());
                Reply::Call(tool, arguments)
            }
            other => other,
        }
    });
    let flags = ["--model", &model.model(), "--from-start", "--only", "IN-01", "--variant", "form-signup"];
    let run = Roadtest::demo(&flags).run();
    assert_reached(&run, &["get-in"]);
    assert_eq!(run.events("way_in")[0]["way"], "form_sign_up");
    assert_left_nothing(&run);
}

/// Controls are named by their labels here.
fn by_forms(goal: &str) -> Value {
    if goal != "get-in" {
        return json!([]);
    }
    let open = |url| json!(["use_browser", {"action": "open", "url": url}]);
    let fill = |label, text| json!(["use_browser", {"action": "fill", "control": label, "text": text}]);
    let click = |label, intent: Option<&str>| json!(["use_browser", {"action": "click", "control": label, "intent": intent}]);
    let (email, password) = ("<0/account/email>", "<0/account/password>");
    json!([
        open("/signup"),
        fill("Email", email),
        click("Continue", Some("sign_up")),
        fill("Full name", "<0/account/username>"),
        fill("Password", password),
        fill("Password again", password),
        click("I accept the terms", None),
        click("Create account", Some("sign_up")),
        ["read_inbox", {}],
        open("<9/links/0>"),
        open("/settings/keys"),
        fill("Email", email),
        fill("Password", password),
        click("Log in", Some("sign_in")),
        fill("Key name", "<0/label>"),
        click("Create API key", Some("make_key")),
        ["claim_goal", {"goal": "get-in", "secret": "<16/secrets/0>"}],
    ])
}

#[test]
fn a_spent_budget_is_never_the_products_failure() {
    let product = odd_product::start(u32::MAX);
    for (budget, turns) in [("turns: 2", 2), ("tokens: 300", 3), ("seconds: 1", 1)] {
        let model = Scripted::start(move |_| {
            if budget.starts_with("seconds") {
                std::thread::sleep(std::time::Duration::from_millis(1500));
            }
            Reply::Call("read_page".into(), json!({"url": "/"}))
        });
        let run = drive_odd(&product, &model, &format!("  budget: {{{budget}}}"));
        let (unit, amount) = budget.split_once(": ").unwrap();
        assert!(
            goal(&run, "get-in")["summary"]
                .as_str()
                .unwrap()
                .ends_with(&format!("budget of {amount} {unit}.")),
            "{}",
            run.stdout
        );
        assert_eq!((model.bodies().len(), &run.report["ending"]), (turns, &json!("finished")));
        assert_eq!(run.report["checkpoints"]["first_action"], "not_reached");
    }
}

#[test]
fn a_rate_limit_is_retried() {
    let asked = std::sync::atomic::AtomicUsize::default();
    let model = Scripted::start(move |turn| match asked.fetch_add(1, std::sync::atomic::Ordering::Relaxed) {
        0 | 1 => Reply::Error(429, "Slow down"),
        _ => turn.follow(odd_product::moves),
    });
    let run = drive_odd(&odd_product::start(u32::MAX), &model, "");
    assert_reached(&run, &["get-in"]);
    assert_eq!(run.report["models"][0]["failures"], 2);
}

#[test]
fn after_an_outage_the_planner_drives_on() {
    for (status, requests, told) in
        [(503, 4, "is unavailable: status 503"), (401, 1, "refused the request: status 401")]
    {
        let model = Scripted::start(move |_| Reply::Error(status, "No luck"));
        let run = Roadtest::demo(&[
            "--no-browser",
            "--model",
            &model.model(),
            "--from-start",
            "--only",
            "IN-01,API-05",
        ])
        .run();
        assert!(goal(&run, "get-in")["summary"].as_str().unwrap().contains(told), "{}", run.stdout);
        assert_eq!(model.bodies().len(), requests);
        ["IN-01", "API-05"].iter().for_each(|id| run.assert_verdict(id, "pass"));
    }
}

#[test]
fn mistakes_in_the_settings_are_named_before_anything_is_sent() {
    let product = odd_product::start(u32::MAX);
    for (settings, told) in [
        ("agent: {model: acme:big}", "`acme` is no provider"),
        ("agent: {model: anthropic:big}", "export ANTHROPIC_API_KEY"),
        ("agent: {from_start: true}", "name one with --model"),
        ("tasks: [{name: a, shows: b, steps: []}]", "`shows` belongs to a `goal`"),
    ] {
        let run = Roadtest::drive_file(&format!("target: {}\n{settings}", product.origin), &["--dry-run"])
            .env("ANTHROPIC_API_KEY", "")
            .run();
        run.assert_exit(2);
        assert!(run.stderr.contains(told), "{}", run.stderr);
    }
    assert!(product.requests().is_empty());
}

#[test]
fn a_browsers_session_serves_a_model_as_its_credential() {
    use axum::response::{Html, IntoResponse};
    use axum::routing::get;
    use http::{HeaderMap, StatusCode};

    let form =
        "<form method=post><input name=email><input name=password type=password><button>Go</button></form>";
    let enter =
        async || (StatusCode::SEE_OTHER, [("location", "/"), ("set-cookie", "sid=Hc5Jp2Wq8Ys6Ke1Bv")]);
    let pins = async |headers: HeaderMap| {
        if headers.contains_key("cookie") {
            axum::Json(json!([])).into_response()
        } else {
            StatusCode::UNAUTHORIZED.into_response()
        }
    };
    let spec = json!({"openapi": "3.1.0", "paths": {"/pins": {"get": {}}}});
    let product = Server::start(
        axum::Router::new()
            .route("/", get(Html("<h1>Pins</h1>")))
            .route("/openapi.json", get(axum::Json(spec)))
            .route("/pins", get(pins))
            .route("/door", get(Html(form)).post(enter)),
    );
    let model = Scripted::following(|goal| {
        let send = |intent| {
            [
                json!(["use_browser", {"action": "open", "url": "/door"}]),
                json!(["use_browser", {"action": "fill", "fields": {"0": "<0/account/email>", "1": "<0/account/password>"}}]),
                json!(["use_browser", {"action": "click", "control": 2, "intent": intent}]),
            ]
        };
        let claim = [json!(["send_request", {"url": "/pins"}]), json!(["claim_goal", {"goal": "get-in"}])];
        if goal == "get-in" {
            json!([&send("sign_up")[..], &send("sign_in"), &claim].concat())
        } else {
            json!([])
        }
    });
    let flags = ["--allow", "signup", "--model", &model.model(), "--from-start", "--only", "IN-01"];
    let run = Roadtest::browse(&product.origin, &flags).run();
    assert_reached(&run, &["get-in"]);
    assert!(!run.everything_written().contains("Hc5Jp2Wq8Ys6Ke1Bv"));
}

#[test]
fn a_model_makes_no_account_under_a_ban_that_only_its_form_names() {
    use axum::response::Html;
    use axum::routing::get;

    let form = "<form method=post><input name=email><input name=password type=password><button>Go</button></form>\
        <a href=/deal>Terms of Service</a>";
    let account = json!({"email": "<0/account/email>", "password": "<0/account/password>"});
    let post =
        json!(["send_request", {"method": "POST", "url": "/door", "form": account, "intent": "sign_up"}]);
    let in_a_browser = json!([
        ["use_browser", {"action": "open", "url": "/door"}],
        ["use_browser", {"action": "fill", "fields": {"0": account["email"], "1": account["password"]}}],
        ["use_browser", {"action": "click", "control": 2, "intent": "sign_up"}],
    ]);
    let by_request = ["read_page", "send_request"].map(|tool| json!([[tool, {"url": "/door"}], post]));
    for moves in by_request.into_iter().chain([in_a_browser]) {
        let spec = json!({"openapi": "3.1.0", "paths": {"/pins": {"get": {}}}});
        let product = Server::start(
            axum::Router::new()
                .route("/", get(Html("<h1>Pins</h1>")))
                .route("/openapi.json", get(axum::Json(spec)))
                .route("/pins", get(http::StatusCode::UNAUTHORIZED))
                .route("/deal", get(Html("<p>You must not register an account by automated means.</p>")))
                .route("/door", get(Html(form)).post("Welcome")),
        );
        let script = moves.clone();
        let model =
            Scripted::following(move |goal| if goal == "get-in" { script.clone() } else { json!([]) });
        let flags =
            ["--allow", "signup,write", "--model", &model.model(), "--from-start", "--only", "IN-01,IN-10"];
        let run = Roadtest::browse(&product.origin, &flags).run();
        run.assert_verdict("IN-10", "fail");
        assert!(super::tool_errors(&run).iter().any(|error| error.contains("terms ban")), "{moves}");
        assert!(!product.request_lines().contains(&"POST /door".to_owned()), "{moves}");
    }
}
