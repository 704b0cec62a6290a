//! Idempotency: a create is sent again under the same key, as it was and then with a changed body.

use super::Planner;
use crate::drive::Session;
use crate::drive::surface::Draft;
use crate::formats::openapi::{Location, Operation};
use crate::lexicon::fields;
use crate::trace::{Purpose, Stop};
use crate::wire::{Call, random};

const USUAL_HEADER: &str = "Idempotency-Key";

/// Adds an idempotency key, in the header that the operation declares for it or else the usual one.
pub(crate) fn with_new_key(call: Call, operation: Option<&Operation>) -> Call {
    call.header(key_header(operation), &random::uuid())
}

fn key_header(operation: Option<&Operation>) -> &str {
    let mut headers =
        operation.iter().flat_map(|it| &it.parameters).filter(|it| it.location == Location::Header);
    headers
        .find(|header| fields::is_idempotency_key(&header.name))
        .map_or(USUAL_HEADER, |header| &header.name)
}

pub(crate) async fn retry_creates(session: &Session) -> Result<(), Stop> {
    if !session.drive.tasks.is_empty() {
        return Ok(());
    }
    let planner = Planner::new(session);
    for (resource, first) in planner.core_objects() {
        let Some(key) = &first.idempotency_key else { continue };
        let mut changed = match planner.draft_another(resource, &first) {
            Ok(changed) => changed,
            Err(stop) => {
                session.skip(&["API-06"], stop);
                continue;
            }
        };
        changed.path.clone_from(&first.sent.path);
        let is_changed = changed.body != first.sent.body || super::values::vary(&mut changed, &[]);
        let attempts =
            [(Purpose::Retry, Some(&first.sent)), (Purpose::ChangedRetry, is_changed.then_some(&changed))];
        for (purpose, draft) in attempts.into_iter().filter_map(|(purpose, draft)| Some((purpose, draft?))) {
            let complete = |call: Call| {
                call.header(key_header(Some(&resource.create)), key).purpose(purpose).control(first.created)
            };
            let creation = planner.create_and_discard(resource, draft, complete).await?;
            // Without a replay, there is no promise left for a changed body to break.
            if !creation.is_replay {
                break;
            }
        }
    }
    Ok(())
}

/// The key that a create was sent with.
pub(super) fn key_of(sent: &Draft, headers: &http::HeaderMap) -> Option<String> {
    Some(headers.get(key_header(sent.operation.as_ref()))?.to_str().ok()?.to_owned())
}
