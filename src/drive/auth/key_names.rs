//! What a product knows a key by, and the call that revokes that key and no other.

use serde_json::Value;

use super::survey::Survey;
use super::{Account, calls};
use crate::drive::Session;
use crate::formats::openapi::{Operation, path_variables};
use crate::formats::record::{ID_WORDS, Record, ends_in_id};
use crate::formats::text::data::{plain_text, walk};
use crate::lexicon::account::{
    Role, body_fields, deletes_one_of, is_call_for_key, names_holder, share_collection, takes_key_name,
};
use crate::lexicon::prerequisites::noun_in_path;
use crate::trace::{Consent, Exchange, Purpose};
use crate::wire::ledger::StoredCall;
use crate::wire::{Credential, Effect, random};

const LABEL_START: &str = "roadtest-";
/// An id of this length is not given to a second thing, of whatever kind.
const UNIQUE_KEY_ID: usize = 20;

#[derive(Default)]
pub(crate) struct KeyNames {
    /// Its id among the keys that `revoker` knows.
    pub id: Option<Value>,
    /// The name that the drive gave it.
    pub label: Option<String>,
    pub secret: Option<String>,
    revoker: Option<Operation>,
}

impl KeyNames {
    pub fn new_label() -> String {
        format!("{LABEL_START}{}", random::hex::<3>())
    }

    /// For a key that no call for keys made.
    pub fn new(session: &Session) -> Self {
        Self { revoker: session.survey().call(Role::RevokeKey).cloned(), ..Self::default() }
    }

    /// For the key that `answer` made, or may have.
    pub fn in_answer(session: &Session, answer: &Exchange) -> Self {
        let (survey, made_by) = (session.survey(), answer.operation_label());
        let maker = survey.operations.iter().find(|operation| operation.label() == made_by);
        let record = answer.json().filter(|_| answer.worked()).map(|json| Record::in_answer(json, "api key"));
        let field = |names| record.and_then(|record| record.first_of(names));
        let label = field(&["name", "label"]).map(plain_text);
        let shows_label = label.as_ref().is_some_and(|label| label.starts_with(LABEL_START));
        let beside = maker.and_then(|maker| revoker_beside(&survey, maker, shows_label));
        // At another collection, the same number is another key.
        let id = field(&["key id", "token id"]).or(field(&ID_WORDS));
        Self {
            id: id.filter(|id| beside.is_some() || plain_text(id).len() >= UNIQUE_KEY_ID).cloned(),
            label,
            secret: answer.tokens().into_iter().next().filter(|_| answer.worked()),
            revoker: beside.or(survey.call(Role::RevokeKey)).cloned(),
        }
    }

    /// Takes the id of the key called `label` from the list of those that its revocation knows, and gives that list.
    pub async fn look_up(
        &mut self,
        session: &Session,
        account: &Account,
        owner: &Credential,
        label: &str,
    ) -> Option<Exchange> {
        let survey = session.survey();
        let lists = survey.calls(Role::ListKeys);
        let is_beside = |list: &&Operation| self.revoker.as_ref().is_none_or(|it| share_collection(it, list));
        let beside = lists.iter().find(is_beside);
        let draft = calls::draft(session, account, beside.or(lists.first())?);
        let call = draft.call(Purpose::ListKeys, Effect::Read).ok()?.credential(owner);
        let list = session.gate.send(call).await.ok()?;
        self.id = id_in(&list, label).filter(|id| beside.is_some() || plain_text(id).len() >= UNIQUE_KEY_ID);
        Some(list)
    }

    /// `None` unless the API has a call that can be told which key to revoke.
    pub(super) fn revocation(
        &self,
        session: &Session,
        account: &Account,
        owner: &Credential,
    ) -> Option<StoredCall> {
        let operation = self.revoker.as_ref()?;
        let mut draft = calls::draft(session, account, operation);
        let is_of_key = |name: &&str| noun_in_path(&operation.path, name).is_none() && !names_holder(name);
        if let Some(name) = path_variables(&operation.path).pop().filter(is_of_key) {
            draft.path.insert(name.to_owned(), plain_text(&self.for_field(name, false)?));
        } else {
            let required = draft.body_shape().required().first().map(|name| (*name).to_owned());
            let name =
                required.or_else(|| body_fields(operation).first().map(|(name, _)| (*name).to_owned()))?;
            draft.set_field(&[&name], self.for_field(&name, true)?);
        }
        Some(StoredCall::of(
            &draft.call(Purpose::Revoke, Effect::Needs(Consent::Delete)).ok()?.credential(owner),
        ))
    }

    /// A path variable called `token` mostly means its id; a body field of that name means the secret.
    fn for_field(&self, field: &str, is_in_body: bool) -> Option<Value> {
        let secret = self.secret.clone().map(Value::from);
        if takes_key_name(field) {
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

/// The call that revokes what `maker` makes. One that is not named for keys counts only for a thing that shows its label.
fn revoker_beside<'s>(survey: &'s Survey, maker: &Operation, shows_label: bool) -> Option<&'s Operation> {
    let named = survey.calls(Role::RevokeKey).iter().find(|call| share_collection(maker, call));
    named.or_else(|| survey.operations.iter().find(|call| shows_label && deletes_one_of(maker, call)))
}

/// The id of the key that came with an account. A plain `id` is the account's, unless the call was for a key.
pub(crate) fn id_beside_account(answer: &Exchange) -> Option<Value> {
    let record = Record::in_answer(answer.json()?, "api key");
    let is_for_key = is_call_for_key(&answer.operation_label());
    let plain_id = if is_for_key { record.first_of(&ID_WORDS) } else { None };
    record.first_of(&["key id"]).or(plain_id).cloned()
}

/// The id of the key called `label`.
fn id_in(list: &Exchange, label: &str) -> Option<Value> {
    let is_named =
        |item: &Value| item.as_object().is_some_and(|fields| fields.values().any(|value| value == label));
    let (_, item) = walk(list.json()?).find(|(_, item)| is_named(item))?;
    Record::in_answer(item, "api key").id().cloned()
}
