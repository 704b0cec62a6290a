//! JSON Schema in the dialects of OpenAPI 2.0 to 3.2 and MCP: looking into it, validating and making values.

mod documents;
mod generate;
pub(crate) mod paths;
mod patterns;
mod scalars;
mod shape;
#[cfg(test)]
mod tests;
mod validate;

use std::sync::Arc;

use serde_json::Value;

pub(crate) use self::documents::{Documents, Node, Place};
pub(crate) use self::generate::{Field, Generator};
pub(crate) use self::scalars::Meaning;
pub(crate) use self::shape::{Kind, Shape};
pub(crate) use self::validate::{Direction, Mismatch, Unusable};

/// One schema, with the documents that its references lead to. Cheap to clone.
#[derive(Debug, Clone)]
pub(crate) struct Schema(Place);

impl Schema {
    /// A schema that is a document of its own, such as a tool's `inputSchema`.
    pub(crate) fn new(value: Value) -> Self {
        Self(Place::root(Arc::new(Documents::new(None, value))))
    }

    pub(crate) fn at(place: Place) -> Self {
        Self(place)
    }

    pub(crate) fn shape(&self) -> Shape<'_> {
        Shape::of(vec![self.0.node()])
    }

    /// Where `value` departs from the schema. Empty if it fits.
    pub(crate) fn mismatches(&self, value: &Value, direction: Direction) -> Result<Vec<Mismatch>, Unusable> {
        self.shape().mismatches(value, direction)
    }
}
