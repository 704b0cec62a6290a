//! Where the drive is stuck outside, the person at the terminal may let it in.

use std::time::Duration;

use crate::drive::Session;
use crate::drive::auth::pages;
use crate::drive::file::HandedOver;
use crate::trace::{Account, SecretKind, Stop};
use crate::wire::browser::PersonsWindow;
use crate::wire::terminal;

const PATIENCE: Duration = Duration::from_secs(5 * 60);

/// Says whether the person handed something over. From then on the drive is on an account that it was given.
pub(super) async fn ask(session: &Session, why: &Stop) -> Result<bool, Stop> {
    let (drive, gate) = (&session.drive, &session.gate);
    if !drive.is_attended || drive.has_given_access() {
        return Ok(false);
    }
    let by_browser = if drive.no_browser { "" } else { ", type b to sign in yourself in a browser" };
    let question = format!(
        "{}\nYou can step in; the report counts that as a person's help. \
         Paste a credential{by_browser}, or press Enter to go on without:",
        gate.secrets().scrub(&why.reason).replace(char::is_control, " ")
    );
    let answer = terminal::ask(&question, PATIENCE).await.unwrap_or_default();
    let handed = match answer.trim() {
        "" => return Ok(false),
        "b" | "B" if !drive.no_browser => by_person(session).await?,
        pasted => {
            let secret = pasted.strip_prefix("Bearer ").unwrap_or(pasted).trim_matches(['"', '\'']);
            gate.secrets().learn(secret, SecretKind::Token);
            HandedOver::Credential(secret.to_owned())
        }
    };
    drive.handed_over.get_or_init(|| handed);
    gate.ledger().keep_out(drive.given_secrets());
    gate.recorder().masks().enter(if drive.has_persons_account() { Account::Persons } else { Account::Own });
    Ok(true)
}

async fn by_person(session: &Session) -> Result<HandedOver, Stop> {
    let page = pages::sign_up_page(session).map_or_else(|| session.target().clone(), |(_, page)| page);
    let window = PersonsWindow::open(&session.gate.mapped(&page)).await?;
    terminal::ask("Press Enter here once you are signed in, and leave the window open:", PATIENCE).await;
    let mut state = window.close().await?;
    // What the person did at a mail or sign-in service is none of the drive's business.
    let is_own = |address: &str| address.parse().is_ok_and(|url| session.gate.scope().holds(&url));
    let target = session.gate.mapped(session.target());
    state.cookies.retain(|cookie| {
        let domain = cookie.domain.trim_start_matches('.');
        target.host_str() == Some(domain) || is_own(&format!("https://{domain}/"))
    });
    state.origins.retain(|storage| is_own(&storage.origin));
    Ok(HandedOver::Browser(state))
}
