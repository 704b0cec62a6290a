//! `roadtest review`

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::exit_gate::ExitGate;
use super::{Exit, Failure, output};
use crate::drive::input::{Mistake, Source, nearest};
use crate::grade::{Report, Verdict};
use crate::report::review::{self, Review};
use crate::report::{self, Assessment, Attestation, Format, plain};
use crate::trace::StoredRun;
use crate::wire::identity::Key;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A run folder
    run: PathBuf,
    /// The review to seal; if it is not there, a draft is written [default: RUN/review.yaml]
    #[arg(value_name = "REVIEW.yaml")]
    file: Option<PathBuf>,
}

pub(super) fn run(Args { run: folder, file }: &Args) -> Result<Exit, Failure> {
    let run = StoredRun::open(folder).map_err(Failure::input)?;
    let audit = run.audit()?;
    if let Some(flaw) = audit.flaw() {
        return Err(Failure::input(format!("{} cannot be reviewed. {flaw} Drive afresh.", folder.display())));
    }
    let report = report::grade(&run).map_err(Failure::input)?;
    let file = file.clone().unwrap_or_else(|| folder.join(review::FILE));
    if file.symlink_metadata().is_err() {
        write_draft(&Assessment::new(report, Default::default(), &run)?, &file)?;
        output::print(&format!(
            "Wrote {}. Fill it in, then run this command again to seal it.\n",
            file.display()
        ))?;
        return Ok(Exit::Met);
    }

    let (review, key) = (read(&Source::read(&file)?, &report)?, Key::load()?);
    let text = fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
    review.seal(&text, &run, &report, key.signing_key()).context("cannot seal the review")?;

    // Only the run's own key can vouch again for the gate that the drive was held to.
    let attestation =
        if audit.sealed_by == Some(key.public()) { Attestation::of(&run, &audit) } else { None };
    let signed_gate = attestation.and_then(|attestation| attestation.gate(folder));
    let gate = signed_gate.unwrap_or_else(|| ExitGate::default().rule_on(&report).ruling);
    let formats = report::formats_in(folder);
    report::write(&Assessment::new(report, gate, &run)?, &run, &formats, folder)?;
    Attestation::renew(&run, &audit, &formats, key.signing_key()).context("cannot sign the reports")?;
    let page = folder.join(Format::Html.file_name());
    output::print(&format!("Sealed the review with {}.\nReport: {}\n", key.public(), page.display()))?;
    Ok(Exit::Met)
}

fn read(source: &Source, report: &Report) -> Result<Review, Failure> {
    let review: Review = source.parse()?;
    let refuse = |mistake: Mistake| Err(source.locate(mistake).into());
    if review.auditor.trim().is_empty() {
        return refuse(Mistake::new("a review needs its auditor", "write your name").at("auditor:"));
    }
    let mut seen = BTreeSet::new();
    for judgement in &review.verdicts {
        let (id, ids) = (&judgement.id, || report.results().map(|(_, result)| result.id.as_str()));
        let mistake = if !ids().any(|known| known == id) {
            Mistake::new(format!("there is no result `{id}`"), nearest(id, ids()))
        } else if !seen.insert(id) {
            Mistake::new(format!("`{id}` has two verdicts"), "keep one of the two")
        } else if judgement.reason.trim().is_empty() {
            Mistake::new("a verdict needs a reason", "say what you saw")
        } else {
            continue;
        };
        return refuse(mistake.at(&format!("id: {id}")));
    }
    Ok(review)
}

fn write_draft(assessment: &Assessment, file: &Path) -> anyhow::Result<()> {
    let open = assessment.report.criteria().iter().filter(|result| {
        result.was_selected()
            && matches!(result.verdict, Verdict::Fail | Verdict::Partly | Verdict::NotMeasured)
    });
    let open: String = open
        .map(|result| {
            plain(&format!("# {:<9}{:<13}{}", result.id, result.verdict.to_string(), result.title)) + "\n"
        })
        .collect();
    let product = serde_json::Value::from(plain(&assessment.title));
    let draft = format!(
        "# Fill this in, then seal it with `roadtest review`.\n\
         auditor: \"\"\n\
         client:\n\
         product: {product}\n\
         summary:\n\n\
         # notes:\n\
         #   - Driven against production, with the owner's agreement.\n\n\
         # Settle or overrule a result: pass, partly, fail, not_applicable or not_measured.\n\
         # verdicts:\n\
         #   - id: IN-10\n\
         #     verdict: pass\n\
         #     reason: Section 4 of the terms allows accounts that software makes.\n\n\
         # These fell short or were not measured:\n{open}"
    );
    fs::write(file, draft).with_context(|| format!("cannot write {}", file.display()))
}
