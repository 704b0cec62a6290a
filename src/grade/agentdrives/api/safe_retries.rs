//! API-06: a create that is sent twice under one idempotency key happens once.

use crate::formats::record::Record;
use crate::grade::{Class, Finding, Rule, Tally, Verdict, Views};
use crate::trace::{Exchange, Purpose};

pub(super) const RULE: Rule = Rule {
    id: "API-06",
    class: Class::Core,
    title: "Creates are idempotent",
    method: "Each core create is sent again with the same Idempotency-Key and body, and must give the same object. It is then \
        sent with the same key and another body, and must be refused. All do both: pass. None replays: fail. Otherwise \
        partly. A duplicate that a uniqueness rule refuses is no replay.",
    advice: "Store the first answer under its Idempotency-Key, replay it for the same body, and answer 422 to another body.",
    grade,
};

fn grade(views: &Views<'_>) -> Finding {
    let ledger = views.trace.ledger();
    let (mut replays, mut refusals, mut cited) = (Vec::new(), Vec::new(), Vec::new());
    for first in views.api_calls().iter().filter(|call| call.worked()) {
        let answer_to = |purpose| {
            views
                .following(first.seq, purpose)
                .find(|call| call.inconclusive().is_none() && !call.refuses_credential())
        };
        let Some(retry) = answer_to(Purpose::Retry) else { continue };
        let noun = ledger
            .iter()
            .find(|(_, note)| Some(note.entry) == first.why.object)
            .map_or("", |(_, note)| &note.label);
        let Some(fault) = replay_fault(first, retry, noun) else { continue };
        let label = first.operation_label();
        if let (None, Some(changed)) = (&fault, answer_to(Purpose::ChangedRetry)) {
            refusals
                .push((changed.seq, changed.worked().then(|| format!("{label} accepted a changed body"))));
        }
        cited.push(first.seq);
        replays.push((retry.seq, fault.map(|fault| format!("{label} {fault}"))));
    }
    let (replays, refusals): (Tally, Tally) = (replays.into_iter().collect(), refusals.into_iter().collect());
    if replays.is_empty() {
        return views.without_evidence(RULE.id, "The drive made nothing that it could try to make again.");
    }
    let claim = "core creates give the same object when sent again with the same Idempotency-Key";
    let mut finding =
        replays.finding(Verdict::of_share, claim, "The same key and body give the same object").citing(cited);
    if !refusals.is_empty() {
        finding.summary +=
            &format!(" {} of {} refuse that key with a changed body.", refusals.met(), refusals.total());
        finding = finding.with([refusals.clause("The same key with a changed body is refused")]);
    }
    if refusals.met() < refusals.total() {
        finding.verdict = Verdict::Partly;
    }
    if finding.verdict == Verdict::Pass
        && let Some(stop) = views.outage_of(&[Purpose::ChangedRetry])
    {
        return Finding::not_measured(stop);
    }
    finding.unless_tipped(|| views.outage_of(&[Purpose::Create, Purpose::Retry]))
}

/// `Some(None)` for a replay. `None` if the answers have no ids to tell by.
fn replay_fault(first: &Exchange, retry: &Exchange, noun: &str) -> Option<Option<String>> {
    if !retry.worked() {
        return Some(Some(format!("refused the retry with {}", retry.status()?)));
    }
    let [one, other] = [first, retry].map(|answer| {
        let in_body = answer
            .json()
            .and_then(|body| Record::in_answer(body, noun).id())
            .map(crate::formats::text::data::plain_text);
        in_body.or_else(|| answer.header("location").map(str::to_owned))
    });
    let (one, other) = one.zip(other)?;
    Some((one != other).then(|| format!("made both {one} and {other}")))
}
