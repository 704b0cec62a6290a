//! Renders a page in Chromium, when what its scripts add could change a verdict.

use url::Url;

use super::Reader;
use crate::drive::{Session, surface};
use crate::formats::docs::assistant;
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::word_count;
use crate::trace::{Body, Cause, Document, Kind, Rendered, Stop};
use crate::wire::Reach;
use crate::wire::browser::Browser;

/// Rendering takes about a second a page, and a few pages show how a site is built.
const MOST_RENDERED: usize = 8;

/// A browser that is started when the first page needs it.
#[derive(Default)]
pub(super) struct Renderer {
    browser: Option<Browser>,
    tried: usize,
}

impl Reader {
    /// Renders those of `pages` that say next to nothing without scripts.
    pub(super) async fn render_shells(&mut self, pages: &[Document]) {
        for page in pages {
            if self.renderer.tried < MOST_RENDERED
                && self.site.is_unrendered_shell(page)
                && let Err(stop) = self.render(page).await
            {
                // What kept one page from rendering will keep the next too.
                self.renderer.tried = MOST_RENDERED;
                self.session.skip(&["DOCS-08"], stop);
            }
        }
    }

    /// Renders a page that the drive cannot do without, however many came before it.
    pub(super) async fn render_shell(&mut self, page: &Document) {
        if self.site.is_unrendered_shell(page)
            && let Err(stop) = self.render(page).await
        {
            tracing::debug!("{} was not rendered: {stop}", page.url());
        }
    }

    async fn render(&mut self, page: &Document) -> Result<(), Stop> {
        self.renderer.tried += 1;
        let browser = match &mut self.renderer.browser {
            Some(browser) => browser,
            none => none.insert(self.session.browser().await?),
        };
        browser.goto(page.url()).await?;
        let (shortfall, html) = (browser.shortfall(), browser.html().await?);
        surface::keep_app_calls(&self.session.gate, &mut self.site, &browser.exchanges());
        let rendered = Rendered { served: page.seq(), html: Body::new(html) };
        // A missing analytics script does no harm, but a page that stayed empty may have lost its own.
        if let Some(stop) = shortfall.or_else(|| self.unreachable_script(page)) {
            let is_drawn =
                stop.cause == Cause::OutOfScope && page.page().is_some_and(|served| rendered.adds_to(served));
            if !is_drawn && !is_merely_short(page) && rendered.is_blank(page.url()) {
                return Err(stop);
            }
        }
        let seq = self.session.gate.record(Kind::Rendered(rendered.clone()));
        self.site.add_rendering(seq, &rendered);
        Ok(())
    }

    /// Why one of the page's scripts could not have been loaded.
    fn unreachable_script(&self, page: &Document) -> Option<Stop> {
        let gate = &self.session.gate;
        let refusal = |script: &Url| gate.scope().admit_name(&gate.mapped(script), Reach::Linked).err();
        page.page()?.scripts.iter().find_map(refusal)
    }

    pub(super) async fn close_browser(&mut self) {
        if let Some(browser) = self.renderer.browser.take() {
            browser.close().await;
        }
    }
}

/// Whether the server sent a whole page, with links and a sentence of its own, that only has little to say.
fn is_merely_short(document: &Document) -> bool {
    const FEWEST_WORDS: usize = 5;
    if document.hides_its_links() {
        return false;
    }
    let Some(page) = document.page() else { return false };
    let in_headings: usize = page.headings.iter().map(|heading| word_count(&heading.text)).sum();
    word_count(&page.text) >= in_headings + FEWEST_WORDS
        && !pattern!("loading|javascript").is_match(&page.text)
}

/// Renders the first doc page, unless it is plain already whether the docs have an assistant.
pub(crate) async fn find_docs_assistant(session: &Session) -> Result<(), Stop> {
    let site = session.site();
    let pages: Vec<_> = site.doc_pages().filter(|(_, page)| !page.is_markdown).collect();
    let is_settled =
        |page: &Document| site.rendering(page).is_some() || assistant::find(page.text()).is_some();
    let scripted = pages.iter().find(|(_, page)| page.is_scripted);
    let Some((page, _)) = scripted.filter(|(page, _)| !is_settled(page)) else { return Ok(()) };
    let mut reader = Reader::new(session);
    let rendered = reader.render(page).await;
    reader.close_browser().await;
    rendered
}
