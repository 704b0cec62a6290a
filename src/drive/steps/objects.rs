//! Takes a written step's call to the executor, with what the later steps say of the object that it makes.

use std::rc::Rc;

use http::Method;
use serde_json::Value;

use super::{Walk, operation, request};
use crate::drive::Session;
use crate::drive::act::{Answer, Executor, Order, Source};
use crate::drive::api::{Planner, with_new_key};
use crate::drive::mcp::Connection;
use crate::drive::scenario::template::Variables;
use crate::drive::scenario::{Does, Step, StepKind};
use crate::formats::schema::{Meaning, Shape};
use crate::formats::text::data::{self, last_key};
use crate::formats::text::path::last_segment;
use crate::formats::text::words::singular;
use crate::trace::{Purpose, Stop};
use crate::wire::Call;
use crate::wire::ledger::{Route, Slot, StoredCall, Template};

pub(super) async fn perform(
    planner: &Planner<'_>,
    walk: &Walk<'_>,
    step: &Step,
    does: Does,
    mut call: Call,
) -> Result<Answer, Stop> {
    let executor = planner.executor();
    call.why.capability = walk.capability.map(String::from);
    match does {
        Does::Read => {
            if let Some(entry) = executor.target_of(&call) {
                call = call.purpose(Purpose::ReadBack).object(entry);
            }
            let answer = executor.send(call.clone()).await?;
            executor.observe(&call, &answer)?;
            if let Some(exchange) = &answer.exchange {
                planner.learn_from_read(&call, exchange);
            }
            Ok(answer)
        }
        Does::Create if step.does.is_none() && is_action(&executor, &call) => {
            executor.write(call.purpose(Purpose::Explore), false).await
        }
        Does::Create => create(planner, walk, step, call.purpose(Purpose::Create)).await,
        Does::Update => executor.write(call.purpose(Purpose::Update), false).await,
        Does::Delete => executor.write(call.purpose(Purpose::Delete), true).await,
    }
}

/// As `POST /notes/7/pin` is. A plural there names a collection.
fn is_action(executor: &Executor, call: &Call) -> bool {
    let last = last_segment(call.url.path());
    singular(last) == last && executor.is_below_own(&call.url) && executor.target_of(call).is_some()
}

async fn create(planner: &Planner<'_>, walk: &Walk<'_>, step: &Step, mut call: Call) -> Result<Answer, Stop> {
    let captures = step.capture.values().map(|path| path.0.to_string()).collect();
    let mut order = planner.written_order(&call, Source::User(captures));
    order.title = walk.capability.unwrap_or(&step.name).to_owned();
    order.required.clear();
    order.routes.extend(routes(planner, walk, step, &call));
    let retries = walk.retries_creates && !planner.is_of_tools();
    if retries {
        call = with_new_key(call.clone(), planner.operation_of(&call).as_ref());
    }
    let creation = planner.executor().create(&order, call.clone()).await?;
    let creation = planner.learn_from_create(&call, creation);
    if retries && creation.proof.is_some() {
        retry(planner, &order, &call, &creation.answer).await?;
    }
    Ok(creation.answer)
}

/// For each value that the create captures, the later steps that read and delete by it.
fn routes(planner: &Planner<'_>, walk: &Walk<'_>, create: &Step, call: &Call) -> Vec<Route> {
    let later = || walk.steps.iter().skip_while(|step| !std::ptr::eq(*step, create)).skip(1);
    let put_at = (call.method == Method::PUT).then(|| last_segment(call.url.path()));
    let captured = create.capture.iter().map(|(name, path)| (Some(name), Some(path.0.to_string())));
    let route = |(name, source): (Option<&String>, Option<String>)| {
        let mut variables = walk.variables.clone();
        if let Some(name) = name {
            variables.set(name, Slot::mark(0).into());
        }
        let slot = Slot { name: name.cloned().unwrap_or_default(), is_number: None, source };
        let template = |wanted: Does| {
            let calls = later()
                .filter(|step| step.is_filled_by(&variables))
                .filter_map(|step| written(planner, &variables, step));
            let mut calls = calls.filter(|(does, _)| *does == wanted).map(|(_, mut other)| {
                if name.is_none() && other.url.path() == call.url.path() {
                    other.url.set_path(&call.url.path().replace(put_at.unwrap_or_default(), &Slot::mark(0)));
                }
                other
            });
            let is_about_it = |call: &Call| {
                let path = call.url.path().trim_end_matches('/');
                let mark = Slot::mark(0);
                if path.contains(&mark) && wanted == Does::Read {
                    return path.ends_with(&mark);
                }
                call.url.as_str().contains(&mark) || String::from_utf8_lossy(&call.body).contains(&mark)
            };
            calls
                .find(is_about_it)
                .map(|call| Template { call: StoredCall::of(&call), slots: vec![slot.clone()] })
        };
        let removal = template(Does::Delete);
        let at_removal = removal
            .clone()
            .filter(|it| it.call.method == "DELETE" && it.call.url.path().contains(&Slot::mark(0)));
        let read = template(Does::Read).or(at_removal.map(|mut read| {
            (read.call.method, read.call.body, read.call.operation) = ("GET".into(), None, None);
            read.call.url.set_query(None);
            read
        }));
        Some(Route { read, removal }).filter(|route| route.first_call().is_some())
    };
    captured.chain(put_at.map(|_| (None, None))).filter_map(route).collect()
}

/// A step's call on the planner's surface, and what it does.
fn written(planner: &Planner<'_>, variables: &Variables, step: &Step) -> Option<(Does, Call)> {
    let call = match (step.kind(), planner.is_of_tools()) {
        (StepKind::Request(written), false) => request::call(planner.session, variables, written).ok()?,
        (StepKind::Operation(written), false) => {
            operation::call(planner.session, variables, step, written).ok()?
        }
        (StepKind::Tool(written), true) => {
            let connection = planner.session.known.slot::<Rc<Connection>>().get()?;
            return super::tool::written(&connection, variables, step, written).ok();
        }
        _ => return None,
    };
    Some((request::effect_of(step, &call), call))
}

/// Sends a create again under its idempotency key and, if that was replayed, with a changed body.
async fn retry(planner: &Planner<'_>, order: &Order, call: &Call, first: &Answer) -> Result<(), Stop> {
    let changed = serde_json::from_slice(&call.body).ok().as_ref().and_then(with_changed_text);
    let changed = changed.map(|body| call.clone().json(&body).purpose(Purpose::ChangedRetry));
    for again in [call.clone().purpose(Purpose::Retry)].into_iter().chain(changed) {
        let creation = planner.executor().create(order, again.control(first.seq)).await?;
        if creation.proof.is_some() {
            planner.discard(creation.entry).await;
        }
        if !creation.is_replay {
            break;
        }
    }
    Ok(())
}

/// The body with one name or piece of prose changed.
fn with_changed_text(body: &Value) -> Option<Value> {
    let is_text = |pointer: &str| {
        matches!(Meaning::of(&last_key(pointer), &Shape::default()), Meaning::Name | Meaning::Prose)
    };
    let (pointer, text) = data::walk(body).find(|(pointer, value)| value.is_string() && is_text(pointer))?;
    let mut changed = body.clone();
    *changed.pointer_mut(&pointer)? = format!("{}2", text.as_str()?).into();
    Some(changed)
}

/// Removes each object that is left, newest first.
pub(crate) async fn remove_objects(session: &Session) -> Result<(), Stop> {
    Executor::http(session).tidy_all().await;
    Ok(())
}
