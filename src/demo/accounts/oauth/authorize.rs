//! The consent page of the authorization code grant.

use axum::response::{IntoResponse, Redirect, Response};
use url::Url;

use super::approval::Approval;
use super::clients;
use crate::demo::accounts::switches::{CONSENT_LOSES_CODE, NO_PKCE};
use crate::demo::accounts::web::Visit;

const BUTTONS: &str =
    r#"<button name="answer" value="no">Deny</button> <button name="answer" value="yes">Allow</button>"#;

pub(super) async fn consent(visit: Visit) -> Response {
    let app = &visit.app;
    let client = clients::find(app, visit.field("client_id")).await;
    let client =
        client.filter(|client| client.redirect_uris.iter().any(|uri| uri == visit.field("redirect_uri")));
    let (Some(client), Ok(mut back)) = (client, Url::parse(visit.field("redirect_uri"))) else {
        return visit.refuse("The client or its redirect address is not known.");
    };
    if visit.field("code_challenge_method") != "S256" && !app.has(NO_PKCE) {
        return visit.refuse("The client must use PKCE with S256.");
    }
    let Some(account) = &visit.account else { return visit.to_login() };
    if !visit.posted {
        return visit
            .show(&format!("# Allow this app?\n\nIt asks to use your notes.\n\n{}", visit.form(BUTTONS)));
    }

    back.query_pairs_mut().append_pair("state", visit.field("state")).append_pair("iss", &app.issuer());
    if visit.field("answer") != "yes" {
        back.query_pairs_mut().append_pair("error", "access_denied");
    } else if !app.has(CONSENT_LOSES_CODE) {
        let (code, _) = Approval::open_with(app, &client.client_id, |approval| {
            approval.approver = Some(account.clone());
            approval.challenge = (!app.has(NO_PKCE)).then(|| visit.field("code_challenge").into());
        });
        back.query_pairs_mut().append_pair("code", &code);
    }
    Redirect::to(back.as_str()).into_response()
}
