//! LEAVE-01 to LEAVE-04.

mod cancel_plan;
pub(super) mod delete_account;
mod export;
mod revoke;

use crate::grade::Section;

pub(super) const SECTION: Section = Section {
    id: "leave",
    title: "Leave",
    rules: &[cancel_plan::RULE, delete_account::RULE, export::RULE, revoke::RULE],
};
