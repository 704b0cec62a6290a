//! The public Rust interface. It is small because it is promised for good.

use std::path::Path;

use tokio_util::sync::CancellationToken;

use crate::cli::ExitGate;
use crate::drive::input::Address;
use crate::drive::{DriveFile, Plan};
use crate::trace::{Consent, StoredRun};
use crate::{cli, report};

/// Why a drive or a grading could not be done. The message names the cause and the next step.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

fn error(cause: impl std::fmt::Display) -> Error {
    Error(format!("{cause:#}"))
}

/// A drive that is ready to run.
pub struct Drive(DriveFile);

impl Drive {
    /// A read-only drive of the product at `url`.
    pub fn from_url(url: &str) -> Result<Self, Error> {
        let address: Address = url.parse().map_err(error)?;
        Ok(Self(DriveFile::of(&address)))
    }

    /// The drive that a drive file describes, with its consent.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        let drive = DriveFile::load(path.as_ref()).map_err(error)?;
        // The sandbox starts the running executable inside itself, which only roadtest's own is fit for.
        if drive.allow.contains(&Consent::Exec) {
            return Err(error("`exec` consent works only from the roadtest command; remove it from `allow`"));
        }
        Ok(Self(drive))
    }

    /// Drives the product and writes the run into `folder`. It blocks, so async code must use `spawn_blocking`.
    pub fn run(self, folder: impl AsRef<Path>) -> Result<Run, Error> {
        let folder = folder.as_ref();
        let drive = || {
            let plan = Plan::new(self.0, Vec::new(), |_| true).map_err(error)?;
            let never = CancellationToken::new();
            cli::block_on(cli::perform(plan, folder, &[], &ExitGate::default(), &|_| (), &never))
                .map(drop)
                .map_err(error)
        };
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new()
                .stack_size(cli::DRIVE_STACK)
                .spawn_scoped(scope, drive)
                .map_err(error)?;
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?;
        Run::open(folder)
    }
}

/// A stored run: a folder with a trace.
pub struct Run(StoredRun);

impl Run {
    /// Opens a run that this or any earlier version wrote.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        StoredRun::open(folder.as_ref()).map(Self).map_err(error)
    }

    /// Grades the trace by this version's rules, offline.
    pub fn grade(&self) -> Result<Report, Error> {
        let outcome = report::grade(&self.0).and_then(|graded| ExitGate::default().assess(graded, &self.0));
        outcome.map(|outcome| Report(outcome.assessment)).map_err(error)
    }
}

/// The outcome of grading a run.
pub struct Report(report::Assessment);

impl Report {
    /// The level, from 0 to 5.
    pub fn level(&self) -> u8 {
        self.0.report.level.value
    }

    /// The verdict on a criterion of the standard, such as `API-06`, spelled as in `report.json`.
    pub fn verdict(&self, criterion: &str) -> Option<String> {
        self.0
            .report
            .criteria()
            .iter()
            .find(|result| result.id == criterion)
            .map(|result| result.verdict.to_string())
    }

    /// The whole of `report.json`.
    pub fn to_json(&self) -> String {
        report::json(&self.0)
    }
}
