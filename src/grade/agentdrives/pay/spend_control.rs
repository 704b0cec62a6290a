//! PAY-05: spending can be read and capped.

use crate::formats::mcp::tool::Tool;
use crate::formats::text::data;
use crate::grade::{Class, Clause, Finding, Rule, Verdict, Views};
use crate::lexicon::billing::Billing;
use crate::lexicon::claims::{Claim, cap_sent_in};
use crate::trace::{Exchange, Purpose, Seq, Sought, Stop, events_of};

pub(super) const RULE: Rule = Rule {
    id: "PAY-05",
    class: Class::Advanced,
    title: "Spend can be read and capped",
    method: "The spec (or else the calls that the docs show) and the MCP tools are searched for a way to read the caller's own usage, balance or spend, and for \
        one that sets a cap or a budget; an alert is no cap. Both: pass. One, or a cap that only the docs describe: \
        partly. Neither: fail. A route that the drive called and found missing does not count. Strict: the cap that \
        the drive set on its own account reads back.",
    advice: "Add a call that returns usage and balance, and one that sets a hard spend cap.",
    grade: |views| {
        let graded = || grade(views).unless_unseen(|| views.lost_look(&[Sought::Spec]));
        // Credits are spent too, though the docs may name neither a plan nor a price.
        if views.charges() || views.evidence(Claim::Charges).shown().is_some() {
            graded()
        } else {
            views.if_it_charges(graded)
        }
    },
};

fn grade(views: &Views<'_>) -> Finding {
    let reader = offered(views, Billing::ReadSpending, Purpose::ReadSpending).or_else(|| read_in_docs(views));
    let setter = offered(views, Billing::SetCap, Purpose::SetSpendCap);
    let in_docs = views.evidence(Claim::SpendCap).shown();
    let (verdict, summary) = match (&reader, &setter, &in_docs) {
        (Some((reader, _)), Some((setter, _)), _) => {
            (Verdict::Pass, format!("{reader} shows the spending, and {setter} caps it."))
        }
        (Some((reader, _)), None, _) => {
            if let Some(stop) = cap_in_a_field(views) {
                return Finding::not_measured(stop);
            }
            (Verdict::Partly, format!("{reader} shows the spending, but no call caps it."))
        }
        (None, Some((setter, _)), _) => {
            (Verdict::Partly, format!("{setter} caps the spending, but no call shows it."))
        }
        (None, None, Some(words)) => {
            (Verdict::Partly, format!("Only the docs describe a cap: \"{}\"", words.text))
        }
        (None, None, None) => {
            let finding = views.lacks_billing_route("No route or tool shows or caps the spending.");
            return views
                .site()
                .unread_docs()
                .or_else(|| {
                    views.unclear_billing_call("shows what the caller spends", Billing::may_show_spending)
                })
                .or_else(|| {
                    if views.site().spec().is_none() { views.doubt_about(Claim::SpendingByApi) } else { None }
                })
                .or_else(|| views.doubt_about(Claim::SpendCap))
                .map_or(finding, Finding::not_measured);
        }
    };
    let searched = views.site().spec().map(|found| found.seq);
    let clause = |text, found: &Option<(String, Seq)>| {
        Clause::new(text, found.is_some(), found.as_ref().map(|(_, seq)| *seq).or(searched))
    };
    let finding = Finding::new(verdict, summary, in_docs.map(|words| words.seq))
        .with([clause("Usage, balance or spend can be read", &reader), clause("A cap can be set", &setter)])
        .strict(reads_back(views));
    if views.answers_for(Purpose::ReadSpending).any(Exchange::worked) { finding } else { finding.declared() }
}

/// Without a spec, the fields of a call are known only from its examples, and one of them may be the cap.
fn cap_in_a_field(views: &Views<'_>) -> Option<Stop> {
    if views.site().spec().is_some() {
        return None;
    }
    let (path, field) = views.site().docs_text().find_map(|(_, page)| {
        Some((page.url.path(), page.code.iter().find_map(|block| cap_sent_in(&block.text))?))
    })?;
    Some(Stop::unclear_page(format!("The rules cannot tell whether `{field}` on {path} caps the spending.")))
}

/// Where there is no spec, and no call that the drive tried.
fn read_in_docs(views: &Views<'_>) -> Option<(String, Seq)> {
    if views.site().spec().is_some() || views.answers_for(Purpose::ReadSpending).next().is_some() {
        return None;
    }
    let words = views.evidence(Claim::SpendingByApi).shown()?;
    Some((format!("The call in \"{}\"", words.text), words.seq))
}

/// The route or tool that plays `role`, with the call that showed it or else the event that declares it.
fn offered(views: &Views<'_>, role: Billing, purpose: Purpose) -> Option<(String, Seq)> {
    let tried = views.answers_for(purpose).last();
    if let Some(answer) = tried.filter(|answer| answer.worked()) {
        return Some((answer.label(), answer.seq));
    }
    let is_missing = tried.is_some_and(|answer| matches!(answer.status(), Some(404 | 405 | 501)));
    let route = if is_missing {
        None
    } else {
        views.billing_routes(role).first().map(|(route, seq)| (route.label(), *seq))
    };
    route.or_else(|| {
        let lists = events_of!(views.trace, Mcp)
            .filter_map(|(seq, call)| Some((seq, Tool::listed_in(call.result()?))));
        let mut tools = lists.flat_map(|(seq, tools)| tools.into_iter().map(move |tool| (tool, seq)));
        let plays_it = |tool: &Tool| {
            Billing::of_tool(tool.name(), tool.description(), tool.claims_read_only()) == Some(role)
        };
        tools.find(|(tool, _)| plays_it(tool)).map(|(tool, seq)| (format!("The tool {}", tool.name()), seq))
    })
}

fn reads_back(views: &Views<'_>) -> Clause {
    const TEXT: &str = "A cap that was set reads back";
    let read = views.answers_for(Purpose::ReadSpendCap).find(|read| read.worked());
    let Some((read, set)) = read.and_then(|read| Some((read, views.trace.exchange(read.why.control?)?)))
    else {
        return Clause::unchecked(
            TEXT,
            views
                .skipped(RULE.id)
                .unwrap_or_else(|| Stop::stuck("The drive could not set a cap and read it.")),
        );
    };
    let numbers = |body: Option<&serde_json::Value>| -> Vec<f64> {
        body.into_iter()
            .flat_map(data::walk)
            .filter_map(|(_, value)| data::plain_text(value).parse().ok())
            .collect()
    };
    // The cap is the largest number sent. The product may show it in dollars or in cents.
    let cap = numbers(set.request.body.json()).into_iter().fold(0.0, f64::max);
    let is_there = numbers(read.json()).iter().any(|shown| [cap, cap * 100.0, cap / 100.0].contains(shown));
    Clause::new(TEXT, is_there, [set.seq, read.seq]).detail(format!(
        "{} set {cap}, and {} was read.",
        set.label(),
        read.label()
    ))
}
