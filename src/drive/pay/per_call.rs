//! Pay per call: ask what the priced calls cost, pay on each rail, and retry a payment.

use std::collections::BTreeSet;

use http::Method;

use super::cheapest;
use crate::drive::Session;
use crate::drive::api::{
    Draft, danger_of_making, is_harmless_read, learn_from, list_capability, planned_draft, spec_of,
};
use crate::drive::scenario::Need;
use crate::formats::billing::{is_own_billing, published_offers};
use crate::formats::openapi::{Operation, path_variables};
use crate::formats::payment::{Offer, Rail};
use crate::formats::prose::pattern;
use crate::formats::words::singular;
use crate::trace::{CapabilitySource, Exchange, Halt, Kind, Purpose, Seq, Stop, Thing, Way, WayIn};
use crate::wire::{Call, Credential, Effect, random};

const MEASURES: &[&str] = &["PAY-02", "PAY-04"];
const MOST_ASKED: usize = 12;
const MOST_CAPABILITIES: usize = 5;

/// A call that answered with offers.
struct Priced {
    draft: Draft,
    credential: Option<Credential>,
    challenge: Exchange,
}

pub(crate) async fn pay_per_call(session: &Session) -> Result<(), Stop> {
    let mut priced = Vec::new();
    for draft in candidates(session) {
        match async { ask_price(session, draft?).await }.await {
            Ok(found) => priced.extend(found),
            Err(stop) => session.skip(MEASURES, stop),
        }
    }
    // A paid read leaves nothing behind.
    priced.sort_by_key(|call| call.draft.method != Method::GET);
    let is_the_work = session.known.api.capabilities().is_empty();
    let mut unpaid_rails: BTreeSet<Rail> =
        priced.iter().flat_map(|call| call.challenge.offers()).map(|it| it.rail).collect();
    let mut first = None;

    for (index, call) in priced.iter().enumerate() {
        let capability = (is_the_work && index < MOST_CAPABILITIES).then(|| call.challenge.operation_label());
        if let Some(name) = &capability {
            list_capability(session, name, CapabilitySource::Api, false);
        }
        let offers = call.challenge.offers();
        let offered: BTreeSet<Rail> = offers.iter().map(|offer| offer.rail).collect();
        // Where two rails share a call, a later call may be the only chance for one of them.
        let is_last_read = priced.get(index + 1).is_none_or(|next| next.draft.method != Method::GET);
        let mut rails: Vec<_> = offered.intersection(&unpaid_rails).map(|rail| Some(*rail)).collect();
        rails.truncate(if is_last_read { usize::MAX } else { 1 });
        if rails.is_empty() && capability.is_some() {
            rails.push(None);
        }
        for rail in rails {
            unpaid_rails.retain(|unpaid| Some(*unpaid) != rail);
            let on_rail = offers.iter().filter(|offer| rail.is_none_or(|rail| offer.rail == rail));
            let paid = async {
                let offer = cheapest(session, on_rail, call.credential.as_ref())?;
                call.pay(session, offer, capability.as_deref(), rail.is_some()).await
            };
            let paid = paid.await.inspect_err(|stop| session.skip(MEASURES, stop.clone()));
            if call.credential.is_none()
                && !matches!(&first, Some((_, Ok(answer))) if Exchange::worked(answer))
            {
                first = Some((call.challenge.seq, paid));
            }
        }
    }
    // A way that the drive could not take matters only if it found no other.
    if let Some((offered, paid)) = first.filter(|(_, paid)| paid.is_ok() || !session.has(Need::Credential)) {
        record_way_in(session, offered, paid);
    }
    Ok(())
}

/// The operations that the spec prices, or else the addresses that answered 402 while the site was read.
fn candidates(session: &Session) -> Vec<Result<Draft, Stop>> {
    let (site, spec) = (session.site(), spec_of(session));
    let rails = pattern!(r"\b(x402|mpp|machine payments?)\b");
    let names_a_rail = site.pages().any(|(_, page)| rails.is_match(&page.text));
    let is_priced = |it: &&Operation| {
        let refusal = it.responses.iter().find(|response| response.status == "402");
        !published_offers(it).is_empty()
            || refusal.is_some_and(|refusal| names_a_rail || rails.is_match(&refusal.description))
    };
    let operations =
        spec.iter().flat_map(|spec| spec.operations()).filter(is_priced).filter(|it| is_safe_to_try(it));
    let drafts: Vec<_> =
        operations.map(|operation| planned_draft(session, operation)).take(MOST_ASKED).collect();
    if !drafts.is_empty() {
        return drafts;
    }
    let met = site
        .all()
        .iter()
        .filter_map(|document| document.exchange())
        .filter(|answer| !answer.offers().is_empty());
    let addresses: BTreeSet<_> = met.map(|answer| answer.request.url.clone()).collect();
    addresses.into_iter().take(MOST_CAPABILITIES).map(|url| Ok(Draft::bare(Method::GET, url, None))).collect()
}

/// The call may turn out to be free, so it has to be one that the drive would make anyway.
fn is_safe_to_try(operation: &Operation) -> bool {
    let noun = singular(operation.path.rsplit('/').next().unwrap_or_default());
    let makes_safely = operation.method == "POST"
        && danger_of_making(&noun, operation).is_none()
        && !is_destructive(&operation.path);
    !is_own_billing(operation)
        && path_variables(&operation.path).is_empty()
        && (is_harmless_read(operation) || makes_safely)
}

fn is_destructive(path: &str) -> bool {
    crate::drive::api::path_acts(path.trim_end_matches("generate").trim_end_matches("create"))
}

/// Without a credential first. A read that wants one before it names its price is asked again with it.
async fn ask_price(session: &Session, draft: Draft) -> Result<Option<Priced>, Stop> {
    let mut credential = None;
    let mut challenge = send(session, &draft, async |call| Ok(call.purpose(Purpose::AskPrice))).await?;
    if challenge.refuses_credential()
        && draft.method == Method::GET
        && let Some(held) = session.known.credential.get()
    {
        challenge =
            send(session, &draft, async |call| Ok(call.purpose(Purpose::AskPrice).credential(&held))).await?;
        credential = Some(held);
    }
    Ok((!challenge.offers().is_empty()).then_some(Priced { draft, credential, challenge }))
}

/// Sends the draft as `dress` completes it. A POST may make something, so it is in the ledger.
async fn send(
    session: &Session,
    draft: &Draft,
    dress: impl AsyncFnOnce(Call) -> Result<Call, Stop>,
) -> Result<Exchange, Stop> {
    let gate = &session.gate;
    if draft.method == Method::GET {
        return gate.send(dress(draft.call(Purpose::Pay, Effect::Read)?).await?).await;
    }
    let entry = gate.intend(Thing::Object, &format!("result of POST {}", draft.url()?.path()))?;
    let answer =
        async { gate.send(dress(draft.call(Purpose::Pay, Effect::Make(entry))?).await?).await }.await;
    match &answer {
        Ok(answer) if answer.worked() => {
            gate.ledger().made(entry, Vec::new(), None)?;
            // What a paid call made belongs to the wallet, and no credential of the drive's can remove it.
            if answer.why.purpose == Purpose::AskPrice {
                learn_from(session, &draft.call(Purpose::Create, Effect::Make(entry))?, answer)?;
            }
        }
        Ok(answer) if answer.inconclusive().is_some() => {}
        _ => gate.ledger().not_made(entry)?,
    }
    answer
}

impl Priced {
    async fn pay(
        &self,
        session: &Session,
        offer: &Offer,
        capability: Option<&str>,
        retry: bool,
    ) -> Result<Exchange, Stop> {
        let payment_id = format!("pay_{}", random::hex::<16>());
        let sign = async |call: Call| {
            let call = call.credential(self.credential.as_ref()).control(self.challenge.seq);
            session.gate.with_payment(call, offer, self.challenge.seq, &payment_id).await
        };
        let mut header = None;
        let paid = send(session, &self.draft, async |mut call| {
            call.why.capability = capability.map(String::from);
            let call = sign(call).await?;
            header =
                call.headers.get(offer.header_name()).and_then(|value| value.to_str().ok()).map(String::from);
            Ok(call)
        })
        .await?;
        let Some(header) = header.filter(|_| retry && paid.worked()) else { return Ok(paid) };

        // A server that takes a payment identifier promises to know the payment even under a new signature.
        let retried = send(session, &self.draft, async |call| {
            let call = match offer.takes_payment_id() {
                true => sign(call).await?,
                false => call
                    .credential(self.credential.as_ref())
                    .no_redirects()
                    .header(offer.header_name(), &header),
            };
            Ok(call.purpose(Purpose::RetryPayment).control(paid.seq))
        });
        if let Err(stop) = retried.await {
            session.skip(&["PAY-04"], stop);
        }
        Ok(paid)
    }
}

fn record_way_in(session: &Session, offered: Seq, paid: Result<Exchange, Stop>) {
    let steps = std::iter::once(offered).chain(paid.as_ref().ok().map(|answer| answer.seq)).collect();
    let (proof, halt) = match paid {
        Ok(answer) if answer.worked() => (Some(answer.seq), None),
        Ok(answer) => {
            let refused =
                || Halt::Fault { reason: "it refused a valid payment".into(), evidence: answer.seq };
            (None, Some(answer.payment_doubt().map_or_else(refused, Halt::Drive)))
        }
        Err(stop) => (None, Some(Halt::Drive(stop))),
    };
    let way = WayIn { steps, proof, halt, ..WayIn::new(Way::PayPerCall, offered) };
    session.gate.record(Kind::WayIn(way.into()));
}
