//! DOCS-01 to DOCS-11.

mod agent_guide;
mod core_pages;
mod credentials;
mod dated_changes;
mod error_reference;
mod navigation;
mod page_size;
mod quickstart;
mod running_examples;
mod running_programs;
mod true_answers;
mod whole_surface;

use crate::grade::Section;

pub(super) const SECTION: Section = Section {
    id: "docs",
    title: "Docs",
    rules: &[
        quickstart::RULE,
        credentials::RULE,
        error_reference::RULE,
        core_pages::RULE,
        running_examples::RULE,
        true_answers::RULE,
        whole_surface::RULE,
        page_size::RULE,
        dated_changes::RULE,
        agent_guide::RULE,
        navigation::RULE,
    ],
};
