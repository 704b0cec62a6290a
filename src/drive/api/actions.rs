//! Actions on the drive's own objects, such as `POST /notes/{id}/pin`. Each is tried on a spare that is then removed.

use super::{Planner, Resource};
use crate::drive::Session;
use crate::drive::act::Source;
use crate::formats::openapi::Operation;
use crate::formats::text::words::{self, Words};
use crate::lexicon::address::looks_like_id;
use crate::lexicon::danger;
use crate::lexicon::route::{VARIABLE, skeleton};
use crate::trace::{Purpose, Stop};

const MOST_PER_RESOURCE: usize = 12;

pub(crate) async fn call_actions(session: &Session) -> Result<(), Stop> {
    if !session.drive.tasks.is_empty() {
        return Ok(());
    }
    let planner = Planner::new(session);
    for (resource, first) in planner.disposable_objects() {
        let is_wanted = |operation: &&Operation| {
            action_of(resource, operation).is_some_and(|action| {
                planner.may_write(operation, danger::of_action(&action, operation)).is_ok()
            })
        };
        let mut actions: Vec<_> =
            planner.operations().iter().filter(is_wanted).take(MOST_PER_RESOURCE).collect();
        // A DELETE there undoes the action.
        actions.sort_by_key(|action| action.method == "DELETE");
        if actions.is_empty() || resource.delete.is_none() {
            continue;
        }
        let explore = |call: crate::wire::Call| call.purpose(Purpose::Explore);
        let draft = planner.draft_another(resource, &first)?;
        let order = planner.order(resource, &draft, Source::Written);
        let Some(spare) = planner.create(resource, &order, draft, explore).await?.object else { continue };
        for action in actions {
            if let Ok(draft) = planner.aimed(action, &spare) {
                planner.change(&spare, draft, explore).await?;
            }
        }
        planner.discard(spare.entry).await;
    }
    Ok(())
}

/// The one word that a write has below an object's path. A plural there names a collection, and no action.
fn action_of(resource: &Resource, operation: &Operation) -> Option<String> {
    let path = operation.path.replace("}:", "}/");
    let [last] = skeleton(&path).strip_prefix(resource.place.as_slice())?.to_vec().try_into().ok()?;
    let word = Words::of(&path).as_slice().last()?.clone();
    let is_collection = operation.method == "POST" && words::singular(&word) != word;
    let is_action = operation.method != "GET"
        && last != VARIABLE
        && !looks_like_id(&last)
        && !is_collection
        && !resource.is_written_by(operation);
    (resource.is_in_path() && is_action).then_some(last)
}
