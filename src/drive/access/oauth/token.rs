//! Asking for tokens, proving them, and knowing how each is revoked.

use super::client::Client;
use crate::drive::access::attempt::{Attempt, fault, stuck};
use crate::drive::access::entrance::Pass;
use crate::trace::{Exchange, Halt, Purpose, SecretKind, Thing};
use crate::wire::Placement;
use crate::wire::ledger::Removal;

/// The `error` of an OAuth answer.
pub(super) fn error_of(answer: &Exchange) -> &str {
    answer.json().and_then(|json| json["error"].as_str()).unwrap_or_default()
}

impl Attempt<'_> {
    pub(in crate::drive::access) async fn use_client_credentials(&mut self) -> Result<(), Halt> {
        let client = self.client("client_credentials").await?;
        let pass = self.token_for_client(&client).await?;
        self.hold(pass);
        Ok(())
    }

    /// The same grant for a client that the auditor has set up.
    pub(in crate::drive::access) async fn exchange_client_secret(
        &mut self,
        id: &str,
        secret: &str,
    ) -> Result<Pass, Halt> {
        let uses_basic =
            !self.server()?.metadata.supported("token_endpoint_auth_methods").contains(&"client_secret_post");
        self.token_for_client(&Client { id: id.to_owned(), secret: Some(secret.to_owned()), uses_basic })
            .await
    }

    async fn token_for_client(&mut self, client: &Client) -> Result<Pass, Halt> {
        let scope: Vec<_> = self.server()?.scope.iter().map(|scope| ("scope", scope.as_str())).collect();
        let answer = self.request_token(Some(client), "client_credentials", &scope).await?;
        if matches!(error_of(&answer), "unauthorized_client" | "invalid_client" | "unsupported_grant_type") {
            return Err(Halt::NeedsAccount);
        }
        self.take_grant(Some(client), &answer).await
    }

    pub(in crate::drive::access) async fn request_token(
        &mut self,
        client: Option<&Client>,
        grant: &str,
        fields: &[(&str, &str)],
    ) -> Result<Exchange, Halt> {
        let server = self.server()?;
        let endpoint = server
            .metadata
            .endpoint("token")
            .ok_or_else(|| fault(server.seq, "the server names no token endpoint"))?;
        let mut fields = [&[("grant_type", grant)], fields].concat();
        fields.extend(server.resource.iter().map(|resource| ("resource", resource.as_str())));
        self.send(Client::post(client, endpoint, Purpose::Token { grant: grant.to_owned() }, &fields)).await
    }

    /// Proves the token in `answer`, and enters it in the ledger with its revocation.
    pub(super) async fn take_grant(
        &mut self,
        client: Option<&Client>,
        answer: &Exchange,
    ) -> Result<Pass, Halt> {
        let text = |name| answer.json().and_then(|json| json[name].as_str());
        let token = text("access_token").ok_or_else(|| match error_of(answer) {
            "" => fault(answer.seq, "the token endpoint gave no token"),
            error => stuck(format!("The token endpoint answered {error}.")),
        })?;
        let gate = &self.session.gate;
        let endpoint =
            self.entrance.server.as_ref().and_then(|server| server.metadata.endpoint("revocation"));
        let revocation = |token, hint| {
            // Some servers want the field even from a client that has no secret.
            let empty = client.filter(|client| client.secret.is_none()).map(|_| ("client_secret", ""));
            let fields: Vec<_> =
                [("token", token), ("token_type_hint", hint)].into_iter().chain(empty).collect();
            Some(Removal::of(&Client::post(client, endpoint.clone()?, Purpose::Revoke, &fields)))
        };
        if let Some(refresh) = text("refresh_token") {
            let entry = gate.intend(Thing::Grant, "refresh token")?;
            gate.ledger().made(entry, Vec::new(), revocation(refresh, "refresh_token"))?;
        }
        let entry = gate.intend(Thing::Grant, "access token")?;
        gate.ledger().made(entry, Vec::new(), revocation(token, "access_token"))?;
        Ok(Pass { entry: Some(entry), ..self.prove_bearer(token, answer).await? })
    }

    /// Tries a token first on whatever led to its server.
    pub(in crate::drive::access) async fn prove_bearer(
        &mut self,
        token: &str,
        issued: &Exchange,
    ) -> Result<Pass, Halt> {
        self.session.gate.secrets().learn(token, SecretKind::Token);
        let guards_mcp = self.entrance.server.as_ref().is_some_and(|server| server.guards_mcp);
        let mut doors = self.entrance.doors.clone();
        doors.sort_by_key(|door| {
            door.is_mcp() != (guards_mcp && self.record.way == crate::trace::Way::AuthorizationCode)
        });
        let credential = self.credential(&self.entrance.name("token"), token, Placement::bearer());
        self.prove(&[credential], &doors).await?.ok_or_else(|| self.unproved(issued))
    }
}
