//! FIND-06: prices are in the page's text.

use crate::formats::docs::prices::Prices;
use crate::formats::page::Page;
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::quote;
use crate::grade::views::Passage;
use crate::grade::{Class, Clause, Finding, Rule, Views, listed};
use crate::lexicon::claims::Claim;
use crate::trace::{Document, Sought, Stop};

pub(super) const RULE: Rule = Rule {
    id: "FIND-06",
    class: Class::Recommended,
    title: "Prices are in plain text",
    method: "The pricing page is read without scripts. Pass: it names a price, what the price is per, and a plan or \
        a resource. Partly: one of those is missing. Fail: it has no price, or paid plans are mentioned and there \
        is no pricing page. With neither it does not apply. Prices offered as JSON are noted. Strict: limits and \
        overage are stated too.",
    advice: "Write each plan's price, unit, limits and overage into the HTML of the pricing page.",
    grade,
};

fn grade(views: &Views<'_>) -> Finding {
    let site = views.site();
    let priced =
        |document: &&Document| document.page().is_some_and(|page| Prices::read(&page.text).price.is_some());
    // A one-page site has its prices under a heading of the home page.
    let on_home = || {
        let mut homes = site.documents(Sought::Home).filter(priced);
        homes.find(|home| {
            home.page().is_some_and(|page| pattern!(r"\b(pricing|plans)\b").is_match(&page.full_text))
        })
    };
    match site.pricing_page().or_else(|| on_home().and_then(|home| Some((home, home.page()?)))) {
        Some((document, page)) => grade_page(views, document, page),
        None => without_page(views),
    }
}

fn grade_page(views: &Views<'_>, document: &Document, page: &Page) -> Finding {
    let (path, mut prices) = (document.url().path(), Prices::read(&page.text));
    if prices.price.is_none() {
        prices = Prices::read(&page.full_text);
    }
    if prices.price.is_none() {
        let all_free = quote(
            &page.text,
            pattern!(r"\b(completely|entirely|always|100%) free\b|\bfree of charge\b|\bno paid plans?\b"),
        );
        let names_a_plan = pattern!(r"\b(pro|team|enterprise|business|sales|upgrade)\b").is_match(&page.text);
        return match all_free {
            Some(words) if !names_a_plan => {
                let summary = format!("The product charges nothing: \"{words}\"");
                views.absent_at([document]).map(|absence| absence.not_applicable(summary)).into()
            }
            _ => Finding::fail(format!("{path} has no price in its text without scripts."), [document.seq()]),
        };
    }
    let clause = |text: &str, found: Option<String>| match found {
        Some(words) => Passage::new(document, words).clause(text),
        None if page.is_english() => Clause::new(text, false, [document.seq()]),
        None => Clause::unchecked(
            text,
            Stop::stuck(format!("{path} is not in English."))
                .with_remedy("Drive an English edition of the site."),
        ),
    };
    let parts =
        [("what a price is per", prices.unit.is_some()), ("a plan or a resource", prices.plan.is_some())];
    let lacking: Vec<&str> = parts.iter().filter(|(_, found)| !found).map(|(name, _)| *name).collect();
    let mut summary = if lacking.is_empty() {
        format!("{path} names prices, what they are per and what they buy.")
    } else {
        format!("{path} names prices, but not {}.", listed(&lacking))
    };
    if offers_json(document, page) {
        summary.push_str(" It offers them as JSON too.");
    }
    let metered = if prices.is_metered { prices.unit.clone() } else { None };
    let named = [
        ("It names a price", prices.price),
        ("It says what a price is per", prices.unit),
        ("It names a plan or a resource", prices.plan),
    ];
    Finding::of_clauses(summary, named.map(|(text, found)| clause(text, found)))
        .strict(clause("It states limits", prices.limit.or(metered.clone())))
        .strict(clause("It says what happens beyond them", prices.overage.or(metered)))
}

fn offers_json(document: &Document, page: &Page) -> bool {
    let is_linked =
        page.links.iter().any(|link| pattern!(r"(pric\w+|plans)\.json$").is_match(link.url.path()));
    is_linked || pattern!(r#""priceCurrency"\s*:"#).is_match(document.text())
}

fn without_page(views: &Views<'_>) -> Finding {
    let site = views.site();
    let looks = || site.documents(Sought::Pricing);
    if let Some(stop) = looks().find_map(Document::doubt).or_else(|| views.site_doubt()) {
        return Finding::not_measured(stop);
    }
    if let Some(dead) = looks().find(|page| page.look.is_named() && !page.is_present()) {
        return Finding::fail(format!("The pricing page cannot be read: {}.", dead.outcome()), [dead.seq()]);
    }
    match views.evidence(Claim::PaidPlans).shown() {
        Some(Passage { seq, path, text }) => Finding::fail(
            format!("There is no pricing page, yet {path} says: \"{text}\""),
            looks().map(Document::seq).chain([seq]),
        ),
        None => {
            let summary = "There is no pricing page, and no sign of paid plans.";
            views.no_prices().map(|absence| absence.not_applicable(summary)).into()
        }
    }
}
