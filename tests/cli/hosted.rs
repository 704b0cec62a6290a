//! What stands between a drive and a hosted product: CDNs, cookie handshakes, verifiers and wildcard hosts.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::body::Body;
use axum::extract::Request;
use axum::middleware::{Next, from_fn};
use axum::response::{Html, IntoResponse, Redirect, Response};
use http::StatusCode;
use serde_json::json;

use crate::support::{Roadtest, Run, Server, Site};

const INDEX: &str = "# Tides\n\n> Tide tables.\n\n## Docs\n\n- [Guide]({origin}/guide.md): How to start\n";

/// A site with a sound llms.txt, behind `front`, which may answer in its place.
fn behind(front: impl Fn(&Request) -> Option<Response> + Clone + Send + Sync + 'static) -> Server {
    let site = Site::with_home("<h1>Tides</h1>")
        .text("/llms.txt", INDEX)
        .text("/guide.md", "# Guide\n\nAsk for a tide.");
    Server::start(site.router().layer(from_fn(move |request: Request, next: Next| {
        let answer = front(&request);
        async move {
            match answer {
                Some(answer) => answer,
                None => next.run(request).await,
            }
        }
    })))
}

#[track_caller]
fn assert_is_read(site: &Server) -> Run {
    let run = Roadtest::drive(&site.origin, &["--only", "FIND-02"]).run();
    run.assert_verdict("FIND-02", "pass");
    run
}

#[test]
fn a_cookie_is_kept_along_a_calls_redirects() {
    assert_is_read(&behind(|request| match request.uri().path().strip_prefix("/hello") {
        Some(back) => Some(([("set-cookie", "seen=1; Path=/")], Redirect::temporary(back)).into_response()),
        None if request.headers().contains_key("cookie") => None,
        None => Some(Redirect::temporary(&format!("/hello{}", request.uri().path())).into_response()),
    }));
}

#[test]
fn a_read_that_meets_a_gateway_error_is_sent_again() {
    let asked = Arc::new(AtomicUsize::new(0));
    let run = assert_is_read(&behind(move |request| {
        let slips = request.uri() == "/llms.txt" && asked.fetch_add(1, Ordering::Relaxed) == 0;
        slips.then(|| StatusCode::BAD_GATEWAY.into_response())
    }));
    assert!(run.events("http").iter().any(|it| it["response"]["status"] == 502 && it["then"] == "retried"));
}

#[test]
fn a_host_that_refuses_only_signed_requests_is_read_unsigned() {
    let site = behind(|request| {
        request.headers().contains_key("signature").then(|| StatusCode::FORBIDDEN.into_response())
    });
    assert_is_read(&site);
    assert_eq!(site.requests().iter().filter(|request| request.headers.contains_key("signature")).count(), 1);
}

#[test]
fn a_file_that_is_stored_compressed_is_read() {
    assert_is_read(&behind(|request| {
        let text =
            INDEX.replace("{origin}", &format!("http://{}", request.headers()["host"].to_str().unwrap()));
        let stored =
            ruzstd::encoding::compress_to_vec(text.as_bytes(), ruzstd::encoding::CompressionLevel::Fastest);
        let headers = [("content-type", "text/plain"), ("content-encoding", "zstd")];
        (request.uri() == "/llms.txt").then(|| (headers, stored).into_response())
    }));
}

#[test]
fn a_link_is_not_redirected_to_where_robots_txt_forbids() {
    let site = behind(|request| match request.uri().path() {
        "/robots.txt" => Some("User-agent: *\nDisallow: /private/".into_response()),
        "/guide.md" => Some(Redirect::temporary("/private/guide.md").into_response()),
        _ => None,
    });
    let was_opened = || site.requests().iter().any(|request| request.uri.path().starts_with("/private/"));
    Roadtest::drive(&site.origin, &["--only", "FIND-02"]).run().assert_verdict("FIND-02", "not_measured");
    assert!(!was_opened());
    Roadtest::drive(&site.origin, &["--only", "FIND-02", "--ignore-robots"]).run();
    assert!(was_opened());
}

#[test]
fn an_event_stream_in_place_of_a_page_is_not_waited_out() {
    let run = assert_is_read(&behind(|request| {
        let endless = Body::from_stream(futures::stream::pending::<std::io::Result<String>>());
        (request.uri() == "/").then(|| ([("content-type", "text/event-stream")], endless).into_response())
    }));
    assert!(run.events("http").iter().all(|it| it["failure"].is_null()));
}

#[test]
fn no_token_is_asked_for_a_resource_that_is_not_the_products() {
    let site = behind(|request| {
        let origin = format!("http://{}", request.headers()["host"].to_str().unwrap());
        let document = match request.uri().path() {
            "/mcp" => {
                return Some((StatusCode::UNAUTHORIZED, [("www-authenticate", "Bearer")]).into_response());
            }
            "/.well-known/oauth-protected-resource/mcp" => {
                json!({"resource": "https://other.test/mcp", "authorization_servers": [origin]})
            }
            "/.well-known/oauth-authorization-server" => json!({
                "issuer": origin, "authorization_endpoint": format!("{origin}/oauth/authorize"),
                "token_endpoint": format!("{origin}/oauth/token"),
                "registration_endpoint": format!("{origin}/oauth/clients"),
            }),
            _ => return None,
        };
        Some(axum::Json(document).into_response())
    });
    let run = Roadtest::drive(&site.origin, &["--only", "IN-07", "--allow", "signup"]).run();
    assert!(run.way("authorization_code")["halt"].to_string().contains("other.test"));
    assert!(site.requests().iter().all(|request| !request.uri.path().starts_with("/oauth/")));
}

fn drive_by_name(server: &Server, flags: &[&str]) -> Run {
    let names = ["", "docs.", "mcp."].map(|host| format!("--resolve={host}tides.test:127.0.0.1"));
    Roadtest::drive(&server.origin.replace("127.0.0.1", "tides.test"), flags).args(names).run()
}

#[test]
fn a_host_that_any_name_leads_to_is_neither_the_docs_nor_an_mcp_server() {
    let server = Server::start(Router::new().fallback(async |request: Request| {
        let host = request.headers()["host"].to_str().unwrap();
        match (host.split('.').next().unwrap(), request.method().as_str(), request.uri().path()) {
            ("tides", "GET", "/") => Html("<h1>Tides</h1>").into_response(),
            ("tides", ..) => StatusCode::NOT_FOUND.into_response(),
            (tenant, "GET", _) => {
                Html(format!("<h1>Log in to {tenant}</h1>{}", "<p>Give your name.".repeat(20)))
                    .into_response()
            }
            _ => StatusCode::UNAUTHORIZED.into_response(),
        }
    }));
    let run = drive_by_name(&server, &["--only", "DOCS-08,MCP-01"]);
    assert_ne!(run.result("DOCS-08")["verdict"], "pass");
    assert!(run.events("mcp_server").is_empty());
}

#[test]
fn a_server_that_only_a_later_page_of_the_registry_names_is_found() {
    let site = Site::with_home("<h1>Tides</h1>")
        .answer("/tools", 401, &[("www-authenticate", "Bearer")], "")
        .serve();
    let address = format!("{}/tools", site.origin.replace("127.0.0.1", "tides.test"));
    let entry = json!({"server": {"name": "io.github.tides/tables", "remotes": [{"url": address}]}});
    let registry = Server::start(Router::new().fallback(async move |request: Request| {
        let is_second = request.uri().query().unwrap().contains("cursor=a%2Fb");
        axum::Json(if is_second {
            json!({"servers": [entry]})
        } else {
            json!({"servers": [], "metadata": {"nextCursor": "a/b"}})
        })
    }));
    let run = drive_by_name(&site, &["--only", "MCP-01", "--mcp-registry", &registry.origin]);
    assert_eq!(run.events("mcp_server")[0]["endpoint"], address);
}

#[test]
fn a_product_that_stops_answering_is_left_alone_but_one_with_some_hanging_pages_is_not() {
    const PAGES: usize = 12;
    let drive = |all_hang: bool| {
        let links: String = (0..PAGES).map(|page| format!("- [Page]({{origin}}/slow/{page})\n")).collect();
        let site = Site::with_home("<h1>Tides</h1>")
            .text("/llms.txt", &format!("# Tides\n\n> Tide tables.\n\n## Docs\n\n{links}"));
        let count = Arc::new(AtomicUsize::new(0));
        let server = Server::start(site.router().layer(from_fn(move |request: Request, next: Next| {
            let is_slow = request.uri().path().starts_with("/slow/");
            let hangs = count.fetch_add(is_slow.into(), Ordering::Relaxed) > 0 && all_hang || is_slow;
            async move { if hangs { std::future::pending().await } else { next.run(request).await } }
        })));
        let file = format!("target: {}\nlimits: {{request_seconds: 1}}\n", server.origin);
        let run = Roadtest::drive_file(&file, &["--only", "FIND-02"]).run();
        let says_so = |refused: &serde_json::Value| refused.to_string().contains("stopped answering");
        let blames = ["fail", "partly"].iter().any(|verdict| run.result("FIND-02")["verdict"] == *verdict);
        assert!(!blames, "{}", run.result("FIND-02"));
        run.events("refused").iter().any(says_so)
    };
    assert!(drive(true) && !drive(false));
}
