//! What one way in has yielded: an account, the credentials that open it, and how it is deleted.

use std::rc::Rc;

use serde_json::Value;

use super::halt::conclusive;
use super::login::Login;
use super::reads::TestRead;
use super::survey::Survey;
use super::{Persona, calls, placements};
use crate::drive::Session;
use crate::drive::act::account::{Evidence, Pending, describe};
use crate::drive::act::is_harmless_read;
use crate::drive::facts::{Fact, FactKind, Facts, Owner};
use crate::drive::scenario::Need;
use crate::drive::surface::{Draft, spec_of};
use crate::formats::openapi::Operation;
use crate::formats::record::{ID_WORDS, Record};
use crate::formats::text::data::plain_text;
use crate::lexicon::account::{Role, is_about_caller};
use crate::trace::{Cause, EntryId, Exchange, Halt, Kind, Purpose, Seq, Stop, Way, WayIn};
use crate::wire::browser::BrowserState;
use crate::wire::ledger::StoredCall;
use crate::wire::{Call, Credential, Effect, Placement, Renewal};

/// An API may have one such call for each kind of user.
const MOST_ASKED_WHO: usize = 3;
/// The length of a UUID without its hyphens. It is more than a key's id needs, since a wrong account cannot be brought back.
const UNIQUE_ACCOUNT_ID: usize = 32;

#[derive(Clone)]
pub(crate) struct Account {
    /// How it was come by.
    pub record: WayIn,
    pub persona: Persona,
    /// Set if the drive made it.
    pub entry: Option<EntryId>,
    /// Its sign-up had an unclear answer, and the drive is looking for it.
    pub is_unsettled: bool,
    /// Its id in the product.
    pub id: Option<String>,
    /// Oldest first.
    pub proved: Vec<Proved>,
    /// A token that opened no read, but may still manage keys.
    pub unproved: Option<Credential>,
    /// Each key that was made for it, with its secret if the product showed that.
    pub keys: Vec<(EntryId, Option<String>)>,
    /// What goes with the calls that take no credential, where the API guards those against forgery.
    pub csrf: Option<Credential>,
    /// Its sign-in by API, once that has worked.
    pub sign_in: Option<Login>,
    pub deletion: Option<Draft>,
    pub(in crate::drive) facts: Rc<Facts>,
}

/// A credential with which a read worked that is refused without it.
#[derive(Clone)]
pub(crate) struct Proved {
    pub credential: Credential,
    pub read: TestRead,
    pub proof: Seq,
    /// The answer of that call, if it went over HTTP.
    pub answer: Option<Exchange>,
    /// Set for a key or a grant that the drive made.
    pub entry: Option<EntryId>,
}

impl Proved {
    /// From now on the gate replaces the credential when it has run out.
    pub fn renew_by(&mut self, renewal: Renewal) {
        let check = self.read.draft().and_then(|draft| draft.call(Purpose::Renew, Effect::Read).ok());
        self.credential.renew_by(renewal.checked_by(check.as_ref(), self.read.anonymous.status()));
    }
}

impl Account {
    pub fn new(session: &Session, way: Way, offered: Seq) -> Self {
        let (entry, id, proved, unproved, keys, sign_in, deletion, facts) = Default::default();
        let (record, persona) = (WayIn::new(way, offered), Persona::new(session));
        Self {
            record,
            persona,
            entry,
            is_unsettled: false,
            csrf: None,
            id,
            proved,
            unproved,
            keys,
            sign_in,
            deletion,
            facts,
        }
    }

    /// The account that the drive works with.
    pub fn working(session: &Session) -> Result<Self, Stop> {
        let first = session.accounts().into_iter().next();
        first.filter(|account| !account.credentials().is_empty()).ok_or_else(|| Need::Credential.unmet())
    }

    /// An account that the drive made as a person would, and got into.
    pub fn member(session: &Session) -> Option<Self> {
        session.accounts().into_iter().find(|account| account.has_login() && account.is_in())
    }

    pub fn is_in(&self) -> bool {
        !self.proved.is_empty()
    }

    pub fn is_given(&self) -> bool {
        self.record.way == Way::Given
    }

    /// Whether the drive made it with its persona's address or name.
    pub fn has_login(&self) -> bool {
        self.entry.is_some() && !self.record.way.is_agent_native()
    }

    pub fn has_key(&self) -> bool {
        self.proved.iter().any(|proved| proved.entry.is_some())
    }

    /// What may be allowed to manage it. A sign-in is often trusted with more than a key.
    pub fn credentials(&self) -> Vec<Credential> {
        self.proved.iter().map(|proved| proved.credential.clone()).chain(self.unproved.clone()).collect()
    }

    /// The same for one call. No read has shown where an unproved token goes, so it goes where that call says.
    pub fn credentials_for(&self, session: &Session, draft: &Draft) -> Vec<Credential> {
        let mut all: Vec<_> = self.proved.iter().map(|proved| proved.credential.clone()).collect();
        let Some(token) = &self.unproved else { return all };
        let mut places = Vec::new();
        if !token.is_cookie_session() {
            places
                .extend(draft.operation.iter().flat_map(|it| placements::declared_by(&session.survey(), it)));
            places.push(Placement::bearer());
        }
        for place in places.into_iter().chain([token.placement.clone()]) {
            let placed = token.clone().placed(place);
            if !all.contains(&placed) {
                all.push(placed);
            }
        }
        all
    }

    /// The key of this ledger entry, placed as the account's newest credential is.
    pub fn key(&self, entry: EntryId) -> Option<Credential> {
        let secret = self.keys.iter().find(|(key, _)| *key == entry)?.1.as_ref()?;
        let model = self.proved.iter().rfind(|proved| !proved.credential.is_cookie_session())?;
        let mut key = model.credential.with_secret(secret);
        key.name = format!("entry-{}", entry.0);
        Some(key)
    }

    /// Notes that the event `source` has shown the account to have something.
    pub(in crate::drive) fn learn(&self, kind: FactKind, source: Seq) {
        self.learn_value(kind, Value::Null, source);
    }

    pub(in crate::drive) fn learn_value(&self, kind: FactKind, value: Value, source: Seq) {
        self.facts.learn(Fact { kind, value, source, owner: Owner::Account, is_proved: true });
    }

    pub fn hold(&mut self, proved: Proved) {
        self.record.proof.get_or_insert(proved.proof);
        if let Some(answer) = &proved.answer {
            self.note_id(answer);
        }
        self.proved.push(proved);
    }

    /// Counts an answer among the calls that it took to get in.
    pub fn note_step(&mut self, answer: &Exchange) {
        if self.record.proof.is_none() && !self.record.steps.contains(&answer.seq) {
            self.record.steps.push(answer.seq);
        }
    }

    /// Sends a step that a standard spells out, and so needs no repair.
    pub async fn send(&mut self, session: &Session, call: Call) -> Result<Exchange, Halt> {
        let answer = session.gate.send(call).await?;
        self.note_step(&answer);
        conclusive(&answer).map(|()| answer)
    }

    /// Only a record that names the persona can be trusted to be the account's.
    pub fn note_id(&mut self, answer: &Exchange) {
        let Some(json) = answer.json() else { return };
        let is_own = |record: &Record| {
            record
                .members()
                .any(|(_, value)| value.as_str().is_some_and(|text| self.persona.is_named_in(text)))
        };
        let records = ["user", "account"].map(|noun| Record::in_answer(json, noun));
        let id = records.into_iter().filter(is_own).find_map(|record| record.first_of(&ID_WORDS));
        self.id = self.id.take().or(id.map(plain_text));
    }

    /// Asks the API who the caller is, if no answer has told the account's id yet.
    pub async fn look_up_id(&mut self, session: &Session) {
        let (Some(spec), Some(owner)) = (spec_of(session), self.credentials().into_iter().next()) else {
            return;
        };
        let tells = |it: &&Operation| is_about_caller(it) && is_harmless_read(it) && !it.path.contains('{');
        for operation in spec.operations().iter().filter(tells).take(MOST_ASKED_WHO) {
            if self.id.is_none()
                && let Ok(call) = calls::draft(session, self, operation).call(Purpose::Explore, Effect::Read)
                && let Ok(answer) = session.gate.send(call.credential(&owner)).await
            {
                self.note_id(&answer);
            }
        }
    }

    /// Lets the executor settle the sign-up that `answer` belongs to. Says whether that made the account.
    pub fn settle(
        &mut self,
        session: &Session,
        pending: Pending,
        answer: Seq,
        evidence: &[Evidence],
    ) -> Result<bool, Stop> {
        let Some(entry) = pending.settle(&session.gate, evidence)? else { return Ok(false) };
        (self.entry, self.record.signed_up) = (Some(entry), Some(answer));
        describe(&session.gate, entry, self.names(), None).map(|()| true)
    }

    fn names(&self) -> Vec<String> {
        let mut names: Vec<_> = self.id.iter().cloned().collect();
        if !self.record.way.is_agent_native() {
            names.extend([self.persona.email.clone(), self.persona.username.clone()]);
        }
        names
    }

    /// Does what is due once its first credential works. The drive may be cut short from here on.
    pub async fn settle_in(&mut self, session: &Session) -> Result<(), Stop> {
        if let Some(proved) = self.proved.first()
            && !session.known.auth().has_looked_again.replace(true)
        {
            Survey::look_again(session, &proved.credential).await;
        }
        self.plan_deletion(session).await
    }

    /// Works out the call that deletes it, and puts that in the ledger in case the drive is cut short.
    pub async fn plan_deletion(&mut self, session: &Session) -> Result<(), Stop> {
        let survey = session.survey();
        let (Some(entry), Some(owner)) = (self.entry, self.credentials().into_iter().next()) else {
            return Ok(());
        };
        let draft = match (&self.deletion, survey.call(Role::DeleteSelf), survey.call(Role::DeleteUser)) {
            (Some(planned), ..) => planned.clone(),
            (_, Some(operation), _) => calls::draft(session, self, operation),
            (_, _, Some(operation)) if self.has_login() => {
                self.look_up_id(session).await;
                let draft = calls::draft(session, self, operation);
                self.check_is_own(session, &draft, &owner).await?;
                draft
            }
            _ => return Ok(()),
        };
        calls::check_names_only(self, &draft)?;
        let mut credentials = self.credentials_for(session, &draft).into_iter();
        let call = draft.call(Purpose::DeleteAccount, Effect::Remove(entry))?.credential(&credentials.next());
        let removal = StoredCall { spare_credentials: credentials.collect(), ..StoredCall::of(&call) };
        self.deletion = Some(draft);
        describe(&session.gate, entry, self.names(), Some(removal))
    }

    /// A number in a path could be anybody's, so the address must hold the persona's name or its unique id, or show the name.
    async fn check_is_own(&self, session: &Session, draft: &Draft, owner: &Credential) -> Result<(), Stop> {
        let url = draft.url()?;
        let is_own_id =
            |id: &String| id.len() >= UNIQUE_ACCOUNT_ID && url.path().split('/').any(|part| part == id);
        if self.persona.is_named_in(url.path()) || self.id.as_ref().is_some_and(is_own_id) {
            return Ok(());
        }
        let answer = session.gate.send(Call::get(url, Purpose::BeforeRemoval).credential(owner)).await?;
        if answer.worked() && self.persona.is_named_in(&answer.text()) {
            Ok(())
        } else if answer.refuses_credential() {
            let reason = format!(
                "{} is closed to its own user, so nothing shows whose account a delete there would end.",
                answer.label()
            );
            Err(Stop::new(Cause::Unsafe, reason)
                .with_remedy("If it is the way out, name it as `operations.delete_account` in a drive file."))
        } else {
            Err(Stop::new(
                Cause::Unsafe,
                format!("{} does not show the drive's own account.", answer.label()),
            ))
        }
    }

    /// Records how its way went, and hands what that yielded to the rest of the drive.
    pub async fn hand_on(mut self, session: &Session, halt: Option<Halt>, browser: Option<BrowserState>) {
        if !self.is_in() {
            self.record.halt = halt;
        }
        if let Err(stop) = self.settle_in(session).await {
            session.skip(&["LEAVE-02"], stop);
        }
        let (known, newest) = (&session.known, self.proved.last());
        if let Some(proved) = newest.filter(|proved| proved.read.is_mcp())
            && known.mcp_credential.get().is_none()
        {
            known.mcp_credential.set(proved.credential.clone());
        }
        let working = match newest {
            Some(proved) => Some(proved.credential.clone()),
            None if session.survey().is_locked() => None,
            None => self.unproved.clone(),
        };
        if let Some(state) = browser
            && known.credential.get().is_none()
            && (working.is_some() || known.browser_state.get().is_none())
        {
            known.browser_state.set(state);
        }
        session.gate.record(Kind::WayIn(Box::new(self.record.clone())));
        let mut accounts = known.auth().accounts.borrow_mut();
        match working {
            Some(credential) if known.credential.get().is_none() => {
                known.credential.set(credential);
                if self.has_login() {
                    known.slot::<Persona>().set(self.persona.clone());
                }
                // Its key may be bound to the team that it was made for.
                for fact in self.facts.ids() {
                    known.facts.learn(Fact { value: serde_json::json!({"id": fact.value}), ..fact });
                }
                accounts.insert(0, self);
            }
            _ => accounts.push(self),
        }
    }

    /// Keeps what a later step has changed of an account that was handed on.
    pub fn save(&self, session: &Session) {
        let mut accounts = session.known.auth().accounts.borrow_mut();
        if let Some(kept) = accounts.iter_mut().find(|kept| Rc::ptr_eq(&kept.facts, &self.facts)) {
            let added: Vec<_> = kept.keys.iter().filter(|key| !self.keys.contains(key)).cloned().collect();
            kept.clone_from(self);
            kept.keys.extend(added);
        }
    }
}
