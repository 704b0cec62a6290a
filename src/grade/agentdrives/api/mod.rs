//! API-01 to API-09.

mod bounded_answers;
mod fits_spec;
mod lists;
mod long_jobs;
mod paged_lists;
mod pinned_version;
mod safe_retries;
mod sound_spec;
mod test_mode;
mod writes_return_object;

use crate::grade::Section;

pub(super) const SECTION: Section = Section {
    id: "api",
    title: "API",
    rules: &[
        sound_spec::RULE,
        fits_spec::RULE,
        paged_lists::RULE,
        bounded_answers::RULE,
        writes_return_object::RULE,
        safe_retries::RULE,
        pinned_version::RULE,
        long_jobs::RULE,
        test_mode::RULE,
    ],
};
