//! What the drive left out, and why.

use super::Views;
use crate::grade::{Selected, overlaps, rules};
use crate::trace::{Cause, Ending, Halt, Kind, Planned, Skipped, Stop, events_of};

impl<'t> Views<'t> {
    /// The first reason that the drive gave for leaving out something that measures `id`.
    pub fn skipped(&self, id: &str) -> Option<Stop> {
        let mut skips = events_of!(self.trace, Skipped).map(|(_, skipped)| skipped);
        // That there is no MCP server says nothing of a criterion that the API serves as well.
        let is_beside_the_point = |skipped: &Skipped| {
            !id.starts_with("MCP")
                && skipped.stop.cause == Cause::NotMet
                && skipped.measures.iter().any(|it| it.starts_with("MCP"))
        };
        let skipped = skips
            .find(|it| it.measures.iter().any(|measure| overlaps(measure, id)) && !is_beside_the_point(it));
        skipped.map(|skipped| self.root_cause(&skipped.stop))
    }

    /// All that was left out for want of a credential has one cause, which is why the drive did not get in.
    fn root_cause(&self, stop: &Stop) -> Stop {
        let ended_a_way = || {
            events_of!(self.trace, WayIn)
                .any(|(_, way)| matches!(&way.halt, Some(Halt::Drive(own)) if own == stop))
        };
        let follows = matches!(stop.cause, Cause::NoCredential | Cause::NoSpec)
            || (stop.cause == Cause::Stuck && ended_a_way());
        follows.then(|| self.why_outside()).flatten().unwrap_or_else(|| stop.clone())
    }

    /// Why there is no evidence for `id`: the drive's own reason, or else that it met nothing to grade.
    pub fn why_not(&self, id: &str, nothing_met: &str) -> Stop {
        self.skipped(id).unwrap_or_else(|| Stop::new(Cause::NotMet, nothing_met))
    }

    /// Set if a scenario for `rule` broke off in the middle, so that what is missing proves nothing.
    pub(in crate::grade) fn cut_short(&self, rule: Selected) -> Option<Stop> {
        let measures_it = |measures: &[String]| measures.iter().any(|measure| rule.answers_to(measure));
        if let Some(stop) = self.broken_off()
            && self.unfinished().iter().any(|planned| measures_it(&planned.measures))
        {
            return Some(stop);
        }
        let mut skips = events_of!(self.trace, Skipped).map(|(_, skipped)| skipped);
        skips
            .find(|skipped| skipped.stop.cause == Cause::Internal && measures_it(&skipped.measures))
            .map(|s| s.stop.clone())
    }

    /// Set if any scenario that measures `id` was left out or broke off.
    pub(in crate::grade) fn not_wholly_driven(&self, id: &str) -> Option<Stop> {
        let rule = rules().find(|rule| rule.rule.id == id)?;
        let mut left_out = self.trace.start().left_out.iter().flat_map(|planned| &planned.measures);
        let is_left_out = left_out.any(|measure| rule.answers_to(measure));
        is_left_out.then(Stop::not_selected).or_else(|| self.cut_short(rule))
    }

    /// Why the drive as a whole did not reach its end.
    fn broken_off(&self) -> Option<Stop> {
        Some(match self.trace.ending() {
            Some(Ending::Finished) => return None,
            None | Some(Ending::Interrupted) => Stop::new(Cause::Interrupted, "The drive was interrupted."),
            Some(Ending::OutOfTime) => Stop::new(Cause::TimedOut, "The drive ran out of time."),
            Some(Ending::AccessRefused) => Stop::new(Cause::Blocked, "The site refused the given access.")
                .with_remedy("Check `access` in the drive file and its environment variables."),
            Some(Ending::Unreachable) => {
                let first = self.trace.answers().next().and_then(|answer| answer.inconclusive());
                first.unwrap_or_else(|| Stop::new(Cause::Unavailable, "The target gave no answer."))
            }
        })
    }

    fn unfinished(&self) -> &[&'t Planned] {
        self.cache.unfinished.get_or_init(|| {
            let done = self.trace.events().iter().filter(|event| matches!(event.kind, Kind::Done));
            let done: Vec<_> = done.filter_map(|event| event.scenario.as_ref()).collect();
            self.trace.start().planned.iter().filter(|planned| !done.contains(&&planned.scenario)).collect()
        })
    }
}
