//! What a rule finds in a trace: a verdict, its clauses, and the events behind them.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Panel;
use crate::trace::{Question, Seq, Stop};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Verdict {
    Pass,
    Partly,
    Fail,
    NotApplicable,
    NotMeasured,
}

impl Verdict {
    /// All met is a pass, none a fail. An empty set never passes.
    pub fn of_share(met: usize, total: usize) -> Self {
        match met {
            0 => Self::Fail,
            _ if met == total => Self::Pass,
            _ => Self::Partly,
        }
    }

    /// As [`Self::of_share`], but under half is a fail.
    pub fn of_majority(met: usize, total: usize) -> Self {
        if met * 2 < total { Self::Fail } else { Self::of_share(met, total) }
    }

    pub fn is_graded(self) -> bool {
        matches!(self, Self::Pass | Self::Partly | Self::Fail)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Basis {
    /// The product did it.
    Observed,
    /// Its docs or spec say so.
    Declared,
    /// A model judged it.
    Model,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ClauseState {
    Met,
    Unmet,
    Unchecked,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Clause {
    /// What is asked, as a statement that is true when it is met.
    pub text: String,
    pub state: ClauseState,
    /// It counts for `strict_verdict` only.
    pub strict: bool,
    /// Counts, the items at fault, a quote, or why it is unchecked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    pub evidence: Vec<Seq>,
    #[serde(skip)]
    stop: Option<Stop>,
    /// What a panel of models is asked about it.
    #[serde(skip)]
    pub question: Option<Question>,
}

impl Clause {
    pub fn new(text: impl Into<String>, met: bool, evidence: impl IntoIterator<Item = Seq>) -> Self {
        let state = if met { ClauseState::Met } else { ClauseState::Unmet };
        let evidence = evidence.into_iter().collect();
        Self { text: text.into(), state, strict: false, detail: None, evidence, stop: None, question: None }
    }

    pub fn unchecked(text: impl Into<String>, stop: Stop) -> Self {
        let detail = Some(format!("{} {}", stop.reason, stop.remedy));
        Self { state: ClauseState::Unchecked, detail, stop: Some(stop), ..Self::new(text, false, []) }
    }

    pub fn detail(self, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()).filter(|detail| !detail.is_empty()), ..self }
    }

    pub fn asking(self, question: Question) -> Self {
        Self { question: Some(question), ..self }
    }

    /// Makes it count for the strict verdict only.
    pub fn for_strict(self) -> Self {
        Self { strict: true, ..self }
    }

    pub fn is_met(&self) -> bool {
        self.state == ClauseState::Met
    }

    pub fn is_unmet(&self) -> bool {
        self.state == ClauseState::Unmet
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub verdict: Verdict,
    /// One or two sentences on what the product did, with counts and names.
    pub summary: String,
    pub basis: Basis,
    pub clauses: Vec<Clause>,
    /// Why it is not measured.
    pub stop: Option<Stop>,
    /// What a panel of models answered about it.
    pub panel: Option<Panel>,
    /// What it adds to its rule set's score, where the verdict alone does not tell.
    pub points: Option<usize>,
    /// The page that it grades, if it grades the best one on a subject.
    pub page: Option<Seq>,
    evidence: Vec<Seq>,
    lifted: bool,
}

impl Finding {
    /// The evidence of its clauses counts too, so `evidence` may be empty if they have some.
    pub fn new(
        verdict: Verdict,
        summary: impl Into<String>,
        evidence: impl IntoIterator<Item = Seq>,
    ) -> Self {
        let (summary, evidence) = (summary.into(), evidence.into_iter().collect());
        Self {
            verdict,
            summary,
            basis: Basis::Observed,
            clauses: Vec::new(),
            stop: None,
            evidence,
            panel: None,
            points: None,
            page: None,
            lifted: false,
        }
    }

    pub fn pass(summary: impl Into<String>, evidence: impl IntoIterator<Item = Seq>) -> Self {
        Self::new(Verdict::Pass, summary, evidence)
    }

    pub fn partly(summary: impl Into<String>, evidence: impl IntoIterator<Item = Seq>) -> Self {
        Self::new(Verdict::Partly, summary, evidence)
    }

    pub fn fail(summary: impl Into<String>, evidence: impl IntoIterator<Item = Seq>) -> Self {
        Self::new(Verdict::Fail, summary, evidence)
    }

    pub fn not_measured(stop: Stop) -> Self {
        Self { stop: Some(stop.clone()), ..Self::new(Verdict::NotMeasured, stop.reason, []) }
    }

    /// All met is a pass, none a fail, a mix partly. If an unchecked clause could tip it, it is not measured.
    pub fn of_clauses(summary: impl Into<String>, clauses: impl IntoIterator<Item = Clause>) -> Self {
        let clauses: Vec<_> = clauses.into_iter().collect();
        let met = clauses.iter().filter(|clause| clause.is_met()).count();
        let is_mixed = met > 0 && clauses.iter().any(Clause::is_unmet);
        let finding = match clauses.iter().find_map(|clause| clause.stop.clone()) {
            Some(stop) if !is_mixed => Self::not_measured(stop),
            _ => Self::new(Verdict::of_share(met, clauses.len()), summary, []),
        };
        finding.with(clauses)
    }

    /// As [`Self::of_clauses`]. The summary is `sound`, or `lead` followed by the details of what is unmet.
    pub fn of_shortfalls(sound: &str, lead: &str, clauses: Vec<Clause>) -> Self {
        let unmet: Vec<_> = clauses
            .iter()
            .filter(|clause| clause.is_unmet())
            .filter_map(|clause| clause.detail.as_ref())
            .collect();
        let summary =
            if unmet.is_empty() { sound.to_owned() } else { format!("{lead} {}.", super::listed(&unmet)) };
        Self::of_clauses(summary, clauses)
    }

    /// Adds clauses that explain the verdict without changing it.
    pub fn with(mut self, clauses: impl IntoIterator<Item = Clause>) -> Self {
        self.clauses.extend(clauses);
        self
    }

    /// Cites more events, such as the controls beside a clause's own.
    pub fn citing(mut self, evidence: impl IntoIterator<Item = Seq>) -> Self {
        self.evidence.extend(evidence);
        self
    }

    /// Adds a clause that only the strict verdict asks for.
    pub fn strict(self, clause: Clause) -> Self {
        self.with([clause.for_strict()])
    }

    /// Adds a strict clause that, when met, makes the strict verdict a pass.
    pub fn lift(self, clause: Clause) -> Self {
        Self { lifted: clause.is_met(), ..self }.strict(clause)
    }

    /// Gives way to `doubt` unless it is a pass: what the drive did not get to see might have made it one.
    pub fn unless_unseen(self, doubt: impl FnOnce() -> Option<Stop>) -> Self {
        if matches!(self.verdict, Verdict::Pass | Verdict::NotMeasured) {
            return self;
        }
        doubt().map_or(self, Self::not_measured)
    }

    /// Gives way to `doubt` only if it is a fail. For a share of items, where one more could not undo a fault seen.
    pub fn unless_tipped(self, doubt: impl FnOnce() -> Option<Stop>) -> Self {
        if self.verdict == Verdict::Fail { self.unless_unseen(doubt) } else { self }
    }

    pub fn declared(self) -> Self {
        Self { basis: Basis::Declared, ..self }
    }

    /// Adds the panel's answers. If they `decide` a verdict, that is its basis.
    pub fn heard(self, panel: Panel, decide: bool) -> Self {
        Self { panel: Some(panel), basis: if decide { Basis::Model } else { self.basis }, ..self }
    }

    pub fn of_page(self, page: Seq) -> Self {
        Self { page: Some(page), ..self }
    }

    pub fn worth(self, points: usize) -> Self {
        Self { points: Some(points), ..self }
    }

    pub fn strict_verdict(&self) -> Verdict {
        let has = |state| self.clauses.iter().any(|clause| clause.strict && clause.state == state);
        match self.verdict {
            Verdict::Partly | Verdict::Fail if self.lifted => Verdict::Pass,
            Verdict::Pass if has(ClauseState::Unmet) => Verdict::Partly,
            Verdict::Pass if has(ClauseState::Unchecked) => Verdict::NotMeasured,
            same => same,
        }
    }

    /// Each cited event once, those of unmet clauses first.
    pub fn all_evidence(&self) -> Vec<Seq> {
        let of_clauses = |unmet| {
            self.clauses
                .iter()
                .filter(move |clause| clause.is_unmet() == unmet)
                .flat_map(|clause| &clause.evidence)
        };
        let mut seen = BTreeSet::new();
        of_clauses(true)
            .chain(&self.evidence)
            .chain(of_clauses(false))
            .copied()
            .filter(|seq| seen.insert(*seq))
            .collect()
    }
}

/// A grader that returns `Result<Finding, Stop>` can use `?` for whatever keeps it from looking.
impl From<Result<Finding, Stop>> for Finding {
    fn from(result: Result<Finding, Stop>) -> Self {
        result.unwrap_or_else(Self::not_measured)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clause(state: char) -> Clause {
        match state {
            '?' => Clause::unchecked("c", Stop::stuck("no")),
            _ => Clause::new("c", state == '+', [1]),
        }
    }

    #[test]
    fn an_unchecked_clause_blocks_only_a_verdict_that_it_could_tip() {
        let verdict = |states: &str| Finding::of_clauses("", states.chars().map(clause)).verdict;
        assert_eq!(
            ["++", "+-", "--", ""].map(verdict),
            [Verdict::Pass, Verdict::Partly, Verdict::Fail, Verdict::Fail]
        );
        assert_eq!(
            ["+?", "-?", "+-?"].map(verdict),
            [Verdict::NotMeasured, Verdict::NotMeasured, Verdict::Partly]
        );
    }

    #[test]
    fn strict_is_never_better_unless_lifted() {
        let strict = |state| Finding::pass("", [1]).strict(clause(state)).strict_verdict();
        assert_eq!(['+', '-', '?'].map(strict), [Verdict::Pass, Verdict::Partly, Verdict::NotMeasured]);
        assert_eq!(Finding::fail("", [1]).strict(clause('+')).strict_verdict(), Verdict::Fail);
        assert_eq!(Finding::fail("", [1]).lift(clause('+')).strict_verdict(), Verdict::Pass);
    }
}
