//! Proof that there is no spec, no MCP server or tool, or nothing at all for an agent to call.

use url::Url;

use super::Absence;
use crate::formats::docs::viewer;
use crate::formats::mcp::LIST_TOOLS;
use crate::formats::mcp::rpc::METHOD_NOT_FOUND;
use crate::grade::views::{Mcp, Views};
use crate::trace::{Cause, Document, Exchange, McpCall, Presence, Purpose, Sought, Stop};

const NAME_THE_API: &str =
    "Name the API with --openapi or --mcp, or give `credentials` and `tasks` in a drive file.";

impl Views<'_> {
    /// No link, catalog or usual address leads to an OpenAPI document that can be read.
    pub fn no_spec_found(&self) -> Result<Absence, Stop> {
        let site = self.site();
        if let Some(stop) = self.unread_lead_to_spec().or_else(|| self.lost_look(&[Sought::Spec])) {
            return Err(stop);
        }
        let is_refused = |look: &&Document| {
            *look.presence() == Presence::Protected || look.exchange().and_then(Exchange::status) == Some(401)
        };
        if let Some(locked) = site.documents(Sought::Spec).find(is_refused) {
            let reason = format!("{} wants a credential, and may be the OpenAPI document.", locked.path());
            return Err(Stop::new(Cause::NoSpec, reason));
        }
        let has_viewer = |it: &&Document| it.page().is_some_and(|page| viewer::is_among(&page.scripts));
        if let Some(page) = site.all().iter().find(has_viewer)
            && site.documents(Sought::Spec).all(|look| look.look.via != Some(page.seq()))
        {
            let reason = format!(
                "{} shows an OpenAPI document, and the drive could not tell where that is.",
                page.path()
            );
            return Err(Stop::new(Cause::NoSpec, reason).with_remedy("Name it with --openapi."));
        }
        // An app shows its links, the one to its API among them, only to those who have signed in.
        let is_app = site.first(Sought::Start).is_some_and(Document::is_shell);
        if is_app && (self.shows_login() || self.page_call().is_some()) {
            let reason = "The site is an app, and the drive found no OpenAPI document for the API behind it.";
            return Err(Stop::new(Cause::NoSpec, reason));
        }
        let answered =
            site.documents(Sought::Spec).filter(|look| look.exchange().and_then(Exchange::status).is_some());
        let searched =
            answered.chain(site.documents(Sought::ApiCatalog)).chain(site.documents(Sought::Start));
        Ok(Absence::new(searched.map(Document::seq)))
    }

    /// Why a page or a file that may link to the spec was not read.
    pub fn unread_lead_to_spec(&self) -> Option<Stop> {
        let site = self.site();
        let Some(start) = site.documents(Sought::Start).next() else { return self.site_doubt() };
        let entries =
            [Sought::DocPage, Sought::Reference].into_iter().filter_map(|kind| site.documents(kind).next());
        let named = site.documents(Sought::Spec).chain(entries).filter(|look| look.look.is_named());
        let mut leads = named.chain(site.documents(Sought::ApiCatalog)).chain([start]);
        leads.find_map(Document::doubt).or_else(|| self.lost_docs())
    }

    /// Each address at which an MCP server was sought showed that it has none.
    pub(in crate::grade::views) fn no_mcp_server_found(&self) -> Result<Absence, Stop> {
        let tried: Vec<&McpCall> = self.mcp_calls().collect();
        let skipped = self.skipped("MCP-01").filter(|stop| stop.cause != Cause::NotMet || tried.is_empty());
        let named = self.site().mcp_addresses();
        // A host that was only guessed need not exist.
        let due = || {
            tried.iter().filter(|call| named.contains(&call.endpoint) || self.is_own_origin(&call.endpoint))
        };
        let lost = || due().find_map(|call| call.outage());
        let locked = || {
            let is_let_in = |url: &Url| due().any(|call| call.endpoint == *url && call.status() != Some(401));
            let call = due().find(|call| !is_let_in(&call.endpoint))?;
            let reason = format!("{} wants a credential, and may be an MCP server.", call.endpoint.path());
            Some(Stop::new(Cause::NotMet, reason).with_remedy("If it is one, name it with --mcp."))
        };
        let untried = || {
            let address = named.iter().find(|url| tried.iter().all(|call| call.endpoint != **url))?;
            let reason = format!("The site names an MCP server at {address}, which was not tried.");
            let remedy =
                format!("If it is the product's, pass --host {} --mcp {address}.", address.host_str()?);
            Some(Stop::new(Cause::OutOfScope, reason).with_remedy(remedy))
        };
        match skipped.or_else(untried).or_else(lost).or_else(locked).or_else(|| self.lost_docs()) {
            Some(stop) => Err(stop),
            None => Ok(Absence::new(tried.iter().map(|call| call.seq))),
        }
    }

    /// There is no API, CLI or MCP server: the docs were read whole, and nothing that the drive saw says otherwise.
    pub fn no_surface(&self) -> Result<Absence, Stop> {
        let unfound = |reason: String| Stop::new(Cause::NotMet, reason).with_remedy(NAME_THE_API);
        if let Some(stop) = self.site_doubt() {
            return Err(stop);
        }
        if self.has_surface() {
            return Err(unfound(
                "The product has an API, but the drive found no call of it to try.".to_owned(),
            ));
        }
        if let Some(sign) = self.sign_of_accounts() {
            return Err(unfound(format!(
                "The drive found no API, but one may lie behind the login: {sign}."
            )));
        }
        let is_graphql_probe = |answer: &Exchange| {
            answer.why.purpose == Purpose::FindGraphql && self.is_own_origin(&answer.request.url)
        };
        if let Some(stop) = self.outage(is_graphql_probe) {
            return Err(stop);
        }
        let in_docs = self.absent_from_docs().map_err(|stop| match stop.cause {
            Cause::NotMet => unfound("The drive found neither docs nor an API.".to_owned()),
            _ => stop,
        });
        Ok(in_docs?.and(self.no_spec_found()?).and(self.no_mcp_server_found()?))
    }
}

impl Mcp<'_> {
    /// The server's list of tools is empty, or it knows no such list.
    pub fn no_tools(&self) -> Option<Absence> {
        if !self.tools.is_empty()
            || self.calls.iter().any(|call| call.method == LIST_TOOLS && call.outage().is_some())
        {
            return None;
        }
        let knows_none = |call: &&&McpCall| {
            call.method == LIST_TOOLS && call.error().is_some_and(|error| error.code == METHOD_NOT_FOUND)
        };
        let answer = self.pages.first().or(self.calls.iter().find(knows_none))?;
        Some(Absence::new([answer.seq]))
    }
}
