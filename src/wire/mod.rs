//! The only code that touches the outside.

pub(crate) mod browser;
mod call;
mod cookies;
mod credential;
pub(crate) mod diagnose;
mod events;
mod gate;
pub(crate) mod identity;
pub(crate) mod inbox;
pub(crate) mod ledger;
mod listener;
pub(crate) mod mcp;
pub(crate) mod model;
pub(crate) mod random;
mod renewal;
mod resolver;
pub(crate) mod sandbox;
mod scope;
pub(crate) mod state;
pub(crate) mod terminal;
pub(crate) mod wallet;

pub(crate) use call::{ACCEPT_DATA, ACCEPT_PAGE, Call, Effect, Reach};
pub(crate) use cookies::Jar;
pub(crate) use credential::{Companion, Credential, Placement, merged_cookies};
pub(crate) use events::{Events, receive_webhooks};
pub(crate) use gate::{Fields, Gate, Settings, StagingLogin, Transfer, Vault};
pub(crate) use identity::Signer;
pub(crate) use listener::Listener;
pub(crate) use renewal::Renewal;
pub(crate) use resolver::Resolver;
pub(crate) use scope::{NamedHost, Scope, site};
