//! Typed readings of the trace that criteria share. Each is worked out once, when first asked for.

mod access;
mod api;
mod billing;
mod coverage;
mod examples;
mod mcp;
mod pages;
mod runs;
mod site;
mod skips;
mod writes;

pub(super) use self::access::{End, Tried};
pub(super) use self::api::Provoked;
pub(crate) use self::billing::Paid;
pub(super) use self::coverage::Coverage;
pub(super) use self::examples::{TriedExample, grade_examples};
pub(super) use self::mcp::{Effect, Mcp, NoServer, Outcome, Watched};
pub(super) use self::runs::Run;
pub(super) use self::site::{Docs, Passage, Reading, any_of};
pub(super) use self::writes::ReadBack;
use crate::trace::Trace;

/// All that a rule may look at. A view is a `OnceCell` field here, with its method in a file of its own.
pub(crate) struct Views<'t> {
    pub trace: &'t Trace,
    cache: Cache<'t>,
}

#[derive(Default)]
struct Cache<'t> {
    unfinished: std::cell::OnceCell<Vec<&'t crate::trace::Planned>>,
    // Reading the site
    site: std::cell::OnceCell<crate::trace::Site>,
    // Getting in and leaving
    ways: std::cell::OnceCell<Vec<Tried>>,
    api: std::cell::OnceCell<Option<crate::trace::SpecFound>>,

    // The API
    api_calls: std::cell::OnceCell<Vec<&'t crate::trace::Exchange>>,
    // MCP and the browser
    mcp: std::cell::OnceCell<Option<Mcp<'t>>>,
    // Paying and running code
}

impl<'t> Views<'t> {
    pub fn new(trace: &'t Trace) -> Self {
        Self { trace, cache: Cache::default() }
    }
}
