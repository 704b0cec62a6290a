//! MCP-08: results are structured, and their text says the same.

use std::collections::BTreeMap;

use serde_json::Value;

use super::none_of;
use crate::formats::mcp::result::ToolResult;
use crate::formats::mcp::tool::Tool;
use crate::formats::schema::{Direction, Schema};
use crate::formats::text::data::{plain_text, walk};
use crate::grade::views::Mcp;
use crate::grade::{Class, Finding, Rule, Verdict, Views, counted, listed};
use crate::trace::{McpCall, Purpose, Stop};

pub(super) const RULE: Rule = Rule {
    id: "MCP-08",
    class: Class::Recommended,
    title: "Tool results are structured",
    method: "Each tool that was called counts by its weakest result: `structuredContent` that fits its \
        `outputSchema`, other JSON, or prose. All structured: pass. Over half prose: fail. Strict: the text of each \
        structured result holds the same values.",
    advice: "Declare an `outputSchema`, return `structuredContent` that fits it, and repeat it as JSON text.",
    grade: |views| {
        views
            .with_tools(RULE.id, |mcp| Finding::from(grade(views, mcp)).unless_tipped(|| views.tool_outage()))
    },
};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Structured,
    /// With why it falls short.
    Json(String),
    Prose,
}

fn grade(views: &Views<'_>, mcp: &Mcp<'_>) -> Result<Finding, Stop> {
    let results: Vec<_> = mcp.results().filter(|(_, call)| call.why.purpose != Purpose::McpState).collect();
    let mut weakest: BTreeMap<&str, (Form, &McpCall)> = BTreeMap::new();
    for (tool, call) in &results {
        let Some(form) = call.tool_result().map(|result| form(tool, result, &call.answer.scrubbed)) else {
            continue;
        };
        if weakest.get(tool.name()).is_none_or(|(known, _)| *known < form) {
            weakest.insert(tool.name(), (form, call));
        }
    }
    if weakest.is_empty() {
        return Err(views.why_not(RULE.id, "No tool could be called safely and gave a result."));
    }
    let short = weakest.iter().filter_map(|(name, (form, _))| match form {
        Form::Structured => None,
        Form::Json(why) => Some(format!("`{name}` ({why})")),
        Form::Prose => Some(format!("`{name}` (prose)")),
    });
    let short: Vec<_> = short.collect();
    let prose = weakest.values().filter(|(form, _)| *form == Form::Prose).count();
    let mut summary = format!(
        "{} of the {} called gave structured results.",
        weakest.len() - short.len(),
        counted(weakest.len(), "tool")
    );
    let verdict = if short.is_empty() {
        Verdict::Pass
    } else {
        summary += &format!(" Not so: {}.", listed(&short));
        if prose * 2 > weakest.len() { Verdict::Fail } else { Verdict::Partly }
    };
    let evidence = || weakest.values().map(|(_, call)| call.seq);
    let differing =
        results.iter().filter(|(_, call)| call.tool_result().is_some_and(|result| !text_agrees(result)));
    let mut differing: Vec<_> = differing.map(|(tool, _)| format!("`{}`", tool.name())).collect();
    differing.sort();
    differing.dedup();
    Ok(Finding::new(verdict, summary, evidence()).strict(none_of(
        "The text carries the same data",
        &differing,
        evidence(),
    )))
}

/// `scrubbed` are the places in the answer where a placeholder stands for a secret.
fn form(tool: &Tool, result: ToolResult<'_>, scrubbed: &[String]) -> Form {
    let (content, schema) = match (result.structured(), tool.output_schema()) {
        (Some(content), Some(schema)) => (content, schema),
        (Some(_), None) => return Form::Json("no outputSchema".to_owned()),
        (None, _) if result.json_text().is_some() => return Form::Json("JSON text only".to_owned()),
        (None, _) => return Form::Prose,
    };
    let mismatches = Schema::new(schema.clone()).mismatches(content, Direction::Response).unwrap_or_default();
    let real =
        mismatches.iter().find(|it| !scrubbed.contains(&format!("/result/structuredContent{}", it.pointer)));
    real.map_or(Form::Structured, |it| {
        Form::Json(format!("breaks its outputSchema at `{}`: {}", it.pointer, it.message))
    })
}

/// Every text and number of the structured content is in the text, as JSON or not.
fn text_agrees(result: ToolResult<'_>) -> bool {
    let Some(structured) = result.structured() else { return true };
    let (text, json) = (result.text(), result.json_text().unwrap_or_default());
    let in_json: std::collections::HashSet<_> =
        walk(&json).filter(|(_, value)| is_leaf(value)).map(|(_, value)| plain_text(value)).collect();
    let mut leaves = walk(structured).filter(|(_, value)| is_leaf(value)).map(|(_, value)| plain_text(value));
    leaves.all(|leaf| in_json.contains(&leaf) || text.contains(leaf.trim_end_matches(".0")))
}

fn is_leaf(value: &Value) -> bool {
    value.is_string() || value.is_number()
}
