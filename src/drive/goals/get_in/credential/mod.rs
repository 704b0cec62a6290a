//! From an account that has just been made to a credential that works, and on to a key where there are keys.

mod progress;
mod steps;

use self::progress::Progress;
use self::steps::{Situation, Step};
use super::prerequisites;
use crate::drive::act::account::Evidence;
use crate::drive::auth::confirm;
use crate::drive::auth::halt::{refused, stuck};
use crate::drive::auth::pages::Walk;
use crate::drive::auth::{keys, oauth, proof, sign_in, trade};
use crate::drive::facts::FactKind;
use crate::drive::search::{Candidate, Goal, Outcome, Search};
use crate::formats::openapi::Operation;
use crate::lexicon::account::MailDue;
use crate::lexicon::key_candidates::refresh_token_in;
use crate::lexicon::prerequisites::tenant_in;
use crate::trace::{Cause, Exchange, Halt, KeyKind, Stop};

const MAX_STEPS: usize = 50;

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

struct ToCredential<'w, 'a> {
    walk: &'w mut Walk<'a>,
    signed_up: SignedUp,
    progress: Progress,
}

impl Goal for ToCredential<'_, '_> {
    type Operation = Step;

    /// Otherwise it ends once no step is wanted any more.
    fn is_met(&self) -> bool {
        self.progress.is_stopped
    }

    fn candidates(&self) -> Vec<Candidate<Step>> {
        let (session, account) = (self.walk.session, &*self.walk.account);
        Situation {
            session,
            account,
            survey: &session.survey(),
            signed_up: &self.signed_up,
            progress: &self.progress,
        }
        .steps()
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

impl ToCredential<'_, '_> {
    async fn take(&mut self, step: &Step) -> Result<(), Halt> {
        let (walk, progress) = (&mut *self.walk, &mut self.progress);
        let (session, was_in) = (walk.session, walk.account.is_in());
        match step {
            Step::Prove(answer) => drop(sign_in::take(session, walk.account, answer).await?),
            Step::ReadMail(patience) => match confirm::mail(session, walk.account, *patience).await {
                Ok(mail) => {
                    progress.confirmations =
                        confirm::ways_to_use(walk, &mail, self.signed_up.operation.as_ref());
                    progress.mailed_keys = confirm::keys_in(&mail);
                    (progress.has_mail, progress.no_mail) = (true, None);
                    progress.evidence.push(Evidence::Mail);
                    if progress.confirmations.is_empty() && progress.mailed_keys.is_empty() {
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
            Step::Trade(operation) => {
                let answer = trade::send(session, walk.account, operation, &self.signed_up.answers).await?;
                take_session(walk, answer, &mut self.signed_up.answers).await?;
            }
            Step::MailedKey => {
                let trials = proof::placed(session, "key", &progress.mailed_keys);
                if let Some(proved) = proof::prove(session, &trials).await? {
                    walk.account.hold(proved);
                }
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
