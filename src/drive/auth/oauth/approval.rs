//! Grants that wait for a person's yes: the device flow and back-channel approval.

use std::time::Duration;

use serde_json::Value;
use tokio::time::{Instant, sleep_until};
use url::Url;

use super::client::{self, Client};
use super::token::{self, error_of, take_grant};
use crate::drive::Session;
use crate::drive::auth::halt::{fault, stuck};
use crate::drive::auth::pages::{Goal, Walk};
use crate::drive::auth::{Account, calls, confirm};
use crate::formats::auth::oauth::{BACKCHANNEL_GRANT, DEVICE_GRANT, web_url};
use crate::formats::text::words;
use crate::lexicon::account::{Role, body_fields};
use crate::trace::{Consent, Exchange, Halt, Purpose, SecretKind};
use crate::wire::{Call, Effect};

const USUAL_INTERVAL: u64 = 5;
const LONGEST_INTERVAL: u64 = 30;
const MAX_POLLS: usize = 3;
const ACTS: Effect = Effect::Needs(Consent::Signup);

/// What a server says while it waits for a person.
pub(super) struct Waiting {
    page: Option<Url>,
    user_code: Option<String>,
    interval: Duration,
}

impl Waiting {
    pub fn read(session: &Session, answer: &Value) -> Self {
        for secret in
            ["user_code", "device_code", "auth_req_id"].iter().filter_map(|name| answer[name].as_str())
        {
            session.gate.secrets().learn(secret, SecretKind::Token);
        }
        Self {
            page: web_url(&answer["verification_uri"]).or_else(|| web_url(&answer["verification_url"])),
            user_code: answer["user_code"].as_str().map(str::to_owned),
            interval: Duration::from_secs(
                answer["interval"].as_u64().unwrap_or(USUAL_INTERVAL).min(LONGEST_INTERVAL),
            ),
        }
    }

    /// From the answer that starts a flow, with the secret to poll with.
    fn started(session: &Session, answer: &Exchange, name: &str) -> Result<(String, Self), Halt> {
        match answer
            .json()
            .and_then(|json| Some((json[name].as_str()?.to_owned(), Self::read(session, json))))
        {
            Some(started) => Ok(started),
            None if matches!(error_of(answer), "invalid_client" | "unauthorized_client") => {
                Err(Halt::NeedsAccount)
            }
            None => Err(fault(answer.seq, format!("{} gave no `{name}`", answer.label()))),
        }
    }

    pub async fn approve_on_page(&self, walk: &mut Walk<'_>) -> Result<(), Halt> {
        let page =
            self.page.as_ref().ok_or_else(|| stuck("The server names no page on which to approve."))?;
        walk.visit(page, &Goal::approve(Purpose::Authorize, self.user_code.clone())).await.map(drop)
    }

    /// Approves as the drive's own account, where the API has an operation for that.
    async fn approve_by_api(&self, session: &Session) -> Option<()> {
        let (survey, code) = (session.survey(), self.user_code.as_deref()?);
        let operation = survey.call(Role::ApproveDevice)?;
        let mut owner = Account::working(session).ok().filter(|owner| owner.entry.is_some())?;
        // A server may want the person to have looked the code up before it takes their yes.
        let mut lookups = survey.operations.iter().filter(|operation| operation.method == "GET");
        let lookup = lookups
            .find_map(|it| Some((it, it.parameters.iter().find(|it| words::same(&it.name, "user_code"))?)));
        if let Some((lookup, parameter)) = lookup {
            let mut draft = calls::draft(session, &owner, lookup);
            draft.set(parameter, &code.into());
            calls::send_as_owner(session, &mut owner, &mut draft, Purpose::Authorize, ACTS).await.ok()?;
        }
        let mut draft = calls::draft(session, &owner, operation);
        let (field, _) =
            body_fields(operation).into_iter().find(|(name, _)| words::same(name, "user_code"))?;
        draft.set_field(&[field], code.into());
        let (answer, _) =
            calls::send_as_owner(session, &mut owner, &mut draft, Purpose::Authorize, ACTS).await.ok()?;
        answer.worked().then_some(())
    }

    /// Asks for the token at the server's pace. `has_asked` says that the interval is running already.
    pub async fn poll(
        &self,
        session: &Session,
        account: &mut Account,
        call: &Call,
        has_asked: bool,
    ) -> Result<Exchange, Halt> {
        let mut interval = self.interval;
        let mut due = Instant::now() + if has_asked { interval } else { Duration::ZERO };
        for _ in 0..MAX_POLLS {
            sleep_until(due).await;
            let answer = account.send(session, call.clone()).await?;
            match error_of(&answer) {
                "authorization_pending" => {}
                "slow_down" => interval += Duration::from_secs(USUAL_INTERVAL),
                _ if answer.worked() => return Ok(answer),
                error => {
                    return Err(stuck(format!("After the approval, the token endpoint answered {error}.")));
                }
            }
            due = Instant::now() + interval;
        }
        Err(if account.record.with_account {
            stuck("The drive could not give the approval.")
        } else {
            Halt::NeedsAccount
        })
    }
}

pub(crate) async fn use_device_flow(walk: &mut Walk<'_>) -> Result<(), Halt> {
    let session = walk.session;
    let server = session.survey().server.clone();
    let (client, start) =
        match server.as_ref().and_then(|it| Some((it, it.metadata.endpoint("device_authorization")?))) {
            Some((server, endpoint)) => {
                let client = client::obtain(session, walk.account, DEVICE_GRANT).await?;
                let wanted = [("scope", &server.scope), ("resource", &server.resource)];
                let fields: Vec<_> =
                    wanted.iter().filter_map(|(name, value)| Some((*name, value.as_deref()?))).collect();
                let start = Client::post(Some(&client), endpoint, Purpose::StartApproval, &fields);
                (Some(client), start)
            }
            None => {
                (None, described_call(session, walk.account, Role::StartDevice, Purpose::StartApproval, &[])?)
            }
        };
    let (code, waiting) =
        Waiting::started(session, &walk.account.send(session, start).await?, "device_code")?;
    let ask = if client.is_some() {
        token::request(session, client.as_ref(), DEVICE_GRANT, &[("device_code", &code)])?
    } else {
        let (purpose, fields) = (
            Purpose::Token { grant: DEVICE_GRANT.into() },
            [("grant_type", DEVICE_GRANT), ("device_code", &code)],
        );
        described_call(session, walk.account, Role::PollDevice, purpose, &fields)?
    };
    let mut answer = walk.account.send(session, ask.clone()).await?;
    if !answer.worked() {
        match waiting.approve_by_api(session).await {
            Some(()) => walk.account.record.with_account = true,
            None => waiting.approve_on_page(walk).await?,
        }
        answer = waiting.poll(session, walk.account, &ask, true).await?;
    }
    take_grant(session, walk.account, client.as_ref(), &answer, None).await
}

pub(crate) async fn use_backchannel(walk: &mut Walk<'_>) -> Result<(), Halt> {
    let (session, server) = (walk.session, super::server(walk.session)?);
    let endpoint = server.metadata.endpoint("backchannel_authentication");
    let endpoint = endpoint.ok_or_else(|| fault(server.seq, "the server names no back-channel endpoint"))?;
    if !walk.act_for_member() {
        return Err(Halt::NeedsAccount);
    }
    let client = client::obtain(session, walk.account, BACKCHANNEL_GRANT).await?;
    let scope = format!("openid {}", server.scope.as_deref().unwrap_or_default());
    let mut fields = vec![("scope", scope.trim()), ("login_hint", &walk.account.persona.email)];
    fields.extend(server.resource.iter().map(|resource| ("resource", resource.as_str())));
    let start = Client::post(Some(&client), endpoint, Purpose::StartApproval, &fields);
    let (id, waiting) = Waiting::started(session, &walk.account.send(session, start).await?, "auth_req_id")?;

    let ask = token::request(session, Some(&client), BACKCHANNEL_GRANT, &[("auth_req_id", &id)])?;
    let mut answer = walk.account.send(session, ask.clone()).await?;
    if !answer.worked() {
        let mail = confirm::mail(session, walk.account, session.mail_patience()).await?;
        let link = mail.links.first().ok_or_else(|| stuck("The mail that asks for approval has no link."))?;
        walk.visit(link, &Goal::approve(Purpose::Authorize, None)).await?;
        answer = waiting.poll(session, walk.account, &ask, true).await?;
    }
    take_grant(session, walk.account, Some(&client), &answer, None).await
}

/// For a device flow that only the spec describes. With no registration, the client simply gives its name.
fn described_call(
    session: &Session,
    account: &Account,
    role: Role,
    purpose: Purpose,
    fields: &[(&str, &str)],
) -> Result<Call, Halt> {
    let mut draft = calls::draft(session, account, session.survey().call(role).ok_or(Halt::NeedsAccount)?);
    for (name, value) in [("client_id", "roadtest")].iter().chain(fields) {
        draft.set_field(&[name], (*value).into());
    }
    Ok(draft.call(purpose, ACTS)?)
}
