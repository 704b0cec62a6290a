//! Finding the docs and the spec on sites as they are really deployed.

use std::collections::HashSet;

use axum::extract::Request;
use axum::middleware::{Next, from_fn};
use axum::response::IntoResponse;
use http::StatusCode;
use serde_json::{Value, json};

use crate::support::{Roadtest, Run, Server, Site, sound};

const INDEX: &str = "# Acme\n> Notes\n## Docs\n- [Guide](https://acme.example/docs/guide.md)";

fn spec() -> Value {
    json!({"openapi": "3.1.0", "info": {"title": "Acme", "version": "1"}, "paths": {"/notes": {"get": {}}}})
}

fn doc_pages(run: &Run) -> Vec<String> {
    let looks = run.events("look").into_iter().filter(|look| look["sought"] == "doc_page");
    looks.map(|look| look["url"].as_str().unwrap().parse::<url::Url>().unwrap().path().to_owned()).collect()
}

#[test]
fn a_spec_is_found_behind_each_kind_of_viewer() {
    let site = Site::with_home("<a href=/ref/>API reference</a>").json("/files/a", spec());
    let start_up = "SwaggerUIBundle({configUrl: '/ref/config'})";
    let viewers = [
        site.clone().page("/ref/", "<redoc spec-url=/files/a></redoc>"),
        site.clone()
            .page("/ref/", &format!("<script id=api-reference type=application/json>{}</script>", spec())),
        site.page("/ref/", "<script src=swagger-initializer.js></script>")
            .file("/ref/swagger-initializer.js", "text/javascript", start_up)
            .json("/ref/config", json!({"urls": [{"url": "/files/a"}]})),
    ];
    let as_home =
        Site::with_home("<script>fetch('/files/a').then(SwaggerUIBundle)</script>").json("/files/a", spec());
    for viewer in viewers.into_iter().chain([as_home]) {
        let run = viewer.drive(&["--only", "FIND-04,DOCS-07"]);
        run.assert_verdict("FIND-04", "pass");
        run.assert_verdict("DOCS-07", "pass");
    }
}

#[test]
fn docs_that_nothing_calls_docs_are_found_by_what_they_are() {
    let by_topic = Site::with_home("<a href=/learn/quickstart>Quickstart</a>")
        .page("/learn/quickstart", "<h1>Start</h1>");
    let by_sitemap = Site::with_home("Acme")
        .file("/sitemap.xml", "text/xml", "<urlset><url><loc>{origin}/product/docs/a</loc></url></urlset>")
        .page("/product/docs/a", "<h1>A</h1>");
    let by_example = Site::with_home("<h1>Acme</h1><pre>curl {origin}/v1/notes</pre>");
    for (site, first) in [(by_topic, "/learn/quickstart"), (by_sitemap, "/product/docs/a"), (by_example, "/")]
    {
        assert_eq!(doc_pages(&site.drive(&["--only", "FIND-01"])), [first]);
    }
}

#[test]
fn no_document_is_fetched_twice_and_the_sample_repeats() {
    let links: String = (0..80).map(|number| format!("<a href=p{number}>More</a>")).collect();
    let site = Site::with_home("<a href=/docs/>Docs</a>")
        .page("/docs/", &format!("{links}<a href=a/errors>Errors</a>"));
    let server = site.serve();
    let flags = ["--only", "FIND-02,FIND-03,FIND-04,FIND-06,mcp-discovery"];
    let first = Roadtest::drive(&server.origin, &flags).run();
    let mut seen = HashSet::new();
    for request in server.requests() {
        assert!(
            seen.insert((request.uri.clone(), request.headers["accept"].clone())),
            "{} again",
            request.uri
        );
    }
    let sample = doc_pages(&first);
    assert_eq!((sample.len(), sample[1].as_str()), (60, "/docs/a/errors"));
    assert_eq!(sample, doc_pages(&Roadtest::drive(&server.origin, &flags).run()));
}

#[test]
fn robots_txt_is_obeyed_unless_the_owner_says_otherwise() {
    let site = Site::with_home("<a href=/docs>Docs</a>").page("/docs", "<h1>Docs</h1>");
    let server = site.text("/robots.txt", "User-agent: roadtest\nDisallow: /docs").serve();
    let obedient = Roadtest::drive(&server.origin, &["--only", "DOCS-08,FIND-01"]).run();
    obedient.assert_verdict("DOCS-08", "not_measured");
    assert!(server.request_lines().iter().all(|line| !line.starts_with("GET /docs")));
    let owner = Roadtest::drive(&server.origin, &["--only", "DOCS-08,FIND-01", "--ignore-robots"]).run();
    owner.assert_verdict("DOCS-08", "pass");
    owner.assert_verdict("FIND-01", "fail");
}

#[test]
fn an_outage_or_a_block_is_not_a_missing_file() {
    let verdict = |site: Site, wanted| site.drive(&["--only", "FIND-02"]).assert_verdict("FIND-02", wanted);
    verdict(Site::with_home("Acme").answer("/llms.txt", 502, &[], ""), "not_measured");
    verdict(Site::with_home("Acme").answer("/robots.txt", 500, &[], ""), "not_measured");
    verdict(Site::default().answer("*", 403, &[], "Forbidden"), "not_measured");
    // An object store refuses every file that it does not have.
    verdict(Site::with_home("Acme").answer("*", 403, &[], "AccessDenied"), "fail");
    verdict(Site::with_home("Acme").text("*", "# Welcome\n> Nothing to see"), "fail");
}

#[test]
fn a_preview_stands_in_for_the_production_origin() {
    let site = Site::with_home("<a href=https://acme.example/docs/guide>Docs</a>").text("/llms.txt", INDEX);
    let server = site.page("/docs/guide", "<h1>Guide</h1>").text("/docs/guide.md", "# Guide").serve();
    let only = ["--only", "FIND-02,FIND-03"];
    Roadtest::drive(&server.origin, &only).run().assert_verdict("FIND-02", "not_measured");
    let mapping = format!("https://acme.example={}", server.origin);
    let mapped = Roadtest::drive(&server.origin, &only).args(["--map-origin", &mapping]).run();
    ["FIND-02", "FIND-03"].iter().for_each(|id| mapped.assert_verdict(id, "pass"));
}

#[test]
fn a_staging_site_is_read_through_its_wall() {
    let wall = async |request: Request, next: Next| match request.headers().get("x-staging") {
        Some(value) if value == "open-sesame" => next.run(request).await,
        _ => StatusCode::UNAUTHORIZED.into_response(),
    };
    let site = Site::with_home("<a href=/openapi.json>OpenAPI</a>").json("/openapi.json", spec());
    let server = Server::start(site.router().layer(from_fn(wall)));
    let file = format!("target: {}\naccess:\n  - headers_env: {{x-staging: STAGING}}\n", server.origin);
    let run = Roadtest::drive_file(&file, &["--only", "FIND-04"]).env("STAGING", "open-sesame").run();
    run.assert_verdict("FIND-04", "pass");
}

#[test]
fn a_product_on_five_hosts_is_graded_as_on_one() {
    let run = Roadtest::demo(&["--variant", "several-hosts"]).run();
    let hosts = run.events("http").into_iter().filter(|exchange| exchange["response"]["status"] == 200);
    let hosts: HashSet<_> = hosts
        .map(|exchange| exchange["request"]["url"].as_str().unwrap().split('.').next().unwrap().to_owned())
        .collect();
    assert!(
        ["www", "docs", "app", "api", "auth"].iter().all(|name| hosts.contains(&format!("http://{name}"))),
        "{hosts:?}"
    );
    assert_eq!(run.report["checkpoints"], sound().report["checkpoints"]);
    for (id, result) in sound().results().into_iter().filter(|(id, _)| !id.contains('/')) {
        run.assert_verdict(&id, result["verdict"].as_str().unwrap());
    }
}
