//! The 23 checks of the Agent Readiness scan, by category. All look at the start address's origin.

mod bots;
mod commerce;
mod discoverability;
mod interfaces;
mod poppy;

use crate::grade::{Class, RuleResult, RuleSet, Score, Verdict};

pub(in crate::grade) const RULE_SET: RuleSet = RuleSet {
    id: "readiness-scan",
    title: "Agent Readiness scan",
    sections: &[
        discoverability::SECTION,
        discoverability::CONTENT,
        bots::SECTION,
        interfaces::SECTION,
        commerce::SECTION,
    ],
    score,
};

fn score(results: &[RuleResult]) -> Option<Score> {
    let scored: Vec<_> = results.iter().filter(|result| result.class == Class::Scored).collect();
    let graded = scored.iter().filter(|result| result.verdict.is_graded()).count();
    let passed = scored.iter().filter(|result| result.verdict == Verdict::Pass).count();
    let note = format!("{passed} passed of the {graded} measured, out of {} scored checks", scored.len());
    Score::new(passed as f64, graded as f64, note)
}
