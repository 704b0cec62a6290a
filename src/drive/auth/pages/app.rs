//! What a web app itself calls its API with: a token that it was given or has stored, or its cookies.

use serde_json::{Value, json};
use url::Url;

use super::plain;
use crate::drive::Session;
use crate::drive::auth::{Account, proof};
use crate::formats::form;
use crate::formats::text::pattern::pattern;
use crate::lexicon::key_candidates;
use crate::trace::{Exchange, Halt, Purpose};
use crate::wire::browser::BrowserState;
use crate::wire::{Companion, Placement};

/// An app just after signing in.
pub(crate) struct SignedInApp {
    pub state: BrowserState,
    pub url: Url,
    pub calls: Vec<Exchange>,
    /// What its page tells its scripts to send with their writes.
    pub csrf_token: Option<String>,
}

impl SignedInApp {
    /// Gives `account` the first of these that opens a guarded read, and says whether one does.
    pub async fn open(&self, session: &Session, account: &mut Account) -> Result<bool, Halt> {
        let mut trials = proof::placed(session, "session", &self.tokens(session));
        let read = session.survey().guarded.first().map(|read| read.anonymous.url.clone());
        if let Some(cookies) = plain::cookies_for(&self.state, read.as_ref().unwrap_or(&self.url)) {
            // A cookie for it says which header repeats it, as a token on the page does not.
            let mut names = cookies.split("; ").filter_map(|pair| pair.split('=').next());
            let has_cookie = names.any(key_candidates::names_csrf);
            trials.push(match (self.csrf_header_sent(session), &self.csrf_token) {
                _ if has_cookie => proof::of_cookies(session, &cookies, None),
                (Some(sent), _) => proof::of_cookies(session, &cookies, None).with([sent]),
                (None, token) => proof::of_cookies(session, &cookies, Some(&json!({"csrf": token}))),
            });
        }
        Ok(proof::prove(session, &trials).await?.map(|proved| account.hold(proved)).is_some())
    }

    /// The CSRF header of the app's latest call, unless that was to sign in, which may change the token.
    fn csrf_header_sent(&self, session: &Session) -> Option<Companion> {
        let since_sign_in = self.calls.iter().rev().take_while(|call| call.why.purpose != Purpose::SignIn);
        let own = since_sign_in.filter(|call| session.gate.scope().holds(&call.request.url));
        let (name, value) = own
            .flat_map(|call| &call.request.headers)
            .find(|(name, _)| key_candidates::names_csrf(name.as_str()))?;
        Some(Companion::Value {
            placement: Placement::header(name.as_str()),
            value: value.to_str().ok()?.to_owned(),
        })
    }

    fn tokens(&self, session: &Session) -> Vec<String> {
        let is_sign_in =
            |call: &&Exchange| call.why.purpose == Purpose::SignIn && !call.request.method.is_safe();
        let given = self.calls.iter().filter(is_sign_in).flat_map(Exchange::tokens);
        let own =
            self.calls.iter().filter(|call| call.worked() && session.gate.scope().holds(&call.request.url));
        let sent = own.filter_map(|call| {
            let (_, token) = call.request.headers.get("authorization")?.to_str().ok()?.split_once(' ')?;
            Some(token.to_owned())
        });
        let stored = self.state.origins.iter().flat_map(|origin| &origin.local_storage).flat_map(|item| {
            let value =
                serde_json::from_str(&item.value).unwrap_or_else(|_| Value::from(item.value.as_str()));
            key_candidates::in_json(&json!({ &item.name: value })).into_iter().map(|it| it.value)
        });
        let mut seen = std::collections::HashSet::new();
        given.chain(sent).chain(stored).filter(|token| seen.insert(token.clone())).collect()
    }
}

pub(crate) fn csrf_token_on(html: &str) -> Option<String> {
    let stated =
        pattern!(r#"<meta\s[^>]*name="[\w-]*csrf(?:[-_]token)?"[^>]*content="([^"]+)""#).captures(html);
    let in_form = || {
        let mut fields = form::read(html).into_iter().flat_map(|form| form.fields);
        Some(fields.find(|it| key_candidates::names_csrf(&it.name))?.value)
    };
    stated.map(|found| found[1].to_owned()).or_else(in_form)
}
