//! Calls each reading tool once, and reads what the account holds before and after each.

use serde_json::Value;

use crate::drive::Session;
use crate::drive::mcp::Connection;
use crate::formats::mcp::naming::Action;
use crate::formats::mcp::resources::subject_of;
use crate::formats::mcp::tool::Tool;
use crate::lexicon::housekeeping;
use crate::trace::{Purpose, Stop};

const MOST_READS: usize = 30;
/// The most tools of one kind through which the account is watched.
const MOST_WITNESSES: usize = 4;

type Read<'t> = (&'t Tool, Value);

pub(crate) async fn call_reads(session: &Session) -> Result<(), Stop> {
    let connection = Connection::of(session).await?;
    let arguments = super::planner::own_arguments(session);
    let callable =
        connection.tools.iter().filter(|tool| connection.reading(session, tool, Purpose::Read).is_some());
    let reads: Vec<Read> =
        callable.filter_map(|tool| Some((tool, arguments.for_read(tool)?))).take(MOST_READS).collect();

    let is_list = |(tool, _): &&Read| {
        tool.naming().is(&[Action::List]) && !housekeeping::is_ever_changing(&subject_of(tool))
    };
    let is_own_get = |(tool, input): &&Read| tool.naming().is(&[Action::Get]) && arguments.name_own(input);
    let lists: Vec<_> = reads.iter().filter(is_list).take(MOST_WITNESSES).collect();
    let gets: Vec<_> = reads.iter().filter(is_own_get).take(MOST_WITNESSES).collect();
    let others: Vec<_> = reads.iter().filter(|read| !lists.contains(read) && !gets.contains(read)).collect();

    // A get is watched through the lists alone: as a witness, it would hide its own marks as noise.
    let watch = Watch { session, connection: &connection };
    watch.over(&lists, &[lists.clone(), gets.clone()].concat()).await?;
    watch.over(&[lists, gets].concat(), &others).await
}

struct Watch<'w> {
    session: &'w Session,
    connection: &'w Connection,
}

impl Watch<'_> {
    /// Reading twice with nothing in between shows what changes by itself.
    async fn over(&self, witnesses: &[&Read<'_>], reads: &[&Read<'_>]) -> Result<(), Stop> {
        let is_watched = reads.iter().any(|(tool, _)| tool.claims_read_only());
        let witnesses = if is_watched { witnesses } else { &[] };
        self.call_all(witnesses, Purpose::McpState).await?;
        self.call_all(witnesses, Purpose::McpState).await?;
        // With nothing to watch, a tool that has worked has no more to show.
        let is_news = |read: &&&Read| !witnesses.is_empty() || self.connection.control_for(read.0).is_none();
        for read in reads.iter().filter(is_news) {
            self.call_all(&[read], Purpose::Read).await?;
            self.call_all(witnesses, Purpose::McpState).await?;
        }
        Ok(())
    }

    async fn call_all(&self, reads: &[&Read<'_>], purpose: Purpose) -> Result<(), Stop> {
        for (tool, arguments) in reads {
            if let Some(call) = self.connection.reading(self.session, tool, purpose.clone()) {
                self.connection.call(self.session, call, tool, arguments).await?;
            }
        }
        Ok(())
    }
}
