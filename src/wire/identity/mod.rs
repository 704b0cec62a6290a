//! Who roadtest is on the wire: its Ed25519 key, its Web Bot Auth signatures and its key directory.

pub(crate) mod client;
pub(crate) mod directory;
mod key;
mod signer;

pub(crate) use key::Key;
pub(crate) use signer::{AgentForm, Signer};
