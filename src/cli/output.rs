//! What becomes of a trace: its reports, what is printed, and the exit code.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::{Exit, Failure};
use crate::grade::{self, Class, Report, RuleResult, Verdict};
use crate::report;
use crate::trace::{Ending, Trace};

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Results")]
pub(super) struct OutputFlags {
    /// The folder to write in [default: reports/<product>/<time>]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Print report.json instead of the summary
    #[arg(long)]
    pub json: bool,
    /// Which failed results make the exit code 1
    #[arg(long, value_name = "WHAT", default_value = "core")]
    fail_on: FailOn,
    /// Gate on the strict verdicts
    #[arg(long)]
    strict: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum FailOn {
    /// A core criterion fails
    Core,
    /// Any of the standard's criteria fails
    Any,
    Never,
}

impl OutputFlags {
    /// Grades `trace`, writes its reports into `folder`, prints the result and applies the gate.
    pub fn conclude(&self, trace: &Trace, folder: &Path) -> Result<Exit, Failure> {
        let report = grade::grade(trace);
        report::write_all(&report, trace, folder)
            .with_context(|| format!("cannot write the reports in {}", folder.display()))?;
        print(&if self.json {
            report::json(&report)
        } else {
            report::terminal(&report, folder, wants_colour())
        })?;
        Ok(self.exit(&report))
    }

    fn exit(&self, report: &Report) -> Exit {
        let blocks = |result: &RuleResult| {
            let verdict = if self.strict { result.strict_verdict } else { result.verdict };
            verdict == Verdict::Fail
                && (self.fail_on == FailOn::Any
                    || self.fail_on == FailOn::Core && result.class == Class::Core)
        };
        match report.ending {
            Some(Ending::Interrupted) => Exit::Interrupted,
            Some(Ending::Unreachable | Ending::AccessRefused) => Exit::NoResult,
            _ if report.criteria().iter().any(blocks) => Exit::NotMet,
            _ => Exit::Met,
        }
    }
}

pub(super) fn wants_colour() -> bool {
    io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none()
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
