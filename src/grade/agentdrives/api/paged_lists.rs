//! API-03: every list can be read a page at a time.

use std::collections::HashSet;

use super::lists::{Lists, limit_keyword};
use crate::formats::answer::link_header;
use crate::formats::openapi::Operation;
use crate::formats::paging::{self, Next, Role};
use crate::formats::record::Record;
use crate::grade::{Class, Clause, Finding, Rule, Tally, Verdict, Views};
use crate::trace::{Exchange, Purpose};

pub(super) const RULE: Rule = Rule {
    id: "API-03",
    class: Class::Recommended,
    title: "Lists are paged",
    method: "Each GET in the spec that returns a list must take a limit, cursor, page or offset parameter. All do: pass. \
        Under half: fail. Strict: each takes both a limit with a maximum and a cursor, its answers say whether there is \
        more, and walking the pages gives each item once.",
    advice: "Give every list the same `limit` and `cursor` parameters, and answer with `has_more` and the next cursor.",
    grade,
};

fn grade(views: &Views<'_>) -> Finding {
    Lists::grade(views, |lists| {
        let has_both = |list: &Operation| {
            list.paging_shape(Role::Limit).is_some() && list.paging_shape(Role::Cursor).is_some()
        };
        let has_maximum = |list: &Operation| limit_keyword(list, &["maximum", "exclusiveMaximum", "enum"]);
        let claim = "lists take a limit, a cursor or a page";
        (lists
            .tally(Operation::is_paged)
            .finding(Verdict::of_majority, claim, "Each list takes a paging parameter")
            .declared())
        .strict(lists.tally(has_both).clause("Each list takes both a limit and a cursor"))
        .strict(lists.tally(has_maximum).clause("Each list's limit has a maximum"))
        .strict(
            lists
                .tally(|list| says_whether_more(views, list))
                .clause("Each list's answer says whether there is more"),
        )
        .strict(walks(views))
    })
}

/// By a real answer or by the spec.
fn says_whether_more(views: &Views<'_>, list: &Operation) -> bool {
    let label = Some(list.label());
    let says_so = |page: &&Exchange| {
        let links = page
            .response
            .iter()
            .flat_map(|response| link_header::links(&response.headers, &page.request.url));
        page.json().and_then(Next::of).is_some()
            || page.header("next-page").is_some()
            || links.into_iter().any(|link| link.has_rel("next"))
    };
    let mut headers = list.responses.iter().flat_map(|response| &response.headers);
    views.api_calls().iter().filter(|call| call.why.operation == label).any(says_so)
        || headers.any(|name| name == "link" || paging::points_on(name.trim_start_matches("x-")))
        || list.success_schema().is_some_and(|schema| {
            schema.shape().properties().any(|(name, inner)| {
                paging::points_on(name) || inner.property_names().into_iter().any(paging::points_on)
            })
        })
}

fn walks(views: &Views<'_>) -> Clause {
    const TEXT: &str = "Walking the pages gives each item once";
    let firsts = views
        .api_calls()
        .iter()
        .filter(|call| call.why.purpose == Purpose::Page && call.why.control.is_none());
    let walk = |first: &&Exchange| {
        let pages: Vec<&Exchange> =
            std::iter::successors(Some(*first), |page| views.following(page.seq, Purpose::Page).next())
                .collect();
        let mut seen = HashSet::new();
        let mut items = pages
            .iter()
            .filter_map(|page| Some((page, paging::items(page.json()?)?)))
            .flat_map(|(page, items)| items.iter().map(move |item| (page, item)));
        let repeated = items
            .find(|(_, item)| !seen.insert(Record::in_answer(item, "").id().unwrap_or(item).to_string()));
        let fault = repeated
            .map(|(page, _)| (page.seq, "repeats an item"))
            .or_else(|| skipped_item(views, &pages, &seen));
        match fault {
            Some((seq, fault)) => Some((seq, Some(format!("{} {fault}", first.operation_label())))),
            None => pages.get(1).map(|second| (second.seq, None)),
        }
    };
    let tally: Tally = firsts.filter_map(walk).collect();
    if tally.is_empty() {
        return Clause::unchecked(
            TEXT,
            views.why_not(RULE.id, "No list held enough items to fill a second page."),
        );
    }
    tally.clause(TEXT)
}

/// A walk that came to the list's end must have met every object that the drive had made at that address.
fn skipped_item(
    views: &Views<'_>,
    pages: &[&Exchange],
    seen: &HashSet<String>,
) -> Option<(crate::trace::Seq, &'static str)> {
    let (first, last) =
        (pages.first()?, pages.last().filter(|last| last.json().and_then(Next::of) == Some(Next::End))?);
    let earlier = || views.api_calls().iter().filter(|call| call.seq < first.seq && call.worked());
    let is_gone = |made: &Exchange| {
        earlier().any(|call| call.why.purpose == Purpose::Delete && call.why.object == made.why.object)
    };
    let made_here = earlier().filter(|call| {
        call.why.purpose == Purpose::Create && call.request.url.path() == first.request.url.path()
    });
    let mut ids =
        made_here.filter(|made| !is_gone(made)).filter_map(|made| Record::in_answer(made.json()?, "").id());
    ids.any(|id| !seen.contains(&id.to_string())).then_some((last.seq, "leaves out an item"))
}
