//! FIND-05: the MCP server is described on one page, and has a card or a registry entry.

use crate::formats::discovery::server_card;
use crate::formats::page::{Page, addresses_in};
use crate::formats::text::pattern::pattern;
use crate::formats::text::prose::quote;
use crate::formats::text::public_suffix::registrable;
use crate::grade::views::{Docs, NoServer};
use crate::grade::{Class, Clause, Finding, Rule, Views, listed};
use crate::trace::{Document, Question, Site, Sought, Stop, is_mcp_address};

pub(super) const RULE: Rule = Rule {
    id: "FIND-05",
    class: Class::Recommended,
    title: "The MCP server can be found",
    method: "Two clauses: one docs page gives the server's address, its transport and how to sign in; a server card \
        or an entry in the MCP registry exists. Both: pass. One: partly. Neither, or no server: fail.",
    advice: "Put the address, transport and sign-in on one page, and serve a card at `<address>/server-card`.",
    grade,
};

const ON_ONE_PAGE: &str = "One docs page has the address, the transport and the sign-in";

fn grade(views: &Views<'_>) -> Finding {
    if let Some(finding) = without_server(views) {
        return finding;
    }
    let described = views.with_findable_docs(|docs| Finding::of_clauses("", [on_one_page(docs)]));
    let on_page = match (described.clauses.first(), &described.stop) {
        (Some(clause), _) => clause.clone(),
        (None, Some(stop)) => Clause::unchecked(ON_ONE_PAGE, stop.clone()),
        (None, None) => {
            Clause::new(ON_ONE_PAGE, false, described.all_evidence()).detail("There are no docs.")
        }
    };
    let announced = is_announced(views);
    let summary = format!(
        "{} docs page gives the MCP server's address, transport and sign-in; it has {} server card or registry entry.",
        if on_page.is_met() { "One" } else { "No" },
        if announced.is_met() { "a" } else { "no" },
    );
    Finding::of_clauses(summary, [on_page.asking(Question::DescribesMcpServer), announced])
}

fn without_server(views: &Views<'_>) -> Option<Finding> {
    match views.mcp() {
        Err(NoServer::Absent(absence)) => Some(absence.fail("No MCP server was found.")),
        Err(NoServer::Unsure(stop)) => Some(Finding::not_measured(stop)),
        Ok(_) | Err(NoServer::OnlyLocal(_)) => None,
    }
}

fn on_one_page(docs: &Docs<'_>) -> Clause {
    let pages = docs.texts.iter().filter(|(document, page)| {
        document.sought() != Sought::LlmsFull && pattern!(r"\bmcp\b").is_match(&page.text)
    });
    let known = docs.site.mcp_addresses();
    let best = pages
        .map(|(document, page)| (document, parts(page, &known)))
        .rev()
        .max_by_key(|(_, parts)| parts.iter().filter(|(_, found)| found.is_some()).count());
    let Some((document, parts)) = best else { return docs.clause(ON_ONE_PAGE, None) };
    let lacking: Vec<&str> =
        parts.iter().filter(|(_, found)| found.is_none()).map(|(name, _)| *name).collect();
    let path = document.url().path();
    if lacking.is_empty() {
        let quotes: Vec<String> =
            parts.into_iter().filter_map(|(_, found)| Some(format!("\"{}\"", found?))).collect();
        return Clause::new(ON_ONE_PAGE, true, [document.seq()])
            .detail(format!("{path}: {}", quotes.join(", ")));
    }
    match docs.illegible().or_else(|| docs.lost.clone()) {
        Some(stop) => Clause::unchecked(ON_ONE_PAGE, stop),
        None => Clause::new(ON_ONE_PAGE, false, [document.seq()])
            .detail(format!("{path} lacks {}.", listed(&lacking))),
    }
}

fn parts(page: &Page, known: &[url::Url]) -> [(&'static str, Option<String>); 3] {
    let address = addresses_in(&page.text).find(|url| known.contains(url) || is_mcp_address(url));
    let transport = pattern!(
        r#"streamable|\bsse\b|server-sent|\bstdio\b|http transport|transport\W{1,4}http|"type":\s*"http""#
    );
    let sign_in = pattern!(
        r"\b(oauth|api[ _-]?keys?|bearer|authenticat\w+|authoriz\w+|sign(s|ing)?[ -]in|log[ -]in|credentials?|access token|no (auth|key|account))\b"
    );
    [
        ("the address", address.map(String::from)),
        ("the transport", quote(&page.text, transport)),
        ("the sign-in", quote(&page.text, sign_in)),
    ]
}

fn is_announced(views: &Views<'_>) -> Clause {
    let text = "It has a server card or a registry entry";
    let site = views.site();
    let carded = site.server_cards().into_iter().next().map(|(file, card)| (file, card.name));
    if let Some((file, name)) = carded.or_else(|| registered(site)) {
        return Clause::new(text, true, [file.seq()]).detail(format!("{} names `{name}`.", file.path()));
    }
    let fixed = server_card::PATHS.into_iter().filter_map(|path| site.at(path));
    let looks: Vec<&Document> = fixed
        .chain([Sought::ServerCard, Sought::Registry].into_iter().flat_map(|kind| site.documents(kind)))
        .collect();
    // No public registry can list a local server.
    let doubt = looks.iter().filter(|look| !look.is_out_of_scope()).find_map(|look| {
        let is_unanswered = look.sought() == Sought::Registry && look.json().is_none();
        look.doubt()
            .or(is_unanswered
                .then(|| Stop::stuck(format!("The MCP registry gave no list: {}.", look.outcome()))))
    });
    doubt.map_or_else(
        || Clause::new(text, false, looks.iter().map(|look| look.seq())),
        |stop| Clause::unchecked(text, stop),
    )
}

/// The registry searches names by substring, so an entry counts only if its namespace or an address is the product's.
fn registered(site: &Site) -> Option<(&Document, String)> {
    let start = site.documents(Sought::Start).next()?.url();
    let domain = registrable(start.domain()?)?;
    let namespace = domain.rsplit('.').collect::<Vec<_>>().join(".");
    let is_own = |url: &url::Url| url.domain().and_then(registrable) == Some(domain);
    site.documents(Sought::Registry).find_map(|answer| {
        let own = server_card::cards(answer.json()?, answer.url()).into_iter().find(|card| {
            let in_namespace =
                card.name.strip_prefix(&namespace).is_some_and(|rest| rest.starts_with(['/', '.']));
            in_namespace || card.endpoints.iter().chain(&card.website).any(is_own)
        });
        Some((answer, own?.name))
    })
}
