//! Sends one harmless request with each kind of signature, to see whether the product tells them apart.

use super::reads::TestRead;
use crate::drive::Session;
use crate::trace::{Purpose, Signing, Stop};
use crate::wire::{Call, Effect};

/// Bot rules often differ between the site and the API, so both are asked.
pub(crate) async fn probe_signatures(session: &Session) -> Result<(), Stop> {
    let mut calls = vec![Call::get(session.target().clone(), Purpose::SignatureProbe)];
    if let Some(draft) = session.survey().guarded.first().and_then(TestRead::draft) {
        calls.push(draft.call(Purpose::SignatureProbe, Effect::Read)?);
    }
    for call in calls {
        let valid = session.gate.send(call.clone()).await?;
        for signing in [Signing::Unsigned, Signing::Corrupted, Signing::Expired] {
            session.gate.send(call.clone().signing(signing).control(valid.seq)).await?;
        }
    }
    Ok(())
}
