//! `roadtest grade`

use std::path::PathBuf;

use super::output::OutputFlags;
use super::{Exit, Failure};
use crate::trace::Trace;

#[derive(clap::Args)]
#[command(mut_arg("out", |out| out.help("The folder to write the reports in [default: RUN]")))]
pub(super) struct Args {
    /// A run folder that a drive wrote
    run: PathBuf,
    #[command(flatten)]
    output: OutputFlags,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let trace = Trace::open(&args.run).map_err(Failure::input)?;
    args.output.conclude(&trace, args.output.out.as_ref().unwrap_or(&args.run))
}
