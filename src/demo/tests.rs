//! Uses the sample product over HTTP, as a customer would.
#![allow(clippy::disallowed_types, reason = "the sample product is tested without the drive's HTTP client")]

use reqwest::Method;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;

use super::app::App;
use super::outbound::Outbound;
use super::{Options, Running, faults, spec, start, variants};

struct Customer {
    product: Running,
    http: Outbound,
    key: String,
}

impl Customer {
    /// Signs up, confirms the mailed code, and logs in.
    async fn sign_up() -> Self {
        let inbox = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let smtp = inbox.local_addr().ok();
        let options = Options {
            listen: ([127, 0, 0, 1], 0).into(),
            smtp,
            faults: vec![],
            variants: vec![],
            behind_tls: false,
        };
        let mut customer =
            Self { product: start(options).await.unwrap(), http: Outbound::new(None), key: String::new() };
        let code = tokio::spawn(mailed_code(inbox));
        let login = json!({ "email": "a@example.com", "password": "a long password" });
        assert_eq!(customer.call(Method::POST, "/v1/signup", &login, &[]).await.0, 201);
        assert_eq!(customer.call(Method::POST, "/v1/login", &login, &[]).await.1["code"], "not_verified");
        let confirmation = json!({ "email": "a@example.com", "code": code.await.unwrap() });
        assert_eq!(customer.call(Method::POST, "/v1/verify", &confirmation, &[]).await.0, 200);
        let (_, token) = customer.call(Method::POST, "/v1/login", &login, &[]).await;
        customer.key = token["access_token"].as_str().unwrap().into();
        customer
    }

    async fn call(&self, method: Method, path: &str, body: &Value, headers: &[(&str, &str)]) -> (u16, Value) {
        let url = self.product.url().join(path).unwrap();
        let mut request = self.http.request(method, url.as_str()).unwrap().bearer_auth(&self.key);
        for (name, value) in [("content-type", "application/json")].iter().chain(headers) {
            request = request.header(*name, *value);
        }
        let answer = request.body(body.to_string()).send().await.unwrap();
        let status = answer.status().as_u16();
        (status, serde_json::from_slice(&answer.bytes().await.unwrap()).unwrap_or_default())
    }

    async fn get(&self, path: &str) -> (u16, Value) {
        self.call(Method::GET, path, &Value::Null, &[]).await
    }

    async fn post(&self, path: &str, body: Value) -> (u16, Value) {
        self.call(Method::POST, path, &body, &[]).await
    }
}

async fn mailed_code(inbox: TcpListener) -> String {
    let (reader, mut writer) = inbox.accept().await.unwrap().0.into_split();
    let mut lines = BufReader::new(reader).lines();
    writer.write_all("250 ok\r\n".repeat(6).as_bytes()).await.unwrap();
    let mut code = String::new();
    while let Some(line) = lines.next_line().await.unwrap() {
        code.extend(line.strip_prefix("Your verification code is ").and_then(|rest| rest.get(..6)));
    }
    code
}

#[test]
fn every_switch_has_its_own_name_and_leaves_the_templates_valid() {
    let switches = [faults(), variants()].concat();
    for switch in &switches {
        assert_eq!(switches.iter().filter(|other| other.name == switch.name).count(), 1, "{}", switch.name);
    }
    for on in [Vec::new(), switches] {
        let app = App::new("http://127.0.0.1:1".into(), None, on);
        assert!(app.pages().iter().all(|page| page.text.starts_with("# ")));
        for (path, _, operation) in spec::operations(app.spec()) {
            assert!(!spec::inlined(app.spec(), operation).to_string().contains("$ref"), "dangling in {path}");
        }
    }
}

#[tokio::test]
async fn a_customer_works_and_leaves() {
    let mut customer = Customer::sign_up().await;
    let (_, key) = customer.post("/v1/keys", json!({ "name": "test" })).await;
    customer.key = key["key"].as_str().unwrap().into();

    let body = json!({ "name": "Trips" });
    let once = [("idempotency-key", "k1")];
    let (status, notebook) = customer.call(Method::POST, "/v1/notebooks", &body, &once).await;
    assert_eq!(status, 201);
    assert_eq!(customer.call(Method::POST, "/v1/notebooks", &body, &once).await.1, notebook);
    for title in ["one", "two", "three"] {
        assert_eq!(
            customer.post("/v1/notes", json!({ "notebook_id": notebook["id"], "title": title })).await.0,
            201
        );
    }
    let (_, first) = customer.get("/v1/notes?limit=2").await;
    let (_, rest) =
        customer.get(&format!("/v1/notes?cursor={}", first["next_cursor"].as_str().unwrap())).await;
    assert_eq!((&rest["data"][0]["title"], &rest["has_more"]), (&json!("three"), &json!(false)));

    let (_, refusal) = customer.get("/v1/notes?limit=0&pinned=maybe").await;
    assert_eq!(refusal["detail"], "`limit` must be at least 1. `pinned` must be of type boolean.");
    assert_eq!(customer.call(Method::PUT, "/v1/notes", &body, &[]).await.1["code"], "method_not_allowed");

    assert_eq!(customer.call(Method::DELETE, "/v1/account", &Value::Null, &[]).await.0, 200);
    assert_eq!(customer.get("/v1/notes").await.1["code"], "invalid_key");
}

#[tokio::test]
async fn reading_every_page_and_catalog_changes_nothing() {
    let customer = Customer::sign_up().await;
    // The secrets beside the digest are those of every test in the process.
    let digest = async || customer.get("/_demo/state").await.1["digest"].take();
    let before = digest().await;
    let app = App::new(String::new(), None, Vec::new());
    let files =
        ["/llms.txt", "/robots.txt", "/webmcp.js", "/v1/notes", "/.well-known/agent-skills/index.json"];
    for path in app.pages().iter().map(|page| page.path.as_str()).chain(files) {
        assert_eq!(customer.get(path).await.0, 200, "{path}");
    }
    assert_eq!(digest().await, before);
    customer.post("/v1/notebooks", json!({ "name": "Trips" })).await;
    assert_ne!(digest().await, before);
}

#[tokio::test]
async fn a_burst_meets_the_limit_for_one_second() {
    let customer = Customer::sign_up().await;
    for _ in 0..150 {
        assert_eq!(customer.get("/v1/account").await.0, 200);
    }
    assert_eq!(customer.get("/v1/account").await.0, 429);
    tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    assert_eq!(customer.get("/v1/account").await.0, 200);
}

#[tokio::test]
async fn mcp_tools_work_in_both_eras() {
    let customer = Customer::sign_up().await;
    let accept = ("accept", "application/json, text/event-stream");
    let rpc = |method, params| json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });

    let list = rpc("tools/list", json!({}));
    let (_, legacy) =
        customer.call(Method::POST, "/mcp", &list, &[accept, ("mcp-protocol-version", "2025-11-25")]).await;
    assert_eq!(legacy["result"]["tools"][0]["name"], "search_docs", "{legacy}");

    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let call = rpc(
        "tools/call",
        json!({ "name": "create_notebook", "arguments": { "name": "Trips" }, "_meta": meta }),
    );
    let headers = [
        accept,
        ("mcp-protocol-version", "2026-07-28"),
        ("mcp-method", "tools/call"),
        ("mcp-name", "create_notebook"),
    ];
    let (_, modern) = customer.call(Method::POST, "/mcp", &call, &headers).await;
    assert_eq!(modern["result"]["structuredContent"]["name"], "Trips", "{modern}");
}
