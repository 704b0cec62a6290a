//! What the drive enters in a form.

use crate::drive::persona::Persona;
use crate::formats::form::{Field, Form};
use crate::lexicon::asks::Asks;
use crate::lexicon::forms;

pub(super) struct Filling<'f> {
    pub persona: &'f Persona,
    /// What the account is known by, where a field takes either a name or an address.
    pub login: &'f str,
    pub is_login: bool,
    pub code: Option<&'f str>,
    /// Fill optional fields too, because the form was refused without them.
    pub everything: bool,
}

impl Filling<'_> {
    /// Hidden and off-screen fields keep what they were served with.
    pub fn apply(&self, form: &Form) -> Form {
        let mut filled = form.clone();
        let is_row = forms::takes_code_in_row(form);
        let mut characters = self.code.unwrap_or_default().chars().filter(char::is_ascii_alphanumeric);
        for field in filled.fields.iter_mut().filter(|field| field.open) {
            let (asks, is_due) = (Asks::of_field(field), field.required || self.everything);
            let group_is_set = form.fields.iter().any(|other| other.name == field.name && other.checked);
            match field.kind.as_str() {
                "checkbox" => field.checked |= field.required || asks == Asks::Agreement,
                "radio" => field.checked |= is_due && !group_is_set,
                "select" if field.value.is_empty() && is_due => {
                    field.value =
                        field.options.iter().find(|option| !option.is_empty()).cloned().unwrap_or_default();
                }
                "select" => {}
                _ if is_row => field.value = characters.next().into_iter().collect(),
                // Beside a field for the address, a login is a user name.
                _ if asks == Asks::Login && !self.is_login && forms::asks_for(form, Asks::Email) => {
                    field.value.clone_from(&self.persona.username);
                }
                _ => self.text_for(field, is_due).into_iter().for_each(|text| field.value = text),
            }
        }
        filled
    }

    fn text_for(&self, field: &Field, is_due: bool) -> Option<String> {
        let text = match (Asks::of_field(field), field.kind.as_str()) {
            (Asks::Person(_), _) => return None,
            (Asks::Code, _) => self.code?,
            (Asks::Login, _) => self.login,
            (Asks::Username, _) if self.is_login => self.login,
            (Asks::Other | Asks::Name, _) if !field.value.is_empty() => return None,
            (Asks::Other | Asks::Agreement, _) if !is_due => return None,
            (Asks::Other, "url") => "https://example.com/",
            (Asks::Other, "number") => "1",
            (Asks::Other, "date") => "1990-01-01",
            (asks, _) => self.persona.answer(asks).unwrap_or(&self.persona.username),
        };
        Some(text.chars().take(field.max_length.unwrap_or(usize::MAX)).collect())
    }
}
