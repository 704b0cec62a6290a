//! LEAVE-01 to LEAVE-04.

use crate::grade::{Class, Rule, Section};

pub(super) const SECTION: Section = Section {
    id: "leave",
    title: "Leave",
    rules: &[
        Rule::pending("LEAVE-01", Class::Core, "A plan can be cancelled by API"),
        Rule::pending("LEAVE-02", Class::Recommended, "The account can be deleted by API"),
        Rule::pending("LEAVE-03", Class::Recommended, "Data can be exported"),
        Rule::pending("LEAVE-04", Class::Recommended, "Revoked keys stop working"),
    ],
};
