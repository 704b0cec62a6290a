//! The core work over MCP: make one of each kind of thing, read it back, change it, and read it again.

use std::cell::Cell;

use serde_json::Value;

use super::arguments::Arguments;
use super::connection::Connection;
use super::made::Made;
use crate::drive::Session;
use crate::drive::api::{PLUMBING, danger_by_words, list_capability};
use crate::formats::data::walk;
use crate::formats::mcp::naming::Action;
use crate::formats::mcp::resources::{Resource, resources};
use crate::formats::mcp::result::written_texts;
use crate::formats::mcp::tool::Tool;
use crate::formats::pattern::pattern;
use crate::formats::schema::{Field, Meaning};
use crate::formats::words::Words;
use crate::trace::{Capability, CapabilitySource, Consent, McpCall, Purpose, Stop, Thing};
use crate::wire::{Effect, random};

const MOST_CORE: usize = 5;
/// How often a core capability is done, to see whether it works every time.
const RUNS: usize = 3;
/// Beyond the core, since its things may live inside others.
const MOST_MADE: usize = 8;

pub(crate) async fn do_work(session: &Session) -> Result<(), Stop> {
    let connection = Connection::of(session).await?;
    let all = resources(&connection.tools);
    let has_no_other_core = session.known.api.capabilities().is_empty();
    let core = if has_no_other_core { capabilities(&all) } else { Vec::new() };
    for Capability { name, source, writes } in &core {
        list_capability(session, name, *source, *writes);
    }
    let work = Work { session, connection: &connection };
    for tool in
        connection.tools.iter().filter(|tool| core.iter().any(|it| !it.writes && it.name == tool.name()))
    {
        work.repeat_read(tool).await?;
    }

    let mut waiting: Vec<_> = all.iter().filter(|resource| may_make(resource)).collect();
    if !waiting.is_empty() {
        session.gate.require(Consent::Write)?;
    }
    for _ in 0..MOST_MADE {
        // A thing waits until the things that it refers to exist.
        let is_ready = |resource: &&Resource| resource.maker().and_then(|tool| work.writing(tool)).is_some();
        let Some(resource) = waiting.iter().position(is_ready).map(|at| waiting.remove(at)) else { break };
        let is_core = core.iter().any(|capability| capability.name == resource.subject);
        // More than one is made only where all can be deleted again.
        for _ in 0..if is_core && resource.tool(Action::Delete).is_some() { RUNS } else { 1 } {
            if !work.exercise(resource).await? {
                break;
            }
        }
    }
    Ok(())
}

pub(crate) fn is_plumbing(resource: &Resource) -> bool {
    Words::of(&resource.subject).has_any(PLUMBING)
}

/// Whether using `tool` on `resource` could cost money or reach people.
pub(crate) fn is_risky(resource: &Resource, tool: &Tool) -> bool {
    let reaches_out = pattern!(r"\b(sends?|notif(y|ies)|e-?mails? (it|the|a|an)|publishes)\b");
    danger_by_words(&resource.subject, tool.description()).is_some()
        || reaches_out.is_match(tool.description())
}

fn may_make(resource: &Resource) -> bool {
    resource.maker().is_some_and(|tool| !is_risky(resource, tool)) && !is_plumbing(resource)
}

/// What the server makes. If it makes nothing: its other deeds, and then its reads.
fn capabilities(all: &[Resource]) -> Vec<Capability> {
    let capability =
        |name: &str, writes| Capability { name: name.to_owned(), source: CapabilitySource::Mcp, writes };
    let has_work = all.iter().any(|resource| !is_plumbing(resource));
    let core = || all.iter().filter(move |resource| !has_work || !is_plumbing(resource));
    let mut listed: Vec<_> =
        core().filter(|it| it.maker().is_some()).map(|it| capability(&it.subject, true)).collect();
    if listed.is_empty() {
        let tools = core().flat_map(|resource| &resource.tools);
        listed = tools
            .map(|tool| capability(tool.name(), !tool.claims_read_only() && !tool.is_named_a_read()))
            .collect();
        listed.sort_by_key(|capability| !capability.writes);
    }
    listed.truncate(MOST_CORE);
    listed
}

struct Work<'w> {
    session: &'w Session,
    connection: &'w Connection,
}

impl Work<'_> {
    async fn repeat_read(&self, tool: &Tool) -> Result<(), Stop> {
        let call = self
            .connection
            .reading(self.session, tool, Purpose::Read)
            .map(|call| call.capability(tool.name()));
        let Some((call, arguments)) = call.zip(self.arguments(&[]).for_read(tool)) else { return Ok(()) };
        for _ in 0..RUNS {
            self.connection.call(self.session, call.clone(), tool, &arguments).await?;
        }
        Ok(())
    }

    /// Says whether another may be made: not after one that cannot be deleted again.
    async fn exercise(&self, resource: &Resource<'_>) -> Result<bool, Stop> {
        let Some(mut made) = self.create(resource).await? else { return Ok(true) };
        let sent = made.fields.clone();
        let is_ours = self.read_back(resource, &mut made, &sent).await?;
        // Nothing is changed or deleted under an id that may have been misread.
        if !is_ours {
            self.session.gate.ledger().made(made.entry, Vec::new(), None)?;
            return Ok(false);
        }
        let own = [made.clone()];
        let delete = resource
            .tool(Action::Delete)
            .and_then(|tool| Some((tool, self.arguments(&own).for_own(tool, &made)?)));
        let removal = delete.map(|(tool, arguments)| self.connection.removal(tool, arguments));
        let is_removable = removal.is_some();
        self.session.gate.ledger().made(made.entry, made.ids(), removal)?;
        self.connection.made.borrow_mut().push(made.clone());
        self.update(resource, made).await?;
        Ok(is_removable)
    }

    async fn create(&self, resource: &Resource<'_>) -> Result<Option<Made>, Stop> {
        let Some((tool, arguments)) = resource.maker().and_then(|tool| Some((tool, self.writing(tool)?)))
        else {
            return Ok(None);
        };
        let entry = self.session.gate.intend(Thing::Object, &resource.subject)?;
        let call = self
            .connection
            .client
            .call(Purpose::Create)
            .effect(Effect::Make(entry))
            .capability(&resource.subject);
        let created = self.connection.call(self.session, call, tool, &arguments).await?;
        if !created.worked() && created.inconclusive().is_none() {
            self.session.gate.ledger().not_made(entry)?;
        }
        Ok(Made::by(&created, entry, resource))
    }

    /// Tries each way to read until one shows what was sent. Says whether the id is known to be the thing's own.
    async fn read_back(&self, resource: &Resource<'_>, made: &mut Made, sent: &Value) -> Result<bool, Stop> {
        // The list goes first: a get that marks what it reads must do so later, while it is being watched.
        for action in [Action::List, Action::Get, Action::Search] {
            let Some(tool) = resource.tool(action) else { continue };
            let Some(read) = self.read(tool, made, sent).await? else { continue };
            if !read.shows(sent, &made.id) {
                continue;
            }
            made.proven |=
                action == Action::Get && walk(read.arguments()).any(|(_, value)| made.is_named_by(value));
            read.tool_result().inspect(|result| made.adopt(&result.data()));
            if made.proven {
                break;
            }
        }
        Ok(made.proven)
    }

    async fn read(&self, tool: &Tool, made: &Made, sent: &Value) -> Result<Option<McpCall>, Stop> {
        let mut known = self.connection.made.borrow().clone();
        known.push(made.clone());
        // Part of a text only, so that an echo of the query is not taken for the thing.
        let query = written_texts(sent)
            .next()
            .map(|text| text.chars().take(text.chars().count() - 1).collect::<String>());
        let is_query = |field: &Field| {
            Words::of(field.name).is_any(&["query", "q", "search", "term", "keyword", "text"])
        };
        let choose = |field: &Field| {
            query.clone().filter(|_| tool.naming().is(&[Action::Search]) && is_query(field)).map(Value::from)
        };
        let arguments = self.arguments(&known).build(tool, &choose);
        let (Some(arguments), Some(call)) =
            (arguments, self.connection.reading(self.session, tool, Purpose::ReadBack))
        else {
            return Ok(None);
        };
        let call = call.object(made.entry).capability(&made.subject);
        self.connection.call(self.session, call, tool, &arguments).await.map(Some)
    }

    async fn update(&self, resource: &Resource<'_>, mut made: Made) -> Result<(), Stop> {
        let Some(tool) = resource.tool(Action::Update) else { return Ok(()) };
        let Some(arguments) = self.writing(tool).filter(|arguments| made.is_named_in(arguments)) else {
            return Ok(());
        };
        let call = self
            .connection
            .client
            .call(Purpose::Update)
            .effect(Effect::Change(made.entry))
            .capability(&made.subject);
        if self.connection.call(self.session, call, tool, &arguments).await?.worked() {
            self.read_back(resource, &mut made, &arguments).await?;
        }
        Ok(())
    }

    /// Arguments with text of our own in them, by which to know the thing again.
    fn writing(&self, tool: &Tool) -> Option<Value> {
        let made = self.connection.made.borrow();
        let has_text = Cell::new(false);
        let choose = |field: &Field| {
            let is_text = matches!(field.meaning(), Some(Meaning::Name | Meaning::Prose));
            let is_address = made.iter().any(|made| made.value_for(tool, field).is_some());
            let text = Value::from(format!("roadtest{}", random::hex::<4>()));
            let is_wanted =
                is_text && !is_address && (field.required || !has_text.get()) && field.shape.accepts(&text);
            has_text.set(has_text.get() || is_wanted);
            is_wanted.then_some(text)
        };
        self.arguments(&made).build(tool, &choose)
    }

    fn arguments<'a>(&'a self, made: &'a [Made]) -> Arguments<'a> {
        Arguments::new(self.session).with(made)
    }
}
