//! What to ask for of a field's result.
//!
//! One subfield that the caller may not see fails a whole call, so a selection stops at the first object with an
//! id, and takes only its plain values. Payloads and connections around it are followed.

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use super::types::{TypeRef, Types, is_required, leaf_schema, members, name};
use crate::formats::text::words::Words;

const MAX_DEPTH: usize = 4;
const MAX_FIELDS: usize = 120;
const MAX_FIELDS_OF_ONE_TYPE: usize = 40;
const MAX_UNION_MEMBERS: usize = 12;

pub(super) struct Selection {
    /// With its braces. Empty for a scalar or an enum.
    pub text: String,
    /// The JSON Schema of what comes back.
    pub schema: Value,
}

pub(super) fn of(types: &Types, field: &Value) -> Selection {
    Selector { types, open: Vec::new(), budget: MAX_FIELDS }.result_of(field)
}

struct Selector<'a> {
    types: &'a Types<'a>,
    /// The types that are being selected from, outermost first.
    open: Vec<&'a str>,
    budget: usize,
}

/// The fields at one level of a result, which all fragments there share.
#[derive(Default)]
struct Level<'a> {
    properties: Map<String, Value>,
    written_types: HashMap<&'a str, String>,
}

impl<'a> Selector<'a> {
    fn result_of(&mut self, field: &Value) -> Selection {
        let (used, definition) = (TypeRef::of(field), self.types.behind(field));
        if !has_subfields(definition) {
            return Selection {
                text: String::new(),
                schema: used.schema(leaf_schema(used.name(), definition)),
            };
        }
        self.open.push(name(definition));
        let mut level = Level::default();
        let mut parts = self.fields(definition, &mut level);
        if definition["kind"] == "UNION" {
            for member in members(definition, "possibleTypes").take(MAX_UNION_MEMBERS) {
                let fields = self.fields(self.types.named(name(member)), &mut level);
                if !fields.is_empty() {
                    parts.push(format!("... on {} {{ {} }}", name(member), fields.join(" ")));
                }
            }
        }
        if parts.is_empty() || definition["kind"] != "OBJECT" {
            parts.insert(0, "__typename".to_owned());
        }
        self.open.pop();
        let schema = json!({"type": "object", "title": name(definition), "properties": level.properties});
        Selection { text: format!("{{ {} }}", parts.join(" ")), schema: used.schema(schema) }
    }

    fn fields(&mut self, definition: &'a Value, level: &mut Level<'a>) -> Vec<String> {
        let has = |wanted: &str| members(definition, "fields").any(|field| name(field) == wanted);
        let (is_record, has_nodes) = (has("id"), has("nodes"));
        let mut fields: Vec<&Value> = members(definition, "fields")
            .filter(|field| field["isDeprecated"] != true && !members(field, "args").any(is_required))
            .filter(|field| !(is_record && is_about_password(name(field))))
            .filter(|field| !(has_nodes && name(field) == "edges"))
            .filter(|field| !has_subfields(self.types.behind(field)) || (!is_record && self.may_enter(field)))
            .collect();
        // What the budget cuts off is then the least telling.
        fields.sort_by_key(|field| (name(field) != "id", has_subfields(self.types.behind(field))));
        let mut parts = Vec::new();
        for field in fields.into_iter().take(MAX_FIELDS_OF_ONE_TYPE) {
            // Fragments may share a field only where its type is the same in each.
            let written = TypeRef::of(field).written();
            let fits = *level.written_types.entry(name(field)).or_insert_with(|| written.clone()) == written;
            if fits && self.budget > 0 {
                self.budget -= 1;
                let inner = self.result_of(field);
                parts.push(format!("{} {}", name(field), inner.text).trim_end().to_owned());
                level.properties.insert(name(field).to_owned(), inner.schema);
            }
        }
        parts
    }

    /// A field with arguments is a query in its own right, and some payloads lead back to the root.
    fn may_enter(&self, field: &Value) -> bool {
        let inner = TypeRef::of(field).name();
        self.open.len() < MAX_DEPTH
            && members(field, "args").next().is_none()
            && !self.open.contains(&inner)
            && inner != name(self.types.root("query"))
    }
}

/// Generated schemas show these columns, and fail a call that asks for them.
fn is_about_password(field: &str) -> bool {
    Words::of(field).has_any(&["password", "salt"])
}

fn has_subfields(definition: &Value) -> bool {
    matches!(definition["kind"].as_str(), Some("OBJECT" | "INTERFACE" | "UNION"))
}
