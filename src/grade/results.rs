//! The outcome of grading as plain data. This is `report.json`; every other format is made from it.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::journey::{CoreCapability, Journey, Level, Mark};
use super::{Basis, Checkpoint, Class, Clause, Finding, MarkState, Score, Selected, Verdict, agentdrives};
use crate::trace::{Cause, Consent, Ending, EntryState, Seq, Thing, Trace};

/// The format of `report.json`. Fields are added within a format, never changed or dropped.
const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Report {
    pub format: u32,
    /// The version of roadtest that graded.
    pub roadtest: String,
    pub product: String,
    pub target: String,
    pub started_at: String,
    pub duration_ms: u64,
    pub requests: usize,
    pub consent: BTreeSet<Consent>,
    /// Null if the drive was killed.
    pub ending: Option<Ending>,
    pub level: Level,
    pub checkpoints: BTreeMap<Checkpoint, MarkState>,
    /// The checkpoints again, in order, with their reasons.
    pub journey: Vec<Mark>,
    pub capabilities: Vec<CoreCapability>,
    /// What the drive made, and what became of it.
    pub ledger: Vec<Made>,
    pub rule_sets: BTreeMap<String, RuleSetResult>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct RuleSetResult {
    pub title: String,
    pub score: Option<Score>,
    pub results: Vec<RuleResult>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct RuleResult {
    pub id: String,
    pub title: String,
    pub section: String,
    pub class: Class,
    pub verdict: Verdict,
    pub strict_verdict: Verdict,
    pub basis: Basis,
    pub summary: String,
    /// The `seq` of each event that the verdict rests on.
    pub evidence: BTreeSet<Seq>,
    pub clauses: Vec<Clause>,
    /// Why it is not measured.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    /// What would get it measured.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remedy: Option<String>,
    /// What would make it pass. Absent when it passes, strictly too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub advice: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Made {
    pub thing: Thing,
    pub label: String,
    pub ids: Vec<String>,
    /// `made` is left behind; `intended` may be.
    pub state: EntryState,
    pub evidence: Seq,
}

impl Report {
    pub(super) fn new(trace: &Trace, journey: Journey, rule_sets: BTreeMap<String, RuleSetResult>) -> Self {
        let start = trace.start();
        let attempted = trace.ledger().into_iter().filter(|(_, note)| note.state != EntryState::NotMade);
        let ledger = attempted.map(|(evidence, note)| Made {
            thing: note.thing,
            label: note.label.clone(),
            ids: note.ids.clone(),
            state: note.state,
            evidence,
        });
        Self {
            format: FORMAT,
            roadtest: env!("CARGO_PKG_VERSION").to_owned(),
            product: start.product.clone(),
            target: start.target.to_string(),
            started_at: format!("{:.0}", start.started_at),
            duration_ms: trace.events().last().map_or(0, |event| event.at_ms),
            requests: trace.exchanges().count(),
            consent: start.consent.clone(),
            ending: trace.ending(),
            level: journey.level,
            checkpoints: journey.marks.iter().map(|mark| (mark.checkpoint, mark.state)).collect(),
            journey: journey.marks,
            capabilities: journey.capabilities,
            ledger: ledger.collect(),
            rule_sets,
        }
    }

    /// The results for the 77 criteria of the standard.
    pub fn criteria(&self) -> &[RuleResult] {
        self.rule_sets.get(agentdrives::RULE_SET.id).map_or(&[], |set| &set.results)
    }

    pub fn left_behind(&self) -> impl Iterator<Item = &Made> {
        self.ledger.iter().filter(|made| made.state != EntryState::Removed)
    }
}

impl RuleResult {
    pub(super) fn new(Selected { section, rule, .. }: Selected, finding: Finding) -> Self {
        let strict_verdict = finding.strict_verdict();
        let falls_short = [finding.verdict, strict_verdict]
            .iter()
            .any(|verdict| matches!(verdict, Verdict::Partly | Verdict::Fail));
        Self {
            id: rule.id.to_owned(),
            title: rule.title.to_owned(),
            section: section.id.to_owned(),
            class: rule.class,
            verdict: finding.verdict,
            strict_verdict,
            basis: finding.basis,
            evidence: finding.all_evidence(),
            cause: finding.stop.as_ref().map(|stop| stop.cause),
            remedy: finding.stop.map(|stop| stop.remedy),
            advice: falls_short.then(|| rule.advice.to_owned()),
            summary: finding.summary,
            clauses: finding.clauses,
        }
    }
}
