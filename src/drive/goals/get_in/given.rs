//! What the auditor hands over. It opens the rest of the drive, and is recorded as a person's help.

use crate::drive::Session;
use crate::drive::auth::login::KnownAs;
use crate::drive::auth::pages::Walk;
use crate::drive::auth::{Account, oauth, proof, sign_in};
use crate::drive::facts::FactKind;
use crate::drive::file::GivenCredential;
use crate::drive::steps::captured_credential;
use crate::lexicon::account::Role;
use crate::trace::{Cause, Halt, SecretKind, Seq, Stop};
use crate::wire::{Companion, Credential, Placement};

pub(super) async fn use_given(walk: &mut Walk<'_>) -> Result<(), Halt> {
    let (session, drive) = (walk.session, &walk.session.drive);
    drive
        .credentials
        .iter()
        .for_each(|given| session.gate.secrets().learn(&given.env.value, SecretKind::Token));
    let mut refusal = Ok(());
    for given in &drive.credentials {
        refusal = refusal.and(prove_one(session, walk.account, given).await);
    }
    if let Some(secret) = drive.pasted_credential() {
        let trials = proof::placed(session, "given", std::slice::from_ref(secret));
        if !proof::take_session(session, walk.account, trials).await? && session.survey().is_locked() {
            refusal = Err(turned_down("the terminal"));
        }
    }
    for task in &drive.sign_in_tasks {
        let trials = proof::placed(session, "given", &[captured_credential(session, task).await?]);
        if !proof::take_session(session, walk.account, trials).await? && session.survey().is_locked() {
            refusal = refusal.and(Err(turned_down(&format!("the task {:?}", task.name))));
        }
    }
    if !walk.account.is_in()
        && let Some(together) = together(session)
    {
        proof::prove(session, &[together]).await?.into_iter().for_each(|proved| walk.account.hold(proved));
    }
    // The first that works is the one to work with, and the last that is held gets handed on.
    walk.account.proved.reverse();
    let Some(state) = drive.signed_in_browser() else { return refusal };
    session.known.browser_state.set(state.clone());
    if !walk.account.is_in() {
        walk.visitor.adopt(session, state);
        walk.sign_in().await?;
        // A person's keys are no business of the drive's, once their session opens the API.
        if !walk.account.is_in() || drive.test_account {
            walk.find_key().await?;
        }
        if !walk.account.is_in() && drive.test_account && session.survey().offers_grant("authorization_code")
        {
            oauth::authorize(walk).await?;
        }
    }
    Err(turned_down("browser_state"))
}

async fn prove_one(session: &Session, account: &mut Account, given: &GivenCredential) -> Result<(), Halt> {
    let (secret, survey) = (&given.env.value, session.survey());
    if let Some(id) = &given.client_id {
        return oauth::use_given_client(session, account, id, secret).await;
    }
    let trials = match given.placement() {
        Some(placement) => vec![proof::credential(session, "given", secret, placement)],
        None => proof::placed(session, "given", std::slice::from_ref(secret)),
    };
    let login = given.user.as_ref().zip(survey.call(Role::SignIn));
    if (login.is_none() || sign_in::takes_basic(&survey))
        && let Some(proved) = proof::prove(session, &trials).await?
    {
        account.hold(proved);
        return Ok(());
    }
    if let Some((user, operation)) = login {
        let persona = &mut account.persona;
        (persona.email, persona.username, persona.password) = (user.clone(), user.clone(), secret.clone());
        account.learn(FactKind::Password, Seq::default());
        let answer = sign_in::by_password(session, account, operation, KnownAs::Likeliest).await?;
        if answer.worked() && (sign_in::take(session, account, &answer).await? || !survey.is_locked()) {
            return Ok(());
        }
    } else if !survey.is_locked() {
        // With no call to prove it on, it is used as it is, since the user's tasks may need it.
        account.unproved =
            trials.into_iter().next().map(|credential| credential.also_for([session.target()]));
        return Ok(());
    }
    Err(turned_down(&given.env.variable))
}

/// All that was given with a place of its own, as one credential. An API may want two keys at once.
fn together(session: &Session) -> Option<Credential> {
    let all = session.drive.credentials.iter();
    let placed: Vec<(Placement, &String)> =
        all.filter_map(|given| Some((given.placement()?, &given.env.value))).collect();
    let [(placement, secret), others @ ..] = &placed[..] else { return None };
    let others = others
        .iter()
        .map(|(placement, value)| Companion::Value { placement: placement.clone(), value: (*value).clone() });
    (placed.len() > 1).then(|| proof::credential(session, "given", secret, placement.clone()).with(others))
}

fn turned_down(what: &str) -> Halt {
    let reason = format!("What was given in {what} opens nothing that refuses an anonymous caller.");
    let remedy =
        "Check that it is current, and say where it goes with `header`, `scheme`, `query` or `user`.";
    Stop::new(Cause::NoCredential, reason).with_remedy(remedy).into()
}
