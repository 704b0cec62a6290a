//! `roadtest drive`

use std::fmt::Write;
use std::path::{Path, PathBuf};

use tokio_util::sync::CancellationToken;

use super::flags::DriveFlags;
use super::progress::Display;
use super::{Exit, Failure, output};
use crate::drive::file::{Address, InputError};
use crate::drive::{self, DriveFile, Plan};
use crate::trace::Trace;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The product's address, or a drive file
    #[arg(value_name = "URL|DRIVE.yaml")]
    product: String,
    #[command(flatten)]
    flags: DriveFlags,
}

pub(super) async fn run(args: Args) -> Result<Exit, Failure> {
    execute(read_product(&args.product)?, &args.flags).await
}

fn read_product(product: &str) -> Result<DriveFile, InputError> {
    let path = Path::new(product);
    let is_file_name =
        path.extension().is_some_and(|ending| ["yaml", "yml", "json"].iter().any(|known| ending == *known));
    if !product.contains("://") && (is_file_name || path.is_file()) {
        return DriveFile::load(path);
    }
    let address: Address = product.parse().map_err(|error| InputError(format!("{product}: {error}")))?;
    Ok(DriveFile::of(&address))
}

pub(super) async fn execute(drive: DriveFile, flags: &DriveFlags) -> Result<Exit, Failure> {
    let mut plan = flags.plan(drive)?;
    if flags.dry_run {
        output::print(&describe(&plan))?;
        return Ok(Exit::Met);
    }
    plan.drive.inbox.bind()?;
    let folder = flags.output.out.clone().unwrap_or_else(|| default_folder(&plan.drive.product()));
    let display = Display::new(&plan);
    drive::run(&plan, &folder, &|progress| display.show(&progress), &on_interrupt()).await?;
    drop(display);
    flags.output.conclude(&Trace::open(&folder)?, &folder)
}

fn default_folder(product: &str) -> PathBuf {
    let name = product.to_lowercase().replace(|letter: char| !letter.is_alphanumeric() && letter != '.', "-");
    let time = jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%.3fZ");
    Path::new("reports").join(name.trim_matches(['.', '-'])).join(time.to_string())
}

/// The first Ctrl-C lets the drive tidy up and report; the second ends it at once.
fn on_interrupt() -> CancellationToken {
    let interrupt = CancellationToken::new();
    let trigger = interrupt.clone();
    tokio::spawn(async move {
        if tokio::signal::ctrl_c().await.is_ok() {
            eprintln!("Interrupted: removing what the drive made. Press Ctrl-C again to leave it.");
            trigger.cancel();
            let _ = tokio::signal::ctrl_c().await;
            std::process::exit(Exit::Interrupted as i32);
        }
    });
    interrupt
}

fn describe(plan: &Plan) -> String {
    let drive = &plan.drive;
    let consent: Vec<_> = drive.allow.iter().map(ToString::to_string).collect();
    let consent = if consent.is_empty() { "none, so it only reads".to_owned() } else { consent.join(", ") };
    let mut text = format!("Plan for {} ({})\nConsent: {consent}\n\n", drive.product(), drive.target.0);
    for scenario in plan.scenarios() {
        let skip = plan
            .lacks_consent(scenario)
            .map(|stop| format!(" [skipped. {}]", stop.remedy))
            .unwrap_or_default();
        let _ = writeln!(
            text,
            "  {:<7} {:<20} {}{skip}",
            scenario.phase.to_string(),
            scenario.name,
            scenario.about
        );
    }
    for task in &drive.tasks {
        let steps: Vec<_> = task.steps.iter().map(|step| step.name.as_str()).collect();
        let _ = write!(text, "\nTask {}: {}", task.name, steps.join(", "));
    }
    text + "\nNothing was sent.\n"
}
