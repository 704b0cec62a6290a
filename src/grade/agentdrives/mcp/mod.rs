//! MCP-01 to MCP-11.

mod core_coverage;
mod current_revision;
mod descriptions;
mod distinct_tools;
mod input_schemas;
mod list_size;
mod names;
mod recoverable_errors;
mod result_size;
mod structured_results;
mod true_hints;

use crate::grade::{Clause, Section, listed};
use crate::trace::Seq;

pub(super) const SECTION: Section = Section {
    id: "mcp",
    title: "MCP",
    rules: &[
        current_revision::RULE,
        core_coverage::RULE,
        names::RULE,
        descriptions::RULE,
        distinct_tools::RULE,
        input_schemas::RULE,
        true_hints::RULE,
        structured_results::RULE,
        result_size::RULE,
        recoverable_errors::RULE,
        list_size::RULE,
    ],
};

/// The standard counts four characters as a token.
fn tokens(text: &str) -> usize {
    text.chars().count() / 4
}

/// A clause that is met if nothing is at fault, and else names what is.
pub(super) fn none_of(text: &str, faults: &[String], evidence: impl IntoIterator<Item = Seq>) -> Clause {
    let clause = Clause::new(text, faults.is_empty(), evidence);
    if faults.is_empty() { clause } else { clause.detail(format!("Not so: {}.", listed(faults))) }
}
