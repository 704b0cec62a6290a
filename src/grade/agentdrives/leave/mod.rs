//! LEAVE-01 to LEAVE-04.

pub(super) mod delete_account;
mod export;
mod revoke;

use crate::grade::{Class, Rule, Section};

pub(super) const SECTION: Section = Section {
    id: "leave",
    title: "Leave",
    rules: &[
        Rule::pending("LEAVE-01", Class::Core, "A plan can be cancelled by API"),
        delete_account::RULE,
        export::RULE,
        revoke::RULE,
    ],
};
