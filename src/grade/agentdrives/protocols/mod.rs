//! PROTO-01 to PROTO-04.

mod agent_card;
mod signed_agents;
mod skills_index;
mod webmcp;

use crate::grade::Section;

pub(super) const SECTION: Section = Section {
    id: "protocols",
    title: "Agent protocols",
    rules: &[agent_card::RULE, webmcp::RULE, signed_agents::RULE, skills_index::RULE],
};
