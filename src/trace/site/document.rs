//! One look with its answer, decoded and parsed at most once.

use std::sync::{Arc, OnceLock};

use foldhash::HashSet;
use serde_json::Value;
use url::Url;

use super::presence::{self, Presence};
use crate::formats::answer::link_header;
use crate::formats::discovery::sitemap::Sitemap;
use crate::formats::discovery::{dns, llms};
use crate::formats::docs::viewer;
use crate::formats::openapi::Spec;
use crate::formats::page::{self, Link, Page};
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::{runs, word_count};
use crate::formats::text::{data, decode, pdf};
use crate::trace::{Cause, Exchange, Look, Seq, Sought, Stop};

/// A page with fewer words than this before its scripts run may be hiding its content.
pub(super) const SHELL_WORDS: usize = 30;

/// An answer, shared by all the looks that it served.
#[derive(Debug)]
pub(crate) struct Content {
    pub exchange: Exchange,
    text: OnceLock<String>,
    page: OnceLock<Page>,
    bundled_pages: OnceLock<Vec<Page>>,
    spec: OnceLock<Option<Arc<Spec>>>,
    is_shell: OnceLock<bool>,
    is_viewer: OnceLock<bool>,
}

/// Cheap to clone.
#[derive(Clone, Debug)]
pub(crate) struct Document {
    pub look: Arc<Look>,
    look_seq: Seq,
    content: Option<Arc<Content>>,
    presence: Presence,
}

impl Content {
    pub fn new(exchange: Exchange) -> Self {
        Self {
            exchange,
            text: OnceLock::new(),
            page: OnceLock::new(),
            bundled_pages: OnceLock::new(),
            spec: OnceLock::new(),
            is_shell: OnceLock::new(),
            is_viewer: OnceLock::new(),
        }
    }

    pub fn text(&self) -> &str {
        self.text.get_or_init(|| {
            let response = self.exchange.response.as_ref();
            let content_type = self.exchange.header("content-type");
            response.map(|response| decode::text(response.body.bytes(), content_type)).unwrap_or_default()
        })
    }

    pub fn page(&self) -> &Page {
        let url = &self.exchange.request.url;
        self.page.get_or_init(|| match self.pdf() {
            Some(bytes) => Page::from_text(pdf::text(bytes).unwrap_or_default(), url),
            None => Page::parse(self.text(), self.exchange.header("content-type"), url),
        })
    }

    fn pdf(&self) -> Option<&[u8]> {
        let bytes = self.exchange.response.as_ref()?.body.bytes();
        pdf::is_pdf(bytes).then_some(bytes)
    }

    /// Whether the body is HTML. The label counts only for a body that starts with a tag.
    pub fn is_html(&self) -> bool {
        let is_labelled = self.exchange.media_type().is_some_and(|kind| kind == "text/html");
        let is_other_markup = || pattern!(r"^\s*<(\?xml|urlset|sitemapindex)").is_match(self.text());
        page::is_html(self.text())
            || (is_labelled && self.text().trim_start().starts_with('<') && !is_other_markup())
    }

    /// Whether it is a page that says next to nothing until its scripts have run.
    pub fn is_shell(&self) -> bool {
        *self.is_shell.get_or_init(|| self.is_html() && says_little_without_scripts(self.page()))
    }

    /// Why a JSON or YAML body cannot be read, if the reason is a limit of roadtest's.
    pub fn over_limit(&self) -> Option<Stop> {
        if self.is_html() || self.spec().is_some() {
            return None;
        }
        let limit = data::parse(self.text()).err()?.limit()?;
        Some(Stop::new(
            Cause::OverLimit,
            format!("{} was not read: {limit}.", self.exchange.request.url.path()),
        ))
    }

    fn spec(&self) -> Option<&Arc<Spec>> {
        let read = |text: &str| Spec::new(self.exchange.request.url.clone(), data::parse(text).ok()?);
        let find = || match self.text() {
            html if self.is_html() => read(&viewer::inline_spec(html)?),
            text => read(text).or_else(|| read(&viewer::spec_in_script(text)?)),
        };
        self.spec.get_or_init(|| find().map(Arc::new)).as_ref()
    }
}

impl Document {
    /// `front` is the answer to the start address, which tells a locked file from a locked-out drive.
    pub(super) fn new(
        look_seq: Seq,
        look: Look,
        content: Option<Arc<Content>>,
        control: Option<&Content>,
        front: Option<&Exchange>,
    ) -> Self {
        let presence = presence::classify(&look, content.as_deref(), control, front);
        Self { look: Arc::new(look), look_seq, content, presence }
    }

    /// The event to cite: the answer, or the look if nothing was sent.
    pub fn seq(&self) -> Seq {
        self.look.answer.unwrap_or(self.look_seq)
    }

    pub fn sought(&self) -> Sought {
        self.look.sought
    }

    /// The address that answered, after redirects.
    pub fn url(&self) -> &Url {
        self.exchange().map_or(&self.look.url, |exchange| &exchange.request.url)
    }

    /// The path that was asked for, for summaries.
    pub fn path(&self) -> &str {
        self.look.url.path()
    }

    pub fn exchange(&self) -> Option<&Exchange> {
        Some(&self.content.as_ref()?.exchange)
    }

    pub fn presence(&self) -> &Presence {
        &self.presence
    }

    pub fn is_present(&self) -> bool {
        self.presence == Presence::Present
    }

    /// Why this look says nothing about whether the document exists.
    pub fn doubt(&self) -> Option<Stop> {
        match &self.presence {
            Presence::Disallowed(stop) | Presence::Unavailable(stop) => Some(stop.clone()),
            Presence::Challenged(by) => {
                let stop = Stop::new(Cause::Blocked, format!("{} was refused by {by}.", self.path()));
                Some(
                    stop.with_remedy("Let roadtest through the bot rules, or give `access` in a drive file."),
                )
            }
            Presence::Present | Presence::Absent | Presence::Soft404 | Presence::Protected => None,
        }
    }

    /// Whether a spec was refused for want of a credential. A guess that names none may be any guarded route.
    pub fn is_locked_spec(&self) -> bool {
        let names_one = pattern!(r"open-?api|swagger|api-?docs|schema|\bspec\b").is_match(self.path());
        self.presence == Presence::Protected && (self.look.is_named() || names_one)
    }

    /// Whether the address lies where the drive may not go, which says nothing against the product.
    pub fn is_out_of_scope(&self) -> bool {
        self.doubt().is_some_and(|stop| stop.cause == Cause::OutOfScope)
    }

    /// What came of the look, as a clause: `/llms.txt answered 404`.
    pub fn outcome(&self) -> String {
        let (path, status) = (self.path(), self.exchange().and_then(Exchange::status).unwrap_or_default());
        match &self.presence {
            Presence::Soft404 if self.is_html() => {
                format!("{path} answered {status} with an HTML page instead")
            }
            Presence::Soft404 => format!("{path} answered {status} with a stand-in for a missing file"),
            Presence::Present | Presence::Absent | Presence::Protected => format!("{path} answered {status}"),
            _ => self.doubt().map(|stop| stop.reason.trim_end_matches('.').to_owned()).unwrap_or_default(),
        }
    }

    /// The decoded body, whatever the status.
    pub fn text(&self) -> &str {
        self.content.as_deref().map_or("", Content::text)
    }

    pub fn is_html(&self) -> bool {
        self.content.as_deref().is_some_and(Content::is_html)
    }

    pub fn is_pdf(&self) -> bool {
        self.present().and_then(Content::pdf).is_some()
    }

    /// The pages that it is made of, if it is an llms-full.txt.
    pub(super) fn bundled_pages(&self) -> &[Page] {
        let split = || llms::bundled_pages(self.text(), self.url());
        self.present().map_or(&[], |content| content.bundled_pages.get_or_init(split))
    }

    pub fn is_shell(&self) -> bool {
        self.present().is_some_and(Content::is_shell)
    }

    /// Whether it is a shell that has no links for people either.
    pub fn hides_its_links(&self) -> bool {
        self.is_shell()
            && self
                .page()
                .is_some_and(|page| page.links.iter().filter(|link| !link.text.is_empty()).count() < 2)
    }

    /// Whether it is a page that draws an OpenAPI document with scripts.
    pub fn is_viewer(&self) -> bool {
        let loads_one = |page: &Page| {
            viewer::start_up_scripts(&page.scripts).next().is_some()
                || viewer::is_among(&page.scripts)
                || !viewer::spec_addresses(self.text(), self.url()).is_empty()
        };
        let is_one = || self.is_html() && (self.spec().is_some() || self.page().is_some_and(loads_one));
        self.present().is_some_and(|content| *content.is_viewer.get_or_init(is_one))
    }

    /// The body as a page, if the document is present and is not data.
    pub fn page(&self) -> Option<&Page> {
        self.present().filter(|content| content.exchange.json().is_none()).map(Content::page)
    }

    /// The body as JSON, if the document is present.
    pub fn json(&self) -> Option<&Value> {
        self.present()?.exchange.json()
    }

    /// The OpenAPI document that it is, or holds inline.
    pub fn spec(&self) -> Option<&Arc<Spec>> {
        self.present()?.spec()
    }

    /// Why a body that calls itself an OpenAPI document does not parse.
    pub fn spec_syntax_error(&self) -> Option<String> {
        let declaration = pattern!(r#"(?m)(^|[{,]\s*)["']?(openapi|swagger)["']?\s*:\s*["']?[23]\.\d"#);
        let is_meant_as_one = pattern!(r#"^\s*(\{|#|---|%YAML|["']?[\w-]+["']?:)"#).is_match(self.text())
            && declaration.is_match(self.text());
        let content = self.present().filter(|content| is_meant_as_one && content.spec().is_none())?;
        Some(data::parse(content.text()).err()?.to_string())
    }

    pub fn dns_answer(&self) -> Option<dns::Answer> {
        dns::Answer::parse(self.present()?.exchange.response.as_ref()?.body.bytes())
    }

    pub fn sitemap(&self) -> Option<Sitemap> {
        Sitemap::parse(self.present()?.text(), self.url())
    }

    /// The links of its `Link` headers.
    pub fn header_links(&self) -> Vec<Link> {
        let response = self.exchange().and_then(|exchange| exchange.response.as_ref());
        response.map(|response| link_header::links(&response.headers, self.url())).unwrap_or_default()
    }

    /// The links of its headers and its body. In JSON, a member that holds an address is one.
    pub fn links(&self) -> Vec<Link> {
        const MOST_MEMBERS: usize = 500;
        let mut links = self.header_links();
        links.extend(self.page().into_iter().flat_map(|page| page.links.clone()));
        let members = self.json().into_iter().flat_map(data::walk).take(MOST_MEMBERS);
        links.extend(members.filter_map(|(pointer, value)| {
            let address = value.as_str().filter(|text| text.starts_with('/') || text.starts_with("http"))?;
            let label = pointer.trim_end_matches("/href").rsplit('/').next();
            Some(Link::described(page::resolve(self.url(), address)?, label, None, None))
        }));
        links
    }

    /// Whether this is Markdown that holds most of the main text of `original`.
    pub fn mirrors(&self, original: &Page) -> bool {
        let Some(twin) = self.page().filter(|twin| twin.is_markdown) else { return false };
        let texts = [&original.text, &twin.full_text].map(|text| text.to_lowercase());
        let [wanted, held] = texts.each_ref().map(|text| word_pairs(text));
        // Text that only scripts bring cannot be compared.
        !held.is_empty()
            && (wanted.intersection(&held).count() * 2 > wanted.len()
                || says_little_without_scripts(original))
    }

    fn present(&self) -> Option<&Content> {
        if self.is_present() { self.content.as_deref() } else { None }
    }
}

fn says_little_without_scripts(page: &Page) -> bool {
    page.is_scripted && word_count(&page.text) < SHELL_WORDS
}

/// Neighbouring words, which tell two pages apart even where they share a vocabulary.
fn word_pairs(text: &str) -> HashSet<(&str, &str)> {
    const BYTES_A_WORD: usize = 8;
    let mut pairs = HashSet::with_capacity_and_hasher(text.len() / BYTES_A_WORD, Default::default());
    for line in text.lines() {
        let mut words = runs(line).peekable();
        while let Some(word) = words.next() {
            pairs.insert((word, words.peek().copied().unwrap_or_default()));
        }
    }
    pairs
}
