//! The `operation` step: a call of the spec's operation, with what the step leaves out made up from its schemas.

use crate::drive::Session;
use crate::drive::api::planned_draft;
use crate::drive::input::nearest;
use crate::drive::scenario::template::Variables;
use crate::drive::scenario::{Need, OperationStep, Step};
use crate::drive::surface::{Draft, spec_of};
use crate::formats::openapi::Operation;
use crate::trace::{Purpose, Stop};
use crate::wire::{Call, Effect};

pub(super) fn call(
    session: &Session,
    variables: &Variables,
    step: &Step,
    written: &OperationStep,
) -> Result<Call, Stop> {
    let spec = spec_of(session).ok_or_else(|| Need::Spec.unmet())?;
    let operation = spec.operation(&written.name).ok_or_else(|| {
        let names: Vec<String> =
            spec.operations().iter().flat_map(|it| it.id.clone().into_iter().chain([it.label()])).collect();
        let help = nearest(&written.name, names.iter().map(String::as_str));
        Stop::stuck(format!("The spec has no operation `{}`.", written.name))
            .with_remedy(format!("Check the step `{}`: {help}", step.name))
    })?;
    let mut draft = planned_draft(session, operation)?;
    // The planner's own objects may be another task's, so the step itself must say what it acts on.
    draft.path.clear();
    fill(&mut draft, operation, variables, written)?;
    let credential = if written.anonymous { None } else { session.known.credential.get() };
    Ok(draft.call(Purpose::Read, Effect::Read)?.credential(credential.as_ref()))
}

fn fill(
    draft: &mut Draft,
    operation: &Operation,
    variables: &Variables,
    written: &OperationStep,
) -> Result<(), Stop> {
    for (name, value) in &written.parameters {
        let parameter = operation
            .parameters
            .iter()
            .find(|parameter| parameter.name.eq_ignore_ascii_case(name))
            .ok_or_else(|| {
                let help =
                    nearest(name, operation.parameters.iter().map(|parameter| parameter.name.as_str()));
                Stop::stuck(format!("{} has no parameter `{name}`.", operation.label()))
                    .with_remedy(format!("Check the step: {help}"))
            })?;
        draft.set(parameter, &variables.fill(value));
    }
    for (name, value) in &written.headers {
        draft.set_header(name, variables.fill_text(value));
    }
    if let Some(json) = &written.json {
        draft.body = Some(variables.fill(json));
    }
    Ok(())
}
