//! Everything that a trace can say. Graders find evidence by these types, never by a step's name.

mod browser;
mod driver;
mod example;
mod exchange;
mod ledger;
mod look;
mod mcp;
mod outage;
mod payment;
mod probe;
mod program;
mod purpose;
mod run;
mod stop;
mod way_in;
mod work;

use serde::{Deserialize, Serialize};

pub(crate) use self::browser::*;
pub(crate) use self::driver::*;
pub(crate) use self::example::*;
pub(crate) use self::exchange::*;
pub(crate) use self::ledger::*;
pub(crate) use self::look::*;
pub(crate) use self::mcp::*;
pub(crate) use self::payment::*;
pub(crate) use self::probe::*;
pub(crate) use self::program::*;
pub(crate) use self::purpose::*;
pub(crate) use self::run::*;
pub(crate) use self::stop::*;
pub(crate) use self::way_in::*;
pub(crate) use self::work::*;
use super::{Body, Seal, Seq};

/// One line of the trace.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Event {
    pub seq: Seq,
    /// Milliseconds from the start of the drive to the moment of recording.
    pub at_ms: u64,
    /// Which repetition of the journey this belongs to, from 1. 0 for what they all share.
    pub attempt: u32,
    /// A retest took it over from an earlier run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub carried: bool,
    /// For people who read the trace. No verdict depends on it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scenario: Option<String>,
    #[serde(flatten)]
    pub kind: Kind,
}

/// A variant's fields share one JSON object with those of [`Event`], with `event` and with `prev`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(crate) enum Kind {
    // The run
    Start(Box<Start>),
    Http(Box<Exchange>),
    Refused(Refused),
    HeldBack(HeldBack),
    Skipped(Skipped),
    Ledger(LedgerNote),
    /// The event's scenario is over, whether it ran or was skipped.
    Done,
    End(End),
    Seal(Seal),

    // Reading the site
    Look(Box<Look>),
    DocsSample(DocsSample),
    Rendered(Rendered),
    Example(ExampleRun),
    MainResources(MainResources),

    // Getting in and leaving
    WayIn(Box<WayIn>),
    Mail(MailReceived),
    OauthTrail(OauthTrail),
    Claim(Claim),
    Departure(Departure),

    // Work
    ApiBase(ApiBase),
    Capability(Capability),
    Check(Check),
    TaskRun(TaskRun),
    Notification(Notification),
    // MCP and the browser
    McpServer(McpServer),
    Mcp(Box<McpCall>),
    PageTools(PageTools),
    PageCall(Box<PageCall>),
    SocketMessage(SocketMessage),
    Screenshot(Screenshot),
    // Paying and running code
    Payment(Payment),
    Program(Box<ProgramRun>),
    // Drivers and the panel
    ModelTurn(Box<ModelTurn>),
    ToolUse(ToolUse),
    Goal(GoalNote),
    ToolPick(ToolPick),
    ReadingVote(Box<ReadingVote>),
    Opinion(Opinion),
}

impl Kind {
    /// Every body in the event. One that is left out here is neither scrubbed nor stored.
    pub fn bodies_mut(&mut self) -> Vec<&mut Body> {
        match self {
            Self::Http(exchange) => {
                let Exchange { request, response, .. } = exchange.as_mut();
                let answered = response.as_mut().map(|response| &mut response.body);
                [&mut request.body].into_iter().chain(answered).collect()
            }
            Self::Rendered(rendered) => vec![&mut rendered.html],
            Self::Program(run) => vec![&mut run.stdout, &mut run.stderr],
            Self::ModelTurn(turn) => vec![&mut turn.told, &mut turn.said],
            Self::Mcp(call) => vec![&mut call.answer],
            Self::PageTools(page) => vec![&mut page.tools],
            Self::PageCall(call) => vec![&mut call.output],
            Self::SocketMessage(message) => vec![&mut message.body],
            Self::Screenshot(screenshot) => vec![&mut screenshot.png],
            Self::Notification(notification) => vec![&mut notification.body],
            _ => Vec::new(),
        }
    }
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
