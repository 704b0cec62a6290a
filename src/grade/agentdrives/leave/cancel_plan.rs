//! LEAVE-01: a plan can be cancelled by API, and the answer says where that leaves the customer.

use crate::formats::text::data;
use crate::formats::text::pattern::{Pattern, pattern};
use crate::formats::text::words::Words;
use crate::grade::{Class, Clause, Finding, Rule, Views, listed};
use crate::lexicon::billing::Billing;
use crate::trace::{Exchange, Purpose, Role, events_of};

pub(super) const RULE: Rule = Rule {
    id: "LEAVE-01",
    class: Class::Core,
    title: "A plan can be cancelled by API",
    method: "The drive cancels the plan that it bought. Pass: that works, and the answer says when access ends and what is \
        owed. Partly: it leaves one of those out, or cancelling is only declared, in the spec, the docs or the CLI. Fail: \
        there is no such call, or it is refused. A product that charges nothing, or only per call, is not graded.",
    advice: "Add a call that cancels the plan, and return the end of access and the amount due.",
    grade: |views| {
        views.if_it_charges(|| grade(views).unless_unseen(|| views.outage_of(&[Purpose::CancelPlan])))
    },
};

fn grade(views: &Views<'_>) -> Finding {
    let tried = views.answers_for(Purpose::CancelPlan).next();
    if let Some(answer) = tried.filter(|answer| answer.worked()) {
        return cancelled(answer);
    }
    // A 400 or a 422 may be the planner's mistake.
    if let Some(answer) = tried.filter(|answer| matches!(answer.status(), Some(403..=405 | 501))) {
        return Finding::fail(
            format!("{} did not cancel the plan that the drive bought.", answer.outcome_label()),
            [answer.seq],
        );
    }
    if let Some((way, seq)) = declared(views) {
        return Finding::partly(
            format!("{way} is there to cancel a plan, but no plan was cancelled with it."),
            [seq],
        )
        .declared();
    }
    if views.sells_calls() && !views.sells_plans() {
        let summary = "The product charges per call, so there is no plan to cancel.";
        return views.no_plans().map(|absence| absence.not_applicable(summary)).into();
    }
    if let Some(stop) = views.unclear_billing_call("ends the caller's own plan", Billing::may_cancel_plan) {
        return Finding::not_measured(stop);
    }
    views.lacks_billing_route("The product sells plans, but no API call or command cancels one.")
}

fn cancelled(answer: &Exchange) -> Finding {
    let says = |field: &Pattern, prose: &Pattern| {
        let mut members =
            answer.json().into_iter().flat_map(data::walk).filter(|(_, value)| !value.is_null());
        members.any(|(pointer, value)| {
            field.is_match(&Words::of(&data::last_key(&pointer)).as_slice().join(" "))
                || value.as_str().is_some_and(|it| prose.is_match(it))
        })
    };
    let ends = says(
        pattern!(r"\b(ends?|ended|expires?|expiry|until|effective)\b|^cancel(s|lation)? (at|date)$"),
        pattern!(r"\b(until|ends?|ended) (on |at )?(\w+ )?\d|\bimmediately\b"),
    );
    let owed = says(
        pattern!(
            r"\b(due|owed|owing|outstanding|balance|refund|prorat\w+)\b|\bfinal (amount|invoice|charge)"
        ),
        pattern!(r"\bowe[sd]?\b|\bno (further|more) charges?\b|\b(not|never) be (charged|billed)\b|\brefund"),
    );
    let parts = [("when access ends", ends), ("what is owed", owed)];
    let unsaid: Vec<_> = parts.iter().filter(|(_, said)| !said).map(|(part, _)| part).collect();
    let summary = if unsaid.is_empty() {
        format!("{} cancelled the plan, and said when access ends and what is owed.", answer.label())
    } else {
        format!("{} cancelled the plan, but did not say {}.", answer.label(), listed(&unsaid))
    };
    let told = parts.map(|(part, said)| Clause::new(format!("The answer says {part}"), said, [answer.seq]));
    Finding::of_clauses(
        summary,
        std::iter::once(Clause::new("The plan is cancelled", true, [answer.seq])).chain(told),
    )
}

fn declared(views: &Views<'_>) -> Option<(String, crate::trace::Seq)> {
    let mut routes = views.billing_routes(Billing::Cancel).into_iter();
    let in_spec =
        routes.find(|(route, _)| !views.saw_missing(route)).map(|(route, seq)| (route.label(), seq));
    let in_cli = || {
        events_of!(views.trace, Program).find_map(|(seq, run)| {
            let Role::Help { command } = &run.role else { return None };
            let words = Words::of(&command.join(" "));
            (words.has("cancel") && words.has_any(&["billing", "plan"]))
                .then(|| (format!("The command `{}`", command.join(" ")), seq))
        })
    };
    let in_docs = || {
        let call = pattern!(
            r"\bDELETE \S*/(billing|account|me)/(subscription|plan)|\bPOST \S*/(billing|account|me)/((subscription|plan)s?/)?cancel([-_](subscription|plan))?([^\w-]|$)|\b(billing|plan) cancel\b"
        );
        views.on_pages(call).map(|words| (format!("\"{}\"", words.text), words.seq))
    };
    in_spec.or_else(in_cli).or_else(in_docs)
}
