//! LEAVE-03: the data can be taken along, and the way out is self-serve.

use serde_json::Value;

use crate::formats::openapi::Operation;
use crate::formats::text::data::{plain_text, walk};
use crate::formats::text::path::last_segment;
use crate::formats::text::words::Words;
use crate::grade::{Class, Clause, Finding, Rule, Verdict, Views, counted};
use crate::lexicon::account::Role;
use crate::lexicon::billing::Billing;
use crate::lexicon::claims::Claim;
use crate::lexicon::{effect, near_misses};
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
    grade,
};

fn grade(views: &Views<'_>) -> Finding {
    if let Some(absence) = views.keyless() {
        return absence.not_applicable("The product needs no account and no key.");
    }
    // `doubt` tells of an operation that may meet the clause.
    let clause = |text: &str, route: Option<(Seq, &Operation)>, claim, doubt: Option<String>| {
        let found = match route {
            Some((spec, operation)) => Clause::new(text, true, [spec]).detail(operation.label()),
            None => views.claim_clause(text, claim, views.absent_from_docs_and_spec()),
        };
        match doubt {
            Some(reason) if !found.is_met() => {
                Clause::unchecked(text, Stop::stuck(reason).with_remedy("Judge that operation yourself."))
            }
            _ => found,
        }
    };
    let cancels =
        views.billing_routes(Billing::Cancel).into_iter().find(|(route, _)| !views.saw_missing(route));
    let cancels = cancels.map(|(route, spec)| (spec, route));
    let doubt = partial_export(views)
        .map(|export| format!("{} exports something, and may cover the account's data.", export.label()));
    let export = clause("A data export is documented", views.route(Role::Export), Claim::DataExport, doubt);
    let (deletion, doubt) = match views.account_deletion() {
        Some((_, deletion)) if is_closed_to_its_user(views, deletion) => {
            let label = deletion.label();
            (None, Some(format!("{label} may be for administrators: its user may not read that address.")))
        }
        deletion => (deletion, unclear_exit(views).map(|exit| format!("{} may be a way out.", exit.label()))),
    };
    let exit =
        clause("A self-serve way out is documented", deletion.or(cancels), Claim::SelfServeExit, doubt);
    let finding = match views.evidence(Claim::ExitThroughSupport).shown() {
        Some(words) if !exit.is_met() => {
            let summary = format!("The way out goes through support: \"{}\"", words.text);
            Finding::new(Verdict::Partly, summary, [words.seq]).with([export, exit])
        }
        _ => {
            let summary = match (export.is_met(), exit.is_met()) {
                (true, true) => "Both a data export and a self-serve way out are documented.",
                (true, false) => "A data export is documented, but no way out.",
                (false, true) => "A self-serve way out is documented, but no data export.",
                (false, false) => "Neither a data export nor a way out is documented.",
            };
            Finding::of_clauses(summary, [export, exit])
        }
    };
    if finding.verdict.is_graded() { finding.declared().strict(holds_the_objects(views)) } else { finding }
}

/// Whether the drive's credential was forbidden to read the user that `deletion` takes by id.
fn is_closed_to_its_user(views: &Views<'_>, deletion: &Operation) -> bool {
    let read = Some(format!("GET {}", deletion.path));
    let mut reads =
        views.trace.answers().filter(|it| it.why.operation == read && it.why.credential.is_some()).peekable();
    deletion.path.contains('{') && reads.peek().is_some() && reads.all(|answer| answer.status() == Some(403))
}

fn unclear_exit<'v>(views: &'v Views<'_>) -> Option<&'v Operation> {
    let may_be_one = |it: &&Operation| near_misses::may_delete_account(it) && !views.saw_missing(it);
    views.site().spec()?.spec.operations().iter().find(may_be_one)
}

/// An export of one kind of thing. Whether that is the account's data takes knowing the product.
fn partial_export<'v>(views: &'v Views<'_>) -> Option<&'v Operation> {
    let exports = |operation: &&Operation| {
        let last = last_segment(&operation.path);
        let is_below_one =
            operation.path.split('/').any(|segment| Words::of(segment).is_any(&["export", "takeout"]));
        (is_below_one || (Words::of(last).has("export") && !last.starts_with('{')))
            && !effect::is_privileged(&operation.path)
    };
    views.site().spec()?.spec.operations().iter().find(exports)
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
