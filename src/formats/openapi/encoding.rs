//! A body as bytes, in each media type that OpenAPI describes.

use serde_json::{Value, json};

use super::{Content, Location, Style, xml};
use crate::formats::schema::{Kind, Shape};
use crate::formats::text::data::{self, plain_text};
use crate::formats::text::decode;

const JSON: &str = "application/json";
/// It must not look like a label, or whatever has its words would pass for the drive's own.
const BOUNDARY: &str = "part-4f9c1e7a";

/// How a form writes lists and objects where the spec gives no style.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Nesting {
    /// A list repeats its name, and an object is JSON.
    Standard,
    /// `address[city]`, which is all that Rails, PHP and Express read.
    Brackets,
}

/// Writes the body of one call.
pub(crate) struct Encoder<'a> {
    pub(crate) media_type: &'a str,
    /// What the spec says of the body, if anything.
    pub(crate) content: Option<&'a Content>,
    pub(crate) nesting: Nesting,
}

impl Encoder<'_> {
    /// The `Content-Type` and the body.
    pub(crate) fn encode(&self, body: &Value) -> (String, String) {
        let media_type = self.media_type;
        let text = match body {
            Value::String(text) if !media_type.ends_with("json") => text.clone(),
            _ if media_type == "application/x-www-form-urlencoded" => self.form(body),
            _ if media_type.starts_with("multipart/") => {
                return (format!("{media_type}; boundary={BOUNDARY}"), self.multipart(body));
            }
            _ if media_type.ends_with("xml") => xml::document(body, &self.shape()),
            _ if !media_type.ends_with("json") => return (JSON.to_owned(), body.to_string()),
            Value::Object(_) if self.content.is_some_and(Content::is_json_patch) => {
                self.patch(body).to_string()
            }
            _ => body.to_string(),
        };
        (media_type.to_owned(), text)
    }

    fn shape(&self) -> Shape<'_> {
        self.content.map(Content::fields).unwrap_or_default()
    }

    fn encoding(&self, name: &str) -> &Value {
        self.content.map_or(&Value::Null, |content| &content.encoding[name])
    }

    /// The fields of a form, or the parts of a multipart body. One that is still an object goes as JSON.
    fn fields(&self, body: &Value) -> Vec<(String, Value)> {
        let mut fields = Vec::new();
        for (name, value) in body.as_object().into_iter().flatten() {
            let encoding = self.encoding(name);
            let is_styled = ["style", "explode", "type"].iter().any(|key| encoding.get(key).is_some());
            let style = match self.nesting {
                Nesting::Brackets => Some(Style::DeepObject),
                Nesting::Standard => is_styled.then(|| Style::of(encoding, Location::Query)),
            };
            let is_json = encoding["contentType"].as_str().is_some_and(|kind| kind.ends_with("json"));
            match (style, value) {
                (Some(style), _) => {
                    fields
                        .extend(style.pairs(name, value).into_iter().map(|(name, text)| (name, text.into())));
                }
                (None, Value::Array(items)) if !is_json => {
                    fields.extend(items.iter().map(|item| (name.clone(), item.clone())));
                }
                (None, _) => fields.push((name.clone(), value.clone())),
            }
        }
        fields
    }

    fn form(&self, body: &Value) -> String {
        let pairs = self.fields(body).into_iter().map(|(name, value)| (name, plain_text(&value)));
        url::form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
    }

    fn multipart(&self, body: &Value) -> String {
        let part = |(name, value): (String, Value)| {
            let field = name.split('[').next().unwrap_or_default();
            let is_file =
                self.shape().property(field).is_some_and(|shape| is_file(&shape.items().unwrap_or(shape)));
            // Of a list of types the first is taken. A range is left to the default.
            let stated = self.encoding(field)["contentType"].as_str().and_then(|list| list.split(',').next());
            let stated = stated.map(decode::media_type).filter(|kind| !kind.contains(['*', '\r', '\n']));
            let usual = if value.is_object() || value.is_array() {
                Some(JSON)
            } else {
                is_file.then_some("text/plain")
            };
            let kind = stated
                .as_deref()
                .or(usual)
                .map(|kind| format!("\r\nContent-Type: {kind}"))
                .unwrap_or_default();
            let text = plain_text(&value);
            // A file is known afterwards by its name, so that takes the label.
            let is_label = text.starts_with("roadtest") && text.chars().all(|it| it.is_ascii_alphanumeric());
            let stem = if is_label { text.as_str() } else { "roadtest" };
            let file = if is_file { format!("; filename=\"{stem}.txt\"") } else { String::new() };
            format!(
                "--{BOUNDARY}\r\nContent-Disposition: form-data; name={name:?}{file}{kind}\r\n\r\n{text}\r\n"
            )
        };
        self.fields(body).into_iter().map(part).chain([format!("--{BOUNDARY}--\r\n")]).collect()
    }

    /// A JSON Patch (RFC 6902) that sets the given fields. An object's id is its address, and is never patched.
    fn patch(&self, fields: &Value) -> Value {
        let mut operations = Vec::new();
        let mut pending = vec![(String::new(), fields, self.shape())];
        while let Some((path, value, shape)) = pending.pop() {
            match value.as_object() {
                _ if shape.flag("readOnly") || path == "/id" => {}
                Some(members) => pending.extend(members.iter().rev().map(|(key, member)| {
                    (
                        format!("{path}/{}", data::pointer_token(key)),
                        member,
                        shape.property(key).unwrap_or_default(),
                    )
                })),
                None => operations.push(json!({"op": "replace", "path": path, "value": value})),
            }
        }
        operations.into()
    }
}

fn is_file(shape: &Shape) -> bool {
    shape.text("format") == Some("binary")
        || shape.text("type") == Some("file")
        || shape.text("contentMediaType").is_some()
}

impl Content {
    /// The field of a multipart body that takes a file.
    pub(crate) fn file_field(&self) -> Option<&str> {
        if !self.media_type.starts_with("multipart/") {
            return None;
        }
        self.fields().properties().find(|(_, shape)| is_file(shape)).map(|(name, _)| name)
    }

    /// Whether the body is a list of JSON Patch operations. Some generators list that media type for every body.
    pub(crate) fn is_json_patch(&self) -> bool {
        let shape = self.schema.as_ref().map(|schema| schema.shape()).unwrap_or_default();
        let lists_operations =
            shape.items().is_some_and(|item| item.property("op").and(item.property("path")).is_some());
        lists_operations
            || (self.media_type == "application/json-patch+json"
                && (shape.kind() == Some(Kind::Array) || shape.property_names().is_empty()))
    }

    /// The fields that a caller sets: the body's own, or for a JSON Patch those of what it changes.
    pub(crate) fn fields(&self) -> Shape<'_> {
        self.patched.as_ref().or(self.schema.as_ref()).map(|schema| schema.shape()).unwrap_or_default()
    }
}
