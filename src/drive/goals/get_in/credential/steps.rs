//! The steps that could lead on from an account to a credential, and which of them to take first.

use std::time::Duration;

use super::super::prerequisites::{self, Prerequisite};
use super::{Progress, SignedUp};
use crate::drive::Session;
use crate::drive::auth::confirm::Confirmation;
use crate::drive::auth::login::{KnownAs, Login};
use crate::drive::auth::survey::Survey;
use crate::drive::auth::{Account, sign_in, trade};
use crate::drive::facts::FactKind;
use crate::drive::search::Candidate;
use crate::formats::openapi::Operation;
use crate::lexicon::account::{MailDue, Role};
use crate::trace::{Exchange, Way};

/// Wrong codes count toward a lockout too.
const MAX_CONFIRMATIONS: usize = 3;
const MAX_OF_A_ROLE: usize = 3;

pub(super) enum Step {
    /// Tries what this answer holds.
    Prove(Box<Exchange>),
    ReadMail(Duration),
    AskForMail(Operation),
    Confirm(Confirmation),
    SignIn(Operation, KnownAs),
    Refresh(Operation),
    /// Sends what an answer held to a call that takes just that.
    Trade(Operation),
    MailedKey,
    Basic,
    MakeKey(Operation),
    Meet(Prerequisite),
    SignInByPages,
    KeyByPages,
    Authorize,
}

/// What the choice of the next step rests on.
pub(super) struct Situation<'s> {
    pub session: &'s Session,
    pub account: &'s Account,
    pub survey: &'s Survey,
    pub signed_up: &'s SignedUp,
    pub progress: &'s Progress,
}

/// A step that is tried once.
fn once(rank: i32, name: String, operation: Step) -> Candidate<Step> {
    Candidate { name, operation, rank, is_wanted: true, needs: Vec::new(), gives: Vec::new() }
}

fn likeliest(survey: &Survey, role: Role) -> impl Iterator<Item = Operation> {
    survey.calls(role).iter().take(MAX_OF_A_ROLE).cloned()
}

impl Situation<'_> {
    pub fn steps(&self) -> Vec<Candidate<Step>> {
        let Self { account, survey, .. } = *self;
        let mut all = self.by_mail();
        if !account.is_in() {
            all.extend(self.to_session());
        } else if self.progress.may_use_password() && sign_in::may_get_token(survey, account) {
            let step = |it: Operation| {
                self.each_round(
                    41,
                    "sign in for a token",
                    Step::SignIn(it, KnownAs::Likeliest),
                    &[FactKind::Password],
                )
            };
            all.extend(survey.call(Role::SignIn).cloned().map(step));
        }
        all.extend(self.to_key());
        all.extend(self.on_pages());

        // A token that opens nothing may only be waiting for a team or for the terms.
        let is_idle = !account.is_in() && account.unproved.is_some();
        let guessed = if is_idle { prerequisites::usual(survey) } else { Vec::new() };
        let needed = all.iter().flat_map(|candidate| &candidate.needs).chain(&self.progress.asked_for);
        let lacking = needed.chain(&guessed).filter(|fact| !account.facts.has(fact)).cloned().collect();
        for mut candidate in prerequisites::candidates(survey, lacking, Step::Meet) {
            if candidate.gives.iter().any(|fact| guessed.contains(fact)) {
                (candidate.is_wanted, candidate.rank) = (true, candidate.rank + 30);
            }
            all.push(candidate);
        }
        all
    }

    /// A step that is tried once in each round.
    fn each_round(&self, rank: i32, name: &str, step: Step, needs: &[FactKind]) -> Candidate<Step> {
        Candidate {
            needs: needs.to_vec(),
            ..once(rank, format!("{name} in round {}", self.progress.round), step)
        }
    }

    fn by_mail(&self) -> Vec<Candidate<Step>> {
        let Self { session, account, survey, progress, .. } = *self;
        let (patience, is_confirmed) = (session.mail_patience(), account.record.confirmed.is_some());
        let first_wait = match self.signed_up.mail {
            MailDue::No => Duration::ZERO,
            MailDue::Perhaps => patience / 10,
            MailDue::Surely => patience,
        };
        let mut steps = vec![once(95, "read mail".into(), Step::ReadMail(first_wait))];
        if !(account.is_in() && is_confirmed) && progress.confirmations_sent < MAX_CONFIRMATIONS {
            // Once one went through, the account itself must say whether it has worked.
            let rank = if is_confirmed { 38 } else { 90 };
            let ways = progress.confirmations.iter().cloned().enumerate();
            steps.extend(
                ways.map(|(number, how)| once(rank, format!("confirm in way {number}"), Step::Confirm(how))),
            );
        }
        let has_address = account.record.way != Way::InstantKey && session.inbox().is_ok();
        // A login settles an unclear sign-up sooner than a long wait does.
        let awaits_login = account.is_unsettled && sign_in::has_password(account);
        if has_address && !account.is_in() && !progress.has_mail && !awaits_login {
            let ask = survey.call(Role::RequestConfirmation).cloned();
            steps.extend(ask.map(|operation| once(25, operation.label(), Step::AskForMail(operation))));
            if progress.has_asked_for_mail || self.signed_up.mail != MailDue::Surely {
                steps.push(once(20, "wait for mail".into(), Step::ReadMail(patience)));
            }
        }
        steps
    }

    fn to_session(&self) -> Vec<Candidate<Step>> {
        let Self { session, account, survey, .. } = *self;
        let mut steps = Vec::new();
        for answer in self.signed_up.answers.iter().filter(|answer| answer.seq < self.progress.round_began) {
            let name = format!("try what answer {} holds", answer.seq);
            steps.push(self.each_round(100, &name, Step::Prove(answer.clone().into()), &[]));
        }
        for operation in likeliest(survey, Role::Refresh) {
            steps.push(self.each_round(
                80,
                &operation.label(),
                Step::Refresh(operation),
                &[FactKind::RefreshToken],
            ));
        }
        for operation in trade::takers(survey, &self.signed_up.answers).take(MAX_OF_A_ROLE) {
            steps.push(self.each_round(
                65,
                &format!("trade at {}", operation.label()),
                Step::Trade(operation.clone()),
                &[],
            ));
        }
        if !self.progress.mailed_keys.is_empty() {
            steps.push(once(35, "try what the mail holds".into(), Step::MailedKey));
        }
        if !self.progress.may_use_password() {
            return steps;
        }
        let signed_up_by = self.signed_up.operation.as_ref().map(Operation::label);
        for operation in likeliest(survey, Role::SignIn).filter(|it| Some(it.label()) != signed_up_by) {
            let name = format!("sign in by {}", operation.label());
            if self.progress.is_password_refused && Login::has_other_name(session, account, &operation) {
                let step = Step::SignIn(operation.clone(), KnownAs::Other);
                steps.push(self.each_round(
                    60,
                    &format!("{name} under the other name"),
                    step,
                    &[FactKind::Password],
                ));
            }
            steps.push(self.each_round(
                70,
                &name,
                Step::SignIn(operation, KnownAs::Likeliest),
                &[FactKind::Password],
            ));
        }
        let is_last_resort = survey.call(Role::SignIn).is_none() && account.record.way == Way::ApiSignUp;
        if sign_in::takes_basic(survey) || is_last_resort {
            steps.push(self.each_round(50, "HTTP Basic", Step::Basic, &[FactKind::Password]));
        }
        steps
    }

    /// A call that only may give a key is tried only while nothing else opens the API.
    fn to_key(&self) -> Vec<Candidate<Step>> {
        let Self { account, survey, .. } = *self;
        let held = account.credentials().len();
        let mut operations: Vec<_> = likeliest(survey, Role::MakeKey).collect();
        if held == 0 || (account.is_in() && !account.keys.is_empty()) {
            return Vec::new();
        }
        if !account.is_in() {
            operations.extend(likeliest(survey, Role::MayGiveKey));
        }
        operations.retain(|operation| !account.facts.has(&FactKind::Done(operation.label())));
        let step = |operation: Operation| {
            let (name, needs) = (
                format!("{} with {held} credentials", operation.label()),
                prerequisites::needs_of(&operation),
            );
            self.each_round(55, &name, Step::MakeKey(operation), &needs)
        };
        operations.into_iter().map(step).collect()
    }

    fn on_pages(&self) -> Vec<Candidate<Step>> {
        let Self { account, survey, progress, .. } = *self;
        let is_due = match account.record.way {
            Way::FormSignUp => !account.has_key(),
            _ => !account.is_in() && !progress.is_password_refused,
        };
        if !is_due || !progress.may_use_password() {
            return Vec::new();
        }
        let mut steps = vec![self.each_round(45, "sign in on the pages", Step::SignInByPages, &[])];
        if account.keys.is_empty() {
            steps.push(self.each_round(
                42,
                "find a key on the pages",
                Step::KeyByPages,
                &[FactKind::WebSession],
            ));
        }
        if !account.is_in() && survey.offers_grant("authorization_code") {
            steps.push(self.each_round(40, "OAuth sign-in", Step::Authorize, &[]));
        }
        steps
    }
}
