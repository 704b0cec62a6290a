//! How the docs' examples fared, and which of them say anything about the docs.

use super::Views;
use crate::formats::answer::api_error::ApiError;
use crate::formats::text::prose::shorten;
use crate::grade::{Clause, Finding, Verdict, counted, listed};
use crate::trace::{Cause, ExampleOutcome, ExampleRun, Exchange, Seq, Stop, events_of};

pub(crate) struct TriedExample<'t> {
    pub seq: Seq,
    pub example: &'t ExampleRun,
    /// The answer, or `None` for an example that no shell would run. An error says why it proves nothing.
    pub answer: Result<Option<&'t Exchange>, Stop>,
}

impl<'t> Views<'t> {
    pub fn examples(&self) -> Vec<TriedExample<'t>> {
        let tried = |(seq, example): (Seq, &'t ExampleRun)| {
            let answer = match &example.outcome {
                ExampleOutcome::Malformed => Ok(None),
                ExampleOutcome::NotSent(stop) => Err(stop.clone()),
                ExampleOutcome::Sent { answer } => self
                    .trace
                    .exchange(*answer)
                    .ok_or_else(|| Stop::internal("an answer is missing"))
                    .and_then(telling)
                    .map(Some),
            };
            TriedExample { seq, example, answer }
        };
        events_of!(self.trace, Example).map(tried).collect()
    }
}

/// A refusal for the plan, the key's scopes or a name that is taken is about the drive's account, not the example.
fn telling(answer: &Exchange) -> Result<&Exchange, Stop> {
    match (answer.inconclusive(), answer.status()) {
        (Some(stop), _) => Err(stop),
        (None, Some(status @ (402 | 403 | 409))) if answer.why.credential.is_some() || status != 403 => {
            Err(Stop::stuck(format!("{} answered {status} for the drive's account.", answer.label())))
        }
        _ => Ok(answer),
    }
}

impl TriedExample<'_> {
    pub fn evidence(&self) -> Seq {
        self.answer.as_ref().ok().copied().flatten().map_or(self.seq, |answer| answer.seq)
    }

    /// How it failed, if it did.
    pub fn failure(&self) -> Option<String> {
        match self.answer.as_ref().ok()? {
            None => Some(format!("{} has an unclosed quote", self.example.request)),
            Some(answer) if answer.worked() => None,
            Some(answer) => {
                let status = answer.status().unwrap_or_default();
                let message = shorten(&ApiError::read(status, &answer.text()).message);
                Some(format!("{} answered {status} ({message})", answer.label()))
            }
        }
    }
}

/// Grades examples by the share without a `fault`: all is a pass, under half a fail. `did` completes "N examples …".
///
/// Examples that are never safe to run are left out. Those that only lacked consent, a credential or an answer
/// could tip the verdict, so unless it is mixed already they leave it not measured.
pub(crate) fn grade_examples(
    examples: &[TriedExample<'_>],
    did: &str,
    fault: impl Fn(&TriedExample<'_>) -> Option<String>,
) -> Finding {
    let (ran, left): (Vec<_>, Vec<_>) = examples.iter().partition(|tried| tried.answer.is_ok());
    let faults: Vec<String> = ran.iter().filter_map(|tried| fault(tried)).collect();
    let good = ran.len() - faults.len();
    let stops = || left.iter().filter_map(|tried| tried.answer.clone().err());
    let is_due = |stop: &Stop| matches!(stop.cause, Cause::NoConsent | Cause::NoCredential);
    let due = stops().filter(is_due).count();
    let verdict = Verdict::of_majority(good, ran.len());
    if ran.is_empty()
        || verdict != Verdict::of_majority(good + due, ran.len() + due)
        || verdict != Verdict::of_majority(good, ran.len() + due)
    {
        let none = || Stop::new(Cause::NotMet, "No example of the docs was run.");
        return Finding::not_measured(stops().find(is_due).or_else(|| stops().next()).unwrap_or_else(none));
    }
    let mut summary = format!("{good} of the {} run {did}.", counted(ran.len(), "example"));
    if !faults.is_empty() {
        summary += &format!(" Not so: {}.", listed(&faults));
    }
    if !left.is_empty() {
        summary += &format!(" {} more could not be run.", left.len());
    }
    let clause = Clause::new(
        format!("The examples {did}"),
        faults.is_empty(),
        ran.iter().map(|tried| tried.evidence()),
    );
    Finding::new(verdict, summary, []).with([clause.detail(listed(&faults))])
}
