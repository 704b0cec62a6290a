//! DOCS-03: an error reference with each code's meaning and fix.

use std::collections::{BTreeMap, HashSet};

use crate::formats::page::Page;
use crate::formats::text::pattern::{Pattern, pattern};
use crate::formats::text::prose::{shorten, word_count};
use crate::formats::text::words::Words;
use crate::grade::views::{Docs, Passage};
use crate::grade::{Class, Clause, Finding, Rule, Views, counted, listed};
use crate::lexicon::topic::{Topic, names_error_list, page_key};
use crate::trace::{Document, Question, Seq, Sought, Stop};

pub(super) const RULE: Rule = Rule {
    id: "DOCS-03",
    class: Class::Recommended,
    title: "Error codes are documented",
    method: "A page or section on errors must list at least two codes or statuses, or each code must have a \
        page. Most entries must give a meaning, \
        most a fix, and the docs must hold every code that the drive met. All of that: pass. Less: partly. No \
        such list: fail.",
    advice: "List every error code in one table, with what it means and what the caller should do.",
    grade: |views| views.with_docs(|docs| docs.unless_unread(&[Topic::Errors], grade(views, docs))),
};

/// So many entries make a reference wherever they stand.
const LONG_LIST: usize = 4;

/// A code with the lines that follow it.
struct Entry {
    text: String,
    /// What stands in a table's column for the fix, or under a heading for it.
    remedy: Option<String>,
}

struct List<'v> {
    document: &'v Document,
    page: &'v Page,
    entries: Vec<Entry>,
    /// Such a page is as often about a build, a deployment or somebody else's tool.
    is_troubleshooting: bool,
}

impl Entry {
    fn meaning(&self) -> Option<String> {
        (word_count(&self.text) >= 3).then(|| shorten(&self.text))
    }

    /// The code and its fix, without what stands between them.
    fn fix(&self) -> Option<String> {
        let advice =
            || Some(self.text[advice().find(&self.text)?.start()..].trim_start_matches(['.', '|', ' ']));
        let fix = self.remedy.as_deref().or_else(advice)?;
        Some(shorten(&format!("{} … {fix}", self.text.split([' ', '|']).next()?.trim_end_matches('.'))))
    }
}

fn grade(views: &Views<'_>, docs: &Docs<'_>) -> Finding {
    let best = lists(docs)
        .into_iter()
        .chain(pages_per_code(docs))
        .filter(|list| list.entries.len() >= 2 && !are_the_readers(&list.entries))
        .rev()
        .max_by_key(|List { document, entries, is_troubleshooting, .. }| {
            let most = |has: fn(&&Entry) -> bool| entries.iter().filter(has).count() * 2 > entries.len();
            let is_whole = entries.len() >= LONG_LIST && most(|entry| entry.fix().is_some());
            let names_codes = most(|entry| !is_status(&entry.text));
            (!is_troubleshooting, is_whole, names_codes, entries.len(), document.sought() != Sought::LlmsFull)
        });
    let Some(List { document, page, entries, is_troubleshooting }) = best.or_else(|| untitled_list(docs))
    else {
        return uncoded_list(docs)
            .map_or_else(|| docs.missing("No page or section lists the errors."), Finding::not_measured);
    };
    let path = page.url.path();
    if is_troubleshooting {
        let reason = format!(
            "{path} helps with some failures, but the rules cannot tell whether those are the API's errors."
        );
        return Finding::not_measured(
            Stop::stuck(reason).with_remedy("Read that page, and judge it yourself."),
        );
    }
    let most_have = |text: &str, part: fn(&Entry) -> Option<String>| {
        let count = entries.iter().filter_map(part).count();
        let quote = if count * 2 > entries.len() { entries.iter().find_map(part) } else { None };
        match (quote, docs.illegible()) {
            (Some(words), _) => Passage::on_page(document, page, words).clause(text),
            (None, Some(stop)) => Clause::unchecked(text, stop),
            (None, None) => {
                Clause::new(text, false, [document.seq()]).detail(format!("{count} of {} do.", entries.len()))
            }
        }
    };
    let lists = Clause::new("The docs list error codes", true, [document.seq()]);
    let meanings =
        most_have("The entries give a meaning", Entry::meaning).asking(Question::GivesErrorMeanings);
    let fixes = most_have("The entries give a fix", Entry::fix).asking(Question::GivesErrorFixes);
    let met = holds_codes_met(views, docs);

    let mut lacks: Vec<String> = [(&meanings, "meanings"), (&fixes, "fixes")]
        .iter()
        .filter(|(clause, _)| clause.is_unmet())
        .map(|(_, name)| (*name).to_owned())
        .collect();
    lacks.extend(met.iter().filter(|clause| clause.is_unmet()).filter_map(|clause| clause.detail.clone()));
    let ending = if lacks.is_empty() {
        "with meanings and fixes".to_owned()
    } else {
        format!("but lacks {}", listed(&lacks))
    };
    let summary = format!("{path} lists {}, {ending}.", counted(entries.len(), "error"));
    Finding::of_clauses(summary, [lists, meanings, fixes].into_iter().chain(met)).declared()
}

/// The list of each page and each section on errors.
fn lists<'v>(docs: &Docs<'v>) -> Vec<List<'v>> {
    let general =
        pattern!(r"\b(api|reference|docs|documentation|intro\w*|overview|start\w*|quickstart|guide)\b");
    let names_errors = |title: &str| Words::of(title).has_any(&["error", "code"]);
    let mut lists = Vec::new();
    for (index, &(document, page)) in docs.texts.iter().enumerate() {
        if names_error_list(page.heading()) || Topic::Errors.certainty("", &page.url) == 2 {
            let is_troubleshooting = !names_errors(page.heading()) && !names_errors(page.url.path());
            lists.push(List { document, page, entries: entries(&page.text), is_troubleshooting });
        }
        let sections = page.sections().filter(|section| names_error_list(&section.heading.text));
        // A few errors on the page of one call or command are that call's, and no reference.
        let is_general = index == 0
            || (general.is_match(page.heading()) && !pattern!(r"\bwebhook").is_match(page.heading()));
        for section in sections {
            let (entries, is_troubleshooting) = (entries(section.text), !names_errors(&section.heading.text));
            if is_general || entries.iter().filter_map(Entry::meaning).count() >= LONG_LIST {
                lists.push(List { document, page, entries, is_troubleshooting });
            }
        }
    }
    lists
}

/// The one page that explains many statuses, whatever it is called. Where several do, each is about one call.
fn untitled_list<'v>(docs: &Docs<'v>) -> Option<List<'v>> {
    const FEWEST_STATUSES: usize = 6;
    let list_on = |&(document, page): &(&'v Document, &'v Page)| {
        let mut entries = entries(&page.text);
        entries.retain(|entry| is_status(&entry.text) && entry.meaning().is_some());
        (entries.len() >= FEWEST_STATUSES).then_some(List {
            document,
            page,
            entries,
            is_troubleshooting: false,
        })
    };
    let mut lists = docs.texts.iter().filter_map(list_on);
    let first = lists.next()?;
    lists.all(|other| other.page.heading() == first.page.heading()).then_some(first)
}

/// Why a person must judge a page that gives fixes for errors which have no code.
fn uncoded_list(docs: &Docs<'_>) -> Option<Stop> {
    let gives_fixes = |page: &Page| page.text.lines().filter(|line| fix_head().is_match(line)).count() >= 2;
    let (_, page) = docs.texts.iter().find(|(_, page)| {
        pattern!(r"\berrors\b").is_match(page.heading())
            && names_error_list(page.heading())
            && gives_fixes(page)
    })?;
    let stop = Stop::stuck(format!(
        "{} gives fixes for errors, but the rules find no codes on it.",
        page.url.path()
    ));
    Some(stop.with_remedy("Read that page, and judge it yourself."))
}

/// An entry for each page that stands below one on errors and is named after a code, with the first of them.
fn pages_per_code<'v>(docs: &Docs<'v>) -> Option<List<'v>> {
    let is_one = |page: &Page| {
        let key = page_key(&page.url);
        let (folder, name) = key.rsplit_once('/').unwrap_or_default();
        folder.split('/').any(|part| Words::of(part).is_any(&["error", "error code", "problem"]))
            && (code().is_match(page.heading()) || code().is_match(name))
    };
    let mut seen = HashSet::new();
    let mut pages: Vec<_> =
        docs.texts.iter().filter(|(_, page)| is_one(page) && seen.insert(page_key(&page.url))).collect();
    let entry = |page: &Page| Entry {
        text: page.prose().trim().replace('\n', ". "),
        remedy: page.sections().find(|it| fix_head().is_match(&it.heading.text)).map(|it| shorten(it.text)),
    };
    // The quotes are from the first page.
    pages.sort_by_cached_key(|(_, page)| entry(page).remedy.is_none());
    let &&(document, page) = pages.first()?;
    Some(List {
        document,
        page,
        entries: pages.iter().map(|(_, page)| entry(page)).collect(),
        is_troubleshooting: false,
    })
}

/// Whether the errors are those of the reader's own server, as on a page about webhooks.
fn are_the_readers(entries: &[Entry]) -> bool {
    let own =
        pattern!(r"\byour (own )?(server|endpoint|firewall|handler|receiver|listener|site|origin|proxy)\b");
    entries.iter().filter(|entry| own.is_match(&entry.text)).count() * 2 > entries.len()
}

/// Whether an entry has only an HTTP status, and no code of the product's.
fn is_status(entry: &str) -> bool {
    pattern!(r"^(HTTP |Error )?[45]\d\d\b").is_match(entry) && !pattern!(r"\| \w+_\w+ \|").is_match(entry)
}

fn code() -> &'static Pattern {
    pattern!(
        r"^(HTTP |Error )?([45]\d\d\b|-?\d{3,6}\b|(?-i:[a-z]+([_.][a-z0-9]+)+|[A-Z][A-Z0-9]*(_[A-Z0-9]+)+|[A-Z]{1,4}-?\d{2,5}|([A-Z][a-z]+)+(Error|Exception))\b)|^[\w.-]+ \| [45]\d\d\b"
    )
}

fn fix_head() -> &'static Pattern {
    pattern!(
        r"^(how to )?(fix|solution|resolution|resolve|remedy|action|what to do|next step|recommend|troubleshoot)"
    )
}

fn entries(text: &str) -> Vec<Entry> {
    const LINES_PER_ENTRY: usize = 6;
    let (mut entries, mut fix_column, mut lines_taken) = (Vec::<Entry>::new(), None, LINES_PER_ENTRY);
    for line in text.lines() {
        let cells: Vec<&str> = line.split(" | ").collect();
        // A code that is a plain word, such as `forbidden`, shows only by the status under it.
        let is_status_line = pattern!(r"^status( code)?:? [45]\d\d\b").is_match(line) && lines_taken > 1;
        // Not a success, a call of a function, a setting, the name of a file, or a sentence about a method.
        let is_no_error = pattern!(
            r#"^(["{]|[123]\d\d\b|[\w.]+[(=]|errors\.|(?-i:[a-z]+(\.[a-zA-Z]+)+ [a-z]+ [a-z]+\b)|\S+\.(m?js|ts|json|py|html|css|md|ya?ml|txt)\b)"#
        )
        .is_match(line);
        if (code().is_match(line) || is_status_line) && !is_no_error {
            let remedy =
                fix_column.and_then(|column: usize| cells.get(column)).filter(|cell| word_count(cell) > 0);
            entries.push(Entry { text: line.to_owned(), remedy: remedy.map(|cell| (*cell).to_owned()) });
            // A table's row is a whole entry.
            lines_taken = if cells.len() > 1 { LINES_PER_ENTRY } else { 1 };
        } else if cells.len() > 1 {
            fix_column = cells.iter().position(|cell| fix_head().is_match(cell)).or(fix_column);
        } else if let Some(entry) = entries.last_mut()
            && lines_taken < LINES_PER_ENTRY
        {
            entry.text.extend([if entry.text.ends_with('.') { " " } else { ". " }, line]);
            lines_taken += 1;
        }
    }
    entries
}

fn advice() -> &'static Pattern {
    pattern!(
        r"(?x) [.|:;,—–-]\s+(please\s|then\s)?(check|retry|try|use|send|wait|verify|ensure|make\ssure|provide|pass|add|remove|reduce|upgrade
                  |contact|correct|fix|set|include|create|request\san?|refresh|choose|pick|supply|back\soff|slow\sdown|sign|log|move)\s
          | \b(you\s(should|must|can|need)|to\s(fix|resolve)|solution|resolution|try\sagain)\b"
    )
}

/// `None` if the drive met no error with a code.
fn holds_codes_met(views: &Views<'_>, docs: &Docs<'_>) -> Option<Clause> {
    let text = "They hold every code that the drive met";
    // A code that is an address is documented under its last part.
    let name = |code: String| code.trim_end_matches('/').rsplit(['/', '#']).next().map(str::to_owned);
    let errors = views.api_errors().filter_map(|(answer, error)| Some((name(error.code?)?, answer.seq)));
    let met: BTreeMap<String, Seq> = errors.collect();
    let is_written = |code: &str| docs.texts.iter().any(|(_, page)| page.text.contains(code));
    let (missing, evidence): (Vec<String>, Vec<Seq>) = met
        .iter()
        .filter(|(code, _)| !is_written(code))
        .map(|(code, seq)| (format!("`{code}`"), *seq))
        .unzip();
    match (met.is_empty(), missing.is_empty(), docs.unread()) {
        (true, ..) => None,
        (_, true, _) => Some(Clause::new(text, true, met.into_values())),
        (_, false, Some(stop)) => Some(Clause::unchecked(text, stop)),
        (_, false, None) => Some(Clause::new(text, false, evidence).detail(listed(&missing))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_come_from_rows_and_from_headings() {
        let table = entries("Code | Meaning | What to do\ntoo_big | Large | Split it\n404 | Gone");
        assert_eq!(
            table.iter().map(Entry::fix).collect::<Vec<_>>(),
            [Some("too_big … Split it".into()), None]
        );
        let headed = entries(
            "Errors\nRATE_LIMITED\nToo many calls\nWait a minute\nNoSuchKeyError\nThe key is unknown",
        );
        assert!(entries("shelf.open fails in one of two ways\nshelf.close never fails at all").is_empty());
        assert_eq!(headed.iter().map(|entry| entry.fix().is_some()).collect::<Vec<_>>(), [true, false]);
    }
}
