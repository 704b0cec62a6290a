//! Goes from page to page, sending the forms that stand between the drive and a goal.

use url::Url;

use super::filling::Filling;
use super::{View, Visitor};
use crate::drive::Session;
use crate::drive::act::account::{Pending, SentForm};
use crate::drive::auth::halt::{conclusive, person, stuck};
use crate::drive::auth::{Account, confirm};
use crate::drive::persona::Persona;
use crate::formats::form::{Field, Form};
use crate::formats::text::prose::quote;
use crate::lexicon::account::{complaint, speaks_of_mail};
use crate::lexicon::asks::{Asks, Hurdle};
use crate::lexicon::forms;
use crate::lexicon::signs::{is_identity_provider, offers_third_party};
use crate::trace::{Consent, Halt, Purpose, Seq};
use crate::wire::Effect;

const MOST_FORMS: usize = 8;

pub(crate) struct Goal {
    pub(super) purpose: Purpose,
    pub(super) effect: Effect,
    /// What goes into a form that asks for a code.
    code: Option<String>,
}

impl Goal {
    pub fn sign_up(account: Pending) -> Self {
        Self { purpose: Purpose::SignUp, effect: account.effect(), code: None }
    }

    pub(super) fn make(purpose: Purpose, key: Pending) -> Self {
        Self { purpose, effect: key.effect(), code: None }
    }

    pub fn confirm(code: Option<String>) -> Self {
        Self::approve(Purpose::Confirm, code)
    }

    /// Signs in where asked to, and says yes.
    pub fn approve(purpose: Purpose, code: Option<String>) -> Self {
        Self { purpose, effect: Effect::Needs(Consent::Signup), code }
    }

    /// The form to send next, with its button.
    fn next<'v>(&self, view: &'v View, is_first: bool) -> Option<(&'v Form, &'v Field)> {
        let find = |is_due: &dyn Fn(&Form) -> bool, button: fn(&'v Form) -> Option<&'v Field>| {
            view.forms.iter().filter(|form| is_due(form)).find_map(|form| Some((form, button(form)?)))
        };
        if self.purpose == Purpose::SignUp {
            let is_over = view.asks_for_code() || speaks_of_mail(&view.page.text) || view.shows_sign_out();
            let goes_on = |form: &Form| forms::may_go_on(form) && !is_over;
            return find(
                &|form| forms::signs_up(form, is_first) || !is_first && goes_on(form),
                forms::forward_button,
            );
        }
        // Once a confirmation is through, a login page is the start of something else.
        let may_sign_in = |form: &Form| {
            self.purpose != Purpose::Confirm
                || is_first && !forms::asks_for(form, Asks::Email) && !forms::asks_for(form, Asks::Login)
        };
        let may_consent = self.purpose != Purpose::SignIn && (self.purpose != Purpose::Confirm || is_first);
        find(&|form| self.code.is_some() && forms::takes_code(form), forms::sign_in_button)
            .or_else(|| find(&|form| forms::signs_in(form) && may_sign_in(form), forms::sign_in_button))
            .or_else(|| find(&|_| may_consent, forms::consent_button))
    }
}

/// A visitor's way through the pages, on behalf of an account.
pub(crate) struct Walk<'a> {
    pub session: &'a Session,
    pub account: &'a mut Account,
    pub visitor: &'a mut Visitor,
}

impl Walk<'_> {
    /// Opens `url` and goes on from there. Chromium takes over where a page does nothing without its scripts.
    pub(crate) async fn visit(&mut self, url: &Url, goal: &Goal) -> Result<View, Halt> {
        self.open(url, &goal.purpose, goal.effect).await?;
        self.go_on(goal).await
    }

    pub(super) async fn open(&mut self, url: &Url, purpose: &Purpose, effect: Effect) -> Result<View, Halt> {
        let mut view = self.visitor.open(self.session, url, purpose, effect).await?;
        if view.needs_script() && !self.visitor.has_browser() {
            self.visitor.start_browser(self.session).await?;
            let mut address = view.page.url.clone();
            address.set_fragment(address.clone().fragment().or(url.fragment()));
            view = self.visitor.open(self.session, &address, purpose, effect).await?;
        }
        self.arrive(view)
    }

    pub(super) fn arrive(&mut self, view: View) -> Result<View, Halt> {
        self.account.note_step(&view.answer);
        conclusive(&view.answer).map(|()| view)
    }

    /// Sends forms from the open page on, until none is left that serves the goal.
    pub(crate) async fn go_on(&mut self, goal: &Goal) -> Result<View, Halt> {
        let mut view = self.visitor.view.clone().ok_or_else(|| stuck("No page is open."))?;
        let (mut sent, mut code) = (Vec::new(), goal.code.clone());
        while view.caught.is_none() && sent.len() < MOST_FORMS {
            let goal = Goal { purpose: goal.purpose.clone(), effect: goal.effect, code: code.clone() };
            let Some((form, button)) = goal.next(&view, sent.is_empty()) else {
                if sent.is_empty()
                    || goal.purpose == Purpose::SignUp
                    || goal.purpose == Purpose::Confirm
                    || !speaks_of_mail(&view.page.text)
                {
                    break;
                }
                sent.push(String::new());
                (view, code) = self.follow_mail(view, &goal).await?;
                continue;
            };
            self.check_form(&view, form, &goal)?;
            let mark = mark_of(&view, form);
            let tries = sent.iter().filter(|earlier| **earlier == mark).count();
            // Only a sign-up that was plainly refused is sent again, with more filled in. A password or a code never is.
            let was_refused = !self.visitor.sent_forms.last().is_some_and(SentForm::may_have_acted);
            if tries > usize::from(goal.purpose == Purpose::SignUp && was_refused) {
                return Err(self.came_back(&view));
            }
            sent.push(mark);
            view = self.send_form(form, button, &goal, tries > 0).await?;
        }
        if goal.purpose == Purpose::SignUp && sent.is_empty() {
            let wall =
                Hurdle::demanded_by(&view.page.text).map(|hurdle| self.stop_at(hurdle, view.answer.seq));
            let path = view.page.url.path();
            return Err(
                wall.unwrap_or_else(|| stuck(format!("The drive found no button at {path} that signs up.")))
            );
        }
        if goal.purpose == Purpose::SignUp && !view.answer.succeeded() && !speaks_of_mail(&view.page.text) {
            return Err(self.came_back(&view));
        }
        Ok(view)
    }

    pub(super) async fn send_form(
        &mut self,
        form: &Form,
        button: &Field,
        goal: &Goal,
        everything: bool,
    ) -> Result<View, Halt> {
        let gave_name = self.account.record.asked.iter().any(|name| Asks::of(name) == Asks::Username);
        let login = if gave_name { &self.account.persona.username } else { &self.account.persona.email };
        let filled = Filling {
            persona: &self.account.persona,
            login,
            is_login: goal.purpose != Purpose::SignUp && forms::signs_in(form),
            code: goal.code.as_deref(),
            everything,
        }
        .apply(form);
        if goal.purpose == Purpose::SignUp {
            let given = filled
                .open_fields()
                .filter(|field| !field.value.is_empty() && (field.checked || !field.is_choice()));
            let new: Vec<_> = given
                .map(|field| asked_name(field, &self.account.persona))
                .filter(|name| !self.account.record.asked.contains(name))
                .collect();
            self.account.record.asked.extend(new);
        }
        self.visitor.is_signed_in |= forms::signs_in(form);
        let before = self.visitor.view.as_ref().map(|view| (view.answer.seq, view.page.text.clone()));
        let (earlier, before) = before.unwrap_or_default();
        let sent = self.visitor.submit(self.session, &filled, button, &goal.purpose, goal.effect).await;
        self.visitor.sent_forms.push(match &sent {
            Ok(view) => {
                let answer = (view.answer.seq != earlier).then(|| Box::new(view.answer.clone()));
                SentForm::Answered { answer, before, after: view.page.text.clone() }
            }
            Err(stop) => SentForm::BrokeOff(stop.clone()),
        });
        self.arrive(sent?)
    }

    /// Refuses a form that wants a person, or a login that the drive has no account for.
    fn check_form(&mut self, view: &View, form: &Form, goal: &Goal) -> Result<(), Halt> {
        if let Some(hurdle) = forms::hurdle(form).or(view.has_captcha.then_some(Hurdle::Captcha)) {
            return Err(self.stop_at(hurdle, view.answer.seq));
        }
        let own = [
            Some(self.session.target().clone()),
            self.session
                .survey()
                .server
                .as_ref()
                .and_then(|server| server.metadata.endpoint("authorization")),
        ];
        let url = &view.page.url;
        let is_own =
            self.session.gate.scope().holds(url) || own.iter().flatten().any(|own| own.host() == url.host());
        if !is_own && is_identity_provider(url) {
            return Err(self.stop_at(Hurdle::ThirdParty, view.answer.seq));
        }
        if goal.purpose != Purpose::SignUp
            && forms::signs_in(form)
            && self.account.entry.is_none()
            && !self.account.is_unsettled
            && !self.act_for_member()
        {
            return Err(Halt::NeedsAccount);
        }
        Ok(())
    }

    /// Takes on the persona of an account that the drive has made in another way, if there is one.
    pub(crate) fn act_for_member(&mut self) -> bool {
        let member = Account::member(self.session).map(|member| self.account.persona = member.persona);
        self.account.record.with_account |= member.is_some();
        member.is_some()
    }

    /// A login without a password goes on from a mail: by its link, or with its code.
    async fn follow_mail(&mut self, view: View, goal: &Goal) -> Result<(View, Option<String>), Halt> {
        let mail = confirm::mail(self.session, self.account, self.session.mail_patience()).await?;
        match mail.links.first() {
            Some(link) if !view.asks_for_code() => {
                Ok((self.open(link, &goal.purpose, goal.effect).await?, goal.code.clone()))
            }
            _ => Ok((view, mail.codes.into_iter().next())),
        }
    }

    /// Why a form was refused, as far as its page says.
    fn came_back(&self, view: &View) -> Halt {
        let text = &view.page.text;
        if let Some(hurdle) = Hurdle::demanded_by(text) {
            return self.stop_at(hurdle, view.answer.seq);
        }
        let complaint = quote(text, complaint());
        stuck(
            format!(
                "The form at {} was not accepted. {}",
                view.page.url.path(),
                complaint.unwrap_or_default()
            )
            .trim(),
        )
    }

    pub(crate) fn stop_at(&self, hurdle: Hurdle, evidence: Seq) -> Halt {
        Halt::Person { hurdle, evidence, screenshot: self.visitor.picture() }
    }

    /// Opens the sign-up form, following links and buttons to it if need be. Only Chromium sees what a style sheet hides.
    pub(crate) async fn open_sign_up_form(&mut self, address: &Url) -> Result<(), Halt> {
        let no_browser = self.visitor.start_browser(self.session).await.err();
        let view = self.open(address, &Purpose::SignUp, Effect::Read).await?;
        let view = self.seek_sign_up(view).await?;
        if let Some(form) =
            view.forms.iter().find(|form| forms::signs_up(form, true) && !forms::is_mainly_login(form))
        {
            Box::pin(self.session.read_terms_named_on(&view.page, view.answer.seq)).await;
            let hurdle = forms::hurdle(form).or(view.has_captcha.then_some(Hurdle::Captcha));
            return match hurdle {
                Some(hurdle) => Err(self.stop_at(hurdle, view.answer.seq)),
                None => Ok(()),
            };
        }
        match (Hurdle::demanded_by(&view.page.text), no_browser) {
            (Some(hurdle), _) => Err(self.stop_at(hurdle, view.answer.seq)),
            _ if offers_third_party(&view.page.text) => Err(person(Hurdle::ThirdParty, view.answer.seq)),
            (None, Some(stop)) if view.page.is_scripted => Err(stop.into()),
            _ => {
                self.visitor.found_no_form = true;
                Err(stuck("The sign-up page has no form."))
            }
        }
    }
}

/// A field's name may hide whether it took the address or the user name, and the login then wants the same.
fn asked_name(field: &Field, persona: &Persona) -> String {
    let is_named_so = Asks::of(field.title()) == Asks::Username;
    let name = if field.value == persona.email && is_named_so {
        "email"
    } else if field.value == persona.username
        && !is_named_so
        && matches!(Asks::of_field(field), Asks::Username | Asks::Login)
    {
        "username"
    } else {
        field.title()
    };
    name.to_owned()
}

/// What tells one form from another. Forms that only ask for a yes differ by their page alone.
fn mark_of(view: &View, form: &Form) -> String {
    let names: Vec<_> = form.open_fields().map(Field::title).collect();
    if names.is_empty() { format!("{} {}", view.page.url, view.page.title) } else { names.join(" ") }
}
