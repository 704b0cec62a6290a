//! The website: each page as HTML and as Markdown, and the files that lead agents to them.

mod flaws;
pub(super) mod hosts;
mod indexes;
mod reference;
pub(super) mod switches;
mod well_known;

use axum::Router;
use axum::extract::State;
use axum::http::header::{ACCEPT, CONTENT_TYPE};
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{Html, IntoResponse, Response};
use pulldown_cmark::{Options, Parser};

use super::api::errors::NOT_FOUND;
use super::app::App;
use super::problem::add_header;
use super::{AREAS, Area};
use switches::{NO_LLMS_TXT, NO_MARKDOWN, SOFT_404, UNLINKED_SPEC};

pub(super) use well_known::document;

pub(super) const MARKDOWN: &str = "text/markdown; charset=utf-8";

/// Declares a page whose text is a template in `pages/`.
macro_rules! page {
    ($path:literal, $file:literal, $summary:literal) => {
        Page {
            path: $path,
            summary: $summary,
            text: |app| app.render(include_str!(concat!("pages/", $file))),
        }
    };
}

pub(super) const AREA: Area = Area {
    routes: |app| Router::new().merge(indexes::routes(app)).merge(well_known::routes(app)),
    pages: &[
        page!("/", "home.md", "What Quillbox is"),
        page!("/pricing", "pricing.md", "Plans, prices and limits"),
        page!("/terms", "terms.md", "The terms of service"),
        page!("/docs", "docs.md", "Every page of the docs"),
        page!("/docs/quickstart", "quickstart.md", "From nothing to a first working call"),
        page!("/docs/agents", "agents.md", "How an agent gets in, which surface to use, and its limits"),
        page!("/docs/changelog", "changelog.md", "Dated changes and deprecations"),
        Page {
            path: "/docs/errors",
            summary: "Every error code, its meaning and its fix",
            text: reference::errors,
        },
    ],
    spec: None,
    errors: &[],
    faults: switches::FAULTS,
    variants: switches::VARIANTS,
};

/// A page that an area declares. Its Markdown text opens with its title.
pub(super) struct Page {
    pub(super) path: &'static str,
    pub(super) summary: &'static str,
    pub(super) text: fn(&App) -> String,
}

pub(super) struct Rendered {
    pub(super) path: String,
    pub(super) summary: String,
    pub(super) text: String,
}

impl Rendered {
    pub(super) fn title(&self) -> &str {
        title_of(&self.text)
    }

    pub(super) fn is_doc(&self) -> bool {
        self.path.starts_with("/docs")
    }

    fn twin_path(&self) -> String {
        if self.path == "/" { "/index.md".into() } else { format!("{}.md", self.path) }
    }
}

pub(super) fn render_pages(app: &App) -> Vec<Rendered> {
    let declared = AREAS.iter().flat_map(|area| area.pages);
    let render = |page: &Page| Rendered {
        path: page.path.into(),
        summary: page.summary.into(),
        text: (page.text)(app),
    };
    let mut pages: Vec<_> = declared.map(render).chain(reference::pages(app)).collect();
    flaws::apply(app, &mut pages);
    let contents = indexes::links(app, pages.iter().filter(|page| page.path.starts_with("/docs/")), false);
    pages
        .iter_mut()
        .filter(|page| page.path == "/docs")
        .for_each(|page| page.text += &format!("\n{contents}"));
    pages
}

/// Answers every path that no route claims.
pub(super) async fn serve_page(
    State(app): State<App>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
) -> Response {
    let path = uri.path().strip_suffix('/').filter(|it| !it.is_empty()).unwrap_or(uri.path());
    let twins = !app.has(NO_MARKDOWN);
    let page = app.pages().iter().find(|page| page.path == path || (twins && page.twin_path() == path));
    let (Some(page), Method::GET | Method::HEAD) = (page, method.clone()) else {
        return not_found(&app, path);
    };
    let accept = headers.get(ACCEPT).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let mut response = if path != page.path || (twins && accept.contains("text/markdown")) {
        ([(CONTENT_TYPE, MARKDOWN)], format!("{}\n{}", page.text, indexes::pointer(&app))).into_response()
    } else {
        html(&app, &page.text, twins.then(|| page.twin_path())).into_response()
    };
    add_header(response.headers_mut(), "vary", "Accept");
    add_header(response.headers_mut(), "link", &link_header(&app));
    response
}

fn not_found(app: &App, path: &str) -> Response {
    if path.starts_with("/v1/") {
        return NOT_FOUND.because("The API has no such path. Use one from /openapi.json.").into_response();
    }
    let status = if app.has(SOFT_404) { StatusCode::OK } else { StatusCode::NOT_FOUND };
    (status, html(app, "# Page not found\n\nTry the [docs](/docs).", None)).into_response()
}

fn link_header(app: &App) -> String {
    let links = [
        ("/docs", "service-doc", true),
        ("/.well-known/api-catalog", "api-catalog", true),
        (well_known::spec_path(app), "service-desc", !app.has(UNLINKED_SPEC)),
        ("/llms.txt", "describedby", !app.has(NO_LLMS_TXT)),
    ];
    let shown = links.iter().filter(|(.., shown)| *shown);
    shown.map(|(path, rel, _)| format!("<{}>; rel=\"{rel}\"", app.url(path))).collect::<Vec<_>>().join(", ")
}

/// Markdown, which may hold HTML of its own, as a page of the site.
pub(super) fn html(app: &App, markdown: &str, twin_path: Option<String>) -> Html<String> {
    let mut main = String::new();
    let options = Options::ENABLE_TABLES | Options::ENABLE_HEADING_ATTRIBUTES;
    pulldown_cmark::html::push_html(&mut main, Parser::new_ext(markdown, options));
    let twin = twin_path.map(|path| format!(r#"<link rel="alternate" type="text/markdown" href="{path}">"#));
    let page = app.render(include_str!("layout.html")).replace("<!--title-->", title_of(markdown));
    Html(page.replace("<!--twin-->", &twin.unwrap_or_default()).replace("<!--main-->", &main))
}

fn title_of(markdown: &str) -> &str {
    markdown.lines().find_map(|line| line.strip_prefix("# ")).unwrap_or("Quillbox")
}
