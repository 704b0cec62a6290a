//! What shows whether an account, a key, a grant or a client was made.

use super::is_unclear;
use crate::formats::form;
use crate::formats::text::data::walk;
use crate::lexicon::account::{asks_to_confirm, awaits_confirmation, complaints};
use crate::lexicon::asks::Hurdle;
use crate::trace::{Cause, Exchange, Stop};
use crate::wire::Credential;

/// Something that the drive saw after it had announced a thing. Only the executor draws a conclusion from it.
#[derive(Clone)]
pub(crate) enum Evidence {
    /// No request for it left.
    Unsent,
    /// The answer to the call for it.
    Answer(Exchange),
    /// The same for a key, with the credentials that the account had before.
    Issue { answer: Exchange, held: Vec<Credential> },
    /// The same for an OAuth client.
    Registration(Exchange),
    /// The forms that were sent for it.
    Forms(Vec<SentForm>),
    /// The page that followed a sign-up's last form.
    LastPage(Exchange),
    /// The forms that were sent for a key called `label`, and the text and the new secrets of the page after them.
    KeyPage { forms: Vec<SentForm>, label: String, text: String, secrets: Vec<String> },
    /// The account's keys, which would hold one called `label`.
    KeyList { list: Exchange, label: String },
    /// The answer to a sign-in or a confirmation with the account's details.
    SignIn(Exchange),
    /// The same where the login form is still on the page.
    LoginShownAgain(Exchange),
    /// After a login with its details, the page offered to sign out.
    SignedIn,
    /// A mail came to the account's address.
    Mail,
    /// Its credential opened a read that is refused without one.
    Opened,
}

/// A form whose button was pressed.
#[derive(Clone)]
pub(crate) enum SentForm {
    /// `answer` is `None` if no request left. `before` and `after` are the page's text.
    Answered {
        answer: Option<Box<Exchange>>,
        before: String,
        after: String,
    },
    BrokeOff(Stop),
}

impl SentForm {
    /// Whether the product may have acted on it: a request left, and neither its answer nor the page complains.
    pub fn may_have_acted(&self) -> bool {
        match self {
            Self::Answered { answer: None, .. } => false,
            Self::Answered { answer: Some(answer), before, after } => {
                is_unclear(answer)
                    || !(matches!(answer.status(), Some(400..)) || complaints(after) > complaints(before))
            }
            Self::BrokeOff(stop) => {
                matches!(
                    stop.cause,
                    Cause::TimedOut | Cause::Unavailable | Cause::OverLimit | Cause::Internal
                )
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Conclusion {
    Unknown,
    NotMade,
    Made,
}

impl Conclusion {
    /// One sight of a thing outweighs any number of misses.
    pub fn of(evidence: &[Evidence]) -> Self {
        evidence.iter().map(Evidence::shows).max().unwrap_or(Self::Unknown)
    }

    fn made_if(is_made: bool) -> Self {
        if is_made { Self::Made } else { Self::NotMade }
    }
}

impl Evidence {
    fn shows(&self) -> Conclusion {
        use Conclusion::{Made, NotMade, Unknown};
        match self {
            Self::Unsent => NotMade,
            Self::SignedIn | Self::Mail | Self::Opened => Made,
            Self::Answer(answer) if answer.bot_challenge().is_some() => NotMade,
            Self::Answer(answer)
            | Self::Issue { answer, .. }
            | Self::Registration(answer)
            | Self::LastPage(answer)
                if is_unclear(answer) =>
            {
                Unknown
            }
            Self::Answer(answer) if shows_its_form_again(answer) => {
                if complaints(&answer.text()) > 0 {
                    NotMade
                } else {
                    Unknown
                }
            }
            // Some products answer a sign-up that worked with a 401 or 403, because the caller is not signed in yet.
            Self::Answer(answer) => Conclusion::made_if(
                was_taken(answer) || (answer.refuses_credential() && asks_to_confirm(&answer.message())),
            ),
            Self::Issue { answer, held } => {
                let is_old = |secret: &String| held.iter().any(|held| held.secret == *secret);
                Conclusion::made_if(answer.worked() && !answer.tokens().iter().any(is_old))
            }
            Self::Registration(answer) => Conclusion::made_if(
                answer.succeeded() && answer.json().is_some_and(|client| client["client_id"].is_string()),
            ),
            Self::LastPage(_) => Made,
            Self::KeyPage { secrets, .. } if !secrets.is_empty() => Made,
            Self::Forms(forms) | Self::KeyPage { forms, .. }
                if !forms.iter().any(SentForm::may_have_acted) =>
            {
                NotMade
            }
            Self::KeyPage { label, text, .. } if text.contains(label) => Made,
            Self::Forms(_) | Self::KeyPage { .. } => Unknown,
            Self::KeyList { list, label } => match list.json() {
                Some(keys) if list.worked() => {
                    Conclusion::made_if(walk(keys).any(|(_, value)| value == label))
                }
                _ => Unknown,
            },
            Self::SignIn(answer) | Self::LoginShownAgain(answer)
                if answer.inconclusive().is_some() || answer.bot_challenge().is_some() =>
            {
                Unknown
            }
            Self::SignIn(answer) if answer.finds_no_route() && !shows_its_form_again(answer) => Unknown,
            Self::SignIn(answer) if was_taken(answer) && !shows_its_form_again(answer) => Made,
            Self::SignIn(answer) | Self::LoginShownAgain(answer) => Conclusion::made_if(is_held_up(answer)),
        }
    }
}

/// A form, or a call that holds a secret, ends at its redirect.
pub(crate) fn was_taken(answer: &Exchange) -> bool {
    answer.worked() || matches!(answer.status(), Some(302 | 303))
}

/// Whether a refusal is of an account that waits for its mail or for a person. A page's other text could say the same.
fn is_held_up(refusal: &Exchange) -> bool {
    let message = refusal.message();
    !refusal.worked() && (awaits_confirmation(&message) || Hurdle::demanded_by(&message).is_some())
}

/// Whether the answer to a posted form is a page with a form that has all the same fields.
fn shows_its_form_again(answer: &Exchange) -> bool {
    if answer.media_type().as_deref() != Some("text/html") {
        return false;
    }
    let sent: Vec<_> =
        url::form_urlencoded::parse(answer.request.body.bytes()).map(|(name, _)| name).collect();
    let is_same = |form: &form::Form| {
        sent.iter().all(|name| form.fields.iter().chain(&form.buttons).any(|field| field.name == *name))
    };
    !sent.is_empty() && form::read(&answer.text()).iter().any(is_same)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Conclusion::{Made, NotMade, Unknown};
    use super::*;
    use crate::trace::Body;

    const FORM: &str = "<form><input name=mail><input name=word type=password></form>";

    fn answer(status: u16, body: &str) -> Exchange {
        let media_type = if body.starts_with('<') { "text/html" } else { "application/json" };
        let mut answer: Exchange = serde_json::from_value(json!({
            "purpose": {"kind": "sign_up"}, "sent_ms": 0, "elapsed_ms": 0,
            "request": {"method": "POST", "url": "https://shop.example/in", "headers": []},
            "response": {"status": status, "headers": [["content-type", media_type]]},
        }))
        .unwrap();
        answer.request.body = Body::new("mail=a&word=b");
        answer.response.as_mut().unwrap().body = Body::new(body.to_owned());
        answer
    }

    fn form(status: u16, after: &str) -> SentForm {
        let answer = Some(Box::new(answer(status, "<p>")));
        SentForm::Answered { answer, before: "Join us".into(), after: after.into() }
    }

    #[test]
    fn a_sign_up_is_settled_by_its_answer() {
        for (status, body, expected) in [
            (201, "{}", Made),
            (303, "", Made),
            (403, r#"{"message": "Please verify your email."}"#, Made),
            (422, "{}", NotMade),
            (200, &format!("{FORM}<p>That address is invalid."), NotMade),
            (200, FORM, Unknown),
            (502, "<p>", Unknown),
        ] {
            assert_eq!(
                Conclusion::of(&[Evidence::Answer(answer(status, body))]),
                expected,
                "{status} {body}"
            );
        }
    }

    #[test]
    fn only_a_refused_login_shows_that_an_unclear_sign_up_made_nothing() {
        for (status, body, expected) in [
            (200, "{}", Made),
            (400, r#"{"detail": "This account is not activated."}"#, Made),
            (401, r#"{"detail": "Wrong name or password."}"#, NotMade),
            (200, FORM, NotMade),
            (200, "<p>Loading the app", Unknown),
            (405, "{}", Unknown),
            (429, "{}", Unknown),
            (503, "{}", Unknown),
        ] {
            let seen = [Evidence::Answer(answer(504, "")), Evidence::SignIn(answer(status, body))];
            assert_eq!(Conclusion::of(&seen), expected, "{status} {body}");
        }
        assert_eq!(Conclusion::of(&[Evidence::Mail, Evidence::SignIn(answer(401, "{}"))]), Made);
    }

    #[test]
    fn a_refused_second_form_does_not_undo_the_first() {
        let refused = || form(200, "The name is required");
        assert_eq!(Conclusion::of(&[Evidence::Forms(vec![refused(), form(422, "")])]), NotMade);
        assert_eq!(Conclusion::of(&[Evidence::Forms(vec![form(200, "Step 2"), refused()])]), Unknown);
    }

    #[test]
    fn a_list_settles_a_key_only_if_it_could_be_read() {
        let listed = |status, body| {
            Conclusion::of(&[Evidence::KeyList { list: answer(status, body), label: "ours".into() }])
        };
        assert_eq!(listed(200, r#"[{"name": "ours"}]"#), Made);
        assert_eq!(listed(200, r#"[{"name": "theirs"}]"#), NotMade);
        assert_eq!(listed(403, "{}"), Unknown);
    }
}
