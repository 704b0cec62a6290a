//! Errors as RFC 9457 problems, and the request id that every answer carries.

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::api::errors::{INVALID_FIELDS, INVALID_JSON, METHOD_NOT_ALLOWED};
use super::api::switches as fault;
use super::app::{App, new_id};

/// An entry of the error reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Kind {
    pub(super) code: &'static str,
    pub(super) status: u16,
    pub(super) meaning: &'static str,
    pub(super) fix: &'static str,
}

/// Declares each kind of error as a constant, and all of them as `ALL`.
macro_rules! kinds {
    ($($constant:ident = $status:literal $code:literal, $meaning:literal, $fix:literal;)*) => {
        $(pub(in crate::demo) const $constant: $crate::demo::problem::Kind =
            $crate::demo::problem::Kind { code: $code, status: $status, meaning: $meaning, fix: $fix };)*
        pub(super) const ALL: &[$crate::demo::problem::Kind] = &[$($constant),*];
    };
}
pub(super) use kinds;

#[derive(Clone, Debug)]
pub(super) struct Problem {
    pub(super) kind: Kind,
    detail: Box<str>,
    members: Vec<(&'static str, Value)>,
    headers: Vec<(&'static str, String)>,
}

impl Kind {
    pub(super) fn because(self, detail: impl Into<Box<str>>) -> Problem {
        Problem { kind: self, detail: detail.into(), members: Vec::new(), headers: Vec::new() }
    }
}

impl Problem {
    pub(super) fn detail(&self) -> &str {
        &self.detail
    }

    pub(super) fn with(mut self, member: &'static str, value: impl Into<Value>) -> Self {
        self.members.push((member, value.into()));
        self
    }

    pub(super) fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    pub(super) fn to_json(&self, app: &App) -> Value {
        let Kind { code, status, meaning, fix } = self.kind;
        let mut body = json!({ "type": "about:blank", "title": meaning, "status": status });
        if !app.has(fault::ERRORS_WITHOUT_CODES) {
            body["type"] = app.url(&format!("/docs/errors#{code}")).into();
            body["code"] = code.into();
        }
        body["detail"] = self.detail.as_ref().into();
        body["fix"] = fix.into();
        for (name, value) in &self.members {
            body[name] = value.clone();
        }
        body
    }
}

/// The body is written by [`finish`], which knows the request id.
impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let mut response =
            StatusCode::from_u16(self.kind.status).unwrap_or(StatusCode::BAD_REQUEST).into_response();
        for (name, value) in &self.headers {
            add_header(response.headers_mut(), name, value);
        }
        response.extensions_mut().insert(self);
        response
    }
}

/// Adds a header whose name is in lower case. A value that no header can hold is left out.
pub(super) fn add_header(headers: &mut HeaderMap, name: &'static str, value: &str) {
    if let Ok(value) = HeaderValue::from_str(value) {
        headers.append(HeaderName::from_static(name), value);
    }
}

pub(super) async fn wrong_method(method: Method) -> Problem {
    METHOD_NOT_ALLOWED
        .because(format!("This path does not take {method}. Use a method from the Allow header."))
}

/// Gives each answer its request id, and each problem its body.
pub(super) async fn finish(State(app): State<App>, request: Request, next: Next) -> Response {
    let is_vague = app.has(fault::VAGUE_ERRORS) && request.uri().path().starts_with("/v1/note");
    let mut response = next.run(request).await;
    let request_id = (!app.has(fault::NO_REQUEST_IDS)).then(|| new_id("req"));
    if let Some(id) = &request_id {
        add_header(response.headers_mut(), "x-request-id", id);
    }
    let Some(problem) = response.extensions_mut().remove::<Problem>() else { return response };

    let mut body = problem.to_json(&app);
    if is_vague && problem.kind == INVALID_FIELDS {
        let Kind { code, status, .. } = problem.kind;
        body = json!({ "type": "about:blank", "title": "Refused", "status": status, "code": code, "detail": "No." });
    }
    if let Some(id) = request_id {
        body["request_id"] = id.into();
    }
    if app.has(fault::ERRORS_AS_200) && [INVALID_JSON, METHOD_NOT_ALLOWED].contains(&problem.kind) {
        *response.status_mut() = StatusCode::OK;
    }
    response.headers_mut().remove(CONTENT_LENGTH);
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/problem+json"));
    response.map(|_| Body::from(body.to_string()))
}
