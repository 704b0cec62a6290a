//! An auditor's review of a run: `review.yaml` as they wrote it, and their seal on it.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use anyhow::Result;
use ed25519_dalek::SigningKey;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::json;
use crate::formats::text::decode;
use crate::grade::{Report, RuleResult, Verdict};
use crate::trace::{Seal, StoredRun, digest};

pub(crate) const FILE: &str = "review.yaml";
const SEAL_FILE: &str = "review.seal";

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Review {
    /// Who answers for the review.
    pub auditor: String,
    /// Whom it is for.
    #[serde(default)]
    pub client: Option<String>,
    /// The product's name in the reports.
    #[serde(default)]
    pub product: Option<String>,
    #[serde(default)]
    pub summary: Option<String>,
    #[serde(default)]
    pub notes: Vec<String>,
    #[serde(default)]
    pub verdicts: Vec<Judgement>,
}

/// The auditor's verdict on one result.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Judgement {
    pub id: String,
    pub verdict: Verdict,
    pub reason: String,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct SealedReview {
    #[serde(flatten)]
    pub review: Review,
    pub sealed_by: String,
    pub sealed_at: String,
    /// It is of an earlier run, which this one retests.
    pub carried: bool,
    /// The results whose verdicts are left out, since the retest found something else there.
    pub lapsed: Vec<String>,
}

pub(crate) enum ReviewState {
    Absent,
    /// With a sentence on what is wrong.
    Unsound(String),
    Sound(Box<SealedReview>),
}

/// What the auditor signs.
#[derive(Serialize, Deserialize)]
struct Statement {
    run_id: String,
    /// The digest of the trace's last line.
    trace: String,
    /// The digest of the review file.
    review: String,
    sealed_at: String,
    /// A digest of what roadtest had found, for each result that is judged.
    findings: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
struct SealFile {
    #[serde(flatten)]
    statement: Statement,
    seal: Seal,
}

impl Statement {
    fn text(&self) -> String {
        let Self { run_id, trace, review, sealed_at, findings } = self;
        format!("review {}", json!([run_id, trace, review, sealed_at, findings]))
    }
}

impl Judgement {
    /// What the auditor did to roadtest's verdict.
    pub(super) fn action(&self, machine: Verdict) -> &'static str {
        match machine {
            _ if machine == self.verdict => "confirmed",
            Verdict::NotMeasured => "settled",
            _ => "overruled",
        }
    }

    pub(super) fn sentence(&self, machine: Verdict) -> String {
        format!("The auditor {} it as {}: {}", self.action(machine), super::words(self.verdict), self.reason)
    }
}

impl Review {
    /// Stores `text`, which this review was read from, in the run's folder, and seals it.
    pub fn seal(&self, text: &[u8], run: &StoredRun, report: &Report, key: &SigningKey) -> Result<()> {
        let judged = report.results().filter(|(_, result)| self.verdicts.iter().any(|it| it.id == result.id));
        let statement = Statement {
            run_id: run.start()?.run_id,
            trace: run.audit()?.head,
            review: digest(text),
            sealed_at: format!("{:.0}", jiff::Timestamp::now()),
            findings: judged.map(|(_, result)| (result.id.clone(), fingerprint(result))).collect(),
        };
        let seal = Seal::over(&statement.text(), key);
        super::folder::replace(&run.folder().join(FILE), text)?;
        Ok(super::folder::replace(
            &run.folder().join(SEAL_FILE),
            json(&SealFile { statement, seal }).as_bytes(),
        )?)
    }
}

impl SealedReview {
    pub fn read(run: &StoredRun, report: &Report) -> Result<ReviewState> {
        let unsound = |why: &str| Ok(ReviewState::Unsound(format!("{FILE} {why}.")));
        let (text, sealed) = match [FILE, SEAL_FILE].map(|name| fs::read(run.folder().join(name)).ok()) {
            [None, None] => return Ok(ReviewState::Absent),
            [None, Some(_)] => return unsound("is missing, though its seal is there"),
            [Some(_), None] => return unsound("is not sealed; `roadtest review` seals it"),
            [Some(text), Some(sealed)] => (text, serde_json::from_slice::<SealFile>(&sealed).ok()),
        };
        let Some(SealFile { statement, seal }) = sealed.filter(|it| it.seal.holds(&it.statement.text()))
        else {
            return unsound("has a seal that does not hold");
        };
        let audit = run.audit()?;
        let carried = audit.carried_runs.contains(&statement.run_id);
        if statement.review != digest(&text) {
            return unsound("was changed after it was sealed");
        } else if statement.trace != audit.head && !carried {
            return unsound("was sealed for another run");
        }
        let text = decode::text(&text, None);
        let Ok(mut review) = serde_json::from_str::<Review>(&text).or_else(|_| yaml_serde::from_str(&text))
        else {
            return unsound("is no review that this version can read");
        };
        let stands = |id: &String| {
            let now =
                report.results().find(|(_, result)| result.id == *id).map(|(_, result)| fingerprint(result));
            !carried || statement.findings.get(id) == now.as_ref()
        };
        let lapsed = review.verdicts.extract_if(.., |it| !stands(&it.id)).map(|it| it.id).collect();
        let sealed = Self { review, sealed_by: seal.key, sealed_at: statement.sealed_at, carried, lapsed };
        Ok(ReviewState::Sound(Box::new(sealed)))
    }
}

impl ReviewState {
    pub fn sound(self) -> Option<SealedReview> {
        match self {
            Self::Sound(review) => Some(*review),
            Self::Absent | Self::Unsound(_) => None,
        }
    }
}

/// Copies a sealed review to the folder of a retest. A draft stays where it is.
pub(crate) fn carry_over(earlier: &Path, retest: &Path) -> io::Result<()> {
    let files = [FILE, SEAL_FILE];
    if files.iter().all(|name| {
        earlier.join(name).is_file() && !earlier.join(name).is_symlink() && !retest.join(name).exists()
    }) {
        for name in files {
            fs::copy(earlier.join(name), retest.join(name))?;
        }
    }
    Ok(())
}

/// Events are numbered anew by a retest, so it goes by what was found in them.
fn fingerprint(result: &RuleResult) -> String {
    let clauses: Vec<_> = result.clauses.iter().map(|clause| (clause.state, &clause.detail)).collect();
    digest(json!([result.verdict, result.summary, clauses]).to_string().as_bytes())
}
