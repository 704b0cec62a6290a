//! Answers that the drive did not get, or that say nothing about the product: time-outs, a gateway's errors, a stray 5xx.

use super::Views;
use crate::trace::{Document, Exchange, McpCall, Presence, Purpose, Sought, Stop, Then};

impl Views<'_> {
    /// The first outage among the calls that `matter`, unless another try got through.
    pub fn outage(&self, matters: impl Fn(&Exchange) -> bool) -> Option<Stop> {
        self.trace.answers().filter(|answer| matters(answer)).find_map(Exchange::outage)
    }

    /// The same for the calls with one of these purposes.
    pub fn outage_of(&self, purposes: &[Purpose]) -> Option<Stop> {
        self.outage(|answer| purposes.contains(&answer.why.purpose))
    }

    /// The same for the calls to the API. A burst is meant to be cut off, and a stream to be left.
    pub fn api_outage(&self) -> Option<Stop> {
        let calls = self.api_calls().iter().filter(|call| call.then.is_none());
        calls
            .filter(|call| !matches!(call.why.purpose, Purpose::Burst | Purpose::Listen))
            .find_map(|call| call.outage())
    }

    /// The same for the calls that show whether a way in works.
    pub fn lost_way(&self) -> Option<Stop> {
        self.outage_of(&[Purpose::Anonymous, Purpose::Proof])
    }

    /// The same for the calls of MCP tools.
    pub fn tool_outage(&self) -> Option<Stop> {
        self.mcp_calls().filter(|call| call.tool().is_some()).find_map(McpCall::outage)
    }

    /// Why a document of these kinds, which the site names or which was sought on its own origin, did not come.
    pub fn lost_look(&self, kinds: &[Sought]) -> Option<Stop> {
        let is_due = |look: &&Document| {
            kinds.contains(&look.sought()) && (look.look.is_named() || self.is_own_origin(&look.look.url))
        };
        // Many sites answer 500 at any address that they do not know.
        let lost = |look: &Document| {
            if !matches!(look.presence(), Presence::Unavailable(_)) {
                return None;
            }
            let answer = look.exchange()?;
            if look.look.is_named() || answer.succeeded() { look.doubt() } else { answer.outage() }
        };
        self.site().all().iter().filter(is_due).filter(|look| !look.is_out_of_scope()).find_map(lost)
    }

    /// Why a part of the docs, or a page that leads to them, did not come.
    pub fn lost_docs(&self) -> Option<Stop> {
        use Sought::{DocPage, DocsEntry, Home, LlmsFull, LlmsTxt, Reference};
        self.lost_look(&[Home, DocsEntry, DocPage, Reference, LlmsTxt, LlmsFull])
    }

    /// Whether a 5xx or a broken connection came once only, or from a gateway, and so is not how the API behaves.
    pub fn is_stray(&self, call: &Exchange) -> bool {
        let answers_a_mistake = matches!(call.why.purpose, Purpose::Provoke { .. });
        match call.status() {
            Some(502 | 504 | 520..=527 | 530) => true,
            Some(503) if call.header("retry-after").is_some() => false,
            Some(503) if call.json().is_none() => true,
            Some(500..) if call.then == Some(Then::Retried) => true,
            Some(500 | 501) if answers_a_mistake => false,
            Some(500..) | None => !self.recurs(call),
            Some(_) => call.failure.is_some(),
        }
    }

    fn recurs(&self, call: &Exchange) -> bool {
        let outcome = |it: &Exchange| (it.status(), it.failure.as_ref().map(|failure| failure.kind));
        let is_create = |it: &Exchange| it.why.purpose == Purpose::Create;
        self.api_calls().iter().any(|other| {
            other.seq != call.seq
                && other.why.purpose != Purpose::Burst
                && outcome(other) == outcome(call)
                && (other.operation_label() == call.operation_label()
                    || (is_create(other) && is_create(call)))
        })
    }
}
