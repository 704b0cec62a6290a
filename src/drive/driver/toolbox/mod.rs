//! The tools that a driver has. Each result is scrubbed, and each use is recorded.

mod browse;
mod claim;
mod entry;
mod leave;
mod masked_ids;
mod request;
mod sent;
mod showing;
mod tool_call;

use std::collections::HashMap;

use serde_json::{Value, json};
use url::Url;

use self::browse::Window;
use self::masked_ids::MaskedIds;
use self::sent::{SentCall, Surface};
use super::conduct::Own;
use super::goals::{self, Goal, GoalKind, Stage};
use super::library::Library;
use super::saving::{Journal, Used};
use crate::drive::api;
use crate::drive::auth::DrivenEntry;
use crate::drive::catalog::{self, TOOLS};
use crate::drive::mcp::Server;
use crate::drive::persona::Persona;
use crate::drive::{Session, surface};
use crate::formats::text::prose::shorten;
use crate::trace::{GoalNote, GoalState, Kind, Seq, Stop, Thing, ToolUse};
use crate::wire::{Vault, random};

const USUAL_GOALS: usize = 20;

pub(in crate::drive) struct Toolbox {
    /// Its events are held for one use of a tool at a time, whichever steps the uses belong to.
    session: Session,
    driver: String,
    stage: Stage,
    /// Those still open.
    goals: Vec<Goal>,
    /// The kinds of thing for which a claim was upheld.
    done: Vec<String>,
    /// Goes into the names of what the driver makes, and is swapped when that is repeated.
    label: String,
    library: Library,
    vault: Vault,
    sent_calls: Vec<SentCall>,
    /// Set while the driver is outside and may try to get in.
    entering: Option<DrivenEntry>,
    persona: Option<Persona>,
    /// One-time links, by the form in which the driver saw them.
    mailed: HashMap<String, Url>,
    masked_ids: MaskedIds,
    window: Option<Window>,
    journal: Journal,
}

impl Toolbox {
    pub(super) async fn open(session: &Session, driver: &str, stage: Stage) -> Self {
        let entering = if stage == Stage::Work { None } else { DrivenEntry::start(session).await };
        let mut goals: Vec<_> = entering.iter().map(|_| goals::get_in()).collect();
        if stage != Stage::GetIn {
            goals.extend(goals::work(session));
        }
        session.gate.recorder().release();
        let session = Session { gate: session.gate.held_apart(), ..session.clone() };
        let mut toolbox = Self {
            driver: driver.to_owned(),
            stage,
            goals,
            done: Vec::new(),
            label: fresh_label(),
            library: Library::new(&session),
            vault: Vault::default(),
            sent_calls: Vec::new(),
            persona: entering
                .as_ref()
                .map(|entering| entering.persona.clone())
                .or(session.known.slot::<Persona>().get()),
            entering,
            mailed: HashMap::new(),
            masked_ids: MaskedIds::default(),
            window: None,
            journal: Journal::default(),
            session,
        };
        if let Some(password) = toolbox.persona.as_ref().map(|persona| persona.password.clone()) {
            toolbox.entrust(&password, None);
        }
        toolbox
            .goals
            .iter()
            .for_each(|goal| toolbox.note(&goal.name, GoalState::Set, &goal.words, Vec::new()));
        toolbox
    }

    /// For the `toolbox` steps of a scenario.
    pub async fn for_replay(session: &Session) -> Self {
        Self::open(session, "saved scenario", Stage::Replay).await
    }

    pub(super) fn session(&self) -> &Session {
        &self.session
    }

    pub(super) fn is_done(&self) -> bool {
        self.goals.is_empty()
    }

    /// Gives the event that records the use, and what the driver is told.
    pub async fn use_tool(&mut self, tool: &str, arguments: &Value) -> (Seq, Result<Value, Stop>) {
        let calls_before = self.sent_calls.len();
        let checked = catalog::find(&TOOLS, tool).and_then(|tool| catalog::checked(tool, arguments));
        let outcome = match &checked {
            Ok(arguments) => Box::pin(self.dispatch(tool, arguments)).await,
            Err(stop) => Err(stop.clone()),
        };
        let outcome = outcome.map(|result| self.shown(result, calls_before));
        let gate = &self.session.gate;
        let outcome = outcome.map_err(|stop| Stop { reason: gate.secrets().scrub(&stop.reason), ..stop });
        let error = outcome.as_ref().err().map(|stop| stop.reason.clone());
        let (driver, arguments) = (self.driver.clone(), checked.unwrap_or_else(|_| arguments.clone()));
        let seq = gate.record(Kind::ToolUse(ToolUse {
            driver,
            tool: shorten(tool),
            arguments: arguments.clone(),
            error,
        }));
        gate.recorder().release_so_far();

        if let Some(result) = outcome.as_ref().ok().filter(|result| result["worked"] != false) {
            let sent = self.sent_calls.get(calls_before);
            let only_reads = tool == "list_goals" || sent.is_some_and(SentCall::only_reads);
            let noun = sent.map(|sent| sent.noun.clone()).unwrap_or_default();
            self.journal.push(Used {
                tool: tool.to_owned(),
                arguments,
                result: result.clone(),
                only_reads,
                noun,
            });
        }
        (seq, outcome)
    }

    /// A result without its secrets, and with other people's records masked in the answer to its call.
    fn shown(&mut self, mut result: Value, call: usize) -> Value {
        let gate = &self.session.gate;
        if let Some(call) = self.sent_calls.get(call)
            && result.get("body").is_some()
        {
            let body = gate.secrets().scrubbed(call.body.clone());
            let masked = gate.recorder().masks().answer(call.seq, &body);
            if masked != body {
                result["masked"] =
                    "Values that are not the drive's own are made up. Ids work as shown.".into();
                self.masked_ids.note(&body, &masked);
                result["body"] = self.cut(&masked);
            }
        }
        gate.secrets().scrubbed(result)
    }

    async fn dispatch(&mut self, tool: &str, arguments: &Value) -> Result<Value, Stop> {
        match tool {
            "list_goals" => self.list_goals(arguments),
            "search_docs" => self.library.search(arguments),
            "read_page" => self.read_page(arguments).await,
            "send_request" => self.explore(Surface::Http, &self.masked_ids.restore(arguments)).await,
            "list_tools" => self.list_tools(arguments).await,
            "call_tool" => self.explore(Surface::Mcp, &self.masked_ids.restore(arguments)).await,
            "use_browser" => self.use_browser(arguments).await,
            "read_inbox" => self.read_inbox(arguments).await,
            "claim_goal" => self.claim(arguments).await,
            "skip_goal" => self.skip_goal(arguments),
            _ => Err(Stop::stuck(format!("{tool} is no step of a scenario."))),
        }
    }

    /// Leaves the open goals, for `stop` if that is why, and gives what worked.
    pub async fn close(&mut self, stop: Option<&Stop>) -> Journal {
        let reason = stop.map_or("The driver finished without it.", |stop| &stop.reason);
        for goal in std::mem::take(&mut self.goals) {
            if goal.kind != GoalKind::AnyThing || self.done.is_empty() {
                self.note(&goal.name, GoalState::Left, reason, Vec::new());
            }
        }
        self.tidy().await;
        std::mem::take(&mut self.journal)
    }

    /// Closes the browser, and hands over an account that was made in vain, so that it is deleted.
    async fn tidy(&mut self) {
        if let Some(window) = self.window.take() {
            window.close(&self.session).await;
        }
        if let Some(entering) = self.entering.take() {
            entering.finish(&self.session).await;
        }
    }

    fn list_goals(&self, arguments: &Value) -> Result<Value, Stop> {
        let goals: Vec<_> =
            self.goals.iter().map(|goal| json!({"name": goal.name, "words": goal.words})).collect();
        let mut result = catalog::paged("goals", &goals, USUAL_GOALS, arguments)?;
        result["product"] = self.session.target().as_str().into();
        result["label"] = self.label.as_str().into();
        let is_in = self.session.known.credential.get().is_some();
        result["progress"] = json!({"has_credential": is_in, "upheld": self.done});
        result["core_work"] = api::core_nouns(&self.session).into();
        if let Some(persona) = &self.persona {
            result["account"] =
                json!({"email": persona.email, "username": persona.username, "password": persona.password});
        }
        Ok(result)
    }

    fn skip_goal(&mut self, arguments: &Value) -> Result<Value, Stop> {
        let goal = self.goal(arguments)?;
        self.goals.retain(|open| open.name != goal.name);
        self.note(
            &goal.name,
            GoalState::Left,
            &shorten(arguments["reason"].as_str().unwrap_or_default()),
            Vec::new(),
        );
        Ok(json!({"outcome": "The goal is left. See list_goals for what remains."}))
    }

    fn goal(&self, arguments: &Value) -> Result<Goal, Stop> {
        let name = arguments["goal"].as_str().unwrap_or_default();
        // The goals of the drive that saved a scenario depended on how far its planner got.
        let replayed = || {
            (self.stage == Stage::Replay && name != goals::GET_IN)
                .then(|| Goal { kind: GoalKind::AnyThing, ..goals::thing(name) })
        };
        self.goals.iter().find(|goal| goal.name == name).cloned().or_else(replayed).ok_or_else(|| {
            Stop::stuck(format!("No open goal is named `{}`. Take `goal` from list_goals.", shorten(name)))
        })
    }

    fn note(&self, goal: &str, state: GoalState, text: &str, evidence: Vec<Seq>) {
        let note = GoalNote {
            driver: self.driver.clone(),
            goal: goal.to_owned(),
            state,
            text: text.to_owned(),
            evidence,
        };
        self.session.gate.record(Kind::Goal(note));
    }

    /// Lets the driver use the secrets in `text` toward their issuer, the target, the API and the MCP server.
    fn entrust(&mut self, text: &str, issuer: Option<&Url>) {
        let (session, spec) = (&self.session, surface::spec_of(&self.session));
        let operations = spec.iter().flat_map(|spec| spec.operations());
        let mut audience: Vec<_> =
            operations.filter_map(|operation| surface::server_for(session, operation).ok()).collect();
        audience.dedup();
        audience.extend(session.known.slot::<Server>().get().map(|server| server.endpoint.url));
        audience.extend(issuer.into_iter().chain([session.target()]).cloned());
        session.gate.entrust(&mut self.vault, text, &audience);
    }

    /// Calls `judge` with what belongs to the drive.
    fn with_own<T>(&self, label: &str, judge: impl FnOnce(&Own<'_>) -> T) -> T {
        let gate = &self.session.gate;
        let account =
            self.persona.iter().flat_map(|persona| [persona.email.clone(), persona.username.clone()]);
        let asked: Vec<_> = self.session.drive.tasks.iter().filter_map(|task| task.goal.as_deref()).collect();
        judge(&Own {
            objects: gate.ledger().existing(Thing::Object).into_iter().map(|entry| entry.note).collect(),
            names: account.chain([label.to_owned()]).collect(),
            asked: asked.join("\n"),
            is_in_scope: &|url| gate.scope().holds(&gate.mapped(url)),
        })
    }
}

impl Drop for Toolbox {
    fn drop(&mut self) {
        self.session.gate.recorder().release();
    }
}

fn fresh_label() -> String {
    format!("roadtest{}", random::hex::<5>())
}
