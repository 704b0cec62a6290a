//! Looks that only verdicts need: no later step of the drive builds on them.

use url::Url;

use super::{Reader, indexes, looks_at, mcp_candidates, twins, well_known};
use crate::drive::Session;
use crate::formats::dns::{self, RecordType};
use crate::formats::page::{addresses_in, resolve};
use crate::trace::{Found, Look, Sought, Stop};
use crate::wire;

const DEFAULT_RESOLVER: &str = "https://cloudflare-dns.com/dns-query";
const DEFAULT_REGISTRY: &str = "https://registry.modelcontextprotocol.io/";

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

/// Looks for a card beside each possible MCP address, and asks the registry if there is none anywhere.
pub(crate) async fn find_server_cards(session: &Session) -> Result<(), Stop> {
    let mut reader = Reader::new(session);
    let origin = reader.site.origin().ok_or_else(not_read)?;
    let beside =
        |(url, _): (Url, Found)| url.join(&format!("{}/server-card", url.path().trim_end_matches('/'))).ok();
    let cards = mcp_candidates(session).into_iter().filter_map(beside);
    reader.look_all(cards.map(|url| Look::new(Sought::ServerCard, url, Found::WellKnown)).collect()).await;

    let Some(domain) = wire::site(&origin).filter(|_| reader.site.server_cards().is_empty()) else {
        return Ok(());
    };
    let registry = service(session.drive.services.mcp_registry.as_deref(), DEFAULT_REGISTRY)?;
    // The registry matches names by substring. Vendors publish under their own domain or under a code host's.
    let namespace = domain.rsplit('.').collect::<Vec<_>>().join(".");
    let searches = [namespace.as_str(), domain.split('.').next().unwrap_or(domain)].map(|name| {
        let path = format!(
            "{}/v0.1/servers?search={name}&version=latest&limit=100",
            registry.path().trim_end_matches('/')
        );
        Some(Look::new(Sought::Registry, registry.join(&path).ok()?, Found::WellKnown))
    });
    reader.look_all(searches.into_iter().flatten().collect()).await;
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
