//! The core work: which capabilities were done and read back, and the `first_action` checkpoint.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Checkpoint, Mark, MarkState};
use crate::grade::Views;
use crate::trace::{Capability, CapabilitySource, Seq, TaskRun, events_of};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct CoreCapability {
    pub name: String,
    pub source: CapabilitySource,
    /// `yes`, `no` if the product kept it from being done, or `not_reached` if the drive did.
    pub state: MarkState,
    pub evidence: Vec<Seq>,
}

pub(super) struct Work {
    pub capabilities: Vec<CoreCapability>,
    pub first_action: Mark,
}

impl Work {
    pub fn reaches(&self, percent: usize) -> bool {
        let done = self.capabilities.iter().filter(|capability| capability.state == MarkState::Yes).count();
        done > 0 && done * 100 >= percent * self.capabilities.len()
    }

    /// Whether work is undone for a reason of the drive's own.
    pub fn is_held_back(&self) -> bool {
        self.capabilities.is_empty()
            || self.capabilities.iter().any(|capability| capability.state == MarkState::NotReached)
    }
}

pub(super) fn retrace(views: &Views<'_>) -> Work {
    let capabilities: Vec<_> = listed(views).iter().map(|listed| assess(views, listed)).collect();
    let first_with = |state| capabilities.iter().find(|capability| capability.state == state);
    let first_action = match (first_with(MarkState::Yes), first_with(MarkState::No)) {
        (Some(done), _) => Checkpoint::FirstAction.mark(
            MarkState::Yes,
            format!("Did and read back: {}.", done.name),
            done.evidence.clone(),
        ),
        (None, Some(failed)) => Checkpoint::FirstAction.mark(
            MarkState::No,
            format!("Could not do: {}.", failed.name),
            failed.evidence.clone(),
        ),
        (None, None) => Checkpoint::FirstAction
            .not_reached(views.why_not("API-05", "The drive found no core work to do.")),
    };
    Work { capabilities, first_action }
}

/// Where the drive could list no core work, it is what a driver found and was seen to do.
fn listed(views: &Views<'_>) -> Vec<Capability> {
    let mut listed: Vec<_> = events_of!(views.trace, Capability).map(|(_, listed)| listed.clone()).collect();
    if listed.is_empty() {
        let found = |(_, run): (Seq, &TaskRun)| Capability {
            name: run.task.clone(),
            source: CapabilitySource::Driver,
            writes: true,
        };
        listed.extend(events_of!(views.trace, TaskRun).map(found));
        listed.dedup_by(|one, other| one.name == other.name);
    }
    listed
}

fn assess(views: &Views<'_>, listed: &Capability) -> CoreCapability {
    let runs: Vec<_> =
        views.runs().into_iter().filter(|run| run.capability == listed.name && run.stop.is_none()).collect();
    let (state, evidence) = match runs.iter().find(|run| run.passed).or(runs.first()) {
        Some(run) => (if run.passed { MarkState::Yes } else { MarkState::No }, run.evidence.clone()),
        None => (MarkState::NotReached, Vec::new()),
    };
    CoreCapability { name: listed.name.clone(), source: listed.source, state, evidence }
}
