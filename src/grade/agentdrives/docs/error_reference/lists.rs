//! Finds the lists of errors in the docs, and rates how surely each is the API's reference.

use std::collections::HashSet;

use crate::formats::page::Page;
use crate::formats::text::path::last_segment;
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::{shorten, tokens};
use crate::formats::text::words::Words;
use crate::grade::Finding;
use crate::grade::views::Docs;
use crate::lexicon::error_list::{Entry, entries, is_code, names_fix};
use crate::lexicon::topic::{Topic, names_all_errors, names_error_list, page_key};
use crate::trace::{Document, Stop};

/// So many entries make a reference wherever they stand.
pub(super) const LONG_LIST: usize = 4;
const SHORT_LIST: usize = 3;

pub(super) struct List<'v> {
    pub document: &'v Document,
    pub page: &'v Page,
    pub entries: Vec<Entry>,
    pub standing: Standing,
}

/// How surely a list is the reference of the API's errors, weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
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

impl List<'_> {
    pub fn most(&self, has: fn(&Entry) -> bool) -> bool {
        self.entries.iter().filter(|entry| has(entry)).count() * 2 > self.entries.len()
    }

    /// Whether it may make up for the fixes that `best` lacks. One feature's list cannot do so for the reference.
    pub fn may_complete(&self, best: &Self) -> bool {
        let is_of_a_part = [Standing::OfFeature, Standing::OfOneApi].contains(&self.standing);
        let is_the_apis = |entry: &&Entry| entry.has_status() || self.standing >= Standing::Likely;
        self.page.heading() != best.page.heading()
            && !(is_of_a_part && best.standing == Standing::Plain)
            && self.entries.iter().filter(is_the_apis).filter_map(Entry::fix).count() >= SHORT_LIST
    }
}

/// Every list that may be the API's, in the order of the docs.
pub(super) fn lists<'v>(docs: &Docs<'v>) -> Vec<List<'v>> {
    let mut lists = on_pages(docs);
    lists.extend(pages_per_code(docs));
    lists.retain(|list| list.entries.len() >= 2 && !list.most(is_the_readers));
    if lists.is_empty() { untitled_list(docs).into_iter().collect() } else { lists }
}

/// The list of each page and each section on errors.
fn on_pages<'v>(docs: &Docs<'v>) -> Vec<List<'v>> {
    let general = pattern!(
        r"^(apis?|rest|http|reference|docs|documentation|intro\w*|overview|get(ting)?|start\w*|quick(start)?|guide|developers?|v\d+|the|to|with|using)$"
    );
    let names = docs.site.names();
    let names_errors = |title: &str| Words::of(title).has_any(&["error", "code"]);
    let mut lists = Vec::new();
    for (index, &(document, page)) in docs.texts.iter().enumerate() {
        let is_at_errors = names_all_errors(last_segment(&page_key(&page.url)));
        if page.heading().split(" and ").any(names_error_list) || is_at_errors {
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
        lists.extend(under_label(page).map(|entries| List {
            document,
            page,
            entries,
            standing: Standing::OfFeature,
        }));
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

/// The statuses below a line that names errors and is no heading, such as one in bold.
fn under_label(page: &Page) -> Option<Vec<Entry>> {
    const MOST_LINES: usize = 8;
    let is_label = |line: &str| {
        pattern!(r"^[\w ]{0,20}\berror[\w ]{0,20}:?$").is_match(line)
            && names_all_errors(line)
            && page.headings.iter().all(|heading| heading.text != line)
    };
    let below: Vec<&str> = page.text.lines().skip_while(|line| !is_label(line)).take(MOST_LINES).collect();
    let mut entries = entries(&below.join("\n"));
    entries.retain(Entry::is_status);
    (entries.len() >= SHORT_LIST).then_some(entries)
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

/// Leaves a page or section on errors in which the rules find no codes to a person.
pub(super) fn uncoded_list(docs: &Docs<'_>) -> Option<Finding> {
    const MANY_LINES: usize = 12;
    let may_list = |page: &Page| {
        page.text.lines().filter(|line| names_fix(line)).count() >= 2
            || page.prose().lines().count() >= MANY_LINES
    };
    let is_on_errors = |page: &Page| {
        pattern!(r"\b(errors|codes)\b").is_match(page.heading())
            && names_error_list(page.heading())
            && may_list(page)
    };
    let has_section = |page: &Page| {
        let mut sections =
            page.sections().filter(|it| pattern!(r"\berror(s| codes)$").is_match(&it.heading.text));
        sections.any(|section| {
            section.text.lines().filter(|line| pattern!(r"\b\d{3,4}\b| \| ").is_match(line)).count()
                > SHORT_LIST
        })
    };
    let with = |has: &dyn Fn(&Page) -> bool| docs.texts.iter().find(|(_, page)| has(page));
    let (document, page) = with(&is_on_errors).or_else(|| with(&has_section))?;
    let reason = format!("{} is about errors, but the rules find no list of codes on it.", page.url.path());
    Some(Finding::not_measured(Stop::unclear_page(reason)).of_page(document.seq()))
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

/// Whether the error is one of the reader's own server, as on a page about webhooks.
fn is_the_readers(entry: &Entry) -> bool {
    pattern!(r"\byour (own )?(server|endpoint|firewall|handler|receiver|listener|site|origin|proxy)\b")
        .is_match(&entry.text)
}
