//! The claim by which a person takes over an agent's account. The drive's own account plays the person.

use serde_json::Value;

use crate::drive::access::attempt::{Attempt, stuck};
use crate::drive::access::oauth::Waiting;
use crate::drive::access::pages::Goal;
use crate::formats::agent_auth::{AgentAuth, CLAIM_GRANT, Dialect, Registration, ceremony};
use crate::formats::data::walk;
use crate::formats::mail::{codes_in, tokens_in};
use crate::formats::oauth::web_url;
use crate::formats::words::Words;
use crate::trace::{Claim, Consent, Exchange, Halt, Kind, Purpose, SecretKind};
use crate::wire::{Call, Effect, Reach};

const ACTS: Effect = Effect::Needs(Consent::Signup);

impl Attempt<'_> {
    /// Opens the claim link in a sign-up's answer, if it has one, and claims nothing.
    pub(super) async fn follow_claim_link(&mut self, offered: &Exchange) -> Result<(), Halt> {
        let mut members =
            offered.json().into_iter().flat_map(walk).filter(|(pointer, _)| Words::of(pointer).has("claim"));
        let Some(link) = members.find_map(|(_, value)| web_url(value)) else { return Ok(()) };
        let gate = &self.session.gate;
        tokens_in(&link).iter().for_each(|token| gate.secrets().learn(token, SecretKind::Token));
        match gate.send(Call::get(link, Purpose::Claim).reach(Reach::Linked)).await {
            Ok(page) => drop(gate.record(Kind::Claim(Claim {
                offered: offered.seq,
                answer: page.seq,
                finished: None,
            }))),
            Err(stop) => self.session.skip(&["IN-09"], stop),
        }
        Ok(())
    }

    pub(super) async fn hold_claim_ceremony(
        &mut self,
        offer: &AgentAuth,
        registration: &Registration,
        offered: &Exchange,
    ) -> Result<(), Halt> {
        let Some((endpoint, token)) = offer.claim.as_ref().zip(registration.claim_token.as_deref()) else {
            return self.follow_claim_link(offered).await;
        };
        self.act_for_member();
        self.record.with_account &= !self.is_in();
        self.ready_inbox().await?;
        let started = match self.is_in() {
            true => {
                self.post(
                    endpoint,
                    &registration.dialect.claim_request(token, &self.persona.email),
                    Purpose::Claim,
                    ACTS,
                )
                .await?
            }
            false => offered.clone(),
        };
        let finished = match started.json().filter(|_| started.worked()) {
            Some(json) => self.finish_claim(offer, registration.dialect, token, ceremony(json)).await,
            None => Err(stuck("The claim could not be started.")),
        };
        let claim = Claim {
            offered: offered.seq,
            answer: started.seq,
            finished: finished.as_ref().ok().map(|answer| answer.seq),
        };
        self.session.gate.record(Kind::Claim(claim));
        let finished = finished?;
        let renewed = self.read_registration(offer, finished.json().unwrap_or(&Value::Null));
        self.use_registration(&renewed, &finished).await
    }

    async fn finish_claim(
        &mut self,
        offer: &AgentAuth,
        dialect: Dialect,
        token: &str,
        ceremony: Option<&Value>,
    ) -> Result<Exchange, Halt> {
        if dialect == Dialect::Assertion {
            let waiting = Waiting::read(self.session, ceremony.unwrap_or(&Value::Null));
            self.approve_on_page(&waiting).await?;
            return self.poll(None, CLAIM_GRANT, ("claim_token", token), &waiting, false).await;
        }
        let (mut codes, mut link) =
            (Vec::new(), ceremony.and_then(|ceremony| web_url(&ceremony["verification_uri"])));
        if link.is_none() {
            let mail = self.mail(self.session.mail_patience()).await?;
            (codes, link) = (mail.codes, mail.links.into_iter().next());
        }
        if let Some(link) = link.filter(|_| codes.is_empty()) {
            tokens_in(&link)
                .iter()
                .for_each(|token| self.session.gate.secrets().learn(token, SecretKind::Token));
            codes = codes_in(&self.visit(&link, &Goal::approve(Purpose::Claim, None)).await?.page.text);
        }
        let code = codes.first().ok_or_else(|| stuck("The claim page shows no code."))?;
        self.session.gate.secrets().learn(code, SecretKind::Token);
        let complete = offer
            .claim
            .as_ref()
            .and_then(|start| format!("{}/complete", start.as_str().trim_end_matches('/')).parse().ok());
        let complete = complete.ok_or_else(|| stuck("The claim endpoint is not a URL."))?;
        let answer = self.post(&complete, &dialect.completion(token, code), Purpose::Claim, ACTS).await?;
        if answer.worked() { Ok(answer) } else { Err(crate::drive::access::request::refused(&answer)) }
    }
}
