//! The site as the drive read it. The drive builds one as it goes; graders rebuild the same from the trace.

mod document;
mod leads;
mod offerings;
mod passages;
mod presence;
mod quotes;
mod terms;
mod unread;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use url::Url;

use self::document::Content;
pub(crate) use self::document::Document;
pub(crate) use self::leads::is_mcp_address;
pub(crate) use self::passages::Retrieved;
pub(crate) use self::presence::Presence;
use super::{DocsSample, Exchange, Found, Look, Rendered, Seq, Sought, Trace, events_of};
use crate::formats::discovery::robots::Robots;
use crate::formats::docs::prices::Prices;
use crate::formats::docs::sketch;
use crate::formats::openapi::{Operation, Spec};
use crate::formats::page::{Link, Page};
use crate::formats::text::data;
use crate::formats::text::prose::word_count;
use crate::lexicon::topic::names_only_pricing;

#[derive(Clone, Debug, Default)]
pub(crate) struct Site {
    /// In the order of looking, which is the order of preference.
    documents: Vec<Document>,
    contents: HashMap<Seq, Arc<Content>>,
    /// By the exchange that holds the page as it was served.
    renderings: HashMap<Seq, Arc<Rendering>>,
    pub sample: Option<DocsSample>,
    /// Where the API is, if not where the spec says.
    api_base: Option<Url>,
    spec: OnceLock<Option<SpecFound>>,
}

/// The product's OpenAPI document, joined with the files that it refers to.
#[derive(Clone, Debug)]
pub(crate) struct SpecFound {
    pub spec: Arc<Spec>,
    /// The exchange that brought the root document.
    pub seq: Seq,
    pub found: Found,
}

/// A page after its scripts have run.
#[derive(Debug)]
pub(crate) struct Rendering {
    pub seq: Seq,
    pub html: String,
    pub page: Page,
}

impl Rendered {
    /// Whether the page still says next to nothing.
    pub fn is_blank(&self, url: &Url) -> bool {
        word_count(&Page::from_html(&self.html.text(), url).text) < document::SHELL_WORDS
    }

    /// Whether its scripts drew something, be it only a log-in form, and not just a word such as "Loading".
    pub fn adds_to(&self, served: &Page) -> bool {
        const FEWEST_ADDED: usize = 4;
        let drawn = Page::from_html(&self.html.text(), &served.url);
        word_count(&drawn.full_text) >= word_count(&served.full_text) + FEWEST_ADDED
    }
}

impl Site {
    pub fn of(trace: &Trace) -> Self {
        Self::default().again(trace)
    }

    /// The site of a further attempt of the same drive. What the attempts share is not parsed again.
    pub fn again(mut self, trace: &Trace) -> Self {
        self.contents.retain(|seq, _| trace.is_shared(*seq));
        self.renderings.retain(|_, rendering| trace.is_shared(rendering.seq));
        let sample = events_of!(trace, DocsSample).next().map(|(_, sample)| sample.clone());
        let mut site =
            Self { sample, contents: self.contents, renderings: self.renderings, ..Self::default() };
        for (seq, look) in events_of!(trace, Look) {
            let exchange = |seq: Option<Seq>| trace.exchange(seq?);
            site.add(seq, Look::clone(look), exchange(look.answer), exchange(look.control));
        }
        for (seq, rendered) in events_of!(trace, Rendered) {
            if site.renderings.get(&rendered.served).is_none_or(|known| known.seq != seq) {
                site.add_rendering(seq, rendered);
            }
        }
        site.api_base = events_of!(trace, ApiBase).last().map(|(_, base)| base.url.clone());
        site
    }

    pub fn move_api(&mut self, base: Url) {
        self.api_base = Some(base);
        self.spec.take();
    }

    pub fn add_rendering(&mut self, seq: Seq, rendered: &Rendered) {
        if let Some(served) = self.contents.get(&rendered.served) {
            let html = rendered.html.text().into_owned();
            let page = Page::from_html(&html, &served.exchange.request.url);
            self.renderings.insert(rendered.served, Arc::new(Rendering { seq, html, page }));
        }
    }

    pub fn rendering(&self, document: &Document) -> Option<&Rendering> {
        self.renderings.get(&document.seq()).map(Arc::as_ref)
    }

    /// The links of `document`, with those that its scripts add.
    pub fn links(&self, document: &Document) -> Vec<Link> {
        let added = self.rendering(document).map_or(&[][..], |rendering| &rendering.page.links);
        [&document.links(), added].concat()
    }

    /// Whether what the page says is unknown, because only its scripts would tell.
    pub fn is_unrendered_shell(&self, document: &Document) -> bool {
        document.is_shell() && self.rendering(document).is_none()
    }

    /// The root of the start address's origin, after redirects.
    pub fn origin(&self) -> Option<Url> {
        self.documents(Sought::Start).next()?.url().join("/").ok()
    }

    /// Every look for the Markdown of `page`.
    pub fn twins_of<'s>(&'s self, page: &'s Document) -> impl Iterator<Item = &'s Document> {
        let is_for_markdown = |look: &&Document| matches!(look.sought(), Sought::Twin | Sought::Negotiated);
        self.documents.iter().filter(is_for_markdown).filter(|look| look.look.of.as_ref() == Some(page.url()))
    }

    pub fn add(
        &mut self,
        seq: Seq,
        look: Look,
        answer: Option<&Exchange>,
        control: Option<&Exchange>,
    ) -> Document {
        let mut shared = |exchange: &Exchange| {
            self.contents
                .entry(exchange.seq)
                .or_insert_with(|| Arc::new(Content::new(exchange.clone())))
                .clone()
        };
        let (content, control) = (answer.map(&mut shared), control.map(&mut shared));
        let front = self.documents(Sought::Start).next().and_then(Document::exchange);
        let front = if look.sought == Sought::Start { front.or(answer) } else { front };
        let document = Document::new(seq, look, content, control.as_deref(), front);
        if matches!(document.sought(), Sought::Spec | Sought::SpecPart) {
            self.spec.take();
        }
        self.documents.push(document.clone());
        document
    }

    pub fn all(&self) -> &[Document] {
        &self.documents
    }

    /// Every look for one kind of thing, whatever came of it.
    pub fn documents(&self, sought: Sought) -> impl Iterator<Item = &Document> {
        self.documents.iter().filter(move |document| document.sought() == sought)
    }

    /// The first one that is present.
    pub fn first(&self, sought: Sought) -> Option<&Document> {
        self.documents(sought).find(|document| document.is_present())
    }

    /// The look at a fixed path of the start address's origin, whatever came of it.
    pub fn at(&self, path: &str) -> Option<&Document> {
        let url = self.origin()?.join(path).ok()?;
        self.documents
            .iter()
            .find(|document| document.look.url == url && document.sought() != Sought::Negotiated)
    }

    /// Every page that is present, each once.
    pub fn pages(&self) -> impl Iterator<Item = (&Document, &Page)> {
        self.readable(self.page_documents())
    }

    /// The sampled pages under the docs root.
    pub fn doc_pages(&self) -> impl Iterator<Item = (&Document, &Page)> {
        self.readable(self.documents(Sought::DocPage))
    }

    /// All that there is to search for what the docs say: their pages, the reference llms.txt and the pages
    /// of llms-full.txt.
    pub fn docs_text(&self) -> impl Iterator<Item = (&Document, &Page)> {
        self.readable(self.docs_documents()).chain(self.bundled_pages())
    }

    /// The pages, then the rest of the docs' text.
    pub fn pages_then_docs(&self) -> impl Iterator<Item = (&Document, &Page)> {
        self.readable(self.page_documents().chain(self.docs_documents())).chain(self.bundled_pages())
    }

    /// The docs' text, then the rest of the pages.
    pub fn docs_then_pages(&self) -> impl Iterator<Item = (&Document, &Page)> {
        self.readable(self.docs_documents().chain(self.page_documents())).chain(self.bundled_pages())
    }

    /// The robots.txt that governs `url`, whatever came of looking for it.
    pub fn robots_file(&self, url: &Url) -> Option<&Document> {
        self.documents(Sought::Robots).find(|file| file.look.url.origin() == url.origin())
    }

    /// The rules that govern `url`. There are none without a file.
    pub fn robots(&self, url: &Url) -> Robots {
        let file = self.robots_file(url).filter(|file| file.is_present());
        file.map(|file| Robots::parse(file.text())).unwrap_or_default()
    }

    /// The llms.txt that covers the docs: the deepest one, as it was looked for first.
    pub fn llms_txt(&self) -> Option<&Document> {
        self.first(Sought::LlmsTxt)
    }

    /// The spec that the user named, or else the fullest one found.
    pub fn spec(&self) -> Option<&SpecFound> {
        self.spec.get_or_init(|| self.join_spec()).as_ref()
    }

    /// The specs of the product's other APIs. Another edition of the same API is none of them.
    pub fn other_specs(&self) -> Vec<SpecFound> {
        let Some(main) = self.spec().filter(|main| main.found != Found::Hint) else { return Vec::new() };
        let mut known: HashSet<String> = main.spec.operations().iter().map(Operation::label).collect();
        let mut others = Vec::new();
        for (document, root) in self.documents(Sought::Spec).filter_map(|found| Some((found, found.spec()?)))
        {
            let (spec, before) = (self.with_parts(root), known.len());
            known.extend(spec.operations().iter().map(Operation::label));
            if known.len() > before && root.url() != main.spec.url() {
                others.push(SpecFound { spec, seq: document.seq(), found: document.look.found });
            }
        }
        others
    }

    /// The page that gives the prices. One in the docs comes second, and needs a price or the title "Pricing".
    pub fn pricing_page(&self) -> Option<(&Document, &Page)> {
        let pages = self.documents(Sought::Pricing).filter_map(|document| Some((document, document.page()?)));
        let is_doc_page =
            |document: &Document| self.documents(Sought::DocPage).any(|page| page.url() == document.url());
        let is_about_prices = |(document, page): &(&Document, &Page)| {
            !is_doc_page(document)
                || (page.code.is_empty() && names_only_pricing(page.heading()))
                || Prices::read(&page.text).price.is_some()
        };
        pages.filter(is_about_prices).min_by_key(|(document, _)| is_doc_page(document))
    }

    /// A document that is meant as the spec and does not parse, with the parser's complaint.
    pub fn broken_spec(&self) -> Option<(&Document, String)> {
        self.documents(Sought::Spec).find_map(|document| Some((document, document.spec_syntax_error()?)))
    }

    /// The spec, or else a sketch of the API from the calls that the docs show.
    pub fn api(&self) -> Option<SpecFound> {
        self.spec().cloned().or_else(|| {
            let texts = || self.docs_then_pages();
            let spec = sketch::from_docs(&self.origin()?, texts().map(|(_, page)| page))?;
            let (shown_by, _) = texts().find(|(_, page)| !page.code.is_empty()).or(texts().next())?;
            Some(SpecFound { spec: Arc::new(spec), seq: shown_by.seq(), found: Found::Link })
        })
    }

    /// What a page says: after its scripts, where they were run.
    pub fn text_of<'s>(&'s self, document: &'s Document) -> Option<&'s Page> {
        self.rendering(document).map(|rendering| &rendering.page).or(document.page())
    }

    fn join_spec(&self) -> Option<SpecFound> {
        let specs: Vec<_> =
            self.documents(Sought::Spec).filter_map(|found| Some((found, found.spec()?))).collect();
        let (document, root) = specs.into_iter().rev().max_by_key(|(document, spec)| {
            (document.look.found == Found::Hint, spec.operations().len(), spec.version())
        })?;
        let spec = self.with_parts(root);
        let spec = self.api_base.clone().map_or_else(|| spec.clone(), |base| Arc::new(spec.served_at(base)));
        Some(SpecFound { spec, seq: document.seq(), found: document.look.found })
    }

    fn with_parts(&self, root: &Arc<Spec>) -> Arc<Spec> {
        let parts: Vec<_> = self
            .documents(Sought::SpecPart)
            .filter(|part| part.is_present() && part.look.of.as_ref() == Some(root.url()))
            .filter_map(|part| Some((part.look.url.clone(), data::parse(part.text()).ok()?)))
            .collect();
        if parts.is_empty() { root.clone() } else { Arc::new(root.with_documents(parts)) }
    }

    fn page_documents(&self) -> impl Iterator<Item = &Document> {
        self.documents.iter().filter(|document| document.sought().is_page())
    }

    fn docs_documents(&self) -> impl Iterator<Item = &Document> {
        let kinds = [Sought::DocPage, Sought::Reference, Sought::LlmsTxt];
        kinds.into_iter().flat_map(|sought| self.documents(sought))
    }

    /// Each document once, with its page: the rendered one, where the served one is only a shell.
    fn readable<'s>(
        &'s self,
        documents: impl Iterator<Item = &'s Document>,
    ) -> impl Iterator<Item = (&'s Document, &'s Page)> {
        let mut seen = HashSet::new();
        let pages = documents.filter_map(|document| {
            let rendered = if document.is_shell() { self.rendering(document) } else { None };
            Some((document, rendered.map(|rendering| &rendering.page).or(document.page())?))
        });
        pages.filter(move |(document, _)| seen.insert(document.url()))
    }
}
