//! The open tab, and what the browser's events say about it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use chromiumoxide::cdp::browser_protocol::target::{
    AttachToTargetParams, CreateTargetParams, SetAutoAttachParams,
};
use chromiumoxide::cdp::browser_protocol::{inspector, page};
use chromiumoxide::cdp::js_protocol::runtime;
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};

use super::BrowserError;
use super::cdp::{Cdp, Event};
use super::relay::Relay;
use super::webmcp::Registry;

/// The function by which a prelude tells the drive something.
const REPORT: &str = "roadtestReport";
const PAGE_SCRIPT: &str = include_str!("scripts/page.js");

/// What is known of the open tab. It starts afresh with each one.
#[derive(Debug, Default)]
pub(super) struct Seen {
    /// The tab's target id, which is also the id of its main frame.
    pub frame: String,
    /// The frames inside it.
    inner_frames: HashSet<String>,
    /// The sessions of the tab and of its cross-site frames.
    pub sessions: Vec<String>,
    /// Scripts that run in each frame before the page's own.
    pub preludes: Vec<String>,
    pub loading: bool,
    pub crashed: bool,
    /// The page's "Are you sure?" gets a yes.
    pub confirms: bool,
    pub tools: Registry,
    /// `WebMCP.toolResponded` by invocation.
    pub responses: HashMap<String, Value>,
}

#[derive(Debug)]
pub(super) struct Tab {
    pub cdp: Cdp,
    pub frame: String,
}

impl Tab {
    pub async fn open(
        browser: &Cdp,
        context: &str,
        seen: &watch::Sender<Seen>,
        preludes: Vec<String>,
    ) -> Result<Self, BrowserError> {
        let mut blank = CreateTargetParams::new("about:blank");
        blank.browser_context_id = Some(context.to_owned().into());
        let (Self { cdp, frame }, session) = Self::attach(browser, blank).await?;
        seen.send_replace(Seen {
            frame: frame.clone(),
            sessions: vec![session],
            preludes: preludes.clone(),
            ..Seen::default()
        });
        prepare(&cdp, &preludes).await?;
        Ok(Self { cdp, frame })
    }

    /// Makes a tab, and gives its session too.
    pub async fn attach(browser: &Cdp, wanted: CreateTargetParams) -> Result<(Self, String), BrowserError> {
        let frame = text(&browser.call(wanted).await?["targetId"]);
        let attaching = AttachToTargetParams { target_id: frame.clone().into(), flatten: Some(true) };
        let session = text(&browser.call(attaching).await?["sessionId"]);
        Ok((Self { cdp: browser.session(&session), frame }, session))
    }

    /// Calls a function of `scripts/page.js`, such as `text()`.
    pub async fn ask(&self, call: &str) -> Result<Value, BrowserError> {
        let mut world = page::CreateIsolatedWorldParams::new(self.frame.clone());
        world.world_name = Some("roadtest".into());
        let world = self.cdp.call(world).await?;
        self.cdp.evaluate(&world["executionContextId"], &format!("{PAGE_SCRIPT}\nroadtest.{call}")).await
    }
}

/// Readies a tab or a cross-site frame before any of its scripts run.
async fn prepare(cdp: &Cdp, preludes: &[String]) -> Result<(), BrowserError> {
    cdp.call(page::EnableParams::default()).await?;
    cdp.call(runtime::EnableParams::default()).await?;
    cdp.call(inspector::EnableParams::default()).await?;
    // Older browsers lack this domain, and are still good for reading pages.
    cdp.call_by_name("WebMCP.enable", json!({})).await.ok();
    if preludes.iter().any(|prelude| prelude.contains(REPORT)) {
        cdp.call(runtime::AddBindingParams::new(REPORT)).await?;
    }
    for source in preludes {
        cdp.call(page::AddScriptToEvaluateOnNewDocumentParams::new(source)).await?;
    }
    // Workers are attached too, since they would wait for ever if they were filtered out.
    cdp.call(SetAutoAttachParams { flatten: Some(true), ..SetAutoAttachParams::new(true, true) })
        .await
        .map(drop)
}

/// Handles the browser's events until it closes.
pub(super) async fn follow(
    browser: Cdp,
    mut events: mpsc::UnboundedReceiver<Event>,
    seen: watch::Sender<Seen>,
    relay: Arc<Relay>,
) {
    while let Some(Event { method, params, session }) = events.recv().await {
        if method == "Fetch.requestPaused" {
            relay.carry(browser.clone(), params);
        } else if let Some(session) = session.filter(|session| seen.borrow().sessions.contains(session)) {
            seen.send_modify(|seen| seen.take_in(&browser, &session, &method, params));
        }
    }
    seen.send_modify(|seen| seen.crashed = true);
}

impl Seen {
    pub fn holds_frame(&self, frame: &Value) -> bool {
        frame.as_str().is_some_and(|frame| frame == self.frame || self.inner_frames.contains(frame))
    }

    fn take_in(&mut self, browser: &Cdp, session: &str, method: &str, params: Value) {
        let is_main_frame = params["frameId"] == self.frame.as_str();
        match method {
            "Page.frameStartedLoading" if is_main_frame => self.loading = true,
            "Page.frameStoppedLoading" if is_main_frame => self.loading = false,
            "Page.frameAttached" => {
                self.inner_frames.insert(text(&params["frameId"]));
            }
            "Inspector.targetCrashed" if self.sessions.first().is_some_and(|tab| tab == session) => {
                self.crashed = true;
            }
            "Page.javascriptDialogOpening" => {
                // A question is answered with no, unless the drive is removing something of its own.
                let is_agreed =
                    params["type"] == "beforeunload" || (self.confirms && params["type"] == "confirm");
                let accept = page::HandleJavaScriptDialogParams::new(is_agreed);
                let cdp = browser.session(session);
                tokio::spawn(async move { cdp.tell(accept).await });
            }
            "Target.attachedToTarget" => {
                let session = text(&params["sessionId"]);
                let (cdp, preludes) = (browser.session(&session), self.preludes.clone());
                self.sessions.push(session);
                tokio::spawn(async move {
                    if params["targetInfo"]["type"] == "iframe" {
                        prepare(&cdp, &preludes).await.ok();
                    }
                    cdp.tell(runtime::RunIfWaitingForDebuggerParams::default()).await;
                });
            }
            "WebMCP.toolResponded" => {
                self.responses.insert(text(&params["invocationId"]), params);
            }
            _ => self.tools.take_in(session, method, &params),
        }
    }
}

pub(super) fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}
