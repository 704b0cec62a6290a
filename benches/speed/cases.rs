//! What is measured, and the target for each figure.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::gitea;
use crate::measure::{self, Measurement, OUTPUT_FILE};
use crate::product::{Products, STANDING_KEY, Size, heavy};
use crate::table::Table;

const LATENCIES_MS: [u64; 2] = [0, 50];
/// All consent that a product without prices or code has a use for, less the burst.
const FULL: [&str; 2] = ["--allow", "signup,write,delete"];
/// Tenfold work may raise peak memory by this factor and still count as flat: allocators keep some slack.
const FLAT_MEMORY: f64 = 1.25;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Case {
    /// A read-only drive beside afdocs
    Docs,
    /// A full drive beside Schemathesis
    Api,
    /// A 13 MB OpenAPI document beside Python's json.tool
    Spec,
    /// Many large lists, and many large downloads
    Memory,
    /// Ten times the pages, operations, tools, examples, secrets and attempts
    Growth,
    /// Ten times the products
    Batch,
    /// A whole drive of a large real product, with the browser, beside Schemathesis
    Gitea,
}

pub struct Bench {
    pub roadtest: String,
    /// The folder that the installer filled.
    pub tools: PathBuf,
    pub runs: usize,
}

impl Bench {
    pub fn run(&self, case: Case) -> Result<Table> {
        match case {
            Case::Docs => self.beside_afdocs(),
            Case::Api => self.beside_schemathesis(),
            Case::Spec => self.large_spec(),
            Case::Memory => self.large_answers(),
            Case::Growth => self.growth(),
            Case::Batch => self.batch(),
            Case::Gitea => gitea::reach(&self.roadtest, utf8(&self.tools.join("venv/bin/schemathesis"))?),
        }
    }

    fn beside_afdocs(&self) -> Result<Table> {
        let mut table = Table::new("A read-only drive beside afdocs");
        for latency_ms in LATENCIES_MS {
            let product = Products::start(1, Size { latency_ms, ..Size::USUAL })?;
            let ours = self.drive(&product, &[product.origin()], "FIND-03")?;
            let arguments = ["check", product.origin(), "--request-delay", "0"];
            let theirs = self.tool("node_modules/.bin/afdocs", &arguments, &product)?;
            table.row(format!("roadtest, {latency_ms} ms"), &ours);
            table.row(format!("afdocs, {latency_ms} ms"), &theirs);

            let mut share = |name: &str, figure: fn(&Measurement) -> f64, most| {
                table.target(
                    format!("Share of afdocs' {name}, {latency_ms} ms"),
                    figure(&ours) / figure(&theirs),
                    most,
                );
            };
            share("CPU time", |run| run.usage.cpu_seconds, 1.0 / 20.0);
            share("memory", |run| run.usage.peak_mib, 1.0 / 5.0);
            share("requests", |run| run.load.requests as f64, 1.0 / 2.0);
            if latency_ms > 0 {
                share("wall time", |run| run.usage.wall_seconds, 1.0 / 3.0);
                table.target(
                    format!("Requests in flight, {latency_ms} ms"),
                    ours.load.most_in_flight as f64,
                    6.0,
                );
            }
        }
        Ok(table)
    }

    fn beside_schemathesis(&self) -> Result<Table> {
        let mut table = Table::new("A full drive beside Schemathesis");
        for latency_ms in LATENCIES_MS {
            let product = Products::start(1, Size { latency_ms, ..Size::USUAL })?;
            let ours = self.drive(&product, &[&[product.origin()], &FULL[..]].concat(), "API-05")?;
            let spec = format!("{}/openapi.json", product.origin());
            let key = format!("Authorization: Bearer {STANDING_KEY}");
            let arguments = ["run", &spec, "--phases", "examples,coverage", "--header", &key];
            let theirs = self.tool("venv/bin/schemathesis", &arguments, &product)?;
            table.row(format!("roadtest, {latency_ms} ms"), &ours);
            table.row(format!("Schemathesis, {latency_ms} ms"), &theirs);
            let share = ours.usage.cpu_seconds / theirs.usage.cpu_seconds;
            table.target(format!("Share of Schemathesis' CPU time, {latency_ms} ms"), share, 1.0 / 10.0);
        }
        Ok(table)
    }

    fn large_spec(&self) -> Result<Table> {
        let file = self.tools.join("node_modules/@octokit/openapi/generated/api.github.com.json");
        let text = fs::read_to_string(&file).with_context(|| format!("cannot read {}", file.display()))?;
        // The document must name no server but the one on loopback.
        let moved = |origin: &str| {
            text.replace("https://api.github.com", origin).replace("https://uploads.github.com", origin)
        };
        let product = Products::with_spec(1, Size::USUAL, moved)?;
        let ours = self.drive(&product, &[product.origin()], "API-01")?;
        let python = self.tools.join("venv/bin/python3");
        let theirs =
            measure::median(&[utf8(&python)?, "-m", "json.tool", utf8(&file)?], &product, self.runs)?;

        let mut table = Table::new("A 13 MB OpenAPI document");
        table.row("roadtest", &ours);
        table.row("json.tool", &theirs);
        table.target("Peak MiB", ours.usage.peak_mib, 300.0);
        table.target("Times json.tool's CPU time", ours.usage.cpu_seconds / theirs.usage.cpu_seconds, 3.0);
        table.target("Times json.tool's wall time", ours.usage.wall_seconds / theirs.usage.wall_seconds, 3.0);
        Ok(table)
    }

    fn large_answers(&self) -> Result<Table> {
        let mut table = Table::new("Large answers");
        let lists = Products::serving(1, 0, |_| heavy::lists(100, 21_000, heavy::plain_row))?;
        let downloads = Products::serving(1, 0, |origin| heavy::downloads(origin, 60, 10 << 20))?;
        for (name, product, witness) in
            [("100 lists of 2 MB", lists, "API-02"), ("60 PDFs of 10 MiB", downloads, "FIND-02")]
        {
            let measurement = self.drive(&product, &[product.origin()], witness)?;
            table.row(name, &measurement);
            table.target(format!("Peak MiB for {name}"), measurement.usage.peak_mib, 300.0);
        }
        Ok(table)
    }

    fn growth(&self) -> Result<Table> {
        let mut table = Table::new("Ten times the work");
        let usual = Size::USUAL;
        tenfold(&mut table, "pages", 50, |pages| self.full_drive(Size { pages, ..usual }, 1))?;
        tenfold(&mut table, "operations", 50, |count| {
            self.full_drive(Size { resources: count / 5, ..usual }, 1)
        })?;
        tenfold(&mut table, "tools", 50, |tools| self.full_drive(Size { tools, ..usual }, 1))?;
        // Each page has one example.
        tenfold(&mut table, "examples on 500 operations", 50, |pages| {
            self.full_drive(Size { pages, resources: 100, ..usual }, 1)
        })?;
        tenfold(&mut table, "secrets in an answer", 1000, |secrets| {
            let product = Products::serving(1, 0, |_| heavy::lists(3, secrets, heavy::row_with_secret))?;
            self.drive(&product, &[product.origin()], "API-02")
        })?;
        let memory = tenfold(&mut table, "attempts", 10, |attempts| self.full_drive(usual, attempts))?;
        table.target("Times the memory, for attempts", memory, FLAT_MEMORY);
        Ok(table)
    }

    /// The limit on doc pages is lifted, so that every page is read.
    fn full_drive(&self, size: Size, attempts: usize) -> Result<Measurement> {
        let product = Products::start(1, size)?;
        let file = tempfile::Builder::new().suffix(".json").tempfile()?;
        fs::write(
            &file,
            json!({"target": product.origin(), "limits": {"doc_pages": size.pages + 10}}).to_string(),
        )?;
        self.drive(
            &product,
            &[&[utf8(file.path())?, "--attempts", &attempts.to_string()], &FULL[..]].concat(),
            "API-05",
        )
    }

    /// Each batch runs once: it is many drives already.
    fn batch(&self) -> Result<Table> {
        let drive_all = |count| -> Result<Measurement> {
            let products = Products::start(count, Size { latency_ms: 50, ..Size::USUAL })?;
            let mut command = self.drive_command(&[&["--jobs", "8"], &FULL[..]].concat());
            command.extend(products.origins.iter().map(String::as_str));
            let measurement = measure::median(&command, &products, 1)?;
            let runs = fs::read_dir(measurement.folder.path().join("run"))?.collect::<Result<Vec<_>, _>>()?;
            ensure!(runs.len() == count, "only {} of {count} products were driven", runs.len());
            runs.iter().try_for_each(|run| require_graded(&run.path(), "API-05"))?;
            Ok(measurement)
        };
        let (few, many) = (drive_all(15)?, drive_all(151)?);
        let mut table = Table::new("Many products, 8 at a time, at 50 ms");
        table.row("15 products", &few);
        table.row("151 products", &many);
        table.target("Times the CPU time", many.usage.cpu_seconds / few.usage.cpu_seconds, 12.0);
        table.target("Times the memory", many.usage.peak_mib / few.usage.peak_mib, FLAT_MEMORY);
        table.target("Peak MiB for 151", many.usage.peak_mib, 1024.0);
        Ok(table)
    }

    fn drive_command<'a>(&'a self, arguments: &[&'a str]) -> Vec<&'a str> {
        [&[&self.roadtest, "drive", "--no-browser", "--out", "run"], arguments].concat()
    }

    /// `witness` is a criterion that only a drive that did the work can grade.
    fn drive(&self, product: &Products, arguments: &[&str], witness: &str) -> Result<Measurement> {
        let measurement = measure::median(&self.drive_command(arguments), product, self.runs)?;
        require_graded(&measurement.folder.path().join("run"), witness)?;
        Ok(measurement)
    }

    fn tool(&self, program: &str, arguments: &[&str], product: &Products) -> Result<Measurement> {
        let path = self.tools.join(program);
        let measurement = measure::median(&[&[utf8(&path)?], arguments].concat(), product, self.runs)?;
        let output = fs::read_to_string(measurement.folder.path().join(OUTPUT_FILE))?;
        ensure!(measurement.load.requests > 1, "{program} did not test the product:\n{output}");
        Ok(measurement)
    }
}

/// Measures at `count` and at ten times that, and gives the factor by which peak memory grew.
fn tenfold(
    table: &mut Table,
    what: &str,
    count: usize,
    measure: impl Fn(usize) -> Result<Measurement>,
) -> Result<f64> {
    let (small, large) = (measure(count)?, measure(count * 10)?);
    table.row(format!("{count} {what}"), &small);
    table.row(format!("{} {what}", count * 10), &large);
    table.target(
        format!("Times the CPU time, for {what}"),
        large.usage.cpu_seconds / small.usage.cpu_seconds,
        12.0,
    );
    Ok(large.usage.peak_mib / small.usage.peak_mib)
}

/// A drive that gave up early would look fast.
fn require_graded(run: &Path, id: &str) -> Result<()> {
    let report: Value =
        serde_json::from_slice(&fs::read(run.join("report.json")).context("the drive wrote no report")?)?;
    let mut results = report["rule_sets"]["agentdrives"]["results"].as_array().into_iter().flatten();
    let result =
        results.find(|result| result["id"] == id).with_context(|| format!("the report lacks {id}"))?;
    let is_graded = ["pass", "partly", "fail"].iter().any(|verdict| result["verdict"] == *verdict);
    ensure!(is_graded, "the drive did not get as far as {id}: {}", result["summary"]);
    Ok(())
}

fn utf8(path: &Path) -> Result<&str> {
    path.to_str().with_context(|| format!("{} is not UTF-8", path.display()))
}
