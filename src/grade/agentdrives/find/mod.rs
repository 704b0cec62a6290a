//! FIND-01 to FIND-06.

mod findable_mcp;
mod findable_spec;
mod llms_txt;
mod markdown_twins;
mod open_to_agents;
mod readable_prices;

use crate::grade::Section;

pub(super) const SECTION: Section = Section {
    id: "find",
    title: "Find",
    rules: &[
        open_to_agents::RULE,
        llms_txt::RULE,
        markdown_twins::RULE,
        findable_spec::RULE,
        findable_mcp::RULE,
        readable_prices::RULE,
    ],
};
