//! `roadtest explain`

use std::path::{Path, PathBuf};

use super::exit_gate::ExitGate;
use super::flags::selector;
use super::{Exit, Failure, output};
use crate::grade::rules;
use crate::report::{self, explanation, reference};
use crate::trace::StoredRun;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A criterion, a section or a rule set; without one, every rule is listed
    #[arg(value_parser = selector)]
    id: Option<String>,
    /// A run folder, to show what that run found and what a pass will need
    run: Option<PathBuf>,
    /// Print the whole criteria reference as Markdown
    #[arg(long, conflicts_with = "id")]
    markdown: bool,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    output::print(&match &args.id {
        Some(id) => explanations(id, args.run.as_deref())?.join("\n"),
        None if args.markdown => reference::markdown(),
        None => rules()
            .map(|entry| format!("{:<15} {:<25} {}\n", entry.set.id, entry.rule.id, entry.rule.title))
            .collect(),
    })?;
    Ok(Exit::Met)
}

fn explanations(id: &str, folder: Option<&Path>) -> Result<Vec<String>, Failure> {
    let chosen = rules().filter(|rule| rule.answers_to(id));
    let Some(folder) = folder else { return Ok(chosen.map(explanation::of_rule).collect()) };
    let run = StoredRun::open(folder).map_err(Failure::input)?;
    let assessment =
        ExitGate::default().assess(report::grade(&run).map_err(Failure::input)?, &run)?.assessment;
    Ok(chosen.map(|rule| explanation::of_result(rule, &assessment, &run)).collect::<anyhow::Result<_>>()?)
}
