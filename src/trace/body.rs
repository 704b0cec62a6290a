//! Bytes that an event carries: inline when they are short text, else in a file named by their digest.

use std::borrow::Cow;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::{fs, io};

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{BODIES_FOLDER, Secrets, abridge, digest, is_default};

const LONGEST_INLINE: usize = 2048;

/// Cheap to clone. During a drive it holds the real bytes; read from a trace, the scrubbed and masked ones.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Body {
    /// Bytes after content decoding and before scrubbing.
    pub size: usize,
    /// JSON pointers of values that held a secret, or whose mask breaks a pattern. Value checks must skip them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scrubbed: Vec<String>,
    /// Values that are not the drive's own gave way to made-up ones of the same shape, or the bytes were left out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub masked: bool,
    /// How many items of long lists were not stored.
    #[serde(default, skip_serializing_if = "is_default")]
    pub items_left_out: usize,
    #[serde(default, rename = "text", skip_serializing_if = "Option::is_none")]
    inline: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    sha256: Option<String>,
    #[serde(skip)]
    bytes: Bytes,
    #[serde(skip)]
    json: Arc<OnceLock<Option<Value>>>,
}

impl Body {
    pub fn new(bytes: impl Into<Bytes>) -> Self {
        let bytes = bytes.into();
        Self { size: bytes.len(), bytes, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.size == 0
    }

    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    /// The bytes as UTF-8, lossily. Documents in other encodings go through `formats::text::decode`.
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes)
    }

    /// The bytes as JSON, whatever their media type says. Parsed once.
    pub fn json(&self) -> Option<&Value> {
        let unmarked = self.bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&self.bytes);
        self.json.get_or_init(|| serde_json::from_slice(unmarked).ok()).as_ref()
    }

    /// The digest that names the body's file, if it has one.
    pub fn stored_as(&self) -> Option<&str> {
        self.sha256.as_deref()
    }

    /// Moves the bytes inline or into the run folder.
    pub(super) fn store(&mut self, run: &Path) -> io::Result<()> {
        match str::from_utf8(&self.bytes) {
            Ok("") => {}
            Ok(text) if text.len() <= LONGEST_INLINE => self.inline = Some(text.to_owned()),
            _ => {
                let name = digest(&self.bytes);
                let path = run.join(BODIES_FOLDER).join(&name);
                if !path.exists() {
                    fs::write(path, &self.bytes)?;
                }
                self.sha256 = Some(name);
            }
        }
        Ok(())
    }

    /// Keeps only a sample of each long list.
    pub fn abridge(&mut self) {
        let mut left_out = 0;
        if self.bytes.len() > 2 * abridge::LONGEST_LIST
            && let Some(whole) = self.json()
        {
            let sample = abridge::abridged(whole, &mut left_out);
            if left_out > 0 {
                (self.bytes, self.json, self.items_left_out) =
                    (sample.to_string().into(), Arc::default(), left_out);
            }
        }
    }

    pub(super) fn mask(&mut self, mask: String) {
        if mask != self.bytes {
            (self.bytes, self.json, self.masked) = (mask.into(), Arc::default(), true);
        }
    }

    pub(super) fn scrub(&mut self, secrets: &Secrets) {
        let Some(plainly_scrubbed) = secrets.scrub_bytes(&self.bytes) else { return };
        // JSON is scrubbed by value, so that it stays JSON and says where it changed.
        self.bytes = match self.json().cloned() {
            Some(mut value) => {
                self.scrubbed = secrets.scrub_json(&mut value);
                value.to_string().into()
            }
            None => plainly_scrubbed.into(),
        };
        self.json = Arc::default();
    }

    /// Brings the bytes back after the event was read. `read` gives a stored body by its digest.
    pub(super) fn load(&mut self, read: &mut impl FnMut(&str) -> io::Result<Bytes>) -> io::Result<()> {
        if let Some(text) = self.inline.take() {
            self.bytes = text.into();
        } else if let Some(name) = &self.sha256 {
            self.bytes = read(name)?;
        }
        Ok(())
    }
}
