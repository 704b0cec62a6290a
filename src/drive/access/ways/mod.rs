//! The ways in: where each is on offer, and how it is taken.

mod agent_identity;
mod claim;
mod given;
mod sign_up;

use super::attempt::{Attempt, person};
use super::entrance::Entrance;
use super::oauth;
use super::pages;
use crate::drive::Session;
use crate::formats::agent_auth::AgentAuth;
use crate::formats::asks::PersonGate;
use crate::formats::oauth::{BACKCHANNEL_GRANT, DEVICE_GRANT};
use crate::formats::plumbing::Role;
use crate::trace::{Halt, Seq, Way};

/// Tries `way`, unless it is not on offer or has been tried. Returns why it did not lead in.
pub(super) async fn attempt(session: &Session, entrance: &Entrance, way: Way) -> Option<(Way, Halt)> {
    let offered = offer(session, entrance, way).filter(|_| entrance.tried.borrow_mut().insert(way))?;
    let mut attempt = Attempt::new(session, entrance, way, offered);
    let outcome = Box::pin(attempt.take()).await;
    if attempt.record.way == Way::FormSignUp && attempt.visitor.found_no_form() {
        attempt.visitor.close().await;
        return None;
    }
    Some((way, attempt.finish(outcome).await?))
}

/// The event that shows `way` on offer.
fn offer(session: &Session, entrance: &Entrance, way: Way) -> Option<Seq> {
    let in_api = |role| entrance.operation(role).and(entrance.api.as_ref()).map(|api| api.seq);
    let by_server = |offers: &dyn Fn(&oauth::AuthServer) -> bool| {
        entrance.server.as_ref().filter(|server| offers(server)).map(|server| server.seq)
    };
    let grant = |grant: &str| by_server(&|server| server.metadata.offers_grant(grant));
    let endpoint = |name: &str| by_server(&|server| server.metadata.endpoint(name).is_some());
    match way {
        Way::Given => session.drive.has_given_access().then(Seq::default),
        Way::ApiSignUp => in_api(Role::SignUp),
        Way::MagicLink => in_api(Role::MagicLink),
        Way::InstantKey => in_api(Role::InstantKey),
        Way::FormSignUp => pages::sign_up_page(session, entrance).map(|(seq, _)| seq),
        Way::AgentIdentity => by_server(&|server| AgentAuth::read(&server.metadata).is_some()),
        Way::ClientCredentials => grant("client_credentials"),
        Way::AuthorizationCode => grant("authorization_code"),
        Way::DeviceFlow => {
            endpoint("device_authorization").or(grant(DEVICE_GRANT)).or(in_api(Role::StartDevice))
        }
        Way::Backchannel => endpoint("backchannel_authentication").or(grant(BACKCHANNEL_GRANT)),
        Way::SingleSignOn => pages::single_sign_on(session),
        Way::Keyless | Way::PayPerCall => None,
    }
}

impl Attempt<'_> {
    async fn take(&mut self) -> Result<(), Halt> {
        match self.record.way {
            Way::Given => self.use_given().await,
            Way::ApiSignUp => self.sign_up_by_api(Role::SignUp).await,
            Way::MagicLink => self.sign_up_by_api(Role::MagicLink).await,
            Way::InstantKey => self.sign_up_by_api(Role::InstantKey).await,
            Way::FormSignUp => self.sign_up_by_form().await,
            Way::AgentIdentity => self.register_agent().await,
            Way::ClientCredentials => self.use_client_credentials().await,
            Way::AuthorizationCode => self.authorize().await,
            Way::DeviceFlow => self.use_device_flow().await,
            Way::Backchannel => self.use_backchannel().await,
            Way::SingleSignOn => Err(person(PersonGate::ThirdParty, self.record.offered)),
            Way::Keyless | Way::PayPerCall => Ok(()),
        }
    }
}
