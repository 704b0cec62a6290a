//! One request on the wire, and the bounded reading of its answer.

use std::error::Error;
use std::io;
use std::time::Duration;

use bytes::Bytes;
use http::header::COOKIE;
use http::{HeaderMap, HeaderName, HeaderValue};
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::{Instant, timeout_at};

use super::decoding::Decoder;
use super::permission::Admitted;
use super::{Gate, clients};
use crate::formats::sse;
use crate::trace::{Body, Exchange, Failure, FailureKind, Kind, Request, Response, Signing};
use crate::wire::{Call, Reach};

const USER_AGENT: &str = concat!("roadtest/", env!("CARGO_PKG_VERSION"), " (automated agent-readiness test)");
/// Keeps a deadline from overflowing the clock.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);
const EVENT_STREAM: &str = "text/event-stream";
/// How long an event stream that nobody asked for gets to send its first event, and then those that it has ready.
const FIRST_EVENT_TIME: Duration = Duration::from_secs(1);
const READY_EVENTS_TIME: Duration = Duration::from_millis(100);

/// A request whose answer is being read. It is recorded when finished or dropped.
pub(crate) struct Transfer {
    gate: Gate,
    call: Call,
    exchange: Exchange,
    recorded: bool,
    source: Option<reqwest::Response>,
    decoder: Decoder,
    body: Vec<u8>,
    deadline: Instant,
    slot: Option<OwnedSemaphorePermit>,
}

impl Transfer {
    pub(super) async fn start(gate: &Gate, Admitted { call, url, addresses }: Admitted) -> Self {
        let is_loopback = addresses.as_ref().is_ok_and(|all| all.iter().all(|address| address.is_loopback()));
        if call.effect.writes() {
            gate.shared.notices.before_write(&url).await;
        }
        let slot = gate.shared.pacing.slot(&url, call.paced && !is_loopback).await;
        let mut why = call.why.clone();
        why.credential =
            call.credential.as_ref().map(|credential| credential.name.clone()).or(why.credential);
        why.signing = match call.reach {
            Reach::Service => Signing::Unsigned,
            _ => gate.shared.verifiers.signing_of(&call, &url),
        };
        let exchange = Exchange {
            seq: 0,
            asked: (url != call.url).then(|| call.url.clone()),
            then: None,
            sent_ms: gate.recorder.elapsed_ms(),
            elapsed_ms: 0,
            request: request_of(gate, &call, url, why.signing),
            response: None,
            failure: None,
            why,
        };
        let deadline =
            Instant::now() + call.timeout.unwrap_or(gate.limits().request_time()).min(LONGEST_TIMEOUT);
        let mut transfer = Self {
            gate: gate.clone(),
            call,
            exchange,
            recorded: false,
            source: None,
            decoder: Decoder::Plain,
            body: Vec::new(),
            deadline,
            slot,
        };
        match addresses {
            Err(error) if !clients::has_proxy(&gate.shared.settings) => {
                transfer.fail(FailureKind::Dns, error.to_string())
            }
            _ => transfer.send().await,
        }
        transfer
    }

    async fn send(&mut self) {
        let Request { method, url, headers, body } = &self.exchange.request;
        let mut headers = headers.clone();
        for login in self.gate.shared.settings.staging_logins.iter().filter(|login| login.host.covers(url)) {
            for (name, value) in login.header_pairs(self.gate.secrets()) {
                add_unless_present(&mut headers, &name, &value);
            }
        }
        let shared = &self.gate.shared;
        let own = headers
            .contains_key(http::header::UPGRADE)
            .then(|| clients::for_upgrade(&shared.settings, url).ok());
        let client = own.flatten().unwrap_or_else(|| shared.clients.for_url(url).clone());
        let mut request = client.request(method.clone(), url.clone()).headers(headers);
        if !body.is_empty() {
            request = request.body(body.bytes().clone());
        } else if !method.is_safe() {
            request = request.header(http::header::CONTENT_LENGTH, 0);
        }
        match timeout_at(self.deadline, request.send()).await {
            Ok(Ok(source)) => {
                let (status, headers) = (source.status().as_u16(), detached(source.headers()));
                self.exchange.response =
                    Some(Response { status, headers, body: Body::default(), left_open: false });
                self.decoder = Decoder::new(self.exchange.header("content-encoding"));
                if let Some(jar) = &self.call.jar {
                    self.exchange
                        .headers("set-cookie")
                        .for_each(|it| jar.keep(&self.exchange.request.url, it));
                }
                self.source = Some(source);
            }
            Ok(Err(error)) => self.fail_with(&error),
            Err(_) => self.fail(FailureKind::Timeout, "no answer in time".into()),
        }
    }

    /// The exchange so far: the response has no body until it has been read to its end.
    pub fn exchange(&self) -> &Exchange {
        &self.exchange
    }

    pub(super) fn exchange_mut(&mut self) -> &mut Exchange {
        &mut self.exchange
    }

    /// The next piece of a stream. `None` at its end, at the deadline, or when it breaks.
    pub async fn chunk(&mut self) -> Option<Bytes> {
        // An open stream is no load on the host, and must not starve other calls.
        self.slot = None;
        let before = self.body.len();
        self.read_more().await.then(|| Bytes::copy_from_slice(&self.body[before..]))
    }

    /// Reads the body into the exchange, and gives up the slot at the host.
    pub(super) async fn read_to_end(&mut self) {
        if self.is_unasked_stream() {
            self.slot = None;
            self.read_first_event().await;
            self.linger(READY_EVENTS_TIME).await;
            self.keep_body();
            return;
        }
        if self.call.enough.is_some() {
            // The server may hold the stream open until another request has reached it.
            self.slot = None;
        }
        while self.read_more().await {
            if self.call.enough.as_ref().is_some_and(|enough| enough(&self.body)) {
                self.linger(self.call.linger).await;
                break;
            }
        }
        self.slot = None;
        self.keep_body();
    }

    fn keep_body(&mut self) {
        if let Some(response) = self.exchange.response.as_mut().filter(|response| response.body.is_empty()) {
            response.body = Body::new(std::mem::take(&mut self.body));
        }
    }

    /// An MCP endpoint may answer any GET with an event stream, which never ends.
    fn is_unasked_stream(&self) -> bool {
        let accepted = self.call.headers.get(http::header::ACCEPT).and_then(|it| it.to_str().ok());
        let expects_stream = self.call.enough.is_some()
            || self.call.timeout.is_some()
            || accepted.is_some_and(|accepted| accepted.contains(EVENT_STREAM));
        self.call.method == http::Method::GET
            && !expects_stream
            && self.exchange.media_type().is_some_and(|kind| kind == EVENT_STREAM)
    }

    async fn read_first_event(&mut self) {
        let mut decoder = sse::Decoder::default();
        let first = async {
            while let Some(piece) = self.chunk().await
                && decoder.push(&piece).is_empty()
            {}
        };
        tokio::time::timeout(FIRST_EVENT_TIME, first).await.ok();
    }

    async fn linger(&mut self, time: Duration) {
        if time.is_zero() {
            return;
        }
        let left_open = tokio::time::timeout(time, async { while self.read_more().await {} }).await.is_err();
        if let Some(response) = &mut self.exchange.response {
            response.left_open = left_open;
        }
    }

    /// Records a WebSocket handshake, and gives the connection if the server switched protocols.
    pub async fn upgrade(mut self) -> (Exchange, Option<reqwest::Upgraded>) {
        let source =
            self.source.take().filter(|source| source.status() == http::StatusCode::SWITCHING_PROTOCOLS);
        let connection = match source {
            Some(source) => source.upgrade().await.ok(),
            None => None,
        };
        (self.finish(), connection)
    }

    async fn read_more(&mut self) -> bool {
        let Some(source) = &mut self.source else { return false };
        match timeout_at(self.deadline, source.chunk()).await {
            Ok(Ok(Some(chunk))) => {
                self.take_in(Some(&chunk));
                return true;
            }
            Ok(Ok(None)) => {
                let before = self.body.len();
                self.source = None;
                self.take_in(None);
                return self.body.len() > before;
            }
            Ok(Err(error)) => self.fail_with(&error),
            Err(_) => self.fail(FailureKind::Timeout, "the body did not end in time".into()),
        }
        false
    }

    /// `None` is the end of the body.
    fn take_in(&mut self, chunk: Option<&[u8]>) {
        let limits = self.gate.limits();
        let limit = if self.call.large { limits.document_bytes } else { limits.body_bytes };
        let decoded = match chunk {
            Some(chunk) => self.decoder.push(chunk, &mut self.body, limit),
            None => self.decoder.finish(&mut self.body, limit),
        };
        match decoded {
            Ok(()) if self.body.len() <= limit => {}
            Err(error) if error.kind() != io::ErrorKind::FileTooLarge => {
                self.fail(FailureKind::Dropped, format!("the body cannot be decoded ({error})"));
            }
            _ => {
                self.body.truncate(limit);
                self.fail(FailureKind::TooLarge, format!("the body is over the limit of {limit} bytes"));
            }
        }
    }

    pub(super) fn fail(&mut self, kind: FailureKind, message: String) {
        self.source = None;
        self.exchange.failure.get_or_insert(Failure { kind, message });
    }

    fn fail_with(&mut self, error: &reqwest::Error) {
        let root = std::iter::successors(Some(error as &dyn Error), |error| (*error).source()).last();
        let message = root.map(ToString::to_string).unwrap_or_default();
        let is_tls =
            ["certificate", "TLS", "corrupt message", "alert"].iter().any(|word| message.contains(word));
        let kind = match (is_tls, error.is_connect()) {
            (true, _) => FailureKind::Tls,
            (false, true) => FailureKind::Connect,
            (false, false) => FailureKind::Dropped,
        };
        self.fail(kind, message);
    }

    /// Stops reading, and records the exchange with the body so far.
    pub fn finish(mut self) -> Exchange {
        self.record();
        self.exchange.clone()
    }

    fn record(&mut self) {
        if std::mem::replace(&mut self.recorded, true) {
            return;
        }
        self.keep_body();
        if self.exchange.response.is_none() {
            self.fail(FailureKind::Timeout, "the drive stopped waiting".into());
        }
        self.exchange.elapsed_ms = self.gate.recorder.elapsed_ms() - self.exchange.sent_ms;
        self.sniff_secrets();
        self.exchange.seq = self.gate.record(Kind::Http(Box::new(self.exchange.clone())));
        let Exchange { seq, request: Request { method, url, .. }, .. } = &self.exchange;
        tracing::debug!(seq, %method, path = self.gate.secrets().scrub(url.path()), status = self.exchange.status());
    }

    fn sniff_secrets(&self) {
        let (secrets, Exchange { request, response, .. }) = (self.gate.secrets(), &self.exchange);
        secrets.sniff_headers(&request.headers);
        secrets.sniff(request.url.query().unwrap_or_default());
        secrets.sniff(&request.body.text());
        let Some(response) = response else { return };
        secrets.sniff_headers(&response.headers);
        let is_code =
            self.exchange.media_type().is_some_and(|kind| kind.ends_with("script") || kind == "text/css");
        if let (false, Ok(text)) = (self.call.public || is_code, str::from_utf8(response.body.bytes())) {
            secrets.sniff(text);
        }
    }
}

impl Drop for Transfer {
    fn drop(&mut self) {
        self.record();
    }
}

/// The request as it goes out: with its credential, its cookies, our name and our signature.
fn request_of(gate: &Gate, call: &Call, mut url: url::Url, signing: Signing) -> Request {
    url.set_fragment(None);
    let mut headers = call.headers.clone();
    // A spec may list these among its parameters, and the call then has made-up values for them.
    for name in call.credential.iter().flat_map(|credential| credential.companion_headers()) {
        headers.remove(name);
    }
    let carrier = call.credential.as_ref().map(|credential| credential.place(&mut url, gate.secrets()));
    let usual = [("user-agent", USER_AGENT), ("accept", "*/*"), ("accept-encoding", "gzip")];
    let signature = gate.signer().headers(&url, signing);
    let carrier = carrier.iter().flatten().map(|(name, value)| (name.as_str(), value.as_str()));
    for (name, value) in
        carrier.chain(usual).chain(signature.iter().map(|(name, value)| (*name, value.as_str())))
    {
        add_unless_present(&mut headers, name, value);
    }
    let own_cookies = headers.get(COOKIE).and_then(|own| own.to_str().ok()).unwrap_or_default();
    let cookies = call.jar.as_ref().and_then(|jar| jar.added_to(own_cookies, &url));
    if let Some(Ok(cookies)) = cookies.map(HeaderValue::try_from) {
        headers.insert(COOKIE, cookies);
    }
    Request { method: call.method.clone(), url, headers, body: Body::new(call.body.clone()) }
}

fn add_unless_present(headers: &mut HeaderMap, name: &str, value: &str) {
    if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) {
        headers.entry(name).or_insert(value);
    }
}

/// A plain clone would keep the connection's whole read buffer alive for as long as the exchange.
fn detached(headers: &HeaderMap) -> HeaderMap {
    let mut copy = headers.clone();
    for value in copy.values_mut() {
        if let Ok(own) = HeaderValue::from_bytes(value.as_bytes()) {
            *value = own;
        }
    }
    copy
}
