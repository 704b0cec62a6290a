//! `roadtest retest`

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::drive::{execute_plan, read_product};
use super::flags::DriveFlags;
use super::{Exit, Failure};
use crate::drive::DriveFile;
use crate::drive::file::{Hints, Parsed};
use crate::grade::{RuleResult, Verdict, overlaps};
use crate::report;
use crate::trace::{Start, StoredRun};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The run whose shortfalls to drive again
    run: PathBuf,
    /// The product's drive file or new address [default: the run's target]
    #[arg(value_name = "URL|DRIVE.yaml")]
    product: Option<String>,
    #[command(flatten)]
    flags: DriveFlags,
}

pub(super) async fn run(Args { run, product, flags }: Args) -> Result<Exit, Failure> {
    let earlier = StoredRun::open(&run).map_err(Failure::input)?;
    if let Some(damage) = earlier.audit()?.damage.first() {
        return Err(Failure::input(format!("{} cannot be built on. {damage} Drive afresh.", run.display())));
    }
    let before = report::grade(&earlier).map_err(Failure::input)?;
    let is_due = |result: &&RuleResult| match flags.only.is_empty() {
        true => result.verdict_by(flags.output.gate.strict) != Verdict::Pass,
        false => flags.only.iter().any(|name| overlaps(name, &result.id)),
    };
    let due: Vec<_> = before.results().map(|(_, result)| result).filter(is_due).collect();
    if due.is_empty() {
        eprintln!("Everything passed in {}, so there is nothing to retest.", run.display());
        return Ok(Exit::Met);
    }

    // A scenario that showed a fault runs again even if it does not claim to measure that criterion.
    let cited: BTreeSet<_> = due.iter().flat_map(|result| &result.evidence).collect();
    let showed = earlier
        .events(|event| cited.contains(&event.seq))?
        .filter_map(|event| event.map(|event| event.scenario).transpose());
    let showed = showed.collect::<anyhow::Result<BTreeSet<_>>>()?;

    let drive = match product {
        Some(product) => read_product(&product)?,
        None => same_product(&earlier.start()?)?,
    };
    let drive = DriveFile { name: drive.name.or_else(|| Some(before.product.clone())), ..drive };
    let mut plan = flags.plan_for(drive, due.iter().map(|result| result.id.clone()).collect(), &showed)?;
    plan.earlier = Some(earlier);
    execute_plan(plan, &flags, Some(before)).await
}

/// The target, hints and hosts of an earlier drive. Never its consent.
pub(super) fn same_product(start: &Start) -> Result<DriveFile, Failure> {
    if start.from_drive_file {
        return Err(Failure::input(
            "that run came from a drive file; give the file too: roadtest retest RUN DRIVE.yaml",
        ));
    }
    let hosts = start.hosts.iter().filter_map(|host| host.parse().ok().map(Parsed)).collect();
    Ok(DriveFile { hosts, hints: Hints::from_names(&start.hints), ..DriveFile::of(&start.target) })
}
