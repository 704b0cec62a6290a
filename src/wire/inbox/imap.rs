//! A real mailbox, read over IMAP with TLS. Nothing in it is changed, and only mail to the drive's address is fetched.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use futures::TryStreamExt;
use rustls_platform_verifier::Verifier;
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, ServerName};
use tokio_rustls::rustls::{ClientConfig, crypto};

use super::{MAX_MESSAGE, Message};

const MAX_FETCHED: usize = 20;

#[derive(Clone)]
pub(crate) struct ImapAccount {
    pub host: String,
    pub port: u16,
    pub user: String,
    pub password: String,
    pub folders: Vec<String>,
    /// A PEM file of authorities to trust beside the system's.
    pub ca_file: Option<PathBuf>,
}

pub(super) struct Mailbox {
    session: async_imap::Session<TlsStream<TcpStream>>,
    folders: Vec<String>,
}

impl Mailbox {
    pub async fn open(account: &ImapAccount) -> Result<Self> {
        let ImapAccount { host, port, user, .. } = account;
        let connector = connector(account.ca_file.as_deref())?;
        let name =
            ServerName::try_from(host.clone()).with_context(|| format!("`{host}` is not a host name"))?;
        let tcp = TcpStream::connect((host.as_str(), *port))
            .await
            .with_context(|| format!("cannot reach the IMAP server {host}:{port}"))?;
        let tls = connector.connect(name, tcp).await.with_context(|| {
            format!("no TLS with {host}:{port}; use the port for implicit TLS (993), and `ca_file` for a private authority")
        })?;
        let mut client = async_imap::Client::new(tls);
        client.read_response().await?.context("the IMAP server sent no greeting")?;
        let session = client.login(user, &account.password).await.map_err(|(error, _)| {
            anyhow!("{host} refused the IMAP login of {user} ({error}); many providers want an app password")
        })?;
        Ok(Self { session, folders: account.folders.clone() })
    }

    pub async fn messages_to(&mut self, address: &str) -> Result<Vec<Message>> {
        let mut messages = Vec::new();
        let query = format!("TO \"{}\" SMALLER {MAX_MESSAGE}", address.replace(['"', '\\', '\r', '\n'], ""));
        for folder in &self.folders {
            // EXAMINE opens it read-only, and shows what has arrived since the last look.
            self.session
                .examine(folder)
                .await
                .with_context(|| format!("cannot open the IMAP folder {folder}"))?;
            let mut uids: Vec<_> = self.session.uid_search(&query).await?.into_iter().collect();
            uids.sort_unstable();
            for uid in uids.into_iter().take(MAX_FETCHED) {
                let fetched: Vec<_> =
                    self.session.uid_fetch(uid.to_string(), "BODY.PEEK[]").await?.try_collect().await?;
                let raw = fetched.iter().find_map(|fetch| fetch.body());
                messages.extend(raw.map(|raw| Message { id: format!("{folder}/{uid}"), raw: raw.to_vec() }));
            }
        }
        Ok(messages)
    }
}

fn connector(ca_file: Option<&Path>) -> Result<TlsConnector> {
    let read = |path: &Path| {
        CertificateDer::pem_file_iter(path)
            .and_then(Iterator::collect::<Result<Vec<_>, _>>)
            .with_context(|| format!("cannot read certificates from {}", path.display()))
    };
    let roots = ca_file.map(read).transpose()?.unwrap_or_default();
    let provider = Arc::new(crypto::aws_lc_rs::default_provider());
    let verifier = Verifier::new_with_extra_roots(roots, provider.clone())?;
    let config = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        // Despite the name, this is how rustls is given the platform's own verifier.
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth();
    Ok(TlsConnector::from(Arc::new(config)))
}
