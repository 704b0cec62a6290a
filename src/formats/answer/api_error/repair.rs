//! Mends a JSON value, such as a body or a tool's arguments, from what an error says of it.

use serde_json::{Value, json};

use super::{ApiError, Complaint, Problem, expected_kind};
use crate::formats::schema::{Generator, Kind, Meaning, Schema, Shape, paths};
use crate::formats::text::data::{self, plain_text};
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::{self, Words};

/// The longest that a value is made at an error's request.
const MAX_LENGTH: u32 = 1_000;

impl ApiError {
    /// Changes what this error finds fault with in `value`, whose schema is `shape`. Says whether anything changed.
    pub(crate) fn repair(&self, value: &mut Value, shape: &Shape, values: &mut Generator) -> bool {
        let before = value.clone();
        for problem in &self.problems {
            problem.mend_in(value, shape, values);
        }
        if *value == before && Complaint::read(&self.message) == Complaint::Taken {
            rename(value, shape, values);
        }
        if *value == before {
            self.mend_mentioned(value, shape, values);
        }
        *value != before
    }

    /// For prose in no known form: adds the schema's fields that it mentions, or makes anew those of a wrong type.
    fn mend_mentioned(&self, value: &mut Value, shape: &Shape, values: &mut Generator) {
        for (name, shape) in shape.properties().filter(|(name, _)| self.mentions(name)) {
            if !value.get(name).is_some_and(|sent| shape.accepts(sent)) && !shape.flag("readOnly") {
                paths::set(value, &[name], values.named(name, &shape, None));
            }
        }
    }
}

/// Gives each name in `value` a new value, as a second object needs.
pub(crate) fn rename(value: &mut Value, shape: &Shape, values: &mut Generator) {
    for (pointer, _) in data::walk(&value.clone()).filter(|(_, value)| value.is_string()) {
        let path: Vec<String> = pointer.split('/').skip(1).map(data::last_key).collect();
        let (name, shape) =
            (data::last_key(&pointer), paths::shape_at(shape.clone(), &path).unwrap_or_default());
        if shape.choices().is_empty() && matches!(Meaning::of(&name, &shape), Meaning::Name | Meaning::Email)
        {
            paths::set(value, &path, values.named(&name, &shape, None));
        }
    }
}

impl Problem {
    /// The path of the field that it means. It may spell the keys otherwise, or leave out an envelope.
    pub(crate) fn locate(&self, value: &Value, shape: &Shape) -> Option<Vec<String>> {
        let follow = |mut path: Vec<String>| {
            for key in &self.path {
                let sent = paths::get(value, &path).and_then(Value::as_object);
                let declared = paths::shape_at(shape.clone(), &path).unwrap_or_default().property_names();
                let known = || {
                    sent.into_iter().flatten().map(|(key, _)| key.as_str()).chain(declared.iter().copied())
                };
                let named = |key: &str| known().find(|known| words::same(known, key)).map(str::to_owned);
                // Rails blames `author` for `author_id`.
                match named(key).or_else(|| named(&format!("{key} id"))) {
                    Some(found) => path.push(found),
                    None if key.parse::<usize>().is_ok() => path.push(key.clone()),
                    // Pydantic puts the discriminator's value into the path.
                    None if sent?.values().any(|member| member == key) => {}
                    None => return None,
                }
            }
            (!path.is_empty()).then_some(path)
        };
        let mut envelopes = value.as_object()?.iter().filter(|(_, member)| member.is_object());
        follow(Vec::new()).or_else(|| envelopes.find_map(|(key, _)| follow(vec![key.clone()])))
    }

    pub(crate) fn mend_in(&self, value: &mut Value, shape: &Shape, values: &mut Generator) {
        if let Some((name, field)) = self.plainer_alternative(value, shape) {
            return paths::set(value, &[name], values.named(name, &field, None));
        }
        let (located, complaint) = (self.locate(value, shape), self.complaint());
        // Prose may blame a word that is no field at all.
        let is_wanted = !self.is_from_prose || matches!(complaint, Complaint::Missing | Complaint::OneOf(_));
        if located.is_none() && !is_wanted {
            return;
        }
        if located.is_none() && complaint == Complaint::NoEnvelope {
            *value = json!({self.name(): value});
            return;
        }
        let path = located.unwrap_or_else(|| self.path.clone());
        let mended = if complaint == Complaint::Unconfirmed {
            confirmed(value, &path).cloned()
        } else {
            let field = Self { path: path.clone(), ..self.clone() };
            field.mended(
                paths::get(value, &path),
                &paths::shape_at(shape.clone(), &path).unwrap_or_default(),
                values,
            )
        };
        match mended {
            Some(mended) => paths::set(value, &path, mended),
            None => paths::remove(value, &path),
        }
    }

    /// Where it asks for one of two absent fields, the one that can be made up, as a name can and a token cannot.
    fn plainer_alternative<'s>(&self, value: &Value, shape: &Shape<'s>) -> Option<(&'s str, Shape<'s>)> {
        let either = pattern!(r"(\w+)\W* or \W*(\w+)").captures(&self.text)?;
        let absent = |said: &str| {
            shape.properties().find(|(name, _)| words::same(name, said) && value[*name].is_null())
        };
        let is_issued = |name: &str| Words::of(name).has_any(&["token", "code", "key", "id", "secret"]);
        [absent(&either[1])?, absent(&either[2])?].into_iter().find(|(name, _)| !is_issued(name))
    }

    /// The value that answers it, in place of `current`. `None` to leave the field out.
    pub(crate) fn mended(
        &self,
        current: Option<&Value>,
        shape: &Shape,
        values: &mut Generator,
    ) -> Option<Value> {
        let (name, complaint) = (self.name(), self.complaint());
        let stated = self.stated_schema(shape);
        let shape = &stated.as_ref().map_or(shape.clone(), Schema::shape);
        let mut fresh = || values.named(name, shape, None);
        Some(match complaint {
            Complaint::Unwanted => return None,
            // A made-up id may be somebody's.
            Complaint::NoSuchObject => return values.chosen(name, shape).filter(|id| Some(id) != current),
            Complaint::OneOf(choices) => {
                let choice =
                    choices.iter().find(|choice| current.map(plain_text).as_ref() != Some(choice))?;
                let is_text = shape.kind() == Some(Kind::String);
                let parsed = serde_json::from_str(choice).ok().filter(|_: &Value| !is_text);
                let choice = parsed.unwrap_or_else(|| choice.as_str().into());
                let is_list =
                    shape.kind() == Some(Kind::Array) && self.path.last().is_some_and(|last| last == name);
                if is_list { json!([choice]) } else { choice }
            }
            Complaint::TooSmall(least) => at_least(current.cloned().unwrap_or_else(fresh), least),
            Complaint::TooLarge(most) => at_most(current.cloned().unwrap_or_else(fresh), most),
            Complaint::Between(least, most) => {
                at_most(at_least(current.cloned().unwrap_or_else(fresh), Some(least)), Some(most))
            }
            _ => match shape.choices().into_iter().skip_while(|choice| Some(*choice) != current).nth(1) {
                Some(next) => next.clone(),
                None => fresh(),
            },
        })
    }

    /// What the error says of the field's type or form, where that overrules the schema.
    fn stated_schema(&self, shape: &Shape) -> Option<Schema> {
        let is_news = |kind: &Kind| {
            shape.kind().is_none_or(|declared| {
                declared != *kind && (declared, *kind) != (Kind::Integer, Kind::Number)
            })
        };
        Some(Schema::new(match self.complaint() {
            Complaint::Format(format) => json!({"type": "string", "format": format}),
            Complaint::Pattern(pattern) => json!({"type": "string", "pattern": pattern}),
            _ => json!({"type": expected_kind(&self.text).filter(is_news)?.to_string()}),
        }))
    }
}

/// The value of the field that the one at `path` repeats.
fn confirmed<'v>(value: &'v Value, path: &[String]) -> Option<&'v Value> {
    let (name, above) = path.split_last()?;
    let mut beside = paths::get(value, above)?.as_object()?.iter();
    let original = beside.find(|(key, _)| *key != name && Words::of(name).has(&words::stems(key).join(" ")));
    original.map(|(_, value)| value).or_else(|| paths::get(value, path))
}

/// Without a stated bound, it is doubled.
fn at_least(value: Value, least: Option<u32>) -> Value {
    let length =
        |now: usize| least.map_or(now * 2, |least| least as usize).clamp(1, MAX_LENGTH as usize).max(now);
    match value {
        Value::String(text) => text
            .chars()
            .chain("x7".chars().cycle())
            .take(length(text.chars().count()))
            .collect::<String>()
            .into(),
        Value::Array(items) => items.iter().cycle().take(length(items.len())).cloned().collect(),
        Value::Number(number) => {
            let now = number.as_i64().unwrap_or_default();
            least.map_or(now.max(1).saturating_mul(10), |least| now.max(least.into())).into()
        }
        other => other,
    }
}

/// Without a stated bound, it is halved. Text is cut from the front, to keep its random end.
fn at_most(value: Value, most: Option<u32>) -> Value {
    let length = |now: usize| most.map_or(now / 2, |most| most as usize);
    match value {
        Value::String(text) => {
            let now = text.chars().count();
            text.chars().skip(now.saturating_sub(length(now))).collect::<String>().into()
        }
        Value::Array(items) => items.iter().take(length(items.len())).cloned().collect(),
        Value::Number(number) => {
            let now = number.as_i64().unwrap_or(i64::MAX);
            most.map_or(now / 2, |most| now.min(most.into())).into()
        }
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn repaired(schema: Value, mut value: Value, error: Value) -> Value {
        ApiError::from_json(422, &error).repair(
            &mut value,
            &Schema::new(schema).shape(),
            &mut Generator::new(1),
        );
        value
    }

    fn after(value: Value, message: &str) -> Value {
        repaired(json!({}), json!({"a": value}), json!({"errors": {"a": [message]}}))["a"].take()
    }

    #[test]
    fn bounds_forms_and_choices_are_met() {
        assert_eq!(after(json!(1), "must be greater than 17"), 18);
        assert_eq!(after(json!("abcdef"), "size must be between 2 and 4"), "cdef");
        assert_eq!(after(json!([1]), "must have at least 2 items"), json!([1, 1]));
        assert_eq!(after(json!("x"), "must be a valid date"), "2036-01-15");
        assert_eq!(after(json!("x"), "must match \"^Q-7$\""), "Q-7");
        assert_eq!(after(json!(false), "must be accepted"), true);
    }

    #[test]
    fn a_models_name_and_a_results_path_are_no_fields() {
        let error = json!({"errors": [{"message": "Bad data.\n - Author.name: value must not be empty", "locations": [], "path": ["addAuthor"]}]});
        assert_eq!(
            repaired(json!({"properties": {"name": {"const": "A"}}}), json!({}), error),
            json!({"name": "A"})
        );
    }

    #[test]
    fn an_id_that_names_nothing_is_left_out_and_never_made_up() {
        assert_eq!(after(json!(7), "Invalid pk \"7\" - object does not exist."), Value::Null);
    }

    #[test]
    fn a_field_is_found_however_the_error_spells_it() {
        let schema = json!({"properties": {"shelfCode": {"const": "A"}, "author_id": {"const": 4}}});
        let error = json!({"errors": ["Shelf code can't be blank", "Author must exist"]});
        assert_eq!(repaired(schema, json!({}), error), json!({"shelfCode": "A", "author_id": 4}));
        let error =
            json!({"detail": [{"loc": ["body", "cat", "age"], "msg": "Input should be greater than 2"}]});
        assert_eq!(
            repaired(json!({}), json!({"kind": "cat", "age": 1}), error),
            json!({"kind": "cat", "age": 3})
        );
    }

    #[test]
    fn an_envelope_or_a_confirmation_is_added() {
        let error = json!({"error": "param is missing or the value is empty: book"});
        assert_eq!(repaired(json!({}), json!({"a": 1}), error), json!({"book": {"a": 1}}));
        let error = json!({"errors": ["Pin confirmation doesn't match Pin"]});
        assert_eq!(
            repaired(json!({}), json!({"pin": "s"}), error),
            json!({"pin": "s", "pin_confirmation": "s"})
        );
    }

    #[test]
    fn of_two_fields_that_would_do_the_one_that_takes_a_name_is_filled() {
        let schema = json!({"properties": {"crewCode": {"type": "string"}, "crew": {"const": "A"}}});
        let error = json!({"errors": {"crew_code": ["crew_code or crew is required"]}});
        assert_eq!(repaired(schema, json!({}), error), json!({"crew": "A"}));
    }

    #[test]
    fn a_field_for_a_standards_code_gets_one() {
        let error = json!({"errors": {"currency_code": ["is required"], "timeZone": ["is required"]}});
        assert_eq!(repaired(json!({}), json!({}), error), json!({"currency_code": "USD", "timeZone": "UTC"}));
    }
}
