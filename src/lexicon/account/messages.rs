//! What the answers and pages of a sign-up speak of.

use crate::formats::text::pattern::{Pattern, pattern};

/// How sure it is that a mail is on its way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum MailDue {
    #[default]
    No,
    /// The answer speaks of verification, but may only be showing a flag.
    Perhaps,
    Surely,
}

impl MailDue {
    pub fn by(answer: &str) -> Self {
        if speaks_of_mail(answer) {
            Self::Surely
        } else if awaits_confirmation(answer) {
            Self::Perhaps
        } else {
            Self::No
        }
    }
}

pub(crate) fn speaks_of_mail(text: &str) -> bool {
    pattern!(
        r"check your (e-?mail|inbox)|\bsent\b.{0,60}(e-?mail|link|code)|(e-?mail|link|code)\b.{0,30}\bsent\b"
    )
    .is_match(text)
}

pub(crate) fn asks_to_confirm(message: &str) -> bool {
    pattern!(r"(verify|confirm|check)\W?_?(your )?e-?mail|e-?mail\W?_?(verif|confirm)").is_match(message)
}

pub(crate) fn awaits_confirmation(message: &str) -> bool {
    pattern!("verif|confirm|activat").is_match(message)
}

/// What a page says of a form that it turns down.
pub(crate) fn complaint() -> &'static Pattern {
    pattern!(r"invalid|required|must|wrong|incorrect|failed|cannot|error|not (allowed|valid)|already")
}

pub(crate) fn complaints(text: &str) -> usize {
    complaint().find_iter(text).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lexicon::labelled::sort;

    #[test]
    fn each_guess_sorts_its_examples() {
        sort(
            "speaks_of_mail",
            speaks_of_mail,
            &["Check your inbox.", "We sent you a code."],
            &["Welcome aboard.", "Mail is our product."],
        );
        sort(
            "asks_to_confirm",
            asks_to_confirm,
            &["Please verify your email.", "email_confirmation_required"],
            &["Confirm your password."],
        );
        sort(
            "awaits_confirmation",
            awaits_confirmation,
            &["The account is not activated."],
            &["Wrong password."],
        );
        sort(
            "complaints",
            |it| complaints(it) > 0,
            &["That name is already taken.", "A city is required."],
            &["Step 2 of 3"],
        );
    }
}
