//! What the drive made in the product, and what became of it.

use serde::{Deserialize, Serialize};

use super::Consent;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct EntryId(pub u32);

/// A ledger entry as it stands after a change. The last note with an `entry` gives its final state.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LedgerNote {
    pub entry: EntryId,
    pub thing: Thing,
    /// What the product calls it, such as `note`.
    pub label: String,
    pub state: EntryState,
    /// The values by which the product addresses it: an id, a name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ids: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Thing {
    Object,
    Subscription,
    Key,
    Grant,
    Client,
    Account,
}

impl Thing {
    pub fn consent_to_make(self) -> Consent {
        match self {
            Self::Object => Consent::Write,
            Self::Subscription => Consent::Pay,
            Self::Key | Self::Grant | Self::Client | Self::Account => Consent::Signup,
        }
    }

    pub fn consent_to_remove(self) -> Consent {
        match self.consent_to_make() {
            Consent::Signup => Consent::Delete,
            same => same,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum EntryState {
    /// The create is about to be sent. An entry that ends so may or may not exist.
    Intended,
    /// The product refused to make it.
    NotMade,
    Made,
    Removed,
}
