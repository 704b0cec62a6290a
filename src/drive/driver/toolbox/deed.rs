//! What a request and a tool call have in common: their place in the ledger, and what the driver is told.

use serde_json::{Value, json};

use super::Toolbox;
use crate::drive::driver::conduct::{Act, Intent};
use crate::drive::driver::library::PAGE_CHARACTERS;
use crate::trace::{Cause, EntryId, Purpose, Seq, Stop, Thing};
use crate::wire::{Call, Effect};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Surface {
    Http,
    Mcp,
}

/// A call that was sent, and what came of it.
#[derive(Clone)]
pub(super) struct Deed {
    pub surface: Surface,
    /// The tool's arguments, with their placeholders.
    pub arguments: Value,
    pub intent: Intent,
    pub noun: String,
    pub seq: Seq,
    pub worked: bool,
    /// It failed for a reason that says nothing about the product's work.
    pub doubt: Option<Stop>,
    /// Unscrubbed.
    pub body: Value,
    /// What else the driver is told.
    pub details: Value,
    /// The ledger entry and the id of what it made.
    pub made: Option<(EntryId, Option<Value>)>,
}

/// On whose account a call is sent.
#[derive(Clone, Copy)]
pub(super) struct Errand<'e> {
    pub label: &'e str,
    /// Set when the harness checks a claim. The driver's own calls are no evidence.
    pub check: Option<Check<'e>>,
}

#[derive(Clone, Copy)]
pub(super) struct Check<'c> {
    /// The user's task that the call works on.
    pub task: Option<&'c str>,
    /// The create that a read is to read back.
    pub after: Option<&'c Deed>,
}

impl Deed {
    pub fn only_reads(&self) -> bool {
        self.intent == Intent::Read
    }

    /// Unique within the drive, and long enough to be told from any other value when a scenario is saved.
    fn call_id(&self) -> String {
        format!("call-{:05}", self.seq)
    }

    pub fn id(&self) -> Option<&Value> {
        self.made.as_ref()?.1.as_ref()
    }
}

impl Toolbox {
    pub(super) async fn explore(&mut self, surface: Surface, arguments: &Value) -> Result<Value, Stop> {
        let label = self.label.clone();
        let deed = self.perform(surface, arguments, Errand { label: &label, check: None }).await?;
        let mut result = json!({"call": deed.call_id(), "worked": deed.worked});
        if let (Some(result), Some(details)) = (result.as_object_mut(), deed.details.as_object()) {
            result.extend(details.clone());
            result.extend(deed.id().map(|id| ("id".to_owned(), id.clone())));
        }
        result["body"] = self.cut(&deed.body);
        self.deeds.push(deed);
        Ok(result)
    }

    pub(super) async fn perform(
        &mut self,
        surface: Surface,
        arguments: &Value,
        errand: Errand<'_>,
    ) -> Result<Deed, Stop> {
        match surface {
            Surface::Http => self.send_request(arguments, errand).await,
            Surface::Mcp => self.call_tool(arguments, errand).await,
        }
    }

    /// The call that the driver cites under `role`.
    pub(super) fn cited(&self, arguments: &Value, role: &str) -> Result<Option<Deed>, Stop> {
        let Some(id) = arguments[role].as_str().filter(|id| !id.is_empty()) else { return Ok(None) };
        let deed = self.deeds.iter().find(|deed| deed.call_id() == id);
        match deed {
            Some(deed) if deed.worked => Ok(Some(deed.clone())),
            Some(_) => Err(Stop::stuck(format!("The call given as `{role}` did not work."))),
            None => Err(Stop::stuck(format!("`{role}` must be the `call` id of an earlier result."))),
        }
    }

    /// Gives a call of the work its purpose and effect, or records why it is held back.
    pub(super) fn account_for(
        &self,
        call: Call,
        act: &Act,
        intent: Intent,
        errand: Errand<'_>,
    ) -> Result<Call, Stop> {
        let gate = &self.session.gate;
        let subject = match intent {
            Intent::Read => None,
            _ => self
                .with_own(errand.label, |own| act.judge(intent, own))
                .map_err(|why| self.hold_back(&call, &why))?,
        };
        let mut call = match (intent, subject) {
            (Intent::Create, _) => {
                let entry = gate.intend(Thing::Object, &act.noun).map_err(|stop| gate.refuse(&call, stop))?;
                call.effect(Effect::Make(entry))
            }
            (Intent::Update, Some(entry)) => call.effect(Effect::Change(entry)),
            (Intent::Delete, Some(entry)) => call.effect(Effect::Remove(entry)),
            _ => call,
        };
        if let Some(Check { task, after }) = errand.check {
            call.why.capability = task.map(String::from);
            call = match after.and_then(|create| Some((create.seq, create.made.as_ref()?.0))) {
                Some((create, entry)) => call.purpose(Purpose::ReadBack).object(entry).control(create),
                None => call.purpose(if intent == Intent::Create { Purpose::Create } else { Purpose::Read }),
            };
        }
        Ok(call)
    }

    pub(super) fn hold_back(&self, call: &Call, why: &str) -> Stop {
        let what =
            call.why.operation.clone().unwrap_or_else(|| format!("{} {}", call.method, call.url.path()));
        self.session.gate.refuse(call, Stop::new(Cause::Unsafe, format!("Refused: {what} {why}.")))
    }

    /// Tells the ledger how a create or a delete went. After a 5xx or silence, nobody knows.
    pub(super) fn settle(&self, call: &Call, deed: &Deed) -> Result<(), Stop> {
        let (ledger, Some(entry)) = (self.session.gate.ledger(), call.why.object) else { return Ok(()) };
        match (deed.intent, deed.worked) {
            (Intent::Create, false) if deed.doubt.is_none() => ledger.not_made(entry),
            (Intent::Delete, true) => ledger.removed(entry),
            _ => Ok(()),
        }
    }

    /// Scrubbed before it is cut, since half a secret would slip through.
    pub(super) fn cut(&self, body: &Value) -> Value {
        let body = self.session.gate.secrets().scrubbed(body.clone());
        let text = crate::formats::data::plain_text(&body);
        if text.chars().count() <= PAGE_CHARACTERS {
            return body;
        }
        let start: String = text.chars().take(PAGE_CHARACTERS).collect();
        format!("{start}\n[Cut here. Narrow it down with a filter or a smaller limit.]").into()
    }
}
