//! `roadtest verify`

use std::fs;
use std::path::PathBuf;

use serde::Serialize;

use super::{Exit, Failure, output};
use crate::report::{self, Attestation, Comparison, Format, plain};
use crate::trace::{Audit, StoredRun};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A run folder
    run: PathBuf,
    /// The public key that must have sealed it, as `roadtest keys show` prints it
    #[arg(long, allow_hyphen_values = true)]
    key: Option<String>,
    /// Print the outcome as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Outcome {
    verified: bool,
    sealed_by: Option<String>,
    problems: Vec<String>,
    /// Where today's rules grade the trace otherwise than the signed report.
    regraded: Vec<String>,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let run = StoredRun::for_audit(&args.run);
    let audit = run.audit().map_err(Failure::input)?;
    let mut outcome =
        Outcome { sealed_by: audit.sealed_by.clone(), problems: audit.damage.clone(), ..Outcome::default() };
    match (&audit.sealed_by, &args.key) {
        (None, _) => outcome
            .problems
            .push("The trace does not end in a valid seal: events at its end may be missing.".into()),
        (Some(key), Some(wanted)) if key != wanted.trim() => {
            outcome.problems.push(format!("It is sealed with {key}, not with the expected key."))
        }
        _ => {}
    }
    if audit.damage.is_empty() {
        check_reports(&StoredRun::open(&args.run).map_err(Failure::input)?, &audit, &mut outcome)?;
    }
    outcome.verified = outcome.problems.is_empty();
    output::print(&if args.json { report::json(&outcome) } else { outcome.text(args.key.is_some()) })?;
    Ok(if outcome.verified { Exit::Met } else { Exit::NotMet })
}

/// A report must be what the trace gives today, or what the sealing key signed when it was written.
fn check_reports(run: &StoredRun, audit: &Audit, outcome: &mut Outcome) -> Result<(), Failure> {
    let today = report::grade(run).map_err(Failure::input)?;
    let attestation =
        audit.sealed_by.as_ref().and_then(|key| Attestation::read(run.folder(), &audit.head, key));
    for format in Format::ALWAYS {
        let name = format.file_name();
        let Ok(stored) = fs::read(run.folder().join(name)) else {
            outcome.problems.push(format!("{name} is missing; `roadtest grade` writes it again."));
            continue;
        };
        let is_signed = attestation.as_ref().is_some_and(|attestation| attestation.covers(format, &stored));
        if !is_signed && stored != format.render(&today, run)?.as_bytes() {
            outcome.problems.push(format!("{name} does not follow from the trace."));
        }
    }
    if let Ok(stored) = report::read(run.folder()) {
        let changes = Comparison::new(&stored, &today, false)
            .changes
            .into_iter()
            .filter(|change| change.before != change.after);
        outcome.regraded = changes
            .map(|change| {
                format!("{}: the report says {}, the trace gives {}.", change.id, change.before, change.after)
            })
            .collect();
    }
    Ok(())
}

impl Outcome {
    fn text(&self, is_pinned: bool) -> String {
        let mut lines = self.problems.clone();
        if self.verified && !self.regraded.is_empty() {
            lines.push(
                "The reports are as their author signed them, but this version's rules differ:".to_owned(),
            );
        }
        lines.extend(self.regraded.iter().cloned());
        lines.push(match &self.sealed_by {
            Some(key) if self.verified && is_pinned => {
                format!("Verified: the run is whole, and sealed with the expected key {key}.")
            }
            Some(key) if self.verified => format!(
                "Verified: the run is whole, and sealed with {key}. Pin the auditor's key with --key."
            ),
            _ => "Not verified.".to_owned(),
        });
        lines.iter().map(|line| plain(line) + "\n").collect()
    }
}
