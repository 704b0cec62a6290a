//! Someone who opens pages and sends forms: over plain HTTP, or in Chromium once a page calls for it.

use std::collections::BTreeMap;

use http::Method;
use url::Url;

use super::{csrf_token_on, has_frame, plain};
use crate::drive::act::account::SentForm;
use crate::drive::{Session, surface};
use crate::formats::answer::challenge;
use crate::formats::form::{self, Field, Form};
use crate::formats::mail;
use crate::formats::page::Page;
use crate::lexicon::controls;
use crate::lexicon::forms;
use crate::lexicon::key_candidates;
use crate::trace::{Consent, Exchange, Purpose, SecretKind, Seq, Stop};
use crate::wire::browser::{Browser, BrowserState, Control};
use crate::wire::identity::client::REDIRECT_URI;
use crate::wire::{Call, Effect};

#[derive(Default)]
pub(crate) struct Visitor {
    state: BrowserState,
    browser: Option<Browser>,
    /// The page that is open.
    pub(super) view: Option<View>,
    pub(super) found_no_form: bool,
    pub(super) is_signed_in: bool,
    /// Oldest first.
    pub(super) sent_forms: Vec<SentForm>,
}

#[derive(Clone)]
pub(crate) struct View {
    /// The last answer that the step brought: the page, or what its script was told.
    pub answer: Exchange,
    pub page: Page,
    /// The JSON answers among them, which may hold a token.
    pub data: Vec<Exchange>,
    /// The OAuth redirect at which the step ended.
    pub caught: Option<Url>,
    pub(super) forms: Vec<Form>,
    pub(super) has_captcha: bool,
    has_frame: bool,
    /// What its scripts are to send with their writes.
    pub(super) csrf_token: Option<String>,
    /// What may be one-time tokens in its address and its forms.
    tokens: Vec<String>,
    pub(super) controls: Vec<Control>,
    /// The step sent a writing request, and the product took it.
    pub(super) has_written: bool,
    /// Its screenshot.
    pub(super) picture: Option<Seq>,
}

impl View {
    fn new(answer: Exchange, url: &Url, html: &str, caught: Option<Url>) -> Self {
        let data = answer.json().map(|_| answer.clone()).into_iter().collect();
        let (page, forms, has_captcha) =
            (Page::from_html(html, url), form::read(html), challenge::captcha(html).is_some());
        let has_frame = has_frame(html);
        let csrf_token = csrf_token_on(html);
        let tokens = mail::tokens_on_page(url, &forms);
        Self {
            answer,
            page,
            data,
            caught,
            forms,
            has_captcha,
            has_frame,
            csrf_token,
            tokens,
            controls: Vec::new(),
            has_written: false,
            picture: None,
        }
    }

    pub(super) fn shown_keys(&self) -> Vec<String> {
        let in_fields = self
            .forms
            .iter()
            .flat_map(|form| &form.fields)
            .filter(|field| field.kind != "hidden")
            .map(|field| field.value.as_str());
        let text =
            std::iter::once(self.page.full_text.as_str()).chain(in_fields).collect::<Vec<_>>().join("\n");
        let mut keys: Vec<_> =
            key_candidates::in_text(&text).into_iter().map(|candidate| candidate.value).collect();
        keys.retain(|key| !self.page.url.as_str().contains(key));
        keys
    }

    pub fn asks_for_code(&self) -> bool {
        self.forms.iter().any(forms::takes_code)
    }

    pub fn shows_sign_out(&self) -> bool {
        controls::offers_sign_out(&self.page.full_text)
    }

    /// Whether what it offers can only be used with its scripts running.
    pub(super) fn needs_script(&self) -> bool {
        let is_blank = self.forms.is_empty() && controls::waits_for_script(&self.page.text);
        let is_scripted_form =
            |form: &Form| !form.posts && (forms::signs_in(form) || forms::consent_button(form).is_some());
        let has_plain_form = self.forms.iter().any(|form| form.posts);
        let is_by_script = is_blank || !has_plain_form && self.forms.iter().any(is_scripted_form);
        self.caught.is_none()
            && (self.page.is_scripted && is_by_script || self.has_frame && self.forms.is_empty())
    }
}

impl Visitor {
    /// Takes over a signed-in browser's cookies and storage.
    pub fn adopt(&mut self, session: &Session, state: &BrowserState) {
        let stored = state.origins.iter().flat_map(|origin| &origin.local_storage).map(|item| &item.value);
        let values = state.cookies.iter().map(|cookie| &cookie.value).chain(stored);
        values
            .filter(|value| value.len() >= 12)
            .for_each(|value| session.gate.secrets().learn(value, SecretKind::Token));
        (self.state, self.is_signed_in) = (state.clone(), true);
    }

    pub fn asks_for_code(&self) -> bool {
        self.view.as_ref().is_some_and(View::asks_for_code)
    }

    /// The forms that were sent since this was last asked.
    pub fn take_sent_forms(&mut self) -> Vec<SentForm> {
        std::mem::take(&mut self.sent_forms)
    }

    /// The answer to a login that was sent, and that left its form standing.
    pub fn refused_login(&self) -> Option<Exchange> {
        let view = self.view.as_ref()?;
        let is_refused = self.is_signed_in && view.forms.iter().any(forms::signs_in);
        is_refused.then(|| view.answer.clone())
    }

    /// Whether a login was sent, and the product now shows a way to sign out.
    pub fn has_signed_in(&self) -> bool {
        self.is_signed_in
            && self.refused_login().is_none()
            && self.view.as_ref().is_some_and(View::shows_sign_out)
    }

    pub fn found_no_form(&self) -> bool {
        self.found_no_form
    }

    pub(super) fn has_browser(&self) -> bool {
        self.browser.is_some()
    }

    /// Goes on in Chromium, with the cookies so far.
    pub(super) async fn start_browser(&mut self, session: &Session) -> Result<(), Stop> {
        if self.browser.is_none() {
            let mut browser = session.browser().await?;
            browser.load_state(&self.state).await?;
            browser.catch(&REDIRECT_URI.parse().map_err(Stop::internal)?);
            self.browser = Some(browser);
        }
        Ok(())
    }

    /// A page may act as it opens, as one behind a mailed link does, so it may write with this `effect`.
    pub(super) async fn open(
        &mut self,
        session: &Session,
        url: &Url,
        purpose: &Purpose,
        effect: Effect,
    ) -> Result<View, Stop> {
        let view = self.fetch(session, url, purpose, effect).await?;
        // The page behind a secret link may sign a fresh token of the same power for its form.
        let secrets = session.gate.secrets();
        if secrets.scrub(url.as_str()) != url.as_str() {
            view.tokens.iter().for_each(|token| secrets.learn(token, SecretKind::Token));
        }
        Ok(view)
    }

    async fn fetch(
        &mut self,
        session: &Session,
        url: &Url,
        purpose: &Purpose,
        effect: Effect,
    ) -> Result<View, Stop> {
        let Some(browser) = &mut self.browser else {
            return self.load(session, Call::get(url.clone(), purpose.clone()).effect(effect)).await;
        };
        let is_for_own_account = session.gate.allows(Consent::Signup) && !session.drive.has_persons_account();
        if effect == Effect::Read && !is_for_own_account {
            browser.read_privately();
        } else {
            browser.allow_writes(purpose.clone(), effect);
        }
        let document = browser.goto(url).await?;
        self.look(session, document, 0).await
    }

    /// Clicks what leads elsewhere. Whatever the page then tries to write is held back, and so is a page at an
    /// address that `may_act`.
    pub(super) async fn press(
        &mut self,
        session: &Session,
        control: &Control,
        may_act: fn(&Url) -> bool,
    ) -> Result<View, Stop> {
        let browser = self.browser.as_ref().ok_or_else(|| Stop::internal("there is no browser"))?;
        let earlier = browser.exchanges().len();
        browser.read_privately();
        browser.hold_pages(may_act);
        browser.click(control).await?;
        let last = self.view.take().map(|view| view.answer);
        self.look(session, last, earlier).await
    }

    /// What the browser has sent since it last opened a page.
    pub(super) fn exchanges(&self) -> Vec<Exchange> {
        self.browser.iter().flat_map(Browser::exchanges).collect()
    }

    /// Sends `filled`, which is a form of the open page with other values, by pressing `button`.
    pub(super) async fn submit(
        &mut self,
        session: &Session,
        filled: &Form,
        button: &Field,
        purpose: &Purpose,
        effect: Effect,
    ) -> Result<View, Stop> {
        let view = self.view.take().ok_or_else(|| Stop::internal("no page is open"))?;
        let Some(browser) = &self.browser else {
            let url = view
                .page
                .url
                .join(&filled.action)
                .map_err(|_| Stop::stuck("A form's address is not a URL."))?;
            if !filled.posts {
                return Err(Stop::new(
                    crate::trace::Cause::NoBrowser,
                    format!("The form at {} is sent by a script.", url.path()),
                ));
            }
            let call = Call::new(Method::POST, url, purpose.clone(), effect).form(filled.pairs(Some(button)));
            let call = call
                .header("origin", &view.page.url.origin().ascii_serialization())
                .header("referer", view.page.url.as_str());
            return self.load(session, call).await;
        };
        let control =
            |field: &Field| view.controls.iter().find(|control| Some(control.index) == field.handle);
        let earlier = browser.exchanges().len();
        browser.take_refused_form();
        browser.allow_writes(purpose.clone(), effect);
        for (field, control) in filled.fields.iter().filter_map(|field| Some((field, control(field)?))) {
            if field.is_choice() && field.checked != control.checked {
                browser.tick(control).await?;
            } else if !field.is_choice() && field.value != control.value {
                browser.fill(control, &field.value).await?;
            }
        }
        browser
            .click(control(button).ok_or_else(|| Stop::internal("the button is not on the page"))?)
            .await?;
        let was_sent = browser.exchanges().iter().skip(earlier).any(|it| !it.request.method.is_safe());
        if !was_sent && let Some(stop) = browser.take_refused_form() {
            return Err(Stop { reason: format!("The form was not sent: {}", stop.reason), ..stop });
        }
        self.look(session, Some(view.answer), earlier).await
    }

    async fn load(&mut self, session: &Session, call: Call) -> Result<View, Stop> {
        let (answer, caught) = plain::load(session, &mut self.state, call).await?;
        let view = View::new(answer.clone(), &answer.request.url, &answer.text(), caught);
        Ok(self.view.insert(view).clone())
    }

    /// Reads the browser's page. Of its exchanges, the first `earlier` belong to former steps.
    async fn look(
        &mut self,
        session: &Session,
        fallback: Option<Exchange>,
        earlier: usize,
    ) -> Result<View, Stop> {
        let browser = self.browser.as_ref().ok_or_else(|| Stop::internal("there is no browser"))?;
        let exchanges: Vec<_> = browser.exchanges().into_iter().skip(earlier).collect();
        // The error page of a missing script is HTML too.
        let is_page = |answer: &&Exchange| {
            let accept = answer.request.headers.get("accept").and_then(|accept| accept.to_str().ok());
            accept.is_some_and(|accept| accept.contains("text/html"))
                && answer.media_type().is_some_and(|kind| kind == "text/html")
        };
        let telling =
            exchanges.iter().rfind(|answer| !answer.request.method.is_safe() && answer.json().is_some());
        let answer =
            telling.or(exchanges.iter().rfind(is_page)).cloned().or(fallback).or(exchanges.last().cloned());
        let answer = answer.ok_or_else(|| Stop::stuck("The page sent no request."))?;
        let mut view =
            View::new(answer, &browser.url().await?, &browser.whole_html().await?, browser.caught());
        view.has_written =
            exchanges.iter().any(|it| !it.request.method.is_safe() && matches!(it.status(), Some(200..400)));
        view.data = exchanges
            .into_iter()
            .filter(|answer| answer.json().is_some() && !answer.request.method.is_safe())
            .collect();
        view.controls = browser.controls().await?;
        view.forms = forms_of(&view.controls);
        if self.is_signed_in || !view.data.is_empty() {
            // Nothing has looked for a key on this page yet, and the picture must not show one.
            view.shown_keys().iter().for_each(|key| session.gate.secrets().learn(key, SecretKind::Token));
        }
        view.picture = browser.screenshot(&view.controls).await.ok();
        if self.is_signed_in && !session.drive.has_persons_account() {
            surface::learn_from_app(session, &browser.exchanges(), &view.page);
        }
        Ok(self.view.insert(view).clone())
    }

    pub(super) fn picture(&self) -> Option<Seq> {
        self.view.as_ref()?.picture
    }

    /// The cookies and storage as they stand.
    pub(super) async fn state(&self) -> BrowserState {
        match &self.browser {
            Some(browser) => browser.save_state().await.unwrap_or_default(),
            None => self.state.clone(),
        }
    }

    /// Ends the visit. Returns the state of a visitor that signed in.
    pub async fn close(self) -> Option<BrowserState> {
        let state = if self.is_signed_in { Some(self.state().await) } else { None };
        if let Some(browser) = self.browser {
            browser.close().await;
        }
        state
    }
}

/// The browser lists only what a person could see, so every field is open.
fn forms_of(controls: &[Control]) -> Vec<Form> {
    let mut forms: BTreeMap<(bool, usize), Form> = BTreeMap::new();
    for control in
        controls.iter().filter(|control| !matches!(control.kind.as_str(), "link" | "file" | "reset"))
    {
        let mut field = Field {
            handle: Some(control.index),
            name: control.name.clone(),
            kind: control.kind.clone(),
            label: if control.label.is_empty() { &control.placeholder } else { &control.label }.clone(),
            autocomplete: control.autocomplete.clone(),
            value: control.value.clone(),
            options: control.options.clone(),
            checked: control.checked,
            required: control.required || control.label.ends_with('*'),
            open: true,
            max_length: None,
        };
        if control.kind == "combobox" {
            // Its options show only once it is open.
            (field.kind, field.options) = ("select".into(), vec!["the first".into()]);
        }
        // A dialog lies over the page, so its form comes first.
        let form = forms.entry((!control.in_overlay, control.form.unwrap_or(usize::MAX))).or_default();
        match control.kind.as_str() {
            // A button is often disabled until the fields are filled.
            "submit" | "button" => form.buttons.push(field),
            _ if control.disabled => {}
            _ => form.fields.push(field),
        }
    }
    forms.into_values().collect()
}
