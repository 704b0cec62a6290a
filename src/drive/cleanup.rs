//! Finishes the tidying of an earlier run, from its private ledger.

use std::rc::Rc;

use anyhow::Context;

use super::act::{self, History};
use super::input::{Address, InputError};
use super::setup::{create_trace, signing_settings};
use super::{DriveFile, Session, SetupError};
use crate::trace::{Consent, EntryId, EntryState, Kind, LedgerNote, Purpose, Start, StoredRun, Thing};
use crate::wire::identity::Key;
use crate::wire::ledger::{Entry, LedgerFile, StoredCall};
use crate::wire::{Call, Gate, random, state};

/// What holds others comes after them.
const ORDER: [Thing; 6] =
    [Thing::Object, Thing::Subscription, Thing::Key, Thing::Grant, Thing::Account, Thing::Client];

pub(crate) enum Fate {
    Removed,
    /// It turned out never to have been made.
    Absent,
    /// With the reason.
    Left(String),
}

/// Says what became of each thing that was still there. Its requests are recorded below the run's `cleanup` folder.
pub(crate) async fn run(
    mut drive: DriveFile,
    key: &Key,
    run: &StoredRun,
    is_dry: bool,
) -> Result<Vec<(LedgerNote, Fate)>, SetupError> {
    let Start { run_id, signature_agent, local, .. } = run.start()?;
    if !local {
        drive.signature.agent = drive.signature.agent.or(signature_agent.map(Address));
    }
    let left = leftovers(&drive, run, &run_id)?;
    if is_dry || left.is_empty() {
        return Ok(left
            .iter()
            .map(|entry| (entry.note.clone(), Fate::Left(outlook(entry).to_owned())))
            .collect());
    }
    // Asking for a cleanup is the consent to remove. The gate still allows only what is proved.
    drive.allow = [Consent::Write, Consent::Pay, Consent::Delete].into();
    let (settings, _directory) = signing_settings(&drive, key, &run_id).await?;
    let recorder = create_trace(&run.folder().join("cleanup").join(random::hex::<4>()))?;
    let gate = Gate::new(settings, recorder.clone()).map_err(|error| InputError(format!("{error:#}")))?;
    gate.ledger().load(drive.given_secrets());
    let session = Session { gate, drive: Rc::new(drive), known: Rc::default() };

    let mut outcomes = Vec::new();
    for entry in &left {
        let is_untracked = entry.note.thing == Thing::Object && entry.tracking.is_none();
        let history = if is_untracked { history_of(run, entry.note.entry) } else { History::default() };
        outcomes.push(act::remove_leftover(&session, entry, history).await);
    }
    let ledger = session.gate.ledger();
    let owner = |entry: &Entry| entry.removal.as_ref().map(|removal| removal.credential.clone());
    let mut told = Vec::new();
    for (entry, outcome) in left.iter().zip(outcomes) {
        // A key whose owner's session had lapsed has gone with its account all the same.
        let is_deleted_owner = |account: &Entry| {
            account.note.thing == Thing::Account
                && ledger.state_of(account.note.entry) == Some(EntryState::Removed)
                && owner(account) == owner(entry)
        };
        if outcome.is_err() && entry.note.thing == Thing::Key && left.iter().any(is_deleted_owner) {
            act::note_gone_with_account(&session, entry.note.entry).context("cannot update the ledger")?;
        }
        let note = ledger.get(entry.note.entry).map_or_else(|| entry.note.clone(), |entry| entry.note);
        let fate = match note.state {
            EntryState::Removed => Fate::Removed,
            EntryState::NotMade => Fate::Absent,
            _ => Fate::Left(outcome.err().map(|stop| stop.reason).unwrap_or_default()),
        };
        told.push((note, fate));
    }
    recorder.seal(key.signing_key()).context("cannot write the record of the cleanup")?;
    Ok(told)
}

/// The ledger's open entries, in the order of removal.
fn leftovers(drive: &DriveFile, run: &StoredRun, run_id: &str) -> Result<Vec<Entry>, SetupError> {
    if run_id.is_empty() || !run_id.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return Err(InputError("the run's id is damaged, so its ledger cannot be found".into()).into());
    }
    let path = state::ledger_file(run_id).context("cannot find the ledger")?;
    let made_something = || {
        run.events(|event| matches!(event.kind, Kind::Ledger(_)) && !event.carried)
            .map(|mut notes| notes.next().is_some())
    };
    if !path.exists() && made_something()? {
        let help = "clean up on the machine that drove, with the same XDG_STATE_HOME";
        return Err(InputError(format!("the run's ledger is not at {}; {help}", path.display())).into());
    }
    let mut left = LedgerFile { path, given: drive.given_secrets() }.read();
    left.retain(|entry| matches!(entry.note.state, EntryState::Made | EntryState::Intended));
    left.reverse();
    left.sort_by_key(|entry| ORDER.iter().position(|thing| *thing == entry.note.thing));
    Ok(left)
}

fn outlook(entry: &Entry) -> &'static str {
    match entry.note.state {
        EntryState::Intended => "the drive never learned whether it is there",
        _ if entry.removal.is_none() => "the drive knows no call that removes it",
        _ => "it can be removed",
    }
}

/// A trace that cannot be read has no history to give.
fn history_of(run: &StoredRun, entry: EntryId) -> History {
    let mut history = History::default();
    let events = run.events(|event| matches!(event.kind, Kind::Http(_) | Kind::Mcp(_)) && !event.carried);
    for event in events.into_iter().flatten().flatten() {
        let (why, values, read) = match &event.kind {
            Kind::Http(it) if it.why.object == Some(entry) => {
                let read = Call::get(it.request.url.clone(), Purpose::Verify);
                let body = it.request.body.json().cloned().unwrap_or_else(|| it.request.body.text().into());
                (&it.why, body, (it.worked() && it.request.method.is_safe()).then_some(read))
            }
            Kind::Mcp(it) if it.why.object == Some(entry) => {
                let read = Call::get(it.endpoint.clone(), Purpose::Verify)
                    .operation(it.label())
                    .json(it.arguments());
                (&it.why, it.arguments().clone(), it.worked().then_some(read))
            }
            _ => continue,
        };
        match (&why.purpose, read) {
            (Purpose::ReadBack, Some(read)) => history.read = Some(StoredCall::of(&read)),
            _ => history.sent.push(values),
        }
    }
    history
}
