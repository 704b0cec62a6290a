//! LIM-02: an agent knows its limits before it hits them.

use crate::formats::answer::rate_limit::{self, RateLimit};
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::quote;
use crate::formats::text::words::Words;
use crate::grade::views::Passage;
use crate::grade::{Class, Clause, Finding, Rule, Tally, Verdict, Views};
use crate::trace::{Exchange, Purpose};

pub(super) const RULE: Rule = Rule {
    id: "LIM-02",
    class: Class::Recommended,
    title: "Rate limits are visible in advance",
    method: "Passes when at least half of the API's answers, the burst aside, carry rate-limit headers of any generation, and \
        every 429 and 503 says when to retry. Fails with no header and no retry time. Anything between is partly. Strict: \
        the site states the limits, and usage can be read from a header or a route.",
    advice: "Send RateLimit and RateLimit-Policy on every answer, and publish each plan's limits.",
    grade,
};

fn grade(views: &Views<'_>) -> Finding {
    let answered =
        || views.api_calls().iter().copied().filter(|call| call.response.is_some() && !views.is_stray(call));
    let limit = |call: &Exchange| RateLimit::read(&call.response.as_ref()?.headers, views.time_of(call));
    let ordinary: Vec<&Exchange> = answered().filter(|call| call.why.purpose != Purpose::Burst).collect();
    if !ordinary.iter().any(|call| call.worked() && !views.is_trivial(call.seq)) {
        return views.without_evidence(RULE.id, "No call of the API worked.");
    }
    let with_headers: Vec<&Exchange> =
        ordinary.iter().copied().filter(|call| limit(call).is_some()).collect();
    let says_when = |call: &Exchange| {
        call.response
            .as_ref()
            .and_then(|it| rate_limit::retry_time(&it.headers, &call.text(), views.time_of(call)))
            .is_some()
    };
    let refusals = answered().filter(|call| matches!(call.status(), Some(429 | 503)));
    let retries: Tally =
        refusals.map(|call| (call.seq, (!says_when(call)).then(|| call.outcome_label()))).collect();

    let is_usual = with_headers.len() * 2 >= ordinary.len();
    let verdict = match (is_usual, retries.met() == retries.total()) {
        (true, true) => Verdict::Pass,
        _ if retries.met() == 0 && answered().all(|call| limit(call).is_none()) => Verdict::Fail,
        _ => Verdict::Partly,
    };
    let mut summary =
        format!("{} of {} answers carry rate-limit headers.", with_headers.len(), ordinary.len());
    let examples = with_headers.iter().chain(&ordinary).take(3).map(|call| call.seq);
    let mut clauses =
        vec![Clause::new("At least half of the answers carry rate-limit headers", is_usual, examples)];
    if !retries.is_empty() {
        summary +=
            &format!(" {} of {} answers with 429 or 503 say when to retry.", retries.met(), retries.total());
        clauses.push(retries.clause("Each 429 and 503 says when to retry"));
    }
    let shows_usage = |call: &&&Exchange| {
        limit(call).is_some_and(|limit| limit.remaining.is_some())
            || call.worked() && Words::of(call.request.url.path()).has_any(&["usage", "quota", "rate limit"])
    };
    let usage = ordinary.iter().find(shows_usage);
    let usage = Clause::new(
        "Current usage can be read",
        usage.is_some(),
        usage.or(ordinary.first()).map(|call| call.seq),
    );
    // Answers that did not come tip it only if they could make up the half, or be the first to give a limit.
    let lost = views.api_calls().iter().filter(|call| call.then.is_none() && call.outage().is_some()).count();
    let could_tip =
        verdict == Verdict::Fail || (!is_usual && with_headers.len() * 2 + lost >= ordinary.len());
    let doubt =
        || if could_tip { views.api_outage().or_else(|| views.outage_of(&[Purpose::Burst])) } else { None };
    Finding::new(verdict, summary, [])
        .with(clauses)
        .strict(published(views))
        .strict(usage)
        .unless_unseen(doubt)
}

fn published(views: &Views<'_>) -> Clause {
    const TEXT: &str = "The limits are published";
    let rate = pattern!(
        r"[0-9][0-9,.]*k? ?(api )?(requests?|calls?|reqs?)( per | an? |/| every )|[0-9] ?(rpm|rps|qps)\b"
    );
    let mut pages = views.site().pages_then_docs();
    if let Some(passage) =
        pages.find_map(|(document, page)| Some(Passage::new(document, quote(&page.text, rate)?)))
    {
        return passage.clause(TEXT);
    }
    Clause::missing(TEXT, views.absent_from_docs())
}
