//! The key that signs requests and seals traces.

use std::io::Write;
use std::path::Path;
use std::{env, fs, io};

use anyhow::{Context, Result, anyhow};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use ed25519_dalek::SigningKey;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::wire::{random, state};

/// Holds the key's 32 bytes in base64url, as the key file does.
const KEY_VARIABLE: &str = "ROADTEST_SIGNING_KEY";
const KEY_FILE: &str = "signing-key";

#[derive(Clone)]
pub(crate) struct Key(SigningKey);

impl Key {
    pub fn generate() -> Self {
        Self(SigningKey::from_bytes(&random::bytes()))
    }

    /// The key from the environment, else the stored one, which is made on first use.
    pub fn load() -> Result<Self> {
        if let Some(encoded) = env::var(KEY_VARIABLE).ok().filter(|encoded| !encoded.is_empty()) {
            return Self::decode(&encoded).context(KEY_VARIABLE);
        }
        let folder = state::folder()?;
        let path = folder.join(KEY_FILE);
        if !path.exists() {
            Self::generate().store_unless_present(&folder).context("cannot store the signing key")?;
        }
        let place = || path.display().to_string();
        Self::decode(&fs::read_to_string(&path).with_context(place)?).with_context(place)
    }

    /// Stores a new key. The old one stays beside it, under its thumbprint.
    pub fn rotate() -> Result<Self> {
        if env::var_os(KEY_VARIABLE).is_some_and(|encoded| !encoded.is_empty()) {
            return Err(anyhow!(
                "the key in use comes from {KEY_VARIABLE}; set that to what `roadtest keys new` prints"
            ));
        }
        let (folder, old) = (state::folder()?, Self::load()?);
        let retired = folder.join(format!("{KEY_FILE}.{}", old.thumbprint()));
        fs::rename(folder.join(KEY_FILE), retired).context("cannot put the old key aside")?;
        Self::load()
    }

    /// The secret, as the key file and the environment variable hold it.
    pub fn encode(&self) -> String {
        BASE64.encode(self.0.to_bytes())
    }

    fn decode(encoded: &str) -> Result<Self> {
        let bytes = BASE64.decode(encoded.trim()).ok().and_then(|bytes| bytes.try_into().ok());
        let bytes = bytes.ok_or_else(|| anyhow!("a signing key is 32 bytes in unpadded base64url"))?;
        Ok(Self(SigningKey::from_bytes(&bytes)))
    }

    /// Two first drives may race; both end up with the winner's key.
    fn store_unless_present(&self, folder: &Path) -> io::Result<()> {
        state::make_private(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        writeln!(file, "{}", self.encode())?;
        match file.persist_noclobber(folder.join(KEY_FILE)) {
            Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => Err(failure.error),
            _ => Ok(()),
        }
    }

    pub fn signing_key(&self) -> &SigningKey {
        &self.0
    }

    /// The public key, as in a JWK's `x`.
    pub fn public(&self) -> String {
        BASE64.encode(self.0.verifying_key().as_bytes())
    }

    /// The RFC 7638 thumbprint, which is the `keyid`.
    pub fn thumbprint(&self) -> String {
        BASE64.encode(Sha256::digest(format!(r#"{{"crv":"Ed25519","kty":"OKP","x":"{}"}}"#, self.public())))
    }

    pub fn jwk(&self) -> Value {
        json!({"kty": "OKP", "crv": "Ed25519", "x": self.public(), "kid": self.thumbprint(), "use": "sig"})
    }
}
