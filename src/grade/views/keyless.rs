//! Whether calls without a credential amount to a way in. One open call does not.

use std::collections::BTreeSet;

use super::Views;
use crate::formats::graphql;
use crate::lexicon::{account, signs};
use crate::trace::{Exchange, Placeholder, Purpose, Seq, Trial, Why, events_of};

impl Views<'_> {
    /// The calls that were turned away for having no credential.
    pub(super) fn refusals(&self) -> impl Iterator<Item = Trial> {
        self.anonymous_calls().filter(|trial| trial.refused)
    }

    /// The call that shows the product to work without a credential: it made something, did one of the user's tasks,
    /// or gave its data with no login in sight.
    pub(super) fn keyless_work(&self) -> Option<Trial> {
        let is_work = |why: &Why| {
            let is_of_task = || {
                events_of!(self.trace, TaskRun)
                    .any(|(_, run)| run.completed && why.capability.as_ref() == Some(&run.task))
            };
            why.purpose == Purpose::Create || is_of_task()
        };
        let open: Vec<Trial> =
            self.anonymous_calls().filter(|it| it.worked && !self.is_trivial(it.seq)).collect();
        let is_locked = self.refusals().any(|refusal| self.why(refusal.seq).is_some_and(is_work));
        if is_locked {
            return None;
        }
        let work = open.iter().find(|trial| self.why(trial.seq).is_some_and(is_work));
        work.or_else(|| if self.is_open_to_read(&open) { open.first() } else { None }).cloned()
    }

    /// Whether the call only asks after the server, as a health check or `{ __typename }` does.
    pub fn is_trivial(&self, seq: Seq) -> bool {
        let of_exchange = |answer: &Exchange| match answer.request.body.json().and_then(graphql::query_in) {
            Some(query) => signs::asks_only_for_the_schema(query),
            None => answer.request.method.is_safe() && signs::is_about_the_server(answer.request.url.path()),
        };
        let of_mcp = || {
            self.mcp_calls().any(|call| call.seq == seq && call.tool().is_none_or(signs::is_about_the_server))
        };
        self.trace.exchange(seq).map_or_else(of_mcp, of_exchange)
    }

    fn is_open_to_read(&self, open: &[Trial]) -> bool {
        let refusals: Vec<Trial> = self.refusals().collect();
        let (open, refused) = (self.operations_of(open), self.operations_of(&refusals));
        let declared = self.api_outline().map_or(&[][..], |api| api.spec.operations());
        // A guard that is declared on a call which turned out open is boilerplate.
        let guarded: Vec<String> =
            declared.iter().filter(|it| account::is_guarded(it)).map(|it| it.label()).collect();
        let declares_guards = !guarded.is_empty() && !guarded.iter().any(|label| open.contains(label));
        // An open product may keep a few reads for its operator.
        let is_mostly_open =
            open.len() > refused.len() * 2 && (open.len() > 1 || self.has_one_thing_to_call());
        is_mostly_open && !declares_guards && !self.shows_login()
    }

    /// Whether the product has a single operation or tool, or a single read that takes no id.
    fn has_one_thing_to_call(&self) -> bool {
        let declared = self.api_outline().map_or(&[][..], |api| api.spec.operations());
        let working = || declared.iter().filter(|it| !signs::is_about_the_server(&it.path));
        let reads = working().filter(|it| it.method == "GET" && !it.path.contains('{')).count();
        let tools = self.mcp().map_or(0, |mcp| mcp.tools.len());
        reads + tools == 1 || working().count() + tools == 1
    }

    fn operations_of(&self, trials: &[Trial]) -> BTreeSet<String> {
        let operation = |trial: &Trial| self.why(trial.seq).and_then(|why| why.operation.clone());
        trials.iter().map(|trial| operation(trial).unwrap_or_else(|| trial.label.clone())).collect()
    }

    /// The calls to the API or the MCP server that went without a credential.
    fn anonymous_calls(&self) -> impl Iterator<Item = Trial> {
        let counts = |why: &Why| {
            why.credential.is_none()
                && matches!(
                    why.purpose,
                    Purpose::Anonymous | Purpose::Read | Purpose::Create | Purpose::ReadBack
                )
        };
        let over_mcp = self.mcp_calls().filter(move |call| counts(&call.why)).map(|call| call.seq);
        let over_http = self.trace.answers().filter(move |answer| {
            counts(&answer.why)
                && !self.brings_own_secret(answer)
                && self.mcp_calls().all(|call| call.http != Some(answer.seq))
        });
        over_mcp.chain(over_http.map(|answer| answer.seq)).filter_map(|seq| self.trace.trial(seq))
    }

    /// A user's task may write a credential into its request by hand.
    fn brings_own_secret(&self, answer: &Exchange) -> bool {
        let request = &answer.request;
        let is_of_task =
            events_of!(self.trace, TaskRun).any(|(_, run)| answer.why.capability.as_ref() == Some(&run.task));
        let mut values =
            request.headers.values().filter_map(|value| value.to_str().ok()).chain([request.url.as_str()]);
        is_of_task && (request.headers.contains_key("authorization") || values.any(Placeholder::is_in))
    }

    fn why(&self, seq: Seq) -> Option<&Why> {
        let over_mcp = || self.mcp_calls().find(|call| call.seq == seq).map(|call| &call.why);
        self.trace.exchange(seq).map(|answer| &answer.why).or_else(over_mcp)
    }
}
