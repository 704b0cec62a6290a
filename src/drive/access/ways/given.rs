//! What the auditor hands over. It opens the rest of the drive, and is recorded as a person's help.

use crate::drive::access::attempt::Attempt;
use crate::drive::file::GivenCredential;
use crate::trace::{Cause, Halt, SecretKind, Stop};
use crate::wire::Placement;

impl Attempt<'_> {
    pub(super) async fn use_given(&mut self) -> Result<(), Halt> {
        let drive = self.session.drive.clone();
        drive
            .credentials
            .iter()
            .for_each(|given| self.session.gate.secrets().learn(&given.env.value, SecretKind::Token));
        let mut refusal = Ok(());
        for given in &drive.credentials {
            refusal = refusal.and(self.prove_given(given).await);
        }
        // The first that works is the one to work with, and the last pass is what gets handed on.
        self.holding.passes.reverse();
        if let Some(state) = &drive.given_state {
            self.session.known.browser_state.set(state.clone());
            if !self.is_in() {
                self.visitor.adopt(self.session, state);
                return self.sign_in_by_pages().await.and(Err(turned_down("browser_state")));
            }
        }
        refusal
    }

    async fn prove_given(&mut self, given: &GivenCredential) -> Result<(), Halt> {
        let secret = &given.env.value;
        let pass = match (&given.client_id, given.placement()) {
            (Some(id), _) => Some(self.exchange_client_secret(id, secret).await?),
            (None, Some(placement)) => self.prove_placed("given", secret, placement).await?,
            (None, None) => self.prove_tokens("given", std::slice::from_ref(secret)).await?,
        };
        match pass {
            Some(pass) => self.hold(pass),
            None if self.entrance.is_locked() => return Err(turned_down(&given.env.variable)),
            // With no call to prove it on, it is used as it is, since the user's tasks may need it.
            None => {
                let placement = given.placement().unwrap_or_else(Placement::bearer);
                let credential = self.credential(&self.entrance.name("given"), secret, placement);
                self.holding.unproven = Some(credential.also_for([self.session.target()]));
            }
        }
        Ok(())
    }
}

fn turned_down(what: &str) -> Halt {
    Stop::new(
        Cause::NoCredential,
        format!("What was given in {what} opens nothing that refuses an anonymous caller."),
    )
    .with_remedy(
        "Check that it is current, and say where it goes with `header`, `scheme`, `query` or `user`.",
    )
    .into()
}
