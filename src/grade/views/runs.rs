//! Each run of each core capability, and whose failure it is if it did not pass.

use super::{Outcome, ReadBack, Views};
use crate::formats::answer::api_error::{ApiError, Complaint};
use crate::trace::{Cause, Exchange, FailureKind, Kind, Purpose, Seq, Stop, TaskRun, Trace, events_of};

pub(crate) struct Run<'t> {
    pub capability: &'t str,
    pub passed: bool,
    /// The call at which it failed.
    pub failed_at: Option<Seq>,
    pub evidence: Vec<Seq>,
    /// Set if it did not pass for a reason of the drive's own. Such a run says nothing about the product.
    pub stop: Option<Stop>,
    /// A call that has worked answered 500, and only that this came once keeps it from counting.
    pub met_stray_error: bool,
}

impl<'t> Run<'t> {
    fn new(capability: &'t str, evidence: Vec<Seq>) -> Self {
        Self { capability, passed: false, failed_at: None, evidence, stop: None, met_stray_error: false }
    }

    /// Set if it ended for want of an answer, so that it might have passed.
    pub fn lost(&self) -> Option<Stop> {
        self.stop.clone().filter(|stop| matches!(stop.cause, Cause::Unavailable | Cause::TimedOut))
    }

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
                    && !self.is_trivial(call.seq)
            });
            let has_worked = calls.clone().any(|call| call.worked());
            runs.extend(calls.filter(|call| call.then.is_none() && !is_mended(call)).map(|call| {
                let run = Run::new(&listed.name, vec![call.seq]);
                match writes.iter().find(|write| write.answer.seq == call.seq).map(|write| &write.read_back) {
                    _ if !call.worked() => Run {
                        failed_at: Some(call.seq),
                        stop: self.own_reason(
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
                    Some(ReadBack::Lost(stop)) => Run { stop: Some(stop.clone()), ..run },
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
        let done: Vec<&str> = runs.iter().filter(|run| run.passed).map(|run| run.capability).collect();
        for run in runs.iter_mut().filter(|run| run.lost().is_some() && done.contains(&run.capability)) {
            let answer = run.failed_at.and_then(|seq| self.trace.exchange(seq));
            run.met_stray_error =
                answer.is_some_and(|answer| answer.status() == Some(500) && self.is_stray(answer));
        }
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
            Outcome::Done(evidence) => Run { passed: true, ..Run::new(capability, evidence) },
            Outcome::Failed(seq, _) => Run { failed_at: Some(seq), ..Run::new(capability, vec![seq]) },
            Outcome::Stopped(seq, stop) => Run { stop: Some(stop), ..Run::new(capability, vec![seq]) },
        };
        tries.map(run).collect()
    }

    fn task_run(&self, seq: Seq, run: &'t TaskRun) -> Run<'t> {
        let last_check = if run.completed { None } else { run.checks.last() };
        let failed_at = last_check.and_then(|check| match &self.trace.event(*check)?.kind {
            Kind::Check(check) => Some(check.answer),
            _ => None,
        });
        let refused = failed_at.and_then(|answer| self.trace.exchange(answer));
        let over_mcp = || self.mcp_calls().find(|call| Some(call.seq) == failed_at)?.inconclusive();
        let stop =
            refused.and_then(|call| self.own_reason(call, false).or_else(|| clash(call))).or_else(over_mcp);
        let evidence = [seq].into_iter().chain(failed_at).collect();
        Run { passed: run.completed, failed_at, stop, ..Run::new(&run.task, evidence) }
    }

    /// Why a call that did not work is not the product's failure. One that has never worked may be built wrong.
    fn own_reason(&self, call: &Exchange, is_unproved: bool) -> Option<Stop> {
        let broke = matches!(
            call.failure.as_ref().map(|failure| failure.kind),
            Some(FailureKind::Dropped | FailureKind::Connect)
        );
        let has_crashed = broke || call.status().is_some_and(|status| status >= 500);
        if has_crashed && !is_unproved && !self.is_stray(call) {
            return None;
        }
        if call.status() == Some(401) {
            let why = if call.why.credential.is_some() {
                "refused the drive's credential"
            } else {
                "wants a credential, and the drive has none"
            };
            return Some(Stop::new(Cause::NoCredential, format!("{} {why}.", call.operation_label())));
        }
        let stuck = || {
            Stop::stuck(format!("The planner could not build a call that works: {}.", call.outcome_label()))
        };
        call.inconclusive().or_else(|| is_unproved.then(stuck))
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
