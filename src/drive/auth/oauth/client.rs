//! How the drive is known to an authorization server: by its published document, or by registering.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::Method;
use serde_json::json;
use url::Url;

use crate::drive::Session;
use crate::drive::act::account::{Evidence, Pending, check_terms, describe};
use crate::drive::auth::Account;
use crate::drive::auth::halt::{conclusive, fault};
use crate::formats::auth::oauth::{BACKCHANNEL_GRANT, web_url};
use crate::trace::{Cause, Consent, Halt, Purpose, SecretKind, Stop};
use crate::wire::identity::client;
use crate::wire::ledger::StoredCall;
use crate::wire::{Call, Credential, Effect, Placement, Reach};

#[derive(Clone)]
pub(super) struct Client {
    pub id: String,
    pub secret: Option<String>,
    /// The secret goes in the `Authorization` header, not in the form.
    pub uses_basic: bool,
}

impl Client {
    /// A form post to one of the server's endpoints, as this client.
    pub fn post(client: Option<&Self>, url: Url, purpose: Purpose, fields: &[(&str, &str)]) -> Call {
        let mut call =
            Call::new(Method::POST, url, purpose, Effect::Needs(Consent::Signup)).accept("application/json");
        let mut fields = fields.to_vec();
        if let Some(Self { id, secret, uses_basic }) = client {
            fields.push(("client_id", id));
            match secret {
                Some(secret) if *uses_basic => {
                    let [id, secret] = [id, secret].map(|part| {
                        url::form_urlencoded::byte_serialize(part.as_bytes()).collect::<String>()
                    });
                    let encoded = STANDARD.encode(format!("{id}:{secret}"));
                    let placement =
                        Placement::Header { name: "authorization".into(), prefix: "Basic ".into() };
                    let credential = Credential::new("oauth-client", encoded, placement, &call.url);
                    call = call.credential(&credential);
                }
                Some(secret) => fields.push(("client_secret", secret)),
                None => {}
            }
        }
        call.form(fields).reach(Reach::Linked)
    }
}

/// A client for `grant`. One that has to be set up by an account holder is out of an agent's reach.
pub(super) async fn obtain(session: &Session, account: &mut Account, grant: &str) -> Result<Client, Halt> {
    let metadata = &super::server(session)?.metadata;
    let takes_document = metadata.offers_client_documents() && !needs_secret(grant);
    let can_register = metadata.endpoint("registration").is_some();
    if !takes_document && !can_register {
        return Err(Halt::NeedsAccount);
    }
    check_terms(session)?;
    match &session.gate.signer().agent {
        // A document's address must be HTTPS, so a server that offers both may rightly refuse any other.
        Some(origin) if takes_document && (origin.scheme() == "https" || !can_register) => {
            Ok(Client { id: client::id(origin), secret: None, uses_basic: false })
        }
        _ if can_register => register(session, account, grant).await,
        _ => {
            let reason =
                "The server knows clients by a published document, and the drive has published none.";
            let remedy = "Host what `roadtest keys publish` writes, and pass --signature-agent.";
            Err(Stop::new(Cause::NotMet, reason).with_remedy(remedy).into())
        }
    }
}

fn needs_secret(grant: &str) -> bool {
    grant == "client_credentials" || grant == BACKCHANNEL_GRANT
}

pub(super) async fn register(session: &Session, account: &mut Account, grant: &str) -> Result<Client, Halt> {
    let (server, gate) = (super::server(session)?, &session.gate);
    let endpoint = server.metadata.endpoint("registration").ok_or(Halt::NeedsAccount)?;
    let methods = server.metadata.supported("token_endpoint_auth_methods");
    let mut wished = ["none", "client_secret_post"].into_iter().skip(needs_secret(grant).into());
    let method = wished.find(|method| methods.contains(method)).unwrap_or("client_secret_basic");
    let mut request = client::metadata(&[grant]);
    request["token_endpoint_auth_method"] = method.into();
    if grant == "authorization_code" && server.metadata.offers_grant("refresh_token") {
        request["grant_types"] = json!([grant, "refresh_token"]);
    }
    if grant == BACKCHANNEL_GRANT {
        request["backchannel_token_delivery_mode"] = "poll".into();
    } else if let Some(scope) = super::step_up::scope(session, server.scope.as_deref()) {
        request["scope"] = json!(scope);
    }

    let pending = Pending::client(session)?;
    let call = Call::new(Method::POST, endpoint, Purpose::RegisterClient, pending.effect());
    let answer = pending.sending(gate, gate.send(call.json(&request).reach(Reach::Linked))).await?;
    account.note_step(&answer);
    let made = answer.json().and_then(|made| Some((made, made["client_id"].as_str()?)));
    let entry = pending.settle(gate, &[Evidence::Registration(answer.clone())])?;
    let Some((entry, (made, id))) = entry.zip(made) else {
        conclusive(&answer)?;
        return Err(if grant == "authorization_code" && !answer.refuses_credential() {
            fault(answer.seq, "the server refuses to register a client")
        } else {
            Halt::NeedsAccount
        });
    };
    let management =
        web_url(&made["registration_client_uri"]).zip(made["registration_access_token"].as_str());
    let removal = management.map(|(url, token)| {
        let credential =
            Credential::new("client-registration", token, Placement::bearer(), &answer.request.url);
        StoredCall::of(
            &Call::new(Method::DELETE, url, Purpose::Revoke, pending.effect()).credential(&credential),
        )
    });
    describe(gate, entry, vec![id.to_owned()], removal)?;
    let secret = made["client_secret"].as_str().map(str::to_owned);
    secret.iter().for_each(|secret| gate.secrets().learn(secret, SecretKind::Token));
    let uses_basic = made["token_endpoint_auth_method"].as_str().unwrap_or(method) == "client_secret_basic";
    Ok(Client { id: id.to_owned(), secret, uses_basic })
}
