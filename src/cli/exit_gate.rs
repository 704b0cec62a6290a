//! Whether a report is good enough: what decides between exit codes 0 and 1.

use std::path::PathBuf;

use jiff::civil::Date;
use serde::Deserialize;

use super::flags::selector;
use super::{Exit, Failure};
use crate::drive::input::{Mistake, Parsed, Source};
use crate::grade::{Class, Report, RuleResult, Verdict, overlaps};
use crate::report::{self, Assessment, Comparison, Ruling, Shift, Waived};
use crate::trace::{Cause, Ending, StoredRun};

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Gate")]
pub(super) struct ExitGateFlags {
    /// Which results make the exit code 1
    #[arg(long, value_name = "WHAT", default_value = "core")]
    pub fail_on: FailOn,
    /// An earlier run, or its report.json, to compare with
    #[arg(long, value_name = "RUN")]
    pub baseline: Option<PathBuf>,
    /// The lowest level that meets the gate
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(0..=5))]
    min_level: Option<u8>,
    /// The lowest pass rate, from 0 to 1, of any task or checkpoint over --attempts
    #[arg(long, value_name = "R", value_parser = share)]
    min_pass_rate: Option<f64>,
    /// Criteria, sections or rule sets that must not be left unmeasured
    #[arg(long, value_name = "IDS", value_delimiter = ',', value_parser = selector)]
    require_measured: Vec<String>,
    /// A YAML list of results to let through, each with an id, a reason and an expiry date
    #[arg(long, value_name = "FILE")]
    waivers: Option<PathBuf>,
    /// Gate and compare by the strict verdicts
    #[arg(long)]
    pub strict: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Default, clap::ValueEnum, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub(super) enum FailOn {
    /// A core criterion fails
    #[default]
    Core,
    /// Any of the standard's criteria fails
    Any,
    /// Any result is worse than in --baseline
    Regression,
    /// None do
    Never,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Waiver {
    id: String,
    reason: String,
    /// The last day on which it holds, in UTC.
    expires: Parsed<Date>,
}

/// The flags with their files read, so that a mistake in one shows before a drive.
#[derive(Default)]
pub(crate) struct ExitGate {
    flags: ExitGateFlags,
    baseline: Option<Report>,
    waivers: Vec<Waiver>,
}

pub(super) struct Decision {
    pub exit: Exit,
    /// What kept the gate shut, and what waivers let through.
    pub notes: Vec<String>,
    /// The same as the reports state it.
    pub ruling: Ruling,
}

/// What a command has to show for a run.
pub(crate) struct Outcome {
    pub assessment: Assessment,
    pub(super) exit: Exit,
    pub(super) notes: Vec<String>,
}

impl ExitGateFlags {
    /// `earlier` is the baseline unless `--baseline` names another.
    pub fn load(&self, earlier: Option<Report>) -> Result<ExitGate, Failure> {
        let baseline =
            self.baseline.as_deref().map(report::read).transpose().map_err(Failure::input)?.or(earlier);
        if self.fail_on == FailOn::Regression && baseline.is_none() {
            return Err(Failure::input(
                "--fail-on regression compares with an earlier run; name it with --baseline",
            ));
        }
        let waivers = self.waivers.as_deref().map(|path| read_waivers(&Source::read(path)?)).transpose()?;
        Ok(ExitGate { flags: self.clone(), baseline, waivers: waivers.unwrap_or_default() })
    }

    /// As on the command line, without the paths of this machine.
    fn written(&self) -> String {
        let mut flags = vec![format!("--fail-on {}", self.fail_on)];
        flags.extend(self.min_level.map(|level| format!("--min-level {level}")));
        flags.extend(self.min_pass_rate.map(|rate| format!("--min-pass-rate {rate}")));
        if !self.require_measured.is_empty() {
            flags.push(format!("--require-measured {}", self.require_measured.join(",")));
        }
        flags.extend(self.strict.then(|| "--strict".to_owned()));
        flags.join(" ")
    }
}

fn read_waivers(source: &Source) -> Result<Vec<Waiver>, Failure> {
    let waivers: Vec<Waiver> = source.parse()?;
    for Waiver { id, reason, .. } in &waivers {
        let unknown = selector(id).err().map(|help| Mistake::new(format!("`{id}` cannot be waived"), help));
        let unexplained =
            reason.trim().is_empty().then(|| Mistake::new("a waiver needs a reason", "say why it may fail"));
        if let Some(mistake) = unknown.or(unexplained) {
            return Err(source.locate(mistake.at(id)).into());
        }
    }
    Ok(waivers)
}

impl ExitGate {
    pub fn assess(&self, report: Report, run: &StoredRun) -> anyhow::Result<Outcome> {
        let Decision { exit, notes, ruling } = self.rule_on(&report);
        Ok(Outcome { assessment: Assessment::new(report, ruling, run)?, exit, notes })
    }

    pub(super) fn rule_on(&self, report: &Report) -> Decision {
        let comparison =
            self.baseline.as_ref().map(|baseline| Comparison::new(baseline, report, self.flags.strict));
        let today = jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date();
        let (mut notes, mut obstacles) = (Vec::new(), self.shortfalls(report));
        let at_fault = self.results_at_fault(report, comparison.as_ref());
        for (id, problem) in &at_fault {
            match self.waiver_of(id) {
                Some(Waiver { reason, expires, .. }) if expires.0 >= today => {
                    notes.push(format!("Waived until {}: {id} {problem} ({reason}).", expires.0));
                }
                Some(waiver) => {
                    obstacles.push(format!("{id} {problem}, and its waiver expired on {}", waiver.expires.0))
                }
                None => obstacles.push(format!("{id} {problem}")),
            }
        }
        let falls_short = |result: &&RuleResult| {
            matches!(result.verdict_by(self.flags.strict), Verdict::Fail | Verdict::Partly)
                || at_fault.iter().any(|(id, _)| *id == result.id)
        };
        let waived = report.results().map(|(_, result)| result).filter(falls_short).filter_map(|result| {
            let Waiver { reason, expires, .. } =
                self.waiver_of(&result.id).filter(|it| it.expires.0 >= today)?;
            Some(Waived { id: result.id.clone(), reason: reason.clone(), expires: expires.0.to_string() })
        });
        let waived = waived.collect();

        let mut exit = if obstacles.is_empty() { Exit::Met } else { Exit::NotMet };
        obstacles.iter_mut().for_each(|obstacle| obstacle.push('.'));
        notes.extend(obstacles.iter().map(|obstacle| format!("Gate not met: {obstacle}")));
        if let Some((worse, why)) = self.no_result(report) {
            exit = worse;
            notes.push(why);
            obstacles.push("The drive says too little for any gate.".to_owned());
        }
        let ruling =
            Ruling { met: exit == Exit::Met, flags: self.flags.written(), obstacles, waived, comparison };
        Decision { exit, notes, ruling }
    }

    fn waiver_of(&self, id: &str) -> Option<&Waiver> {
        self.waivers.iter().filter(|waiver| overlaps(&waiver.id, id)).max_by_key(|waiver| *waiver.expires)
    }

    /// The drive says too little for any gate.
    fn no_result(&self, report: &Report) -> Option<(Exit, String)> {
        let with_cause = |wanted: Option<Cause>| {
            let mut unmeasured =
                report.results().map(|(_, result)| result).filter(|result| result.was_selected());
            let result = unmeasured
                .find(|result| result.cause.is_some() && (wanted.is_none() || result.cause == wanted))?;
            Some(format!("{} {}", result.summary, result.remedy.as_deref().unwrap_or_default()))
        };
        match report.ending {
            Some(Ending::Interrupted) => {
                Some((Exit::Interrupted, "Interrupted: the report is partial.".to_owned()))
            }
            Some(Ending::Unreachable | Ending::AccessRefused) => {
                Some((Exit::NoResult, with_cause(None).unwrap_or_default()))
            }
            _ if self.flags.fail_on == FailOn::Never => None,
            _ => with_cause(Some(Cause::Internal)).map(|why| (Exit::NoResult, why)),
        }
    }

    fn results_at_fault<'r>(
        &self,
        report: &'r Report,
        comparison: Option<&'r Comparison>,
    ) -> Vec<(&'r str, String)> {
        let ExitGateFlags { fail_on, strict, require_measured, .. } = &self.flags;
        let is_gated = |result: &RuleResult| {
            *fail_on == FailOn::Any || (*fail_on == FailOn::Core && result.class == Class::Core)
        };
        let failed = report
            .criteria()
            .iter()
            .filter(|result| is_gated(result) && result.verdict_by(*strict) == Verdict::Fail);
        let mut at_fault: Vec<_> = failed.map(|result| (result.id.as_str(), "fails".to_owned())).collect();

        // A gated result that is no longer measured could be failing unseen.
        for change in comparison.iter().flat_map(|comparison| comparison.with(Shift::Regressed)) {
            let is_hidden = change.after == Verdict::NotMeasured
                && report.criteria().iter().any(|result| result.id == change.id && is_gated(result));
            if *fail_on == FailOn::Regression || is_hidden {
                at_fault.push((&change.id, format!("went from {} to {}", change.before, change.after)));
            }
        }
        let unmeasured =
            report.results().filter(|(_, result)| result.verdict_by(*strict) == Verdict::NotMeasured);
        let required =
            unmeasured.filter(|(_, result)| require_measured.iter().any(|name| overlaps(name, &result.id)));
        at_fault.extend(required.map(|(_, result)| (result.id.as_str(), "is not measured".to_owned())));
        at_fault
    }

    fn shortfalls(&self, report: &Report) -> Vec<String> {
        let mut shortfalls = Vec::new();
        if self.flags.fail_on != FailOn::Never && matches!(report.ending, None | Some(Ending::OutOfTime)) {
            shortfalls.push("the drive did not reach its end".to_owned());
        }
        if let Some(lowest) = self.flags.min_level.filter(|lowest| report.level.value < *lowest) {
            shortfalls.push(format!("level {} is under {lowest}", report.level.value));
        }
        if let Some(lowest) = self.flags.min_pass_rate {
            let tasks = report.reliability.iter().flat_map(|figures| &figures.tasks);
            if tasks.clone().all(|task| task.pass_rate.is_none()) {
                shortfalls.push(
                    "no task has a pass rate; drive with --attempts and the consent for core work".to_owned(),
                );
            }
            // A checkpoint that never passed is something that the product lacks, which the level shows.
            let checkpoints = report
                .reliability
                .iter()
                .flat_map(|figures| &figures.checkpoints)
                .filter(|rate| rate.passed > 0);
            for rate in
                checkpoints.chain(tasks).filter(|rate| rate.pass_rate.is_some_and(|share| share < lowest))
            {
                shortfalls.push(format!(
                    "{} passed {} of {} runs, under {lowest}",
                    rate.name,
                    rate.passed,
                    rate.passed + rate.failed
                ));
            }
        }
        shortfalls
    }
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or("write a share from 0 to 1, such as 0.95")
}
