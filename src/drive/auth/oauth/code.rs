//! The authorization code grant, with PKCE and a consent page.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use sha2::{Digest, Sha256};
use url::Url;

use super::client::{self, Client};
use super::token;
use crate::drive::Session;
use crate::drive::auth::halt::{fault, stuck};
use crate::drive::auth::pages::{Goal, View, Walk};
use crate::trace::{Halt, Purpose, SecretKind};
use crate::wire::identity::client::REDIRECT_URI;
use crate::wire::random;

const GRANT: &str = "authorization_code";

pub(crate) async fn authorize(walk: &mut Walk<'_>) -> Result<(), Halt> {
    let session = walk.session;
    super::step_up::offer(session);
    let client = client::obtain(session, walk.account, GRANT).await?;
    let outcome = authorize_as(walk, &client).await;
    // A server that cannot fetch the drive's document may still let it register.
    let has_document =
        session.gate.signer().agent.as_ref().is_some_and(|origin| client.id.starts_with(origin.as_str()));
    if has_document
        && matches!(outcome, Err(Halt::Fault { .. }))
        && super::server(session)?.metadata.endpoint("registration").is_some()
    {
        let client = client::register(session, walk.account, GRANT).await?;
        return authorize_as(walk, &client).await;
    }
    outcome
}

async fn authorize_as(walk: &mut Walk<'_>, client: &Client) -> Result<(), Halt> {
    let (session, server) = (walk.session, super::server(walk.session)?);
    let endpoint = server.metadata.endpoint("authorization");
    let mut url = endpoint.ok_or_else(|| fault(server.seq, "the server names no authorization endpoint"))?;
    let (verifier, state) = (random::hex::<32>(), random::hex::<8>());
    session.gate.secrets().learn(&verifier, SecretKind::Password);
    url.query_pairs_mut()
        .extend_pairs([
            ("response_type", "code"),
            ("client_id", &client.id),
            ("redirect_uri", REDIRECT_URI),
            ("state", &state),
        ])
        .append_pair("code_challenge", &URL_SAFE_NO_PAD.encode(Sha256::digest(&verifier)))
        .append_pair("code_challenge_method", "S256")
        .extend_pairs(super::step_up::scope(session, server.scope.as_deref()).map(|scope| ("scope", scope)))
        .extend_pairs(server.resource.iter().map(|resource| ("resource", resource)));

    let view = walk.visit(&url, &Goal::approve(Purpose::Authorize, None)).await?;
    let code = code_in(session, &view, &state)?;
    let fields = [("code", code.as_str()), ("redirect_uri", REDIRECT_URI), ("code_verifier", &verifier)];
    let answer = walk.account.send(session, token::request(session, Some(client), GRANT, &fields)?).await?;
    token::take_grant(session, walk.account, Some(client), &answer, None).await
}

/// The code that came back, if it came for this request and from this server.
fn code_in(session: &Session, view: &View, state: &str) -> Result<String, Halt> {
    let (seq, metadata) = (view.answer.seq, &super::server(session)?.metadata);
    let back: &Url = view.caught.as_ref().ok_or_else(|| match view.answer.status() {
        Some(status @ 400..) => fault(seq, format!("the authorization page answers {status}")),
        _ => stuck(format!("The drive could not get from {} back to the client.", view.page.url.path())),
    })?;
    let value = |wanted: &str| {
        back.query_pairs().find(|(name, _)| name == wanted).map(|(_, value)| value.into_owned())
    };
    value("code").iter().for_each(|code| session.gate.secrets().learn(code, SecretKind::Token));
    let is_from_issuer = match value("iss") {
        Some(issuer) => metadata.issuer().is_none_or(|own| own == issuer),
        None => metadata.get("authorization_response_iss_parameter_supported") != true,
    };
    match (value("code"), value("error")) {
        (_, Some(error)) => Err(stuck(format!("The authorization ended with {error}."))),
        (None, None) => Err(fault(seq, "the consent page returns to the client without a code")),
        _ if value("state").as_deref() != Some(state) => {
            Err(fault(seq, "the consent page loses the `state`"))
        }
        _ if !is_from_issuer => Err(fault(seq, "the redirect's `iss` is not the server's issuer")),
        (Some(code), None) => Ok(code),
    }
}
