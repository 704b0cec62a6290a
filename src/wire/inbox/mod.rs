//! Where a product's mail to the drive arrives.

mod imap;
mod mailpit;
mod proxy;
mod smtp;
mod terminal;

use std::collections::HashSet;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::{Instant, sleep, timeout};
use url::Url;

use self::imap::Mailbox;
pub(crate) use self::imap::{ImapAccount, Login};
pub(crate) use self::smtp::SmtpServer;
use super::Gate;
use crate::formats::mail::{Mail, tokens_in};
use crate::lexicon::key_candidates;
use crate::trace::{Cause, Kind, MailReceived, SecretKind, Seq, Stop};

const MAX_MESSAGE: usize = 2 << 20;
/// How many looks in a row may fail before a wait is given up. Few, since refused logins can lock a mailbox.
const MOST_FAILED_LOOKS: u32 = 4;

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
    /// A person reads the mail, and pastes its link or code.
    Terminal,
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
        if let Source::Terminal = self.source {
            return Ok(terminal::ask(address, patience).await.map(|mail| self.record(gate, address, mail)));
        }
        let give_up = Instant::now() + patience;
        let pause = Duration::from_millis(if matches!(self.source, Source::Smtp(_)) { 20 } else { 1000 });
        let mut failed = 0;
        loop {
            let messages = match self.messages_to(gate, address).await {
                Ok(messages) => messages,
                Err(stop) if failed + 1 == MOST_FAILED_LOOKS || Instant::now() >= give_up => {
                    return Err(stop);
                }
                Err(_) => {
                    sleep(pause * (1 << failed)).await;
                    failed += 1;
                    continue;
                }
            };
            failed = 0;
            for Message { id, raw } in messages {
                if self.taken.lock().await.insert(id) {
                    return Ok(Some(self.record(gate, address, Mail::read(&raw))));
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
            Source::Terminal => Ok(Vec::new()),
            Source::Mailpit(base) => mailpit::messages_to(gate, base, address).await,
            Source::Imap(account) => {
                let read =
                    timeout(gate.limits().request_time(), self.read_mailbox(gate, account, address)).await;
                read.unwrap_or_else(|_| Err(anyhow::anyhow!("the IMAP server did not answer in time")))
            }
        };
        read.map_err(|error| {
            Stop::new(Cause::NoInbox, format!("The inbox cannot be read: {error:#}."))
                .with_remedy("Check the mail flags, or `inbox` in the drive file.")
        })
    }

    /// Servers close idle connections, so one that fails is replaced.
    async fn read_mailbox(
        &self,
        gate: &Gate,
        account: &ImapAccount,
        address: &str,
    ) -> anyhow::Result<Vec<Message>> {
        let mut kept = self.mailbox.lock().await;
        if let Some(mut mailbox) = kept.take()
            && let Ok(messages) = mailbox.messages_to(address).await
        {
            *kept = Some(mailbox);
            return Ok(messages);
        }
        let mut mailbox = Mailbox::open(gate, account).await?;
        let messages = mailbox.messages_to(address).await?;
        *kept = Some(mailbox);
        Ok(messages)
    }

    fn record(&self, gate: &Gate, address: &str, mail: Mail) -> (Seq, Mail) {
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
        let (text, pasted) = (mail.text_without_links(), matches!(self.source, Source::Terminal));
        key_candidates::in_text(&text)
            .iter()
            .for_each(|key| gate.secrets().learn(&key.value, SecretKind::Token));
        let received = MailReceived { to: address.to_owned(), subject: mail.subject.clone(), text, pasted };
        (gate.record(Kind::Mail(received)), mail)
    }
}
