//! What a new account may have to do first: have a team or a workspace, or accept the terms.

use serde_json::Value;

use crate::drive::Session;
use crate::drive::act::{Answer, Executor, Judge, Source, repairing};
use crate::drive::api::Planner;
use crate::drive::auth::halt::{refused, stuck};
use crate::drive::auth::survey::Survey;
use crate::drive::auth::{Account, calls};
use crate::drive::facts::FactKind;
use crate::drive::search::Candidate;
use crate::drive::surface::{Draft, fresh_values};
use crate::formats::openapi::Operation;
use crate::formats::record::Record;
use crate::lexicon::danger;
use crate::lexicon::prerequisites::{self, ids_in, needed_nouns};
use crate::trace::{Consent, Exchange, Halt, Purpose, Stop};
use crate::wire::Effect;

/// How far the needs of a need are followed.
const MAX_DEPTH: usize = 3;

pub(super) enum Prerequisite {
    /// Takes the id of a noun from a list. Where one can be made instead, only from a list of one.
    List(Operation, String, bool),
    Make(Operation, String),
    Accept(Operation),
}

/// The ids that `operation` must be given. None is ever made up.
pub(super) fn needs_of(operation: &Operation) -> Vec<FactKind> {
    needed_nouns(operation).into_iter().map(FactKind::Id).collect()
}

/// What the API lets an account do first, whether or not anything has asked for it.
pub(super) fn usual(survey: &Survey) -> Vec<FactKind> {
    let terms = survey.operations.iter().find(|it| prerequisites::accepts_terms(it));
    let tenant = survey.operations.iter().find_map(prerequisites::made_tenant);
    terms.map(|it| FactKind::Done(it.label())).into_iter().chain(tenant.map(FactKind::Id)).collect()
}

/// What a refusal says the account still lacks.
pub(super) fn asked_for(survey: &Survey, account: &Account, refusal: &Exchange) -> Option<FactKind> {
    let message = refusal.message();
    let asked = survey.operations.iter().filter(|it| prerequisites::is_asked_for(it, &message));
    let need = |it: &Operation| {
        prerequisites::made_tenant(it).map_or_else(|| FactKind::Done(it.label()), FactKind::Id)
    };
    asked.map(need).find(|need| !account.facts.has(need))
}

/// The operations that give `wanted`, and those that give what they need in turn.
pub(super) fn candidates<T>(
    survey: &Survey,
    mut wanted: Vec<FactKind>,
    step: fn(Prerequisite) -> T,
) -> Vec<Candidate<T>> {
    let mut all: Vec<Candidate<T>> = Vec::new();
    for _ in 0..MAX_DEPTH {
        let known = all.len();
        for fact in wanted {
            let mut offer = |rank, operation: &Operation, how| {
                let (name, needs, gives) = (operation.label(), needs_of(operation), vec![fact.clone()]);
                all.push(Candidate { name, operation: step(how), rank, is_wanted: false, needs, gives });
            };
            let find = |is_it: &dyn Fn(&Operation) -> bool| survey.operations.iter().find(|it| is_it(it));
            match &fact {
                FactKind::Id(noun) => {
                    let of_noun =
                        |method| find(&|it| it.method == method && prerequisites::is_collection_of(it, noun));
                    let (list, make) = (of_noun("GET"), of_noun("POST"));
                    list.inspect(|it| {
                        offer(2, it, Prerequisite::List((*it).clone(), noun.clone(), make.is_some()))
                    });
                    make.inspect(|it| offer(1, it, Prerequisite::Make((*it).clone(), noun.clone())));
                }
                FactKind::Done(label) => {
                    if let Some(operation) = find(&|it| it.label() == *label) {
                        offer(1, operation, Prerequisite::Accept(operation.clone()));
                    }
                }
                _ => {}
            }
        }
        wanted = all[known..].iter().flat_map(|candidate| candidate.needs.clone()).collect();
    }
    all
}

impl Prerequisite {
    pub async fn meet(&self, session: &Session, account: &mut Account) -> Result<(), Halt> {
        let (Self::List(operation, ..) | Self::Make(operation, _) | Self::Accept(operation)) = self;
        let mut draft = calls::draft(session, account, operation);
        let (kind, value, answer) = match self {
            Self::List(_, noun, must_be_alone) => {
                Judge::of(session).read(operation)?;
                let answer = send(session, account, &mut draft, Effect::Read).await?;
                let ids = draft.payload(&answer).map(|list| ids_in(list, noun)).unwrap_or_default();
                let id = if *must_be_alone && ids.len() > 1 { None } else { ids.first().cloned() };
                (FactKind::Id(noun.clone()), id, answer)
            }
            Self::Make(_, noun) => {
                let answer = make(session, account, operation, noun, &mut draft).await?;
                let id = draft.payload(&answer).and_then(|made| Record::in_answer(made, noun).id().cloned());
                (FactKind::Id(noun.clone()), id, answer)
            }
            Self::Accept(_) => {
                for field in calls::sent_fields(&draft).into_iter().filter(|field| field.value.is_boolean()) {
                    draft.set_field(&field.path, true.into());
                }
                let answer = send(session, account, &mut draft, Effect::Needs(Consent::Signup)).await?;
                (FactKind::Done(operation.label()), Some(Value::Null), answer)
            }
        };
        let value =
            value.ok_or_else(|| stuck(format!("{} gave nothing to go on with.", operation.label())))?;
        account.learn_value(kind, value, answer.seq);
        Ok(())
    }
}

async fn send(
    session: &Session,
    account: &mut Account,
    draft: &mut Draft,
    effect: Effect,
) -> Result<Exchange, Halt> {
    let (answer, _) = calls::send_as_owner(session, account, draft, Purpose::Prepare, effect).await?;
    if answer.worked() { Ok(answer) } else { Err(refused(&answer)) }
}

/// It is an object like any other, so the executor judges it, proves it and removes it.
async fn make(
    session: &Session,
    account: &mut Account,
    operation: &Operation,
    noun: &str,
    draft: &mut Draft,
) -> Result<Exchange, Halt> {
    Judge::of(session).write(&[&operation.label()], danger::of_operation(noun, operation))?;
    let owner = account.credentials_for(session, draft).into_iter().next();
    let call = |draft: &Draft| Ok::<_, Stop>(draft.call(Purpose::Prepare, Effect::Read)?.credential(&owner));
    let mut planner = Planner::new(session);
    planner.credential.clone_from(&owner);
    let order = planner.written_order(&call(draft)?, Source::Written);
    let executor = Executor::http(session);
    let creation = executor.create_with(&order, async |pending| {
        let send = async |draft: &Draft, refused: Option<&Answer>| {
            let mut call = call(draft)?;
            call.why.repairs = refused.map(|refused| refused.seq);
            pending.send(call).await
        };
        repairing(draft, &mut fresh_values(), send).await
    });
    let answer = creation.await?.answer.into_exchange()?;
    account.note_step(&answer);
    if answer.worked() { Ok(answer) } else { Err(refused(&answer)) }
}
