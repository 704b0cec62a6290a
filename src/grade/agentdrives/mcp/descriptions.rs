//! MCP-04: descriptions say what a tool does, when to use it, and what it takes.

use super::none_of;
use crate::formats::mcp::naming::action_of;
use crate::formats::mcp::tool::Tool;
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::{is_english, sentences, tokens};
use crate::formats::text::words::Words;
use crate::grade::views::Mcp;
use crate::grade::{Class, Finding, Rule, Verdict};
use crate::trace::Stop;

pub(super) const RULE: Rule = Rule {
    id: "MCP-04",
    class: Class::Recommended,
    title: "Tool descriptions guide the choice",
    method: "A description has four parts: a length of 40 to 1,500 characters, what the tool does, when to use it, and \
        a parameter or a limit. Three of them make a tool sound. All sound: pass. Under half: fail. Descriptions that \
        are not in English are not measured. Strict: all four parts, and when not to use the tool.",
    advice: "Say what the tool does, then \"Use it when ...\" and \"Do not use it to ...\", and name its main parameter.",
    grade: |views| views.with_tools(RULE.id, |mcp| grade(mcp).into()),
};

fn grade(mcp: &Mcp<'_>) -> Result<Finding, Stop> {
    require_english(mcp)?;
    let phrase = |parts: Vec<&str>| format!("lacks {}", parts.join(", "));
    let finding = mcp.score_tools("have three of a description's four parts", Verdict::of_majority, |tool| {
        Some(lacking(tool)).filter(|parts| parts.len() > 1).map(phrase)
    });
    let incomplete = mcp.faults(|tool| {
        let mut parts = lacking(tool);
        parts.extend((!says_when_not(tool.description())).then_some("when not to use it"));
        Some(parts).filter(|parts| !parts.is_empty()).map(phrase)
    });
    Ok(finding.strict(none_of(
        "Each description has all four parts, and says when not to use the tool",
        &incomplete,
        mcp.list_evidence(),
    )))
}

pub(super) fn require_english(mcp: &Mcp<'_>) -> Result<(), Stop> {
    let all: Vec<_> = mcp.tools.iter().map(Tool::description).collect();
    let stop = || {
        Stop::stuck("The tool descriptions are not in English.").with_remedy("These rules read English only.")
    };
    is_english(&all.join("\n"), None).then_some(()).ok_or_else(stop)
}

fn lacking(tool: &Tool) -> Vec<&'static str> {
    let text = tool.description();
    let parts = [
        ((40..=1500).contains(&text.chars().count()), "a fitting length"),
        (says_what(text), "what it does"),
        (says_when(text), "when to use it"),
        (names_an_input(tool), "a parameter or limit"),
    ];
    parts.into_iter().filter(|(has, _)| !has).map(|(_, part)| part).collect()
}

/// A statement of three words or more with a verb: one that is known, or a first word in the third person.
fn says_what(description: &str) -> bool {
    let is_verb = |word: &String| {
        let forms =
            [word, word.trim_end_matches('s'), word.trim_end_matches("es"), word.trim_end_matches("ing")];
        forms
            .into_iter()
            .any(|form| action_of(form).is_some() || ["return", "provide", "give", "look"].contains(&form))
    };
    sentences(description).take(2).any(|sentence| {
        let words: Vec<_> = tokens(sentence).collect();
        // Any other verb shows itself by the article that follows it.
        words.len() >= 3
            && (words[0].ends_with('s')
                || ["a", "an", "the", "all"].contains(&&*words[1])
                || words.iter().any(is_verb))
    })
}

pub(super) fn says_when(description: &str) -> bool {
    let advice = pattern!(
        r"\b(use|call|invoke|prefer|choose|try|run)( (this|it|the tool)\b[^.]{0,30})? (only |always )?(when|whenever|if|to|for|after|before|first|instead|once|in)\b|\b(useful|helpful|ideal|best|good|suited|suitable|intended|meant|be (used|called)) (only )?(when|if|for|to|after|before)\b|\b(when|if) (you|the user|a user|someone|asked)\b|\bwhen to use\b|\buse cases?\b"
    );
    let clauses = sentences(description).flat_map(|sentence| sentence.split(';'));
    clauses
        .filter(|clause| !pattern!(r"^\s*(do not|don't|never|avoid)\b").is_match(clause))
        .any(|clause| advice.is_match(clause))
}

fn says_when_not(description: &str) -> bool {
    pattern!(r"\b(do not|don't|never|avoid|should not|shouldn't) (be )?(use|using|call)|\bnot (intended |meant |suitable )?for\b|\binstead\b|\bwhen not to\b|\bonly (use|when|if|for)\b")
        .is_match(description)
}

fn names_an_input(tool: &Tool) -> bool {
    let limit = pattern!(
        r"\b(at most|up to|no more than|max(imum)?|min(imum)?|limit(s|ed)?|per (page|minute|call|request)|no (arguments|parameters|input))\b|\b\d[\d,]* ?(characters|items|results|rows|bytes|kb|mb|seconds|days)\b"
    );
    let words = Words::of(tool.description());
    let is_named = |name: &str| match Words::of(name).as_slice().join(" ") {
        // One letter is an article as often as a parameter.
        phrase if phrase.len() == 1 => tool.description().contains(&format!("`{name}`")),
        phrase => !phrase.is_empty() && words.has(&phrase),
    };
    limit.is_match(tool.description()) || tool.parameters().iter().any(|parameter| is_named(parameter.name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn advice_on_when_is_told_from_a_purpose_and_from_a_warning() {
        for text in
            ["Lists files. Use this tool when you need a path.", "Useful for audits.", "Call it first."]
        {
            assert!(says_when(text), "{text}");
        }
        for text in
            ["Returns the time when it was saved.", "Do not use it to browse.", "Run a query on the table."]
        {
            assert!(!says_when(text), "{text}");
        }
    }

    #[test]
    fn a_label_does_not_say_what_a_tool_does() {
        assert!(
            says_what("Echoes back the input")
                && says_what("Water the plants")
                && says_what("Get current weather")
        );
        assert!(!says_what("Weather tool") && !says_what("Internal helper v2") && !says_what(""));
    }
}
