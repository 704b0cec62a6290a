//! What the docs should cover, and what came of running their examples.

use serde::{Deserialize, Serialize};

use super::Stop;
use crate::trace::Seq;

/// One curl or raw HTTP example. Several may share an answer, since the same request is sent once.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ExampleRun {
    /// The exchange that holds its page.
    pub page: Seq,
    /// The method and the address, as written.
    pub request: String,
    /// The status that the page promises.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    /// JSON pointers of the fields that the page promises.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<String>,
    #[serde(flatten)]
    pub outcome: ExampleOutcome,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub(crate) enum ExampleOutcome {
    Sent {
        answer: Seq,
    },
    /// A shell would reject it.
    Malformed,
    NotSent(Stop),
}

/// What the spec's core work is about. Unlike a capability, it is recorded even when the drive cannot do that work.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct MainResources {
    pub names: Vec<String>,
}
