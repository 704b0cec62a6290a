//! An SMTP server that takes every message and relays none.

use std::io;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

use super::{MAX_MESSAGE, Message};

const MAX_CONNECTIONS: usize = 32;
const MAX_KEPT: usize = 200;
const MAX_RECIPIENTS: usize = 100;
const IDLE: Duration = Duration::from_secs(60);

struct Delivery {
    recipients: Vec<String>,
    raw: Vec<u8>,
}

type Deliveries = Arc<Mutex<Vec<Delivery>>>;

/// Listens until it is dropped.
pub(crate) struct SmtpServer {
    deliveries: Deliveries,
    _accepting: JoinSet<()>,
}

impl SmtpServer {
    pub fn on(socket: &std::net::TcpListener) -> io::Result<Self> {
        socket.set_nonblocking(true)?;
        let listener = TcpListener::from_std(socket.try_clone()?)?;
        let deliveries = Deliveries::default();
        let mut accepting = JoinSet::new();
        accepting.spawn(accept(listener, deliveries.clone()));
        Ok(Self { deliveries, _accepting: accepting })
    }

    pub(super) fn messages_to(&self, address: &str) -> Vec<Message> {
        let deliveries = self.deliveries.lock().unwrap_or_else(PoisonError::into_inner);
        let ours =
            |delivery: &Delivery| delivery.recipients.iter().any(|to| to.eq_ignore_ascii_case(address));
        let numbered = deliveries.iter().enumerate().filter(|(_, delivery)| ours(delivery));
        numbered.map(|(id, delivery)| Message { id: id.to_string(), raw: delivery.raw.clone() }).collect()
    }
}

async fn accept(listener: TcpListener, deliveries: Deliveries) {
    let mut connections = JoinSet::new();
    while let Ok((stream, _)) = listener.accept().await {
        while connections.try_join_next().is_some() {}
        if connections.len() < MAX_CONNECTIONS {
            connections.spawn(Connection(BufReader::new(stream)).serve(deliveries.clone()));
        }
    }
}

struct Connection(BufReader<TcpStream>);

impl Connection {
    async fn serve(mut self, deliveries: Deliveries) -> io::Result<()> {
        let mut recipients = Vec::new();
        self.reply("220 roadtest ESMTP").await?;
        loop {
            let line = String::from_utf8_lossy(&self.line().await?).trim().to_owned();
            let (verb, argument) = line.split_once(' ').unwrap_or((&line, ""));
            let reply = match verb.to_ascii_uppercase().as_str() {
                "EHLO" => "250-roadtest\r\n250-8BITMIME\r\n250-SMTPUTF8\r\n250 AUTH PLAIN LOGIN",
                "HELO" | "NOOP" => "250 OK",
                "AUTH" => self.admit(argument).await?,
                "MAIL" | "RSET" => {
                    recipients.clear();
                    "250 OK"
                }
                "RCPT" if recipients.len() >= MAX_RECIPIENTS => "452 Too many recipients",
                "RCPT" => {
                    recipients.push(recipient(argument));
                    "250 OK"
                }
                "DATA" if recipients.is_empty() => "503 Name a recipient first",
                "DATA" => {
                    self.reply("354 Go ahead").await?;
                    keep(&deliveries, std::mem::take(&mut recipients), self.data().await?)
                }
                "QUIT" => return self.reply("221 Bye").await,
                _ => "502 Not implemented",
            };
            self.reply(reply).await?;
        }
    }

    /// Takes any login, because some products cannot be set up to send without one.
    async fn admit(&mut self, argument: &str) -> io::Result<&'static str> {
        let prompts: &[&str] = match argument.to_ascii_uppercase().split_whitespace().collect::<Vec<_>>()[..]
        {
            ["LOGIN"] => &["334 VXNlcm5hbWU6", "334 UGFzc3dvcmQ6"],
            ["LOGIN", _] => &["334 UGFzc3dvcmQ6"],
            ["PLAIN"] => &["334 "],
            _ => &[],
        };
        for prompt in prompts {
            self.reply(prompt).await?;
            self.line().await?;
        }
        Ok("235 OK")
    }

    /// The message, or `None` when it is too long to keep.
    async fn data(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut raw = Vec::new();
        loop {
            let line = self.line().await?;
            if line.trim_ascii_end() == b"." {
                return Ok((raw.len() <= MAX_MESSAGE).then_some(raw));
            }
            if raw.len() <= MAX_MESSAGE {
                raw.extend(line.strip_prefix(b".").unwrap_or(&line));
            }
        }
    }

    async fn line(&mut self) -> io::Result<Vec<u8>> {
        let mut line = Vec::new();
        let mut bounded = (&mut self.0).take(MAX_MESSAGE as u64);
        match tokio::time::timeout(IDLE, bounded.read_until(b'\n', &mut line)).await?? {
            0 => Err(io::ErrorKind::UnexpectedEof.into()),
            _ => Ok(line),
        }
    }

    async fn reply(&mut self, text: &str) -> io::Result<()> {
        self.0.write_all(format!("{text}\r\n").as_bytes()).await
    }
}

/// The address in `TO:<address> PARAMETERS`.
fn recipient(argument: &str) -> String {
    let path = argument.split_once(':').map_or(argument, |(_, path)| path);
    path.split_whitespace().next().unwrap_or_default().trim_matches(['<', '>']).to_owned()
}

fn keep(deliveries: &Deliveries, recipients: Vec<String>, raw: Option<Vec<u8>>) -> &'static str {
    let mut deliveries = deliveries.lock().unwrap_or_else(PoisonError::into_inner);
    match raw {
        None => "552 Message too long",
        Some(_) if deliveries.len() >= MAX_KEPT => "452 Inbox full",
        Some(raw) => {
            deliveries.push(Delivery { recipients, raw });
            "250 OK"
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn converse(script: &str) -> (SmtpServer, String) {
        let socket = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let server = SmtpServer::on(&socket).unwrap();
        let mut stream = TcpStream::connect(socket.local_addr().unwrap()).await.unwrap();
        stream.write_all(script.as_bytes()).await.unwrap();
        let mut replies = String::new();
        stream.read_to_string(&mut replies).await.unwrap();
        (server, replies)
    }

    #[tokio::test]
    async fn keeps_a_message_for_its_recipient_only() {
        let script = "EHLO x\r\nAUTH LOGIN\r\ndQ==\r\ncA==\r\nMAIL FROM:<p@a.test>\r\nrcpt to: <Me@b.test> NOTIFY=NEVER\r\n\
                      DATA\r\nSubject: s\r\n\r\n..dot\r\n.\r\nQUIT\r\n";
        let (server, replies) = converse(script).await;
        assert!(replies.contains("235 OK"));
        assert_eq!(server.messages_to("me@b.test")[0].raw, b"Subject: s\r\n\r\n.dot\r\n");
        assert!(server.messages_to("other@b.test").is_empty());
    }

    #[tokio::test]
    async fn refuses_a_message_that_is_too_long_and_goes_on() {
        let body = format!("{}\r\n", "x".repeat(998)).repeat(MAX_MESSAGE / 1000 + 1);
        let (server, replies) =
            converse(&format!("DATA\r\nRCPT TO:<a@b.test>\r\nDATA\r\n{body}.\r\nQUIT\r\n")).await;
        assert!(replies.contains("503 ") && replies.contains("552 ") && replies.ends_with("221 Bye\r\n"));
        assert!(server.messages_to("a@b.test").is_empty());
    }
}
