//! Who the drive says it is when it signs up, and the inbox that goes with that.

use std::rc::Rc;
use std::time::Duration;

use crate::drive::Session;
use crate::formats::mail::Mail;
use crate::lexicon::asks::Asks;
use crate::trace::{Cause, Consent, SecretKind, Seq, Stop};
use crate::wire::inbox::{Inbox, SmtpServer, Source};
use crate::wire::random;

/// New for each account. It has no `Debug`, to keep the password out of logs.
#[derive(Clone)]
pub(crate) struct Persona {
    pub email: String,
    pub username: String,
    pub password: String,
}

impl Persona {
    pub fn is_password_in(&self, body: &[u8]) -> bool {
        String::from_utf8_lossy(body).contains(&self.password)
    }

    pub fn new(session: &Session) -> Self {
        let id = random::hex::<4>();
        // Long, with every class of character that a password rule may ask for.
        let password = format!("Q{}-z7!", random::hex::<7>());
        session.gate.secrets().learn(&password, SecretKind::Password);
        Self { email: session.drive.inbox.address_for(&id), username: format!("roadtest{id}"), password }
    }

    pub fn answer(&self, asks: Asks) -> Option<&str> {
        match asks {
            Asks::Email | Asks::Login => Some(&self.email),
            Asks::Username | Asks::Name => Some(&self.username),
            Asks::Password => Some(&self.password),
            Asks::Code | Asks::Agreement | Asks::Person(_) | Asks::Other => None,
        }
    }

    pub fn is_named_in(&self, text: &str) -> bool {
        text.contains(&self.email) || text.contains(&self.username)
    }
}

impl Session {
    /// The inbox that the user gave, opened on first use.
    pub(in crate::drive) fn inbox(&self) -> Result<Rc<Inbox>, Stop> {
        if let Some(inbox) = self.known.inbox.get() {
            return Ok(inbox);
        }
        let settings = &self.drive.inbox;
        let source = if let Some(socket) = &settings.smtp_socket {
            Source::Smtp(SmtpServer::on(socket).map_err(Stop::internal)?)
        } else if let Some(address) = &settings.mailpit {
            Source::Mailpit(address.0.clone())
        } else if let Some(imap) = &settings.imap {
            for secret in imap.password_env.iter().chain(&imap.token_env) {
                self.gate.secrets().learn(&secret.value, SecretKind::Password);
            }
            Source::Imap(imap.account())
        } else if settings.is_pasted {
            Source::Terminal
        } else {
            return Err(Stop::new(Cause::NoInbox, "The product uses mail, and the drive had no inbox.")
                .with_remedy("Give it one with --imap and --mail-address, or with --smtp-listen, or drive from a terminal."));
        };
        let inbox = Rc::new(Inbox::new(source));
        self.known.inbox.set(inbox.clone());
        Ok(inbox)
    }

    /// Makes sure that mail can be read. A local product may do without, since nobody is left with the account.
    pub(in crate::drive) async fn check_inbox(&self, persona: &Persona) -> Result<(), Stop> {
        self.gate.require(Consent::Signup)?;
        let scope = self.gate.scope();
        match self.inbox() {
            Ok(_) if scope.may_be_public() && self.drive.inbox.is_undeliverable(scope.is_production()) => {
                let reason =
                    format!("No mail can reach {}, so an account could not be confirmed.", persona.email);
                Err(Stop::new(Cause::NoInbox, reason)
                    .with_remedy("Give an address of your own with --mail-address."))
            }
            Ok(inbox) => inbox.check(&self.gate, &persona.email).await,
            Err(_) if !scope.may_be_public() => Ok(()),
            Err(stop) => Err(stop),
        }
    }

    pub(in crate::drive) fn mail_patience(&self) -> Duration {
        let usual = if self.drive.inbox.is_pasted {
            300
        } else if self.gate.scope().is_local() {
            10
        } else {
            60
        };
        Duration::from_secs(self.drive.inbox.wait_seconds.unwrap_or(usual).into())
    }

    /// The next mail to `address` that `is_wanted`. Others, such as a welcome, are recorded and passed over.
    pub(in crate::drive) async fn await_mail(
        &self,
        address: &str,
        patience: Duration,
        is_wanted: impl Fn(&Mail) -> bool,
    ) -> Result<(Seq, Mail), Stop> {
        let (inbox, give_up) = (self.inbox()?, tokio::time::Instant::now() + patience);
        while let Some(received) =
            inbox.next(&self.gate, address, give_up - tokio::time::Instant::now()).await?
        {
            if is_wanted(&received.1) {
                return Ok(received);
            }
        }
        let stop = Stop::new(
            Cause::NoInbox,
            format!("No mail that the drive could use reached {address} in {} s.", patience.as_secs()),
        );
        Err(stop.with_remedy("Check that the product's mail reaches the inbox, or raise inbox.wait_seconds."))
    }
}
