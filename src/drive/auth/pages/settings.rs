//! A credential by way of the web app: sign in, then find the page that shows or makes a key.

use url::Url;

use super::leads::{Lead, route};
use super::tour::Tour;
use super::{Goal, SignedInApp, View, Walk};
use crate::drive::act::account::{Evidence, SentForm};
use crate::drive::auth::key_names::KeyNames;
use crate::drive::auth::keys;
use crate::drive::auth::{Proved, proof};
use crate::formats::form::{Field, Form};
use crate::formats::text::words::Words;
use crate::lexicon::account::is_admin_scope;
use crate::lexicon::controls::{self, LEADS_TO_KEYS, acts_when_opened};
use crate::lexicon::forms::{self, NAMES_KEYS};
use crate::trace::{Consent, Exchange, Halt, KeyKind, Purpose, SecretKind, Sought, Way};
use crate::wire::Effect;
use crate::wire::browser::Control;

/// A key may take a button that opens a dialog, and then the dialog's own.
const MOST_PRESSES: usize = 2;

impl Walk<'_> {
    /// Signs in to the web app, and takes its session. Says whether there was a page to do that on.
    pub(crate) async fn sign_in(&mut self) -> Result<bool, Halt> {
        if !self.log_in().await? {
            return Ok(false);
        }
        let Some(view) = self.visitor.view.clone() else { return Ok(false) };
        let app = SignedInApp {
            state: self.visitor.state().await,
            url: view.page.url.clone(),
            calls: [view.data, self.visitor.exchanges()].concat(),
            csrf_token: view.csrf_token,
        };
        app.open(self.session, self.account).await.map(|_| true)
    }

    pub(crate) async fn log_in(&mut self) -> Result<bool, Halt> {
        let (site, target) = (self.session.site(), self.session.target());
        let mut on_page = self.visitor.view.iter().flat_map(|view| &view.page.links);
        let link =
            on_page.find(|link| Words::of(&link.text).has_any(forms::SIGNS_IN)).map(|link| link.url.clone());
        let login = site.first(Sought::LogIn).map(|page| page.url().clone()).or(link);
        match (self.account.record.way, login) {
            (Way::Given, _) => self.open(target, &Purpose::FindKey, Effect::Read).await?,
            (_, Some(login)) => self.sign_in_at(&login).await?,
            (Way::FormSignUp, None) => self.sign_in_at(target).await?,
            (_, None) => return Ok(false),
        };
        Ok(true)
    }

    async fn sign_in_at(&mut self, address: &Url) -> Result<View, Halt> {
        let view = self.open(address, &Purpose::SignIn, Effect::Needs(Consent::Signup)).await?;
        self.seek_sign_in(view).await?;
        self.go_on(&Goal::approve(Purpose::SignIn, None)).await
    }

    /// Follows what leads toward keys, the most telling first. On a person's account it presses nothing.
    pub(crate) async fn find_key(&mut self) -> Result<(), Halt> {
        let Some(mut view) = self.visitor.view.clone() else { return Ok(()) };
        let site = self.session.site();
        let may_press = !(self.account.is_given() && self.session.drive.has_persons_account());
        let mut tour = Tour::new(LEADS_TO_KEYS, &self.account.persona.username);
        let in_docs = site.docs_text().flat_map(|(_, page)| &page.links).map(Lead::of_link);
        tour.earlier = in_docs.filter(|lead| tour.rank(lead) == Some(0)).collect();
        let public = site.pages().filter(|(page, _)| page.sought() != Sought::LogIn);
        tour.seen = public.map(|(_, page)| page.url.to_string()).collect();
        loop {
            if let Some(proved) = self.key_on(&view).await? {
                self.account.hold(proved);
                return Ok(());
            }
            // Making a key may have changed the page.
            view = self.visitor.view.clone().unwrap_or(view);
            let is_allowed = |lead: &Lead| self.is_in_scope(lead) && (may_press || is_plain_link(lead));
            let Some(next) = tour.next(&view, is_allowed) else { return Ok(()) };
            view = self.follow(&next, &Purpose::FindKey).await?;
        }
    }

    pub(super) fn is_in_scope(&self, lead: &Lead) -> bool {
        lead.url.as_ref().is_none_or(|url| self.session.gate.scope().holds(url))
    }

    async fn key_on(&mut self, view: &View) -> Result<Option<Proved>, Halt> {
        let is_its_page =
            Words::of(&format!("{} {}", route(&view.page.url), view.page.title)).has_any(NAMES_KEYS);
        let shown = view.shown_keys();
        shown.iter().for_each(|key| self.session.gate.secrets().learn(key, SecretKind::Token));
        if controls::names_api_keys(&view.page.text)
            && let Some(proved) =
                proof::prove(self.session, &proof::placed(self.session, "key", &shown)).await?
        {
            return Ok(Some(proved));
        }
        let session = self.session;
        if key_button(view, is_its_page, false).is_none() || !session.gate.allows(Consent::Signup) {
            return Ok(None);
        }
        let pending = keys::intend(session, self.account, None)?;
        let (goal, label) =
            (Goal::make(Purpose::MakeKey { key: KeyKind::Full }, pending), KeyNames::new_label());
        self.visitor.take_sent_forms();
        let pressed = self.press_for_key(view.clone(), &goal, &label, is_its_page).await;
        let (text, secrets) = pressed.clone().unwrap_or_default();
        let mut forms = self.visitor.take_sent_forms();
        // Even a link may have made one.
        forms.extend(pressed.as_ref().err().map(|halt| SentForm::BrokeOff(halt.clone().into_stop())));
        let evidence = Evidence::KeyPage { forms, label: label.clone(), text, secrets: secrets.clone() };
        let Some(entry) = pending.settle(&session.gate, &[evidence])? else { return pressed.map(|_| None) };
        let proved = proof::prove(session, &proof::placed(session, "key", &secrets)).await.ok().flatten();
        // A page need not show a key's id, so it is looked up by its name in the API's list.
        let owner = proved.as_ref().map(|proved| proved.credential.clone());
        let mut names = KeyNames::new(session);
        if let Some(owner) = &owner {
            names.look_up(session, self.account, owner, &label).await;
        }
        (names.label, names.secret) = (Some(label), owner.as_ref().map(|key| key.secret.clone()));
        keys::enter(session, self.account, entry, &names, owner.as_ref())?;
        Ok(proved.map(|proved| Proved { entry: Some(entry), ..proved }))
    }

    /// Presses what makes a key called `label`. Gives the text of the page after that, and the secrets that are new.
    async fn press_for_key(
        &mut self,
        mut view: View,
        goal: &Goal,
        label: &str,
        is_its_page: bool,
    ) -> Result<(String, Vec<String>), Halt> {
        let (shown, mut new) = (view.shown_keys(), Vec::new());
        let is_new = |key: &String| !shown.contains(key);
        for press in 0..MOST_PRESSES {
            let Some((form, button)) = key_button(&view, is_its_page, press > 0) else { break };
            view = match view.leads().iter().find(|lead| button.kind == "link" && lead.label == button.label)
            {
                Some(Lead { url: Some(url), .. }) => self.open(url, &goal.purpose, goal.effect).await?,
                _ => self.send_form(&for_key(form, label), &button, goal, false).await?,
            };
            new =
                view.data.iter().flat_map(Exchange::tokens).chain(view.shown_keys()).filter(is_new).collect();
            let reveals = |it: &&Control| it.row.contains(label) && controls::reveals(&it.label);
            if let Some(control) = view.controls.iter().find(reveals) {
                view = self.visitor.press(self.session, &control.clone(), acts_when_opened).await?;
                new.splice(..0, view.shown_keys().into_iter().filter(is_new));
            }
            if !new.is_empty() || view.page.full_text.contains(label) {
                break;
            }
        }
        Ok((view.page.full_text, new))
    }
}

/// What makes a key: a form's button, or else a link or a row's button. Once under way, a plain "Save" is enough.
fn key_button(view: &View, is_its_page: bool, is_under_way: bool) -> Option<(Form, Field)> {
    let in_form = |form: &Form| {
        let saving = || if is_under_way { forms::save_button(form) } else { None };
        Some((form.clone(), forms::key_button(form, is_its_page).or_else(saving)?.clone()))
    };
    let by_link = || {
        let link = view
            .leads()
            .into_iter()
            .find(|lead| lead.url.is_some() && forms::makes_key(&lead.label, is_its_page))?;
        Some((Form::default(), Field { kind: "link".into(), label: link.label, ..Field::default() }))
    };
    // A bare "Create" makes what its row names.
    let by_row = || {
        let is_it = |control: &&Control| {
            forms::makes_key(&control.label, true)
                && Words::of(&control.label).as_slice().len() == 1
                && controls::names_api_keys(&control.row)
        };
        let control = view.controls.iter().find(is_it)?;
        let button = Field { handle: Some(control.index), label: control.label.clone(), ..Field::default() };
        Some((Form::default(), Field { kind: "button".into(), ..button }))
    };
    view.forms
        .iter()
        .find_map(in_form)
        .or_else(|| if is_under_way { None } else { by_link().or_else(by_row) })
}

/// The form with `name` in its first empty text field, and with every scope but an administrator's.
fn for_key(mut form: Form, name: &str) -> Form {
    let takes_name = |field: &&mut Field| {
        field.open && matches!(field.kind.as_str(), "text" | "textarea") && field.value.is_empty()
    };
    if let Some(field) = form.fields.iter_mut().find(takes_name) {
        field.value = name.to_owned();
    }
    let boxes: Vec<_> =
        form.fields.iter_mut().filter(|field| field.open && field.kind == "checkbox").collect();
    if boxes.len() > 1 && boxes.iter().all(|field| !field.checked) {
        for field in boxes {
            field.checked = !is_admin_scope(&field.label);
        }
    }
    form
}

/// On a person's account a link is opened only if it says no more than "Settings" or "API keys".
fn is_plain_link(lead: &Lead) -> bool {
    lead.control.is_none()
        && lead.url.as_ref().is_some_and(|url| url.query().is_none())
        && controls::only_names_a_place(&lead.label)
}
