//! Runs a command against the products, and takes its CPU time, wall time, peak memory and requests.

use std::fs::{self, File};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use wait4::Wait4;

use crate::product::{Load, Products};

const MIB: f64 = (1 << 20) as f64;
/// Where a measured command's output goes, in its working folder.
pub const OUTPUT_FILE: &str = "output.txt";

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Usage {
    /// User and system time of all threads and children.
    pub cpu_seconds: f64,
    pub wall_seconds: f64,
    pub peak_mib: f64,
}

pub struct Measurement {
    pub usage: Usage,
    pub load: Load,
    /// The command's working folder, with all that it wrote.
    pub folder: TempDir,
}

/// Runs `command` in an empty folder, `runs` times, and gives the run with the median CPU time.
pub fn median(command: &[&str], products: &Products, runs: usize) -> Result<Measurement> {
    let mut all = (0..runs).map(|_| once(command, products)).collect::<Result<Vec<_>>>()?;
    all.sort_by(|one, other| one.usage.cpu_seconds.total_cmp(&other.usage.cpu_seconds));
    all.into_iter().nth(runs / 2).context("there must be at least one run")
}

fn once(command: &[&str], products: &Products) -> Result<Measurement> {
    let (usage, folder) = run(command)?;
    Ok(Measurement { usage, load: products.take_load(), folder })
}

/// A child's peak memory starts at its parent's, so a fresh, small copy of this program starts the command.
pub fn run(command: &[&str]) -> Result<(Usage, TempDir)> {
    let folder = tempfile::tempdir()?;
    let mut starter = Command::new(std::env::current_exe()?);
    starter.args(["measure", "--"]).args(command).current_dir(&folder).stderr(Stdio::inherit());
    // No proxy, key or setting of the user's reaches the command.
    starter.env_clear().env("HOME", folder.path()).envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    let output = starter.output()?;
    ensure!(output.status.success(), "cannot measure {}", command[0]);
    Ok((serde_json::from_slice(&output.stdout)?, folder))
}

/// The starter's whole job: runs the command, and prints its usage as JSON.
pub fn start_and_print(program: &str, arguments: &[String]) -> Result<()> {
    let (output, started) = (File::create(OUTPUT_FILE)?, Instant::now());
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output);
    let ended = command.spawn().with_context(|| format!("cannot start {program}"))?.wait4()?;
    let usage = Usage {
        cpu_seconds: (ended.rusage.utime + ended.rusage.stime).as_secs_f64(),
        wall_seconds: started.elapsed().as_secs_f64(),
        peak_mib: ended.rusage.maxrss as f64 / MIB,
    };
    // Each of the tools exits with 1 when the product fails a check.
    ensure!(
        matches!(ended.status.code(), Some(0 | 1)),
        "{}\n{}",
        ended.status,
        fs::read_to_string(OUTPUT_FILE)?
    );
    println!("{}", serde_json::to_string(&usage)?);
    Ok(())
}
