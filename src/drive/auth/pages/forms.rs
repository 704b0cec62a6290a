//! What a form is for, what goes into its fields, and which button sends it.

use crate::drive::persona::Persona;
use crate::formats::asks::Asks;
use crate::formats::form::{Field, Form};
use crate::formats::text::words::Words;

pub(super) const SIGNS_UP: &[&str] = &[
    "sign up",
    "register",
    "create account",
    "create an account",
    "create your account",
    "join",
    "get started",
];
pub(super) const SIGNS_IN: &[&str] = &["sign in", "log in"];
const GOES_ON: &[&str] =
    &["continue", "next", "submit", "finish", "complete", "confirm", "verify", "activate", "send"];
const CONSENTS: &[&str] = &["allow", "authorize", "authorise", "approve", "grant", "accept", "yes", "claim"];
pub(super) const MAKES: &[&str] = &["create", "generate", "new", "add"];
pub(super) const NAMES_KEYS: &[&str] = &["api key", "key", "token", "credential"];
/// A form whose address has one of these words is never sent.
pub(super) const ENDS: &[&str] = &[
    "delete",
    "remove",
    "revoke",
    "regenerate",
    "reset",
    "rotate",
    "close",
    "deactivate",
    "log out",
    "sign out",
];
/// Nor is a button or a link with one of those or these ever used.
const STRAYS: &[&str] = &[
    "deny",
    "cancel",
    "abort",
    "reject",
    "decline",
    "no",
    "not",
    "buy",
    "pay",
    "purchase",
    "upgrade",
    "subscribe",
    "resend",
    "cookie",
    "google",
    "github",
    "gitlab",
    "microsoft",
    "apple",
    "sso",
    "passkey",
    "ssh",
    "gpg",
];

pub(super) fn may_harm(words: &Words) -> bool {
    words.has_any(ENDS) || words.has_any(STRAYS)
}

/// The button that sends the form forward: the first whose words are among `wanted`, or else its only submit button.
fn button<'f>(form: &'f Form, wanted: &[&[&str]]) -> Option<&'f Field> {
    let harmless = || form.buttons.iter().filter(|button| !may_harm(&Words::of(&button.label)));
    // A tab or a heading's link above the fields may have the same words as the button below them.
    let first_field = form.open_fields().filter_map(|field| field.handle).min();
    let place = |button: &&Field| (button.handle < first_field, button.kind != "submit");
    let named = wanted.iter().find_map(|words| {
        harmless().filter(|button| Words::of(&button.label).has_any(words)).min_by_key(place)
    });
    let has_fields = typed_fields(form).next().is_some();
    let only = || if has_fields { harmless().find(|button| button.kind == "submit") } else { None };
    if Words::of(form.action.split('?').next().unwrap_or_default()).has_any(ENDS) {
        return None;
    }
    named.or_else(only)
}

fn typed_fields(form: &Form) -> impl Iterator<Item = &Field> {
    form.open_fields().filter(|field| !field.is_choice() && field.kind != "select")
}

fn count(form: &Form, asks: Asks) -> usize {
    form.open_fields().filter(|field| field.asks() == asks).count()
}

fn asks_who(form: &Form) -> bool {
    [Asks::Email, Asks::Login, Asks::Username].into_iter().any(|asks| form.asks_for(asks))
}

/// Whether this is the first step of a sign-up. On a page meant for that, a plain "Continue" is enough.
pub(super) fn signs_up(form: &Form, is_on_its_page: bool) -> bool {
    let intent = form.intent();
    let is_named = forward_button(form).is_some_and(|button| Words::of(&button.label).has_any(SIGNS_UP));
    let is_other = intent.has_any(&["newsletter", "subscribe", "search", "contact", "waitlist", "demo"]);
    let asks = asks_who(form) || form.hurdle().is_some();
    asks && !is_other
        && (sets_password(form)
            || is_on_its_page && (is_named || !intent.has_any(SIGNS_IN))
            || is_named && form.asks_for(Asks::Password))
}

fn sets_password(form: &Form) -> bool {
    count(form, Asks::Password) > 1 || form.fields.iter().any(|field| field.autocomplete == "new-password")
}

/// Whether the first button after its fields signs in. A "Sign up" beside that leads to another form.
pub(super) fn is_mainly_login(form: &Form) -> bool {
    let last_field = form.open_fields().filter_map(|field| field.handle).max();
    let labels = form
        .buttons
        .iter()
        .filter(|button| button.handle >= last_field)
        .map(|button| Words::of(&button.label));
    let main = labels
        .filter(|label| !may_harm(label))
        .find(|label| label.has_any(SIGNS_IN) || label.has_any(SIGNS_UP));
    !sets_password(form) && main.is_some_and(|label| !label.has_any(SIGNS_UP))
}

pub(super) fn signs_in(form: &Form) -> bool {
    form.asks_for(Asks::Password)
        || asks_who(form) && form.intent().has_any(&[SIGNS_IN, &["continue", "magic link"]].concat())
}

/// A code goes into one field, or one character into each of a row.
pub(super) fn takes_code(form: &Form) -> bool {
    let fields: Vec<_> = typed_fields(form).collect();
    let is_row = fields.len() >= 4
        && fields.iter().all(|field| {
            Words::of(&field.label).has_any(&["digit", "character", "code"]) || field.label.is_empty()
        });
    form.asks_for(Asks::Code) || is_row
}

pub(super) fn forward_button(form: &Form) -> Option<&Field> {
    button(form, &[SIGNS_UP, GOES_ON, SIGNS_IN])
}

pub(super) fn sign_in_button(form: &Form) -> Option<&Field> {
    button(form, &[SIGNS_IN, GOES_ON, CONSENTS])
}

/// The button of a form that only asks for a yes.
pub(super) fn consent_button(form: &Form) -> Option<&Field> {
    if typed_fields(form).next().is_some() { None } else { button(form, &[CONSENTS, GOES_ON]) }
}

/// The button of a form that makes an API key. On a page about keys, the button need not name them.
pub(super) fn key_button(form: &Form, is_on_its_page: bool) -> Option<&Field> {
    let is_for_key = |button: &&Field| makes_key(&button.label, is_on_its_page);
    let takes_material = form.open_fields().any(|field| field.kind == "textarea" && field.required);
    if takes_material { None } else { button(form, &[MAKES]).filter(is_for_key) }
}

pub(super) fn makes_key(label: &str, is_on_its_page: bool) -> bool {
    let label = Words::of(label);
    let is_for_key = label.has_any(NAMES_KEYS) || (is_on_its_page && label.as_slice().len() == 1);
    label.has_any(MAKES) && is_for_key && !may_harm(&label)
}

/// The button of a form that asks only for a new thing's name and choices.
pub(super) fn save_button(form: &Form) -> Option<&Field> {
    let is_blank = typed_fields(form).any(|field| field.value.is_empty()) && !form.asks_for(Asks::Password);
    let says_save =
        |button: &&Field| Words::of(&button.label).is_any(&["save", "submit", "confirm", "ok", "done"]);
    if is_blank { form.buttons.iter().find(says_save) } else { None }
}

/// What goes into a form.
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
        let is_row = takes_code(form) && typed_fields(form).count() >= 4;
        let mut characters = self.code.unwrap_or_default().chars().filter(char::is_ascii_alphanumeric);
        for field in filled.fields.iter_mut().filter(|field| field.open) {
            let (asks, is_due) = (field.asks(), field.required || self.everything);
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
                _ if asks == Asks::Login && !self.is_login && form.asks_for(Asks::Email) => {
                    field.value.clone_from(&self.persona.username);
                }
                _ => self.text_for(field, is_due).into_iter().for_each(|text| field.value = text),
            }
        }
        filled
    }

    fn text_for(&self, field: &Field, is_due: bool) -> Option<String> {
        let text = match (field.asks(), field.kind.as_str()) {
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

#[cfg(test)]
mod tests {
    use super::*;

    fn form(controls: &str) -> Form {
        crate::formats::form::read(&format!("<form>{controls}</form>")).remove(0)
    }

    #[test]
    fn a_newsletter_and_a_login_are_no_sign_up() {
        assert!(signs_up(&form("<input type=email><button>Continue</button>"), true));
        assert!(!signs_up(&form("<input type=email><button>Subscribe</button>"), true));
        assert!(!signs_up(&form("<input type=email><input type=password><button>Log in</button>"), true));
    }

    #[test]
    fn never_presses_a_button_that_harms_or_leaves_the_product() {
        assert!(sign_in_button(&form("<input type=password><button>Delete account</button>")).is_none());
        let choices =
            form("<button>Continue with Google</button><button>Deny</button><button>Allow</button>");
        assert_eq!(consent_button(&choices).unwrap().label, "Allow");
        assert!(
            key_button(&form("<button>Regenerate API key</button><button>Add SSH key</button>"), true)
                .is_none()
        );
    }
}
