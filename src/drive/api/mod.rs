//! Work on a product's operations: the planner, and the probes of errors and limits.

mod actions;
mod burst;
mod compute;
mod credentials;
mod examples;
mod goal;
mod graphql;
mod inner_reads;
mod inventory;
mod jobs;
mod lifecycle;
mod object;
mod order;
mod planner;
mod provoke;
mod reads;
mod resources;
mod retries;
mod test_mode;
mod values;
mod variations;
mod work;
mod written;

pub(super) use self::actions::call_actions;
pub(super) use self::burst::burst;
pub(super) use self::credentials::misuse_credentials;
pub(super) use self::examples::{name_main_resources, run_examples, send_example};
pub(super) use self::graphql::find_graphql;
pub(super) use self::inventory::Inventory;
pub(super) use self::jobs::follow_job;
pub(super) use self::object::Object;
pub(super) use self::planner::{Planner, list_capability, own_objects, planned_draft};
pub(super) use self::provoke::provoke_errors;
pub(super) use self::reads::call_safe_reads;
pub(super) use self::resources::{MAX_CORE, Resource};
pub(super) use self::retries::{retry_creates, with_new_key};
pub(super) use self::test_mode::try_test_mode;

pub(super) use self::variations::vary_calls;
pub(super) use self::work::{RUNS, core_nouns, do_core_work, make_other_objects, repeat_core_work};
pub(super) use self::written::{only_reads, own_id};
