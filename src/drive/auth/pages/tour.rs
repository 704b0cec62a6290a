//! Looking round a web app: from page to page by what leads most directly to a subject, and never by a form.

use super::View;
use super::leads::Lead;
use crate::formats::text::pattern::pattern;
use crate::lexicon::controls;
use crate::lexicon::effect::{self, Signs};
use crate::lexicon::forms::may_harm;
use crate::wire::browser::Control;

const MOST_STEPS: usize = 14;

pub(super) struct Tour {
    /// Groups of words, the most direct first.
    subjects: &'static [&'static [&'static str]],
    /// The name on the account's own menu.
    own_name: String,
    /// Addresses that earlier pages named.
    pub earlier: Vec<Lead>,
    pub seen: Vec<String>,
    steps: usize,
}

impl Tour {
    pub fn new(subjects: &'static [&'static [&'static str]], own_name: &str) -> Self {
        Self { subjects, own_name: own_name.to_owned(), earlier: Vec::new(), seen: Vec::new(), steps: 0 }
    }

    /// The best of the leads so far that is `allowed` and has not been followed.
    pub fn next(&mut self, view: &View, is_allowed: impl Fn(&Lead) -> bool) -> Option<Lead> {
        self.steps += 1;
        let mut leads = view.leads();
        leads.retain(|lead| !sends_form(lead, view));
        let addresses = leads.iter().filter(|lead| lead.url.is_some());
        self.earlier.extend(addresses.map(|lead| Lead { control: None, ..lead.clone() }));
        let open = leads.iter().chain(&self.earlier).filter(|lead| self.is_new(lead) && is_allowed(lead));
        let (_, next) =
            open.filter_map(|lead| Some((self.rank(lead)?, lead))).min_by_key(|(rank, _)| *rank)?;
        let next = next.clone();
        self.seen.push(next.name());
        (self.steps <= MOST_STEPS).then_some(next)
    }

    /// A page in another language is not new.
    fn is_new(&self, lead: &Lead) -> bool {
        let plain = |name: &str| {
            pattern!(r"^(\w+://[^/]+)/[a-z]{2}(-[a-z]{2,4})?/").replace(name, "$1/").into_owned()
        };
        let name = plain(&lead.name());
        self.seen.iter().all(|seen| plain(seen) != name)
    }

    /// `None` if it leads to none of the subjects, or may do harm. Menus come last, and the one with the account's
    /// name first among them.
    pub fn rank(&self, lead: &Lead) -> Option<usize> {
        let (words, last) = (lead.words(), self.subjects.len());
        if let Some(dismissal) = lead.dismissal() {
            return Some(last + 2 + dismissal);
        }
        let by_address = lead.url.as_ref().map_or(Signs::None, effect::of_url);
        if lead.url.as_ref().is_some_and(controls::may_give_orders)
            || may_harm(&words)
            || by_address.max(effect::of_name(&lead.label)) == Signs::Acting
            || controls::leads_to_docs(&words)
        {
            return None;
        }
        let is_own_menu =
            lead.control.is_some() && !self.own_name.is_empty() && lead.label.contains(&self.own_name);
        let unfolds = lead.control.as_ref().is_some_and(|control| control.unfolds);
        let by_subject = self.subjects.iter().position(|subject| words.has_any(subject));
        // That a thing is made is risked only for the subject itself.
        if by_subject != Some(0) && lead.may_make() {
            return None;
        }
        by_subject.or(is_own_menu.then_some(last)).or(unfolds.then_some(last + 1))
    }
}

fn sends_form(lead: &Lead, view: &View) -> bool {
    let Some(control) = lead.control.as_ref().filter(|control| control.kind == "submit") else {
        return false;
    };
    let has_fields = |other: &Control| {
        other.form == control.form && !matches!(other.kind.as_str(), "link" | "button" | "submit")
    };
    control.form.is_some() && view.controls.iter().any(has_fields)
}
