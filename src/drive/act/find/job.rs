//! Follows the job that a create answered with, to learn what it made.

use serde_json::Value;

use crate::drive::act::{Answer, Executor, Polling};
use crate::lexicon::effect::{self, Signs};
use crate::lexicon::job::{self, JobState};
use crate::wire::Call;
use crate::wire::ledger::StoredCall;

/// The job as it stands at its end. `None` if the answer is no job.
pub(super) async fn result(executor: &Executor<'_>, create: &Call, answer: &Answer) -> Option<Value> {
    if answer.status != Some(202) && JobState::of(&answer.data).is_none() {
        return None;
    }
    let stated = answer.header("location").or_else(|| answer.header("operation-location"));
    let address =
        stated.or_else(|| job::status_address(&answer.data)).and_then(|it| create.url.join(it).ok());
    let Some(url) =
        address.filter(|url| url.origin() == create.url.origin() && effect::of_url(url) != Signs::Acting)
    else {
        return Some(answer.data.clone());
    };
    let poll =
        StoredCall { method: "GET".into(), url, body: None, operation: None, ..StoredCall::of(create) };
    let polling = Polling::start(executor.session.gate.limits());
    loop {
        let job = executor.verify(&poll).await.ok().filter(|job| job.worked)?;
        let is_running = job.status == Some(202) || JobState::of(&job.data) == Some(JobState::Running);
        if !is_running || !polling.wait().await {
            return Some(job.data);
        }
    }
}
