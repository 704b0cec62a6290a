//! Each run of each core capability, and whose failure it is if it did not pass.

use super::{Outcome, ReadBack, Views};
use crate::formats::api_error::{ApiError, Complaint};
use crate::trace::{Exchange, FailureKind, Kind, Purpose, Seq, Stop, TaskRun, Trace, events_of};

pub(crate) struct Run<'t> {
    pub capability: &'t str,
    pub passed: bool,
    /// The call at which it failed.
    pub failed_at: Option<Seq>,
    pub evidence: Vec<Seq>,
    /// Set if it did not pass for a reason of the drive's own. Such a run says nothing about the product.
    pub stop: Option<Stop>,
}

impl Run<'_> {
    /// The time that the product took to answer the run's calls.
    pub fn took_ms(&self, trace: &Trace) -> u64 {
        self.evidence.iter().map(|seq| answer_time(trace, *seq)).sum()
    }
}

fn answer_time(trace: &Trace, seq: Seq) -> u64 {
    // Only earlier events are followed, so a forged trace cannot loop.
    let of_earlier = |earlier: &Seq| if *earlier < seq { answer_time(trace, *earlier) } else { 0 };
    match trace.event(seq).map(|event| &event.kind) {
        Some(Kind::Http(exchange)) => exchange.elapsed_ms,
        Some(Kind::Mcp(call)) => call.http.as_ref().map_or(0, of_earlier),
        Some(Kind::Check(check)) => of_earlier(&check.answer),
        Some(Kind::TaskRun(run)) => run.checks.iter().map(of_earlier).sum(),
        _ => 0,
    }
}

impl<'t> Views<'t> {
    pub fn runs(&self) -> Vec<Run<'t>> {
        let mut runs: Vec<Run> =
            events_of!(self.trace, TaskRun).map(|(seq, run)| self.task_run(seq, run)).collect();
        let writes = self.writes();
        for (_, listed) in events_of!(self.trace, Capability)
            .filter(|(_, listed)| listed.source == crate::trace::CapabilitySource::Api)
        {
            let opening = if listed.writes { Purpose::Create } else { Purpose::Read };
            let is_mended =
                |call: &Exchange| self.api_calls().iter().any(|later| later.why.repairs == Some(call.seq));
            let calls = self.api_calls().iter().filter(|call| {
                call.why.capability.as_ref() == Some(&listed.name)
                    && [&opening, &Purpose::Pay].contains(&&call.why.purpose)
            });
            let has_worked = calls.clone().any(|call| call.worked());
            runs.extend(calls.filter(|call| call.then.is_none() && !is_mended(call)).map(|call| {
                let run = Run {
                    capability: &listed.name,
                    passed: false,
                    failed_at: None,
                    evidence: vec![call.seq],
                    stop: None,
                };
                match writes.iter().find(|write| write.answer.seq == call.seq).map(|write| &write.read_back) {
                    _ if !call.worked() => Run {
                        failed_at: Some(call.seq),
                        stop: own_reason(
                            call,
                            !has_worked || call.status().is_some_and(|status| status < 500),
                        ),
                        ..run
                    },
                    None => Run { passed: true, ..run },
                    Some(ReadBack::Agrees(read)) => {
                        Run { passed: true, evidence: vec![call.seq, read.seq], ..run }
                    }
                    Some(ReadBack::Differs(read, _)) => {
                        Run { failed_at: Some(read.seq), evidence: vec![call.seq, read.seq], ..run }
                    }
                    Some(ReadBack::Unknown) => Run {
                        stop: Some(Stop::stuck(format!(
                            "The planner could not read its {} back.",
                            listed.name
                        ))),
                        ..run
                    },
                }
            }));
        }
        runs.extend(self.mcp_runs());
        runs
    }

    fn mcp_runs(&self) -> Vec<Run<'t>> {
        let Ok(mcp) = self.mcp() else { return Vec::new() };
        let own = events_of!(self.trace, Capability)
            .filter(|(_, listed)| listed.source == crate::trace::CapabilitySource::Mcp);
        let tries = own.flat_map(|(_, listed)| {
            mcp.work(&listed.name).into_iter().map(|outcome| (&listed.name, outcome))
        });
        let run = |(capability, outcome): (&'t String, _)| match outcome {
            Outcome::Done(evidence) => {
                Run { capability, passed: true, failed_at: None, evidence, stop: None }
            }
            Outcome::Failed(seq, _) => {
                Run { capability, passed: false, failed_at: Some(seq), evidence: vec![seq], stop: None }
            }
            Outcome::Stopped(seq, stop) => {
                Run { capability, passed: false, failed_at: None, evidence: vec![seq], stop: Some(stop) }
            }
        };
        tries.map(run).collect()
    }

    fn task_run(&self, seq: Seq, run: &'t TaskRun) -> Run<'t> {
        let failed_at = run.checks.last().filter(|_| !run.completed).and_then(|check| {
            match &self.trace.event(*check)?.kind {
                Kind::Check(check) => Some(check.answer),
                _ => None,
            }
        });
        let refused = failed_at.and_then(|answer| self.trace.exchange(answer));
        let stop = refused.and_then(|call| own_reason(call, false).or_else(|| clash(call)));
        Run {
            capability: &run.task,
            passed: run.completed,
            failed_at,
            evidence: [seq].into_iter().chain(failed_at).collect(),
            stop,
        }
    }
}

/// A task that always makes the same name runs into its own earlier object.
fn clash(call: &Exchange) -> Option<Stop> {
    let error = ApiError::read(call.status()?, &call.text());
    (call.why.purpose == Purpose::Create
        && !call.worked()
        && Complaint::read(&error.message) == Complaint::Taken)
        .then(|| {
            Stop::stuck(format!("{} was refused because such an object exists.", call.label()))
                .with_remedy("Use {{$name}} in the task, so that each run differs.")
        })
}

/// Why a call that did not work is not the product's failure. One that has never worked may be built wrong.
fn own_reason(call: &Exchange, is_unproved: bool) -> Option<Stop> {
    let broke = matches!(
        call.failure.as_ref().map(|failure| failure.kind),
        Some(FailureKind::Dropped | FailureKind::Connect)
    );
    let is_products_fault = broke || call.status().is_some_and(|status| status >= 500);
    if is_products_fault && !is_unproved {
        return None;
    }
    let stuck =
        || Stop::stuck(format!("The planner could not build a call that works: {}.", call.outcome_label()));
    call.inconclusive().or_else(|| is_unproved.then(stuck))
}
