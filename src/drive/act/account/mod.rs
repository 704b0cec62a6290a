//! The executor's part for accounts, keys, grants and OAuth clients: what may be made, and what settles each.

mod evidence;

pub(crate) use self::evidence::{Conclusion, Evidence, SentForm, was_taken};
use crate::drive::Session;
use crate::formats::openapi::Operation;
use crate::lexicon::account::replaces_key;
use crate::trace::{Cause, Consent, EntryId, EntryState, Exchange, FailureKind, Purpose, Stop, Thing, Trial};
use crate::wire::ledger::{LedgerWriter, StoredCall};
use crate::wire::{Credential, Effect, Gate};

/// Something that is announced in the ledger. Left unsettled, it is reported as perhaps made.
#[derive(Clone, Copy)]
pub(crate) struct Pending(EntryId);

impl Pending {
    pub fn account(session: &Session) -> Result<Self, Stop> {
        check_terms(session)?;
        LedgerWriter::of(&session.gate).intend(Thing::Account, "account").map(Self)
    }

    pub fn client(session: &Session) -> Result<Self, Stop> {
        check_terms(session)?;
        LedgerWriter::of(&session.gate).intend(Thing::Client, "OAuth client").map(Self)
    }

    /// A key of an account that the drive made, or that came with one.
    pub fn key(session: &Session, label: &str) -> Result<Self, Stop> {
        LedgerWriter::of(&session.gate).intend(Thing::Key, label).map(Self)
    }

    /// A key of the account that the user gave. `operation` makes it; a page's button has none.
    pub fn key_of_given(session: &Session, operation: Option<&Operation>) -> Result<Self, Stop> {
        if session.drive.has_persons_account() {
            return Err(Stop::new(Cause::Unsafe, "The drive makes no key on a person's account.")
                .with_remedy("Pass --test-account if the account is disposable."));
        }
        let has_key = !session.drive.credentials.is_empty() || session.drive.pasted_credential().is_some();
        if has_key && operation.is_none_or(replaces_key) {
            return Err(Stop::new(Cause::Unsafe, "A new key might replace the one that was given.")
                .with_remedy("Let the drive sign up, with --allow signup and no `credentials`."));
        }
        Self::key(session, "API key")
    }

    pub fn effect(self) -> Effect {
        Effect::Make(self.0)
    }

    /// Waits for the calls that are to make it. They fail only while nothing but refusals has come back.
    pub async fn sending<T, E: From<Stop>>(
        self,
        gate: &Gate,
        calls: impl Future<Output = Result<T, E>>,
    ) -> Result<T, E> {
        let outcome = calls.await;
        if outcome.is_err() {
            self.settle(gate, &[Evidence::Unsent])?;
        }
        outcome
    }

    /// Enters what `evidence` shows. Gives the entry if the thing exists.
    pub fn settle(self, gate: &Gate, evidence: &[Evidence]) -> Result<Option<EntryId>, Stop> {
        let (ledger, entry) = (LedgerWriter::of(gate), self.0);
        match Conclusion::of(evidence) {
            Conclusion::Made => ledger.made(entry, Vec::new(), None).map(|()| Some(entry)),
            Conclusion::NotMade => ledger.not_made(entry).map(|()| None),
            Conclusion::Unknown => ledger.unknown(entry).map(|()| None),
        }
    }
}

/// A call that never left has made nothing.
pub(crate) fn note_unsent(gate: &Gate, effect: Effect) {
    if let Effect::Make(entry) = effect {
        // Why it did not leave is what the caller needs to hear.
        let _ = Pending(entry).settle(gate, &[Evidence::Unsent]);
    }
}

/// Whether the product may have acted on a call, although it did not say so.
pub(crate) fn is_unclear(answer: &Exchange) -> bool {
    match &answer.failure {
        Some(failure) => !matches!(failure.kind, FailureKind::Dns | FailureKind::Connect | FailureKind::Tls),
        None => answer.status().is_some_and(|status| status >= 500) || answer.has_lost_result(),
    }
}

/// Refuses where the terms ban accounts that software makes, or may, unless the user says that the owner agreed.
pub(crate) fn check_terms(session: &Session) -> Result<(), Stop> {
    session.gate.require(Consent::Signup)?;
    if session.drive.owner_agreed {
        return Ok(());
    }
    session.site().bar_to_accounts().map_or(Ok(()), Err)
}

/// Enters a token that the drive holds already: one that a server has just issued, or a login's.
pub(crate) fn enter_token(
    gate: &Gate,
    thing: Thing,
    label: &str,
    removal: Option<StoredCall>,
) -> Result<EntryId, Stop> {
    let ledger = LedgerWriter::of(gate);
    let entry = ledger.intend(thing, label)?;
    ledger.made(entry, Vec::new(), removal).map(|()| entry)
}

/// Keeps the names of what exists and the call that removes it, in case the drive is cut short.
pub(crate) fn describe(
    gate: &Gate,
    entry: EntryId,
    ids: Vec<String>,
    removal: Option<StoredCall>,
) -> Result<(), Stop> {
    let ledger = LedgerWriter::of(gate);
    if ledger.state_of(entry) == Some(EntryState::Made) {
        ledger.made(entry, ids, removal)?;
    }
    Ok(())
}

/// Sends the call that the ledger has for removing `entry`. It names the newest token of any of `renewed`.
pub(crate) async fn remove(gate: &Gate, entry: EntryId, renewed: &[Credential]) -> Result<Exchange, Stop> {
    let known = LedgerWriter::of(gate).get(entry).and_then(|entry| Some((entry.note.thing, entry.removal?)));
    let (thing, mut removal) =
        known.ok_or_else(|| Stop::new(Cause::NotMet, "The drive knows no call that removes it."))?;
    if let Some((_, body)) = &mut removal.body {
        *body = renewed.iter().fold(body.clone(), |body, credential| credential.brought_up_to_date(&body));
    }
    let purpose = if thing == Thing::Account { Purpose::DeleteAccount } else { Purpose::Revoke };
    let call = removal.call(entry, purpose)?;
    let mut answer = gate.send(call.clone()).await?;
    for spare in &removal.spare_credentials {
        if answer.refuses_credential() {
            answer = gate.send(call.clone().credential(spare)).await?;
        }
    }
    Ok(answer)
}

/// What shows that an account, a key, a grant or a client is gone.
pub(crate) enum Gone<'a> {
    /// A call that it used to open, or the account's login.
    Tried(&'a Trial),
    /// The answer to its removal, where the drive holds nothing to try.
    Said(&'a Exchange),
    /// The account that it belonged to is gone, and the drive holds nothing to try.
    WithAccount,
}

/// Settles `entry` as removed if `evidence` bears that out, and says whether it does.
pub(crate) fn settle_removal(gate: &Gate, entry: EntryId, evidence: Gone) -> Result<bool, Stop> {
    let is_gone = match evidence {
        Gone::Tried(trial) => !trial.worked && trial.inconclusive().is_none(),
        Gone::Said(answer) => answer.worked(),
        Gone::WithAccount => true,
    };
    if is_gone {
        LedgerWriter::of(gate).removed(entry)?;
    }
    Ok(is_gone)
}
