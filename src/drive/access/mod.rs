//! Getting into a product by every way that it offers, and leaving it again.

mod account;
mod attempt;
mod confirm;
mod doors;
mod entrance;
mod keys;
mod leave;
mod newcomer;
mod oauth;
mod pages;
mod persona;
mod proof;
mod relocate;
mod request;
mod signatures;
mod ways;

use std::rc::Rc;

pub(crate) use self::entrance::Entrance;
pub(crate) use self::keys::{Limit, manage_keys, spare_key};
pub(crate) use self::leave::{delete_accounts, export_data, revoke_keys};
pub(crate) use self::newcomer::Newcomer;
pub(crate) use self::persona::Persona;
pub(crate) use self::signatures::probe_signatures;
use super::Session;
use super::scenario::Need;
use crate::trace::{Cause, Halt, Stop, Way};

/// A whole account comes before the ways that are quicker, since those are often limited until claimed.
const ORDER: [Way; 11] = [
    Way::Given,
    Way::ApiSignUp,
    Way::MagicLink,
    Way::FormSignUp,
    Way::InstantKey,
    Way::AgentIdentity,
    Way::ClientCredentials,
    Way::AuthorizationCode,
    Way::DeviceFlow,
    Way::Backchannel,
    Way::SingleSignOn,
];

/// Tries one way after another until the rest of the drive has something to work with.
pub(crate) async fn get_in(session: &Session) -> Result<(), Stop> {
    session.known.persona.set(session.known.persona.get().unwrap_or_else(|| Persona::new(session)));
    let entrance = session.surveyed().await;
    let mut halts = Vec::new();
    for way in ORDER {
        if session.known.credential.get().is_none() && (way == Way::Given || entrance.wants_credential()) {
            halts.extend(ways::attempt(session, &entrance, way).await);
        }
    }
    if !entrance.opens_mcp(session).await {
        ways::attempt(session, &entrance, Way::AuthorizationCode).await;
    }
    if session.known.credential.get().is_none() && entrance.is_locked() {
        return Err(why_outside(halts));
    }
    session.provide(Need::Credential);
    entrance.doubt().map_or(Ok(()), Err)
}

/// Tries the ways that getting in did not need.
pub(crate) async fn try_other_ways(session: &Session) -> Result<(), Stop> {
    let entrance = session.entrance()?;
    for way in ORDER.into_iter().filter(|_| entrance.wants_credential()) {
        ways::attempt(session, &entrance, way).await;
    }
    Ok(())
}

fn why_outside(halts: Vec<(Way, Halt)>) -> Stop {
    let own = halts.iter().find_map(|(_, halt)| match halt {
        Halt::Drive(stop) => Some(stop.clone()),
        _ => None,
    });
    own.unwrap_or_else(|| {
        let why = halts
            .first()
            .map_or("it found no way in".to_owned(), |(way, halt)| format!("for {way}, {}", halt.reason()));
        Stop::new(Cause::NoCredential, format!("The drive holds no working credential: {why}."))
            .with_remedy("Give `credentials` or a `browser_state` in a drive file.")
    })
}

impl Session {
    /// The entrance, which a driver that went first may have surveyed already.
    async fn surveyed(&self) -> Rc<Entrance> {
        if let Some(entrance) = self.known.entrance.get() {
            return entrance;
        }
        let entrance = Rc::new(Entrance::survey(self).await);
        self.known.entrance.set(entrance.clone());
        entrance
    }

    fn entrance(&self) -> Result<Rc<Entrance>, Stop> {
        self.known.entrance.get().ok_or_else(|| Need::Credential.unmet())
    }
}
