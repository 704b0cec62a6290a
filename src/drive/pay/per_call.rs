//! Pay per call: ask what the priced calls cost, pay on each rail, and retry a payment.

use std::collections::BTreeSet;

use http::Method;

use super::cheapest;
use crate::drive::Session;
use crate::drive::act::{Pending, Source, is_harmless_read};
use crate::drive::api::{Planner, list_capability, planned_draft};
use crate::drive::surface::{Draft, spec_of};
use crate::formats::openapi::{Operation, path_variables};
use crate::formats::payment::Rail;
use crate::formats::text::path::last_segment;
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::singular;
use crate::lexicon::billing::{is_own_billing, published_offers};
use crate::lexicon::{danger, effect};
use crate::trace::{CapabilitySource, Exchange, Halt, Kind, Purpose, Seq, Stop, Way, WayIn};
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
    let core = core_work(session, &priced);
    let mut unpaid: BTreeSet<Rail> = priced.iter().flat_map(Priced::rails).collect();
    let mut way_in = None;

    for (index, call) in priced.iter().enumerate() {
        let capability = Some(call.challenge.operation_label()).filter(|label| core.contains(label));
        // Each rail is paid once, and each core call too. While reads are left, they share out the rails.
        let has_later_read = priced.get(index + 1).is_some_and(|next| next.draft.method == Method::GET);
        let mut rails: Vec<_> = call.rails().intersection(&unpaid).copied().map(Some).collect();
        rails.truncate(if has_later_read { 1 } else { usize::MAX });
        if rails.is_empty() && capability.is_some() {
            rails.push(None);
        }
        for rail in rails {
            unpaid.retain(|left| Some(*left) != rail);
            let paid = call.pay_on(session, rail, capability.as_deref()).await;
            let paid = paid.inspect_err(|stop| session.skip(MEASURES, stop.clone()));
            if call.credential.is_none()
                && !matches!(&way_in, Some((_, Ok(answer))) if Exchange::worked(answer))
            {
                way_in = Some((call.challenge.seq, paid));
            }
        }
    }
    // A way that the drive could not take matters only if it found no other.
    if let Some((offered, paid)) =
        way_in.filter(|(_, paid)| paid.is_ok() || session.known.credential.get().is_none())
    {
        record_way_in(session, offered, paid);
    }
    Ok(())
}

/// The core capabilities that only a payment gets done. Where none are listed, the priced calls are the core.
fn core_work(session: &Session, priced: &[Priced]) -> Vec<String> {
    if session.known.api().capabilities().is_empty() {
        for call in priced.iter().take(MOST_CAPABILITIES) {
            list_capability(session, &call.challenge.operation_label(), CapabilitySource::Api, false);
        }
    }
    let listed = session.known.api().capabilities();
    let has_key = session.known.credential.get().is_some();
    let unavoidable = priced.iter().filter(|call| !has_key || call.credential.is_some());
    unavoidable
        .map(|call| call.challenge.operation_label())
        .filter(|label| listed.iter().any(|it| it.name == *label))
        .collect()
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
    let noun = singular(last_segment(&operation.path));
    let makes_safely = operation.method == "POST"
        && danger::apart_from_price(&noun, &danger::about(operation), &danger::input(operation)).is_none()
        && !is_destructive(&operation.path);
    !is_own_billing(operation)
        && path_variables(&operation.path).is_empty()
        && (is_harmless_read(operation) || makes_safely)
}

fn is_destructive(path: &str) -> bool {
    let path = path.trim_end_matches("generate").trim_end_matches("create");
    effect::is_privileged(path)
        || path.split('/').any(|segment| effect::of_name(segment) == effect::Signs::Acting)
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

/// Sends the draft as `complete` completes it. A POST may make something, so it is in the ledger.
async fn send(
    session: &Session,
    draft: &Draft,
    complete: impl AsyncFnOnce(Call) -> Result<Call, Stop>,
) -> Result<Exchange, Stop> {
    let gate = &session.gate;
    if draft.method == Method::GET {
        return gate.send(complete(draft.call(Purpose::Pay, Effect::Read)?).await?).await;
    }
    let planner = Planner::new(session);
    if let Some(operation) = &draft.operation {
        planner.may_write(operation, None)?;
    }
    // What a paid call makes belongs to the wallet, so the drive cannot find it again. `pay` consent covers that.
    let mut order = planner.written_order(&draft.call(Purpose::Pay, Effect::Read)?, Source::User(Vec::new()));
    order.title = format!("result of POST {}", draft.url()?.path());
    let send = async |pending: &Pending<'_>| {
        pending.send(complete(draft.call(Purpose::Pay, Effect::Make(pending.entry))?).await?).await
    };
    planner.executor().create_with(&order, send).await?.answer.into_exchange()
}

impl Priced {
    fn rails(&self) -> BTreeSet<Rail> {
        self.challenge.offers().iter().map(|offer| offer.rail).collect()
    }

    /// Pays on `rail`, and then retries the payment; or pays once on whichever rail is cheapest.
    async fn pay_on(
        &self,
        session: &Session,
        rail: Option<Rail>,
        capability: Option<&str>,
    ) -> Result<Exchange, Stop> {
        let offers = self.challenge.offers();
        let on_rail = offers.iter().filter(|offer| rail.is_none_or(|rail| offer.rail == rail));
        let offer = cheapest(session, on_rail, self.credential.as_ref())?;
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
        if rail.is_none() || !paid.worked() {
            return Ok(paid);
        }
        let Some(header) = header else { return Ok(paid) };

        // A server that takes a payment identifier promises to know the payment even under a new signature.
        let retried = send(session, &self.draft, async |call| {
            let call = if offer.takes_payment_id() {
                sign(call).await?
            } else {
                call.credential(self.credential.as_ref()).no_redirects().header(offer.header_name(), &header)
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
