//! DOCS-03: an error reference with each code's meaning and fix.

mod lists;

use std::collections::BTreeMap;

use self::lists::{LONG_LIST, List, Standing, lists, uncoded_list};
use crate::formats::page::Page;
use crate::formats::text::prose::word_count;
use crate::grade::panel::best_page;
use crate::grade::views::{Docs, Passage};
use crate::grade::{Class, Clause, Finding, Rule, Views, counted, listed};
use crate::lexicon::error_list::{Entry, advice_apart};
use crate::lexicon::topic::Topic;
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

const CLAUSES: [(Question, &str); 3] = [
    (Question::ListsErrorCodes, "The docs list error codes"),
    (Question::GivesErrorMeanings, "The entries give a meaning"),
    (Question::GivesErrorFixes, "The entries give a fix"),
];

fn grade(views: &Views<'_>, docs: &Docs<'_>) -> Finding {
    let rest = |_: &Document, _: &Page| holds_codes_met(views, docs).into_iter().collect();
    best_page(by_rules(views, docs), &CLAUSES, rest, docs, views)
}

fn by_rules(views: &Views<'_>, docs: &Docs<'_>) -> Finding {
    const FEWEST_WORDS: usize = 4;
    const TELLING_WORDS: usize = 6;
    let all = lists(docs);
    let gives_fixes = |list: &List<'_>| list.most(|entry| entry.fix().is_some());
    let best = all.iter().rev().max_by_key(|list| {
        let is_long = list.entries.len() >= LONG_LIST;
        let standing = if is_long { list.standing } else { list.standing.min(Standing::Likely) };
        let is_own_page = list.document.sought() != Sought::LlmsFull;
        (
            standing,
            is_long && gives_fixes(list),
            list.most(|entry| !entry.is_status()),
            list.entries.len(),
            is_own_page,
        )
    });
    let Some(best @ &List { document, page, .. }) = best else {
        return uncoded_list(docs).unwrap_or_else(|| docs.missing("No page or section lists the errors."));
    };
    let path = Passage::on_page(document, page, String::new()).path;
    // So many HTTP statuses are the API's. Without fixes they fall short, whether or not they are the whole list.
    let falls_short = best.entries.len() >= LONG_LIST && best.most(Entry::has_status) && !gives_fixes(best);
    if best.standing <= Standing::OfFeature && !falls_short {
        let reason = format!(
            "{path} helps with some failures, but the rules cannot tell whether those are the API's errors."
        );
        return Finding::not_measured(Stop::unclear_page(reason)).of_page(document.seq());
    }
    let entries = without_bare_statuses(best.entries.iter().collect());
    let most_have =
        |(question, text): (Question, &str), part: fn(&Entry) -> Option<String>, doubt: Option<Stop>| {
            let having: Vec<_> = entries.iter().filter_map(|&entry| Some((entry, part(entry)?))).collect();
            let count = having.len();
            // An entry with a status is surely an error, and a short cell may only be its name.
            let merit = |(entry, words): &(&Entry, String)| {
                let told = if question == Question::GivesErrorMeanings {
                    entry.words_of_meaning()
                } else {
                    word_count(words)
                };
                (told < FEWEST_WORDS, !entry.has_status(), told < TELLING_WORDS)
            };
            let quote = having
                .into_iter()
                .min_by_key(merit)
                .map(|(_, words)| words)
                .filter(|_| count * 2 > entries.len());
            let clause = match (quote, docs.illegible().or(doubt)) {
                (Some(words), _) => Passage::on_page(document, page, words).clause(text),
                (None, Some(stop)) => Clause::unchecked(text, stop),
                (None, None) => Clause::new(text, false, [document.seq()])
                    .detail(format!("{count} of {} do.", entries.len())),
            };
            clause.asking(question)
        };
    let [(question, text), meanings, fixes] = CLAUSES;
    let lists = Clause::new(text, true, [document.seq()]).asking(question);
    let meanings = most_have(meanings, Entry::meaning, None);
    let elsewhere =
        || Some(format!("the page \"{}\"", all.iter().find(|it| it.may_complete(best))?.page.heading()));
    let apart =
        advice_apart(page).map(|title| format!("\"{title}\" on {path}")).or_else(elsewhere).map(|place| {
            Stop::undecided(format!("The rules cannot tell whether {place} gives a fix for most errors."))
        });
    let fixes = most_have(fixes, Entry::fix, apart);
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
    Finding::of_clauses(summary, [lists, meanings, fixes].into_iter().chain(met))
        .declared()
        .of_page(document.seq())
}

/// Beside the product's own codes, a table of statuses that gives few fixes only says how HTTP works.
fn without_bare_statuses(mut entries: Vec<&Entry>) -> Vec<&Entry> {
    let statuses = entries.iter().filter(|entry| entry.is_status()).count();
    let with_fix = entries.iter().filter(|entry| entry.is_status() && entry.fix().is_some()).count();
    if entries.len() - statuses >= LONG_LIST && with_fix * 2 < statuses {
        entries.retain(|entry| !entry.is_status());
    }
    entries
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
