//! Getting into apps that link to nothing, in Chromium.

use std::sync::{Arc, Mutex};

use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use http::{HeaderMap, StatusCode};
use serde_json::{Value, json};

use crate::support::{Roadtest, Run, Server};

const APP: &str = include_str!("../fixtures/apps/single-page.html");
const KEY: &str = "pb_Zr9LxV8bN3sWdQm4Tt7k";

async fn sign_up(Json(given): Json<Value>) -> (StatusCode, Json<Value>) {
    let is_whole =
        given["email"].as_str().is_some_and(|email| email.contains('@')) && given["trade"] == "baker";
    if is_whole { session().await } else { (StatusCode::BAD_REQUEST, Json(json!({"error": "Invalid."}))) }
}

async fn session() -> (StatusCode, Json<Value>) {
    (StatusCode::OK, Json(json!({"token": "web_Hc5Jp2Wq8Ys6Ke1Bv"})))
}

async fn pins(headers: HeaderMap) -> (StatusCode, Json<Value>) {
    let is_key = headers.get("authorization").is_some_and(|value| *value == format!("Bearer {KEY}"));
    if is_key {
        (StatusCode::OK, Json(json!([])))
    } else {
        (StatusCode::UNAUTHORIZED, Json(json!({"error": "No key."})))
    }
}

fn product(home: &'static str) -> Router {
    let spec = json!({"openapi": "3.1.0", "paths": {"/pins": {"get": {"summary": "List pins"}}}});
    Router::new()
        .route("/", get(Html(home)))
        .route("/openapi.json", get(Json(spec)))
        .route("/pins", get(pins))
        .route("/app/new", post(sign_up))
        .route("/app/in", post(session))
        .route("/app/keys", post(Json(json!({"key": KEY}))))
}

fn writes(server: &Server) -> Vec<String> {
    server.request_lines().into_iter().filter(|line| line.starts_with("POST /app/")).collect()
}

#[track_caller]
fn assert_enters(routes: Router) {
    let server = Server::start(routes);
    let run = Roadtest::browse(&server.origin, &["--allow", "signup", "--only", "IN-01"]).run();
    run.assert_in_by("form_sign_up");
    assert_eq!(writes(&server), ["POST /app/new", "POST /app/in", "POST /app/keys"]);
    assert!(!run.everything_written().contains(KEY));
}

#[test]
fn buttons_routes_and_menus_lead_to_the_sign_up_and_the_key() {
    assert_enters(product(APP));
}

#[test]
fn an_app_in_a_frame_is_entered() {
    let framed = Html(r#"<iframe src="/inner" width="700" height="500"></iframe>"#);
    let home = r#"<a href="/register">Sign up</a> <a href="/login">Log in</a>"#;
    let pages = Router::new().route("/register", get(framed)).route("/login", get(framed));
    assert_enters(product(home).merge(pages).route("/inner", get(Html(APP))));
}

#[test]
fn a_page_of_a_persons_account_may_not_write_as_it_opens() {
    let home = r#"<div id="app"></div><script>fetch("/app/inbox/mark-all", {method: "POST"})</script>"#;
    let server = Server::start(product(home));
    let state = json!({"cookies": [{"name": "sid", "value": "Hc5Jp2Wq8Ys6Ke1Bv", "domain": "127.0.0.1", "path": "/"}]});
    let file = format!("target: {}\nallow: [signup, write]\nbrowser_state: state.json", server.origin);
    let run = Roadtest::browse("drive.yaml", &["--only", "IN-01"])
        .file("drive.yaml", file)
        .file("state.json", state.to_string())
        .run();
    let is_signed_in = |request: &http::request::Parts| request.headers.contains_key("cookie");
    assert!(server.requests().iter().any(is_signed_in), "{}", run.stdout);
    assert_eq!(writes(&server), [""; 0]);
}

/// Server-rendered pages, and an API that can neither revoke a key nor delete an account.
#[derive(Default)]
struct Club {
    member: Option<String>,
    key: Option<String>,
    lets_members_leave: bool,
}

impl Club {
    fn answer(&mut self, route: &str, headers: &HeaderMap, body: &str) -> Response {
        let field = |name: &str| {
            url::form_urlencoded::parse(body.as_bytes())
                .find(|(key, _)| key == name)
                .map(|(_, it)| it.into_owned())
        };
        let page = |html: &str| Html(format!("<!doctype html><title>Club</title>{html}")).into_response();
        let go = |to: &str| {
            (StatusCode::SEE_OTHER, [("location", to), ("set-cookie", "sid=Hc5Jp2Wq8Ys6Ke1Bv")])
                .into_response()
        };
        let form = |button: &str| {
            format!(
                "<form method=post><input name=email type=email><input name=password type=password><button>{button}</button></form>"
            )
        };
        let member = self.member.clone().filter(|_| headers.contains_key("cookie"));
        match (route, member) {
            ("GET /", _) => page("<a href=/register>Sign up</a> <a href=/login>Log in</a>"),
            ("GET /openapi.json", _) => {
                Json(json!({"openapi": "3.1.0", "paths": {"/pins": {"get": {}}}})).into_response()
            }
            ("GET /pins", _)
                if self.key.is_some()
                    && headers.get("authorization").is_some_and(|it| *it == format!("Bearer {KEY}")) =>
            {
                Json(json!([])).into_response()
            }
            ("GET /pins", _) => (StatusCode::UNAUTHORIZED, Json(json!({"error": "No key."}))).into_response(),
            ("GET /register", _) => page(&form("Sign up")),
            ("POST /register", _) => {
                self.member = field("email");
                go("/home")
            }
            ("POST /login", _) if self.member.is_some() => go("/home"),
            ("GET /login", _) => page(&form("Log in")),
            ("POST /login", _) => page(&format!("Wrong password. {}", form("Log in"))),
            ("GET /home", Some(_)) => page(
                "<button onclick=\"location='/boards/new'\">API keys in a board</button> <a href=/keys>API keys</a> <a href=/accounts/new>Another</a> <a href=/account>Account</a> <a href=/out>Log out</a>",
            ),
            ("GET /keys", Some(_)) => {
                let row = |name: &str, id| {
                    format!(
                        "<li>{name} <form method=post action=/keys/{id} onsubmit='return confirm(1)'><button>Revoke</button></form>"
                    )
                };
                let own = self.key.as_ref().map(|name| row(name, "new")).unwrap_or_default();
                page(&format!(
                    "<form method=post><input name=name><button>Create API key</button></form><ul>{}{own}</ul>",
                    row("laptop", "old")
                ))
            }
            ("POST /keys", Some(_)) => {
                self.key = field("name");
                page(&format!("Your API key is {KEY}"))
            }
            ("POST /keys/new", Some(_)) => {
                self.key = None;
                go("/keys")
            }
            ("GET /account", Some(member)) if self.lets_members_leave => {
                page(&format!("{member} <a href=/goodbye>Delete my account</a>"))
            }
            ("GET /goodbye", Some(_)) => page(
                "<p>Type DELETE to go on.</p><form method=post><input name=word><label><input type=checkbox name=confirm value=1>Yes</label><button>Delete</button></form>",
            ),
            ("POST /goodbye", Some(_))
                if field("word").as_deref() == Some("DELETE") && field("confirm").is_some() =>
            {
                (self.member, self.key) = (None, None);
                go("/")
            }
            _ => StatusCode::NOT_FOUND.into_response(),
        }
    }
}

fn visit_club(lets_members_leave: bool) -> (Run, Vec<String>) {
    let club = Arc::new(Mutex::new(Club { lets_members_leave, ..Club::default() }));
    let answer = move |method: http::Method, uri: http::Uri, headers: HeaderMap, body: String| async move {
        club.lock().unwrap().answer(&format!("{method} {}", uri.path()), &headers, &body)
    };
    let server = Server::start(Router::new().fallback(answer));
    let run =
        Roadtest::browse(&server.origin, &["--allow", "signup,delete", "--only", "IN-01,LEAVE-02"]).run();
    (run, server.request_lines())
}

fn states(run: &Run) -> Vec<String> {
    let ledger = run.report["ledger"].as_array().unwrap();
    ledger.iter().map(|made| format!("{} {}", made["thing"], made["state"]).replace('"', "")).collect()
}

#[test]
fn an_account_that_no_api_deletes_is_deleted_on_its_page_for_no_credit() {
    let (run, requests) = visit_club(true);
    assert_eq!(states(&run), ["account removed", "key removed"], "{requests:#?}");
    assert_ne!(run.result("LEAVE-02")["verdict"], "pass");
    assert!(!requests.iter().any(|line| line.starts_with("GET") && line.ends_with("/new")), "{requests:#?}");
    assert!(run.everything_written().contains("/boards/new might write"), "the button was pressed");
    let outlines: Vec<_> = run.events("screenshot").iter().map(|it| it["outline"].to_string()).collect();
    assert!(outlines.iter().any(|outline| outline.contains("password password")), "{outlines:#?}");
}

#[test]
fn only_the_drives_own_key_is_revoked_on_the_page() {
    let (run, requests) = visit_club(false);
    assert_eq!(states(&run), ["account made", "key removed"], "{requests:#?}");
    assert!(!requests.contains(&"POST /keys/old".to_owned()));
}

#[test]
fn without_a_spec_a_key_is_proved_beside_the_apps_calls_and_no_guess_leaks_records() {
    let guarded = |body: Value| {
        get(async move |headers: HeaderMap| match pins(headers).await {
            (StatusCode::OK, _) => (StatusCode::OK, Json(body.clone())),
            refusal => refusal,
        })
    };
    let routes = Router::new()
        .route("/", get(Html(APP.replace("/app/", "/x/api/"))))
        .route("/x/api/new", post(sign_up))
        .route("/x/api/in", post(session))
        .route("/x/api/keys", post(Json(json!({"key": KEY}))))
        .route("/x/api/schema/", guarded(json!([{"owner": "Wilhelmina"}])))
        .route("/x/api/me", guarded(json!({"colleague": "Bartholomew"})));
    let server = Server::start(routes);
    let run = Roadtest::browse(&server.origin, &["--allow", "signup", "--only", "IN-01"]).run();
    run.assert_in_by("form_sign_up");
    assert!(server.request_lines().contains(&"GET /x/api/schema/".to_owned()));
    let written = run.everything_written();
    assert!(!written.contains("Wilhelmina") && !written.contains("Bartholomew"));
}

#[test]
fn terms_that_only_a_form_behind_a_click_names_are_read_before_it_is_sent() {
    let app = APP.replace("<p>Trade</p>", "<a href=/deal>Terms of Service</a><p>Trade</p>");
    let terms = Html("<p>You must not register an account by automated means.</p>");
    let server = Server::start(product(app.leak()).route("/deal", get(terms)));
    let run = Roadtest::browse(&server.origin, &["--allow", "signup", "--only", "IN-01,IN-10"]).run();
    run.assert_verdict("IN-10", "fail");
    assert_eq!(writes(&server), [""; 0]);
}

#[test]
fn a_sign_up_in_a_dialog_is_sent_in_place_of_the_log_in_form_beneath_it() {
    let page = "<h1>Pins</h1><a href=# onclick=\"document.querySelector('.modal').hidden = false\">Sign up</a>\
        <form method=post action=/app/enter><input name=email type=email><button>Mail me a link</button></form>\
        <div class=modal hidden><form method=post action=/app/new><input name=email type=email><button>Mail me a link</button></form></div>";
    let server = Server::start(product(page));
    Roadtest::browse(&server.origin, &["--allow", "signup", "--only", "IN-01"]).run();
    assert_eq!(writes(&server), ["POST /app/new"]);
}

#[test]
fn a_bare_create_makes_the_key_that_its_row_names() {
    let rows = "<table><tr><td>Backup<td><a href=# onclick=\"post('/app/backups', {})\">Create</a>\
        <tr><td>API key<td><a href=# onclick=\"makeKey(); return false\">Create</a></table>";
    let app = APP.replace(r#"<button onclick="makeKey()">Create API key</button>"#, rows);
    assert_ne!(app, APP);
    assert_enters(product(app.leak()));
}

/// A site whose forms give a cookie, after which `board` is shown.
fn with_cookie_session(board: String) -> Router {
    let home = "<h1>Pins</h1><a href=/register>Sign up</a> <a href=/login>Log in</a>";
    let form = |button| {
        Html(format!(
            "<form method=post><input name=email><input name=password type=password><button>{button}</button></form>"
        ))
    };
    let enter =
        async || (StatusCode::SEE_OTHER, [("location", "/board"), ("set-cookie", "sid=Hc5Jp2Wq8Ys6Ke1Bv")]);
    Router::new()
        .route("/", get(Html(home)))
        .route("/register", get(form("Sign up")).post(enter))
        .route("/login", get(form("Log in")).post(enter))
        .route("/board", get(Html(format!("<a href=/out>Log out</a>{board}"))))
}

async fn for_cookies(headers: HeaderMap) -> (StatusCode, Json<Value>) {
    (if headers.contains_key("cookie") { StatusCode::OK } else { StatusCode::UNAUTHORIZED }, Json(json!([])))
}

#[test]
fn the_reads_that_an_app_was_seen_to_make_are_not_its_core_work() {
    let routes =
        with_cookie_session("<script>fetch('/rest')</script>".into()).route("/rest", get(for_cookies));
    let server = Server::start(routes);
    let run = Roadtest::browse(&server.origin, &["--allow", "signup", "--only", "IN-01,LIM-04"]).run();
    run.assert_in_by("form_sign_up");
    run.assert_verdict("LIM-04", "not_measured");
}

#[test]
fn a_web_session_is_traded_for_the_token_that_opens_the_rest_of_the_api() {
    let content =
        |properties: Value| json!({"content": {"application/json": {"schema": {"properties": properties}}}});
    let login = json!({"post": {"responses": {"200": content(json!({"token": {}}))},
        "requestBody": content(json!({"email": {}, "password": {}, "provider": {"enum": ["ldap", "db"]}}))}});
    let paths = json!({"/menu": {"get": {}}, "/pins": {"get": {}}, "/api/login": login});
    let give_token =
        async |Json(given): Json<Value>| Json(json!({"token": (given["provider"] == "db").then_some(KEY)}));
    let routes = with_cookie_session(String::new())
        .route("/openapi.json", get(Json(json!({"openapi": "3.1.0", "paths": paths}))))
        .route("/menu", get(for_cookies))
        .route("/pins", get(pins))
        .route("/api/login", post(give_token));
    let server = Server::start(routes);
    let run = Roadtest::drive(&server.origin, &["--allow", "signup", "--only", "IN-01"]).run();
    run.assert_in_by("form_sign_up");
    let opened_pins = |call: &Value| call["operation"] == "GET /pins" && call["response"]["status"] == 200;
    assert!(run.events("http").iter().any(opened_pins));
}

#[test]
fn the_csrf_header_that_the_app_sends_goes_with_its_session() {
    const TOKEN: &str = "Vn4Qx7Lm2Zp9Rt5Wk8Yb";
    let board = format!("<script>fetch('/pins', {{headers: {{'anti-csrf': '{TOKEN}'}}}})</script>");
    let pins = async |headers: HeaderMap| {
        let is_in =
            headers.contains_key("cookie") && headers.get("anti-csrf").is_some_and(|sent| sent == TOKEN);
        (if is_in { StatusCode::OK } else { StatusCode::UNAUTHORIZED }, Json(json!([])))
    };
    let server = Server::start(
        with_cookie_session(board)
            .route("/openapi.json", get(Json(json!({"openapi": "3.1.0", "paths": {"/pins": {"get": {}}}}))))
            .route("/pins", get(pins)),
    );
    let run = Roadtest::browse(&server.origin, &["--allow", "signup", "--only", "IN-01"]).run();
    run.assert_in_by("form_sign_up");
    assert!(!run.everything_written().contains(TOKEN));
}

#[test]
fn a_form_that_posts_out_of_scope_is_reported_as_never_sent() {
    let elsewhere = Server::start(Router::new().fallback(session));
    let form = format!(
        r#"<form method=post action="{}/join"><input type=email name=email><input type=password name=password>
        <button>Sign up</button></form>"#,
        elsewhere.origin
    );
    let server =
        Server::start(product(r#"<a href="/register">Sign up</a>"#).route("/register", get(Html(form))));
    let run = Roadtest::browse(&server.origin, &["--allow", "signup", "--only", "IN-01"]).run();
    run.assert_verdict("IN-01", "not_measured");
    assert!(run.stdout.contains("The form was not sent"), "{}", run.stdout);
    assert!(elsewhere.request_lines().is_empty());
}
