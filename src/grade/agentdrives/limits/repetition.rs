//! LIM-04: the core tasks work every time.

use std::collections::BTreeMap;

use crate::grade::views::Run;
use crate::grade::{Class, Finding, Rule, Tally, Verdict, Views};
use crate::trace::{Seq, Stop};

pub(in crate::grade) const RULE: Rule = Rule {
    id: "LIM-04",
    class: Class::Core,
    title: "Core work is repeatable",
    method: "Each core task is run at least 3 times. Every run passes: pass. Under half of the runs: fail. A run that stopped \
        for a reason of the drive's own, such as a call that it could not build or a rate limit, is not counted, and one \
        stray 5xx leaves it not measured. \
        With --attempts, the runs of all attempts count together.",
    advice: "Find the cause of each failed run by the events cited.",
    grade,
};

const FEWEST_RUNS: usize = 3;
const CLAUSE: &str = "Each run of each core task passes";

fn grade(views: &Views<'_>) -> Finding {
    let all = views.runs();
    let counted: Vec<&Run> = all.iter().filter(|run| run.stop.is_none()).collect();
    let mut per_task: BTreeMap<&str, usize> = BTreeMap::new();
    counted.iter().for_each(|run| *per_task.entry(run.capability).or_default() += 1);
    let own_reason = |task: Option<&str>| {
        all.iter()
            .filter(|run| task.is_none_or(|task| run.capability == task))
            .find_map(|run| run.stop.clone())
    };
    if counted.is_empty() {
        return own_reason(None).map_or_else(
            || views.without_evidence(RULE.id, "The drive ran no core task."),
            Finding::not_measured,
        );
    }
    let are_too_few =
        counted.iter().all(|run| run.passed) && per_task.values().all(|runs| *runs < FEWEST_RUNS);
    if are_too_few && let Some((task, runs)) = per_task.iter().next() {
        let fallback =
            || Stop::stuck(format!("The task `{task}` was run only {runs} of {FEWEST_RUNS} times."));
        return Finding::not_measured(
            own_reason(Some(task)).or_else(|| views.skipped(RULE.id)).unwrap_or_else(fallback),
        );
    }
    let tally: Tally = counted.iter().map(|run| item(views, run)).collect();
    let claim = format!("runs of {} passed", crate::grade::counted(per_task.len(), "core task"));
    let mut finding = tally.finding(Verdict::of_majority, &claim, CLAUSE);
    let short: Vec<&str> =
        per_task.iter().filter(|(_, runs)| **runs < FEWEST_RUNS).map(|(task, _)| *task).collect();
    if !short.is_empty() {
        finding.summary += &format!(" Run fewer than {FEWEST_RUNS} times: {}.", crate::grade::listed(&short));
    }
    let lost = || all.iter().find_map(Run::lost);
    // A stray 500 fails nothing, but neither is it the work done every time.
    match all.iter().find(|run| run.met_stray_error).and_then(Run::lost) {
        Some(stop) if finding.verdict == Verdict::Pass => Finding::not_measured(stop),
        _ => finding.unless_tipped(lost),
    }
}

pub(in crate::grade) fn item(views: &Views<'_>, run: &Run<'_>) -> (Seq, Option<String>) {
    let failure = run
        .failed_at
        .and_then(|seq| views.trace.exchange(seq))
        .map(|call| format!(" at {}", call.outcome_label()));
    let fault = (!run.passed).then(|| format!("{}{}", run.capability, failure.unwrap_or_default()));
    (run.failed_at.unwrap_or(run.evidence[0]), fault)
}

/// The finding from the runs of several attempts, if there are enough of both.
pub(in crate::grade) fn over_attempts(runs: &Tally, attempts: usize) -> Option<Finding> {
    let claim = format!("runs of the core tasks passed, over {attempts} attempts");
    (attempts > 1 && runs.total() >= FEWEST_RUNS).then(|| runs.finding(Verdict::of_majority, &claim, CLAUSE))
}
