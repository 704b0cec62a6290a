//! Decides whether a request may leave at all.

use std::io;
use std::net::IpAddr;

use http::Method;
use http::header::{AUTHORIZATION, COOKIE};
use url::Url;

use super::Gate;
use crate::trace::{Cause, EntryId, EntryState, Kind, Purpose, Refused, Seq, Stop, Thing};
use crate::wire::ledger::Entry;
use crate::wire::{Call, Effect, Reach};

/// A call that passed every check. Only these can be sent.
pub(super) struct Admitted {
    pub call: Call,
    /// The call's address after origin mapping.
    pub url: Url,
    pub addresses: io::Result<Vec<IpAddr>>,
}

impl Gate {
    /// A refusal is recorded.
    pub(super) async fn admit(&self, mut call: Call) -> Result<Admitted, Stop> {
        let url = self.mapped(&call.url);
        if self.scope().is_sibling(&url) {
            // A cookie for the whole domain may be a session. Pages and their assets are read without it.
            call.headers.remove(COOKIE);
            call.jar = None;
        }
        let checked = async {
            self.check_call(&call, &url)?;
            self.shared.silences.check(&call, &url)?;
            self.check_destination(&url, call.reach).await
        };
        match checked.await {
            Ok(addresses) => Ok(Admitted { call, url, addresses }),
            Err(stop) => Err(self.refuse(&call, stop)),
        }
    }

    /// Records that `call` was held back, and why.
    pub fn refuse(&self, call: &Call, stop: Stop) -> Stop {
        self.record_refusal(call, &stop);
        stop
    }

    /// Checks consent and the ledger for a call that will go out in another form, or not over HTTP.
    pub fn permit(&self, call: &Call) -> Result<(), Stop> {
        self.check_call(call, &self.mapped(&call.url)).map_err(|stop| self.refuse(call, stop))
    }

    pub fn record_refusal(&self, call: &Call, stop: &Stop) -> Seq {
        tracing::debug!(method = %call.method, path = call.url.path(), cause = ?stop.cause, "refused");
        self.secrets().sniff(call.url.query().unwrap_or_default());
        let (method, url, purpose) = (call.method.to_string(), call.url.clone(), call.why.purpose.clone());
        self.record(Kind::Refused(Refused { method, url, purpose, stop: stop.clone() }))
    }

    /// Checks name and addresses against the scope. A failed lookup is the product's state, not a refusal.
    pub async fn check_destination(&self, url: &Url, reach: Reach) -> Result<io::Result<Vec<IpAddr>>, Stop> {
        self.scope().admit_name(url, reach)?;
        let addresses = self.look_up(url).await;
        self.scope().admit_addresses(url, reach, addresses.as_deref().unwrap_or_default())?;
        Ok(addresses)
    }

    fn check_call(&self, call: &Call, url: &Url) -> Result<(), Stop> {
        // What the drive made is removed even if that cannot be recorded.
        let tidies = matches!(call.effect, Effect::Remove(_) | Effect::EndSession)
            || matches!(call.why.purpose, Purpose::Verify | Purpose::McpTransport);
        if self.recorder.is_broken() && !tidies {
            return Err(Stop::internal("the trace cannot be written"));
        }
        if let Some(name) = &call.bad_header {
            return Err(Stop::stuck(format!("The header {name:?} cannot be sent as given.")));
        }
        if let Some(credential) = &call.credential
            && !(credential.is_for(url) || credential.is_for(&call.url))
        {
            let origin = url.origin().ascii_serialization();
            return Err(Stop::new(
                Cause::OutOfScope,
                format!("The credential {} is not for {origin}.", credential.name),
            ));
        }
        let has_credential = call.credential.is_some()
            || call.why.credential.is_some()
            || call.headers.contains_key(AUTHORIZATION);
        // Even an anonymous call of another deployment's API would be graded as this one's.
        if call.reach != Reach::Service
            && (call.effect.writes() || has_credential || call.why.operation.is_some())
        {
            self.scope().admit_use(url)?;
        }
        self.forbidden().check(call)?;
        self.check_effect(call, url)
    }

    fn check_effect(&self, call: &Call, url: &Url) -> Result<(), Stop> {
        let harmful =
            |why: &str| Err(Stop::new(Cause::Unsafe, format!("{} {} {why}.", call.method, url.path())));
        match call.effect {
            Effect::Read if !(call.method.is_safe() || call.method == Method::POST) => {
                harmful("is not a read")
            }
            Effect::Needs(_) | Effect::Make(_) if call.method == Method::DELETE => {
                harmful("deletes something that the drive did not make")
            }
            Effect::Read | Effect::EndSession => Ok(()),
            Effect::Needs(consent) => self.require(consent),
            Effect::Make(id) => self.require(self.entry(id)?.note.thing.consent_to_make()),
            Effect::Change(id) | Effect::Remove(id) => {
                let entry = self.entry(id)?;
                let thing = entry.note.thing;
                let removes = matches!(call.effect, Effect::Remove(_));
                self.require(if removes { thing.consent_to_remove() } else { thing.consent_to_make() })?;
                // An account or a key may be addressed by the credential alone, as in DELETE /me.
                if entry.note.state != EntryState::Made {
                    harmful("is aimed at something that the drive does not hold")
                } else if thing == Thing::Object && !entry.is_aim_of(call) {
                    harmful("is not aimed at an object that is proved the drive's own")
                } else {
                    Ok(())
                }
            }
            Effect::Carry(id) => self.require(self.entry(id)?.note.thing.consent_to_make()),
        }
    }

    fn entry(&self, id: EntryId) -> Result<Entry, Stop> {
        self.ledger().get(id).ok_or_else(|| Stop::internal("the ledger has no such entry"))
    }
}
