//! DOCS-01: one page leads from nothing to a first working call.

mod pages;

use std::cmp::Reverse;

pub(super) use self::pages::candidates;
use self::pages::{current, depth, is_called_one};
use crate::formats::page::{CodeBlock, Form, Page};
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::shorten;
use crate::grade::panel::best_page;
use crate::grade::views::{Docs, Passage};
use crate::grade::{Class, Clause, Finding, Rule, Views, listed};
use crate::lexicon::claims::{Setting, may_tell_how_to_get_one, posts_for_one, tells_how_to_get_one};
use crate::lexicon::first_call::{answer, mention_of_answer, requests, use_of_product, whole_call};
use crate::lexicon::topic::Topic;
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
const PARTS: [&str; 3] = ["how to get a credential", "a complete request", "the expected answer"];

fn grade(views: &Views<'_>, docs: &Docs<'_>) -> Finding {
    let rest = |document: &Document, _: &Page| vec![request_works(views, document).for_strict()];
    best_page(by_rules(views, docs), &CLAUSES, rest, docs, views)
}

fn by_rules(views: &Views<'_>, docs: &Docs<'_>) -> Finding {
    let (is_keyless, names) = (views.is_keyless(), docs.site.names());
    let read = |(document, page)| {
        let parts = parts(page, &names, is_keyless);
        let doubts = doubts(page, &names, &parts);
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
    if parts[0].is_none() && doubts[0].is_none() && parts[1].is_some() && !is_called_one(page) {
        let reason =
            format!("{path} shows a request, but the rules cannot tell whether it is meant as a quickstart.");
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

fn parts(page: &Page, names: &[String], is_keyless: bool) -> [Option<String>; 3] {
    let setting = Setting::new(page, names);
    let steps = page.statements().into_iter().filter(|statement| tells_how_to_get_one(statement, &setting));
    let says_where =
        pattern!(r"\b(dashboard|settings|console|portal|(keys?|tokens?) page|click|cli)\b|[→>›]");
    let step = steps.min_by_key(|step| {
        let is_vague = (step.form == Form::Code, !says_where.is_match(&page.quotation(step)));
        (is_vague, page.is_summed_up_by(step), step.form != Form::Heading, !step.is_whole())
    });
    let mut requests = requests(page);
    // A call that signs up is how one gets a credential, and counts as the first call only where there is no other.
    let gets_in =
        |block: &&CodeBlock| posts_for_one(&block.text) || pattern!(r"/auth/").is_match(&block.text);
    if !requests.iter().all(gets_in) {
        requests.retain(|block| !gets_in(block));
    }
    let credential =
        step.map(|step| page.passage(&step, 0)).or(is_keyless.then(|| "The product needs none.".to_owned()));
    [credential, whole_call(page, &requests, names), answer(page, &requests)]
}

/// For each part that was not `found`, the words that may give it though no rule knows them.
fn doubts(page: &Page, names: &[String], found: &[Option<String>; 3]) -> [Option<Stop>; 3] {
    let setting = Setting::new(page, names);
    let step = || {
        let step =
            page.statements().into_iter().find(|statement| may_tell_how_to_get_one(statement, &setting))?;
        Some(page.quotation(&step))
    };
    let call = || Some(use_of_product(page, names)?.text.clone());
    let answer = || {
        let call = requests(page).first().copied().or_else(|| use_of_product(page, names))?;
        Some(page.quotation(&mention_of_answer(page, call)?))
    };
    let searches: [&dyn Fn() -> Option<String>; 3] = [&step, &call, &answer];
    std::array::from_fn(|part| {
        if found[part].is_some() {
            return None;
        }
        let (path, name, words) = (page.url.path(), PARTS[part], shorten(&searches[part]()?));
        Some(Stop::undecided(format!("The rules cannot tell whether {path} gives {name}: \"{words}\"")))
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
