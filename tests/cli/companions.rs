//! The four companion rule sets: each check passes on one site and fails on another.

use std::collections::HashMap;

use axum::Router;
use axum::extract::Query;
use axum::routing::get;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};

use crate::support::{Roadtest, Run, Server, Site, assert_fault, sound};

const SETS: &str = "readiness-scan,ard,docs-score,mcp-discovery";
const SVCB: u8 = 64;
const TXT: u8 = 16;

fn manifest() -> Value {
    let entry =
        json!({"identifier": "urn:air:acme.test:a", "displayName": "A", "type": "text/plain", "url": "/a"});
    json!({"specVersion": "1.0", "entries": [entry]})
}

/// A DNS-over-HTTPS resolver that has one record, for any name whose first label is `label`.
fn resolver(label: &'static str, kind: u8, data: Vec<u8>) -> Server {
    let answer = move |Query(query): Query<HashMap<String, String>>| {
        let mut message = URL_SAFE_NO_PAD.decode(&query["dns"]).unwrap();
        message[2] |= 0x80;
        if message[13..].starts_with(label.as_bytes()) && message[message.len() - 3] == kind {
            message[7] = 1;
            message.extend([0xc0, 12, 0, kind, 0, 1, 0, 0, 0, 60, 0, data.len() as u8]);
            message.extend(&data);
        }
        std::future::ready(([("content-type", "application/dns-message")], message))
    };
    Server::start(Router::new().route("/", get(answer)))
}

fn drive_by_name(site: &Server, resolver: &Server, only: &str) -> Run {
    let target = site.origin.replace("127.0.0.1", "acme.test");
    Roadtest::drive(
        &target,
        &["--only", only, "--resolve", "acme.test:127.0.0.1", "--doh-url", &resolver.origin],
    )
    .run()
}

#[test]
fn the_sample_product_passes_every_check_that_it_has_the_files_for() {
    let readiness = "robots-txt sitemap link-headers markdown-negotiation ai-bot-rules content-signals api-catalog \
        oauth-discovery oauth-protected-resource auth-md mcp-server-card a2a-agent-card agent-skills webmcp ard mpp";
    let sets = [
        ("readiness-scan", readiness),
        ("ard", "DISC-016"),
        ("docs-score", "llms-txt llms-full-txt markdown-mirror mcp-server"),
        ("mcp-discovery", "mcp-discovery mcp-hints soft-404"),
    ];
    for (set, ids) in sets {
        ids.split_whitespace().for_each(|id| sound().assert_verdict(&format!("{set}/{id}"), "pass"));
    }
    sound().assert_verdict("docs-score/docs-ai", "fail");
    assert!(
        sound().report["rule_sets"]["docs-score"]["score"].is_null(),
        "no total without the reading test"
    );
}

#[test]
fn a_shop_passes_the_remaining_checks() {
    let ap2 = json!({"uri": "https://github.com/google-agentic-commerce/ap2/v1"});
    let run = Site::with_home("<a href=/docs>Docs</a>")
        .page("/docs", "<h1>Docs</h1><button>Ask AI</button>")
        .answer("/api", 402, &[("payment-required", "e30=")], "")
        .json("/.well-known/http-message-signatures-directory", json!({"keys": [{"kty": "OKP"}]}))
        .json("/.well-known/ucp", json!({"ucp": {"version": "2026-08-25", "services": {"a": []}}}))
        .json("/.well-known/acp.json", json!({"protocol": {"name": "acp", "version": "2026-04-17"}}))
        .json("/.well-known/agent-card.json", json!({"capabilities": {"extensions": [ap2]}}))
        .drive(&["--only", SETS]);
    for id in ["web-bot-auth", "x402", "ucp", "acp", "ap2"] {
        run.assert_verdict(&format!("readiness-scan/{id}"), "pass");
    }
    run.assert_verdict("docs-score/docs-ai", "pass");
    let score = &run.report["rule_sets"]["readiness-scan"]["score"];
    assert!(score["note"].as_str().unwrap().starts_with("1 passed"), "commerce does not count: {score}");
}

#[test]
fn poppy_needs_an_issuer_whose_metadata_matches() {
    let organization = json!({"name": "Acme", "domain": "127.0.0.1"});
    let site = Site::with_home("Acme")
        .json(
            "/.well-known/poppy.json",
            json!({"protocol_version": "1.0", "organization": organization, "web": {"url": "/"}}),
        )
        .json("/.well-known/oauth-protected-resource", json!({"authorization_servers": ["{origin}/auth"]}));
    for (protected, wanted) in [("https://127.0.0.1", "pass"), ("https://other.test", "fail")] {
        let metadata = json!({
            "issuer": "{origin}/auth", "protected_resources": [protected], "token_endpoint": "{origin}/token",
            "revocation_endpoint": "{origin}/revoke", "grant_types_supported": ["refresh_token"],
        });
        let site = site.clone().json("/.well-known/oauth-authorization-server/auth", metadata);
        site.drive(&["--only", "poppy"]).assert_verdict("readiness-scan/poppy", wanted);
    }
}

#[test]
fn a_bare_site_fails_all_23_checks_and_the_other_sets() {
    let site = Site::with_home("<a href=/docs>Docs</a>").page("/docs", "<h1>Docs</h1>").serve();
    let resolver = resolver("none", SVCB, Vec::new());
    let target = site.origin.replace("127.0.0.1", "acme.localhost");
    let flags = ["--only", SETS, "--resolve", "acme.localhost:127.0.0.1", "--doh-url", &resolver.origin];
    let run = Roadtest::new(&["drive", &target, "--out", "run"]).args(flags).run();
    let ids: Vec<String> = run.results().into_keys().filter(|id| id.contains('/')).collect();
    assert_eq!(ids.iter().filter(|id| id.starts_with("readiness-scan/")).count(), 23);
    for id in ids {
        let wanted = match id.split_once('/').unwrap().1 {
            "reading-test" => "not_measured",
            "mcp-discovery" | "mcp-hints" => "not_applicable",
            "soft-404" => "pass",
            _ => "fail",
        };
        run.assert_verdict(&id, wanted);
    }
}

#[test]
fn files_that_are_there_but_say_too_little_fail() {
    let declaration = json!({"protocol_version": "1.0", "organization": {"name": "A", "domain": "other.test"}, "web": {"a": 1}});
    let run = Site::with_home("Acme")
        .text("/robots.txt", "User-agent: GPTBot\nDisallow: /\nContent-Signal: maybe")
        .text("/auth.md", "# Auth\nWrite to us.")
        .text("/llms-full.txt", "# Acme\n- [A](/a)\n- [B](/b)")
        .json("/.well-known/poppy.json", declaration)
        .json("/.well-known/mcp/server-card.json", json!({"name": "a"}))
        .json("/.well-known/mcp/servers.json", json!({"servers": []}))
        .json("/.well-known/api-catalog", json!({"linkset": []}))
        .json("/.well-known/acp.json", json!({"protocol": {"name": "other", "version": "1"}}))
        .file("/.well-known/ard.json", "text/plain", manifest().to_string())
        .drive(&["--only", SETS]);
    for id in [
        "ai-bot-rules",
        "content-signals",
        "auth-md",
        "poppy",
        "mcp-server-card",
        "api-catalog",
        "acp",
        "ard",
    ] {
        run.assert_verdict(&format!("readiness-scan/{id}"), "fail");
    }
    run.assert_verdict("docs-score/llms-full-txt", "fail");
    run.assert_verdict("mcp-discovery/mcp-discovery", "fail");
    run.assert_verdict("ard/DISC-016", "partly");
}

#[test]
fn a_catch_all_page_fails_only_the_soft_404_check() {
    assert_fault("soft-404", &[("mcp-discovery/soft-404", "fail")]);
}

#[test]
fn dns_aid_needs_a_record_in_service_mode() {
    let site = Site::with_home("Acme").serve();
    for (priority, wanted) in [(1, "pass"), (0, "fail")] {
        let resolver = resolver("_mcp", SVCB, vec![0, priority, 0]);
        drive_by_name(&site, &resolver, "dns-aid").assert_verdict("readiness-scan/dns-aid", wanted);
    }
    let broken = Site::default().answer("*", 500, &[], "").serve();
    drive_by_name(&site, &broken, "dns-aid").assert_verdict("readiness-scan/dns-aid", "not_measured");
}

#[test]
fn a_dns_record_can_point_to_the_catalog() {
    let site = Site::with_home("Acme").json("/catalog.json", manifest()).serve();
    let text = format!("url={}/catalog.json", site.origin.replace("127.0.0.1", "acme.test"));
    let resolver = resolver("_catalog", TXT, [&[text.len() as u8], text.as_bytes()].concat());
    let run = drive_by_name(&site, &resolver, "ard");
    run.assert_verdict("readiness-scan/ard", "pass");
    run.assert_verdict("ard/DISC-016", "fail");
}

#[test]
fn an_assistant_that_a_script_adds_is_found_in_the_browser() {
    let page =
        format!("<h1>Docs</h1><p>{}</p><script src=/widget.js></script>", "Notes have a title. ".repeat(20));
    let script = "document.body.insertAdjacentHTML('beforeend', '<button>Ask AI</button>')";
    let server = Site::with_home("<a href=/docs>Docs</a>")
        .page("/docs", &page)
        .file("/widget.js", "text/javascript", script)
        .serve();
    Roadtest::drive(&server.origin, &["--only", "docs-ai"])
        .run()
        .assert_verdict("docs-score/docs-ai", "not_measured");
    let rendered = Roadtest::new(&["drive", &server.origin, "--out", "run", "--only", "docs-ai"]).run();
    rendered.assert_verdict("docs-score/docs-ai", "pass");
}
