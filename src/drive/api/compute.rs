//! The core work of an API that stores nothing: calls that work something out from their input.

use std::collections::HashSet;

use super::planner::list_capability;
use super::resources::MAX_CORE;
use super::{Planner, RUNS};
use crate::drive::act::{note_stored, send_repairing};
use crate::drive::surface::{Draft, fresh_values};
use crate::formats::openapi::Operation;
use crate::lexicon::address::noun_of_path;
use crate::lexicon::housekeeping;
use crate::lexicon::{computing, danger};
use crate::trace::{CapabilitySource, Consent, Purpose, Stop};
use crate::wire::Effect;

impl Planner<'_> {
    /// Says whether the API has such calls. They are POSTs, so they take `write` consent.
    pub(super) async fn compute(&self) -> bool {
        // What can be deleted or changed was stored, whatever its POST says.
        let changed =
            self.operations().iter().filter(|it| matches!(it.method.as_str(), "DELETE" | "PUT" | "PATCH"));
        let stored: HashSet<String> =
            changed.map(|it| noun_of_path(it.path.split(['{', '(']).next().unwrap_or_default())).collect();
        let is_work = |operation: &&Operation| {
            !stored.contains(&noun_of_path(&operation.path))
                && !housekeeping::is_housekeeping(operation)
                && !housekeeping::is_account_operation(&noun_of_path(&operation.path), operation)
        };
        let operations: Vec<_> =
            computing::calls(self.operations()).into_iter().filter(is_work).take(MAX_CORE).collect();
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
        if answer.status() == Some(201) {
            note_stored(self.session, &noun_of_path(&operation.path), &answer)?;
            let reason = format!("{} stored something that the drive cannot read back.", operation.label());
            return Err(Stop::stuck(reason));
        }
        if answer.worked() {
            for _ in 1..RUNS {
                self.send(build(&draft)?).await?;
            }
        }
        Ok(())
    }
}
