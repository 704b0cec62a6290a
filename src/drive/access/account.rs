//! From an account that has just been made to a credential that works.

use super::attempt::{Attempt, person, stuck};
use super::proof::{cookies_in, tokens_in};
use super::request::{Errand, message_of, refused, sent_fields};
use crate::formats::asks::{Asks, PersonGate};
use crate::formats::data::plain_text;
use crate::formats::openapi::Operation;
use crate::formats::pattern::pattern;
use crate::formats::plumbing::Role;
use crate::formats::record::{ID_WORDS, Record};
use crate::trace::{Consent, Exchange, Halt, KeyKind, Purpose, Way};
use crate::wire::{Effect, Placement};

/// Together with the two spellings of a login, this stays under the five tries that often lock an account.
const MOST_SIGN_IN_ROUTES: usize = 2;

impl Attempt<'_> {
    /// Gets a credential by the first means that works, then trades it for an API key where there are keys.
    pub async fn open_account(&mut self, answers: &[Exchange]) -> Result<(), Halt> {
        let signed_in = self.sign_in_by_api(answers).await;
        if !matches!(signed_in, Ok(()) | Err(Halt::Drive(_))) {
            return signed_in;
        }
        // A password that the API has just refused is not tried on a page as well.
        let was_refused =
            signed_in.is_err() && self.holding.sign_in.is_none() && self.record.way != Way::FormSignUp;
        let has_key = self.entrance.operation(Role::MakeKey).is_some() && self.add_key().await;
        let by_pages = match self.is_in() && (has_key || self.record.way != Way::FormSignUp) || was_refused {
            true => Ok(()),
            false => self.sign_in_by_pages().await,
        };
        match (signed_in, by_pages) {
            _ if self.is_in() => Ok(()),
            (Err(halt), Ok(()) | Err(Halt::Drive(_))) | (_, Err(halt)) => Err(halt),
            _ => Err(stuck("The drive made an account, and found no way from it to a credential.")),
        }
    }

    /// Whether a key was made and works.
    pub async fn add_key(&mut self) -> bool {
        if self.holding.credentials().is_empty() {
            return false;
        }
        match self.make_key(KeyKind::Full).await {
            Ok(pass) => {
                self.hold(pass);
                true
            }
            Err(halt) => {
                self.session.skip(&["IN-06", "LEAVE-04"], halt.into_stop());
                false
            }
        }
    }

    async fn sign_in_by_api(&mut self, answers: &[Exchange]) -> Result<(), Halt> {
        for answer in answers {
            if self.take_session(answer).await? {
                return Ok(());
            }
        }
        let has_password = self.record.way != Way::MagicLink;
        let routes = self.entrance.operations(Role::SignIn);
        let mut outcome = Ok(());
        for operation in routes.iter().take(MOST_SIGN_IN_ROUTES).filter(|_| has_password) {
            let answer = self.sign_in(operation).await?;
            if !answer.worked() {
                outcome = Err(refused(&answer));
                if awaits_something(&answer) {
                    return outcome;
                }
            } else if self.take_session(&answer).await? {
                return Ok(());
            } else {
                outcome = Err(self.unproved(&answer));
            }
        }
        let is_last_resort = routes.is_empty() && self.record.way == Way::ApiSignUp;
        if has_password && (self.takes_basic() || is_last_resort) {
            for user in [self.persona.username.clone(), self.persona.email.clone()] {
                let password = self.persona.password.clone();
                if let Some(pass) =
                    self.prove_placed("password", &password, Placement::Basic { user }).await?
                {
                    self.hold(pass);
                    return Ok(());
                }
            }
        }
        outcome
    }

    /// Signs in by API once more, if the account has a password and the API takes one.
    pub async fn sign_in_again(&mut self) -> Result<Option<Exchange>, Halt> {
        let has_password = self.holding.asked.iter().any(|name| Asks::of(name) == Asks::Password);
        let known = self.holding.sign_in.as_ref().and_then(|draft| draft.operation.clone());
        match known.as_ref().or(self.entrance.operation(Role::SignIn)).filter(|_| has_password) {
            Some(operation) => self.sign_in(operation).await.map(Some),
            None => Ok(None),
        }
    }

    /// A field called `username` takes the address where sign-up asked for no user name.
    async fn sign_in(&mut self, operation: &Operation) -> Result<Exchange, Halt> {
        let mut draft = self.draft_with_login(operation);
        let gave = |wanted| self.record.asked.iter().any(|name| Asks::of(name) == wanted);
        let login = if gave(Asks::Email) && !gave(Asks::Username) {
            &self.persona.email
        } else {
            &self.persona.username
        };
        let names: Vec<String> = sent_fields(&draft).map(|(name, _)| name).collect();
        for name in names.iter().filter(|name| draft.clone().field(&[name]).is_some()).collect::<Vec<_>>() {
            match Asks::of(name) {
                Asks::Username
                    if names.iter().any(|other| Asks::of(other) == Asks::Email)
                        && !draft.body_shape().required().contains(&name.as_str()) =>
                {
                    draft.remove_field(&[name]);
                }
                Asks::Username => draft.set_field(&[name], login.clone().into()),
                Asks::Login if !gave(Asks::Email) => draft.set_field(&[name], login.clone().into()),
                _ => {}
            }
        }
        let errand =
            Errand { purpose: Purpose::SignIn, effect: Effect::Needs(Consent::Signup), credential: None };
        let answer = self.send_mending(&mut draft, &errand).await?;
        self.holding.sign_in = answer.worked().then_some(draft);
        Ok(answer)
    }

    /// Whether the answer holds a token or a cookie that works.
    pub async fn take_session(&mut self, answer: &Exchange) -> Result<bool, Halt> {
        self.note_account_id(answer);
        let mut pass = self.prove_tokens("session", &tokens_in(answer)).await?;
        if let (None, Some(cookies)) = (&pass, cookies_in(answer)) {
            pass = self.prove_placed("cookie", &cookies, Placement::header("cookie")).await?;
        }
        Ok(pass.map(|pass| self.hold(pass)).is_some())
    }

    /// Only a record that names the persona can be trusted to be the account's.
    pub fn note_account_id(&mut self, answer: &Exchange) {
        let records = answer
            .json()
            .into_iter()
            .flat_map(|json| ["user", "account"].map(|noun| Record::in_answer(json, noun)));
        let is_own = |record: &Record| {
            let mut members = record.fields.as_object().into_iter().flatten();
            members.any(|(_, value)| value.as_str().is_some_and(|text| self.persona.is_named_in(text)))
        };
        let id = records.filter(is_own).find_map(|record| record.first_of(&ID_WORDS)).map(plain_text);
        self.holding.id = self.holding.id.take().or(id);
    }
}

/// Whether a refusal says that the account waits for something, so that another route would fare no better.
fn awaits_something(answer: &Exchange) -> bool {
    let message = message_of(answer);
    pattern!("verif|confirm|activ").is_match(&message) || PersonGate::demanded_by(&message).is_some()
}

/// Stops at an answer that succeeded, but says that a person has to act next.
pub(super) fn check_for_gate(answer: &Exchange) -> Result<(), Halt> {
    PersonGate::demanded_by(&message_of(answer)).map_or(Ok(()), |gate| Err(person(gate, answer.seq)))
}
