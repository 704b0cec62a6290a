//! What a field of a sign-up asks for, whether it is a JSON property or a form control.

use serde::{Deserialize, Serialize};

use crate::formats::form::Field;
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::Words;

/// Something that only a person can supply. A drive stops at one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Hurdle {
    #[strum(to_string = "a captcha")]
    Captcha,
    #[strum(to_string = "a phone number")]
    Phone,
    #[strum(to_string = "a payment card")]
    Card,
    #[strum(to_string = "an identity document")]
    IdDocument,
    #[strum(to_string = "an invitation or an administrator's approval")]
    Approval,
    #[strum(to_string = "an account with a third party")]
    ThirdParty,
}

/// The meaning of a field.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Asks {
    Email,
    Password,
    /// A name to sign in with.
    Username,
    /// Either an address or a user name.
    Login,
    Name,
    /// A code that the product sent by mail.
    Code,
    /// Agreement to the terms.
    Agreement,
    Person(Hurdle),
    Other,
}

const CAPTCHA: &[&str] = &["captcha", "recaptcha", "hcaptcha", "turnstile", "not a robot"];
const PHONE: &[&str] = &["phone", "phone number", "telephone", "tel", "mobile", "msisdn", "sms"];
const CARD: &[&str] =
    &["card number", "credit card", "card token", "cc number", "cvc", "cvv", "payment method", "iban"];
const ID_DOCUMENT: &[&str] = &[
    "passport",
    "ssn",
    "social security",
    "national id",
    "government id",
    "id document",
    "identity document",
    "drivers license",
    "driver s license",
    "kyc",
];
const INVITATION: &[&str] = &["invite", "invitation"];
const USERNAME: &[&str] = &["user name", "handle", "nick name", "account name", "login name", "user id"];

impl Asks {
    /// The meaning of a field's name or label.
    pub fn of(name: &str) -> Self {
        // A repeated field is often numbered, as in `password2`.
        let words = Words::of(name.trim_end_matches(|c: char| c.is_ascii_digit()));
        let email = words.has_any(&["email", "email address"]) || words.is_any(&["mail"]);
        if let Some(hurdle) = hurdle_named(&words)
            && !email
        {
            Self::Person(hurdle)
        } else if words.has_any(&["password", "passwd", "passphrase", "pwd"]) || words.is_any(&["pass"]) {
            Self::Password
        } else if is_code(&words) {
            Self::Code
        } else if words.has_any(&["term", "tos", "agree", "accept", "privacy policy", "eula"]) {
            Self::Agreement
        } else if email && words.has_any(USERNAME)
            || words.is_any(&["login", "login id", "identifier", "identity", "user"])
        {
            Self::Login
        } else if email {
            Self::Email
        } else if words.has_any(USERNAME) {
            Self::Username
        } else if words.has_any(&["name", "first name", "last name", "full name", "display name", "surname"])
        {
            Self::Name
        } else {
            Self::Other
        }
    }

    /// The same for a form's control, whose type says more than its name.
    pub fn of_field(field: &Field) -> Self {
        let named = [&field.label, &field.name].map(|text| Self::of(text));
        let named = named.into_iter().find(|asks| *asks != Self::Other).unwrap_or(Self::Other);
        match (field.kind.as_str(), field.autocomplete.as_str()) {
            ("checkbox", _) if matches!(named, Self::Agreement | Self::Person(Hurdle::Captcha)) => named,
            ("checkbox" | "radio" | "select", _) => Self::Other,
            (_, "one-time-code") if named.hurdle().is_none() => Self::Code,
            ("password", _) if named.hurdle().is_none() => Self::Password,
            ("email", _) => Self::Email,
            ("tel", _) if named != Self::Code => Self::Person(Hurdle::Phone),
            (_, card) if card.starts_with("cc-") => Self::Person(Hurdle::Card),
            (_, "username") if named == Self::Other => Self::Login,
            _ => named,
        }
    }

    pub fn hurdle(self) -> Option<Hurdle> {
        match self {
            Self::Person(hurdle) => Some(hurdle),
            _ => None,
        }
    }
}

fn is_code(words: &Words) -> bool {
    let qualifiers =
        ["verification", "verify", "confirmation", "activation", "one time", "digit", "email", "login"];
    words.has("otp")
        || words.is_any(&["code", "pin", "passcode", "enter code", "enter the code", "your code"])
        || words.has("code") && words.has_any(&qualifiers)
}

fn hurdle_named(words: &Words) -> Option<Hurdle> {
    let hurdles = [
        (CAPTCHA, Hurdle::Captcha),
        (PHONE, Hurdle::Phone),
        (CARD, Hurdle::Card),
        (ID_DOCUMENT, Hurdle::IdDocument),
        (INVITATION, Hurdle::Approval),
    ];
    hurdles.into_iter().find(|(names, _)| words.has_any(names)).map(|(_, hurdle)| hurdle)
}

impl Hurdle {
    /// The hurdle that a refusal or a notice says is in the way. Merely mentioning a phone or a card is not enough.
    pub fn demanded_by(message: &str) -> Option<Self> {
        // A path names a file or a page, as in a stack trace.
        let prose = pattern!(r"\S*[/\\]\S+[/\\]\S*").replace_all(message, "");
        prose.split(['.', '!', '\n']).map(Words::of).find_map(|sentence| {
            if sentence.has_any(AWAITS_APPROVAL) {
                return Some(Self::Approval);
            }
            let waived = sentence.has_any(&["no", "without", "optional", "not required"]);
            if sentence.has_any(DEMANDS) && !waived { hurdle_named(&sentence) } else { None }
        })
    }
}

const DEMANDS: &[&str] =
    &["required", "require", "missing", "must", "need", "needed", "verify", "failed", "invalid"];
const AWAITS_APPROVAL: &[&str] = &[
    "pending approval",
    "awaiting approval",
    "waiting for approval",
    "admin approval",
    "administrator approval",
    "must be approved",
    "approved by an",
    "must approve",
    "on the waitlist",
    "on the waiting list",
    "invite only",
    "invitation only",
    "registration is disabled",
    "registration disabled",
    "registration is closed",
    "sign up is disabled",
    "sign ups are disabled",
    "sign ups are closed",
    "sign up disabled",
];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::form;
    use crate::lexicon::labelled::tally;

    #[test]
    fn knows_fields_by_any_spelling() {
        let cases = [
            ("emailAddress", Asks::Email),
            ("E-mail", Asks::Email),
            ("Email or phone", Asks::Email),
            ("passwordConfirm", Asks::Password),
            ("password2", Asks::Password),
            ("user_name", Asks::Username),
            ("Username or Email Address", Asks::Login),
            ("first_name", Asks::Name),
            ("Verification code", Asks::Code),
            ("country_code", Asks::Other),
            ("accept_tos", Asks::Agreement),
            ("invite_code", Asks::Person(Hurdle::Approval)),
            ("SMS verification code", Asks::Person(Hurdle::Phone)),
            ("g-recaptcha-response", Asks::Person(Hurdle::Captcha)),
        ];
        tally("Asks::of", cases.map(|(name, meaning)| (meaning, Asks::of(name), name)));
    }

    #[test]
    fn a_hurdle_must_be_demanded() {
        assert_eq!(Hurdle::demanded_by("phone_number is required"), Some(Hurdle::Phone));
        assert_eq!(Hurdle::demanded_by("Thanks! Your account is pending approval."), Some(Hurdle::Approval));
        assert_eq!(Hurdle::demanded_by("at failed (/srv/lib/passport/index.js:3)"), None);
        assert_eq!(Hurdle::demanded_by("No credit card required. Get the mobile app."), None);
    }

    #[test]
    fn a_controls_type_counts_before_its_name() {
        let cases = [
            ("<label>Work e-mail<input name=f1></label>", Asks::Email),
            ("<input type=password name=retype>", Asks::Password),
            ("<input type=checkbox name=email_me>", Asks::Other),
            ("<input name=n autocomplete=cc-number>", Asks::Person(Hurdle::Card)),
        ];
        let asks = |html: &str| Asks::of_field(&form::read(html)[0].fields[0]);
        tally("Asks::of_field", cases.map(|(html, meaning)| (meaning, asks(html), html)));
    }
}
