//! ERR-01 to ERR-07.

mod all_problems;
mod auth_errors;
mod error_status;
mod next_step;
mod recovery;
mod request_ids;
mod stable_codes;

use crate::grade::Section;

pub(super) const SECTION: Section = Section {
    id: "errors",
    title: "Errors",
    rules: &[
        error_status::RULE,
        stable_codes::RULE,
        next_step::RULE,
        all_problems::RULE,
        recovery::RULE,
        auth_errors::RULE,
        request_ids::RULE,
    ],
};
