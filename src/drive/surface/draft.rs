//! An API call as data, built from an operation and open to change until it is sent.

use std::collections::BTreeMap;

use http::Method;
use serde_json::Value;
use url::Url;

use crate::formats::openapi::{
    Content, Encoder, Location, Nesting, Operation, Parameter, Style, fill_path, path_variables,
};
use crate::formats::schema::{Generator, Shape, paths};
use crate::lexicon::fields;
use crate::trace::{Exchange, Purpose, Stop};
use crate::wire::{Call, Effect};

const JSON: &str = "application/json";

#[derive(Clone)]
pub(crate) struct Draft {
    pub method: Method,
    /// With an operation, its server. Without one, the whole address.
    base: Url,
    pub operation: Option<Operation>,
    pub path: BTreeMap<String, String>,
    pub query: Vec<(String, String)>,
    pub headers: Vec<(String, String)>,
    pub body: Option<Value>,
    pub media_type: String,
    pub(super) nesting: Nesting,
    /// An error has changed it from what the spec describes.
    pub was_repaired: bool,
}

impl Draft {
    /// A call to an address that no spec describes.
    pub fn bare(method: Method, url: Url, body: Option<Value>) -> Self {
        let (path, query, headers) = Default::default();
        Self {
            method,
            base: url,
            operation: None,
            path,
            query,
            headers,
            body,
            media_type: JSON.into(),
            nesting: Nesting::Standard,
            was_repaired: false,
        }
    }

    /// The operation with its required parameters and its body filled in.
    ///
    /// Path variables are left to the caller: one that is made up could name somebody's object.
    pub fn of(operation: &Operation, server: Url, values: &mut Generator) -> Self {
        let method = operation.method.parse().unwrap_or(Method::GET);
        let mut draft = Self { operation: Some(operation.clone()), ..Self::bare(method, server, None) };
        let is_ours_to_fill = |parameter: &&Parameter| match parameter.location {
            Location::Query => true,
            Location::Header => !fields::is_reserved_header(&parameter.name),
            Location::Cookie => !fields::is_credential_cookie(&parameter.name),
            Location::Path => false,
        };
        for parameter in
            operation.parameters.iter().filter(|parameter| parameter.required).filter(is_ours_to_fill)
        {
            draft.set(
                parameter,
                &values.named(&parameter.name, &parameter.schema.shape(), parameter.example.as_ref()),
            );
        }
        if let Some(content) = operation.request_content()
            && !draft.method.is_safe()
        {
            let shape = content
                .schema
                .as_ref()
                .map(|schema| schema.shape())
                .filter(|shape| shape.kind().is_some() && !content.is_json_patch());
            let empty =
                || if content.is_json() { Value::Object(Default::default()) } else { "roadtest".into() };
            draft.body =
                Some(shape.map_or_else(empty, |shape| values.named("", &shape, content.example.as_ref())));
            // An upload that has nothing else needs its file, even where the spec calls that optional.
            if let Some(name) = content.file_field()
                && draft.body.iter().filter_map(Value::as_object).flatten().all(|(sent, _)| sent == name)
            {
                draft.set_field(&[name], values.named("name", &Shape::default(), None));
            }
            if !content.media_type.contains('*') {
                draft.media_type.clone_from(&content.media_type);
            }
        }
        draft
    }

    /// A call that a written step sent, as one of `operation` if the spec has that.
    pub fn from_call(call: &Call, operation: Option<&Operation>) -> Self {
        let mut draft =
            Self::bare(call.method.clone(), call.url.clone(), serde_json::from_slice(&call.body).ok());
        draft.base.set_query(None);
        draft.query = call.url.query_pairs().into_owned().collect();
        let own_headers = call
            .headers
            .iter()
            .filter(|(name, _)| !matches!(name.as_str(), "content-type" | "idempotency-key"));
        draft.headers = own_headers
            .filter_map(|(name, value)| Some((name.to_string(), value.to_str().ok()?.to_owned())))
            .collect();
        let server = operation.and_then(|operation| {
            operation.servers.iter().find(|server| call.url.path().starts_with(server.path()))
        });
        if let (Some(operation), Some(server)) = (operation, server) {
            draft.base.set_path(server.path());
            draft.path = operation.path_values(&call.url).into_iter().flatten().collect();
            draft.operation = Some(operation.clone());
        }
        draft
    }

    pub fn at_server(self, server: Url) -> Self {
        Self { base: server, ..self }
    }

    /// Gives a parameter its value, in place of any that it had.
    pub fn set(&mut self, parameter: &Parameter, value: &Value) {
        let pairs = parameter.style.pairs(&parameter.name, value);
        match parameter.location {
            Location::Path => self.path.extend(pairs),
            Location::Header => pairs.into_iter().for_each(|(name, text)| self.set_header(&name, text)),
            Location::Query => {
                self.unset_query(parameter);
                self.query.extend(pairs);
            }
            Location::Cookie => {
                let earlier = self.headers.iter().filter(|(name, _)| name.eq_ignore_ascii_case("cookie"));
                let earlier = earlier.flat_map(|(_, cookies)| cookies.split("; "));
                let others = earlier.filter(|cookie| cookie.split('=').next() != Some(&parameter.name));
                let given = pairs.iter().map(|(name, text)| format!("{name}={text}"));
                self.set_header(
                    "cookie",
                    others.map(str::to_owned).chain(given).collect::<Vec<_>>().join("; "),
                );
            }
        }
    }

    /// Removes every pair of the query that a parameter was written as.
    pub(super) fn unset_query(&mut self, parameter: &Parameter) {
        let members = match parameter.style {
            Style::Exploded => parameter.schema.shape().property_names(),
            Style::JsonQuery => vec![""],
            _ => Vec::new(),
        };
        let is_own = |name: &str| {
            let rest = name.strip_prefix(&parameter.name);
            rest.is_some_and(|rest| {
                rest.is_empty() || (parameter.style == Style::DeepObject && rest.starts_with('['))
            })
        };
        self.query.retain(|(name, _)| !is_own(name) && !members.contains(&name.as_str()));
    }

    pub fn set_query(&mut self, name: &str, value: impl Into<String>) {
        self.query.retain(|(known, _)| known != name);
        self.query.push((name.to_owned(), value.into()));
    }

    pub fn set_header(&mut self, name: &str, value: impl Into<String>) {
        self.headers.retain(|(known, _)| !known.eq_ignore_ascii_case(name));
        self.headers.push((name.to_owned(), value.into()));
    }

    /// Sets the body's field at `path`, making the objects that lead to it.
    pub fn set_field(&mut self, path: &[impl AsRef<str>], value: Value) {
        paths::set(self.body.get_or_insert_default(), path, value);
    }

    pub fn field(&self, path: &[impl AsRef<str>]) -> Option<&Value> {
        paths::get(self.body.as_ref()?, path)
    }

    pub fn remove_field(&mut self, path: &[impl AsRef<str>]) {
        if let Some(body) = &mut self.body {
            paths::remove(body, path);
        }
    }

    /// The same call about another object. `None` if `id` is not a whole segment or value of this one's address.
    pub fn with_id_replaced(&self, id: &str, other: &str) -> Option<Self> {
        let mut draft = self.clone();
        let in_template = self.operation.as_ref().and_then(|operation| path_variables(&operation.path).pop());
        let in_path = in_template.and_then(|name| draft.path.get_mut(name)).filter(|value| *value == id);
        if let Some(value) =
            in_path.or(draft.query.iter_mut().map(|(_, value)| value).find(|value| *value == id))
        {
            *value = other.to_owned();
        } else {
            let parent = self
                .base
                .path()
                .strip_suffix(id)
                .filter(|parent| parent.ends_with('/') && self.operation.is_none())?;
            draft.base.set_path(&format!("{parent}{other}"));
        }
        Some(draft)
    }

    /// The fields that may be set. For a JSON Patch they are those of the object, and the patch is made from them.
    pub fn body_shape(&self) -> Shape<'_> {
        self.content().map(Content::fields).unwrap_or_default()
    }

    fn content(&self) -> Option<&Content> {
        self.operation.as_ref()?.request_content()
    }

    /// The address of the call. For GraphQL it only tells one field and object from another, and is never asked for.
    pub fn url(&self) -> Result<Url, Stop> {
        let mut url = self.base.clone();
        if let Some(operation) = &self.operation {
            let path = fill_path(&operation.styled_path(), |name| self.path.get(name).cloned()).ok_or_else(
                || Stop::stuck(format!("The drive has no value for the path of {}.", operation.label())),
            )?;
            let (path, fixed_query) =
                path.split_once('?').map_or((path.as_str(), None), |(path, query)| (path, Some(query)));
            url.set_path(&format!(
                "{}/{}",
                self.base.path().trim_end_matches('/'),
                path.trim_start_matches('/')
            ));
            url.set_query(fixed_query);
        }
        for (name, text) in &self.query {
            if name.is_empty() {
                url.query_pairs_mut().append_key_only(text);
            } else {
                url.query_pairs_mut().append_pair(name, text);
            }
        }
        for (name, id) in super::graphql::ids_in_body(self) {
            url.query_pairs_mut().append_pair(name, &id);
        }
        Ok(url)
    }

    pub fn call(&self, purpose: Purpose, effect: Effect) -> Result<Call, Stop> {
        let mut call = match super::graphql::request(self) {
            Some(request) => Call::new(Method::POST, self.base.clone(), purpose, effect).json(&request),
            None => self.with_body(Call::new(self.method.clone(), self.url()?, purpose, effect)),
        };
        call.why.operation = self.operation.as_ref().map(Operation::label);
        call = call.accept("application/json, */*;q=0.8");
        Ok(self.headers.iter().fold(call, |call, (name, value)| call.header(name, value)))
    }

    /// What the operation itself gave in `answer`: the JSON body, or a GraphQL field's result unless that is null.
    pub fn payload<'a>(&self, answer: &'a Exchange) -> Option<&'a Value> {
        match self.operation.as_ref().and_then(Operation::graphql) {
            Some(field) => answer.json()?["data"].get(&field.name).filter(|result| !result.is_null()),
            None => answer.json(),
        }
    }

    fn with_body(&self, call: Call) -> Call {
        let Some(body) = &self.body else { return call };
        let encoder =
            Encoder { media_type: &self.media_type, content: self.content(), nesting: self.nesting };
        let (media_type, text) = encoder.encode(body);
        call.body(&media_type, text)
    }
}
