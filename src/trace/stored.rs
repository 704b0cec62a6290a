//! A run folder on disk, read as a stream so that memory does not grow with its attempts.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use bytes::Bytes;
use serde_json::Value;

use super::{BODIES_FOLDER, Event, FORMAT, Kind, SHARED, Start, TRACE_FILE, Trace};

pub(crate) struct StoredRun {
    folder: PathBuf,
}

impl StoredRun {
    pub fn open(folder: &Path) -> Result<Self> {
        let run = Self::for_audit(folder);
        let first = run.lines()?.next().transpose()?.unwrap_or_default();
        let path = folder.join(TRACE_FILE);
        match serde_json::from_slice::<Value>(&first).ok().and_then(|first| first["format"].as_u64()) {
            None => bail!("{} is not a roadtest trace: its first line states no format", path.display()),
            Some(format) if format > FORMAT.into() => {
                bail!(
                    "{} has format {format} and this roadtest reads up to {FORMAT}; upgrade roadtest",
                    path.display()
                )
            }
            Some(_) => Ok(run),
        }
    }

    /// Takes the folder as it is: an audit must be able to say that the first line was changed.
    pub fn for_audit(folder: &Path) -> Self {
        Self { folder: folder.to_owned() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The trace's lines, each with its line break if it has one.
    pub(super) fn lines(&self) -> Result<impl Iterator<Item = io::Result<Vec<u8>>> + use<>> {
        let path = self.folder.join(TRACE_FILE);
        let unreadable = || format!("cannot read {}; give the run folder that a drive wrote", path.display());
        let mut reader = BufReader::new(File::open(&path).with_context(unreadable)?);
        Ok(std::iter::from_fn(move || {
            let mut line = Vec::new();
            reader.read_until(b'\n', &mut line).map(|length| (length > 0).then_some(line)).transpose()
        }))
    }

    /// The events that are `wanted`, with their bodies. A last line that a kill cut off is left out.
    pub fn events(&self, wanted: impl Fn(&Event) -> bool) -> Result<impl Iterator<Item = Result<Event>>> {
        let mut bodies =
            Bodies { folder: self.folder.join(BODIES_FOLDER), attempt: SHARED, loaded: HashMap::new() };
        let mut read = move |line: Vec<u8>| -> Result<Option<Event>> {
            let mut event: Event = match serde_json::from_slice(&line) {
                Err(_) if !line.ends_with(b"\n") => return Ok(None),
                parsed => parsed?,
            };
            if !wanted(&event) {
                return Ok(None);
            }
            bodies.load(&mut event)?;
            Ok(Some(event))
        };
        let path = self.folder.join(TRACE_FILE);
        Ok(self.lines()?.zip(1..).filter_map(move |(line, number): (_, u64)| {
            let damaged =
                || format!("{} line {number} is damaged; get a whole copy of the run", path.display());
            line.map_err(Into::into).and_then(&mut read).with_context(damaged).transpose()
        }))
    }

    /// The start of the run's own drive. Those before it were carried over by a retest.
    pub fn start(&self) -> Result<Start> {
        let own = self.events(|event| !event.carried)?.next().transpose()?;
        match own.map(|event| event.kind) {
            Some(Kind::Start(start)) => Ok(*start),
            _ => bail!("the trace in {} has no start event", self.folder.display()),
        }
    }

    /// Gives `visit` each attempt in turn, together with what its drive's attempts share.
    pub fn each_attempt(&self, mut visit: impl FnMut(&Trace)) -> Result<()> {
        let (mut shared, mut current) = (Vec::<Event>::new(), Vec::<Event>::new());
        let mut finish = |shared: &[Event], mut events: Vec<Event>| {
            events.extend_from_slice(shared);
            Trace::from_events(events).map(|trace| visit(&trace))
        };
        for event in self.events(|event| !matches!(event.kind, Kind::Seal(_)))? {
            let event = event?;
            let attempt = current.first().map(|first| first.attempt);
            if matches!(event.kind, Kind::Start(_)) && !shared.is_empty() {
                finish(&std::mem::take(&mut shared), std::mem::take(&mut current))?;
            } else if attempt.is_some_and(|attempt| event.attempt > attempt) {
                finish(&shared, std::mem::take(&mut current))?;
            } else if event.attempt != SHARED && attempt.is_some_and(|attempt| event.attempt < attempt) {
                // A stream that closed after its attempt was over.
                continue;
            }
            if event.attempt == SHARED { &mut shared } else { &mut current }.push(event);
        }
        finish(&shared, current)
    }
}

/// Reads stored bodies, each once per attempt.
struct Bodies {
    folder: PathBuf,
    attempt: u32,
    loaded: HashMap<String, Bytes>,
}

impl Bodies {
    fn load(&mut self, event: &mut Event) -> io::Result<()> {
        if std::mem::replace(&mut self.attempt, event.attempt) != event.attempt {
            self.loaded.clear();
        }
        if let Kind::Http(exchange) = &mut event.kind {
            exchange.seq = event.seq;
        }
        event.kind.bodies_mut().into_iter().try_for_each(|body| body.load(&mut |name| self.read(name)))
    }

    fn read(&mut self, name: &str) -> io::Result<Bytes> {
        if let Some(bytes) = self.loaded.get(name) {
            return Ok(bytes.clone());
        }
        let bytes = read_body(&self.folder, name)?;
        Ok(self.loaded.entry(name.to_owned()).or_insert(bytes.into()).clone())
    }
}

pub(super) fn read_body(folder: &Path, name: &str) -> io::Result<Vec<u8>> {
    let path = folder.join(name);
    // A run may come from a stranger: neither a name nor a link may lead out of its folder.
    if !name.bytes().all(|byte| byte.is_ascii_hexdigit()) || path.is_symlink() {
        return Err(io::Error::other(format!("{name:?} is not a stored body")));
    }
    fs::read(&path).map_err(|error| io::Error::other(format!("{}: {error}", path.display())))
}
