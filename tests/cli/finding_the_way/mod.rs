//! Getting into products whose steps no script foresaw, and what the ledger then says.

mod graphql;
mod keys;
mod logins;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use axum::response::{Html, IntoResponse, Response};
use axum::{Json, Router};
use http::{HeaderMap, Method, StatusCode, Uri};
use serde_json::{Value, json};

use crate::support::{Roadtest, Run, Server};

const TOKEN: &str = "tk_Qm4Zr9LxV8bN3sWd";
const ALL: &str = "allow: [signup, write, delete]";

#[derive(Default)]
struct Asked {
    /// As `POST /login`.
    line: String,
    query: String,
    headers: HeaderMap,
    body: Value,
}

impl Asked {
    fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}

/// What a product holds.
#[derive(Default)]
struct State {
    logins: Vec<Value>,
    /// Each live token, with how often it was used.
    tokens: BTreeMap<String, usize>,
    issued: usize,
    done: Vec<&'static str>,
}

impl State {
    fn issue(&mut self) -> String {
        self.issued += 1;
        let token = format!("{TOKEN}{}", self.issued);
        self.tokens.insert(token.clone(), 0);
        token
    }

    /// Sign-up, login, a read of the caller, and the account's deletion.
    fn answer(&mut self, asked: &Asked, token: &str) -> Response {
        let login = json!([asked.body["email"], asked.body["password"]]);
        match asked.line.as_str() {
            "POST /signup" => {
                self.logins.push(login);
                reply(201, json!({"email": asked.body["email"]}))
            }
            "POST /login" if self.logins.contains(&login) => reply(200, json!({"token": self.issue()})),
            "POST /login" => reply(401, json!({"error": "Wrong login."})),
            "GET /me" | "DELETE /me" if !self.tokens.contains_key(token) => {
                reply(401, json!({"error": "Who?"}))
            }
            "GET /me" => reply(200, json!({"id": 7})),
            "DELETE /me" => {
                (self.logins, self.tokens) = Default::default();
                reply(200, json!({}))
            }
            _ => reply(404, json!({"error": "No such route."})),
        }
    }
}

fn reply(status: u16, body: Value) -> Response {
    (StatusCode::from_u16(status).unwrap(), Json(body)).into_response()
}

fn taking(fields: &[&str]) -> Value {
    let properties: Value = fields.iter().map(|name| (*name, json!({"type": "string"}))).collect();
    let schema = json!({"required": fields, "properties": properties});
    json!({"post": {"requestBody": {"content": {"application/json": {"schema": schema}}}}})
}

fn spec(more: &[(&str, Value)]) -> Value {
    let login = taking(&["email", "password"]);
    let mut spec = json!({"openapi": "3.1.0", "paths": {"/signup": login, "/login": login, "/me": {"get": {}, "delete": {}}}});
    for (path, item) in more {
        spec["paths"][path] = item.clone();
    }
    spec
}

struct Product {
    server: Server,
    state: Arc<Mutex<State>>,
}

impl Product {
    /// `quirk` answers first.
    fn start(spec: Value, quirk: fn(&mut State, &Asked) -> Option<Response>) -> Self {
        let state = Arc::<Mutex<State>>::default();
        let shared = state.clone();
        let answer = async move |method: Method, uri: Uri, headers: HeaderMap, body: String| {
            let body = serde_json::from_str(&body).unwrap_or_default();
            let (asked, state) = (
                Asked {
                    line: format!("{method} {}", uri.path()),
                    query: uri.query().unwrap_or_default().into(),
                    headers,
                    body,
                },
                &mut shared.lock().unwrap(),
            );
            match asked.line.as_str() {
                "GET /" => Html("<a href=/openapi.json>OpenAPI</a>").into_response(),
                "GET /openapi.json" => reply(200, spec.clone()),
                _ => quirk(state, &asked).unwrap_or_else(|| state.answer(&asked, bearer(&asked))),
            }
        };
        Self { server: Server::start(Router::new().fallback(answer)), state }
    }

    fn drive(&self, settings: &str) -> Run {
        let file = format!("target: {}\nlimits: {{revocation_seconds: 1}}\n{settings}", self.server.origin);
        let flags = ["--only", "IN-01,IN-06,LEAVE-02,LEAVE-04"];
        Roadtest::drive_file(&file, &flags).env("GIVEN", format!("{TOKEN}1")).run()
    }

    fn count(&self, line: &str) -> usize {
        self.server.request_lines().iter().filter(|asked| *asked == line).count()
    }

    #[track_caller]
    fn assert_entered_and_left(&self, run: &Run) {
        run.assert_in_by("api_sign_up");
        assert_eq!(accounts(run), ["removed"], "{}", run.stdout);
        assert!(self.state.lock().unwrap().logins.is_empty());
    }
}

fn bearer(asked: &Asked) -> &str {
    asked.header("authorization").trim_start_matches("Bearer ")
}

/// The last state of each account in the ledger that may ever have existed.
fn accounts(run: &Run) -> Vec<String> {
    let notes = run.events("ledger").into_iter().filter(|note| note["thing"] == "account");
    let last: BTreeMap<_, _> = notes.map(|note| (note["entry"].as_u64(), note["state"].clone())).collect();
    last.values()
        .map(|state| state.as_str().unwrap().to_owned())
        .filter(|state| state != "not_made")
        .collect()
}

#[test]
fn an_unclear_sign_up_is_looked_for_and_never_sent_again() {
    let made = Product::start(spec(&[]), |state, asked| {
        (asked.line == "POST /signup").then(|| (state.answer(asked, ""), reply(502, json!({}))).1)
    });
    made.assert_entered_and_left(&made.drive(ALL));

    let lost =
        Product::start(spec(&[]), |_, asked| (asked.line == "POST /signup").then(|| reply(502, json!({}))));
    let run = lost.drive(ALL);
    assert!(accounts(&run).is_empty(), "{}", run.stdout);
    run.assert_verdict("IN-01", "not_measured");
    assert_eq!([made.count("POST /signup"), lost.count("POST /signup")], [1, 1]);
}

#[test]
fn the_next_candidate_is_tried_when_the_likeliest_is_closed() {
    let product =
        Product::start(spec(&[("/register", taking(&["email", "password"]))]), |state, asked| match &*asked
            .line
        {
            "POST /signup" => Some(reply(403, json!({"error": "For staff."}))),
            "POST /register" => {
                state.logins.push(json!([asked.body["email"], asked.body["password"]]));
                Some(reply(201, json!({})))
            }
            _ => None,
        });
    product.assert_entered_and_left(&product.drive(ALL));
    assert_eq!(product.count("POST /signup"), 1);
}

#[test]
fn a_token_that_runs_out_is_renewed_even_to_delete_the_account() {
    let product = Product::start(spec(&[]), |state, asked| {
        let uses = state.tokens.get_mut(bearer(asked))?;
        *uses += 1;
        (*uses > 1).then(|| reply(401, json!({"error": "The token has expired."})))
    });
    let run = product.drive(ALL);
    product.assert_entered_and_left(&run);
    let deletions = run.events("http").into_iter().filter(|call| call["purpose"]["kind"] == "delete_account");
    let marked: Vec<_> =
        deletions.map(|call| (call["response"]["status"].clone(), call["then"].clone())).collect();
    assert_eq!(marked, [(json!(401), json!("renewed")), (json!(200), Value::Null)]);
}

#[test]
fn a_cookie_session_repeats_its_csrf_token() {
    let product = Product::start(spec(&[]), |state, asked| {
        if asked.line == "POST /login" && !state.logins.is_empty() {
            let cookies = [format!("sid={}; Path=/", state.issue()), "XSRF-TOKEN=f00d%3D".to_owned()];
            return Some(
                (axum::response::AppendHeaders(cookies.map(|it| ("set-cookie", it))), Json(json!({})))
                    .into_response(),
            );
        }
        if asked.line == "DELETE /me" && asked.header("x-xsrf-token") != "f00d=" {
            return Some(reply(403, json!({"error": "Forged."})));
        }
        Some(state.answer(asked, asked.header("cookie").strip_prefix("sid=")?.split(';').next()?))
    });
    product.assert_entered_and_left(&product.drive(ALL));
}

#[test]
fn a_csrf_token_is_fetched_before_signing_up_and_again_once_signed_in() {
    let product = Product::start(spec(&[("/csrf", json!({"get": {}}))]), |state, asked| {
        let session =
            asked.header("cookie").split("; ").find_map(|pair| pair.strip_prefix("sid=")).unwrap_or_default();
        let token = format!("proof-of-{}", session.len());
        Some(match &*asked.line {
            "GET /csrf" => ([("set-cookie", "seed=a1b2c3d4")], Json(json!({"value": token}))).into_response(),
            line if !line.starts_with("GET") && asked.header("x-csrf-token") != token => {
                reply(403, json!({"error": "Forged."}))
            }
            "POST /login" if !state.logins.is_empty() => {
                ([("set-cookie", format!("sid={}", state.issue()))], Json(json!({}))).into_response()
            }
            _ => state.answer(asked, session),
        })
    });
    product.assert_entered_and_left(&product.drive(ALL));
}

#[test]
fn a_token_that_breaks_the_product_once_its_account_is_gone_no_longer_opens_it() {
    let product = Product::start(spec(&[]), |state, asked| {
        (state.logins.is_empty() && !bearer(asked).is_empty()).then(|| reply(500, json!({})))
    });
    product.drive(ALL).assert_verdict("LEAVE-02", "pass");
}

#[test]
fn one_call_is_repeated_for_a_sign_up_that_takes_rounds() {
    let mut spec = spec(&[]);
    let body = &mut spec["paths"]["/signup"]["post"]["requestBody"]["content"]["application/json"];
    body["schema"]["properties"]["flow_id"] = json!({"type": "string"});
    let product = Product::start(spec, |_, asked| {
        let is_first = asked.line == "POST /signup" && asked.body["flow_id"] != "flow-0042";
        is_first.then(|| reply(202, json!({"flow_id": "flow-0042"})))
    });
    product.assert_entered_and_left(&product.drive(ALL));
    assert_eq!(product.count("POST /signup"), 2);
}

#[test]
fn two_keys_go_together_where_the_spec_wants_both() {
    let mut spec = spec(&[]);
    let header = |name| json!({"type": "apiKey", "in": "header", "name": name});
    spec["components"] = json!({"securitySchemes": {"app": header("X-App-Id"), "key": header("X-App-Key")}});
    spec["paths"]["/me"]["get"]["security"] = json!([{"app": [], "key": []}]);
    let product =
        Product::start(spec, |state, asked| {
            if asked.line == "POST /login" && !state.logins.is_empty() {
                return Some(reply(200, json!({"app_id": "app-41", "api_key": state.issue()})));
            }
            Some(state.answer(
                asked,
                if asked.header("x-app-id") == "app-41" { asked.header("x-app-key") } else { "" },
            ))
        });
    product.assert_entered_and_left(&product.drive(ALL));
}

#[test]
fn a_workspace_and_the_terms_come_before_the_key() {
    let more = [
        ("/workspaces", taking(&["name"])),
        ("/workspaces/{id}/api-keys", taking(&["name"])),
        ("/legal/accept", taking(&[])),
    ];
    let product = Product::start(spec(&more), |state, asked| match &*asked.line {
        "POST /workspaces" => Some(reply(201, json!({"id": "w9", "name": asked.body["name"]}))),
        "POST /legal/accept" => {
            state.done.push("terms");
            Some(reply(200, json!({})))
        }
        "POST /workspaces/w9/api-keys" if state.done.is_empty() => {
            Some(reply(403, json!({"error": "Agree to the terms first."})))
        }
        "POST /workspaces/w9/api-keys" => {
            state.done.push("key");
            Some(reply(201, json!({"id": 1, "key": state.issue()})))
        }
        _ => None,
    });
    product.assert_entered_and_left(&product.drive(ALL));
    assert_eq!(product.state.lock().unwrap().done, ["terms", "key"]);
}

#[test]
fn a_deletion_that_takes_an_id_is_never_given_a_made_up_one() {
    let mut spec = spec(&[("/user/delete", taking(&["user_id"]))]);
    spec["paths"]["/me"] = json!({"get": {}});
    spec["paths"]["/user/delete"]["post"]["requestBody"]["content"]["application/json"]["schema"]["properties"] =
        json!({"user_id": {"type": "integer"}});
    let product = Product::start(spec, |_, _| None);
    assert_eq!(accounts(&product.drive(ALL)), ["made"]);
    assert_eq!(product.count("POST /user/delete"), 0);
}

#[test]
fn only_a_test_account_gets_more_keys_and_its_own_is_kept() {
    let more = [("/api-keys", taking(&["name"])), ("/api-keys/{id}", json!({"delete": {}}))];
    let mut spec = spec(&more);
    spec["paths"].as_object_mut().unwrap().remove("/signup");
    let product = Product::start(spec, |state, asked| {
        (asked.line == "POST /api-keys")
            .then(|| reply(200, json!({"id": 1, "key": state.tokens.keys().next()})))
    });
    product.state.lock().unwrap().issue();
    product.drive(&format!("{ALL}\ncredentials: [{{env: GIVEN}}]")).assert_in_by("given");
    assert_eq!(product.count("POST /api-keys"), 0);

    product.drive(&format!("{ALL}\ncredentials: [{{env: GIVEN}}]\ntest_account: true"));
    assert!(product.count("POST /api-keys") > 0);
    assert_eq!([product.count("DELETE /api-keys/1"), product.count("DELETE /me")], [0, 0]);
}

#[test]
fn a_given_login_or_a_task_signs_in() {
    let task = "tasks: [{name: Sign in, credential: token, steps: [{name: Log in, does: read, capture_secret: {token: $.token},
        request: {method: POST, url: /login, json: {email: ada@example.com, password: tk_Qm4Zr9LxV8bN3sWd1}}}]}]";
    for settings in ["credentials: [{env: GIVEN, user: ada@example.com}]", task] {
        let product = Product::start(spec(&[]), |_, _| None);
        let mut state = product.state.lock().unwrap();
        (state.logins, state.issued) = (vec![json!(["ada@example.com", format!("{TOKEN}1")])], 1);
        drop(state);
        let run = product.drive(settings);
        run.assert_in_by("given");
        assert!(!run.everything_written().contains(&format!("{TOKEN}2")));
    }
}

#[test]
fn the_user_can_name_a_sign_up_or_forbid_one() {
    let mut unlisted = spec(&[]);
    unlisted["paths"].as_object_mut().unwrap().remove("/signup");
    let product = Product::start(unlisted, |_, _| None);
    product.assert_entered_and_left(&product.drive(&format!("{ALL}\noperations: {{sign_up: POST /signup}}")));

    let product = Product::start(spec(&[]), |_, _| None);
    product
        .drive(&format!("{ALL}\noperations: {{forbid: [POST /signup]}}"))
        .assert_verdict("IN-01", "not_measured");
    assert_eq!(product.count("POST /signup"), 0);
}

#[test]
fn a_tool_of_the_mcp_server_signs_up() {
    let product = Product::start(json!({}), |state, asked| {
        let (message, text) = (&asked.body, json!({"type": "string"}));
        let said = |value: Value, is_error: bool| json!({"content": [{"type": "text", "text": value.to_string()}], "isError": is_error});
        let result = match (message["method"].as_str()?, message["params"]["name"].as_str()) {
            _ if message["id"].is_null() => return Some(StatusCode::ACCEPTED.into_response()),
            ("initialize", _) => {
                json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "a", "version": "1"}})
            }
            ("tools/list", _) => json!({"tools": [
                {"name": "list_jars", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": true}},
                {"name": "create_account", "inputSchema": {"type": "object", "required": ["email", "password"],
                    "properties": {"email": text, "password": text}}}]}),
            (_, Some("create_account")) => said(json!({"api_key": state.issue()}), false),
            (_, Some(_)) if state.tokens.contains_key(bearer(asked)) => said(json!([]), false),
            (_, Some(_)) => return Some(reply(401, json!({"error": "unauthorized"}))),
            _ => {
                return Some(reply(
                    200,
                    json!({"jsonrpc": "2.0", "id": message["id"], "error": {"code": -32601, "message": "unknown"}}),
                ));
            }
        };
        Some(reply(200, json!({"jsonrpc": "2.0", "id": message["id"], "result": result})))
    });
    let run = product.drive(ALL);
    run.assert_in_by("api_sign_up");
    assert_eq!((accounts(&run), product.state.lock().unwrap().issued), (vec!["made".to_owned()], 1));
    assert!(!run.everything_written().contains(TOKEN));
}

#[test]
fn a_renewed_session_cookie_does_not_prove_the_key_beside_it() {
    let product = Product::start(spec(&[("/keys", taking(&["name"]))]), |state, asked| {
        let with_cookie = |token: String, body: Value| {
            Some(([("set-cookie", format!("sid={token}"))], Json(body)).into_response())
        };
        match asked.line.as_str() {
            "POST /login" if !state.logins.is_empty() => with_cookie(state.issue(), json!({})),
            "POST /keys" => with_cookie(state.issue(), json!({"id": 3, "key": "ky_Dud4Zr9LxV8bN3sWdQm4"})),
            _ => Some(state.answer(asked, asked.header("cookie").strip_prefix("sid=")?)),
        }
    });
    let run = product.drive(ALL);
    run.assert_in_by("api_sign_up");
    let calls = run.events("http");
    let after_key = calls.iter().skip_while(|call| call["purpose"]["kind"] != "make_key");
    let proofs: Vec<_> = after_key.filter(|call| call["purpose"]["kind"] == "proof").collect();
    assert!(
        !proofs.is_empty() && proofs.iter().all(|proof| proof["response"]["status"] == 401),
        "{proofs:#?}"
    );
}

#[test]
fn a_token_that_the_page_behind_a_mailed_link_signs_anew_is_not_written() {
    const SIGNED_ANEW: &str = "MQ:1vXk2b:Hc5Jp2Wq8Ys6Ke1BvZr9";
    let product = Product::start(spec(&[]), |state, asked| match asked.line.as_str() {
        "GET /api/v1/search" => Some(reply(200, json!({"messages": [{"ID": "1"}]}))),
        "GET /api/v1/message/1/raw" => {
            let link = format!("http://{}/confirm/Ab3dEf6hIj9kLm2nOp/", asked.header("host"));
            Some(format!("Subject: Confirm\r\n\r\nConfirm your address: {link}\r\n").into_response())
        }
        "GET /confirm/Ab3dEf6hIj9kLm2nOp/" => Some(
            Html(format!(
                "<form method=post action='/confirm/{SIGNED_ANEW}/'><button>Confirm</button></form>"
            ))
            .into_response(),
        ),
        line if line.starts_with("POST /confirm/") => {
            state.done.push("confirmed");
            Some(Html("Confirmed.").into_response())
        }
        "POST /login" if state.done.is_empty() => {
            Some(reply(403, json!({"error": "Confirm your email first."})))
        }
        _ => None,
    });
    let origin = &product.server.origin;
    let run = Roadtest::drive(origin, &["--allow", "signup", "--only", "IN-01", "--mailpit", origin]).run();
    run.assert_in_by("api_sign_up");
    assert!(!run.everything_written().contains("Hc5Jp2Wq8Ys6Ke1BvZr9"));
}

#[test]
fn a_login_beside_an_address_is_a_user_name() {
    let more =
        [("/signup", taking(&["login", "email", "password"])), ("/login", taking(&["login", "password"]))];
    let product = Product::start(spec(&more), |state, asked| {
        let (login, line) = (asked.body["login"].as_str()?, asked.line.clone());
        if login.contains('@') {
            return Some(reply(400, json!({"error": "No."})));
        }
        let body = json!({"email": login, "password": asked.body["password"]});
        Some(state.answer(&Asked { line, body, ..Asked::default() }, ""))
    });
    product.assert_entered_and_left(&product.drive(ALL));
}

#[test]
fn a_key_takes_its_name_and_its_scope_in_the_query() {
    let parameters =
        ["name", "scope"].map(|name| json!({"name": name, "in": "query", "schema": {"type": "string"}}));
    let product =
        Product::start(spec(&[("/keys", json!({"post": {"parameters": parameters}}))]), |state, asked| {
            (asked.line == "POST /keys")
                .then(|| reply(200, json!({"id": state.issued, "key": state.issue()})))
        });
    product.drive(ALL);
    let requests = product.server.requests();
    let mut queries = requests.iter().filter(|it| it.uri.path() == "/keys").filter_map(|it| it.uri.query());
    assert!(queries.any(|query| query.contains("name=roadtest-") && query.contains("scope=read")));
}

#[test]
fn an_administrators_delete_is_no_way_out_and_a_password_is_no_client_secret() {
    let mut spec = spec(&[("/users/{id}", json!({"get": {}, "delete": {}}))]);
    spec["paths"]["/me"] = json!({"get": {}});
    let login = &mut spec["paths"]["/login"]["post"]["requestBody"]["content"]["application/json"]["schema"];
    login["properties"]["client_secret"] = json!({"type": "string", "format": "password"});
    let product = Product::start(spec, |_, asked| {
        if asked.body["client_secret"].is_string() {
            return Some(reply(401, json!({"error": "No such client."})));
        }
        asked.line.contains(" /users/").then(|| reply(403, json!({"error": "For administrators."})))
    });
    let run =
        Roadtest::drive(&product.server.origin, &["--allow", "signup,delete", "--only", "IN-01,LEAVE"]).run();
    run.assert_in_by("api_sign_up");
    run.assert_verdict("LEAVE-03", "not_measured");
}

#[test]
fn an_account_that_cannot_be_read_is_deleted_only_by_an_id_as_long_as_a_uuid() {
    fn with_id<const LENGTH: usize>(state: &mut State, asked: &Asked) -> Option<Response> {
        let own = json!({"id": "7c".repeat(LENGTH / 2), "email": state.logins.first()?[0]});
        if asked.line == "GET /me" && state.tokens.contains_key(bearer(asked)) {
            return Some(reply(200, own));
        }
        asked.line.contains(" /users/").then(|| reply(403, json!({"error": "For administrators."})))
    }
    let tries_to_delete = |quirk: fn(&mut State, &Asked) -> Option<Response>| {
        let mut spec = spec(&[("/users/{id}", json!({"get": {}, "delete": {}}))]);
        spec["paths"]["/me"] = json!({"get": {}});
        let product = Product::start(spec, quirk);
        product.drive(ALL).assert_in_by("api_sign_up");
        product.server.request_lines().iter().any(|line| line.starts_with("DELETE /users/"))
    };
    assert_eq!([tries_to_delete(with_id::<30>), tries_to_delete(with_id::<32>)], [false, true]);
}

#[test]
fn a_token_that_outlives_signing_out_is_not_reported_as_removed() {
    let mut spec = spec(&[("/logout", json!({"post": {}}))]);
    spec["paths"]["/me"] = json!({"get": {}});
    let product =
        Product::start(spec, |_, asked| (asked.line == "POST /logout").then(|| reply(200, json!({}))));
    let run = product.drive(ALL);
    run.assert_verdict("LEAVE-04", "fail");
    let key = run.report["ledger"].as_array().unwrap().iter().find(|made| made["thing"] == "key").unwrap();
    assert_eq!(key["state"], "made");
}

#[test]
fn a_create_goes_below_the_accounts_own_name_and_waits_for_nothing_that_it_will_hold() {
    let paths = [
        ("/v1/{owner}/jars", taking(&["lid_name"])),
        ("/v1/{owner}/jars/{id}", json!({"get": {}})),
        ("/v1/{owner}/jars/{id}/lids", taking(&["name"])),
        ("/v1/{owner}/jars/{id}/lids/{lid}", json!({"get": {}})),
    ];
    let product = Product::start(spec(&paths), |_, _| None);
    Roadtest::drive(&product.server.origin, &["--allow", "signup,write,delete", "--only", "API-05"]).run();
    let sent = product.server.request_lines();
    assert!(sent.iter().any(|it| it.starts_with("POST /v1/roadtest") && it.ends_with("/jars")), "{sent:?}");
}
