//! How much of a large real API a drive reaches from the product's address alone.

use std::collections::HashSet;
use std::fs;
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::measure;
use crate::table::Table;

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/interop/tea/gitea");
/// In the spec of the version that the script installs.
const OPERATIONS: usize = 467;

struct Server(Child);

impl Server {
    fn start(port: u16, smtp_port: u16) -> Result<Self> {
        let installed = Command::new(SCRIPT).arg("install").stdout(Stdio::null()).status().context(SCRIPT)?;
        ensure!(installed.success(), "{SCRIPT} failed; it needs micromamba");
        let mut serve = Command::new(SCRIPT);
        serve.args(["serve", &port.to_string(), &smtp_port.to_string()]).stdout(Stdio::null());
        let server = Self(serve.spawn()?);
        for _ in 0..600 {
            if TcpStream::connect(("127.0.0.1", port)).is_ok() {
                return Ok(server);
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        bail!("Gitea did not start within a minute")
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

pub fn reach(roadtest: &str) -> Result<Table> {
    let (port, smtp_port) = (free_port()?, free_port()?);
    let _server = Server::start(port, smtp_port)?;
    let (target, inbox) = (format!("http://127.0.0.1:{port}"), format!("127.0.0.1:{smtp_port}"));
    let consent = "signup,write,load,delete";
    let (usage, folder) = measure::run(&[
        roadtest,
        "drive",
        &target,
        "--allow",
        consent,
        "--smtp-listen",
        &inbox,
        "--out",
        "run",
    ])?;

    let (mut requests, mut reached) = (0, HashSet::new());
    for line in fs::read_to_string(folder.path().join("run/trace.jsonl"))?.lines() {
        let event: Value = serde_json::from_str(line)?;
        if event["event"] == "http"
            && event["request"]["url"].as_str().is_some_and(|url| url.contains("/api/v1"))
        {
            requests += 1;
            if matches!(event["response"]["status"].as_u64(), Some(200..300)) {
                reached.extend(event["operation"].as_str().map(str::to_owned));
            }
        }
    }
    let mut table = Table::new("A whole drive of Gitea");
    let unreached = OPERATIONS.saturating_sub(reached.len());
    table.target(
        format!("Operations with no 2xx, of {OPERATIONS}"),
        unreached as f64,
        OPERATIONS as f64 * 0.6,
    );
    table.target("API requests", f64::from(requests), 999.0);
    table.target("Wall seconds", usage.wall_seconds, 26.0);
    Ok(table)
}

fn free_port() -> Result<u16> {
    Ok(TcpListener::bind("127.0.0.1:0")?.local_addr()?.port())
}
