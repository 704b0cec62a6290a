//! Something that opens the product, where it goes in a request, and which origins may see it.

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use url::Url;

use super::Renewal;
use super::renewal::replaced;
use crate::trace::{SecretKind, Secrets};

/// Serialises with its secret, for the private ledger only. It has no `Debug`, to keep it out of logs.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Credential {
    /// What the trace calls it. Unique within a drive.
    pub name: String,
    pub secret: String,
    pub placement: Placement,
    audience: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    companions: Vec<Companion>,
    /// With the secret that it replaces. A copy with another secret is another credential.
    #[serde(default, skip_serializing_if = "is_not_stored")]
    renewal: Option<Box<(String, Renewal)>>,
}

fn is_not_stored(renewal: &Option<Box<(String, Renewal)>>) -> bool {
    renewal.as_ref().is_none_or(|renewal| renewal.1.is_private)
}

/// What must go with a secret for it to work.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Companion {
    /// A second key, or a CSRF token.
    Value { placement: Placement, value: String },
    /// A header that only says who calls, and is no secret.
    Name { header: String, value: String },
    /// One of the secret's cookies, repeated in a header.
    Cookie { name: String, header: String },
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
    /// HTTP Basic, with the secret as the user name and no password.
    BasicUser,
}

impl Placement {
    pub fn bearer() -> Self {
        Self::scheme("Bearer")
    }

    /// In `Authorization`, after the name of a scheme. Servers often insist on its capital.
    pub fn scheme(name: &str) -> Self {
        let mut prefix = format!("{name} ");
        if let Some(first) = prefix.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        Self::Header { name: "authorization".into(), prefix }
    }

    pub fn cookie(name: &str) -> Self {
        Self::Header { name: "cookie".into(), prefix: format!("{name}=") }
    }

    pub fn header(name: &str) -> Self {
        Self::Header { name: name.to_ascii_lowercase(), prefix: String::new() }
    }

    /// Puts `secret` into `url` or returns the header that carries it, and has it scrubbed.
    fn place(&self, secret: &str, url: &mut Url, secrets: &Secrets) -> Option<(String, String)> {
        let is_password = matches!(self, Self::Basic { .. });
        secrets.learn(secret, if is_password { SecretKind::Password } else { SecretKind::Token });
        match self {
            Self::Header { name, prefix } => Some((name.clone(), format!("{prefix}{secret}"))),
            Self::Query { name } => {
                if !url.query_pairs().any(|(key, _)| key == *name) {
                    url.query_pairs_mut().append_pair(name, secret);
                }
                None
            }
            Self::Basic { user } => Some(("authorization".into(), basic(user, secret, secrets))),
            Self::BasicUser => Some(("authorization".into(), basic(secret, "", secrets))),
        }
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
        let (audience, companions, renewal) = Default::default();
        Self { name: name.into(), secret: secret.into(), placement, audience, companions, renewal }
            .also_for([issuer])
    }

    /// Another secret for the same place and audience.
    pub fn with_secret(&self, secret: &str) -> Self {
        Self { secret: secret.into(), renewal: None, ..self.clone() }
    }

    pub fn placed(self, placement: Placement) -> Self {
        Self { placement, ..self }
    }

    pub fn with(mut self, companions: impl IntoIterator<Item = Companion>) -> Self {
        self.companions.extend(companions);
        self
    }

    pub(super) fn companion_headers(&self) -> impl Iterator<Item = &str> {
        self.companions.iter().filter_map(|companion| match companion {
            Companion::Value { placement: Placement::Header { name, .. }, .. } if name != "cookie" => {
                Some(name.as_str())
            }
            Companion::Name { header, .. } => Some(header.as_str()),
            _ => None,
        })
    }

    pub fn is_cookie_session(&self) -> bool {
        self.placement == Placement::header("cookie")
    }

    pub fn renew_by(&mut self, renewal: Renewal) {
        self.renewal = Some(Box::new((self.secret.clone(), renewal)));
    }

    pub(super) fn renewal(&self) -> Option<&Renewal> {
        self.renewal.as_deref().filter(|(first, _)| *first == self.secret).map(|(_, renewal)| renewal)
    }

    /// The secret, or what has replaced it since it ran out.
    pub fn current_secret(&self) -> String {
        self.renewal()
            .and_then(|renewal| renewal.latest().secret.clone())
            .unwrap_or_else(|| self.secret.clone())
    }

    /// A request's body with this credential's first tokens replaced by its newest.
    pub fn brought_up_to_date(&self, body: &str) -> String {
        let Some(renewal) = self.renewal() else { return body.to_owned() };
        replaced(&renewal.with_latest_refresh_token(body), &self.secret, &self.current_secret())
    }

    /// Widens the audience to the spec's servers or the MCP resource. The gate still checks the scope.
    pub fn also_for<'u>(mut self, urls: impl IntoIterator<Item = &'u Url>) -> Self {
        self.audience.extend(urls.into_iter().map(|url| url.origin().ascii_serialization()));
        self
    }

    pub fn is_for(&self, url: &Url) -> bool {
        self.audience.contains(&url.origin().ascii_serialization())
    }

    /// Puts it into `url` or returns the headers that carry it, and has it scrubbed.
    pub(super) fn place(&self, url: &mut Url, secrets: &Secrets) -> Vec<(String, String)> {
        let secret = self.current_secret();
        let mut headers = Vec::from_iter(self.placement.place(&secret, url, secrets));
        for companion in &self.companions {
            headers.extend(match companion {
                Companion::Value { placement, value } => placement.place(value, url, secrets),
                Companion::Name { header, value } => Some((header.clone(), value.clone())),
                Companion::Cookie { name, header } => {
                    let value =
                        secret.split("; ").find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
                    let value = value.map(|value| percent_decode_str(value).decode_utf8_lossy());
                    value.and_then(|value| Placement::header(header).place(&value, url, secrets))
                }
            });
        }
        // Servers that take a session cookie often want to know where a call comes from, as a browser would say.
        if self.is_cookie_session() {
            headers.push(("origin".into(), url.origin().ascii_serialization()));
        }
        headers
    }
}

/// Two values of a `Cookie` header as one. Of two cookies with one name, the newer is kept.
pub(crate) fn merged_cookies(older: &str, newer: &str) -> String {
    let name = |pair: &str| pair.split('=').next().map(str::to_owned);
    let kept = older.split("; ").filter(|old| newer.split("; ").all(|new| name(new) != name(old)));
    kept.chain(newer.split("; ")).filter(|pair| !pair.is_empty()).collect::<Vec<_>>().join("; ")
}

/// The value of an `Authorization: Basic` header, which is a secret as a whole too.
pub(super) fn basic(user: &str, password: &str, secrets: &Secrets) -> String {
    let encoded = STANDARD.encode(format!("{user}:{password}"));
    secrets.learn(&encoded, SecretKind::Password);
    format!("Basic {encoded}")
}
