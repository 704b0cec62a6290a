//! A model or an outside agent at the wheel, and the panel of models.

mod model;
pub mod odd_product;
mod outside_agent;
mod panel;
mod providers;
mod script;
mod second_opinions;
mod trust;

use serde_json::Value;

pub use self::outside_agent::endpoint_of;
use crate::support::Run;

/// The report's entry for a goal.
#[track_caller]
pub fn goal<'r>(run: &'r Run, name: &str) -> &'r Value {
    let mut goals = run.report["goals"].as_array().into_iter().flatten();
    goals
        .find(|goal| goal["goal"] == name)
        .unwrap_or_else(|| panic!("no goal {name}: {}{}", run.stdout, run.stderr))
}

#[track_caller]
pub fn assert_reached(run: &Run, names: &[&str]) {
    for name in names {
        assert_eq!(goal(run, name)["reached"], true, "{:#}\n{:#?}", goal(run, name), tool_errors(run));
    }
}

#[track_caller]
pub fn assert_left_nothing(run: &Run) {
    let ledger = run.report["ledger"].as_array().unwrap();
    assert!(!ledger.is_empty() && ledger.iter().all(|made| made["state"] == "removed"), "{ledger:#?}");
}

/// What the driver was told when a tool refused, in order.
fn tool_errors(run: &Run) -> Vec<String> {
    run.events("tool_use").iter().filter_map(|used| Some(used["error"].as_str()?.to_owned())).collect()
}
