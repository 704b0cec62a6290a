//! DOCS-01: one page leads from nothing to a first working call.

mod pages;
mod parts;

use std::cmp::Reverse;

pub(super) use self::pages::candidates;
use self::pages::{current, depth, has_section_with_code, is_called_one, is_named_one};
use self::parts::{PARTS, Product};
use crate::formats::page::Page;
use crate::grade::panel::best_page;
use crate::grade::views::{Docs, Passage};
use crate::grade::{Class, Clause, Finding, Rule, Views, listed};
use crate::lexicon::topic::{Topic, is_superseded};
use crate::trace::{Cause, Document, Question, Sought, Stop};

pub(super) const RULE: Rule = Rule {
    id: "DOCS-01",
    class: Class::Core,
    title: "The quickstart reaches a working call",
    method: "The best quickstart page must say how to get a credential (unless none is needed), show one complete \
        request, and show the answer to expect. All three: pass. Some: partly. None, or no such page: fail. \
        Strict: its curl or HTTP request, run as written, works.",
    advice: "On one page, say how to get a key, then show a whole request and the answer that it gets.",
    grade: |views| views.with_docs(|docs| docs.unless_unread(&[Topic::Quickstart], grade(views, docs))),
};

const CLAUSES: [(Question, &str); 3] = [
    (Question::GivesCredentialStep, "It says how to get a credential"),
    (Question::GivesWholeRequest, "It shows a complete request"),
    (Question::GivesExpectedAnswer, "It shows the expected answer"),
];

fn grade(views: &Views<'_>, docs: &Docs<'_>) -> Finding {
    let rest = |document: &Document, _: &Page| vec![request_works(views, document).for_strict()];
    best_page(by_rules(views, docs), &CLAUSES, rest, docs, views)
}

fn by_rules(views: &Views<'_>, docs: &Docs<'_>) -> Finding {
    let product = Product::of(docs, views.is_keyless());
    let read = |(document, page)| {
        let parts = product.parts(page);
        let doubts = product.doubts(page, &parts);
        (document, page, parts, doubts)
    };
    let best =
        current(candidates(docs)).into_iter().map(read).min_by_key(|(document, page, parts, doubts)| {
            let (found, doubted) = (parts.iter().flatten().count(), doubts.iter().flatten().count());
            let is_named = Topic::Quickstart.fits(page.heading(), &page.url);
            // No page falls short while another may have it all.
            let merit = (found + doubted == PARTS.len(), found, doubted);
            (Reverse(merit), !is_named, document.sought() == Sought::LlmsFull, depth(page))
        });
    let Some((document, page, parts, doubts)) = best else {
        return docs.missing("No page is a quickstart, by its title, address or headings.");
    };
    let path = page.url.path();
    if let Some(reason) = may_be_the_wrong_page(page, &parts, &doubts, docs) {
        return Finding::not_measured(Stop::unclear_page(reason)).of_page(document.seq());
    }
    let lacking: Vec<&str> =
        PARTS.iter().zip(&parts).filter(|(_, found)| found.is_none()).map(|(name, _)| *name).collect();
    let summary = if lacking.is_empty() {
        format!("{path} leads from a credential to a request and its answer.")
    } else {
        format!("{path} lacks {}.", listed(&lacking))
    };
    let clauses = CLAUSES.into_iter().zip(parts).zip(doubts).map(|(((question, text), found), doubt)| {
        let clause = match (found, docs.illegible_page(document, page).or(doubt)) {
            (Some(words), _) => Passage::on_page(document, page, words).clause(text),
            (None, Some(stop)) => Clause::unchecked(text, stop),
            (None, None) => Clause::new(text, false, [document.seq()]),
        };
        clause.asking(question)
    });
    Finding::of_clauses(summary, clauses)
        .declared()
        .of_page(document.seq())
        .strict(request_works(views, document))
}

/// Why the verdict hangs on which page a newcomer would take for the quickstart.
fn may_be_the_wrong_page(
    page: &Page,
    parts: &[Option<String>; 3],
    doubts: &[Option<Stop>; 3],
    docs: &Docs<'_>,
) -> Option<String> {
    let path = page.url.path();
    if parts.iter().all(Option::is_some) && !is_named_one(page) {
        let (_, named) = docs.on(Topic::Quickstart).find(|(_, named)| !is_superseded(&named.url))?;
        let named = named.url.path();
        return Some(format!(
            "{path} leads to a first call and its answer, but the quickstart is {named}, which may not."
        ));
    }
    if parts.iter().all(Option::is_none) && doubts.iter().all(Option::is_none) {
        let is_other = |other: &Page| other.heading() != page.heading() && has_section_with_code(other);
        let other = docs.pages.iter().find(|(_, other)| is_other(other))?.1.url.path();
        return Some(format!("{path} leads to no call, but a section of {other} may be the quickstart."));
    }
    (parts[0].is_none() && doubts[0].is_none() && parts[1].is_some() && !is_called_one(page)).then(|| {
        format!("{path} shows a request, but the rules cannot tell whether it is meant as a quickstart.")
    })
}

fn request_works(views: &Views<'_>, document: &Document) -> Clause {
    let text = "Its request works as written";
    if document.sought() == Sought::LlmsFull {
        let stop = Stop::new(
            Cause::OverLimit,
            "The page was read only in llms-full.txt, whose examples are not run.",
        );
        return Clause::unchecked(text, stop.with_remedy("Raise limits.doc_pages in a drive file."));
    }
    let mut own = views.examples();
    own.retain(|tried| tried.example.page == document.seq());
    if let Some((tried, failure)) = own.iter().find_map(|tried| Some((tried, tried.failure()?))) {
        return Clause::new(text, false, [tried.evidence()]).detail(failure);
    }
    match own.iter().find(|tried| tried.answer.is_ok()) {
        Some(tried) => Clause::new(text, true, [tried.evidence()]),
        None => {
            let none = || {
                Stop::new(Cause::NotMet, "The page has no curl or HTTP example to run.")
                    .with_remedy("Add one.")
            };
            let stop = own.iter().find_map(|tried| tried.answer.clone().err());
            Clause::unchecked(text, stop.unwrap_or_else(none))
        }
    }
}
