//! The product's REST API: a one-call sign-up, and five operations on each kind of object.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Response};
use axum::routing::{delete, get, post};
use axum::{Json, Router};
use http::header::{AUTHORIZATION, CONTENT_TYPE};
use http::{HeaderMap, Method, StatusCode};
use serde_json::{Value, json};

use super::noun;

/// A key that always works, for a tool that cannot sign up.
pub const STANDING_KEY: &str = "cf_standing_key";
const LONGEST_TITLE: usize = 200;
const PAGE_SIZE: usize = 20;

/// An account's objects, by kind and id.
type Objects = BTreeMap<(String, String), Value>;
type Accounts = Arc<Mutex<HashMap<String, Objects>>>;

struct Problem(StatusCode, &'static str, &'static str);

const NO_KEY: Problem =
    Problem(StatusCode::UNAUTHORIZED, "invalid_key", "Send a valid API key as a bearer token.");
const NOT_FOUND: Problem = Problem(StatusCode::NOT_FOUND, "not_found", "There is no such object.");
const BAD_TITLE: Problem =
    Problem(StatusCode::BAD_REQUEST, "invalid_input", "title must be a string of 1 to 200 characters.");
const BAD_EMAIL: Problem =
    Problem(StatusCode::BAD_REQUEST, "invalid_input", "email must be an email address.");

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.0, Json(json!({"code": self.1, "message": self.2}))).into_response()
    }
}

pub fn routes(spec: String, resources: usize) -> Router {
    let (spec, kinds): (_, Vec<_>) = (Bytes::from(spec), (0..resources).map(noun).collect());
    let on_objects = async move |State(accounts), Path(path): Path<String>, method, headers, body: Bytes| {
        let (kind, id) = path.split_once('/').map_or((path.as_str(), None), |(kind, id)| (kind, Some(id)));
        kinds.iter().find(|known| *known == kind).ok_or(NOT_FOUND)?;
        let accounts: Accounts = accounts;
        let mut accounts = accounts.lock().unwrap();
        let objects = accounts.get_mut(key_in(&headers)).ok_or(NO_KEY)?;
        match id {
            Some(id) => on_object(objects, (kind.to_owned(), id.to_owned()), &method, &body),
            None => on_collection(objects, kind, &method, &body),
        }
    };
    Router::new()
        .route("/openapi.json", get(async || ([(CONTENT_TYPE, "application/json")], spec)))
        .route("/v1/signup", post(sign_up))
        .route("/v1/account", delete(close_account))
        .route("/v1/{*path}", axum::routing::any(on_objects))
        .with_state(Arc::new(Mutex::new(HashMap::from([(STANDING_KEY.to_owned(), Objects::new())]))))
}

fn key_in(headers: &HeaderMap) -> &str {
    headers
        .get(AUTHORIZATION)
        .and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "))
        .unwrap_or_default()
}

fn text_field(body: &[u8], name: &str) -> Option<String> {
    serde_json::from_slice::<Value>(body).ok()?[name].as_str().map(str::to_owned)
}

fn title_in(body: &[u8]) -> Result<String, Problem> {
    text_field(body, "title")
        .filter(|title| (1..=LONGEST_TITLE).contains(&title.chars().count()))
        .ok_or(BAD_TITLE)
}

async fn sign_up(State(accounts): State<Accounts>, body: Bytes) -> Result<Response, Problem> {
    text_field(&body, "email").filter(|email| email.contains('@')).ok_or(BAD_EMAIL)?;
    let key = format!("cf_{:032x}", fastrand::u128(..));
    accounts.lock().unwrap().insert(key.clone(), Objects::new());
    Ok((StatusCode::CREATED, Json(json!({"api_key": key}))).into_response())
}

async fn close_account(State(accounts): State<Accounts>, headers: HeaderMap) -> Result<StatusCode, Problem> {
    let key = key_in(&headers);
    if key != STANDING_KEY {
        accounts.lock().unwrap().remove(key).ok_or(NO_KEY)?;
    }
    Ok(StatusCode::NO_CONTENT)
}

fn on_collection(
    objects: &mut Objects,
    kind: &str,
    method: &Method,
    body: &[u8],
) -> Result<Response, Problem> {
    Ok(match *method {
        Method::GET => {
            let of_kind = objects.iter().filter(|((its_kind, _), _)| its_kind == kind);
            let data: Vec<_> = of_kind.map(|(_, object)| object).take(PAGE_SIZE).collect();
            Json(json!({"data": data})).into_response()
        }
        Method::POST => {
            let id = format!("{:012x}", fastrand::u64(..1 << 48));
            let object = json!({"id": id, "title": title_in(body)?});
            objects.insert((kind.to_owned(), id), object.clone());
            (StatusCode::CREATED, Json(object)).into_response()
        }
        _ => (StatusCode::METHOD_NOT_ALLOWED, [("allow", "GET, POST")]).into_response(),
    })
}

fn on_object(
    objects: &mut Objects,
    name: (String, String),
    method: &Method,
    body: &[u8],
) -> Result<Response, Problem> {
    Ok(match *method {
        Method::GET => Json(objects.get(&name).ok_or(NOT_FOUND)?).into_response(),
        Method::PATCH => {
            let object = objects.get_mut(&name).ok_or(NOT_FOUND)?;
            object["title"] = title_in(body)?.into();
            Json(object).into_response()
        }
        Method::DELETE => {
            objects.remove(&name).map(|_| StatusCode::NO_CONTENT).ok_or(NOT_FOUND).into_response()
        }
        _ => (StatusCode::METHOD_NOT_ALLOWED, [("allow", "GET, PATCH, DELETE")]).into_response(),
    })
}

pub fn spec(origin: &str, resources: usize) -> Value {
    let text = json!({"type": "string"});
    let mut sign_up =
        operation("sign_up", "Sign up and get an API key", 201, Some(object_with("api_key", &text)));
    sign_up["security"] = json!([]);
    sign_up["requestBody"] = request(object_with("email", &json!({"type": "string", "format": "email"})));
    let mut spec = json!({
        "openapi": "3.1.0",
        "info": {"title": "Cardfile", "version": "1"},
        "servers": [{"url": origin}],
        "security": [{"key": []}],
        "paths": {
            "/v1/signup": {"post": sign_up},
            "/v1/account": {"delete": operation("delete_account", "Delete your account", 204, None)},
        },
        "components": {
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
            "schemas": {"Problem": {"type": "object", "properties": {"code": text, "message": text}}},
        },
    });
    (0..resources).for_each(|number| describe(&mut spec, &noun(number)));
    spec
}

fn describe(spec: &mut Value, kind: &str) {
    let one = kind.trim_end_matches('s');
    let title = json!({"type": "string", "minLength": 1, "maxLength": LONGEST_TITLE});
    spec["components"]["schemas"][one] = json!({"type": "object", "required": ["id", "title"], "properties": {"id": {"type": "string"}, "title": title}});
    let object = json!({"$ref": format!("#/components/schemas/{one}")});
    let on_one = |verb: &str, status, answer: Option<&Value>| {
        operation(&format!("{verb}_{one}"), &format!("{verb} a {one}"), status, answer.cloned())
    };
    let write = |verb, status| {
        let mut write = on_one(verb, status, Some(&object));
        write["requestBody"] = request(object_with("title", &title));
        write
    };
    let page = object_with("data", &json!({"type": "array", "items": object}));
    let mut list = operation(&format!("list_{kind}"), &format!("list {kind}"), 200, Some(page));
    list["parameters"] = json!([{"name": "limit", "in": "query", "schema": {"type": "integer", "minimum": 1, "maximum": 100}}]);
    spec["paths"][format!("/v1/{kind}")] = json!({"get": list, "post": write("create", 201)});
    spec["paths"][format!("/v1/{kind}/{{id}}")] = json!({
        "parameters": [{"name": "id", "in": "path", "required": true, "schema": {"type": "string"}}],
        "get": on_one("get", 200, Some(&object)),
        "patch": write("update", 200),
        "delete": on_one("delete", 204, None),
    });
}

fn operation(id: &str, summary: &str, status: u16, answer: Option<Value>) -> Value {
    let mut success = json!({"description": "It worked"});
    if let Some(schema) = answer {
        success["content"] = json!({"application/json": {"schema": schema}});
    }
    let problem = json!({"application/json": {"schema": {"$ref": "#/components/schemas/Problem"}}});
    let responses =
        json!({status.to_string(): success, "4XX": {"description": "It was refused", "content": problem}});
    json!({"operationId": id, "summary": summary, "responses": responses})
}

fn object_with(field: &str, schema: &Value) -> Value {
    json!({"type": "object", "required": [field], "properties": {field: schema}})
}

fn request(schema: Value) -> Value {
    json!({"required": true, "content": {"application/json": {"schema": schema}}})
}
