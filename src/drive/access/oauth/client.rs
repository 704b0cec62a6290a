//! How the drive is known to an authorization server: by its published document, or by registering.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::Method;
use serde_json::json;
use url::Url;

use super::AuthServer;
use crate::drive::access::attempt::{Attempt, check_terms, fault, stuck};
use crate::formats::oauth::{BACKCHANNEL_GRANT, web_url};
use crate::trace::{Cause, Consent, Halt, Purpose, SecretKind, Stop, Thing};
use crate::wire::identity::client;
use crate::wire::ledger::Removal;
use crate::wire::{Call, Credential, Effect, Placement, Reach};

#[derive(Clone)]
pub(in crate::drive::access) struct Client {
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

impl<'a> Attempt<'a> {
    pub(in crate::drive::access) fn server(&self) -> Result<&'a AuthServer, Halt> {
        self.entrance.server.as_ref().ok_or_else(|| stuck("The drive found no authorization server."))
    }

    /// A client for `grant`. One that has to be set up by an account holder is out of an agent's reach.
    pub(super) async fn client(&mut self, grant: &str) -> Result<Client, Halt> {
        let (metadata, gate) = (&self.server()?.metadata, &self.session.gate);
        let needs_secret = grant == "client_credentials" || grant == BACKCHANNEL_GRANT;
        let takes_document = metadata.offers_client_documents() && !needs_secret;
        let published = gate.signer().agent.as_ref().filter(|_| takes_document);
        let registration = metadata.endpoint("registration");
        if takes_document || registration.is_some() {
            gate.require(Consent::Signup)?;
            check_terms(self.session)?;
        }
        match (published, registration) {
            (Some(origin), _) => Ok(Client { id: client::id(origin), secret: None, uses_basic: false }),
            (None, Some(endpoint)) => self.register(endpoint, grant, needs_secret).await,
            (None, None) if takes_document => {
                let stop = Stop::new(
                    Cause::NotMet,
                    "The server knows clients by a published document, and the drive has published none.",
                );
                Err(stop
                    .with_remedy("Host what `roadtest keys publish` writes, and pass --signature-agent.")
                    .into())
            }
            (None, None) => Err(Halt::NeedsAccount),
        }
    }

    async fn register(&mut self, endpoint: Url, grant: &str, needs_secret: bool) -> Result<Client, Halt> {
        let (server, gate) = (self.server()?, &self.session.gate);
        let methods = server.metadata.supported("token_endpoint_auth_methods");
        let wished = ["none", "client_secret_post"].into_iter().skip(needs_secret.into());
        let method =
            wished.into_iter().find(|method| methods.contains(method)).unwrap_or("client_secret_basic");
        let mut request = client::metadata(&[grant]);
        request["token_endpoint_auth_method"] = method.into();
        if grant == "authorization_code" && server.metadata.offers_grant("refresh_token") {
            request["grant_types"] = json!([grant, "refresh_token"]);
        }
        if grant == BACKCHANNEL_GRANT {
            request["backchannel_token_delivery_mode"] = "poll".into();
        } else if let Some(scope) = &server.scope {
            request["scope"] = json!(scope);
        }

        let entry = gate.intend(Thing::Client, "OAuth client")?;
        let call = Call::new(Method::POST, endpoint, Purpose::RegisterClient, Effect::Make(entry));
        let answer = self.send(call.json(&request).reach(Reach::Linked)).await?;
        let Some((made, id)) = answer
            .json()
            .and_then(|made| Some((made, made["client_id"].as_str()?)))
            .filter(|_| answer.succeeded())
        else {
            gate.ledger().not_made(entry)?;
            let is_open_to_it = grant == "authorization_code" && !answer.refuses_credential();
            return Err(if is_open_to_it {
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
            Removal::of(
                &Call::new(Method::DELETE, url, Purpose::Revoke, Effect::Remove(entry))
                    .credential(&credential),
            )
        });
        gate.ledger().made(entry, vec![id.to_owned()], removal)?;
        let secret = made["client_secret"].as_str().map(str::to_owned);
        secret.iter().for_each(|secret| gate.secrets().learn(secret, SecretKind::Token));
        let uses_basic =
            made["token_endpoint_auth_method"].as_str().unwrap_or(method) == "client_secret_basic";
        Ok(Client { id: id.to_owned(), secret, uses_basic })
    }
}
