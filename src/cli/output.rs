//! What becomes of a trace: its reports, and what is printed.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::gate::{GateFlags, Ruling};
use super::{Exit, Failure};
use crate::grade::Report;
use crate::report::{self, Format, Terminal, plain};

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
    pub gate: GateFlags,
}

impl OutputFlags {
    /// Prints the results to stdout and the gate's notes to stderr.
    pub fn show(&self, report: &Report, ruling: &Ruling, folder: &Path) -> Result<Exit, Failure> {
        print(&self.results(report, ruling, folder))?;
        tell(&ruling.notes);
        Ok(ruling.exit)
    }

    /// The same for a command whose stdout carries a protocol.
    pub fn show_on_stderr(&self, report: &Report, ruling: &Ruling, folder: &Path) -> Exit {
        eprint!("{}", self.results(report, ruling, folder));
        tell(&ruling.notes);
        ruling.exit
    }

    fn results(&self, report: &Report, ruling: &Ruling, folder: &Path) -> String {
        let mut page = terminal();
        page.report(report);
        if let Some(comparison) = &ruling.comparison {
            page.comparison(comparison);
        }
        page.text += &format!("\nReport: {}\n", folder.join(Format::Html.file_name()).display());
        if self.json { report::json(report) } else { page.text }
    }
}

pub(super) fn terminal() -> Terminal {
    Terminal::new(io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none())
}

pub(super) fn tell(notes: &[String]) {
    notes.iter().for_each(|note| eprintln!("{}", plain(note)));
}

/// Writes to stdout. A reader that has gone, as `head` does, is no failure.
pub(super) fn print(text: &str) -> anyhow::Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot write to stdout")
        }
        _ => Ok(()),
    }
}
