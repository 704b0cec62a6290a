//! The strict clause of MCP-05: which tool each model picked.

use super::Panel;
use crate::formats::text::prose::shorten;
use crate::grade::{Clause, Finding, Verdict, Views, listed};
use crate::trace::{Stop, events_of};

const CLAUSE: &str = "Each model of the panel picks the right tool for tasks in plain language";
const FEWEST_MODELS: usize = 2;

pub(in crate::grade) fn with_tool_choice(finding: Finding, views: &Views<'_>) -> Finding {
    let picks: Vec<_> = events_of!(views.trace, ToolPick).collect();
    let panel = Panel::of(picks.iter().map(|(_, pick)| {
        let picked = pick.picked.clone().unwrap_or("no tool".to_owned());
        (pick.model.as_str(), format!("{} (right: {})", shorten(&pick.task), pick.right), picked)
    }));
    let wrong: Vec<_> = picks.iter().filter(|(_, pick)| pick.picked.as_ref() != Some(&pick.right)).collect();
    // A model that broke off may have left tasks that no model was asked.
    let broke_off = events_of!(views.trace, Skipped)
        .find(|(_, skipped)| skipped.measures == ["MCP-05"])
        .map(|(_, skipped)| skipped.stop.clone());
    if wrong.is_empty() && (panel.models.len() < FEWEST_MODELS || !panel.is_whole() || broke_off.is_some()) {
        let too_few = || Stop::no_panel(format!("It takes a panel of at least {FEWEST_MODELS} models."));
        return finding.strict(Clause::unchecked(CLAUSE, broke_off.unwrap_or_else(too_few)));
    }
    let detail = format!(
        "{} of {} picks by {} were right.",
        picks.len() - wrong.len(),
        picks.len(),
        listed(&panel.models)
    );
    let evidence = wrong.iter().copied().chain(&picks).map(|(seq, _)| *seq);
    let decides = finding.verdict == Verdict::Pass;
    finding.strict(Clause::new(CLAUSE, wrong.is_empty(), evidence).detail(detail)).heard(panel, decides)
}
