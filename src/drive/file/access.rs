//! The drive file's settings for getting in: the user's credentials, the inbox and the signature.

use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Address, EnvSecret, InputError, Mistake, Parsed};
use crate::formats::text::pattern::pattern;
use crate::wire::browser::BrowserState;
use crate::wire::identity::AgentForm;
use crate::wire::inbox::{ImapAccount, Login};
use crate::wire::{NamedHost, Placement};

const IMAPS_PORT: u16 = 993;
const IMAP_PASSWORD: &str = "ROADTEST_IMAP_PASSWORD";
const IMAP_TOKEN: &str = "ROADTEST_IMAP_TOKEN";

/// A credential from the user. It opens the rest of the drive, but is no way in.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct GivenCredential {
    /// The environment variable that holds it.
    pub env: EnvSecret,
    /// The header that takes it.
    pub header: Option<String>,
    /// What goes before it in the header, such as `Bearer`.
    pub scheme: Option<String>,
    /// The query parameter that takes it.
    pub query: Option<String>,
    /// The user name, if it is a password: for the API's sign-in, or for HTTP Basic.
    pub user: Option<String>,
    /// The client id, if it is the secret of an OAuth client with the client credentials grant.
    pub client_id: Option<String>,
}

impl GivenCredential {
    /// `None` if the drive is to find out.
    pub fn placement(&self) -> Option<Placement> {
        if let Some(user) = &self.user {
            return Some(Placement::Basic { user: user.clone() });
        }
        if let Some(name) = &self.query {
            return Some(Placement::Query { name: name.clone() });
        }
        (self.header.is_some() || self.scheme.is_some()).then(|| Placement::Header {
            name: self.header.as_deref().unwrap_or("authorization").to_ascii_lowercase(),
            prefix: self.scheme.as_ref().map(|scheme| format!("{} ", scheme.trim())).unwrap_or_default(),
        })
    }
}

/// Where the product's mail arrives: one of `smtp_listen`, `mailpit` and `imap`.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct InboxSettings {
    /// Where the embedded SMTP server listens.
    pub smtp_listen: Option<SocketAddr>,
    /// The address of a Mailpit that catches the product's mail.
    pub mailpit: Option<Address>,
    pub imap: Option<ImapSettings>,
    /// The address to sign up with. `{id}` is new for each account.
    pub address: Option<Parsed<AddressTemplate>>,
    /// How long a mail is waited for: 60 by default, 10 for a local target, and 300 for a person to paste it.
    pub wait_seconds: Option<u16>,
    /// Set by [`Self::bind`].
    #[serde(skip)]
    pub smtp_socket: Option<Arc<TcpListener>>,
    /// A person reads the mail, and pastes each link or code at the terminal.
    #[serde(skip)]
    pub is_pasted: bool,
}

/// A mailbox that is read over TLS.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ImapSettings {
    pub host: String,
    /// 993 by default.
    pub port: Option<u16>,
    pub user: String,
    pub password_env: Option<EnvSecret>,
    /// An OAuth access token, in place of the password.
    pub token_env: Option<EnvSecret>,
    /// The folders to look in. The inbox and the spam folder by default.
    pub folders: Option<Vec<String>>,
    /// Certificates in PEM to trust beside the system's.
    pub ca_file: Option<PathBuf>,
}

impl ImapSettings {
    /// The mailbox that `--imap` names. Its secret comes from the environment.
    pub fn of_flags(server: &NamedHost, user: String, ca_file: Option<PathBuf>) -> Result<Self, InputError> {
        let [password_env, token_env] =
            [IMAP_PASSWORD, IMAP_TOKEN].map(|name| name.parse::<EnvSecret>().ok());
        if password_env.is_some() == token_env.is_some() {
            return Err(InputError(format!(
                "--imap needs one secret; export {IMAP_PASSWORD} or {IMAP_TOKEN}"
            )));
        }
        let (host, port) = server.parts();
        Ok(Self { host, port, user, password_env, token_env, folders: None, ca_file })
    }

    pub fn account(&self) -> ImapAccount {
        let secret = |given: &Option<EnvSecret>| given.as_ref().map(|it| it.value.clone());
        let password = || Login::Password(secret(&self.password_env).unwrap_or_default());
        ImapAccount {
            host: self.host.clone(),
            port: self.port.unwrap_or(IMAPS_PORT),
            user: self.user.clone(),
            login: secret(&self.token_env).map_or_else(password, Login::Token),
            folders: self.folders.clone().unwrap_or_default(),
            ca_file: self.ca_file.clone(),
        }
    }
}

#[derive(Clone)]
pub(crate) struct AddressTemplate(String);

impl AddressTemplate {
    /// The address that a plus-address delivers to, which is most often the mailbox's user name too.
    pub fn mailbox(&self) -> Option<String> {
        Some(self.0.replace("+{id}", "")).filter(|address| !address.contains("{id}"))
    }
}

impl FromStr for AddressTemplate {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_address = text.matches('@').count() == 1
            && !text.contains(|c: char| c.is_whitespace() || "<>\"".contains(c));
        if is_address && text.contains("{id}") {
            Ok(Self(text.to_owned()))
        } else {
            Err(
                "not a mail address with `{id}` in it; write it like audit+{id}@example.com or {id}@audit.example.com",
            )
        }
    }
}

impl InboxSettings {
    /// Takes the SMTP address before the drive starts, so that a busy port is found at once.
    pub fn bind(&mut self) -> Result<(), InputError> {
        if self.smtp_socket.is_some() {
            return Ok(());
        }
        let Some(address) = self.smtp_listen else { return Ok(()) };
        let bound = TcpListener::bind(address).and_then(|socket| Ok((socket.local_addr()?, socket)));
        let (address, socket) = bound.map_err(|error| {
            InputError(format!("cannot listen for mail on {address}: {error}; choose a free port"))
        })?;
        (self.smtp_listen, self.smtp_socket) = (Some(address), Some(Arc::new(socket)));
        Ok(())
    }

    /// Without a template it is under a domain that takes no mail, so that none can reach a stranger.
    pub fn address_for(&self, id: &str) -> String {
        self.address
            .as_ref()
            .map_or("roadtest-{id}@example.com", |template| &template.0.0)
            .replace("{id}", id)
    }

    pub fn is_set(&self) -> bool {
        self.smtp_listen.is_some() || self.mailpit.is_some() || self.imap.is_some()
    }

    /// Whether a hosted product's mail to the address is known not to arrive. A staging site may send all its mail
    /// to the drive's own server or to Mailpit, whatever the address.
    pub fn is_undeliverable(&self, is_production: bool) -> bool {
        if self.imap.is_none() && !self.is_pasted {
            return is_production && self.address.is_none();
        }
        pattern!(r"[@.](example\.(com|net|org)|example|invalid)$").is_match(&self.address_for(""))
    }

    pub(super) fn check(&self) -> Result<(), Mistake> {
        if [self.smtp_listen.is_some(), self.mailpit.is_some(), self.imap.is_some()]
            .iter()
            .filter(|set| **set)
            .count()
            > 1
        {
            return Err(Mistake::new(
                "mail arrives in one place",
                "keep one of `smtp_listen`, `mailpit` and `imap`",
            ));
        }
        if self.imap.is_some() && self.address.is_none() {
            let help = "add `address`, such as audit+{id}@example.com";
            return Err(Mistake::new("a mailbox needs an address that delivers to it", help).at("imap"));
        }
        if self.imap.as_ref().is_some_and(|imap| imap.password_env.is_some() == imap.token_env.is_some()) {
            let help = "give one of `password_env` and `token_env`";
            return Err(Mistake::new("a mailbox needs one secret", help).at("imap"));
        }
        Ok(())
    }
}

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SignatureSettings {
    /// The origin at which the user has published the key directory and the OAuth client document.
    pub agent: Option<Address>,
    #[serde(default)]
    pub form: AgentForm,
    /// The bot-management vendors with which that directory is registered, such as Cloudflare.
    #[serde(default)]
    pub registered_with: Vec<String>,
}

/// Reads a signed-in browser's state, as Playwright's `storageState` writes it.
pub(super) fn read_browser_state(path: &std::path::Path) -> Result<BrowserState, Mistake> {
    let read = std::fs::read(path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
    read.map_err(|error| {
        let help = "save one with `npx playwright open --save-storage=FILE URL`";
        Mistake::new(format!("cannot read a browser state from {}: {error}", path.display()), help)
            .at("browser_state")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_that_takes_no_mail_is_known() {
        let inbox = |address: Option<&str>, is_pasted| {
            let address = address.map(|address| Parsed(address.parse().unwrap()));
            InboxSettings { address, is_pasted, ..InboxSettings::default() }
        };
        assert!(inbox(None, false).is_undeliverable(true) && !inbox(None, false).is_undeliverable(false));
        assert!(!inbox(Some("{id}@example.com"), false).is_undeliverable(true));
        assert!(inbox(Some("{id}@audit.example.com"), true).is_undeliverable(false));
        assert!(!inbox(Some("me+{id}@myexample.com"), true).is_undeliverable(true));
    }
}
