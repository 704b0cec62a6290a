//! From an account that has just been made to a credential that works, and on to a key where there are keys.

use std::time::Duration;

use super::prerequisites::{self, Prerequisite};
use crate::drive::act::account::Evidence;
use crate::drive::auth::confirm::{self, Confirmation};
use crate::drive::auth::halt::{refused, stuck};
use crate::drive::auth::login::{KnownAs, Login};
use crate::drive::auth::pages::Walk;
use crate::drive::auth::survey::Survey;
use crate::drive::auth::{keys, oauth, proof, sign_in};
use crate::drive::facts::FactKind;
use crate::drive::search::{Candidate, Goal, Outcome, Search};
use crate::formats::account_api::Role;
use crate::formats::openapi::Operation;
use crate::lexicon::account::{MailDue, awaits_confirmation};
use crate::lexicon::key_candidates::refresh_token_in;
use crate::lexicon::prerequisites::tenant_in;
use crate::trace::{Cause, Exchange, Halt, KeyKind, Seq, Stop, Way};

const MAX_STEPS: usize = 50;
/// Under the five wrong tries that often lock an account.
const MAX_REFUSED_PASSWORDS: usize = 4;
/// Wrong codes count toward a lockout too.
const MAX_CONFIRMATIONS: usize = 3;
const MAX_OF_A_ROLE: usize = 3;

/// What a sign-up has left to go on from.
#[derive(Default)]
pub(super) struct SignedUp {
    pub operation: Option<Operation>,
    /// The answers that may hold a credential, the newest first.
    pub answers: Vec<Exchange>,
    /// What they hold has been tried already.
    pub is_tried: bool,
    pub mail: MailDue,
    /// It spoke of a person's part. That counts only if nothing leads in.
    pub notice: Option<Halt>,
}

pub(super) struct Found {
    pub outcome: Result<(), Halt>,
    /// What bears on whether the product has the account.
    pub evidence: Vec<Evidence>,
}

pub(super) async fn to_credential(walk: &mut Walk<'_>, signed_up: SignedUp) -> Found {
    let facts = walk.account.facts.clone();
    signed_up.answers.iter().for_each(|answer| note_facts(walk, answer));
    let mut progress = Progress::default();
    if !signed_up.is_tried {
        progress.begin_round(&signed_up);
    }
    let mut goal = ToCredential { walk, signed_up, progress };
    Search::pursue(&mut goal, &facts, MAX_STEPS).await;
    goal.found()
}

enum Step {
    /// Tries what this answer holds.
    Prove(Box<Exchange>),
    ReadMail(Duration),
    AskForMail(Operation),
    Confirm(Confirmation),
    SignIn(Operation, KnownAs),
    Refresh(Operation),
    Basic,
    MakeKey(Operation),
    Meet(Prerequisite),
    SignInByPages,
    KeyByPages,
    Authorize,
}

struct ToCredential<'w, 'a> {
    walk: &'w mut Walk<'a>,
    signed_up: SignedUp,
    progress: Progress,
}

#[derive(Default)]
struct Progress {
    /// How many confirmations and other such steps went through. What failed before one is tried again after it.
    round: usize,
    /// Answers from this event on were tried as they came.
    round_began: Seq,
    confirmations: Vec<Confirmation>,
    confirmations_sent: usize,
    has_mail: bool,
    has_asked_for_mail: bool,
    no_mail: Option<Stop>,
    refused_passwords: usize,
    /// The API refused the password in this round, so that no page would take it.
    is_password_refused: bool,
    /// In this round the product said that the account waits for its mail.
    is_waiting: bool,
    /// The product asked for a person, or challenged the drive.
    is_stopped: bool,
    evidence: Vec<Evidence>,
    halts: Vec<Halt>,
    key_halt: Option<Halt>,
    /// What the refusals of a key have asked for.
    asked_for: Vec<FactKind>,
}

impl Goal for ToCredential<'_, '_> {
    type Operation = Step;

    /// Otherwise it ends once no step is wanted any more.
    fn is_met(&self) -> bool {
        self.progress.is_stopped
    }

    fn candidates(&self) -> Vec<Candidate<Step>> {
        let (survey, account) = (self.walk.session.survey(), &*self.walk.account);
        let mut all = self.by_mail(&survey);
        if !account.is_in() {
            all.extend(self.to_session(&survey));
        } else if self.progress.may_use_password() && sign_in::may_get_token(&survey, account) {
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
        all.extend(self.to_key(&survey));
        all.extend(self.on_pages(&survey));

        // A token that opens nothing may only be waiting for a team or for the terms.
        let is_idle = !account.is_in() && account.unproved.is_some();
        let guessed = if is_idle { prerequisites::usual(&survey) } else { Vec::new() };
        let needed = all.iter().flat_map(|candidate| &candidate.needs).chain(&self.progress.asked_for);
        let lacking = needed.chain(&guessed).filter(|fact| !account.facts.has(fact)).cloned().collect();
        for mut candidate in prerequisites::candidates(&survey, lacking, Step::Meet) {
            if candidate.gives.iter().any(|fact| guessed.contains(fact)) {
                (candidate.is_wanted, candidate.rank) = (true, candidate.rank + 30);
            }
            all.push(candidate);
        }
        all
    }

    async fn act(&mut self, candidate: &Candidate<Step>) -> Outcome {
        let step = &candidate.operation;
        let asked = self.progress.asked_for.len();
        let Err(halt) = Box::pin(self.take(step)).await else { return Outcome::Done };
        let progress = &mut self.progress;
        // One credential may wait for a person while another does not.
        progress.is_stopped = matches!(halt, Halt::Challenge { .. })
            || (matches!(halt, Halt::Person { .. })
                && !matches!(step, Step::Prove(_) | Step::MakeKey(_) | Step::Meet(_)));
        if matches!(step, Step::MakeKey(_)) {
            progress.key_halt.get_or_insert(halt.clone());
        }
        progress.halts.push(halt.clone());
        progress
            .asked_for
            .get(asked)
            .cloned()
            .map_or_else(|| Outcome::Dropped(halt.into_stop()), Outcome::Needs)
    }
}

/// A step that is tried once.
fn once(rank: i32, name: String, operation: Step) -> Candidate<Step> {
    Candidate { name, operation, rank, is_wanted: true, needs: Vec::new(), gives: Vec::new() }
}

fn likeliest(survey: &Survey, role: Role) -> impl Iterator<Item = Operation> {
    survey.calls(role).iter().take(MAX_OF_A_ROLE).cloned()
}

impl ToCredential<'_, '_> {
    /// A step that is tried once in each round.
    fn each_round(&self, rank: i32, name: &str, step: Step, needs: &[FactKind]) -> Candidate<Step> {
        Candidate {
            needs: needs.to_vec(),
            ..once(rank, format!("{name} in round {}", self.progress.round), step)
        }
    }

    fn by_mail(&self, survey: &Survey) -> Vec<Candidate<Step>> {
        let (session, account, progress) = (self.walk.session, &*self.walk.account, &self.progress);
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

    fn to_session(&self, survey: &Survey) -> Vec<Candidate<Step>> {
        let (session, account, mut steps) = (self.walk.session, &*self.walk.account, Vec::new());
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
    fn to_key(&self, survey: &Survey) -> Vec<Candidate<Step>> {
        let (account, held) = (&*self.walk.account, self.walk.account.credentials().len());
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

    fn on_pages(&self, survey: &Survey) -> Vec<Candidate<Step>> {
        let (account, progress) = (&*self.walk.account, &self.progress);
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

    async fn take(&mut self, step: &Step) -> Result<(), Halt> {
        let (walk, progress) = (&mut *self.walk, &mut self.progress);
        let (session, was_in) = (walk.session, walk.account.is_in());
        match step {
            Step::Prove(answer) => drop(sign_in::take(session, walk.account, answer).await?),
            Step::ReadMail(patience) => match confirm::mail(session, walk.account, *patience).await {
                Ok(mail) => {
                    progress.confirmations =
                        confirm::ways_to_use(walk, &mail, self.signed_up.operation.as_ref());
                    (progress.has_mail, progress.no_mail) = (true, None);
                    progress.evidence.push(Evidence::Mail);
                    if progress.confirmations.is_empty() {
                        return Err(stuck(
                            "The mail holds a code, and the drive found nothing that takes it.",
                        ));
                    }
                }
                Err(stop) => progress.no_mail = Some(stop),
            },
            Step::AskForMail(operation) => {
                progress.has_asked_for_mail = true;
                confirm::ask_for_mail(session, walk.account, operation).await?;
            }
            Step::Confirm(how) => {
                progress.confirmations_sent += 1;
                let answer = confirm::confirm(walk, how, &self.signed_up.answers).await?;
                note_facts(walk, &answer);
                self.signed_up.answers.insert(0, answer);
                progress.begin_round(&self.signed_up);
            }
            Step::SignIn(operation, known_as) => {
                let answer = sign_in::by_password(session, walk.account, operation, *known_as).await?;
                progress.note_sign_in(&answer);
                take_session(walk, answer, &mut self.signed_up.answers).await?;
            }
            Step::Refresh(operation) => {
                let token = walk
                    .account
                    .facts
                    .best(&FactKind::RefreshToken)
                    .map(|fact| fact.value)
                    .unwrap_or_default();
                let answer = sign_in::by_refresh_token(
                    session,
                    walk.account,
                    operation,
                    token.as_str().unwrap_or_default(),
                );
                let answer = answer.await?;
                take_session(walk, answer, &mut self.signed_up.answers).await?;
            }
            Step::Basic => {
                if !sign_in::by_basic(session, walk.account).await? {
                    progress.refused_passwords += 2;
                }
            }
            Step::MakeKey(operation) => {
                let issue = keys::issue(session, walk.account, operation, KeyKind::Full).await?;
                if !issue.answer.worked() {
                    progress.asked_for.extend(prerequisites::asked_for(
                        &session.survey(),
                        walk.account,
                        &issue.answer,
                    ));
                }
                let proved = issue.prove(session).await?;
                walk.account.hold(proved);
            }
            Step::Meet(prerequisite) => {
                prerequisite.meet(session, walk.account).await?;
                if !was_in {
                    progress.begin_round(&self.signed_up);
                }
            }
            Step::SignInByPages => {
                progress.refused_passwords += 1;
                let signed_in = walk.sign_in().await;
                progress.evidence.extend(walk.visitor.refused_login().map(Evidence::LoginShownAgain));
                progress.evidence.extend(walk.visitor.has_signed_in().then_some(Evidence::SignedIn));
                let signed_in = signed_in?;
                progress.refused_passwords -= 1;
                if signed_in {
                    walk.account.learn(FactKind::WebSession, walk.account.record.offered);
                }
            }
            Step::KeyByPages => walk.find_key().await?,
            Step::Authorize => match oauth::authorize(walk).await {
                Err(Halt::NeedsAccount) => {}
                authorized => authorized?,
            },
        }
        if walk.account.is_in() && !was_in {
            // A failure is reported when the way ends.
            walk.account.settle_in(session).await.ok();
        }
        Ok(())
    }

    fn found(self) -> Found {
        let Self { walk, signed_up, progress } = self;
        if walk.account.is_in() {
            if let Some(halt) = progress.key_halt
                && !walk.account.has_key()
            {
                walk.session.skip(&["IN-06", "LEAVE-04"], halt.into_stop());
            }
            return Found { outcome: Ok(()), evidence: vec![Evidence::Opened] };
        }
        let weight = |halt: &Halt| match halt {
            Halt::Person { .. } | Halt::Challenge { .. } => 0,
            Halt::Fault { .. } => 1,
            Halt::Drive(_) | Halt::NeedsAccount => 2,
        };
        let halt = progress.halts.into_iter().chain(signed_up.notice).min_by_key(weight);
        let is_signed_in = progress.evidence.iter().any(|it| matches!(it, Evidence::SignedIn));
        let was_due = match signed_up.mail {
            MailDue::Surely => true,
            MailDue::Perhaps if !is_signed_in => true,
            _ => progress.is_waiting,
        };
        let missed_mail = if was_due { progress.no_mail } else { None };
        let halt = match (halt, missed_mail) {
            (None, Some(stop)) => stop.into(),
            (Some(Halt::Drive(own)), Some(stop)) if own.cause == Cause::Stuck => {
                Stop { reason: format!("{} Without it: {}", stop.reason, own.reason), ..stop }.into()
            }
            (Some(halt), _) => halt,
            (None, None) => match signed_up.answers.iter().find(|answer| !answer.tokens().is_empty()) {
                Some(answer) => proof::unproved(walk.session, answer),
                None => stuck("The drive made an account, and found no way from it to a credential."),
            },
        };
        Found { outcome: Err(halt), evidence: progress.evidence }
    }
}

impl Progress {
    fn may_use_password(&self) -> bool {
        !self.is_waiting && self.refused_passwords < MAX_REFUSED_PASSWORDS
    }

    fn begin_round(&mut self, signed_up: &SignedUp) {
        self.round += 1;
        self.round_began = signed_up.answers.iter().map(|answer| answer.seq + 1).max().unwrap_or_default();
        (self.is_password_refused, self.is_waiting) = (false, false);
    }

    fn note_sign_in(&mut self, answer: &Exchange) {
        self.is_waiting = !answer.worked() && awaits_confirmation(&answer.message());
        self.evidence.push(Evidence::SignIn(answer.clone()));
        if !answer.worked() && !answer.finds_no_route() {
            self.refused_passwords += 1;
            self.is_password_refused = true;
        }
    }
}

/// An answer that opens nothing yet is kept, to be tried again in the next round.
async fn take_session(walk: &mut Walk<'_>, answer: Exchange, kept: &mut Vec<Exchange>) -> Result<(), Halt> {
    if !answer.worked() {
        return Err(refused(&answer));
    }
    note_facts(walk, &answer);
    kept.insert(0, answer);
    let is_in = sign_in::take(walk.session, walk.account, &kept[0]).await?;
    if is_in { Ok(()) } else { Err(proof::unproved(walk.session, &kept[0])) }
}

fn note_facts(walk: &Walk, answer: &Exchange) {
    if let Some((noun, id)) = answer.json().and_then(tenant_in) {
        walk.account.learn_value(FactKind::Id(noun), id, answer.seq);
    }
    if let Some(token) = answer.json().and_then(refresh_token_in) {
        walk.account.facts.forget(|fact| fact.kind == FactKind::RefreshToken);
        walk.account.learn_value(FactKind::RefreshToken, token.into(), answer.seq);
    }
}
