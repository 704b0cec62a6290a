//! Puts secrets in the place of the placeholders that a driver wrote, and only toward their own origins.

use std::collections::{BTreeMap, HashSet};

use http::header::{AUTHORIZATION, CONTENT_TYPE};
use serde_json::Value;
use url::{Origin, Url, form_urlencoded};

use super::Gate;
use crate::formats::text::data::{last_key, walk};
use crate::formats::text::words::Words;
use crate::trace::{Cause, Placeholder, Stop};
use crate::wire::{Call, credential};

/// The secrets that a driver may use without seeing them, by placeholder.
#[derive(Default)]
pub(crate) struct Vault(BTreeMap<String, Entrusted>);

struct Entrusted {
    secret: String,
    audience: HashSet<Origin>,
}

/// Where in an address or a body a secret may stand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fields {
    /// In any field: the call is a step of getting in.
    Any,
    /// Only under a name such as `api_key`, so that no secret is stored as content.
    NamedForSecrets,
}

impl Gate {
    /// Lets the driver use each known secret that stands in `text`. A secret keeps its first audience.
    ///
    /// It goes by the secret itself, so a page that merely spells out a placeholder gains nothing.
    pub fn entrust(&self, vault: &mut Vault, text: &str, audience: &[Url]) {
        for secret in self.secrets().values().into_iter().filter(|secret| text.contains(secret)) {
            let audience = audience.iter().map(|url| self.mapped(url).origin()).collect();
            vault.0.entry(self.secrets().scrub(&secret)).or_insert(Entrusted { secret, audience });
        }
    }

    /// `text` itself, or the secret if it is a placeholder that may go to `url`.
    pub fn reveal(&self, vault: &Vault, text: &str, url: &Url) -> Result<String, Stop> {
        if !Placeholder::is_in(text) {
            return Ok(text.to_owned());
        }
        let entrusted = vault.0.get(text).ok_or_else(|| {
            Stop::new(
                Cause::Unsafe,
                "A placeholder is filled in only as a whole value, and only if a tool gave it.",
            )
        })?;
        let origin = self.mapped(url).origin();
        if !entrusted.audience.contains(&origin) {
            let reason = format!("The secret {text} is not for {}.", origin.ascii_serialization());
            return Err(Stop::new(Cause::OutOfScope, reason));
        }
        Ok(entrusted.secret.clone())
    }

    /// `call` with its placeholders filled in. A refusal is recorded.
    pub fn fill_in(&self, vault: &Vault, call: &Call, fields: Fields) -> Result<Call, Stop> {
        let filler = Filler { gate: self, vault, call, fields };
        let filled = || filler.fill_body(filler.fill_headers(filler.fill_url(call.clone())?)?);
        filled().map_err(|stop| self.refuse(call, stop))
    }
}

struct Filler<'f> {
    gate: &'f Gate,
    vault: &'f Vault,
    call: &'f Call,
    fields: Fields,
}

impl Filler<'_> {
    fn field(&self, name: &str, text: &str) -> Result<String, Stop> {
        let revealed = self.gate.reveal(self.vault, text, &self.call.url)?;
        let is_for_secrets =
            Words::of(name).has_any(&["key", "token", "secret", "password", "auth", "session"]);
        if revealed != text && self.fields == Fields::NamedForSecrets && !is_for_secrets {
            return Err(Stop::new(
                Cause::Unsafe,
                format!(
                    "A secret may not go in `{name}`. Put it under a name such as `password` or `token`."
                ),
            ));
        }
        Ok(revealed)
    }

    fn pairs(&self, encoded: &[u8]) -> Result<String, Stop> {
        let mut filled = form_urlencoded::Serializer::new(String::new());
        for (name, value) in form_urlencoded::parse(encoded) {
            filled.append_pair(&name, &self.field(&name, &value)?);
        }
        Ok(filled.finish())
    }

    fn fill_url(&self, mut call: Call) -> Result<Call, Stop> {
        let written = &self.call.url;
        if Placeholder::is_in(written.path()) {
            let segments = written.path_segments().into_iter().flatten();
            let segments =
                segments.map(|segment| self.field("the path", segment)).collect::<Result<Vec<_>, _>>()?;
            call.url.set_path(&segments.join("/"));
        }
        if let Some(query) = written.query().filter(|query| Placeholder::is_in(query)) {
            call.url.set_query(Some(&self.pairs(query.as_bytes())?));
        }
        Ok(call)
    }

    /// A header's secret is its last word, as in `Bearer X`, `session=X` or `Basic user:X`.
    fn fill_headers(&self, mut call: Call) -> Result<Call, Stop> {
        for (name, value) in &self.call.headers {
            let Some(value) = value.to_str().ok().filter(|value| Placeholder::is_in(value)) else { continue };
            let (prefix, placeholder) = Placeholder::split_off(value);
            let secret = self.gate.reveal(self.vault, placeholder, &call.url)?;
            let user = prefix.strip_prefix("Basic ").and_then(|rest| rest.strip_suffix(':'));
            let filled = match user {
                Some(user) if name == AUTHORIZATION => credential::basic(user, &secret, self.gate.secrets()),
                _ => format!("{prefix}{secret}"),
            };
            call = call.header(name.as_str(), &filled);
        }
        Ok(call)
    }

    fn fill_body(&self, mut call: Call) -> Result<Call, Stop> {
        if !Placeholder::is_in(&String::from_utf8_lossy(&call.body)) {
            return Ok(call);
        }
        let is_form =
            call.headers.get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().ends_with(b"urlencoded"));
        call.body = match serde_json::from_slice::<Value>(&call.body) {
            Ok(written) if !is_form => {
                let mut filled = written.clone();
                for (pointer, text) in
                    walk(&written).filter_map(|(pointer, value)| Some((pointer, value.as_str()?)))
                {
                    if let Some(value) = filled.pointer_mut(&pointer) {
                        *value = self.field(&last_key(&pointer), text)?.into();
                    }
                }
                filled.to_string().into()
            }
            _ => self.pairs(&call.body)?.into(),
        };
        // A 307 would carry the body, and with it the secret, to another origin.
        Ok(call.no_redirects())
    }
}
