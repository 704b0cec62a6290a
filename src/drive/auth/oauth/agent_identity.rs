//! Registering as an agent by auth.md.

use http::Method;
use serde_json::Value;
use url::Url;

use super::{claim, token};
use crate::drive::Session;
use crate::drive::act::account::{Evidence, Pending, is_unclear};
use crate::drive::auth::Account;
use crate::drive::auth::halt::{fault, refused, stuck};
use crate::drive::auth::pages::Walk;
use crate::formats::auth::agent_auth::{AgentAuth, Registration};
use crate::formats::auth::oauth::ASSERTION_GRANT;
use crate::trace::{Exchange, Halt, Purpose, SecretKind};
use crate::wire::{Call, Effect, Reach, Renewal};

pub(crate) async fn register_agent(walk: &mut Walk<'_>) -> Result<(), Halt> {
    let session = walk.session;
    let offer = AgentAuth::read(&super::server(session)?.metadata);
    let offer = offer.ok_or_else(|| stuck("The server names no agent registration."))?;
    let pending = Pending::account(session)?;
    let send = async |body: &Value| {
        let call = post(&offer.register, body, Purpose::SignUp, pending.effect());
        pending.sending(&session.gate, session.gate.send(call)).await
    };
    let mut answer = send(&offer.anonymous_request()).await?;
    walk.account.note_step(&answer);
    if !answer.worked() && !is_unclear(&answer) && session.inbox().is_ok() {
        if let Some(member) = Account::member(session) {
            walk.account.persona = member.persona;
        }
        answer = send(&offer.email_request(&walk.account.persona.email)).await?;
        walk.account.note_step(&answer);
    }
    walk.account.settle(session, pending, answer.seq, &[Evidence::Answer(answer.clone())])?;
    if !answer.worked() {
        return Err(if answer.text().contains("not_enabled") {
            Halt::NeedsAccount
        } else {
            refused(&answer)
        });
    }
    let registration = read_registration(session, &offer, &answer);

    use_registration(session, walk.account, &registration, &answer).await?;

    // Registering by address gives nothing until its person has confirmed.
    let was_in = walk.account.is_in();
    match claim::hold_ceremony(walk, &offer, &registration, &answer).await {
        Err(halt) if was_in => session.skip(&["IN-09"], halt.into_stop()),
        claimed => claimed?,
    }
    if walk.account.is_in() { Ok(()) } else { Err(Halt::NeedsAccount) }
}

pub(super) fn read_registration(session: &Session, offer: &AgentAuth, answer: &Exchange) -> Registration {
    let registration = offer.registration(answer.json().unwrap_or(&Value::Null));
    for secret in
        [&registration.credential, &registration.assertion, &registration.claim_token].into_iter().flatten()
    {
        session.gate.secrets().learn(secret, SecretKind::Token);
    }
    registration
}

/// Proves the registration's credential, or the token that its assertion is exchanged for.
pub(super) async fn use_registration(
    session: &Session,
    account: &mut Account,
    registration: &Registration,
    answer: &Exchange,
) -> Result<(), Halt> {
    let proved = match (&registration.credential, &registration.assertion) {
        (Some(token), _) => token::prove_bearer(session, account, token, answer).await?,
        (None, Some(assertion)) => {
            let call = token::request(session, None, ASSERTION_GRANT, &[("assertion", assertion)])?;
            let answer = account.send(session, call.clone()).await?;
            let token = answer.json().and_then(|json| json["access_token"].as_str());
            let token = token.ok_or_else(|| {
                fault(answer.seq, "the server does not exchange the assertion that it gave")
            })?;
            let mut proved = token::prove_bearer(session, account, token, &answer).await?;
            proved.renew_by(Renewal::by(&call, None));
            proved
        }
        (None, None) => return Ok(()),
    };
    // A claim may end the tokens from before it.
    account.proved.clear();
    account.hold(proved);
    Ok(())
}

pub(super) fn post(url: &Url, body: &Value, purpose: Purpose, effect: Effect) -> Call {
    Call::new(Method::POST, url.clone(), purpose, effect).json(body).reach(Reach::Linked)
}
