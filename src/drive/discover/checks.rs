//! Looks that only verdicts need: no later step of the drive builds on them.

use std::collections::BTreeSet;

use url::Url;

use super::{Reader, indexes, looks_at, mcp_candidates, twins, well_known};
use crate::drive::Session;
use crate::formats::discovery::dns::{self, RecordType};
use crate::formats::discovery::server_card;
use crate::formats::page::{addresses_in, resolve};
use crate::trace::{Found, Look, Sought, Stop};
use crate::wire;

const DEFAULT_RESOLVER: &str = "https://cloudflare-dns.com/dns-query";
const DEFAULT_REGISTRY: &str = "https://registry.modelcontextprotocol.io/";
const MOST_REGISTRY_PAGES: usize = 5;
const MOST_REGISTERED: usize = 4;

pub(crate) async fn open_llms_links(session: &Session) -> Result<(), Stop> {
    indexes::open_links(&mut Reader::new(session)).await;
    Ok(())
}

pub(crate) async fn find_twins(session: &Session) -> Result<(), Stop> {
    twins::read(&mut Reader::new(session)).await;
    Ok(())
}

/// The requests of the readiness scan that discovery has not made already.
pub(crate) async fn scan_readiness(session: &Session) -> Result<(), Stop> {
    let mut reader = Reader::new(session);
    let origin = reader.site.origin().ok_or_else(not_read)?;
    let mut looks = looks_at(Sought::Negotiated, Found::WellKnown, &origin, &["/"]);
    looks.extend(looks_at(Sought::Paywall, Found::Guess, &origin, &["/api", "/api/v1"]));
    looks.extend(looks_at(Sought::WellKnown, Found::WellKnown, &origin, &["/openapi.json"]));
    looks.extend(well_known::poppy_issuers(&reader));
    reader.look_all(looks).await;
    ask_dns(&mut reader, &service(session.drive.services.doh_url.as_deref(), DEFAULT_RESOLVER)?, &origin)
        .await;
    Ok(())
}

/// Looks for a card beside each possible MCP address and on its host, and asks the registry if there is none anywhere.
pub(crate) async fn find_server_cards(session: &Session) -> Result<(), Stop> {
    let mut reader = Reader::new(session);
    let origin = reader.site.origin().ok_or_else(not_read)?;
    let mut looks = Vec::new();
    for (url, _) in mcp_candidates(session) {
        let beside = format!("{}/server-card", url.path().trim_end_matches('/'));
        looks.extend(looks_at(Sought::ServerCard, Found::WellKnown, &url, &[&beside]));
        if url.origin() != origin.origin() {
            looks.extend(looks_at(Sought::ServerCard, Found::Guess, &url, &server_card::PATHS));
        }
    }
    reader.look_all(looks).await;
    if reader.site.server_cards().is_empty() {
        search_registry(&mut reader, &origin).await?;
    }
    Ok(())
}

/// The addresses on the product's own hosts at which the MCP registry lists a server.
pub(crate) async fn registered_servers(session: &Session) -> Result<Vec<Url>, Stop> {
    let mut reader = Reader::new(session);
    let origin = reader.site.origin().ok_or_else(not_read)?;
    search_registry(&mut reader, &origin).await?;
    let lists = reader.site.documents(Sought::Registry).filter_map(|list| Some((list.json()?, list.url())));
    let cards = lists.flat_map(|(list, url)| server_card::cards(list, url));
    let addresses: BTreeSet<_> =
        cards.flat_map(|card| card.endpoints).filter(|url| reader.is_own(url)).collect();
    Ok(addresses.into_iter().take(MOST_REGISTERED).collect())
}

/// The registry matches names by substring. Vendors publish under their own domain or under a code host's.
async fn search_registry(reader: &mut Reader, origin: &Url) -> Result<(), Stop> {
    let Some(domain) = wire::site(origin) else { return Ok(()) };
    let registry = service(reader.session.drive.services.mcp_registry.as_deref(), DEFAULT_REGISTRY)?;
    let namespace = domain.rsplit('.').collect::<Vec<_>>().join(".");
    for name in [namespace.as_str(), domain.split('.').next().unwrap_or(domain)] {
        let path = format!(
            "{}/v0.1/servers?search={name}&version=latest&limit=100",
            registry.path().trim_end_matches('/')
        );
        let first = registry.join(&path).map_err(Stop::internal)?;
        let mut url = first.clone();
        for _ in 0..MOST_REGISTRY_PAGES {
            let page = reader.look(Look::new(Sought::Registry, url, Found::WellKnown)).await;
            let cursor = page.json().and_then(|page| page["metadata"]["nextCursor"].as_str());
            let Some(cursor) = cursor.filter(|cursor| !cursor.is_empty()) else { break };
            url = first.clone();
            url.query_pairs_mut().append_pair("cursor", cursor);
        }
    }
    Ok(())
}

async fn ask_dns(reader: &mut Reader, resolver: &Url, origin: &Url) {
    let host = origin.domain().map(|host| host.trim_start_matches("www."));
    let question = |label: &str, domain: &str, kind| {
        let url = dns::query_url(resolver, &format!("{label}._agents.{domain}"), kind)?;
        Some(Look::new(Sought::Dns, url, Found::WellKnown))
    };
    let mut questions = Vec::new();
    for domain in [host, wire::site(origin)].into_iter().flatten() {
        for label in ["_index", "_a2a", "_mcp"] {
            questions.extend(
                [RecordType::SVCB, RecordType::HTTPS]
                    .into_iter()
                    .filter_map(|kind| question(label, domain, kind)),
            );
        }
        questions.extend(question("_catalog", domain, RecordType::TXT).map(|look| look.of(origin)));
    }
    let answers = reader.look_all(questions).await;
    let pointers = answers.iter().filter(|answer| answer.look.of.is_some()).filter_map(|answer| {
        let text = answer.dns_answer()?.texts.join(" ");
        let url = addresses_in(&text).next().or_else(|| resolve(origin, text.strip_prefix("url=")?))?;
        Some(Look::linked(Sought::Manifest, url, answer.seq()))
    });
    reader.look_all(pointers.collect()).await;
}

fn service(given: Option<&Url>, default: &str) -> Result<Url, Stop> {
    given.cloned().map_or_else(|| default.parse().map_err(Stop::internal), Ok)
}

fn not_read() -> Stop {
    Stop::stuck("The site was not read.").with_remedy("Run the `discover` scenario before this one.")
}
