//! A stored trace in memory: all that grading may look at.

use std::collections::HashMap;
use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result, bail};
use bytes::Bytes;
use serde_json::Value;

use super::*;

#[derive(Clone, Debug)]
pub(crate) struct Trace {
    start: Start,
    /// In `seq` order.
    events: Vec<Event>,
}

impl Trace {
    /// Reads the run folder `run`. A last line that was cut off, as by a kill, is left out.
    pub fn open(run: &Path) -> Result<Self> {
        let path = run.join(TRACE_FILE);
        let text = fs::read(&path).with_context(|| {
            format!("cannot read {}; give the run folder that a drive wrote", path.display())
        })?;
        let mut lines = text.split_inclusive(|byte| *byte == b'\n').peekable();
        check_format(lines.peek().copied().unwrap_or_default())
            .with_context(|| path.display().to_string())?;

        let mut bodies = HashMap::new();
        let mut read_body = |name: &str| stored_body(run, name, &mut bodies);
        let mut events = Vec::new();
        for (index, line) in lines.enumerate() {
            let place =
                || format!("{} line {} is damaged; get a whole copy of the run", path.display(), index + 1);
            let mut event: Event = match serde_json::from_slice(line) {
                Err(_) if !line.ends_with(b"\n") => break,
                parsed => parsed.with_context(place)?,
            };
            for body in event.kind.bodies_mut() {
                body.load(&mut read_body).with_context(place)?;
            }
            events.push(event);
        }
        Self::from_events(events)
    }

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

fn check_format(first_line: &[u8]) -> Result<()> {
    let first: Option<Value> = serde_json::from_slice(first_line).ok();
    match first.and_then(|first| first["format"].as_u64()) {
        None => bail!("this is not a roadtest trace: its first line states no format"),
        Some(format) if format > FORMAT.into() => {
            bail!("the trace has format {format} and this roadtest reads up to {FORMAT}; upgrade roadtest")
        }
        Some(_) => Ok(()),
    }
}

fn stored_body(run: &Path, name: &str, loaded: &mut HashMap<String, Bytes>) -> io::Result<Bytes> {
    // A trace may come from a stranger: its names must not lead out of the folder.
    if !name.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Err(io::Error::other(format!("{name:?} is not a body's digest")));
    }
    if let Some(bytes) = loaded.get(name) {
        return Ok(bytes.clone());
    }
    let path = run.join(BODIES_FOLDER).join(name);
    let bytes = fs::read(&path).map_err(|error| io::Error::other(format!("{}: {error}", path.display())))?;
    Ok(loaded.entry(name.to_owned()).or_insert(bytes.into()).clone())
}
