//! DOCS-11: an index, headings, and code to copy.

use std::collections::BTreeSet;

use super::quickstart;
use crate::formats::page::Page;
use crate::formats::text::prose::word_count;
use crate::grade::views::Docs;
use crate::grade::{Class, Clause, Finding, Rule, Verdict, Views};
use crate::lexicon::topic::{Topic, page_key};
use crate::trace::{Document, Seq, Sought};

pub(super) const RULE: Rule = Rule {
    id: "DOCS-11",
    class: Class::Recommended,
    title: "The docs can be navigated",
    method: "Four parts, each from 0 to 1: the share of doc pages that llms.txt lists, or without one the sitemap; \
        the share of pages with headings and one top heading; the share of API reference pages with a code \
        block; a quickstart with a code block. Pass: an average of at least 0.85 with no part under 0.6. Fail: an \
        average under 0.5.",
    advice: "List every page in llms.txt, keep one topic to a page, and put a code sample on the quickstart and on \
        each reference page.",
    grade: |views: &Views<'_>| views.with_docs(grade),
};

/// A longer page needs subheadings.
const MOST_WORDS_UNDER_ONE_HEADING: usize = 800;

struct Part {
    name: &'static str,
    score: f64,
    evidence: Vec<Seq>,
}

fn grade(docs: &Docs<'_>) -> Finding {
    let parts: Vec<Part> = [Some(index(docs)), headings(docs), reference(docs), Some(first_request(docs))]
        .into_iter()
        .flatten()
        .collect();
    let average = parts.iter().map(|part| part.score).sum::<f64>() / parts.len() as f64;
    let verdict = match average {
        0.85.. if parts.iter().all(|part| part.score >= 0.6) => Verdict::Pass,
        0.5.. => Verdict::Partly,
        _ => Verdict::Fail,
    };
    let mut indexes =
        [Sought::LlmsTxt, Sought::Sitemap].into_iter().flat_map(|kind| docs.site.documents(kind));
    let unread_index =
        indexes.find_map(|file| file.doubt().filter(|_| parts[0].score == 0.0 && !file.is_out_of_scope()));
    let lacks_code = parts.last().is_some_and(|first_request| first_request.score == 0.0);
    let unread_quickstart = if lacks_code { docs.site.unread_page_on(&[Topic::Quickstart]) } else { None };
    if verdict != Verdict::Pass
        && let Some(stop) = docs.illegible().or(unread_index).or(unread_quickstart)
    {
        return Finding::not_measured(stop);
    }
    let scores: Vec<String> = parts.iter().map(|part| format!("{} {:.2}", part.name, part.score)).collect();
    let summary = format!("The parts average {average:.2}: {}.", scores.join(", "));
    let clauses = parts.into_iter().map(|Part { name, score, evidence }| {
        Clause::new(format!("The part \"{name}\" scores at least 0.6"), score >= 0.6, evidence)
            .detail(format!("{score:.2}"))
    });
    Finding::new(verdict, summary, docs.searched()).with(clauses)
}

fn index(docs: &Docs<'_>) -> Part {
    let site = docs.site;
    let in_llms =
        site.llms_txt().map(|file| (file, file.links().into_iter().map(|link| link.url).collect::<Vec<_>>()));
    // An llms.txt that leads to further ones lists more than its own links.
    let is_nested = in_llms.as_ref().is_some_and(|(_, urls)| {
        urls.iter().any(|url| {
            url.path().ends_with("/llms.txt")
                && site.documents(Sought::LlmsTxt).all(|file| file.look.url != *url)
        })
    });
    let in_sitemaps =
        site.documents(Sought::Sitemap).filter_map(|file| Some((file, file.sitemap()?.locations)));
    let lists: Vec<_> =
        in_llms.iter().cloned().chain(in_sitemaps.filter(|_| in_llms.is_none() || is_nested)).collect();
    let listed: BTreeSet<String> = lists.iter().flat_map(|(_, urls)| urls).map(page_key).collect();

    // The root only leads to the other pages, so an index may leave it out.
    let root = site.sample.as_ref().map(|sample| page_key(&sample.root));
    let read = site.doc_pages().map(|(document, _)| [page_key(&document.look.url), page_key(document.url())]);
    let unread =
        site.sample.iter().flat_map(|sample| &sample.unread).map(|url| [page_key(url), page_key(url)]);
    let known: Vec<_> = read.chain(unread).filter(|[key, _]| Some(key) != root.as_ref()).collect();
    let found = known.iter().filter(|keys| keys.iter().any(|key| listed.contains(key))).count();
    let score = if known.is_empty() {
        f64::from(u8::from(!lists.is_empty()))
    } else {
        found as f64 / known.len() as f64
    };
    Part { name: "index", score, evidence: lists.iter().map(|(file, _)| file.seq()).collect() }
}

fn headings(docs: &Docs<'_>) -> Option<Part> {
    share("headings", docs, docs.pages.clone(), |page| {
        let tops = page.headings.iter().filter(|heading| heading.level == 1).count();
        let needed = if word_count(&page.prose()) > MOST_WORDS_UNDER_ONE_HEADING { 2 } else { 1 };
        tops <= 1 && page.headings.len() >= needed
    })
}

/// `None` for a product with no HTTP API to refer to, or whose reference is a viewer that draws its own samples.
fn reference(docs: &Docs<'_>) -> Option<Part> {
    let name = "reference code";
    match docs.reference_pages() {
        pages if pages.is_empty() => {
            docs.site.spec().map(|found| Part { name, score: 0.0, evidence: vec![found.seq] })
        }
        pages => share(name, docs, pages, |page| !page.code.is_empty()),
    }
}

fn first_request(docs: &Docs<'_>) -> Part {
    let with_code = quickstart::candidates(docs).into_iter().find(|(_, page)| !page.code.is_empty());
    let evidence: Vec<Seq> = with_code.map(|(document, _)| document.seq()).into_iter().collect();
    Part { name: "quickstart code", score: evidence.len() as f64, evidence }
}

/// The share of `pages` that are good, without those whose text is unknown.
fn share(
    name: &'static str,
    docs: &Docs<'_>,
    mut pages: Vec<(&Document, &Page)>,
    is_good: fn(&Page) -> bool,
) -> Option<Part> {
    pages.retain(|(document, page)| {
        is_good(page) || !(document.is_viewer() || docs.site.is_unrendered_shell(document))
    });
    let bad: Vec<Seq> =
        pages.iter().filter(|(_, page)| !is_good(page)).map(|(document, _)| document.seq()).collect();
    (!pages.is_empty()).then(|| Part {
        name,
        score: 1.0 - bad.len() as f64 / pages.len() as f64,
        evidence: bad,
    })
}
