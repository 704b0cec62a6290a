//! MCP-01 to MCP-11.

use crate::grade::{Class, Rule, Section};

pub(super) const SECTION: Section = Section {
    id: "mcp",
    title: "MCP",
    rules: &[
        Rule::pending("MCP-01", Class::Core, "MCP speaks the current revision"),
        Rule::pending("MCP-02", Class::Core, "Tools cover the core"),
        Rule::pending("MCP-03", Class::Recommended, "Tool names are valid and uniform"),
        Rule::pending("MCP-04", Class::Recommended, "Tool descriptions guide the choice"),
        Rule::pending("MCP-05", Class::Recommended, "Tools can be told apart"),
        Rule::pending("MCP-06", Class::Recommended, "Tool inputs are strictly typed"),
        Rule::pending("MCP-07", Class::Recommended, "Tool hints are set and true"),
        Rule::pending("MCP-08", Class::Recommended, "Tool results are structured"),
        Rule::pending("MCP-09", Class::Recommended, "Tool results are small"),
        Rule::pending("MCP-10", Class::Core, "Tool errors are recoverable"),
        Rule::pending("MCP-11", Class::Advanced, "The tool list is small"),
    ],
};
