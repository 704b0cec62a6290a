//! Finds the OpenAPI document: named by the user, published, behind a viewer, or at a usual path.

mod guesses;

use std::collections::HashSet;

use url::Url;

use super::{Reader, links_in, looks_at, subdomain, well_known};
use crate::formats::docs::viewer;
use crate::formats::page::{Link, addresses_in};
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::tokens;
use crate::lexicon::signs;
use crate::lexicon::site_links::{is_data_file, is_sample, may_lead_to_spec};
use crate::trace::{Document, Found, Look, Sought};
use crate::wire::Reach;

/// A page, its start-up script, the script's configuration, the document.
const LONGEST_TRAIL: usize = 4;
const MOST_AT_ONCE: usize = 14;
const _: () = assert!(guesses::STOCK_FILES.len() <= MOST_AT_ONCE, "each stock address gets its turn");
const MOST_PARTS: usize = 5000;
/// How many files deep references are followed. Each level joins the spec anew.
const DEEPEST_PART: usize = 32;

pub(super) async fn find(reader: &mut Reader, origin: &Url, hint: Option<&Url>) {
    if let Some((url, text)) = hint.zip(reader.session.drive.hints.spec_text.clone()) {
        super::given::add_spec(reader, url, text);
    } else if let Some(hint) = hint {
        follow(reader, vec![Look::new(Sought::Spec, hint.clone(), Found::Hint)]).await;
    }
    // Even with a hint, since whether an agent could have found the spec is graded.
    let (own, foreign) = published(reader).into_iter().partition(|look| reader.is_own(&look.url));
    let is_published = follow(reader, own).await || follow(reader, foreign).await;
    if !is_published && reader.site.spec().is_none() {
        guess(reader, origin).await;
    }
    if reader.site.spec().is_none() {
        let given =
            reader.session.drive.hints.api.clone().map(|api| Look::new(Sought::ApiRoot, api.0, Found::Hint));
        let guessed = looks_at(Sought::ApiRoot, Found::Guess, origin, guesses::ROOTS);
        reader.look_all(given.into_iter().chain(guessed).collect()).await;
    }
    read_parts(reader).await;
}

/// Tries the usual addresses, the likeliest first, until some give a spec.
async fn guess(reader: &mut Reader, origin: &Url) {
    let at_origin = |paths| looks_at(Sought::Spec, Found::Guess, origin, paths);
    let mut files = at_origin(guesses::CHOSEN_FILES);
    for folder in other_folders(reader, origin).await {
        files.extend(looks_at(Sought::Spec, Found::Guess, &folder, &["openapi.json"]));
    }
    if follow(reader, files).await || follow(reader, at_origin(guesses::STOCK_FILES)).await {
        return;
    }
    let references =
        reader.look_all(looks_at(Sought::Reference, Found::Guess, origin, guesses::REFERENCES)).await;
    if follow(reader, references.iter().flat_map(in_viewer).collect()).await
        || follow(reader, at_origin(guesses::VIEWERS)).await
    {
        return;
    }
    let mut links = links_in(&reader.site, &[Sought::Start]);
    links.retain(|(link, _)| reader.is_own(&link.url) && signs::offers_api(&link.text));
    follow(reader, links.into_iter().map(|(link, via)| Look::linked(Sought::Spec, link.url, via)).collect())
        .await;
}

/// The docs root, and the `api.` host if there is one.
async fn other_folders(reader: &Reader, origin: &Url) -> Vec<Url> {
    let gate = &reader.session.gate;
    let mut folders: Vec<Url> = reader.site.sample.iter().map(|docs| docs.root.clone()).collect();
    let given = reader.session.drive.hints.api.as_deref();
    folders.extend(given.and_then(|api| api.join(&format!("{}/", api.path().trim_end_matches('/'))).ok()));
    if let Some(host) = subdomain(origin, "api")
        && let Ok(Ok(_)) = gate.check_destination(&gate.mapped(&host), Reach::Linked).await
    {
        folders.push(host);
    }
    folders.retain(|folder| reader.is_own(folder));
    folders
}

/// The first published address that `find` is going to try.
pub(super) fn likeliest(reader: &Reader) -> Option<Look> {
    published(reader).into_iter().find(|look| reader.is_own(&look.url))
}

/// Follows addresses through viewers until one gives a spec. Says whether one did.
async fn follow(reader: &mut Reader, mut looks: Vec<Look>) -> bool {
    for _ in 0..LONGEST_TRAIL {
        let mut seen = HashSet::new();
        looks.retain(|look| seen.insert(look.url.clone()));
        looks.truncate(MOST_AT_ONCE);
        let documents = reader.look_all(looks).await;
        if documents.iter().any(|document| document.spec().is_some()) {
            return true;
        }
        looks = documents.iter().flat_map(behind).collect();
    }
    false
}

fn published(reader: &Reader) -> Vec<Look> {
    let mut looks = well_known::catalogued(reader, "service-desc", Sought::Spec);
    looks.extend(well_known::in_manifests(reader, "openapi", Sought::Spec));
    looks.extend(reader.site.pages().flat_map(|(page, _)| in_viewer(page)));
    looks.extend(
        reader
            .site
            .first(Sought::Start)
            .filter(|start| start.spec().is_some())
            .map(|start| Look::new(Sought::Spec, start.url().clone(), Found::Hint)),
    );

    let kinds = [Sought::Start, Sought::Home, Sought::LlmsTxt, Sought::Reference, Sought::DocPage];
    let other_pages = [Sought::DocsEntry, Sought::LogIn, Sought::SignUp, Sought::Pricing, Sought::Changelog];
    let mut links = links_in(&reader.site, &kinds);
    links.extend(
        links_in(&reader.site, &other_pages).into_iter().filter(|(link, _)| reader.is_own(&link.url)),
    );
    // An address that is only written out may be a sample, unless it is the product's by its host or its name.
    let names = reader.site.names();
    let is_named = |url: &Url| tokens(url.as_str()).any(|word| names.contains(&word));
    for (document, page) in reader.site.docs_text() {
        let written = addresses_in(&page.text).filter(|url| reader.is_own(url) || is_named(url));
        links.extend(written.map(|url| (Link::to(url), document.seq())));
    }
    links.retain(|(link, _)| may_lead_to_spec(link, reader.is_own(&link.url)));
    links.sort_by_key(|(link, _)| !link.has_rel("service-desc") && !is_data_file(&link.url));
    looks.extend(links.into_iter().map(|(link, via)| Look::linked(Sought::Spec, raw_file(link.url), via)));
    looks.extend(well_known::catalogued(reader, "item", Sought::Spec));
    looks
}

/// The spec that a page holds or that its viewer loads.
fn in_viewer(page: &Document) -> Vec<Look> {
    if !page.is_html() {
        return Vec::new();
    }
    let Some(parsed) = page.page() else { return Vec::new() };
    let inline = page.spec().map(|_| page.look.url.clone());
    let scripts = viewer::start_up_scripts(&parsed.scripts).cloned();
    let addresses = inline.into_iter().chain(viewer::spec_addresses(page.text(), page.url())).chain(scripts);
    let named =
        addresses.filter(|url| !is_sample(url)).map(|url| Look::linked(Sought::Spec, url, page.seq()));
    let named: Vec<Look> = named.collect();
    if named.is_empty() && viewer::is_among(&parsed.scripts) {
        return looks_at(Sought::Spec, Found::Guess, page.url(), guesses::BESIDE_VIEWER);
    }
    named
}

/// Where to look next, given an answer that was not itself a spec.
fn behind(document: &Document) -> Vec<Look> {
    let configured = if document.is_present() && !document.is_html() {
        viewer::configured_addresses(document.text(), document.url())
    } else {
        Vec::new()
    };
    let files =
        document.links().into_iter().filter(|link| may_lead_to_spec(link, false)).map(|link| link.url);
    let linked = configured.into_iter().chain(files).filter(|url| !is_sample(url));
    let mut looks = in_viewer(document);
    looks.extend(linked.map(|url| Look::linked(Sought::Spec, url, document.seq())));
    // What lies behind the user's hint was not found by the drive either.
    if document.look.found != Found::Link {
        looks.iter_mut().for_each(|look| look.found = document.look.found);
    }
    looks
}

/// The file itself, for a link to GitHub's page about it.
fn raw_file(url: Url) -> Url {
    let raw = pattern!(r"^https://github\.com/([^/]+/[^/]+)/blob/")
        .replace(url.as_str(), "https://raw.githubusercontent.com/$1/");
    raw.parse().unwrap_or(url)
}

async fn read_parts(reader: &mut Reader) {
    let mut budget = MOST_PARTS;
    for _ in 0..DEEPEST_PART {
        let Some(found) = reader.site.spec() else { break };
        let asked: HashSet<&Url> =
            reader.site.documents(Sought::SpecPart).map(|part| &part.look.url).collect();
        let is_new = |url: &Url| !asked.contains(url);
        let missing = found.spec.missing_documents().into_iter().filter(is_new).take(budget);
        let looks: Vec<Look> = missing
            .map(|url| Look {
                found: found.found,
                ..Look::linked(Sought::SpecPart, url, found.seq).of(found.spec.url())
            })
            .collect();
        budget -= looks.len();
        if reader.look_all(looks).await.is_empty() {
            break;
        }
    }
}
