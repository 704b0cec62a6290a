//! `roadtest agent`

mod server;
mod transport;

use std::net::SocketAddr;

use serde_json::{Value, json};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use self::server::Server;
use super::exit_gate::{ExitGate, Outcome};
use super::flags::DriveFlags;
use super::progress::Display;
use super::{Exit, Failure, drive, job, output, signals};
use crate::drive::remote::{Handle, Remote};
use crate::drive::{Plan, Progress};
use crate::grade::{Report, Verdict};
use crate::report::Format;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The product's address, or a drive file
    #[arg(value_name = "URL|DRIVE.yaml")]
    product: String,
    /// Serve Streamable HTTP on this loopback address instead of stdio; the token is ROADTEST_AGENT_TOKEN, or is printed
    #[arg(long, value_name = "ADDR", value_parser = loopback)]
    listen: Option<SocketAddr>,
    #[command(flatten)]
    flags: DriveFlags,
}

pub(super) async fn run(args: Args) -> Result<Exit, Failure> {
    let (remote, handle) = Remote::pair();
    let mut file = drive::read_product(&args.product)?;
    file.agent.remote = Some(remote);
    let plan = args.flags.plan(file)?;
    if plan.drive.repeat.attempts.get() > 1 {
        return Err(Failure::input(
            "an outside agent makes one attempt; drop --attempts, or save a scenario and repeat that",
        ));
    }
    let gate = args.flags.output.gate.load(None)?;
    if args.flags.dry_run {
        output::print(&job::describe(&plan))?;
        return Ok(Exit::Met);
    }

    let (results, told) = watch::channel(None);
    let server = Server::new(handle.clone(), told);
    let gone = transport::serve(server.clone(), args.listen).await?;
    let interrupt = signals::on_interrupt();
    // Clients start their servers long before they need them, so nothing is sent until a tool is called.
    tokio::select! {
        () = server.first_call.cancelled() => {}
        () = gone.cancelled() => return Ok(Exit::Met),
        () = interrupt.cancelled() => return Ok(Exit::Interrupted),
    }
    let folder = args.flags.output.out.clone().unwrap_or_else(|| job::default_folder(&plan.drive.product()));
    let outcome = perform(plan, &args.flags, &gate, &folder, &handle, &gone, &interrupt).await;
    handle.finish();
    let told = outcome.as_ref().map(|outcome| summary(&outcome.assessment.report, &folder));
    results.send_replace(Some(told.map_err(Failure::to_string)));
    let exit = outcome.and_then(|outcome| {
        let flags = &args.flags.output;
        if args.listen.is_some() {
            flags.show(&outcome, &folder)
        } else {
            Ok(flags.show_on_stderr(&outcome, &folder))
        }
    });
    interrupt.run_until_cancelled(transport::linger(&server, args.listen, &gone)).await;
    exit
}

/// A client that goes without finishing may kill us next, so the drive then only tidies up.
async fn perform(
    plan: Plan,
    flags: &DriveFlags,
    gate: &ExitGate,
    folder: &std::path::Path,
    handle: &Handle,
    gone: &CancellationToken,
    interrupt: &CancellationToken,
) -> Result<Outcome, Failure> {
    let display = Display::new(&plan);
    let watch = |progress: Progress<'_>| display.show(&progress);
    let cut_short = interrupt.child_token();
    let on_leaving = async {
        gone.cancelled().await;
        if !handle.has_finished() {
            cut_short.cancel();
        }
        std::future::pending().await
    };
    tokio::select! {
        outcome = job::perform(plan, folder, &flags.output.format, gate, &watch, &cut_short) => outcome,
        never = on_leaving => never,
    }
}

fn summary(report: &Report, folder: &std::path::Path) -> Value {
    let failed = report.criteria().iter().filter(|result| result.verdict == Verdict::Fail);
    let failed: Vec<_> = failed.map(|result| format!("{} {}", result.id, result.title)).collect();
    let page = folder.join(Format::Html.file_name());
    let page = std::path::absolute(&page).unwrap_or(page);
    json!({"finished": true, "level": report.level.headline(), "failed": failed, "report": page.to_string_lossy()})
}

fn loopback(text: &str) -> Result<SocketAddr, String> {
    let address = text.parse().ok().filter(|address: &SocketAddr| address.ip().is_loopback());
    address.ok_or_else(|| "the toolbox is served on loopback only; write it like 127.0.0.1:7400".to_owned())
}
