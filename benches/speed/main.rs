//! Measures roadtest's release build beside other tools, on a product that it serves on loopback.
//! Prints Markdown, and exits with 1 if a target is missed.

mod cases;
mod gitea;
mod measure;
mod product;
mod table;

use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Result, ensure};
use clap::{Parser, Subcommand, ValueEnum};

use self::cases::{Bench, Case};
use self::product::{Products, Size};

#[derive(Parser)]
struct Cli {
    /// What to measure [default: all]
    #[arg(long, value_delimiter = ',')]
    only: Vec<Case>,
    /// How often to run each command; the run with the median CPU time counts
    #[arg(long, default_value_t = 3)]
    runs: usize,
    /// The program to measure
    #[arg(long, default_value = env!("CARGO_BIN_EXE_roadtest"))]
    roadtest: String,
    #[command(subcommand)]
    mode: Option<Mode>,
    /// Cargo passes this to every benchmark
    #[arg(long, hide = true, global = true)]
    bench: bool,
}

#[derive(Subcommand)]
enum Mode {
    /// Only serve the product and print its address, to profile a drive of it
    Serve(Size),
    #[command(hide = true)]
    Measure { program: String, arguments: Vec<String> },
}

fn main() -> Result<ExitCode> {
    let cli = Cli::parse();
    match cli.mode {
        Some(Mode::Measure { program, arguments }) => measure::start_and_print(&program, &arguments)?,
        Some(Mode::Serve(size)) => serve(size)?,
        None => {
            let bench = Bench { roadtest: cli.roadtest, tools: install_tools()?, runs: cli.runs };
            let cases = if cli.only.is_empty() { Case::value_variants() } else { &cli.only };
            let mut are_met = true;
            for case in cases {
                let table = bench.run(*case)?;
                println!("{table}");
                are_met &= table.meets_targets();
            }
            return Ok(if are_met { ExitCode::SUCCESS } else { ExitCode::FAILURE });
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn serve(size: Size) -> Result<()> {
    let product = Products::start(1, size)?;
    println!("{}", product.origin());
    loop {
        std::thread::park();
    }
}

fn install_tools() -> Result<PathBuf> {
    let installer = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/speed/install");
    let output = Command::new(installer).stderr(Stdio::inherit()).output().context(installer)?;
    ensure!(output.status.success(), "{installer} failed; it needs npm and Python's venv");
    Ok(String::from_utf8(output.stdout)?.trim().into())
}
