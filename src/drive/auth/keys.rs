//! API keys: making them in several kinds, and knowing how each is revoked.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;

use super::halt::refused;
use super::survey::Survey;
use super::{Account, Proved, calls, proof};
use crate::drive::Session;
use crate::drive::act::account::{Conclusion, Evidence, Gone, Pending, describe, remove, settle_removal};
use crate::drive::facts::FactKind;
use crate::formats::account_api::{Role, body_fields, inputs};
use crate::formats::openapi::{Location, Operation, path_variables};
use crate::formats::record::{ID_WORDS, Record, ends_in_id};
use crate::formats::text::data::{plain_text, walk};
use crate::formats::text::words::Words;
use crate::lexicon::account::replaces_key;
use crate::lexicon::key_request;
use crate::lexicon::prerequisites::noun_in_path;
use crate::trace::{Cause, Consent, EntryId, Exchange, Halt, KeyKind, Purpose, SecretKind, Stop};
use crate::wire::ledger::StoredCall;
use crate::wire::{Credential, Effect, random};

/// What a product may know a key by.
#[derive(Default)]
pub(crate) struct KeyNames {
    pub id: Option<Value>,
    /// The name that the drive gave it.
    pub label: Option<String>,
    pub secret: Option<String>,
}

impl KeyNames {
    pub fn new_label() -> String {
        format!("roadtest-{}", random::hex::<3>())
    }

    pub fn in_answer(answer: &Exchange) -> Self {
        let record = answer.json().map(|json| Record::in_answer(json, "api key"));
        let field = |names| record.and_then(|record| record.first_of(names));
        Self {
            id: field(&["key id", "token id"]).or(field(&ID_WORDS)).cloned(),
            label: field(&["name", "label"]).map(plain_text),
            secret: answer.tokens().into_iter().next(),
        }
    }

    /// A path variable called `token` mostly means its id; a body field of that name means the secret.
    fn for_field(&self, field: &str, is_in_body: bool) -> Option<Value> {
        let secret = self.secret.clone().map(Value::from);
        if Words::of(field).has("name") {
            self.label.clone().map(Value::from)
        } else if ends_in_id(field) {
            self.id.clone()
        } else if is_in_body {
            secret
        } else {
            self.id.clone().or(secret)
        }
    }
}

/// The id of the key that came with an account. A plain `id` is the account's, unless the call was for a key.
pub(crate) fn id_beside_account(answer: &Exchange) -> Option<Value> {
    let record = Record::in_answer(answer.json()?, "api key");
    let is_for_key = Words::of(&answer.operation_label()).has("key");
    let plain_id = if is_for_key { record.first_of(&ID_WORDS) } else { None };
    record.first_of(&["key id"]).or(plain_id).cloned()
}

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
    let mut names = if answer.worked() { KeyNames::in_answer(&answer) } else { KeyNames::default() };
    let is_labelled = draft.body.as_ref().is_some_and(|body| body.to_string().contains(&label))
        || draft.query.iter().any(|(_, value)| *value == label);
    let needs_list = match Conclusion::of(&evidence) {
        Conclusion::Made => names.id.is_none(),
        Conclusion::Unknown => is_labelled,
        Conclusion::NotMade => false,
    };
    if needs_list && let Some(list) = list(session, account, &owner).await {
        names.id = id_in(&list, &label);
        evidence.push(Evidence::KeyList { list, label: label.clone() });
    }
    let Some(entry) = pending.settle(gate, &evidence)? else { return Ok(Issue { answer, entry: None }) };
    enter(session, account, entry, &KeyNames { label: Some(label), ..names }, Some(&owner))?;
    if !answer.worked() {
        return Ok(Issue { answer, entry: None });
    }
    account.learn(FactKind::Done(operation.label()), answer.seq);
    Ok(Issue { answer, entry: Some(entry) })
}

/// Asks for the account's keys.
pub(crate) async fn list(session: &Session, account: &Account, owner: &Credential) -> Option<Exchange> {
    let draft = calls::draft(session, account, session.survey().call(Role::ListKeys)?);
    session.gate.send(draft.call(Purpose::ListKeys, Effect::Read).ok()?.credential(owner)).await.ok()
}

/// The id of the key called `label`.
pub(crate) fn id_in(list: &Exchange, label: &str) -> Option<Value> {
    let is_named =
        |item: &Value| item.as_object().is_some_and(|fields| fields.values().any(|value| value == label));
    let (_, item) = walk(list.json()?).find(|(_, item)| is_named(item))?;
    Record::in_answer(item, "api key").id().cloned()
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
    let removal = owner.and_then(|owner| revocation(session, account, names, owner));
    account.keys.push((entry, names.secret.clone()));
    describe(&session.gate, entry, ids, removal)
}

/// `None` unless the API has a call that can be told which key to revoke.
fn revocation(
    session: &Session,
    account: &Account,
    names: &KeyNames,
    owner: &Credential,
) -> Option<StoredCall> {
    let survey = session.survey();
    let operation = survey.call(Role::RevokeKey)?;
    let mut draft = calls::draft(session, account, operation);
    let is_of_key = |name: &&str| {
        noun_in_path(&operation.path, name).is_none()
            && !Words::of(name).has_any(&["user", "username", "account"])
    };
    if let Some(name) = path_variables(&operation.path).pop().filter(is_of_key) {
        draft.path.insert(name.to_owned(), plain_text(&names.for_field(name, false)?));
    } else {
        let required = draft.body_shape().required().first().map(|name| (*name).to_owned());
        let name = required.or_else(|| body_fields(operation).first().map(|(name, _)| (*name).to_owned()))?;
        draft.set_field(&[&name], names.for_field(&name, true)?);
    }
    Some(StoredCall::of(&draft.call(Purpose::Revoke, Effect::Needs(Consent::Delete)).ok()?.credential(owner)))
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
