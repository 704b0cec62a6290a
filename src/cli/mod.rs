//! The command line: a file per command, progress, and exit codes.

// These macros panic on a closed pipe, which would cut a drive's tidying short.
#![warn(clippy::print_stdout, clippy::print_stderr)]

mod agent;
mod batch;
mod cleanup;
mod demo;
mod diff;
mod doctor;
mod drive;
mod exit;
mod exit_gate;
mod explain;
mod flags;
mod grade;
mod init;
mod job;
mod keys;
mod mail;
mod output;
mod progress;
mod retest;
mod review;
mod schema;
mod signals;
mod table;
mod verify;

use std::io::IsTerminal;
use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue};
use clap::{CommandFactory, Parser, Subcommand};
use tracing_subscriber::EnvFilter;

use self::exit::{Exit, Failure};
pub(crate) use self::exit_gate::ExitGate;
pub(crate) use self::job::perform;
use crate::formats::text::pattern::pattern;

/// Test-drives a software product as an AI agent would, and grades it from the recorded trace.
#[derive(Parser)]
#[command(name = "roadtest", version, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Log each request to stderr (ROADTEST_LOG takes a finer filter)
    #[arg(short, long, global = true)]
    verbose: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Start the bundled sample product and drive it, with all consent
    Demo(demo::Args),
    /// Drive a product; read-only unless --allow says more
    Drive(drive::Args),
    /// Let your own agent drive, through an MCP server
    Agent(agent::Args),
    /// Write a commented drive file from what a read-only look finds
    Init(init::Args),
    /// Grade a stored run again, offline
    Grade(grade::Args),
    /// Runs inside the sandbox, and starts the program there
    #[command(hide = true, name = crate::wire::sandbox::RELAY_COMMAND)]
    SandboxRelay,
    /// The sample product's own command line
    #[command(hide = true, name = demo::CLI_COMMAND, disable_help_flag = true)]
    DemoCli {
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Drive again what did not pass, and compare
    Retest(retest::Args),
    /// Add an auditor's review to a run, and seal it
    Review(review::Args),
    /// Compare two runs; exits with 1 if anything regressed
    Diff(diff::Args),
    /// Print a league table of runs
    Table(table::Args),
    /// Check that a run is as its auditor sealed it, and that its report follows from its trace
    Verify(verify::Args),
    /// Remove what an earlier run left behind, as after a crash
    Cleanup(cleanup::Args),
    /// Manage the key that signs requests and seals runs
    #[command(subcommand)]
    Keys(keys::Command),
    /// Say how a criterion is graded and how to pass it, or how a run fared under it
    Explain(explain::Args),
    /// Check that this machine has what a full drive needs
    Doctor,
    /// Print the JSON Schema of drive files, scenarios or report.json
    Schema(schema::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

pub fn main() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|error| without_passwords(error).exit());
    start_logging(cli.verbose);
    block_on(cli.command.run()).unwrap_or_else(|failure| failure.tell()).into()
}

/// The message for a bad value repeats it, and logs keep that.
fn without_passwords(mut error: clap::Error) -> clap::Error {
    if let Some(ContextValue::String(value)) = error.get(ContextKind::InvalidValue) {
        let shown = pattern!(r"[^/]*@").replace(value, "REDACTED@").into_owned();
        if value.contains(':') {
            error.insert(ContextKind::InvalidValue, ContextValue::String(shown));
        }
    }
    error
}

/// The stack of a thread that drives. A main thread has as much, and the 2 MiB of any other are too few.
pub(crate) const DRIVE_STACK: usize = 8 << 20;

pub(crate) fn block_on<T>(work: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .thread_stack_size(DRIVE_STACK)
        .enable_all()
        .build()
        .map_err(anyhow::Error::from)?;
    let outcome = runtime.block_on(Box::pin(work));
    // A name lookup that hangs must not keep the process alive.
    runtime.shutdown_timeout(std::time::Duration::from_secs(1));
    outcome
}

impl Command {
    async fn run(self) -> Result<Exit, Failure> {
        match self {
            Self::Demo(args) => demo::run(args).await,
            Self::Drive(args) => drive::run(args).await,
            Self::Agent(args) => agent::run(args).await,
            Self::Init(args) => init::run(args).await,
            Self::Doctor => doctor::run().await,
            Self::Grade(args) => grade::run(&args),
            Self::SandboxRelay => std::process::exit(crate::wire::sandbox::relay().await?),
            Self::DemoCli { arguments } => std::process::exit(crate::demo::run_cli(arguments).await),
            Self::Retest(args) => retest::run(args).await,
            Self::Review(args) => review::run(&args),
            Self::Diff(args) => diff::run(&args),
            Self::Table(args) => table::run(&args),
            Self::Verify(args) => verify::run(&args),
            Self::Cleanup(args) => cleanup::run(args).await,
            Self::Keys(command) => keys::run(command).await,
            Self::Explain(args) => explain::run(&args),
            Self::Schema(args) => schema::run(&args),
            Self::Completions { shell } => print_completions(shell),
        }
    }
}

fn print_completions(shell: clap_complete::Shell) -> Result<Exit, Failure> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "roadtest", &mut script);
    output::print(&String::from_utf8_lossy(&script))?;
    Ok(Exit::Met)
}

fn start_logging(verbose: bool) {
    let usual = || EnvFilter::new(if verbose { "roadtest=debug" } else { "roadtest=warn" });
    tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::try_from_env("ROADTEST_LOG").unwrap_or_else(|_| usual()))
        .with_writer(std::io::stderr)
        .with_ansi(std::io::stderr().is_terminal())
        .with_target(false)
        .log_internal_errors(false)
        .init();
}
