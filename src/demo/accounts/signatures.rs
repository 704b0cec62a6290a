//! Verifies Web Bot Auth signatures (RFC 9421), in all three forms of `Signature-Agent`.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex};

use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Response};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use ed25519_dalek::{Signature, VerifyingKey};
use regex::Regex;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::errors::BAD_SIGNATURE;
use super::switches::{CHALLENGE_SIGNED_AGENTS, IGNORE_SIGNATURES};
use crate::demo::app::{App, lock, now};
use crate::demo::problem::add_header;

const DIRECTORY_PATH: &str = "/.well-known/http-message-signatures-directory";
const ACCEPT_SIGNATURE: &str = r#"sig1=("@authority" "signature-agent");created;expires;tag="web-bot-auth""#;
const CLOCK_SKEW_SECONDS: i64 = 60;

/// The keys that directories have listed, by directory and key id.
#[derive(Default)]
pub(in crate::demo) struct Signers(Mutex<HashMap<(String, String), VerifyingKey>>);

/// What a request says about its signer.
struct Claim {
    directory: String,
    key_id: String,
    signed_text: String,
    signature: Signature,
}

pub(in crate::demo) async fn verify(State(app): State<App>, request: Request, next: Next) -> Response {
    if app.has(CHALLENGE_SIGNED_AGENTS) && ["/v1/signup", "/v1/login"].contains(&request.uri().path()) {
        return captcha();
    }
    let (parts, body) = request.into_parts();
    let signed =
        header(&parts, "signature-input").is_some_and(|input| input.contains(r#"tag="web-bot-auth""#));
    if !signed || app.has(IGNORE_SIGNATURES) {
        return next.run(Request::from_parts(parts, body)).await;
    }
    match check(&app, &parts).await {
        Ok(standing) => {
            let mut response = next.run(Request::from_parts(parts, body)).await;
            add_header(response.headers_mut(), "signed-agent", standing);
            response
        }
        Err(reason) => BAD_SIGNATURE
            .because(format!("The `Signature` header was refused: {reason}."))
            .header("accept-signature", ACCEPT_SIGNATURE)
            .into_response(),
    }
}

fn captcha() -> Response {
    let page = r#"<!doctype html><title>Just a moment...</title><p>Verify you are human.<div class="cf-turnstile"></div>"#;
    (StatusCode::FORBIDDEN, [("cf-mitigated", "challenge")], Html(page)).into_response()
}

/// A signer whose directory cannot be read is treated like an unsigned caller.
async fn check(app: &App, parts: &Parts) -> Result<&'static str, &'static str> {
    let claim = read_claim(parts)?;
    let name = (claim.directory.clone(), claim.key_id.clone());
    let known = lock(&app.signers.0).contains_key(&name);
    if !known && learn_keys(app, &claim.directory).await.is_none() {
        return Ok("unverified");
    }
    let key = lock(&app.signers.0).get(&name).copied().ok_or("the directory does not list its key")?;
    let holds = key.verify_strict(claim.signed_text.as_bytes(), &claim.signature).is_ok();
    if holds { Ok("verified") } else { Err("it does not match the request") }
}

fn read_claim(parts: &Parts) -> Result<Claim, &'static str> {
    static INPUT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"([a-z][a-z0-9_.*-]*)=(\(([^)]*)\)(?:;[a-z]+=(?:"[^"]*"|[0-9]+))*)"#)
            .expect("a valid pattern")
    });
    let input = header(parts, "signature-input").unwrap_or_default();
    let found = INPUT.captures_iter(&input).find(|it| parameter(&it[2], "tag") == Some("web-bot-auth"));
    let found = found.ok_or("its input does not parse")?;
    let (label, parameters, components) = (&found[1], &found[2], &found[3]);

    let seconds = |name| parameter(parameters, name).and_then(|text| text.parse::<i64>().ok());
    let (created, expires) =
        seconds("created").zip(seconds("expires")).ok_or("it needs created and expires")?;
    if expires < now().as_second() || created > now().as_second() + CLOCK_SKEW_SECONDS {
        return Err("it has expired, or is not valid yet");
    }
    if !components.contains(r#""@authority""#) && !components.contains(r#""@target-uri""#) {
        return Err("it must cover @authority or @target-uri");
    }

    let (mut signed_text, mut agent) = (String::new(), None);
    for component in components.split_whitespace() {
        let value = component_value(parts, component).ok_or("it covers something that the request lacks")?;
        signed_text += &format!("{component}: {value}\n");
        if component.starts_with(r#""signature-agent""#) {
            agent = value.split('"').nth(1).map(String::from);
        }
    }
    signed_text += &format!("\"@signature-params\": {parameters}");

    let encoded = header(parts, "signature").and_then(|all| member(&all, label)).unwrap_or_default();
    let bytes = STANDARD.decode(encoded.trim_matches(':')).unwrap_or_default();
    Ok(Claim {
        directory: directory_of(&agent.ok_or("it must cover Signature-Agent")?)?,
        key_id: parameter(parameters, "keyid").ok_or("it needs a keyid")?.into(),
        signed_text,
        signature: Signature::from_slice(&bytes).map_err(|_| "it is not an Ed25519 signature")?,
    })
}

fn component_value(parts: &Parts, component: &str) -> Option<String> {
    let authority = || header(parts, "host").map(|host| host.to_lowercase());
    match component.split('"').nth(1)? {
        "@authority" => authority(),
        "@method" => Some(parts.method.to_string()),
        "@scheme" => Some("http".into()),
        "@path" => Some(parts.uri.path().into()),
        "@query" => Some(format!("?{}", parts.uri.query().unwrap_or_default())),
        "@target-uri" => Some(format!("http://{}{}", authority()?, parts.uri.path_and_query()?)),
        name => match parameter(component, "key") {
            Some(key) => member(&header(parts, name)?, key),
            None => header(parts, name),
        },
    }
}

/// An origin stands for its well-known directory; any other URL is the key set itself.
fn directory_of(agent: &str) -> Result<String, &'static str> {
    let mut url = url::Url::parse(agent).map_err(|_| "Signature-Agent is not a URL")?;
    if url.path() == "/" {
        url.set_path(DIRECTORY_PATH);
    }
    Ok(url.into())
}

async fn learn_keys(app: &App, directory: &str) -> Option<()> {
    let answer = app.outbound.request(Method::GET, directory)?.send().await.ok()?.error_for_status().ok()?;
    let key_set: Value = serde_json::from_slice(&answer.bytes().await.ok()?).ok()?;
    for x in key_set["keys"].as_array()?.iter().filter_map(|key| key["x"].as_str()) {
        let bytes = URL_SAFE_NO_PAD.decode(x).unwrap_or_default();
        if let Ok(key) = VerifyingKey::try_from(bytes.as_slice()) {
            let thumbprint = Sha256::digest(format!(r#"{{"crv":"Ed25519","kty":"OKP","x":"{x}"}}"#));
            lock(&app.signers.0).insert((directory.into(), URL_SAFE_NO_PAD.encode(thumbprint)), key);
        }
    }
    Some(())
}

fn header(parts: &Parts, name: &str) -> Option<String> {
    let values: Vec<_> = parts.headers.get_all(name).iter().filter_map(|value| value.to_str().ok()).collect();
    (!values.is_empty()).then(|| values.join(", "))
}

fn member(dictionary: &str, name: &str) -> Option<String> {
    dictionary.split(',').find_map(|it| it.trim().strip_prefix(name)?.strip_prefix('=')).map(String::from)
}

fn parameter<'a>(item: &'a str, name: &str) -> Option<&'a str> {
    item.split(';')
        .find_map(|it| it.strip_prefix(name)?.strip_prefix('='))
        .map(|value| value.trim_matches('"'))
}
