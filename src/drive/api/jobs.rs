//! Starts one long job, polls it to its end, and listens for that end by webhook, SSE and WebSocket.

use std::net::Ipv4Addr;
use std::time::Duration;

use futures::StreamExt;
use futures::future::join_all;
use tokio::time::{Instant, timeout_at};
use url::Url;

use super::Planner;
use super::Resource;
use super::goal::Work;
use super::lifecycle::not_made;
use crate::drive::Session;
use crate::drive::act::{Order, Polling, Source, is_harmless_read, send_repairing};
use crate::drive::surface::{Draft, fresh_values};
use crate::formats::openapi::Operation;
use crate::formats::record::Record;
use crate::formats::schema::Meaning;
use crate::formats::text::data::plain_text;
use crate::lexicon::fields;
use crate::lexicon::housekeeping;
use crate::lexicon::job::{self, JobState};
use crate::lexicon::{danger, effect};
use crate::trace::{Body, Cause, Channel, Consent, Exchange, Kind, Notification, Purpose, Stop};
use crate::wire::{Call, Effect, Events, receive_webhooks};

/// How long after a job's end its event may still come.
const GRACE: Duration = Duration::from_secs(5);
/// How many streams of each kind are opened.
const MOST_STREAMS: usize = 2;

pub(crate) async fn follow_job(session: &Session) -> Result<(), Stop> {
    let planner = Planner::new(session);
    let Some((operation, resource)) = planner.harmless_job() else { return Ok(()) };
    planner.may_write(operation, None)?;
    let mut draft = match resource {
        Some(resource) => {
            Work::prepare(&planner, resource).await;
            planner.draft_create(resource)?
        }
        None => planner.draft(operation)?,
    };
    let mut channels = planner.open_streams(None).await;
    match planner.arrange_webhook(&mut draft).await {
        Ok(webhook) => channels.extend(webhook.map(|events| (Channel::Webhook, events))),
        Err(stop) => session.skip(&["API-08"], stop),
    }

    let (start, own_read) = planner.start_job(resource, draft).await?;
    let stated = start.header("location").or_else(|| job::status_address(start.json()?));
    let stated = stated.and_then(|address| start.request.url.join(address).ok());
    let poll = stated.map(|url| Draft::bare(http::Method::GET, url, None)).or(own_read);
    if let Some(draft) = poll {
        planner.poll(planner.call(&draft, Purpose::Poll, Effect::Read)?.control(start.seq)).await?;
    }
    let noun = resource.map_or("job", |resource| &resource.noun);
    let id = start.json().and_then(|body| Record::in_answer(body, noun).id()).map(plain_text);
    let deadline = Instant::now() + GRACE;
    let waits = channels.into_iter().map(async |(channel, events)| {
        if let Ok(Some(body)) = timeout_at(deadline, planner.await_end(channel, events, id.as_deref())).await
        {
            session.gate.secrets().sniff(&body.text());
            session.gate.record(Kind::Notification(Notification { job: start.seq, channel, body }));
        }
    });
    join_all(waits).await;
    Ok(())
}

/// The first event that is about the job with this id, and does not say that it is still running.
async fn first_end(events: Events, id: Option<&str>) -> Option<Body> {
    let is_about_job = |body: &Body| {
        let mut values = body.json().into_iter().flat_map(crate::formats::text::data::walk);
        id.is_some_and(|id| {
            values.any(|(_, value)| !value.is_object() && !value.is_array() && plain_text(value) == id)
        })
    };
    let is_end =
        |body: &Body| is_about_job(body) && body.json().and_then(JobState::of) != Some(JobState::Running);
    events.map(Body::new).filter(|body| std::future::ready(is_end(body))).next().await
}

impl Planner<'_> {
    /// A job whose name says that it only computes, or which the core work has started once already.
    fn harmless_job(&self) -> Option<(&Operation, Option<&Resource>)> {
        let is_safe = |noun: &str, it: &Operation| {
            job::starts_job(it)
                && danger::of_operation(noun, it).is_none()
                && !effect::is_privileged(&it.path)
                && !housekeeping::is_account_operation(noun, it)
        };
        // Any other slow create may be the renting of a machine.
        let only_computes = |it: &Resource| {
            job::names_job(&it.create) || self.objects().iter().any(|made| made.noun == it.noun)
        };
        let resource = self
            .inventory
            .resources
            .iter()
            .find(|it| it.read.is_some() && is_safe(&it.noun, &it.create) && only_computes(it));
        let other = || {
            self.operations()
                .iter()
                .filter(|it| job::only_computes(it))
                .find(|it| is_safe("job", it) && self.draft(it).is_ok_and(|draft| draft.url().is_ok()))
        };
        resource.map(|resource| (&resource.create, Some(resource))).or_else(|| Some((other()?, None)))
    }

    /// Gives the answer, and the read of the job if the spec has one.
    async fn start_job(
        &self,
        resource: Option<&Resource>,
        mut draft: Draft,
    ) -> Result<(Exchange, Option<Draft>), Stop> {
        let (start, read) = match resource {
            Some(resource) => {
                let order = self.order(resource, &draft, Source::Written);
                let made =
                    self.create(resource, &order, draft, |call| call.purpose(Purpose::StartJob)).await?;
                let read = resource
                    .read
                    .as_ref()
                    .zip(made.object)
                    .and_then(|(read, job)| self.aimed(read, &job).ok());
                (made.creation.answer.into_exchange()?, read)
            }
            None => {
                let build =
                    |draft: &Draft| self.call(draft, Purpose::StartJob, Effect::Needs(Consent::Write));
                (send_repairing(&self.session.gate, &mut draft, &mut fresh_values(), build).await?, None)
            }
        };
        if start.worked() { Ok((start, read)) } else { Err(not_made("job", &start.into())) }
    }

    async fn poll(&self, call: Call) -> Result<(), Stop> {
        let polling = Polling::start(self.session.gate.limits());
        loop {
            let answer = self.send(call.clone()).await?;
            let is_running = answer.status() == Some(202)
                || answer.json().and_then(JobState::of) == Some(JobState::Running);
            if !(answer.worked() && is_running && polling.wait().await) {
                return Ok(());
            }
        }
    }

    /// A stream that the server closed before the job ended is opened once more, as its clients are meant to.
    async fn await_end(&self, channel: Channel, events: Events, id: Option<&str>) -> Option<Body> {
        match first_end(events, id).await {
            None => first_end(self.open_streams(Some(channel)).await.pop()?.1, id).await,
            found => found,
        }
    }

    async fn open_streams(&self, only: Option<Channel>) -> Vec<(Channel, Events)> {
        let (gate, mut channels) = (&self.session.gate, Vec::<(Channel, Events)>::new());
        for operation in self.operations().iter().filter(|it| it.is_stream() && is_harmless_read(it)) {
            let is_socket = operation.responses.iter().any(|response| response.status == "101");
            let channel = if is_socket { Channel::WebSocket } else { Channel::Sse };
            if only.is_some_and(|only| only != channel) {
                continue;
            }
            let call =
                self.draft(operation).and_then(|draft| self.call(&draft, Purpose::Listen, Effect::Read));
            if channels.iter().filter(|(open, _)| *open == channel).count() >= MOST_STREAMS {
                continue;
            }
            let Ok(call) = call else { continue };
            let call = call.timeout(Duration::from_secs(gate.limits().job_seconds.into()) + GRACE * 2);
            let opened =
                if is_socket { gate.socket_events(call).await } else { gate.server_sent_events(call).await };
            channels.extend(opened.ok().flatten().map(|events| (channel, events)));
        }
        channels
    }

    /// Has the product call a receiver of ours: by a field of the job, or by a webhook made for the purpose.
    async fn arrange_webhook(&self, job: &mut Draft) -> Result<Option<Events>, Stop> {
        if let Some(field) = job.operation.as_ref().and_then(job::webhook_field).map(str::to_owned) {
            let (url, events) = self.receiver().await?;
            job.set_field(&[field], url.as_str().into());
            return Ok(Some(events));
        }
        let Some(resource) = self
            .inventory
            .resources
            .iter()
            .find(|resource| resource.is_webhook() && resource.delete.is_some())
        else {
            return Ok(None);
        };
        let (url, events) = self.receiver().await?;
        let mut draft = self.draft_create(resource)?;
        let template = draft.clone();
        for (name, shape) in template.body_shape().properties() {
            let every_choice =
                shape.items().map(|items| items.choices()).filter(|choices| !choices.is_empty());
            match (Meaning::of(name, &shape), every_choice) {
                (Meaning::Url, _) => draft.set_field(&[name], url.as_str().into()),
                (_, Some(choices)) if fields::names_events(name) => {
                    draft.set_field(&[name], choices.into_iter().cloned().collect())
                }
                _ => {}
            }
        }
        let label = url.path().rsplit('/').next().map(String::from).filter(|secret| !secret.is_empty());
        let order = Order { label, ..self.order(resource, &draft, Source::Written) };
        self.create(resource, &order, draft, |call| call)
            .await?
            .into_object(&resource.noun)
            .map(|_| Some(events))
    }

    async fn receiver(&self) -> Result<(Url, Events), Stop> {
        let is_on_loopback = match self.session.target().host() {
            Some(url::Host::Ipv4(address)) => address.is_loopback(),
            Some(url::Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(url::Host::Domain("localhost")),
        };
        match &self.session.drive.webhook {
            Some(webhook) => receive_webhooks(webhook.listen, webhook.url.as_deref()).await,
            // To any other product, a loopback address would be one of its own machines.
            None if is_on_loopback => receive_webhooks((Ipv4Addr::LOCALHOST, 0).into(), None).await,
            None => {
                Err(Stop::new(Cause::NotMet, "The product cannot reach a webhook receiver of the drive.")
                    .with_remedy(
                        "Give `webhook` an address to listen at and its public URL in a drive file.",
                    ))
            }
        }
    }
}
