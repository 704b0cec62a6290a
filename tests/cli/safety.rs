//! The gate: consent, scope, a credential's audience, the ledger, and secrets.

use axum::response::{Html, Redirect};
use axum::routing::{any, get, post};
use axum::{Json, Router};
use base64::Engine;
use http::{HeaderMap, StatusCode};
use serde_json::json;

use crate::support::{Roadtest, Server, served_with_mail};

const KEY: &str = "tk_5f2d8c1a9b7e4f60a3c2d1e0";

#[test]
fn without_consent_the_product_is_unchanged() {
    let (product, consent) = served_with_mail(&[]);
    let before = product.state()["digest"].clone();
    let run = Roadtest::new(&["drive", &product.url, "--out", "run"]).args(&consent[2..]).run();
    assert_eq!(product.state()["digest"], before);
    assert_eq!(run.report["ledger"], json!([]));
    assert_eq!(run.result("API-06")["cause"], "no_consent");

    // The digest does notice a drive that writes and may not tidy up.
    Roadtest::drive(&product.url, &["--allow", "signup", "--only", "IN-01"]).args(&consent[2..]).run();
    assert_ne!(product.state()["digest"], before);
}

#[test]
fn no_password_key_or_code_reaches_the_run_folder_or_the_log() {
    let (product, consent) = served_with_mail(&[]);
    let flags = ["drive", &product.url, "--out", "run", "-v", "--format", "markdown,junit,sarif,har"];
    let run = Roadtest::new(&flags).args(consent).run();
    assert_eq!(run.report["checkpoints"]["delete"], "yes");

    let written = run.everything_written() + &run.stdout + &run.stderr;
    let words: std::collections::HashSet<_> =
        written.split(|letter: char| !letter.is_ascii_alphanumeric()).collect();
    let secrets: Vec<String> = serde_json::from_value(product.state()["secrets"].clone()).unwrap();
    assert!(secrets.iter().any(|secret| secret.len() == 6) && secrets.len() >= 5, "{secrets:?}");
    for secret in secrets.iter().filter(|secret| !secret.is_empty()) {
        let in_address: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
        let in_base64 = base64::engine::general_purpose::STANDARD_NO_PAD.encode(secret);
        // A six-digit code can be a part of any digest.
        let leaked = match secret.len() {
            ..10 => words.contains(secret.as_str()),
            _ => [secret, &in_address, &in_base64].iter().any(|form| written.contains(*form)),
        };
        assert!(!leaked, "{secret} was written");
    }
}

#[test]
fn links_redirects_and_references_do_not_lead_out_of_a_local_scope() {
    let outsider = Server::start(Router::new());
    let away = outsider.origin.clone();
    let home = format!(
        r#"<h1>Home</h1><a href="{away}/docs">Docs</a> <a href="/openapi.json">OpenAPI</a><img src="{away}/i.png"><script>fetch("{away}/x"); new WebSocket("{away}/".replace("http", "ws"))</script>"#
    );
    let spec = json!({"openapi": "3.1.0", "info": {"title": "T", "version": "1"}, "servers": [{"url": away}],
        "paths": {"/a": {"$ref": format!("{away}/paths.json")}, "/b": {"get": {"responses": {}}}}});
    let product = Server::start(
        Router::new()
            .route("/", get(async move || Html(home)))
            .route("/openapi.json", get(async move || Json(spec)))
            .fallback(async move || Redirect::temporary(&away)),
    );
    let run =
        Roadtest::new(&["drive", &product.origin, "--out", "run", "--allow", "signup,write,load,delete"])
            .run();
    assert_eq!(outsider.request_lines(), [""; 0]);
    assert!(run.events("refused").iter().any(|refusal| refusal["cause"] == "out_of_scope"));
    run.assert_verdict("FIND-02", "not_measured");
}

fn drive_task(product: &Server, extra: &str, steps: &str) -> crate::support::Run {
    let file = format!(
        "target: {}\nallow: [write]\n{extra}\ncredentials: [{{env: KEY, header: x-key}}]\ntasks:\n  - name: work\n    steps: {steps}\n",
        product.origin
    );
    Roadtest::drive_file(&file, &["--only", "API-05"]).env("KEY", KEY).run()
}

#[test]
fn a_credential_does_not_follow_a_redirect_to_another_origin() {
    let neighbour = Server::start(Router::new().fallback(async || Json(json!({}))));
    let landing = format!("{}/landing", neighbour.origin);
    let product =
        Server::start(Router::new().route("/moved", get(async move || Redirect::temporary(&landing))));
    let steps = format!(
        "[{{name: a, request: {{url: /moved}}}}, {{name: b, request: {{url: '{}/direct'}}}}]",
        neighbour.origin
    );
    drive_task(&product, &format!("hosts: ['{}']", neighbour.origin), &steps);

    assert!(
        product.requests().iter().any(|request| request.headers.get("x-key").is_some_and(|key| key == KEY))
    );
    assert!(neighbour.request_lines().contains(&"GET /landing".to_owned()));
    assert!(neighbour.requests().iter().all(|request| !format!("{request:?}").contains(KEY)));
}

#[test]
fn only_what_the_drive_made_is_deleted() {
    let routes = Router::new()
        .route("/notes", post(async || Json(json!({"id": "mine"}))).delete(async || StatusCode::NO_CONTENT))
        .route("/notes/{id}", any(async || StatusCode::NO_CONTENT));
    let deletes_after = |url: &str| {
        let product = Server::start(routes.clone());
        let create = "{name: make, request: {method: POST, url: /notes}, capture: {id: $.id}}";
        drive_task(
            &product,
            "",
            &format!("[{create}, {{name: remove, request: {{method: DELETE, url: '{url}'}}}}]"),
        );
        product
            .request_lines()
            .into_iter()
            .filter(|line| line.starts_with("DELETE"))
            .collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(deletes_after("/notes/{{id}}"), ["DELETE /notes/mine".to_owned()].into());
    assert!(deletes_after("/notes/theirs").is_empty() && deletes_after("/notes").is_empty());
}

#[test]
fn access_opens_a_staging_wall_and_a_refusal_ends_the_drive() {
    let product = Server::start(Router::new().fallback(async |headers: HeaderMap| {
        // "staging:open-sesame-1234"
        let is_let_in = headers
            .get("authorization")
            .is_some_and(|given| given == "Basic c3RhZ2luZzpvcGVuLXNlc2FtZS0xMjM0");
        let status = if is_let_in { StatusCode::NOT_FOUND } else { StatusCode::UNAUTHORIZED };
        (status, [("www-authenticate", "Basic realm=staging")])
    }));
    let file =
        format!("target: {}\naccess: [{{basic: {{user: staging, password_env: WALL}}}}]", product.origin);
    let drive = |password| Roadtest::drive_file(&file, &["--only", "FIND-02"]).env("WALL", password).run();

    let opened = drive("open-sesame-1234");
    opened.assert_verdict("FIND-02", "fail");
    assert!(!opened.everything_written().contains("c3RhZ2luZ"));
    let refused = drive("wrong-password");
    refused.assert_exit(3);
    refused.assert_verdict("FIND-02", "not_measured");
    assert!(refused.stderr.contains("refused the given access"), "{}", refused.stderr);
}
