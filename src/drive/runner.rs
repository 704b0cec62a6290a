//! Runs a plan's scenarios, attempt by attempt, and tidies up even when the drive is cut short.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::RangeBounds;
use std::panic::AssertUnwindSafe;
use std::time::Duration;

use futures::FutureExt;
use futures::future::join_all;
use tokio::sync::SetOnce;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use super::scenario::{Need, Phase, Scenario};
use super::steps::{Actions, Walk};
use super::{Plan, Session};
use crate::trace::{Cause, End, Ending, Kind, Stop};

/// Room for a few rate-limit waits, after the attempt's own time is up.
const TIDYING_TIME: Duration = Duration::from_secs(5 * 60);

/// How long an interrupted drive waits for a create that is on its way.
const SETTLING_TIME: Duration = Duration::from_secs(10);

/// What the drive is doing, for whoever watches.
pub(crate) enum Progress<'p> {
    Attempt(u32),
    Started(&'p Scenario),
    /// The origin that is about to get its first write.
    FirstWrite(&'p str),
    /// With the reason, if it did not run to its end.
    Ended(&'p Scenario, Option<&'p Stop>),
}

#[derive(Clone)]
pub(super) struct Runner<'r> {
    plan: &'r Plan,
    session: Session,
    watch: &'r dyn Fn(Progress<'_>),
    interrupt: &'r CancellationToken,
    /// Why a scenario that would have given something stopped. Those that need it inherit the reason.
    withheld: RefCell<BTreeMap<Need, Stop>>,
    more_attempts_follow: bool,
}

impl<'r> Runner<'r> {
    pub fn new(
        plan: &'r Plan,
        session: Session,
        watch: &'r dyn Fn(Progress<'_>),
        interrupt: &'r CancellationToken,
    ) -> Self {
        Self { plan, session, watch, interrupt, withheld: RefCell::default(), more_attempts_follow: false }
    }

    /// Runs once what the attempts share, then each attempt from a copy of what that found.
    pub async fn run(self) {
        self.session.gate.ledger().load(self.plan.drive.given_secrets());
        self.session.known.slot().set(Actions(super::actions::run));
        let repeat = &self.plan.drive.repeat;
        let first_own = if repeat.reuse_identity { Phase::Work } else { Phase::GetIn };
        let (limit, started) =
            (Duration::from_secs(self.session.gate.limits().attempt_seconds), Instant::now());
        let ending = self.bounded(limit, self.run_phases(..first_own)).await;
        if ending != Ending::Finished {
            return self.finish(ending).await;
        }
        let (mut time_left, mut gap) = (limit.saturating_sub(started.elapsed()), Duration::ZERO);
        for attempt in 1..=repeat.attempts.get() {
            (self.watch)(Progress::Attempt(attempt));
            let more_attempts_follow = attempt < repeat.attempts.get();
            let runner =
                Self { session: self.session.for_attempt(attempt), more_attempts_follow, ..self.clone() };
            let journey = sleep(gap).then(|()| runner.run_phases(first_own..Phase::Remove));
            let ending = runner.bounded(time_left.saturating_add(gap), journey).await;
            runner.finish(ending).await;
            if ending == Ending::Interrupted {
                return;
            }
            (time_left, gap) = (limit, Duration::from_secs(repeat.gap_seconds));
        }
    }

    async fn bounded(&self, limit: Duration, work: impl Future<Output = ()>) -> Ending {
        let interrupted = async {
            self.interrupt.cancelled().await;
            // The answer to a create that is on its way may be the only word of what it made.
            let give_up = Instant::now() + SETTLING_TIME;
            while self.session.gate.ledger().close() && Instant::now() < give_up {
                sleep(Duration::from_millis(10)).await;
            }
        };
        tokio::select! {
            biased;
            () = interrupted => Ending::Interrupted,
            outcome = timeout(limit, work) => match outcome {
                _ if self.interrupt.is_cancelled() => Ending::Interrupted,
                Ok(()) => Ending::Finished,
                Err(_) => Ending::OutOfTime,
            },
        }
    }

    async fn finish(mut self, ending: Ending) {
        self.more_attempts_follow &= ending != Ending::Interrupted;
        let ending = match timeout(TIDYING_TIME, self.run_phases(Phase::Remove..)).await {
            Err(_) if ending == Ending::Finished => Ending::OutOfTime,
            _ => ending,
        };
        let recorder = self.session.gate.recorder().clone();
        // Dropping the session closes what is still open, so that it is recorded before the end.
        drop(self);
        recorder.record(Kind::End(End { ending }));
    }

    async fn run_phases(&self, phases: impl RangeBounds<Phase>) {
        for wave in &self.plan.waves {
            let due = wave.iter().filter(|scenario| phases.contains(&scenario.phase));
            let due: Vec<_> = due.map(|scenario| (scenario, SetOnce::new())).collect();
            let in_turn = async |(scenario, end): &(&Scenario, SetOnce<()>)| {
                for (_, earlier_end) in due.iter().filter(|(other, _)| scenario.rests_on(other)) {
                    earlier_end.wait().await;
                }
                self.run_scenario(scenario).await;
                end.set(()).ok();
            };
            join_all(due.iter().map(&in_turn)).await;
        }
    }

    async fn run_scenario(&self, scenario: &Scenario) {
        let stop = match self.obstacle(scenario) {
            Some(stop) => Some(stop),
            None => {
                (self.watch)(Progress::Started(scenario));
                super::act::forbid(&self.session);
                let span = tracing::debug_span!("scenario", name = scenario.name);
                // A bug in one scenario must not keep the drive from tidying up.
                let outcome =
                    AssertUnwindSafe(self.run_steps(scenario)).catch_unwind().instrument(span).await;
                outcome.unwrap_or_else(|_| Err(Stop::internal("a step panicked"))).err()
            }
        };
        let closing = Held::new(&self.session, scenario);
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
        let ends_shared_identity = self.plan.drive.repeat.reuse_identity && scenario.phase >= Phase::Revoke;
        let is_too_early =
            self.more_attempts_follow && (scenario.phase == Phase::Burst || ends_shared_identity);
        let unmet_need = || {
            let need = scenario.needs.iter().find(|need| !self.session.has(**need))?;
            Some(self.withheld.borrow().get(need).cloned().unwrap_or_else(|| need.unmet()))
        };
        let too_early =
            || is_too_early.then(|| Stop::new(Cause::NotSelected, "It runs in the last attempt only."));
        self.plan.lacks_consent(scenario).or_else(too_early).or_else(unmet_need)
    }

    async fn run_steps(&self, scenario: &Scenario) -> Result<(), Stop> {
        let mut walk = Walk::new(&self.session, &scenario.steps, None);
        let outcome = self.take_steps(&mut walk, scenario).await;
        walk.end(outcome.as_ref().err()).await;
        outcome
    }

    async fn take_steps(&self, walk: &mut Walk<'_>, scenario: &Scenario) -> Result<(), Stop> {
        for step in &scenario.steps {
            if !walk.take(&Held::new(&self.session, scenario).0, step).await? {
                return Err(Stop::stuck(format!("The step `{}` did not get what it expected.", step.name)));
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
