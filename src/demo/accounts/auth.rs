//! Tells who is calling from the bearer credential, and refuses in a way that says what is wrong.

use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use jiff::Timestamp;

use super::errors::{EXPIRED_KEY, INSUFFICIENT_SCOPE, INVALID_KEY, MISSING_KEY, REVOKED_KEY};
use super::switches::{AUTH_ERRORS_ALIKE, REVOKE_DOES_NOTHING};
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
            return Err(vague_refusal());
        }
        Err(INSUFFICIENT_SCOPE
            .because(format!("This call needs the `{scope}` scope."))
            .with("required_scope", scope)
            .header(
                "www-authenticate",
                format!("{CHALLENGE}, error=\"insufficient_scope\", scope=\"{scope}\""),
            ))
    }
}

const CHALLENGE: &str = "Bearer realm=\"quillbox\"";

pub(in crate::demo) fn authenticate(app: &App, headers: &HeaderMap) -> Result<Caller, Problem> {
    identify(app, headers).map_err(|kind| refusal(app, kind))
}

fn identify(app: &App, headers: &HeaderMap) -> Result<Caller, Kind> {
    let header = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok());
    let bearer =
        header.and_then(|it| it.split_once(' ')).filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    let hash = sha256_hex(bearer.ok_or(MISSING_KEY)?.1.trim());

    let store = app.store();
    let key = store.accounts.keys.values().find(|key| key.hash == hash).ok_or(INVALID_KEY)?;
    if key.revoked && !app.has(REVOKE_DOES_NOTHING) {
        return Err(REVOKED_KEY);
    }
    if key.expires_at <= Timestamp::now() {
        return Err(EXPIRED_KEY);
    }
    let workspace = Workspace { account: key.account.clone(), live: key.mode == "live" };
    Ok(Caller { app: app.clone(), workspace, scopes: key.scopes.clone() })
}

fn refusal(app: &App, kind: Kind) -> Problem {
    if app.has(AUTH_ERRORS_ALIKE) {
        return vague_refusal();
    }
    let challenge = match kind {
        MISSING_KEY => CHALLENGE.into(),
        _ => format!("{CHALLENGE}, error=\"invalid_token\", error_description=\"{}\"", kind.meaning),
    };
    kind.because(format!("{}. Send a working key in the `Authorization` header.", kind.meaning))
        .header("www-authenticate", challenge)
}

fn vague_refusal() -> Problem {
    INVALID_KEY
        .because("Send a working key in the `Authorization` header.")
        .header("www-authenticate", CHALLENGE)
}
