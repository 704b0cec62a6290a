//! What shows that a product has accounts or an API, though the drive may not have got to them.

use url::Url;

use super::Views;
use crate::formats::form::{self, Form};
use crate::formats::text::prose::{sentences, shorten};
use crate::lexicon::account::Role;
use crate::lexicon::asks::Asks;
use crate::lexicon::{forms, near_misses, signs};
use crate::trace::{Document, Exchange, Halt, Purpose, Sought, Way, WayIn, events_of};

/// The pages on which a site meets a visitor.
const FRONT: [Sought; 4] = [Sought::Start, Sought::Home, Sought::LogIn, Sought::SignUp];

impl<'t> Views<'t> {
    /// Whether the product has an API, an MCP server or a CLI, or its docs speak of one.
    pub fn has_surface(&self) -> bool {
        *self.cache.has_surface.get_or_init(|| {
            let site = self.site();
            let is_graphql =
                |answer: &Exchange| answer.why.purpose == Purpose::FindGraphql && answer.shows_graphql();
            let links_to_api = |page: &Document| {
                site.links(page)
                    .iter()
                    .any(|link| signs::offers_api(&link.text) && self.is_own_origin(&link.url))
            };
            self.api_outline().is_some()
                || events_of!(self.trace, McpServer).next().is_some()
                || events_of!(self.trace, Program).next().is_some()
                || events_of!(self.trace, TaskRun).any(|(_, run)| run.completed)
                || self.api_calls().iter().any(|call| call.json().is_some())
                || self.trace.answers().any(is_graphql)
                || self.page_call().is_some()
                || site.first(Sought::Start).is_some_and(|start| start.json().is_some())
                || site.documents(Sought::Start).any(links_to_api)
                || site.documents(Sought::Spec).any(Document::is_locked_spec)
                || site.docs_text().any(|(_, page)| signs::speaks_of_a_surface(&page.text))
        })
    }

    /// A call that one of the product's pages made, and that was answered in JSON.
    pub fn page_call(&self) -> Option<&'t Exchange> {
        self.trace.answers().find(|answer| {
            answer.why.purpose == Purpose::Browse
                && answer.media_type().is_some_and(|kind| kind.ends_with("json"))
                && !signs::is_static_file(answer.request.url.path())
        })
    }

    pub fn shows_login(&self) -> bool {
        self.login().is_some()
    }

    /// What shows that there are accounts or keys, as a clause.
    pub fn sign_of_accounts(&self) -> Option<String> {
        let refusal = || {
            let is_refusal =
                |answer: &&Exchange| answer.status() == Some(401) && self.is_own_origin(&answer.request.url);
            self.trace.answers().find(is_refusal).or_else(|| self.trace.exchange(self.refusals().next()?.seq))
        };
        let way =
            || events_of!(self.trace, WayIn).map(|(_, record)| record.way).find(|way| *way != Way::Keyless);
        (self.login().map(str::to_owned))
            .or_else(|| refusal().map(|answer| format!("{} wants a credential", answer.label())))
            .or_else(|| way().map(|way| format!("the drive tried {way}")))
    }

    /// What may lead a newcomer to a credential, as a clause.
    pub fn lead_to_sign_up(&self) -> Option<String> {
        let site = self.site();
        let on_a_page = || {
            let offers =
                |page: &&Document| self.controls(page).iter().any(|label| signs::offers_sign_up(label));
            let page = site.documents(Sought::SignUp).find(|page| page.is_present() || page.look.is_named());
            Some(format!("{} offers a sign-up", page.or_else(|| self.front_pages().find(offers))?.path()))
        };
        let in_docs = || {
            site.pages_then_docs().filter(|(document, _)| document.sought() != Sought::Terms).find_map(
                |(document, page)| {
                    let sentence =
                        sentences(&page.text).find(|sentence| signs::may_tell_a_way_in(sentence))?;
                    Some(format!("{} says \"{}\"", document.path(), shorten(sentence)))
                },
            )
        };
        on_a_page().or_else(|| self.untried_call_for_newcomers()).or_else(in_docs)
    }

    /// An operation that may let a newcomer in, and that the drive never called.
    pub fn untried_call_for_newcomers(&self) -> Option<String> {
        let operations = self.api_outline()?.spec.operations().iter();
        let mut labels = operations.filter(|it| near_misses::may_let_in(it)).map(|it| it.label());
        let was_called =
            |label: &String| self.trace.answers().any(|call| call.why.operation.as_ref() == Some(label));
        labels.find(|label| !was_called(label)).map(|label| format!("{label} may be one"))
    }

    /// Whether a front page has a form of the product's own for an address or a password.
    pub fn has_login_form(&self) -> bool {
        let asks = |form: &Form| forms::asks_for(form, Asks::Password) || forms::asks_for(form, Asks::Email);
        let mut pages =
            self.front_pages().filter(|page| matches!(page.sought(), Sought::LogIn | Sought::SignUp));
        pages.any(|page| self.forms(page).iter().any(asks))
    }

    pub fn is_own_origin(&self, url: &Url) -> bool {
        let origin = url.origin();
        origin == self.trace.start().target.origin()
            || self.site().origin().is_some_and(|own| own.origin() == origin)
    }

    fn login(&self) -> Option<&str> {
        let on_a_page = || {
            let has_login = |page: &&Document| {
                matches!(page.sought(), Sought::LogIn | Sought::SignUp)
                    || self.forms(page).iter().any(|form| forms::asks_for(form, Asks::Password))
                    || self
                        .controls(page)
                        .iter()
                        .any(|it| signs::offers_login(it) || signs::offers_sign_up(it))
            };
            Some(format!("{} has a login or a sign-up", self.front_pages().find(has_login)?.path()))
        };
        let in_api = || {
            let (_, operation) = self.route(Role::SignIn).or_else(|| self.route(Role::SignUp))?;
            Some(format!("the API has {}", operation.label()))
        };
        // A GraphQL schema and a list of tools are no part of the API's outline.
        let elsewhere = || {
            let takes_login = |record: &&WayIn| {
                record.way == Way::ApiSignUp && !matches!(record.halt, Some(Halt::NeedsAccount))
            };
            let mut ways = events_of!(self.trace, WayIn).map(|(_, record)| &**record);
            ways.find(takes_login).map(|_| "the API has a sign-up".to_owned())
        };
        self.cache.login.get_or_init(|| on_a_page().or_else(in_api).or_else(elsewhere)).as_deref()
    }

    fn front_pages(&self) -> impl Iterator<Item = &Document> {
        FRONT
            .into_iter()
            .flat_map(|sought| self.site().documents(sought))
            .filter(|page| page.page().is_some())
    }

    fn forms(&self, page: &Document) -> Vec<Form> {
        form::read(self.site().rendering(page).map_or(page.text(), |rendering| &rendering.html))
    }

    /// The labels of a page's links and buttons.
    fn controls(&self, page: &Document) -> Vec<String> {
        let buttons = self.forms(page).into_iter().flat_map(|form| form.buttons).map(|button| button.label);
        self.site().links(page).into_iter().map(|link| link.text).chain(buttons).collect()
    }
}
