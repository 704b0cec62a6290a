//! `roadtest verify`

use std::fs;
use std::path::PathBuf;

use clap::ValueEnum;
use serde::Serialize;

use super::exit_gate::ExitGate;
use super::{Exit, Failure, output};
use crate::report::review::{ReviewState, SealedReview};
use crate::report::{self, Attestation, Comparison, Format, Ruling, plain};
use crate::trace::{Audit, StoredRun};

const UNSIGNED_GATE: &str =
    "The gate in the reports was ruled after the seal, and the sealing key did not sign it.";

#[derive(clap::Args)]
pub(super) struct Args {
    /// A run folder
    run: PathBuf,
    /// The public key that must have sealed it, as `roadtest keys show` prints it; repeat it if a retest or a review involves others
    #[arg(long, allow_hyphen_values = true)]
    key: Vec<String>,
    /// Print the outcome as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    fn expects(&self, key: &str) -> bool {
        self.key.is_empty() || self.key.iter().any(|wanted| wanted.trim() == key)
    }
}

#[derive(Serialize)]
struct Reviewer {
    auditor: String,
    key: String,
}

#[derive(Default, Serialize)]
struct Outcome {
    verified: bool,
    sealed_by: Option<String>,
    /// The keys that had sealed what a retest carried over.
    carried_from: Vec<String>,
    reviewed_by: Option<Reviewer>,
    /// The reports state a gate with other flags than the default, for which nobody vouches.
    unsigned_gate: bool,
    problems: Vec<String>,
    /// Where today's rules grade the trace otherwise than the signed report.
    regraded: Vec<String>,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let run = StoredRun::for_audit(&args.run);
    let audit = run.audit().map_err(Failure::input)?;
    let mut outcome = Outcome {
        sealed_by: audit.sealed_by.clone(),
        carried_from: audit.carried_from.clone(),
        problems: audit.damage.clone(),
        ..Outcome::default()
    };
    let is_unexpected = |key: &&String| !args.expects(key);
    if audit.sealed_by.is_none() {
        outcome
            .problems
            .push("The trace does not end in a valid seal: events at its end may be missing.".into());
    } else if let Some(key) = audit.sealed_by.iter().find(is_unexpected) {
        outcome.problems.push(format!("It is sealed with {key}, not with the expected key."));
    } else if let Some(key) = audit.carried_from.iter().find(is_unexpected) {
        outcome.problems.push(format!(
            "It carries results over from a run that was sealed with {key}. If you trust that key, add it with --key."
        ));
    }
    if audit.damage.is_empty() {
        check_reports(&StoredRun::open(&args.run).map_err(Failure::input)?, &audit, args, &mut outcome)?;
    }
    outcome.verified = outcome.problems.is_empty();
    output::print(&if args.json { report::json(&outcome) } else { outcome.text(!args.key.is_empty()) })?;
    Ok(if outcome.verified { Exit::Met } else { Exit::NotMet })
}

/// A report must be what the trace and the review give today, or what the sealing key signed.
fn check_reports(run: &StoredRun, audit: &Audit, args: &Args, outcome: &mut Outcome) -> Result<(), Failure> {
    let graded = report::grade(run).map_err(Failure::input)?;
    match SealedReview::read(run, &graded)? {
        ReviewState::Absent => {}
        ReviewState::Unsound(why) => outcome.problems.push(why),
        ReviewState::Sound(sealed) => {
            if !args.expects(&sealed.sealed_by) {
                let key = &sealed.sealed_by;
                outcome.problems.push(format!(
                    "The review is sealed with {key}. If you trust that key, add it with --key."
                ));
            }
            outcome.reviewed_by = Some(Reviewer { auditor: sealed.review.auditor, key: sealed.sealed_by });
        }
    }
    let mut today = ExitGate::default().assess(graded, run)?.assessment;
    let usual = today.gate.clone();
    let stored_gate =
        fs::read(run.folder().join(Format::Json.file_name())).ok().and_then(|it| Ruling::in_report(&it));
    let attestation = Attestation::of(run, audit);
    for &format in Format::value_variants() {
        let name = format.file_name();
        let Ok(stored) = fs::read(run.folder().join(name)) else {
            if Format::ALWAYS.contains(&format) {
                outcome.problems.push(format!("{name} is missing; `roadtest grade` writes it again."));
            }
            continue;
        };
        let mut follows_with = |gate: &Ruling| {
            today.gate = gate.clone();
            format.render(&today, run).map(|rendered| rendered.as_bytes() == stored)
        };
        if attestation.as_ref().is_some_and(|it| it.covers(format, &stored)) || follows_with(&usual)? {
            continue;
        }
        if stored_gate.as_ref().map_or(Ok(false), follows_with)? {
            outcome.unsigned_gate = true;
        } else {
            outcome.problems.push(format!("{name} does not follow from the trace."));
        }
    }
    if outcome.unsigned_gate && !args.key.is_empty() {
        outcome.problems.push(UNSIGNED_GATE.to_owned());
    }
    if let Ok(stored) = report::read(run.folder()) {
        let changes = Comparison::new(&stored, &today.report, false)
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
        let others =
            self.carried_from.iter().filter(|key| self.verified && self.sealed_by.as_ref() != Some(key));
        lines.extend(
            others.map(|key| format!("It carries results over from a run that was sealed with {key}.")),
        );
        if self.verified {
            lines.extend(self.unsigned_gate.then(|| UNSIGNED_GATE.to_owned()));
            lines.extend(
                self.reviewed_by
                    .iter()
                    .map(|it| format!("The review by {} is sealed with {}.", it.auditor, it.key)),
            );
        }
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
