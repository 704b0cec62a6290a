//! Opens the product's pages in Chromium, lists their WebMCP tools, and runs those that say they only read.

use std::collections::HashSet;

use serde_json::json;
use url::Url;

use super::Session;
use super::mcp::Arguments;
use crate::formats::prose::pattern;
use crate::formats::words::Words;
use crate::trace::{Body, Cause, Document, Kind, PageOutcome, PageTool, PageTools, Sought, Stop};
use crate::wire::browser::Browser;

const MOST_PAGES: usize = 3;
const MOST_RUNS: usize = 8;
const MEASURES: [&str; 2] = ["PROTO-02", "webmcp"];

/// The start and home pages, and other pages whose HTML speaks of WebMCP.
pub(super) async fn visit_public_pages(session: &Session) -> Result<(), Stop> {
    let site = session.site();
    let is_page = |page: &&Document| page.is_present() && page.is_html();
    let front = site.documents(Sought::Home).take(1).chain(site.documents(Sought::Start)).filter(is_page);
    let speaking = site.pages().map(|(page, _)| page).filter(is_page);
    let speaking =
        speaking.filter(|page| pattern!(r"<form[^>]+\btoolname\b|\.modelContext\b").is_match(page.text()));
    let pages: Vec<_> = front.chain(speaking).map(|page| page.url().clone()).collect();
    if pages.is_empty() {
        return Ok(());
    }
    let mut visit = Visit::start(session, false).await?;
    visit.all(pages).await;
    visit.browser.close().await;
    Ok(())
}

/// Where signing in leads, and what the home page then links to as the app.
pub(super) async fn visit_signed_in(session: &Session) -> Result<(), Stop> {
    let state = session.known.browser_state.get().ok_or_else(|| {
        Stop::new(Cause::NoCredential, "The drive was not signed in to a web app.")
            .with_remedy("Pass --allow signup, or give a saved browser state in a drive file.")
    })?;
    let mut visit = Visit::start(session, true).await?;
    let visited = async {
        visit.browser.load_state(&state).await?;
        visit.browser.goto(session.target()).await?;
        let is_app = |label: &str| Words::of(label).has_any(&["app", "dashboard", "console", "workspace"]);
        let links = visit.browser.controls().await?.into_iter().filter(|link| is_app(&link.label));
        let links =
            links.filter_map(|link| link.href?.parse().ok()).filter(|url| session.gate.scope().holds(url));
        let log_in = session.site().first(Sought::LogIn).map(|page| page.url().clone());
        visit.all(links.take(1).chain(log_in).chain([session.target().clone()]).collect()).await;
        Ok(())
    };
    let outcome = visited.await;
    visit.browser.close().await;
    outcome
}

/// Opens a page and lists its tools. Only a page that has none natively is given the older API, since one that
/// knows both might prefer it.
pub(super) async fn tools_at(browser: &mut Browser, url: &Url) -> Result<Vec<PageTool>, Stop> {
    let mut tools = Vec::new();
    for offers_older in [false, true] {
        browser.offer_older_webmcp(offers_older);
        if let Some(stop) = browser.goto(url).await?.and_then(|document| document.inconclusive()) {
            return Err(stop);
        }
        tools = browser.page_tools().await?;
        if !tools.is_empty() || !browser.mentions_webmcp() {
            break;
        }
    }
    Ok(tools)
}

struct Visit<'v> {
    session: &'v Session,
    browser: Browser,
    signed_in: bool,
    /// The tools that have been run, as most sites register the same ones on every page.
    run: HashSet<String>,
}

impl<'v> Visit<'v> {
    async fn start(session: &'v Session, signed_in: bool) -> Result<Self, Stop> {
        Ok(Self { session, browser: session.browser().await?, signed_in, run: HashSet::new() })
    }

    /// A page that hangs or crashes costs that page only.
    async fn all(&mut self, pages: Vec<Url>) {
        let mut seen = HashSet::new();
        for url in pages.iter().filter(|url| seen.insert(*url)).take(MOST_PAGES) {
            if let Err(stop) = self.one(url).await {
                self.session.skip(&MEASURES, stop);
            }
        }
    }

    async fn one(&mut self, url: &Url) -> Result<(), Stop> {
        let tools = tools_at(&mut self.browser, url).await?;
        self.session.gate.record(Kind::PageTools(PageTools {
            url: self.browser.url().await?,
            signed_in: self.signed_in,
            tools: Body::new(json!(tools).to_string()),
            shortfall: self.browser.shortfall(),
            screenshot: self.browser.screenshot().await.ok(),
        }));
        for tool in tools.iter().map(|tool| &tool.definition).filter(|tool| tool.claims_read_only()) {
            let Some(input) = Arguments::new(self.session).for_read(tool) else { continue };
            if tool.hands_out_secrets()
                || self.run.len() >= MOST_RUNS
                || !self.run.insert(tool.name().to_owned())
            {
                continue;
            }
            match self.browser.call_page_tool(tool.name(), &input).await {
                Ok((_, ran)) if ran.outcome != PageOutcome::NoAnswer => {}
                // The tool may have hung the page, or the one before it may have led away.
                _ => drop(tools_at(&mut self.browser, url).await?),
            }
        }
        Ok(())
    }
}
