//! Every rule that roadtest grades, and the names by which a user can pick them.

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Finding, RuleResult, Score, Views, agentdrives, companions};

pub(crate) const RULE_SETS: &[RuleSet] = &[
    agentdrives::RULE_SET,
    companions::READINESS_SCAN,
    companions::ARD,
    companions::DOCS_SCORE,
    companions::MCP_DISCOVERY,
];

pub(crate) struct RuleSet {
    pub id: &'static str,
    pub title: &'static str,
    pub sections: &'static [Section],
    pub(super) score: fn(&[RuleResult]) -> Option<Score>,
}

pub(crate) struct Section {
    pub id: &'static str,
    pub title: &'static str,
    pub rules: &'static [Rule],
}

pub(crate) struct Rule {
    pub id: &'static str,
    pub class: Class,
    pub title: &'static str,
    /// How the verdict is reached, strict clauses included, for `explain` and the criteria reference.
    pub method: &'static str,
    /// What a vendor does to pass.
    pub advice: &'static str,
    pub(super) grade: fn(&Views<'_>) -> Finding,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Class {
    Core,
    Recommended,
    Advanced,
    /// A companion check that counts toward its rule set's score.
    Scored,
    /// A companion check that is only reported.
    Informational,
}

/// A rule with its place in the registry.
#[derive(Clone, Copy)]
pub(crate) struct Selected {
    pub set: &'static RuleSet,
    pub section: &'static Section,
    pub rule: &'static Rule,
}

impl RuleSet {
    pub fn rules(&'static self) -> impl Iterator<Item = Selected> {
        self.sections.iter().flat_map(move |section| {
            section.rules.iter().map(move |rule| Selected { set: self, section, rule })
        })
    }
}

impl Selected {
    /// Its id, the id's prefix such as `API`, its section and its rule set.
    fn names(self) -> impl Iterator<Item = &'static str> {
        let prefix = if self.set.id == agentdrives::RULE_SET.id {
            self.rule.id.split_once('-').map(|(prefix, _)| prefix)
        } else {
            None
        };
        [self.rule.id, self.section.id, self.set.id].into_iter().chain(prefix)
    }

    pub fn answers_to(self, selector: &str) -> bool {
        self.names().any(|name| name.eq_ignore_ascii_case(selector))
    }
}

pub(crate) fn rules() -> impl Iterator<Item = Selected> {
    RULE_SETS.iter().flat_map(RuleSet::rules)
}

/// Every name that picks at least one rule.
pub(crate) fn selectors() -> std::collections::BTreeSet<&'static str> {
    rules().flat_map(Selected::names).collect()
}

/// Whether some rule answers to both names.
pub(crate) fn overlaps(one: &str, other: &str) -> bool {
    static NAMES: LazyLock<Vec<Vec<&str>>> =
        LazyLock::new(|| rules().map(|rule| rule.names().collect()).collect());
    let holds = |names: &[&str], wanted| names.iter().any(|name| name.eq_ignore_ascii_case(wanted));
    NAMES.iter().any(|names| holds(names, one) && holds(names, other))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_standard_has_its_77_criteria_numbered_in_order() {
        assert_eq!(agentdrives::RULE_SET.rules().count(), 77);
        for section in agentdrives::RULE_SET.sections {
            for (index, rule) in section.rules.iter().enumerate() {
                assert!(rule.id.ends_with(&format!("-{:02}", index + 1)), "{} is out of place", rule.id);
            }
        }
    }
}
