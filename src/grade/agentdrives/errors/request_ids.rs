//! ERR-07: every answer can be traced by the product's support.

use serde_json::Value;

use crate::formats::text::data::{self, last_key};
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::Words;
use crate::grade::{Class, Finding, Rule, Tally, Verdict, Views};
use crate::lexicon::signs;
use crate::trace::Exchange;

pub(super) const RULE: Rule = Rule {
    id: "ERR-07",
    class: Class::Advanced,
    title: "Answers carry a request id",
    method: "Every error that the API answered must carry a request or trace id, in a header or its body, or a random id of its own. An id that only a CDN \
        or a load balancer adds, such as cf-ray or x-amzn-trace-id, does not count. All do: pass. None: fail. Strict: successful answers too.",
    advice: "Send X-Request-Id on every answer, and log it.",
    grade,
};

const NAMES: &[&str] =
    &["request id", "req id", "trace id", "correlation id", "trace response", "trace parent"];

fn grade(views: &Views<'_>) -> Finding {
    let item = |answer: &Exchange| (answer.seq, (!has_request_id(answer)).then(|| answer.outcome_label()));
    let errors: Tally = views.api_errors().map(|(answer, _)| item(answer)).collect();
    if errors.is_empty() {
        return views.without_evidence(RULE.id, "The drive met no error.");
    }
    if let Err(stop) = views.require_varied(RULE.id, views.api_errors().map(|(answer, _)| answer)) {
        return Finding::not_measured(stop);
    }
    let successes: Tally =
        views.api_calls().iter().filter(|call| call.worked()).map(|call| item(call)).collect();
    (errors.finding(Verdict::of_share, "errors carry a request id", "Each error has a request id"))
        .strict(successes.clause("Each successful answer has one too"))
        .unless_tipped(|| views.api_outage())
}

fn has_request_id(answer: &Exchange) -> bool {
    let mut headers = answer.response.iter().flat_map(|response| &response.headers);
    let shallow = answer
        .json()
        .into_iter()
        .flat_map(data::walk)
        .take_while(|(pointer, _)| pointer.matches('/').count() <= 4);
    headers.any(|(name, value)| {
        !value.is_empty()
            && Words::of(name.as_str()).has_any(NAMES)
            && !signs::is_added_on_the_way(name.as_str())
    }) || shallow.into_iter().any(|(pointer, value)| {
        value.as_str().is_some_and(|id| !id.is_empty()) && Words::of(&last_key(&pointer)).has_any(NAMES)
    }) || answer.json().is_some_and(|body| !answer.worked() && names_occurrence(body, answer))
}

/// Whether an error has a random id of its own, as opposed to a code or an id that the caller sent.
fn names_occurrence(body: &Value, answer: &Exchange) -> bool {
    let places = ["/id", "/error_id", "/errorId", "/error/id", "/errors/0/id"];
    places.into_iter().filter_map(|place| body.pointer(place)?.as_str()).any(|id| {
        let was_sent = answer.request.url.as_str().contains(id) || answer.request.body.text().contains(id);
        pattern!("^[0-9a-f-]{16,}$").is_match(id) && !was_sent
    })
}
