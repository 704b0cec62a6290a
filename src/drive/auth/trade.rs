//! Trading a secret that opens nothing by itself, such as a key or a client's secret, for a token.

use serde_json::Value;

use super::login::Login;
use super::survey::Survey;
use super::{Account, calls, sign_in};
use crate::drive::Session;
use crate::formats::openapi::Operation;
use crate::lexicon::account::{body_fields, may_trade};
use crate::lexicon::key_candidates::names_issued_secret;
use crate::lexicon::mailed::{self, Slot};
use crate::trace::{Exchange, Halt, SecretKind};

/// The open calls that take a secret of one of `answers`, and nothing that those lack.
pub(crate) fn takers<'s>(survey: &'s Survey, answers: &'s [Exchange]) -> impl Iterator<Item = &'s Operation> {
    survey.operations.iter().filter(move |it| may_trade(it) && values_for(it, answers).is_some())
}

fn values_for(operation: &Operation, answers: &[Exchange]) -> Option<Vec<(Slot, Value)>> {
    let slots = mailed::slots(operation);
    let answers: Vec<&Value> = answers.iter().filter_map(Exchange::result).collect();
    let values = mailed::carried_over(slots, &answers)?;
    values.iter().any(|(slot, _)| names_issued_secret(slot.name())).then_some(values)
}

pub(crate) async fn send(
    session: &Session,
    account: &mut Account,
    operation: &Operation,
    answers: &[Exchange],
) -> Result<Exchange, Halt> {
    let mut draft = calls::draft(session, account, operation);
    let values = values_for(operation, answers).unwrap_or_default();
    for (_, secret) in values.iter().filter(|(slot, _)| names_issued_secret(slot.name())) {
        session.gate.secrets().learn(secret.as_str().unwrap_or_default(), SecretKind::Token);
    }
    calls::fill(&mut draft, values);
    if body_fields(operation).iter().any(|(name, _)| *name == "grant_type") {
        draft.set_field(&["grant_type"], "client_credentials".into());
    }
    sign_in::send(session, account, Login::in_body(draft)).await
}
