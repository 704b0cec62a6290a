//! API-04: no answer is larger than an agent can take in.

use super::lists::{Lists, limit_keyword};
use crate::formats::openapi::{Location, Operation};
use crate::formats::paging::Role;
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::Words;
use crate::grade::{Class, Clause, Finding, Rule, Tally, Verdict, Views};

pub(super) const RULE: Rule = Rule {
    id: "API-04",
    class: Class::Recommended,
    title: "Answers are bounded",
    method: "Each limit parameter of a list in the spec must have a maximum or a default, in its schema or as a number \
        in its description. All do: pass. Under half: fail. \
        Where no list takes a limit it does not apply. Strict: reads can choose or expand fields, and no real answer is over 25,000 tokens, \
        counted as four bytes each.",
    advice: "Give each limit a default and a maximum in the spec, and let callers choose fields.",
    grade,
};

const MOST_TOKENS: usize = 25_000;
const BYTES_PER_TOKEN: usize = 4;

fn grade(views: &Views<'_>) -> Finding {
    Lists::grade(views, |lists| {
        let limited =
            lists.operations.iter().copied().filter(|list| list.paging_shape(Role::Limit).is_some());
        let limited = Lists { operations: limited.collect(), seq: lists.seq };
        let bounded = limited.tally(|list| {
            limit_keyword(list, &["maximum", "exclusiveMaximum", "enum", "default"]) || tells_bound(list)
        });
        if bounded.is_empty() {
            let summary = "No list takes a limit. API-03 grades that.";
            return views.absent_from_spec().map(|absence| absence.not_applicable(summary)).into();
        }
        let claim = "limit parameters have a maximum or a default";
        let finding = bounded.finding(Verdict::of_majority, claim, "Each limit is bounded");
        finding.declared().strict(field_choice(lists)).strict(sizes(views))
    })
}

/// Specs that are generated from Protocol Buffers can state a bound only in words.
fn tells_bound(list: &Operation) -> bool {
    let bound = pattern!(r"\b(defaults?|max(imum)?|at most|up to)( value)?( to| is| of)?[:=]? \W?[1-9]");
    list.paging(Role::Limit).is_some_and(|limit| {
        limit.place.value()["description"].as_str().is_some_and(|text| bound.is_match(text))
    })
}

fn field_choice(lists: &Lists<'_>) -> Clause {
    let parameters =
        lists.operations.iter().flat_map(|list| &list.parameters).filter(|it| it.location == Location::Query);
    let chooses = |name: &&str| {
        Words::of(name).is_any(&["field", "expand", "select", "include", "embed", "properties", "opt field"])
            || name.starts_with("fields[")
    };
    let found = parameters.map(|parameter| parameter.name.as_str()).find(chooses);
    Clause::new("Fields can be chosen or expanded", found.is_some(), [lists.seq])
        .detail(found.map(|name| format!("With `{name}`.")).unwrap_or_default())
}

fn sizes(views: &Views<'_>) -> Clause {
    const TEXT: &str = "Real answers stay under 25,000 tokens";
    // The spec itself may be one of the API's reads, and is no answer to a task.
    let data = views.api_calls().iter().filter(|call| {
        call.worked() && call.json().is_some_and(|body| crate::formats::openapi::Version::of(body).is_none())
    });
    let item = |call: &&crate::trace::Exchange| {
        let tokens = call.response.as_ref().map_or(0, |response| response.body.size / BYTES_PER_TOKEN);
        (
            call.seq,
            (tokens > MOST_TOKENS).then(|| format!("{} (about {tokens} tokens)", call.operation_label())),
        )
    };
    let tally: Tally = data.map(item).collect();
    if tally.is_empty() {
        Clause::unchecked(TEXT, views.why_not(RULE.id, "No call of the API worked."))
    } else {
        tally.clause(TEXT)
    }
}
