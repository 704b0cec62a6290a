//! Drives many products: side by side, in shards, and from where an interrupted batch stopped.

use std::collections::BTreeSet;
use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use anyhow::Context;
use futures::{StreamExt, stream};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::drive::read_product;
use super::flags::DriveFlags;
use super::output::note;
use super::{Exit, Failure, job, output, signals};
use crate::drive::DriveFile;
use crate::grade::Report;
use crate::report;
use crate::trace::{Ending, StoredRun};

#[derive(Clone, Copy)]
pub(super) struct Shard {
    index: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers =
            text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
        let shard = numbers
            .filter(|(index, count)| (1..=*count).contains(index))
            .map(|(index, count)| Self { index, count });
        shard.ok_or("write it like 2/5, where the first number is from 1 to the second")
    }
}

pub(super) async fn run(
    mut products: Vec<String>,
    shard: Option<Shard>,
    jobs: NonZeroUsize,
    mut flags: DriveFlags,
) -> Result<Exit, Failure> {
    // Every machine must cut the same list, whatever order its shell gave.
    products.sort();
    let Shard { index, count } = shard.unwrap_or(Shard { index: 1, count: 1 });
    // Shards cannot see what the others spend.
    flags.ceiling = flags.ceiling.map(|ceiling| ceiling.share(count as u64));
    let drives = products.iter().skip(index - 1).step_by(count).map(|product| read_product(product));
    let drives = drives.collect::<Result<Vec<_>, _>>()?;
    check(&drives, jobs, &flags)?;
    if flags.dry_run {
        return Ok(Exit::Met);
    }

    let (flags, interrupt, total) = (Arc::new(flags), signals::on_interrupt(), drives.len());
    let runtime = tokio::runtime::Handle::current();
    let _browser = crate::wire::browser::SharedBrowser::keep_alive();
    let started = stream::iter(drives).take_until(interrupt.cancelled()).map(|drive| {
        let (name, flags, interrupt, runtime) =
            (drive.product(), flags.clone(), interrupt.clone(), runtime.clone());
        // A drive's scenarios share one thread, so each product gets its own.
        let thread = tokio::task::spawn_blocking(move || {
            runtime.block_on(Box::pin(drive_one(drive, &flags, &interrupt)))
        });
        async move { (name, thread.await.unwrap_or_else(|panic| Err(anyhow::Error::from(panic).into()))) }
    });
    let mut finished = std::pin::pin!(started.buffer_unordered(jobs.get()).enumerate());
    let mut worst = Exit::Met;
    while let Some((done, (name, outcome))) = finished.next().await {
        note!("[{}/{total}] {name}", done + 1);
        worst = worst.max(
            outcome
                .and_then(|(report, folder)| conclude(&report, &folder, &flags))
                .unwrap_or_else(|failure| failure.tell()),
        );
    }
    Ok(if interrupt.is_cancelled() { Exit::Interrupted } else { worst })
}

/// Finds every mistake in the batch before its first request.
fn check(drives: &[DriveFile], jobs: NonZeroUsize, flags: &DriveFlags) -> Result<(), Failure> {
    let (mut folders, mut inboxes) = (BTreeSet::new(), BTreeSet::new());
    for drive in drives {
        let plan = flags.plan(drive.clone())?;
        let name = drive.product();
        if !folders.insert(job::slug(&name)) {
            return Err(Failure::input(format!(
                "two products are called {name}; give each its own `name` in a drive file"
            )));
        }
        if let Some(address) =
            plan.drive.inbox.smtp_listen.filter(|address| jobs.get() > 1 && !inboxes.insert(*address))
        {
            return Err(Failure::input(format!(
                "two products would take mail on {address} at once; give each its own port, or use --jobs 1"
            )));
        }
        gate_for(&name, flags)?;
        if flags.dry_run {
            output::print(&(job::describe(&plan) + "\n"))?;
        }
    }
    Ok(())
}

/// In a batch, `--baseline` is an earlier batch's folder. A product that is new in this one has no baseline.
fn gate_for(product: &str, flags: &DriveFlags) -> Result<super::exit_gate::ExitGate, Failure> {
    let mut gate = flags.output.gate.clone();
    if let Some(earlier) = gate.baseline.take_if(|earlier| earlier.is_dir()) {
        gate.baseline = Some(earlier.join(job::slug(product))).filter(|run| run.exists());
        if gate.baseline.is_none() && gate.fail_on == super::exit_gate::FailOn::Regression {
            gate.fail_on = super::exit_gate::FailOn::Core;
        }
    }
    gate.load(None)
}

async fn drive_one(
    drive: DriveFile,
    flags: &DriveFlags,
    interrupt: &CancellationToken,
) -> Result<(Report, PathBuf), Failure> {
    let name = drive.product();
    let folder = flags
        .output
        .out
        .as_ref()
        .map_or_else(|| job::default_folder(&name), |out| out.join(job::slug(&name)));
    if let Some(report) = finished_earlier(&folder)? {
        note!("{name} is done already; remove {} to drive it again", folder.display());
        return Ok((report, folder));
    }
    let (plan, gate) = (flags.plan(drive)?, gate_for(&name, flags)?);
    let outcome = job::perform(plan, &folder, &flags.output.format, &gate, &|_| (), interrupt).await?;
    Ok((outcome.assessment.report, folder))
}

/// An unfinished run is moved aside, where `roadtest cleanup` can still use it and `table` does not look.
fn finished_earlier(folder: &Path) -> anyhow::Result<Option<Report>> {
    let finished = report::read(folder).ok().filter(|report| report.ending == Some(Ending::Finished));
    if finished.is_none() && folder.join(crate::trace::TRACE_FILE).exists() {
        let run_id = StoredRun::open(folder)
            .and_then(|run| run.start())
            .map_or_else(|_| crate::wire::random::hex::<8>(), |start| job::slug(&start.run_id));
        let aside = folder.with_file_name(format!(".unfinished-{run_id}"));
        fs::rename(folder, &aside)
            .with_context(|| format!("cannot move the unfinished run {} aside", folder.display()))?;
    }
    Ok(finished)
}

/// Prints one line for the product: its level, or with `--json` an object.
fn conclude(report: &Report, folder: &Path, flags: &DriveFlags) -> Result<Exit, Failure> {
    let ruling = gate_for(&report.product, flags)?.rule_on(report);
    let mut page = output::terminal();
    page.level(report);
    let line = json!({"product": report.product, "folder": folder.to_string_lossy(), "level": report.level, "exit": ruling.exit as u8});
    output::print(&if flags.output.json { format!("{line}\n") } else { page.text })?;
    output::tell(&ruling.notes);
    output::tell_of_leftovers(report, folder);
    Ok(ruling.exit)
}
