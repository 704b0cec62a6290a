//! `roadtest grade`

use std::path::PathBuf;

use anyhow::Context;

use super::exit_gate::ExitGate;
use super::output::{OutputFlags, note};
use super::{Exit, Failure};
use crate::report::review::{ReviewState, SealedReview};
use crate::report::{self, Attestation};
use crate::trace::StoredRun;
use crate::wire::identity::Key;

#[derive(clap::Args)]
#[command(mut_arg("out", |out| out.help("The folder to write the reports in [default: RUN]")))]
pub(super) struct Args {
    /// A run folder that a drive wrote
    run: PathBuf,
    #[command(flatten)]
    output: OutputFlags,
}

pub(super) fn run(Args { run, output }: &Args) -> Result<Exit, Failure> {
    let gate = output.gate.load(None)?;
    let stored = StoredRun::open(run).map_err(Failure::input)?;
    let report = report::grade(&stored).map_err(Failure::input)?;
    let folder = output.out.as_ref().unwrap_or(run);
    report::check_replaceable(&report, &stored, &output.format, folder).map_err(Failure::input)?;
    if let ReviewState::Unsound(why) = SealedReview::read(&stored, &report)? {
        note!("The reports leave the review out: {why}");
    }
    let usual = ExitGate::default().rule_on(&report).ruling;
    let outcome = gate.assess(report, &stored)?;
    report::write(&outcome.assessment, &stored, &output.format, folder)?;
    // Any other gate does not follow from the trace alone, so `verify` needs a signature for it.
    if outcome.assessment.gate != usual
        && report::is_folder_of(&stored, folder)
        && let Ok(key) = Key::load()
    {
        Attestation::renew(&stored, &stored.audit()?, &output.format, key.signing_key())
            .context("cannot sign the reports")?;
    }
    output.show(&outcome, folder)
}
