//! How far each piece of core work got over MCP.

use serde_json::Value;

use super::Mcp;
use crate::formats::mcp::naming::{Action, Naming};
use crate::formats::mcp::resources::is_about;
use crate::formats::record::Record;
use crate::formats::text::prose::shorten;
use crate::lexicon::signs;
use crate::trace::{McpCall, Purpose, Seq, Stop};

pub(crate) enum Outcome {
    /// Made and read back, or for a read, answered.
    Done(Vec<Seq>),
    /// The server kept it from being done, as this call and sentence show.
    Failed(Seq, String),
    /// It was tried, and came to nothing for a reason that may be the drive's own.
    Stopped(Seq, Stop),
}

impl Mcp<'_> {
    /// Each try at `capability`, which is a noun such as `note`, or a tool's name.
    pub fn work(&self, capability: &str) -> Vec<Outcome> {
        let is_for_it =
            |call: &&&McpCall| call.why.capability.as_ref().is_some_and(|own| is_about(own, capability));
        let tries = self.calls.iter().filter(is_for_it).filter_map(|call| match call.why.purpose {
            Purpose::Create => Some(self.follow(call, capability)),
            Purpose::Read if signs::is_about_the_server(call.label()) => None,
            Purpose::Read if call.worked() => Some(Outcome::Done(vec![call.seq])),
            Purpose::Read => Some(self.refused(call)),
            _ => None,
        });
        tries.collect()
    }

    fn follow(&self, create: &McpCall, noun: &str) -> Outcome {
        let data = match create.tool_result() {
            Some(result) if create.worked() => result.data(),
            _ => return self.refused(create),
        };
        let id = Record::in_answer(&data, noun).id().unwrap_or(&Value::Null);
        let about_it =
            self.calls.iter().filter(|call| call.why.object == create.why.object && call.seq > create.seq);
        let reads: Vec<_> = about_it.take_while(|call| call.why.purpose == Purpose::ReadBack).collect();
        if let Some(read) = reads.iter().find(|read| read.shows(create.arguments(), id)) {
            return Outcome::Done(vec![create.seq, read.seq]);
        }
        // A list may be paged and a search may lag. Only a get by the id that the server gave is proof.
        let by_its_id = |read: &&&&McpCall| {
            let is_get = Naming::of(read.label()).is(&[Action::Get]);
            is_get && read.arguments().as_object().is_some_and(|all| all.values().any(|value| value == id))
        };
        match reads
            .iter()
            .filter(|read| read.inconclusive().is_none() && !read.refuses_credential())
            .find(by_its_id)
        {
            Some(read) => Outcome::Failed(
                read.seq,
                format!("`{}` did not return what `{}` made.", read.label(), create.label()),
            ),
            None => Outcome::Stopped(
                create.seq,
                Stop::stuck(format!("No tool read back what `{}` made.", create.label())),
            ),
        }
    }

    /// An error counts against the server only if it is its own and recurs, since the arguments were our guess.
    fn refused(&self, call: &McpCall) -> Outcome {
        const INTERNAL_ERROR: i64 = -32603;
        let broke = |it: &McpCall| {
            it.status() == Some(500) || it.error().is_some_and(|error| error.code == INTERNAL_ERROR)
        };
        let alike = || self.calls.iter().filter(|other| other.tool() == call.tool());
        let said = shorten(&call.complaint().unwrap_or_default());
        if broke(call)
            && alike().any(|other| other.worked())
            && alike().filter(|other| broke(other)).count() > 1
        {
            return Outcome::Failed(call.seq, format!("`{}` broke: {said}", call.label()));
        }
        let stuck = || Stop::stuck(format!("`{}` refused the drive's call: {said}", call.label()));
        Outcome::Stopped(call.seq, call.inconclusive().unwrap_or_else(stuck))
    }
}
