//! Looks for documents as a polite crawler: robots.txt first, and a made-up address to compare each answer with.

use std::collections::HashMap;
use std::sync::Arc;

use futures::future::{OptionFuture, join, join_all};
use url::Url;

use super::render::Renderer;
use crate::drive::Session;
use crate::formats::discovery::dns;
use crate::formats::discovery::robots::{AGENT_TOKEN, Robots};
use crate::formats::text::pattern::pattern;
use crate::lexicon::effect::path_acts;
use crate::lexicon::site_links::{self, is_generated, named_root};
use crate::trace::{
    Cause, Document, Exchange, Failure, FailureKind, Found, Kind, Look, Presence, Purpose, Site, Sought, Stop,
};
use crate::wire::{ACCEPT_DATA, ACCEPT_PAGE, Call, Reach};

const START_OF_A_FILE: usize = 16 << 10;
const MADE_UP_NAME: &str = "roadtest-no-such-page";

pub(crate) struct Reader {
    pub(super) session: Session,
    pub site: Site,
    pub(super) renderer: Renderer,
    /// Each origin's rules, or why they are unknown.
    rules: HashMap<url::Origin, Result<Arc<Robots>, Stop>>,
}

/// A look that has been made and not yet recorded.
struct Fetched {
    look: Look,
    answer: Option<Exchange>,
    control: Option<Exchange>,
}

impl Reader {
    /// Reads on from what discovery has found. What it adds is in the trace, but not in the session.
    pub fn new(session: &Session) -> Self {
        let site = Site::clone(&session.site());
        Self { session: session.clone(), site, renderer: Renderer::default(), rules: HashMap::new() }
    }

    pub async fn look(&mut self, look: Look) -> Document {
        let look = self.prepare(look).await;
        let fetched = self.fetch(look).await;
        self.record(fetched)
    }

    /// Makes the looks side by side and records them in the order given, so that every drive reads alike.
    /// One that was made before is not made again.
    pub async fn look_all(&mut self, looks: Vec<Look>) -> Vec<Document> {
        let mut new: Vec<Look> = Vec::new();
        for look in looks {
            let look = self.prepare(look).await;
            let is_same = |other: &Look| {
                (other.sought, &other.url, &other.of) == (look.sought, &look.url, &look.of)
                    && (other.found == look.found || other.found == Found::Link)
            };
            if !new.iter().any(is_same) && !self.site.all().iter().any(|made| is_same(&made.look)) {
                new.push(look);
            }
        }
        let fetched = join_all(new.into_iter().map(|look| self.fetch(look))).await;
        fetched.into_iter().map(|fetched| self.record(fetched)).collect()
    }

    /// Makes the looks one by one until a document is present.
    pub async fn look_until_present(&mut self, looks: Vec<Look>) -> Option<Document> {
        for look in looks {
            if let Some(document) = self.look_all(vec![look]).await.pop().filter(Document::is_present) {
                return Some(document);
            }
        }
        None
    }

    /// Sends the requests of looks that are to come side by side, so that each then finds its answer waiting.
    /// Those on an origin whose robots.txt is still unread wait for their turn.
    pub async fn prefetch(&self, looks: impl IntoIterator<Item = Look>) {
        let has_rules = |look: &Look| self.rules.contains_key(&self.session.gate.mapped(&look.url).origin());
        join_all(looks.into_iter().filter(has_rules).map(|look| self.fetch(look))).await;
    }

    /// Whether `url` belongs to the product.
    pub fn is_own(&self, url: &Url) -> bool {
        self.session.gate.scope().holds(&self.session.gate.mapped(url))
    }

    /// Whether `url` is in a folder or on a host that holds nothing but docs.
    pub(super) fn is_in_docs(&self, url: &Url) -> bool {
        let url = self.session.gate.mapped(url);
        let is_docs_site = || self.site.first(Sought::DocPage).is_some_and(|page| is_generated(page.text()));
        let is_under =
            |root: &Url| url.as_str().starts_with(root.as_str()) && (root.path() != "/" || is_docs_site());
        site_links::is_in_reference(&url)
            || named_root(&url).is_some()
            || self.site.sample.as_ref().is_some_and(|docs| is_under(&docs.root))
    }

    /// Whether opening a linked address may do something. Docs and text files are named after what they explain,
    /// and the sign-up and log-in pages after their forms.
    fn may_act(&self, look: &Look) -> bool {
        let is_page = look.sought.is_page() || matches!(look.sought, Sought::LlmsLink | Sought::Twin);
        if look.found != Found::Link || !is_page || matches!(look.sought, Sought::SignUp | Sought::LogIn) {
            return false;
        }
        let path = look.url.path();
        let is_text = pattern!(r"\.(mdx?|txt|pdf)$").is_match(path);

        let is_named_for_act =
            site_links::ends_something(path) || (!self.is_in_docs(&look.url) && path_acts(path));
        !is_text && (is_named_for_act || look.url.query().is_some_and(path_acts))
    }

    /// Moves the look to the origin that stands in for its own, and learns that origin's rules.
    async fn prepare(&mut self, mut look: Look) -> Look {
        // A spec finds its parts under the addresses that it wrote.
        let url = self.session.gate.mapped(&look.url);
        if look.sought != Sought::SpecPart {
            look.url = url.clone();
        }
        let is_reachable = self.session.gate.scope().admit_name(&url, Reach::Linked).is_ok();
        if is_reachable && reach(&look) == Reach::Linked && !self.rules.contains_key(&url.origin()) {
            let rules = self.read_rules(&url).await;
            self.rules.insert(url.origin(), rules.map(Arc::new));
        }
        look
    }

    async fn read_rules(&mut self, url: &Url) -> Result<Robots, Stop> {
        if self.site.robots_file(url).is_none() {
            let address = url.join("/robots.txt").map_err(Stop::internal)?;
            let fetched = self.fetch(Look::new(Sought::Robots, address, Found::WellKnown)).await;
            self.record(fetched);
        }
        // RFC 9309: a server or network error closes the whole site. A host that cannot be connected to at all is
        // left to say so itself.
        let file =
            self.site.robots_file(url).filter(|file| matches!(file.presence(), Presence::Unavailable(_)));
        let answer = file.and_then(Document::exchange);
        if let Some(Failure { kind: FailureKind::Timeout | FailureKind::Dropped, message }) =
            answer.and_then(|answer| answer.failure.as_ref())
        {
            let reason =
                format!("robots.txt could not be read ({message}), so the drive did not crawl the site.");
            return Err(Stop::new(Cause::Unavailable, reason)
                .with_remedy("Drive again when robots.txt answers, or as the owner pass --ignore-robots."));
        }
        match answer.and_then(Exchange::status) {
            Some(status @ 500..) => {
                let reason = format!("robots.txt answered {status}, which tells crawlers to stay away.");
                Err(Stop::new(Cause::Blocked, reason)
                    .with_remedy("Mend robots.txt, or as the owner pass --ignore-robots."))
            }
            _ => Ok(self.site.robots(url)),
        }
    }

    fn permission(&self, look: &Look, url: &Url) -> Result<(), Stop> {
        if self.may_act(look) {
            let reason = format!("{} was not opened, since its address says that it acts.", look.url.path());
            return Err(Stop::new(Cause::Unsafe, reason).with_remedy("Open it yourself, if that is safe."));
        }
        // An address that the user gave is not one that we crawled to.
        if self.session.drive.ignore_robots || look.found == Found::Hint || reach(look) == Reach::Service {
            return Ok(());
        }
        match self.rules.get(&self.session.gate.mapped(url).origin()) {
            Some(Err(stop)) => Err(stop.clone()),
            Some(Ok(rules)) => obey(rules, url),
            None => Ok(()),
        }
    }

    /// Keeps a link's redirects within the rules that have been read.
    fn obeying_rules(&self, call: Call) -> Call {
        let known =
            self.rules.iter().filter_map(|(origin, rules)| Some((origin.clone(), rules.clone().ok()?)));
        let known: HashMap<url::Origin, Arc<Robots>> = known.collect();
        call.checking_redirects(move |url| known.get(&url.origin()).map_or(Ok(()), |rules| obey(rules, url)))
    }

    async fn fetch(&self, mut look: Look) -> Fetched {
        let has_control = reach(&look) == Reach::Linked
            && !matches!(look.sought, Sought::Start | Sought::Home | Sought::Robots | Sought::Paywall);
        let made_up = if has_control { made_up_beside(&look.url) } else { None };
        let control = async || self.get(&look, made_up.as_ref()?, Purpose::MadeUpPath).await.ok();
        // A published address is most likely there, so its control need not wait for the answer.
        let is_likely = look.is_named() && self.permission(&look, &look.url).is_ok();
        let early = OptionFuture::from(is_likely.then(&control));
        let (answer, _) = join(self.get(&look, &look.url, Purpose::Document), early).await;
        let needs_control =
            answer.as_ref().is_ok_and(|answer| matches!(answer.status(), Some(200..300 | 401 | 403)));
        let control = if needs_control { control().await } else { None };
        look.withheld = answer.as_ref().err().cloned();
        Fetched { look, answer: answer.ok(), control }
    }

    async fn get(&self, look: &Look, url: &Url, purpose: Purpose) -> Result<Exchange, Stop> {
        self.permission(look, url)?;
        let found = if purpose == Purpose::Document { look.found } else { Found::Guess };
        let mut call =
            Call::get(url.clone(), purpose).accept(accept(look.sought)).found(found).reach(reach(look));
        if found == Found::Link && !self.session.drive.ignore_robots && reach(look) != Reach::Service {
            call = self.obeying_rules(call);
        }
        if look.sought == Sought::LlmsLink {
            // A download only has to answer.
            call = call.until(|body| {
                body.len() > START_OF_A_FILE
                    && str::from_utf8(&body[..START_OF_A_FILE]).is_err_and(|it| it.error_len().is_some())
            });
        }
        let is_large =
            matches!(look.sought, Sought::Spec | Sought::SpecPart | Sought::LlmsFull | Sought::Sitemap);
        self.session.gate.fetch(if is_large { call.large() } else { call }).await
    }

    fn record(&mut self, Fetched { mut look, answer, control }: Fetched) -> Document {
        look.answer = answer.as_ref().map(|exchange| exchange.seq);
        look.control = control.as_ref().map(|exchange| exchange.seq);
        let seq = self.session.gate.record(Kind::Look(Box::new(look.clone())));
        self.site.add(seq, look, answer.as_ref(), control.as_ref())
    }
}

fn obey(rules: &Robots, url: &Url) -> Result<(), Stop> {
    if rules.allows(AGENT_TOKEN, url) {
        return Ok(());
    }
    let stop = Stop::new(Cause::Blocked, format!("robots.txt disallows {}.", url.path()));
    Err(stop.with_remedy("Allow it in robots.txt, or as the owner pass --ignore-robots."))
}

fn reach(look: &Look) -> Reach {
    if matches!(look.sought, Sought::Registry | Sought::Dns) { Reach::Service } else { Reach::Linked }
}

fn accept(sought: Sought) -> &'static str {
    match sought {
        Sought::Negotiated => "text/markdown",
        Sought::ApiCatalog => "application/linkset+json, application/json;q=0.9",
        Sought::Dns => dns::MEDIA_TYPE,
        Sought::LlmsLink | Sought::Twin | Sought::Asked => ACCEPT_PAGE,
        _ if sought.is_page() => ACCEPT_PAGE,
        Sought::Robots | Sought::Sitemap | Sought::LlmsTxt | Sought::LlmsFull => "*/*",
        _ => ACCEPT_DATA,
    }
}

/// An address that cannot exist, in the same top folder and with the same extension: catch-alls go by both.
fn made_up_beside(url: &Url) -> Option<Url> {
    let segments: Vec<&str> = url.path_segments()?.filter(|segment| !segment.is_empty()).collect();
    let folder = if segments.len() > 1 { format!("/{}", segments[0]) } else { String::new() };
    let extensions = [".md", ".txt", ".json", ".yaml", ".html"];
    let extension =
        extensions.into_iter().find(|extension| url.path().ends_with(extension)).unwrap_or_default();
    url.join(&format!("{folder}/{MADE_UP_NAME}{extension}")).ok()
}
