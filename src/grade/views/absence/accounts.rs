//! Proof that a product has no accounts, no sign-up, no OAuth, or no operation for its accounts and keys.

use super::Absence;
use crate::formats::openapi::Operation;
use crate::formats::text::prose::is_english;
use crate::grade::views::{End, Views};
use crate::lexicon::signs::teaches_oauth;
use crate::lexicon::{account, near_misses};
use crate::trace::{Cause, Purpose, Stop, Way};

impl Views<'_> {
    /// The product needs no account: it worked without one, refused no work, and shows no login.
    pub fn keyless(&self) -> Option<Absence> {
        let tried = self.way(Way::Keyless)?;
        let was_refused_work = self
            .trace
            .answers()
            .any(|answer| answer.why.purpose == Purpose::Create && answer.refuses_credential());
        (!was_refused_work && !self.shows_login()).then(|| Absence::new(tried.evidence()))
    }

    /// There are no accounts and no keys, since the product needs none or has nothing to call.
    pub fn no_accounts(&self) -> Option<Absence> {
        self.keyless().or_else(|| self.no_surface().ok())
    }

    /// No page offers a sign-up, and neither the spec nor the docs have a call that may give a newcomer a credential.
    pub fn no_sign_up(&self) -> Result<Absence, Stop> {
        if let Some(absence) = self.no_accounts() {
            return Ok(absence);
        }
        self.searched_for_ways()?;
        if let Some(lead) = self.lead_to_sign_up() {
            return Err(Stop::no_way_found(&lead));
        }
        // Nothing lists the calls behind an app or a login, and one of them may sign up.
        let is_app = self.shows_login() || self.page_call().is_some();
        if self.site().spec().is_none() && (is_app || self.docs().is_none()) {
            let unlisted =
                || Stop::new(Cause::NotMet, "The drive found no sign-up.").with_remedy(Stop::GETTING_IN);
            return Err(self.why_outside().unwrap_or_else(unlisted));
        }
        let in_spec = self.site().spec().map(|_| self.absent_from_spec()).transpose()?;
        Ok(in_spec.into_iter().fold(self.absent_from_docs()?, Absence::and))
    }

    /// No agent can make an account: there is no sign-up, or the product stopped each before it had made one.
    pub fn no_account_for_agents(&self) -> Result<Absence, Stop> {
        self.settled(Way::makes_account)?;
        let stopped = self.ways().iter().filter(|tried| matches!(tried.end, End::Stopped(_)));
        let walls: Vec<_> =
            stopped.filter(|tried| tried.way().makes_account()).flat_map(|tried| tried.evidence()).collect();
        if walls.is_empty() {
            return self.no_sign_up();
        }
        self.searched_for_ways()?;
        Ok(Absence::new(walls))
    }

    /// Neither a refusal nor the addresses that RFC 8414 and RFC 9728 fix lead to an authorization server.
    pub fn no_oauth_found(&self, id: &str) -> Result<Absence, Stop> {
        let (seq, trail) = self.whole_oauth_trail(id)?;
        let shown = trail.server.or(trail.declared);
        if shown.is_none() {
            // The refusal that would name the server comes from a call, and the drive may have found none to make.
            if trail.refusal.is_none() && self.ways_taken().next().is_none() {
                self.no_surface()?;
            }
            self.outage(|answer| answer.why.purpose == Purpose::Anonymous).map_or(Ok(()), Err)?;
            if let Some((_, page)) = self.site().docs_text().find(|(_, page)| teaches_oauth(page)) {
                let path = page.url.path();
                let stop = Stop::stuck(format!(
                    "{path} describes OAuth, but the drive found no metadata of its server."
                ));
                return Err(stop.with_remedy("Publish RFC 8414 metadata, or name the flow in the spec."));
            }
        }
        Ok(Absence::new([shown.unwrap_or(seq)]))
    }

    /// Nothing revokes a key, not even a plain delete of whatever may be one.
    pub fn no_revocation(&self, does: &str) -> Result<Absence, Stop> {
        let operations = self.api_outline().map_or(&[][..], |api| api.spec.operations());
        let makers: Vec<_> = operations.iter().filter(|it| near_misses::may_make_key(it)).collect();
        self.no_operation(does, |it| {
            near_misses::may_revoke(it) || makers.iter().any(|maker| account::deletes_one_of(maker, it))
        })
    }

    /// The spec has no operation that `does` this. One that only `may_do` it keeps that from being proved.
    pub fn no_operation(&self, does: &str, may_do: impl Fn(&Operation) -> bool) -> Result<Absence, Stop> {
        let absence = self.absent_from_spec()?;
        let operations = self.api_outline().map_or(&[][..], |api| api.spec.operations());
        let unsure = |reason: String| Err(Stop::stuck(reason).with_remedy(Stop::NAMING_OPERATIONS));
        if self.sign_of_accounts().is_none() && !operations.iter().any(account::is_guarded) {
            return unsure("The drive could not tell whether the product has accounts or keys.".to_owned());
        }
        if let Some(operation) = operations.iter().find(|it| may_do(it) && !self.saw_missing(it)) {
            return unsure(format!("The drive could not tell whether {} {does}.", operation.label()));
        }
        let summaries: Vec<&str> = operations.iter().map(|operation| operation.summary.as_str()).collect();
        if !is_english(&summaries.join("\n"), None) {
            return unsure(
                "The spec is not in English, so the drive cannot tell what its calls do.".to_owned(),
            );
        }
        Ok(absence)
    }
}
