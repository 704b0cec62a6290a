//! Which scenarios a drive runs, and in which order.

use std::collections::BTreeSet;

use super::DriveFile;
use super::input::{InputError, Mistake, Source, nearest};
use super::scenario::{Scenario, builtin, of_any_model, of_driver, of_panel};
use crate::trace::{Stop, StoredRun};

pub(crate) struct Plan {
    pub drive: DriveFile,
    /// The results that the drive is limited to. Empty for a whole drive.
    pub only: Vec<String>,
    /// Each wave ends before the next begins; a scenario starts once those of its wave that it rests on have ended.
    pub waves: Vec<Vec<Scenario>>,
    pub left_out: Vec<Scenario>,
    /// The run that a retest takes its other results from.
    pub earlier: Option<StoredRun>,
}

impl Plan {
    /// With `only`, it keeps the scenarios that are wanted, and those that they rest on.
    pub fn new(
        mut drive: DriveFile,
        only: Vec<String>,
        is_wanted: impl Fn(&Scenario) -> bool,
    ) -> Result<Self, InputError> {
        drive.agent.settle()?;
        drive.hints.load_spec(drive.limits.document_bytes)?;
        let mut with_models = Vec::new();
        if drive.agent.has_driver() {
            with_models.extend(of_driver(drive.agent.goes_first()));
        }
        if !drive.agent.panel.is_empty() {
            with_models.extend(of_panel());
        }
        if drive.agent.models().next().is_some() {
            with_models.extend(of_any_model());
        }
        // Models have budgets of their own, which must not eat into the planner's time.
        let thinking = u64::from(drive.agent.budget.seconds) * with_models.len() as u64;
        drive.limits.attempt_seconds = drive.limits.attempt_seconds.saturating_add(thinking);
        let mut scenarios = [builtin(), with_models].concat();
        let mut own = Vec::new();
        for path in &drive.scenarios {
            let source = Source::read(path)?;
            let scenario = Scenario::parse(&source)?;
            own.push((source, scenario.after.clone()));
            scenarios.retain(|other| other.name != scenario.name);
            scenarios.push(scenario);
        }
        for (source, after) in own {
            check_references(&after, &scenarios).map_err(|mistake| source.locate(mistake))?;
        }
        let left_out = if only.is_empty() { Vec::new() } else { leave_out(&mut scenarios, is_wanted) };
        Ok(Self { drive, only, waves: waves(scenarios)?, left_out, earlier: None })
    }

    pub fn scenarios(&self) -> impl Iterator<Item = &Scenario> {
        self.waves.iter().flatten()
    }

    /// Why `scenario` will be skipped, as far as that is known beforehand.
    pub fn lacks_consent(&self, scenario: &Scenario) -> Option<Stop> {
        scenario.consent.difference(&self.drive.allow).next().copied().map(Stop::no_consent)
    }
}

impl Scenario {
    pub(super) fn rests_on(&self, other: &Self) -> bool {
        let is_fed = other.phase <= self.phase && !self.needs.is_disjoint(&other.gives);
        self.name != other.name
            && (is_fed || self.after.contains(&other.name) || other.before.contains(&self.name))
    }
}

fn check_references(after: &[String], scenarios: &[Scenario]) -> Result<(), Mistake> {
    let names = || scenarios.iter().map(|scenario| scenario.name.as_str());
    after.iter().find(|wanted| names().all(|name| name != *wanted)).map_or(Ok(()), |unknown| {
        Err(Mistake::new(format!("there is no scenario `{unknown}`"), nearest(unknown, names()))
            .at(unknown)
            .at("after"))
    })
}

fn leave_out(scenarios: &mut Vec<Scenario>, is_wanted: impl Fn(&Scenario) -> bool) -> Vec<Scenario> {
    let mut pending: Vec<_> = scenarios.iter().filter(|scenario| is_wanted(scenario)).collect();
    let mut kept = BTreeSet::new();
    while let Some(scenario) = pending.pop() {
        if kept.insert(scenario.name.clone()) {
            pending.extend(scenarios.iter().filter(|other| scenario.rests_on(other)));
        }
    }
    scenarios.extract_if(.., |scenario| !scenario.phase.tidies() && !kept.contains(&scenario.name)).collect()
}

fn waves(mut waiting: Vec<Scenario>) -> Result<Vec<Vec<Scenario>>, InputError> {
    let mut waves: Vec<Vec<Scenario>> = Vec::new();
    while let Some(phase) = waiting.iter().map(|scenario| scenario.phase).min() {
        let is_ready = |scenario: &&Scenario| {
            scenario.phase == phase && !waiting.iter().any(|other| scenario.rests_on(other))
        };
        let (alone, together): (Vec<_>, Vec<_>) =
            waiting.iter().filter(is_ready).partition(|scenario| scenario.alone);
        let next = if together.is_empty() { alone.into_iter().take(1).collect() } else { together };
        let next: Vec<_> = next.into_iter().map(|scenario| scenario.name.clone()).collect();
        if next.is_empty() {
            let stuck: Vec<_> =
                waiting.iter().filter(|scenario| scenario.phase == phase).map(|s| s.name.as_str()).collect();
            let stuck = stuck.join(", ");
            return Err(InputError(format!(
                "these scenarios wait for each other or for a later phase: {stuck}; check their `after`"
            )));
        }
        let next: Vec<_> = waiting.extract_if(.., |scenario| next.contains(&scenario.name)).collect();
        let may_overlap = |scenario: &Scenario| scenario.phase == phase && !scenario.alone;
        match waves.last_mut() {
            Some(wave) if wave.iter().chain(&next).all(may_overlap) => wave.extend(next),
            _ => waves.push(next),
        }
    }
    Ok(waves)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scenarios(lines: &[&str]) -> Vec<Scenario> {
        lines
            .iter()
            .map(|line| yaml_serde::from_str(&format!("{{about: x, steps: [], name: {line}}}")).unwrap())
            .collect()
    }

    fn names(scenarios: &[Scenario]) -> String {
        scenarios.iter().map(|scenario| scenario.name.as_str()).collect::<Vec<_>>().join("+")
    }

    #[test]
    fn phases_needs_and_lone_scenarios_set_the_order() {
        let all = scenarios(&[
            "burst, alone: true",
            "crud, needs: [spec]",
            "spec, gives: [spec]",
            "other",
            "look, phase: read",
        ]);
        let order: Vec<_> = waves(all).unwrap().iter().map(|wave| names(wave)).collect();
        assert_eq!(order, ["look", "spec+other+crud", "burst"]);
        assert!(waves(scenarios(&["a, after: [b]", "b, after: [a]"])).is_err());
    }

    #[test]
    fn the_built_in_scenarios_name_only_each_other() {
        let all = builtin();
        all.iter().for_each(|scenario| check_references(&scenario.after, &all).unwrap());
    }

    #[test]
    fn a_selection_keeps_what_it_rests_on_and_the_tidying() {
        let mut all =
            scenarios(&["spec, gives: [spec]", "crud, needs: [spec]", "other", "bye, phase: delete"]);
        assert_eq!(names(&leave_out(&mut all, |scenario| scenario.name == "crud")), "other");
    }
}
