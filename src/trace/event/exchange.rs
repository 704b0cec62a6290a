//! One HTTP request and what came of it.

use http::{HeaderMap, Method};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::{Cause, EntryId, Found, Purpose, Stop, is_default};
use crate::formats::answer::api_error::{self, ApiError};
use crate::formats::graphql;
use crate::formats::text::data::walk;
use crate::formats::text::pattern::pattern;
use crate::trace::{Body, Seq};

/// The drive gets this back from the gate unscrubbed; graders read its scrubbed copy from the trace.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Exchange {
    /// The number of the event that holds it.
    #[serde(skip)]
    pub seq: Seq,
    #[serde(flatten)]
    pub why: Why,
    /// The address that the drive asked for, where a redirect or an origin mapping led elsewhere.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub asked: Option<Url>,
    /// Set when the gate went on to send another request for the same call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub then: Option<Then>,
    pub sent_ms: u64,
    pub elapsed_ms: u64,
    pub request: Request,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub response: Option<Response>,
    /// Why there is no response, or why its body is not whole.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
}

/// What the drive meant by a request.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Why {
    pub purpose: Purpose,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub found: Option<Found>,
    /// The name of the credential that went with it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub credential: Option<String>,
    /// The call to compare it with: the same one without the fault, or with the credential.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub control: Option<Seq>,
    /// The refused call that this one mends.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repairs: Option<Seq>,
    /// The spec's operation, as `METHOD /path/{template}`, or the tool's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operation: Option<String>,
    /// The core capability that it works on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub capability: Option<String>,
    /// The ledger entry of the object that it makes, reads, changes or removes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub object: Option<EntryId>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub signing: Signing,
}

/// The Web Bot Auth signature on a request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Signing {
    /// As the drive usually signs, which is not at all if its key is published nowhere.
    #[default]
    Valid,
    Corrupted,
    Expired,
    Unsigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Then {
    Redirected,
    Retried,
    /// The credential may have run out, or this was a call to renew it. It is never graded.
    Renewed,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Request {
    #[serde(with = "as_text")]
    pub method: Method,
    pub url: Url,
    #[serde(with = "as_pairs")]
    pub headers: HeaderMap,
    #[serde(default, skip_serializing_if = "Body::is_empty")]
    pub body: Body,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Response {
    pub status: u16,
    #[serde(with = "as_pairs")]
    pub headers: HeaderMap,
    #[serde(default, skip_serializing_if = "Body::is_empty")]
    pub body: Body,
    /// The drive had read what it came for, and the server still did not end the body.
    #[serde(default, skip_serializing_if = "is_default")]
    pub left_open: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Failure {
    pub kind: FailureKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum FailureKind {
    Dns,
    Connect,
    Tls,
    Timeout,
    /// The connection broke, or what came over it was not HTTP.
    Dropped,
    TooLarge,
    TooManyRedirects,
    /// The answer is a redirect that our gate would not follow.
    RedirectRefused,
}

impl Exchange {
    /// The address of the call, before any redirect.
    pub fn asked_url(&self) -> &Url {
        self.asked.as_ref().unwrap_or(&self.request.url)
    }

    pub fn status(&self) -> Option<u16> {
        self.response.as_ref().map(|response| response.status)
    }

    /// A 2xx status. The body may still hold an error.
    pub fn succeeded(&self) -> bool {
        matches!(self.status(), Some(200..300))
    }

    /// A whole, successful answer with no error inside.
    pub fn worked(&self) -> bool {
        let holds_error = |body| match self.graphql_query() {
            Some(query) if graphql::is_result(body) => graphql::results::is_refusal(query, body),
            _ => api_error::hides_in_success(body),
        };
        self.succeeded() && self.failure.is_none() && !self.json().is_some_and(holds_error)
    }

    /// It was turned down for what it held. After a 5xx, by contrast, it may have taken effect.
    pub fn refuses_input(&self) -> bool {
        self.failure.is_none()
            && !self.has_lost_result()
            && (matches!(self.status(), Some(400 | 409 | 412 | 422)) || self.succeeded() && !self.worked())
    }

    /// Whether it is a GraphQL mutation that ran, although its answer is an error.
    pub fn has_lost_result(&self) -> bool {
        self.graphql_query().is_some_and(|query| !graphql::mutations(query).is_empty())
            && self.json().is_some_and(graphql::has_lost_result)
    }

    /// Whether the request was GraphQL and its answer is too, be it data or a refusal.
    pub fn shows_graphql(&self) -> bool {
        self.graphql_query().is_some()
            && self.status() != Some(404)
            && self.json().is_some_and(graphql::is_result)
    }

    /// Whether it is a GraphQL answer that wants the caller signed in. Most such answers have status 200.
    pub fn wants_graphql_sign_in(&self) -> bool {
        self.graphql_query().is_some() && self.json().is_some_and(graphql::results::wants_sign_in)
    }

    /// Whether a query that the drive took from a schema was unknown to the server for this caller.
    pub fn hides_graphql_query(&self) -> bool {
        self.graphql_query().is_some() && self.json().is_some_and(graphql::results::hides_query)
    }

    fn graphql_query(&self) -> Option<&str> {
        self.request.body.json().and_then(graphql::query_in)
    }

    /// The first response header of that name.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers(name).next()
    }

    pub fn headers(&self, name: &str) -> impl Iterator<Item = &str> + use<'_> {
        let values = self.response.as_ref().map(|response| response.headers.get_all(name).into_iter());
        values.into_iter().flatten().filter_map(|value| str::from_utf8(value.as_bytes()).ok())
    }

    /// The response's media type in lowercase, without parameters.
    pub fn media_type(&self) -> Option<String> {
        Some(self.header("content-type")?.split(';').next()?.trim().to_ascii_lowercase())
    }

    pub fn json(&self) -> Option<&Value> {
        self.response.as_ref()?.body.json()
    }

    /// The response's body as UTF-8; empty without a response.
    pub fn text(&self) -> std::borrow::Cow<'_, str> {
        self.response.as_ref().map(|response| response.body.text()).unwrap_or_default()
    }

    /// The JSON of an answer that worked.
    pub fn result(&self) -> Option<&Value> {
        if self.worked() { self.json() } else { None }
    }

    /// The sentences of the answer, without its field names and flags.
    pub fn message(&self) -> String {
        match self.sentences() {
            Some(sentences) => sentences.join(" "),
            None => ApiError::read(self.status().unwrap_or_default(), &self.text()).message,
        }
    }

    /// What a JSON answer says in words. Validators echo the request under `input`, and those words are the drive's.
    /// A stack trace speaks of the product's code.
    pub fn sentences(&self) -> Option<Vec<&str>> {
        let worked = self.worked();
        let is_no_message = pattern!(
            r"/(input|stack|(stack|back)?_?trace(back)?)(/|$)|/((request|trace)_?id|version|timestamp)$"
        );
        let told = walk(self.json()?).filter(|(pointer, _)| !is_no_message.is_match(pointer));
        Some(
            told.filter_map(|(_, value)| value.as_str())
                .filter(|text| !worked || text.contains(' '))
                .collect(),
        )
    }

    /// `GET /v1/notes`, for summaries.
    pub fn label(&self) -> String {
        format!("{} {}", self.request.method, self.asked_url().path())
    }

    /// `GET /v1/notes/{id}` where the spec's operation is known, so that calls of one operation read alike.
    pub fn operation_label(&self) -> String {
        let path = self.why.operation.as_ref().and_then(|operation| operation.split_once(' '));
        path.map_or_else(|| self.label(), |(_, path)| format!("{} {path}", self.request.method))
    }

    /// `GET /v1/notes/{id} (404)`.
    pub fn outcome_label(&self) -> String {
        let status = self.status().map_or_else(|| "no answer".to_owned(), |status| status.to_string());
        format!("{} ({status})", self.operation_label())
    }

    /// Why this exchange says nothing about what was asked: it broke off, or met a 429 or a 5xx.
    pub fn inconclusive(&self) -> Option<Stop> {
        let label = self.label();
        if let Some(Failure { kind, message }) = &self.failure {
            let cause = match kind {
                FailureKind::Timeout => Cause::TimedOut,
                FailureKind::TooLarge | FailureKind::TooManyRedirects => Cause::OverLimit,
                FailureKind::RedirectRefused => Cause::OutOfScope,
                _ => Cause::Unavailable,
            };
            let stop = Stop::new(cause, format!("{label} got no whole answer: {message}."));
            let trust = "Mend the certificate, or name a private CA with --ca-file.";
            return Some(if *kind == FailureKind::Tls { stop.with_remedy(trust) } else { stop });
        }
        match self.status()? {
            429 => Some(Stop::new(Cause::RateLimited, format!("{label} was rate-limited."))),
            status @ 500.. => Some(Stop::new(Cause::Unavailable, format!("{label} answered {status}."))),
            _ => None,
        }
    }
}

mod as_text {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(method: &http::Method, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(method.as_str())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<http::Method, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
    }
}

/// Headers as `[name, value]` pairs, since names repeat.
mod as_pairs {
    use http::{HeaderMap, HeaderName, HeaderValue};
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(headers: &HeaderMap, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(
            headers.iter().map(|(name, value)| (name.as_str(), String::from_utf8_lossy(value.as_bytes()))),
        )
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<HeaderMap, D::Error> {
        let mut headers = HeaderMap::new();
        for (name, value) in Vec::<(String, String)>::deserialize(deserializer)? {
            let name = HeaderName::try_from(name).map_err(D::Error::custom)?;
            let value = HeaderValue::from_bytes(value.as_bytes()).map_err(D::Error::custom)?;
            headers.try_append(name, value).map_err(D::Error::custom)?;
        }
        Ok(headers)
    }
}
