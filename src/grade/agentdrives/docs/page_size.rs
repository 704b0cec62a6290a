//! DOCS-08: a page fits one fetch, and needs no script.

use crate::formats::page::Page;
use crate::formats::text::prose::word_count;
use crate::grade::views::Docs;
use crate::grade::{Class, Clause, Finding, Rule, Verdict, Views, counted, listed};
use crate::trace::{Document, Seq};

pub(super) const RULE: Rule = Rule {
    id: "DOCS-08",
    class: Class::Recommended,
    title: "Pages are small and need no script",
    method: "A doc page is flagged if its main text is over 50,000 characters, or if it has under 30 words before \
        its scripts run and at least 150 after. None flagged: pass. More than half: fail. Otherwise partly. \
        Strict: every tab's content is in the HTML, and no page's content starts after 10,000 characters of \
        navigation.",
    advice: "Split long pages, and render each page's text, all tabs included, into its HTML ahead of the menus.",
    grade: |views: &Views<'_>| views.with_docs(grade),
};

const MOST_CHARACTERS: usize = 50_000;
const WORDS_OF_CONTENT: usize = 150;
const LATEST_START: usize = 10_000;

fn grade(docs: &Docs<'_>) -> Finding {
    let site = docs.site;
    let mut pages: Vec<&Document> = site.doc_pages().map(|(document, _)| document).collect();
    if pages.is_empty() {
        if let Some(stop) = docs.out_of_reach() {
            return Finding::not_measured(stop);
        }
        pages.extend(docs.pages.iter().map(|(document, _)| *document));
    }
    let (unknown, sized): (Vec<&Document>, Vec<&Document>) =
        pages.iter().partition(|page| site.is_unrendered_shell(page));
    let flags: Vec<(Seq, String)> = sized.iter().filter_map(|page| flag(docs, page)).collect();
    let verdict = |flagged: usize, total: usize| match flagged {
        0 => Verdict::Pass,
        _ if flagged * 2 > total => Verdict::Fail,
        _ => Verdict::Partly,
    };
    // Once some shells are rendered they stand for the rest. With none, the rest could be either.
    let is_sampled = sized.iter().any(|page| page.is_shell());
    if !is_sampled && verdict(flags.len(), pages.len()) != verdict(flags.len() + unknown.len(), pages.len()) {
        return Finding::not_measured(docs.unrendered.clone());
    }
    let total = if is_sampled { sized.len() } else { pages.len() };
    let (evidence, notes): (Vec<Seq>, Vec<String>) = flags.into_iter().unzip();
    let summary = if notes.is_empty() {
        format!("None of {} is too big or hides its text behind scripts.", counted(total, "doc page"))
    } else {
        format!("{} of {} flagged: {}.", notes.len(), counted(total, "doc page"), listed(&notes))
    };
    let served: Vec<(&Document, &Page)> =
        pages.iter().filter_map(|page| Some((*page, page.page()?))).collect();
    Finding::new(
        verdict(notes.len(), total),
        summary,
        evidence.into_iter().chain(sized.iter().map(|page| page.seq())),
    )
    .strict(none_of("No content is hidden in tabs", &served, |page| page.empty_tabs > 0))
    .strict(none_of("No content starts late in its page", &served, starts_late))
}

fn flag(docs: &Docs<'_>, document: &Document) -> Option<(Seq, String)> {
    let (path, characters) = (document.url().path(), document.page()?.text.chars().count());
    if characters > MOST_CHARACTERS {
        return Some((document.seq(), format!("{path} has {characters} characters")));
    }
    if !document.is_shell() {
        return None;
    }
    let rendering = docs.site.rendering(document)?;
    (word_count(&rendering.page.text) >= WORDS_OF_CONTENT)
        .then(|| (rendering.seq, format!("{path} needs scripts")))
}

fn starts_late(page: &Page) -> bool {
    // The first lines are often repeated in the menus, so the longest of them marks the place.
    let marker = page.text.lines().take(5).max_by_key(|line| line.len());
    marker
        .and_then(|marker| page.full_text.split_once(marker))
        .is_some_and(|(before, _)| before.chars().count() > LATEST_START)
}

fn none_of(text: &str, pages: &[(&Document, &Page)], is_at_fault: fn(&Page) -> bool) -> Clause {
    let at_fault = pages.iter().filter(|(_, page)| is_at_fault(page));
    let (evidence, paths): (Vec<Seq>, Vec<&str>) =
        at_fault.map(|(document, _)| (document.seq(), document.url().path())).unzip();
    Clause::new(text, paths.is_empty(), evidence).detail(listed(&paths))
}
