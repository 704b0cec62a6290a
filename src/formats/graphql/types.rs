//! The types of a schema, as introspection gives them.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::formats::text::words::Words;

/// Asks only for what every revision of the standard has.
pub(crate) const INTROSPECTION: &str = "query IntrospectionQuery { __schema { queryType { name } \
    mutationType { name } types { kind name fields(includeDeprecated: true) { name description isDeprecated \
    args { ...Input } type { ...Type } } inputFields { ...Input } enumValues { name } possibleTypes { name } } } } \
    fragment Input on __InputValue { name description defaultValue type { ...Type } } \
    fragment Type on __Type { kind name ofType { kind name ofType { kind name ofType { kind name \
    ofType { kind name ofType { kind name } } } } } }";

/// The named types of a schema.
pub(super) struct Types<'a> {
    schema: &'a Value,
    by_name: HashMap<&'a str, &'a Value>,
}

/// A type as a field or an argument uses it: a named one, perhaps in lists and perhaps never null.
#[derive(Clone, Copy)]
pub(super) struct TypeRef<'a>(&'a Value);

impl<'a> Types<'a> {
    pub fn of(schema: &'a Value) -> Self {
        Self { schema, by_name: members(schema, "types").map(|it| (name(it), it)).collect() }
    }

    /// The definition of a type, or null.
    pub fn named(&self, name: &str) -> &'a Value {
        self.by_name.get(name).copied().unwrap_or(&Value::Null)
    }

    /// The definition of the type that a field or an argument has.
    pub fn behind(&self, owner: &Value) -> &'a Value {
        self.named(TypeRef::of(owner).name())
    }

    /// The type that holds the fields of each `query` or `mutation`.
    pub fn root(&self, keyword: &str) -> &'a Value {
        self.named(name(&self.schema[format!("{keyword}Type")]))
    }

    pub fn inputs(&self) -> impl Iterator<Item = &'a Value> {
        members(self.schema, "types").filter(|it| it["kind"] == "INPUT_OBJECT")
    }
}

impl<'a> TypeRef<'a> {
    pub fn of(owner: &'a Value) -> Self {
        Self(&owner["type"])
    }

    pub fn name(self) -> &'a str {
        self.inner().map_or_else(|| name(self.0), Self::name)
    }

    pub fn is_list(self) -> bool {
        self.0["kind"] == "LIST" || self.inner().is_some_and(Self::is_list)
    }

    /// As a document writes it: `[ID!]!`.
    pub fn written(self) -> String {
        match self.inner() {
            Some(inner) if self.0["kind"] == "LIST" => format!("[{}]", inner.written()),
            Some(inner) => format!("{}!", inner.written()),
            None => self.name().to_owned(),
        }
    }

    /// The JSON Schema of this type, given that of the named type in it.
    pub fn schema(self, named: Value) -> Value {
        match self.inner() {
            Some(inner) if self.0["kind"] == "LIST" => json!({"type": "array", "items": inner.schema(named)}),
            Some(inner) => inner.schema(named),
            None => named,
        }
    }

    fn inner(self) -> Option<Self> {
        self.0.get("ofType").filter(|inner| inner.is_object()).map(Self)
    }
}

/// The list under `key`. An entry whose name is no GraphQL name is left out, since names go into documents.
pub(super) fn members<'a>(owner: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    owner[key].as_array().into_iter().flatten().filter(|it| !name(it).is_empty())
}

pub(super) fn name(owner: &Value) -> &str {
    let is_name = |text: &&str| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    owner["name"].as_str().filter(is_name).unwrap_or_default()
}

/// Whether an argument or an input field must be given.
pub(super) fn is_required(input: &Value) -> bool {
    input["type"]["kind"] == "NON_NULL" && input["defaultValue"].is_null()
}

/// The JSON Schema of a scalar or an enum. A scalar's name is its format, so `DateTime` is a `date-time`.
pub(super) fn leaf_schema(type_name: &str, definition: &Value) -> Value {
    match type_name {
        "String" => json!({"type": "string"}),
        "ID" => json!({"type": "string", "format": "id"}),
        "Int" => json!({"type": "integer"}),
        "Float" => json!({"type": "number"}),
        "Boolean" => json!({"type": "boolean"}),
        _ if definition["kind"] == "ENUM" => {
            json!({"type": "string", "enum": members(definition, "enumValues").map(name).collect::<Vec<_>>()})
        }
        _ => json!({"format": Words::of(type_name).as_slice().join("-")}),
    }
}
