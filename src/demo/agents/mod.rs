//! The surfaces made for agents: MCP, WebMCP, A2A and skills.

mod a2a;
mod mcp;
mod page_tools;
mod skills;
pub(super) mod switches;
mod tools;

use axum::Json;
use axum::Router;
use axum::extract::{Query, State};
use axum::routing::get;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Area;
use super::app::App;
use super::site::Page;

pub(super) const AREA: Area = Area {
    routes,
    pages: &[
        Page { path: "/docs/mcp", summary: "Connect over MCP, and the tools on offer", text: tools::page },
        Page {
            path: "/docs/protocols",
            summary: "WebMCP tools, the A2A agent and the skills index",
            text: |app| app.render(include_str!("protocols.md")),
        },
    ],
    spec: None,
    errors: &[],
    faults: switches::FAULTS,
    variants: switches::VARIANTS,
};

const SEARCH_RESULTS: usize = 5;

fn routes(app: &App) -> Router<App> {
    let own = page_tools::routes().route("/search", get(search));
    own.merge(mcp::routes(app)).merge(a2a::routes(app)).merge(skills::routes(app))
}

/// The name, media type and path of each resource that the site's catalogs list.
pub(super) fn resources(app: &App) -> Vec<(&'static str, &'static str, &'static str)> {
    let resources = [
        (switches::NO_MCP, ("mcp", mcp::CARD_TYPE, mcp::CARD_PATH)),
        (switches::NO_AGENT_CARD, ("agent", "application/a2a-agent-card+json", a2a::CARD_PATH)),
        (switches::NO_SKILLS, ("skills", "application/json", skills::INDEX_PATH)),
    ];
    resources.into_iter().filter(|(absent, _)| !app.has(*absent)).map(|(_, resource)| resource).collect()
}

#[derive(Deserialize)]
struct Search {
    #[serde(default)]
    query: String,
}

async fn search(State(app): State<App>, Query(Search { query }): Query<Search>) -> Json<Value> {
    Json(json!({ "data": search_docs(&app, &query).take(SEARCH_RESULTS).collect::<Vec<_>>() }))
}

/// The doc pages that hold a word of `query`, those with the most mentions first.
fn search_docs(app: &App, query: &str) -> impl Iterator<Item = Value> {
    let query = query.to_lowercase();
    let mentions =
        |text: String| query.split_whitespace().map(|word| text.matches(word).count()).sum::<usize>();
    let docs = app.pages().iter().filter(|page| page.is_doc());
    let mut found: Vec<_> = docs.map(|page| (mentions(page.text.to_lowercase()), page)).collect();
    found.retain(|(count, _)| *count > 0);
    found.sort_by_key(|(count, _)| std::cmp::Reverse(*count));
    found
        .into_iter()
        .map(|(_, it)| json!({ "title": it.title(), "url": app.url(&it.path), "summary": it.summary }))
}
