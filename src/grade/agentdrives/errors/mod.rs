//! ERR-01 to ERR-07.

use crate::grade::{Class, Rule, Section};

pub(super) const SECTION: Section = Section {
    id: "errors",
    title: "Errors",
    rules: &[
        Rule::pending("ERR-01", Class::Core, "Errors have an error status"),
        Rule::pending("ERR-02", Class::Core, "Errors carry a stable code"),
        Rule::pending("ERR-03", Class::Core, "Errors name the fix"),
        Rule::pending("ERR-04", Class::Recommended, "All invalid fields are reported"),
        Rule::pending("ERR-05", Class::Core, "A refused call can be repaired"),
        Rule::pending("ERR-06", Class::Recommended, "Auth errors differ by cause"),
        Rule::pending("ERR-07", Class::Advanced, "Answers carry a request id"),
    ],
};
