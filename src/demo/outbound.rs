//! What the product sends: mail, webhooks and fetches of key directories. All of it stays on loopback.
#![allow(clippy::disallowed_types, reason = "the sample product must not share the drive's HTTP client")]

use std::net::SocketAddr;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{bail, ensure};
use reqwest::{Client, Method, RequestBuilder, redirect};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use url::{Host, Url};

const PATIENCE: Duration = Duration::from_secs(10);
const SENDER: &str = "hello@quillbox.example";

pub(super) struct Outbound {
    smtp: Option<SocketAddr>,
    client: OnceLock<Client>,
}

impl Outbound {
    pub(super) fn new(smtp: Option<SocketAddr>) -> Self {
        Self { smtp, client: OnceLock::new() }
    }

    /// A request to `url`, unless that is not on loopback.
    pub(super) fn request(&self, method: Method, url: &str) -> Option<RequestBuilder> {
        let client = self.client.get_or_init(|| {
            let builder = Client::builder().no_proxy().redirect(redirect::Policy::none()).timeout(PATIENCE);
            builder.tls_certs_only([]).build().expect("a client without certificates always builds")
        });
        Some(client.request(method, loopback_url(url)?))
    }

    pub(super) async fn mail(&self, to: &str, subject: &str, text: &str) -> anyhow::Result<()> {
        let Some(server) = self.smtp else {
            tracing::warn!("the sample product has no SMTP server, so here is its mail to {to}:\n{text}");
            return Ok(());
        };
        ensure!(!to.contains(['\r', '\n', '<', '>']), "the address cannot be written in SMTP");
        let message = format!(
            "From: Quillbox <{SENDER}>\nTo: {to}\nSubject: {subject}\n\
             Content-Type: text/plain; charset=utf-8\n\n{text}"
        );
        let data = message.replace("\n.", "\n..").replace('\n', "\r\n") + "\r\n.";
        let commands = [
            "EHLO quillbox.example",
            &format!("MAIL FROM:<{SENDER}>"),
            &format!("RCPT TO:<{to}>"),
            "DATA",
            &data,
        ];
        tokio::time::timeout(PATIENCE, converse(server, &commands)).await?
    }
}

pub(super) fn loopback_url(url: &str) -> Option<Url> {
    let url = Url::parse(url).ok().filter(|url| url.scheme() == "http")?;
    let on_loopback = match url.host()? {
        Host::Domain(name) => name == "localhost" || super::site::hosts::names().any(|own| own == name),
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    };
    on_loopback.then_some(url)
}

async fn converse(server: SocketAddr, commands: &[&str]) -> anyhow::Result<()> {
    let mut stream = BufReader::new(TcpStream::connect(server).await?);
    await_acceptance(&mut stream).await?;
    for command in commands {
        stream.write_all(format!("{command}\r\n").as_bytes()).await?;
        await_acceptance(&mut stream).await?;
    }
    Ok(stream.write_all(b"QUIT\r\n").await?)
}

async fn await_acceptance(stream: &mut BufReader<TcpStream>) -> anyhow::Result<()> {
    loop {
        let mut line = String::new();
        stream.read_line(&mut line).await?;
        match line.as_bytes() {
            [_, _, _, b'-', ..] => {}
            [b'2' | b'3', ..] => return Ok(()),
            _ => bail!("the SMTP server answered {:?}", line.trim_end()),
        }
    }
}
