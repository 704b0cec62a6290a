//! Scenario files: short lists of named steps, with what they measure and need.

mod action;
mod builtin;
mod expect;
mod step;
pub(super) mod template;

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Deserialize;

pub(crate) use self::action::Action;
pub(crate) use self::builtin::{builtin, of_any_model, of_driver, of_panel};
pub(crate) use self::step::*;
use super::input::{InputError, Source};
use crate::trace::{Cause, Consent, Stop};

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Scenario {
    /// A user's scenario replaces the built-in one of the same name.
    pub name: String,
    /// One line, shown in the plan and as progress.
    pub about: String,
    #[serde(default)]
    pub phase: Phase,
    /// The criteria, sections and rule sets that it gathers evidence for.
    #[serde(default)]
    pub measures: Vec<String>,
    /// It is skipped unless an earlier scenario gave these.
    #[serde(default)]
    pub needs: BTreeSet<Need>,
    /// What it may provide to later scenarios.
    #[serde(default)]
    pub gives: BTreeSet<Need>,
    /// Scenarios that run before it, whatever comes of them.
    #[serde(default)]
    pub after: Vec<String>,
    /// Scenarios that wait for it.
    #[serde(default)]
    pub before: Vec<String>,
    /// It is skipped without all of these.
    #[serde(default)]
    pub consent: BTreeSet<Consent>,
    /// Nothing runs beside it: for a burst, or a comparison of before and after.
    #[serde(default)]
    pub alone: bool,
    pub steps: Vec<Step>,
}

/// The stages of a drive. One ends before the next begins.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Phase {
    Read,
    GetIn,
    #[default]
    Work,
    Errors,
    Pay,
    Burst,
    Remove,
    Cancel,
    Revoke,
    Delete,
}

impl Phase {
    /// It undoes what the drive did, so it runs even after an interruption or under `--only`.
    pub fn tidies(self) -> bool {
        self >= Self::Remove
    }
}

/// What one scenario gives and another cannot do without.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Need {
    /// The pages and files that discovery read.
    Site,
    /// An OpenAPI document.
    Spec,
    /// A credential that works, or the knowledge that the product needs none.
    Credential,
    /// An MCP server.
    Mcp,
    /// Chromium.
    Browser,
}

impl Need {
    /// Why it is missing, when the scenarios that give it ran to their end.
    pub fn unmet(self) -> Stop {
        match self {
            Self::Site => Stop::new(Cause::NotMet, "The drive did not read the site."),
            Self::Spec => Stop::new(Cause::NoSpec, "The drive found no OpenAPI document."),
            Self::Credential => Stop::new(Cause::NoCredential, "The drive holds no working credential."),
            Self::Mcp => {
                Stop::new(Cause::NotMet, "The drive found no MCP server.").with_remedy("Name it with --mcp.")
            }
            Self::Browser => Stop::new(Cause::NoBrowser, "The drive had no browser."),
        }
    }
}

impl Scenario {
    pub fn parse(source: &Source) -> Result<Self, InputError> {
        let scenario: Self = source.parse()?;
        check_steps(&scenario.steps).map_err(|mistake| source.locate(mistake))?;
        Ok(scenario)
    }
}
