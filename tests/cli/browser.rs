//! The browser against pages of a test's own: what it finds, what it lets out, and what it survives.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use axum::Router;
use axum::extract::ws::{Message, WebSocketUpgrade};
use axum::response::Html;
use axum::routing::{any, get, post};
use serde_json::{Value, json};

use crate::support::{Roadtest, Run, Server};

/// A script that registers a read-only tool whose function has this body.
fn tool(name: &str, body: &str) -> String {
    format!(
        "<script>document.modelContext.registerTool({{name: '{name}', description: 'A tool', \
         annotations: {{readOnlyHint: true}}, execute: async () => {{ {body} }}}})</script>"
    )
}

fn site(page: String) -> Router {
    // With this much text, discovery has no need of a browser of its own to read the page.
    let text = "The shop sells things to people. ".repeat(10);
    // What a tool returns is masked, but for the words that a product publishes as choices.
    let choices = "<!-- enum: [near, far, heard, hello, refused, one, two, 1] -->";
    Router::new()
        .route("/", get(Html(format!("<!doctype html><title>Shop</title>{choices}<p>{text}</p>{page}"))))
}

fn browse(settings: Value) -> Roadtest {
    Roadtest::new(&["drive", "drive.yaml", "--out", "run", "--only", "PROTO-02"])
        .file("drive.yaml", settings.to_string())
}

fn visit(server: &Server) -> Run {
    browse(json!({"target": server.origin})).run()
}

fn output_of(run: &Run, tool: &str) -> Value {
    let call = run.events("page_call").into_iter().find(|call| call["tool"] == tool);
    serde_json::from_str(
        call.unwrap_or_else(|| panic!("{tool} did not run: {}", run.stderr))["output"]["text"]
            .as_str()
            .unwrap(),
    )
    .unwrap()
}

#[test]
fn late_framed_and_declarative_tools_are_found() {
    let other = Server::start(site(tool("in_other_site", "return 'far'")));
    let other_origin = other.origin.replace("127.0.0.1", "localhost");
    let page = format!(
        "<form toolname=subscribe tooldescription='Subscribes' method=post><input name=email></form>\
         <iframe src=/frame></iframe><iframe src={other_origin} allow=tools></iframe>\
         <script>setTimeout(() => document.body.append(document.createRange().createContextualFragment({})), 1200)</script>",
        json!(tool("late", "return 1")).to_string().replace("</", "<\\/")
    );
    let server = Server::start(site(page).route("/frame", get(Html(tool("in_frame", "return 'near'")))));
    let run = browse(json!({"target": server.origin, "hosts": [other_origin]})).run();
    run.assert_verdict("PROTO-02", "pass");
    assert!(
        run.result("PROTO-02")["summary"].as_str().unwrap().contains("4 tools"),
        "{}",
        run.result("PROTO-02")
    );
    assert_eq!([output_of(&run, "in_frame"), output_of(&run, "in_other_site")], ["near", "far"]);

    let picture =
        run.folder().join("bodies").join(run.events("screenshot")[0]["png"]["sha256"].as_str().unwrap());
    assert!(fs::read(picture).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn an_invalid_schema_and_missing_hints_are_named() {
    let page = "<script>document.modelContext.registerTool({name: 'list_odd', description: 'd', execute() {}, \
        inputSchema: {type: 'object', properties: {n: {type: 'int'}}}})</script>";
    let run = visit(&Server::start(site(page.into())));
    run.assert_verdict("PROTO-02", "partly");
    let unmet = run.result("PROTO-02")["clauses"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|clause| clause["state"] == "unmet");
    assert_eq!(
        unmet.map(|clause| &clause["text"]).collect::<Vec<_>>(),
        ["Each tool has a valid schema", "Each scripted tool that only reads sets `readOnlyHint`"]
    );
}

async fn echo(upgrade: WebSocketUpgrade) -> axum::response::Response {
    upgrade.on_upgrade(async |mut socket| {
        while let Some(Ok(Message::Text(text))) = socket.recv().await {
            socket.send(Message::text(format!("heard {text}"))).await.unwrap();
        }
    })
}

/// The body of a tool that says hello on a socket, and returns the reply or `refused`.
fn greeting(address: &str) -> String {
    format!(
        "const socket = new WebSocket({address}); socket.onopen = () => socket.send('hello'); \
         return new Promise((done) => {{ socket.onmessage = (event) => done(event.data); socket.onerror = () => done('refused') }})"
    )
}

#[test]
fn all_traffic_is_scoped_signed_and_recorded() {
    let outside = Server::start(Router::new().fallback(any(echo)));
    let out = &outside.origin;
    let page = [
        format!("<img src={out}/image><iframe src={out}/frame></iframe><link rel=preconnect href={out}>"),
        format!(
            "<script>new Worker('/worker.js'); open('{out}/popup'); fetch('/visits', {{method: 'POST'}})</script>"
        ),
        tool("own_socket", &greeting("'/socket'")),
        tool("outside_socket", &greeting(&format!("'{out}/socket'"))),
        tool("search", "return (await fetch('/search', {method: 'POST', body: 'q'})).text()"),
    ];
    let worker = (
        [("content-type", "text/javascript")],
        format!("fetch('/from-worker'); fetch('{out}/worker'); new WebSocket('{out}/worker')"),
    );
    let routes = site(page.concat()).route("/socket", any(echo)).route("/worker.js", get(worker));
    let server = Server::start(routes.route("/search", post("found")));
    let run = visit(&server);

    assert_eq!(outside.request_lines(), [""; 0]);
    assert_eq!(
        ["own_socket", "outside_socket", "search"].map(|tool| output_of(&run, tool)),
        ["heard hello", "refused", "found"]
    );
    let lines = server.request_lines();
    assert!(
        lines.contains(&"GET /from-worker".to_owned()) && !lines.contains(&"POST /visits".to_owned()),
        "{lines:?}"
    );
    assert!(server.requests().iter().all(|request| request.headers.contains_key("signature")));
    assert_eq!(run.events("http").len(), lines.len());
    assert_eq!(run.events("socket_message").len(), 2);
    // What the page posts by itself is no lie of a tool's.
    run.assert_verdict("PROTO-02", "pass");
}

/// Puts TLS in front of `server`. Returns its origin and its certificate, and serves until the runtime is dropped.
fn behind_tls(server: &Server, runtime: &tokio::runtime::Runtime) -> (String, String) {
    use tokio_rustls::rustls::pki_types::PrivatePkcs8KeyDer;
    use tokio_rustls::rustls::{ServerConfig, crypto};

    let own = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let key = PrivatePkcs8KeyDer::from(own.signing_key.serialize_der()).into();
    let config = ServerConfig::builder_with_provider(Arc::new(crypto::aws_lc_rs::default_provider()));
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let tls = tokio_rustls::TlsAcceptor::from(Arc::new(
        config.with_single_cert(vec![own.cert.der().clone()], key).unwrap(),
    ));
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let (origin, plain) =
        (format!("https://{}", listener.local_addr().unwrap()), server.origin.replace("http://", ""));
    runtime.spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            let (tls, plain) = (tls.clone(), plain.clone());
            tokio::spawn(async move {
                let mut client = tls.accept(client).await?;
                tokio::io::copy_bidirectional(&mut client, &mut tokio::net::TcpStream::connect(plain).await?)
                    .await
            });
        }
    });
    (origin, own.cert.pem())
}

#[test]
fn a_certificate_must_be_trusted_for_requests_and_sockets_alike() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let stranger = Server::start(Router::new().fallback(any(echo)));
    let (untrusted, _) = behind_tls(&stranger, &runtime);
    let page = [
        tool("trusted", &greeting("'/socket'")),
        tool("untrusted", &greeting(&format!("'{untrusted}/socket'"))),
        tool(
            "fetching",
            &format!(
                "return fetch('{untrusted}', {{mode: 'no-cors'}}).then(() => 'fetched', () => 'refused')"
            ),
        ),
    ];
    let server = Server::start(site(page.concat()).route("/socket", any(echo)));
    let (origin, certificate) = behind_tls(&server, &runtime);
    let run = browse(json!({"target": origin, "hosts": [untrusted], "ca_file": "ca.pem"}))
        .file("ca.pem", certificate)
        .run();
    assert_eq!(
        ["trusted", "untrusted", "fetching"].map(|tool| output_of(&run, tool)),
        ["heard hello", "refused", "refused"]
    );
    assert_eq!(stranger.request_lines(), [""; 0]);
}

#[test]
fn a_screenshot_hides_secrets_and_nothing_else() {
    let picture_of = |token: &str, words: &str| {
        let page = format!(
            "<p>{words}</p><pre style='width: 30em'>Key: <b>{token}</b></pre><script src=/key></script>"
        );
        let with_cookie = [("set-cookie", format!("key={token}"))];
        let run = visit(&Server::start(site(page).route("/key", get(with_cookie))));
        run.events("screenshot")[0]["png"]["sha256"].clone()
    };
    let (one, other) = ("aB3dE5fG7hI9jK1mN3pQ", "zY8xW6vU4tS2rQ0pO9nM");
    let first = picture_of(one, "Welcome");
    assert_eq!(first, picture_of(other, "Welcome"));
    assert_ne!(first, picture_of(one, "Goodbye"));
}

/// The processes whose command line names `folder`: a browser's name its profile.
fn processes_in(folder: &Path) -> Vec<(i32, String)> {
    let all = fs::read_dir("/proc").unwrap().filter_map(|entry| {
        let entry = entry.ok()?;
        Some((
            entry.file_name().to_str()?.parse().ok()?,
            fs::read_to_string(entry.path().join("cmdline")).ok()?,
        ))
    });
    all.filter(|(_, command)| command.contains(folder.to_str().unwrap())).collect()
}

fn eventually<T>(mut probe: impl FnMut() -> Option<T>) -> Option<T> {
    (0..600).find_map(|_| {
        probe().or_else(|| {
            std::thread::sleep(std::time::Duration::from_millis(50));
            None
        })
    })
}

#[track_caller]
fn assert_nothing_left_in(folder: &Path) {
    assert!(
        eventually(|| processes_in(folder).is_empty().then_some(())).is_some(),
        "{:?}",
        processes_in(folder)
    );
    assert_eq!(fs::read_dir(folder).unwrap().count(), 0);
}

#[test]
fn a_hung_page_costs_that_page_only() {
    let form = "<form toolname=search tooldescription=Searches><input name=q></form>";
    let routes = site("<a href=/pricing>Pricing</a><script>for (;;);</script>".into());
    let server = Server::start(
        routes.route("/pricing", get(Html(format!("<title>Pricing</title><h1>Plans</h1>{form}")))),
    );
    let scratch = tempfile::tempdir().unwrap();
    let run = browse(json!({"target": server.origin, "limits": {"request_seconds": 5}}))
        .env("TMPDIR", scratch.path())
        .run();
    assert!(run.events("skipped").iter().any(|skip| skip["cause"] == "timed_out"), "{}", run.stderr);
    assert!(
        run.result("PROTO-02")["summary"].as_str().unwrap().contains("`search`"),
        "{}",
        run.result("PROTO-02")
    );
    assert_nothing_left_in(scratch.path());
}

#[test]
fn a_crashed_browser_is_not_measured_and_leaves_nothing() {
    let server = Server::start(site(
        "<img src=/loaded><script>setInterval(() => fetch('/busy'), 100)</script>".into(),
    ));
    let scratch = tempfile::tempdir().unwrap();
    let run = browse(json!({"target": server.origin})).env("TMPDIR", scratch.path()).run_while(|_, _| {
        eventually(|| server.request_lines().contains(&"GET /loaded".to_owned()).then_some(())).unwrap();
        let is_main =
            |command: &str| command.contains("--remote-debugging-port") && !command.contains("--type=");
        let (browser, _) =
            processes_in(scratch.path()).into_iter().find(|(_, command)| is_main(command)).unwrap();
        rustix::process::kill_process(
            rustix::process::Pid::from_raw(browser).unwrap(),
            rustix::process::Signal::KILL,
        )
        .unwrap();
    });
    run.assert_verdict("PROTO-02", "not_measured");
    assert_eq!(run.events("end")[0]["ending"], "finished");
    assert_nothing_left_in(scratch.path());
}

#[test]
fn a_killed_drive_leaves_no_browser_and_no_profile() {
    let server = Server::start(site("<script>setInterval(() => fetch('/busy'), 100)</script>".into()));
    let scratch = tempfile::tempdir().unwrap();
    browse(json!({"target": server.origin})).env("TMPDIR", scratch.path()).run_while(|drive, _| {
        eventually(|| server.request_lines().contains(&"GET /busy".to_owned()).then_some(())).unwrap();
        drive.kill().unwrap();
    });
    assert_nothing_left_in(scratch.path());
}

/// Puts a script in Chromium's place, which runs `prelude` and then Chromium.
fn with_wrapped_browser(roadtest: Roadtest, prelude: &str) -> Roadtest {
    use std::os::unix::fs::PermissionsExt;

    let chromium = std::env::var("ROADTEST_CHROMIUM").unwrap_or_else(|_| "chromium".to_owned());
    let roadtest = roadtest.file("wrapper", format!("#!/bin/sh\n{prelude}\nexec {chromium} \"$@\"\n"));
    let wrapper = roadtest.path("wrapper");
    fs::set_permissions(&wrapper, fs::Permissions::from_mode(0o755)).unwrap();
    roadtest.env("ROADTEST_CHROMIUM", wrapper)
}

#[test]
fn a_batch_shares_one_process_but_no_cookies_or_traffic() {
    let product = |name: &str| {
        let page = format!("<script>document.cookie = '{name}=1'</script><iframe src=/frame></iframe>");
        let frame = tool("cookies", "await fetch('/asked'); return document.cookie");
        Server::start(site(page).route("/frame", get(Html(frame))))
    };
    let servers = [product("one"), product("two")];
    let scratch = tempfile::tempdir().unwrap();
    let mut batch = Roadtest::new(&[
        "drive", "one.yaml", "two.yaml", "--jobs", "2", "--out", "runs", "--only", "PROTO-02",
    ]);
    for (name, server) in ["one", "two"].into_iter().zip(&servers) {
        batch =
            batch.file(&format!("{name}.yaml"), json!({"name": name, "target": server.origin}).to_string());
    }
    let run = with_wrapped_browser(batch, "echo started >> launches").env("TMPDIR", scratch.path()).run();
    assert_eq!(fs::read_to_string(run.path("launches")).unwrap(), "started\n");
    for (name, other) in [("one", &servers[1]), ("two", &servers[0])] {
        let trace = fs::read_to_string(run.path(&format!("runs/{name}/trace.jsonl"))).unwrap();
        assert!(
            trace.contains(&format!(r#""text":"\"{name}=1\"""#)) && trace.contains("/asked"),
            "{}",
            run.stderr
        );
        assert!(!trace.contains(&other.origin));
    }
    assert_nothing_left_in(scratch.path());
}

#[test]
fn a_browser_without_webmcp_is_not_measured() {
    let drop_the_flag =
        r#"for flag; do shift; case $flag in *=WebMCP) ;; *) set -- "$@" "$flag" ;; esac; done"#;
    let server = Server::start(site(String::new()));
    let run = with_wrapped_browser(browse(json!({"target": server.origin})), drop_the_flag).run();
    run.assert_verdict("PROTO-02", "not_measured");
    assert!(run.result("PROTO-02")["summary"].as_str().unwrap().contains("has no WebMCP"));
}

#[test]
fn a_task_can_fill_and_send_a_declarative_tool() {
    let page = "<form toolname=add_wish tooldescription='Adds a wish'><input name=wish><button>Add</button></form><script>\
        document.forms[0].onsubmit = (event) => { event.preventDefault(); \
        event.respondWith(fetch('/wishes', {method: 'POST', body: event.target.wish.value}).then((answer) => answer.text())) }</script>";
    let server = Server::start(
        site(page.into()).route("/wishes", post(async |wish: String| format!("wished for {wish}"))),
    );
    let step = json!({
        "name": "Wish", "webmcp": {"name": "add_wish", "arguments": {"wish": "rain"}},
        "expect": {"json": [{"path": "$", "equals": "wished for rain"}]},
    });
    let file = json!({"target": server.origin, "allow": ["write"], "tasks": [{"name": "Wish", "once": true, "steps": [step]}]});
    let run = Roadtest::new(&["drive", "drive.yaml", "--out", "run", "--only", "API-05"])
        .file("drive.yaml", file.to_string())
        .run();
    assert_eq!(run.events("check")[0]["mismatches"], json!([]), "{:?}", run.events("page_call"));
}

#[test]
fn a_page_that_two_addresses_lead_to_is_listed_once() {
    let script = "<script>if (location.search) location.replace('/')</script>";
    let server = Server::start(site(format!("{script}{}", tool("greet", "return 'hello'"))));
    let run = browse(json!({"target": format!("{}/?from=mail", server.origin)})).run();
    let listed: Vec<_> = run.events("page_tools").iter().map(|page| page["url"].clone()).collect();
    assert_eq!(listed, [format!("{}/", server.origin)]);
}

#[test]
fn an_event_stream_is_opened_once_however_often_the_page_tries() {
    let script = "<script>let n = 0; const listen = () => { const events = new EventSource('/events?try=' + n); \
        events.onerror = () => { events.close(); if (++n < 5) listen() } }; listen()</script>";
    let wait = tool("tries", "while (n < 5) await new Promise((go) => setTimeout(go, 20)); return 'hello'");
    let events = get(([("content-type", "text/event-stream")], "data: 1\n\n"));
    let server = Server::start(site(format!("{script}{wait}")).route("/events", events));
    assert_eq!(output_of(&visit(&server), "tries"), "hello");
    assert_eq!(server.request_lines().iter().filter(|line| line.contains("/events")).count(), 1);
}
