//! Deleting the drive's own account, or revoking its key, on the pages of a product whose API does neither.

use super::filling::Filling;
use super::leads::Lead;
use super::tour::Tour;
use super::{View, Walk};
use crate::formats::form::{Field, Form};
use crate::lexicon::address::looks_like_id;
use crate::lexicon::asks::Asks;
use crate::lexicon::controls::{self, LEADS_TO_ACCOUNT, LEADS_TO_KEYS};
use crate::trace::{EntryId, Halt, Purpose};
use crate::wire::Effect;
use crate::wire::browser::Control;

/// A dialog may ask whether the caller is sure, and another for the password.
const MOST_CONFIRMATIONS: usize = 2;

impl Walk<'_> {
    /// Says whether it found the button, and pressed it.
    pub(crate) async fn delete_account(&mut self, entry: EntryId) -> Result<bool, Halt> {
        let (persona, id) = (self.account.persona.clone(), self.account.id.clone());
        // An administrator's page has such a button for other people too.
        let button = |view: &View| {
            let is_named = persona.is_named_in(&view.page.full_text)
                || view.controls.iter().any(|control| persona.is_named_in(&control.value));
            let mut segments = view.page.url.as_str().split(['/', '#', '?', '=', '&']).skip(3);
            let is_others = segments.any(|segment| looks_like_id(segment) && id.as_deref() != Some(segment));
            let button = only(view, |control| controls::deletes_account(&control.label, &control.action))?;
            (is_named && !is_others).then_some(button)
        };
        self.remove(LEADS_TO_ACCOUNT, button, Purpose::DeleteAccount, entry).await
    }

    /// The same for the key that is listed under `label`.
    pub(crate) async fn revoke_key(&mut self, entry: EntryId, label: &str) -> Result<bool, Halt> {
        let revokes =
            |control: &Control| control.row.contains(label) && controls::removes_one(&control.label);
        self.remove(LEADS_TO_KEYS, |view| only(view, revokes), Purpose::Revoke, entry).await
    }

    async fn remove(
        &mut self,
        subjects: &'static [&'static [&'static str]],
        button_on: impl Fn(&View) -> Option<Control>,
        purpose: Purpose,
        entry: EntryId,
    ) -> Result<bool, Halt> {
        let session = self.session;
        self.visitor.start_browser(session).await?;
        if !self.log_in().await? {
            return Ok(false);
        }
        let mut tour = Tour::new(subjects, &self.account.persona.username);
        let Some(mut view) = self.visitor.view.clone() else { return Ok(false) };
        let first = loop {
            if let Some(button) = button_on(&view) {
                break button;
            }
            let Some(next) = tour.next(&view, |lead: &Lead| self.is_in_scope(lead) && !lead.may_make())
            else {
                return Ok(false);
            };
            view = self.follow(&next, &Purpose::FindKey).await?;
        };
        let is_first = |field: &&Field| field.handle == Some(first.index);
        let own_form = view.forms.iter().find_map(|form| Some((form, form.buttons.iter().find(is_first)?)));
        let mut due = match own_form {
            Some((form, button)) if first.form.is_some() => (self.confirming(form, &view), button.clone()),
            _ => (Form::default(), Field { handle: Some(first.index), ..Field::default() }),
        };
        for _ in 0..=MOST_CONFIRMATIONS {
            let after = self.visitor.submit(session, &due.0, &due.1, &purpose, Effect::Remove(entry)).await?;
            if after.has_written {
                break;
            }
            let Some((form, button)) = confirmation(&view, &after) else { break };
            due = (self.confirming(form, &after), button.clone());
            view = after;
        }
        Ok(true)
    }

    /// The form with the account's details, and with the word that it asks to have typed.
    fn confirming(&self, form: &Form, view: &View) -> Form {
        let persona = &self.account.persona;
        let mut filled =
            Filling { persona, login: &persona.email, is_login: false, code: None, everything: false }
                .apply(form);
        let word = controls::word_to_type(&view.page.full_text, |word| persona.is_named_in(word));
        for field in &mut filled.fields {
            field.checked |= field.kind == "checkbox"
                && controls::asks_if_sure(&format!("{} {}", field.name, field.label));
            if let Some(word) = word
                && field.kind == "text"
                && (field.value.is_empty() || Asks::of_field(field) == Asks::Name)
            {
                word.clone_into(&mut field.value);
            }
        }
        filled
    }
}

fn only(view: &View, is_it: impl Fn(&Control) -> bool) -> Option<Control> {
    let is_pressable = |control: &&Control| matches!(control.kind.as_str(), "link" | "button" | "submit");
    let mut found = view.controls.iter().filter(is_pressable).filter(|control| is_it(control));
    let first = found.next()?;
    found.all(|other| other.href.is_some() && other.href == first.href).then(|| first.clone())
}

/// The button that says yes, in a dialog or on a page that the last press opened.
fn confirmation<'v>(before: &View, after: &'v View) -> Option<(&'v Form, &'v Field)> {
    let is_new = |button: &Field| {
        let is_in_overlay = after.controls.iter().any(|it| Some(it.index) == button.handle && it.in_overlay);
        is_in_overlay
            || before.page.url != after.page.url
            || before.controls.iter().all(|it| it.label != button.label)
    };
    let agrees = |button: &&Field| controls::agrees_to_remove(&button.label) && is_new(button);
    let mut found = after.forms.iter().filter_map(|form| Some((form, form.buttons.iter().rfind(agrees)?)));
    found.next().filter(|_| found.next().is_none())
}
