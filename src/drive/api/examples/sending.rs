//! Decides what a documented request would do, aims it at the drive's own objects, and keeps the ledger.

use serde_json::Value;

use super::filling::ID_MARK;
use crate::drive::Session;
use crate::drive::act::{Source, has_label};
use crate::drive::api::resources::MAX_CORE;
use crate::drive::api::{Object, Planner, Resource};
use crate::drive::surface::{fresh_values, shape_at};
use crate::formats::openapi::Operation;
use crate::formats::record;
use crate::formats::schema::{Meaning, Shape};
use crate::formats::text::data::{self, plain_text};
use crate::formats::text::pattern::pattern;
use crate::lexicon::address::looks_like_id;
use crate::lexicon::danger;
use crate::lexicon::fields;
use crate::trace::{Cause, Consent, Exchange, Stop};
use crate::wire::{Call, random};

/// Sends a request from the docs if it is a harmless read, or creates, changes or deletes a core object of the
/// drive's own. Ids and mail addresses in it are replaced and a new object's name is labelled; the rest goes as written.
pub(crate) async fn send_example(session: &Session, call: Call) -> Result<Exchange, Stop> {
    let planner = Planner::new(session);
    let operation = planner.operation_of(&call);
    if call.method == http::Method::GET {
        planner.judge().read_at(&call.url, operation.as_ref())?;
        let names_an_object = call.url.path().split('/').any(looks_like_id);
        return match operation {
            Some(operation) => planner.send(planner.aim_example(call, &operation)?).await,
            None if names_an_object => Err(left_alone(&call)),
            None => planner.send(planner.with_own_values(call)?).await,
        };
    }
    let operation = operation.filter(|it| it.graphql().is_none()).ok_or_else(|| left_alone(&call))?;
    let mut core = planner.inventory.ranked().into_iter().take(MAX_CORE);
    let resource =
        core.find(|it| !it.is_account && it.is_written_by(&operation)).ok_or_else(|| left_alone(&call))?;
    planner.may_write(&operation, resource.danger)?;
    let call = planner.aim_example(call, &operation)?;
    match (operation.label() == resource.create.label(), call.method.as_str()) {
        (true, "POST") if !resource.is_named_by_caller() => {
            planner.create_as_documented(resource, call).await
        }
        // A create at the name in the docs could replace somebody's object.
        (true, _) => Err(left_alone(&call)),
        (false, _) => planner.change_as_documented(resource, &operation, call).await,
    }
}

fn left_alone(call: &Call) -> Stop {
    let reason = format!("{} {} is not known to be safe, so it was not sent.", call.method, call.url.path());
    Stop::new(Cause::Unsafe, reason)
        .with_remedy("Describe the call in the OpenAPI document, or run it as a task.")
}

impl Planner<'_> {
    /// Puts the drive's own objects into the path, the query and the body.
    fn aim_example(&self, mut call: Call, operation: &Operation) -> Result<Call, Stop> {
        if operation.path.contains('{') {
            let own = self.draft(operation)?.url().map_err(|_| self.no_object(&operation.label()))?;
            call.url.set_path(own.path());
        }
        self.with_own_values(call.operation(operation.label()))
    }

    fn with_own_values(&self, mut call: Call) -> Result<Call, Stop> {
        if let Some(query) = call.url.query() {
            let own = self.own_pairs(query.as_bytes())?;
            call.url.set_query(Some(&own));
        }
        call.body = match serde_json::from_slice::<Value>(&call.body) {
            Ok(mut body) => {
                let leaves = data::walk(&body).filter(|(_, value)| value.is_string() || value.is_number());
                let changes: Vec<_> = leaves
                    .map(|(pointer, value)| Ok((self.own_field(&field_name(&pointer), value)?, pointer)))
                    .collect::<Result<_, Stop>>()?;
                for (own, pointer) in changes {
                    if let Some((place, own)) = body.pointer_mut(&pointer).zip(own) {
                        *place = own;
                    }
                }
                body.to_string().into()
            }
            Err(_) if pattern!(r"^[\w\[\].%-]+=").is_match(&String::from_utf8_lossy(&call.body)) => {
                self.own_pairs(&call.body)?.into()
            }
            // Text that we cannot take apart goes only if it holds nothing that we would replace.
            Err(_) if pattern!(r"@|://|id\W").is_match(&String::from_utf8_lossy(&call.body)) => {
                return Err(left_alone(&call));
            }
            Err(_) => call.body,
        };
        Ok(call)
    }

    fn own_pairs(&self, encoded: &[u8]) -> Result<String, Stop> {
        let mut pairs = url::form_urlencoded::Serializer::new(String::new());
        for (name, value) in url::form_urlencoded::parse(encoded) {
            let own = self.own_field(&name, &value.as_ref().into())?;
            pairs.append_pair(&name, &own.map_or(value.into_owned(), |own| plain_text(&own)));
        }
        Ok(pairs.finish())
    }

    /// What must stand in a field instead of the docs' value, if anything. That value may name somebody's object
    /// or reach a stranger.
    fn own_field(&self, name: &str, value: &Value) -> Result<Option<Value>, Stop> {
        let text = plain_text(value);
        let objects = self.objects();
        let is_of_a_resource =
            self.inventory.resources.iter().any(|resource| record::refers_to(name, &resource.noun));
        if record::ends_in_id(name) || is_of_a_resource || text.contains(ID_MARK) {
            let referred =
                objects.iter().find(|object| record::refers_to(name, &object.noun)).map(Object::record);
            return referred
                .and_then(|record| record.id())
                .cloned()
                .map(Some)
                .ok_or_else(|| self.no_object(name));
        }
        if pattern!(r"[\w.+-]+@[\w-]+\.\w").is_match(&text) {
            return Ok(Some(fresh_values().named("email", &Shape::default(), None)));
        }
        if pattern!(r"^(https?://|\+\d[\d -]{6,}$)").is_match(&text) || fields::names_recipient(name) {
            return Err(Stop::new(
                Cause::Unsafe,
                format!("The example's `{name}` could reach somebody outside the drive."),
            ));
        }
        Ok(None)
    }

    fn no_object(&self, wanted_by: &str) -> Stop {
        let lacks_consent = if !self.inventory.resources.is_empty() {
            self.session.gate.require(Consent::Write).err()
        } else {
            None
        };
        lacks_consent
            .unwrap_or_else(|| Stop::stuck(format!("The drive has no object of its own for {wanted_by}.")))
    }

    async fn create_as_documented(&self, resource: &Resource, mut call: Call) -> Result<Exchange, Stop> {
        // Under the docs' own name, a create may find or replace somebody's object.
        if let Ok(mut body) = serde_json::from_slice::<Value>(&call.body)
            && !has_label(&body)
            && let Some((pointer, name)) = labelled_name(&body, &danger::input(&resource.create))
            && let Some(place) = body.pointer_mut(&pointer)
        {
            *place = name;
            call.body = body.to_string().into();
        }
        let creation =
            self.executor().create(&self.written_order(&call, Source::Written), call.clone()).await?;
        self.learn_from_create(&call, creation).answer.into_exchange()
    }

    /// Changes or deletes a spare object: later probes still need the one that the core work made.
    async fn change_as_documented(
        &self,
        resource: &Resource,
        operation: &Operation,
        mut call: Call,
    ) -> Result<Exchange, Stop> {
        let is_spare = |object: &Object| object.noun == resource.noun && !object.is_core;
        let object = self.objects().into_iter().rfind(is_spare);
        let object = object.ok_or_else(|| self.no_object(&operation.label()))?;
        call.url.set_path(self.aimed(operation, &object)?.url()?.path());
        if resource.delete.as_ref().is_some_and(|delete| delete.label() == operation.label()) {
            return self.executor().write(call, true).await?.into_exchange();
        }
        // A new name would move the object away from the address by which it is removed.
        let sets = |field: &str| String::from_utf8_lossy(&call.body).contains(field);
        let mut fields = object.sent.body.iter().flat_map(data::walk);
        if fields.any(|(pointer, value)| *value == object.key() && sets(&field_name(&pointer))) {
            return Err(left_alone(&call));
        }
        self.executor().write(call, false).await?.into_exchange()
    }
}

/// The body's first name, or else its first prose, with a label at its end where the schema allows that.
fn labelled_name(body: &Value, input: &Shape) -> Option<(String, Value)> {
    let labelled = |wanted: Meaning| {
        data::walk(body).find_map(|(pointer, value)| {
            let path: Vec<String> = pointer.split('/').skip(1).map(data::last_key).collect();
            let shape = shape_at(input.clone(), &path).unwrap_or_default();
            let name = Value::from(format!("{}-roadtest{}", value.as_str()?, random::hex::<4>()));
            (Meaning::of(path.last()?, &shape) == wanted && shape.accepts(&name)).then_some((pointer, name))
        })
    };
    labelled(Meaning::Name).or_else(|| labelled(Meaning::Prose))
}

/// The name of the field at `pointer`; for an item of a list, the list's.
fn field_name(pointer: &str) -> String {
    data::last_key(pointer.trim_end_matches(|c: char| c.is_ascii_digit() || c == '/'))
}
