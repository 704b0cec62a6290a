//! One field of the query or mutation type, and the request that calls it.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

/// The key under which an operation of a described schema holds its field.
pub(crate) const EXTENSION: &str = "x-graphql";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Field {
    /// `query` or `mutation`.
    pub(super) keyword: String,
    pub(crate) name: String,
    /// Each name with its type, as in `ID!`.
    pub(super) arguments: Vec<(String, String)>,
    /// The only argument, where that is an input object. The operation shows its fields in its place.
    pub(crate) wrapper: Option<String>,
    pub(super) selection: String,
    /// The name of the type that it gives, or gives a list of.
    pub(crate) gives: String,
}

impl Field {
    /// The body of a request. Values go as variables, so that none is ever read as part of the document.
    pub(crate) fn request(&self, values: Map<String, Value>) -> Value {
        let mut given = match &self.wrapper {
            Some(wrapper) => Map::from_iter([(wrapper.clone(), values.into())]),
            None => values,
        };
        given.retain(|name, _| self.arguments.iter().any(|(known, _)| known == name));
        json!({"query": self.query(|name| given.contains_key(name)), "variables": given})
    }

    /// The document with all of its arguments.
    pub(crate) fn whole_query(&self) -> String {
        self.query(|_| true)
    }

    fn query(&self, is_given: impl Fn(&str) -> bool) -> String {
        let list = |write: fn(&str, &str) -> String| {
            let used = self.arguments.iter().filter(|(name, _)| is_given(name));
            let items: Vec<String> = used.map(|(name, kind)| write(name, kind)).collect();
            if items.is_empty() { String::new() } else { format!("({})", items.join(", ")) }
        };
        let declared = list(|name, kind| format!("${name}: {kind}"));
        let passed = list(|name, _| format!("{name}: ${name}"));
        let call = format!("{}{passed} {}", self.name, self.selection);
        format!("{}{declared} {{ {} }}", self.keyword, call.trim_end())
    }
}
