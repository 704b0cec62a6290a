//! Finds where the docs begin: on a subpath, on a host of their own, or at the start address itself.

use url::Url;

use super::{Reader, indexes, links_in, looks_at, subdomain, well_known};
use crate::formats::docs::example::{Example, examples};
use crate::formats::page::Link;
use crate::formats::text::pattern::pattern;
use crate::lexicon::site_links::{self, is_generated, named_root};
use crate::lexicon::topic::{Topic, is_page_address, page_key};
use crate::trace::{Document, Found, Look, Presence, Seq, Sought};

/// The most published addresses that are tried.
const MOST_TRIED: usize = 4;

pub(super) struct Entry {
    /// The folder that all doc pages are in.
    pub root: Url,
    /// The first page to read.
    pub look: Look,
}

pub(super) async fn find(reader: &mut Reader, start: &Url, hint: Option<&Url>) -> Option<Entry> {
    if let Some(hint) = hint {
        let entry = enter(reader, Look::new(Sought::DocsEntry, hint.clone(), Found::Hint)).await;
        return Some(entry_at(&entry, true));
    }
    let is_generated = reader.site.first(Sought::Start).is_some_and(|page| is_generated(page.text()));
    let mut published = linked(reader, &[Sought::Start, Sought::Home], is_generated);
    published.truncate(MOST_TRIED);
    if is_generated || named_root(start).is_some() {
        let given = Look::new(Sought::DocsEntry, start.clone(), Found::Hint);
        published.insert(if named_root(start).is_some() { 0 } else { published.len() }, given);
    }
    let mut guesses =
        looks_at(Sought::DocsEntry, Found::Guess, start, &["/docs/", "/docs", "/documentation"]);
    let host = subdomain(start, "docs").filter(|host| reader.is_own(host));
    guesses.extend(host.clone().map(|host| Look::new(Sought::DocsEntry, host, Found::Guess)));

    // Docs that are named but cannot be read are still the docs, unless others turn up.
    let mut unreadable = None;
    for look in published.into_iter().chain(guesses) {
        let is_guessed_host = look.found == Found::Guess && host.as_ref() == Some(&look.url);
        if is_guessed_host && super::hosts::is_wildcard(&reader.session, &look.url).await {
            continue;
        }
        let document = enter(reader, look).await;
        if document.page().is_some() {
            return Some(entry_at(&document, false));
        }
        let is_walled = document.doubt().is_some() || *document.presence() == Presence::Protected;
        if is_walled && document.look.is_named() {
            unreadable = unreadable.or(Some(entry_at(&document, false)));
        }
    }
    unreadable
}

/// A landing page may lack the menu that the other pages have.
pub(super) async fn by_other_pages(reader: &mut Reader) -> Option<Entry> {
    let pages = [Sought::Start, Sought::Home, Sought::LogIn, Sought::SignUp, Sought::Pricing, Sought::Terms];
    let mut named = linked(reader, &pages[2..], false);
    named.retain(|look| reader.is_own(&look.url));
    for look in named.into_iter().take(MOST_TRIED).chain(about_the_api(reader, &pages)) {
        let document = enter(reader, look).await;
        if document.page().is_some() {
            return Some(entry_at(&document, false));
        }
    }
    None
}

/// For a site that names no docs: the folder that holds the pages of its llms.txt, or else the pages that are
/// plainly docs, or else a start page that itself shows how to call the API.
pub(super) fn inferred(reader: &Reader) -> Option<Entry> {
    let own_pages = |links: Vec<(Link, Seq)>| -> Vec<(Link, Seq)> {
        links.into_iter().filter(|(link, _)| is_page_address(&link.url) && reader.is_own(&link.url)).collect()
    };
    let mapped =
        indexes::locations(&reader.site, false).into_iter().filter(|(url, _)| named_root(url).is_some());
    let mut guides = own_pages(links_in(&reader.site, &[Sought::Start]));
    let topics = [Topic::Quickstart, Topic::Auth, Topic::Errors, Topic::Mcp, Topic::Limits];
    // A "Get started" button leads to sign-up, so the address must name the topic too.
    guides.retain(|(link, _)| {
        topics.iter().any(|topic| topic.is_at(&link.url) && topic.certainty(&link.text, &link.url) >= 3)
    });
    let lists = [
        own_pages(links_in(&reader.site, &[Sought::LlmsTxt])),
        own_pages(mapped.take(1).map(|(url, via)| (Link::to(url), via)).collect()),
        guides,
    ];
    lists.iter().find_map(|pages| around(reader, pages)).or_else(|| {
        let start = reader.site.first(Sought::Start)?;
        let calls_itself =
            |example: &Example| start.url().join(&example.url).is_ok_and(|url| reader.is_own(&url));
        examples(start.page()?).iter().any(calls_itself).then(|| entry_at(start, false))
    })
}

/// The docs that these pages are part of.
fn around(reader: &Reader, pages: &[(Link, Seq)]) -> Option<Entry> {
    let (first, via) = pages.iter().find(|(link, _)| named_root(&link.url).is_some()).or(pages.first())?;
    let look = Look::linked(Sought::DocPage, reader.session.gate.mapped(&first.url), *via);
    let mut root = named_root(&look.url).or_else(|| look.url.join(".").ok())?;
    let is_outside = |root: &Url| pages.iter().any(|(link, _)| !link.url.path().starts_with(root.path()));
    while named_root(&root).is_none() && is_outside(&root) && root.path() != "/" {
        root = root.join("..").ok()?;
    }
    Some(Entry { root, look })
}

/// Looks at an entry page, and at the page that it forwards to, as versioned docs do.
async fn enter(reader: &mut Reader, look: Look) -> Document {
    let document = reader.look(look).await;
    match document.page().and_then(|page| page.refresh.clone()) {
        Some(next) => reader.look(Look::linked(Sought::DocsEntry, next, document.seq())).await,
        None => document,
    }
}

/// The links that may lead to the docs, the likeliest first.
fn linked(reader: &Reader, pages: &[Sought], from_generated_site: bool) -> Vec<Look> {
    let rate = |link: &Link| site_links::docs_rating(link, reader.is_own(&link.url), from_generated_site);
    let links = links_in(&reader.site, pages);
    let mut rated: Vec<_> =
        links.into_iter().filter_map(|(link, via)| Some((rate(&link)?, link.url, via))).collect();
    rated.sort_by_key(|(rating, url, _)| (-rating, page_key(url).matches('/').count()));
    rated.dedup_by(|a, b| a.1 == b.1);
    let looks = rated.into_iter().map(|(_, url, via)| Look::linked(Sought::DocsEntry, url, via));
    looks.chain(well_known::catalogued(reader, "service-doc", Sought::DocsEntry)).collect()
}

/// A site without docs may have one page on its API.
fn about_the_api(reader: &Reader, pages: &[Sought]) -> Option<Look> {
    let mut links = links_in(&reader.site, pages).into_iter();
    let (link, via) = links.find(|(link, _)| {
        site_links::names_only_the_api(&link.text) && reader.is_own(&link.url) && is_page_address(&link.url)
    })?;
    Some(Look::linked(Sought::DocsEntry, link.url, via))
}

fn entry_at(document: &Document, is_given: bool) -> Entry {
    let (asked, url) = (&document.look.url, document.url());
    let given = folder_of(asked).filter(|folder| is_given && url.as_str().starts_with(folder.as_str()));
    let root = given.or_else(|| named_root(url)).or_else(|| enclosing_folder(document));
    let look = Look { sought: Sought::DocPage, ..Look::clone(&document.look) };
    Entry { root: root.unwrap_or_else(|| url.clone()), look }
}

/// The root of docs whose address does not say where they begin.
fn enclosing_folder(document: &Document) -> Option<Url> {
    let url = document.url();
    if is_generated(document.text()) {
        // A generator keeps its assets at the root of what it builds.
        let scripts = document.page().into_iter().flat_map(|page| &page.scripts);
        let mut own = scripts.filter(|script| script.origin() == url.origin());
        let built = own.find_map(|script| {
            pattern!(r"^(.*?/)(_?static|_?assets|_astro|_next|js)/").captures(script.path())
        });
        let root = built.and_then(|found| url.join(&found[1]).ok());
        if let Some(root) = root.filter(|root| url.path().starts_with(root.path())) {
            return Some(root);
        }
    }
    folder_of(url)
}

/// The address as a folder: `/guide` and `/guide/intro.html` both give `/guide/`.
fn folder_of(url: &Url) -> Option<Url> {
    let is_file = pattern!(r"(\.(html?|mdx?)|/)$").is_match(url.path());
    url.join(&if is_file { ".".to_owned() } else { format!("{}/", url.path()) }).ok()
}
