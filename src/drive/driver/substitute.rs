//! Swaps one value for another in a tool's arguments: to repeat a call, and to save it with variables.

use serde_json::Value;

use crate::formats::record::{ends_in_id, is_id, refers_to};
use crate::formats::text::data::{last_key, plain_text, walk};

/// Text this long is the same thing wherever it stands.
const SHORTEST_UNMISTAKABLE: usize = 8;

pub(super) struct Swap<'s> {
    pub old: &'s Value,
    pub new: &'s Value,
    /// What a short id is the id of. It is swapped only where the words before it agree.
    pub noun: &'s str,
}

impl Swap<'_> {
    pub fn apply(&self, arguments: &Value) -> Value {
        self.under("", arguments)
    }

    /// Where no name marks the id, the one value that equals it is taken for it.
    pub fn in_read(&self, arguments: &Value) -> Value {
        let mut swapped = self.apply(arguments);
        let equal: Vec<_> =
            walk(arguments).filter(|(_, value)| plain_text(value) == plain_text(self.old)).collect();
        if swapped == *arguments
            && let [(pointer, original)] = &equal[..]
            && let Some(value) = swapped.pointer_mut(pointer)
        {
            let new = plain_text(self.new);
            *value = if original.is_string() { new.into() } else { new.parse().unwrap_or_default() };
        }
        swapped
    }

    /// Leaves the value where it names another thing: earlier in a path, or in a field such as `folder_id`.
    pub fn keeping_parents(&self, arguments: &Value) -> Value {
        let mut swapped = self.apply(arguments);
        for (pointer, original) in walk(arguments) {
            let (key, Some(value)) = (last_key(&pointer), swapped.pointer_mut(&pointer)) else { continue };
            match original.as_str() {
                Some(url) if pointer == "/url" => {
                    let path = url.split('?').next().unwrap_or(url).trim_end_matches('/');
                    let (parents, own) = url.split_at(path.rfind('/').unwrap_or(0));
                    *value = format!("{parents}{}", plain_text(&self.under("url", &own.into()))).into();
                }
                _ if ends_in_id(&key) && !self.fits(&key) => value.clone_from(original),
                _ => {}
            }
        }
        swapped
    }

    fn under(&self, key: &str, value: &Value) -> Value {
        let (old, new) = (plain_text(self.old), plain_text(self.new));
        let is_long = old.len() >= SHORTEST_UNMISTAKABLE;
        match value {
            Value::Array(items) => items.iter().map(|item| self.under(key, item)).collect(),
            Value::Object(members) => {
                members.iter().map(|(key, member)| (key.clone(), self.under(key, member))).collect()
            }
            _ if value == self.old && (is_long || self.fits(key)) => self.new.clone(),
            Value::String(text) if *text == old && self.fits(key) => new.into(),
            Value::String(text) if is_long => text.replace(&old, &new).into(),
            Value::String(url) if key == "url" => self.in_address(url, &old, &new).into(),
            _ => value.clone(),
        }
    }

    fn in_address(&self, url: &str, old: &str, new: &str) -> String {
        let mut before = "";
        let pieces = url.split_inclusive(['/', '?', '&', '=']).map(|piece| {
            let word = piece.trim_end_matches(['/', '?', '&', '=']);
            let is_it = word == old && self.fits(before);
            before = word;
            if is_it { piece.replacen(old, new, 1) } else { piece.to_owned() }
        });
        pieces.collect()
    }

    fn fits(&self, name: &str) -> bool {
        is_id(name) || refers_to(name, self.noun) || self.noun.is_empty() && ends_in_id(name)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_read_may_name_its_id_by_any_word() {
        let swap = Swap { old: &json!("7"), new: &json!("9"), noun: "note" };
        assert_eq!(swap.in_read(&json!({"json": {"which": 7}})), json!({"json": {"which": 9}}));
        assert_eq!(swap.in_read(&json!({"id": "7", "size": 7})), json!({"id": "9", "size": 7}));
    }

    #[test]
    fn a_short_id_is_swapped_only_beside_its_noun() {
        let swap = Swap { old: &json!(7), new: &json!(9), noun: "note" };
        assert_eq!(
            swap.apply(&json!({"url": "/books/7/notes/7?page=7&note_id=7", "json": {"noteId": "7", "size": 7, "id": 7}})),
            json!({"url": "/books/7/notes/9?page=7&note_id=9", "json": {"noteId": "9", "size": 7, "id": 9}})
        );
    }

    #[test]
    fn a_parent_keeps_its_name() {
        let swap = Swap { old: &json!("roadtest-1"), new: &json!("roadtest-2"), noun: "note" };
        assert_eq!(
            swap.keeping_parents(&json!({"url": "/books/roadtest-1/notes/roadtest-1", "json": {"book_id": "roadtest-1", "title": "roadtest-1"}})),
            json!({"url": "/books/roadtest-1/notes/roadtest-2", "json": {"book_id": "roadtest-1", "title": "roadtest-2"}})
        );
    }

    #[test]
    fn a_long_value_is_swapped_wherever_it_stands() {
        let swap = Swap { old: &json!("roadtest-1"), new: &json!("{{label}}"), noun: "" };
        assert_eq!(
            swap.apply(&json!({"title": "My roadtest-1 note"})),
            json!({"title": "My {{label}} note"})
        );
    }
}
