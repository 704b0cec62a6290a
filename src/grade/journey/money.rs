//! The `pay` and `cancel` checkpoints.

use super::{Checkpoint, Mark};
use crate::grade::Views;
use crate::trace::{Cause, Stop};

pub(super) struct Money {
    pub pay: Mark,
    pub cancel: Mark,
    /// It bought a plan or credits, or paid per call for 80% of the core.
    pub paid_its_way: bool,
    pub left_a_plan_running: bool,
}

pub(super) fn retrace(_: &Views<'_>) -> Money {
    let [pay, cancel] = [Checkpoint::Pay, Checkpoint::Cancel].map(|checkpoint| {
        checkpoint.not_reached(Stop::new(Cause::NotImplemented, "It is not measured yet."))
    });
    Money { pay, cancel, paid_its_way: false, left_a_plan_running: false }
}
