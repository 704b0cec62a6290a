//! One planned drive, from its first request to its signed reports.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;
use tokio_util::sync::CancellationToken;

use super::{Exit, Failure};
use crate::drive::{self, Plan, Progress};
use crate::grade::Report;
use crate::report::{self, Attestation, Format};
use crate::trace::StoredRun;
use crate::wire::identity::Key;

pub(crate) async fn perform(
    mut plan: Plan,
    folder: &Path,
    formats: &[Format],
    watch: &dyn Fn(Progress<'_>),
    interrupt: &CancellationToken,
) -> Result<Report, Failure> {
    plan.drive.inbox.bind()?;
    let key = Key::load()?;
    let head = drive::run(&plan, &key, folder, watch, interrupt).await?;
    let run = StoredRun::open(folder)?;
    let report = report::grade(&run)?;
    report::write(&report, &run, formats, folder)?;
    Attestation::write(folder, &head, key.signing_key()).context("cannot sign the reports")?;
    Ok(report)
}

/// A product's name as a folder's.
pub(super) fn slug(product: &str) -> String {
    let name = product.to_lowercase().replace(|letter: char| !letter.is_alphanumeric() && letter != '.', "-");
    Some(name.trim_matches(['.', '-'])).filter(|name| !name.is_empty()).unwrap_or("product").to_owned()
}

pub(super) fn default_folder(product: &str) -> PathBuf {
    Path::new("reports")
        .join(slug(product))
        .join(jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%.3fZ").to_string())
}

/// The first Ctrl-C or SIGTERM lets the drive tidy up and report; the second ends it at once.
pub(super) fn on_interrupt() -> CancellationToken {
    let interrupt = CancellationToken::new();
    let trigger = interrupt.clone();
    tokio::spawn(async move {
        stop_signal().await;
        eprintln!("Interrupted: removing what the drive made. Press Ctrl-C again to leave it.");
        trigger.cancel();
        stop_signal().await;
        std::process::exit(Exit::Interrupted as i32);
    });
    interrupt
}

pub(super) async fn stop_signal() {
    #[cfg(unix)]
    if let Ok(mut terminate) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
        return tokio::select! {
            _ = terminate.recv() => (),
            _ = tokio::signal::ctrl_c() => (),
        };
    }
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}

/// What `--dry-run` prints.
pub(super) fn describe(plan: &Plan) -> String {
    let drive = &plan.drive;
    let consent: Vec<_> = drive.allow.iter().map(ToString::to_string).collect();
    let consent = if consent.is_empty() { "none, so it only reads".to_owned() } else { consent.join(", ") };
    let mut text = format!(
        "Plan for {} ({})\nConsent: {consent}\nAttempts: {}\n\n",
        drive.product(),
        drive.target.0,
        drive.repeat.attempts
    );
    for scenario in plan.scenarios() {
        let skip = plan
            .lacks_consent(scenario)
            .map(|stop| format!(" [skipped. {}]", stop.remedy))
            .unwrap_or_default();
        let _ = writeln!(
            text,
            "  {:<7} {:<20} {}{skip}",
            scenario.phase.to_string(),
            scenario.name,
            scenario.about
        );
    }
    for task in &drive.tasks {
        let steps: Vec<_> = task.steps.iter().map(|step| step.name.as_str()).collect();
        let _ =
            write!(text, "\nTask {}: {}", task.name, task.goal.clone().unwrap_or_else(|| steps.join(", ")));
    }
    text + "\nNothing was sent.\n"
}
