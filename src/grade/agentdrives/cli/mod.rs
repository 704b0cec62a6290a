//! CLI-01 to CLI-03.

use crate::grade::{Class, Rule, Section};

pub(super) const SECTION: Section = Section {
    id: "cli",
    title: "CLI and SDKs",
    rules: &[
        Rule::pending("CLI-01", Class::Recommended, "The CLI runs unattended"),
        Rule::pending("CLI-02", Class::Recommended, "The CLI takes a token"),
        Rule::pending("CLI-03", Class::Advanced, "SDKs are typed and current"),
    ],
};
