//! What becomes of a trace: its reports, and what is printed.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::exit_gate::{ExitGateFlags, Outcome};
use super::{Exit, Failure};
use crate::grade::Report;
use crate::report::{self, Assessment, Format, Terminal};

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Results")]
pub(super) struct OutputFlags {
    /// The folder to write in [default: reports/<product>/<time>]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Further reports to write
    #[arg(long, value_delimiter = ',')]
    pub format: Vec<Format>,
    /// Print report.json instead of the summary
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub gate: ExitGateFlags,
}

impl OutputFlags {
    /// Prints the results to stdout and the gate's notes to stderr.
    pub fn show(&self, outcome: &Outcome, folder: &Path) -> Result<Exit, Failure> {
        print(&self.results(&outcome.assessment, folder))?;
        tell(&outcome.notes);
        tell_of_leftovers(&outcome.assessment.report, folder);
        Ok(outcome.exit)
    }

    /// The same for a command whose stdout carries a protocol.
    pub fn show_on_stderr(&self, outcome: &Outcome, folder: &Path) -> Exit {
        print_on_stderr(&self.results(&outcome.assessment, folder));
        tell(&outcome.notes);
        tell_of_leftovers(&outcome.assessment.report, folder);
        outcome.exit
    }

    fn results(&self, assessment: &Assessment, folder: &Path) -> String {
        let mut page = terminal();
        page.report(assessment);
        if let Some(comparison) = &assessment.gate.comparison {
            page.comparison(comparison);
        }
        page.text += &format!("\nReport: {}\n", folder.join(Format::Html.file_name()).display());
        if self.json { report::json(assessment) } else { page.text }
    }
}

pub(super) fn terminal() -> Terminal {
    Terminal::new(io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none())
}

pub(super) fn tell(notes: &[String]) {
    notes.iter().for_each(|line| note!("{line}"));
}

pub(super) fn tell_of_leftovers(report: &Report, folder: &Path) {
    if report.left_behind().next().is_some() {
        note!("To remove what was left behind, run: {}", cleanup_command(folder));
    }
}

pub(super) fn cleanup_command(folder: &Path) -> String {
    let folder = folder.to_string_lossy();
    format!("roadtest cleanup {}", shlex::try_quote(&folder).unwrap_or_default())
}

/// With stderr gone there is nobody left to tell, and the drive must go on to tidy up.
pub(super) fn print_on_stderr(text: &str) {
    io::stderr().write_all(text.as_bytes()).ok();
}

/// Prints one line of plain text on stderr.
macro_rules! note {
    ($($argument:tt)*) => {
        $crate::cli::output::print_on_stderr(&($crate::report::plain(&format!($($argument)*)) + "\n"))
    };
}
pub(super) use note;

/// Writes to stdout. A reader that has gone, as `head` does, is no failure.
pub(super) fn print(text: &str) -> anyhow::Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot write to stdout")
        }
        _ => Ok(()),
    }
}
