//! The authorization code grant, with PKCE and a consent page.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use sha2::{Digest, Sha256};
use url::Url;

use crate::drive::access::attempt::{Attempt, fault, stuck};
use crate::drive::access::pages::{Goal, View};
use crate::trace::{Halt, Purpose, SecretKind};
use crate::wire::identity::client::REDIRECT_URI;
use crate::wire::random;

impl Attempt<'_> {
    pub(in crate::drive::access) async fn authorize(&mut self) -> Result<(), Halt> {
        let server = self.server()?;
        let mut url = server
            .metadata
            .endpoint("authorization")
            .ok_or_else(|| fault(server.seq, "the server names no authorization endpoint"))?;
        let client = self.client("authorization_code").await?;
        let (verifier, state) = (random::hex::<32>(), random::hex::<8>());
        self.session.gate.secrets().learn(&verifier, SecretKind::Password);
        url.query_pairs_mut()
            .extend_pairs([
                ("response_type", "code"),
                ("client_id", &client.id),
                ("redirect_uri", REDIRECT_URI),
                ("state", &state),
            ])
            .append_pair("code_challenge", &URL_SAFE_NO_PAD.encode(Sha256::digest(&verifier)))
            .append_pair("code_challenge_method", "S256")
            .extend_pairs(server.scope.iter().map(|scope| ("scope", scope)))
            .extend_pairs(server.resource.iter().map(|resource| ("resource", resource)));

        let view = self.visit(&url, &Goal::approve(Purpose::Authorize, None)).await?;
        let code = self.code_in(&view, &state)?;
        let fields = [("code", code.as_str()), ("redirect_uri", REDIRECT_URI), ("code_verifier", &verifier)];
        let answer = self.request_token(Some(&client), "authorization_code", &fields).await?;
        let pass = self.take_grant(Some(&client), &answer).await?;
        self.hold(pass);
        Ok(())
    }

    /// The code that came back, if it came for this request and from this server.
    fn code_in(&self, view: &View, state: &str) -> Result<String, Halt> {
        let (seq, metadata) = (view.answer.seq, &self.server()?.metadata);
        let back: &Url = view.caught.as_ref().ok_or_else(|| match view.answer.status() {
            Some(status @ 400..) => fault(seq, format!("the authorization page answers {status}")),
            _ => stuck(format!("The drive could not get from {} back to the client.", view.page.url.path())),
        })?;
        let value = |wanted: &str| {
            back.query_pairs().find(|(name, _)| name == wanted).map(|(_, value)| value.into_owned())
        };
        value("code").iter().for_each(|code| self.session.gate.secrets().learn(code, SecretKind::Token));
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
}
