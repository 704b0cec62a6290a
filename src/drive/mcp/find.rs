//! Tries the addresses that discovery turned up, until one of them speaks MCP.

use std::collections::HashSet;
use std::rc::Rc;

use url::Url;

use super::connection::tools_of;
use crate::drive::Session;
use crate::drive::scenario::Need;
use crate::formats::challenge;
use crate::formats::mcp::tool::Tool;
use crate::formats::prose::pattern;
use crate::trace::{
    Cause, Document, Exchange, Found, Kind, McpCall, McpServer, McpTransport, Seq, Sought, Stop,
    is_mcp_address,
};
use crate::wire::mcp::{Endpoint, Era, McpClient, Opening};
use crate::wire::{Credential, random};

const MOST_NAMED: usize = 6;
const USUAL_PATHS: [&str; 3] = ["/mcp", "/api/mcp", "/sse"];

/// The product's MCP server, as an anonymous caller finds it.
#[derive(Clone)]
pub(crate) struct Server {
    /// With the newest era that opened, or the modern one if the opening is protected.
    pub endpoint: Endpoint,
    /// The refusal with which it met an anonymous opening or tool list.
    pub challenge: Option<Exchange>,
    /// Empty if it wants a credential first.
    pub tools: Rc<[Tool]>,
    shown_by: Seq,
}

/// What one address made of each way to open.
#[derive(Default)]
pub(super) struct Probe {
    /// The newest era that opened, and the answer that opened it.
    pub open: Option<(Endpoint, McpClient, Seq)>,
    pub challenge: Option<(Endpoint, Exchange)>,
    /// Why the address may hide a server all the same.
    pub doubt: Option<Stop>,
}

pub(crate) async fn find(session: &Session) -> Result<(), Stop> {
    let (mut best, mut doubt): (Option<Server>, _) = (None, None);
    for (url, found) in candidates(session) {
        match look_at(session, url, found).await {
            // A docs host's search server is the product's only if there is no other.
            Ok(Some(server)) if server.only_searches_docs() => best = best.or(Some(server)),
            Ok(Some(server)) => {
                best = Some(server);
                break;
            }
            Ok(None) => {}
            // A guessed host that does not exist, or a catch-all that fails, hides nothing.
            Err(stop)
                if found == Found::Guess && matches!(stop.cause, Cause::Unavailable | Cause::OutOfScope) => {}
            Err(stop) => doubt = doubt.or(Some(stop)),
        }
    }
    let Some(server) = best else { return doubt.map_or(Ok(()), Err) };
    let (endpoint, transport) = (server.endpoint.url.clone(), server.endpoint.transport);
    session.gate.record(Kind::McpServer(McpServer { endpoint, transport, shown_by: server.shown_by }));
    session.known.mcp.set(server);
    session.provide(Need::Mcp);
    Ok(())
}

/// The user's address alone, or else those that the site gives and then the usual ones.
fn candidates(session: &Session) -> Vec<(Url, Found)> {
    if let Some(hint) = &session.drive.hints.mcp {
        return vec![(hint.0.clone(), Found::Hint)];
    }
    let (site, target) = (session.site(), session.target());
    let named = Some(target.clone()).filter(is_mcp_address).into_iter().chain(site.mcp_addresses());
    let (own, foreign): (Vec<_>, Vec<_>) =
        named.partition(|url| session.gate.scope().holds(&session.gate.mapped(url)));

    // An endpoint at the start address itself turns a plain GET down.
    let start = site.documents(Sought::Start).find_map(Document::exchange);
    let itself =
        start.filter(|start| matches!(start.status(), Some(400 | 401 | 405 | 406))).map(|_| target.clone());
    let usual =
        USUAL_PATHS.iter().filter_map(|path| site.origin().as_ref().unwrap_or(target).join(path).ok());
    let on_docs_host = site.doc_pages().next().and_then(|(page, _)| page.url().join("/mcp").ok());
    let domain = crate::wire::site(target).filter(|_| !session.gate.scope().is_local());
    let on_own_host = domain.and_then(|domain| format!("https://mcp.{domain}/mcp").parse().ok());
    let guessed = usual.chain(on_own_host).chain(on_docs_host).chain(itself);

    let linked = |urls: Vec<Url>| urls.into_iter().take(MOST_NAMED).map(|url| (url, Found::Link));
    let all = linked(own).chain(guessed.map(|url| (url, Found::Guess))).chain(linked(foreign));
    let mut seen = HashSet::new();
    all.filter(|(url, _)| seen.insert(url.clone())).collect()
}

async fn look_at(session: &Session, url: Url, found: Found) -> Result<Option<Server>, Stop> {
    let Probe { open, challenge, doubt } = probe(session, &url, Some(found), None).await?;
    if let Some((endpoint, client, shown_by)) = open {
        let pages = client.list_tools(&session.gate).await;
        client.close(&session.gate).await;
        let pages = pages?;
        let challenge =
            pages.first().filter(|page| page.refuses_credential()).and_then(|page| page.exchange.clone());
        return Ok(Some(Server { endpoint, challenge, tools: tools_of(&pages), shown_by }));
    }
    match challenge {
        Some((endpoint, refusal))
            if found != Found::Guess || !refuses_anything(session, &endpoint).await? =>
        {
            Ok(Some(Server {
                endpoint,
                shown_by: refusal.seq,
                challenge: Some(refusal),
                tools: Rc::default(),
            }))
        }
        _ => doubt.map_or(Ok(None), Err),
    }
}

/// Opens each era apart, and falls back to HTTP+SSE when neither is understood.
pub(super) async fn probe(
    session: &Session,
    url: &Url,
    found: Option<Found>,
    credential: Option<&Credential>,
) -> Result<Probe, Stop> {
    let ways = [
        (McpTransport::StreamableHttp, Era::Modern),
        (McpTransport::StreamableHttp, Era::Legacy),
        (McpTransport::HttpSse, Era::Legacy),
    ];
    let mut probe = Probe::default();
    for (transport, era) in ways {
        if transport == McpTransport::HttpSse && (probe.open.is_some() || probe.challenge.is_some()) {
            break;
        }
        let endpoint = Endpoint { url: url.clone(), transport, era };
        let mut call = endpoint.opening(credential);
        call.why.found = found;
        match endpoint.connect(&session.gate, call).await? {
            Opening::Open(client, _) if probe.open.is_some() => client.close(&session.gate).await,
            Opening::Open(client, opened) => probe.open = Some((endpoint, *client, opened.seq)),
            Opening::Refused(call) => {
                probe.note_refusal(endpoint, call.exchange.as_ref(), call.inconclusive())
            }
            Opening::NoStream(answer) => probe.note_refusal(endpoint, Some(&answer), answer.inconclusive()),
        }
    }
    Ok(probe)
}

impl Probe {
    fn note_refusal(&mut self, endpoint: Endpoint, answer: Option<&Exchange>, doubt: Option<Stop>) {
        let wall = answer.and_then(|answer| {
            let response = answer.response.as_ref()?;
            challenge::detect(response.status, &response.headers, &answer.text())
        });
        let wall = wall.map(|wall| {
            Stop::new(Cause::Blocked, format!("{} met a challenge by {}.", endpoint.url, wall.vendor))
        });
        // A bare 403 is also how static hosts and CSRF checks turn down any POST.
        let asks =
            |answer: &&Exchange| answer.status() == Some(401) || answer.header("www-authenticate").is_some();
        if let (None, None, Some(answer)) = (&wall, &self.challenge, answer.filter(asks)) {
            self.challenge = Some((endpoint, answer.clone()));
        }
        self.doubt = self.doubt.take().or(wall).or(doubt);
    }
}

/// An API that demands a credential on every path has not shown a server at a guessed one.
async fn refuses_anything(session: &Session, endpoint: &Endpoint) -> Result<bool, Stop> {
    let mut made_up = endpoint.clone();
    made_up.url.set_path(&format!("/roadtest-{}", random::hex::<6>()));
    let is_own_host = endpoint.url.host_str().is_some_and(|host| host.starts_with("mcp."));
    Ok(!is_own_host
        && match made_up.connect(&session.gate, made_up.opening(None)).await? {
            Opening::Refused(McpCall { exchange: Some(answer), .. }) | Opening::NoStream(answer) => {
                answer.status() == Some(401)
            }
            _ => false,
        })
}

impl Server {
    fn only_searches_docs(&self) -> bool {
        let about_docs = pattern!(r"\b(docs|documentation|knowledge base)\b");
        !self.tools.is_empty() && self.tools.iter().all(|tool| about_docs.is_match(tool.description()))
    }
}
