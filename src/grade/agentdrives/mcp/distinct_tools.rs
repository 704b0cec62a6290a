//! MCP-05: a model can tell the tools apart.

use std::collections::BTreeSet;

use super::descriptions::{require_english, says_when};
use crate::formats::mcp::tool::Tool;
use crate::formats::text::words::stems;
use crate::grade::panel::with_tool_choice;
use crate::grade::views::Mcp;
use crate::grade::{Class, Clause, Finding, Rule, Verdict};
use crate::trace::Stop;

pub(super) const RULE: Rule = Rule {
    id: "MCP-05",
    class: Class::Recommended,
    title: "Tools can be told apart",
    method: "A tool is clear if it has a name of its own and a description, and no other tool has the same \
        description, or nearly the same words in both. All clear, with at least half of the descriptions \
        saying when to use the tool: pass. Over half unclear: fail. Strict: each of at least two models \
        picks the right tool for every task in plain language.",
    advice: "Merge tools that do the same, and say in each description when to pick it over its neighbours.",
    grade: |views| {
        views.with_tools(RULE.id, |mcp| grade(mcp).map(|finding| with_tool_choice(finding, views)).into())
    },
};

/// The words by which a model would choose a tool.
struct Wording<'t> {
    tool: &'t Tool,
    name: BTreeSet<String>,
    description: BTreeSet<String>,
}

fn grade(mcp: &Mcp<'_>) -> Result<Finding, Stop> {
    let all: Vec<_> = mcp.tools.iter().map(Wording::of).collect();
    let mut finding = mcp.score_tools("can be told from the others", Verdict::of_majority, |tool| {
        if tool.name().is_empty() || tool.description().is_empty() {
            return Some("no name or no description".to_owned());
        }
        let own = Wording::of(tool);
        let alike = all.iter().find(|other| !std::ptr::eq(other.tool, tool) && own.is_like(other))?;
        Some(format!("too like `{}`", alike.tool.name()))
    });
    let (total, guiding) =
        (mcp.tools.len(), mcp.tools.iter().filter(|tool| says_when(tool.description())).count());
    let guides = Clause::new(
        "At least half of the descriptions say when to use the tool",
        guiding * 2 >= total,
        mcp.list_evidence(),
    );
    if finding.verdict == Verdict::Pass && guides.is_unmet() {
        require_english(mcp)?;
        finding.verdict = Verdict::Partly;
    }
    finding.summary += &format!(" {guiding} say when to use them.");
    Ok(finding.with([guides]))
}

impl<'t> Wording<'t> {
    fn of(tool: &'t Tool) -> Self {
        Self {
            tool,
            name: stems(tool.name()).into_iter().collect(),
            description: stems(tool.description()).into_iter().collect(),
        }
    }

    fn is_like(&self, other: &Self) -> bool {
        self.tool.name() == other.tool.name()
            || self.tool.description().eq_ignore_ascii_case(other.tool.description())
            || (overlap(&self.name, &other.name) >= 0.6
                && overlap(&self.description, &other.description) >= 0.85)
    }
}

/// The share of all their words that both have.
fn overlap(one: &BTreeSet<String>, other: &BTreeSet<String>) -> f64 {
    let shared = one.intersection(other).count();
    shared as f64 / (one.len() + other.len() - shared).max(1) as f64
}
