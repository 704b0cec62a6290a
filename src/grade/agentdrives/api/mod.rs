//! API-01 to API-09.

use crate::grade::{Class, Rule, Section};

pub(super) const SECTION: Section = Section {
    id: "api",
    title: "API",
    rules: &[
        Rule::pending("API-01", Class::Recommended, "The OpenAPI document is sound"),
        Rule::pending("API-02", Class::Core, "Answers fit the spec"),
        Rule::pending("API-03", Class::Recommended, "Lists are paged"),
        Rule::pending("API-04", Class::Recommended, "Answers are bounded"),
        Rule::pending("API-05", Class::Recommended, "Writes return what was stored"),
        Rule::pending("API-06", Class::Core, "Creates are idempotent"),
        Rule::pending("API-07", Class::Advanced, "The version can be pinned"),
        Rule::pending("API-08", Class::Recommended, "Long jobs report their state"),
        Rule::pending("API-09", Class::Recommended, "The core can be tried safely"),
    ],
};
