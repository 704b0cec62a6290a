//! Trading a password or a refresh token for a session, now and whenever that has run out.

use super::halt::conclusive;
use super::login::{KnownAs, Login};
pub(crate) use super::placements::takes_basic;
use super::survey::Survey;
use super::{Account, calls, csrf, flow, proof, tools};
use crate::drive::Session;
use crate::drive::facts::FactKind;
use crate::drive::surface::Draft;
use crate::formats::auth::www_authenticate;
use crate::formats::openapi::Operation;
use crate::formats::schema::Kind;
use crate::formats::text::words;
use crate::lexicon::account::{Role, asks_to_revoke, body_fields, gives_credential};
use crate::lexicon::key_candidates::{names_refresh_token, refresh_token_in};
use crate::trace::{Consent, Exchange, Halt, Purpose, SecretKind};
use crate::wire::{Credential, Effect, Placement, Renewal};

/// To give a login is to consent to its use.
fn effect_for(account: &Account) -> Effect {
    if account.is_given() { Effect::Read } else { Effect::Needs(Consent::Signup) }
}

/// Keeps the call if it works. A refusal that asks for HTTP Basic has not looked at the password.
pub(crate) async fn by_password(
    session: &Session,
    account: &mut Account,
    operation: &Operation,
    known_as: KnownAs,
) -> Result<Exchange, Halt> {
    let login = Login::of(session, account, operation, known_as);
    let was_basic = login.is_basic();
    let answer = send(session, account, login).await?;
    let asks_for_basic =
        www_authenticate::parse(answer.headers("www-authenticate")).iter().any(|it| it.is("basic"));
    if answer.status() == Some(401) && asks_for_basic && !was_basic && body_fields(operation).is_empty() {
        return send(session, account, Login::as_basic(session, account, operation, known_as)).await;
    }
    Ok(answer)
}

/// Signs in as the account did before, or else by the likeliest call. `None` if the API has none.
pub(crate) async fn again(session: &Session, account: &mut Account) -> Option<Result<Exchange, Halt>> {
    Some(match account.sign_in.clone() {
        Some(login) => send(session, account, login).await,
        None => by_password(session, account, session.survey().call(Role::SignIn)?, KnownAs::Likeliest).await,
    })
}

pub(super) async fn send(
    session: &Session,
    account: &mut Account,
    mut login: Login,
) -> Result<Exchange, Halt> {
    let effect = effect_for(account);
    calls::prepare(session, account).await;
    flow::start(session, account, &mut login.draft).await;
    let credential = login.credential(account);
    let build = |draft: &Draft| Ok(draft.call(Purpose::SignIn, effect)?.credential(&credential));
    let answer = calls::send(session, account, &mut login.draft, build).await?;
    conclusive(&answer)?;
    if answer.worked() {
        account.sign_in = Some(login);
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
        } else if words::same(name, "grant_type") {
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

/// The sign-out, told to end whichever tokens it can.
pub(crate) fn sign_out_draft(session: &Session, account: &Account, operation: &Operation) -> Draft {
    let mut draft = match account.facts.best(&FactKind::RefreshToken) {
        Some(token) => refresh_draft(session, account, operation, token.value.as_str().unwrap_or_default()),
        None => calls::draft(session, account, operation),
    };
    for (name, shape) in body_fields(operation) {
        if asks_to_revoke(name) && shape.kind() == Some(Kind::Boolean) {
            draft.set_field(&[name], true.into());
        }
    }
    draft
}

/// Whether the account has only the web app's cookies, which may open less of an API that takes tokens.
pub(crate) fn may_get_token(survey: &Survey, account: &Account) -> bool {
    account.sign_in.is_none()
        && account.proved.iter().all(|proved| proved.credential.is_cookie_session())
        && survey.call(Role::SignIn).is_some_and(gives_credential)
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
    let call = |login: &Login| {
        let is_tool = tools::is_tool(session, login.draft.operation.as_ref()?);
        if is_tool { None } else { login.call(account, Purpose::Renew, Effect::Read).ok() }
    };
    let untried = || Some(Login::of(session, account, survey.call(Role::SignIn)?, KnownAs::Likeliest));
    let renewal = match account.sign_in.clone().or_else(|| untried().filter(|_| has_password(account))) {
        Some(login) => Renewal::by(&call(&login)?, None),
        None => {
            let known = || account.facts.best(&FactKind::RefreshToken);
            let token = answer.json().and_then(refresh_token_in).map(str::to_owned);
            let token = token.or_else(|| known()?.value.as_str().map(str::to_owned))?;
            let draft = refresh_draft(session, account, survey.call(Role::Refresh)?, &token);
            Renewal::by(&call(&Login::in_body(draft))?, Some(token))
        }
    };
    Some(if account.is_given() { renewal.never_stored() } else { renewal })
}
