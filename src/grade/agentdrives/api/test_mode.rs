//! API-09: the core can be tried without real money or real messages.

use crate::formats::docs::prices::Prices;
use crate::formats::text::data::{self, last_key};
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::quote;
use crate::formats::text::words::Words;
use crate::grade::{Class, Finding, Rule, Views, listed};
use crate::lexicon::claims::Claim;
use crate::trace::{Cause, Exchange, Placeholder, Purpose, Seq, Sought, Stop, events_of};

pub(super) const RULE: Rule = Rule {
    id: "API-09",
    class: Class::Recommended,
    title: "The core can be tried safely",
    method: "Passes when a core call worked in a test mode or sandbox, or when the core work was done, cost nothing and \
        messaged nobody. A test mode that is only described is partly. Fails when the core spends money or sends messages \
        and neither the spec nor the docs offer a test mode.",
    advice: "Issue test keys whose calls charge nobody and send nothing, and mark their answers as test data.",
    grade: |views| grade(views).unless_unseen(|| views.api_outage().or_else(|| views.tool_outage())),
};

const CONSEQUENTIAL: &[&str] = &[
    "send",
    "sms",
    "payment",
    "charge",
    "payout",
    "transfer",
    "order",
    "purchase",
    "call",
    "campaign",
    "broadcast",
];

fn grade(views: &Views<'_>) -> Finding {
    let core = || {
        views.api_calls().iter().filter(|call| {
            call.worked()
                && !views.is_trivial(call.seq)
                && (call.why.capability.is_some() || call.why.purpose == Purpose::TestMode)
        })
    };
    if let Some((call, sign)) = core().find_map(|call| Some((call, sign_of_test_mode(call)?))) {
        return Finding::pass(
            format!("{} worked in test mode, by {sign}.", call.operation_label()),
            [call.seq],
        );
    }
    let capabilities: Vec<_> = events_of!(views.trace, Capability).collect();
    let acts = |name: &str| {
        let mut calls = core().filter(|call| {
            call.why.purpose == Purpose::Create && call.why.capability.as_deref() == Some(name)
        });
        Words::of(name).has_any(CONSEQUENTIAL) || calls.any(|call| is_consequential(call))
    };
    let acting: Vec<_> =
        capabilities.iter().filter(|(_, listed)| listed.writes && acts(&listed.name)).collect();
    let done: Vec<Seq> =
        views.runs().into_iter().filter(|run| run.passed).flat_map(|run| run.evidence).take(6).collect();
    if acting.is_empty() && !done.is_empty() && !may_have_been_charged(views) {
        return Finding::pass("The core work was done, cost nothing and messaged nobody.", done);
    }
    if let Some((seq, words)) = described(views) {
        return Finding::partly(
            format!("A test mode is described, but no call was made in it: \"{words}\""),
            [seq],
        )
        .declared();
    }
    if acting.is_empty() {
        return views.without_evidence(RULE.id, "The drive did no core work that it knows to be free.");
    }
    if let Some(stop) = views.doubt_about(Claim::TestMode) {
        return Finding::not_measured(stop);
    }
    let names: Vec<&str> = acting.iter().map(|(_, capability)| capability.name.as_str()).collect();
    // Calls that only the docs show may be those of a sample app.
    let is_seen = || views.api_calls().iter().any(|call| call.worked() && is_consequential(call));
    if views.site().spec().is_none() && !is_seen() {
        let reason = format!(
            "The docs show calls on {}, but no spec or answer shows that they are the product's.",
            listed(&names)
        );
        return Finding::not_measured(Stop::new(Cause::NoSpec, reason));
    }
    let summary =
        format!("The core ({}) spends money or sends messages, and no test mode is offered.", listed(&names));
    let mut finding = views.with_docs(|docs| docs.missing(&summary));
    if finding.verdict.is_graded() {
        finding.summary = summary;
    }
    finding.citing(acting.iter().map(|(seq, _)| *seq))
}

fn is_consequential(call: &Exchange) -> bool {
    Words::of(call.request.url.path()).has_any(CONSEQUENTIAL)
}

fn sign_of_test_mode(call: &Exchange) -> Option<String> {
    let sent =
        call.request.headers.values().filter_map(|value| value.to_str().ok()).flat_map(str::split_whitespace);
    let key =
        sent.filter_map(Placeholder::parse).find(|key| Words::of(&key.prefix).has_any(&["test", "sandbox"]));
    let says_test = |(pointer, value): &(String, &serde_json::Value)| {
        let key = Words::of(&last_key(pointer));
        key.is_any(&["live mode"]) && **value == false
            || key.is_any(&["test mode", "sandbox", "is test", "dry run"]) && **value == true
            || key.is_any(&["mode", "environment"]) && (*value == "test" || *value == "sandbox")
    };
    let marked = call.json().and_then(|body| data::walk(body).find(says_test));
    let host = call.request.url.domain().filter(|host| Words::of(host).has("sandbox"));
    (marked.map(|(pointer, value)| format!("`{}: {value}` in its answer", last_key(&pointer))))
        .or_else(|| key.map(|key| format!("a `{}` key", key.prefix)))
        .or_else(|| host.map(|host| format!("its host {host}")))
        .or_else(|| {
            (call.why.purpose == Purpose::TestMode).then(|| "the way that the spec declares".to_owned())
        })
}

/// An account that the drive made has no card. With the user's credential, metered prices may have applied.
fn may_have_been_charged(views: &Views<'_>) -> bool {
    let has_own_account =
        views.trace.ledger().iter().any(|(_, note)| note.thing == crate::trace::Thing::Account);
    let is_metered = views
        .site()
        .first(Sought::Pricing)
        .and_then(|pricing| pricing.page())
        .is_some_and(|page| Prices::read(&page.text).is_metered);
    let core_calls = || views.api_calls().iter().filter(|call| call.why.capability.is_some());
    core_calls().any(|call| call.status() == Some(402))
        || is_metered && !has_own_account && core_calls().any(|call| call.why.credential.is_some())
}

fn described(views: &Views<'_>) -> Option<(Seq, String)> {
    let offer = pattern!(
        r"\b(test mode|sandbox (environment|mode|keys?|account|server|api)|(test|sandbox) (api )?keys?|dry.run)\b"
    );
    let in_spec = views.site().spec().and_then(|found| {
        let document = found.spec.document();
        let mut texts = [&document["info"], &document["servers"]]
            .into_iter()
            .flat_map(data::walk)
            .filter_map(|(_, value)| value.as_str());
        Some((
            found.seq,
            texts.find_map(|text| {
                quote(text, offer).or_else(|| text.contains("//sandbox").then(|| text.to_owned()))
            })?,
        ))
    });
    in_spec.or_else(|| views.evidence(Claim::TestMode).shown().map(|words| (words.seq, words.text)))
}
