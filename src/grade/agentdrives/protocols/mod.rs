//! PROTO-01 to PROTO-04.

use crate::grade::{Class, Rule, Section};

pub(super) const SECTION: Section = Section {
    id: "protocols",
    title: "Agent protocols",
    rules: &[
        Rule::pending("PROTO-01", Class::Advanced, "The A2A card is sound"),
        Rule::pending("PROTO-02", Class::Advanced, "Pages offer WebMCP tools"),
        Rule::pending("PROTO-03", Class::Advanced, "Signatures are verified"),
        Rule::pending("PROTO-04", Class::Advanced, "A skills index is published"),
    ],
};
