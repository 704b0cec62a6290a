//! Registering as an agent by auth.md.

use http::Method;
use serde_json::Value;
use url::Url;

use crate::drive::access::attempt::{Attempt, fault, stuck};
use crate::drive::access::request::refused;
use crate::formats::agent_auth::{AgentAuth, Registration};
use crate::formats::oauth::ASSERTION_GRANT;
use crate::trace::{Exchange, Halt, Purpose, SecretKind};
use crate::wire::{Call, Effect, Reach};

impl Attempt<'_> {
    pub(super) async fn register_agent(&mut self) -> Result<(), Halt> {
        let server = self.server()?;
        let offer = AgentAuth::read(&server.metadata)
            .ok_or_else(|| stuck("The server names no agent registration."))?;
        let entry = self.intend_account()?;
        let mut answer = self
            .post(&offer.register, &offer.anonymous_request(), Purpose::SignUp, Effect::Make(entry))
            .await?;
        if !answer.worked() && self.session.inbox().is_ok() {
            self.persona = self.entrance.member().unwrap_or(self.persona.clone());
            let request = offer.email_request(&self.persona.email);
            answer = self.post(&offer.register, &request, Purpose::SignUp, Effect::Make(entry)).await?;
        }
        let Some(registration) =
            answer.json().filter(|_| answer.worked()).map(|json| self.read_registration(&offer, json))
        else {
            self.session.gate.ledger().not_made(entry)?;
            return Err(if answer.text().contains("not_enabled") {
                Halt::NeedsAccount
            } else {
                refused(&answer)
            });
        };
        self.made_account(entry, answer.seq)?;

        let is_usable = registration.credential.is_some() || registration.assertion.is_some();
        if is_usable {
            self.use_registration(&registration, &answer).await?;
        }
        // Registering by address gives nothing until its person has confirmed.
        let claimed = self.hold_claim_ceremony(&offer, &registration, &answer).await;
        if let (true, Err(halt)) = (is_usable, &claimed) {
            self.session.skip(&["IN-09"], halt.clone().into_stop());
        }
        claimed.and(if self.is_in() { Ok(()) } else { Err(Halt::NeedsAccount) })
    }

    pub(super) fn read_registration(&self, offer: &AgentAuth, answer: &Value) -> Registration {
        let registration = offer.registration(answer);
        let secrets = [&registration.credential, &registration.assertion, &registration.claim_token];
        secrets
            .into_iter()
            .flatten()
            .for_each(|secret| self.session.gate.secrets().learn(secret, SecretKind::Token));
        registration
    }

    /// Proves the registration's credential, or the token that its assertion is exchanged for.
    pub(super) async fn use_registration(
        &mut self,
        registration: &Registration,
        answer: &Exchange,
    ) -> Result<(), Halt> {
        let pass = match (&registration.credential, &registration.assertion) {
            (Some(token), _) => self.prove_bearer(token, answer).await?,
            (None, Some(assertion)) => {
                let answer = self.request_token(None, ASSERTION_GRANT, &[("assertion", assertion)]).await?;
                let token = answer.json().and_then(|json| json["access_token"].as_str());
                let token = token.ok_or_else(|| {
                    fault(answer.seq, "the server does not exchange the assertion that it gave")
                })?;
                self.prove_bearer(token, &answer).await?
            }
            (None, None) => return Ok(()),
        };
        // A claim may end the tokens from before it.
        self.holding.passes.clear();
        self.hold(pass);
        Ok(())
    }

    pub(super) async fn post(
        &mut self,
        url: &Url,
        body: &Value,
        purpose: Purpose,
        effect: Effect,
    ) -> Result<Exchange, Halt> {
        self.send(Call::new(Method::POST, url.clone(), purpose, effect).json(body).reach(Reach::Linked)).await
    }
}
