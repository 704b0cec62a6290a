//! A set of JSON documents that point into each other with `$ref`. References are followed lazily.

use std::collections::HashMap;
use std::sync::Arc;

use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::Url;

use crate::formats::text::data::pointer_token;

/// The longest chain of references that is followed. A longer one is taken for a cycle.
const MAX_HOPS: usize = 32;

/// The root document comes first. One that has no URL can refer only to itself.
#[derive(Debug, Clone)]
pub(crate) struct Documents {
    all: Vec<(Option<Url>, Arc<Value>)>,
    by_url: HashMap<Url, usize>,
}

impl Documents {
    pub(crate) fn new(url: Option<Url>, root: Value) -> Self {
        let url = url.map(without_fragment);
        Self { by_url: url.iter().map(|url| (url.clone(), 0)).collect(), all: vec![(url, Arc::new(root))] }
    }

    pub(crate) fn add(&mut self, url: Url, value: Value) {
        let url = without_fragment(url);
        self.by_url.entry(url.clone()).or_insert(self.all.len());
        self.all.push((Some(url), Arc::new(value)));
    }

    pub(crate) fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.all.iter().enumerate().map(|(document, (_, value))| Node { documents: self, document, value })
    }

    pub(crate) fn holds(&self, url: &Url) -> bool {
        self.index_of(url).is_some()
    }

    fn index_of(&self, url: &Url) -> Option<usize> {
        self.by_url.get(url).copied()
    }

    /// The document and JSON pointer that `reference`, written in document `from`, names.
    fn locate(&self, from: usize, reference: &str) -> Option<(usize, String)> {
        let (address, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let document = match address {
            "" => from,
            _ => self.index_of(&self.all[from].0.as_ref()?.join(address).ok()?)?,
        };
        let fragment = percent_decode_str(fragment).decode_utf8_lossy().into_owned();
        if fragment.is_empty() || fragment.starts_with('/') {
            return Some((document, fragment));
        }
        let anchored = |value: &Value| value.get("$anchor").and_then(Value::as_str) == Some(&fragment);
        let (pointer, _) =
            crate::formats::text::data::walk(&self.all[document].1).find(|(_, value)| anchored(value))?;
        Some((document, pointer))
    }
}

fn without_fragment(mut url: Url) -> Url {
    url.set_fragment(None);
    url
}

/// A borrowed value that knows its document, and so can follow references.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    documents: &'a Documents,
    document: usize,
    pub(crate) value: &'a Value,
}

impl<'a> Node<'a> {
    /// Another value of the same document.
    pub(crate) fn at(self, value: &'a Value) -> Self {
        Self { value, ..self }
    }

    pub(crate) fn get(self, key: &str) -> Option<Self> {
        self.value.get(key).map(|value| self.at(value))
    }

    pub(crate) fn list(self, key: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.value.get(key).and_then(Value::as_array).into_iter().flatten().map(move |value| self.at(value))
    }

    pub(crate) fn reference(self) -> Option<&'a str> {
        self.value.get("$ref")?.as_str()
    }

    /// What this value's `$ref` names, if it has one that leads somewhere.
    pub(crate) fn target(self) -> Option<Self> {
        self.follow(self.reference()?)
    }

    /// What `reference`, written in this value's document, names.
    pub(super) fn follow(self, reference: &str) -> Option<Self> {
        let (document, pointer) = self.documents.locate(self.document, reference)?;
        Some(Self { document, value: self.documents.all[document].1.pointer(&pointer)?, ..self })
    }

    /// The other document that this value's `$ref` points into.
    pub(crate) fn foreign_document(self) -> Option<Url> {
        let reference = self.reference().filter(|reference| !reference.starts_with('#'))?;
        self.url()?.join(reference).ok().map(without_fragment)
    }

    pub(crate) fn url(self) -> Option<&'a Url> {
        self.documents.all[self.document].0.as_ref()
    }
}

/// An owned position in a set of documents. Cheap to clone, and free of lifetimes.
#[derive(Clone)]
pub(crate) struct Place {
    documents: Arc<Documents>,
    document: usize,
    pointer: String,
}

impl Place {
    pub(crate) fn root(documents: Arc<Documents>) -> Self {
        Self { documents, document: 0, pointer: String::new() }
    }

    pub(crate) fn documents(&self) -> &Documents {
        &self.documents
    }

    /// The value here, or null where there is none.
    pub(crate) fn value(&self) -> &Value {
        self.documents.all[self.document].1.pointer(&self.pointer).unwrap_or(&Value::Null)
    }

    pub(crate) fn node(&self) -> Node<'_> {
        Node { documents: &self.documents, document: self.document, value: self.value() }
    }

    pub(crate) fn child(&self, key: &str) -> Self {
        let pointer = format!("{}/{}", self.pointer, pointer_token(key));
        Self { documents: self.documents.clone(), document: self.document, pointer }
    }

    /// The members of the object or array here, by key or index.
    pub(crate) fn children(&self) -> Vec<(String, Self)> {
        let keys: Vec<String> = match self.value() {
            Value::Object(map) => map.keys().cloned().collect(),
            Value::Array(items) => (0..items.len()).map(|index| index.to_string()).collect(),
            _ => Vec::new(),
        };
        keys.into_iter().map(|key| (key.clone(), self.child(&key))).collect()
    }

    /// The end of the chain of references that starts here. A broken chain ends at its last link.
    pub(crate) fn resolved(mut self) -> Self {
        for _ in 0..MAX_HOPS {
            let next =
                self.node().reference().and_then(|reference| self.documents.locate(self.document, reference));
            let Some((document, pointer)) = next else { break };
            (self.document, self.pointer) = (document, pointer);
        }
        self
    }
}

/// A JSON pointer, after the document's URL unless that is the root document.
impl std::fmt::Display for Place {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.documents.all[self.document].0 {
            Some(url) if self.document > 0 => write!(formatter, "{url}#{}", self.pointer),
            _ => formatter.write_str(&self.pointer),
        }
    }
}

impl std::fmt::Debug for Place {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Place({self})")
    }
}
