//! The ledger's side of buying a plan and cancelling it.

use crate::drive::Session;
use crate::formats::record::Record;
use crate::formats::text::data::plain_text;
use crate::lexicon::billing::Purchase;
use crate::trace::{EntryId, Exchange, Purpose, Stop, Thing};
use crate::wire::ledger::LedgerWriter;
use crate::wire::ledger::StoredCall;

/// Sends an order under a ledger entry, and says whether a further plan was bought by it. `first` is the answer
/// to an order that this one repeats, and `cancellation` builds the call that ends the plan with a given id.
pub(crate) async fn purchase(
    session: &Session,
    first: Option<&Exchange>,
    order: impl AsyncFnOnce(EntryId) -> Result<Exchange, Stop>,
    cancellation: impl FnOnce(Option<&str>) -> Option<StoredCall>,
) -> Result<(Exchange, bool), Stop> {
    let ledger = LedgerWriter::of(&session.gate);
    let entry = LedgerWriter::of(&session.gate).intend(Thing::Subscription, "plan")?;
    let answer = order(entry).await.or_else(|stop| ledger.not_made(entry).and(Err(stop)))?;
    let id = id_in(&answer);
    let is_bought = answer.purchase() == Some(Purchase::Done) && first.is_none_or(|first| id_in(first) != id);
    if is_bought {
        ledger.made(entry, Vec::from_iter(id.clone()), cancellation(id.as_deref()))?;
    } else if answer.purchase().is_none() && answer.inconclusive().is_some() {
        ledger.unknown(entry)?;
    } else {
        ledger.not_made(entry)?;
    }
    Ok((answer, is_bought))
}

fn id_in(answer: &Exchange) -> Option<String> {
    Record::in_answer(answer.json()?, "subscription").id().map(plain_text)
}

/// A cancelled plan may be listed until its period ends, so the answer itself has to do.
pub(crate) async fn cancel_plans(session: &Session) -> Result<(), Stop> {
    let ledger = LedgerWriter::of(&session.gate);
    for plan in ledger.existing(Thing::Subscription) {
        let Some(removal) = plan.removal else { continue };
        if session.gate.send(removal.call(plan.note.entry, Purpose::CancelPlan)?).await?.worked() {
            ledger.removed(plan.note.entry)?;
        }
    }
    Ok(())
}
