//! One Chromium process, and the isolated contexts that live in it.
//!
//! The contexts of a drive, or of all drives of a batch, share a process. Each has its own cookies, storage and
//! proxy, and the engine tells whose request is whose.

use std::collections::HashMap;
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::browser::{
    CloseParams, SetDownloadBehaviorBehavior, SetDownloadBehaviorParams,
};
use chromiumoxide::cdp::browser_protocol::fetch;
use chromiumoxide::cdp::browser_protocol::target::{
    CreateBrowserContextParams, DisposeBrowserContextParams, GetTargetInfoParams,
};
use serde_json::Value;
use tokio::net::TcpListener;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;

use super::BrowserError;
use super::cdp::{Cdp, Event};
use super::process::{Process, launch_error};
use super::relay::refusal_of;
use super::tab::{Seen, text};
use super::tunnel::TlsKey;

/// The engine's own commands, such as making a context on a busy machine, may take this long.
const PATIENCE: Duration = Duration::from_secs(60);
/// A frame's first request can overtake the news of the frame.
const FRAME_NEWS: Duration = Duration::from_secs(3);

type Slot = tokio::sync::Mutex<Option<Arc<Engine>>>;
static SHARED: Mutex<Weak<Slot>> = Mutex::new(Weak::new());

/// While this lives, browsers share one process. It starts on first use, and again if it has died.
pub(crate) struct SharedBrowser {
    _slot: Arc<Slot>,
}

impl SharedBrowser {
    pub fn keep_alive() -> Self {
        let mut shared = lock(&SHARED);
        let slot = shared.upgrade().unwrap_or_default();
        *shared = Arc::downgrade(&slot);
        Self { _slot: slot }
    }
}

pub(super) struct Engine {
    pub cdp: Cdp,
    pub key: TlsKey,
    members: Members,
    process: Process,
    _tasks: JoinSet<()>,
}

/// By browser context.
type Members = Arc<Mutex<HashMap<String, Member>>>;

struct Member {
    events: mpsc::UnboundedSender<Event>,
    seen: watch::Sender<Seen>,
}

impl Engine {
    pub async fn obtain(is_headed: bool) -> Result<Arc<Self>, BrowserError> {
        let shared = lock(&SHARED).upgrade();
        let Some(slot) = shared else { return Self::start(false, is_headed).await };
        let mut running = slot.lock().await;
        match running.as_ref().filter(|engine| engine.cdp.is_open()) {
            Some(engine) => Ok(engine.clone()),
            None => Ok(running.insert(Self::start(true, is_headed).await?).clone()),
        }
    }

    async fn start(is_shared: bool, is_headed: bool) -> Result<Arc<Self>, BrowserError> {
        // What Chromium sends of its own accord ends here.
        let dead_end = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(launch_error)?;
        let (proxy, key) =
            (dead_end.local_addr().map_err(launch_error)?, TlsKey::new().map_err(launch_error)?);
        let mut tasks = JoinSet::new();
        tasks.spawn(async move { while dead_end.accept().await.is_ok() {} });

        let (process, address) = Process::start(proxy, &key.hash, is_headed).await?;
        let (cdp, events) = Cdp::connect(&address, PATIENCE).await?;
        let members = Members::default();
        tasks.spawn(route(cdp.clone(), events, members.clone(), is_shared));
        // On the browser's own target this also catches popups, cross-site frames and service workers.
        cdp.call(fetch::EnableParams::default()).await?;
        Ok(Arc::new(Self { cdp, key, members, process, _tasks: tasks }))
    }

    /// Makes a context whose only route is `proxy`. Returns its id and its events.
    pub async fn join(
        &self,
        proxy: std::net::SocketAddr,
        seen: &watch::Sender<Seen>,
    ) -> Result<(String, mpsc::UnboundedReceiver<Event>), BrowserError> {
        let route = CreateBrowserContextParams::builder()
            .proxy_server(proxy.to_string())
            .proxy_bypass_list("<-loopback>");
        let context = text(&self.cdp.call(route.build()).await?["browserContextId"]);
        let mut no_downloads = SetDownloadBehaviorParams::new(SetDownloadBehaviorBehavior::Deny);
        no_downloads.browser_context_id = Some(context.clone().into());
        self.cdp.call(no_downloads).await?;
        let (events, received) = mpsc::unbounded_channel();
        lock(&self.members).insert(context.clone(), Member { events, seen: seen.clone() });
        Ok((context, received))
    }

    /// Closes a context with all its pages and workers, and the process if nobody else needs it.
    pub async fn leave(self: Arc<Self>, context: &str) {
        lock(&self.members).remove(context);
        match Arc::try_unwrap(self) {
            Ok(mut last) => last.process.end(last.cdp.tell(CloseParams::default())).await,
            Err(shared) => shared.cdp.tell(DisposeBrowserContextParams::new(context.to_owned())).await,
        }
    }
}

/// Hands each paused request to its context. Other events go to all, and each knows its own sessions.
async fn route(cdp: Cdp, mut events: mpsc::UnboundedReceiver<Event>, members: Members, is_shared: bool) {
    while let Some(event) = events.recv().await {
        if is_shared && event.method == "Fetch.requestPaused" {
            tokio::spawn(hand_over(cdp.clone(), event, members.clone()));
        } else {
            lock(&members).values().for_each(|member| drop(member.events.send(event.clone())));
        }
    }
    lock(&members).clear();
}

async fn hand_over(cdp: Cdp, paused: Event, members: Members) {
    let context =
        tokio::time::timeout(FRAME_NEWS, context_of(&cdp, &paused.params["frameId"], &members)).await;
    let owner = context.ok().and_then(|context| Some(lock(&members).get(&context)?.events.clone()));
    let refusal = refusal_of(&paused.params);
    if owner.is_none_or(|owner| owner.send(paused).is_err()) {
        cdp.tell(refusal).await;
    }
}

/// A popup, a cross-site frame or a worker is a target of its own. Any other frame is known to its tab.
async fn context_of(cdp: &Cdp, frame: &Value, members: &Members) -> String {
    loop {
        let holder = lock(members)
            .iter()
            .find(|(_, member)| member.seen.borrow().holds_frame(frame))
            .map(|(id, _)| id.clone());
        if let Some(context) = holder {
            return context;
        }
        if let Ok(target) = cdp.call(GetTargetInfoParams::builder().target_id(text(frame)).build()).await {
            return text(&target["targetInfo"]["browserContextId"]);
        }
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
