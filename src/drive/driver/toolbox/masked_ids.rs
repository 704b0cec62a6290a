//! An id that could as well be a name is masked for the driver. It may use the mask, and the product gets the id.

use std::collections::HashMap;

use serde_json::Value;

use crate::formats::record::ends_in_id;
use crate::formats::text::data::{last_key, walk};

/// Each id by its mask.
#[derive(Default)]
pub(super) struct MaskedIds(HashMap<String, String>);

impl MaskedIds {
    pub fn note(&mut self, answer: &Value, masked: &Value) {
        for ((pointer, id), (_, mask)) in walk(answer).zip(walk(masked)) {
            if let (Value::String(id), Value::String(mask)) = (id, mask)
                && id != mask
                && ends_in_id(&last_key(&pointer))
            {
                self.0.insert(mask.clone(), id.clone());
            }
        }
    }

    /// Puts an id wherever its mask is a whole value or a whole part of an address.
    pub fn restore(&self, arguments: &Value) -> Value {
        const SEPARATORS: [char; 4] = ['/', '?', '=', '&'];
        match arguments {
            Value::String(text) => {
                let restored = text.split_inclusive(SEPARATORS).flat_map(|part| {
                    let (name, separator) = part.split_at(part.trim_end_matches(SEPARATORS).len());
                    [self.0.get(name).map_or(name, String::as_str), separator]
                });
                restored.collect::<String>().into()
            }
            Value::Array(items) => items.iter().map(|item| self.restore(item)).collect(),
            Value::Object(members) => {
                members.iter().map(|(name, it)| (name.clone(), self.restore(it))).collect()
            }
            other => other.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_the_mask_of_an_id_is_turned_back() {
        let mut ids = MaskedIds::default();
        ids.note(&json!([{"id": "k3Xb", "name": "Ann"}]), &json!([{"id": "p7Qa", "name": "Uvo"}]));
        let written = json!({"url": "/kinds/p7Qa/?x=p7Qa", "json": {"kinds": ["p7Qa"], "name": "Uvo", "note": "see p7Qa"}});
        let sent = json!({"url": "/kinds/k3Xb/?x=k3Xb", "json": {"kinds": ["k3Xb"], "name": "Uvo", "note": "see p7Qa"}});
        assert_eq!(ids.restore(&written), sent);
    }
}
