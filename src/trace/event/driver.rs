//! What a model or an outside agent said and did. None of it is evidence until the harness has checked it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::lexicon::claims::Claim;
use crate::trace::{Body, Seq};

/// The reading test has this many models, and this many jobs for each.
pub(crate) const READERS: usize = 3;
pub(crate) const READING_JOBS: usize = 5;

/// One request to a model, and its answer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ModelTurn {
    /// As `provider:name`.
    pub model: String,
    pub elapsed_ms: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// What the model was told since its last answer.
    #[serde(default, skip_serializing_if = "Body::is_empty")]
    pub told: Body,
    #[serde(default, skip_serializing_if = "Body::is_empty")]
    pub said: Body,
    /// Why there is no answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
}

/// A driver's use of a tool. The requests that it led to come just before it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ToolUse {
    pub driver: String,
    pub tool: String,
    pub arguments: Value,
    /// What the driver was told, if the tool refused or failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// A turn in the life of something that a driver was asked to do.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct GoalNote {
    pub driver: String,
    pub goal: String,
    pub state: GoalState,
    /// The goal's words, what the check showed, or why it was left.
    pub text: String,
    /// The harness's own calls.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<Seq>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum GoalState {
    Set,
    /// The driver claimed it, and the harness's check bore that out.
    Upheld,
    /// The driver claimed it, and no check could tell whether that is so.
    Claimed,
    Rejected,
    Left,
}

/// The tool that one model of the panel chose for a task in plain language.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ToolPick {
    pub model: String,
    pub task: String,
    pub right: String,
    /// `None` if it found no tool fit.
    pub picked: Option<String>,
}

/// Words that a model says stand in a recorded page.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Quote {
    /// The exchange that holds the page.
    pub page: Seq,
    pub text: String,
}

/// One model's vote on one job of the reading test.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ReadingVote {
    pub model: String,
    pub job: String,
    pub vote: Vote,
    pub reason: String,
    /// Where the docs answer the job.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quote: Option<Quote>,
    /// Where another page says otherwise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub contradiction: Option<Quote>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "UPPERCASE")]
pub(crate) enum Vote {
    Fail,
    Partial,
    Pass,
}

/// One model's reading of one page for one question.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Opinion {
    pub model: String,
    pub question: Question,
    pub page: Seq,
    /// The words that make the answer yes. `None` is a no.
    pub quote: Option<String>,
    /// Words of the page that may be taken for a yes, and that the model finds to be none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub struck: Option<String>,
}

/// What the panel is asked about a page. A yes can always be shown by a quote.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Question {
    BansAgentAccounts,
    BansAutomatedUse,
    GivesCredentialStep,
    GivesWholeRequest,
    GivesExpectedAnswer,
    ListsErrorCodes,
    GivesErrorMeanings,
    GivesErrorFixes,
    DatesItsChanges,
    ShowsApiVersion,
    DatesItsDeprecations,
    TellsAgentsWayIn,
    TellsAgentsSurface,
    TellsAgentsLimits,
    DescribesMcpServer,
    #[serde(untagged)]
    #[strum(transparent)]
    Claim(Claim),
}
