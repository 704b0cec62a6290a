//! Getting in with a driver at the wheel: its requests, its mail, and the proof of its credential.

use std::time::Duration;

use serde_json::{Value, json};
use url::Url;

use super::Toolbox;
use super::sent::Surface;
use crate::drive::act::account::note_unsent;
use crate::drive::auth::DrivenEntry;
use crate::drive::auth::pages::has_sign_up_form;
use crate::drive::driver::conduct::{Act, Intent};
use crate::formats::page::Page;
use crate::lexicon::call_names;
use crate::trace::{Consent, Exchange, KeyKind, Placeholder, Purpose, Seq, Stop};
use crate::wire::{Call, Credential, Fields, Placement, Reach};

pub(super) fn purpose_of(intent: Intent) -> Purpose {
    match intent {
        Intent::SignUp => Purpose::SignUp,
        Intent::Confirm => Purpose::Confirm,
        Intent::MakeKey => Purpose::MakeKey { key: KeyKind::Full },
        _ => Purpose::SignIn,
    }
}

impl Toolbox {
    pub(super) fn entering(&mut self) -> Result<&mut DrivenEntry, Stop> {
        self.entering
            .as_mut()
            .ok_or_else(|| Stop::stuck("Getting in is no open goal, so accounts and keys are left alone."))
    }

    /// The browser's session, while the driver is getting in.
    pub(super) fn web_session(&self) -> Option<Credential> {
        Some(self.entering.as_ref()?.session()?.0)
    }

    /// A driver may come upon a sign-up form that discovery missed, and the terms that it names bind the drive too.
    pub(super) async fn read_terms_of_form(&self, answer: &Exchange) {
        if self.entering.is_some() && has_sign_up_form(&answer.text()) {
            let page = Page::from_html(&answer.text(), &answer.request.url);
            Box::pin(self.session.read_terms_named_on(&page, answer.seq)).await;
        }
    }

    pub(super) async fn read_page(&mut self, arguments: &Value) -> Result<Value, Stop> {
        let (document, result) = self.library.read(arguments).await?;
        if let Some(answer) = document.exchange() {
            self.read_terms_of_form(answer).await;
        }
        Ok(result)
    }

    pub(super) async fn enter_by_request(
        &mut self,
        written: Call,
        act: &Act,
        intent: Intent,
        address: &str,
    ) -> Result<Exchange, Stop> {
        let (session, purpose) = (self.session.clone(), purpose_of(intent));
        let gate = &session.gate;
        let mut call = match self.mailed.get(address) {
            Some(link) if written.method.is_safe() => {
                Call::get(link.clone(), Purpose::Explore).reach(Reach::Linked)
            }
            _ => {
                self.with_own(&self.label, |own| act.judge(intent, own))
                    .map_err(|why| self.hold_back(&written, &why))?;
                // Such a call could as well be work, so it needs that consent too.
                if !call_names::is_about_entry(&format!("{} {}", written.url.path(), act.names.join(" "))) {
                    gate.require(Consent::Write).map_err(|stop| gate.refuse(&written, stop))?;
                }
                gate.fill_in(&self.vault, &written, Fields::Any)?
            }
        };
        let mut owner = self.carried(&written);
        if owner.is_none() && intent == Intent::MakeKey {
            owner = self.web_session();
            call = call.credential(&owner);
        }
        let effect = async { self.entering()?.effect_of(&session, &purpose).await };
        let effect = effect.await.map_err(|stop| gate.refuse(&written, stop))?;
        let call = call.effect(effect).purpose(purpose.clone());
        let answer = gate.send(call.clone()).await.inspect_err(|_| note_unsent(gate, effect))?;
        self.entering()?.note_answer(&session, &purpose, &answer, owner)?;
        if intent == Intent::SignIn && answer.worked() {
            self.entering()?.keep_sign_in(&call);
        }
        Ok(answer)
    }

    pub(super) async fn read_inbox(&mut self, arguments: &Value) -> Result<Value, Stop> {
        let address = self.entering()?.persona.email.clone();
        let patience =
            arguments["wait_seconds"].as_u64().map_or(self.session.mail_patience(), Duration::from_secs);
        let (_, mail) = self.session.await_mail(&address, patience, |_| true).await?;
        for link in &mail.links {
            self.mailed.insert(self.session.gate.secrets().scrub(link.as_str()), link.clone());
            self.entrust(link.as_str(), None);
        }
        self.entrust(&mail.codes.join(" "), None);
        let text = self.cut(&mail.text_without_links().into());
        Ok(json!({"subject": mail.subject, "text": text, "links": mail.links, "codes": mail.codes}))
    }

    /// The credential that a call carries as a placeholder, in a header or in its query.
    pub(super) fn carried(&self, written: &Call) -> Option<Credential> {
        let in_headers = written.headers.iter().filter_map(|(name, value)| {
            let (prefix, placeholder) = Placeholder::split_off(value.to_str().ok()?);
            let placement = match prefix.strip_prefix("Basic ").and_then(|rest| rest.strip_suffix(':')) {
                Some(user) => Placement::Basic { user: user.to_owned() },
                None => Placement::Header { name: name.to_string(), prefix: prefix.to_owned() },
            };
            Some((placeholder.to_owned(), placement))
        });
        let in_query = written
            .url
            .query_pairs()
            .map(|(name, value)| (value.into_owned(), Placement::Query { name: name.into_owned() }));
        let (placeholder, placement) =
            in_headers.chain(in_query).find(|(value, _)| Placeholder::is_in(value))?;
        let secret = self.session.gate.reveal(&self.vault, &placeholder, &written.url).ok()?;
        Some(Credential::new("driver", secret, placement, &written.url))
    }

    /// Sends the claimed read without the credential and with it. Gives what that showed, with the calls.
    pub(super) async fn check_entry(&mut self, arguments: &Value) -> Result<(String, Vec<Seq>), Stop> {
        let session = self.session.clone();
        let evidence = match self
            .cited(arguments, "read")?
            .filter(|read| read.surface == Surface::Http && read.only_reads())
        {
            Some(read) => {
                let written = self.written_call(&read.arguments)?;
                let credential = self
                    .carried(&written)
                    .ok_or_else(|| Stop::stuck("The read carried no credential's placeholder."))?;
                self.entering()?.prove_on(&session, &without_secrets(written), credential).await?
            }
            None if arguments["secret"].is_null() && self.web_session().is_some() => {
                self.entering()?.session().map(|(_, evidence)| evidence).unwrap_or_default()
            }
            None => {
                let placeholder = arguments["secret"].as_str().filter(|secret| Placeholder::is_in(secret));
                let placeholder = placeholder
                    .ok_or_else(|| Stop::stuck("Give `read`: a read that worked with the credential."))?;
                let secret = session.gate.reveal(&self.vault, placeholder, session.target())?;
                self.entering()?.prove(&session, &secret).await?
            }
        };
        self.tidy().await;
        Ok(("A read was refused without the credential, and worked with it.".to_owned(), evidence))
    }
}

fn without_secrets(mut call: Call) -> Call {
    let holds_secret = |value: &http::HeaderValue| value.to_str().is_ok_and(Placeholder::is_in);
    let plain = call.headers.iter().filter(|(_, value)| !holds_secret(value));
    call.headers = plain.map(|(name, value)| (name.clone(), value.clone())).collect();
    let written: Url = call.url.clone();
    call.url.set_query(None);
    for (name, value) in written.query_pairs().filter(|(_, value)| !Placeholder::is_in(value)) {
        call.url.query_pairs_mut().append_pair(&name, &value);
    }
    call
}
