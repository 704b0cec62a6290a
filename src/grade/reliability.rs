//! How often the journey and each task succeed over many attempts, and why they fail.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::agentdrives::repetition;
use super::journey::Mark;
use super::views::Run;
use super::{MarkState, RuleResult, Tally, Views, rules};
use crate::trace::{Cause, Seq, Trace};

/// The normal quantile for a 95% interval.
const Z: f64 = 1.959_964;
const STREAKS: [usize; 5] = [1, 2, 3, 5, 10];
const EXAMPLES: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Reliability {
    pub attempts: usize,
    pub checkpoints: Vec<Rate>,
    pub tasks: Vec<Rate>,
    /// Most frequent first.
    pub failures: Vec<FailureGroup>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Rate {
    pub name: String,
    pub passed: usize,
    /// Runs that the product made fail.
    pub failed: usize,
    /// Runs that roadtest could not do or judge. They count in no figure here.
    pub not_measured: usize,
    /// Null if no run was measured.
    pub pass_rate: Option<f64>,
    /// The 95% Wilson interval of the pass rate.
    pub interval: Option<[f64; 2]>,
    /// For each k, the chance that k runs in a row all pass.
    pub pass_k: BTreeMap<usize, f64>,
    /// Milliseconds that the passing runs took, by percentile.
    pub latency_ms: BTreeMap<String, u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct FailureGroup {
    /// The task or checkpoint.
    pub name: String,
    pub cause: String,
    /// The failure is roadtest's, not the product's.
    pub ours: bool,
    pub count: usize,
    /// A few instances.
    pub evidence: Vec<Seq>,
}

/// How one run of a task, or one attempt at a checkpoint, went.
enum Sample {
    Passed { took_ms: u64 },
    Failed { cause: String, ours: bool, at: Option<Seq> },
}

#[derive(Default)]
pub(super) struct Samples {
    attempts: usize,
    checkpoints: Vec<Series>,
    tasks: Vec<Series>,
    /// Every measured run of every task.
    runs: Tally,
    /// Those of them that ended at a 500 which came only once in its attempt.
    strays: usize,
}

#[derive(Default)]
struct Series {
    name: String,
    passing_ms: Vec<u64>,
    failures: Vec<FailureGroup>,
}

impl Samples {
    pub fn add(&mut self, views: &Views<'_>, marks: &[Mark]) {
        self.attempts += 1;
        for mark in marks {
            if let Some(sample) = checkpoint_sample(views.trace, mark, self.attempts == 1) {
                series(&mut self.checkpoints, &mark.checkpoint.to_string()).add(sample);
            }
        }
        for run in views.runs() {
            // Over many attempts, how often a 500 comes is the very thing measured.
            let is_stray = run.met_stray_error;
            let run = if is_stray { Run { stop: None, ..run } } else { run };
            series(&mut self.tasks, run.capability).add(task_sample(views.trace, &run));
            self.strays += usize::from(is_stray);
            if run.stop.is_none() {
                self.runs.extend([repetition::item(views, &run)]);
            }
        }
    }

    /// Repeatability is graded on the runs of all attempts together, not by the attempts' votes.
    pub fn regrade(&self, results: &mut [RuleResult]) {
        if self.strays == 1 && self.runs.total() - self.runs.met() == 1 {
            return;
        }
        let pooled = repetition::over_attempts(&self.runs, self.attempts);
        let slot = rules()
            .zip(results)
            .find(|(_, result)| result.id == repetition::RULE.id && result.was_selected());
        if let (Some(finding), Some((rule, result))) = (pooled, slot) {
            *result = RuleResult { varied: result.varied.take(), ..RuleResult::new(rule, finding) };
        }
    }

    /// `None` for a single attempt.
    pub fn reliability(&self) -> Option<Reliability> {
        let mut failures: Vec<_> =
            self.checkpoints.iter().chain(&self.tasks).flat_map(|series| series.failures.clone()).collect();
        failures.sort_by_key(|group| (group.ours, std::cmp::Reverse(group.count)));
        (self.attempts > 1).then(|| Reliability {
            attempts: self.attempts,
            checkpoints: self.checkpoints.iter().map(Series::rate).collect(),
            tasks: self.tasks.iter().map(Series::rate).collect(),
            failures,
        })
    }
}

/// What the attempts share was done once, and counts once.
fn checkpoint_sample(trace: &Trace, mark: &Mark, is_first: bool) -> Option<Sample> {
    let at = mark.evidence.iter().copied().max();
    if mark.cause == Some(Cause::NotSelected) || (!is_first && at.is_some_and(|seq| trace.is_shared(seq))) {
        return None;
    }
    match mark.state {
        MarkState::NotApplicable => None,
        MarkState::Yes => Some(Sample::Passed { took_ms: at.map_or(0, |seq| trace.ms_into_attempt(seq)) }),
        MarkState::NotReached => Some(Sample::Failed { cause: mark.summary.clone(), ours: true, at }),
        MarkState::Part | MarkState::No => {
            let refusal = at.and_then(|seq| refusal(trace, seq));
            Some(Sample::Failed { cause: refusal.unwrap_or_else(|| mark.summary.clone()), ours: false, at })
        }
    }
}

fn task_sample(trace: &Trace, run: &Run<'_>) -> Sample {
    if run.passed {
        return Sample::Passed { took_ms: run.took_ms(trace) };
    }
    let cause = run.stop.as_ref().map(|stop| stop.reason.clone()).or_else(|| refusal(trace, run.failed_at?));
    let cause = cause.unwrap_or_else(|| "An answer did not hold what was expected.".to_owned());
    Sample::Failed { cause, ours: run.stop.is_some(), at: run.failed_at }
}

/// Describes a failed exchange without its ids, so that alike failures fall into one group.
fn refusal(trace: &Trace, seq: Seq) -> Option<String> {
    let exchange = trace.exchange(seq).filter(|exchange| !exchange.succeeded())?;
    let call = exchange.why.operation.clone().unwrap_or_else(|| exchange.request.method.to_string());
    Some(match (exchange.status(), &exchange.failure) {
        (Some(status), _) => format!("{call} answered {status}."),
        (None, failure) => format!("{call} got no answer: {}.", failure.as_ref()?.message),
    })
}

fn series<'t>(all: &'t mut Vec<Series>, name: &str) -> &'t mut Series {
    let index = all.iter().position(|series| series.name == name).unwrap_or_else(|| {
        all.push(Series { name: name.to_owned(), ..Series::default() });
        all.len() - 1
    });
    &mut all[index]
}

impl Series {
    fn add(&mut self, sample: Sample) {
        let (cause, ours, at) = match sample {
            Sample::Passed { took_ms } => return self.passing_ms.push(took_ms),
            Sample::Failed { cause, ours, at } => (cause, ours, at),
        };
        match self.failures.iter_mut().find(|group| group.cause == cause && group.ours == ours) {
            Some(group) => {
                group.count += 1;
                if group.evidence.len() < EXAMPLES {
                    group.evidence.extend(at);
                }
            }
            None => {
                let (name, evidence) = (self.name.clone(), at.into_iter().collect());
                self.failures.push(FailureGroup { name, cause, ours, count: 1, evidence });
            }
        }
    }

    fn rate(&self) -> Rate {
        let count =
            |ours| self.failures.iter().filter(|group| group.ours == ours).map(|group| group.count).sum();
        let (passed, failed) = (self.passing_ms.len(), count(false));
        let runs = passed + failed;
        let mut sorted = self.passing_ms.clone();
        sorted.sort_unstable();
        let percentile = |rank: usize| {
            Some((format!("p{rank}"), *sorted.get((rank * passed).div_ceil(100).checked_sub(1)?)?))
        };
        Rate {
            name: self.name.clone(),
            passed,
            failed,
            not_measured: count(true),
            pass_rate: (runs > 0).then(|| rounded(passed as f64 / runs as f64)),
            interval: (runs > 0).then(|| wilson(passed, runs).map(rounded)),
            pass_k: STREAKS
                .into_iter()
                .filter(|k| *k <= runs)
                .map(|k| (k, rounded(pass_k(passed, runs, k))))
                .collect(),
            latency_ms: [50, 90, 99].into_iter().filter_map(percentile).collect(),
        }
    }
}

fn wilson(passed: usize, runs: usize) -> [f64; 2] {
    let (n, rate) = (runs as f64, passed as f64 / runs as f64);
    let centre = rate + Z * Z / (2.0 * n);
    let spread = Z * (rate * (1.0 - rate) / n + Z * Z / (4.0 * n * n)).sqrt();
    [centre - spread, centre + spread].map(|bound| (bound / (1.0 + Z * Z / n)).clamp(0.0, 1.0))
}

/// The unbiased estimate: the share of all sets of k runs in which every run passed.
fn pass_k(passed: usize, runs: usize, k: usize) -> f64 {
    (0..k).map(|drawn| passed.saturating_sub(drawn) as f64 / (runs - drawn) as f64).product()
}

fn rounded(share: f64) -> f64 {
    (share * 10_000.0).round() / 10_000.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn eight_of_ten_with_one_failure_of_our_own() {
        let mut series = Series::default();
        (1..=8).for_each(|run| series.add(Sample::Passed { took_ms: run * 10 }));
        for ours in [false, false, true] {
            series.add(Sample::Failed { cause: "500".into(), ours, at: None });
        }
        let rate = series.rate();
        assert_eq!((rate.passed, rate.failed, rate.not_measured, rate.pass_rate), (8, 2, 1, Some(0.8)));
        assert_eq!(rate.interval, Some([0.4902, 0.9433]));
        assert_eq!((rate.pass_k[&2], rate.pass_k[&10]), (0.6222, 0.0));
        assert_eq!((rate.latency_ms["p50"], rate.latency_ms["p99"]), (40, 80));
    }
}
