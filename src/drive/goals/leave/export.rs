//! Asks for the account's data while the drive's objects still exist.

use std::time::Duration;

use crate::drive::Session;
use crate::drive::auth::{Account, calls};
use crate::lexicon::account::Role;
use crate::lexicon::job;
use crate::trace::{Cause, Consent, Exchange, Halt, Purpose, Stop};
use crate::wire::{Call, Effect, Reach};

const MOST_FOLLOWED: usize = 6;

pub(crate) async fn export_data(session: &Session) -> Result<(), Stop> {
    let survey = session.survey();
    let Some(operation) = survey.call(Role::Export) else { return Ok(()) };
    let mut owner = Account::working(session)?;
    if owner.is_given() && !session.drive.test_account {
        let stop = Stop::new(
            Cause::Unsafe,
            "The account is not the drive's own, so its data was not put into the trace.",
        );
        return Err(
            stop.with_remedy("Pass --test-account if the account is disposable, or let the drive sign up.")
        );
    }
    let effect = if operation.method == "GET" { Effect::Read } else { Effect::Needs(Consent::Write) };
    let mut draft = calls::draft(session, &owner, operation);
    let (mut answer, credential) =
        calls::send_as_owner(session, &mut owner, &mut draft, Purpose::Export, effect)
            .await
            .map_err(Halt::into_stop)?;
    for _ in 0..MOST_FOLLOWED {
        let Some(url) = next_address(&answer) else { break };
        if url == answer.request.url {
            tokio::time::sleep(Duration::from_secs(2)).await;
        }
        let credential = Some(&credential).filter(|credential| credential.is_for(&url));
        answer = session
            .gate
            .send(Call::get(url, Purpose::Export).credential(credential).reach(Reach::Linked).large())
            .await?;
    }
    Ok(())
}

/// Where the file is, or where to ask again, if the answer is a job and not the data.
fn next_address(answer: &Exchange) -> Option<url::Url> {
    let body = answer.json();
    let is_running = body.is_some_and(job::is_unfinished_export);
    let address = body
        .and_then(job::file_address)
        .or(answer.header("location"))
        .or(body.and_then(job::export_status_address));
    let again = (is_running && answer.request.method.is_safe()).then_some("");
    if answer.worked() { answer.request.url.join(address.or(again)?).ok() } else { None }
}
