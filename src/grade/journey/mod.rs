//! The nine checkpoints of an agent's journey, and the level that follows from them.

mod docs;
mod entry;
mod level;
mod money;
mod work;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::level::Level;
pub(crate) use self::work::CoreCapability;
use super::Views;
use crate::trace::{Cause, Seq, Stop};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Checkpoint {
    Docs,
    Signup,
    Verify,
    Credentials,
    FirstCall,
    FirstAction,
    Pay,
    Cancel,
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum MarkState {
    Yes,
    Part,
    /// The product stopped the drive here.
    No,
    NotApplicable,
    /// The drive did not get to try.
    NotReached,
}

/// How the drive fared at one checkpoint.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Mark {
    pub checkpoint: Checkpoint,
    pub state: MarkState,
    pub summary: String,
    pub evidence: Vec<Seq>,
    /// Set when the drive stopped here for a reason of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remedy: Option<String>,
}

impl Checkpoint {
    fn mark(
        self,
        state: MarkState,
        summary: impl Into<String>,
        evidence: impl IntoIterator<Item = Seq>,
    ) -> Mark {
        let (summary, evidence) = (summary.into(), evidence.into_iter().collect());
        Mark { checkpoint: self, state, summary, evidence, cause: None, remedy: None }
    }

    fn not_reached(self, stop: Stop) -> Mark {
        Mark {
            cause: Some(stop.cause),
            remedy: Some(stop.remedy),
            ..self.mark(MarkState::NotReached, stop.reason, [])
        }
    }
}

pub(super) struct Journey {
    pub level: Level,
    pub marks: Vec<Mark>,
    pub capabilities: Vec<CoreCapability>,
}

pub(super) fn retrace(views: &Views<'_>) -> Journey {
    let entry = entry::retrace(views);
    let work = work::retrace(views);
    let money = money::retrace(views);
    let mut marks =
        vec![docs::mark(views), work.first_action.clone(), money.pay.clone(), money.cancel.clone()];
    marks.extend(entry.marks);
    marks.sort_by_key(|mark| mark.checkpoint);

    // After half a drive, what it did not do says nothing about the product.
    let is_partial = !views.trace.start().only.is_empty();
    let cut = views
        .broken_off()
        .or(is_partial.then(|| Stop::new(Cause::NotSelected, "The drive was limited by --only.")));
    if let Some(stop) = &cut {
        for mark in marks.iter_mut().filter(|mark| !matches!(mark.state, MarkState::Yes | MarkState::Part)) {
            *mark = mark.checkpoint.not_reached(stop.clone());
        }
    }
    let mut level = Level::of(entry.standing, &work, &money, &marks);
    level.at_least |= cut.is_some() && level.value < level::TOP;
    Journey { level, marks, capabilities: work.capabilities }
}
