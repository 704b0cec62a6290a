//! One object of the planner's: made, read back, changed and removed, each through the executor.

use std::time::Duration;

use serde_json::Value;

use super::object::Object;
use super::values::vary;
use super::{Planner, Resource};
use crate::drive::act::{self, Answer, Creation, Order, Source};
use crate::drive::surface::{Draft, fresh_values};
use crate::formats::answer::api_error::ApiError;
use crate::formats::openapi;
use crate::formats::openapi::{Operation, path_variables};
use crate::formats::schema::Shape;
use crate::formats::schema::{Field, Kind};
use crate::formats::text::data::plain_text;
use crate::formats::text::prose::shorten;
use crate::lexicon::danger::{self, Danger};
use crate::lexicon::job;
use crate::trace::{Purpose, Stop};
use crate::wire::{Call, Effect};

const TIME_TO_START: Duration = Duration::from_secs(2);

/// What came of a create.
pub(crate) struct Made {
    pub creation: Creation,
    /// `None` after a refusal or a replay, and if no read shows it.
    pub object: Option<Object>,
}

impl Made {
    /// The object, or why there is none.
    pub fn into_object(self, noun: &str) -> Result<Object, Stop> {
        self.object.ok_or_else(|| not_made(noun, &self.creation.answer))
    }
}

pub(super) fn not_made(noun: &str, answer: &Answer) -> Stop {
    answer.doubt.clone().unwrap_or_else(|| {
        if answer.worked {
            return Stop::stuck(format!("No read shows the {noun} that {} made.", answer.label));
        }
        let status = answer.status.map_or_else(|| "with an error".to_owned(), |status| status.to_string());
        let error = ApiError::read(answer.status.unwrap_or(422), &plain_text(&answer.data));
        let message = match error.problems.first() {
            _ if !error.message.is_empty() => shorten(&error.message),
            Some(problem) => shorten(&format!("{}: {}", problem.name(), problem.text)),
            None => "no message".to_owned(),
        };
        Stop::stuck(format!(
            "The planner could make no {noun}: {} answered {status} ({message}).",
            answer.label
        ))
    })
}

impl Planner<'_> {
    pub fn may_make(&self, resource: &Resource) -> Result<(), Stop> {
        self.may_write(&resource.create, resource.danger)?;
        self.executor().may_make(&resource.noun)
    }

    pub fn may_write(&self, operation: &Operation, danger: Option<Danger>) -> Result<(), Stop> {
        self.judge().write(&[&self.name_of(operation), operation.id.as_deref().unwrap_or_default()], danger)
    }

    /// A create of `resource` with a label in it, unless the planner must not make one on its own.
    pub(super) fn draft_create(&self, resource: &Resource) -> Result<Draft, Stop> {
        self.may_make(resource)?;
        let operation = &resource.create;
        let mut draft = self.draft_making(operation, Some(&resource.noun))?;
        // Such a create goes to a name that nothing has yet. A number that is made up could be somebody's.
        if resource.is_named_by_caller()
            && let Some(last) = path_variables(&operation.path).pop()
        {
            draft.path.remove(last);
            let parameter = operation.parameters.iter().find(|parameter| parameter.name == last);
            let shape = parameter.map(|parameter| parameter.schema.shape()).unwrap_or_default();
            if shape.kind() == Some(Kind::String) && shape.choices().is_empty() {
                draft.path.insert(last.to_owned(), plain_text(&fresh_values().named("name", &shape, None)));
            }
        } else if !draft.body.as_ref().is_some_and(act::has_label) {
            vary(&mut draft, &[]);
        }
        draft.url().map(|_| draft)
    }

    /// A create like the one that made `first`, fit for another object.
    pub(super) fn draft_another(&self, resource: &Resource, first: &Object) -> Result<Draft, Stop> {
        let mut draft = self.draft_create(resource)?;
        // Fields that a repair added stay. Those that are made up, and may have to be unique, are made up again.
        if first.sent.was_repaired {
            let fresh = std::mem::replace(&mut draft, first.sent.clone());
            draft.path = fresh.path;
            self.generating(Some(&resource.noun), |values| draft.rename(values));
            for (pointer, value) in fresh.body.iter().flat_map(crate::formats::text::data::walk) {
                let old = draft.body.as_mut().and_then(|body| body.pointer_mut(&pointer));
                if let Some(old) = old.filter(|old| {
                    value.is_string()
                        && act::has_label(old)
                        && plain_text(old).len() == plain_text(value).len()
                }) {
                    old.clone_from(value);
                }
            }
        }
        Ok(draft)
    }

    /// The body for another object of the create with this id, if it has made one and may make more.
    pub fn another_body(&self, id: &str) -> Option<Value> {
        let resource = self.inventory.resources.iter().find(|it| it.create.id.as_deref() == Some(id))?;
        let first = self.objects().into_iter().find(|object| object.noun == resource.noun)?;
        self.draft_another(resource, &first).ok()?.body
    }

    /// Sends a create, and repairs it while the answer says what is wrong. `complete` gives it its purpose.
    pub(super) async fn create(
        &self,
        resource: &Resource,
        order: &Order,
        mut draft: Draft,
        complete: impl Fn(Call) -> Call,
    ) -> Result<Made, Stop> {
        let values = self.values(Some(&resource.noun));
        let choose = |field: &Field| values.choose(field);
        let send = async |pending: &act::Pending<'_>| {
            act::repairing(
                &mut draft,
                &mut fresh_values().choosing(&choose),
                async |draft, refused: Option<&Answer>| {
                    // A refusal may ask for what the spec did not.
                    let mut fields = draft.body.iter().filter_map(Value::as_object).flatten();
                    if refused.is_some() && fields.any(|(name, _)| danger::opens_another_service(name)) {
                        self.may_write(&resource.create, Some(Danger::OtherService))?;
                    }
                    let mut call = complete(self.call(draft, Purpose::Create, Effect::Read)?);
                    call.why.repairs = refused.map(|refused| refused.seq);
                    pending.send(call).await
                },
            )
            .await
        };
        let creation = self.executor().create_with(order, send).await?;
        Ok(self.keep(resource, &draft, creation))
    }

    /// Sends a create once, only for its answer. Whatever it makes is removed at once.
    pub async fn create_and_discard(
        &self,
        resource: &Resource,
        draft: &Draft,
        complete: impl FnOnce(Call) -> Call,
    ) -> Result<Creation, Stop> {
        self.may_make(resource)?;
        let call = complete(self.call(draft, Purpose::Create, Effect::Read)?);
        let creation = self.executor().create(&self.order(resource, draft, Source::Written), call).await?;
        if creation.proof.is_some() {
            self.discard(creation.entry).await;
        }
        Ok(creation)
    }

    /// What cannot be removed now stays in the ledger, and the executor makes no more of its kind.
    pub async fn discard(&self, entry: crate::trace::EntryId) {
        let made = self.session.gate.ledger().get(entry);
        let resource = made.and_then(|made| self.inventory.resource(&made.note.label));
        // Products fail, and some fall over, when what they are still starting is deleted.
        let is_at_rest =
            || self.objects().iter().any(|object| object.entry == entry && job::is_at_rest(&object.fields));
        if resource.is_some_and(|resource| self.inventory.runs(resource)) && !is_at_rest() {
            tokio::time::sleep(TIME_TO_START).await;
        }
        if let Err(stop) = self.executor().remove(entry).await {
            tracing::debug!(entry = entry.0, cause = ?stop.cause, "not removed");
        }
    }

    /// Notes a proved object, so that later calls can name it.
    pub(super) fn keep(&self, resource: &Resource, sent: &Draft, creation: Creation) -> Made {
        let object = creation.proof.as_ref().map(|proof| Object::new(resource, sent, &creation, proof));
        self.known().objects.borrow_mut().extend(object.clone());
        Made { creation, object }
    }

    /// Changes one harmless field, and reads the object again.
    pub(super) async fn update(
        &self,
        resource: &Resource,
        object: &Object,
        complete: impl Fn(Call) -> Call,
    ) -> Result<(), Stop> {
        let Some(operation) = &resource.update else { return Ok(()) };
        let mut draft = self.draft(operation)?;
        // What the update requires, such as a version, or would reset, keeps the value that it has.
        let required: Vec<_> = draft.body_shape().required().into_iter().map(String::from).collect();
        for name in required {
            if let Some(value) =
                object.record().field(&name).filter(|value| value.is_string() || value.is_number())
            {
                draft.set_field(&[name], value.clone());
            }
        }
        for (name, value) in object.sent.body.iter().filter_map(Value::as_object).flatten() {
            let is_replaced = operation.method == "PUT" && draft.body_shape().property(name).is_some();
            if (is_replaced || draft.field(&[name]).is_some()) && !(self.is_of_tools() && value.is_object()) {
                draft.set_field(&[name], value.clone());
            }
        }
        object.aim(&mut draft)?;
        // A new name would move an object that is addressed by its name to where the ledger cannot find it.
        if resource.is_named_by_caller() && draft.field(&["name"]).is_some() {
            draft.set_field(&["name"], object.key());
        }
        let is_varied =
            operation.source == openapi::Source::Inferred && relabel_shown_field(&mut draft, object);
        if !is_varied && !vary(&mut draft, &object.address) {
            return Err(Stop::stuck(format!(
                "{} has no field that is harmless to change.",
                self.name_of(operation)
            )));
        }
        let updated = self.change(object, draft, |call| complete(call.purpose(Purpose::Update))).await?;
        // A tool that marks what it gets must do so later, while the account is being watched.
        let list = if self.is_of_tools() || resource.read.is_none() { resource.list.as_ref() } else { None };
        let read = match (list, &resource.read) {
            _ if !updated.worked => return Ok(()),
            (Some(list), _) => self.draft(list)?,
            (None, Some(read)) => self.aimed(read, object)?,
            (None, None) => return Ok(()),
        };
        let call =
            self.call(&read, Purpose::ReadBack, Effect::Read)?.object(object.entry).control(updated.seq);
        self.executor().send(complete(call)).await.map(drop)
    }

    pub(super) async fn change(
        &self,
        object: &Object,
        mut draft: Draft,
        complete: impl Fn(Call) -> Call,
    ) -> Result<Answer, Stop> {
        let values = self.values(None);
        let choose = |field: &Field| object.id_for(field).or_else(|| values.choose(field));
        act::repairing(
            &mut draft,
            &mut fresh_values().choosing(&choose),
            async |draft, refused: Option<&Answer>| {
                let mut call = complete(self.call(draft, Purpose::Update, Effect::Read)?);
                call.why.repairs = refused.map(|refused| refused.seq);
                self.executor().change(object.entry, call).await
            },
        )
        .await
    }
}

/// Where nothing says which fields an update takes, it changes one that the object is known to keep.
fn relabel_shown_field(draft: &mut Draft, object: &Object) -> bool {
    if !draft.body_shape().property_names().is_empty() {
        return false;
    }
    let sent = object.sent.body.iter().filter_map(Value::as_object).flatten();
    let shown: Vec<_> = sent.filter(|(name, value)| object.record().field(name) == Some(value)).collect();
    let is_label = |value: &Value| value.as_str().is_some_and(|text| text.starts_with("roadtest"));
    let Some((labelled, _)) =
        shown.iter().find(|(_, value)| is_label(value) && !object.address.contains(value))
    else {
        return false;
    };
    draft.body = Some(shown.iter().map(|(name, value)| ((*name).clone(), (*value).clone())).collect());
    draft.set_field(&[labelled], fresh_values().named("name", &Shape::default(), None));
    true
}
