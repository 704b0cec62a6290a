//! An object that is proved the drive's own, and how a call is pointed at it.

use serde_json::Value;

use super::resources::Resource;
use super::values::reference_to;
use crate::drive::act::{Creation, Proof};
use crate::drive::surface::Draft;
use crate::formats::openapi::path_variables;
use crate::formats::record::{self, Record};
use crate::formats::schema::Field;
use crate::formats::text::data::plain_text;
use crate::lexicon::address;
use crate::lexicon::route::{IdPlace, VARIABLE};
use crate::trace::{EntryId, Seq, Stop};

#[derive(Clone)]
pub(crate) struct Object {
    pub noun: String,
    pub entry: EntryId,
    /// A tool made it, and not the API.
    pub is_of_tools: bool,
    /// It was made as core work, so the probes start from it.
    pub is_core: bool,
    /// The create, as it was accepted.
    pub(super) sent: Draft,
    pub created: Seq,
    pub(super) idempotency_key: Option<String>,
    /// As a read showed it.
    pub fields: Value,
    /// The skeleton of its path. Empty where its id goes in the query or the body.
    pub(super) place: Vec<String>,
    /// What its read takes to name it.
    pub address: Vec<Value>,
}

impl Object {
    pub(super) fn new(resource: &Resource, sent: &Draft, creation: &Creation, proof: &Proof) -> Self {
        let headers = creation.answer.exchange.as_ref().map(|exchange| &exchange.request.headers);
        // The variables that the proof did not need are those of the parents that the create named.
        let variables = resource.place.iter().filter(|segment| *segment == VARIABLE).count();
        let is_in_path = resource.is_in_path() && !proof.values.is_empty();
        let parents =
            path_variables(&resource.create.path).into_iter().filter_map(|name| sent.path.get(name));
        let parents = parents.take(if is_in_path { variables.saturating_sub(proof.values.len()) } else { 0 });
        Self {
            noun: resource.noun.clone(),
            entry: creation.entry,
            is_of_tools: creation.answer.exchange.is_none(),
            is_core: false,
            sent: sent.clone(),
            created: creation.answer.seq,
            idempotency_key: headers.and_then(|headers| super::retries::key_of(sent, headers)),
            fields: proof.record.clone(),
            place: if is_in_path { resource.place.clone() } else { Vec::new() },
            address: parents.map(|id| id.as_str().into()).chain(proof.values.clone()).collect(),
        }
    }

    pub fn record(&self) -> Record<'_> {
        Record::in_answer(&self.fields, &self.noun)
    }

    /// What a call must hold to be about this object, and no other.
    pub fn key(&self) -> Value {
        self.address.last().or(self.record().id()).cloned().unwrap_or_default()
    }

    /// The object, with the id that other objects refer to it by even if no read shows one.
    pub(super) fn as_fact(&self) -> Value {
        let mut fields = Some(self.record().fields.clone()).filter(Value::is_object).unwrap_or_default();
        if self.record().first_of(&record::ID_WORDS).is_none() {
            fields["id"] = self.key();
        }
        fields
    }

    pub(super) fn aim(&self, draft: &mut Draft) -> Result<(), Stop> {
        let Some(operation) = draft.operation.clone() else { return Ok(()) };
        let place = IdPlace::of(&operation, &self.noun);
        if !self.place.is_empty() {
            let variables = path_variables(&operation.path).into_iter().map(str::to_owned);
            draft.path.extend(variables.zip(self.address.iter().map(plain_text)));
            // A body that repeats the id must not name another object.
            if let Some(place) =
                place.filter(|it| record::ends_in_id(it.name()) && draft.field(&it.path).is_some())
            {
                put(draft, &place, &self.value_for(&place));
            }
            return Ok(());
        }
        let place = place.ok_or_else(|| {
            Stop::stuck(format!("{} has no place for the id of a {}.", operation.label(), self.noun))
        })?;
        put(draft, &place, &self.value_for(&place));
        Ok(())
    }

    /// Its id, for a field of a change that must repeat it.
    pub(super) fn id_for(&self, field: &Field) -> Option<Value> {
        let is_own = field.holder.is_empty() || record::refers_to(field.holder, &self.noun);
        let is_id = field.required && record::is_id(field.name);
        if is_own && is_id { reference_to(&self.as_fact(), field) } else { None }
    }

    fn value_for(&self, place: &IdPlace) -> Value {
        let choices = address::choices(place.name(), place.is_number, &self.record());
        let value = choices
            .into_iter()
            .find(|(_, is_stated)| *is_stated)
            .map_or_else(|| self.key(), |(value, _)| value);
        match place.is_number {
            Some(true) => plain_text(&value).parse().ok().filter(Value::is_number).unwrap_or(value),
            Some(false) => plain_text(&value).into(),
            None => value,
        }
    }
}

pub(super) fn put(draft: &mut Draft, place: &IdPlace, value: &Value) {
    match place.parameter {
        Some(parameter) => draft.set(parameter, value),
        None => draft.set_field(&place.path, value.clone()),
    }
}
