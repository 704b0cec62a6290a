//! LIM-03: a call that needs a higher plan says which, and how to buy it.

use crate::formats::text::data::{self, last_key, plain_text};
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::Words;
use crate::grade::{Class, Finding, Rule, Tally, Verdict, Views};
use crate::trace::Exchange;

pub(super) const RULE: Rule = Rule {
    id: "LIM-03",
    class: Class::Recommended,
    title: "Plan gates name the plan",
    method: "Each operation that refused the drive for its plan must name the plan that unlocks it, and the API call that buys \
        that plan. All do both: pass. None does either: fail. Without paid plans it does not apply; with plans but no such \
        refusal it is not measured.",
    advice: "Put the required plan and the call that buys it into the error.",
    grade,
};

/// Words before "plan" that name none.
const UNNAMED: &[&str] = &[
    "a",
    "the",
    "your",
    "this",
    "that",
    "current",
    "paid",
    "higher",
    "free",
    "another",
    "different",
    "upgrade",
    "no",
    "and",
    "to",
    "of",
    "any",
    "which",
    "required",
    "subscription",
    "billing",
    "pricing",
    "active",
];

fn grade(views: &Views<'_>) -> Finding {
    let mut seen = std::collections::HashSet::new();
    let is_gate = |answer: &Exchange, said: &str| {
        matches!(answer.status(), Some(402 | 403))
            && pattern!(r"\b(plans?|upgrade|tier|subscription|premium)(\b|_)").is_match(said)
    };
    let refusals = views.api_errors().filter(|(answer, error)| {
        is_gate(answer, &format!("{} {}", error.message, error.code.as_deref().unwrap_or_default()))
    });
    let gates: Vec<&Exchange> =
        refusals.map(|(answer, _)| answer).filter(|answer| seen.insert(answer.operation_label())).collect();
    if gates.is_empty() {
        return views.if_it_charges(|| {
            views.without_evidence(RULE.id, "No call of the drive was refused for its plan.")
        });
    }
    let tally = |meets: fn(&Exchange) -> bool| -> Tally {
        gates.iter().map(|gate| (gate.seq, (!meets(gate)).then(|| gate.operation_label()))).collect()
    };
    let (plans, ways) = (tally(names_plan), tally(says_how_to_buy));
    let summary = format!(
        "Of {} plan-gated operations, {} name the plan and {} say how to buy it by API.",
        gates.len(),
        plans.met(),
        ways.met()
    );
    Finding::new(Verdict::of_share(plans.met() + ways.met(), gates.len() * 2), summary, [])
        .with([plans.clause("Each gate names the plan"), ways.clause("Each gate says how to buy it by API")])
        .unless_tipped(|| views.api_outage())
}

fn names_plan(gate: &Exchange) -> bool {
    let in_field = gate.json().into_iter().flat_map(data::walk).any(|(pointer, value)| {
        let key = Words::of(&last_key(&pointer));
        key.has_any(&["plan", "tier"])
            && !key.has_any(&["current", "url"])
            && plain_text(value).contains(char::is_alphabetic)
            && !value.is_null()
    });
    let text = gate.text();
    let mut in_prose = pattern!(r#"\b(\w+)[`'"\\]* (?:plan|tier)\b|\bupgrade to (?:the )?(?-i:([A-Z]\w+))"#)
        .captures_iter(&text);
    in_field
        || in_prose.any(|found| {
            found.get(1).or(found.get(2)).is_some_and(|name| !Words::of(name.as_str()).is_any(UNNAMED))
        })
}

fn says_how_to_buy(gate: &Exchange) -> bool {
    pattern!(r#"\b(POST|PUT|PATCH) (/|https?://)|"method": ?"(POST|PUT|PATCH)""#).is_match(&gate.text())
}
