//! Tells who is calling from the bearer credential, and refuses in a way that says what is wrong.

use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use jiff::Timestamp;

use super::errors::{EXPIRED_KEY, INSUFFICIENT_SCOPE, INVALID_KEY, MISSING_KEY, REVOKED_KEY};
use super::keys::{Key, SCOPES};
use super::oauth::RESOURCE_METADATA;
use super::quirks;
use super::switches::{AUTH_ERRORS_ALIKE, KEYLESS, NO_RESOURCE_METADATA, QUIRKY_SIGNUP, REVOKE_DOES_NOTHING};
use crate::demo::app::{App, sha256_hex};
use crate::demo::problem::{Kind, Problem};

/// Each account has two sets of data: the live one, and the one that its test keys see.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::demo) struct Workspace {
    pub(in crate::demo) account: String,
    pub(in crate::demo) live: bool,
}

#[derive(Clone)]
pub(in crate::demo) struct Caller {
    app: App,
    pub(in crate::demo) workspace: Workspace,
    pub(super) scopes: Vec<String>,
}

impl Caller {
    pub(in crate::demo) fn require(&self, scope: &str) -> Result<(), Problem> {
        if self.scopes.iter().any(|held| held == scope) {
            return Ok(());
        }
        if self.app.has(AUTH_ERRORS_ALIKE) {
            return Err(vague_refusal(&self.app));
        }
        Err(INSUFFICIENT_SCOPE
            .because(format!("This call needs the `{scope}` scope."))
            .with("required_scope", scope)
            .header(
                "www-authenticate",
                format!("{}, error=\"insufficient_scope\", scope=\"{scope}\"", challenge(&self.app)),
            ))
    }
}

fn challenge(app: &App) -> String {
    let metadata = format!(", resource_metadata=\"{}\"", app.url(RESOURCE_METADATA));
    format!("Bearer realm=\"quillbox\"{}", if app.has(NO_RESOURCE_METADATA) { "" } else { &metadata })
}

pub(in crate::demo) fn authenticate(app: &App, headers: &HeaderMap) -> Result<Caller, Problem> {
    identify(app, headers).map_err(|kind| refusal(app, kind))
}

/// The account of a login token that a browser holds.
pub(in crate::demo) fn account_of(app: &App, token: &str) -> Option<String> {
    working_key(app, token).ok().map(|key| key.account)
}

fn identify(app: &App, headers: &HeaderMap) -> Result<Caller, Kind> {
    if app.has(KEYLESS) {
        let workspace = Workspace { account: "everyone".into(), live: true };
        return Ok(Caller { app: app.clone(), workspace, scopes: SCOPES.map(String::from).into() });
    }
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
    let bearer = header(AUTHORIZATION.as_str()).and_then(|it| it.split_once(' '));
    let bearer = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token);
    let apart = if app.has(QUIRKY_SIGNUP) { header(quirks::KEY_HEADER) } else { None };
    let key = working_key(app, apart.or(bearer).ok_or(MISSING_KEY)?.trim())?;
    if app.has(QUIRKY_SIGNUP) && key.listed != apart.is_some() {
        return Err(INVALID_KEY);
    }
    let workspace = Workspace { account: key.account, live: key.mode == "live" };
    Ok(Caller { app: app.clone(), workspace, scopes: key.scopes })
}

fn working_key(app: &App, secret: &str) -> Result<Key, Kind> {
    let hash = sha256_hex(secret);
    let key = app.store().accounts.keys.values().find(|key| key.hash == hash).cloned().ok_or(INVALID_KEY)?;
    if key.revoked && !app.has(REVOKE_DOES_NOTHING) {
        return Err(REVOKED_KEY);
    }
    if key.expires_at.is_some_and(|end| end <= Timestamp::now()) {
        return Err(EXPIRED_KEY);
    }
    Ok(key)
}

fn refusal(app: &App, kind: Kind) -> Problem {
    if app.has(AUTH_ERRORS_ALIKE) {
        return vague_refusal(app);
    }
    let mut challenge = challenge(app);
    if kind != MISSING_KEY {
        challenge += &format!(", error=\"invalid_token\", error_description=\"{}\"", kind.meaning);
    }
    kind.because(format!("{}. Send a working key in the `Authorization` header.", kind.meaning))
        .header("www-authenticate", challenge)
}

fn vague_refusal(app: &App) -> Problem {
    INVALID_KEY
        .because("Send a working key in the `Authorization` header.")
        .header("www-authenticate", challenge(app))
}
