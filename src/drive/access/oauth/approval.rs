//! Grants that wait for a person's yes: the device flow and back-channel approval.

use std::time::Duration;

use serde_json::Value;
use tokio::time::{Instant, sleep_until};
use url::Url;

use super::client::Client;
use super::token::error_of;
use crate::drive::Session;
use crate::drive::access::attempt::{Attempt, fault, stuck};
use crate::drive::access::pages::Goal;
use crate::drive::access::request::Errand;
use crate::formats::oauth::{BACKCHANNEL_GRANT, DEVICE_GRANT, web_url};
use crate::formats::plumbing::{Role, body_fields};
use crate::formats::words;
use crate::trace::{Consent, Exchange, Halt, Purpose, SecretKind};
use crate::wire::Effect;

const USUAL_INTERVAL: u64 = 5;
const LONGEST_INTERVAL: u64 = 30;
const MOST_POLLS: usize = 3;
const ACTS: Effect = Effect::Needs(Consent::Signup);

/// What a server says while it waits for a person.
pub(in crate::drive::access) struct Waiting {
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
}

impl Attempt<'_> {
    pub(in crate::drive::access) async fn use_device_flow(&mut self) -> Result<(), Halt> {
        let endpoint =
            self.entrance.server.as_ref().and_then(|server| server.metadata.endpoint("device_authorization"));
        let (client, started) = match endpoint {
            Some(endpoint) => {
                let (client, server) = (self.client(DEVICE_GRANT).await?, self.server()?);
                let wanted = [("scope", &server.scope), ("resource", &server.resource)];
                let fields: Vec<_> =
                    wanted.iter().filter_map(|(name, value)| Some((*name, value.as_deref()?))).collect();
                let started =
                    self.send(Client::post(Some(&client), endpoint, Purpose::StartApproval, &fields)).await?;
                (Some(client), started)
            }
            None => (None, self.call_device_operation(Role::StartDevice, Purpose::StartApproval, &[]).await?),
        };
        let (code, waiting) = self.started(&started, "device_code")?;
        let first = self.ask_for_token(client.as_ref(), DEVICE_GRANT, ("device_code", &code)).await?;
        if first.worked() {
            return self.hold_grant(client.as_ref(), &first).await;
        }
        if self.approve_by_api(&waiting).await.is_none() {
            self.approve_on_page(&waiting).await?;
        }
        let answer = self.poll(client.as_ref(), DEVICE_GRANT, ("device_code", &code), &waiting, true).await?;
        self.hold_grant(client.as_ref(), &answer).await
    }

    pub(in crate::drive::access) async fn use_backchannel(&mut self) -> Result<(), Halt> {
        let server = self.server()?;
        let endpoint = server
            .metadata
            .endpoint("backchannel_authentication")
            .ok_or_else(|| fault(server.seq, "the server names no back-channel endpoint"))?;
        self.persona = self.entrance.member().ok_or(Halt::NeedsAccount)?;
        self.record.with_account = true;
        let client = self.client(BACKCHANNEL_GRANT).await?;
        let scope = format!("openid {}", server.scope.as_deref().unwrap_or_default());
        let mut fields = vec![("scope", scope.trim()), ("login_hint", &self.persona.email)];
        fields.extend(server.resource.iter().map(|resource| ("resource", resource.as_str())));
        let started =
            self.send(Client::post(Some(&client), endpoint, Purpose::StartApproval, &fields)).await?;
        let (id, waiting) = self.started(&started, "auth_req_id")?;

        let mut answer = self.ask_for_token(Some(&client), BACKCHANNEL_GRANT, ("auth_req_id", &id)).await?;
        if !answer.worked() {
            let mail = self.mail(self.session.mail_patience()).await?;
            let link =
                mail.links.first().ok_or_else(|| stuck("The mail that asks for approval has no link."))?;
            self.visit(link, &Goal::approve(Purpose::Authorize, None)).await?;
            answer =
                self.poll(Some(&client), BACKCHANNEL_GRANT, ("auth_req_id", &id), &waiting, true).await?;
        }
        self.hold_grant(Some(&client), &answer).await
    }

    async fn hold_grant(&mut self, client: Option<&Client>, answer: &Exchange) -> Result<(), Halt> {
        let pass = self.take_grant(client, answer).await?;
        self.hold(pass);
        Ok(())
    }

    /// The secret to poll with, and how.
    fn started(&self, answer: &Exchange, name: &str) -> Result<(String, Waiting), Halt> {
        match answer
            .json()
            .and_then(|json| Some((json[name].as_str()?.to_owned(), Waiting::read(self.session, json))))
        {
            Some(started) => Ok(started),
            None if matches!(error_of(answer), "invalid_client" | "unauthorized_client") => {
                Err(Halt::NeedsAccount)
            }
            None => Err(fault(answer.seq, format!("{} gave no `{name}`", answer.label()))),
        }
    }

    pub(in crate::drive::access) async fn approve_on_page(&mut self, waiting: &Waiting) -> Result<(), Halt> {
        let page =
            waiting.page.as_ref().ok_or_else(|| stuck("The server names no page on which to approve."))?;
        self.visit(page, &Goal::approve(Purpose::Authorize, waiting.user_code.clone())).await.map(drop)
    }

    /// Approves as the drive's own account, where the API has an operation for that.
    async fn approve_by_api(&mut self, waiting: &Waiting) -> Option<()> {
        let operation = self.entrance.operation(Role::ApproveDevice)?;
        let mut owner = Attempt::as_owner(self.session, self.entrance)
            .ok()
            .filter(|owner| owner.holding.account.is_some())?;
        let code = waiting.user_code.as_deref()?;
        // A server may want the person to have looked the code up before it takes their yes.
        let spec = &self.entrance.api.as_ref()?.spec;
        let takes_code =
            |parameter: &&crate::formats::openapi::Parameter| words::same(&parameter.name, "user_code");
        let lookups = spec.operations().iter().filter(|operation| operation.method == "GET");
        if let Some((lookup, parameter)) =
            lookups.into_iter().find_map(|lookup| Some((lookup, lookup.parameters.iter().find(takes_code)?)))
        {
            let mut draft = owner.draft(lookup, None);
            draft.set(parameter, &code.into());
            owner.send_as_owner(&mut draft, Purpose::Authorize, ACTS).await.ok()?;
        }
        let mut draft = owner.draft(operation, None);
        let (field, _) =
            body_fields(operation).into_iter().find(|(name, _)| words::same(name, "user_code"))?;
        draft.set_field(&[field], code.into());
        let (answer, _) = owner.send_as_owner(&mut draft, Purpose::Authorize, ACTS).await.ok()?;
        self.record.with_account |= answer.worked();
        answer.worked().then_some(())
    }

    /// Asks for the token at the server's pace. `has_asked` says that the interval is running already.
    pub(in crate::drive::access) async fn poll(
        &mut self,
        client: Option<&Client>,
        grant: &str,
        secret: (&str, &str),
        waiting: &Waiting,
        has_asked: bool,
    ) -> Result<Exchange, Halt> {
        let mut interval = waiting.interval;
        let mut due = Instant::now() + if has_asked { interval } else { Duration::ZERO };
        for _ in 0..MOST_POLLS {
            sleep_until(due).await;
            let answer = self.ask_for_token(client, grant, secret).await?;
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
        Err(if self.record.with_account {
            stuck("The drive could not give the approval.")
        } else {
            Halt::NeedsAccount
        })
    }

    async fn ask_for_token(
        &mut self,
        client: Option<&Client>,
        grant: &str,
        secret: (&str, &str),
    ) -> Result<Exchange, Halt> {
        if client.is_some() || grant != DEVICE_GRANT {
            return self.request_token(client, grant, &[secret]).await;
        }
        let purpose = Purpose::Token { grant: grant.to_owned() };
        self.call_device_operation(Role::PollDevice, purpose, &[("grant_type", grant), secret]).await
    }

    /// For a device flow that only the spec describes. With no registration, the client simply gives its name.
    async fn call_device_operation(
        &mut self,
        role: Role,
        purpose: Purpose,
        fields: &[(&str, &str)],
    ) -> Result<Exchange, Halt> {
        let operation = self.entrance.operation(role).ok_or(Halt::NeedsAccount)?;
        let mut draft = self.draft(operation, None);
        for (name, value) in [("client_id", "roadtest")].iter().chain(fields) {
            draft.set_field(&[name], (*value).into());
        }
        self.send_once(&draft, &Errand { purpose, effect: ACTS, credential: None }).await
    }
}
