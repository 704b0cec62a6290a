//! Calls to account operations: filled in with what is known of the account, and mended from their refusals.

use serde_json::Value;

use super::halt::{person, stuck};
use super::{Account, Persona, csrf, reads, tools};
use crate::drive::Session;
use crate::drive::act::repairing;
use crate::drive::facts::FactKind;
use crate::drive::surface::{Draft, shape_at};
use crate::formats::openapi::{Location, Operation, path_variables};
use crate::formats::schema::{Field, Generator, Kind, Shape};
use crate::formats::text::data::{last_key, plain_text, walk};
use crate::formats::text::words;
use crate::lexicon::account::{
    asks, is_login_field, is_own_password, may_name_an_account, referred_noun, takes_own_id, takes_own_name,
};
use crate::lexicon::asks::{Asks, Hurdle};
use crate::lexicon::mailed::Slot;
use crate::lexicon::prerequisites::noun_in_path;
use crate::trace::{Cause, Exchange, Halt, Purpose, Stop};
use crate::wire::{Call, Credential, Effect};

/// The operation with the account's details.
pub(crate) fn draft(session: &Session, account: &Account, operation: &Operation) -> Draft {
    let choose = |field: &Field| choose(field, account);
    let mut values = Generator::new(seed(&account.persona)).choosing(&choose);
    let mut draft = reads::draft_of(session, operation, &mut values);
    for name in path_variables(&operation.path) {
        let username = account.has_login().then(|| account.persona.username.clone());
        let own = if let Some(noun) = noun_in_path(&operation.path, name) {
            account.facts.best(&FactKind::Id(noun)).map(|fact| plain_text(&fact.value))
        } else if takes_own_name(name) {
            username
        } else {
            account.id.clone().or(username)
        };
        if let Some(own) = own {
            draft.path.entry(name.to_owned()).or_insert(own);
        }
    }
    draft
}

/// The same for an operation that takes an address and a password, even if its body is not described.
pub(crate) fn draft_with_login(session: &Session, account: &Account, operation: &Operation) -> Draft {
    let mut draft = draft(session, account, operation);
    if draft.body_shape().property_names().is_empty() {
        draft.set_field(&["email"], account.persona.email.clone().into());
        draft.set_field(&["password"], account.persona.password.clone().into());
    }
    // An API with several ways to log in may give each an optional envelope.
    if sent_fields(&draft).iter().all(|field| field.asks != Asks::Password) {
        let body = operation.request_content().and_then(|content| content.schema.as_ref());
        let takes_password = |shape: &Shape| shape.property_names().into_iter().any(is_own_password);
        if let Some((name, shape)) =
            body.and_then(|body| body.shape().properties().find(|(_, it)| takes_password(it)))
        {
            let choose = |field: &Field| choose(field, account);
            draft.set_field(&[name], Generator::new(seed(&account.persona)).choosing(&choose).value(&shape));
        }
    }
    // Beside a field for the address, a login is a user name.
    let fields = sent_fields(&draft);
    if fields.iter().any(|field| field.asks == Asks::Email) {
        for login in fields.iter().filter(|field| field.asks == Asks::Login) {
            draft.set_field(&login.path, account.persona.username.clone().into());
        }
    }
    draft
}

pub(super) fn fill(draft: &mut Draft, values: Vec<(Slot, Value)>) {
    let parameters =
        draft.operation.as_ref().map(|operation| operation.parameters.clone()).unwrap_or_default();
    for (slot, value) in values {
        let place = |location: Location| {
            parameters.iter().find(|it| it.location == location && it.name == slot.name())
        };
        match slot.location.and_then(place) {
            Some(parameter) => draft.set(parameter, &value),
            None => draft.set_field(&slot.path, value),
        }
    }
}

/// Names that are made up for one account must not collide with another's.
fn seed(persona: &Persona) -> u64 {
    persona.username.bytes().fold(0, |seed, byte| seed.rotate_left(8) ^ u64::from(byte))
}

/// Sends `draft`, and again for as long as its refusal names something that can be changed.
/// An error means that the product has made nothing of it.
pub(super) async fn send(
    session: &Session,
    account: &mut Account,
    draft: &mut Draft,
    build: impl Fn(&Draft) -> Result<Call, Stop>,
) -> Result<Exchange, Halt> {
    let known = account.clone();
    let choose = |field: &Field| choose(field, &known);
    let mut values = Generator::new(!seed(&known.persona)).choosing(&choose);
    let send = async |draft: &Draft, refusal: Option<&Exchange>| {
        let refusal = refusal.map(|refusal| refusal.seq);
        // A made-up phone number may be somebody's.
        if let Some(hurdle) = demands_person(draft) {
            return Err(person(hurdle, refusal.unwrap_or(known.record.offered)));
        }
        let mut call = build(draft)?;
        call.why.repairs = refusal;
        let answer = tools::send(session, draft, call).await?;
        account.note_step(&answer);
        Ok(answer)
    };
    repairing(draft, &mut values, send).await
}

/// Gets the CSRF token that the calls before a sign-in may need.
pub(super) async fn prepare(session: &Session, account: &mut Account) {
    if account.csrf.is_none() {
        account.csrf = csrf::fetch(session, account, None).await;
    }
}

/// Sends a call that takes no credential, such as a sign-up.
pub(crate) async fn send_open(
    session: &Session,
    account: &mut Account,
    draft: &mut Draft,
    purpose: Purpose,
    effect: Effect,
) -> Result<Exchange, Halt> {
    prepare(session, account).await;
    let csrf = account.csrf.clone();
    send(session, account, draft, |draft| Ok(draft.call(purpose.clone(), effect)?.credential(&csrf))).await
}

/// Sends `draft` with each of the account's credentials, until one is not refused. Gives that one too.
pub(crate) async fn send_as_owner(
    session: &Session,
    account: &mut Account,
    draft: &mut Draft,
    purpose: Purpose,
    effect: Effect,
) -> Result<(Exchange, Credential), Halt> {
    let (known, mut first) = (account.clone(), None);
    for credential in account.credentials_for(session, draft) {
        let build = |draft: &Draft| {
            if purpose == Purpose::DeleteAccount {
                check_names_only(&known, draft)?;
            }
            Ok(draft.call(purpose.clone(), effect)?.credential(&credential))
        };
        let answer = send(session, account, draft, build).await?;
        if !answer.refuses_credential() {
            return Ok((answer, credential));
        }
        first.get_or_insert((answer, credential));
    }
    first.ok_or_else(|| stuck("The drive holds no credential for this account."))
}

/// A made-up id could be somebody's, so a deletion may hold none but the account's own.
pub(crate) fn check_names_only(account: &Account, draft: &Draft) -> Result<(), Stop> {
    let in_body = sent_fields(draft).into_iter().map(|field| (field.name, plain_text(&field.value)));
    let is_own = |value: &String| account.id.as_ref() == Some(value) || account.persona.is_named_in(value);
    match in_body.chain(draft.query.clone()).find(|(name, value)| may_name_an_account(name) && !is_own(value))
    {
        Some((name, _)) => {
            Err(Stop::new(Cause::Unsafe, format!("The drive does not know its account's `{name}`.")))
        }
        None => Ok(()),
    }
}

/// A plain value of a call's body.
pub(crate) struct SentField {
    pub path: Vec<String>,
    pub name: String,
    pub asks: Asks,
    pub value: Value,
}

pub(crate) fn sent_fields(draft: &Draft) -> Vec<SentField> {
    let leaves =
        draft.body.iter().flat_map(walk).filter(|(_, value)| !value.is_object() && !value.is_array());
    let field = |(pointer, value): (String, &Value)| {
        let (path, name): (Vec<_>, _) =
            (pointer.split('/').skip(1).map(last_key).collect(), last_key(&pointer));
        let asks = asks(&name, &shape_at(draft.body_shape(), &path).unwrap_or_default());
        SentField { path, name, asks, value: value.clone() }
    };
    leaves.map(field).collect()
}

fn demands_person(draft: &Draft) -> Option<Hurdle> {
    let mut named = draft.body.iter().flat_map(walk).filter(|(_, value)| !value.is_boolean());
    named.find_map(|(pointer, _)| Asks::of(&last_key(&pointer)).hurdle())
}

fn choose(field: &Field, account: &Account) -> Option<Value> {
    let (asks, persona) = (asks(field.name, field.shape), &account.persona);
    if let Some(fact) = referred_noun(field.name).and_then(|noun| account.facts.best(&FactKind::Id(noun))) {
        return Some(fact.value);
    }
    if let Some(id) = &account.id
        && field.required
        && takes_own_id(field.name)
    {
        let number = if field.shape.kind() == Some(Kind::Integer) { id.parse::<u64>().ok() } else { None };
        return Some(number.map_or_else(|| id.as_str().into(), Value::from));
    }
    match field.shape.kind() {
        Some(Kind::Boolean) => return (asks == Asks::Agreement).then_some(true.into()),
        None | Some(Kind::String) if field.shape.choices().is_empty() && !field.shape.flag("readOnly") => {}
        _ => return None,
    }
    if !field.required && !is_login_field(field.name, field.shape) {
        None
    } else if words::same(field.name, "id") {
        Some(persona.username.as_str().into())
    } else {
        persona.answer(asks).map(Value::from)
    }
}
