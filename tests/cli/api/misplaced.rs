//! A spec that does not say rightly where its API is.

use axum::response::Response;
use serde_json::{Value, json};

use super::{Asked, product, reply};
use crate::support::{Roadtest, Run, Server};

struct Shop {
    servers: Value,
    /// Where the API really is.
    base: &'static str,
    is_made: bool,
}

fn answer(shop: &mut Shop, asked: &Asked) -> Response {
    let done = json!({"responses": {"200": {"description": "Done"}, "404": {"description": "None"}}});
    if asked.route == "GET /openapi.json" {
        let paths = json!({"/kites": {"get": done, "post": done}, "/kites/{id}": {"get": done}});
        let info = json!({"title": "Kites", "version": "1"});
        return reply(
            200,
            json!({"openapi": "3.1.0", "info": info, "servers": shop.servers, "paths": paths}),
        );
    }
    let (method, path) = asked.route.split_once(' ').unwrap();
    match (method, path.strip_prefix(shop.base)) {
        ("GET", Some("/kites")) => reply(200, json!([])),
        ("POST", Some("/kites")) => {
            shop.is_made = true;
            reply(200, json!({"id": "k7391", "color": "red", "size": 2}))
        }
        ("GET", Some("/kites/k7391")) if shop.is_made => {
            reply(200, json!({"id": "k7391", "color": "red", "size": 2}))
        }
        _ => reply(404, json!({"detail": "Not Found"})),
    }
}

fn drive(servers: Value, base: &'static str) -> Run {
    let (server, _) = product(Shop { servers, base, is_made: false }, answer);
    Roadtest::drive(&server.origin, &["--allow", "write", "--only", "IN-01,API,ERR"]).run()
}

#[test]
fn an_api_below_an_unstated_path_is_found_and_the_spec_is_blamed() {
    let run = drive(json!([]), "/api");
    run.assert_verdict("API-05", "pass");
    run.assert_verdict("API-02", "partly");
    assert!(run.result("API-02")["summary"].as_str().unwrap().contains("/api"));
}

#[test]
fn a_spec_that_names_another_deployment_is_used_on_this_one() {
    let run = drive(json!([{"url": "https://api.kites.invalid/v7"}]), "/v7");
    run.assert_verdict("API-05", "pass");
    run.assert_verdict("API-02", "pass");
}

#[test]
fn the_errors_of_an_api_that_was_never_reached_are_not_graded() {
    let run = drive(json!([]), "/elsewhere");
    for id in ["API-02", "ERR-02", "ERR-03", "ERR-07"] {
        run.assert_verdict(id, "not_measured");
    }
}

#[test]
fn a_spec_that_does_not_parse_is_named_with_its_line() {
    let broken = "openapi: 3.1.0\ninfo: {title: Kites}\npaths:\n  /kites: [\n";
    let routes = axum::Router::new().route("/openapi.yaml", axum::routing::get(broken));
    let server = Server::start(routes);
    let run = Roadtest::drive(&server.origin, &["--only", "FIND-04,API"]).run();
    for id in ["FIND-04", "API-01"] {
        run.assert_verdict(id, "fail");
        assert!(run.result(id)["summary"].as_str().unwrap().contains("line 5"), "{}", run.result(id));
    }
    run.assert_verdict("API-03", "not_applicable");
}
