//! Confirming an address, or signing in, by a mailed link or code.

use std::time::Duration;

use url::Url;

use super::attempt::{Attempt, fault, stuck};
use super::pages::Goal;
use super::request::{Errand, refused};
use crate::formats::mail::{Mail, tokens_in};
use crate::formats::openapi::Operation;
use crate::formats::plumbing::Role;
use crate::trace::{Consent, Exchange, Halt, Purpose, Stop};
use crate::wire::Effect;

/// Wrong codes count toward a lockout too.
const MOST_MEANS: usize = 3;

/// One way to use a mail.
enum Means<'a> {
    Link(Url),
    /// The page that is open asks for the code.
    Form(String),
    Operation(&'a Operation, String),
}

/// How sure it is that a mail is on its way.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Expect {
    Nothing,
    /// The answer speaks of verification, but may only be showing a flag.
    Perhaps,
    Surely,
}

impl<'a> Attempt<'a> {
    /// Takes a new account from its sign-up answer to a credential, confirming it where a mail asks for that.
    pub async fn settle_in(&mut self, answers: &[Exchange], expect: Expect) -> Result<(), Halt> {
        let patience = self.session.mail_patience();
        let first_wait = match expect {
            Expect::Nothing => Duration::ZERO,
            Expect::Perhaps => patience / 10,
            Expect::Surely => patience,
        };
        let no_mail = match self.mail(first_wait).await {
            Ok(mail) => return self.confirm_and_open(&mail, answers).await,
            Err(stop) => stop,
        };
        let halt = match self.open_account(answers).await {
            Err(halt @ Halt::Drive(_)) => halt,
            settled => return settled,
        };
        if expect == Expect::Surely && self.entrance.operation(Role::RequestConfirmation).is_none() {
            return Err(no_mail.into());
        }
        self.request_confirmation().await?;
        match self.mail(patience).await {
            Ok(mail) => self.confirm_and_open(&mail, answers).await,
            Err(_) if expect == Expect::Nothing => Err(halt),
            Err(stop) => {
                Err(Stop { reason: format!("{} Without it, {}.", stop.reason, halt.reason()), ..stop }.into())
            }
        }
    }

    /// The next mail with a link or a code.
    pub async fn mail(&self, patience: Duration) -> Result<Mail, Stop> {
        let is_useful = |mail: &Mail| !mail.links.is_empty() || !mail.codes.is_empty();
        Ok(self.session.await_mail(&self.persona.email, patience, is_useful).await?.1)
    }

    async fn request_confirmation(&mut self) -> Result<(), Halt> {
        if let Some(operation) =
            self.entrance.operation(Role::RequestConfirmation).filter(|_| self.session.inbox().is_ok())
        {
            self.send_mending(&mut self.draft(operation, None), &confirming()).await?;
        }
        Ok(())
    }

    /// A link may open a front end that is not there, so the account itself says whether a means has worked.
    async fn confirm_and_open(&mut self, mail: &Mail, earlier: &[Exchange]) -> Result<(), Halt> {
        let mut halts = Vec::new();
        for means in self.means_of(mail) {
            let opened = match self.confirm(means, earlier).await {
                Ok(answers) => self.open_account(&[&answers, earlier].concat()).await,
                Err(halt) => Err(halt),
            };
            match opened {
                Err(halt @ (Halt::Drive(_) | Halt::Fault { .. })) => halts.push(halt),
                settled => return settled,
            }
        }
        // Many products let an account in before it is confirmed.
        if self.record.confirmed.is_none() && self.open_account(earlier).await.is_ok() {
            return Ok(());
        }
        Err(halts
            .into_iter()
            .next()
            .unwrap_or_else(|| stuck("The mail holds a code, and the drive found nothing that takes it.")))
    }

    fn means_of(&self, mail: &Mail) -> Vec<Means<'a>> {
        let typed = mail.codes.first().filter(|_| self.visitor.asks_for_code()).cloned().map(Means::Form);
        let secrets =
            mail.codes.iter().take(1).cloned().chain(mail.links.first().into_iter().flat_map(tokens_in));
        let operations = self.entrance.operations(Role::Confirm);
        let called = secrets.flat_map(|secret| {
            operations.iter().map(move |operation| Means::Operation(operation, secret.clone()))
        });
        let opened = mail.links.first().cloned().map(Means::Link);
        typed.into_iter().chain(opened).chain(called).take(MOST_MEANS).collect()
    }

    /// Returns the answers that may hold a credential.
    async fn confirm(&mut self, means: Means<'_>, earlier: &[Exchange]) -> Result<Vec<Exchange>, Halt> {
        let answer = match means {
            Means::Link(link) => {
                let answer = self.visit(&link, &Goal::confirm(None)).await?.answer;
                if let Some(status @ (400 | 401 | 403 | 410 | 422)) = answer.status() {
                    return Err(fault(answer.seq, format!("the link that was just mailed answers {status}")));
                }
                answer
            }
            Means::Form(code) => self.go_on(&Goal::confirm(Some(code))).await?.answer,
            Means::Operation(operation, secret) => {
                let mut draft = self.draft(operation, Some(&secret));
                if draft.body_shape().property_names().is_empty() && draft.query.is_empty() {
                    draft.set_field(&["email"], self.persona.email.clone().into());
                    draft.set_field(&["code"], secret.into());
                }
                let pending = self.pending_token(operation, earlier);
                self.send_once(&draft, &Errand { credential: pending.as_ref(), ..confirming() }).await?
            }
        };
        // A link that has done its work may lead on to a page that is not there.
        if !answer.worked() && answer.asked.is_none() {
            return Err(refused(&answer));
        }
        self.record.confirmed = Some(answer.seq);
        Ok(vec![answer])
    }
}

fn confirming() -> Errand<'static> {
    Errand { purpose: Purpose::Confirm, effect: Effect::Needs(Consent::Signup), credential: None }
}
