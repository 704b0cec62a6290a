//! Documents built to exhaust their reader. Each drive ends promptly with a report, and passes nothing by mistake.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use axum::extract::{Path, Query};
use axum::response::Html;
use axum::routing::{get, post};
use axum::{Json, Router};
use http::HeaderMap;
use serde_json::{Value, json};

use crate::support::{Roadtest, Run, Server};

const HOME: &str = r#"<h1>Home</h1><a href="/docs/">Docs</a> <a href="/openapi.json">OpenAPI</a>"#;
const DEPTH: usize = 100_000;

/// Serves `routes` beside a home page, and drives them for the criteria in `only`.
#[track_caller]
fn drive(routes: Router, only: &str) -> (Run, Server) {
    let product = Server::start(routes.route("/", get(Html(HOME))));
    let started = Instant::now();
    let run = Roadtest::drive(&product.origin, &["--only", only, "--fail-on", "never"]).run();
    run.assert_exit(0);
    assert_eq!(run.report["ending"], "finished");
    assert!(started.elapsed() < Duration::from_secs(60), "it took {:?}", started.elapsed());
    (run, product)
}

fn spec_file(text: String) -> Router {
    Router::new().route("/openapi.json", get(text))
}

/// An open API whose one operation, GET /things, promises `schemas.Answer`.
fn api(schemas: Value, parameters: Value) -> Router {
    let content = json!({"application/json": {"schema": {"$ref": "#/components/schemas/Answer"}}});
    let list = json!({"parameters": parameters, "responses": {"200": {"description": "Things", "content": content}}});
    let spec = json!({
        "openapi": "3.1.0",
        "info": {"title": "Things", "version": "1"},
        "paths": {"/things": {"get": list}},
        "components": {"schemas": schemas},
    });
    spec_file(spec.to_string())
}

#[track_caller]
fn assert_unpassed(run: &Run, id: &str, cause: &str) {
    let result = run.result(id);
    assert!(result["verdict"] != "pass" && result.to_string().contains(cause), "{result:#}");
}

fn requests_to(product: &Server, prefix: &str) -> usize {
    product.requests().iter().filter(|request| request.uri.path().starts_with(prefix)).count()
}

#[test]
fn a_deeply_nested_spec_is_refused_with_its_cause() {
    let nested = "[".repeat(DEPTH) + &"]".repeat(DEPTH);
    let texts = [
        format!(r#"{{"openapi": "3.1.0", "paths": {{}}, "x-deep": {nested}}}"#),
        format!("openapi: 3.1.0\npaths: {{}}\nx-deep: {nested}"),
    ];
    for text in texts {
        let (run, _) = drive(spec_file(text), "API-01");
        assert_unpassed(&run, "API-01", "nested");
    }
}

#[test]
fn a_deeply_nested_answer_does_not_fit_its_spec() {
    let things = get(([("content-type", "application/json")], "[".repeat(DEPTH) + &"]".repeat(DEPTH)));
    let (run, product) =
        drive(api(json!({"Answer": {"type": "object"}}), json!([])).route("/things", things), "API-02");
    assert!(requests_to(&product, "/things") > 0);
    assert_ne!(run.result("API-02")["verdict"], "pass");
}

#[test]
fn deeply_nested_pages_are_read() {
    let html = format!(
        "<h1>Docs</h1><a href=\"/docs/quotes.md\">Quotes</a>{}text",
        "<aside><b></div>".repeat(DEPTH)
    );
    let markdown = format!("# Quotes\n\n{}text\n\n{}text", "> ".repeat(DEPTH), "[*".repeat(DEPTH));
    let routes = Router::new().route("/docs/", get(Html(html))).route("/docs/quotes.md", get(markdown));
    let (run, product) = drive(routes, "FIND-03");
    assert!(requests_to(&product, "/docs/quotes.md") > 0);
    assert_ne!(run.result("FIND-03")["verdict"], "pass");
}

#[test]
fn yaml_aliases_are_not_expanded_without_end() {
    let level = |level: usize| format!("x-{level}: &a{level} [{}]\n", format!("*a{},", level - 1).repeat(10));
    let levels: String = (1..=12).map(level).collect();
    let (run, _) =
        drive(spec_file(format!("openapi: 3.1.0\npaths: {{}}\nx-0: &a0 word\n{levels}")), "API-01");
    assert_unpassed(&run, "API-01", "aliases");
}

#[test]
fn a_reference_cycle_hides_no_mismatch() {
    let to = |name: &str| json!({"$ref": format!("#/components/schemas/{name}")});
    let schemas = json!({
        "Answer": {"allOf": [to("Answer"), to("Ping")], "required": ["name"], "properties": {"child": to("Answer")}},
        "Ping": to("Pong"),
        "Pong": to("Ping"),
    });
    let parameters =
        json!([{"name": "filter", "in": "query", "required": true, "schema": to("Ping")}, to("Ping")]);
    let things = get(Json(json!({"name": "a", "child": {"child": {}}})));
    let (run, _) = drive(api(schemas, parameters).route("/things", things), "API-01,API-02");
    assert_unpassed(&run, "API-02", "/child");
}

#[test]
fn an_endless_chain_of_referenced_files_is_cut() {
    let part = async |Path(number): Path<u64>| Json(json!({"$ref": format!("/parts/{}", number + 1)}));
    let routes = api(json!({"Answer": {"$ref": "/parts/0"}}), json!([])).route("/parts/{number}", get(part));
    let (run, product) = drive(routes, "API-01");
    assert!((2..40).contains(&requests_to(&product, "/parts/")));
    assert_unpassed(&run, "API-01", "not fetched");
}

#[test]
fn a_pathological_pattern_hides_no_mismatch() {
    // The second needs a backtracking engine, and the third would compile to gigabytes.
    for pattern in ["^(a+)+$", r"^(?=(a+)+\1$)b", "^((a{1000}){1000}){1000}$"] {
        let name = json!({"type": "string", "pattern": pattern});
        let item = json!({"required": ["id"], "properties": {"name": name}});
        let parameters = json!([{"name": "name", "in": "query", "required": true, "schema": name}]);
        let things = get(Json(json!(vec![json!({"name": "a".repeat(60) + "!"}); 20])));
        let routes =
            api(json!({"Answer": {"type": "array", "items": item}}), parameters).route("/things", things);
        let (run, _) = drive(routes, "API-02");
        run.assert_verdict("API-02", "fail");
    }
}

#[test]
fn an_endless_sitemap_and_endless_pages_are_cut() {
    let index = async |headers: HeaderMap, Path(name): Path<String>| {
        let host = headers["host"].to_str().unwrap();
        let child = |number| format!("<sitemap><loc>http://{host}/maps/{name}-{number}</loc></sitemap>");
        format!("<sitemapindex>{}</sitemapindex>", (0..50).map(child).collect::<String>())
    };
    let page = |name: &str| {
        Html(format!(r#"<h1>Page {name}</h1><a href="/docs/{name}0">On</a><a href="/docs/{name}1">On</a>"#))
    };
    let routes = Router::new()
        .route("/robots.txt", get("Sitemap: /maps/all"))
        .route("/maps/{name}", get(index))
        .route("/docs/", get(page("p")))
        .route(
            "/docs/{name}",
            get(async move |Path(name): Path<String>| page(&name.replace("roadtest", ""))),
        );
    let (run, product) = drive(routes, "FIND-02");
    assert!((2..20).contains(&requests_to(&product, "/maps/")));
    assert!(requests_to(&product, "/docs/") < 80);
    run.assert_verdict("FIND-02", "fail");
}

#[test]
fn an_endless_list_is_not_walked_to_its_end() {
    let things = async |Query(query): Query<HashMap<String, String>>| {
        let number = query.get("cursor").and_then(|cursor| cursor.parse::<u64>().ok()).unwrap_or(0);
        Json(json!({"data": [{"id": number}], "has_more": true, "next_cursor": (number + 1).to_string()}))
    };
    let parameter = |name: &str, kind: &str| json!({"name": name, "in": "query", "schema": {"type": kind}});
    let answer = json!({"properties": {"data": {"type": "array", "items": {"type": "object"}}, "next_cursor": {"type": "string"}}});
    let routes =
        api(json!({"Answer": answer}), json!([parameter("cursor", "string"), parameter("limit", "integer")]));
    let (_, product) = drive(routes.route("/things", get(things)), "API-03");
    assert!((2..30).contains(&requests_to(&product, "/things")), "{:?}", product.request_lines());
}

#[test]
fn an_endless_tool_list_is_cut() {
    let server = async |Json(message): Json<Value>| {
        let number =
            message["params"]["cursor"].as_str().and_then(|cursor| cursor.parse::<u64>().ok()).unwrap_or(0);
        let tool = json!({"name": format!("thing{number}"), "inputSchema": {"type": "object"}});
        let info = json!({"name": "things", "version": "1"});
        let (key, content) = match message["method"].as_str() {
            Some("initialize") => (
                "result",
                json!({"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": info}),
            ),
            Some("tools/list") => {
                ("result", json!({"tools": [tool], "nextCursor": (number + 1).to_string()}))
            }
            _ => ("error", json!({"code": -32601, "message": "Method not found"})),
        };
        Json(json!({"jsonrpc": "2.0", "id": message["id"], key: content}))
    };
    let (run, product) = drive(Router::new().route("/mcp", post(server)), "MCP-11");
    assert!((10..1000).contains(&requests_to(&product, "/mcp")), "{}", requests_to(&product, "/mcp"));
    assert_ne!(run.result("MCP-11")["verdict"], "pass");
}

#[test]
fn a_quickstart_that_repeats_itself_is_read_in_time() {
    let paragraph = format!("<p>{}</p>", "Sign up now. ".repeat(32_000));
    let page = format!("<h1>Quickstart</h1>{paragraph}{paragraph}<pre>curl https://api.example/a</pre>");
    let (run, _) = drive(Router::new().route("/docs/", get(Html(page))), "DOCS-01");
    assert_unpassed(&run, "DOCS-01", "how to get a credential");
}
