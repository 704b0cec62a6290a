//! Renews a credential that has run out, so that no caller meets that refusal and no rule grades it.

use super::Gate;
use crate::lexicon::key_candidates::refresh_token_in;
use crate::trace::{Exchange, Purpose, SecretKind, Then};
use crate::wire::{Call, Credential, merged_cookies};

/// Calls that run side by side may use up a token that was only just renewed.
const MAX_RENEWALS: u32 = 4;

/// How far one call has come with renewing.
#[derive(Default)]
pub(super) struct Renewals {
    count: u32,
    sent_with: Option<String>,
}

impl Renewals {
    pub fn before_sending(&mut self, call: &Call) {
        self.sent_with = call.credential.as_ref().map(Credential::current_secret);
    }

    /// Whether the answer may only say that the call's credential has run out.
    pub fn are_due(&self, call: &Call, answer: &Exchange) -> bool {
        let Some(renewal) = call.credential.as_ref().and_then(Credential::renewal) else { return false };
        let status = answer.status();
        let tests_credential = matches!(call.why.purpose, Purpose::Proof | Purpose::AfterRemoval);
        !tests_credential
            && self.count < MAX_RENEWALS
            && !renewal.latest().has_failed
            && (status == Some(401) || status == renewal.refusal_status)
            && answer.refuses_credential()
    }

    /// Afterwards the call is sent again. If its credential had not run out, that answer stands.
    pub async fn renew(&mut self, gate: &Gate, call: &Call) {
        let goes_on = match &call.credential {
            Some(credential) => gate.renew(credential, self.sent_with.as_deref()).await.is_some(),
            None => false,
        };
        self.count = if goes_on { self.count + 1 } else { MAX_RENEWALS };
    }
}

impl Gate {
    /// `None` unless the credential is known to have run out, and has been replaced.
    async fn renew(&self, credential: &Credential, refused: Option<&str>) -> Option<()> {
        let renewal = credential.renewal()?;
        let _turn = renewal.turn.lock().await;
        let secret = credential.current_secret();
        if Some(secret.as_str()) != refused {
            return Some(());
        }
        let check = renewal.check();
        if let Some(check) = &check
            && !self.send_aside(check.clone().credential(credential)).await?.refuses_credential()
        {
            return None;
        }
        let answer = self.send_aside(renewal.request()?).await?;
        let new = if credential.is_cookie_session() {
            answer.cookies().map(|cookies| merged_cookies(&secret, &cookies))
        } else {
            answer.tokens().into_iter().next()
        };
        let mut latest = renewal.latest();
        let new = if answer.worked() { new } else { None };
        let Some(new) = new else {
            latest.has_failed = answer.inconclusive().is_none();
            return None;
        };
        if let Some(token) = answer.json().and_then(refresh_token_in) {
            self.secrets().learn(token, SecretKind::Token);
            latest.refresh_token = Some(token.to_owned());
        }
        self.secrets().learn(&new, SecretKind::Token);
        latest.secret = Some(new);
        check.map(drop)
    }

    async fn send_aside(&self, call: Call) -> Option<Exchange> {
        let mut transfer = self.open(call).await.ok()?;
        transfer.read_to_end().await;
        transfer.exchange_mut().then = Some(Then::Renewed);
        Some(transfer.finish())
    }
}
