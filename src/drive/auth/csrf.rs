//! The cookie and the token that some APIs want before they take any write, even a sign-in.

use serde_json::json;

use super::{Account, calls, placements, proof};
use crate::drive::Session;
use crate::lexicon::key_candidates::names_csrf;
use crate::trace::Purpose;
use crate::wire::{Credential, Effect, Placement, merged_cookies};

/// The session of `held`, or a new one, with a CSRF token. `None` unless the API has a call that gives one.
pub(super) async fn fetch(
    session: &Session,
    account: &mut Account,
    held: Option<&Credential>,
) -> Option<Credential> {
    let survey = session.survey();
    let operation = survey.operations.iter().find(|it| it.method == "GET" && names_csrf(&it.path))?;
    let call = calls::draft(session, account, operation).call(Purpose::Prepare, Effect::Read).ok()?;
    let answer = session.gate.send(call.credential(held)).await.ok()?;
    account.note_step(&answer);
    let cookies = merged_cookies(held.map_or("", |held| &held.secret), &answer.cookies().unwrap_or_default());
    // Whatever the answer calls its token, that is what it is.
    let token = placements::csrf(&survey, &cookies, Some(&json!({"csrf": answer.json()})))?;
    answer
        .worked()
        .then(|| proof::credential(session, "cookie", &cookies, Placement::header("cookie")).with([token]))
}
