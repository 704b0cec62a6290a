//! What an API says in an answer, beside its data.

pub(crate) mod api_error;
pub(crate) mod challenge;
pub(crate) mod link_header;
pub(crate) mod rate_limit;
