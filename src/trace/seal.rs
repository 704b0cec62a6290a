//! The auditor's signature over a trace. Lines are chained and name their bodies by digest, so it covers all.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use ed25519_dalek::{Signer, SigningKey};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Seal {
    /// The Ed25519 public key, as in a JWK's `x`.
    pub key: String,
    pub signature: String,
}

impl Seal {
    /// Signs the chain that ends in the line with the digest `head`.
    pub(super) fn over(head: &str, key: &SigningKey) -> Self {
        Self {
            key: BASE64.encode(key.verifying_key().as_bytes()),
            signature: BASE64.encode(key.sign(&message(head)).to_bytes()),
        }
    }
}

/// The prefix keeps a seal from ever passing for a request signature, which the same key makes.
fn message(head: &str) -> Vec<u8> {
    format!("roadtest trace seal\n{head}").into_bytes()
}
