//! The role that an operation's path and the names of its fields suggest.

#[cfg(test)]
mod tests;

use super::Role;
use super::fields::{body_fields, settled_variables, takes_mailed_secret};
use crate::formats::openapi::{Location, Operation};
use crate::formats::text::words::Words;
use crate::lexicon::asks::Asks;

const SIGN_UP: &[&str] = &["sign up", "register", "registration", "join", "create account", "create user"];
pub(super) const SIGN_IN: &[&str] =
    &["sign in", "log in", "session", "token", "auth", "authenticate", "authentication", "jwt"];
const OWNERS: &[&str] = &["user", "account", "me", "my", "self", "profile", "current"];
pub(crate) const KEYS: &[&str] = &["key", "api key", "token", "api token", "credential", "pat"];
const REMOVES: &[&str] = &["delete", "revoke", "remove", "close", "destroy"];
const VOIDS: &[&str] = &["invalidate", "deactivate", "blacklist", "blocklist", "denylist"];
/// Words of a path that say nothing of its subject.
const NEUTRAL: &[&str] = &["api", "rest", "auth", "public", "setting", "json", "data", "client"];
const NOT_ABOUT_ENTRY: &[&str] = &[
    "admin",
    "webhook",
    "passkey",
    "webauthn",
    "social",
    "sso",
    "saml",
    "callback",
    "phone",
    "sms",
    "totp",
    "2fa",
    "mfa",
    "two factor",
    "reset",
    "forgot",
    "change",
    "refresh",
    "impersonate",
    "domain",
    "invite",
    "invitation",
    "push",
    "csrf",
    "reauthenticate",
    "provider",
];
pub(super) const OTHER_KEYS: &[&str] = &[
    "gpg",
    "ssh",
    "public key",
    "deploy",
    "signing",
    "encryption",
    "registration token",
    "idempotency",
    "license",
];

pub(super) fn role_of(operation: &Operation) -> Option<Role> {
    let route = Route::of(operation)?;
    route.device().or_else(|| route.leaving()).or_else(|| route.entry()).or_else(|| route.keys())
}

struct Route<'o> {
    operation: &'o Operation,
    /// The fixed segments of the path.
    path: Words,
    /// The last of them, and the last two.
    last: Words,
    tail: Words,
    has_variable: bool,
    ends_in_variable: bool,
}

impl<'o> Route<'o> {
    /// `None` for a route below some object other than a user.
    fn of(operation: &'o Operation) -> Option<Self> {
        let settled = settled_variables(operation);
        let is_settled = |segment: &&str| settled.iter().any(|(name, _)| *segment == format!("{{{name}}}"));
        let segments: Vec<&str> =
            operation.path.split('/').filter(|segment| !segment.is_empty() && !is_settled(segment)).collect();
        let is_variable = |segment: &str| segment.contains('{');
        let fixed: Vec<&str> = segments.iter().copied().filter(|segment| !is_variable(segment)).collect();
        let names_another = |pair: &[&str]| {
            is_variable(pair[1]) && !Words::of(pair[0]).is_any(OWNERS) && !Words::of(pair[0]).has_any(KEYS)
        };
        let route = Self {
            operation,
            path: Words::of(&fixed.join("/")),
            last: Words::of(fixed.last()?),
            tail: Words::of(&fixed[fixed.len().saturating_sub(2)..].join("/")),
            has_variable: fixed.len() < segments.len(),
            ends_in_variable: is_variable(segments.last()?),
        };
        (!segments.windows(2).any(names_another)
            && !route.path.has_any(NOT_ABOUT_ENTRY)
            && !fixed.contains(&"clients"))
        .then_some(route)
    }

    fn is(&self, method: &str) -> bool {
        self.operation.method == method
    }

    fn prose(&self) -> Words {
        let Operation { id, summary, description, .. } = self.operation;
        Words::of(&format!("{} {summary} {description}", id.as_deref().unwrap_or_default()))
    }

    /// Whether the path has no words but these, the neutral ones and a version.
    fn says_only(&self, lists: &[&[&str]]) -> bool {
        self.path.as_slice().iter().all(|word| {
            let is_version = word.trim_start_matches('v').bytes().all(|byte| byte.is_ascii_digit());
            is_version || lists.iter().chain([&NEUTRAL]).any(|list| Words::of(word).is_any(list))
        })
    }

    fn device(&self) -> Option<Role> {
        let has_field =
            |name| body_fields(self.operation).iter().any(|(field, _)| Words::of(field).is_any(&[name]));
        if !self.is("POST") || !self.path.has("device") {
            None
        } else if has_field("device code") {
            Some(Role::PollDevice)
        } else if has_field("user code") {
            self.last.has_any(&["approve", "confirm", "authorize"]).then_some(Role::ApproveDevice)
        } else {
            (has_field("client id") && self.last.has_any(&["code", "authorization", "authorize"]))
                .then_some(Role::StartDevice)
        }
    }

    fn leaving(&self) -> Option<Role> {
        const EXPORTS: &[&str] = &["export", "takeout", "dump"];
        if self.tail.has_any(EXPORTS) && (self.is("GET") || self.is("POST")) && !self.has_variable {
            return self.says_only(&[OWNERS, EXPORTS, &["all"]]).then_some(Role::Export);
        }
        let removes = self.is("DELETE") || self.is("POST") && self.last.has_any(REMOVES);
        if !removes || !self.path.has_any(OWNERS) || !self.says_only(&[OWNERS, REMOVES]) {
            return None;
        }
        // A plural is a whole collection, which is never the caller's to delete.
        let names_one = self.path.as_slice().iter().any(|word| OWNERS.contains(&word.as_str()));
        if self.has_variable { Some(Role::DeleteUser) } else { names_one.then_some(Role::DeleteSelf) }
    }

    fn entry(&self) -> Option<Role> {
        let fields = body_fields(self.operation);
        let query =
            self.operation.parameters.iter().filter(|parameter| parameter.location == Location::Query);
        let names: Vec<&str> =
            fields.iter().map(|(name, _)| *name).chain(query.map(|it| it.name.as_str())).collect();
        let asks = |wanted: &[Asks]| names.iter().any(|name| wanted.contains(&Asks::of(name)));
        let (password, email) = (asks(&[Asks::Password]), asks(&[Asks::Email, Asks::Login]));
        let secret = names.iter().any(|name| takes_mailed_secret(name));
        let confirms = self.tail.has_any(&[
            "verify",
            "verification",
            "confirm",
            "confirmation",
            "activate",
            "activation",
        ]);
        let passwordless =
            self.path.has_any(&["magic", "passwordless", "otp"]) || self.last.has_any(&["sign in", "log in"]);
        if self.has_variable || self.path.has_any(&["oauth", "oauth2", "device"]) && !password {
            return None;
        }
        if secret && !password && !self.is("DELETE") && (confirms || passwordless) {
            return Some(Role::Confirm);
        }
        if (self.is("POST") || self.is("DELETE")) && self.last.is_any(&["log out", "sign out"]) {
            return Some(Role::SignOut);
        }
        if !self.is("POST") {
            return None;
        }
        if confirms && !passwordless {
            return email.then_some(Role::RequestConfirmation);
        }
        let is_open = self
            .operation
            .security
            .as_ref()
            .is_some_and(|ways| ways.is_empty() || ways.iter().any(Vec::is_empty));
        let for_agents = self.tail.has_any(&["agent", "anonymous", "guest", "trial", "demo", "free"]);
        let is_unguarded = is_open || self.operation.security.is_none() && for_agents;
        let adds_user =
            self.last.is_any(&["user", "account", "agent", "agent account"]) && (password || is_open);
        let is_named = self.tail.has_any(SIGN_UP)
            && (password || email || is_unguarded || self.says_only(&[SIGN_UP, OWNERS, &["sign", "up"]]));
        // No login asks for its password twice.
        let is_repeated = |name: &&str| {
            Asks::of(name) == Asks::Password && Words::of(name).has_any(&["confirm", "confirmation"])
        };
        let sets_password = email && !secret && self.last.is_any(SIGN_IN) && names.iter().any(is_repeated);
        if is_named || adds_user || sets_password {
            Some(if password || email || fields.is_empty() && !is_unguarded {
                Role::SignUp
            } else {
                Role::InstantKey
            })
        } else if self.tail.has_any(SIGN_IN)
            && (password || fields.is_empty() && self.last.has_any(&["sign in", "log in"]))
        {
            (!self.last.has_any(REMOVES)).then_some(Role::SignIn)
        } else if passwordless && email {
            Some(Role::MagicLink)
        } else {
            (is_unguarded && !secret && self.last.has_any(KEYS) && self.names_api_keys())
                .then_some(Role::InstantKey)
        }
    }

    /// A bare `key` or `token` is many things; the words around it must say that it opens the API.
    fn names_api_keys(&self) -> bool {
        if !self.tail.has_any(KEYS) {
            return false;
        }
        let (prose, telling) =
            (self.prose(), ["api key", "api token", "access token", "access key", "secret key"]);
        let is_bare =
            self.says_only(&[KEYS, OWNERS, REMOVES, VOIDS, &["agent", "create", "new", "list", "rotate"]]);
        let is_other = prose.has_any(OTHER_KEYS) || self.path.has_any(OTHER_KEYS) || prose.has("value");
        self.tail.has_any(&telling) || (!is_other && (is_bare || prose.has_any(&telling)))
    }

    fn keys(&self) -> Option<Role> {
        if !self.names_api_keys() || self.path.has_any(&["oauth", "oauth2", "device"]) {
            return None;
        }
        let is_collection = self.last.has_any(KEYS) && !self.ends_in_variable;
        match self.operation.method.as_str() {
            "POST" | "PUT" if self.last.has_any(&["rotate", "roll", "regenerate"]) => Some(Role::RotateKey),
            "POST" if self.last.has_any(REMOVES) || self.last.has_any(VOIDS) => {
                (!self.last.has("all")).then_some(Role::RevokeKey)
            }
            "DELETE" if self.ends_in_variable => Some(Role::RevokeKey),
            "POST"
                if self.last.has_any(&["get", "verify", "validate", "test", "check", "update", "list"]) =>
            {
                None
            }
            "POST" if is_collection || self.last.has_any(&["create", "new", "generate"]) => {
                Some(Role::MakeKey)
            }
            "GET" if is_collection || self.last.has("list") => Some(Role::ListKeys),
            _ => None,
        }
    }
}
