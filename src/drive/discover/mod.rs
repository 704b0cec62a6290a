//! Reads a product's site as an agent would: published addresses first, guesses last.

mod checks;
mod docs_root;
mod given;
mod hosts;
mod indexes;
mod key_pages;
mod reader;
mod render;
mod sample;
mod spec;
mod terms;
mod twins;
mod well_known;

use std::rc::Rc;

use url::Url;

pub(crate) use self::checks::{
    find_server_cards, find_twins, open_llms_links, registered_servers, scan_readiness,
};
pub(crate) use self::hosts::control_host;
pub(crate) use self::reader::Reader;
pub(crate) use self::render::find_docs_assistant;
use super::Session;
use super::scenario::Need;
use crate::formats::page::Link;
use crate::trace::{Document, Found, Look, Seq, Site, Sought, Stop, is_mcp_address};
use crate::wire;

/// Finds and reads all that the rest of the drive builds on.
pub(crate) async fn discover(session: &Session) -> Result<(), Stop> {
    let mut reader = Reader::new(session);
    let hints = &session.drive.hints;
    survey(&mut reader, session.target(), hints.docs.as_deref(), hints.spec_url().as_ref()).await;
    given::place_api(&mut reader);
    reader.close_browser().await;
    if reader.site.spec().is_some() {
        session.provide(Need::Spec);
    }
    session.provide(Need::Site);
    session.known.site.set(Rc::new(reader.site));
    Ok(())
}

impl Session {
    /// What discovery read. Empty before it has run.
    pub fn site(&self) -> Rc<Site> {
        self.known.site.get().unwrap_or_default()
    }
}

async fn survey(reader: &mut Reader, target: &Url, docs: Option<&Url>, openapi: Option<&Url>) {
    let start = reader.look(Look::new(Sought::Start, target.clone(), Found::Hint)).await;
    let origin = start.url();
    let homes = [origin.join("/").ok(), main_site(origin).filter(|main| reader.is_own(main))];
    let homes = homes.into_iter().flatten().map(|home| Look::new(Sought::Home, home, Found::WellKnown));
    reader.look_all(homes.collect()).await;

    if start.hides_its_links() {
        reader.render_shells(std::slice::from_ref(&start)).await;
    }
    well_known::read(reader, origin).await;
    let entry = docs_root::find(reader, origin, docs).await;
    let root = entry.as_ref().map(|entry| &entry.root);
    indexes::read(reader, origin, root).await;
    if let Some(entry) = entry.or_else(|| docs_root::inferred(reader)) {
        sample::read(reader, entry).await;
    }
    key_pages::read(reader, origin).await;
    terms::read(reader, origin).await;
    if reader.site.sample.is_none()
        && let Some(entry) = docs_root::by_other_pages(reader).await
    {
        sample::read(reader, entry).await;
    }
    spec::find(reader, origin, openapi).await;
    // Without other docs, the reference is all that there is to size.
    let reference = if reader.site.sample.is_none() { reader.site.first(Sought::Reference) } else { None };
    let shells: Vec<Document> =
        reference.into_iter().chain(reader.site.first(Sought::Changelog)).cloned().collect();
    reader.render_shells(&shells).await;
}

/// Where to try for an MCP server, best first: the user's hint, what the site publishes, then guesses.
pub(crate) fn mcp_candidates(session: &Session) -> Vec<(Url, Found)> {
    const MOST_PUBLISHED: usize = 6;
    let (gate, site, hint) = (&session.gate, session.site(), session.drive.hints.mcp.as_deref());
    let Some(start) = site.documents(Sought::Start).next() else { return Vec::new() };
    let is_own = |url: &Url| gate.scope().holds(&gate.mapped(url));
    let given =
        hint.into_iter().chain([&start.look.url].into_iter().filter(|url| is_mcp_address(url))).cloned();
    let published = site.mcp_addresses().into_iter().filter(is_own).take(MOST_PUBLISHED);

    let servers = site.spec().map(|found| found.spec.servers()).unwrap_or_default();
    let origins =
        [start.url()].into_iter().chain(servers.first()).chain(site.sample.as_ref().map(|docs| &docs.root));
    let guessed = origins
        .filter_map(|origin| origin.join("/mcp").ok())
        .chain(["/api/mcp", "/sse"].into_iter().filter_map(|path| start.url().join(path).ok()))
        .chain(subdomain(start.url(), "mcp").and_then(|host| host.join("/mcp").ok()))
        .filter(is_own);

    let mut candidates: Vec<(Url, Found)> = Vec::new();
    let all = given.map(|url| (url, Found::Hint)).chain(published.map(|url| (url, Found::Link)));
    for (url, found) in all.chain(guessed.map(|url| (url, Found::Guess))) {
        if candidates.iter().all(|(known, _)| *known != url) {
            candidates.push((url, found));
        }
    }
    candidates
}

/// The links of the documents of these kinds, each with the event that holds it.
fn links_in(site: &Site, kinds: &[Sought]) -> Vec<(Link, Seq)> {
    let documents = kinds.iter().flat_map(|sought| site.documents(*sought));
    let links = |document: &Document| {
        let seq = document.seq();
        site.links(document).into_iter().map(move |link| (link, seq))
    };
    documents.flat_map(links).collect()
}

/// Looks at each of `paths`, resolved against `base`.
fn looks_at(sought: Sought, found: Found, base: &Url, paths: &[&str]) -> Vec<Look> {
    paths.iter().filter_map(|path| Some(Look::new(sought, base.join(path).ok()?, found))).collect()
}

/// The root of `name.example.com`, for any address under `example.com`.
fn subdomain(url: &Url, name: &str) -> Option<Url> {
    root_of_host(url, &format!("{name}.{}", wire::site(url)?))
}

/// The root of `example.com`, for an address on its docs, API or app host.
fn main_site(url: &Url) -> Option<Url> {
    let (name, domain) = url.domain()?.split_once('.')?;
    let is_part = matches!(name, "docs" | "developer" | "developers" | "api" | "app" | "mcp");
    root_of_host(url, wire::site(url).filter(|site| is_part && *site == domain)?)
}

fn root_of_host(url: &Url, host: &str) -> Option<Url> {
    let mut root = url.join("/").ok()?;
    root.set_host(Some(host)).ok()?;
    Some(root)
}
