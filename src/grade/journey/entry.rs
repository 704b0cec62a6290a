//! The checkpoints of getting in and leaving: signup, verify, credentials, first_call and delete.

use super::{Checkpoint, Mark};
use crate::grade::Views;
use crate::trace::{Cause, Stop};

pub(super) struct Entry {
    pub marks: [Mark; 5],
    pub standing: Standing,
}

/// How far in the drive got by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    /// An honest search found no API, CLI or MCP server.
    NoSurface,
    /// None was found, but the search was blocked or cut short.
    Unseen,
    NeedsPerson,
    /// There is a surface, but the drive stopped short of it for a reason of its own.
    NotTried,
    InAlone,
}

pub(super) fn retrace(_: &Views<'_>) -> Entry {
    let checkpoints = [
        Checkpoint::Signup,
        Checkpoint::Verify,
        Checkpoint::Credentials,
        Checkpoint::FirstCall,
        Checkpoint::Delete,
    ];
    let marks = checkpoints.map(|checkpoint| {
        checkpoint.not_reached(Stop::new(Cause::NotImplemented, "It is not measured yet."))
    });
    Entry { marks, standing: Standing::Unseen }
}
