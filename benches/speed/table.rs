//! One case's measurements and targets, as Markdown.

use std::fmt;

use crate::measure::{Measurement, Usage};
use crate::product::Load;

pub struct Table {
    title: &'static str,
    rows: Vec<(String, Usage, Load)>,
    targets: Vec<Target>,
    note: Option<String>,
}

struct Target {
    name: String,
    measured: f64,
    most: f64,
}

impl Target {
    fn is_met(&self) -> bool {
        self.measured <= self.most
    }
}

impl Table {
    pub fn new(title: &'static str) -> Self {
        Self { title, rows: Vec::new(), targets: Vec::new(), note: None }
    }

    pub fn row(&mut self, name: impl Into<String>, measurement: &Measurement) {
        self.rows.push((name.into(), measurement.usage, measurement.load));
    }

    pub fn target(&mut self, name: impl Into<String>, measured: f64, most: f64) {
        self.targets.push(Target { name: name.into(), measured, most });
    }

    pub fn note(&mut self, text: String) {
        self.note = Some(text);
    }

    pub fn meets_targets(&self) -> bool {
        self.targets.iter().all(Target::is_met)
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "### {}", self.title)?;
        if !self.rows.is_empty() {
            writeln!(
                out,
                "\n| Run | CPU s | Wall s | Peak MiB | Requests | Most in flight |\n|---|--:|--:|--:|--:|--:|"
            )?;
        }
        for (name, Usage { cpu_seconds, wall_seconds, peak_mib }, Load { requests, most_in_flight }) in
            &self.rows
        {
            writeln!(
                out,
                "| {name} | {cpu_seconds:.2} | {wall_seconds:.2} | {peak_mib:.0} | {requests} | {most_in_flight} |"
            )?;
        }
        writeln!(out, "\n| Target | Measured | At most | Met |\n|---|--:|--:|---|")?;
        for target in &self.targets {
            let met = if target.is_met() { "yes" } else { "**no**" };
            writeln!(
                out,
                "| {} | {} | {} | {met} |",
                target.name,
                rounded(target.measured),
                rounded(target.most)
            )?;
        }
        self.note.iter().try_for_each(|note| writeln!(out, "\n{note}"))
    }
}

fn rounded(number: f64) -> f64 {
    let scale = match number {
        ..1.0 => 1000.0,
        ..100.0 => 100.0,
        _ => 1.0,
    };
    (number * scale).round() / scale
}
