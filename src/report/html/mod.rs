//! report.html: one file with no outside assets. The templates escape every value.

mod row;
mod story;

use std::collections::BTreeMap;

use anyhow::Result;
use base64::Engine;
use minijinja::value::Serde;
use minijinja::{Environment, HtmlEscape, Value};
use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};

use self::story::Story;
use super::fixes::Fix;
use super::review::Judgement;
use super::{Assessment, Waived, flaky_first, percent, plain, score_figure, words};
use crate::formats::text::pattern::pattern;
use crate::grade::{RULE_SETS, RuleResult, Selected, Verdict, market, rules};
use crate::trace::StoredRun;

const SCRIPT: &str = include_str!("report.js");
const TEMPLATES: [(&str, &str); 12] = [
    ("page.html", include_str!("page.html")),
    ("report.css", include_str!("report.css")),
    ("parts.html", include_str!("parts.html")),
    ("report.html", include_str!("report.html")),
    ("level.html", include_str!("level.html")),
    ("findings.html", include_str!("findings.html")),
    ("reliability.html", include_str!("reliability.html")),
    ("gate.html", include_str!("gate.html")),
    ("verdicts.html", include_str!("verdicts.html")),
    ("story.html", include_str!("story.html")),
    ("operator.html", include_str!("operator.html")),
    ("table.html", include_str!("../table/table.html")),
];

/// A result with what the registry, the auditor and the gate say of it.
#[derive(Serialize)]
struct Line<'r> {
    #[serde(flatten)]
    result: RuleResult,
    anchor: String,
    method: &'static str,
    market: Option<String>,
    judgement: Option<&'r Judgement>,
    waiver: Option<&'r Waived>,
}

pub(super) fn report(assessment: &Assessment, run: &StoredRun) -> Result<String> {
    let report = &assessment.report;
    let anchors: BTreeMap<_, _> = rules().map(|entry| (entry.rule.id, anchor(entry))).collect();
    let judged = rules().filter_map(|entry| line(assessment, entry)).filter(|line| line.judgement.is_some());
    let causes = report.causes.iter().zip(1..).map(|(cause, number): (_, usize)| {
        let mut cause = json!(cause);
        cause["number"] = number.into();
        cause
    });
    let context = json!({
        "report": assessment,
        "title": assessment.title,
        "headline": report.level.headline(),
        "anchors": anchors,
        "judged": judged.collect::<Vec<_>>(),
        "fixes": assessment.fixes(),
        "causes": causes.collect::<Vec<_>>(),
        "sets": rule_sets(assessment),
        "rates": report.reliability.as_ref().map(flaky_first),
        "held_back": assessment.lines_to_allow().map(|lines| (super::HELD_BACK, lines)),
        "remedies": assessment.remedies(),
        "left_behind": report.left_behind().collect::<Vec<_>>(),
        "story": Story::gather(report, run)?,
        "script": SCRIPT,
        "script_hash": base64::engine::general_purpose::STANDARD.encode(Sha256::digest(SCRIPT)),
    });
    render("report.html", &context)
}

fn rule_sets(assessment: &Assessment) -> Vec<serde_json::Value> {
    use Verdict::{Fail, NotApplicable, NotMeasured, Partly, Pass};
    let sets = RULE_SETS.iter().filter_map(|set| Some((set, assessment.report.rule_sets.get(set.id)?)));
    let described = sets.map(|(set, graded)| {
        let sections = set.sections.iter().map(|section| {
            let rows =
                section.rules.iter().filter_map(|rule| line(assessment, Selected { set, section, rule }));
            json!({"title": section.title, "rows": rows.collect::<Vec<_>>()})
        });
        json!({
            "id": set.id,
            "title": set.title,
            "score": graded.score,
            "figure": graded.score.as_ref().map(score_figure),
            "counts": ([Pass, Partly, Fail, NotMeasured, NotApplicable].map(|it| (it, graded.count(it)))),
            "sections": sections.collect::<Vec<_>>(),
        })
    });
    described.collect()
}

fn line(assessment: &Assessment, entry: Selected) -> Option<Line<'_>> {
    let id = entry.rule.id;
    let result =
        assessment.report.rule_sets.get(entry.set.id)?.results.iter().find(|result| result.id == id)?;
    let is_fitted = Fix::new(result, None).advice.is_none();
    Some(Line {
        result: RuleResult { advice: if is_fitted { None } else { result.advice.clone() }, ..result.clone() },
        anchor: anchor(entry),
        method: entry.rule.method,
        market: market(id),
        judgement: assessment.judgement(id),
        waiver: assessment.waiver(id),
    })
}

fn anchor(entry: Selected) -> String {
    format!("{}-{}", entry.set.id, entry.rule.id)
}

pub(super) fn render(template: &str, context: &impl Serialize) -> Result<String> {
    let mut templates = Environment::new();
    for (name, source) in TEMPLATES {
        templates.add_template(name, source)?;
    }
    templates.add_filter("words", |name: String| words(name));
    templates.add_filter("percent", percent);
    templates.add_filter("brief", brief);
    templates.add_filter("prose", prose);
    let page = templates.get_template(template)?.render(Value::from(Serde(context)))?;
    // Escaping leaves control characters and reordering marks as they are.
    Ok(page.lines().map(|line| plain(line) + "\n").collect())
}

/// The start of a long list of faults. The result itself has them all.
fn brief(text: Option<String>) -> String {
    const LONGEST: usize = 200;
    let text = text.unwrap_or_default();
    match text.match_indices("; ").find(|(end, _)| *end > LONGEST) {
        Some((end, _)) => format!("{}; and {} more.", &text[..end], text[end..].matches("; ").count()),
        None => text,
    }
}

/// Escapes a sentence, and sets what it has in `backticks` as code.
fn prose(text: Option<String>) -> Value {
    let text = HtmlEscape(&text.unwrap_or_default()).to_string();
    Value::from_safe_string(pattern!("`([^`]+)`").replace_all(&text, "<code>$1</code>").into_owned())
}
