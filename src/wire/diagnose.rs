//! Tries the outside programs that a drive may use. Each check gives what it found, or what is wrong.

use std::process::Stdio;
use std::time::Duration;

use tokio::process::Command;

use super::browser::find_chromium;

const PATIENCE: Duration = Duration::from_secs(20);

pub(crate) async fn chromium() -> Result<String, String> {
    let program = find_chromium().map_err(|error| error.to_string())?;
    output_of(Command::new(program).arg("--version")).await
}

/// bubblewrap can be installed and still be denied the namespaces that it needs.
pub(crate) async fn sandbox() -> Result<String, String> {
    let program = which::which("bwrap").map_err(|_| "bubblewrap is not installed")?;
    output_of(Command::new(&program).args([
        "--unshare-all",
        "--unshare-user",
        "--ro-bind",
        "/",
        "/",
        "true",
    ]))
    .await?;
    output_of(Command::new(&program).arg("--version")).await
}

async fn output_of(command: &mut Command) -> Result<String, String> {
    let running = command.stdin(Stdio::null()).kill_on_drop(true).output();
    let output = tokio::time::timeout(PATIENCE, running).await.map_err(|_| "it did not answer")?;
    let output = output.map_err(|error| error.to_string())?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}
