//! The MCP discovery checks of Agent Lighthouse. They are reported and never scored.

use std::collections::BTreeMap;

use serde_json::Value;

use super::is_filled;
use crate::formats::discovery::{ard, server_card};
use crate::grade::{Class, Finding, Rule, RuleSet, Section, Views, listed};
use crate::trace::{Document, Exchange, Seq, Sought};

pub(in crate::grade) const RULE_SET: RuleSet = RuleSet {
    id: "mcp-discovery",
    title: "MCP discovery",
    sections: &[Section {
        id: "mcp-discovery-files",
        title: "Discovery files",
        rules: &[DISCOVERY, HINTS, SOFT_404],
    }],
    score: |_| None,
};

const DISCOVERY: Rule = Rule {
    id: "mcp-discovery",
    class: Class::Informational,
    title: "A discovery document can be read",
    method: "Reads /.well-known/mcp/servers.json and /.well-known/ucp. Pass: one parses and lists a server or a \
        capability. Fail: one is published and does not. With neither it does not apply.",
    advice: "Make the file valid JSON that lists at least one server, or remove it.",
    grade: discovery,
};

const HINTS: Rule = Rule {
    id: "mcp-hints",
    class: Class::Informational,
    title: "Cards or a catalog point to the MCP server",
    method: "Passes on a server card, on JSON at /.well-known/mcp.json, or on an MCP entry in \
        /.well-known/ai-catalog.json. Otherwise it does not apply.",
    advice: "List the server's card in /.well-known/ai-catalog.json.",
    grade: hints,
};

const SOFT_404: Rule = Rule {
    id: "soft-404",
    class: Class::Informational,
    title: "Missing well-known files answer 404",
    method: "Fails if any path under /.well-known/ that the drive asked for answers 200 with HTML, or \
        /openapi.json, /openapi.yaml, /llms.txt or /mcp does.",
    advice: "Keep /.well-known/ out of your catch-all route, so that a missing file answers 404.",
    grade: soft_404,
};

/// Where agents look by custom, outside /.well-known/.
const CONVENTIONAL: [&str; 3] = ["/openapi.json", "/openapi.yaml", "/llms.txt"];

fn discovery(views: &Views<'_>) -> Finding {
    let looks: Vec<&Document> = [server_card::LIST_PATH, "/.well-known/ucp"]
        .iter()
        .filter_map(|path| views.site().at(path))
        .collect();
    if looks.iter().all(|look| !look.is_present()) {
        let summary = "Neither /.well-known/mcp/servers.json nor /.well-known/ucp is published.";
        return views.absent_at(looks).map(|absence| absence.not_applicable(summary)).into();
    }
    super::any_of(views, looks, |file| {
        let document = file.json().ok_or("does not parse")?;
        let profile = document.get("ucp").unwrap_or(document);
        let is_list = |value: &Value| is_filled(value) && (value.is_array() || value.is_object());
        let listing = ["servers", "capabilities", "services"].into_iter().find(|key| is_list(&profile[key]));
        listing.map(|key| format!("lists {key}")).ok_or_else(|| "lists nothing".to_owned())
    })
}

fn hints(views: &Views<'_>) -> Finding {
    let site = views.site();
    let catalog = site.at(ard::OLDER_PATH).filter(|file| {
        file.json().is_some_and(|json| {
            is_filled(&json["specVersion"]) && ard::entries_of_type(json, "mcp").next().is_some()
        })
    });
    let loose = site.at("/.well-known/mcp.json").filter(|file| file.json().is_some_and(is_filled));
    let mut files: Vec<&Document> =
        site.server_cards().into_iter().map(|(file, _)| file).chain(catalog).chain(loose).collect();
    files.sort_by_key(|file| file.path());
    files.dedup_by_key(|file| file.path());
    if files.is_empty() {
        let paths = server_card::PATHS.into_iter().chain([ard::OLDER_PATH]);
        let looks = paths.filter_map(|path| site.at(path)).chain(site.documents(Sought::ServerCard));
        let summary = "No server card, mcp.json or catalog entry is published.";
        return views.absent_at(looks).map(|absence| absence.not_applicable(summary)).into();
    }
    let paths: Vec<&str> = files.iter().map(|file| file.path()).collect();
    Finding::pass(
        format!("The MCP server is announced at {}.", listed(&paths)),
        files.iter().map(|file| file.seq()),
    )
}

fn soft_404(views: &Views<'_>) -> Finding {
    let site = views.site();
    let is_on_origin =
        |look: &Document| site.at(look.path()).is_some_and(|own| own.look.url == look.look.url);
    let is_for_agents = |path: &str| path.starts_with("/.well-known/") || CONVENTIONAL.contains(&path);
    let looks = site.all().iter().filter(|look| is_for_agents(look.path()) && is_on_origin(look));
    let (settled, doubtful): (Vec<_>, Vec<_>) = looks.partition(|look| look.doubt().is_none());
    let files =
        settled.iter().filter(|look| look.exchange().is_some_and(Exchange::succeeded) && look.is_html());
    let endpoints = views.mcp_calls().filter_map(|call| call.exchange.as_ref()).filter(|answer| {
        answer.succeeded()
            && answer.asked_url().path() == "/mcp"
            && answer.media_type().is_some_and(|kind| kind == "text/html")
    });
    let lies: BTreeMap<&str, Seq> = (files.map(|look| (look.path(), look.seq())))
        .chain(endpoints.map(|answer| (answer.asked_url().path(), answer.seq)))
        .collect();
    if !lies.is_empty() {
        let paths: Vec<&str> = lies.keys().copied().collect();
        return Finding::fail(
            format!("200 with HTML is the answer at {}.", listed(&paths)),
            lies.into_values(),
        );
    }
    if settled.is_empty() {
        let doubt = doubtful.first().and_then(|look| look.doubt());
        return Finding::not_measured(
            doubt.unwrap_or_else(|| views.why_not(SOFT_404.id, "The drive did not look.")),
        );
    }
    Finding::pass(
        format!("None of {} discovery paths answers 200 with HTML.", settled.len()),
        settled.iter().map(|look| look.seq()),
    )
}
