//! The one way out. Every request is checked against consent and scope, paced, signed and recorded here.

mod clients;
mod decoding;
mod follow;
mod forbidden;
mod notices;
mod pacing;
mod paying;
mod permission;
mod placeholders;
mod renewing;
mod retry;
mod signing;
mod silence;
mod transfer;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use tokio::sync::{OnceCell, mpsc};
use url::Url;

use self::clients::Clients;
pub(crate) use self::clients::StagingLogin;
use self::forbidden::Forbidden;
use self::notices::{FirstWrite, Notices};
use self::pacing::Pacing;
pub(crate) use self::placeholders::{Fields, Vault};
use self::retry::Retries;
use self::signing::Verifiers;
use self::silence::{Sent, Silences};
pub(crate) use self::transfer::Transfer;
use super::ledger::{Book, Ledger};
use super::{Call, Resolver, Scope, Signer};
use crate::trace::{Consent, Exchange, Kind, Limits, Recorder, Secrets, Seq, Stop};

pub(crate) struct Settings {
    pub consent: BTreeSet<Consent>,
    pub limits: Limits,
    pub scope: Scope,
    pub resolver: Resolver,
    pub signer: Signer,
    /// What opens a protected staging site, per host.
    pub staging_logins: Vec<StagingLogin>,
    /// Requests for the first origin of a pair go to the second.
    pub origin_map: Vec<(Url, Url)>,
    /// Certificates in PEM to trust beside the system's.
    pub extra_roots: Option<Vec<u8>>,
    pub proxy: Option<Url>,
    pub ledger_file: PathBuf,
    /// What pays, if the user gave a key and a ceiling.
    pub wallet: Option<super::wallet::Wallet>,
}

/// Cheap to clone. Each step has a handle of its own, whose events are held until the step ends.
#[derive(Clone)]
pub(crate) struct Gate {
    shared: Arc<Shared>,
    recorder: Recorder,
    documents: Arc<Mutex<HashMap<DocumentKey, Document>>>,
}

struct Shared {
    settings: Settings,
    clients: Clients,
    pacing: Pacing,
    retries: Retries,
    silences: Silences,
    notices: Notices,
    verifiers: Verifiers,
    book: Book,
    forbidden: Forbidden,
}

/// The address and the `Accept` header.
type DocumentKey = (Url, Option<http::HeaderValue>);
type Document = Arc<OnceCell<Result<Exchange, Stop>>>;

impl Gate {
    pub fn new(settings: Settings, recorder: Recorder) -> anyhow::Result<Self> {
        let shared = Shared {
            clients: Clients::new(&settings)?,
            pacing: Pacing::new(&settings.limits),
            retries: Retries::new(&settings.limits),
            silences: Silences::default(),
            notices: Notices::default(),
            forbidden: Forbidden::default(),
            verifiers: Verifiers::default(),
            book: Book::new(settings.ledger_file.clone()),
            settings,
        };
        Ok(Self { shared: Arc::new(shared), recorder, documents: Arc::default() })
    }

    pub fn for_step(&self, scenario: &str) -> Self {
        Self { recorder: self.recorder.for_step(scenario), ..self.clone() }
    }

    /// An attempt is graded apart from the others, so it shares only the documents that are read by now.
    pub fn for_attempt(&self, attempt: u32) -> Self {
        let mut documents = self.documents.lock().unwrap_or_else(PoisonError::into_inner).clone();
        documents.retain(|_, document| document.initialized());
        Self {
            recorder: self.recorder.for_attempt(attempt),
            documents: Arc::new(documents.into()),
            ..self.clone()
        }
    }

    /// For what outlives a step, and releases its events itself.
    pub fn held_apart(&self) -> Self {
        Self { recorder: self.recorder.held_apart(), ..self.clone() }
    }

    /// Sends `call`, through redirects, short rate limits and a read's passing failures, and gives the last exchange.
    /// A network failure is an exchange too. An error means that our own gate let nothing out.
    pub async fn send(&self, call: Call) -> Result<Exchange, Stop> {
        let sent = Sent::of(&call);
        let answer = Box::pin(self.follow(call)).await?;
        Box::pin(self.watch_for_silence(sent, &answer)).await;
        Ok(answer)
    }

    /// Reads a public document. Each address and `Accept` pair is sent once, with the first asker's purpose.
    /// Sample keys in what comes back are not taken for secrets.
    pub async fn fetch(&self, mut call: Call) -> Result<Exchange, Stop> {
        if call.method != http::Method::GET || call.credential.is_some() {
            // Such an answer is neither public nor fit to share.
            return self.send(call).await;
        }
        call.public = true;
        call.url.set_fragment(None);
        let key = (call.url.clone(), call.headers.get(http::header::ACCEPT).cloned());
        let once =
            self.documents.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
        once.get_or_init(|| self.send(call)).await.clone()
    }

    /// Sends `call` once, with no redirect or retry, and returns as soon as the headers are in.
    pub async fn open(&self, call: Call) -> Result<Transfer, Stop> {
        let admitted = self.admit(call).await?;
        Ok(Box::pin(Transfer::start(self, admitted)).await)
    }

    /// From now on, the first write to each host waits until its notice has been received and dropped.
    pub fn first_writes(&self) -> mpsc::UnboundedReceiver<FirstWrite> {
        self.shared.notices.watch()
    }

    pub fn record(&self, event: Kind) -> Seq {
        self.recorder.record(event)
    }

    pub fn recorder(&self) -> &Recorder {
        &self.recorder
    }

    pub fn secrets(&self) -> &Secrets {
        self.recorder.secrets()
    }

    pub fn allows(&self, consent: Consent) -> bool {
        self.shared.settings.consent.contains(&consent)
    }

    pub fn require(&self, consent: Consent) -> Result<(), Stop> {
        self.allows(consent).then_some(()).ok_or_else(|| Stop::no_consent(consent))
    }

    pub fn forbidden(&self) -> &Forbidden {
        &self.shared.forbidden
    }

    pub fn ledger(&self) -> Ledger<'_> {
        Ledger { book: &self.shared.book, recorder: &self.recorder }
    }

    pub fn limits(&self) -> &Limits {
        &self.shared.settings.limits
    }

    pub fn scope(&self) -> &Scope {
        &self.shared.settings.scope
    }

    pub fn signer(&self) -> &Signer {
        &self.shared.settings.signer
    }

    pub(super) async fn look_up(&self, url: &Url) -> std::io::Result<Vec<std::net::IpAddr>> {
        let lookup = self.shared.settings.resolver.addresses(url);
        tokio::time::timeout(self.limits().request_time(), lookup).await?
    }

    pub(super) fn given_proxy(&self) -> Option<&Url> {
        self.shared.settings.proxy.as_ref()
    }

    /// Where a request for `url` really goes, after `--map-origin`.
    pub fn mapped(&self, url: &Url) -> Url {
        let pair = self.shared.settings.origin_map.iter().find(|(from, _)| from.origin() == url.origin());
        let moved = pair.map(|(_, to)| {
            format!("{}{}", to.origin().ascii_serialization(), &url[url::Position::BeforePath..])
        });
        moved.and_then(|moved| moved.parse().ok()).unwrap_or_else(|| url.clone())
    }
}
