//! A way in that a driver takes call by call. The accounts, keys and proof are kept as for the drive's own search.

use super::halt::stuck;
use super::key_names::KeyNames;
use super::keys;
use super::login::Login;
use super::pages::SignedInApp;
use super::reads::{Target, TestRead};
use super::survey::Survey;
use super::{Account, Persona, Proved, proof};
use crate::drive::Session;
use crate::drive::act::account::{Conclusion, Evidence, Pending, check_terms, was_taken};
use crate::drive::facts::FactKind;
use crate::drive::scenario::Need;
use crate::drive::surface::Draft;
use crate::formats::page::{Page, is_html};
use crate::formats::record::ends_in_id;
use crate::formats::text::data::{last_key, walk};
use crate::lexicon::asks::Asks;
use crate::lexicon::key_candidates;
use crate::trace::{Consent, EntryId, Exchange, Halt, Purpose, SecretKind, Seq, Stop, Way};
use crate::wire::{Call, Credential, Effect};

const MAX_FORM_PAGES: usize = 5;

pub(crate) struct DrivenEntry {
    pub persona: Persona,
    account: Account,
    /// What the call that is under way is to make.
    pending: Option<Pending>,
    /// A sign-up whose answer left open whether it made the account.
    unclear: Option<(Pending, Seq)>,
    /// Each key made, with its secrets and what it was made with.
    keys: Vec<(EntryId, Vec<String>, Option<Credential>)>,
}

impl DrivenEntry {
    /// `None` if there is no getting in to do: the drive is inside or is to be let in, or the product is open.
    pub async fn start(session: &Session) -> Option<Self> {
        let is_settled = session.known.credential.get().is_some() || session.drive.has_given_access();
        if is_settled || !session.gate.allows(Consent::Signup) || Survey::of(session).await.is_keyless {
            return None;
        }
        let mut account = Account::new(session, Way::ApiSignUp, Seq::default());
        account.record.driven = true;
        Some(Self {
            persona: account.persona.clone(),
            account,
            pending: None,
            unclear: None,
            keys: Vec::new(),
        })
    }

    pub fn by_form(&mut self) -> &mut Self {
        if self.account.entry.is_none() {
            self.account.record.way = Way::FormSignUp;
        }
        self
    }

    /// Announces the account or the key that a call is to make.
    pub async fn effect_of(&mut self, session: &Session, purpose: &Purpose) -> Result<Effect, Stop> {
        check_terms(session)?;
        self.pending = match purpose {
            Purpose::SignUp if self.is_amid_form() => None,
            Purpose::SignUp if self.account.entry.is_some() => {
                return Err(Stop::stuck("The drive has signed up already, and makes no second account."));
            }
            Purpose::SignUp if self.unclear.is_some() => {
                return Err(Stop::stuck("The last sign-up may have worked. Try to sign in instead."));
            }
            Purpose::SignUp => {
                session.check_inbox(&self.persona).await?;
                Some(Pending::account(session)?)
            }
            Purpose::MakeKey { .. } => Some(keys::intend(session, &self.account, None)?),
            _ => None,
        };
        Ok(self.pending.map_or(Effect::Needs(Consent::Signup), Pending::effect))
    }

    /// A form may take several pages.
    fn is_amid_form(&self) -> bool {
        let record = &self.account.record;
        record.way == Way::FormSignUp
            && record.steps.len() < MAX_FORM_PAGES
            && record.signed_up.is_some()
            && record.steps.last() == record.signed_up.as_ref()
    }

    /// Takes in the answer to a step. `owner` is the credential that went with it.
    pub fn note_answer(
        &mut self,
        session: &Session,
        purpose: &Purpose,
        answer: &Exchange,
        owner: Option<Credential>,
    ) -> Result<(), Stop> {
        let (gate, account, pending) = (&session.gate, &mut self.account, self.pending.take());
        let secrets = secrets_in(answer, &self.persona);
        secrets.iter().for_each(|secret| gate.secrets().learn(secret, SecretKind::Token));
        super::oauth::learn_claim_link(session, answer);
        if matches!(purpose, Purpose::SignIn | Purpose::Confirm)
            && let Some((sign_up, seq)) = self.unclear
        {
            let evidence = [Evidence::SignIn(answer.clone())];
            account.settle(session, sign_up, seq, &evidence)?;
            if Conclusion::of(&evidence) != Conclusion::Unknown {
                self.unclear = None;
            }
        }
        let evidence = [Evidence::Answer(answer.clone())];
        let mut key = None;
        let is_taken = match (purpose, pending) {
            (Purpose::SignUp, Some(pending)) => {
                account.note_id(answer);
                if Conclusion::of(&evidence) == Conclusion::Unknown {
                    self.unclear = Some((pending, answer.seq));
                }
                account.settle(session, pending, answer.seq, &evidence)?
            }
            (_, Some(pending)) => {
                key = pending.settle(gate, &evidence)?;
                key.is_some()
            }
            (_, None) => was_taken(answer),
        };
        if !is_taken {
            return Ok(());
        }
        account.record.steps.push(answer.seq);
        account.record.offered = account.record.steps[0];
        account.note_id(answer);
        match (purpose, key) {
            (Purpose::SignUp, _) => {
                account.record.asked.extend(fields_sent(answer));
                account.record.signed_up = Some(answer.seq);
                if self.persona.is_password_in(answer.request.body.bytes())
                    || account.record.asked.iter().any(|name| Asks::of(name) == Asks::Password)
                {
                    account.learn(FactKind::Password, answer.seq);
                }
            }
            (Purpose::Confirm, _) => account.record.confirmed = Some(answer.seq),
            (_, Some(entry)) => {
                keys::enter(session, account, entry, &KeyNames::in_answer(session, answer), owner.as_ref())?;
                self.keys.push((entry, secrets, owner));
            }
            _ => {}
        }
        Ok(())
    }

    /// Keeps a sign-in that worked, since its refusal will show that the account is gone.
    pub fn keep_sign_in(&mut self, call: &Call) {
        if self.persona.is_password_in(&call.body) {
            self.account.sign_in = Some(Login::in_body(Draft::from_call(call, None)));
        }
    }

    /// Takes the session of an app that the driver has signed in to, if that opens the API.
    pub async fn take_session(&mut self, session: &Session, app: SignedInApp) -> Result<(), Stop> {
        if !self.account.is_in() {
            app.open(session, &mut self.account).await.map_err(Halt::into_stop)?;
        }
        Ok(())
    }

    /// That session, with the calls that proved it.
    pub fn session(&self) -> Option<(Credential, Vec<Seq>)> {
        let proved = self.account.proved.first()?;
        Some((proved.credential.clone(), vec![proved.read.anonymous.seq, proved.proof]))
    }

    /// Sends `read` without the credential and then with it. Gives both calls.
    pub async fn prove_on(
        &mut self,
        session: &Session,
        read: &Call,
        carried: Credential,
    ) -> Result<Vec<Seq>, Stop> {
        let test = TestRead::of(session, Target::Api(Box::new(Draft::from_call(read, None)))).await?;
        if !test.anonymous.refused {
            let label = test.anonymous.label;
            return Err(Stop::stuck(format!(
                "{label} is not refused without the credential, so it proves nothing."
            )));
        }
        let key = proof::credential(session, "key", &carried.secret, carried.placement).also_for([&read.url]);
        let proved = proof::prove_on(session, &[key], &[test]).await;
        self.enter_with(session, proved.map_err(Halt::into_stop)?).await
    }

    /// Tries `secret` wherever the search would.
    pub async fn prove(&mut self, session: &Session, secret: &str) -> Result<Vec<Seq>, Stop> {
        let proved = proof::prove(session, &proof::placed(session, "key", &[secret.to_owned()])).await;
        self.enter_with(session, proved.map_err(Halt::into_stop)?).await
    }

    async fn enter_with(&mut self, session: &Session, proved: Option<Proved>) -> Result<Vec<Seq>, Stop> {
        let mut proved =
            proved.ok_or_else(|| Stop::stuck("The credential opened no call that is refused without it."))?;
        let made = self.keys.iter().find(|(_, secrets, _)| secrets.contains(&proved.credential.secret));
        proved.entry = made.map(|(entry, ..)| *entry);
        // What made the key is often trusted with more, such as deleting the account.
        if let Some((.., Some(owner))) = made
            && !self.account.is_in()
        {
            let owner = proof::credential(session, "session", &owner.secret, owner.placement.clone());
            let held =
                proof::prove_on(session, std::slice::from_ref(&owner), std::slice::from_ref(&proved.read));
            self.account.proved.extend(held.await.map_err(Halt::into_stop)?);
            self.account.unproved = Some(owner);
        }
        let evidence = vec![proved.read.anonymous.seq, proved.proof];
        session.known.auth().placement.set(proved.credential.placement.clone());
        self.account.hold(proved);
        Ok(evidence)
    }

    /// Records the way, and hands what it yielded to the rest of the drive.
    pub async fn finish(mut self, session: &Session) {
        if self.account.record.steps.is_empty() {
            return;
        }
        if self.account.entry.is_none() {
            self.account.record.way = Way::InstantKey;
        }
        if self.account.is_in() {
            session.provide(Need::Credential);
            // The search would only make a second account by it.
            session.note_tried(self.account.record.way);
        }
        self.account.hand_on(session, Some(stuck("The driver got no credential that works.")), None).await;
    }
}

/// On a product that the planner cannot read, a secret may stand under any name.
fn secrets_in(answer: &Exchange, persona: &Persona) -> Vec<String> {
    let values =
        answer.json().into_iter().flat_map(walk).filter(|(pointer, _)| !ends_in_id(&last_key(pointer)));
    let body = answer.text();
    let page = is_html(&body).then(|| Page::from_html(&body, &answer.request.url).text);
    let texts = values.filter_map(|(_, value)| value.as_str()).chain(page.as_deref());
    let random = texts.flat_map(key_candidates::in_text).map(|found| found.value);
    answer.tokens().into_iter().chain(random).filter(|secret| !persona.is_named_in(secret)).collect()
}

fn fields_sent(answer: &Exchange) -> Vec<String> {
    let body = &answer.request.body;
    match body.json() {
        Some(json) => walk(json)
            .filter(|(_, value)| !value.is_object() && !value.is_array())
            .map(|(pointer, _)| last_key(&pointer))
            .collect(),
        None => url::form_urlencoded::parse(body.bytes()).map(|(name, _)| name.into_owned()).collect(),
    }
}
