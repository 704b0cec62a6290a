//! Where a product's mail to the drive arrives.

mod imap;
mod mailpit;
mod smtp;

use std::collections::HashSet;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::{Instant, sleep, timeout};
use url::Url;

pub(crate) use self::imap::ImapAccount;
use self::imap::Mailbox;
pub(crate) use self::smtp::SmtpServer;
use super::Gate;
use crate::formats::mail::{Mail, tokens_in};
use crate::trace::{Cause, Kind, MailReceived, SecretKind, Seq, Stop};

const MAX_MESSAGE: usize = 2 << 20;

/// A mail as it was delivered.
struct Message {
    /// Unique within its inbox.
    id: String,
    raw: Vec<u8>,
}

pub(crate) enum Source {
    Smtp(SmtpServer),
    /// The address of its web interface.
    Mailpit(Url),
    Imap(ImapAccount),
}

pub(crate) struct Inbox {
    source: Source,
    mailbox: Mutex<Option<Mailbox>>,
    /// The messages that were handed out.
    taken: Mutex<HashSet<String>>,
}

impl Inbox {
    pub fn new(source: Source) -> Self {
        Self { source, mailbox: Mutex::default(), taken: Mutex::default() }
    }

    /// Shows that the inbox can be read, before an account comes to depend on it.
    pub async fn check(&self, gate: &Gate, address: &str) -> Result<(), Stop> {
        self.messages_to(gate, address).await.map(drop)
    }

    /// Waits for a mail to `address` that has not been handed out, and records it.
    pub async fn next(
        &self,
        gate: &Gate,
        address: &str,
        patience: Duration,
    ) -> Result<Option<(Seq, Mail)>, Stop> {
        let give_up = Instant::now() + patience;
        let pause = Duration::from_millis(if matches!(self.source, Source::Smtp(_)) { 20 } else { 1000 });
        loop {
            for Message { id, raw } in self.messages_to(gate, address).await? {
                if self.taken.lock().await.insert(id) {
                    return Ok(Some(record(gate, address, Mail::read(&raw))));
                }
            }
            if Instant::now() >= give_up {
                return Ok(None);
            }
            sleep(pause).await;
        }
    }

    async fn messages_to(&self, gate: &Gate, address: &str) -> Result<Vec<Message>, Stop> {
        let read = match &self.source {
            Source::Smtp(server) => Ok(server.messages_to(address)),
            Source::Mailpit(base) => mailpit::messages_to(gate, base, address).await,
            Source::Imap(account) => {
                let read = timeout(gate.limits().request_time(), self.read_mailbox(account, address)).await;
                read.unwrap_or_else(|_| Err(anyhow::anyhow!("the IMAP server did not answer in time")))
            }
        };
        read.map_err(|error| {
            Stop::new(Cause::NoInbox, format!("The inbox cannot be read: {error:#}."))
                .with_remedy("Check `inbox` in the drive file.")
        })
    }

    /// A connection that fails is dropped, so that the next look opens another.
    async fn read_mailbox(&self, account: &ImapAccount, address: &str) -> anyhow::Result<Vec<Message>> {
        let mut kept = self.mailbox.lock().await;
        let mut mailbox = match kept.take() {
            Some(mailbox) => mailbox,
            None => Mailbox::open(account).await?,
        };
        let messages = mailbox.messages_to(address).await?;
        *kept = Some(mailbox);
        Ok(messages)
    }
}

fn record(gate: &Gate, address: &str, mail: Mail) -> (Seq, Mail) {
    let spaced = mail
        .codes
        .iter()
        .filter_map(|code| code.split_at_checked(3))
        .map(|(head, tail)| format!("{head} {tail}"));
    let spaced = spaced.filter(|code| mail.text.contains(code) || mail.subject.contains(code));
    for secret in mail.links.iter().flat_map(tokens_in).chain(mail.codes.clone()).chain(spaced) {
        gate.secrets().learn(&secret, SecretKind::Token);
    }
    // Links that the drive has no use for may still act for the account.
    let text = mail.text_without_links();
    let received = MailReceived { to: address.to_owned(), subject: mail.subject.clone(), text };
    (gate.record(Kind::Mail(received)), mail)
}
