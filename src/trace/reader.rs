//! One attempt of a drive in memory, with what all attempts share: all that a rule may look at.

use anyhow::{Result, bail};

use super::*;

#[derive(Clone, Debug)]
pub(crate) struct Trace {
    start: Start,
    /// In `seq` order.
    events: Vec<Event>,
}

impl Trace {
    pub fn from_events(mut events: Vec<Event>) -> Result<Self> {
        events.sort_by_key(|event| event.seq);
        for event in &mut events {
            if let Kind::Http(exchange) = &mut event.kind {
                exchange.seq = event.seq;
            }
        }
        link_mcp_calls(&mut events);
        let Some(Kind::Start(start)) = events.first().map(|event| &event.kind) else {
            bail!("the trace does not begin with a start event");
        };
        Ok(Self { start: Start::clone(start), events })
    }

    pub fn start(&self) -> &Start {
        &self.start
    }

    /// `None` if the drive was killed.
    pub fn ending(&self) -> Option<Ending> {
        self.events.iter().rev().find_map(|event| match &event.kind {
            Kind::End(end) => Some(end.ending),
            _ => None,
        })
    }

    pub fn events(&self) -> &[Event] {
        &self.events
    }

    pub fn event(&self, seq: Seq) -> Option<&Event> {
        self.events.binary_search_by_key(&seq, |event| event.seq).ok().map(|index| &self.events[index])
    }

    /// Whether the event was recorded once for all attempts.
    pub fn is_shared(&self, seq: Seq) -> bool {
        self.event(seq).is_some_and(|event| event.attempt == SHARED)
    }

    /// The time from the first request of the event's attempt to the event.
    pub fn ms_into_attempt(&self, seq: Seq) -> u64 {
        let Some(event) = self.event(seq) else { return 0 };
        let alike =
            self.exchanges().filter(|exchange| self.is_shared(exchange.seq) == (event.attempt == SHARED));
        event.at_ms.saturating_sub(alike.map(|exchange| exchange.sent_ms).min().unwrap_or(event.at_ms))
    }

    /// The events of one kind with their numbers; see [`events_of`].
    pub fn select<'t, T>(&'t self, pick: impl Fn(&'t Kind) -> Option<T>) -> impl Iterator<Item = (Seq, T)> {
        self.events.iter().filter_map(move |event| Some((event.seq, pick(&event.kind)?)))
    }

    pub fn exchange(&self, seq: Seq) -> Option<&Exchange> {
        match &self.event(seq)?.kind {
            Kind::Http(exchange) => Some(exchange),
            _ => None,
        }
    }

    /// Every request sent, redirect hops and retried ones included.
    pub fn exchanges(&self) -> impl Iterator<Item = &Exchange> {
        events_of!(self, Http).map(|(_, exchange)| exchange.as_ref())
    }

    /// The last exchange of each call: what the drive got in the end.
    pub fn answers(&self) -> impl Iterator<Item = &Exchange> {
        self.exchanges().filter(|exchange| exchange.then.is_none())
    }

    /// Each ledger entry in its final state.
    pub fn ledger(&self) -> Vec<(Seq, &LedgerNote)> {
        let by_entry = events_of!(self, Ledger).map(|(seq, note)| (note.entry, (seq, note)));
        by_entry.collect::<std::collections::BTreeMap<_, _>>().into_values().collect()
    }
}

/// `events_of!(trace, Skipped)` iterates over `(Seq, &Skipped)`.
macro_rules! events_of {
    ($trace:expr, $variant:ident) => {
        $trace.select(|kind| match kind {
            $crate::trace::Kind::$variant(event) => Some(event),
            _ => None,
        })
    };
}
pub(crate) use events_of;

/// Gives each MCP call its number and the exchange that carried it, as it had them in the drive.
fn link_mcp_calls(events: &mut [Event]) {
    for index in 0..events.len() {
        let (earlier, [Event { seq, kind: Kind::Mcp(call), .. }, ..]) = events.split_at_mut(index) else {
            continue;
        };
        call.seq = *seq;
        let carrier = call.http.and_then(|http| earlier.binary_search_by_key(&http, |event| event.seq).ok());
        if let Some(Kind::Http(exchange)) = carrier.map(|carrier| &earlier[carrier].kind) {
            call.exchange = Some(Exchange::clone(exchange));
        }
    }
}
