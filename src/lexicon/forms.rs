//! What a form is for, and which button sends it.

use super::asks::{Asks, Hurdle};
use crate::formats::form::{Field, Form};
use crate::formats::text::words::Words;

pub(crate) const SIGNS_UP: &[&str] = &[
    "sign up",
    "register",
    "create account",
    "create an account",
    "create your account",
    "join",
    "get started",
];
pub(crate) const SIGNS_IN: &[&str] = &["sign in", "log in"];
const GOES_ON: &[&str] =
    &["continue", "next", "submit", "finish", "complete", "confirm", "verify", "activate", "send"];
const CONSENTS: &[&str] = &["allow", "authorize", "authorise", "approve", "grant", "accept", "yes", "claim"];
pub(crate) const MAKES: &[&str] = &["create", "generate", "new", "add"];
pub(crate) const NAMES_KEYS: &[&str] = &["api key", "key", "token", "credential"];
/// A form whose address has one of these words is never sent.
pub(crate) const ENDS: &[&str] = &[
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

pub(crate) fn may_harm(words: &Words) -> bool {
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
    if Words::of(action_path(form)).has_any(ENDS) {
        return None;
    }
    named.or_else(only)
}

fn typed_fields(form: &Form) -> impl Iterator<Item = &Field> {
    form.open_fields().filter(|field| !field.is_choice() && field.kind != "select")
}

pub(crate) fn asks_for(form: &Form, wanted: Asks) -> bool {
    count(form, wanted) > 0
}

/// What only a person can supply, if the form cannot be sent without it.
pub(crate) fn hurdle(form: &Form) -> Option<Hurdle> {
    let alone = form.open_fields().count() == 1;
    let hurdle = |field: &Field| {
        Asks::of_field(field).hurdle().filter(|hurdle| field.required || alone || *hurdle == Hurdle::Captcha)
    };
    form.open_fields().find_map(hurdle).or(form.captcha.then_some(Hurdle::Captcha))
}

/// The words of its address and its buttons, which say what sending it does.
fn intent(form: &Form) -> Words {
    let labels: Vec<&str> = form.buttons.iter().map(|button| button.label.as_str()).collect();
    Words::of(&format!("{} {}", action_path(form), labels.join(" ")))
}

fn action_path(form: &Form) -> &str {
    form.action.split('?').next().unwrap_or_default()
}

fn count(form: &Form, asks: Asks) -> usize {
    form.open_fields().filter(|field| Asks::of_field(field) == asks).count()
}

fn asks_who(form: &Form) -> bool {
    [Asks::Email, Asks::Login, Asks::Username].into_iter().any(|asks| asks_for(form, asks))
}

/// Whether this is the first step of a sign-up. On a page meant for that, a plain "Continue" is enough.
pub(crate) fn signs_up(form: &Form, is_on_its_page: bool) -> bool {
    let intent = intent(form);
    let is_named = forward_button(form).is_some_and(|button| Words::of(&button.label).has_any(SIGNS_UP));
    let is_other = intent.has_any(&["newsletter", "subscribe", "search", "contact", "waitlist", "demo"]);
    let asks = asks_who(form) || hurdle(form).is_some();
    asks && !is_other
        && (sets_password(form)
            || is_on_its_page && (is_named || !intent.has_any(SIGNS_IN))
            || is_named && asks_for(form, Asks::Password))
}

fn sets_password(form: &Form) -> bool {
    count(form, Asks::Password) > 1 || form.fields.iter().any(|field| field.autocomplete == "new-password")
}

/// Whether the first button after its fields signs in. A "Sign up" beside that leads to another form.
pub(crate) fn is_mainly_login(form: &Form) -> bool {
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

pub(crate) fn signs_in(form: &Form) -> bool {
    asks_for(form, Asks::Password)
        || asks_who(form) && intent(form).has_any(&[SIGNS_IN, &["continue", "magic link"]].concat())
}

/// A code goes into one field, or one character into each of a row.
pub(crate) fn takes_code(form: &Form) -> bool {
    let fields: Vec<_> = typed_fields(form).collect();
    let is_row = fields.len() >= 4
        && fields.iter().all(|field| {
            Words::of(&field.label).has_any(&["digit", "character", "code"]) || field.label.is_empty()
        });
    asks_for(form, Asks::Code) || is_row
}

pub(crate) fn takes_code_in_row(form: &Form) -> bool {
    takes_code(form) && typed_fields(form).count() >= 4
}

/// Whether it may be a later step of a sign-up, as any form is that asks for something and is no login.
pub(crate) fn may_go_on(form: &Form) -> bool {
    form.open_fields().next().is_some() && !intent(form).has_any(SIGNS_IN)
}

pub(crate) fn forward_button(form: &Form) -> Option<&Field> {
    button(form, &[SIGNS_UP, GOES_ON, SIGNS_IN])
}

pub(crate) fn sign_in_button(form: &Form) -> Option<&Field> {
    button(form, &[SIGNS_IN, GOES_ON, CONSENTS])
}

/// The button of a form that only asks for a yes.
pub(crate) fn consent_button(form: &Form) -> Option<&Field> {
    if typed_fields(form).next().is_some() { None } else { button(form, &[CONSENTS, GOES_ON]) }
}

/// The button of a form that makes an API key. On a page about keys, the button need not name them.
pub(crate) fn key_button(form: &Form, is_on_its_page: bool) -> Option<&Field> {
    let is_for_key = |button: &&Field| makes_key(&button.label, is_on_its_page);
    let takes_material = form.open_fields().any(|field| field.kind == "textarea" && field.required);
    if takes_material { None } else { button(form, &[MAKES]).filter(is_for_key) }
}

pub(crate) fn makes_key(label: &str, is_on_its_page: bool) -> bool {
    let label = Words::of(label);
    let is_for_key = label.has_any(NAMES_KEYS) || (is_on_its_page && label.as_slice().len() == 1);
    label.has_any(MAKES) && is_for_key && !may_harm(&label)
}

/// The button of a form that asks only for a new thing's name and choices.
pub(crate) fn save_button(form: &Form) -> Option<&Field> {
    let is_blank = typed_fields(form).any(|field| field.value.is_empty()) && !asks_for(form, Asks::Password);
    let says_save =
        |button: &&Field| Words::of(&button.label).is_any(&["save", "submit", "confirm", "ok", "done"]);
    if is_blank { form.buttons.iter().find(says_save) } else { None }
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

    #[test]
    fn only_what_cannot_be_left_out_is_a_hurdle() {
        let hurdle = |fields: &str| super::hurdle(&form(&format!("<input type=email>{fields}")));
        assert_eq!(hurdle(r#"<input type="tel">"#), None);
        assert_eq!(hurdle(r#"<input type="tel" required>"#), Some(Hurdle::Phone));
        assert_eq!(hurdle(r#"<label>Card number *<input></label>"#), Some(Hurdle::Card));
        assert_eq!(hurdle(r#"<div class="widget" data-sitekey="k"></div>"#), Some(Hurdle::Captcha));
    }
}
