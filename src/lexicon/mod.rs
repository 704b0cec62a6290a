//! Every guess about words. A guess may rank what to try, or hold a call back. Only an answer proves anything.

pub(crate) mod account;
pub(crate) mod address;
pub(crate) mod asks;
pub(crate) mod billing;
pub(crate) mod call_names;
pub(crate) mod claims;
pub(crate) mod computing;
pub(crate) mod controls;
pub(crate) mod danger;
pub(crate) mod effect;
pub(crate) mod error_list;
pub(crate) mod fields;
pub(crate) mod first_call;
pub(crate) mod forms;
pub(crate) mod framing;
pub(crate) mod housekeeping;
pub(crate) mod intent;
pub(crate) mod job;
pub(crate) mod key_candidates;
pub(crate) mod key_request;
#[cfg(test)]
mod labelled;
pub(crate) mod mailed;
pub(crate) mod near_misses;
pub(crate) mod prerequisites;
pub(crate) mod route;
pub(crate) mod sign_in_service;
pub(crate) mod signs;
pub(crate) mod site_links;
pub(crate) mod terms;
pub(crate) mod topic;
