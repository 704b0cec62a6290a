//! DISC-016: an Agentic Resource Discovery manifest at its well-known path.

use crate::formats::discovery::ard::{self, OLDER_PATH, PATH};
use crate::grade::{Class, Finding, Rule, RuleSet, Section, Views, counted};
use crate::trace::{Cause, Document, Exchange, Stop};

pub(in crate::grade) const RULE_SET: RuleSet = RuleSet {
    id: "ard",
    title: "Agentic Resource Discovery",
    sections: &[Section { id: "ard-manifest", title: "Manifest", rules: &[RULE] }],
    score: |_| None,
};

const RULE: Rule = Rule {
    id: "DISC-016",
    class: Class::Informational,
    title: "An ARD manifest is published",
    method: "Reads /.well-known/ard.json, and /.well-known/ai-catalog.json only if that is absent. Pass: ard.json \
        is `application/json` with at least one entry, and each has `identifier`, `displayName`, `type` and \
        exactly one of `url` and `data`. Partly: any defect in that, or a manifest only at the older path. Fail: \
        both paths answer 404, 410 or a page. Pointers in robots.txt, links and DNS are not followed.",
    advice: "List your MCP server, agent and API in /.well-known/ard.json, served as application/json.",
    grade: |views| grade(views).into(),
};

fn grade(views: &Views<'_>) -> Result<Finding, Stop> {
    let settled = |path: &str| {
        let look =
            views.site().at(path).ok_or_else(|| views.why_not(RULE.id, "The drive did not look for it."))?;
        look.doubt().map_or(Ok(()), Err)?;
        match look.exchange().and_then(Exchange::status) {
            Some(200..300 | 404 | 410) => Ok(look),
            _ => Err(Stop::new(
                Cause::Blocked,
                format!("{}, which does not show that it is absent.", look.outcome()),
            )
            .with_remedy("Answer 404 where there is no such file.")),
        }
    };
    let current = settled(PATH)?;
    if is_served(current) {
        return Ok(match read(current) {
            Ok(entries) => Finding::pass(
                format!("{PATH} has {}, all complete.", counted(entries, "item")),
                [current.seq()],
            ),
            Err(defect) => Finding::partly(format!("{PATH} {defect}."), [current.seq()]),
        });
    }
    let older = settled(OLDER_PATH)?;
    let evidence = [current.seq(), older.seq()];
    Ok(if is_served(older) {
        Finding::partly(format!("There is a manifest only at the older path, {OLDER_PATH}."), evidence)
    } else {
        Finding::fail(format!("{}, and {}.", current.outcome(), older.outcome()), evidence)
    })
}

/// An empty 200 is a body that is not JSON, which only warns.
fn is_served(file: &Document) -> bool {
    file.is_present() || (file.exchange().is_some_and(Exchange::succeeded) && file.text().trim().is_empty())
}

/// The number of entries, or the first defect.
fn read(file: &Document) -> Result<usize, String> {
    let entries = super::require_list(file.json().ok_or("is not JSON")?, "entries")?;
    if let Some((index, defect)) =
        entries.iter().enumerate().find_map(|(index, entry)| Some((index, ard::defect(entry)?)))
    {
        return Err(format!("has an entry, /entries/{index}, that {defect}"));
    }
    match file.exchange().and_then(Exchange::media_type).unwrap_or_else(|| "no media type".to_owned()) {
        served if served == "application/json" => Ok(entries.len()),
        served => Err(format!("is served with {served}, not application/json")),
    }
}
