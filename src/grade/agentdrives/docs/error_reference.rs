//! DOCS-03: an error reference with each code's meaning and fix.

use std::collections::{BTreeMap, HashSet};

use crate::formats::page::Page;
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::{shorten, tokens, word_count};
use crate::formats::text::words::Words;
use crate::grade::views::{Docs, Passage};
use crate::grade::{Class, Clause, Finding, Rule, Views, counted, listed};
use crate::lexicon::error_list::{Entry, advice_apart, entries, is_code, names_fix};
use crate::lexicon::topic::{Topic, names_all_errors, names_error_list, page_key};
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
const SHORT_LIST: usize = 3;
const TELLING_WORDS: usize = 6;

struct List<'v> {
    document: &'v Document,
    page: &'v Page,
    entries: Vec<Entry>,
    standing: Standing,
}

/// How surely a list is the reference of the API's errors, weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    /// Such a page is as often about a build, a deployment or somebody else's tool.
    Troubleshooting,
    /// A section on the page of one feature.
    OfFeature,
    /// A section on a page such as "Loans API", which may be all the API that there is.
    OfOneApi,
    /// A page on one kind of error, or a section of an introduction.
    Likely,
    /// A page that is called just that.
    Plain,
}

fn grade(views: &Views<'_>, docs: &Docs<'_>) -> Finding {
    let mut lists = lists(docs);
    lists.extend(pages_per_code(docs));
    lists.retain(|list| list.entries.len() >= 2 && !are_the_readers(&list.entries));
    let gives_fixes = |list: &&List<'_>| {
        let fixed = list.entries.iter().filter(|entry| entry.fix().is_some());
        fixed.filter(|entry| entry.has_status() || list.standing >= Standing::Likely).count() >= SHORT_LIST
    };
    let with_fixes: Vec<_> =
        lists.iter().filter(gives_fixes).map(|list| (list.standing, list.page)).collect();
    let best = lists.into_iter().rev().max_by_key(|List { document, entries, standing, .. }| {
        let most = |has: fn(&&Entry) -> bool| entries.iter().filter(has).count() * 2 > entries.len();
        let is_whole = entries.len() >= LONG_LIST && most(|entry| entry.fix().is_some());
        let names_codes = most(|entry| !entry.is_status());
        let standing = if entries.len() < LONG_LIST { *standing.min(&Standing::Likely) } else { *standing };
        (standing, is_whole, names_codes, entries.len(), document.sought() != Sought::LlmsFull)
    });
    let Some(List { document, page, entries, standing }) = best.or_else(|| untitled_list(docs)) else {
        return uncoded_list(docs)
            .map_or_else(|| docs.missing("No page or section lists the errors."), Finding::not_measured);
    };
    let path = Passage::on_page(document, page, String::new()).path;
    // So many HTTP statuses are the API's. Without fixes they fall short, whether or not they are the whole list.
    let most =
        |has: fn(&Entry) -> bool| entries.iter().filter(|entry| has(entry)).count() * 2 > entries.len();
    let falls_short =
        entries.len() >= LONG_LIST && most(Entry::has_status) && !most(|entry| entry.fix().is_some());
    if standing <= Standing::OfFeature && !falls_short {
        let reason = format!(
            "{path} helps with some failures, but the rules cannot tell whether those are the API's errors."
        );
        return Finding::not_measured(
            Stop::stuck(reason).with_remedy("Read that page, and judge it yourself."),
        );
    }
    let entries = without_bare_statuses(entries);
    let most_have = |text: &str, part: fn(&Entry) -> Option<String>, doubt: Option<Stop>| {
        let count = entries.iter().filter_map(part).count();
        // An entry with a status is surely an error, and a short cell may only be its name.
        let merit =
            |(entry, words): &(&Entry, String)| (!entry.has_status(), word_count(words) < TELLING_WORDS);
        let best = entries.iter().filter_map(|entry| Some((entry, part(entry)?))).min_by_key(merit);
        let quote = best.map(|(_, words)| words).filter(|_| count * 2 > entries.len());
        match (quote, docs.illegible().or(doubt)) {
            (Some(words), _) => Passage::on_page(document, page, words).clause(text),
            (None, Some(stop)) => Clause::unchecked(text, stop),
            (None, None) => {
                Clause::new(text, false, [document.seq()]).detail(format!("{count} of {} do.", entries.len()))
            }
        }
    };
    let lists = Clause::new("The docs list error codes", true, [document.seq()]);
    let meanings =
        most_have("The entries give a meaning", Entry::meaning, None).asking(Question::GivesErrorMeanings);
    // Beside the reference, only a page of help can make up for it.
    let may_stand_in = |other: Standing| {
        standing < Standing::Plain || other == Standing::Troubleshooting || other >= Standing::Likely
    };
    let elsewhere =
        with_fixes.iter().find(|(its, other)| other.heading() != page.heading() && may_stand_in(*its));
    let apart = advice_apart(page).map(|title| format!("\"{title}\" on {path}"));
    let apart = apart.or_else(|| Some(format!("the page \"{}\"", elsewhere?.1.heading()))).map(|place| {
        Stop::undecided(format!("The rules cannot tell whether {place} gives a fix for most errors."))
    });
    let fixes = most_have("The entries give a fix", Entry::fix, apart).asking(Question::GivesErrorFixes);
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

/// Beside the product's own codes, a table of statuses that gives few fixes only says how HTTP works.
fn without_bare_statuses(mut entries: Vec<Entry>) -> Vec<Entry> {
    let statuses = entries.iter().filter(|entry| entry.is_status()).count();
    let with_fix = entries.iter().filter(|entry| entry.is_status() && entry.fix().is_some()).count();
    if entries.len() - statuses >= LONG_LIST && with_fix * 2 < statuses {
        entries.retain(|entry| !entry.is_status());
    }
    entries
}

/// The list of each page and each section on errors.
fn lists<'v>(docs: &Docs<'v>) -> Vec<List<'v>> {
    let general = pattern!(
        r"^(apis?|rest|http|reference|docs|documentation|intro\w*|overview|get(ting)?|start\w*|quick(start)?|guide|developers?|v\d+|the|to|with|using)$"
    );
    let names = docs.site.names();
    let names_errors = |title: &str| Words::of(title).has_any(&["error", "code"]);
    let mut lists = Vec::new();
    for (index, &(document, page)) in docs.texts.iter().enumerate() {
        if names_error_list(page.heading()) || Topic::Errors.certainty("", &page.url) == 2 {
            let standing = if !names_errors(page.heading()) && !names_errors(page.url.path()) {
                Standing::Troubleshooting
            } else if names_all_errors(page.heading()) {
                Standing::Plain
            } else {
                Standing::Likely
            };
            lists.push(List { document, page, entries: entries(&page.text), standing });
        }
        // Its sections are parts of the one list.
        if names_all_errors(page.heading()) && names_errors(page.heading()) {
            continue;
        }
        let sections = page.sections().filter(|section| names_error_list(&section.heading.text));
        // A few errors on the page of one call or command are that call's, and no reference.
        let is_general = index == 0
            || pattern!(r"/api(-reference)?(/(overview|introduction))?$").is_match(&page_key(&page.url))
            || tokens(page.heading()).all(|word| general.is_match(&word) || names.contains(&word));
        let is_one_api = pattern!(r"^(\w+ ){1,2}api$").is_match(page.heading())
            && !pattern!(r"\bwebhook").is_match(page.heading());
        // Every call meets the page on authentication, so its errors may be all that the docs list.
        let is_one_api = is_one_api || Topic::Auth.certainty(page.heading(), &page.url) == 4;
        for section in sections {
            let entries = entries(section.text);
            let standing = if !names_errors(&section.heading.text) {
                Standing::Troubleshooting
            } else if is_general {
                Standing::Likely
            } else if is_one_api {
                Standing::OfOneApi
            } else {
                Standing::OfFeature
            };
            let explained = entries.iter().filter(|entry| entry.meaning().is_some());
            let statuses = explained.clone().filter(|entry| entry.has_status()).count();
            let may_be_the_apis = standing == Standing::OfFeature && statuses >= 2;
            if is_general || is_one_api || may_be_the_apis || explained.count() >= LONG_LIST {
                lists.push(List { document, page, entries, standing });
            }
        }
    }
    lists
}

/// The one page that explains many statuses, whatever it is called. Where several do, each is about one call.
fn untitled_list<'v>(docs: &Docs<'v>) -> Option<List<'v>> {
    const FEWEST_STATUSES: usize = 5;
    let list_on = |&(document, page): &(&'v Document, &'v Page)| {
        let mut entries = entries(&page.text);
        entries.retain(|entry| entry.is_status() && entry.meaning().is_some());
        (entries.len() >= FEWEST_STATUSES).then_some(List {
            document,
            page,
            entries,
            standing: Standing::Likely,
        })
    };
    let mut lists = docs.texts.iter().filter_map(list_on);
    let first = lists.next()?;
    lists.all(|other| other.page.heading() == first.page.heading()).then_some(first)
}

/// Why a person must judge a page on errors in which the rules find no codes.
fn uncoded_list(docs: &Docs<'_>) -> Option<Stop> {
    const MANY_LINES: usize = 12;
    let may_list = |page: &Page| {
        page.text.lines().filter(|line| names_fix(line)).count() >= 2
            || page.prose().lines().count() >= MANY_LINES
    };
    let (_, page) = docs.texts.iter().find(|(_, page)| {
        pattern!(r"\berrors\b").is_match(page.heading()) && names_error_list(page.heading()) && may_list(page)
    })?;
    let stop =
        Stop::stuck(format!("{} is about errors, but the rules find no codes on it.", page.url.path()));
    Some(stop.with_remedy("Read that page, and judge it yourself."))
}

/// An entry for each page that stands below one on errors and is named after a code, with the first of them.
fn pages_per_code<'v>(docs: &Docs<'v>) -> Option<List<'v>> {
    let is_one = |page: &Page| {
        let key = page_key(&page.url);
        let (folder, name) = key.rsplit_once('/').unwrap_or_default();
        folder.split('/').any(|part| Words::of(part).is_any(&["error", "error code", "problem"]))
            && (is_code(page.heading()) || is_code(name) || page.text.contains(&format!("\"{name}\"")))
    };
    let mut seen = HashSet::new();
    let mut pages: Vec<_> =
        docs.texts.iter().filter(|(_, page)| is_one(page) && seen.insert(page_key(&page.url))).collect();
    let entry = |page: &Page| Entry {
        text: pattern!(r"[.:]?\n").replace_all(page.prose().trim(), ". ").into_owned(),
        remedy: page
            .sections()
            .find(|it| it.heading.text.split(" and ").any(names_fix))
            .map(|it| shorten(it.text)),
    };
    // The quotes are from the first page.
    pages.sort_by_cached_key(|(_, page)| entry(page).remedy.is_none());
    let &&(document, page) = pages.first()?;
    Some(List {
        document,
        page,
        entries: pages.iter().map(|(_, page)| entry(page)).collect(),
        standing: Standing::Plain,
    })
}

/// Whether the errors are those of the reader's own server, as on a page about webhooks.
fn are_the_readers(entries: &[Entry]) -> bool {
    let own =
        pattern!(r"\byour (own )?(server|endpoint|firewall|handler|receiver|listener|site|origin|proxy)\b");
    entries.iter().filter(|entry| own.is_match(&entry.text)).count() * 2 > entries.len()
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
