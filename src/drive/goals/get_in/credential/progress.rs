//! How far the search for a credential has come, and what it has used up.

use super::SignedUp;
use crate::drive::act::account::Evidence;
use crate::drive::auth::confirm::Confirmation;
use crate::drive::facts::FactKind;
use crate::lexicon::account::awaits_confirmation;
use crate::trace::{Exchange, Halt, Seq, Stop};

/// Under the five wrong tries that often lock an account.
const MAX_REFUSED_PASSWORDS: usize = 4;

#[derive(Default)]
pub(super) struct Progress {
    /// How many confirmations and other such steps went through. What failed before one is tried again after it.
    pub round: usize,
    /// Answers from this event on were tried as they came.
    pub round_began: Seq,
    pub confirmations: Vec<Confirmation>,
    pub confirmations_sent: usize,
    /// What the mail held that may itself be a key.
    pub mailed_keys: Vec<String>,
    pub has_mail: bool,
    pub has_asked_for_mail: bool,
    pub no_mail: Option<Stop>,
    pub refused_passwords: usize,
    /// The API refused the password in this round, so that no page would take it.
    pub is_password_refused: bool,
    /// In this round the product said that the account waits for its mail.
    pub is_waiting: bool,
    /// The product asked for a person, or challenged the drive.
    pub is_stopped: bool,
    pub evidence: Vec<Evidence>,
    pub halts: Vec<Halt>,
    pub key_halt: Option<Halt>,
    /// What the refusals of a key have asked for.
    pub asked_for: Vec<FactKind>,
}

impl Progress {
    pub fn may_use_password(&self) -> bool {
        !self.is_waiting && self.refused_passwords < MAX_REFUSED_PASSWORDS
    }

    pub fn begin_round(&mut self, signed_up: &SignedUp) {
        self.round += 1;
        self.round_began = signed_up.answers.iter().map(|answer| answer.seq + 1).max().unwrap_or_default();
        (self.is_password_refused, self.is_waiting) = (false, false);
    }

    pub fn note_sign_in(&mut self, answer: &Exchange) {
        self.is_waiting = !answer.worked() && awaits_confirmation(&answer.message());
        self.evidence.push(Evidence::SignIn(answer.clone()));
        if !answer.worked() && !answer.finds_no_route() {
            self.refused_passwords += 1;
            self.is_password_refused = true;
        }
    }
}
