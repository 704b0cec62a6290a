//! A rule set's score, where it has one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Score {
    pub percent: u8,
    /// A school grade, where the rule set defines one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub letter: Option<String>,
    /// Whose score it is and what it covers. Always shown with the figure.
    pub note: String,
}

impl Score {
    /// `None` when there was nothing to score.
    pub(super) fn new(points: f64, out_of: f64, note: String) -> Option<Self> {
        (out_of > 0.0).then(|| Self { percent: (100.0 * points / out_of).round() as u8, letter: None, note })
    }
}
