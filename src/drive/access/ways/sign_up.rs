//! Making an account: by a call to the API, or on the sign-up form.

use crate::drive::access::account::check_for_gate;
use crate::drive::access::attempt::{Attempt, stuck};
use crate::drive::access::confirm::Expect;
use crate::drive::access::keys::Handles;
use crate::drive::access::pages::{self, Goal};
use crate::drive::access::proof::tokens_in;
use crate::drive::access::request::{Errand, message_of, refused, sent_fields};
use crate::formats::asks::{Asks, PersonGate};
use crate::formats::pattern::pattern;
use crate::formats::plumbing::Role;
use crate::formats::record::{ID_WORDS, Record};
use crate::trace::{Exchange, Halt, Purpose, Thing, Way};
use crate::wire::Effect;

impl Attempt<'_> {
    pub(super) async fn sign_up_by_api(&mut self, role: Role) -> Result<(), Halt> {
        let operation =
            self.entrance.operation(role).ok_or_else(|| stuck("The API has no such operation."))?;
        let mut draft =
            if role == Role::SignUp { self.draft_with_login(operation) } else { self.draft(operation, None) };
        let gives = |draft: &_, wanted| sent_fields(draft).any(|(name, _)| Asks::of(&name) == wanted);
        if role == Role::MagicLink {
            self.session.gate.require(crate::trace::Consent::Signup)?;
            self.session.inbox()?;
        }
        if gives(&draft, Asks::Email) {
            self.ready_inbox().await?;
        }
        let entry = self.intend_account()?;
        let errand = Errand { purpose: Purpose::SignUp, effect: Effect::Make(entry), credential: None };
        let answer = self.send_mending(&mut draft, &errand).await;
        self.record.asked = sent_fields(&draft).map(|(name, _)| name).collect();
        let answer = match answer.and_then(accepted) {
            Ok(answer) => answer,
            Err(halt) => return Err(self.not_made(entry, halt)),
        };
        self.adopt_sent_values(&draft);
        self.note_account_id(&answer);
        self.made_account(entry, answer.seq)?;

        let is_instant = role != Role::MagicLink && !gives(&draft, Asks::Password);
        if is_instant && self.take_instant_key(&answer).await? {
            return self.follow_claim_link(&answer).await;
        }
        if role == Role::InstantKey {
            return Err(self.unproved(&answer));
        }
        check_for_gate(&answer)?;
        let expect = if role == Role::MagicLink { Expect::Surely } else { expectation(&answer.text()) };
        self.settle_in(std::slice::from_ref(&answer), expect).await?;
        self.follow_claim_link(&answer).await
    }

    /// Whether the answer to a call without a password holds a key that works.
    async fn take_instant_key(&mut self, answer: &Exchange) -> Result<bool, Halt> {
        let Some(mut pass) = self.prove_tokens("key", &tokens_in(answer)).await? else { return Ok(false) };
        self.record.way = Way::InstantKey;
        let record = answer.json().map(|json| Record::in_answer(json, "api key"));
        let named_by_keys = answer.asked_url().path().contains("key");
        let id = record.and_then(|record| {
            record.first_of(&["key id"]).or(record.first_of(&ID_WORDS).filter(|_| named_by_keys))
        });
        if let Some(id) = id {
            let (gate, handles) =
                (&self.session.gate, Handles { id: Some(id.clone()), name: String::new(), secret: None });
            let entry = gate.intend(Thing::Key, "API key")?;
            let removal = self.revocation(&handles, entry, &pass.credential);
            gate.ledger().made(entry, vec![crate::formats::data::plain_text(id)], removal)?;
            pass.entry = Some(entry);
        }
        self.hold(pass);
        Ok(true)
    }

    pub(super) async fn sign_up_by_form(&mut self) -> Result<(), Halt> {
        let (_, address) = pages::sign_up_page(self.session, self.entrance)
            .ok_or_else(|| stuck("There is no sign-up page."))?;
        self.open_sign_up_form(&address).await?;
        self.ready_inbox().await?;
        let entry = self.intend_account()?;
        let view = match self.go_on(&Goal::sign_up(entry)).await {
            Ok(view) => view,
            Err(halt) => return Err(self.not_made(entry, halt)),
        };
        self.made_account(entry, view.answer.seq)?;
        if let Some(gate) = PersonGate::demanded_by(&view.page.text) {
            return Err(self.stop_at(gate, view.answer.seq).await);
        }
        let expect = if view.asks_for_code() { Expect::Surely } else { expectation(&view.page.text) };
        self.settle_in(&view.data, expect).await
    }

    /// After silence or a 5xx nobody knows whether the account was made, so its entry stays open.
    fn not_made(&self, entry: crate::trace::EntryId, halt: Halt) -> Halt {
        use crate::trace::Cause::{TimedOut, Unavailable};
        let is_unknown = matches!(&halt, Halt::Drive(stop) if matches!(stop.cause, TimedOut | Unavailable));
        match (!is_unknown).then(|| self.session.gate.ledger().not_made(entry)) {
            Some(Err(stop)) => stop.into(),
            _ => halt,
        }
    }
}

/// Some products answer a sign-up that worked with a 401 or 403, because the caller is not signed in yet.
fn accepted(answer: Exchange) -> Result<Exchange, Halt> {
    let is_pending = pattern!(r"(verify|confirm|check)\W?_?(your )?e-?mail|e-?mail\W?_?(verif|confirm)")
        .is_match(&message_of(&answer));
    match refused(&answer) {
        _ if answer.worked() || is_pending && answer.refuses_credential() => Ok(answer),
        Halt::Drive(_) if answer.refuses_credential() => Err(Halt::NeedsAccount),
        halt => Err(halt),
    }
}

fn expectation(text: &str) -> Expect {
    if pages::speaks_of_mail(text) {
        Expect::Surely
    } else if pattern!("verif|confirm|activat").is_match(text) {
        Expect::Perhaps
    } else {
        Expect::Nothing
    }
}
