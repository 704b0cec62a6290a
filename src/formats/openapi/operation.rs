//! Operations with their parameters, bodies and responses, in one form for every version of OpenAPI.

use serde_json::{Value, json};
use url::Url;

use super::links::{self, Link};
use super::{Source, Spec, Style, servers, template};
use crate::formats::graphql;
use crate::formats::schema::{Place, Schema};
use crate::formats::text::data::plain_text;
use crate::formats::text::decode;

const METHODS: [&str; 9] = ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"];

#[derive(Debug, Clone)]
pub(crate) struct Operation {
    /// In uppercase.
    pub(crate) method: String,
    /// The template, below a server's base URL.
    pub(crate) path: String,
    pub(crate) id: Option<String>,
    pub(crate) summary: String,
    pub(crate) description: String,
    pub(crate) tags: Vec<String>,
    pub(crate) deprecated: bool,
    /// The path item's and the operation's own. Swagger's body and form parameters are in `body`.
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) body: Option<Body>,
    pub(crate) responses: Vec<Response>,
    /// Never empty.
    pub(crate) servers: Vec<Url>,
    /// Alternatives, each a list of scheme names. `None` where the spec does not say.
    pub(crate) security: Option<Vec<Vec<String>>>,
    /// The operations that its successful answers give values to.
    pub(crate) links: Vec<Link>,
    pub(crate) source: Source,
    /// Where it is written. Displays as a JSON pointer; `place.value()` has its extensions.
    pub(crate) place: Place,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString, strum::Display)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub(crate) enum Location {
    Path,
    Query,
    Header,
    Cookie,
}

#[derive(Debug, Clone)]
pub(crate) struct Parameter {
    pub(crate) name: String,
    pub(crate) location: Location,
    pub(crate) required: bool,
    pub(crate) schema: Schema,
    pub(crate) example: Option<Value>,
    pub(crate) style: Style,
    pub(crate) place: Place,
}

#[derive(Debug, Clone)]
pub(crate) struct Body {
    pub(crate) content: Vec<Content>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Content {
    /// In lowercase, without parameters. May be a range such as `*/*`.
    pub(crate) media_type: String,
    pub(crate) schema: Option<Schema>,
    pub(crate) example: Option<Value>,
    /// The encoding object of each field of a form, by the field's name.
    pub(super) encoding: Value,
    /// For a JSON Patch, the schema of what it changes.
    pub(super) patched: Option<Schema>,
}

#[derive(Debug, Clone)]
pub(crate) struct Response {
    /// `200`, `4XX` or `default`.
    pub(crate) status: String,
    pub(crate) description: String,
    /// Names, in lowercase.
    pub(crate) headers: Vec<String>,
    pub(crate) content: Vec<Content>,
}

impl Operation {
    /// One that no document lists, from an OpenAPI operation object. `url` stands for the document's address.
    pub(crate) fn undescribed(url: Url, method: &str, path: &str, object: &Value) -> Option<Self> {
        let document = json!({"openapi": "3.1.0", "paths": {path: {method.to_lowercase(): object}}});
        Spec::new(url, document)?.operations().first().cloned()
    }

    /// Whether it declares a 201.
    pub fn answers_created(&self) -> bool {
        self.responses.iter().any(|response| response.status == "201")
    }

    /// As in `GET /notes/{id}`. A GraphQL field is below its API's address, as in `GET /graphql/note`.
    pub(crate) fn label(&self) -> String {
        let above = if self.source == Source::Graphql { self.servers[0].path() } else { "" };
        format!("{} {}{}", self.method, above.trim_end_matches('/'), self.path)
    }

    /// Whether `name` is its `operationId` or its label.
    pub(crate) fn is_named(&self, name: &str) -> bool {
        self.id.as_deref() == Some(name) || self.label() == name
    }

    /// The GraphQL field that it stands for.
    pub(crate) fn graphql(&self) -> Option<graphql::Field> {
        if self.source != Source::Graphql {
            return None;
        }
        serde::Deserialize::deserialize(&self.place.value()[graphql::EXTENSION]).ok()
    }

    /// The response declared for `status`: exactly, by its range, or by default.
    pub(crate) fn response(&self, status: u16) -> Option<&Response> {
        let keys = [status.to_string(), format!("{}XX", status / 100), "default".to_owned()];
        keys.iter()
            .find_map(|key| self.responses.iter().find(|response| response.status.eq_ignore_ascii_case(key)))
    }

    /// The schema of the first successful JSON answer.
    pub(crate) fn success_schema(&self) -> Option<&Schema> {
        let successes = self.responses.iter().filter(|response| response.status.starts_with('2'));
        successes
            .flat_map(|response| &response.content)
            .filter(|content| content.is_json())
            .find_map(|content| content.schema.as_ref())
    }

    /// The request body's JSON form, or else its first.
    pub(crate) fn request_content(&self) -> Option<&Content> {
        let content = &self.body.as_ref()?.content;
        let named = |media_type: &str| content.iter().find(|content| content.media_type == media_type);
        // A server that lists JSON beside a JSON Patch often takes only the latter.
        (named("application/merge-patch+json"))
            .or_else(|| named("application/json-patch+json").filter(|content| content.is_json_patch()))
            .or_else(|| named("application/json"))
            .or_else(|| content.iter().find(|content| content.is_json()))
            .or_else(|| named("application/x-www-form-urlencoded"))
            .or(content.first())
    }

    /// The path template, with what the `label` and `matrix` styles put before a variable.
    pub(crate) fn styled_path(&self) -> String {
        self.parameters.iter().filter(|it| it.location == Location::Path).fold(
            self.path.clone(),
            |path, it| {
                let variable = format!("{{{}}}", it.name);
                path.replace(&variable, &format!("{}{variable}", it.style.prefix(&it.name)))
            },
        )
    }

    /// Whether it answers with server-sent events or a WebSocket, and so may never end.
    pub(crate) fn is_stream(&self) -> bool {
        let streams = |content: &Content| content.media_type == "text/event-stream";
        self.responses.iter().any(|response| response.status == "101" || response.content.iter().any(streams))
    }

    /// The path variables' values, if `url` has this operation's path below one of its servers' paths.
    pub(crate) fn path_values(&self, url: &Url) -> Option<Vec<(String, String)>> {
        if self.source == Source::Graphql {
            return None;
        }
        let is_styled = self.parameters.iter().any(|it| matches!(it.style, Style::Label | Style::Matrix));
        let styled = is_styled.then(|| self.styled_path());
        self.servers.iter().find_map(|server| {
            let rest = url.path().strip_prefix(server.path().trim_end_matches('/'))?;
            template::match_path(
                styled.as_ref().unwrap_or(&self.path),
                Some(rest).filter(|rest| rest.is_empty() || rest.starts_with('/'))?,
            )
        })
    }
}

impl Content {
    pub(crate) fn is_json(&self) -> bool {
        self.media_type.ends_with("json") || self.media_type == "*/*"
    }
}

pub(super) fn read_all(spec: &Spec) -> Vec<Operation> {
    let servers = spec.servers();
    let mut operations = Vec::new();
    for (path, item) in
        spec.root.child("paths").children().into_iter().filter(|(path, _)| !path.starts_with("x-"))
    {
        let item = item.resolved();
        let first = operations.len();
        let usual = item.children().into_iter().filter(|(method, _)| METHODS.contains(&method.as_str()));
        for (method, place) in usual.chain(item.child("additionalOperations").children()) {
            let place = place.resolved();
            if place.value().is_object() {
                operations
                    .push(Reader { spec, item: &item, place: &place }.operation(&method, &path, &servers));
            }
        }
        note_what_is_patched(&mut operations[first..]);
    }
    operations
}

/// A JSON Patch changes what a read of the same path gives.
fn note_what_is_patched(of_one_path: &mut [Operation]) {
    let describing = |method| of_one_path.iter().find(|it| it.method == method)?.success_schema().cloned();
    let described = describing("GET").or_else(|| describing("PATCH"));
    let contents =
        of_one_path.iter_mut().flat_map(|operation| &mut operation.body).flat_map(|body| &mut body.content);
    for content in contents.filter(|content| content.is_json_patch()) {
        content.patched = Some(described.clone().unwrap_or_else(|| Schema::new(json!({"type": "object"}))));
    }
}

/// Reads the operation at `place`, which inherits from its path `item` and the `spec`.
struct Reader<'a> {
    spec: &'a Spec,
    item: &'a Place,
    place: &'a Place,
}

impl Reader<'_> {
    fn operation(&self, method: &str, path: &str, spec_servers: &[Url]) -> Operation {
        let (value, item) = (self.place.value(), self.item.value());
        let own_or_items =
            |key| Some(text(value, key)).filter(|own| !own.is_empty()).unwrap_or_else(|| text(item, key));
        let own_servers =
            [value, item].into_iter().map(|owner| servers::listed(&owner["servers"], &self.spec.url));
        let parameters = self.parameter_places();
        let scheme_names =
            |choice: &Value| choice.as_object().into_iter().flat_map(|map| map.keys().cloned()).collect();
        let responses =
            self.place.child("responses").children().into_iter().filter(|(key, _)| !key.starts_with("x-"));
        Operation {
            method: method.to_ascii_uppercase(),
            // Some specs tell operations on one path apart with a fragment.
            path: path.split('#').next().unwrap_or_default().to_owned(),
            id: value.get("operationId").filter(|id| !id.is_null()).map(plain_text),
            summary: own_or_items("summary"),
            description: own_or_items("description"),
            tags: value["tags"].as_array().into_iter().flatten().map(plain_text).collect(),
            deprecated: value["deprecated"] == true,
            body: self.body(&parameters),
            parameters: parameters.into_iter().filter_map(|place| self.parameter(place)).collect(),
            responses: responses.map(|(status, place)| self.response(status, &place.resolved())).collect(),
            servers: own_servers
                .into_iter()
                .find(|list| !list.is_empty())
                .unwrap_or_else(|| spec_servers.to_vec()),
            security: self
                .inherited("security")
                .as_array()
                .map(|choices| choices.iter().map(scheme_names).collect()),
            links: links::of(self.place),
            source: self.spec.source,
            place: self.place.clone(),
        }
    }

    fn inherited(&self, key: &str) -> &Value {
        self.place.value().get(key).unwrap_or(&self.spec.document()[key])
    }

    fn parameter_places(&self) -> Vec<Place> {
        let mut seen = std::collections::HashSet::new();
        let places =
            [self.place, self.item].into_iter().flat_map(|owner| owner.child("parameters").children());
        let mut is_new = |value: &Value| seen.insert((text(value, "name"), text(value, "in")));
        places.map(|(_, place)| place.resolved()).filter(|place| is_new(place.value())).collect()
    }

    fn parameter(&self, place: Place) -> Option<Parameter> {
        let value = place.value();
        let location: Location = value["in"].as_str()?.replace("querystring", "query").parse().ok()?;
        let in_content = || contents(&place).into_iter().find_map(|content| content.schema);
        Some(Parameter {
            name: value["name"].as_str()?.to_owned(),
            location,
            required: value["required"] == true || location == Location::Path,
            // Swagger writes the schema's keywords on the parameter itself.
            schema: schema(&place).or_else(in_content).unwrap_or_else(|| Schema::at(place.clone())),
            example: example(&place),
            style: Style::of(value, location),
            place,
        })
    }

    fn body(&self, parameters: &[Place]) -> Option<Body> {
        if let Some(place) = parameters.iter().find(|place| place.value()["in"] == "body") {
            let content = self.swagger_contents("consumes", schema(place), |_| example(place));
            return Some(Body { content });
        }
        let fields: Vec<&Value> =
            parameters.iter().map(Place::value).filter(|field| field["in"] == "formData").collect();
        if !fields.is_empty() {
            return Some(swagger_form(&fields, self.inherited("consumes")));
        }
        let place = self.place.child("requestBody").resolved();
        place.value().is_object().then(|| Body { content: contents(&place) })
    }

    fn response(&self, status: String, place: &Place) -> Response {
        let value = place.value();
        let content = match schema(place) {
            Some(schema) => {
                self.swagger_contents("produces", Some(schema), |media| value["examples"].get(media).cloned())
            }
            None if self.inherited("produces").is_array() => {
                self.swagger_contents("produces", None, |_| None)
            }
            None => contents(place),
        };
        let headers =
            value["headers"].as_object().into_iter().flatten().map(|(name, _)| name.to_ascii_lowercase());
        Response { status, description: text(value, "description"), headers: headers.collect(), content }
    }

    /// Swagger gives one schema, and lists its media types under `key`.
    fn swagger_contents(
        &self,
        key: &str,
        schema: Option<Schema>,
        example: impl Fn(&str) -> Option<Value>,
    ) -> Vec<Content> {
        let mut listed: Vec<&str> =
            self.inherited(key).as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        if listed.is_empty() {
            listed.push("*/*");
        }
        let content = |media| Content {
            media_type: decode::media_type(media),
            schema: schema.clone(),
            example: example(media),
            ..Content::default()
        };
        listed.into_iter().map(content).collect()
    }
}

fn swagger_form(fields: &[&Value], consumes: &Value) -> Body {
    let required: Vec<_> =
        fields.iter().filter(|field| field["required"] == true).map(|field| &field["name"]).collect();
    let properties: Value = fields.iter().map(|field| (text(field, "name"), (*field).clone())).collect();
    let is_multipart =
        fields.iter().any(|field| field["type"] == "file") || consumes[0] == "multipart/form-data";
    let media_type =
        if is_multipart { "multipart/form-data" } else { "application/x-www-form-urlencoded" }.to_owned();
    let schema = Some(Schema::new(json!({"type": "object", "required": required, "properties": properties})));
    // Each field says itself how it is written.
    Body { content: vec![Content { media_type, schema, encoding: properties, ..Content::default() }] }
}

fn contents(owner: &Place) -> Vec<Content> {
    let content = |(media_type, place): (String, Place)| {
        let place = place.resolved();
        Content {
            media_type: decode::media_type(&media_type),
            schema: schema(&place),
            example: example(&place),
            encoding: place.value()["encoding"].clone(),
            patched: None,
        }
    };
    owner.child("content").children().into_iter().map(content).collect()
}

fn schema(owner: &Place) -> Option<Schema> {
    owner.value().get("schema").map(|_| Schema::at(owner.child("schema")))
}

fn example(owner: &Place) -> Option<Value> {
    let named = || {
        let place = owner.child("examples").children().into_iter().next()?.1.resolved();
        ["value", "dataValue"].iter().find_map(|key| place.value().get(key)).cloned()
    };
    ["example", "x-example"].iter().find_map(|key| owner.value().get(key)).cloned().or_else(named)
}

fn text(owner: &Value, key: &str) -> String {
    owner[key].as_str().unwrap_or_default().trim().to_owned()
}
