//! DOCS-09: changes, versions and deprecations carry dates.

use crate::formats::page::Page;
use crate::formats::text::pattern::{Pattern, pattern};
use crate::formats::text::prose::{quote, shorten};
use crate::grade::views::{Docs, Passage};
use crate::grade::{Class, Clause, Finding, Rule, Views, listed};
use crate::lexicon::topic::{Topic, is_changelog};
use crate::trace::{Document, Question, Sought};

pub(super) const RULE: Rule = Rule {
    id: "DOCS-09",
    class: Class::Recommended,
    title: "Changes carry dates",
    method: "Three clauses: a changelog has dates; four in five reference pages show the API's version; each deprecation in \
        the spec or on a reference page has a date, there or in the changelog. The last counts only if something \
        is deprecated. All: pass. Some: partly. None: fail.",
    advice: "Keep a dated changelog, show the version on reference pages, and give each deprecation its dates.",
    grade: |views: &Views<'_>| views.with_docs(grade),
};

fn date() -> &'static Pattern {
    pattern!(
        r"(?x) \b20\d\d[-/.年][01]?\d[-/.月][0-3]?\d | \b20\d\d-(0[1-9]|1[0-2])\b | \b[0-3]?\d[./][0-3]?\d[./]20\d\d\b
          | \b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?\s([0-3]?\d(st|nd|rd|th)?,?\s)?20\d\d\b"
    )
}

fn grade(docs: &Docs<'_>) -> Finding {
    let logs = changelogs(docs);
    let parts = [
        ("a dated changelog", Some(is_dated(docs, &logs).asking(Question::DatesItsChanges))),
        ("the API version on reference pages", Some(shows_version(docs).asking(Question::ShowsApiVersion))),
        (
            "dates for deprecations",
            deprecations_are_dated(docs, &logs).map(|it| it.asking(Question::DatesItsDeprecations)),
        ),
    ];
    let names = |wanted: fn(&Clause) -> bool| {
        let chosen = parts.iter().filter(|(_, clause)| clause.as_ref().is_some_and(wanted));
        listed(&chosen.map(|(name, _)| *name).collect::<Vec<_>>())
    };
    let summary = match names(Clause::is_unmet) {
        lacking if lacking.is_empty() => format!("The docs have {}.", names(Clause::is_met)),
        lacking => format!("The docs lack {lacking}."),
    };
    Finding::of_clauses(summary, parts.into_iter().filter_map(|(_, clause)| clause)).declared()
}

/// The text of each page and each section that is a changelog.
fn changelogs<'v>(docs: &Docs<'v>) -> Vec<(&'v Document, &'v str)> {
    let own = docs
        .site
        .pages()
        .filter(|(page, _)| docs.site.first(Sought::Changelog).is_some_and(|log| log.url() == page.url()));
    // Among the docs, a page such as "Reviewing changes" is a guide.
    let own = own.filter(|(document, _)| docs.pages.iter().all(|(page, _)| page.url() != document.url()));
    let named = docs.texts.iter().copied().filter(|(_, page)| is_changelog(page.heading(), &page.url));
    let pages = own.chain(named).map(|(document, page)| (document, page.text.as_str()));
    let sections = docs.texts.iter().flat_map(|(document, page)| {
        let logs = page.sections().filter(|section| {
            pattern!(r"change ?log|release notes|version history").is_match(&section.heading.text)
        });
        logs.map(move |section| (*document, section.text))
    });
    pages.chain(sections).collect()
}

fn is_dated(docs: &Docs<'_>, logs: &[(&Document, &str)]) -> Clause {
    let text = "A changelog has dates";
    // A generator's "last updated" stamp dates the page, not a change.
    let is_entry = |line: &&str| {
        date().is_match(line)
            && !pattern!(r#"last (updated|modified|edited)|©|copyright|^\s*["{]"#).is_match(line)
    };
    if let Some((log, line)) = logs.iter().find_map(|(log, text)| Some((log, text.lines().find(is_entry)?))) {
        return Passage::new(log, shorten(line)).clause(text);
    }
    let linked =
        docs.site.documents(Sought::Changelog).filter(|log| log.look.is_named()).find_map(Document::doubt);
    let scripted =
        logs.iter().any(|(log, _)| docs.site.is_unrendered_shell(log)).then(|| docs.unrendered.clone());
    match (linked.or(scripted).or_else(|| docs.illegible()), logs.first()) {
        (Some(stop), _) => Clause::unchecked(text, stop),
        (None, Some((log, _))) => {
            Clause::new(text, false, [log.seq()]).detail(format!("{} has none.", log.url().path()))
        }
        (None, None) => docs.clause(text, None),
    }
}

fn shows_version(docs: &Docs<'_>) -> Clause {
    let text = "Reference pages show the API version";
    let version = pattern!(r"\bv\d+\b|\bversion\W{1,3}(is )?\d|\b\d+\.\d+\.\d+\b[^.]");
    let pages = docs.reference_pages();
    let in_spec = docs.site.spec().is_some_and(|found| !found.spec.document()["info"]["version"].is_null());
    let passage = |(document, page): &(&Document, &Page)| {
        let shown = quote(&page.full_text, pattern!(r"\bv\d+\b"))
            .or_else(|| quote(&page.full_text, version))
            .or_else(|| quote(&page.title, version));
        let by_viewer =
            (document.is_viewer() && in_spec).then(|| "The viewer shows the spec's version.".to_owned());
        Some(Passage::new(document, shown.or(by_viewer)?))
    };
    let lacking: Vec<&Document> =
        pages.iter().filter(|page| passage(page).is_none()).map(|(document, _)| *document).collect();
    // A reference folder also has a few guides, such as the one on rate limits.
    let is_usual = lacking.len() * 5 <= pages.len();
    match (pages.first(), is_usual, docs.unseen()) {
        (None, ..) => {
            docs.clause(text, docs.find(Topic::Reference, pattern!(r"\b(api|server) version\b.*\d")))
        }
        (Some(_), true, _) => docs.clause(text, pages.iter().find_map(passage)),
        (_, false, Some(stop)) if lacking.iter().all(|page| docs.site.is_unrendered_shell(page)) => {
            Clause::unchecked(text, stop)
        }
        _ => {
            let paths: Vec<&str> = lacking.iter().map(|page| page.url().path()).collect();
            Clause::new(text, false, lacking.iter().map(|page| page.seq()))
                .detail(format!("Not on {}.", listed(&paths)))
        }
    }
}

/// `None` if nothing is deprecated.
fn deprecations_are_dated(docs: &Docs<'_>, logs: &[(&Document, &str)]) -> Option<Clause> {
    let text = "Each deprecation has a date";
    let says_so = pattern!(r"deprecat|sunset|remov|retire");
    // Under a dated heading of the changelog, an announcement has that date.
    let is_logged = |name: &str| {
        logs.iter().any(|(_, log)| {
            date().is_match(log) && log.lines().any(|line| line.contains(name) && says_so.is_match(line))
        })
    };
    let mut all = Vec::new();
    if let Some(found) = docs.site.spec() {
        for operation in found.spec.operations().iter().filter(|operation| operation.deprecated) {
            let notes = operation.place.value().as_object().into_iter().flatten();
            let mut notes = notes.filter(|(key, _)| {
                matches!(key.as_str(), "summary" | "description") || key.starts_with("x-")
            });
            let is_dated =
                notes.any(|(_, note)| date().is_match(&note.to_string())) || is_logged(&operation.path);
            all.push((found.seq, operation.label(), is_dated));
        }
    }
    if all.is_empty() {
        for (document, page) in docs.reference_pages() {
            let announcing = pattern!(r"\b(is|are|been|now) deprecated\b|^deprecated\b");
            for line in page.prose().lines().filter(|line| announcing.is_match(line)) {
                all.push((
                    document.seq(),
                    format!("\"{}\"", shorten(line)),
                    date().is_match(line) || is_logged("eprecat"),
                ));
            }
        }
    }
    let undated: Vec<&str> =
        all.iter().filter(|(.., is_dated)| !is_dated).map(|(_, name, _)| name.as_str()).collect();
    let unread_log =
        docs.site.documents(Sought::Changelog).filter(|log| log.look.is_named()).find_map(Document::doubt);
    match unread_log.or_else(|| docs.out_of_reach()) {
        Some(stop) if !undated.is_empty() => Some(Clause::unchecked(text, stop)),
        _ => Some(Clause::new(text, undated.is_empty(), [all.first()?.0]).detail(listed(&undated))),
    }
}
