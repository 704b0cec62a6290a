//! Confirming an address, or signing in, by a mailed link or code.

use std::time::Duration;

use url::Url;

use super::halt::{fault, refused};
use super::pages::{Goal, Walk};
use super::{Account, calls, placements, proof, sign_in, tools};
use crate::drive::Session;
use crate::drive::facts::FactKind;
use crate::drive::surface::Draft;
use crate::formats::mail::Mail;
use crate::formats::openapi::Operation;
use crate::lexicon::account::{Role, inputs, is_guarded, may_set_first_password, may_take_link};
use crate::lexicon::asks::Asks;
use crate::lexicon::key_candidates;
use crate::lexicon::mailed::{self, Mailed, Slot};
use crate::lexicon::signs::speaks_of_keys;
use crate::trace::{Consent, Exchange, Halt, Purpose, Stop};
use crate::wire::{Call, Effect};

const ACTS: Effect = Effect::Needs(Consent::Signup);

/// One way to use a mail.
#[derive(Clone)]
pub(crate) enum Confirmation {
    Open(Url),
    /// The page that is open asks for the code.
    Type(String),
    Call(Box<Operation>, Mailed),
}

/// The account's next mail with a link, a code or a key.
pub(crate) async fn mail(session: &Session, account: &Account, patience: Duration) -> Result<Mail, Stop> {
    let is_useful =
        |mail: &Mail| !mail.links.is_empty() || !mail.codes.is_empty() || !keys_in(mail).is_empty();
    Ok(session.await_mail(&account.persona.email, patience, is_useful).await?.1)
}

/// Some products send the key itself.
pub(crate) fn keys_in(mail: &Mail) -> Vec<String> {
    let text = mail.text_without_links();
    if !speaks_of_keys(&text) {
        return Vec::new();
    }
    key_candidates::in_text(&text).into_iter().map(|key| key.value).collect()
}

/// The ways to use `mail`, the likeliest first. `signed_up` is the sign-up, which may take the code itself.
pub(crate) fn ways_to_use(walk: &Walk, mail: &Mail, signed_up: Option<&Operation>) -> Vec<Confirmation> {
    let (survey, code, link) = (walk.session.survey(), mail.codes.first(), mail.links.first());
    let again = signed_up.filter(|operation| mailed::slots(operation).iter().any(|slot| slot.takes_secret));
    let mut ways = Vec::new();
    let lacks_password = !sign_in::has_password(walk.account);
    let with_password = survey.operations.iter().filter(|it| lacks_password && may_set_first_password(it));
    for operation in survey.calls(Role::Confirm).iter().chain(again).chain(with_password) {
        let secrets = code.cloned().map(Mailed::Code).into_iter().chain(link.cloned().map(Mailed::Link));
        ways.extend(secrets.map(|secret| Confirmation::Call(Box::new(operation.clone()), secret)));
    }
    if let Some(link) = link {
        let is_known =
            |it: &Operation| survey.calls(Role::Confirm).iter().any(|known| known.label() == it.label());
        let takes_it =
            |it: &&Operation| may_take_link(it) && !is_known(it) && mailed::fits(&mailed::slots(it), link);
        let mut taking: Vec<_> = survey.operations.iter().filter(takes_it).collect();
        taking.sort_by_key(|operation| inputs(operation).len());
        ways.extend(
            taking.into_iter().map(|it| Confirmation::Call(it.clone().into(), Mailed::Link(link.clone()))),
        );
        // No server sees a fragment, so only a script could use it.
        let place = if link.fragment().is_some() { ways.len().min(1) } else { 0 };
        ways.insert(place, Confirmation::Open(link.clone()));
    }
    if let Some(code) = code
        && walk.visitor.asks_for_code()
    {
        ways.insert(0, Confirmation::Type(code.clone()));
    }
    ways
}

/// Gives the answer, which may hold a credential. `earlier` are the answers so far, the newest first.
pub(crate) async fn confirm(
    walk: &mut Walk<'_>,
    how: &Confirmation,
    earlier: &[Exchange],
) -> Result<Exchange, Halt> {
    let session = walk.session;
    let answer = match how {
        Confirmation::Open(link) => {
            let answer = walk.visit(link, &Goal::confirm(None)).await?.answer;
            if let Some(status @ (400 | 401 | 403 | 410 | 422)) = answer.status() {
                return Err(fault(answer.seq, format!("the link that was just mailed answers {status}")));
            }
            answer
        }
        Confirmation::Type(code) => walk.go_on(&Goal::confirm(Some(code.clone()))).await?.answer,
        Confirmation::Call(operation, secret) => {
            let mut draft = calls::draft(session, walk.account, operation);
            let mut slots = mailed::slots(operation);
            if slots.is_empty() {
                draft.set_field(&["email"], walk.account.persona.email.clone().into());
                slots.push(Slot::in_body("code"));
            }
            let answers: Vec<_> = earlier.iter().filter_map(Exchange::json).collect();
            calls::fill(&mut draft, mailed::assign(slots, Some(secret), &answers));
            let answer = tools::send(session, &draft, step(session, walk.account, &draft, earlier)?).await?;
            walk.account.note_step(&answer);
            if answer.worked() && calls::sent_fields(&draft).iter().any(|field| field.asks == Asks::Password)
            {
                walk.account.learn(FactKind::Password, answer.seq);
            }
            answer
        }
    };
    // A link that has done its work may lead on to a page that is not there.
    if !answer.worked() && answer.asked.is_none() {
        return Err(refused(&answer));
    }
    walk.account.record.confirmed = Some(answer.seq);
    Ok(answer)
}

/// Asks for the mail, where none comes by itself.
pub(crate) async fn ask_for_mail(
    session: &Session,
    account: &mut Account,
    operation: &Operation,
) -> Result<(), Halt> {
    let mut draft = calls::draft(session, account, operation);
    if is_guarded(operation) && !account.credentials().is_empty() {
        return calls::send_as_owner(session, account, &mut draft, Purpose::Confirm, ACTS).await.map(drop);
    }
    calls::send_open(session, account, &mut draft, Purpose::Confirm, ACTS).await.map(drop)
}

/// The next round of a sign-up that takes several, if `answer` names a flow that the call can go on with.
pub(crate) fn next_round(sent: &Draft, answer: &Exchange) -> Option<Draft> {
    let mut slots = mailed::slots(sent.operation.as_ref()?);
    slots.retain(|slot| slot.location.is_none() && slot.names_flow() && answer.status() != Some(201));
    let mut carried = mailed::assign(slots, None, &[answer.json()?]);
    carried.retain(|(slot, value)| sent.field(&slot.path) != Some(value));
    let mut draft = sent.clone();
    (!carried.is_empty()).then(|| {
        calls::fill(&mut draft, carried);
        draft
    })
}

/// The call, with the token of the sign-up that is under way if its operation wants one.
fn step(session: &Session, account: &Account, draft: &Draft, earlier: &[Exchange]) -> Result<Call, Stop> {
    let mut declared = draft.operation.iter().flat_map(|it| placements::declared_by(&session.survey(), it));
    let credential = match earlier.iter().flat_map(Exchange::tokens).next().zip(declared.next()) {
        Some((token, placement)) => Some(proof::credential(session, "session", &token, placement)),
        None => earlier.iter().find_map(|it| Some(proof::of_cookies(session, &it.cookies()?, it.json()))),
    };
    Ok(draft.call(Purpose::Confirm, ACTS)?.credential(&credential.or(account.csrf.clone())))
}
