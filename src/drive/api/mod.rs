//! Work on an HTTP API: the planner, and the probes of errors and limits.

mod burst;
mod credentials;
mod draft;
mod graphql;
mod jobs;
mod lifecycle;
mod object;
mod planner;
mod provoke;
mod reads;
mod repair;
mod resources;
mod retries;
mod risk;
mod routes;
mod test_mode;
mod work;
mod written;

pub(super) use self::burst::burst;
pub(super) use self::credentials::misuse_credentials;
pub(super) use self::draft::Draft;
pub(super) use self::graphql::find_graphql;
pub(super) use self::jobs::follow_job;
pub(super) use self::planner::{ApiKnowledge, list_capability, planned_draft, spec_of};
pub(super) use self::provoke::provoke_errors;
pub(super) use self::reads::call_safe_reads;
pub(super) use self::repair::{refusal, send_repairing};
pub(super) use self::retries::{retry_creates, with_new_key};
pub(super) use self::risk::is_harmless_read;
pub(crate) use self::risk::{PLUMBING, danger_by_words};
pub(super) use self::test_mode::try_test_mode;
pub(super) use self::work::{RUNS, do_core_work, repeat_core_work};
pub(super) use self::written::learn_from;
