//! The `request` step.

use http::Method;
use serde_json::Value;

use super::{Answer, Walk, objects};
use crate::drive::Session;
use crate::drive::scenario::{Does, RequestStep, Step, Verb};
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
    let does = step.does.unwrap_or(Does::by(&call.method));
    let call = objects::accounted_for(session, walk, step, does, call)?;
    let exchange = session.gate.send(call.clone()).await?;
    let answer = Answer {
        seq: exchange.seq,
        status: exchange.status(),
        worked: exchange.succeeded() && exchange.failure.is_none(),
        value: exchange.json().cloned().unwrap_or_else(|| Value::from(exchange.text())),
    };
    objects::settle(session, step, does, &call, &answer)?;
    Ok(answer)
}
