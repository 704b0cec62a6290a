//! Roles of operations, from their paths and fields.

use serde_json::{Map, Value, json};

use super::*;
use crate::formats::openapi::Spec;
use crate::lexicon::labelled::tally;

/// Reads `METHOD /path field field`, where the field `open` stands for `security: []`.
fn role(line: &str) -> Option<Role> {
    let [method, path, fields @ ..] = &line.split(' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
    let properties: Map<String, Value> =
        fields.iter().filter(|name| **name != "open").map(|name| (name.to_string(), json!({}))).collect();
    let mut operation =
        json!({"requestBody": {"content": {"application/json": {"schema": {"properties": properties}}}}});
    if fields.contains(&"open") {
        operation["security"] = json!([]);
    }
    let document = json!({"openapi": "3.1.0", "paths": {*path: {method.to_lowercase(): operation}}});
    Role::of(&Spec::new("https://a.test/".parse().unwrap(), document).unwrap().operations()[0])
}

#[test]
fn knows_each_role_under_several_names() {
    let cases: &[(Role, &[&str])] = &[
        (
            Role::SignUp,
            &[
                "POST /auth/register email password",
                "POST /v2/users login password",
                "POST /signup",
                "POST /auth email password password_confirmation",
            ],
        ),
        (Role::InstantKey, &["POST /v1/keys open", "POST /agents/register name", "POST /trial/api-key"]),
        (
            Role::SignIn,
            &["POST /sessions email password", "POST /oauth/token username password", "POST /login"],
        ),
        (Role::SignOut, &["POST /logout", "DELETE /auth/sign_out"]),
        (Role::MagicLink, &["POST /auth/magic-link email", "POST /login email"]),
        (Role::Confirm, &["POST /users/activate token", "POST /login/otp email code"]),
        (Role::RequestConfirmation, &["POST /auth/resend-confirmation email"]),
        (Role::MakeKey, &["POST /me/tokens name", "POST /apiKeys/create", "POST /users/{id}/api_keys"]),
        (
            Role::RevokeKey,
            &["DELETE /keys/{id}", "POST /api-keys/{id}/revoke", "POST /token/blacklist refresh"],
        ),
        (Role::DeleteSelf, &["DELETE /v1/users/me", "POST /account/close"]),
        (Role::DeleteUser, &["DELETE /users/{id}"]),
        (Role::Export, &["GET /me/export"]),
    ];
    let guesses =
        cases.iter().flat_map(|(wanted, lines)| lines.iter().map(|it| (Some(*wanted), role(it), it)));
    tally("Role::of", guesses);
}

#[test]
fn collections_and_other_peoples_things_have_no_role() {
    let lines = [
        "DELETE /users",
        "DELETE /api-keys",
        "DELETE /user/avatar",
        "DELETE /admin/users/{id}",
        "POST /accounts name currency",
        "POST /events/{id}/register email",
        "POST /projects/{id}/keys",
        "POST /user/ssh_keys",
        "POST /password/reset email",
        "GET /invoices/export",
    ];
    lines.iter().for_each(|line| assert_eq!(role(line), None, "{line}"));
}
