//! The `request` step.

use http::Method;
use serde_json::Value;

use super::{Answer, Walk, objects, twins};
use crate::drive::scenario::{Does, RequestStep, Step, Verb};
use crate::drive::{Session, api};
use crate::trace::{Purpose, Stop};
use crate::wire::Call;

pub(super) async fn send(
    session: &Session,
    walk: &Walk<'_>,
    step: &Step,
    request: &RequestStep,
) -> Result<Answer, Stop> {
    let variables = &walk.variables;
    let address = variables.fill_url(&request.url);
    let url = session
        .target()
        .join(&address)
        .map_err(|error| Stop::stuck(format!("{address} is no address: {error}.")))?;

    let mut call = Call::get(url, Purpose::Read).accept("application/json, */*;q=0.5");
    call.method = Method::from(request.method.unwrap_or(Verb::Get));
    if let Some(json) = &request.json {
        call = call.json(&variables.fill(json));
    }
    if let Some(form) = &request.form {
        call = call.form(form.iter().map(|(name, value)| (name, variables.fill_text(value))));
    }
    for (name, value) in &request.headers {
        call = call.header(name, &variables.fill_text(value));
    }
    if !request.anonymous {
        call = call.credential(session.known.credential.get().as_ref());
    }
    send_call(session, walk, step, call).await
}

/// Sends a step's HTTP call under the consent and the ledger entry that its effect asks for.
pub(super) async fn send_call(
    session: &Session,
    walk: &Walk<'_>,
    step: &Step,
    call: Call,
) -> Result<Answer, Stop> {
    let does = step.stated_effect().unwrap_or(Does::by(&call.method));
    if step.poll.is_some() && does != Does::Read {
        return Err(Stop::stuck(format!("The step `{}` writes, so it cannot be polled.", step.name))
            .with_remedy("Poll in a step of its own."));
    }
    let mut call = objects::accounted_for(session, walk, step, does, call)?;
    let spec = api::spec_of(session);
    let operation = spec.as_ref().and_then(|spec| spec.operation_for(call.method.as_str(), &call.url));
    call.why.operation = operation.map(|operation| operation.label());
    let retries = walk.retries_creates && does == Does::Create;
    if retries {
        call = api::with_new_key(call, operation);
    }
    let exchange = session.gate.send(call.clone()).await?;
    let answer = Answer {
        seq: exchange.seq,
        status: exchange.status(),
        worked: exchange.worked(),
        value: exchange.json().cloned().unwrap_or_else(|| Value::from(exchange.text())),
    };
    objects::settle(session, step, does, &call, &answer)?;
    if answer.worked {
        api::learn_from(session, &call, &exchange)?;
        match does {
            Does::Create if retries => twins::retry(session, walk, step, &call, &exchange).await?,
            Does::Delete => twins::remove(session, walk, &call).await?,
            _ => {}
        }
    }
    Ok(answer)
}
