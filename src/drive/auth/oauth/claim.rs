//! The claim by which a person takes over an agent's account. The drive's own account plays the person.

use serde_json::Value;
use url::Url;

use super::agent_identity::{post, read_registration, use_registration};
use super::approval::Waiting;
use crate::drive::Session;
use crate::drive::auth::confirm;
use crate::drive::auth::halt::{refused, stuck};
use crate::drive::auth::pages::{Goal, Walk};
use crate::formats::auth::agent_auth::{AgentAuth, CLAIM_GRANT, Dialect, Registration, ceremony};
use crate::formats::auth::oauth::web_url;
use crate::formats::mail::{codes_in, tokens_in};
use crate::formats::text::data::walk;
use crate::lexicon::signs::names_claim;
use crate::trace::{Claim, Consent, Exchange, Halt, Kind, Purpose, SecretKind};
use crate::wire::{Call, Effect, Reach};

const ACTS: Effect = Effect::Needs(Consent::Signup);

/// The claim link in a sign-up's answer. Whoever has it can take the account, so it is a secret from now on.
pub(crate) fn learn_claim_link(session: &Session, offered: &Exchange) -> Option<Url> {
    let mut members = offered.json().into_iter().flat_map(walk).filter(|(pointer, _)| names_claim(pointer));
    let link = members.find_map(|(_, value)| web_url(value))?;
    tokens_in(&link).iter().for_each(|token| session.gate.secrets().learn(token, SecretKind::Token));
    Some(link)
}

/// Opens the claim link in a sign-up's answer, if it has one, and claims nothing.
pub(crate) async fn open_claim_link(session: &Session, offered: &Exchange) {
    let Some(link) = learn_claim_link(session, offered) else { return };
    let gate = &session.gate;
    match gate.send(Call::get(link, Purpose::Claim).reach(Reach::Linked)).await {
        Ok(page) => {
            gate.record(Kind::Claim(Claim { offered: offered.seq, answer: page.seq, finished: None }));
        }
        Err(stop) => session.skip(&["IN-09"], stop),
    }
}

pub(super) async fn hold_ceremony(
    walk: &mut Walk<'_>,
    offer: &AgentAuth,
    registration: &Registration,
    offered: &Exchange,
) -> Result<(), Halt> {
    let session = walk.session;
    let Some((endpoint, token)) = offer.claim.as_ref().zip(registration.claim_token.as_deref()) else {
        open_claim_link(session, offered).await;
        return Ok(());
    };
    walk.act_for_member();
    let account = &mut *walk.account;
    account.record.with_account &= !account.is_in();
    session.check_inbox(&account.persona).await?;
    let mut started = offered.clone();
    if account.is_in() {
        let request = registration.dialect.claim_request(token, &account.persona.email);
        started = account.send(session, post(endpoint, &request, Purpose::Claim, ACTS)).await?;
    }
    let finished = match started.json() {
        Some(json) if started.worked() => {
            finish(walk, offer, registration.dialect, token, ceremony(json)).await
        }
        _ => Err(stuck("The claim could not be started.")),
    };
    let claim = Claim {
        offered: offered.seq,
        answer: started.seq,
        finished: finished.as_ref().ok().map(|it| it.seq),
    };
    session.gate.record(Kind::Claim(claim));
    let finished = finished?;
    use_registration(session, walk.account, &read_registration(session, offer, &finished), &finished).await
}

async fn finish(
    walk: &mut Walk<'_>,
    offer: &AgentAuth,
    dialect: Dialect,
    token: &str,
    ceremony: Option<&Value>,
) -> Result<Exchange, Halt> {
    let session = walk.session;
    if dialect == Dialect::Assertion {
        let waiting = Waiting::read(session, ceremony.unwrap_or(&Value::Null));
        waiting.approve_on_page(walk).await?;
        let call = super::token::request(session, None, CLAIM_GRANT, &[("claim_token", token)])?;
        return waiting.poll(session, walk.account, &call, false).await;
    }
    let (mut codes, mut link) =
        (Vec::new(), ceremony.and_then(|ceremony| web_url(&ceremony["verification_uri"])));
    if link.is_none() {
        let mail = confirm::mail(session, walk.account, session.mail_patience()).await?;
        (codes, link) = (mail.codes, mail.links.into_iter().next());
    }
    if let Some(link) = link
        && codes.is_empty()
    {
        tokens_in(&link).iter().for_each(|token| session.gate.secrets().learn(token, SecretKind::Token));
        codes = codes_in(&walk.visit(&link, &Goal::approve(Purpose::Claim, None)).await?.page.text);
    }
    let code = codes.first().ok_or_else(|| stuck("The claim page shows no code."))?;
    session.gate.secrets().learn(code, SecretKind::Token);
    let complete = offer
        .claim
        .as_ref()
        .and_then(|start| format!("{}/complete", start.as_str().trim_end_matches('/')).parse().ok());
    let complete = complete.ok_or_else(|| stuck("The claim endpoint is not a URL."))?;
    let call = post(&complete, &dialect.completion(token, code), Purpose::Claim, ACTS);
    let answer = walk.account.send(session, call).await?;
    if answer.worked() { Ok(answer) } else { Err(refused(&answer)) }
}
