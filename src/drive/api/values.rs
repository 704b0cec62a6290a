//! The planner's own values for a call. An id is never taken from an example, which may name somebody's object.

use serde_json::Value;

use super::Inventory;
use crate::drive::Session;
use crate::drive::facts::{FactKind, Owner};
use crate::drive::surface::{Draft, fresh_values, shape_at};
use crate::formats::openapi::{Location, Parameter, Source};
use crate::formats::record::{self, Record};
use crate::formats::schema::{Field, Kind, Meaning, Shape};
use crate::formats::text::data::{self, plain_text};
use crate::formats::text::words;
use crate::lexicon::danger::most_private;
use crate::lexicon::fields;
use crate::lexicon::prerequisites::holds_accounts;
use crate::wire::random;

/// Near the top of 32 bits, where no counter has come yet.
pub(crate) const UNUSED_NUMBER: i64 = 2_147_483_000;

fn label(shape: &Shape) -> Value {
    fresh_values().named("name", shape, None)
}

/// It is the `id` of `{"shelf": {"id": 7}}`, and its holder says of what.
fn is_held_id(field: &Field) -> bool {
    !field.holder.is_empty() && record::is_id(field.name)
}

pub(super) struct Values<'v> {
    pub session: &'v Session,
    pub inventory: &'v Inventory,
    pub is_of_tools: bool,
    /// The kind of thing that the call makes. A field for its own id takes a new one.
    pub making: Option<&'v str>,
}

impl Values<'_> {
    /// An id that a tool gave means nothing to the API, so each has facts of its own.
    pub fn fact_kind(&self, noun: &str) -> FactKind {
        FactKind::Id(if self.is_of_tools { format!("tool {noun}") } else { noun.to_owned() })
    }

    /// The kind of thing in a field's name, unless it is the kind that the call makes.
    fn other_noun_in(&self, field: &Field) -> Option<&str> {
        let name = if is_held_id(field) { &format!("{} {}", field.holder, field.name) } else { field.name };
        self.inventory.noun_named_in(name, self.making).filter(|noun| Some(*noun) != self.making)
    }

    /// The kind of thing that a field must name an existing one of.
    fn referred(&self, field: &Field) -> Option<&str> {
        let is_plain = matches!(field.shape.kind(), Some(Kind::String | Kind::Integer | Kind::Number) | None);
        let named = self.other_noun_in(field);
        if named.is_none() && fields::is_parent_id(field.name) && !field.shape.accepts(&Value::Null) {
            return Some("parent");
        }
        let noun = named?;
        // Text under the bare noun, such as `title` or `tag`, is as likely a value of its own.
        let is_text = field.shape.kind() == Some(Kind::String) && !record::ends_in_id(field.name);
        let is_made_here =
            self.can_make_first(noun) && Meaning::of(field.name, field.shape) != Meaning::Prose;
        let is_reference = is_plain && field.shape.choices().is_empty() && (!is_text || is_made_here);
        (is_reference && !fields::names_owner(field.name)).then_some(noun)
    }

    /// The kind of thing that must exist before the call. An optional id may as well be that of a part made with it.
    pub fn needed(&self, field: &Field) -> Option<&str> {
        self.referred(field).filter(|noun| field.required || (is_held_id(field) && self.can_make_first(noun)))
    }

    /// What is made only inside the new thing cannot be there before it.
    fn can_make_first(&self, noun: &str) -> bool {
        let making = self.making.and_then(|making| self.inventory.resource(making));
        let other = self.inventory.resource(noun);
        other.is_some_and(|other| making.is_none_or(|making| !making.holds(&other.create.path)))
    }

    pub fn choose(&self, field: &Field) -> Option<Value> {
        if let Some(hidden) =
            most_private(field.name, field.shape).filter(|_| field.required || self.making.is_some())
        {
            return Some(hidden);
        }
        if !field.required {
            return self.optional(field);
        }
        if matches!(field.shape.kind(), Some(Kind::Object | Kind::Array | Kind::Boolean))
            || !field.shape.choices().is_empty()
        {
            return None;
        }
        let inbox = &self.session.drive.inbox;
        if field.meaning() == Some(Meaning::Email) && inbox.address.is_some() {
            return Some(inbox.address_for(&random::hex::<4>()).into());
        }
        let noun = self.other_noun_in(field);
        let fact = noun.and_then(|noun| self.session.known.facts.best(&self.fact_kind(noun)));
        let fact = fact.filter(|fact| fact.owner == Owner::Catalogue || self.referred(field).is_some());
        let is_owner = fields::names_owner(field.name);
        let owner = (is_owner && record::ends_in_id(field.name))
            .then(|| self.session.known.api().identity.borrow().clone());
        if let Some(id) = fact.map(|fact| fact.value).or(owner).and_then(|thing| reference_to(&thing, field))
        {
            return Some(id);
        }
        if fields::is_parent_id(field.name) && field.shape.accepts(&Value::Null) {
            return Some(Value::Null);
        }
        let is_number = matches!(field.shape.kind(), Some(Kind::Integer | Kind::Number));
        let is_key = fields::is_natural_key(field.name);
        // A small number in a field such as `project` would be the id of somebody's project.
        let is_reference = field.shape.kind() != Some(Kind::String) && (is_owner || noun.is_some());
        (record::ends_in_id(field.name) || is_key || is_reference)
            .then(|| if is_number { UNUSED_NUMBER.into() } else { label(field.shape) })
    }

    fn optional(&self, field: &Field) -> Option<Value> {
        let has_default = field.shape.keyword("default").is_some_and(|default| !default.is_null());
        match (field.shape.kind(), field.meaning()) {
            (Some(Kind::Boolean), _) if fields::makes_private(field.name) => Some(true.into()),
            (_, Some(Meaning::Name)) if fields::is_title(field.name) => Some(label(field.shape)),
            // Left out, the product would use its default, which is somebody's address.
            (_, Some(Meaning::Url | Meaning::Email)) if has_default => {
                Some(fresh_values().named(field.name, field.shape, None))
            }
            _ => {
                let noun = self.referred(field).filter(|_| self.making.is_some())?;
                let fact = self.session.known.facts.best(&self.fact_kind(noun))?;
                let is_tenant = holds_accounts(noun) && fact.owner == Owner::Account;
                if is_tenant || self.needed(field).is_some() {
                    reference_to(&fact.value, field)
                } else {
                    None
                }
            }
        }
    }
}

/// The value of `thing` that `field` takes: the one that its name ends in, or else its id.
pub(super) fn reference_to(thing: &Value, field: &Field) -> Option<Value> {
    let record = Record::in_answer(thing, "user");
    let last = words::stems(field.name).pop().unwrap_or_default();
    let link = if field.shape.text("format") == Some("uri") { record.first_of(&["url"]) } else { None };
    let id = link.or(record.first_of(&[&last])).or(record.id()).or(record.first_of(&["code", "value"]));
    let id = id.or(Some(thing).filter(|thing| thing.is_string() || thing.is_number()))?;
    Some(match field.shape.kind() {
        Some(Kind::String) => plain_text(id).into(),
        Some(Kind::Integer | Kind::Number) => plain_text(id).parse().ok().filter(Value::is_number)?,
        _ => id.clone(),
    })
}

/// Gives a new label to a description, or else to a name that is not part of `address`. `false` if there is neither.
pub(crate) fn vary(draft: &mut Draft, address: &[Value]) -> bool {
    let original = draft.clone();
    let objects = original.body.iter().flat_map(data::walk).filter(|(_, value)| value.is_object()).take(3);
    let sent = objects.map(|(pointer, _)| pointer.split('/').skip(1).map(data::last_key).collect::<Vec<_>>());
    // A change may go in an optional envelope beside the id.
    let body_shape = original.body_shape();
    let unsent = body_shape.properties().filter(|(name, shape)| {
        shape.kind() == Some(Kind::Object) && !shape.flag("readOnly") && original.field(&[name]).is_none()
    });
    let unsent: Vec<Vec<String>> = unsent.map(|(name, _)| vec![name.to_owned()]).collect();
    let is_graphql = original.operation.as_ref().is_some_and(|it| it.source == Source::Graphql);
    let paths = sent.chain(unsent.iter().filter(|_| is_graphql).cloned());
    let holders: Vec<_> =
        paths.filter_map(|path| Some((shape_at(original.body_shape(), &path)?, path))).collect();
    let below = |path: &[String], name: &str| [path, &[name.to_owned()]].concat();
    let texts = holders.iter().flat_map(|(holder, path)| {
        holder.properties().filter_map(|(name, shape)| {
            let is_free =
                shape.kind() == Some(Kind::String) && shape.choices().is_empty() && !shape.flag("readOnly");
            let (path, meaning) = (below(path, name), Meaning::of(name, &shape));
            let sent = original.field(&path);
            let is_plain = meaning == Meaning::Other
                && shape.text("format").is_none()
                && shape.text("pattern").is_none();
            let rank = match meaning {
                _ if !is_free || sent.is_some_and(|value| address.contains(value)) => return None,
                Meaning::Prose => 0,
                Meaning::Name if fields::is_title(name) || words::same(name, "label") => 1,
                // A field in any language that has taken a label before.
                _ if is_plain && !record::ends_in_id(name) && sent?.as_str()?.starts_with("roadtest") => 2,
                _ => return None,
            };
            Some((rank + 4 * u8::from(unsent.iter().any(|envelope| path.starts_with(envelope))), path, shape))
        })
    });
    // An object whose schema lists no fields takes any.
    let open = holders.iter().find(|(holder, _)| {
        matches!(holder.kind(), Some(Kind::Object) | None) && holder.property_names().is_empty()
    });
    let open = open.map(|(_, path)| (3, below(path, "description"), Shape::default()));
    let Some((_, path, shape)) = texts.chain(open).min_by_key(|(rank, ..)| *rank) else {
        return vary_query(draft);
    };
    draft.set_field(&path, label(&shape));
    true
}

/// The same for an operation that takes its description in the query.
fn vary_query(draft: &mut Draft) -> bool {
    let Some(operation) = draft.operation.clone() else { return false };
    let is_description = |parameter: &&Parameter| {
        parameter.location == Location::Query && words::same(&parameter.name, "description")
    };
    let Some(parameter) = operation.parameters.iter().find(is_description) else { return false };
    draft.set(parameter, &label(&parameter.schema.shape()));
    true
}
