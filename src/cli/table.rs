//! `roadtest table`

use std::fs;
use std::path::{Path, PathBuf};

use super::{Exit, Failure, output};
use crate::report;
use crate::report::table::{Format, Table};

/// Deep enough for `reports/<product>/<time>` inside a folder of shards.
const DEEPEST: usize = 4;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Run folders, or folders that hold them, such as the shards of a batch
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,
    #[arg(long, default_value = "csv")]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Give the CSV a row for every run, not only for each product's latest
    #[arg(long)]
    history: bool,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    let (mut table, mut seen) = (Table::default(), std::collections::BTreeSet::new());
    for path in &args.runs {
        let found = reports_in(path, DEEPEST);
        if found.is_empty() {
            return Err(Failure::input(format!(
                "there is no report.json in {}; give run folders",
                path.display()
            )));
        }
        for file in found.into_iter().filter(|file| seen.insert(file.canonicalize().ok())) {
            table.add(&report::read(&file).map_err(Failure::input)?);
        }
    }
    output::print(&table.render(if args.json { Format::Json } else { args.format }, args.history)?)?;
    Ok(Exit::Met)
}

fn reports_in(path: &Path, depth: usize) -> Vec<PathBuf> {
    let own = path.join(report::Format::Json.file_name());
    if let Some(file) = [path, &own].into_iter().find(|file| file.is_file()) {
        return vec![file.to_owned()];
    }
    let entries = fs::read_dir(path).into_iter().flatten().flatten();
    let visible =
        entries.filter(|entry| depth > 0 && !entry.file_name().as_encoded_bytes().starts_with(b"."));
    visible
        .map(|entry| entry.path())
        .filter(|inner| inner.is_dir())
        .flat_map(|inner| reports_in(&inner, depth - 1))
        .collect()
}
