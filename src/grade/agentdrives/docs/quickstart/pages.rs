//! The pages that may be the quickstart.

use crate::formats::page::{CodeBlock, Page};
use crate::formats::text::pattern::pattern;
use crate::grade::views::Docs;
use crate::lexicon::first_call::{requests, sets_up_client, use_of_product};
use crate::lexicon::topic::{Topic, is_reference, is_superseded, page_key};
use crate::trace::Document;

/// The pages that are called a quickstart or stand in a folder so called, and the introductions that show a request.
pub(crate) fn candidates<'v>(docs: &Docs<'v>) -> Vec<(&'v Document, &'v Page)> {
    let introduces = |page: &Page| {
        pattern!(r"\b(intro|overview|tutorial|welcome|connect|set ?up|api guide|using the api)")
            .is_match(page.heading())
            || pattern!(r"/api[\w-]*/(introduction|overview)$").is_match(&page_key(&page.url))
            || (pattern!(r"\busage").is_match(page.heading()) && !is_reference("", &page.url))
    };
    let pages = docs.pages.iter().copied().enumerate();
    // Beside a quickstart, an introduction to the API or the product counts, and a guide to one feature does not.
    let has_named = docs.on(Topic::Quickstart).next().is_some();
    let is_side_guide = |page: &Page, first_request: &CodeBlock| {
        let is_at_top = docs.pages.first().is_some_and(|(_, first)| depth(page) <= depth(first) + 1);
        let is_on_api = is_at_top || is_reference(page.heading(), &page.url);
        let is_on_mcp = Topic::Mcp.fits(page.heading(), &page.url) || sets_up_client(&first_request.text);
        is_on_mcp || !is_on_api
    };
    // Where the quickstart itself makes a call, no other page stands in for it.
    let named_one_calls = docs.on(Topic::Quickstart).any(|(_, page)| !requests(page).is_empty());
    let names = docs.site.names();
    let others = pages.filter(|(index, (_, page))| {
        let call = || {
            let by_sdk = || use_of_product(page, &names).filter(|_| has_section(page));
            requests(page).first().copied().or_else(by_sdk)
        };
        (has_section(page) || (!named_one_calls && (introduces(page) || *index == 0)))
            && call().is_some_and(|call| !(has_named && is_side_guide(page, call)))
    });
    let bundled =
        docs.site.bundled_pages().filter(|(_, page)| Topic::Quickstart.fits(page.heading(), &page.url));
    let in_folder = docs
        .pages
        .iter()
        .copied()
        .filter(|(_, page)| is_in_folder(page) && (!named_one_calls || has_section(page)));
    let named = docs.on(Topic::Quickstart).chain(others.map(|(_, page)| page)).chain(bundled);
    let named: Vec<_> = named.chain(in_folder).collect();
    if !named.is_empty() {
        return named;
    }
    // Failing those, a section that shows no request counts.
    docs.pages.iter().copied().filter(|(_, page)| has_section(page)).collect()
}

/// Whether its title, a part of its address or one of its headings says that it is a quickstart.
pub(super) fn is_called_one(page: &Page) -> bool {
    is_named_one(page) || has_section(page)
}

/// Whether the whole page is called one.
pub(super) fn is_named_one(page: &Page) -> bool {
    Topic::Quickstart.fits(page.heading(), &page.url) || is_in_folder(page)
}

pub(super) fn has_section_with_code(page: &Page) -> bool {
    let mut sections = page.sections().filter(|it| Topic::Quickstart.is_named_by(&it.heading.text));
    sections.any(|section| {
        let first = page.code.partition_point(|block| block.offset < section.heading.offset);
        page.code.get(first).is_some_and(|block| block.offset < section.heading.offset + section.text.len())
    })
}

fn has_section(page: &Page) -> bool {
    page.headings.iter().any(|heading| Topic::Quickstart.is_named_by(&heading.text))
}

fn is_in_folder(page: &Page) -> bool {
    page.url.path().split('/').any(|part| Topic::Quickstart.is_named_by(part))
}

/// A page deep in the site is about one feature.
pub(super) fn depth(page: &Page) -> usize {
    page_key(&page.url).matches('/').count()
}

/// An old page counts only where no current one makes a call.
pub(super) fn current<'v>(mut candidates: Vec<(&'v Document, &'v Page)>) -> Vec<(&'v Document, &'v Page)> {
    if candidates.iter().any(|(_, page)| !is_superseded(&page.url) && !requests(page).is_empty()) {
        candidates.retain(|(_, page)| !is_superseded(&page.url));
    }
    candidates
}
