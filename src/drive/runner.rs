//! Runs a plan's scenarios, and tidies up even when the drive is cut short.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;
use std::time::Duration;

use futures::FutureExt;
use futures::future::join_all;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use super::scenario::{Need, Scenario};
use super::steps::Walk;
use super::{Plan, Session};
use crate::trace::{Cause, Ending, Kind, Stop};

/// Room for a few rate-limit waits, after the attempt's own time is up.
const TIDYING_TIME: Duration = Duration::from_secs(5 * 60);

/// What the drive is doing, for whoever watches.
pub(crate) enum Progress<'p> {
    Started(&'p Scenario),
    /// With the reason, if it did not run to its end.
    Ended(&'p Scenario, Option<&'p Stop>),
}

pub(super) struct Runner<'r> {
    pub plan: &'r Plan,
    pub session: &'r Session,
    pub watch: &'r dyn Fn(Progress<'_>),
    /// Why a scenario that would have given something stopped. Those that need it inherit the reason.
    pub withheld: RefCell<BTreeMap<Need, Stop>>,
}

impl Runner<'_> {
    pub async fn run(&self, interrupt: &CancellationToken) -> Ending {
        let limit = Duration::from_secs(self.session.gate.limits().attempt_seconds);
        let ending = tokio::select! {
            () = self.run_waves(false) => Ending::Finished,
            () = tokio::time::sleep(limit) => Ending::OutOfTime,
            () = interrupt.cancelled() => Ending::Interrupted,
        };
        match tokio::time::timeout(TIDYING_TIME, self.run_waves(true)).await {
            Err(_) if ending == Ending::Finished => Ending::OutOfTime,
            _ => ending,
        }
    }

    async fn run_waves(&self, tidying: bool) {
        for wave in &self.plan.waves {
            let due = wave.iter().filter(|scenario| scenario.phase.tidies() == tidying);
            join_all(due.map(|scenario| self.run_scenario(scenario))).await;
        }
    }

    async fn run_scenario(&self, scenario: &Scenario) {
        let stop = match self.obstacle(scenario) {
            Some(stop) => Some(stop),
            None => {
                (self.watch)(Progress::Started(scenario));
                let span = tracing::debug_span!("scenario", name = scenario.name);
                // A bug in one scenario must not keep the drive from tidying up.
                let outcome =
                    AssertUnwindSafe(self.run_steps(scenario)).catch_unwind().instrument(span).await;
                outcome.unwrap_or_else(|_| Err(Stop::internal("a step panicked"))).err()
            }
        };
        let closing = Held::new(self.session, scenario);
        if let Some(stop) = &stop {
            closing.0.skip(&scenario.measures, stop.clone());
            for need in &scenario.gives {
                self.withheld.borrow_mut().entry(*need).or_insert_with(|| stop.clone());
            }
        }
        closing.0.gate.record(Kind::Done);
        let stop = stop.map(|stop| Stop { reason: self.session.gate.secrets().scrub(&stop.reason), ..stop });
        (self.watch)(Progress::Ended(scenario, stop.as_ref()));
    }

    fn obstacle(&self, scenario: &Scenario) -> Option<Stop> {
        self.plan.lacks_consent(scenario).or_else(|| {
            let need = scenario.needs.iter().find(|need| !self.session.has(**need))?;
            Some(self.withheld.borrow().get(need).cloned().unwrap_or_else(|| need.unmet()))
        })
    }

    async fn run_steps(&self, scenario: &Scenario) -> Result<(), Stop> {
        let mut walk = Walk::new(self.session, None);
        for step in &scenario.steps {
            if !walk.take(&Held::new(self.session, scenario).0, step).await? {
                return Err(Stop::new(
                    Cause::Stuck,
                    format!("The step `{}` did not get what it expected.", step.name),
                ));
            }
        }
        Ok(())
    }
}

/// A step's session. Its events are written when it is dropped, however the step ends.
struct Held(Session);

impl Held {
    fn new(session: &Session, scenario: &Scenario) -> Self {
        Self(session.for_step(&scenario.name))
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.0.gate.recorder().release();
    }
}
