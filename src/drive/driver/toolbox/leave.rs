//! A driver names the call that deletes the drive's account. The drive sends it last, after its own probes.

use serde_json::{Value, json};

use super::Toolbox;
use super::sent::{SentCall, Surface};
use crate::drive::auth::Account;
use crate::drive::driver::conduct::{Act, Intent};
use crate::drive::surface::Draft;
use crate::lexicon::call_names;
use crate::trace::{Consent, Seq, Stop};
use crate::wire::{Call, Fields};

impl Toolbox {
    pub(super) async fn plan_leaving(
        &mut self,
        call: &Call,
        act: &Act,
        arguments: &Value,
    ) -> Result<SentCall, Stop> {
        let (session, gate) = (&self.session, &self.session.gate);
        gate.require(Consent::Delete)?;
        let mut account = Account::working(session)?;
        if account.entry.is_none() {
            return Err(self.hold_back(call, "is aimed at an account that the drive did not make"));
        }
        account.look_up_id(session).await;
        let is_own = |id: &String| account.id.as_ref() == Some(id) || account.persona.is_named_in(id);
        let by_id = act.is_account && !act.path_ids.is_empty();
        if !act.path_ids.iter().all(|(_, id)| is_own(id))
            || !(by_id || act.names.iter().any(|it| call_names::names_own_account(it)))
        {
            return Err(self.hold_back(call, "does not name the drive's own account, and that alone"));
        }
        let filled = gate.fill_in(&self.vault, call, Fields::NamedForSecrets)?;
        account.deletion = Some(Draft::from_call(&filled, None));
        account.plan_deletion(session).await?;
        account.save(session);
        Ok(SentCall {
            surface: Surface::Http,
            arguments: arguments.clone(),
            intent: Intent::DeleteAccount,
            noun: act.noun.clone(),
            seq: Seq::default(),
            worked: true,
            body: Value::Null,
            details: json!({"note": "roadtest sends this at the end of the drive, and checks that the account is gone."}),
            made: None,
        })
    }
}
