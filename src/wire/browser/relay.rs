//! Carries each request of the page through the gate, and hands the answer back to Chromium.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chromiumoxide::cdp::browser_protocol::fetch::{FailRequestParams, FulfillRequestParams, HeaderEntry};
use chromiumoxide::cdp::browser_protocol::network::ErrorReason;
use http::{Method, StatusCode};
use serde_json::Value;
use tokio::task::JoinSet;
use url::Url;

use super::cdp::Cdp;
use super::tab::text;
use crate::formats::discovery::robots::AGENT_TOKEN;
use crate::lexicon::intent::{self, Intent};
use crate::lexicon::sign_in_service;
use crate::trace::{Cause, Exchange, HeldRequest, Purpose, Stop};
use crate::wire::{Call, Effect, Gate, Reach};

/// The most requests and socket messages that one page may send.
const MOST_PER_PAGE: usize = 1000;
/// A request that stays open this long is a long poll, which no page waits for.
const LONG_POLL: Duration = Duration::from_secs(5);
/// Chromium takes an answer only whole, so it gets this much of an event stream.
const STREAM_SAMPLE: Duration = Duration::from_secs(2);

pub(super) struct Relay {
    pub gate: Gate,
    traffic: Mutex<Traffic>,
    /// The other sites to which a form for getting in has sent the address that was typed.
    sign_in_services: Mutex<Vec<url::Origin>>,
    /// `None` once the browser has closed.
    tasks: Mutex<Option<JoinSet<()>>>,
}

#[derive(Default)]
pub(super) struct Traffic {
    /// What the page's writing requests are. Without it they are held back.
    pub writes: Option<(Purpose, Effect)>,
    /// Tells the addresses at which opening a page may write.
    pub acts: Option<fn(&Url) -> bool>,
    /// The browser may hold an account, so what it is shown may be secret.
    pub private: bool,
    /// A navigation to this address is noted in `caught` and not sent.
    pub catching: Option<Url>,
    pub caught: Option<Url>,
    /// The mail address that was last typed into a field.
    pub typed_address: Option<String>,
    pub page: PageTraffic,
    /// The event streams that have been opened, without their queries.
    streams: HashSet<String>,
}

/// The traffic since the last page was opened.
#[derive(Default)]
pub(super) struct PageTraffic {
    pub exchanges: Vec<Exchange>,
    pub held: Vec<HeldRequest>,
    /// What came of the latest request for a document, by frame.
    pub documents: Vec<(String, Result<Exchange, Stop>)>,
    /// Why a script did not arrive.
    pub missing_script: Option<Stop>,
    /// Why the scope kept back the latest request that may have been a form's.
    pub refused_form: Option<Stop>,
    sent: usize,
    open: Vec<Instant>,
    last_activity: Option<Instant>,
}

impl PageTraffic {
    /// Takes out what was held back from `start` on, without what the page had been trying by itself before.
    pub fn held_since(&mut self, start: usize) -> Vec<HeldRequest> {
        let mut since = self.held.split_off(start.min(self.held.len()));
        since.retain(|held| self.held.iter().all(|earlier| earlier.request != held.request));
        since
    }

    pub fn has_been_quiet_for(&self, time: Duration) -> bool {
        self.open.iter().all(|since| since.elapsed() > LONG_POLL)
            && self.last_activity.is_none_or(|last| last.elapsed() >= time)
    }
}

impl Relay {
    pub fn new(gate: Gate) -> Arc<Self> {
        Arc::new(Self {
            gate,
            traffic: Mutex::default(),
            sign_in_services: Mutex::default(),
            tasks: Mutex::new(Some(JoinSet::new())),
        })
    }

    pub fn traffic(&self) -> MutexGuard<'_, Traffic> {
        self.traffic.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `task` until the browser closes.
    pub fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        if let Some(tasks) = &mut *self.tasks.lock().unwrap_or_else(PoisonError::into_inner) {
            while tasks.try_join_next().is_some() {}
            tasks.spawn(task);
        }
    }

    /// Takes no more tasks, and hands over those under way. Dropping them aborts them.
    pub fn stop(&self) -> JoinSet<()> {
        self.tasks.lock().unwrap_or_else(PoisonError::into_inner).take().unwrap_or_default()
    }

    /// Answers a `Fetch.requestPaused` event.
    pub fn carry(self: &Arc<Self>, cdp: Cdp, paused: Value) {
        let (relay, since) = (self.clone(), Instant::now());
        // A page that listens for events is never done with them, and is quiet all the same.
        let mut headers = paused["request"]["headers"].as_object().into_iter().flatten();
        let listens =
            headers.any(|(name, value)| name.eq_ignore_ascii_case("accept") && value == "text/event-stream");
        if !listens {
            self.traffic().page.open.push(since);
        }
        self.spawn(async move {
            match relay.answer(&paused).await.and_then(|answer| fulfilment(&paused, &answer)) {
                Some(fulfilment) => cdp.tell(fulfilment).await,
                // Chromium stays on the open page only if a navigation is aborted.
                None if relay.opens_acting_page(&paused) => {
                    cdp.tell(FailRequestParams::new(text(&paused["requestId"]), ErrorReason::Aborted)).await;
                }
                None => cdp.tell(refusal_of(&paused)).await,
            }
            if !listens {
                let page = &mut relay.traffic().page;
                page.open.retain(|other| *other != since);
                page.last_activity = Some(Instant::now());
            }
        });
    }

    async fn answer(&self, paused: &Value) -> Option<Exchange> {
        let kind = paused["resourceType"].as_str()?;
        let call = call_of(&paused["request"])?;
        if matches!(kind, "Media" | "Font") || self.catches(&call.url) || self.reopens_stream(&call) {
            return None;
        }
        self.note_sign_in_service(&call);
        let may_send_form = call.method != Method::GET;
        let intent = match intent::of_request(&call.method, &call.url, &call.body) {
            _ if matches!(kind, "CSPViolationReport") => Intent::Measures,
            _ if self.opens_acting_page(paused) => Intent::Writes,
            _ if kind == "Document" && call.method.is_safe() => Intent::Reads,
            Intent::Writes | Intent::Unclear if !self.is_first_party(&call) && kind != "Document" => {
                Intent::Measures
            }
            Intent::Writes if call.headers.contains_key("next-action") => Intent::Unclear,
            intent => intent,
        };
        let is_asset = matches!(kind, "Script" | "Stylesheet" | "Image");
        let is_shared_asset = is_asset && !call.headers.contains_key("cookie");
        // A browser loads a page's assets at once. At the pace of API calls, a large page would never finish.
        let call = Call { paced: !is_asset, ..call };
        let outcome = match self.clear(call, intent) {
            Ok(call) if is_shared_asset && call.method == Method::GET => self.gate.fetch(call).await,
            Ok(call) => self.gate.send(call).await,
            Err(stop) => Err(stop),
        };
        let page = &mut self.traffic().page;
        page.exchanges.extend(outcome.clone().ok());
        if let Some(stop) =
            outcome.as_ref().err().filter(|stop| may_send_form && stop.cause == Cause::OutOfScope)
        {
            page.refused_form = Some(stop.clone());
        }
        match kind {
            "Document" => page.documents.push((text(&paused["frameId"]), outcome.clone())),
            "Script" if page.missing_script.is_none() => {
                page.missing_script =
                    outcome.as_ref().map_or_else(|stop| Some(stop.clone()), Exchange::inconclusive);
            }
            _ => {}
        }
        outcome.ok()
    }

    /// A page opens a stream again each time that it is cut, and each may tie up one of the product's workers.
    fn reopens_stream(&self, call: &Call) -> bool {
        let listens = call.headers.get("accept").is_some_and(|accept| accept == "text/event-stream");
        listens
            && call.method == Method::GET
            && !self.traffic().streams.insert(call.url[..url::Position::AfterPath].to_owned())
    }

    fn opens_acting_page(&self, paused: &Value) -> bool {
        let url = paused["request"]["url"].as_str().and_then(|url| url.parse::<Url>().ok());
        paused["resourceType"] == "Document"
            && self.traffic().acts.zip(url).is_some_and(|(acts, url)| acts(&url))
    }

    /// Readies a call for the gate, or holds it back if it would write and nothing allows that.
    pub fn clear(&self, mut call: Call, intent: Intent) -> Result<Call, Stop> {
        let mut traffic = self.traffic();
        traffic.page.sent += 1;
        if traffic.page.sent > MOST_PER_PAGE {
            return Err(Stop::new(Cause::OverLimit, format!("The page sent over {MOST_PER_PAGE} requests.")));
        }
        call.public = !traffic.private;
        match (intent, &traffic.writes) {
            (Intent::Reads, _) if call.method.is_safe() || self.is_first_party(&call) => Ok(call),
            (Intent::Writes | Intent::Unclear, Some((purpose, effect))) => {
                call.effect = *effect;
                Ok(call.purpose(purpose.clone()))
            }
            _ => {
                let request = format!("{} {}", call.method, call.url.path());
                let stop =
                    Stop::new(Cause::Unsafe, format!("The page's {request} might write, and was held back."));
                let refusal = self.gate.record_refusal(&call, &stop);
                if intent >= Intent::Unclear {
                    traffic.page.held.push(HeldRequest {
                        refusal,
                        request,
                        writes: intent == Intent::Writes,
                    });
                }
                Err(stop)
            }
        }
    }

    /// A script's POST to another site is taken for analytics, unless it sends a form for getting in to a sign-in service.
    fn note_sign_in_service(&self, call: &Call) {
        let traffic = self.traffic();
        let (
            Some((Purpose::SignUp | Purpose::SignIn | Purpose::Confirm | Purpose::Authorize, _)),
            Some(address),
        ) = (&traffic.writes, &traffic.typed_address)
        else {
            return;
        };
        let body = percent_encoding::percent_decode(&call.body).decode_utf8_lossy();
        let operation = call.headers.get("x-amz-target").and_then(|it| it.to_str().ok()).unwrap_or_default();
        if body.contains(address.as_str()) && sign_in_service::is_likely(&format!("{} {operation}", call.url))
        {
            self.sign_in_services().push(call.url.origin());
        }
    }

    /// Whether a request goes to the product, to its sign-in service, or to the site of the page that sends it.
    fn is_first_party(&self, call: &Call) -> bool {
        let origin = call.headers.get("origin").and_then(|origin| origin.to_str().ok());
        self.gate.scope().holds(&self.gate.mapped(&call.url))
            || origin == Some(&call.url.origin().ascii_serialization())
            || self.sign_in_services().contains(&call.url.origin())
    }

    fn sign_in_services(&self) -> MutexGuard<'_, Vec<url::Origin>> {
        self.sign_in_services.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn catches(&self, url: &Url) -> bool {
        let mut traffic = self.traffic();
        let is_it = traffic
            .catching
            .as_ref()
            .is_some_and(|it| it.origin() == url.origin() && it.path() == url.path());
        if is_it {
            traffic.caught = Some(url.clone());
        }
        is_it
    }
}

/// The call for a request of the page. Chromium follows redirects itself, so each hop comes here.
pub(super) fn page_call<'h>(
    method: Method,
    url: Url,
    headers: impl Iterator<Item = (&'h str, &'h str)>,
) -> Call {
    let call = Call::new(method, url, Purpose::Browse, Effect::Read).reach(Reach::Linked).no_redirects();
    headers.fold(call, |call, (name, value)| match name.to_ascii_lowercase().as_str() {
        "user-agent" => call.header(name, &format!("{value} {AGENT_TOKEN}/{}", env!("CARGO_PKG_VERSION"))),
        "accept" if value == "text/event-stream" => call.header(name, value).timeout(STREAM_SAMPLE),
        // The gate sets these. Socket messages must stay uncompressed, to be read.
        "host" | "content-length" | "accept-encoding" | "sec-websocket-extensions" => call,
        _ => call.header(name, value),
    })
}

fn call_of(request: &Value) -> Option<Call> {
    let headers =
        request["headers"].as_object()?.iter().filter_map(|(name, value)| Some((&**name, value.as_str()?)));
    let mut call =
        page_call(request["method"].as_str()?.parse().ok()?, request["url"].as_str()?.parse().ok()?, headers);
    let parts = request["postDataEntries"].as_array().into_iter().flatten();
    call.body = parts.filter_map(|part| STANDARD.decode(part["bytes"].as_str()?).ok()).flatten().collect();
    Some(call)
}

pub(super) fn refusal_of(paused: &Value) -> FailRequestParams {
    FailRequestParams::new(text(&paused["requestId"]), ErrorReason::BlockedByClient)
}

fn fulfilment(paused: &Value, exchange: &Exchange) -> Option<FulfillRequestParams> {
    let response = exchange.response.as_ref()?;
    let describes_the_wire =
        |name: &str| matches!(name, "content-encoding" | "content-length" | "transfer-encoding");
    let headers = response.headers.iter().filter(|(name, _)| !describes_the_wire(name.as_str()));
    let headers = headers
        .map(|(name, value)| HeaderEntry::new(name.as_str(), String::from_utf8_lossy(value.as_bytes())));
    let phrase = StatusCode::from_u16(response.status).ok()?.canonical_reason().unwrap_or("Unknown");
    Some(FulfillRequestParams {
        response_phrase: Some(phrase.to_owned()),
        response_headers: Some(headers.collect()),
        body: Some(STANDARD.encode(response.body.bytes()).into()),
        ..FulfillRequestParams::new(text(&paused["requestId"]), response.status)
    })
}
