//! DOCS-01 to DOCS-11.

use crate::grade::{Class, Rule, Section};

pub(super) const SECTION: Section = Section {
    id: "docs",
    title: "Docs",
    rules: &[
        Rule::pending("DOCS-01", Class::Core, "The quickstart reaches a working call"),
        Rule::pending("DOCS-02", Class::Core, "Credentials are documented for programs"),
        Rule::pending("DOCS-03", Class::Recommended, "Error codes are documented"),
        Rule::pending("DOCS-04", Class::Core, "Core work is documented"),
        Rule::pending("DOCS-05", Class::Recommended, "Examples run"),
        Rule::pending("DOCS-06", Class::Core, "Documented answers are true"),
        Rule::pending("DOCS-07", Class::Recommended, "Nothing is undocumented"),
        Rule::pending("DOCS-08", Class::Recommended, "Pages are small and need no script"),
        Rule::pending("DOCS-09", Class::Recommended, "Changes carry dates"),
        Rule::pending("DOCS-10", Class::Advanced, "Agents have a guide of their own"),
        Rule::pending("DOCS-11", Class::Recommended, "The docs can be navigated"),
    ],
};
