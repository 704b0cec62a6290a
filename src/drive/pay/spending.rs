//! Reads what the account has spent and its receipts, and sets a cap on its spending.

use super::{own_credential, read, read_call, routes};
use crate::drive::Session;
use crate::drive::act::send_repairing;
use crate::drive::api::planned_draft;
use crate::drive::surface::{fresh_values, spec_of};
use crate::formats::schema::Kind;
use crate::lexicon::billing::Billing;
use crate::trace::{Consent, Purpose, Stop};
use crate::wire::Effect;

/// High enough not to get in the way of the rest of the drive, and unlikely to be there by chance.
const CAP: u32 = 137;

pub(crate) async fn read_spending(session: &Session) -> Result<(), Stop> {
    let Some(spec) = spec_of(session) else { return Ok(()) };
    for (role, purpose) in
        [(Billing::ReadSpending, Purpose::ReadSpending), (Billing::ListReceipts, Purpose::ListReceipts)]
    {
        if let Some(operation) = routes(&spec, role).first()
            && let Err(stop) = read(session, operation, purpose).await
        {
            session.skip(&["PAY-05"], stop);
        }
    }
    Ok(())
}

pub(crate) async fn cap_spending(session: &Session) -> Result<(), Stop> {
    let Some(spec) = spec_of(session) else { return Ok(()) };
    let Some(setter) = routes(&spec, Billing::SetCap).first().copied() else { return Ok(()) };
    session.gate.require(Consent::Pay)?;
    let credential = own_credential(session)?;

    let mut draft = planned_draft(session, setter)?;
    let is_amount = |kind| matches!(kind, Some(Kind::Integer | Kind::Number));
    let amount = draft
        .body_shape()
        .properties()
        .find(|(_, shape)| is_amount(shape.kind()))
        .map(|(name, _)| name.to_owned());
    let amount = amount.ok_or_else(|| Stop::stuck(format!("{} takes no number to set.", setter.label())))?;
    draft.set_field(&[amount], CAP.into());
    let set = send_repairing(&session.gate, &mut draft, &mut fresh_values(), |draft| {
        Ok(draft.call(Purpose::SetSpendCap, Effect::Needs(Consent::Pay))?.credential(&credential))
    })
    .await?;

    let readers = [Billing::ReadCap, Billing::ReadSpending].into_iter().flat_map(|role| routes(&spec, role));
    if let Some(reader) = readers.min_by_key(|reader| reader.path != setter.path)
        && set.worked()
    {
        session.gate.send(read_call(session, reader, Purpose::ReadSpendCap)?.control(set.seq)).await?;
    }
    Ok(())
}
