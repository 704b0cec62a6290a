//! The object in an API's answer: out of its envelope, with its id, and compared with what was sent.

use serde_json::Value;

use crate::formats::text::data::{last_key, plain_text};
use crate::formats::text::words::{self, Words};

pub(crate) const ID_WORDS: [&str; 5] = ["id", "uuid", "uid", "sid", "gid"];

/// One stored object of the kind called `noun`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Record<'v> {
    pub fields: &'v Value,
    noun: &'v str,
}

impl<'v> Record<'v> {
    /// The answer itself, or what it wraps under a key such as `data`, the noun, or its only key.
    pub fn in_answer(answer: &'v Value, noun: &'v str) -> Self {
        let outer =
            Self { fields: answer.as_array().and_then(|items| items.first()).unwrap_or(answer), noun };
        let unwrapped = |record: &Self| {
            let is_alone = record.members().count() == 1;
            let (_, fields) = record
                .members()
                .find(|(key, value)| value.is_object() && (is_alone || is_envelope(key, noun)))?;
            record.plain_id().is_none().then_some(Self { fields, noun })
        };
        std::iter::successors(Some(outer), unwrapped).last().unwrap_or(outer)
    }

    pub fn noun(&self) -> &'v str {
        self.noun
    }

    /// Its `id`, or else what its name suggests it is addressed by.
    pub fn id(&self) -> Option<&'v Value> {
        let is_own = |key: &str| {
            (ends_in_id(key) && refers_to(key, self.noun)) || words::same(key, &format!("{} id", self.noun))
        };
        (self.plain_id())
            .or_else(|| {
                self.members().find(|(key, value)| is_own(key) && is_scalar(value)).map(|(_, value)| value)
            })
            .or_else(|| self.first_of(&["key", "slug", "number", "name"]))
    }

    fn plain_id(&self) -> Option<&'v Value> {
        self.first_of(&ID_WORDS)
    }

    /// The first of these fields that holds text or a number.
    pub fn first_of(&self, names: &[&str]) -> Option<&'v Value> {
        names.iter().find_map(|name| self.field(name).filter(|value| is_scalar(value)))
    }

    pub fn field(&self, name: &str) -> Option<&'v Value> {
        self.fields
            .get(name)
            .or_else(|| self.members().find(|(key, _)| words::same(key, name)).map(|(_, value)| value))
    }

    /// The field that a request had at `pointer`. The request may have had an envelope that the record lacks.
    pub fn counterpart(&self, pointer: &str) -> Option<&'v Value> {
        let keys: Vec<String> = pointer.split('/').skip(1).map(last_key).collect();
        let is_envelope = |key: &String| is_envelope(key, self.noun) || key == "input";
        let step = |fields: &'v Value, key: &String| match key.parse::<usize>() {
            Ok(index) => fields.get(index),
            Err(_) => Self { fields, ..*self }.field(key),
        };
        let envelopes =
            keys.iter().take_while(|key| is_envelope(key)).count().min(keys.len().saturating_sub(1));
        (0..=envelopes).find_map(|skipped| keys[skipped..].iter().try_fold(self.fields, step))
    }

    pub fn has_id_of(&self, other: &Record) -> bool {
        self.id().zip(other.id()).is_some_and(|(one, other)| plain_text(one) == plain_text(other))
    }

    pub fn members(&self) -> impl Iterator<Item = (&'v String, &'v Value)> + use<'v> {
        // JSON:API keeps all but the type and the id one level down.
        let attributes = self.fields.get("type").and(self.fields.get("attributes"));
        [self.fields].into_iter().chain(attributes).filter_map(Value::as_object).flatten()
    }
}

fn is_envelope(key: &str, noun: &str) -> bool {
    Words::of(key).is_any(&["data", "result", "item", "object"]) || words::same(key, noun)
}

fn is_scalar(value: &Value) -> bool {
    value.is_number() || value.as_str().is_some_and(|text| !text.is_empty())
}

/// Whether a field is called just `id`, or the like.
pub(crate) fn is_id(name: &str) -> bool {
    Words::of(name).is_any(&ID_WORDS)
}

pub(crate) fn ends_in_id(name: &str) -> bool {
    words::stems(name).last().is_some_and(|last| ID_WORDS.contains(&last.as_str()))
}

/// Whether a field called `name` refers to a `noun`, as `project` and `projectId` do, or `keyId` to an `api key`.
pub(crate) fn refers_to(name: &str, noun: &str) -> bool {
    let mut stems = words::stems(name);
    stems.pop_if(|last| ID_WORDS.contains(&last.as_str()));
    !stems.is_empty() && format!(" {noun}").ends_with(&format!(" {}", stems.join(" ")))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_id_is_found_through_envelopes_and_under_the_noun() {
        let id = |answer: Value| Record::in_answer(&answer, "sticky note").id().map(plain_text);
        assert_eq!(id(json!({"ID": 7, "data": {"id": 8}})).unwrap(), "7");
        assert_eq!(id(json!({"rights": {}, "data": {"id": "a"}})).unwrap(), "a");
        assert_eq!(id(json!({"stickyNote": {"board_id": 1, "note_id": 2}})).unwrap(), "2");
        assert_eq!(id(json!({"stickynoteid": 3, "name": "a"})).unwrap(), "3");
        assert_eq!(id(json!({"board_id": 1, "ok": true})), None);
    }

    #[test]
    fn the_attributes_of_a_typed_record_are_its_fields() {
        let answer = json!({"data": {"type": "jar", "id": "3", "attributes": {"name": "Honey"}}});
        assert_eq!(Record::in_answer(&answer, "jar").field("name").unwrap(), "Honey");
    }
}
