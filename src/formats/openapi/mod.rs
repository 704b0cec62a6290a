//! A tolerant reader of OpenAPI 2.0, 3.0, 3.1 and 3.2. A part that is malformed is left out, and the rest is kept.

mod constraints;
mod encoding;
mod links;
mod lists;
mod operation;
mod security;
mod servers;
mod structure;
mod style;
mod template;
#[cfg(test)]
mod tests;
mod xml;

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;
use url::Url;

pub(crate) use self::encoding::{Encoder, Nesting};

pub(crate) use self::operation::{Content, Location, Operation, Parameter};
pub(crate) use self::security::{SchemeKind, SecurityScheme};
pub(crate) use self::structure::Defect;
pub(crate) use self::style::Style;
pub(crate) use self::template::{fill_path, is_call_of, path_variables};
use crate::formats::graphql;
use crate::formats::schema::{Documents, Node, Place};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub(crate) enum Version {
    #[strum(to_string = "Swagger 2.0")]
    V2,
    #[strum(to_string = "OpenAPI 3.0")]
    V3_0,
    #[strum(to_string = "OpenAPI 3.1")]
    V3_1,
    #[strum(to_string = "OpenAPI 3.2")]
    V3_2,
}

impl Version {
    /// The version that `document` declares, if it is an OpenAPI document at all.
    pub(crate) fn of(document: &Value) -> Option<Self> {
        // An index of links can have a key named `openapi` too.
        ["info", "paths", "webhooks", "components"].iter().find(|key| document[key].is_object())?;
        let declared = crate::formats::text::data::plain_text(
            document.get("openapi").or_else(|| document.get("swagger"))?,
        );
        let mut numbers = declared.split('.');
        match (numbers.next()?, numbers.next()) {
            ("2", _) => Some(Self::V2),
            ("3", None | Some("0")) => Some(Self::V3_0),
            ("3", Some("1")) => Some(Self::V3_1),
            ("3", _) => Some(Self::V3_2),
            _ => None,
        }
    }
}

/// What an operation is known from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    OpenApi,
    /// A field of a GraphQL schema.
    Graphql,
    /// Pieced together from calls that were shown or seen. The product has promised nothing about it.
    Inferred,
}

/// An API description: a root document and the documents that it refers to.
#[derive(Debug, Clone)]
pub(crate) struct Spec {
    url: Url,
    source: Source,
    version: Version,
    root: Place,
    /// Takes the place of the stated servers.
    base: Option<Url>,
    operations: Vec<Operation>,
}

impl Spec {
    /// `url` is where the document was found, or the page that held it. `None` if it is not OpenAPI.
    pub(crate) fn new(url: Url, document: Value) -> Option<Self> {
        Self::from_source(Source::OpenApi, url, document)
    }

    /// The schema that the GraphQL API at `address` gave in `answer` to introspection.
    pub(crate) fn from_introspection(address: Url, answer: &Value) -> Option<Self> {
        let document = graphql::describe(&address, answer)?;
        Self::from_source(Source::Graphql, address, document)
    }

    /// As [`Self::new`], for a document that may have been written here from another source.
    pub(crate) fn from_source(source: Source, url: Url, document: Value) -> Option<Self> {
        let version = Version::of(&document)?;
        let root = Place::root(Arc::new(Documents::new(Some(url.clone()), document)));
        Some(Self { url, source, version, root, base: None, operations: Vec::new() }.read())
    }

    /// This spec, with the operations of `other` after its own.
    pub(crate) fn joined(&self, other: &Self) -> Self {
        let mut spec = self.clone();
        spec.operations.extend_from_slice(&other.operations);
        spec
    }

    /// The same spec with more of the documents that it refers to, each under the URL it was asked for by.
    pub(crate) fn with_documents(&self, more: impl IntoIterator<Item = (Url, Value)>) -> Self {
        let mut documents = self.root.documents().clone();
        for (url, value) in more {
            documents.add(url, value);
        }
        self.rebuilt(documents, self.base.clone())
    }

    /// The same spec for an API that is at `base`, whatever it states.
    pub(crate) fn served_at(&self, base: Url) -> Self {
        self.rebuilt(self.root.documents().clone(), Some(base))
    }

    fn rebuilt(&self, documents: Documents, base: Option<Url>) -> Self {
        let root = Place::root(Arc::new(documents));
        Self { url: self.url.clone(), root, base, operations: Vec::new(), ..*self }.read()
    }

    fn read(mut self) -> Self {
        self.operations = operation::read_all(&self);
        self
    }

    /// The HTTP documents that a `$ref` names and that have not been added. Adding them may reveal more.
    pub(crate) fn missing_documents(&self) -> Vec<Url> {
        let documents = self.root.documents();
        let named: BTreeSet<Url> = self.references().filter_map(Node::foreign_document).collect();
        named
            .into_iter()
            .filter(|url| matches!(url.scheme(), "http" | "https") && !documents.holds(url))
            .collect()
    }

    /// Every object with a `$ref`, in any of the documents. What examples and extensions hold is data, and left out.
    fn references(&self) -> impl Iterator<Item = Node<'_>> {
        let mut pending: Vec<(Node, bool)> =
            self.root.documents().nodes().map(|node| (node, false)).collect();
        let nodes = std::iter::from_fn(move || {
            let (node, keys_are_names) = pending.pop()?;
            for (key, child) in node.value.as_object().into_iter().flatten() {
                let is_data =
                    matches!(key.as_str(), "example" | "value" | "enum" | "const") || key.starts_with("x-");
                if keys_are_names || !is_data {
                    let holds_names =
                        matches!(key.as_str(), "properties" | "headers" | "schemas" | "parameters");
                    pending.push((node.at(child), holds_names && !keys_are_names));
                }
            }
            pending.extend(node.value.as_array().into_iter().flatten().map(|child| (node.at(child), false)));
            Some(node)
        });
        nodes.filter(|node| node.reference().is_some())
    }

    pub(crate) fn url(&self) -> &Url {
        &self.url
    }

    pub(crate) fn source(&self) -> Source {
        self.source
    }

    pub(crate) fn version(&self) -> Version {
        self.version
    }

    /// The root document as written.
    pub(crate) fn document(&self) -> &Value {
        self.root.value()
    }

    /// The base URLs of the whole API. Never empty.
    pub(crate) fn servers(&self) -> Vec<Url> {
        self.base.clone().map_or_else(|| self.stated_servers(), |base| vec![base])
    }

    /// The base URLs as the document has them. Never empty.
    pub(crate) fn stated_servers(&self) -> Vec<Url> {
        servers::of_spec(self)
    }

    pub(crate) fn security_schemes(&self) -> Vec<SecurityScheme> {
        security::read_all(self)
    }

    /// In document order.
    pub(crate) fn operations(&self) -> &[Operation] {
        &self.operations
    }

    /// The operation with this `operationId`, or this label, as in `GET /notes/{id}`.
    pub(crate) fn operation(&self, name: &str) -> Option<&Operation> {
        self.operations.iter().find(|operation| operation.is_named(name))
    }

    /// The operation that a request calls. Only the path is compared, since a spec often names another
    /// deployment's host. Of several that fit, the most literal wins.
    pub(crate) fn operation_for(&self, method: &str, url: &Url) -> Option<&Operation> {
        let fitting =
            self.operations.iter().filter(|operation| operation.method.eq_ignore_ascii_case(method));
        let fitting = fitting.filter(|operation| operation.path_values(url).is_some());
        fitting.rev().max_by_key(|operation| template::literalness(&operation.path))
    }
}
