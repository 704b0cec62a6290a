//! PAY-01 to PAY-06.

mod free_start;
mod no_person;
mod payment_rail;
mod plan_by_api;
mod safe_payments;
mod spend_control;

use crate::grade::Section;

pub(super) const SECTION: Section = Section {
    id: "pay",
    title: "Pay",
    rules: &[
        free_start::RULE,
        payment_rail::RULE,
        plan_by_api::RULE,
        safe_payments::RULE,
        spend_control::RULE,
        no_person::RULE,
    ],
};
