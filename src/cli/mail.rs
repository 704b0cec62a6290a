//! Where a product's mail arrives: by flags, or by asking the person at the terminal.

use std::io::{Write, stderr, stdin};
use std::net::SocketAddr;

use crate::drive::DriveFile;
use crate::drive::file::{AddressTemplate, ImapSettings};
use crate::drive::input::{Address, InputError, Parsed};
use crate::wire::NamedHost;

#[derive(Clone, clap::Args)]
pub(super) struct MailFlags {
    /// The address to sign up with, such as audit+{id}@example.com; {id} is new for each account
    #[arg(long, value_name = "ADDRESS", help_heading = "Getting in")]
    mail_address: Option<AddressTemplate>,
    /// Read the product's mail over IMAP with TLS; the secret is in ROADTEST_IMAP_PASSWORD or ROADTEST_IMAP_TOKEN
    #[arg(long, value_name = "HOST[:PORT]", group = "inbox", help_heading = "Getting in")]
    imap: Option<NamedHost>,
    /// The user name at that server [default: the address without +{id}]
    #[arg(long, value_name = "NAME", requires = "imap", help_heading = "Getting in")]
    imap_user: Option<String>,
    /// Take the product's mail with the embedded SMTP server on this address
    #[arg(long, value_name = "ADDR", group = "inbox", help_heading = "Getting in")]
    pub smtp_listen: Option<SocketAddr>,
    /// Read the product's mail from the Mailpit at this address
    #[arg(long, value_name = "URL", group = "inbox", help_heading = "Getting in")]
    mailpit: Option<Address>,
}

impl MailFlags {
    /// An inbox that a flag names replaces the drive file's.
    pub fn apply(self, drive: &mut DriveFile) -> Result<(), InputError> {
        let inbox = &mut drive.inbox;
        inbox.address = self.mail_address.map(Parsed).or(inbox.address.take());
        let names_inbox = self.imap.is_some() || self.smtp_listen.is_some() || self.mailpit.is_some();
        if !names_inbox || inbox.smtp_socket.is_some() {
            return Ok(());
        }
        (inbox.smtp_listen, inbox.mailpit, inbox.imap) = (self.smtp_listen, self.mailpit, None);
        let Some(server) = self.imap else { return Ok(()) };
        let address = inbox.address.as_ref().ok_or_else(|| {
            InputError(
                "--imap needs an address that delivers to it; add --mail-address 'audit+{id}@example.com'"
                    .into(),
            )
        })?;
        let user = self.imap_user.or_else(|| address.mailbox()).ok_or_else(|| {
            InputError("the mailbox's user name does not follow from the address; add --imap-user".into())
        })?;
        inbox.imap = Some(ImapSettings::of_flags(&server, user, drive.ca_file.clone())?);
        Ok(())
    }
}

/// On a terminal, a drive that may sign up and has no inbox lets the person stand in for one.
pub(super) fn offer_pasting(drive: &mut DriveFile) {
    if !drive.is_attended || drive.inbox.is_set() {
        return;
    }
    let inbox = &mut drive.inbox;
    while inbox.address.is_none() {
        let question = "Give a mail address of yours to sign up with. Each account gets a +suffix on it, and you will \
            be asked for the mailed link or code. Or press Enter to go without:";
        writeln!(stderr(), "{question}").ok();
        let mut line = String::new();
        if stdin().read_line(&mut line).is_err() || line.trim().is_empty() {
            return;
        }
        let template = if line.contains("{id}") { line } else { line.replacen('@', "+{id}@", 1) };
        inbox.address = template.trim().parse().ok().map(Parsed);
    }
    inbox.is_pasted = true;
}
