//! PROTO-01 to PROTO-04.

mod agent_card;
mod skills_index;
mod webmcp;

use crate::grade::{Class, Rule, Section};

pub(super) const SECTION: Section = Section {
    id: "protocols",
    title: "Agent protocols",
    rules: &[
        agent_card::RULE,
        webmcp::RULE,
        Rule::pending("PROTO-03", Class::Advanced, "Signatures are verified"),
        skills_index::RULE,
    ],
};
