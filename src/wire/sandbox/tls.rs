//! A certificate authority that lives for one program and is trusted only inside its sandbox.
//!
//! With it the proxy can read HTTPS requests, so that consent and the ledger hold for them too.

use std::sync::Arc;

use anyhow::Result;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair, KeyUsagePurpose};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::PrivateKeyDer;
use url::Url;

pub(super) struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    /// The hosts that a program can reach without asking the proxy for them by name.
    direct_hosts: Vec<String>,
}

impl Authority {
    pub fn new(origins: &[Url]) -> Result<Self> {
        let mut own = CertificateParams::default();
        own.distinguished_name.push(DnType::CommonName, "roadtest sandbox");
        own.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        own.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        Ok(Self {
            issuer: CertifiedIssuer::self_signed(own, KeyPair::generate()?)?,
            direct_hosts: origins.iter().filter_map(Url::host_str).map(String::from).collect(),
        })
    }

    pub fn certificate_pem(&self) -> String {
        self.issuer.pem()
    }

    /// Answers as the direct hosts, and as the one that a `CONNECT` asked for.
    pub fn acceptor(&self, asked_for: Option<&str>) -> Result<TlsAcceptor> {
        let hosts = self.direct_hosts.iter().map(String::as_str).chain(asked_for);
        let mut server =
            CertificateParams::new(Vec::from_iter(hosts.map(|host| host.trim_matches(['[', ']']).into())))?;
        server.use_authority_key_identifier_extension = true;
        let key = KeyPair::generate()?;
        let chain = vec![server.signed_by(&key, &self.issuer)?.der().clone()];
        let config = ServerConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()))
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(chain, PrivateKeyDer::Pkcs8(key.serialize_der().into()))?;
        Ok(Arc::new(config).into())
    }
}
