//! Arguments for a tool, built from its schema and from the objects that the drive made.

use std::cell::Cell;

use serde_json::Value;

use crate::drive::Session;
use crate::drive::surface::fresh_values;
use crate::formats::mcp::naming::Action;
use crate::formats::mcp::resources::{is_about, subject_of};
use crate::formats::mcp::tool::Tool;
use crate::formats::record::{ID_WORDS, ends_in_id};
use crate::formats::schema::{Field, Kind, Meaning, Schema};
use crate::formats::text::data::{last_key, plain_text, walk};
use crate::formats::text::words::{Words, stems};
use crate::lexicon::fields;

/// An object that the drive made with a tool.
pub(crate) struct Made {
    pub noun: String,
    pub key: Value,
    pub fields: Value,
}

pub(crate) struct Arguments<'a> {
    session: &'a Session,
    made: Vec<Made>,
}

impl<'a> Arguments<'a> {
    pub fn new(session: &'a Session) -> Self {
        Self { session, made: Vec::new() }
    }

    /// Its arguments may name the objects that the drive made with tools.
    pub fn with_own_objects(session: &'a Session, made: Vec<Made>) -> Self {
        Self { session, made }
    }

    /// Whether `arguments` name one of those objects.
    pub fn name_own(&self, arguments: &Value) -> bool {
        let is_key = |value: &Value| self.made.iter().any(|made| plain_text(&made.key) == plain_text(value));
        walk(arguments).any(|(pointer, value)| {
            is_key(value) && KEYS.iter().any(|key| Words::of(&last_key(&pointer)).has(key))
        })
    }

    /// `None` if the tool needs the id of something that the drive did not make: it may be somebody else's.
    pub fn for_read(&self, tool: &Tool) -> Option<Value> {
        self.build(tool, &|_| None)
    }

    /// The same as [`Self::for_read`], asking `choose` first about each field.
    pub fn build(&self, tool: &Tool, choose: &dyn Fn(&Field) -> Option<Value>) -> Option<Value> {
        let lacks_an_id = Cell::new(false);
        let fill = |field: &Field| {
            let own = choose(field).or_else(|| self.own_value(tool, field));
            lacks_an_id.set(lacks_an_id.get() || (own.is_none() && field.required && is_reference(field)));
            own
        };
        let schema = Schema::new(tool.input_schema().clone());
        let arguments = fresh_values().choosing(&fill).value(&schema.shape());
        (!lacks_an_id.get())
            .then(|| if arguments.is_object() { arguments } else { Value::Object(Default::default()) })
    }

    fn own_value(&self, tool: &Tool, field: &Field) -> Option<Value> {
        let has_default = field.shape.keyword("default").is_some_and(|default| !default.is_null());
        match field.meaning() {
            // Left out, the server would fetch its default, which is somebody's address.
            Some(Meaning::Url) if field.required || has_default => {
                Some(self.session.target().as_str().into())
            }
            Some(Meaning::Email) if has_default => Some("nobody@roadtest.invalid".into()),
            _ if is_time_span(field) => shortest(field),
            // A tool for one thing may leave its id optional, and mean them all without it.
            _ if field.required || tool.naming().is(&[Action::Get, Action::Update, Action::Delete]) => {
                self.made.iter().find_map(|made| value_for(made, tool, field))
            }
            _ => None,
        }
    }
}

/// An object's value for a field that refers to it, such as `note_id`, or `id` on a tool for notes.
fn value_for(made: &Made, tool: &Tool, field: &Field) -> Option<Value> {
    if !matches!(field.shape.kind(), Some(Kind::String | Kind::Integer | Kind::Number) | None) {
        return None;
    }
    let mut words = stems(field.name);
    let key = words.pop_if(|last| KEYS.contains(&last.as_str()));
    let naming = tool.naming();
    let is_its_tool = subject_of(tool) == made.noun && !naming.makes();
    let is_meant = if words.is_empty() { is_its_tool } else { is_about(&made.noun, &words.join(" ")) };
    if !is_meant
        || (key.is_none() && !field.required)
        || (words.is_empty() && key.is_none())
        || (naming.makes() && subject_of(tool) == made.noun)
    {
        return None;
    }
    // `title` beside an `id` is what an update sets, not how it finds the thing.
    let is_text = key.as_deref().is_some_and(|key| !ID_WORDS.contains(&key));
    if is_text && (!field.required || tool.parameters().iter().any(|it| ends_in_id(it.name))) {
        return None;
    }

    let by_key = if is_text { key.and_then(|key| made.fields.get(key)) } else { None };
    let by_name = if words.is_empty() { None } else { made.fields.get(field.name) };
    let value = by_name.or(by_key).unwrap_or(&made.key);
    Some(match field.shape.kind() {
        Some(Kind::String) => plain_text(value).into(),
        Some(Kind::Integer | Kind::Number) => plain_text(value).parse().ok().filter(Value::is_number)?,
        _ => value.clone(),
    })
}

/// The last words of the names by which tools address an object.
const KEYS: [&str; 11] =
    ["id", "uuid", "uid", "sid", "gid", "slug", "key", "number", "name", "title", "path"];

/// A field that picks an existing object, with no value of the schema's own to go by.
pub(crate) fn is_reference(field: &Field) -> bool {
    ends_in_id(field.name) && field.shape.choices().is_empty() && field.shape.keyword("default").is_none()
}

/// A tool that is told to wait would hold up the drive for its whole default.
fn is_time_span(field: &Field) -> bool {
    fields::is_time_span(field.name) && matches!(field.shape.kind(), Some(Kind::Integer | Kind::Number))
}

fn shortest(field: &Field) -> Option<Value> {
    [Value::from(0.1), Value::from(1)].into_iter().find(|span| field.shape.accepts(span))
}
