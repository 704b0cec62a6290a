//! `roadtest explain`

use super::flags::selector;
use super::{Exit, Failure, output};
use crate::grade::rules;
use crate::report::reference;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A criterion, a section or a rule set; without one, every rule is listed
    #[arg(value_parser = selector)]
    id: Option<String>,
    /// Print the whole criteria reference as Markdown
    #[arg(long, conflicts_with = "id")]
    markdown: bool,
}

pub(super) fn run(args: &Args) -> Result<Exit, Failure> {
    output::print(&match &args.id {
        Some(id) => rules()
            .filter(|rule| rule.answers_to(id))
            .map(reference::explanation)
            .collect::<Vec<_>>()
            .join("\n"),
        None if args.markdown => reference::markdown(),
        None => rules()
            .map(|entry| format!("{:<15} {:<25} {}\n", entry.set.id, entry.rule.id, entry.rule.title))
            .collect(),
    })?;
    Ok(Exit::Met)
}
