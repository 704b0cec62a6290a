//! Opens the product's pages in Chromium, lists their WebMCP tools, and runs those that say they only read.

use std::collections::HashSet;

use serde_json::json;
use url::Url;

use super::Session;
use super::act::Judge;
use super::mcp::Arguments;
use crate::drive::persona::Persona;
use crate::formats::answer::challenge;
use crate::formats::mcp::tool::Tool;
use crate::formats::text::pattern::pattern;
use crate::lexicon::controls;
use crate::lexicon::effect::{self, Signs};
use crate::trace::{
    Body, Cause, Consent, Document, Kind, PageOutcome, PageTool, PageTools, Purpose, Sought, Stop,
};
use crate::wire::Effect;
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
    visit.all(None, pages).await;
    visit.browser.close().await;
    Ok(())
}

/// Visits the page that signing in leads to, or what the home page then links to as the app.
pub(super) async fn visit_signed_in(session: &Session) -> Result<(), Stop> {
    let (state, persona) = (session.known.browser_state.get(), session.known.slot::<Persona>().get());
    let log_in = session.site().first(Sought::LogIn).map(|page| page.url().clone());
    if state.is_none() && (persona.is_none() || log_in.is_none()) {
        return Err(not_signed_in());
    }
    let mut visit = Visit::start(session, true).await?;
    let visited = async {
        match (state, persona.zip(log_in.as_ref())) {
            (Some(state), _) => {
                visit.browser.load_state(&state).await?;
                visit.browser.goto(session.target()).await?;
            }
            (None, Some((persona, page))) => sign_in(session, &mut visit.browser, &persona, page).await?,
            (None, None) => return Err(not_signed_in()),
        }
        let links =
            visit.browser.controls().await?.into_iter().filter(|link| controls::leads_into_app(&link.label));
        let links = links
            .filter_map(|link| link.href?.parse().ok())
            .filter(|url| session.gate.scope().holds(url) && effect::of_url(url) != Signs::Acting);
        let here = visit.browser.url().await?;
        // A visitor who is signed in already is mostly sent on from the log-in page to the app.
        let sent_on = if here == *session.target() { log_in } else { None };
        visit.all(Some(here.clone()), [here].into_iter().chain(links.take(1)).chain(sent_on).collect()).await;
        Ok(())
    };
    let outcome = visited.await;
    visit.browser.close().await;
    outcome
}

fn not_signed_in() -> Stop {
    Stop::new(Cause::NoCredential, "The drive was not signed in to a web app.")
        .with_remedy("Pass --allow signup, or give `browser_state` in a drive file.")
}

/// An account that was made by API has no web session yet. Its password is typed only into the product's own page.
async fn sign_in(
    session: &Session,
    browser: &mut Browser,
    persona: &Persona,
    page: &Url,
) -> Result<(), Stop> {
    browser.goto(page).await?;
    let controls = browser.controls().await?;
    let password = controls.iter().find(|control| control.kind == "password").ok_or_else(not_signed_in)?;
    let beside = |kinds: &[&str]| {
        controls.iter().find(|it| it.form == password.form && kinds.contains(&it.kind.as_str()))
    };
    let is_own = session.gate.scope().holds(&session.gate.mapped(&browser.url().await?));
    let (Some(name), Some(submit), true) = (beside(&["email", "text"]), beside(&["submit"]), is_own) else {
        return Err(not_signed_in());
    };
    if challenge::captcha(&browser.html().await?).is_some() {
        return Err(not_signed_in());
    }
    let takes_email = name.kind == "email" || controls::names_email(&format!("{} {}", name.name, name.label));
    browser.fill(name, if takes_email { &persona.email } else { &persona.username }).await?;
    browser.fill(password, &persona.password).await?;
    browser.allow_writes(Purpose::Browse, Effect::Needs(Consent::Signup));
    let clicked = browser.click(submit).await;
    browser.hold_writes();
    clicked?;
    if browser.url().await?.path() == page.path()
        && browser.controls().await?.iter().any(|it| it.kind == "password")
    {
        return Err(not_signed_in());
    }
    session.known.browser_state.set(browser.save_state().await?);
    Ok(())
}

/// Opens a page and lists its tools.
pub(super) async fn tools_at(browser: &mut Browser, url: &Url) -> Result<Vec<PageTool>, Stop> {
    open(browser, url, false).await?;
    tools_of_open_page(browser, url).await
}

async fn open(browser: &mut Browser, url: &Url, offers_older: bool) -> Result<(), Stop> {
    browser.offer_older_webmcp(offers_older);
    browser.goto(url).await?;
    Ok(())
}

/// Only a page that has no tools natively is opened again with the older API, since one that knows both might
/// prefer it.
async fn tools_of_open_page(browser: &mut Browser, url: &Url) -> Result<Vec<PageTool>, Stop> {
    let tools = browser.page_tools().await?;
    if !tools.is_empty() || !browser.mentions_webmcp() {
        return Ok(tools);
    }
    open(browser, url, true).await?;
    browser.page_tools().await
}

struct Visit<'v> {
    session: &'v Session,
    browser: Browser,
    signed_in: bool,
    /// The tools that have been run, as most sites register the same ones on every page.
    run: HashSet<String>,
    /// The pages whose tools have been listed. Several addresses may lead to one.
    listed: Vec<Url>,
}

impl<'v> Visit<'v> {
    async fn start(session: &'v Session, signed_in: bool) -> Result<Self, Stop> {
        let mut browser = session.browser().await?;
        browser.watch_timers();
        Ok(Self { session, browser, signed_in, run: HashSet::new(), listed: Vec::new() })
    }

    /// A page that hangs or crashes costs that page only. `shown` is the one that the browser has just opened.
    async fn all(&mut self, mut shown: Option<Url>, pages: Vec<Url>) {
        let mut seen = HashSet::new();
        for url in pages.iter().filter(|url| seen.insert(*url)).take(MOST_PAGES) {
            let is_open = shown.take().as_ref() == Some(url);
            if let Err(stop) = self.one(url, is_open).await {
                self.session.skip(&MEASURES, stop);
            }
        }
    }

    async fn one(&mut self, url: &Url, is_open: bool) -> Result<(), Stop> {
        if !is_open {
            open(&mut self.browser, url, false).await?;
        }
        if self.listed.contains(&self.browser.url().await?) {
            return Ok(());
        }
        let tools = tools_of_open_page(&mut self.browser, url).await?;
        let landed = self.browser.url().await?;
        self.listed.push(landed.clone());
        self.session.gate.record(Kind::PageTools(PageTools {
            url: landed,
            signed_in: self.signed_in,
            tools: Body::new(json!(tools).to_string()),
            shortfall: self.browser.shortfall(),
            screenshot: self.browser.screenshot(&[]).await.ok(),
        }));
        let is_read =
            |tool: &Tool| tool.claims_read_only() && Judge::of(self.session).tool_read(tool).is_ok();
        for tool in tools.iter().map(|tool| &tool.definition).filter(|tool| is_read(tool)) {
            let Some(input) = Arguments::new(self.session).for_read(tool) else { continue };
            if self.run.len() >= MOST_RUNS || !self.run.insert(tool.name().to_owned()) {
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
