//! `roadtest diff`

use std::path::PathBuf;

use super::{Exit, Failure, output};
use crate::report::{self, Comparison, Shift};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The earlier run, or its report.json
    before: PathBuf,
    /// The later one
    after: PathBuf,
    /// Compare the strict verdicts
    #[arg(long)]
    strict: bool,
    /// Print the changes as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let [before, after] = [&args.before, &args.after].map(|run| report::read(run).map_err(Failure::input));
    let comparison = Comparison::new(&before?, &after?, args.strict);
    let mut page = output::terminal();
    page.comparison(&comparison);
    output::print(&if args.json { report::json(&comparison) } else { page.text })?;
    Ok(if comparison.with(Shift::Regressed).next().is_some() { Exit::NotMet } else { Exit::Met })
}
