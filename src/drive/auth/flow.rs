//! Starts the flow whose id a sign-up or a login needs.

use super::{Account, calls};
use crate::drive::Session;
use crate::drive::surface::Draft;
use crate::lexicon::account::flow;
use crate::trace::{Consent, Purpose};
use crate::wire::Effect;

const MOST_TRIED: usize = 2;

/// Gives `draft` a new flow, if it takes one and a call near it starts one.
pub(crate) async fn start(session: &Session, account: &mut Account, draft: &mut Draft) {
    let Some(operation) = draft.operation.clone() else { return };
    let Some(slot) = flow::slot(&operation) else { return };
    let survey = session.survey();
    for starter in flow::starters(&operation, &survey.operations).into_iter().take(MOST_TRIED) {
        let effect = if starter.method == "GET" { Effect::Read } else { Effect::Needs(Consent::Signup) };
        let mut start = calls::draft(session, account, starter);
        let Ok(answer) = calls::send_open(session, account, &mut start, Purpose::Prepare, effect).await
        else {
            return;
        };
        let id = answer.json().and_then(|body| flow::id_in(body, &slot));
        if let Some(id) = id.filter(|_| answer.worked()) {
            return calls::fill(draft, vec![(slot, id.clone())]);
        }
    }
}
