//! Getting in: every way on offer is a candidate, and the next is tried when one fails.

mod credential;
mod given;
mod help;
mod prerequisites;
mod sign_up;

use crate::drive::Session;
use crate::drive::auth::halt::person;
use crate::drive::auth::pages::{self, Visitor, Walk};
use crate::drive::auth::survey::Survey;
use crate::drive::auth::{Account, oauth};
use crate::drive::facts::Facts;
use crate::drive::scenario::Need;
use crate::drive::search::{Candidate, Goal, Outcome, Search};
use crate::formats::auth::agent_auth::AgentAuth;
use crate::formats::auth::oauth::{BACKCHANNEL_GRANT, DEVICE_GRANT};
use crate::lexicon::account::Role;
use crate::lexicon::asks::Hurdle;
use crate::trace::{Cause, Halt, Purpose, Seq, Stop, Way};
use crate::wire::Placement;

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
    Survey::of(session).await;
    let mut goal = Ways { session, wants_all: false };
    let search = Search::pursue(&mut goal, &Facts::default(), ORDER.len()).await;
    if !opens_mcp(session).await
        && let Some(offered) = offer(session, Way::AuthorizationCode)
    {
        take(session, Way::AuthorizationCode, offered).await;
    }
    let is_outside = || session.known.credential.get().is_none() && session.survey().is_locked();
    if is_outside() {
        let stop = why_outside(search.dropped);
        if !help::ask(session, &stop).await? {
            return Err(stop);
        }
        let halt = take(session, Way::Given, Seq::default()).await;
        if is_outside() {
            return Err(halt.map_or(stop, Halt::into_stop));
        }
    }
    let survey = session.survey();
    session.provide(Need::Credential);
    survey.doubt.clone().map_or(Ok(()), Err)
}

/// Tries the ways that getting in did not need.
pub(crate) async fn try_other_ways(session: &Session) -> Result<(), Stop> {
    let repeat = &session.drive.repeat;
    // Sign-ups are limited, and only the last attempt deletes accounts.
    if repeat.reuse_identity && session.gate.recorder().attempt() < repeat.attempts.get() {
        return Err(Stop::new(Cause::NotSelected, "It runs in the last attempt only."));
    }
    Survey::of(session).await;
    Search::pursue(&mut Ways { session, wants_all: true }, &Facts::default(), ORDER.len()).await;
    Ok(())
}

fn why_outside(dropped: Vec<(String, Stop)>) -> Stop {
    let stops = dropped.into_iter().map(|(_, stop)| stop);
    let own_first = stops.min_by_key(|stop| stop.cause == Cause::NoCredential && stop.remedy == GIVE_ONE);
    own_first.unwrap_or_else(|| outside("it found no way in"))
}

const GIVE_ONE: &str =
    "Give `credentials` or a `browser_state` in a drive file, or name the sign-up under `operations`.";

fn outside(why: &str) -> Stop {
    Stop::new(Cause::NoCredential, format!("The drive holds no working credential: {why}."))
        .with_remedy(GIVE_ONE)
}

struct Ways<'s> {
    session: &'s Session,
    /// Go on after one has led in.
    wants_all: bool,
}

impl Goal for Ways<'_> {
    type Operation = (Way, Seq);

    fn is_met(&self) -> bool {
        !self.wants_all && self.session.known.credential.get().is_some()
    }

    fn candidates(&self) -> Vec<Candidate<(Way, Seq)>> {
        let candidate = |way: Way| {
            let operation = (way, offer(self.session, way)?);
            let (needs, gives) = Default::default();
            Some(Candidate { name: way.to_string(), operation, rank: 0, is_wanted: true, needs, gives })
        };
        ORDER.into_iter().filter_map(candidate).collect()
    }

    async fn act(&mut self, candidate: &Candidate<(Way, Seq)>) -> Outcome {
        let (way, offered) = candidate.operation;
        match take(self.session, way, offered).await {
            None => Outcome::Done,
            Some(Halt::Drive(stop)) => Outcome::Dropped(stop),
            Some(halt) => Outcome::Dropped(outside(&format!("for {way}, {}", halt.reason()))),
        }
    }
}

/// The event that shows `way` on offer, unless it has been tried.
fn offer(session: &Session, way: Way) -> Option<Seq> {
    let survey = session.survey();
    // A sign-up page is reason enough to go in, whatever the API has shown.
    let is_due = survey.wants_credential() || matches!(way, Way::Given | Way::FormSignUp);
    if !is_due || session.has_tried(way) {
        return None;
    }
    let in_api = |role| survey.call(role).map(|_| survey.described);
    let by_server = |offers: &dyn Fn(&oauth::AuthServer) -> bool| {
        survey.server.as_ref().filter(|server| offers(server)).map(|server| server.seq)
    };
    let grant = |grant: &str| by_server(&|server| server.metadata.offers_grant(grant));
    let endpoint = |name: &str| by_server(&|server| server.metadata.endpoint(name).is_some());
    match way {
        Way::Given => session.drive.has_given_access().then(Seq::default),
        Way::ApiSignUp => in_api(Role::SignUp),
        Way::MagicLink => in_api(Role::MagicLink),
        Way::InstantKey => in_api(Role::InstantKey),
        Way::FormSignUp => pages::sign_up_page(session).map(|(seq, _)| seq),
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

/// Takes `way` as far as it leads, and records that. Gives why it did not lead in.
async fn take(session: &Session, way: Way, offered: Seq) -> Option<Halt> {
    session.note_tried(way);
    let (mut account, mut visitor) = (Account::new(session, way, offered), Visitor::default());
    let walk = &mut Walk { session, account: &mut account, visitor: &mut visitor };
    let steps = async {
        match way {
            Way::Given => given::use_given(walk).await,
            Way::ApiSignUp => sign_up::by_api(walk, Role::SignUp).await,
            Way::MagicLink => sign_up::by_api(walk, Role::MagicLink).await,
            Way::InstantKey => sign_up::by_api(walk, Role::InstantKey).await,
            Way::FormSignUp => sign_up::by_form(walk).await,
            Way::AgentIdentity => oauth::register_agent(walk).await,
            Way::ClientCredentials => oauth::use_client_credentials(session, walk.account).await,
            Way::AuthorizationCode => oauth::authorize(walk).await,
            Way::DeviceFlow => oauth::use_device_flow(walk).await,
            Way::Backchannel => oauth::use_backchannel(walk).await,
            Way::SingleSignOn => Err(person(Hurdle::ThirdParty, offered)),
            Way::Keyless | Way::PayPerCall => Ok(()),
        }
    };
    let outcome = Box::pin(steps).await;
    let found_no_form = way == Way::FormSignUp && visitor.found_no_form();
    let browser = visitor.close().await;
    if found_no_form {
        return None;
    }
    let halt = if account.is_in() { None } else { outcome.err() };
    account.hand_on(session, halt.clone(), browser).await;
    halt
}

/// False if the MCP server wants a credential and turns down the one that the drive holds.
async fn opens_mcp(session: &Session) -> bool {
    let (survey, known) = (session.survey(), &session.known);
    let read = survey.guarded.iter().find(|read| read.is_mcp());
    let (Some(read), Some(credential), None) = (read, known.credential.get(), known.mcp_credential.get())
    else {
        return true;
    };
    let as_bearer = credential.placed(Placement::bearer()).also_for([&read.anonymous.url]);
    !read.try_with(session, &as_bearer, Purpose::Proof).await.is_ok_and(|trial| trial.refused)
}
