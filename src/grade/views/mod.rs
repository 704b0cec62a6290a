//! Typed readings of the trace that criteria share. Each is worked out once, when first asked for.

mod absence;
mod api;
mod billing;
mod coverage;
mod examples;
mod keyless;
mod mcp;
mod outages;
mod pages;
mod prose;
mod runs;
mod signs;
mod site;
mod skips;
mod walls;
mod ways_in;
mod writes;

pub(super) use self::absence::Absence;
pub(super) use self::api::Provoked;
pub(crate) use self::billing::Paid;
pub(super) use self::coverage::Coverage;
pub(super) use self::examples::{TriedExample, grade_examples};
pub(super) use self::mcp::{Effect, Mcp, NoServer, Outcome, Watched};
pub(super) use self::runs::Run;
pub(super) use self::site::{Docs, Passage, Reading, any_of};
pub(super) use self::ways_in::{End, Tried};
pub(super) use self::writes::ReadBack;
use crate::trace::{Site, Trace};

/// All that a rule may look at. A view is a `OnceCell` field here, with its method in a file of its own.
pub(crate) struct Views<'t> {
    pub trace: &'t Trace,
    site: Site,
    cache: Cache<'t>,
}

#[derive(Default)]
struct Cache<'t> {
    unfinished: std::cell::OnceCell<Vec<&'t crate::trace::Planned>>,
    // Getting in and leaving
    ways: std::cell::OnceCell<Vec<Tried>>,
    api: std::cell::OnceCell<Option<crate::trace::SpecFound>>,
    login: std::cell::OnceCell<Option<String>>,
    has_surface: std::cell::OnceCell<bool>,
    // The API
    api_calls: std::cell::OnceCell<Vec<&'t crate::trace::Exchange>>,
    // Paying
    sells_plans: std::cell::OnceCell<bool>,
    // MCP and the browser
    mcp: std::cell::OnceCell<Option<Mcp<'t>>>,
}

impl<'t> Views<'t> {
    /// `earlier` is the site of the drive's attempt before this one, or an empty one.
    pub fn new(trace: &'t Trace, earlier: Site) -> Self {
        Self { trace, site: earlier.again(trace), cache: Cache::default() }
    }

    pub fn site(&self) -> &Site {
        &self.site
    }

    pub fn into_site(self) -> Site {
        self.site
    }
}
