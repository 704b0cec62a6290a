//! LIM-01 to LIM-04.

use crate::grade::{Class, Rule, Section};

pub(super) const SECTION: Section = Section {
    id: "limits",
    title: "Limits",
    rules: &[
        Rule::pending("LIM-01", Class::Core, "A rate limit says how long to wait"),
        Rule::pending("LIM-02", Class::Recommended, "Rate limits are visible in advance"),
        Rule::pending("LIM-03", Class::Recommended, "Plan gates name the plan"),
        Rule::pending("LIM-04", Class::Core, "Core work is repeatable"),
    ],
};
