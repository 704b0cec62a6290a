//! FIND-01 to FIND-06.

use crate::grade::{Class, Rule, Section};

pub(super) const SECTION: Section = Section {
    id: "find",
    title: "Find",
    rules: &[
        Rule::pending("FIND-01", Class::Core, "Agents are let in to read"),
        Rule::pending("FIND-02", Class::Recommended, "A working llms.txt"),
        Rule::pending("FIND-03", Class::Recommended, "Doc pages come as Markdown"),
        Rule::pending("FIND-04", Class::Core, "The OpenAPI document can be found"),
        Rule::pending("FIND-05", Class::Recommended, "The MCP server can be found"),
        Rule::pending("FIND-06", Class::Recommended, "Prices are in plain text"),
    ],
};
