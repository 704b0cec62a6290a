//! A request to an operation, checked against the OpenAPI document before its handler runs.

use axum::Json;
use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, MatchedPath, RawPathParams, Request};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use jsonschema::error::ValidationErrorKind as Flaw;
use serde_json::{Map, Value, json};

use super::accounts::auth::{self, Caller};
use super::api::errors::{INVALID_FIELDS, INVALID_JSON, NOT_FOUND};
use super::api::switches::FIRST_INVALID_FIELD_ONLY;
use super::app::App;
use super::problem::Problem;
use super::spec;

/// A call with a credential that has the scopes which the operation's `security` names.
pub(super) struct Call {
    pub(super) app: App,
    pub(super) caller: Caller,
    pub(super) input: Input,
}

/// A call to an operation that needs no credential.
pub(super) struct OpenCall {
    pub(super) app: App,
    pub(super) input: Input,
}

/// The path parameters, query parameters and body fields of a call, as one valid JSON object.
pub(super) struct Input(pub(super) Value);

pub(super) struct Reply {
    pub(super) status: StatusCode,
    pub(super) body: Value,
}

pub(super) type Answer = Result<Reply, Problem>;

impl Input {
    /// A text field that the schema requires.
    pub(super) fn text(&self, name: &str) -> &str {
        self.optional(name).unwrap_or_default()
    }

    pub(super) fn optional(&self, name: &str) -> Option<&str> {
        self.0[name].as_str()
    }

    pub(super) fn number(&self, name: &str) -> Option<i64> {
        // JSON Schema counts 2.0 as an integer.
        self.0[name].as_f64().map(|number| number as i64)
    }

    pub(super) fn texts(&self, name: &str) -> Option<Vec<String>> {
        Some(self.0[name].as_array()?.iter().filter_map(Value::as_str).map(String::from).collect())
    }
}

impl Reply {
    pub(super) fn ok(body: Value) -> Answer {
        Ok(Self { status: StatusCode::OK, body })
    }

    pub(super) fn created(body: Value) -> Answer {
        Ok(Self { status: StatusCode::CREATED, body })
    }

    pub(super) fn deleted(id: &str) -> Answer {
        Self::ok(json!({ "id": id, "deleted": true }))
    }
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        match self.status {
            StatusCode::NO_CONTENT => self.status.into_response(),
            status => (status, Json(self.body)).into_response(),
        }
    }
}

impl FromRequest<App> for Call {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &App) -> Result<Self, Problem> {
        let caller = auth::authenticate(app, request.headers())?;
        let operation = operation_of(app, &request)?;
        let scopes = operation["security"][0]["apiKey"].as_array().into_iter().flatten();
        scopes.filter_map(Value::as_str).try_for_each(|scope| caller.require(scope))?;
        Ok(Self { app: app.clone(), caller, input: read_input(app, operation, request).await? })
    }
}

impl FromRequest<App> for OpenCall {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &App) -> Result<Self, Problem> {
        let operation = operation_of(app, &request)?;
        Ok(Self { app: app.clone(), input: read_input(app, operation, request).await? })
    }
}

fn operation_of<'a>(app: &'a App, request: &Request) -> Result<&'a Value, Problem> {
    let path = request.extensions().get::<MatchedPath>().map_or("", MatchedPath::as_str);
    let method = if request.method() == Method::HEAD { &Method::GET } else { request.method() };
    app.spec()["paths"][path]
        .get(method.as_str().to_lowercase())
        .ok_or_else(|| NOT_FOUND.because(format!("The API has no operation {method} {path}.")))
}

async fn read_input(app: &App, operation: &Value, request: Request) -> Result<Input, Problem> {
    let (mut parts, body) = request.into_parts();
    let path = RawPathParams::from_request_parts(&mut parts, app).await;
    let (mut input, mut flaws) = read_query(app, operation, &parts);

    if let Some(schema) = operation.pointer("/requestBody/content/application~1json/schema") {
        let bytes = Bytes::from_request(Request::from_parts(parts, body), app).await;
        let bytes =
            bytes.map_err(|error| INVALID_JSON.because(format!("The body cannot be read: {error}.")))?;
        let body: Value = serde_json::from_slice(if bytes.is_empty() { b"{}" } else { &bytes })
            .map_err(|error| INVALID_JSON.because(format!("The body is not valid JSON: {error}.")))?;
        flaws.extend(flaws_in(&spec::inlined(app.spec(), schema), &body));
        input.extend(body.as_object().cloned().unwrap_or_default());
    }
    refuse_if_any(app, flaws)?;
    input.extend(path.iter().flatten().map(|(name, value)| (name.to_owned(), value.into())));
    Ok(Input(input.into()))
}

fn read_query(app: &App, operation: &Value, parts: &Parts) -> (Map<String, Value>, Vec<Value>) {
    let parameters = spec::inlined(app.spec(), &operation["parameters"]);
    let (mut schemas, mut values) = (Map::new(), Map::new());
    for (name, text) in url::form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes()) {
        let mut declared = parameters.as_array().into_iter().flatten();
        let Some(parameter) = declared.find(|it| it["in"] == "query" && it["name"] == *name) else {
            continue;
        };
        let typed = (parameter["schema"]["type"] != "string").then(|| text.parse::<Value>().ok()).flatten();
        values.insert(name.to_string(), typed.unwrap_or_else(|| text.into()));
        schemas.insert(name.into_owned(), parameter["schema"].clone());
    }
    let flaws = if values.is_empty() {
        Vec::new()
    } else {
        flaws_in(&json!({ "properties": schemas }), &values.clone().into())
    };
    (values, flaws)
}

/// Checks `value` against `schema`, and names every invalid field at once.
pub(super) fn validate(app: &App, schema: &Value, value: &Value) -> Result<(), Problem> {
    refuse_if_any(app, flaws_in(schema, value))
}

/// Refuses a field for a reason that its schema cannot express.
pub(super) fn invalid_field(field: &str, detail: &str) -> Problem {
    invalid_fields(vec![flaw(field, detail)])
}

fn refuse_if_any(app: &App, mut flaws: Vec<Value>) -> Result<(), Problem> {
    if app.has(FIRST_INVALID_FIELD_ONLY) {
        flaws.truncate(1);
    }
    if flaws.is_empty() { Ok(()) } else { Err(invalid_fields(flaws)) }
}

fn invalid_fields(flaws: Vec<Value>) -> Problem {
    let details: Vec<_> = flaws.iter().filter_map(|flaw| flaw["detail"].as_str()).collect();
    INVALID_FIELDS.because(details.join(" ")).with("errors", flaws)
}

fn flaw(field: &str, detail: &str) -> Value {
    json!({ "field": field, "pointer": format!("#/{field}"), "detail": format!("`{field}` {detail}.") })
}

fn flaws_in(schema: &Value, value: &Value) -> Vec<Value> {
    let validator = jsonschema::options().should_validate_formats(true).build(schema);
    let validator = validator.expect("the product's own schemas are valid");
    let mut flaws = Vec::new();
    for error in validator.iter_errors(value) {
        let field = error.instance_path().as_str().trim_start_matches('/');
        let rule = schema.pointer(error.schema_path().as_str()).unwrap_or(&Value::Null);
        match error.kind() {
            Flaw::Required { property } => {
                let name = property.as_str().unwrap_or_default();
                let kind = schema["properties"][name]["type"].as_str().unwrap_or("value");
                flaws.push(flaw(name, &format!("is required, and must be of type {kind}")));
            }
            Flaw::AdditionalProperties { unexpected } => {
                flaws.extend(unexpected.iter().map(|name| flaw(name, "is not a known field: remove it")));
            }
            kind => {
                flaws.push(flaw(if field.is_empty() { "body" } else { field }, &demand(kind.keyword(), rule)))
            }
        }
    }
    flaws
}

/// Says what a rule asks for. The value itself is never repeated, since it may be a password.
fn demand(keyword: &str, rule: &Value) -> String {
    let rule = rule.as_str().map_or_else(|| rule.to_string(), String::from);
    match keyword {
        "type" => format!("must be of type {rule}"),
        "enum" => format!("must be one of {rule}"),
        "format" => format!("must be a valid {rule}"),
        "pattern" => format!("must match {rule}"),
        "minimum" => format!("must be at least {rule}"),
        "maximum" => format!("must be at most {rule}"),
        "minLength" => format!("must be at least {rule} characters long"),
        "maxLength" => format!("must be at most {rule} characters long"),
        _ => format!("must meet {keyword}: {rule}"),
    }
}
