//! The site and its docs, and when something missing from them counts as missing.

use super::{Absence, Views};
use crate::formats::page::Page;
use crate::formats::text::pattern::{Pattern, pattern};
use crate::formats::text::prose::quote;
use crate::grade::{Clause, Finding, listed};
use crate::lexicon::topic::{self, Topic};
use crate::trace::{Cause, Document, Presence, Seq, Site, Sought, Stop};

/// Docs that the drive could read.
pub(crate) struct Docs<'v> {
    pub site: &'v Site,
    /// The sampled pages and the API reference.
    pub pages: Vec<(&'v Document, &'v Page)>,
    /// The pages and both llms files.
    pub texts: Vec<(&'v Document, &'v Page)>,
    /// Why pages that need scripts were not rendered.
    pub unrendered: Stop,
    /// Why a page or an index of them did not come.
    pub lost: Option<Stop>,
}

/// Words of the docs, and the event that holds them.
pub(crate) struct Passage {
    pub seq: Seq,
    pub path: String,
    pub text: String,
}

impl Views<'_> {
    /// Grades the docs with `grade`. A product that is shown to have none fails.
    pub fn with_docs(&self, grade: impl FnOnce(&Docs<'_>) -> Finding) -> Finding {
        self.grade_docs(Self::no_docs, grade)
    }

    /// The same for a rule on what agents can find, which fails when a fair search finds no docs.
    pub fn with_findable_docs(&self, grade: impl FnOnce(&Docs<'_>) -> Finding) -> Finding {
        self.grade_docs(Self::no_docs_found, grade)
    }

    fn grade_docs(
        &self,
        absence: fn(&Self) -> Result<Absence, Stop>,
        grade: impl FnOnce(&Docs<'_>) -> Finding,
    ) -> Finding {
        match self.docs() {
            Some(docs) => grade(&docs).unless_tipped(|| docs.lost.clone()),
            None => absence(self)
                .map(|none| none.fail("No docs are linked from the start page or at a usual address."))
                .into(),
        }
    }

    /// `None` if no page of them was read.
    pub(super) fn docs(&self) -> Option<Docs<'_>> {
        let site = self.site();
        let texts: Vec<_> = site.docs_text().collect();
        let pages: Vec<_> =
            texts.iter().copied().filter(|(document, _)| document.sought().is_page()).collect();
        (!pages.is_empty()).then(|| Docs {
            site,
            pages,
            texts,
            unrendered: self.unrendered("The docs show their text"),
            lost: self.lost_docs(),
        })
    }

    pub(super) fn docs_doubt(&self) -> Option<Stop> {
        docs_doubt(self.site())
    }

    /// Why the links of the site are unknown, so that not finding a page proves nothing.
    pub fn site_doubt(&self) -> Option<Stop> {
        let Some(start) = self.site().documents(Sought::Start).next() else {
            return Some(self.why_not("FIND-01", "The drive did not read the site."));
        };
        let needs_script = start.hides_its_links() && self.site().rendering(start).is_none();
        start.doubt().or_else(|| needs_script.then(|| self.unrendered("The start page shows its links")))
    }

    /// Why what a page `shows` only with scripts is unknown.
    fn unrendered(&self, shows: &str) -> Stop {
        let stop =
            self.skipped("DOCS-08").unwrap_or_else(|| Stop::new(Cause::NoBrowser, "No page was rendered."));
        Stop { reason: format!("{shows} only with scripts. {}", stop.reason), ..stop }
    }
}

/// Why docs that the site names could not be read.
fn docs_doubt(site: &Site) -> Option<Stop> {
    let named = site
        .documents(Sought::DocPage)
        .next()
        .or_else(|| site.documents(Sought::Reference).find(|page| page.look.is_named()));
    let guessed = || {
        site.documents(Sought::DocsEntry)
            .find(|page| matches!(page.presence(), Presence::Disallowed(_) | Presence::Challenged(_)))
    };
    let entry = named.or_else(guessed)?;
    let locked = || {
        let stop = Stop::new(Cause::NoCredential, format!("The docs at {} want a credential.", entry.path()));
        stop.with_remedy("Give `access` for their host in a drive file.")
    };
    entry.doubt().or_else(|| (*entry.presence() == Presence::Protected).then(locked))
}

impl<'v> Docs<'v> {
    /// The pages whose title or address names `topic`.
    pub fn on(&self, topic: Topic) -> impl Iterator<Item = (&'v Document, &'v Page)> {
        self.pages.iter().copied().filter(move |(_, page)| topic.fits(page.heading(), &page.url))
    }

    /// The first sentence that matches, from the pages on `topic` if they have one.
    pub fn find(&self, topic: Topic, pattern: &Pattern) -> Option<Passage> {
        let mut texts = self.on(topic).chain(self.texts.iter().copied());
        texts.find_map(|(document, page)| Some(Passage::new(document, quote(&page.text, pattern)?)))
    }

    /// Met with its passage; without one, unmet only if all the docs were read.
    pub fn clause(&self, text: &str, passage: Option<Passage>) -> Clause {
        passage.map_or_else(|| Clause::missing(text, self.absence()), |passage| passage.clause(text))
    }

    /// A fail for something that the docs lack, unless it may be in what was not read.
    pub fn missing(&self, summary: impl Into<String>) -> Finding {
        self.absence().map(|absence| absence.fail(summary)).into()
    }

    /// The events to cite for a search that found nothing.
    pub fn searched(&self) -> Vec<Seq> {
        const MOST_CITED: usize = 10;
        self.texts.iter().take(MOST_CITED).map(|(document, _)| document.seq()).collect()
    }

    /// Why words that were not found may be there all the same.
    pub fn gap(&self) -> Option<Stop> {
        self.illegible().or_else(|| self.unread())
    }

    /// The pages of the HTTP API's reference, without those that only list the others.
    pub fn reference_pages(&self) -> Vec<(&'v Document, &'v Page)> {
        let describes_calls = |page: &Page| {
            pattern!(r"\b(?-i:GET|POST|PUT|PATCH|DELETE)[\s|]*(/|https?://)|\bcurl\s").is_match(&page.text)
        };
        let is_reference = |(document, page): &(&Document, &Page)| {
            let is_so_called =
                document.sought() == Sought::Reference || topic::is_reference(page.heading(), &page.url);
            document.is_viewer() || (is_so_called && describes_calls(page))
        };
        self.pages.iter().copied().filter(is_reference).collect()
    }

    /// Why the docs proper could not be read, though a reference could.
    pub fn out_of_reach(&self) -> Option<Stop> {
        docs_doubt(self.site)
    }

    /// Why the rules cannot read the pages that were fetched.
    pub fn illegible(&self) -> Option<Stop> {
        let foreign = self.pages.iter().filter(|(_, page)| !page.is_english()).count();
        self.hidden().or((foreign * 2 > self.pages.len()).then(not_english))
    }

    /// Why the rules cannot read one page.
    pub fn illegible_page(&self, document: &Document, page: &Page) -> Option<Stop> {
        self.site
            .is_unrendered_shell(document)
            .then(|| self.unrendered.clone())
            .or((!page.is_english()).then(not_english))
    }

    /// Why a name that was not found may be there all the same, in whatever language.
    pub fn unseen(&self) -> Option<Stop> {
        self.hidden().or_else(|| self.unread())
    }

    fn hidden(&self) -> Option<Stop> {
        let shells = self.pages.iter().filter(|(page, _)| self.site.is_unrendered_shell(page)).count();
        let needs_scripts = shells * 2 > self.pages.len() && self.site.first(Sought::LlmsFull).is_none();
        self.out_of_reach().or(needs_scripts.then(|| self.unrendered.clone()))
    }

    /// Why some pages were not read.
    pub fn unread(&self) -> Option<Stop> {
        self.lost.clone().or_else(|| self.site.unread_docs())
    }
}

fn not_english() -> Stop {
    Stop::stuck("The docs are not in English, and the rules read only English.")
        .with_remedy("Name an English edition with --docs.")
}

impl Passage {
    pub fn new(document: &Document, text: String) -> Self {
        Self { seq: document.seq(), path: document.url().path().to_owned(), text }
    }

    /// A clause that this passage meets.
    pub fn clause(self, text: &str) -> Clause {
        Clause::new(text, true, [self.seq]).detail(format!("{}: \"{}\"", self.path, self.text))
    }
}

/// What a present document shows, or what it lacks. Either follows the document's path in a sentence.
pub(crate) type Reading = Result<String, String>;

/// Passes if one of the looks found a document that `read` accepts. Fails only if every look settled the matter.
pub(crate) fn any_of<'s>(
    views: &Views<'_>,
    looks: impl IntoIterator<Item = &'s Document>,
    read: impl Fn(&Document) -> Reading,
) -> Finding {
    let looks: Vec<&Document> = looks.into_iter().collect();
    let mut outcomes = Vec::new();
    for look in &looks {
        match look.is_present().then(|| read(look)) {
            Some(Ok(shown)) => return Finding::pass(format!("{} {shown}.", look.path()), [look.seq()]),
            Some(Err(lack)) => outcomes.push(format!("{} {lack}", look.path())),
            None => outcomes.push(look.outcome()),
        }
    }
    views.absent_at(looks).map(|absence| absence.fail(format!("{}.", listed(&outcomes)))).into()
}
