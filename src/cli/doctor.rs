//! `roadtest doctor`

use super::{Exit, Failure, output};
use crate::report::plain;
use crate::wire::identity::Key;
use crate::wire::{diagnose, state};

/// Exits with 1 if a drive here would leave something unmeasured.
pub(super) async fn run() -> Result<Exit, Failure> {
    let writable = |folder: std::path::PathBuf| {
        state::make_private(&folder)?;
        tempfile::tempfile_in(&folder).map(|_| folder.display().to_string())
    };
    let checks = [
        (
            "State folder",
            state::folder().and_then(writable).map_err(|error| error.to_string()),
            "No drive can start. Set XDG_STATE_HOME to a writable folder.",
        ),
        (
            "Signing key",
            Key::load().map(|key| key.public()).map_err(|error| format!("{error:#}")),
            "No drive can start. Mend or remove the key, and a new one is made.",
        ),
        (
            "Browser",
            diagnose::chromium().await,
            "WebMCP, sign-up forms and scripted pages are not measured. Run `apt-get install chromium`, or set ROADTEST_CHROMIUM.",
        ),
        (
            "Sandbox",
            diagnose::sandbox().await,
            "CLIs and code examples are not run. Run `apt-get install bubblewrap`, and allow user namespaces.",
        ),
    ];
    for (name, outcome, consequence) in &checks {
        output::print(&match outcome {
            Ok(found) => format!("ok       {name}: {}\n", plain(found)),
            Err(problem) => format!("missing  {name}: {}. {consequence}\n", plain(problem)),
        })?;
    }
    Ok(if checks.iter().all(|(_, outcome, _)| outcome.is_ok()) { Exit::Met } else { Exit::NotMet })
}
