//! The links and buttons that lead on from a page, and following them to a form. None of them may write.

use url::Url;

use super::{View, Walk};
use crate::formats::form::Form;
use crate::formats::page::Link;
use crate::formats::text::words::Words;
use crate::lexicon::controls::{self, acts_when_opened};
use crate::lexicon::forms::{self, MAKES, SIGNS_IN, SIGNS_UP};
use crate::trace::{Halt, Purpose};
use crate::wire::Effect;
use crate::wire::browser::Control;

const MOST_HOPS: usize = 5;

#[derive(Clone)]
pub(super) struct Lead {
    pub label: String,
    /// With its fragment, which may be a route.
    pub url: Option<Url>,
    /// Set if it can be clicked on the open page.
    pub control: Option<Control>,
}

impl Lead {
    pub fn of_link(link: &Link) -> Self {
        Self { label: link.text.clone(), url: Some(link.url.clone()), control: None }
    }

    fn of_control(control: &Control) -> Self {
        let url = control.href.as_deref().and_then(|href| href.parse::<Url>().ok());
        let url = url.filter(|url| matches!(url.scheme(), "http" | "https") && url.fragment() != Some(""));
        Self { label: control.label.clone(), url, control: Some(control.clone()) }
    }

    /// Its label and its route.
    pub fn words(&self) -> Words {
        Words::of(&format!("{} {}", self.url.as_ref().map(route).unwrap_or_default(), self.label))
    }

    /// To open `/boards/new` may be to make a board.
    pub fn may_make(&self) -> bool {
        self.words().has_any(MAKES)
    }

    /// What tells it from other leads.
    pub fn name(&self) -> String {
        match (&self.url, &self.control) {
            (Some(url), _) => url.to_string(),
            (None, Some(control)) if self.label.is_empty() => format!("{} {}", control.name, control.index),
            (None, _) => self.label.clone(),
        }
    }

    /// How well it closes a banner or a dialog; the lower the better.
    pub fn dismissal(&self) -> Option<usize> {
        let is_in_overlay = self.control.as_ref().is_some_and(|control| control.in_overlay);
        if is_in_overlay && self.url.is_none() { controls::dismissal(&self.label) } else { None }
    }
}

/// The path of an address, and the fragment that a single-page app may use as one.
pub(super) fn route(url: &Url) -> String {
    format!("{} {}", url.path(), url.fragment().unwrap_or_default())
}

impl View {
    /// What a person could click, and then the links that are folded away.
    pub(super) fn leads(&self) -> Vec<Lead> {
        let is_pressable = |control: &&Control| matches!(control.kind.as_str(), "link" | "button" | "submit");
        let shown = self.controls.iter().filter(is_pressable).filter(|control| !control.disabled);
        let links = self.page.links.iter().filter(|link| link.is_for_reader());
        let all = shown.map(Lead::of_control).chain(links.map(Lead::of_link));
        let here = self.page.url.as_str();
        // Links come without their fragments, so a route of this page would look like a way back to its start.
        let leads_away = |lead: &Lead| match (&lead.url, &lead.control) {
            (Some(url), Some(_)) => url.as_str() != here,
            (Some(url), None) => Some(url.as_str()) != here.split('#').next(),
            (None, _) => true,
        };
        all.filter(leads_away).collect()
    }
}

impl Walk<'_> {
    /// A click keeps what the app holds in memory, so it comes before opening the address.
    pub(super) async fn follow(&mut self, lead: &Lead, purpose: &Purpose) -> Result<View, Halt> {
        let is_here =
            |url: &Url| self.visitor.view.as_ref().is_some_and(|view| view.page.url.origin() == url.origin());
        match (&lead.control, &lead.url) {
            (Some(control), url) if url.as_ref().is_none_or(is_here) => {
                // A button does not show where it leads, so the address is judged when its script goes there.
                let is_announced = url.is_some()
                    || lead.may_make()
                    || forms::may_harm(&lead.words())
                    || matches!(purpose, Purpose::SignUp | Purpose::SignIn);
                let may_act = if is_announced { |_: &Url| false } else { acts_when_opened };
                let view = self.visitor.press(self.session, control, may_act).await?;
                self.arrive(view)
            }
            (_, url) => self.open(url.as_ref().unwrap_or(self.session.target()), purpose, Effect::Read).await,
        }
    }

    /// A login page often has the only way to the sign-up.
    pub(super) async fn seek_sign_up(&mut self, view: View) -> Result<View, Halt> {
        let is_there = |view: &View, has_followed: bool| {
            // A link without an address opens a dialog. A button may as well send the form that is there.
            let leads_on = |lead: &Lead| {
                lead.url.is_some() || lead.control.as_ref().is_some_and(|control| control.kind == "link")
            };
            let is_offered = view.leads().iter().any(|lead| leads_on(lead) && lead.words().has_any(SIGNS_UP));
            let is_its_page =
                has_followed || !is_offered || Words::of(&route(&view.page.url)).has_any(SIGNS_UP);
            view.forms.iter().any(|form| forms::signs_up(form, is_its_page) && !forms::is_mainly_login(form))
        };
        self.seek(view, &Purpose::SignUp, &[SIGNS_UP, SIGNS_IN], is_there).await
    }

    pub(super) async fn seek_sign_in(&mut self, view: View) -> Result<View, Halt> {
        let is_login = |form: &Form| {
            forms::signs_in(form) && (forms::is_mainly_login(form) || !forms::signs_up(form, false))
        };
        let is_there = |view: &View, _| view.caught.is_some() || view.forms.iter().any(is_login);
        self.seek(view, &Purpose::SignIn, &[SIGNS_IN], is_there).await
    }

    /// Follows the leads with the `wanted` words, the first kind first, and closes what is in the way.
    async fn seek(
        &mut self,
        mut view: View,
        purpose: &Purpose,
        wanted: &[&[&str]],
        is_there: impl Fn(&View, bool) -> bool,
    ) -> Result<View, Halt> {
        let mut tried = vec![view.page.url.to_string()];
        let mut has_followed = false;
        while tried.len() <= MOST_HOPS && !is_there(&view, has_followed) {
            let mut leads = view.leads();
            leads.retain(|lead| !tried.contains(&lead.name()));
            // The button of a login form leads nowhere while its fields are empty.
            let is_at_login =
                view.forms.iter().any(|form| forms::signs_in(form) && forms::is_mainly_login(form));
            let kinds = wanted.iter().filter(|words| !is_at_login || **words != SIGNS_IN);
            let says =
                |lead: &&Lead, words: &[&str]| lead.words().has_any(words) && !forms::may_harm(&lead.words());
            let named = kinds.into_iter().find_map(|words| leads.iter().find(|lead| says(lead, words)));
            let closing =
                || leads.iter().filter(|lead| lead.dismissal().is_some()).min_by_key(|lead| lead.dismissal());
            let Some(lead) = named.or_else(closing) else { break };
            has_followed |= named.is_some_and(|lead| says(&lead, wanted[0]));
            tried.push(lead.name());
            view = self.follow(lead, purpose).await?;
        }
        Ok(view)
    }
}
