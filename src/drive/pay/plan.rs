//! Buys the cheapest paid plan for the drive's own account, retries the purchase, and cancels the plan again.

use serde_json::Value;

use super::{cheapest, own_credential, read, read_call, routes};
use crate::drive::Session;
use crate::drive::act::{is_harmless_read, purchase};
use crate::drive::api::{planned_draft, with_new_key};
use crate::drive::surface::{Draft, fresh_values, server_for, spec_of};
use crate::formats::openapi::{Operation, Spec, path_variables};
use crate::formats::schema::Field;
use crate::lexicon::billing::{self, Billing, Plan};
use crate::lexicon::fields;
use crate::trace::{Cause, EntryId, Exchange, Purpose, Seq, Stop};
use crate::wire::ledger::StoredCall;
use crate::wire::{Call, Credential, Effect, random};

const MOST_GATES: usize = 3;

struct Buyer<'s> {
    session: &'s Session,
    spec: &'s Spec,
    operation: &'s Operation,
    credential: Credential,
    /// The plan, and the answer that listed it.
    plan: Option<(Plan, Seq)>,
}

pub(crate) async fn buy_plan(session: &Session) -> Result<(), Stop> {
    let Some(spec) = spec_of(session) else { return Ok(()) };
    let Some(operation) = routes(&spec, Billing::Buy).first().copied() else { return Ok(()) };
    session.gate.may_pay()?;
    let credential = own_credential(session)?;
    let gates = meet_gates(session, &spec).await;

    let buyer =
        Buyer { session, spec: &spec, operation, credential, plan: cheapest_plan(session, &spec).await };
    if buyer.buy().await? {
        for (operation, refusal) in gates {
            session.gate.send(read_call(session, operation, Purpose::PassPlanGate)?.control(refusal)).await?;
        }
    }
    Ok(())
}

/// The reads that say they need a paid plan and were refused, each with its refusal.
async fn meet_gates<'s>(session: &Session, spec: &'s Spec) -> Vec<(&'s Operation, Seq)> {
    let gated = spec
        .operations()
        .iter()
        .filter(|it| billing::needs_plan(it) && is_harmless_read(it) && path_variables(&it.path).is_empty());
    let mut met = Vec::new();
    for operation in gated.take(MOST_GATES) {
        let answer = read(session, operation, Purpose::Read).await.ok();
        met.extend(
            answer
                .filter(|it| matches!(it.status(), Some(402 | 403)))
                .map(|refusal| (operation, refusal.seq)),
        );
    }
    met
}

async fn cheapest_plan(session: &Session, spec: &Spec) -> Option<(Plan, Seq)> {
    let answer = read(session, routes(spec, Billing::ListPlans).first()?, Purpose::ListPlans).await.ok()?;
    Some((billing::cheapest_paid_plan(answer.result()?)?, answer.seq))
}

impl Buyer<'_> {
    /// Whether the plan was bought.
    async fn buy(&self) -> Result<bool, Stop> {
        let draft = self.draft()?;
        let mut sent = None;
        let order = async |entry| {
            let (call, answer) = self.order_and_pay(&draft, entry).await?;
            sent = Some(call);
            Ok(answer)
        };
        let (answer, is_bought) = purchase(self.session, None, order, |id| self.cancellation(id)).await?;
        if !is_bought {
            return Ok(false);
        }
        let Some(call) = sent else { return Ok(false) };
        if let Err(stop) = self.retry(call, &answer).await {
            self.session.skip(&["PAY-04"], stop);
        }
        Ok(true)
    }

    fn draft(&self) -> Result<Draft, Stop> {
        let name_the_plan = |field: &Field| {
            let names_it = fields::names_plan(field.name) && field.shape.property_names().is_empty();
            if !names_it {
                return None;
            }
            let id = &self.plan.as_ref()?.0.id;
            let choices = field.shape.choices();
            (choices.is_empty() || choices.contains(&id)).then(|| id.clone())
        };
        let server = server_for(self.session, self.operation)?;
        Ok(Draft::of(self.operation, server, &mut fresh_values().choosing(&name_the_plan)))
    }

    /// The last call of the purchase, with its answer.
    async fn order_and_pay(&self, draft: &Draft, entry: EntryId) -> Result<(Call, Exchange), Stop> {
        let gate = &self.session.gate;
        let new_call = |purpose| {
            let call = draft.call(purpose, Effect::Make(entry))?.credential(&self.credential);
            Ok::<_, Stop>(with_new_key(call, Some(self.operation)))
        };
        let call = new_call(Purpose::BuyPlan)?;
        let answer = self.order(call.clone()).await?;
        let offers = answer.offers();
        if offers.is_empty() {
            return Ok((call, answer));
        }
        let offer = cheapest(self.session, &offers, Some(&self.credential))?;
        let payment_id = format!("pay_{}", random::hex::<16>());
        let call = gate
            .with_payment(new_call(Purpose::Pay)?.control(answer.seq), offer, answer.seq, &payment_id)
            .await?;
        Ok((call.clone(), gate.send(call).await?))
    }

    /// An order may be billed to the account at once, so the ceiling needs the price of just what is ordered.
    async fn order(&self, call: Call) -> Result<Exchange, Stop> {
        let asks_first = !billing::published_offers(self.operation).is_empty();
        match self.plan.as_ref().filter(|(plan, _)| orders_one(plan, &call)) {
            Some((plan, listed_in)) => self.session.gate.purchase(call, plan.price, *listed_in).await,
            None if asks_first => self.session.gate.send(call.no_redirects()).await,
            None => {
                let reason = format!(
                    "Nothing states what {} would cost, so the ceiling could not hold.",
                    self.operation.label()
                );
                Err(Stop::new(Cause::Unsafe, reason)
                    .with_remedy("List the plans with their prices in the API."))
            }
        }
    }

    /// Sends the very same call again. Without a payment or a promise of idempotency, that would be a second order.
    async fn retry(&self, call: Call, first: &Exchange) -> Result<(), Stop> {
        let is_signed = first.why.purpose == Purpose::Pay;
        if !is_signed && !self.session.site().promises_idempotency(self.operation) {
            return Ok(());
        }
        let order = async |entry| {
            let call = call.purpose(Purpose::RetryPayment).control(first.seq).effect(Effect::Make(entry));
            if is_signed { self.session.gate.send(call).await } else { self.order(call).await }
        };
        purchase(self.session, Some(first), order, |id| self.cancellation(id)).await.map(drop)
    }

    /// The call that cancels the plan with this id.
    fn cancellation(&self, id: Option<&str>) -> Option<StoredCall> {
        routes(self.spec, Billing::Cancel).iter().find_map(|operation| {
            let mut draft = planned_draft(self.session, operation).ok()?;
            let last = path_variables(&operation.path).pop().zip(id);
            draft.path.extend(last.map(|(name, id)| (name.to_owned(), id.to_owned())));
            Some(StoredCall::of(
                &draft.call(Purpose::CancelPlan, Effect::Read).ok()?.credential(&self.credential),
            ))
        })
    }
}

/// Whether the body names `plan`, and asks for no more than one of anything.
fn orders_one(plan: &Plan, call: &Call) -> bool {
    let body: Value = serde_json::from_slice(&call.body).unwrap_or_default();
    let values = || crate::formats::text::data::walk(&body).map(|(_, value)| value);
    values().any(|value| *value == plan.id)
        && values().all(|value| *value == plan.id || value.as_f64().is_none_or(|number| number <= 1.0))
}
