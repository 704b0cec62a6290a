//! The HTTP clients behind the gate, and the access that opens a staging site.
#![allow(clippy::disallowed_types)]

use anyhow::{Context, Result};
use reqwest::{Certificate, Client, ClientBuilder, Identity};
use url::Url;

use super::{Gate, Settings};
use crate::trace::{SecretKind, Secrets};
use crate::wire::{NamedHost, credential};

/// Goes with every request to its host. It is never the product's credential, and is left out of the trace.
#[derive(Clone)]
pub(crate) struct StagingLogin {
    pub host: NamedHost,
    /// The user and the password.
    pub basic: Option<(String, String)>,
    pub headers: Vec<(String, String)>,
    /// A client certificate with its key, in PEM.
    pub identity: Option<Vec<u8>>,
}

impl StagingLogin {
    pub(super) fn header_pairs(&self, secrets: &Secrets) -> Vec<(String, String)> {
        let mut pairs = self.headers.clone();
        for (_, value) in pairs.iter().chain(&self.basic) {
            secrets.learn(value, SecretKind::Password);
        }
        if let Some((user, password)) = &self.basic {
            pairs.push(("authorization".into(), credential::basic(user, password, secrets)));
        }
        pairs
    }
}

pub(super) struct Clients {
    usual: Client,
    with_certificate: Vec<(NamedHost, Client)>,
}

impl Clients {
    pub fn new(settings: &Settings) -> Result<Self> {
        let mut with_certificate = Vec::new();
        for StagingLogin { host, identity, .. } in &settings.staging_logins {
            let Some(pem) = identity else { continue };
            let identity = Identity::from_pem(pem).with_context(|| {
                format!("the client certificate for {host} must be PEM with a key and a certificate")
            })?;
            with_certificate.push((host.clone(), builder(settings)?.identity(identity).build()?));
        }
        Ok(Self { usual: builder(settings)?.build()?, with_certificate })
    }

    pub fn for_url(&self, url: &Url) -> &Client {
        self.with_certificate
            .iter()
            .find(|(host, _)| host.covers(url))
            .map_or(&self.usual, |(_, client)| client)
    }
}

/// A client that never offers HTTP/2, which has no upgrade. Sockets are rare, so each gets its own.
pub(super) fn for_upgrade(settings: &Settings, url: &Url) -> Result<Client> {
    let pem = settings
        .staging_logins
        .iter()
        .filter(|login| login.host.covers(url))
        .find_map(|it| it.identity.as_ref());
    let builder = builder(settings)?.http1_only();
    Ok(match pem {
        Some(pem) => builder.identity(Identity::from_pem(pem)?).build()?,
        None => builder.build()?,
    })
}

impl Gate {
    /// For `wire::model`, which checks the scope and records each turn itself.
    pub(in crate::wire) fn client_for_models(&self, is_on_loopback: bool) -> Result<Client> {
        let builder = builder(&self.shared.settings)?;
        Ok(if is_on_loopback { builder.no_proxy() } else { builder }.build()?)
    }
}

/// Redirects, retries and decoding are the gate's job, so that each is checked, bounded and recorded.
/// reqwest itself sends again only what an HTTP/2 server says that it never processed (RFC 9113, section 8.7).
fn builder(settings: &Settings) -> Result<ClientBuilder> {
    let mut builder = Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .no_gzip()
        .dns_resolver(settings.resolver.clone());
    if let Some(proxy) = &settings.proxy {
        builder = builder.proxy(reqwest::Proxy::all(proxy.clone())?);
    } else if settings.scope.is_local() {
        builder = builder.no_proxy();
    }
    if let Some(pem) = &settings.extra_roots {
        builder =
            builder.tls_certs_merge(Certificate::from_pem_bundle(pem).context("the CA file is not PEM")?);
    }
    Ok(builder)
}

/// Behind a proxy, a name that does not resolve here may still resolve there.
pub(super) fn has_proxy(settings: &Settings) -> bool {
    let names = ["https_proxy", "http_proxy", "all_proxy"];
    settings.proxy.is_some()
        || names
            .iter()
            .any(|name| std::env::var_os(name).or_else(|| std::env::var_os(name.to_uppercase())).is_some())
}
