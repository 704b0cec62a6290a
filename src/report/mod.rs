//! Results as plain data, to each format that people and programs read.

mod terminal;

use std::path::Path;
use std::{fs, io};

pub(crate) use self::terminal::{plain, terminal};
use crate::grade::Report;
use crate::trace::Trace;

pub(crate) fn json(report: &Report) -> String {
    serde_json::to_string_pretty(report).expect("a report is plain data") + "\n"
}

/// Writes the reports that every run folder has.
pub(crate) fn write_all(report: &Report, _trace: &Trace, folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    fs::write(folder.join("report.json"), json(report))
}
