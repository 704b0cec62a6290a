//! The official MCP client at the wheel, and a real model on llama.cpp.

use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use super::installed;
use crate::driver::{assert_left_nothing, assert_reached, endpoint_of, goal, odd_product};
use crate::support::{Roadtest, Run, served_with_mail};

fn official_client() -> Command {
    let mut node = Command::new("node");
    node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/interop/mcp-client/drive.mjs"))
        .arg(installed("mcp-client"));
    node
}

#[track_caller]
fn assert_whole_drive(run: &Run) {
    assert_reached(run, &["get-in", "core-work"]);
    assert_eq!(
        (&run.report["ending"], &run.report["level"]["value"]),
        (&json!("finished"), &json!(4)),
        "{}",
        run.stderr
    );
    ["IN-01", "API-05", "ERR-01", "LEAVE-02"].iter().for_each(|id| run.assert_verdict(id, "pass"));
    assert_left_nothing(run);
}

#[test]
#[ignore = "needs the TypeScript MCP client: run make interop"]
fn the_official_client_drives_on_stdio_and_its_scenario_replays() {
    let (product, consent) = served_with_mail(&[]);
    let mut roadtest = Roadtest::new(&[]);
    let mut client = official_client();
    client.args([
        "stdio",
        env!("CARGO_BIN_EXE_roadtest"),
        "agent",
        &product.url,
        "--no-browser",
        "--out",
        "run",
    ]);
    client.args(["--save-scenario", "saved.yaml"]).args(consent);
    client.current_dir(roadtest.path("")).env("XDG_STATE_HOME", roadtest.path("state"));
    roadtest.command = client;
    let run = roadtest.run();
    run.assert_exit(0);
    assert_eq!(serde_json::from_str::<Value>(&run.stdout).unwrap()["failed"], json!([]));
    assert_whole_drive(&run);

    let (fresh, consent) = served_with_mail(&[]);
    let replay =
        Roadtest::drive(&fresh.url, &["--scenario"]).args([run.path("saved.yaml")]).args(consent).run();
    assert_whole_drive(&replay);
    assert_eq!(
        (&goal(&replay, "get-in")["driver"], &replay.report["models"]),
        (&json!("saved scenario"), &json!([]))
    );
    assert_eq!(goal(&replay, "core-work")["summary"], goal(&run, "core-work")["summary"]);
}

#[test]
#[ignore = "needs the TypeScript MCP client: run make interop"]
fn the_official_client_drives_over_http() {
    let ((product, consent), token) = (served_with_mail(&[]), "t0k3n-f0r-th3-t00lb0x");
    let agent =
        Roadtest::new(&["agent", &product.url, "--listen", "127.0.0.1:0", "--no-browser", "--out", "run"]);
    let run = agent.args(consent).env("ROADTEST_AGENT_TOKEN", token).run_while(|child, _| {
        if !official_client().args(["http", &endpoint_of(child), token]).status().unwrap().success() {
            child.kill().unwrap();
        }
    });
    run.assert_exit(0);
    assert_whole_drive(&run);
}

/// llama.cpp's server, until dropped.
struct Llama {
    origin: String,
    process: Child,
}

impl Llama {
    fn start() -> Self {
        let folder = installed("llama-cpp");
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
        let mut server = Command::new(folder.join("env/bin/llama-server"));
        server.arg("--model").arg(folder.join("model.gguf")).args([
            "--host",
            "127.0.0.1",
            "--port",
            &port,
            "--offline",
        ]);
        server.args(["--jinja", "--ctx-size", "8192", "--parallel", "1", "--threads", "1", "--temp", "0"]);
        let llama = Self {
            origin: format!("http://127.0.0.1:{port}"),
            process: server.stderr(Stdio::null()).stdout(Stdio::null()).spawn().unwrap(),
        };
        let is_ready = |_| {
            std::thread::sleep(Duration::from_millis(250));
            std::net::TcpStream::connect(format!("127.0.0.1:{port}")).is_ok()
                && crate::support::get(&format!("{}/health", llama.origin)).contains("\"ok\"")
        };
        assert!((0..240).any(is_ready), "llama-server did not start");
        llama
    }
}

impl Drop for Llama {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// The model is far too small to get anywhere. This shows only that a real server takes our requests,
/// and that its answers become uses of the toolbox.
#[test]
#[ignore = "needs llama.cpp and a model: run make interop"]
fn a_real_model_uses_the_toolbox() {
    let (llama, product) = (Llama::start(), odd_product::start(u32::MAX));
    let model = format!("openai-compatible:smollm2@{}/v1", llama.origin);
    let file = format!(
        "target: {}\nagent: {{model: '{model}', budget: {{turns: 3, answer_tokens: 120}}}}",
        product.origin
    );
    let run = Roadtest::drive_file(&file, &["--allow", "signup,write"]).run();

    let usage = &run.report["models"][0];
    assert!(
        usage["failures"] == 0
            && usage["input_tokens"].as_u64() > Some(1000)
            && usage["output_tokens"].as_u64() > Some(0),
        "{usage}"
    );
    let first_answer = run.events("model_turn")[0]["seq"].as_u64();
    assert!(
        run.events("tool_use").iter().any(|used| used["seq"].as_u64() > first_answer),
        "{:#?}",
        run.events("model_turn")
    );
    assert_eq!(run.report["ending"], "finished");
}
