//! The exchanges of a run as HAR 1.2, for browsers' network panels and proxies.

use anyhow::Result;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::HeaderMap;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::trace::{Exchange, Kind, Request, StoredRun};

pub(super) fn log(run: &StoredRun) -> Result<Value> {
    let (mut started, mut entries) = (Timestamp::UNIX_EPOCH, Vec::new());
    for event in run.events(|event| matches!(event.kind, Kind::Start(_) | Kind::Http(_)))? {
        match event?.kind {
            Kind::Start(start) => started = start.started_at,
            Kind::Http(exchange) => entries.push(entry(&exchange, started)),
            _ => {}
        }
    }
    let creator = json!({"name": "roadtest", "version": env!("CARGO_PKG_VERSION")});
    Ok(json!({"log": {"version": "1.2", "creator": creator, "entries": entries}}))
}

fn entry(exchange: &Exchange, started: Timestamp) -> Value {
    let sent = started.checked_add(SignedDuration::from_millis(exchange.sent_ms as i64)).unwrap_or(started);
    json!({
        "startedDateTime": format!("{sent:.3}"),
        "time": exchange.elapsed_ms,
        "request": request(&exchange.request),
        "response": response(exchange),
        "cache": {},
        "timings": {"send": 0, "wait": exchange.elapsed_ms, "receive": 0},
        "comment": exchange.failure.as_ref().map_or("", |failure| &failure.message),
        "_seq": exchange.seq,
        "_purpose": exchange.why.purpose,
    })
}

fn request(request: &Request) -> Value {
    let query: Vec<_> =
        request.url.query_pairs().map(|(name, value)| json!({"name": name, "value": value})).collect();
    let mut fields = message(&request.headers, request.body.size);
    fields["method"] = request.method.as_str().into();
    fields["url"] = request.url.as_str().into();
    fields["queryString"] = query.into();
    if !request.body.is_empty() {
        fields["postData"] = json!({"mimeType": content_type(&request.headers), "text": request.body.text()});
    }
    fields
}

/// By HAR's convention, a request that got no answer has the status 0.
fn response(exchange: &Exchange) -> Value {
    let (status, headers, body) =
        exchange.response.clone().map(|got| (got.status, got.headers, got.body)).unwrap_or_default();
    let mut content = json!({"size": body.size, "mimeType": content_type(&headers)});
    match str::from_utf8(body.bytes()) {
        Ok(text) => content["text"] = text.into(),
        Err(_) => {
            (content["text"], content["encoding"]) = (STANDARD.encode(body.bytes()).into(), "base64".into())
        }
    }
    let mut fields = message(&headers, body.size);
    fields["status"] = status.into();
    fields["statusText"] = "".into();
    fields["redirectURL"] = exchange.header("location").unwrap_or_default().into();
    fields["content"] = content;
    fields
}

fn message(headers: &HeaderMap, body_size: usize) -> Value {
    let pair = |(name, value): (&http::HeaderName, &http::HeaderValue)| json!({"name": name.as_str(), "value": String::from_utf8_lossy(value.as_bytes())});
    let headers: Vec<_> = headers.iter().map(pair).collect();
    json!({"httpVersion": "", "cookies": [], "headers": headers, "headersSize": -1, "bodySize": body_size})
}

fn content_type(headers: &HeaderMap) -> &str {
    headers.get(http::header::CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default()
}
