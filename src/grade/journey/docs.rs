//! The `docs` checkpoint.

use super::{Checkpoint, Mark};
use crate::grade::Views;
use crate::trace::{Cause, Stop};

pub(super) fn mark(_: &Views<'_>) -> Mark {
    Checkpoint::Docs.not_reached(Stop::new(Cause::NotImplemented, "It is not measured yet."))
}
