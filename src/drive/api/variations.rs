//! Further valid calls that reach the corners of a spec: an unknown parent, and the other values of a field.

use super::Planner;
use super::provoke::unknown_like;
use crate::drive::Session;
use crate::drive::surface::Draft;
use crate::formats::openapi::{Operation, path_variables};
use crate::lexicon::account::settled_variables;
use crate::lexicon::fields;
use crate::trace::{Purpose, Stop};
use crate::wire::{Call, Effect};

const MOST_UNKNOWN_IDS: usize = 40;

pub(crate) async fn vary_calls(session: &Session) -> Result<(), Stop> {
    let planner = Planner::new(session);
    planner.read_unknown_ids().await?;
    planner.create_with_other_choices().await
}

impl Planner<'_> {
    /// Only where the spec declares no 404: there the answer cannot be foreseen.
    async fn read_unknown_ids(&self) -> Result<(), Stop> {
        // An API may look an id up before it checks the caller's rights, so denied reads are varied too.
        let worked = self.good_reads().into_iter().map(|read| (read.draft, read.seq));
        let variations =
            worked.chain(self.known().denied_reads.borrow().clone()).filter_map(|(draft, seq)| {
                let operation =
                    draft.operation.as_ref().filter(|operation| operation.response(404).is_none())?;
                let name = path_variables(&operation.path).pop()?;
                let is_choice = settled_variables(operation).iter().any(|(settled, _)| *settled == name);
                let id = draft.path.get(name).filter(|_| !is_choice)?;
                Some((draft.with_id_replaced(id, &unknown_like(id))?, seq))
            });
        let mut asked = std::collections::HashSet::new();
        let is_new = |(draft, _): &(Draft, _)| asked.insert(draft.operation.as_ref().map(Operation::label));
        for (draft, control) in variations.filter(is_new).take(MOST_UNKNOWN_IDS) {
            self.send(self.call(&draft, Purpose::Variation, Effect::Read)?.control(control)).await?;
        }
        Ok(())
    }

    async fn create_with_other_choices(&self) -> Result<(), Stop> {
        for (resource, first) in self.disposable_objects() {
            let mut draft = self.draft_another(resource, &first)?;
            let plain = draft.body.clone();
            for (name, shape) in
                first.sent.body_shape().properties().filter(|(name, _)| fields::is_cosmetic(name))
            {
                if let [_, .., last] = shape.choices()[..] {
                    draft.set_field(&[name], last.clone());
                }
            }
            if draft.body != plain {
                let complete = |call: Call| call.purpose(Purpose::Variation).control(first.created);
                self.create_and_discard(resource, &draft, complete).await?;
            }
        }
        Ok(())
    }
}
