//! One planned drive, from its first request to its signed reports.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use tokio_util::sync::CancellationToken;

use super::exit_gate::{ExitGate, Outcome};
use super::{Failure, output};
use crate::drive::{self, Plan, Progress};
use crate::report::{self, Attestation, Format, plain, review};
use crate::trace::{StoredRun, TRACE_FILE};
use crate::wire::identity::Key;

pub(crate) async fn perform(
    mut plan: Plan,
    folder: &Path,
    formats: &[Format],
    gate: &ExitGate,
    watch: &dyn Fn(Progress<'_>),
    interrupt: &CancellationToken,
) -> Result<Outcome, Failure> {
    report::check_free(folder, formats).map_err(Failure::input)?;
    plan.drive.inbox.bind()?;
    let key = Key::load()?;
    let finished = async {
        let head = drive::run(&plan, &key, folder, watch, interrupt).await?;
        let run = StoredRun::open(folder)?;
        if let Some(earlier) = &plan.earlier {
            review::carry_over(earlier.folder(), folder).context("cannot carry the review over")?;
        }
        let outcome = gate.assess(report::grade(&run)?, &run)?;
        report::write(&outcome.assessment, &run, formats, folder)?;
        Attestation::write(folder, formats, &head, key.signing_key()).context("cannot sign the reports")?;
        Ok(outcome)
    };
    finished.await.map_err(|failure| match failure {
        Failure::Own(error) if !plan.drive.allow.is_empty() && folder.join(TRACE_FILE).exists() => {
            let command = output::cleanup_command(folder);
            Failure::Own(anyhow!(
                "{error:#}\nWhat the drive made may still be there. To remove it, run: {command}"
            ))
        }
        other => other,
    })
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
    text += "\nNothing was sent.";
    text.lines().map(|line| plain(line) + "\n").collect()
}
