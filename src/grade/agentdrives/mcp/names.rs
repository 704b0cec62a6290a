//! MCP-03: tool names are valid, unique and follow one pattern.

use std::collections::BTreeMap;

use super::none_of;
use crate::formats::text::pattern::pattern;
use crate::grade::views::Mcp;
use crate::grade::{Class, Clause, Finding, Rule, Verdict};

pub(super) const RULE: Rule = Rule {
    id: "MCP-03",
    class: Class::Recommended,
    title: "Tool names are valid and uniform",
    method: "A name is sound if it has 1 to 128 letters, digits, `_`, `-` or `.`, occurs once, and joins its words as \
        most names on the server do. A single word fits any style. All sound: pass. Under half: fail. Strict: the \
        verb stands on the same side of the noun in every name.",
    advice: "Name every tool in one style, such as `verb_noun`.",
    grade: |views| views.with_tools(RULE.id, grade),
};

fn grade(mcp: &Mcp<'_>) -> Finding {
    let names: Vec<_> = mcp.tools.iter().map(|tool| tool.name()).collect();
    let usual = commonest(
        names.iter().filter(|name| is_valid(name)).map(|name| Style::of(name)).filter(Style::joins_words),
    );
    let finding = mcp.score_tools("have a valid, unique name in one style", Verdict::of_majority, |tool| {
        let name = tool.name();
        let fault = match usual {
            _ if !is_valid(name) => "not a valid name",
            _ if names.iter().filter(|other| **other == name).count() > 1 => "listed twice",
            Some(usual) if !Style::of(name).fits(usual) => "another style",
            _ => return None,
        };
        Some(fault.to_owned())
    });
    finding.strict(one_word_order(mcp))
}

fn is_valid(name: &str) -> bool {
    (1..=128).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
}

/// How a name joins its words. Dots set off a namespace, and go with any style.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Style {
    underscores: bool,
    hyphens: bool,
    humps: bool,
    capital: bool,
}

impl Style {
    fn of(name: &str) -> Self {
        Self {
            underscores: name.contains('_'),
            hyphens: name.contains('-'),
            humps: pattern!(r"(?-i)[a-z][A-Z]").is_match(name),
            capital: name.starts_with(|first: char| first.is_ascii_uppercase()),
        }
    }

    fn joins_words(&self) -> bool {
        self.underscores || self.hyphens || self.humps
    }

    /// A shorter name may have had no use for one of the usual joints.
    fn fits(self, usual: Self) -> bool {
        self.underscores <= usual.underscores
            && self.hyphens <= usual.hyphens
            && self.humps <= usual.humps
            && self.capital == usual.capital
    }
}

fn commonest<T: Ord>(items: impl Iterator<Item = T>) -> Option<T> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_insert(0) += 1);
    counts.into_iter().max_by_key(|(_, count)| *count).map(|(item, _)| item)
}

fn one_word_order(mcp: &Mcp<'_>) -> Clause {
    let usual = commonest(mcp.tools.iter().filter_map(|tool| tool.naming().verb_first));
    let strays = mcp.faults(|tool| {
        let verb_first = tool.naming().verb_first.filter(|order| Some(*order) != usual)?;
        Some(if verb_first { "verb first" } else { "verb last" }.to_owned())
    });
    none_of("Verb and noun stand in one order", &strays, mcp.list_evidence())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_single_word_or_a_namespace_fits_any_style() {
        let fits = |name, usual| Style::of(name).fits(Style::of(usual));
        assert!(
            fits("echo", "get-sum")
                && fits("notes.get_one", "list_notes")
                && fits("acme-search", "acme-get_page")
        );
        assert!(
            !fits("getNote", "list_notes")
                && !fits("get-note", "list_notes")
                && !fits("GetNote", "listNotes")
        );
    }
}
