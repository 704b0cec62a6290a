//! Work on an HTTP API: the planner, and the probes of errors and limits.

mod draft;
mod repair;

pub(crate) use self::draft::Draft;
#[allow(unused_imports)]
pub(crate) use self::repair::send_repairing;
