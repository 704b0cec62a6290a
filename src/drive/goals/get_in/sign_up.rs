//! Making an account: by the likeliest call of the API that takes it, or on the sign-up form.

use super::credential::{SignedUp, to_credential};
use crate::drive::Session;
use crate::drive::act::account::{Conclusion, Evidence, Pending};
use crate::drive::auth::calls::{self, sent_fields};
use crate::drive::auth::halt::{conclusive, refused, stuck, wall_in};
use crate::drive::auth::key_names::{KeyNames, id_beside_account};
use crate::drive::auth::keys;
use crate::drive::auth::pages::{self, Goal, Walk};
use crate::drive::auth::{Account, confirm, flow, oauth, proof, sign_in};
use crate::drive::facts::FactKind;
use crate::drive::surface::Draft;
use crate::formats::openapi::{Operation, path_variables};
use crate::lexicon::account::{MailDue, Role, takes_own_name};
use crate::lexicon::asks::{Asks, Hurdle};
use crate::trace::{Cause, Consent, Exchange, Halt, Purpose, SecretKind, Seq, Stop, Way};
use crate::wire::Effect;

/// How many operations are tried for one way in.
const MAX_CANDIDATES: usize = 4;
const MAX_ROUNDS: usize = 3;

/// The next candidate is tried only once the last has plainly made nothing.
pub(super) async fn by_api(walk: &mut Walk<'_>, role: Role) -> Result<(), Halt> {
    let (session, mut halts) = (walk.session, Vec::new());
    for operation in session.survey().calls(role).iter().take(MAX_CANDIDATES) {
        match send(session, walk.account, operation, role).await {
            Ok((pending, draft, answer)) => return go_on(walk, role, pending, draft, answer).await,
            Err(halt) => {
                tracing::debug!(
                    operation = operation.label(),
                    why = session.gate.secrets().scrub(&halt.reason()),
                    "no sign-up"
                );
                halts.push(halt);
            }
        }
        if matches!(halts.last(), Some(Halt::Challenge { .. }))
            || matches!(halts.last(), Some(Halt::Drive(stop)) if matches!(stop.cause, Cause::NoConsent | Cause::RateLimited))
        {
            break;
        }
    }
    let telling = halts.into_iter().min_by_key(|halt| matches!(halt, Halt::NeedsAccount));
    Err(telling.unwrap_or_else(|| stuck("The API has no such operation.")))
}

/// Gives the answer of a sign-up that has made an account, or may have.
async fn send(
    session: &Session,
    account: &mut Account,
    operation: &Operation,
    role: Role,
) -> Result<(Pending, Draft, Exchange), Halt> {
    let gate = &session.gate;
    let mut draft = match role {
        Role::SignUp => calls::draft_with_login(session, account, operation),
        _ => calls::draft(session, account, operation),
    };
    let named_in_path = path_variables(&operation.path).into_iter().find(|name| takes_own_name(name));
    if let Some(name) = named_in_path {
        draft.path.insert(name.to_owned(), account.persona.username.clone());
    }
    if sent_fields(&draft).iter().any(|field| field.asks == Asks::Email) {
        session.check_inbox(&account.persona).await?;
    }
    if role == Role::MagicLink {
        gate.require(Consent::Signup)?;
        session.inbox()?;
    }
    let pending = Pending::account(session)?;
    flow::start(session, account, &mut draft).await;
    let sending = calls::send_open(session, account, &mut draft, Purpose::SignUp, pending.effect());
    let answer = pending.sending(gate, sending).await;
    account.record.asked = sent_fields(&draft).into_iter().map(|field| field.name).collect();
    account.record.asked.extend(named_in_path.map(|_| "username".to_owned()));
    let answer = answer?;
    let evidence = [Evidence::Answer(answer.clone())];
    if Conclusion::of(&evidence) != Conclusion::NotMade {
        return Ok((pending, draft, answer));
    }
    pending.settle(gate, &evidence)?;
    Err(if answer.refuses_credential() && wall_in(&answer).is_none() {
        Halt::NeedsAccount
    } else {
        refused(&answer)
    })
}

async fn go_on(
    walk: &mut Walk<'_>,
    role: Role,
    pending: Pending,
    mut draft: Draft,
    first: Exchange,
) -> Result<(), Halt> {
    let (session, account) = (walk.session, &mut *walk.account);
    adopt_sent_values(session, account, &draft, &first);
    let mut signed_up = SignedUp { operation: draft.operation.clone(), ..SignedUp::default() };
    let evidence = [Evidence::Answer(first.clone())];
    if Conclusion::of(&evidence) == Conclusion::Unknown {
        signed_up.answers.push(first.clone());
        return match look_for_account(walk, pending, first.seq, signed_up).await? {
            (true, Err(halt)) => Err(halt),
            _ => conclusive(&first),
        };
    }
    account.note_id(&first);
    account.settle(session, pending, first.seq, &evidence)?;

    let mut answer = first.clone();
    for _ in 0..MAX_ROUNDS {
        if MailDue::by(&answer.text()) == MailDue::Surely {
            break;
        }
        let Some(next) = confirm::next_round(&draft, &answer) else { break };
        draft = next;
        signed_up.answers.insert(0, answer);
        answer =
            calls::send_open(session, account, &mut draft, Purpose::SignUp, Effect::Needs(Consent::Signup))
                .await?;
        adopt_sent_values(session, account, &draft, &answer);
    }
    let is_instant = role != Role::MagicLink && !account.facts.has(&FactKind::Password);
    if !(is_instant && take_instant_key(session, account, &answer).await?) {
        signed_up.notice = wall_in(&answer);
        signed_up.mail = if role == Role::MagicLink { MailDue::Surely } else { MailDue::by(&answer.text()) };
        signed_up.is_tried = is_instant;
        signed_up.answers.insert(0, answer);
        to_credential(walk, signed_up).await.outcome?;
    }
    oauth::open_claim_link(session, &first).await;
    Ok(())
}

/// After an unclear answer the account is looked for by its mail and its login, and is never asked for again.
/// Gives whether it was found, and how the search for a credential ended.
async fn look_for_account(
    walk: &mut Walk<'_>,
    pending: Pending,
    unclear: Seq,
    signed_up: SignedUp,
) -> Result<(bool, Result<(), Halt>), Stop> {
    let session = walk.session;
    walk.account.is_unsettled = true;
    let found =
        to_credential(walk, SignedUp { mail: signed_up.mail.max(MailDue::Perhaps), ..signed_up }).await;
    walk.account.is_unsettled = false;
    Ok((walk.account.settle(session, pending, unclear, &found.evidence)?, found.outcome))
}

/// A repair may have lengthened or cut what the persona gave, so the product's copy is the true one.
fn adopt_sent_values(session: &Session, account: &mut Account, draft: &Draft, answer: &Exchange) {
    for field in sent_fields(draft) {
        let Some(value) = field.value.as_str() else { continue };
        match field.asks {
            Asks::Password => {
                session.gate.secrets().learn(value, SecretKind::Password);
                value.clone_into(&mut account.persona.password);
                account.learn(FactKind::Password, answer.seq);
            }
            _ if Asks::of(&field.name) == Asks::Username => value.clone_into(&mut account.persona.username),
            _ => {}
        }
    }
}

/// Whether the answer to a call without a password holds a key that works.
async fn take_instant_key(session: &Session, account: &mut Account, answer: &Exchange) -> Result<bool, Halt> {
    let Some(mut proved) = proof::prove(session, &proof::in_answer(session, "key", answer)).await? else {
        return Ok(false);
    };
    account.record.way = Way::InstantKey;
    let mut names = KeyNames::new(session);
    names.id = id_beside_account(answer);
    if names.id.is_some() {
        proved.entry = keys::intend(session, account, None)?.settle(&session.gate, &[Evidence::Opened])?;
    }
    if let Some(entry) = proved.entry {
        keys::enter(session, account, entry, &names, Some(&proved.credential))?;
    }
    account.hold(proved);
    Ok(true)
}

pub(super) async fn by_form(walk: &mut Walk<'_>) -> Result<(), Halt> {
    let session = walk.session;
    let (_, address) = pages::sign_up_page(session).ok_or_else(|| stuck("There is no sign-up page."))?;
    walk.open_sign_up_form(&address).await?;
    session.check_inbox(&walk.account.persona).await?;
    let pending = Pending::account(session)?;
    let sent = walk.go_on(&Goal::sign_up(pending)).await;
    if walk.account.record.asked.iter().any(|name| Asks::of(name) == Asks::Password) {
        walk.account.learn(FactKind::Password, walk.account.record.offered);
    }
    let evidence = [Evidence::Forms(walk.visitor.take_sent_forms())];
    let view = match sent {
        Ok(view) => view,
        Err(halt @ Halt::Drive(_)) if Conclusion::of(&evidence) == Conclusion::Unknown => {
            let last = walk.account.record.steps.last().copied().unwrap_or(walk.account.record.offered);
            return match look_for_account(walk, pending, last, SignedUp::default()).await? {
                (true, Err(later)) => Err(later),
                _ => Err(halt),
            };
        }
        Err(halt) => {
            pending.settle(&session.gate, &evidence)?;
            return Err(halt);
        }
    };
    let notice = Hurdle::demanded_by(&view.page.text).map(|hurdle| walk.stop_at(hurdle, view.answer.seq));
    let mail = if view.asks_for_code() { MailDue::Surely } else { MailDue::by(&view.page.text) };
    // A form that takes no password may be a login, which tells a stranger to check the mail too.
    let is_sure = sign_in::has_password(walk.account) || view.shows_sign_out() || notice.is_some();
    let signed_up = SignedUp { answers: view.data, mail, notice, ..SignedUp::default() };
    if !is_sure {
        return look_for_account(walk, pending, view.answer.seq, signed_up).await?.1;
    }
    walk.account.settle(session, pending, view.answer.seq, &[Evidence::LastPage(view.answer.clone())])?;
    to_credential(walk, signed_up).await.outcome
}
