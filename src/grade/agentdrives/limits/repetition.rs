//! LIM-04: the core tasks work every time.

use std::collections::BTreeMap;

use crate::grade::views::Run;
use crate::grade::{Class, Finding, Rule, Tally, Verdict, Views};
use crate::trace::Stop;

pub(super) const RULE: Rule = Rule {
    id: "LIM-04",
    class: Class::Core,
    title: "Core work is repeatable",
    method: "Each core task is run at least 3 times. Every run passes: pass. Under half of the runs: fail. A run that stopped \
        for a reason of the drive's own, such as a call that it could not build or a rate limit, is not counted.",
    advice: "Find the cause of each failed run by the events cited.",
    grade,
};

const FEWEST_RUNS: usize = 3;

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
    let too_few = per_task
        .iter()
        .find(|(_, runs)| **runs < FEWEST_RUNS)
        .filter(|_| counted.iter().all(|run| run.passed));
    if let Some((task, runs)) = too_few {
        let fallback =
            || Stop::stuck(format!("The task `{task}` was run only {runs} of {FEWEST_RUNS} times."));
        return Finding::not_measured(
            own_reason(Some(task)).or_else(|| views.skipped(RULE.id)).unwrap_or_else(fallback),
        );
    }
    let item = |run: &&Run| {
        let failure = run
            .failed_at
            .and_then(|seq| views.trace.exchange(seq))
            .map(|call| format!(" at {}", call.outcome_label()));
        (
            run.failed_at.unwrap_or(run.evidence[0]),
            (!run.passed).then(|| format!("{}{}", run.capability, failure.unwrap_or_default())),
        )
    };
    let tally: Tally = counted.iter().map(item).collect();
    let claim = format!("runs of {} passed", crate::grade::counted(per_task.len(), "core task"));
    tally.finding(Verdict::of_majority, &claim, "Each run of each core task passes")
}
