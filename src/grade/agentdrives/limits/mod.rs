//! LIM-01 to LIM-04.

mod known_limits;
mod obeyable_limit;
mod plan_gates;
pub(in crate::grade) mod repetition;

use crate::grade::Section;

pub(super) const SECTION: Section = Section {
    id: "limits",
    title: "Limits",
    rules: &[obeyable_limit::RULE, known_limits::RULE, plan_gates::RULE, repetition::RULE],
};
