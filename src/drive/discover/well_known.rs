//! The files that standards put at fixed paths, and the catalogs and cards that they point to.

use url::Url;

use super::{Reader, links_in, looks_at};
use crate::formats::auth::oauth;
use crate::formats::discovery::{api_catalog, ard, server_card};
use crate::formats::page::resolve;
use crate::trace::{Found, Look, Sought};

const PATHS: &[&str] = &[
    ard::PATH,
    ard::OLDER_PATH,
    server_card::LIST_PATH,
    "/.well-known/http-message-signatures-directory",
    "/.well-known/openid-configuration",
    "/.well-known/oauth-authorization-server",
    "/.well-known/oauth-protected-resource",
    "/.well-known/agent-card.json",
    "/.well-known/agent-skills/index.json",
    "/.well-known/skills/index.json",
    "/.well-known/poppy.json",
    "/.well-known/ucp",
    "/.well-known/acp.json",
    "/auth.md",
];
/// The most addresses that are followed from one kind of pointer.
const MOST_FOLLOWED: usize = 5;

pub(super) async fn read(reader: &mut Reader, origin: &Url) {
    let mut looks =
        looks_at(Sought::WellKnown, Found::WellKnown, origin, &[PATHS, &server_card::PATHS].concat());
    looks.extend(looks_at(Sought::ApiCatalog, Found::WellKnown, origin, &["/.well-known/api-catalog"]));
    let links = links_in(&reader.site, &[Sought::Start, Sought::Home]);
    for (sought, rel) in
        [(Sought::ApiCatalog, "api-catalog"), (Sought::Manifest, "ard"), (Sought::Manifest, "ai-catalog")]
    {
        let related = links.iter().filter(|(link, _)| link.has_rel(rel)).take(MOST_FOLLOWED);
        looks.extend(related.map(|(link, via)| Look::linked(sought, link.url.clone(), *via)));
    }
    if let Some(robots) = reader.site.robots_file(origin) {
        let maps = reader.site.robots(origin).agentmaps;
        let maps = maps.iter().filter_map(|address| resolve(origin, address)).take(MOST_FOLLOWED);
        looks.extend(maps.map(|url| Look::linked(Sought::Manifest, url, robots.seq())));
    }
    reader.look_all(looks).await;

    let nested = catalogued(reader, "api-catalog", Sought::ApiCatalog);
    reader.look_all([nested, in_manifests(reader, "mcp", Sought::ServerCard)].concat()).await;
}

/// Looks at what the API catalogs list under one relation.
pub(super) fn catalogued(reader: &Reader, relation: &str, sought: Sought) -> Vec<Look> {
    let listed = reader.site.documents(Sought::ApiCatalog).flat_map(|catalog| {
        let links =
            catalog.json().and_then(|json| api_catalog::links(json, catalog.url())).unwrap_or_default();
        let related = links.into_iter().filter(|link| link.has_rel(relation));
        related.map(|link| Look::linked(sought, link.url, catalog.seq()))
    });
    listed.take(MOST_FOLLOWED).collect()
}

/// Looks at the ARD entries whose media type holds `word`.
pub(super) fn in_manifests(reader: &Reader, word: &str, sought: Sought) -> Vec<Look> {
    let listed = reader.site.manifests().flat_map(|(file, manifest)| {
        let addresses = ard::entries_of_type(manifest, word).filter_map(|entry| entry["url"].as_str());
        addresses.filter_map(|address| Some(Look::linked(sought, resolve(file.url(), address)?, file.seq())))
    });
    listed.take(MOST_FOLLOWED).collect()
}

/// What Poppy's check needs beyond the declaration: the metadata of the issuers that the domain names.
pub(super) fn poppy_issuers(reader: &Reader) -> Vec<Look> {
    let resource = reader.site.at("/.well-known/oauth-protected-resource");
    let declared = reader.site.at("/.well-known/poppy.json").filter(|file| file.is_present());
    let Some((file, metadata)) = declared.and(resource).and_then(|file| Some((file, file.json()?))) else {
        return Vec::new();
    };
    let issuers = oauth::strings(&metadata["authorization_servers"]);
    let issuers = issuers.into_iter().filter_map(|issuer| issuer.parse::<Url>().ok()).take(MOST_FOLLOWED);
    let looks = issuers.filter_map(|issuer| {
        let address = oauth::server_metadata_urls(&issuer).into_iter().next()?;
        Some(Look::linked(Sought::WellKnown, address, file.seq()).of(&issuer))
    });
    looks.collect()
}
