//! Runs written steps: those of scenario files and those of the user's tasks.

mod mail;
mod objects;
mod operation;
mod request;
mod tasks;
mod tool;
mod toolbox;

use std::time::Duration;

use futures::future::LocalBoxFuture;
use tokio::time::Instant;

pub(super) use self::objects::remove_objects;
pub(super) use self::tasks::{captured_credential, run_tasks};
use super::Session;
use super::act::Answer;
use super::persona::Persona;
use super::scenario::template::Variables;
use super::scenario::{Action, Step, StepKind};
use crate::formats::text::data::plain_text;
use crate::trace::{Check, Kind, SecretKind, Seq, Stop};

/// Polling faster than this is load, which needs a consent of its own.
const SHORTEST_POLL: Duration = Duration::from_millis(100);

/// Runs an `action` step. The runner supplies it, since some actions run steps in their turn.
#[derive(Clone, Copy)]
pub(super) struct Actions(pub fn(Action, &Session) -> LocalBoxFuture<'_, Result<(), Stop>>);

/// One pass through a list of steps.
pub(super) struct Walk<'w> {
    pub variables: Variables,
    /// The task whose steps these are.
    pub capability: Option<&'w str>,
    /// The `check` event of each step so far.
    pub checks: Vec<Seq>,
    /// Each create is sent again under its idempotency key.
    retries_creates: bool,
    /// All its steps, since a later one may say how to remove what an earlier one makes.
    steps: &'w [Step],
    toolbox: Option<Box<super::driver::Toolbox>>,
}

impl<'w> Walk<'w> {
    pub fn new(session: &Session, steps: &'w [Step], capability: Option<&'w str>) -> Self {
        let mut variables = Variables::new(session.target());
        // A product may wait for its mail to be taken before it answers, so the inbox is open from the start.
        let _ = session.inbox();
        let persona = session.known.slot::<Persona>().get().unwrap_or_else(|| Persona::new(session));
        variables.set("$email", persona.email.into());
        Self { variables, capability, checks: Vec::new(), retries_creates: false, steps, toolbox: None }
    }

    /// Runs one step. `false` means that its expectations were not met, so later steps cannot run.
    pub async fn take(&mut self, session: &Session, step: &Step) -> Result<bool, Stop> {
        let give_up =
            Instant::now() + Duration::from_secs(step.poll.map_or(0, |poll| poll.up_to_seconds.into()));
        loop {
            let answer = match step.kind() {
                StepKind::Action(action) => {
                    let Actions(run) =
                        session.known.slot().get().ok_or_else(|| Stop::internal("no actions"))?;
                    return run(*action, session).await.map(|()| true);
                }
                StepKind::Tool(wanted) => tool::call(session, self, step, wanted).await?,
                StepKind::WebMcp(wanted) => tool::call_in_page(session, self, step, wanted).await?,
                StepKind::Toolbox(used) => toolbox::replay(session, self, used).await?,
                StepKind::Mail(wanted) => mail::wait(session, self, wanted).await?,
                StepKind::Request(request) => {
                    request::send(session, self, step, request::call(session, &self.variables, request)?)
                        .await?
                }
                StepKind::Operation(operation) => {
                    let call = operation::call(session, &self.variables, step, operation)?;
                    request::send(session, self, step, call).await?
                }
            };
            let mismatches = self.examine(session, step, &answer);
            let pause = step.poll.map(|poll| Duration::from_millis(poll.every_ms).max(SHORTEST_POLL));
            match pause.filter(|pause| !mismatches.is_empty() && *pause < give_up - Instant::now()) {
                Some(pause) => tokio::time::sleep(pause).await,
                None => {
                    let is_met = mismatches.is_empty();
                    let check = Check { step: step.name.clone(), answer: answer.seq, mismatches };
                    self.checks.push(session.gate.record(Kind::Check(check)));
                    return Ok(is_met);
                }
            }
        }
    }

    /// Closes the toolbox, if a step opened one. `stop` is why the steps did not reach their end.
    pub async fn end(&mut self, stop: Option<&Stop>) {
        if let Some(mut toolbox) = self.toolbox.take() {
            toolbox.close(stop).await;
        }
    }

    /// Runs the step's captures, and lists where the answer falls short.
    fn examine(&mut self, session: &Session, step: &Step, answer: &Answer) -> Vec<String> {
        let mut mismatches = step.expect.mismatches(&answer.data, &self.variables);
        for (name, path) in step.capture.iter().chain(&step.capture_secret) {
            let Some(value) = path.query(&answer.data).first() else {
                mismatches.push(format!("{} is not in the answer, so `{name}` was not captured.", path.0));
                continue;
            };
            if step.capture_secret.contains_key(name) {
                session.gate.secrets().learn(&plain_text(value), SecretKind::Token);
            }
            self.variables.set(name, value.clone());
        }
        // After the wrong kind of answer, what its body lacks is noise.
        match (step.expect.status, answer.status) {
            (Some(wanted), Some(status)) if wanted != status => {
                vec![format!("The status is {status}, not {wanted}.")]
            }
            (None, Some(status @ 300..)) => vec![format!("The status is {status}.")],
            (None, _) if !answer.worked => vec!["The answer is an error.".to_owned()],
            _ => mismatches,
        }
    }
}
