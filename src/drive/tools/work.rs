//! The core work over MCP, which the planner does with tools as it does with operations.

use crate::drive::Session;
use crate::drive::api::{MAX_CORE, RUNS, list_capability};
use crate::drive::mcp::Arguments;
use crate::drive::mcp::Connection;
use crate::formats::mcp::resources::subject_of;
use crate::formats::mcp::tool::Tool;
use crate::lexicon::housekeeping;
use crate::trace::{CapabilitySource, Purpose, Stop};

pub(crate) async fn do_work(session: &Session) -> Result<(), Stop> {
    let connection = Connection::of(session).await?;
    let planner = super::planner(&connection, session);
    let has_no_other_core = session.known.api().capabilities().is_empty();
    if planner.inventory.ranked().is_empty() {
        return if has_no_other_core { use_tools_as_core(session, &connection).await } else { Ok(()) };
    }
    let stops = planner.work_on_core(has_no_other_core.then_some(CapabilitySource::Mcp)).await;
    if has_no_other_core {
        planner.repeat_core().await;
    }
    for stop in stops {
        session.skip(if has_no_other_core { &["MCP-02", "LIM-04"][..] } else { &["MCP-02"] }, stop);
    }
    Ok(())
}

/// For a server that makes nothing which can be read back: its other writes, and then its reads.
async fn use_tools_as_core(session: &Session, connection: &Connection) -> Result<(), Stop> {
    let is_account = |tool: &&Tool| housekeeping::is_account_noun(&subject_of(tool));
    let has_work = !connection.tools.iter().all(|tool| is_account(&tool));
    let mut tools: Vec<_> = connection.tools.iter().filter(|tool| !has_work || !is_account(tool)).collect();
    let writes = |tool: &Tool| !tool.claims_read_only() && !tool.is_named_a_read();
    tools.sort_by_key(|tool| !writes(tool));
    for tool in tools.into_iter().take(MAX_CORE) {
        list_capability(session, tool.name(), CapabilitySource::Mcp, writes(tool));
        let call = if writes(tool) { None } else { connection.reading(session, tool, Purpose::Read) };
        let Some((call, arguments)) = call.zip(Arguments::new(session).for_read(tool)) else { continue };
        for _ in 0..RUNS {
            connection.call(session, call.clone().capability(tool.name()), tool, &arguments).await?;
        }
    }
    Ok(())
}
