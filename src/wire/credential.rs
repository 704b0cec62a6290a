//! Something that opens the product, where it goes in a request, and which origins may see it.

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::trace::{SecretKind, Secrets};

/// Serialises with its secret, for the private ledger only. It has no `Debug`, to keep it out of logs.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Credential {
    /// What the trace calls it. Unique within a drive.
    pub name: String,
    pub secret: String,
    pub placement: Placement,
    audience: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "in", rename_all = "snake_case")]
pub(crate) enum Placement {
    /// `name: {prefix}{secret}`. With the name `cookie`, the secret is the whole cookie list.
    Header {
        name: String,
        prefix: String,
    },
    Query {
        name: String,
    },
    /// HTTP Basic, with the secret as the password.
    Basic {
        user: String,
    },
}

impl Placement {
    pub fn bearer() -> Self {
        Self::Header { name: "authorization".into(), prefix: "Bearer ".into() }
    }

    pub fn header(name: &str) -> Self {
        Self::Header { name: name.to_ascii_lowercase(), prefix: String::new() }
    }
}

impl Credential {
    /// A credential for its issuer's origin alone.
    pub fn new(
        name: impl Into<String>,
        secret: impl Into<String>,
        placement: Placement,
        issuer: &Url,
    ) -> Self {
        Self { name: name.into(), secret: secret.into(), placement, audience: BTreeSet::new() }
            .also_for([issuer])
    }

    /// Widens the audience to the spec's servers or the MCP resource. The gate still checks the scope.
    pub fn also_for<'u>(mut self, urls: impl IntoIterator<Item = &'u Url>) -> Self {
        self.audience.extend(urls.into_iter().map(|url| url.origin().ascii_serialization()));
        self
    }

    pub fn is_for(&self, url: &Url) -> bool {
        self.audience.contains(&url.origin().ascii_serialization())
    }

    /// Puts the secret into `url` or returns the header that carries it, and has it scrubbed.
    pub(super) fn place(&self, url: &mut Url, secrets: &Secrets) -> Option<(String, String)> {
        let is_password = matches!(self.placement, Placement::Basic { .. });
        secrets.learn(&self.secret, if is_password { SecretKind::Password } else { SecretKind::Token });
        match &self.placement {
            Placement::Header { name, prefix } => Some((name.clone(), format!("{prefix}{}", self.secret))),
            Placement::Query { name } => {
                if !url.query_pairs().any(|(key, _)| key == *name) {
                    url.query_pairs_mut().append_pair(name, &self.secret);
                }
                None
            }
            Placement::Basic { user } => Some(("authorization".into(), basic(user, &self.secret, secrets))),
        }
    }
}

/// The value of an `Authorization: Basic` header, which is a secret as a whole too.
pub(super) fn basic(user: &str, password: &str, secrets: &Secrets) -> String {
    let encoded = STANDARD.encode(format!("{user}:{password}"));
    secrets.learn(&encoded, SecretKind::Password);
    format!("Basic {encoded}")
}
