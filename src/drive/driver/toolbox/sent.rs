//! What a request and a tool call have in common: their place in the ledger, and what the driver is told.

use serde_json::{Value, json};

use super::Toolbox;
use crate::drive::act::{Answer, Source};
use crate::drive::api::Planner;
use crate::drive::driver::conduct::{Act, Intent};
use crate::drive::driver::library::PAGE_CHARACTERS;
use crate::formats::record::Record;
use crate::formats::text::words::Words;
use crate::trace::{Cause, EntryId, Purpose, Seq, Stop};
use crate::wire::Call;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Surface {
    Http,
    Mcp,
}

/// The ledger entry and the id of what a call made.
pub(super) type Made = (EntryId, Option<Value>);

/// A call that was sent, and what came of it.
#[derive(Clone)]
pub(super) struct SentCall {
    pub surface: Surface,
    /// The tool's arguments, with their placeholders.
    pub arguments: Value,
    pub intent: Intent,
    pub noun: String,
    pub seq: Seq,
    pub worked: bool,
    /// Unscrubbed.
    pub body: Value,
    /// What else the driver is told.
    pub details: Value,
    pub made: Option<Made>,
}

/// On whose account a call is sent.
#[derive(Clone, Copy)]
pub(super) struct CallContext<'e> {
    pub label: &'e str,
    /// Set when the harness checks a claim. The driver's own calls are no evidence.
    pub check: Option<Check<'e>>,
}

#[derive(Clone, Copy)]
pub(super) struct Check<'c> {
    /// The user's task that the call works on.
    pub task: Option<&'c str>,
    /// The create that a read is to read back.
    pub after: Option<&'c SentCall>,
}

impl SentCall {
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
        let sent = self.perform(surface, arguments, CallContext { label: &label, check: None }).await?;
        let mut result = json!({"call": sent.call_id(), "worked": sent.worked});
        if let (Some(result), Some(details)) = (result.as_object_mut(), sent.details.as_object()) {
            result.extend(details.clone());
            result.extend(sent.id().map(|id| ("id".to_owned(), id.clone())));
        }
        result["body"] = self.cut(&sent.body);
        self.sent_calls.push(sent);
        Ok(result)
    }

    pub(super) async fn perform(
        &mut self,
        surface: Surface,
        arguments: &Value,
        context: CallContext<'_>,
    ) -> Result<SentCall, Stop> {
        match surface {
            Surface::Http => self.send_request(arguments, context).await,
            Surface::Mcp => self.call_tool(arguments, context).await,
        }
    }

    /// The call that the driver cites under `role`.
    pub(super) fn cited(&self, arguments: &Value, role: &str) -> Result<Option<SentCall>, Stop> {
        let Some(id) = arguments[role].as_str().filter(|id| !id.is_empty()) else { return Ok(None) };
        let sent = self.sent_calls.iter().find(|sent| sent.call_id() == id);
        match sent {
            Some(sent) if sent.worked => Ok(Some(sent.clone())),
            Some(_) => Err(Stop::stuck(format!("The call given as `{role}` did not work."))),
            None => Err(Stop::stuck(format!("`{role}` must be the `call` id of an earlier result."))),
        }
    }

    /// Takes a call of the work to the executor, or records why it is held back. Also gives what it made.
    pub(super) async fn carry_out(
        &self,
        planner: &Planner<'_>,
        mut call: Call,
        act: &Act,
        intent: Intent,
        context: CallContext<'_>,
    ) -> Result<(Answer, Option<Made>), Stop> {
        let (gate, executor) = (&self.session.gate, planner.executor());
        if intent != Intent::Read {
            self.with_own(context.label, |own| act.judge(intent, own))
                .map_err(|why| self.hold_back(&call, &why))?;
            // A task in plain words names the kinds of thing that may be made on a person's account.
            if intent == Intent::Create
                && !self.with_own(context.label, |own| Words::of(&own.asked).has(&act.noun))
            {
                let operation = planner.operation_of(&call).map(|operation| planner.name_of(&operation));
                let name = operation.unwrap_or_else(|| format!("{} {}", call.method, call.url.path()));
                planner.judge().write(&[&name], None).map_err(|stop| gate.refuse(&call, stop))?;
            }
        }
        if let Some(Check { task, after }) = context.check {
            call.why.capability = task.map(String::from);
            call = match after.and_then(|create| Some((create.seq, create.made.as_ref()?.0))) {
                Some((create, entry)) => call.purpose(Purpose::ReadBack).object(entry).control(create),
                None => call.purpose(if intent == Intent::Create { Purpose::Create } else { Purpose::Read }),
            };
        }
        match intent {
            Intent::Create => {
                let order = planner.written_order(&call, Source::Written);
                let creation =
                    executor.create(&order, call.clone()).await.map_err(|stop| gate.refuse(&call, stop))?;
                let said = Record::in_answer(&creation.answer.data, &order.noun).id();
                let id = creation.proof.as_ref().and_then(|proof| proof.values.last()).or(said).cloned();
                let made = (creation.answer.worked && !creation.is_replay).then_some((creation.entry, id));
                Ok((creation.answer, made))
            }
            Intent::Update | Intent::Delete => {
                Ok((executor.write(call, intent == Intent::Delete).await?, None))
            }
            _ => {
                let answer = executor.send(call.clone()).await?;
                executor.observe(&call, &answer)?;
                Ok((answer, None))
            }
        }
    }

    pub(super) fn hold_back(&self, call: &Call, why: &str) -> Stop {
        let what =
            call.why.operation.clone().unwrap_or_else(|| format!("{} {}", call.method, call.url.path()));
        self.session.gate.refuse(call, Stop::new(Cause::Unsafe, format!("Refused: {what} {why}.")))
    }

    /// Scrubbed before it is cut, since half a secret would slip through.
    pub(super) fn cut(&self, body: &Value) -> Value {
        let body = self.session.gate.secrets().scrubbed(body.clone());
        let text = crate::formats::text::data::plain_text(&body);
        if text.chars().count() <= PAGE_CHARACTERS {
            return body;
        }
        let start: String = text.chars().take(PAGE_CHARACTERS).collect();
        format!("{start}\n[Cut here. Narrow it down with a filter or a smaller limit.]").into()
    }
}
