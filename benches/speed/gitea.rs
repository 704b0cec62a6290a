//! How much of a large real API a drive reaches from the product's address alone.

use std::collections::HashSet;
use std::fs::{self, File, Permissions};
use std::io::{BufRead, BufReader};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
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
    /// Its data goes into a new folder below `home`.
    fn start(port: u16, smtp_port: u16, home: &Path) -> Result<Self> {
        let installed = Command::new(SCRIPT).arg("install").stdout(Stdio::null()).status().context(SCRIPT)?;
        ensure!(installed.success(), "{SCRIPT} failed; it needs micromamba");
        let mut serve = Command::new(SCRIPT);
        serve.args(["serve", &port.to_string(), &smtp_port.to_string()]).stdout(Stdio::null());
        // As root, the script runs Gitea as another user.
        fs::set_permissions(home, Permissions::from_mode(0o755))?;
        serve.env("TMPDIR", home);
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

pub fn reach(roadtest: &str, schemathesis: &str) -> Result<Table> {
    let (port, smtp_port, home) = (free_port()?, free_port()?, tempfile::tempdir()?);
    let _server = Server::start(port, smtp_port, home.path())?;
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
    let (their_requests, their_reach) =
        by_schemathesis(schemathesis, &target, &token_of_new_user(home.path())?)?;
    table.note(format!(
        "roadtest reached {} operations in {requests} requests. Schemathesis, with a token, reached {their_reach} in {their_requests}.",
        reached.len()
    ));
    Ok(table)
}

/// Schemathesis cannot sign up, so the server's own command makes an account for it.
fn token_of_new_user(home: &Path) -> Result<String> {
    let data = fs::read_dir(home)?.next().context("Gitea made no data folder")??.path();
    let output = Command::new(SCRIPT).arg("token").arg(data).stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "{SCRIPT} made no token");
    Ok(String::from_utf8(output.stdout)?.trim().into())
}

/// How many requests it sends, and how many operations answer one of them with 2xx.
fn by_schemathesis(program: &str, target: &str, token: &str) -> Result<(usize, usize)> {
    let (spec, header) = (format!("{target}/swagger.v1.json"), format!("Authorization: token {token}"));
    let options =
        ["--phases", "examples,coverage", "--report", "ndjson", "--report-ndjson-path", "events.ndjson"];
    let (_, folder) = measure::run(&[&[program, "run", &spec, "--header", &header], &options[..]].concat())?;
    let (mut requests, mut reached) = (0, HashSet::new());
    for line in BufReader::new(File::open(folder.path().join("events.ndjson"))?).lines() {
        let event: Value = serde_json::from_str(&line?)?;
        let recorder = &event["ScenarioFinished"]["recorder"];
        for interaction in recorder["interactions"].as_object().into_iter().flat_map(|all| all.values()) {
            requests += 1;
            if matches!(interaction["response"]["status_code"].as_u64(), Some(200..300)) {
                reached.insert(recorder["label"].to_string());
            }
        }
    }
    ensure!(requests > 0, "Schemathesis did not test Gitea");
    Ok((requests, reached.len()))
}

fn free_port() -> Result<u16> {
    Ok(TcpListener::bind("127.0.0.1:0")?.local_addr()?.port())
}
