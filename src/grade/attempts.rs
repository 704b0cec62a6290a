//! Joins what each attempt of a drive showed, and what a retest carried over, into one report.

use std::collections::BTreeMap;

use super::drivers::Drivers;
use super::journey::Journey;
use super::reliability::Samples;
use super::{Made, RULE_SETS, Report, RuleResult, RuleSetResult, Verdict, Views, judge, rules};
use crate::trace::{Ending, EntryId, Site, Start, Trace};

/// Takes the attempts of a run one by one, oldest first, and keeps only what the report needs.
#[derive(Default)]
pub(crate) struct Grader {
    carried: Option<Outcome>,
    drive: Option<Drive>,
}

/// The attempts of one drive so far.
struct Drive {
    start: Start,
    /// As the last attempt saw it.
    site: Site,
    /// For each rule, in the registry's order.
    results: Vec<Votes<Verdict, RuleResult>>,
    journeys: Votes<u8, Journey>,
    ledger: BTreeMap<EntryId, Made>,
    samples: Samples,
    drivers: Drivers,
    requests: usize,
    duration_ms: u64,
    ending: Option<Ending>,
}

/// How often each outcome came up, with its latest instance.
type Votes<K, V> = BTreeMap<K, (usize, V)>;

struct Outcome {
    results: Vec<RuleResult>,
    journey: Journey,
}

impl Grader {
    pub fn add(&mut self, trace: &Trace) {
        if let Some(mut earlier) = self.drive.take_if(|drive| drive.start.run_id != trace.start().run_id) {
            self.carried = earlier.outcome(self.carried.take());
        }
        self.drive.get_or_insert_with(|| Drive::new(trace.start())).add(trace);
    }

    /// `None` if no attempt was added.
    pub fn report(self) -> Option<Report> {
        let mut drive = self.drive?;
        let Outcome { results, journey } = drive.outcome(self.carried)?;
        let mut results = results.into_iter();
        let rule_sets = RULE_SETS.iter().map(|set| {
            let results: Vec<_> = results.by_ref().take(set.rules().count()).collect();
            (
                set.id.to_owned(),
                RuleSetResult { title: set.title.to_owned(), score: (set.score)(&results), results },
            )
        });
        Some(Report {
            duration_ms: drive.duration_ms,
            requests: drive.requests,
            ending: drive.ending,
            ledger: drive.ledger.into_values().collect(),
            reliability: drive.samples.reliability(),
            goals: drive.drivers.goals,
            models: drive.drivers.models,
            ..Report::new(&drive.start, journey, rule_sets.collect())
        })
    }
}

impl Drive {
    fn new(start: &Start) -> Self {
        Self {
            start: start.clone(),
            site: Site::default(),
            results: rules().map(|_| Votes::new()).collect(),
            journeys: Votes::new(),
            ledger: BTreeMap::new(),
            samples: Samples::default(),
            drivers: Drivers::default(),
            requests: 0,
            duration_ms: 0,
            ending: None,
        }
    }

    fn add(&mut self, trace: &Trace) {
        let views = Views::new(trace, std::mem::take(&mut self.site));
        for (rule, votes) in rules().zip(&mut self.results) {
            let result = RuleResult::new(rule, judge(rule, &views));
            vote(votes, result.verdict, result);
        }
        let journey = Journey::retrace(&views);
        let is_first = self.journeys.is_empty();
        self.drivers.add(trace, is_first);
        self.samples.add(&views, &journey.marks);
        vote(&mut self.journeys, journey.level().value, journey);
        self.site = views.into_site();

        for (seq, note) in trace.ledger() {
            match Made::new(seq, note) {
                Some(made) => self.ledger.insert(note.entry, made),
                None => self.ledger.remove(&note.entry),
            };
        }
        self.requests +=
            trace.exchanges().filter(|exchange| is_first || !trace.is_shared(exchange.seq)).count();
        self.duration_ms = trace.events().last().map_or(0, |event| event.at_ms);
        self.ending = trace.ending();
    }

    /// What this drive left out is taken from `carried`.
    fn outcome(&mut self, carried: Option<Outcome>) -> Option<Outcome> {
        let results = std::mem::take(&mut self.results).into_iter().map(usual_result);
        let mut results = results.collect::<Option<Vec<_>>>()?;
        // Of levels that came up equally often, the lowest counts.
        let (_, mut journey) =
            std::mem::take(&mut self.journeys).into_values().rev().max_by_key(|(count, _)| *count)?;
        self.samples.regrade(&mut results);
        if let Some(carried) = carried {
            journey.carry_over(carried.journey);
            for (result, earlier) in results.iter_mut().zip(carried.results) {
                if !result.was_selected() {
                    *result = RuleResult { carried: true, ..earlier };
                }
            }
        }
        Some(Outcome { results, journey })
    }
}

fn vote<K: Ord, V>(votes: &mut Votes<K, V>, key: K, value: V) {
    let count = votes.remove(&key).map_or(0, |(count, _)| count);
    votes.insert(key, (count + 1, value));
}

/// The most frequent graded result, and the worse of two that tie. An attempt that could not look has no vote.
fn usual_result(votes: Votes<Verdict, RuleResult>) -> Option<RuleResult> {
    let graded = votes.iter().filter(|(verdict, _)| verdict.is_graded());
    let counts: BTreeMap<_, _> = graded.map(|(verdict, (count, _))| (*verdict, *count)).collect();
    let rank = |(count, result): &(usize, RuleResult)| {
        (result.verdict.is_graded(), result.verdict != Verdict::NotMeasured, *count)
    };
    let (_, result) = votes.into_values().max_by_key(rank)?;
    Some(RuleResult { varied: (counts.len() > 1).then_some(counts), ..result })
}
