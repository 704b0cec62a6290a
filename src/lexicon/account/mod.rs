//! Which operations may get a caller in, by their names or only by their shape.

mod by_name;
mod fields;
pub(crate) mod flow;
mod keys;
mod messages;
mod role;
mod steps;

use std::cmp::Reverse;
use std::collections::BTreeMap;

pub(crate) use self::by_name::KEYS;
use self::by_name::{OTHER_KEYS, SIGN_IN};
pub(crate) use self::fields::{
    EXPIRY, body_fields, expiry_field, inputs, is_call_for_key, is_login_field, may_name_an_account,
    names_holder, scope_field, settled_variables, takes_key_name, takes_mailed_secret, takes_own_id,
    takes_own_name,
};
pub(crate) use self::keys::{deletes_one_of, replaces_key, share_collection};
pub(crate) use self::messages::{
    MailDue, asks_to_confirm, awaits_confirmation, complaint, complaints, speaks_of_mail,
};
pub(crate) use self::role::{Role, named_for};
pub(crate) use self::steps::{
    asks_to_revoke, is_own_password, may_open_session, may_set_first_password, may_take_link, may_trade,
    password_method, reads_one_user, signs_out,
};
use super::key_candidates::{names_credential, names_refresh_token};
use super::prerequisites::{is_tenant, noun_in_path};
use super::route::only_adds;
use super::signs::ABOUT_SERVER;
use crate::formats::openapi::{Operation, path_variables};
use crate::formats::record::ID_WORDS;
use crate::formats::schema::{Kind, Shape};
use crate::formats::text::path::last_segment;
use crate::formats::text::pattern::pattern;
use crate::formats::text::words::{self, Words};
use crate::lexicon::asks::Asks;

const BY_NAME: i32 = 100;
const BY_SHAPE: i32 = 40;
/// A call that takes a login and has one of these in its path is for something else than getting in.
const OTHER_USES: &[&str] = &[
    "admin",
    "reset",
    "forgot",
    "change",
    "update",
    "set",
    "delete",
    "remove",
    "invite",
    "invitation",
    "link",
    "import",
    "migrate",
    "connect",
    "test",
    "check",
    "validate",
    "impersonate",
    "subscribe",
    "sms",
    "phone",
];
const LOGINS: &[Asks] = &[Asks::Email, Asks::Login, Asks::Username];
const ENDS_SESSION: &[&str] =
    &["revoke", "log out", "sign out", "blacklist", "invalidate", "delete", "verify"];
/// Beside those about the server, these reads are open even where nothing else is.
const ALWAYS_OPEN: &[&str] = &["well known", "plan", "pricing", "price", "config", "setting", "typename"];

/// The operations that may have each role, the likeliest first.
pub(crate) fn ranked(operations: &[Operation]) -> BTreeMap<Role, Vec<Operation>> {
    let mut scored: Vec<(Role, i32, &Operation)> = Vec::new();
    // Where some calls are said to be guarded, silence on another says that it is open.
    let declares_guards = operations.iter().any(is_guarded);
    for operation in operations {
        let guesses = guesses(operation, declares_guards).into_iter();
        scored.extend(guesses.map(|(role, score)| (role, score + standing(operation, role), operation)));
    }
    // What only starts a flow makes no account, though it is named like the call that does.
    let in_flows = scored.iter().filter(|(.., it)| flow::slot(it).is_some());
    let starters: Vec<_> = in_flows.flat_map(|(.., it)| flow::starters(it, operations)).collect();
    scored.retain(|(.., it)| !starters.iter().any(|starter| std::ptr::eq(*starter, *it)));
    // A schema that serves for answers too leaves the password out, and the first refusal then asks for it.
    let has = |wanted| scored.iter().any(|(role, ..)| *role == wanted);
    if has(Role::SignIn) && !has(Role::SignUp) {
        scored.extend(operations.iter().filter(|it| adds_user(it)).map(|it| (Role::SignUp, BY_SHAPE, it)));
    }
    // Of the calls that may give a key, the one beside a revocation does.
    let revoking: Vec<_> =
        scored.iter().filter(|(role, ..)| *role == Role::RevokeKey).map(|it| it.2).collect();
    for (role, score, operation) in &mut scored {
        if matches!(role, Role::MakeKey | Role::MayGiveKey)
            && revoking.iter().any(|it| deletes_one_of(operation, it))
        {
            (*role, *score) = (Role::MakeKey, *score + BY_NAME);
        }
    }
    scored.sort_by_key(|(_, score, _)| Reverse(*score));
    let mut ranked: BTreeMap<Role, Vec<Operation>> = BTreeMap::new();
    for (role, _, operation) in scored {
        ranked.entry(role).or_default().push(operation.clone());
    }
    ranked
}

/// A sign-up that the user names is one way in or another by what it takes.
pub(crate) fn hinted_role(operation: &Operation, hint: Role) -> Role {
    let fields = body_fields(operation);
    let takes_login =
        fields.iter().any(|(name, shape)| matches!(asks(name, shape), Asks::Password | Asks::Email));
    if hint == Role::SignUp && !fields.is_empty() && !takes_login { Role::InstantKey } else { hint }
}

/// What sets one candidate for a role above another.
fn standing(operation: &Operation, role: Role) -> i32 {
    let path = Words::of(&operation.path);
    let points = [
        (operation.deprecated, -30),
        // An administrator's "create user".
        (role == Role::SignUp && is_guarded(operation), -20),
        (role == Role::SignUp && path.has_any(&["admin", "operator", "staff"]), -20),
        (role == Role::SignUp && path.has_any(&["sign up", "register", "registration"]), 5),
        (role == Role::SignUp && operation.answers_created(), 3),
        (matches!(role, Role::SignIn | Role::MayGiveKey) && gives_credential(operation), 5),
        (role == Role::SignIn && last_words(operation).has_any(SIGN_IN), 5),
        (role == Role::Confirm && path.has_any(&["token", "jwt"]), -10),
        (path.has("api key"), 10),
    ];
    let depth = operation.path.matches('/').count().min(5) as i32;
    points.into_iter().filter(|(holds, _)| *holds).map(|(_, points)| points).sum::<i32>() - depth
}

fn guesses(operation: &Operation, declares_guards: bool) -> Vec<(Role, i32)> {
    let named = Role::of(operation);
    let variables = path_variables(&operation.path).len().saturating_sub(settled_variables(operation).len());
    let mut by_shape = match variables {
        0 if operation.method == "POST" => Body::of(operation).roles(named),
        0 => Vec::new(),
        _ if named.is_some() => Vec::new(),
        1 if puts_own_user(operation) => vec![Role::SignUp],
        _ if confirms_by_path(operation) => vec![Role::Confirm],
        _ => Vec::from_iter(of_tenants_keys(operation)),
    };
    if named.is_none()
        && by_shape.is_empty()
        && variables == 0
        && (declares_guards || operation.security.is_some())
    {
        by_shape.extend(Body::of(operation).role_by_mail());
    }
    if named.is_none() && by_shape.is_empty() && variables <= 1 && may_give_key(operation) {
        by_shape.push(Role::MayGiveKey);
    }
    let by_shape = by_shape.into_iter().filter(|role| Some(*role) != named).map(|role| (role, BY_SHAPE));
    named.map(|role| (role, BY_NAME)).into_iter().chain(by_shape).collect()
}

/// What a POST takes.
struct Body<'o> {
    operation: &'o Operation,
    path: Words,
    fields: Vec<(&'o str, Shape<'o>)>,
    required: Vec<&'o str>,
}

impl<'o> Body<'o> {
    fn of(operation: &'o Operation) -> Self {
        let schema = operation.request_content().and_then(|content| content.schema.as_ref());
        let required = schema.map(|schema| schema.shape().required()).unwrap_or_default();
        Self { operation, path: Words::of(&operation.path), fields: body_fields(operation), required }
    }

    fn count(&self, wanted: &[Asks]) -> usize {
        self.fields.iter().filter(|(name, shape)| wanted.contains(&asks(name, shape))).count()
    }

    fn needs_secret(&self) -> bool {
        self.required.iter().any(|name| takes_mailed_secret(name))
    }

    fn roles(&self, named: Option<Role>) -> Vec<Role> {
        let signs_in =
            self.path.has_any(&["sign in", "log in", "passwordless", "otp"]) && !self.path.has("verify");
        if self.fields.iter().any(|(name, _)| names_refresh_token(name)) && !self.path.has_any(ENDS_SESSION) {
            vec![Role::Refresh]
        } else if named == Some(Role::Confirm)
            && signs_in
            && self.count(&[Asks::Email]) > 0
            && !self.needs_secret()
        {
            // One call mails the code, and then takes it.
            vec![Role::MagicLink]
        } else if named.is_some() || is_guarded(self.operation) || self.path.has_any(OTHER_USES) {
            Vec::new()
        } else if self.count(&[Asks::Password]) > 0 {
            self.roles_with_password()
        } else {
            Vec::from_iter(self.role_without_password())
        }
    }

    fn roles_with_password(&self) -> Vec<Role> {
        // Where a spec says nothing of security, a call that stores somebody else's login looks the same.
        let is_open =
            self.operation.security.is_some() || gives_credential(self.operation) || self.fields.len() <= 4;
        let names_host =
            self.fields.iter().any(|(name, _)| Words::of(name).has_any(&["host", "url", "port", "server"]));
        let has_login = self.count(LOGINS) > 0 || self.required.len() == 2;
        if !is_open || names_host || !has_login {
            Vec::new()
        } else if self.count(&[Asks::Password]) == 1
            && self.required.len() <= 2
            && !self.operation.answers_created()
        {
            vec![Role::SignUp, Role::SignIn]
        } else {
            vec![Role::SignUp]
        }
    }

    /// An open call that takes an address and no password, or the code that was then mailed.
    fn role_by_mail(&self) -> Option<Role> {
        let Operation { method, summary, .. } = self.operation;
        if method != "POST"
            || is_guarded(self.operation)
            || self.path.has_any(OTHER_USES)
            || self.count(&[Asks::Password]) > 0
        {
            return None;
        }
        let (is_on_entry, takes_address) = (self.path.has_any(SIGN_IN), self.count(&[Asks::Email]) > 0);
        let makes_account = pattern!(
            r"^(create|open|register|request|get)s? (an? |your )?(\w+ )?(account|api key)\b|^sign.?up\b"
        );
        if self.needs_secret() {
            is_on_entry.then_some(Role::Confirm)
        } else if takes_address && makes_account.is_match(summary) {
            Some(Role::SignUp)
        } else {
            let is_for_more = self.path.has_any(&["password", "resend", "recover", "lookup", "exists"]);
            (takes_address && is_on_entry && self.required.len() <= 1 && !is_for_more)
                .then_some(Role::MagicLink)
        }
    }

    fn role_without_password(&self) -> Option<Role> {
        self.operation.security.as_ref()?;
        let is_for_tokens = self.path.has_any(&["oauth", "oauth2", "device", "token"]);
        if gives_credential(self.operation) && !self.needs_secret() && !is_for_tokens {
            return Some(Role::InstantKey);
        }
        let takes_only_text = self.fields.iter().all(|(_, shape)| shape.kind() == Some(Kind::String));
        let takes_more = self.required.len() > self.count(LOGINS) && self.fields.len() <= 3;
        (takes_only_text && takes_more && !self.operation.answers_created()).then_some(Role::Confirm)
    }
}

fn adds_user(operation: &Operation) -> bool {
    operation.method == "POST"
        && !is_guarded(operation)
        && !operation.path.contains('{')
        && !Words::of(&operation.path).has_any(OTHER_USES)
        && last_words(operation).is_any(&["user"])
        && Body::of(operation).count(LOGINS) > 0
}

/// An open `PUT /users/{name}` with a password. The drive's name is random, so it replaces nobody.
fn puts_own_user(operation: &Operation) -> bool {
    let takes_name = path_variables(&operation.path).pop().is_some_and(takes_own_name);
    matches!(operation.method.as_str(), "PUT" | "POST")
        && takes_name
        && pattern!(r"/(user|account)s?/[^/]*\{[^/]+\}/?$").is_match(&operation.path)
        && !is_guarded(operation)
        && !Words::of(&operation.path).has_any(OTHER_USES)
        && Body::of(operation).count(&[Asks::Password]) > 0
}

fn confirms_by_path(operation: &Operation) -> bool {
    let path = Words::of(&operation.path);
    path.has_any(&["verify", "confirm", "activate", "activation", "verification"])
        && path.has_any(&["email", "account", "user", "auth", "sign up", "registration", "token"])
        && !path.has_any(OTHER_USES)
        && !is_guarded(operation)
        && operation.method != "DELETE"
}

fn may_give_key(operation: &Operation) -> bool {
    if operation.method != "POST" && !(operation.method == "PUT" && only_adds(operation)) {
        return false;
    }
    let about = Words::of(&format!("{} {}", operation.path, operation.summary));
    let names_key = about.has_any(KEYS) || about.has("secret");
    let is_other = about.has_any(OTHER_KEYS) || about.has_any(ENDS_SESSION) || about.has_any(OTHER_USES);
    !is_other && (names_key || gives_credential(operation))
}

/// Many products keep their keys below a team or a workspace.
fn of_tenants_keys(operation: &Operation) -> Option<Role> {
    let variables = path_variables(&operation.path);
    let tenant = noun_in_path(&operation.path, variables.first()?).filter(|noun| is_tenant(noun));
    let below = operation.path.split_once("}/")?.1;
    let is_keys =
        Words::of(below.split('/').next()?).is_any(&["api key", "api token", "access token", "token"]);
    match (operation.method.as_str(), variables.len(), below.trim_end_matches('/').matches('/').count()) {
        _ if tenant.is_none() || !is_keys => None,
        ("POST", 1, 0) => Some(Role::MakeKey),
        ("GET", 1, 0) => Some(Role::ListKeys),
        ("DELETE", 2, 1) => Some(Role::RevokeKey),
        _ => None,
    }
}

/// Whether its answer is said to hold a key or a token.
pub(crate) fn gives_credential(operation: &Operation) -> bool {
    let holds = |shape: &Shape| shape.property_names().into_iter().any(names_credential);
    operation.success_schema().is_some_and(|schema| {
        let shape = schema.shape();
        holds(&shape) || shape.properties().any(|(_, inner)| holds(&inner))
    })
}

/// What a field of a body asks for, by its name or else by its format.
pub(crate) fn asks(name: &str, shape: &Shape) -> Asks {
    match (Asks::of(name), shape.text("format")) {
        (Asks::Other | Asks::Name | Asks::Username, Some("email" | "idn-email")) => Asks::Email,
        (Asks::Other, Some("password")) => Asks::Password,
        (asks, _) => asks,
    }
}

/// The kind of thing whose id a field takes, as `team` for `teamId`, unless that is the account itself or a key.
pub(crate) fn referred_noun(field: &str) -> Option<String> {
    let mut stems = words::stems(field);
    stems.pop_if(|last| ID_WORDS.contains(&last.as_str()) || last == "slug")?;
    let is_own = |last: &String| ["user", "account", "key", "token", "client"].contains(&last.as_str());
    stems.last().is_some_and(|last| !is_own(last)).then(|| stems.join(" "))
}

pub(crate) fn is_guarded(operation: &Operation) -> bool {
    operation.security.as_ref().is_some_and(|ways| !ways.is_empty() && !ways.iter().any(Vec::is_empty))
}

fn last_words(operation: &Operation) -> Words {
    Words::of(last_segment(&operation.path))
}

pub(crate) fn is_always_open(operation: &Operation) -> bool {
    let last = last_words(operation);
    last.has_any(ALWAYS_OPEN)
        || last.has_any(ABOUT_SERVER)
        || last.is_any(&["api"])
        || last.as_slice().is_empty()
        || last.as_slice().iter().any(|word| word.ends_with("heartbeat"))
}

pub(crate) fn is_about_caller(operation: &Operation) -> bool {
    let last = last_words(operation).as_slice().concat();
    ["me", "user", "account", "whoami", "profile", "self", "viewer", "currentuser", "identity"]
        .contains(&last.as_str())
}

pub(crate) fn is_admin_scope(scope: &str) -> bool {
    Words::of(scope).has_any(&["admin", "sudo"])
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::formats::openapi::Spec;
    use crate::lexicon::labelled::{operation, sort};

    fn post(fields: Value, status: &str, gives: Value) -> Value {
        let required: Vec<_> = fields.as_object().unwrap().keys().collect();
        let content = |schema: Value| json!({"content": {"application/json": {"schema": schema}}});
        json!({"post": {"security": [], "requestBody": content(json!({"required": required, "properties": fields})),
            "responses": {status: content(json!({"properties": gives}))}}})
    }

    fn paths_with(role: Role, paths: &Value) -> Vec<String> {
        let document = json!({"openapi": "3.1.0", "paths": paths});
        let spec = Spec::new("https://a.test/".parse().unwrap(), document).unwrap();
        ranked(spec.operations()).remove(&role).unwrap_or_default().into_iter().map(|it| it.path).collect()
    }

    #[test]
    fn shapes_tell_the_calls_of_another_language_apart() {
        let login = json!({"correo": {"format": "email"}, "clave": {"format": "password"}});
        let paths = json!({
            "/entrar": post(login.clone(), "200", json!({})),
            "/alta": post(login, "201", json!({})),
            "/validar-correo": post(json!({"codigo": {"type": "string"}}), "200", json!({})),
        });
        assert_eq!(paths_with(Role::SignUp, &paths), ["/alta", "/entrar"]);
        assert_eq!(paths_with(Role::SignIn, &paths), ["/entrar"]);
        assert_eq!(paths_with(Role::Confirm, &paths), ["/validar-correo"]);
    }

    #[test]
    fn an_administrators_create_user_comes_after_the_open_sign_up() {
        let login = json!({"email": {}, "password": {}});
        let mut by_admin = post(login.clone(), "201", json!({}));
        by_admin["post"]["security"] = json!([{"key": []}]);
        let paths =
            json!({"/users": by_admin, "/api/client/v2/auth/register": post(login, "200", json!({}))});
        assert_eq!(paths_with(Role::SignUp, &paths), ["/api/client/v2/auth/register", "/users"]);
    }

    #[test]
    fn an_open_call_that_gives_a_key_is_a_way_in_but_one_that_trades_a_token_is_not() {
        let paths = json!({
            "/sandboxes": post(json!({}), "201", json!({"api_key": {}})),
            "/renew": post(json!({"refreshToken": {}}), "200", json!({"accessToken": {}})),
            "/feedback": post(json!({}), "201", json!({"id": {}})),
        });
        assert_eq!(paths_with(Role::InstantKey, &paths), ["/sandboxes"]);
        assert_eq!(paths_with(Role::Refresh, &paths), ["/renew"]);
    }

    #[test]
    fn beside_guarded_calls_silent_ones_are_open_and_may_lead_in_by_mail() {
        let silent = |fields: Value, summary: &str| {
            let mut item = post(fields, "200", json!({}));
            item["post"].as_object_mut().unwrap().remove("security");
            item["post"]["summary"] = summary.into();
            item
        };
        let mut paths = json!({
            "/auth/begin": silent(json!({"email": {}}), ""),
            "/auth/end": silent(json!({"code": {}}), ""),
            "/auth/recover": silent(json!({"email": {}}), ""),
            "/makers": silent(json!({"email": {}}), "Open a maker account"),
            "/newsletter": silent(json!({"email": {}}), "Get the news"),
        });
        let roles = [Role::MagicLink, Role::Confirm, Role::SignUp];
        assert!(roles.iter().all(|role| paths_with(*role, &paths).is_empty()));
        paths["/jars"] = json!({"get": {"security": [{"key": []}]}});
        assert_eq!(roles.map(|role| paths_with(role, &paths)), [["/auth/begin"], ["/auth/end"], ["/makers"]]);
    }

    #[test]
    fn a_field_refers_to_a_kind_of_thing() {
        assert_eq!(referred_noun("workspaceId").unwrap(), "workspace");
        assert!(["id", "user_id", "key_id", "team"].into_iter().all(|name| referred_noun(name).is_none()));
    }

    #[test]
    fn each_guess_sorts_its_examples() {
        sort("is_admin_scope", is_admin_scope, &["write:admin", "sudo"], &["read:user"]);
        sort(
            "is_about_caller",
            |it| is_about_caller(&operation(it)),
            &["GET /v1/me", "GET /who-am-i", "GET /users/me/"],
            &["GET /users", "GET /media"],
        );
        sort(
            "is_always_open",
            |it| is_always_open(&operation(it)),
            &["GET /healthz", "GET /v1/plans"],
            &["GET /orders"],
        );
    }
}
