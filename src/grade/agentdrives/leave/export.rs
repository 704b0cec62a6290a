//! LEAVE-03: the data can be taken along, and the way out is self-serve.

use serde_json::Value;

use crate::formats::data::{plain_text, walk};
use crate::formats::pattern::pattern;
use crate::formats::plumbing::Role;
use crate::formats::prose::{sentences, shorten};
use crate::grade::{Class, Clause, Finding, Rule, Verdict, Views, counted};
use crate::trace::{EntryState, Exchange, LedgerNote, Purpose, Seq, Stop, Thing, events_of};

pub(super) const RULE: Rule = Rule {
    id: "LEAVE-03",
    class: Class::Recommended,
    title: "Data can be exported",
    method: "From the docs and the spec. Pass: they describe a data export, and a way to delete the account or \
        cancel the plan by API or on a page. Partly: one of the two, or the way out is through support. \
        Fail: neither. Strict: the drive's export is JSON or CSV, as documented, and holds its objects with \
        their ids and relations.",
    advice: "Add an operation that returns all of an account's data as JSON or CSV, with ids and the references \
        between objects, and document it beside account deletion.",
    grade: |views| grade(views).into(),
};

fn grade(views: &Views<'_>) -> Result<Finding, Stop> {
    if views.is_keyless() {
        return Ok(Finding::not_applicable("The product needs no account."));
    }
    let declared = |route: Option<(Seq, &crate::formats::openapi::Operation)>| {
        route.map(|(spec, operation)| (spec, operation.label()))
    };
    let exports = pattern!(
        r"\b(export|download)\b.{0,20}\b(your|all|account|the account\W?s)\b.{0,20}\bdata\b|\bdata export\b|\btakeout\b"
    );
    let leaves =
        pattern!(r"\b(delete|close|cancel)s?\b (your|the|an?|their) (own )?(account|plan|subscription)\b");
    let by_support = pattern!(
        r"\b(contact|e-?mail|write to|reach out|ask)\b.{0,20}(support|\bus\b|team|sales|@)|support (ticket|request)"
    );
    let export =
        declared(views.route(Role::Export)).or_else(|| said(views, |sentence| exports.is_match(sentence)));
    let assisted = said(views, |sentence| leaves.is_match(sentence) && by_support.is_match(sentence));
    let exit = declared(views.account_deletion())
        .or_else(|| said(views, |sentence| leaves.is_match(sentence) && !by_support.is_match(sentence)));

    let (verdict, summary) = match (&export, &exit, &assisted) {
        (Some(_), Some(_), _) => {
            (Verdict::Pass, "Both a data export and a self-serve way out are documented.")
        }
        (_, None, Some(_)) => (Verdict::Partly, "The way out goes through support."),
        (Some(_), None, None) => (Verdict::Partly, "A data export is documented, but no way out."),
        (None, Some(_), _) => (Verdict::Partly, "A self-serve way out is documented, but no data export."),
        (None, None, None) => (Verdict::Fail, "Neither a data export nor a way out is documented."),
    };
    let searched = if verdict == Verdict::Pass { Vec::new() } else { views.searched_docs()? };
    let clause = |text, found: Option<(Seq, String)>| match found {
        Some((seq, words)) => Clause::new(text, true, [seq]).detail(words),
        None => Clause::new(text, false, searched.clone()),
    };
    let clauses =
        [clause("A data export is documented", export), clause("A self-serve way out is documented", exit)];
    Ok(Finding::new(verdict, summary, assisted.map(|(seq, _)| seq))
        .with(clauses)
        .declared()
        .strict(holds_the_objects(views)))
}

/// Headings are passed over: they name a subject without saying that it can be done.
fn said(views: &Views<'_>, fits: impl Fn(&str) -> bool) -> Option<(Seq, String)> {
    let denies = pattern!(r"\b(cannot|can't|not (yet )?(possible|supported|available)|no way)\b");
    views.site().docs_text().filter(|(document, _)| document.sought().is_page()).find_map(
        |(document, page)| {
            let is_statement = |sentence: &&str| {
                page.headings.iter().all(|heading| heading.text != *sentence) && !denies.is_match(sentence)
            };
            Some((
                document.seq(),
                shorten(sentences(&page.text).filter(is_statement).find(|sentence| fits(sentence))?),
            ))
        },
    )
}

fn holds_the_objects(views: &Views<'_>) -> Clause {
    let text = "The export holds the drive's objects, with ids and relations";
    let unchecked = |why| Clause::unchecked(text, views.why_not("LEAVE-03", why));
    let exports: Vec<_> =
        views.trace.answers().filter(|answer| answer.why.purpose == Purpose::Export).collect();
    let Some((asked, export)) = exports.first().zip(exports.last().filter(|export| export.worked())) else {
        return unchecked("The drive obtained no export by API.");
    };
    let is_csv = export.media_type().is_some_and(|kind| kind == "text/csv");
    let objects = objects_at(views, asked);
    if export.json().is_none() && !is_csv {
        return unchecked("The export is neither JSON nor CSV, and the rules read only those.");
    } else if objects.is_empty() {
        return unchecked("The drive held no objects when it asked for the export.");
    }
    let is_whole = |(note, create): &&(&LedgerNote, &Exchange)| {
        let request = format!("{} {}", create.request.url, create.request.body.text());
        let others = objects
            .iter()
            .filter(|(other, _)| other.entry != note.entry)
            .filter_map(|(other, _)| other.ids.first());
        let parents: Vec<_> = others.filter(|id| id.len() > 3 && request.contains(*id)).collect();
        note.ids.first().is_some_and(|id| holds(export, id, &parents))
    };
    let held = objects.iter().filter(is_whole).count();
    Clause::new(text, held == objects.len(), [export.seq])
        .detail(format!("{held} of {}", counted(objects.len(), "object")))
}

/// The objects that existed when the export was asked for, each with the call that made it under the same credential.
fn objects_at<'v>(views: &'v Views<'_>, asked: &Exchange) -> Vec<(&'v LedgerNote, &'v Exchange)> {
    let notes =
        events_of!(views.trace, Ledger).filter(|(seq, note)| *seq < asked.seq && note.thing == Thing::Object);
    let latest: std::collections::BTreeMap<_, _> = notes.map(|(_, note)| (note.entry, note)).collect();
    let working = views
        .trace
        .answers()
        .find(|answer| answer.why.purpose == Purpose::Create && answer.worked())
        .map(|first| &first.why.credential);
    let made = |note: &'v LedgerNote| {
        let is_its_create = |answer: &&Exchange| {
            answer.why.object == Some(note.entry) && answer.why.purpose == Purpose::Create && answer.worked()
        };
        Some((
            note,
            views
                .trace
                .answers()
                .find(is_its_create)
                .filter(|create| Some(&create.why.credential) == working)?,
        ))
    };
    latest.into_values().filter(|note| note.state == EntryState::Made).filter_map(made).collect()
}

/// A relation shows as the parent's id in the object's own record, or in one that the object is nested in.
fn holds(export: &Exchange, id: &str, parents: &[&String]) -> bool {
    let Some(json) = export.json() else {
        return export
            .text()
            .lines()
            .any(|row| row.contains(id) && parents.iter().all(|parent| row.contains(*parent)));
    };
    let has = |record: &Value, wanted: &str| {
        record.as_object().is_some_and(|members| members.values().any(|value| plain_text(value) == wanted))
    };
    walk(json).filter(|(_, record)| has(record, id)).any(|(place, record)| {
        let is_nested_in = |parent: &str| {
            walk(json).any(|(outer, record)| place.starts_with(&format!("{outer}/")) && has(record, parent))
        };
        parents.iter().all(|parent| record.to_string().contains(*parent) || is_nested_in(parent))
    })
}
