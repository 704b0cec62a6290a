//! Chromium with no route to the network: the gate sends each of its requests for it.
//!
//! A [`Browser`] is a fresh context with one tab, and lives within one step. So a hung page or a crash costs
//! that step only.

mod cdp;
mod controls;
mod engine;
mod process;
mod relay;
mod state;
mod tab;
mod tunnel;
mod webmcp;
mod window;

use std::sync::Arc;
use std::time::{Duration, Instant};

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use chromiumoxide::cdp::browser_protocol::page::{CaptureScreenshotParams, NavigateParams};
use chromiumoxide::cdp::browser_protocol::target::CloseTargetParams;
use serde_json::Value;
use tokio::sync::watch;
use url::Url;

use self::cdp::Cdp;
pub(crate) use self::controls::Control;
use self::engine::Engine;
pub(crate) use self::engine::SharedBrowser;
pub(crate) use self::process::find_chromium;
use self::relay::Relay;
pub(crate) use self::state::{BrowserState, Cookie};
use self::tab::{Seen, Tab, text};
pub(crate) use self::window::PersonsWindow;
use super::{Effect, Gate};
use crate::formats::text::prose::shorten;
use crate::trace::{Body, Cause, Exchange, Kind, Purpose, Screenshot, Seq, Stop};

const TIMERS: &str = include_str!("scripts/timers.js");
const POLL: Duration = Duration::from_millis(80);
const LONGEST_OUTLINE: usize = 100;
/// A page has settled when it has loaded and sent nothing for this long.
const QUIET: Duration = Duration::from_millis(400);
/// How long a loaded page that never goes quiet is waited for.
const LONGEST_CHATTER: Duration = Duration::from_secs(8);
/// Chromium's own work is not held to a request limit shorter than this.
const LEAST_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Debug, thiserror::Error)]
pub(crate) enum BrowserError {
    #[error("No Chromium or Chrome was found")]
    NotFound,
    #[error("The browser did not start: {0}")]
    Launch(String),
    #[error("The browser or its page crashed")]
    Crashed,
    #[error("The page did not respond for {} seconds", .0.as_secs())]
    Hung(Duration),
    #[error("The page refused a command: {0}")]
    Refused(String),
}

impl From<BrowserError> for Stop {
    fn from(error: BrowserError) -> Self {
        let cause = match error {
            BrowserError::NotFound | BrowserError::Launch(_) => Cause::NoBrowser,
            BrowserError::Crashed => Cause::Internal,
            BrowserError::Hung(_) => Cause::TimedOut,
            BrowserError::Refused(_) => Cause::Stuck,
        };
        Self::new(cause, format!("{error}."))
    }
}

/// End it with [`Browser::close`]. Dropping it ends it too, but without waiting.
pub(crate) struct Browser {
    cdp: Cdp,
    relay: Arc<Relay>,
    seen: watch::Sender<Seen>,
    tab: Option<Tab>,
    preludes: Vec<String>,
    context: String,
    /// `None` once it has closed.
    engine: Option<Arc<Engine>>,
}

impl Browser {
    /// Starts a browser whose pages may only read, until [`Self::allow_writes`].
    pub async fn launch(gate: &Gate, is_headed: bool) -> Result<Self, Stop> {
        let engine = Engine::obtain(is_headed).await?;
        let mut browser = Self {
            cdp: engine.cdp.with_patience(patience(gate)),
            relay: Relay::new(gate.clone()),
            seen: watch::Sender::default(),
            tab: None,
            preludes: Vec::new(),
            context: String::new(),
            engine: Some(engine.clone()),
        };
        let proxy = tunnel::listen(&browser.relay, &engine.key).await.map_err(Stop::internal)?;
        let (context, events) = engine.join(proxy, &browser.seen).await?;
        browser.context = context;
        browser.relay.spawn(tab::follow(
            browser.cdp.clone(),
            events,
            browser.seen.clone(),
            browser.relay.clone(),
        ));
        Ok(browser)
    }

    /// Opens `url` in a new tab, in place of the last, and waits for it to settle.
    /// Returns the exchange that brought the document, after redirects; `None` if it ended at a caught address.
    pub async fn goto(&mut self, url: &Url) -> Result<Option<Exchange>, Stop> {
        self.relay.gate.scope().admit_name(&self.relay.gate.mapped(url), super::Reach::Linked)?;
        if let Some(last) = self.tab.take() {
            self.cdp.tell(CloseTargetParams::new(last.frame)).await;
        }
        self.relay.traffic().page = Default::default();
        let tab =
            self.tab.insert(Tab::open(&self.cdp, &self.context, &self.seen, self.preludes.clone()).await?);
        let navigated = tab.cdp.call(NavigateParams::new(url.as_str())).await?;
        if navigated.get("errorText").is_none() {
            self.settle().await?;
        }
        if self.caught().is_some() {
            return Ok(None);
        }
        let document =
            self.document().ok_or_else(|| Stop::stuck(format!("The browser did not open {url}.")))??;
        match (document.inconclusive(), navigated["errorText"].as_str()) {
            (Some(stop), _) if document.failure.is_some() => Err(stop),
            (_, Some(error)) if document.succeeded() => {
                Err(Stop::stuck(format!("{url} is no page ({error}).")))
            }
            _ => Ok(Some(document)),
        }
    }

    /// What came of the tab's latest navigation.
    pub fn document(&self) -> Option<Result<Exchange, Stop>> {
        let (frame, traffic) = (&self.tab.as_ref()?.frame, self.relay.traffic());
        traffic.page.documents.iter().rfind(|(of, _)| of == frame).map(|(_, outcome)| outcome.clone())
    }

    /// Waits until the page has loaded and gone quiet, or has had its time.
    pub async fn settle(&self) -> Result<(), Stop> {
        self.settle_within(QUIET).await
    }

    /// The same for a page that may take `grace` to begin something. One that has put nothing off needs none.
    async fn settle_within(&self, grace: Duration) -> Result<(), Stop> {
        let started = Instant::now();
        let mut loaded = None;
        while started.elapsed() < self.patience() && !self.seen.borrow().crashed {
            tokio::time::sleep(POLL).await;
            if self.seen.borrow().loading {
                loaded = None;
                continue;
            }
            if (started.elapsed() >= grace && self.is_quiet_for(QUIET))
                || self.is_at_rest().await?
                || loaded.get_or_insert_with(Instant::now).elapsed() > LONGEST_CHATTER
            {
                break;
            }
        }
        // A page that is stuck in a script looks quiet too.
        self.ask("url()").await.map(drop)
    }

    /// From the next page on, `scripts/timers.js` tells when a page has nothing left to do.
    pub fn watch_timers(&mut self) {
        self.preludes.insert(0, TIMERS.to_owned());
    }

    fn is_quiet_for(&self, time: Duration) -> bool {
        self.relay.traffic().page.has_been_quiet_for(time)
    }

    /// Asks after the traffic twice, since a timer may fire while the page is asked.
    async fn is_at_rest(&self) -> Result<bool, Stop> {
        Ok(self.is_quiet_for(POLL) && self.is_idle().await? && self.is_quiet_for(POLL))
    }

    async fn is_idle(&self) -> Result<bool, Stop> {
        let is_watched = self.preludes.iter().any(|prelude| prelude == TIMERS);
        Ok(is_watched && self.ask("idle()").await? == true && !self.seen.borrow().loading)
    }

    /// Why the open page may not have shown all it has: it is still loading, or a script did not arrive.
    pub fn shortfall(&self) -> Option<Stop> {
        let still_loading = || Stop::new(Cause::TimedOut, "The page did not finish loading.");
        self.relay.traffic().page.missing_script.clone().or(self.seen.borrow().loading.then(still_loading))
    }

    pub async fn url(&self) -> Result<Url, Stop> {
        text(&self.ask("url()").await?).parse().map_err(Stop::internal)
    }

    /// The document as its scripts have left it.
    pub async fn html(&self) -> Result<String, Stop> {
        Ok(text(&self.ask("html()").await?))
    }

    /// The same, with what its frames and shadow roots hold.
    pub async fn whole_html(&self) -> Result<String, Stop> {
        Ok(text(&self.ask("whole()").await?))
    }

    /// The text that a person would see.
    pub async fn text(&self) -> Result<String, Stop> {
        Ok(text(&self.ask("text()").await?))
    }

    /// Records a picture of the page, with secrets, filled fields and other people's records blacked out.
    pub async fn screenshot(&self, controls: &[Control]) -> Result<Seq, Stop> {
        let (gate, is_private) = (&self.relay.gate, self.relay.traffic().private);
        let passages: Vec<(String, String)> =
            serde_json::from_value(self.ask("texts()").await?).map_err(Stop::internal)?;
        let must_go = |(_, (whole, lines)): &(usize, &(String, String))| {
            gate.secrets().scrub(whole) != *whole
                || (is_private && gate.recorder().masks().page_text(lines) != *lines)
        };
        let hidden = Value::from_iter(passages.iter().enumerate().filter(must_go).map(|(index, _)| index));
        self.ask(&format!("mask({hidden}, {is_private})")).await?;
        let picture = self.tab()?.cdp.call(CaptureScreenshotParams::default()).await?;
        self.ask("unmask()").await?;
        let png = Body::new(STANDARD.decode(text(&picture["data"])).map_err(Stop::internal)?);
        let line = |control: &Control| {
            let words = shorten(&gate.secrets().scrub(control.words()));
            format!(
                "{} {}",
                control.kind,
                if is_private { gate.recorder().masks().page_text(&words) } else { words }
            )
        };
        let outline = controls.iter().take(LONGEST_OUTLINE).map(line).collect();
        Ok(gate.record(Kind::Screenshot(Screenshot { url: self.url().await?, png, outline })))
    }

    /// Sends the page's writing requests as calls with this purpose and effect, for which the gate checks consent.
    pub fn allow_writes(&self, purpose: Purpose, effect: Effect) {
        self.seen.send_modify(|seen| seen.confirms = matches!(effect, Effect::Remove(_)));
        let mut traffic = self.relay.traffic();
        (traffic.writes, traffic.private, traffic.acts) = (Some((purpose, effect)), true, None);
    }

    /// For pages that may be signed in, and that may only read.
    pub fn read_privately(&self) {
        self.seen.send_modify(|seen| seen.confirms = false);
        let mut traffic = self.relay.traffic();
        (traffic.writes, traffic.private, traffic.acts) = (None, true, None);
    }

    /// Until the next of the two above, to open a page at an address that `acts` counts as writing.
    pub fn hold_pages(&self, acts: fn(&Url) -> bool) {
        self.relay.traffic().acts = Some(acts);
    }

    pub fn hold_writes(&self) {
        self.relay.traffic().writes = None;
    }

    /// Stops any request for this origin and path, such as an OAuth redirect, and keeps it for [`Self::caught`].
    pub fn catch(&self, address: &Url) {
        let mut traffic = self.relay.traffic();
        (traffic.catching, traffic.caught) = (Some(address.clone()), None);
    }

    pub fn caught(&self) -> Option<Url> {
        self.relay.traffic().caught.clone()
    }

    /// What was sent since the last [`Self::goto`], unscrubbed.
    pub fn exchanges(&self) -> Vec<Exchange> {
        self.relay.traffic().page.exchanges.clone()
    }

    pub async fn close(mut self) {
        // Waiting for the aborted requests gets them recorded within the step.
        self.relay.stop().shutdown().await;
        if let Some(engine) = self.engine.take() {
            engine.leave(&self.context).await;
        }
    }

    fn tab(&self) -> Result<&Tab, Stop> {
        match &self.tab {
            Some(_) if self.seen.borrow().crashed => Err(BrowserError::Crashed.into()),
            Some(tab) => Ok(tab),
            None => Err(Stop::internal("no page is open")),
        }
    }

    /// Calls a function of `scripts/page.js`. A page that navigates meanwhile loses the call, so it is tried again.
    async fn ask(&self, call: &str) -> Result<Value, Stop> {
        match self.tab()?.ask(call).await {
            Err(BrowserError::Refused(_)) => {
                tokio::time::sleep(QUIET).await;
                Ok(self.tab()?.ask(call).await?)
            }
            answer => Ok(answer?),
        }
    }

    async fn wait_for<T>(
        &self,
        time: Duration,
        pick: impl Fn(&Seen) -> Option<T>,
    ) -> Result<T, BrowserError> {
        let mut changes = self.seen.subscribe();
        let changed = changes.wait_for(|seen| seen.crashed || pick(seen).is_some());
        let seen = tokio::time::timeout(time, changed).await.map_err(|_| BrowserError::Hung(time))?;
        seen.ok().and_then(|seen| pick(&seen)).ok_or(BrowserError::Crashed)
    }

    fn patience(&self) -> Duration {
        patience(&self.relay.gate)
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.relay.stop();
        // A process of its own dies with the engine. A shared one must be told.
        if let Some(engine) = self.engine.take().filter(|engine| Arc::strong_count(engine) > 1) {
            let context = std::mem::take(&mut self.context);
            tokio::spawn(async move { engine.leave(&context).await });
        }
    }
}

fn patience(gate: &Gate) -> Duration {
    gate.limits().request_time().clamp(LEAST_PATIENCE, Duration::from_secs(60 * 60))
}
