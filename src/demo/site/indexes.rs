//! The files that list the site: llms.txt, llms-full.txt, robots.txt and the sitemap.

use axum::Router;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::routing::get;

use super::switches::{LLMS_TXT_NO_SUMMARY, NO_LLMS_TXT, NO_MARKDOWN, SHORT_LLMS_TXT};
use super::{Rendered, well_known};
use crate::demo::app::App;

pub(super) fn routes(app: &App) -> Router<App> {
    let mut router = Router::new()
        .route(
            "/robots.txt",
            get(|State(app): State<App>| async move { app.render(include_str!("robots.txt")) }),
        )
        .route("/sitemap.xml", get(sitemap));
    for root in ["", "/docs"] {
        router = router.route(&format!("{root}/llms-full.txt"), get(llms_full_txt));
        if !app.has(NO_LLMS_TXT) {
            router = router.route(&format!("{root}/llms.txt"), get(llms_txt));
        }
    }
    router
}

/// A Markdown list of links to `pages`, or to their Markdown twins.
pub(super) fn links<'a>(app: &App, pages: impl Iterator<Item = &'a Rendered>, twins: bool) -> String {
    let line = |page: &Rendered| {
        let path = if twins { page.twin_path() } else { page.path.clone() };
        format!("- [{}]({}): {}\n", page.title(), app.url(&path), page.summary)
    };
    pages.map(line).collect()
}

/// The last line of each Markdown twin.
pub(super) fn pointer(app: &App) -> String {
    if app.has(NO_LLMS_TXT) {
        return String::new();
    }
    format!("Every page is listed in [llms.txt]({}).\n", app.url("/llms.txt"))
}

async fn llms_txt(State(app): State<App>) -> String {
    let mut text = String::from("# Quillbox\n\n");
    if !app.has(LLMS_TXT_NO_SUMMARY) {
        text += "> Notebooks and notes for people and their agents, over a REST API and an MCP server.\n\n";
    }
    let most = if app.has(SHORT_LLMS_TXT) { 5 } else { usize::MAX };
    let section = |docs| {
        links(&app, app.pages().iter().filter(|it| it.is_doc() == docs).take(most), !app.has(NO_MARKDOWN))
    };
    text += &format!("## Docs\n\n{}\n## Product\n\n{}", section(true), section(false));
    if let Some(spec) = well_known::spec_link(&app) {
        text += &format!("- [OpenAPI document]({spec}): The whole REST API, for programs\n");
    }
    text
}

async fn llms_full_txt(State(app): State<App>) -> String {
    let docs = app.pages().iter().filter(|page| page.is_doc());
    docs.map(|page| format!("{}\nSource: {}\n\n", page.text, app.url(&page.path))).collect()
}

async fn sitemap(State(app): State<App>) -> impl IntoResponse {
    let urls: String =
        app.pages().iter().map(|it| format!("<url><loc>{}</loc></url>\n", app.url(&it.path))).collect();
    let xml = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
         <urlset xmlns=\"http://www.sitemaps.org/schemas/sitemap/0.9\">\n{urls}</urlset>\n"
    );
    ([(CONTENT_TYPE, "application/xml")], xml)
}
