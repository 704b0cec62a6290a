//! The `use_browser` tool. Its pages write only during a click that is a step of getting in.

use std::collections::{BTreeMap, HashSet};

use serde::Deserialize;
use serde_json::{Value, json};

use super::Toolbox;
use super::entry::purpose_of;
use crate::drive::Session;
use crate::drive::act::account::note_unsent;
use crate::drive::auth::pages::{SignedInApp, csrf_token_on};
use crate::drive::catalog::typed;
use crate::drive::driver::conduct::{Act, Intent};
use crate::drive::driver::library::address;
use crate::formats::answer::challenge;
use crate::formats::mcp::naming::{Action, Naming};
use crate::formats::page::Page;
use crate::formats::text::prose::shorten;
use crate::lexicon::key_candidates;
use crate::trace::{Account, Cause, Purpose, SecretKind, Stop};
use crate::wire::Call;
use crate::wire::browser::{Browser, Control};

const MOST_OPTIONS: usize = 12;
const MOST_CHANGES: usize = 12;
const MOST_CONTROLS: usize = 60;
const SESSION_OPENS_API: &str = "The browser's session opens the API, and send_request now carries it. Make a key if \
    there are keys, or else claim get-in with no other argument.";

pub(super) struct Window {
    browser: Browser,
    /// As the driver last saw them.
    controls: Vec<Control>,
    /// It may be signed in, so what it shows may be secret.
    has_written: bool,
    /// The text that the driver last saw.
    text: String,
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
enum Move {
    Open {
        url: String,
    },
    Fill {
        control: Option<usize>,
        text: Option<String>,
        #[serde(default)]
        fields: BTreeMap<String, String>,
    },
    Click {
        control: usize,
        intent: Option<Intent>,
    },
}

impl Window {
    /// A window that may be signed in leaves its state for the next.
    pub async fn close(self, session: &Session) {
        if self.has_written
            && let Ok(state) = self.browser.save_state().await
        {
            session.known.browser_state.set(state);
        }
        self.browser.close().await;
    }

    fn control(&self, number: usize) -> Result<&Control, Stop> {
        self.controls
            .get(number)
            .ok_or_else(|| Stop::stuck("`control` must be a number from the last result of use_browser."))
    }
}

impl Toolbox {
    pub(super) async fn use_browser(&mut self, arguments: &Value) -> Result<Value, Stop> {
        let wanted: Move = typed(arguments)?;
        let mut window = match self.window.take() {
            Some(window) => window,
            None => {
                let mut browser = self.session.browser().await?;
                // A person's session is not for a driver to click around in.
                let state = if self.session.drive.has_persons_account() {
                    None
                } else {
                    self.session.known.browser_state.get()
                };
                if let Some(state) = &state {
                    browser.load_state(state).await?;
                }
                Window { browser, controls: Vec::new(), has_written: state.is_some(), text: String::new() }
            }
        };
        let outcome = match wanted {
            Move::Open { url } => self.open_page(&mut window, &url).await,
            Move::Fill { control, text, fields } => self.fill_all(&window, control.zip(text), fields).await,
            Move::Click { control, intent } => self.click(&mut window, control, intent).await,
        };
        let seen = match outcome {
            Ok(()) => self.look(&mut window).await,
            Err(stop) => Err(stop),
        };
        self.window = Some(window);
        seen
    }

    async fn open_page(&mut self, window: &mut Window, written: &str) -> Result<(), Stop> {
        if let Some(link) = self.mailed.get(written).cloned() {
            let session = self.session.clone();
            let effect = self.entering()?.effect_of(&session, &Purpose::Confirm).await?;
            // The page behind a mailed link often confirms by script as it opens.
            window.browser.allow_writes(Purpose::Confirm, effect);
            let opened = window.browser.goto(&link).await;
            window.browser.hold_writes();
            let opened = opened?;
            window.has_written = true;
            return opened.map_or(Ok(()), |page| {
                self.entering()?.note_answer(&session, &Purpose::Confirm, &page, None)
            });
        }
        let url = address(&self.session, written)?;
        if !self.library.may_visit(&url) {
            return Err(self.hold_back(
                &Call::get(url, Purpose::Explore),
                "belongs neither to the product nor to its docs",
            ));
        }
        window.browser.goto(&url).await.map(drop)
    }

    async fn fill_all(
        &self,
        window: &Window,
        one: Option<(usize, String)>,
        fields: BTreeMap<String, String>,
    ) -> Result<(), Stop> {
        let numbered = fields.into_iter().map(|(number, text)| (number.parse().unwrap_or(usize::MAX), text));
        let all: BTreeMap<usize, String> = numbered.chain(one).collect();
        if all.is_empty() {
            return Err(Stop::stuck("Give `fields`, or `control` and `text`."));
        }
        for (number, text) in all {
            self.fill(window, number, &text).await?;
        }
        Ok(())
    }

    async fn fill(&self, window: &Window, number: usize, text: &str) -> Result<(), Stop> {
        let (control, gate) = (window.control(number)?, &self.session.gate);
        let typing = Call::get(window.browser.url().await?, Purpose::Explore)
            .operation(format!("typing into `{}`", control.name));
        let field = if control.kind == "password" { "password" } else { "text" };
        let act = Act { values: json!({field: text}), ..Act::default() };
        self.with_own(&self.label, |own| act.judge(Intent::SignIn, own))
            .map_err(|why| self.hold_back(&typing, &why))?;
        let text = gate.reveal(&self.vault, text, &typing.url).map_err(|stop| gate.refuse(&typing, stop))?;
        window.browser.fill(control, &text).await
    }

    async fn click(
        &mut self,
        window: &mut Window,
        number: usize,
        intent: Option<Intent>,
    ) -> Result<(), Stop> {
        let (control, session) = (window.control(number)?.clone(), self.session.clone());
        let clicking = Call::get(window.browser.url().await?, Purpose::Explore)
            .operation(format!("a click on `{}`", shorten(&control.label)));
        if Naming::of(&control.label).is(&[Action::Delete]) {
            return Err(self.hold_back(
                &clicking,
                "may delete something; roadtest removes what was made, and the account",
            ));
        }
        let Some(intent) = intent else { return window.browser.click(&control).await };
        let act = Act { names: vec![control.label.clone()], ..Act::default() };
        self.with_own(&self.label, |own| act.judge(intent, own))
            .map_err(|why| self.hold_back(&clicking, &why))?;
        if let Some(captcha) = challenge::captcha(&window.browser.html().await?) {
            return Err(session.gate.refuse(
                &clicking,
                Stop::new(Cause::Blocked, format!("The page has a captcha ({captcha}). Skip the goal.")),
            ));
        }

        if intent == Intent::SignUp
            && let Some(Ok(document)) = window.browser.document()
        {
            let page = Page::from_html(&window.browser.whole_html().await?, &clicking.url);
            Box::pin(session.read_terms_named_on(&page, document.seq)).await;
        }

        let purpose = purpose_of(intent);
        let effect = async { self.entering()?.effect_of(&session, &purpose).await };
        let effect = effect.await.map_err(|stop| session.gate.refuse(&clicking, stop))?;
        let sent_before = window.browser.exchanges().len();
        window.has_written = true;
        window.browser.allow_writes(purpose.clone(), effect);
        let clicked = window.browser.click(&control).await;
        window.browser.hold_writes();
        let mut sent = window
            .browser
            .exchanges()
            .into_iter()
            .skip(sent_before)
            .filter(|sent| sent.why.purpose == purpose);
        match sent.next_back() {
            Some(answer) => self.entering()?.by_form().note_answer(&session, &purpose, &answer, None)?,
            None => {
                note_unsent(&session.gate, effect);
                return clicked;
            }
        }
        clicked?;
        if intent != Intent::SignIn {
            return Ok(());
        }
        let (state, url) = (window.browser.save_state().await?, window.browser.url().await?);
        let csrf_token = csrf_token_on(&window.browser.html().await?);
        let app = SignedInApp { state, url, calls: window.browser.exchanges(), csrf_token };
        self.entering()?.take_session(&session, app).await
    }

    async fn look(&mut self, window: &mut Window) -> Result<Value, Stop> {
        let (url, text) = (window.browser.url().await?, window.browser.text().await?);
        window.controls = window.browser.controls().await?;
        let values = window
            .controls
            .iter()
            .filter(|control| control.kind != "password")
            .map(|control| control.value.as_str());
        let all = values.chain([text.as_str()]).collect::<Vec<_>>().join("\n");
        let is_own = |value: &String| {
            self.with_own(&self.label, |own| own.names.iter().any(|name| value.contains(name)))
        };
        let candidates = key_candidates::in_text(&all).into_iter().map(|candidate| candidate.value);
        let secrets: Vec<_> = candidates.filter(|value| window.has_written && !is_own(value)).collect();
        secrets.iter().for_each(|secret| self.session.gate.secrets().learn(secret, SecretKind::Token));
        self.entrust(&secrets.join(" "), Some(&url));

        let (gate, masks) = (&self.session.gate, self.session.gate.recorder().masks());
        let text = masks.page_text(&gate.secrets().scrub(&text));
        let shown = |(number, control): (usize, &Control)| {
            let label = gate.secrets().scrub(control.words());
            // The fields and buttons of the drive's own account are the way to its key.
            let is_ours = masks.account() == Account::Own && control.kind != "link";
            let label = shorten(&if is_ours { label } else { masks.page_text(&label) });
            let mut shown = json!({"control": number, "kind": control.kind, "label": label});
            if !control.value.is_empty()
                && !matches!(control.kind.as_str(), "checkbox" | "radio" | "submit" | "button")
            {
                shown["value"] = shorten(&masks.page_text(&gate.secrets().scrub(&control.value))).into();
            }
            if !control.options.is_empty() {
                shown["options"] =
                    control.options.iter().take(MOST_OPTIONS).map(|it| masks.page_text(it)).collect();
            }
            let states = [
                ("required", control.required),
                ("checked", control.checked),
                ("disabled", control.disabled),
            ];
            states.into_iter().filter(|(_, holds)| *holds).for_each(|(state, _)| shown[state] = true.into());
            shown
        };
        let controls: Vec<_> = window.controls.iter().enumerate().take(MOST_CONTROLS).map(shown).collect();
        let before = std::mem::replace(&mut window.text, text.clone());
        let known: HashSet<&str> = before.lines().collect();
        let added = text.lines().filter(|line| !line.trim().is_empty() && !known.contains(line));
        let changed: Vec<_> =
            added.take(if before.is_empty() { 0 } else { MOST_CHANGES }).map(shorten).collect();
        let text = self.cut(&text.into());
        let mut seen =
            json!({"url": url, "text": text, "changed": changed, "controls": controls, "secrets": secrets});
        if self.web_session().is_some() {
            seen["note"] = SESSION_OPENS_API.into();
        }
        Ok(seen)
    }
}
