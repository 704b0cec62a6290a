//! Finishes the tidying of an earlier run, from its private ledger.

use anyhow::Context;

use super::file::{Address, InputError};
use super::setup::{create_trace, signing_settings};
use super::{DriveFile, SetupError};
use crate::trace::{Consent, EntryState, Kind, LedgerNote, Purpose, Start, StoredRun, Thing};
use crate::wire::identity::Key;
use crate::wire::ledger::{self, Entry};
use crate::wire::{Gate, random, state};

/// What holds others comes after them.
const ORDER: [Thing; 6] =
    [Thing::Object, Thing::Subscription, Thing::Key, Thing::Grant, Thing::Account, Thing::Client];

pub(crate) enum Fate {
    Removed,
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
    drive.signature.agent = drive.signature.agent.or(signature_agent.filter(|_| !local).map(Address));
    let left = leftovers(run, &run_id)?;
    if is_dry || left.is_empty() {
        let fate = |entry: &Entry| Fate::Left(obstacle(entry).unwrap_or("it can be removed").to_owned());
        return Ok(left.iter().map(|entry| (entry.note.clone(), fate(entry))).collect());
    }
    // Asking for a cleanup is the consent to remove. The gate still allows only what the ledger names.
    drive.allow = [Consent::Write, Consent::Pay, Consent::Delete].into();
    let (settings, _directory) = signing_settings(&drive, key, &run_id).await?;
    let recorder = create_trace(&run.folder().join("cleanup").join(random::hex::<4>()))?;
    let gate = Gate::new(settings, recorder.clone()).map_err(|error| InputError(format!("{error:#}")))?;

    let mut fates = Vec::new();
    for entry in &left {
        fates.push(remove(&gate, entry).await);
    }
    let is_deleted =
        |(entry, fate): (&Entry, &Result<(), Failed>)| entry.note.thing == Thing::Account && fate.is_ok();
    let deleted: Vec<_> = left
        .iter()
        .zip(&fates)
        .filter(|pair| is_deleted(*pair))
        .filter_map(|(account, _)| account.removal.as_ref())
        .collect();
    let mut told = Vec::new();
    for (entry, fate) in left.iter().zip(fates) {
        // A key whose owner's session had lapsed has gone with its account all the same.
        let owner = entry
            .removal
            .as_ref()
            .map(|removal| &removal.credential)
            .filter(|_| entry.note.thing == Thing::Key);
        let fate = fate.or_else(|why| {
            deleted.iter().any(|account| Some(&account.credential) == owner).then_some(()).ok_or(why)
        });
        if fate.is_ok() {
            gate.ledger().removed(entry.note.entry).context("cannot update the ledger")?;
        }
        told.push((entry.note.clone(), fate.map_or_else(Fate::Left, |()| Fate::Removed)));
    }
    recorder.seal(key.signing_key()).context("cannot write the record of the cleanup")?;
    Ok(told)
}

/// Why a thing is still there.
type Failed = String;

/// The ledger's open entries, in the order of removal.
fn leftovers(run: &StoredRun, run_id: &str) -> Result<Vec<Entry>, SetupError> {
    if run_id.is_empty() || !run_id.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return Err(InputError("the run's id is damaged, so its ledger cannot be found".into()).into());
    }
    let file = state::ledger_file(run_id).context("cannot find the ledger")?;
    let made_something = || {
        run.events(|event| matches!(event.kind, Kind::Ledger(_)) && !event.carried)
            .map(|mut notes| notes.next().is_some())
    };
    if !file.exists() && made_something()? {
        let help = "clean up on the machine that drove, with the same XDG_STATE_HOME";
        return Err(InputError(format!("the run's ledger is not at {}; {help}", file.display())).into());
    }
    let mut left = ledger::read(&file);
    left.retain(|entry| matches!(entry.note.state, EntryState::Made | EntryState::Intended));
    left.reverse();
    left.sort_by_key(|entry| ORDER.iter().position(|thing| *thing == entry.note.thing));
    Ok(left)
}

fn obstacle(entry: &Entry) -> Option<&'static str> {
    match entry.note.state {
        EntryState::Intended => Some("the drive never learned whether it was made"),
        _ => entry.removal.is_none().then_some("the drive knows no call that removes it"),
    }
}

async fn remove(gate: &Gate, entry: &Entry) -> Result<(), Failed> {
    let removal = entry.removal.as_ref().ok_or_else(|| obstacle(entry).unwrap_or_default())?;
    let purpose = match entry.note.thing {
        Thing::Object => Purpose::Delete,
        Thing::Subscription => Purpose::CancelPlan,
        Thing::Key | Thing::Grant | Thing::Client => Purpose::Revoke,
        Thing::Account => Purpose::DeleteAccount,
    };
    if removal.mcp.is_some() {
        let worked = removal.send(gate, entry.note.entry, purpose).await.map_err(|stop| stop.reason)?;
        return worked.then_some(()).ok_or_else(|| "the MCP server refused".to_owned());
    }
    let call = removal.call(entry.note.entry, purpose).map_err(|stop| stop.reason)?;
    let mut answer = gate.send(call.clone()).await.map_err(|stop| stop.reason)?;
    for spare in &removal.spare_credentials {
        if answer.refuses_credential() {
            answer = gate.send(call.clone().credential(spare)).await.map_err(|stop| stop.reason)?;
        }
    }
    match (answer.status(), answer.inconclusive()) {
        _ if answer.worked() => Ok(()),
        (Some(404 | 410), _) => Ok(()),
        (_, Some(stop)) => Err(stop.reason),
        (status, None) => Err(format!("{} answered {}", answer.label(), status.unwrap_or_default())),
    }
}
