//! Money that the drive committed.

use serde::{Deserialize, Serialize};

use crate::formats::payment::{Money, Rail};
use crate::trace::Seq;

/// It counts against the ceiling whether or not it settles.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Payment {
    /// The answer that stated the price: a 402, or a list of plans.
    pub asked_in: Seq,
    pub amount: Money,
    /// What the ceiling still allows after it.
    pub left: Money,
    /// Absent for a purchase that is billed to the account.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub transfer: Option<SignedFor>,
}

/// What a signed transfer was for. The signature itself stays out of the trace.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SignedFor {
    pub rail: Rail,
    pub network: String,
    pub asset: String,
    pub from: String,
    pub to: String,
}
