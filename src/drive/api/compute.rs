//! The core work of an API that stores nothing: calls that work something out from their input.

use super::planner::list_capability;
use super::resources::MAX_CORE;
use super::{Planner, RUNS};
use crate::drive::act::send_repairing;
use crate::drive::surface::{Draft, fresh_values};
use crate::formats::openapi::Operation;
use crate::lexicon::address::noun_of_path;
use crate::lexicon::{danger, effect};
use crate::trace::{CapabilitySource, Consent, Purpose, Stop};
use crate::wire::Effect;

impl Planner<'_> {
    /// Says whether the API has such calls. They are POSTs, so they take `write` consent.
    pub(super) async fn compute(&self) -> bool {
        let is_work = |operation: &&Operation| {
            effect::only_computes(operation)
                && !danger::is_housekeeping(operation)
                && !danger::is_account_operation(&noun_of_path(&operation.path), operation)
        };
        let operations: Vec<_> = self.operations().iter().filter(is_work).take(MAX_CORE).collect();
        for operation in &operations {
            list_capability(self.session, &operation.label(), CapabilitySource::Api, false);
            self.skip_unless(&["API-02", "LIM-04"], self.repeat_computing(operation).await);
        }
        !operations.is_empty()
    }

    async fn repeat_computing(&self, operation: &Operation) -> Result<(), Stop> {
        self.may_write(operation, danger::of_operation(&noun_of_path(&operation.path), operation))?;
        let build = |draft: &Draft| {
            Ok(self.call(draft, Purpose::Read, Effect::Needs(Consent::Write))?.capability(operation.label()))
        };
        let mut draft = self.draft(operation)?;
        let answer = send_repairing(&self.session.gate, &mut draft, &mut fresh_values(), build).await?;
        if answer.worked() {
            for _ in 1..RUNS {
                self.send(build(&draft)?).await?;
            }
        }
        Ok(())
    }
}
