//! The token and revocation endpoints.

use axum::extract::State;
use axum::{Form, Json};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::approval::Approval;
use super::{ASSERTION_GRANT, CLAIM_GRANT, DEVICE_GRANT, Fields, Refusal, Reply, clients, grants};
use crate::demo::accounts::switches::{DEVICE_POLL_OFF_SPEC, GRANTS_OUTLIVE_REVOCATION};
use crate::demo::accounts::{agents, keys};
use crate::demo::app::{App, sha256_hex};

pub(super) async fn issue(State(app): State<App>, Form(fields): Form<Fields>) -> Reply {
    let grant = fields.get("grant_type");
    if !grants(&app).contains(&grant) {
        return Err(Refusal("unsupported_grant_type"));
    }
    let agent = match grant {
        ASSERTION_GRANT => {
            let account = app.store().accounts.assertions.get(fields.get("assertion")).cloned();
            account.ok_or(Refusal("invalid_grant"))?
        }
        CLAIM_GRANT => redeem(&app, fields.get("claim_token"))?.asker,
        "client_credentials" => {
            let client = clients::authenticate(&app, &fields).await?;
            client.secret.and(Some(client.client_id)).ok_or(Refusal("unauthorized_client"))?
        }
        _ => return for_a_person(&app, grant, &fields).await,
    };
    Ok(Json(agents::token_for(&app, &agent)))
}

async fn for_a_person(app: &App, grant: &str, fields: &Fields) -> Reply {
    let client = clients::authenticate(app, fields).await?;
    let secret = match grant {
        "authorization_code" => "code",
        DEVICE_GRANT => "device_code",
        _ => "auth_req_id",
    };
    let approval = redeem(app, fields.get(secret))?;
    let proof = URL_SAFE_NO_PAD.encode(Sha256::digest(fields.get("code_verifier")));
    let genuine =
        approval.asker == client.client_id && approval.challenge.is_none_or(|challenge| challenge == proof);
    if !genuine {
        return Err(Refusal("invalid_grant"));
    }
    let account = approval.approver.ok_or(Refusal("invalid_grant"))?;
    Ok(Json(keys::token_answer(app, &account, "qb_grant_")))
}

/// Takes an approval once it has been given.
fn redeem(app: &App, secret: &str) -> Result<Approval, Refusal> {
    let approvals = &mut app.store().accounts.approvals;
    if approvals.get(secret).is_some_and(|approval| approval.approver.is_none()) {
        return Err(Refusal(if app.has(DEVICE_POLL_OFF_SPEC) {
            "invalid_grant"
        } else {
            "authorization_pending"
        }));
    }
    approvals.remove(secret).ok_or(Refusal("invalid_grant"))
}

/// Whoever holds a token may end it.
pub(super) async fn revoke(State(app): State<App>, Form(fields): Form<Fields>) -> Reply {
    if !app.has(GRANTS_OUTLIVE_REVOCATION) {
        let hash = sha256_hex(fields.get("token"));
        app.store()
            .accounts
            .keys
            .values_mut()
            .filter(|key| key.hash == hash)
            .for_each(|key| key.revoked = true);
    }
    Ok(Json(json!({})))
}
