//! Trading a password or a refresh token for a session, now and whenever that has run out.

use super::calls::{self, sent_fields};
use super::halt::conclusive;
pub(crate) use super::placements::takes_basic;
use super::{Account, csrf, proof, tools};
use crate::drive::Session;
use crate::drive::facts::FactKind;
use crate::drive::surface::Draft;
use crate::formats::account_api::{Role, body_fields};
use crate::formats::asks::Asks;
use crate::formats::openapi::Operation;
use crate::formats::text::words::Words;
use crate::lexicon::account::password_method;
use crate::lexicon::key_candidates::{names_refresh_token, refresh_token_in};
use crate::trace::{Consent, Exchange, Halt, Purpose, SecretKind};
use crate::wire::{Credential, Effect, Placement, Renewal};

/// A field called `username` takes the address where sign-up asked for no user name.
fn login_draft(session: &Session, account: &Account, operation: &Operation) -> Draft {
    let (mut draft, persona) = (calls::draft_with_login(session, account, operation), &account.persona);
    let gave = |wanted| account.record.asked.iter().any(|name| Asks::of(name) == wanted);
    let gave_both = gave(Asks::Login) && gave(Asks::Email);
    let login = if gave(Asks::Username) || gave_both { &persona.username } else { &persona.email };
    let fields = sent_fields(&draft);
    for (name, shape) in body_fields(operation).into_iter().filter(|(_, shape)| shape.choices().is_empty()) {
        if let Some(method) = password_method(name).filter(|method| shape.accepts(&(*method).into())) {
            draft.set_field(&[name], method.into());
        }
    }
    let has_email = fields.iter().any(|field| field.asks == Asks::Email);
    for field in fields {
        let is_required = draft.body_shape().required().contains(&field.name.as_str());
        match field.asks {
            Asks::Username if has_email && !is_required => draft.remove_field(&field.path),
            Asks::Username => draft.set_field(&field.path, login.as_str().into()),
            Asks::Login if !gave(Asks::Email) || gave_both => {
                draft.set_field(&field.path, login.as_str().into())
            }
            _ => {}
        }
    }
    draft
}

/// To give a login is to consent to its use.
fn effect_for(account: &Account) -> Effect {
    if account.is_given() { Effect::Read } else { Effect::Needs(Consent::Signup) }
}

pub(crate) async fn by_password(
    session: &Session,
    account: &mut Account,
    operation: &Operation,
) -> Result<Exchange, Halt> {
    let (mut draft, effect) = (login_draft(session, account, operation), effect_for(account));
    let answer = calls::send_open(session, account, &mut draft, Purpose::SignIn, effect).await?;
    conclusive(&answer)?;
    if answer.worked() {
        account.sign_in = Some(draft);
    }
    Ok(answer)
}

/// Tries the password as HTTP Basic, with each name that the account may have.
pub(crate) async fn by_basic(session: &Session, account: &mut Account) -> Result<bool, Halt> {
    let persona = account.persona.clone();
    let mut users = vec![persona.username, persona.email];
    users.dedup();
    for user in users {
        let credential = proof::credential(session, "password", &persona.password, Placement::Basic { user });
        if let Some(proved) = proof::prove(session, &[credential]).await? {
            account.hold(proved);
            return Ok(true);
        }
    }
    Ok(false)
}

fn refresh_draft(session: &Session, account: &Account, operation: &Operation, token: &str) -> Draft {
    session.gate.secrets().learn(token, SecretKind::Token);
    let mut draft = calls::draft(session, account, operation);
    for (name, _) in body_fields(operation) {
        if names_refresh_token(name) {
            draft.set_field(&[name], token.into());
        } else if Words::of(name).is_any(&["grant type"]) {
            draft.set_field(&[name], "refresh_token".into());
        }
    }
    draft
}

pub(crate) async fn by_refresh_token(
    session: &Session,
    account: &mut Account,
    operation: &Operation,
    token: &str,
) -> Result<Exchange, Halt> {
    let (mut draft, effect) = (refresh_draft(session, account, operation, token), effect_for(account));
    let purpose = Purpose::Token { grant: "refresh_token".into() };
    let answer = calls::send_open(session, account, &mut draft, purpose, effect).await?;
    conclusive(&answer).map(|()| answer)
}

pub(crate) fn has_password(account: &Account) -> bool {
    account.facts.has(&FactKind::Password)
}

/// Holds the token or the cookies in `answer` if they work, with the means to renew them.
pub(crate) async fn take(session: &Session, account: &mut Account, answer: &Exchange) -> Result<bool, Halt> {
    account.note_id(answer);
    if !proof::take_session(session, account, proof::in_answer(session, "session", answer)).await? {
        return Ok(false);
    }
    let held =
        account.proved.last().map(|proved| proved.credential.clone()).filter(Credential::is_cookie_session);
    // Signing in often ends the CSRF token from before it.
    if let Some(held) = held
        && let Some(mut guarded) = csrf::fetch(session, account, Some(&held)).await
        && let Some(proved) = account.proved.last_mut()
    {
        guarded.name = held.name;
        proved.credential = guarded;
    }
    let renewal = renewal(session, account, answer);
    if let Some((proved, renewal)) = account.proved.last_mut().zip(renewal) {
        proved.renew_by(renewal);
    }
    Ok(true)
}

/// A password outlasts a refresh token, which a sign-out may end.
fn renewal(session: &Session, account: &Account, answer: &Exchange) -> Option<Renewal> {
    let survey = session.survey();
    let call = |draft: &Draft| {
        let is_tool = tools::is_tool(session, draft.operation.as_ref()?);
        if is_tool {
            None
        } else {
            Some(draft.call(Purpose::Renew, Effect::Read).ok()?.credential(&account.csrf))
        }
    };
    let untried = survey.call(Role::SignIn).map(|operation| login_draft(session, account, operation));
    let renewal = match account.sign_in.clone().or(untried) {
        Some(draft) if has_password(account) => Renewal::by(&call(&draft)?, None),
        _ => {
            let known = || account.facts.best(&FactKind::RefreshToken);
            let token = answer.json().and_then(refresh_token_in).map(str::to_owned);
            let token = token.or_else(|| known()?.value.as_str().map(str::to_owned))?;
            let draft = refresh_draft(session, account, survey.call(Role::Refresh)?, &token);
            Renewal::by(&call(&draft)?, Some(token))
        }
    };
    Some(if account.is_given() { renewal.never_stored() } else { renewal })
}
