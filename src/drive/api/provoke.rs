//! Provokes each kind of error beside a call that worked: on reads, and on the drive's own creates.

use http::Method;
use serde_json::Value;

use super::object::Object;
use super::planner::{GoodRead, Planner};
use super::resources::Resource;
use super::values::{UNUSED_NUMBER, vary};
use crate::drive::Session;
use crate::drive::act::is_harmless_read;
use crate::drive::surface::{Draft, fresh_values};
use crate::formats::openapi::{Location, Operation, Parameter, Source, path_variables};
use crate::formats::schema::Kind;
use crate::formats::text::data;
use crate::formats::{graphql, record};
use crate::lexicon::route::skeleton;
use crate::trace::{Cause, Fault, Purpose, Seq, Stop};
use crate::wire::{Call, Effect, random};

/// How often a broken call is mended before the drive gives up.
const RECOVERY_TRIES: usize = 3;
/// How many reads are tried in search of one that checks its parameters.
const MAX_TRIES: usize = 3;
const BAD_JSON: &str = r#"{"name": "roadtest", "#;

pub(crate) async fn provoke_errors(session: &Session) -> Result<(), Stop> {
    let planner = Planner::new(session);
    planner.read_graphql().await?;
    let (reads, mut made) = (planner.good_reads(), planner.disposable_objects());
    if planner.known().reads.borrow().is_empty() && made.is_empty() {
        session.skip(
            &["ERR-01", "ERR-04", "ERR-05"],
            Stop::new(Cause::NotMet, "No API call worked, so there was none to break."),
        );
        return Ok(());
    }
    // A body with required fields can be broken in more ways.
    made.sort_by_key(|(_, object)| object.sent.body_shape().required().is_empty());
    if let Some((resource, object)) = made.first() {
        planner.skip_unless(&["ERR-01", "ERR-05"], planner.break_create(resource, object).await);
    }
    planner.skip_unless(&["ERR-01"], planner.ask_for_unknown_id(&reads).await);
    planner.skip_unless(&["ERR-01"], planner.use_wrong_method(&made).await);
    planner.skip_unless(&["ERR-04", "ERR-05"], planner.break_queries(&reads).await);
    planner.skip_unless(&["ERR-01", "ERR-04"], planner.break_graphql(&reads).await);
    Ok(())
}

pub(super) fn provoking(fault: Fault, fields: &[&str]) -> Purpose {
    Purpose::Provoke { fault, fields: fields.iter().map(|field| (*field).to_owned()).collect() }
}

impl Planner<'_> {
    async fn break_create(&self, resource: &Resource, object: &Object) -> Result<(), Stop> {
        // With a second label, what a lax API makes of a broken call can still be found.
        let another = || {
            let mut draft = self.draft_another(resource, object)?;
            vary(&mut draft, &[]);
            Ok::<_, Stop>(draft)
        };
        let good = another()?;
        if good.body.is_some() && good.media_type.ends_with("json") {
            let complete = |call: Call| {
                call.body(&good.media_type, BAD_JSON)
                    .purpose(provoking(Fault::BadJson, &[]))
                    .control(object.created)
            };
            self.create_and_discard(resource, &good, complete).await?;
        }
        for breaking in [with_wrong_type, without_required_field] {
            if let Some((draft, purpose)) = breaking(another()?) {
                self.break_and_recover(Some(resource), draft, purpose, object.created).await?;
            }
        }
        Ok(())
    }

    /// Sends a broken call, then mends it from the errors alone. Says whether the API refused it.
    async fn break_and_recover(
        &self,
        resource: Option<&Resource>,
        mut draft: Draft,
        mut purpose: Purpose,
        control: Seq,
    ) -> Result<bool, Stop> {
        let mut repairs = None;
        for _ in 0..=RECOVERY_TRIES {
            let complete = |mut call: Call| {
                call.why.repairs = repairs;
                call.purpose(purpose.clone()).control(control)
            };
            let answer = match resource {
                None => {
                    self.executor().send(complete(self.call(&draft, Purpose::Read, Effect::Read)?)).await?
                }
                Some(resource) => self.create_and_discard(resource, &draft, complete).await?.answer,
            };
            let making = resource.map(|resource| resource.noun.as_str());
            let is_mended = |error| self.generating(making, |values| draft.repair(error, values));
            if !answer.refusal.as_ref().is_some_and(is_mended) {
                return Ok(repairs.is_some() || answer.refusal.is_some());
            }
            (purpose, repairs) = (Purpose::Recover, Some(answer.seq));
        }
        Ok(true)
    }

    /// A read of an id that looks like one of the drive's own, but that nothing has.
    async fn ask_for_unknown_id(&self, reads: &[GoodRead]) -> Result<(), Stop> {
        let of_own = self.known().reads.borrow().iter().find_map(|read| {
            let ids = self.session.gate.ledger().get(read.object?)?.note.ids;
            Some((ids.iter().find_map(|id| read.draft.with_id_replaced(id, &unknown_like(id)))?, read.seq))
        });
        let of_any = || {
            let is_item = |it: &&Operation| {
                is_harmless_read(it) && it.path.ends_with('}') && path_variables(&it.path).len() == 1
            };
            let operation = self.operations().iter().find(is_item)?;
            let parameter =
                operation.parameters.iter().find(|parameter| parameter.location == Location::Path)?;
            let shape = parameter.schema.shape();
            let mut draft = self.draft(operation).ok()?;
            let is_text = shape.kind() == Some(Kind::String);
            draft.set(
                parameter,
                &if is_text { fresh_values().named("name", &shape, None) } else { UNUSED_NUMBER.into() },
            );
            if shape.choices().is_empty() { Some((draft, reads.first()?.seq)) } else { None }
        };
        if let Some((draft, control)) = of_own.or_else(of_any) {
            self.send(self.call(&draft, provoking(Fault::UnknownId, &[]), Effect::Read)?.control(control))
                .await?;
        }
        Ok(())
    }

    /// A POST to the drive's own object, where the spec declares none. Anywhere else it could do harm.
    async fn use_wrong_method(&self, made: &[(&Resource, Object)]) -> Result<(), Stop> {
        let takes = |method: &str, operation: &Operation| {
            self.operations()
                .iter()
                .any(|it| it.method == method && skeleton(&it.path) == skeleton(&operation.path))
        };
        let own = made.iter().find_map(|(resource, object)| {
            let read = resource
                .read
                .as_ref()
                .filter(|read| !takes("POST", read) && read.source != Source::Graphql)?;
            Some((self.aimed(read, object).ok()?, object))
        });
        let Some((mut draft, object)) = own else { return Ok(()) };
        draft.method = Method::POST;
        let call = self.call(&draft, provoking(Fault::WrongMethod, &[]), Effect::Read)?;
        self.executor().change(object.entry, call.control(object.created)).await.map(drop)
    }

    /// Sends reads that lack a parameter, have an invalid one, and have two, until the API refuses one of each.
    async fn break_queries(&self, reads: &[GoodRead]) -> Result<(), Stop> {
        for (read, (draft, purpose)) in
            reads.iter().filter_map(|read| Some((read, without_required_query(&read.draft)?))).take(MAX_TRIES)
        {
            if self.break_and_recover(None, draft, purpose, read.seq).await? {
                break;
            }
        }
        for (count, fault) in [(1, Fault::WrongType), (2, Fault::TwoInvalidFields)] {
            let breakable = reads.iter().filter_map(|read| {
                let parameters = checkable_parameters(read.draft.operation.as_ref()?);
                Some((read, parameters.get(..count)?.to_vec()))
            });
            for (read, parameters) in breakable.take(MAX_TRIES) {
                let mut draft = read.draft.clone();
                parameters.iter().for_each(|parameter| draft.set(parameter, &"not-valid".into()));
                let names: Vec<&str> = parameters.iter().map(|parameter| parameter.name.as_str()).collect();
                if self.break_and_recover(None, draft, provoking(fault, &names), read.seq).await? {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Sends broken JSON and a query for two fields that do not exist, neither of which can change anything.
    async fn break_graphql(&self, reads: &[GoodRead]) -> Result<(), Stop> {
        const FIELDS: [&str; 2] = ["roadtestFirstUnknown", "roadtestSecondUnknown"];
        let Some(read) =
            reads.iter().find(|read| read.draft.body.as_ref().and_then(graphql::query_in).is_some())
        else {
            return Ok(());
        };
        let call = |purpose| Ok::<_, Stop>(self.call(&read.draft, purpose, Effect::Read)?.control(read.seq));
        self.send(call(provoking(Fault::BadJson, &[]))?.body("application/json", BAD_JSON)).await?;
        let query = serde_json::json!({"query": format!("{{ {} }}", FIELDS.join(" "))});
        self.send(call(provoking(Fault::TwoInvalidFields, &FIELDS))?.json(&query)).await.map(drop)
    }
}

/// The query parameters that some text is invalid for. Those with a fixed set of values are checked most often.
fn checkable_parameters(operation: &Operation) -> Vec<&Parameter> {
    let rank = |parameter: &Parameter| {
        let shape = parameter.schema.shape();
        match shape.kind() {
            Some(Kind::Integer | Kind::Number) => Some(0),
            _ if !shape.choices().is_empty() => Some(0),
            Some(Kind::Boolean) => Some(1),
            _ => shape
                .text("format")
                .filter(|format| format.starts_with("date") || *format == "uuid")
                .map(|_| 2),
        }
    };
    let mut parameters: Vec<_> = operation
        .parameters
        .iter()
        .filter(|it| it.location == Location::Query && rank(it).is_some())
        .collect();
    parameters.sort_by_key(|parameter| rank(parameter));
    parameters
}

/// Puts a list where text or a number was sent, or else a number in the first field that there is.
fn with_wrong_type(mut draft: Draft) -> Option<(Draft, Purpose)> {
    if !draft.media_type.ends_with("json") {
        return None;
    }
    let body = draft.body.clone()?;
    let fields =
        || data::walk(&body).skip(1).filter(|(pointer, _)| !record::ends_in_id(&data::last_key(pointer)));
    let (pointer, value) =
        fields().find(|(_, value)| value.is_string() || value.is_number()).or_else(|| fields().next())?;
    // An API that takes the list for its only item then still shows the label.
    let wrong =
        if value.is_object() || value.is_array() { Value::from(12345) } else { serde_json::json!([value]) };
    *draft.body.as_mut()?.pointer_mut(&pointer)? = wrong;
    Some((draft, provoking(Fault::WrongType, &[&data::last_key(&pointer)])))
}

fn without_required_field(mut draft: Draft) -> Option<(Draft, Purpose)> {
    let required = draft.body_shape().required();
    let name = (*required.iter().rfind(|name| draft.field(&[name]).is_some())?).to_owned();
    draft.remove_field(&[&name]);
    Some((draft, provoking(Fault::MissingField, &[&name])))
}

fn without_required_query(good: &Draft) -> Option<(Draft, Purpose)> {
    let required = good
        .operation
        .as_ref()?
        .parameters
        .iter()
        .find(|it| it.required && it.location == Location::Query)?;
    let mut draft = good.clone();
    draft.query.retain(|(name, _)| *name != required.name);
    Some((draft, provoking(Fault::MissingField, &[&required.name])))
}

/// Text of the same form as `id`, with its end changed: digits stay digits and hexadecimal stays hexadecimal.
pub(super) fn unknown_like(id: &str) -> String {
    if id.parse::<u32>().is_ok() {
        return UNUSED_NUMBER.to_string();
    }
    let kept =
        id.chars().count().saturating_sub(8).max(id.chars().position(|c| c == '_').map_or(0, |at| at + 1));
    let change = |(index, letter): (usize, char)| {
        let others: Vec<char> = ['0'..='9', 'a'..='f', 'g'..='z', 'A'..='F', 'G'..='Z']
            .into_iter()
            .filter(|class| index >= kept && class.contains(&letter))
            .flatten()
            .filter(|other| *other != letter)
            .collect();
        others.get(usize::from(random::bytes::<1>()[0]) % others.len().max(1)).copied().unwrap_or(letter)
    };
    id.chars().enumerate().map(change).collect()
}
