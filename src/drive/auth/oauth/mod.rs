//! OAuth: finding the authorization server, and each grant that an agent can use.

mod agent_identity;
mod approval;
mod claim;
mod client;
mod code;
mod step_up;
mod token;

use std::rc::Rc;

use serde_json::{Value, json};
use url::Url;

pub(crate) use self::agent_identity::register_agent;
pub(crate) use self::approval::{use_backchannel, use_device_flow};
pub(crate) use self::claim::{learn_claim_link, open_claim_link};
pub(crate) use self::code::authorize;
pub(crate) use self::token::{use_client_credentials, use_given_client};
use super::halt::stuck;
use super::reads::TestRead;
use crate::drive::Session;
use crate::formats::auth::oauth::{self, ResourceMetadata, ServerMetadata};
use crate::formats::openapi::SchemeKind;
use crate::lexicon::account::is_admin_scope;
use crate::trace::{Cause, Exchange, Found, Halt, Kind, OauthTrail, Purpose, Seq, SpecFound, Stop};
use crate::wire::{ACCEPT_DATA, Call, Reach};

pub(crate) struct AuthServer {
    pub metadata: ServerMetadata,
    /// The event that holds the metadata.
    pub seq: Seq,
    /// What tokens are asked for (RFC 8707).
    resource: Option<String>,
    scope: Option<String>,
    /// Whether it was the MCP server that led here.
    guards_mcp: bool,
}

impl AuthServer {
    /// Follows a refusal to the resource's metadata and on to the server's, and records how far that led.
    pub async fn discover(session: &Session, reads: &[TestRead], api: Option<&SpecFound>) -> Option<Self> {
        let parameter = |read: &TestRead, name| {
            read.challenges().iter().find_map(|challenge| challenge.param(name).map(str::to_owned))
        };
        let read =
            reads.iter().max_by_key(|read| (parameter(read, "resource_metadata").is_some(), read.is_mcp()));
        let called = read.map_or(session.target(), |read| &read.anonymous.url);
        let linked = read.and_then(|read| called.join(&parameter(read, "resource_metadata")?).ok());
        let places = linked.into_iter().chain(oauth::resource_metadata_urls(called));
        let resource = first_document(session, places, ResourceMetadata::read).await;

        let named = resource
            .as_ref()
            .and_then(|(_, resource)| resource.issuers().first().map(|issuer| (*issuer).to_owned()));
        let issuer = named.unwrap_or_else(|| called.origin().ascii_serialization());
        let places =
            Url::parse(&issuer).map(|issuer| oauth::server_metadata_urls(&issuer)).unwrap_or_default();
        let schemes: Vec<_> =
            api.iter().flat_map(|api| api.spec.security_schemes()).map(|scheme| scheme.kind).collect();
        let discovery = schemes.iter().filter_map(|kind| match kind {
            SchemeKind::OpenIdConnect { discovery } => Some(discovery.clone()),
            _ => None,
        });
        let served = first_document(session, places.into_iter().chain(discovery), ServerMetadata::read).await;
        let declared = if served.is_some() {
            None
        } else {
            api.and_then(|api| Some((api.seq, declared(&schemes, api.spec.url())?)))
        };

        let trail = OauthTrail {
            refusal: read.map(|read| read.anonymous.seq),
            resource: resource.as_ref().map(|(seq, _)| *seq),
            server: served.as_ref().map(|(seq, _)| *seq),
            declared: declared.as_ref().map(|(seq, _)| *seq),
            issuer,
        };
        session.gate.record(Kind::OauthTrail(trail));
        let ((seq, metadata), resource) = (served.or(declared)?, resource.map(|(_, resource)| resource));
        let listed =
            resource.as_ref().map(|resource| resource.scopes().join(" ")).filter(|scopes| !scopes.is_empty());
        Some(Self {
            metadata,
            seq,
            scope: read
                .and_then(|read| parameter(read, "scope"))
                .or(listed)
                .or_else(|| declared_scopes(&schemes)),
            resource: resource.and_then(|resource| resource.resource().map(str::to_owned)),
            guards_mcp: read.is_some_and(TestRead::is_mcp),
        })
    }
}

fn server(session: &Session) -> Result<Rc<AuthServer>, Halt> {
    let server =
        session.survey().server.clone().ok_or_else(|| stuck("The drive found no authorization server."))?;
    // An MCP server that names another's resource would be handed a token that opens that other.
    let resource = server.resource.as_deref().and_then(|resource| Url::parse(resource).ok());
    let is_foreign = |url: &Url| {
        matches!(url.scheme(), "http" | "https") && !session.gate.scope().holds(&session.gate.mapped(url))
    };
    if let Some(foreign) = resource.filter(|resource| server.guards_mcp && is_foreign(resource)) {
        let reason =
            format!("The MCP server asks for a token for {foreign}, which is outside the drive's scope.");
        let remedy =
            "Name the server's own address as `resource`, or pass --host if that one is the product's.";
        return Err(Stop::new(Cause::OutOfScope, reason).with_remedy(remedy).into());
    }
    Ok(server)
}

/// The scopes of a spec's first OAuth flow that has any, but for an administrator's.
fn declared_scopes(schemes: &[SchemeKind]) -> Option<String> {
    let flows = schemes.iter().filter_map(|kind| match kind {
        SchemeKind::OAuth2 { flows } => flows.as_object(),
        _ => None,
    });
    let mut lists = flows.flatten().filter_map(|(_, flow)| flow["scopes"].as_object());
    let scopes = lists.find(|scopes| !scopes.is_empty())?.keys().map(String::as_str);
    Some(scopes.filter(|scope| !is_admin_scope(scope)).collect::<Vec<_>>().join(" "))
}

async fn first_document<T>(
    session: &Session,
    places: impl Iterator<Item = Url>,
    read: fn(Value) -> Option<T>,
) -> Option<(Seq, T)> {
    let mut doubt = None;
    for url in places {
        let call = Call::get(url, Purpose::OauthMetadata).accept(ACCEPT_DATA).found(Found::WellKnown);
        match session.gate.fetch(call.reach(Reach::Linked)).await {
            Ok(answer) => match answer.json().filter(|_| answer.succeeded()).cloned().and_then(read) {
                Some(document) => return Some((answer.seq, document)),
                None => doubt = doubt.or_else(|| Exchange::inconclusive(&answer)),
            },
            Err(stop) => doubt = doubt.or(Some(stop)),
        }
    }
    doubt.into_iter().for_each(|stop| session.skip(&["IN-07", "IN-08"], stop));
    None
}

/// What a spec's OAuth flows say, in the form of a server's metadata. The password flow is only a sign-in.
fn declared(schemes: &[SchemeKind], base: &Url) -> Option<ServerMetadata> {
    let (mut metadata, mut grants) = (json!({}), Vec::new());
    let flows = schemes.iter().filter_map(|kind| match kind {
        SchemeKind::OAuth2 { flows } => Some(flows),
        _ => None,
    });
    let known = [
        ("authorizationCode", "authorization_code"),
        ("clientCredentials", "client_credentials"),
        ("deviceAuthorization", oauth::DEVICE_GRANT),
    ];
    for (flow, grant) in
        flows.flat_map(|flows| known.iter().filter_map(|(name, grant)| Some((flows.get(name)?, grant))))
    {
        grants.push(*grant);
        for (key, name) in [
            ("tokenUrl", "token"),
            ("authorizationUrl", "authorization"),
            ("deviceAuthorizationUrl", "device_authorization"),
        ] {
            if let Some(url) = flow[key].as_str().and_then(|url| base.join(url).ok()) {
                metadata[format!("{name}_endpoint")] = json!(url);
            }
        }
    }
    metadata["grant_types_supported"] = json!(grants);
    ServerMetadata::read(metadata)
}
