//! FIND-01: robots.txt and bot rules let an agent read the pages that it needs.

use crate::formats::discovery::robots::AGENT_TOKEN;
use crate::grade::{Class, Clause, Finding, Rule, Views, listed};
use crate::trace::{Document, Presence, Site, Sought};

pub(super) const RULE: Rule = Rule {
    id: "FIND-01",
    class: Class::Core,
    title: "Agents are let in to read",
    method: "The docs, the API reference and the sign-up page are one item each, as far as they were found; without \
        any, the start page stands in. An item is met if robots.txt allows it for roadtest, ChatGPT-User, \
        Claude-User and Perplexity-User, and it answers without a bot challenge. Blocking training crawlers costs \
        nothing.",
    advice: "Allow agents that act for a user on these pages, both in robots.txt and in your bot management.",
    grade,
};

/// roadtest, and the agents that fetch a page because their user asked for it.
const AGENTS: [&str; 4] = [AGENT_TOKEN, "ChatGPT-User", "Claude-User", "Perplexity-User"];

fn grade(views: &Views<'_>) -> Finding {
    let site = views.site();
    let kinds = [
        (Sought::DocPage, "the docs"),
        (Sought::Reference, "the API reference"),
        (Sought::SignUp, "the sign-up page"),
    ];
    let mut items: Vec<_> =
        kinds.into_iter().filter_map(|(sought, name)| Some((name, page_of(site, sought)?))).collect();
    if items.is_empty() {
        items.extend(site.documents(Sought::Start).map(|start| ("the start page", start)));
    }
    if items.is_empty() {
        return Finding::not_measured(views.why_not(RULE.id, "The drive did not read the site."));
    }
    let clauses: Vec<Clause> = items.iter().map(|(name, page)| is_open(site, name, page)).collect();
    let refusals: Vec<&str> =
        clauses.iter().filter(|c| c.is_unmet()).filter_map(|c| c.detail.as_deref()).collect();
    let names: Vec<&str> = items.iter().map(|(name, _)| *name).collect();
    let summary =
        if refusals.is_empty() { format!("Agents may read {}.", listed(&names)) } else { refusals.join(" ") };
    Finding::of_clauses(summary, clauses)
        .unless_tipped(|| views.lost_look(&[Sought::DocPage, Sought::Reference, Sought::SignUp]))
}

/// The page of this kind that exists, or that a link names and something keeps the drive from.
fn page_of(site: &Site, sought: Sought) -> Option<&Document> {
    let is_barred =
        |page: &Document| page.look.is_named() && page.doubt().is_some() && !page.is_out_of_scope();
    site.documents(sought).find(|page| page.is_present() || is_barred(page))
}

fn is_open(site: &Site, name: &str, page: &Document) -> Clause {
    let text = format!("Agents may read {name}");
    let addresses = [&page.look.url, page.url()];
    let file = addresses.iter().filter_map(|url| site.robots_file(url)).map(Document::seq);
    let evidence: Vec<_> = file.chain([page.seq()]).collect();
    for url in addresses {
        let rules = site.robots(url);
        let barred: Vec<&str> = AGENTS.into_iter().filter(|agent| !rules.allows(agent, url)).collect();
        if !barred.is_empty() {
            let who = if barred.len() == AGENTS.len() { "every agent".to_owned() } else { barred.join(", ") };
            return Clause::new(text, false, evidence)
                .detail(format!("robots.txt closes {} to {who}.", url.path()));
        }
    }
    if let Presence::Challenged(by) = page.presence() {
        return Clause::new(text, false, evidence).detail(format!("{} is refused by {by}.", page.path()));
    }
    match page.doubt().or_else(|| site.robots_file(page.url())?.doubt()) {
        Some(stop) => Clause::unchecked(text, stop),
        None => Clause::new(text, true, evidence),
    }
}
