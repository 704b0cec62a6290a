//! Small valid values for a schema, from the caller's choices, the schema's examples, and a seed.

use fastrand::Rng;
use serde_json::{Map, Value};

use super::scalars::{self, Meaning};
use super::{Kind, Shape};
use crate::formats::text::data::pointer_token;
use crate::formats::text::words::Words;

const ATTEMPTS: usize = 12;
const MAX_DEPTH: usize = 12;
const MAX_VALUES: usize = 2_000;

/// A place in the value being made, which the caller may fill.
pub(crate) struct Field<'a> {
    /// The property's name. An array's elements have the array's name.
    pub(crate) name: &'a str,
    /// The name of the object that it stands in, past any `data`. Empty at the top.
    pub(crate) holder: &'a str,
    pub(crate) pointer: &'a str,
    /// An optional field is left out unless the caller fills it.
    pub(crate) required: bool,
    pub(crate) shape: &'a Shape<'a>,
}

impl<'a> Field<'a> {
    /// A required value that stands by itself.
    pub(crate) fn new(name: &'a str, shape: &'a Shape<'a>) -> Self {
        Self { name, holder: "", pointer: "", required: true, shape }
    }

    /// What a text field holds. `None` for a field of another type, or with a fixed set of values.
    pub(crate) fn meaning(&self) -> Option<Meaning> {
        let text = matches!(self.shape.kind(), Some(Kind::String) | None) && self.shape.choices().is_empty();
        text.then(|| Meaning::of(self.name, self.shape))
    }

    /// 1 for a member of the outermost object.
    pub(crate) fn depth(&self) -> usize {
        self.pointer.matches('/').count()
    }
}

/// The caller's own value for a field, if it has one.
pub(crate) type Chooser<'a> = dyn Fn(&Field) -> Option<Value> + 'a;

/// Makes values with the required fields, and the optional ones that the caller fills.
///
/// Names differ with the seed, so that two objects do not collide. Mail addresses and URLs are never taken
/// from examples, which may be somebody's: unless the caller gives its own, they are under `.invalid`.
pub(crate) struct Generator<'a> {
    rng: Rng,
    /// Chooses among branches and listed values.
    picks: Rng,
    choose: &'a Chooser<'a>,
    /// The first attempt follows examples and first branches. Later ones stray at random.
    straying: bool,
    budget: usize,
}

impl<'a> Generator<'a> {
    pub(crate) fn new(seed: u64) -> Self {
        let rng = Rng::with_seed(seed);
        Self { picks: rng.clone(), rng, choose: &|_| None, straying: false, budget: 0 }
    }

    /// Repeats the choices of another generator with this seed, whatever its names were.
    pub(crate) fn picking_by(self, seed: u64) -> Self {
        Self { picks: Rng::with_seed(seed), ..self }
    }

    /// Asks `choose` first about every field.
    pub(crate) fn choosing(self, choose: &'a Chooser<'a>) -> Self {
        Self { choose, ..self }
    }

    /// A value for a whole body or set of arguments.
    pub(crate) fn value(&mut self, shape: &Shape) -> Value {
        self.named("", shape, None)
    }

    /// A value for the parameter or property `name`, guided by an example given beside the schema.
    /// If no attempt fits the schema, the first is returned.
    pub(crate) fn named(&mut self, name: &str, shape: &Shape, example: Option<&Value>) -> Value {
        let mut first = None;
        for attempt in 0..ATTEMPTS {
            (self.straying, self.budget) = (attempt > 0, MAX_VALUES);
            let value = self.required(&Field::new(name, shape), example);
            if shape.accepts(&value) {
                return value;
            }
            first.get_or_insert(value);
        }
        first.unwrap_or_default()
    }

    /// The caller's own value for the required field `name`. Nothing is made up.
    pub(crate) fn chosen(&self, name: &str, shape: &Shape) -> Option<Value> {
        (self.choose)(&Field::new(name, shape))
    }

    fn required(&mut self, field: &Field, example: Option<&Value>) -> Value {
        if let Some(chosen) = Some(field).filter(|field| !field.name.is_empty()).and_then(self.choose) {
            return chosen;
        }
        if self.budget == 0 || field.depth() > MAX_DEPTH {
            return Value::Null;
        }
        self.budget -= 1;
        let shape = &Shape::picking(field.shape.roots.clone(), &mut |count| self.pick(count));
        let field = &Field { shape, ..*field };
        let example = example.or_else(|| shape.example()).or_else(|| shape.keyword("default"));
        let example = example.filter(|example| !example.is_null());
        let choices = shape.choices();
        if !choices.is_empty() {
            let preferred = example.filter(|example| !self.straying && choices.contains(example));
            return preferred.unwrap_or(choices[self.pick(choices.len())]).clone();
        }
        match shape.kind().or(example.map(Kind::of)).unwrap_or(Kind::String) {
            Kind::Object => self.object(field, example),
            Kind::Array => self.array(field, example),
            Kind::Null => Value::Null,
            kind => self.scalar(kind, field, example),
        }
    }

    fn pick(&mut self, count: usize) -> usize {
        if self.straying { self.picks.usize(..count) } else { 0 }
    }

    fn scalar(&mut self, kind: Kind, field: &Field, example: Option<&Value>) -> Value {
        let meaning = Meaning::with_sample(field.name, field.shape, example);
        let made = match kind {
            Kind::Boolean => (self.pick(2) == 1).into(),
            Kind::String => scalars::standard_code(field.name, field.shape)
                .unwrap_or_else(|| scalars::string(meaning, field.shape, &mut self.rng).into()),
            _ => scalars::number(kind, field.shape, self.pick(8)),
        };
        // Even inside prose, an address or a mention may reach somebody.
        let names_somebody =
            example.and_then(Value::as_str).is_some_and(|text| text.contains('@') || text.contains("://"));
        let ours_first = kind == Kind::String && (meaning.must_be_ours() || names_somebody);
        let usable = |example: &&Value| !self.straying && !ours_first && field.shape.accepts(example);
        example.filter(usable).cloned().unwrap_or(made)
    }

    fn object(&mut self, field: &Field, example: Option<&Value>) -> Value {
        let (listed, required) = (field.shape.property_names(), field.shape.required());
        let at_least = field.shape.keywords("minProperties").filter_map(Value::as_u64).max().unwrap_or(0);
        let discriminator = field.shape.discriminator();
        let mut object: Map<_, _> =
            discriminator.iter().map(|(name, value)| ((*name).to_owned(), (*value).into())).collect();
        for name in listed.iter().chain(required.iter().filter(|name| !listed.contains(name))) {
            let shape =
                &field.shape.property(name).or_else(|| field.shape.other_properties()).unwrap_or_default();
            if shape.flag("readOnly") || object.contains_key(*name) {
                continue;
            }
            let pointer = &format!("{}/{}", field.pointer, pointer_token(name));
            let short = (object.len() as u64) < at_least;
            let holder = if field.name == "data" { field.holder } else { field.name };
            let member = Field { name, holder, pointer, required: short || required.contains(name), shape };
            let example = example.and_then(|example| example.get(name));
            let value = if member.required {
                Some(self.required(&member, example))
            } else {
                self.optional(&member, example, field.shape.only_property() == Some(name))
            };
            object.extend(value.map(|value| ((*name).to_owned(), value)));
        }
        object.into()
    }

    /// The caller's value, or an envelope such as `data`, which a body needs even where the schema says not.
    fn optional(&mut self, field: &Field, example: Option<&Value>, alone: bool) -> Option<Value> {
        let envelope = alone && field.depth() == 1 || Words::of(field.name).is_any(&["data", "attribute"]);
        let shallow = field.depth() <= 2;
        (self.choose)(field).or_else(|| {
            (envelope && shallow && !self.straying && field.shape.kind() == Some(Kind::Object))
                .then(|| self.required(field, example))
        })
    }

    fn array(&mut self, field: &Field, example: Option<&Value>) -> Value {
        let bound = |keyword| field.shape.keywords(keyword).filter_map(Value::as_u64);
        // One element shows more than none, but a schema that holds itself must end.
        let wanted = u64::from(field.depth() < MAX_DEPTH / 2);
        let count = bound("minItems").fold(bound("maxItems").fold(wanted, u64::min), u64::max);
        let mut items = Vec::new();
        for _ in 0..count.saturating_mul(8).min(self.budget as u64) {
            if items.len() as u64 == count {
                break;
            }
            let shape = &field.shape.item(items.len()).unwrap_or_default();
            let pointer = &format!("{}/{}", field.pointer, items.len());
            let example = example.and_then(|example| example.get(items.len()));
            let item = self.required(&Field { pointer, shape, required: true, ..*field }, example);
            if !(field.shape.flag("uniqueItems") && items.contains(&item)) {
                items.push(item);
            }
        }
        items.into()
    }
}
