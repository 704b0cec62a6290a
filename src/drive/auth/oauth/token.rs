//! Asking for tokens, proving them, and knowing how each is renewed and revoked.

use super::client::{self, Client};
use crate::drive::Session;
use crate::drive::act::account::enter_token;
use crate::drive::auth::halt::{fault, stuck};
use crate::drive::auth::{Account, Proved, proof};
use crate::trace::{Exchange, Halt, Purpose, SecretKind, Thing, Way};
use crate::wire::ledger::StoredCall;
use crate::wire::{Call, Effect, Placement, Renewal};

const CLIENT_CREDENTIALS: &str = "client_credentials";

/// The `error` of an OAuth answer.
pub(super) fn error_of(answer: &Exchange) -> &str {
    answer.json().and_then(|json| json["error"].as_str()).unwrap_or_default()
}

pub(crate) async fn use_client_credentials(session: &Session, account: &mut Account) -> Result<(), Halt> {
    let client = client::obtain(session, account, CLIENT_CREDENTIALS).await?;
    token_for_client(session, account, &client).await
}

/// The same grant for a client that the auditor has set up.
pub(crate) async fn use_given_client(
    session: &Session,
    account: &mut Account,
    id: &str,
    secret: &str,
) -> Result<(), Halt> {
    let takes_form = super::server(session)?
        .metadata
        .supported("token_endpoint_auth_methods")
        .contains(&"client_secret_post");
    let client = Client { id: id.to_owned(), secret: Some(secret.to_owned()), uses_basic: !takes_form };
    token_for_client(session, account, &client).await
}

async fn token_for_client(session: &Session, account: &mut Account, client: &Client) -> Result<(), Halt> {
    let scope = super::server(session)?.scope.clone();
    let fields: Vec<_> = scope.iter().map(|scope| ("scope", scope.as_str())).collect();
    let mut call = request(session, Some(client), CLIENT_CREDENTIALS, &fields)?;
    if account.is_given() {
        call = call.effect(Effect::Read);
    }
    let answer = account.send(session, call.clone()).await?;
    if matches!(error_of(&answer), "unauthorized_client" | "invalid_client" | "unsupported_grant_type") {
        return Err(Halt::NeedsAccount);
    }
    if !account.is_given() {
        return take_grant(session, account, Some(client), &answer, Some(&call)).await;
    }
    // Revoking a token of the auditor's client could end others of theirs, so it is left to run out.
    let mut proved = prove_bearer(session, account, access_token(&answer)?, &answer).await?;
    proved.renew_by(Renewal::by(&call, None).never_stored());
    account.hold(proved);
    Ok(())
}

/// A call to the token endpoint.
pub(super) fn request(
    session: &Session,
    client: Option<&Client>,
    grant: &str,
    fields: &[(&str, &str)],
) -> Result<Call, Halt> {
    let server = super::server(session)?;
    let endpoint = server
        .metadata
        .endpoint("token")
        .ok_or_else(|| fault(server.seq, "the server names no token endpoint"))?;
    let mut fields = [&[("grant_type", grant)], fields].concat();
    fields.extend(server.resource.iter().map(|resource| ("resource", resource.as_str())));
    Ok(Client::post(client, endpoint, Purpose::Token { grant: grant.to_owned() }, &fields))
}

fn access_token(answer: &Exchange) -> Result<&str, Halt> {
    answer.json().and_then(|json| json["access_token"].as_str()).ok_or_else(|| match error_of(answer) {
        "" => fault(answer.seq, "the token endpoint gave no token"),
        error => stuck(format!("The token endpoint answered {error}.")),
    })
}

/// Enters the tokens of `answer` in the ledger, and holds the one that works. `again` would give another.
pub(super) async fn take_grant(
    session: &Session,
    account: &mut Account,
    client: Option<&Client>,
    answer: &Exchange,
    again: Option<&Call>,
) -> Result<(), Halt> {
    let (gate, token) = (&session.gate, access_token(answer)?);
    let endpoint = session.survey().server.as_ref().and_then(|server| server.metadata.endpoint("revocation"));
    let revocation = |token, hint| {
        let mut fields = vec![("token", token), ("token_type_hint", hint)];
        // Some servers want the field even from a client that has no secret.
        if client.is_some_and(|client| client.secret.is_none()) {
            fields.push(("client_secret", ""));
        }
        Some(StoredCall::of(&Client::post(client, endpoint.clone()?, Purpose::Revoke, &fields)))
    };
    let mut renewal = again.map(|call| Renewal::by(call, None));
    if let Some(refresh) = answer.json().and_then(|json| json["refresh_token"].as_str()) {
        let entry = enter_token(gate, Thing::Grant, "refresh token", revocation(refresh, "refresh_token"))?;
        account.keys.push((entry, None));
        let call = request(session, client, "refresh_token", &[("refresh_token", refresh)]).ok();
        renewal = renewal.or(call.map(|call| Renewal::by(&call, Some(refresh.to_owned()))));
    }
    let entry = enter_token(gate, Thing::Grant, "access token", revocation(token, "access_token"))?;
    let mut proved = Proved { entry: Some(entry), ..prove_bearer(session, account, token, answer).await? };
    if let Some(renewal) = renewal {
        proved.renew_by(renewal);
    }
    account.hold(proved);
    Ok(())
}

/// Tries a token first on whatever led to its server.
pub(super) async fn prove_bearer(
    session: &Session,
    account: &Account,
    token: &str,
    issued: &Exchange,
) -> Result<Proved, Halt> {
    session.gate.secrets().learn(token, SecretKind::Token);
    let survey = session.survey();
    let is_for_mcp = account.record.way == Way::AuthorizationCode
        && survey.server.as_ref().is_some_and(|it| it.guards_mcp);
    let mut reads = survey.guarded.clone();
    reads.sort_by_key(|read| read.is_mcp() != is_for_mcp);
    let credential = proof::credential(session, "token", token, Placement::bearer());
    proof::prove_on(session, &[credential], &reads).await?.ok_or_else(|| proof::unproved(session, issued))
}
