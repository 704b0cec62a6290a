//! Tries the addresses that discovery turned up, until one of them speaks MCP.

use std::rc::Rc;
use std::sync::Arc;

use url::Url;

use crate::drive::Session;
use crate::drive::discover::{control_host, mcp_candidates, registered_servers};
use crate::drive::scenario::Need;
use crate::formats::mcp::tool::Tool;
use crate::lexicon::housekeeping;
use crate::trace::{
    Cause, Document, Exchange, Found, Kind, McpCall, McpServer, McpTransport, Seq, Sought, Stop,
};
use crate::wire::mcp::{Endpoint, Era, McpClient, Opening};
use crate::wire::sandbox::Job;
use crate::wire::{Credential, random};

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
    let tried = candidates(session);
    let mut outcome = best_of(session, &tried).await;
    if !matches!(outcome, Ok(Some(_))) {
        let mut listed = registered_servers(session).await?;
        listed
            .retain(|url| tried.iter().all(|(address, found)| address.url != *url || *found == Found::Guess));
        let listed: Vec<_> = listed.into_iter().map(|url| (remote(url), Found::Link)).collect();
        outcome = match best_of(session, &listed).await {
            Ok(None) => outcome,
            found => found,
        };
    }
    let Some(server) = outcome? else { return Ok(()) };
    let (endpoint, transport) = (server.endpoint.url.clone(), server.endpoint.transport);
    session.gate.record(Kind::McpServer(McpServer { endpoint, transport, shown_by: server.shown_by }));
    session.known.slot::<Server>().set(server);
    session.provide(Need::Mcp);
    Ok(())
}

/// An error says why one of the addresses may hide a server.
async fn best_of(session: &Session, addresses: &[(Endpoint, Found)]) -> Result<Option<Server>, Stop> {
    let (mut best, mut doubt): (Option<Server>, _) = (None, None);
    for &(ref address, found) in addresses {
        match look_at(session, address, found).await {
            // A docs host's search server is the product's only if there is no other.
            Ok(Some(server)) if found != Found::Hint && server.only_searches_docs() => {
                best = best.or(Some(server))
            }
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
    match doubt {
        Some(stop) if best.is_none() => Err(stop),
        _ => Ok(best),
    }
}

fn remote(url: Url) -> Endpoint {
    Endpoint { url, transport: McpTransport::StreamableHttp, era: Era::Modern, job: None }
}

/// The remote addresses, then the user's program.
fn candidates(session: &Session) -> Vec<(Endpoint, Found)> {
    let (site, target) = (session.site(), session.target());
    // An endpoint at the start address itself turns a plain GET down.
    let start = site.documents(Sought::Start).find_map(Document::exchange);
    let itself = start.filter(|start| matches!(start.status(), Some(400 | 401 | 405 | 406)));
    let mut urls = mcp_candidates(session);
    if itself.is_some() && urls.iter().all(|(url, _)| url != target) {
        urls.push((target.clone(), Found::Guess));
    }
    // The server of the deployment that is driven goes before one that its docs share with production.
    let is_sibling = |url: &Url| session.gate.scope().is_sibling(&session.gate.mapped(url));
    urls.sort_by_key(|(url, found)| *found != Found::Hint && is_sibling(url));
    let endpoints = urls.into_iter().map(|(url, found)| (remote(url), found));
    endpoints.chain(program(session).map(|endpoint| (endpoint, Found::Hint))).collect()
}

fn program(session: &Session) -> Option<Endpoint> {
    let (settings, sandbox) = (session.drive.mcp_stdio.as_ref()?, &session.drive.sandbox);
    let fill = |text: &String| text.replace("{{target}}", session.target().as_str().trim_end_matches('/'));
    let job = Job {
        program: settings.program.clone(),
        arguments: settings.arguments.iter().map(fill).collect(),
        env: settings.env.iter().map(|(name, value)| (name.clone(), fill(value))).collect(),
        files: sandbox.files.clone(),
        origins: vec![session.target().clone()],
        megabytes: sandbox.megabytes,
        ..Job::default()
    };
    let url = format!("stdio:{}", settings.program.file_name()?.display()).parse().ok()?;
    Some(Endpoint { url, transport: McpTransport::Stdio, era: Era::Modern, job: Some(Arc::new(job)) })
}

async fn look_at(session: &Session, address: &Endpoint, found: Found) -> Result<Option<Server>, Stop> {
    let Probe { open, challenge, doubt } = probe(session, address, Some(found), None).await?;
    if let Some((endpoint, client, shown_by)) = open {
        let pages = client.list_tools(&session.gate).await;
        client.close(&session.gate).await;
        let pages = pages?;
        let challenge =
            pages.first().filter(|page| page.refuses_credential()).and_then(|page| page.exchange.clone());
        return Ok(Some(Server { endpoint, challenge, tools: McpCall::tools_in(&pages).into(), shown_by }));
    }
    match challenge {
        Some((endpoint, refusal))
            if found != Found::Guess || !refuses_anything(session, &endpoint, &refusal).await =>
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
    address: &Endpoint,
    found: Option<Found>,
    credential: Option<&Credential>,
) -> Result<Probe, Stop> {
    let eras = |transport| vec![(transport, Era::Modern), (transport, Era::Legacy)];
    let ways = match address.transport {
        McpTransport::Stdio => eras(McpTransport::Stdio),
        _ => [eras(McpTransport::StreamableHttp), vec![(McpTransport::HttpSse, Era::Legacy)]].concat(),
    };
    let mut probe = Probe::default();
    for (transport, era) in ways {
        if transport == McpTransport::HttpSse && (probe.open.is_some() || probe.challenge.is_some()) {
            break;
        }
        let endpoint = Endpoint { transport, era, ..address.clone() };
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
        let wall = answer.and_then(Exchange::bot_challenge).map(|wall| {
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

/// A guessed address shows no server where a credential is demanded on every path. An `mcp.` host may well do that,
/// so it is compared with another host, in case every name is a tenant's.
async fn refuses_anything(session: &Session, endpoint: &Endpoint, refusal: &Exchange) -> bool {
    let mut made_up = endpoint.clone();
    let is_own_host = endpoint.url.host_str().is_some_and(|host| host.starts_with("mcp."));
    if is_own_host {
        let Some(mut other) = control_host(session, &endpoint.url) else { return false };
        other.set_path(endpoint.url.path());
        made_up.url = other;
    } else {
        made_up.url.set_path(&format!("/roadtest-{}", random::hex::<6>()));
    }
    let names_metadata =
        |answer: &Exchange| answer.headers("www-authenticate").any(|it| it.contains("resource_metadata"));
    match made_up.connect(&session.gate, made_up.opening(None)).await {
        Ok(Opening::Refused(McpCall { exchange: Some(answer), .. }) | Opening::NoStream(answer)) => {
            answer.status() == Some(401) && !(is_own_host && names_metadata(refusal))
        }
        _ => false,
    }
}

impl Server {
    fn only_searches_docs(&self) -> bool {
        !self.tools.is_empty()
            && self.tools.iter().all(|tool| housekeeping::is_about_docs(tool.description()))
    }
}
