//! Notices that an origin has stopped answering, so that the drive does not add to its load or write into the dark.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::time::Instant;
use url::{Origin, Url};

use super::retry::tidies_up;
use super::{Gate, Transfer};
use crate::trace::{Cause, Exchange, FailureKind, Purpose, Stop};
use crate::wire::{Call, Effect, Reach};

/// So many time-outs in a row are worth a check. The addresses that were asked may be all that hangs.
const TIME_OUTS_BEFORE_CHECK: u32 = 4;
/// How long an origin that failed the check is left alone.
const REST: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(super) struct Silences(Mutex<HashMap<Origin, State>>);

#[derive(Default)]
struct State {
    /// A public address that has answered.
    answering: Option<Url>,
    time_outs: u32,
    silent_since: Option<Instant>,
}

/// What the watch needs to know of a call once that has gone out.
#[derive(Clone, Copy)]
pub(super) struct Sent {
    is_public_read: bool,
    /// A call with a time of its own may be meant to end in a time-out.
    has_own_time: bool,
}

impl Sent {
    pub fn of(call: &Call) -> Self {
        Self { is_public_read: call.public && call.method.is_safe(), has_own_time: call.timeout.is_some() }
    }
}

impl Silences {
    /// Refuses what would go to a silent origin, but for tidying up.
    pub fn check(&self, call: &Call, url: &Url) -> Result<(), Stop> {
        let since = self.states().get(&url.origin()).and_then(|state| state.silent_since);
        let tidies =
            tidies_up(&call.why.purpose) || matches!(call.effect, Effect::Remove(_) | Effect::EndSession);
        if tidies || since.is_none_or(|since| since.elapsed() > REST) {
            return Ok(());
        }
        let reason = format!("{} stopped answering during the drive.", url.origin().ascii_serialization());
        Err(Stop::new(Cause::TimedOut, reason).with_remedy("See that it is up, and drive it again."))
    }

    /// Gives the address by which to check the origin, when that is due.
    fn note(&self, sent: Sent, answer: &Exchange) -> Option<Url> {
        let mut states = self.states();
        let state = states.entry(answer.request.url.origin()).or_default();
        if answer.response.is_some() {
            (state.time_outs, state.silent_since) = (0, None);
            if state.answering.is_none() && sent.is_public_read {
                state.answering = Some(answer.request.url.clone());
            }
            return None;
        }
        let timed_out = answer.failure.as_ref().is_some_and(|failure| failure.kind == FailureKind::Timeout);
        state.time_outs += u32::from(timed_out && !sent.has_own_time);
        if state.time_outs < TIME_OUTS_BEFORE_CHECK {
            return None;
        }
        state.time_outs = 0;
        state.answering.clone()
    }

    fn states(&self) -> MutexGuard<'_, HashMap<Origin, State>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Gate {
    /// After several time-outs in a row, asks once more for an address that has answered.
    pub(super) async fn watch_for_silence(&self, sent: Sent, answer: &Exchange) {
        let Some(answering) = self.shared.silences.note(sent, answer) else { return };
        let mut check = Call::get(answering, Purpose::Explore).reach(Reach::Linked);
        check.public = true;
        let Ok(admitted) = self.admit(check).await else { return };
        let mut transfer = Transfer::start(self, admitted).await;
        transfer.read_to_end().await;
        let is_silent = transfer.finish().response.is_none();
        let mut states = self.shared.silences.states();
        states.entry(answer.request.url.origin()).or_default().silent_since = is_silent.then(Instant::now);
    }
}
