//! Making API keys, in several kinds.

use std::time::Duration;

use jiff::Timestamp;

use super::halt::refused;
use super::key_names::KeyNames;
use super::survey::Survey;
use super::{Account, Proved, calls, proof};
use crate::drive::Session;
use crate::drive::act::account::{Conclusion, Evidence, Gone, Pending, describe, remove, settle_removal};
use crate::drive::facts::FactKind;
use crate::formats::openapi::{Location, Operation};
use crate::formats::text::data::plain_text;
use crate::lexicon::account::{Role, body_fields, inputs, replaces_key};
use crate::lexicon::key_request;
use crate::trace::{Cause, Consent, EntryId, Exchange, Halt, KeyKind, Purpose, SecretKind, Stop};
use crate::wire::Credential;

/// The answer to a call for a new key.
pub(crate) struct Issue {
    pub answer: Exchange,
    /// Set if it made one.
    entry: Option<EntryId>,
}

impl Issue {
    pub fn entry(&self) -> Result<EntryId, Halt> {
        match self.entry {
            Some(entry) => Ok(entry),
            None if self.answer.worked() => {
                Err(Stop::stuck("The API gave a key that the account had already.").into())
            }
            None => Err(refused(&self.answer)),
        }
    }

    pub async fn prove(&self, session: &Session) -> Result<Proved, Halt> {
        let entry = Some(self.entry()?);
        let mut trials = proof::in_answer(session, "key", &self.answer);
        // The answer may renew the session's cookie, which works whether or not the key does.
        trials.retain(|trial| !trial.is_cookie_session());
        let proved = proof::prove(session, &trials).await?;
        Ok(Proved { entry, ..proved.ok_or_else(|| proof::unproved(session, &self.answer))? })
    }
}

/// Announces a key, if `account` may have one more. `operation` makes it; a page's button has none.
pub(crate) fn intend(
    session: &Session,
    account: &Account,
    operation: Option<&Operation>,
) -> Result<Pending, Stop> {
    // An API that cannot tell one key from another may well have only one.
    let has_several = session.survey().call(Role::RevokeKey).is_some();
    let may_replace = |it: &Operation| replaces_key(it) || (!has_several && inputs(it).is_empty());
    if account.is_given() {
        Pending::key_of_given(session, if has_several { operation } else { None })
    } else if account.has_key() && operation.is_some_and(may_replace) {
        Err(Stop::new(Cause::NotMet, "A new key might replace the one that the drive works with."))
    } else {
        Pending::key(session, "API key")
    }
}

/// Makes a key by the operation that has made one before, or else by the likeliest.
pub(crate) async fn issue_another(
    session: &Session,
    account: &mut Account,
    kind: KeyKind,
) -> Result<Issue, Halt> {
    let survey = session.survey();
    let operation = maker(&survey, account);
    let operation =
        operation.ok_or_else(|| Stop::new(Cause::NotMet, "The API has no operation that makes a key."))?;
    let issue = issue(session, account, operation, kind).await;
    account.save(session);
    issue
}

pub(crate) fn maker<'s>(survey: &'s Survey, account: &Account) -> Option<&'s Operation> {
    let has_worked = |operation: &&Operation| account.facts.has(&FactKind::Done(operation.label()));
    survey
        .calls(Role::MakeKey)
        .iter()
        .chain(survey.calls(Role::MayGiveKey))
        .find(has_worked)
        .or(survey.call(Role::MakeKey))
}

pub(crate) async fn issue(
    session: &Session,
    account: &mut Account,
    operation: &Operation,
    kind: KeyKind,
) -> Result<Issue, Halt> {
    let (gate, label) = (&session.gate, KeyNames::new_label());
    let mut draft = calls::draft(session, account, operation);
    let fields =
        key_request::fields(operation, &label, kind.lifetime(), kind == KeyKind::Narrow, Timestamp::now());
    for (name, value) in fields.ok_or_else(|| Stop::stuck("A key cannot be given that scope or lifetime."))? {
        let is_in_body = body_fields(operation).iter().any(|(field, _)| *field == name);
        match operation.parameters.iter().find(|it| it.name == name && it.location == Location::Query) {
            Some(parameter) if !is_in_body => draft.set(parameter, &value),
            _ => draft.set_field(&[name], value),
        }
    }
    let pending = intend(session, account, Some(operation))?;
    let purpose = Purpose::MakeKey { key: kind };
    let sending = calls::send_as_owner(session, account, &mut draft, purpose, pending.effect());
    let (answer, owner) = pending.sending(gate, sending).await?;
    answer.tokens().iter().for_each(|secret| gate.secrets().learn(secret, SecretKind::Token));
    let mut evidence = vec![Evidence::Issue { answer: answer.clone(), held: account.credentials() }];
    let mut names = KeyNames::in_answer(session, &answer);
    let is_labelled = draft.body.as_ref().is_some_and(|body| body.to_string().contains(&label))
        || draft.query.iter().any(|(_, value)| *value == label);
    let needs_list = match Conclusion::of(&evidence) {
        Conclusion::Made => names.id.is_none(),
        Conclusion::Unknown => is_labelled,
        Conclusion::NotMade => false,
    };
    if needs_list && let Some(list) = names.look_up(session, account, &owner, &label).await {
        evidence.push(Evidence::KeyList { list, label: label.clone() });
    }
    let Some(entry) = pending.settle(gate, &evidence)? else { return Ok(Issue { answer, entry: None }) };
    names.label = Some(label);
    enter(session, account, entry, &names, Some(&owner))?;
    if !answer.worked() {
        return Ok(Issue { answer, entry: None });
    }
    account.learn(FactKind::Done(operation.label()), answer.seq);
    Ok(Issue { answer, entry: Some(entry) })
}

/// Gives the account a key that the executor found made, and the ledger the call by which `owner` revokes it.
pub(crate) fn enter(
    session: &Session,
    account: &mut Account,
    entry: EntryId,
    names: &KeyNames,
    owner: Option<&Credential>,
) -> Result<(), Stop> {
    let ids = names.id.iter().map(plain_text).chain(names.label.clone()).collect();
    let removal = owner.and_then(|owner| names.revocation(session, account, owner));
    account.keys.push((entry, names.secret.clone()));
    describe(&session.gate, entry, ids, removal)
}

/// Why a spare key is to be refused.
#[derive(Clone, Copy)]
pub(crate) enum Limit {
    Revoked,
    /// It may only read.
    Narrow,
    Expired,
}

/// A key of the account that the drive works with, which the product ought to refuse.
pub(crate) async fn spare_key(session: &Session, limit: Limit) -> Result<Credential, Stop> {
    let mut account = Account::working(session)?;
    let is_key = |proved: &&Proved| proved.entry.is_some() || account.is_given();
    let model = account.proved.iter().rfind(is_key).cloned();
    let model = model
        .ok_or_else(|| Stop::new(Cause::NotMet, "The drive has no working key to compare another with."))?;
    let kind = match limit {
        Limit::Revoked => session.gate.require(Consent::Delete).map(|()| KeyKind::Full)?,
        Limit::Narrow => KeyKind::Narrow,
        Limit::Expired => KeyKind::Fleeting,
    };
    let issue = issue_another(session, &mut account, kind).await.map_err(Halt::into_stop)?;
    let entry = issue.entry().map_err(Halt::into_stop)?;
    let secret = issue.answer.tokens().into_iter().next();
    let mut key = model
        .credential
        .with_secret(&secret.ok_or_else(|| Stop::stuck("A new key came without its secret."))?);
    key.name = session.credential_name("spare-key");
    match limit {
        Limit::Narrow => {}
        Limit::Expired => tokio::time::sleep(Duration::from_millis(1100)).await,
        Limit::Revoked => {
            let removal = remove(&session.gate, entry, &[]).await?;
            if !removal.worked() {
                return Err(refused(&removal).into_stop());
            }
            let after = model.read.try_with(session, &key, Purpose::AfterRemoval).await?;
            settle_removal(&session.gate, entry, Gone::Tried(&after))?;
        }
    }
    Ok(key)
}
