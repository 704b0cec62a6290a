//! The files that list a site's pages: llms.txt, llms-full.txt and sitemaps.

use std::collections::HashSet;

use url::Url;

use super::{Reader, links_in, looks_at};
use crate::formats::discovery::llms::LlmsTxt;
use crate::formats::page::resolve;
use crate::trace::{Document, Found, Look, Seq, Site, Sought};
use crate::wire::Reach;

const SITEMAP_PATHS: [&str; 4] =
    ["/sitemap.xml", "/sitemap_index.xml", "/sitemap-index.xml", "/sitemap.xml.gz"];
const MOST_SITEMAPS: usize = 5;
const MOST_LINKS_CHECKED: usize = 200;

pub(super) async fn read(reader: &mut Reader, origin: &Url, docs_root: Option<&Url>) {
    // The deepest file wins, so the order is from the docs root up.
    let docs_root =
        docs_root.filter(|root| reader.session.gate.scope().admit_name(root, Reach::Linked).is_ok());
    let above = docs_root.into_iter().flat_map(|root| {
        std::iter::successors(Some(root.clone()), |folder| folder.join("..").ok().filter(|up| up != folder))
    });
    // The top of a host that is shared with others, as on a pages service, is not the product's.
    let above = above.filter(|folder| Some(folder) == docs_root || reader.is_own(folder));
    let folders: Vec<Url> = above.chain(origin.join("/").ok()).collect();
    let links = links_in(&reader.site, &[Sought::DocsEntry, Sought::Start, Sought::Home]);
    let mut looks = Vec::new();
    for (sought, name) in [(Sought::LlmsTxt, "llms.txt"), (Sought::LlmsFull, "llms-full.txt")] {
        let fixed: Vec<Look> =
            folders.iter().flat_map(|folder| looks_at(sought, Found::WellKnown, folder, &[name])).collect();
        let is_elsewhere = |url: &Url| fixed.iter().all(|look| look.url != reader.session.gate.mapped(url));
        let linked = links.iter().find(|(link, _)| {
            link.url.path().ends_with(name) && reader.is_own(&link.url) && is_elsewhere(&link.url)
        });
        let linked = linked.map(|(link, via)| Look::linked(sought, link.url.clone(), *via));
        looks.extend(fixed.into_iter().chain(linked));
    }
    let named = named_sitemaps(reader, origin, docs_root);
    let in_docs = docs_root.map(|root| looks_at(Sought::Sitemap, Found::Guess, root, &["sitemap.xml"]));
    let in_docs = in_docs.unwrap_or_default();
    // At the top of the site it is no guess, and is looked for as a usual address.
    let below_the_top = in_docs.iter().filter(|_| docs_root != origin.join("/").ok().as_ref());
    reader.prefetch(looks.iter().chain(&named).chain(below_the_top).cloned()).await;
    reader.look_all(looks).await;
    read_sitemaps(reader, origin, named, in_docs).await;
}

/// The sitemaps that robots.txt names.
fn named_sitemaps(reader: &Reader, origin: &Url, docs_root: Option<&Url>) -> Vec<Look> {
    let named = [origin].into_iter().chain(docs_root).flat_map(|site| {
        let via = reader.site.robots_file(site).map(Document::seq);
        let addresses = reader.site.robots(site).sitemaps.into_iter().take(MOST_SITEMAPS);
        addresses
            .filter_map(move |address| Some(Look::linked(Sought::Sitemap, resolve(site, &address)?, via?)))
    });
    named.collect()
}

async fn read_sitemaps(reader: &mut Reader, origin: &Url, named: Vec<Look>, in_docs: Vec<Look>) {
    let named = reader.look_all(named).await;
    if !named.iter().any(|file| {
        file.sitemap().is_some() && file.look.via == reader.site.robots_file(origin).map(Document::seq)
    }) {
        reader.look_all(looks_at(Sought::Sitemap, Found::WellKnown, origin, &SITEMAP_PATHS)).await;
    }
    reader.look_all(in_docs).await;
    let mut children: Vec<(Url, Seq)> = locations(&reader.site, true);
    children.sort_by_key(|(url, _)| !url.path().contains("doc"));
    let children = children.into_iter().take(MOST_SITEMAPS);
    reader
        .look_all(children.map(|(url, via)| Look::linked(Sought::Sitemap, url, via).of(origin)).collect())
        .await;
}

/// What the sitemaps list: further sitemaps if `of_indexes`, or else pages.
pub(super) fn locations(site: &Site, of_indexes: bool) -> Vec<(Url, Seq)> {
    let maps = site.documents(Sought::Sitemap).filter_map(|file| Some((file.sitemap()?, file.seq())));
    let wanted = maps.filter(|(map, _)| map.is_index == of_indexes);
    wanted.flat_map(|(map, seq)| map.locations.into_iter().map(move |url| (url, seq))).collect()
}

/// Opens the links of llms.txt. With GET, because many servers refuse HEAD.
pub(super) async fn open_links(reader: &mut Reader) {
    let Some(index) = reader.site.llms_txt() else { return };
    let links = LlmsTxt::parse(index.text(), index.url()).links;
    let mut seen = HashSet::new();
    let distinct = links.into_iter().filter(|link| seen.insert(link.url.clone())).take(MOST_LINKS_CHECKED);
    let looks = distinct.map(|link| Look::linked(Sought::LlmsLink, link.url, index.seq())).collect();
    reader.look_all(looks).await;
}
